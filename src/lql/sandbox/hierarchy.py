"""Walk the trees of the workspace: sub-issues, sub-documents, sub-teams and sub-initiatives."""

from lql.sandbox.graph import Graph, Record

_PARENT_FIELDS = {"Issue": "parentId", "Team": "parentId", "Document": "parentDocumentId"}


def children(graph: Graph, record: Record) -> list[Record]:
    if record.kind == "Initiative":
        links = graph.where("InitiativeRelation", "initiativeId", record.id)
        return [graph[link["relatedInitiativeId"]] for link in links]
    return graph.where(record.kind, _PARENT_FIELDS[record.kind], record.id)


def parent(graph: Graph, record: Record) -> Record | None:
    if record.kind == "Initiative":
        links = graph.where("InitiativeRelation", "relatedInitiativeId", record.id)
        return graph[links[0]["initiativeId"]] if links else None
    return graph.get(record[_PARENT_FIELDS[record.kind]])


def descendants(graph: Graph, record: Record) -> list[Record]:
    """Return everything below `record`, each parent before its children."""
    found = children(graph, record)
    for each in found:
        found.extend(children(graph, each))
    return found


def ancestors(graph: Graph, record: Record) -> list[Record]:
    found = []
    while above := parent(graph, record):
        found.append(record := above)
    return found


def is_within(graph: Graph, record: Record, root_id: str) -> bool:
    """Return whether `record` is the root or lies below it."""
    return any(each.id == root_id for each in (record, *ancestors(graph, record)))
