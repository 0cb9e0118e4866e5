"""Initiatives, their projects and their sub-initiatives."""

from lql.sandbox import hierarchy, refusals
from lql.sandbox.graph import Fields, Graph
from lql.sandbox.mutations.common import editable, new_slug, next_identifier


def prepare(graph: Graph, fields: Fields) -> Fields:
    names = {"slugId": new_slug(), "identifier": next_identifier(graph, "Initiative", "I-")}
    return names | {"status": "Active", "creatorId": graph.viewer.id} | fields


def prepare_project_link(graph: Graph, fields: Fields) -> Fields:
    initiative, project = editable(graph[fields["initiativeId"]]), editable(graph[fields["projectId"]])
    line = [initiative, *hierarchy.ancestors(graph, initiative), *hierarchy.descendants(graph, initiative)]
    if any(graph[link["initiativeId"]] in line for link in graph.where("InitiativeToProject", "projectId", project.id)):
        raise refusals.bad_input("The project is already part of the initiative, or of one above or below it")
    return fields


def prepare_relation(graph: Graph, fields: Fields) -> Fields:
    """Put an initiative under another, which takes it from its former parent."""
    parent, child = editable(graph[fields["initiativeId"]]), editable(graph[fields["relatedInitiativeId"]])
    if hierarchy.is_within(graph, parent, child.id):
        raise refusals.bad_input("An initiative cannot be its own ancestor")
    for link in graph.where("InitiativeRelation", "relatedInitiativeId", child.id):
        graph.remove(link)
    return fields
