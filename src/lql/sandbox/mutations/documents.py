"""Documents and their sub-documents, which share one container: a project, issue, initiative or team."""

from lql.sandbox import hierarchy, refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations.common import RESTORED, editable, new_slug, require_one_of, trashed

_CONTAINERS = ("projectId", "issueId", "initiativeId", "teamId")


def prepare(graph: Graph, fields: Fields) -> Fields:
    return {"slugId": new_slug(), "creatorId": graph.viewer.id} | fields | _container(graph, fields)


def revise(graph: Graph, document: Record, changes: Fields) -> Fields:
    changes = {name: value for name, value in changes.items() if value or name not in _CONTAINERS}
    parent = graph.get(changes.get("parentDocumentId"))
    if not parent and changes.keys().isdisjoint(_CONTAINERS):
        return changes
    if parent and hierarchy.is_within(graph, parent, document.id):
        raise refusals.bad_input("A document cannot be its own ancestor")
    container = _container(graph, changes)
    for below in hierarchy.descendants(graph, document):
        graph.change(below, container)
    moves_alone = any(document[name] != id_ for name, id_ in container.items()) and not parent
    return changes | container | ({"parentDocumentId": None} if moves_alone else {})


def delete(graph: Graph, arguments: Fields) -> Record:
    document = find(graph, "Document", arguments["id"])
    for below in hierarchy.descendants(graph, document):
        if not below["archivedAt"]:
            graph.change(below, trashed(graph, below))
    return graph.change(document, trashed(graph, document))


def unarchive(graph: Graph, arguments: Fields) -> Record:
    document = find(graph, "Document", arguments["id"])
    if any(graph[document[name]]["archivedAt"] for name in _CONTAINERS if document[name]):
        raise refusals.bad_input("Restore what contains the document first")
    for below in hierarchy.descendants(graph, document):
        graph.change(below, RESTORED)
    return graph.change(document, RESTORED)


def _container(graph: Graph, fields: Fields) -> Fields:
    """Return every container field, with the one set that the input or the parent document gives."""
    container = {name: fields.get(name) for name in _CONTAINERS}
    if parent := graph.get(fields.get("parentDocumentId")):
        inherited = {name: editable(parent)[name] for name in _CONTAINERS}
        if any(container.values()) and container != inherited:
            raise refusals.bad_input("A sub-document must be where its parent is")
        return inherited
    editable(graph[fields[require_one_of(container, _CONTAINERS)]])
    return container
