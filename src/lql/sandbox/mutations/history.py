"""The rows of an issue's history."""

from datetime import timedelta

from lql.sandbox import clock
from lql.sandbox.fields import CLOSED_STATE_TYPES
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import new_id

_UNRECORDED_AT_FIRST = timedelta(minutes=3)
"""Linear takes the edits that follow a create this closely to be part of it."""
_MERGED_WITHIN = timedelta(minutes=1)

_TRACKED = (
    "Title",
    "Priority",
    "Estimate",
    "DueDate",
    "StateId",
    "AssigneeId",
    "DelegateId",
    "ProjectId",
    "ProjectMilestoneId",
    "CycleId",
    "ParentId",
    "TeamId",
)
_RELATION_LETTERS = {"blocks": "xb", "duplicate": "dm", "related": "rr", "similar": "rr"}
"""The second letter of a relation's code in the history of its source, and of its target."""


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
    was_closed, is_closed = (graph[issue["stateId"]]["type"] in CLOSED_STATE_TYPES for issue in (before, after))
    if was_closed != is_closed:
        for relation in graph.where("IssueRelation", "issueId", after.id):
            if relation["type"] == "blocks":
                _record_on_both_ends(graph, relation, ("xr", "br") if is_closed else ("xo", "bo"))


def record_relation(graph: Graph, relation: Record, *, added: bool) -> None:
    source, target = (("a" if added else "r") + letter for letter in _RELATION_LETTERS[relation["type"]])
    _record_on_both_ends(graph, relation, (source, target))


def _record_on_both_ends(graph: Graph, relation: Record, codes: tuple[str, str]) -> None:
    ends = graph[relation["issueId"]], graph[relation["relatedIssueId"]]
    for issue, other, code in zip(ends, ends[::-1], codes, strict=True):
        _record(graph, issue, {"relationChanges": [{"identifier": other["identifier"], "type": code}]})


def _record(graph: Graph, issue: Record, row: Fields) -> None:
    if row and graph.now >= clock.shifted(issue["createdAt"], _UNRECORDED_AT_FIRST):
        last = max(graph.where("IssueHistory", "issueId", issue.id), key=lambda each: each["createdAt"], default=None)
        if graph.mode == "merge_history" and last and _can_merge(graph, last, row):
            kept = {name for name in last.fields if name.startswith("from")}
            graph.change(last, {name: value for name, value in row.items() if name not in kept})
        else:
            graph.add("IssueHistory", new_id(), {"issueId": issue.id, "actorId": graph.viewer.id, **row})


def _can_merge(graph: Graph, last: Record, row: Fields) -> bool:
    is_recent = graph.now < clock.shifted(last["updatedAt"], _MERGED_WITHIN)
    return is_recent and last["actorId"] == graph.viewer.id and all(name.startswith(("from", "to")) for name in row)
