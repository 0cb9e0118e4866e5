"""The order of a listing: newest first, unless `sort` says otherwise."""

from typing import Any

from lql.sandbox.fields import read
from lql.sandbox.graph import Fields, Graph, Record

_STATE_TYPES = ("started", "unstarted", "backlog", "triage", "completed", "canceled", "duplicate")


def ordered(graph: Graph, records: list[Record], arguments: Fields) -> list[Record]:
    timestamp = arguments.get("orderBy") or "createdAt"
    records = sorted(records, key=lambda record: (record[timestamp], record.id), reverse=True)
    sorts = [sort for entry in arguments.get("sort") or () for sort in entry.items() if sort[1] is not None]
    for key, options in reversed(sorts):  # Each pass is stable, so the first key ends up deciding.
        records = _sorted_by(graph, records, key, options)
    return records


def _sorted_by(graph: Graph, issues: list[Record], key: str, options: Fields) -> list[Record]:
    values = {issue: _sort_value(graph, issue, key, options) for issue in issues}
    unset = [issue for issue in issues if values[issue] is None]
    valued = [issue for issue in issues if values[issue] is not None]
    valued.sort(key=values.__getitem__, reverse=options.get("order") == "Descending")
    return unset + valued if options.get("nulls") == "first" else valued + unset


def _sort_value(graph: Graph, issue: Record, key: str, options: Fields) -> Any:
    match key:
        case "priority":  # By importance, so descending starts with urgent, which is 1.
            return -(issue["priority"] or (0 if options.get("noPriorityFirst") else 5))
        case "workflowState":
            state = graph[issue["stateId"]]
            return _STATE_TYPES.index(state["type"]), state["position"]
        case "assignee" | "delegate" | "team" | "project":
            named = read(graph, issue, key)
            return named["name"].lower() if named else None
        case "milestone":
            milestone = read(graph, issue, "projectMilestone")
            return milestone["sortOrder"] if milestone else None
        case "cycle":
            cycle = read(graph, issue, "cycle")
            return cycle["startsAt"] if cycle else None
        case "manual":
            return read(graph, issue, "sortOrder")
        case "title":
            return issue["title"].lower()
        case _:
            return read(graph, issue, key)
