"""Checks and conversions that depend only on an input's name: references, dates, lengths, Markdown."""

from typing import Any

from lql.sandbox import clock, refusals
from lql.sandbox.graph import Fields, Graph
from lql.sandbox.lookup import as_uuid, find
from lql.sandbox.markdown import reserialise

_REFERENCES = {
    "teamId": "Team",
    "teamIds": "Team",
    "stateId": "WorkflowState",
    "assigneeId": "User",
    "leadId": "User",
    "labelIds": "IssueLabel",
    "addedLabelIds": "IssueLabel",
    "removedLabelIds": "IssueLabel",
    "projectId": "Project",
    "projectMilestoneId": "ProjectMilestone",
    "statusId": "ProjectStatus",
    "cycleId": "Cycle",
    "initiativeId": "Initiative",
    "issueId": "Issue",
    "relatedIssueId": "Issue",
}
_NEVER_EMPTY = {
    "title",
    "name",
    "teamIds",
    "stateId",
    "statusId",
    "status",
    "Issue.teamId",
    "Comment.body",
    "ProjectMilestone.projectId",
}
_NULL_MEANS = {"priority": 0, "sortOrder": 0, "Project.description": ""}
_MAX_LENGTHS = {"Project.name": 80, "Project.description": 255, "Initiative.description": 255}
_MARKDOWN = {"content", "Issue.description"}


def accepted(graph: Graph, kind: str, given: Fields) -> Fields:
    """The input as it will be stored."""
    return {name: _accepted(graph, kind, name, value) for name, value in given.items() if name != "id"}


def require(fields: Fields, name: str) -> None:
    """Refuse a create that lacks an input which the schema calls optional."""
    if not fields.get(name):
        raise _empty(name)


def _empty(name: str) -> refusals.Refusal:
    return refusals.bad_value(name, "isNotEmpty", "should not be empty")


def _accepted(graph: Graph, kind: str, name: str, value: Any) -> Any:
    qualified = f"{kind}.{name}"  # The tables above take either form.
    if {name, qualified} & _NEVER_EMPTY and not (value.strip() if isinstance(value, str) else value):
        raise _empty(name)
    if value is None:
        return _NULL_MEANS.get(qualified, _NULL_MEANS.get(name))
    if target := kind if name == "parentId" else _REFERENCES.get(name):
        if isinstance(value, list):
            return list(dict.fromkeys(_referenced_id(graph, target, name, item) for item in value))
        return _referenced_id(graph, target, name, value)
    if (limit := _MAX_LENGTHS.get(qualified)) and len(value) > limit:
        raise refusals.bad_value(name, "maxLength", f"must be shorter than or equal to {limit} characters")
    if name == "priority" and not 0 <= value <= 4:
        raise refusals.bad_value(name, "max" if value > 0 else "min", "must be from 0 to 4")
    if name.endswith("Date"):
        return clock.parse_day(value, name)
    if {name, qualified} & _MARKDOWN:
        return reserialise(value)
    return value


def _referenced_id(graph: Graph, kind: str, name: str, reference: str) -> str:
    """Only issues may be named by anything but a UUID."""
    return find(graph, kind, reference if kind == "Issue" else as_uuid(reference, name)).id
