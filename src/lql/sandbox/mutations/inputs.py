"""Checks and conversions that depend only on an input's name: references, dates, lengths, Markdown."""

import re
from typing import Any

from lql.sandbox import clock, refusals
from lql.sandbox.graph import Fields, Graph
from lql.sandbox.lookup import as_uuid, find, is_identifier
from lql.sandbox.markdown import reserialise

_REFERENCES = {
    "teamId": "Team",
    "teamIds": "Team",
    "stateId": "WorkflowState",
    "assigneeId": "User",
    "delegateId": "User",
    "subscriberIds": "User",
    "leadId": "User",
    "memberIds": "User",
    "ownerId": "User",
    "Project.labelIds": "ProjectLabel",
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
    "relatedInitiativeId": "Initiative",
    "commentId": "Comment",
    "projectUpdateId": "ProjectUpdate",
    "initiativeUpdateId": "InitiativeUpdate",
    "parentDocumentId": "Document",
    "userId": "User",
    "customerId": "Customer",
    "pipelineId": "ReleasePipeline",
    "stageId": "ReleaseStage",
    "releaseIds": "Release",
    "addedReleaseIds": "Release",
    "removedReleaseIds": "Release",
    "defaultTemplateForMembersId": "Template",
    "defaultTemplateForNonMembersId": "Template",
}
_NEVER_EMPTY = {
    "title",
    "name",
    "teamIds",
    "stateId",
    "statusId",
    "status",
    "Issue.teamId",
    "emoji",
    "ProjectMilestone.projectId",
}
_NEVER_NULL = {"Comment.body", "Project.description"}
_NULL_MEANS = {"priority": 0, "sortOrder": 0}
_IGNORED_VALUES: dict[str, tuple[str | None, ...]] = {
    "Issue.description": (None,),
    "content": (None, ""),
    "ProjectMilestone.description": (None, ""),
}
_MAX_LENGTHS = {
    "Project.name": 80,
    "Project.description": 255,
    "Initiative.description": 255,
    "IssueLabel.name": 80,
    "IssueLabel.description": 255,
    "ProjectLabel.name": 80,
    "Attachment.title": 2048,
    "Attachment.subtitle": 2048,
}
_RANGES = {"priority": (0, 4), "estimate": (0, 64)}
_MARKDOWN = {"content", "Issue.description", "ProjectUpdate.body", "InitiativeUpdate.body"}
_UUID_ONLY = {"InitiativeUpdate", "InitiativeRelation", "InitiativeToProject"}
"""Kinds whose inputs do not take an identifier such as `I-12` in place of a UUID."""


def accepted(graph: Graph, kind: str, given: Fields) -> Fields:
    """Return the input as it will be stored. The tables above name an input alone or as `Kind.input`."""
    return {
        name: _accepted(graph, kind, name, value)
        for name, value in given.items()
        if name != "id" and value not in _IGNORED_VALUES.get(f"{kind}.{name}", _IGNORED_VALUES.get(name, ()))
    }


def require(fields: Fields, name: str) -> None:
    """Refuse a create that lacks an input which the schema calls optional."""
    if not fields.get(name):
        raise _empty(name)


def _empty(name: str) -> refusals.Refusal:
    return refusals.bad_value(name, "isNotEmpty", "should not be empty")


def _accepted(graph: Graph, kind: str, name: str, value: Any) -> Any:
    qualified = f"{kind}.{name}"
    _check(name, qualified, value)
    if value is None:
        return _NULL_MEANS.get(name)
    if target := kind if name == "parentId" else _REFERENCES.get(qualified, _REFERENCES.get(name)):
        references = value if isinstance(value, list) else [value]
        ids = [
            find(graph, target, each if is_identifier(each) and kind not in _UUID_ONLY else as_uuid(each, name)).id
            for each in references
        ]
        return list(dict.fromkeys(ids)) if isinstance(value, list) else ids[0]
    if name.endswith("Date"):
        return clock.parse_day(value, name)
    if name.endswith("At"):
        return clock.parse_timestamp(value, name)
    return reserialise(value) if {name, qualified} & _MARKDOWN else value


def _check(name: str, qualified: str, value: Any) -> None:
    if (
        {name, qualified} & _NEVER_EMPTY
        and qualified != "Cycle.name"
        and not (value.strip() if isinstance(value, str) else value)
    ):
        raise _empty(name)
    if value is None:
        if qualified in _NEVER_NULL:
            raise refusals.bad_value(name, "isString", "must be a string")
        return
    if (limit := _MAX_LENGTHS.get(qualified)) and len(value) > limit:
        raise refusals.bad_value(name, "maxLength", f"must be shorter than or equal to {limit} characters")
    if (bounds := _RANGES.get(name)) and not bounds[0] <= value <= bounds[1]:
        raise refusals.bad_value(name, "max" if value > 0 else "min", f"must be from {bounds[0]} to {bounds[1]}")
    if name == "url" and not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9+.-]*://\S+", value):
        raise refusals.bad_value(name, "isUrl", "must be a URL address")
