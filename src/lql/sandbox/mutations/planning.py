"""Projects and what surrounds them: milestones, status updates, documents and initiatives."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import editable, new_id, sole_owner

_DOCUMENT_OWNERS = ("projectId", "issueId")


def prepare_project(graph: Graph, fields: Fields) -> Fields:
    backlog = graph.where("ProjectStatus", "type", "backlog")[0]
    return {"slugId": _new_slug(), "description": "", "priority": 0, "statusId": backlog.id} | fields


def prepare_milestone(graph: Graph, fields: Fields) -> Fields:
    project = editable(graph[fields["projectId"]])
    orders = [milestone["sortOrder"] for milestone in graph.where("ProjectMilestone", "projectId", project.id)]
    return {"sortOrder": max(orders, default=0) + 1} | fields


def revise_milestone(graph: Graph, milestone: Record, changes: Fields) -> Fields:
    if changes.get("projectId", milestone["projectId"]) != milestone["projectId"]:
        release_issues(graph, milestone)
    return changes


def release_issues(graph: Graph, milestone: Record) -> None:
    for issue in graph.where("Issue", "projectMilestoneId", milestone.id):
        graph.change(issue, {"projectMilestoneId": None})


def prepare_status_update(graph: Graph, fields: Fields) -> Fields:
    editable(graph[fields["projectId"]])
    return {"body": "", "health": "onTrack", "userId": graph.viewer.id} | fields


def prepare_document(graph: Graph, fields: Fields) -> Fields:
    sole_owner(graph, fields, _DOCUMENT_OWNERS)
    return {"slugId": _new_slug(), "creatorId": graph.viewer.id} | fields


def revise_document(graph: Graph, _document: Record, changes: Fields) -> Fields:
    if changes.keys().isdisjoint(_DOCUMENT_OWNERS):
        return changes
    sole_owner(graph, changes, _DOCUMENT_OWNERS)
    return dict.fromkeys(_DOCUMENT_OWNERS) | changes


def prepare_initiative(_graph: Graph, fields: Fields) -> Fields:
    return {"slugId": _new_slug(), "status": "Planned"} | fields


def prepare_initiative_link(graph: Graph, fields: Fields) -> Fields:
    initiative, project = editable(graph[fields["initiativeId"]]), editable(graph[fields["projectId"]])
    if any(
        link["projectId"] == project.id for link in graph.where("InitiativeToProject", "initiativeId", initiative.id)
    ):
        raise refusals.bad_input("The project is already part of the initiative")
    return fields


def _new_slug() -> str:
    return new_id()[-12:]
