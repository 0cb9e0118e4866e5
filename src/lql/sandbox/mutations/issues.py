"""Issues: what must hold between their fields, and what one change drags along."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations import history, labels
from lql.sandbox.mutations.common import RESTORED, Mutation, editable, trashed
from lql.sandbox.mutations.inputs import accepted, require

_UNPLANNED = ("triage", "backlog")


def prepare(graph: Graph, fields: Fields) -> Fields:
    require(fields, "title")
    team = graph[fields["teamId"]]
    blank = {
        "priority": 0,
        "labelIds": [],
        "previousIdentifiers": [],
        "creatorId": graph.viewer.id,
        "stateId": _first_state(graph, team.id, "triage" if team["triageEnabled"] else "backlog").id,
        **_next_number(graph, team),
    }
    return blank | _settled(graph, Record("Issue", "", blank), fields)


def update(graph: Graph, arguments: Fields) -> Record:
    issue = find(graph, "Issue", arguments["id"])
    changes = accepted(graph, "Issue", arguments["input"])
    if "trashed" in changes:
        changes |= trashed(graph, issue) if changes["trashed"] else RESTORED if issue["trashed"] else {"trashed": None}
    if "archivedAt" not in changes:
        editable(issue)
    return edit(graph, issue, changes)


def edit(graph: Graph, issue: Record, changes: Fields) -> Record:
    """Apply accepted changes, with their side effects and a history row."""
    moved = (
        _move(graph, issue, graph[changes["teamId"]]) if changes.get("teamId") not in (None, issue["teamId"]) else {}
    )
    after = graph.change(issue, moved | _settled(graph, issue.replacing(moved), changes))
    history.record_edit(graph, issue, after)
    return after


def with_history(mutation: Mutation) -> Mutation:
    def recorded(graph: Graph, arguments: Fields) -> Record:
        before = find(graph, "Issue", arguments["id"])
        after = mutation(graph, arguments)
        history.record_edit(graph, before, after)
        return after

    return recorded


def _settled(graph: Graph, issue: Record, asked: Fields) -> Fields:
    """The changes asked for and their consequences, provided that the issue is consistent afterwards."""
    changes = {name: value for name, value in asked.items() if not name.endswith("LabelIds")}
    changes["labelIds"] = labels.after_change(issue["labelIds"], asked)
    after = issue.replacing(changes)
    if after["projectId"] != issue["projectId"]:
        changes.setdefault("projectMilestoneId", None)
    state_type = graph[after["stateId"]]["type"]
    if state_type in _UNPLANNED and asked.get("cycleId"):
        changes.setdefault("stateId", _first_state(graph, after["teamId"], "unstarted").id)
    elif state_type in _UNPLANNED and after["stateId"] != issue["stateId"]:
        changes["cycleId"] = None
    after = issue.replacing(changes)
    _check(graph, after, asked)
    if after["stateId"] != issue["stateId"]:
        changes |= _entering_state(graph, after)
    return changes


def _check(graph: Graph, issue: Record, asked: Fields) -> None:
    team_id = issue["teamId"]
    for name, noun in (("stateId", "state"), ("cycleId", "cycle")):
        if issue[name] and graph[issue[name]]["teamId"] != team_id:
            raise refusals.bad_input(f"The {noun} belongs to another team than the issue")
    if asked.get("projectId") and team_id not in editable(graph[issue["projectId"]])["teamIds"]:
        raise refusals.bad_input("The project does not include the issue's team")
    if issue["projectMilestoneId"] and graph[issue["projectMilestoneId"]]["projectId"] != issue["projectId"]:
        raise refusals.bad_input("The milestone belongs to another project than the issue")
    labels.check_applicable(graph, team_id, issue["labelIds"])
    ancestor = graph.get(issue["parentId"])
    while ancestor:
        if ancestor.id == issue.id:
            raise refusals.bad_input("An issue cannot be its own ancestor")
        ancestor = graph.get(ancestor["parentId"])


def _entering_state(graph: Graph, issue: Record) -> Fields:
    state_type = graph[issue["stateId"]]["type"]
    relation_types = {relation["type"] for relation in graph.where("IssueRelation", "issueId", issue.id)}
    if state_type == "duplicate" and "duplicate" not in relation_types:
        raise refusals.bad_input("missing duplicate relation", "Mark the issue as a duplicate of another one first.")
    return state_timestamps(state_type, graph.now, issue["startedAt"])


def state_timestamps(state_type: str, now: str, started_at: str | None = None) -> Fields:
    if state_type == "started":
        started_at = started_at or now
    elif state_type in (*_UNPLANNED, "unstarted"):
        started_at = None
    return {
        "startedAt": started_at,
        "completedAt": now if state_type == "completed" else None,
        "canceledAt": now if state_type in ("canceled", "duplicate") else None,
    }


def _move(graph: Graph, issue: Record, team: Record) -> Fields:
    """Renumber the issue, and replace or drop whatever belonged to its old team."""
    state = graph[issue["stateId"]]
    namesakes = [other for other in graph.where("WorkflowState", "teamId", team.id) if other["name"] == state["name"]]
    changes = {
        **_next_number(graph, team),
        "previousIdentifiers": [*issue["previousIdentifiers"], issue["identifier"]],
        "stateId": (namesakes[0] if namesakes else _first_state(graph, team.id, state["type"])).id,
        "labelIds": [id_ for id_ in issue["labelIds"] if not graph[id_]["teamId"]],
        "cycleId": None,
    }
    if issue["projectId"] and team.id not in graph[issue["projectId"]]["teamIds"]:
        changes |= {"projectId": None, "projectMilestoneId": None}
    return changes


def _next_number(graph: Graph, team: Record) -> Fields:
    """Numbers are never given out twice, so a former identifier stays unambiguous."""
    number = team["lastIssueNumber"] + 1
    graph.save(team.replacing({"lastIssueNumber": number}))
    return {"number": number, "identifier": f"{team['key']}-{number}"}


def _first_state(graph: Graph, team_id: str, state_type: str) -> Record:
    """The team's first state of that type or, if it has none, of any type."""
    states = graph.where("WorkflowState", "teamId", team_id)
    return min(states, key=lambda state: (state["type"] != state_type, state["position"]))
