"""Issues: what must hold between their fields, and the side effects of a change."""

from collections.abc import Callable

from lql.sandbox import hierarchy, refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations import history, labels, notifications
from lql.sandbox.mutations.common import RESTORED, archived, editable, new_record_input, trashed
from lql.sandbox.mutations.inputs import accepted, require
from lql.sandbox.mutations.templates import with_template

_UNPLANNED = ("triage", "backlog")
_SCALES = {
    "exponential": (1, 2, 4, 8, 16, 32, 64),
    "fibonacci": (1, 2, 3, 5, 8, 13, 21),
    "linear": (1, 2, 3, 4, 5, 6, 7),
    "tShirt": (1, 2, 3, 5, 8, 13, 21),
}
"""The last two values of each are there only if the team has extended its scale."""


def create(graph: Graph, arguments: Fields) -> Record:
    given = with_template(graph, arguments["input"])
    id_, fields = new_record_input(graph, "Issue", {"input": given})
    require(fields, "title")
    team = editable(graph[fields["teamId"]])
    parent = graph.get(fields.get("parentId"))
    project = graph.get(parent["projectId"]) if parent and "projectId" not in given else None
    if project and team.id in project["teamIds"] and not project["archivedAt"]:
        fields["projectId"] = project.id
    defaults = {
        "creatorId": graph.viewer.id,
        "subscriberIds": [graph.viewer.id],
        "stateId": _first_state(graph, team.id, "triage" if team["triageEnabled"] else "backlog").id,
        **_next_number(graph, team),
    }
    issue = graph.add("Issue", id_, defaults | _with_side_effects(graph, Record("Issue", id_, defaults), fields))
    return notifications.after_edit(graph, None, issue)


def update(graph: Graph, arguments: Fields) -> Record:
    issue = find(graph, "Issue", arguments["id"])
    changes = accepted(graph, "Issue", arguments["input"])
    if changes.get("trashed") and not issue["archivedAt"]:
        raise refusals.bad_input("Only an archived issue can be marked as trashed; use issueDelete")
    if changes.keys() != {"trashed"}:  # That mark alone can change on an archived issue, which stays archived.
        editable(issue)
    return edit(graph, issue, changes)


def edit(graph: Graph, issue: Record, changes: Fields) -> Record:
    """Apply accepted changes, with their side effects, a history row and notifications."""
    moved = (
        _move(graph, issue, graph[changes["teamId"]]) if changes.get("teamId") not in (None, issue["teamId"]) else {}
    )
    after = _change(graph, issue, moved | _with_side_effects(graph, issue.replacing(moved), changes))
    return notifications.after_edit(graph, issue, after)


def archive(graph: Graph, arguments: Fields) -> Record:
    return _put_away(graph, arguments["id"], trashed if arguments.get("trash") else archived)


def delete(graph: Graph, arguments: Fields) -> Record:
    return _put_away(graph, arguments["id"], trashed)


def _put_away(graph: Graph, reference: str, changes: Callable[[Graph, Record], Fields]) -> Record:
    """Archive or trash an issue, and every sub-issue at any depth that is not archived yet."""
    issue = find(graph, "Issue", reference)
    for below in hierarchy.descendants(graph, issue):
        if not below["archivedAt"]:
            _change(graph, below, changes(graph, below))
    return _change(graph, issue, changes(graph, issue))


def unarchive(graph: Graph, arguments: Fields) -> Record:
    """Restore an issue and all its sub-issues. Each leaves a project that no longer includes its team."""
    issue = find(graph, "Issue", arguments["id"])
    for each in (issue, *hierarchy.descendants(graph, issue)):
        if each["archivedAt"]:
            _change(graph, each, RESTORED | _leaving_foreign_project(graph, each, each["teamId"]))
    return graph[issue.id]


def _change(graph: Graph, issue: Record, changes: Fields) -> Record:
    after = graph.change(issue, changes)
    history.record_edit(graph, issue, after)
    return after


