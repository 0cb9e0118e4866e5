"""Teams and what they own: members, workflow states and cycles."""

import re
from datetime import timedelta
from itertools import count

from lql.sandbox import clock, memberships, refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations import labels
from lql.sandbox.mutations.common import Mutation, new_id, new_record_input

DEFAULT_STATES = {
    "Triage": "triage",
    "Backlog": "backlog",
    "Todo": "unstarted",
    "In Progress": "started",
    "In Review": "started",
    "Done": "completed",
    "Canceled": "canceled",
    "Duplicate": "duplicate",
}


def create(graph: Graph, arguments: Fields) -> Record:
    id_, fields = new_record_input(graph, "Team", arguments)
    team = graph.add(
        "Team", id_, fields | {"key": _free_key(graph, fields.get("key") or _new_key(graph, fields["name"]))}
    )
    _schedule_cycles(graph, team)
    for position, (name, type_) in enumerate(DEFAULT_STATES.items()):
        graph.add("WorkflowState", new_id(), {"name": name, "type": type_, "position": position, "teamId": id_})
    join(graph, {"teamId": id_, "userId": graph.viewer.id})
    if team["parentId"]:
        inherited = graph.where("IssueLabel", "teamId", team["parentId"])
        for label in sorted(inherited, key=lambda label: not label["isGroup"]):
            labels.copy_to_team(graph, label, team)
    return team


def _new_key(graph: Graph, name: str) -> str:
    stem = re.sub("[^A-Z]", "", name.upper())[:3] or "T"
    keys = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return next(key for key in keys if not graph.where("Team", "key", key))


def _free_key(graph: Graph, key: str) -> str:
    if not re.fullmatch("[A-Z][A-Z0-9]*", key.upper()) or graph.where("Team", "key", key.upper()):
        raise refusals.bad_value("key", "isTeamKey", "must be letters and digits that no other team uses")
    return key.upper()


def _schedule_cycles(graph: Graph, team: Record) -> None:
    """Give a team that starts using cycles a current and a next one."""
    if team["cyclesEnabled"] and not graph.where("Cycle", "teamId", team.id):
        for number in (1, 2):
            starts, ends = (
                clock.shifted(graph.now, timedelta(weeks=team["cycleDuration"] * n)) for n in (number - 1, number)
            )
            graph.add("Cycle", new_id(), {"number": number, "teamId": team.id, "startsAt": starts, "endsAt": ends})


def revise(graph: Graph, team: Record, changes: Fields) -> Fields:
    """A new key renames every issue, which its former identifier still finds."""
    _schedule_cycles(graph, team.replacing(changes))
    if changes.get("key") in (None, team["key"]):
        return changes | {"key": team["key"]}
    key = _free_key(graph, changes["key"])
    for issue in graph.where("Issue", "teamId", team.id):
        former = [*issue["previousIdentifiers"], issue["identifier"]]
        graph.change(issue, {"identifier": f"{key}-{issue['number']}", "previousIdentifiers": former})
    return changes | {"key": key}


def archiving(*, archived: bool) -> Mutation:
    """A team takes its states and cycles along."""

    def archive(graph: Graph, arguments: Fields) -> Record:
        team, stamp = find(graph, "Team", arguments["id"]), {"archivedAt": graph.now if archived else None}
        for owned in (*graph.where("WorkflowState", "teamId", team.id), *graph.where("Cycle", "teamId", team.id)):
            if owned["archivedAt"] == team["archivedAt"]:
                graph.change(owned, stamp)
        return graph.change(team, stamp)

    return archive


def join(graph: Graph, fields: Fields) -> Fields:
    user = graph[fields["userId"]]
    if fields["teamId"] in user["teamIds"]:
        raise refusals.bad_input("The user is a member of the team already")
    graph.change(user, {"teamIds": [*user["teamIds"], fields["teamId"]]})
    return fields


def leave(graph: Graph, arguments: Fields) -> Record:
    membership = memberships.find(graph, arguments)
    user = graph[membership["userId"]]
    graph.change(user, {"teamIds": [id_ for id_ in user["teamIds"] if id_ != membership["teamId"]]})
    graph.remove(membership)
    return membership


def _states(graph: Graph, team_id: str) -> list[Record]:
    return [state for state in graph.where("WorkflowState", "teamId", team_id) if not state["archivedAt"]]


def prepare_state(graph: Graph, fields: Fields) -> Fields:
    if fields["type"] not in ("backlog", "unstarted", "started", "completed", "canceled"):
        raise refusals.bad_value("type", "isIn", "must be backlog, unstarted, started, completed or canceled")
    last = max(state["position"] for state in _states(graph, fields["teamId"]))
    return revise_state(graph, Record("WorkflowState", "", fields), {"position": last + 1} | fields)


def revise_state(graph: Graph, state: Record, changes: Fields) -> Fields:
    if any(other["name"] == changes.get("name") and other.id != state.id for other in _states(graph, state["teamId"])):
        raise refusals.bad_input("The team has a state of that name already")
    return changes


def archive_state(graph: Graph, arguments: Fields) -> Record:
    state = find(graph, "WorkflowState", arguments["id"])
    if any(not issue["archivedAt"] for issue in graph.where("Issue", "stateId", state.id)):
        raise refusals.bad_input("The state still has issues. Move or archive them first")
    if not any(other["type"] == state["type"] and other.id != state.id for other in _states(graph, state["teamId"])):
        raise refusals.bad_input("A team's last state of a type cannot be archived")
    return graph.change(state, {"archivedAt": graph.now})


def revise_cycle(_: Graph, cycle: Record, changes: Fields) -> Fields:
    after = cycle.replacing(changes)
    if not (after["startsAt"] and after["endsAt"] and after["startsAt"] < after["endsAt"]):
        raise refusals.bad_input("A cycle must start before it ends")
    return changes
