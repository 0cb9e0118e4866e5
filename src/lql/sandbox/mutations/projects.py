"""Projects, their milestones, and status updates."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations import labels
from lql.sandbox.mutations.common import editable, new_slug, next_identifier
from lql.sandbox.mutations.inputs import require


def prepare(graph: Graph, fields: Fields) -> Fields:
    defaults = {
        "slugId": new_slug(),
        "identifier": next_identifier(graph, "Project", f"P-{graph[fields['teamIds'][0]]['key']}-"),
        "statusId": graph.where("ProjectStatus", "type", "backlog")[0].id,
        "creatorId": graph.viewer.id,
    }
    return defaults | revise(graph, Record("Project", "", {"teamIds": []}), fields)


def revise(graph: Graph, project: Record, changes: Fields) -> Fields:
    after = project.replacing(changes)
    for issue in graph.where("Issue", "projectId", project.id):
        if not issue["archivedAt"] and issue["teamId"] not in after["teamIds"]:
            raise refusals.bad_input("A team with active issues in the project cannot be removed from it")
    labels.check_applicable(graph, after["teamIds"], project["labelIds"], after["labelIds"])
    people = list(dict.fromkeys(filter(None, [*after["memberIds"], after["leadId"]])))
    if any(graph[id_]["app"] for id_ in people):
        raise refusals.bad_input("An app cannot lead a project or be a member of it")
    changes = changes | {"memberIds": people}
    if after["statusId"] != project["statusId"]:
        type_ = graph[after["statusId"]]["type"]
        changes |= {
            "startedAt": project["startedAt"] or (graph.now if type_ == "started" else None),
            "completedAt": graph.now if type_ == "completed" else None,
            "canceledAt": graph.now if type_ == "canceled" else None,
        }
    return changes


def prepare_milestone(graph: Graph, fields: Fields) -> Fields:
    siblings = _check_milestone_name(graph, Record("ProjectMilestone", "", fields))
    return {"sortOrder": max((each["sortOrder"] for each in siblings), default=0) + 1} | fields


def revise_milestone(graph: Graph, milestone: Record, changes: Fields) -> Fields:
    after = milestone.replacing(changes)
    _check_milestone_name(graph, after)
    if after["projectId"] != milestone["projectId"]:
        take_milestone_off_issues(graph, milestone)
    return changes


def _check_milestone_name(graph: Graph, milestone: Record) -> list[Record]:
    """Refuse a name that another milestone of the project has. Returns those other milestones."""
    project = editable(graph[milestone["projectId"]])
    siblings = [each for each in graph.where("ProjectMilestone", "projectId", project.id) if each.id != milestone.id]
    if any(each["name"] == milestone["name"] for each in siblings):
        raise refusals.bad_input("name not unique", f"The project already has a milestone named {milestone['name']}.")
    return siblings


def take_milestone_off_issues(graph: Graph, milestone: Record) -> None:
    for issue in graph.where("Issue", "projectMilestoneId", milestone.id):
        graph.change(issue, {"projectMilestoneId": None})


def prepare_status_update(graph: Graph, fields: Fields) -> Fields:
    """Prepare a project's or an initiative's update. With no health it reports `onTrack`, whatever came before."""
    require(fields, "body")
    editable(graph[fields.get("projectId") or fields["initiativeId"]])
    return {"health": "onTrack", "userId": graph.viewer.id} | fields