def _with_side_effects(graph: Graph, issue: Record, asked: Fields) -> Fields:
    """Return the changes asked for and their consequences. Refuses those that leave the issue inconsistent."""
    changes = {name: value for name, value in asked.items() if not name.endswith(("LabelIds", "ReleaseIds"))}
    if asked.keys() & {"addedReleaseIds", "removedReleaseIds"}:
        releases = dict.fromkeys([*issue["releaseIds"], *(asked.get("addedReleaseIds") or ())])
        changes["releaseIds"] = [id_ for id_ in releases if id_ not in (asked.get("removedReleaseIds") or ())]
    if asked.get("assigneeId") and graph[asked["assigneeId"]]["supportsAgentSessions"]:
        changes["delegateId"] = changes.pop("assigneeId")  # an app is never the assignee
        asked = {name: value for name, value in asked.items() if name != "assigneeId"}
    changes["labelIds"] = labels.after_change(issue["labelIds"], asked)
    after = issue.replacing(changes)
    if after["projectId"] != issue["projectId"]:
        changes.setdefault("projectMilestoneId", None)
    if asked.get("estimate") is not None:
        changes["estimate"] = _nearest_estimate(graph[after["teamId"]], asked["estimate"])
    state_type = graph[after["stateId"]]["type"]
    if state_type in _UNPLANNED and asked.get("cycleId"):
        changes.setdefault("stateId", _first_state(graph, after["teamId"], "unstarted").id)
    elif state_type in _UNPLANNED and after["stateId"] != issue["stateId"]:
        changes["cycleId"] = None
    after = issue.replacing(changes)
    _check(graph, after, asked)
    labels.check_applicable(graph, [after["teamId"]], issue["labelIds"], after["labelIds"])
    if after["stateId"] != issue["stateId"]:
        changes |= _entering_state(graph, after)
    return changes


def _nearest_estimate(team: Record, estimate: int) -> int:
    if estimate == 0 and not team["issueEstimationAllowZero"]:
        raise refusals.bad_input("The team does not allow an estimate of zero")
    scale = _SCALES.get(team["issueEstimationType"])
    if estimate == 0 or not scale:
        return estimate
    return min(scale if team["issueEstimationExtended"] else scale[:-2], key=lambda step: abs(step - estimate))


def _check(graph: Graph, issue: Record, asked: Fields) -> None:
    team_id = issue["teamId"]
    for name, noun in (("stateId", "state"), ("cycleId", "cycle")):
        if issue[name] and graph[issue[name]]["teamId"] != team_id:
            raise refusals.bad_input(f"The {noun} belongs to another team than the issue")
    if asked.get("projectId") and team_id not in editable(graph[issue["projectId"]])["teamIds"]:
        raise refusals.bad_input("The project does not include the issue's team")
    if issue["projectMilestoneId"] and graph[issue["projectMilestoneId"]]["projectId"] != issue["projectId"]:
        raise refusals.bad_input("The milestone belongs to another project than the issue")
    if asked.get("assigneeId") and not graph[issue["assigneeId"]]["isAssignable"]:
        raise refusals.bad_input("The user cannot be assigned issues")
    if asked.get("delegateId") and not graph[issue["delegateId"]]["supportsAgentSessions"]:
        raise refusals.bad_input("Only an agent can be a delegate")
    if asked.get("parentId") and hierarchy.is_within(graph, graph[issue["parentId"]], issue.id):
        raise refusals.bad_input("An issue cannot be its own ancestor")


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
    states = graph.where("WorkflowState", "teamId", team.id)
    namesakes = [other for other in states if other["name"] == state["name"] and not other["archivedAt"]]
    changes = {
        **_next_number(graph, team),
        "previousIdentifiers": [*issue["previousIdentifiers"], issue["identifier"]],
        "stateId": (namesakes[0] if namesakes else _first_state(graph, team.id, state["type"])).id,
        "labelIds": [id_ for id_ in issue["labelIds"] if not graph[id_]["teamId"]],
        "cycleId": None,
    }
    return changes | _leaving_foreign_project(graph, issue, team.id)


def _leaving_foreign_project(graph: Graph, issue: Record, team_id: str) -> Fields:
    is_foreign = issue["projectId"] and team_id not in graph[issue["projectId"]]["teamIds"]
    return {"projectId": None, "projectMilestoneId": None} if is_foreign else {}


def _next_number(graph: Graph, team: Record) -> Fields:
    """Take the team's next number. None is given out twice, so a former identifier stays unambiguous."""
    number = team["lastIssueNumber"] + 1
    graph.save(team.replacing({"lastIssueNumber": number}))
    return {"number": number, "identifier": f"{team['key']}-{number}"}


def _first_state(graph: Graph, team_id: str, state_type: str) -> Record:
    """Return the team's first state of that type or, if it has none, of any type."""
    states = [state for state in graph.where("WorkflowState", "teamId", team_id) if not state["archivedAt"]]
    return min(states, key=lambda state: (state["type"] != state_type, state["position"]))
