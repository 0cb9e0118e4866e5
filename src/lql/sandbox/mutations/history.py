"""The rows of an issue's history."""

from datetime import timedelta

from lql.sandbox import clock
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import new_id

_UNRECORDED_AT_FIRST = timedelta(minutes=3)
"""Linear takes the edits that follow a create this closely to be part of it."""

_TRACKED = (
    "Title",
    "Priority",
    "Estimate",
    "DueDate",
    "StateId",
    "AssigneeId",
    "ProjectId",
    "ProjectMilestoneId",
    "CycleId",
    "ParentId",
    "TeamId",
)


def record_edit(graph: Graph, before: Record, after: Record) -> None:
    row: Fields = {}
    for suffix in _TRACKED:
        name = suffix[0].lower() + suffix[1:]
        if before[name] != after[name]:
            row |= {f"from{suffix}": before[name], f"to{suffix}": after[name]}
    for name, old, new in (("addedLabelIds", before, after), ("removedLabelIds", after, before)):
        if difference := [id_ for id_ in new["labelIds"] if id_ not in old["labelIds"]]:
            row[name] = difference
    for name, source in (("archived", "archivedAt"), ("trashed", "trashed")):
        if bool(before[source]) != bool(after[source]):
            row[name] = bool(after[source])
    if before["description"] != after["description"]:
        row["updatedDescription"] = True
    _record(graph, after, row)


def record_relation(graph: Graph, relation: Record, verb: str) -> None:
    """Note on both issues that the relation was `added` or `removed`."""
    ends = graph[relation["issueId"]], graph[relation["relatedIssueId"]]
    for issue, other in (ends, ends[::-1]):
        _record(graph, issue, {"relationChanges": [{"identifier": other["identifier"], "type": verb}]})


def _record(graph: Graph, issue: Record, row: Fields) -> None:
    if row and graph.now >= clock.shifted(issue["createdAt"], _UNRECORDED_AT_FIRST):
        graph.add("IssueHistory", new_id(), {"issueId": issue.id, "actorId": graph.viewer.id, **row})
