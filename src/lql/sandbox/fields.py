"""The value of any field of a record, for selections, filters and sorting alike."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from lql.sandbox import clock, hierarchy, memberships
from lql.sandbox.content import content_id, content_of, content_owner
from lql.sandbox.graph import Graph, Record

CLOSED_STATE_TYPES = ("completed", "canceled", "duplicate")
COMMENT_OWNERS = ("issueId", "projectId", "initiativeId", "projectUpdateId", "initiativeUpdateId", "documentContentId")

_Computation = Callable[[Graph, Record], Any]
_SHARE_DONE = {"completed": 1.0, "started": 0.25}
_OUT_OF_SCOPE = ("triage", "canceled", "duplicate")
_PRIORITY_LABELS = ("No priority", "Urgent", "High", "Medium", "Low")


def read(graph: Graph, record: Record, name: str) -> Any:
    """Return a computed value, else a stored one, else what `<name>Id` or `<singular name>Ids` refers to."""
    if compute := _COMPUTED.get(record.kind, {}).get(name):
        return compute(graph, record)
    if name == "id":
        return record.id
    if (value := record[name]) is not None:
        return value
    if (ids := record[f"{name[:-1]}Ids"]) is not None:
        return [member for id_ in ids if (member := graph.get(id_))]
    return graph.get(record[f"{name}Id"])


def is_open(graph: Graph, issue: Record) -> bool:
    return not issue["archivedAt"] and graph[issue["stateId"]]["type"] not in CLOSED_STATE_TYPES


def comment_owner(graph: Graph, comment: Record) -> Record | None:
    """Return what a comment is on. For an inline comment, that is the owner of the text."""
    owner_id = next(filter(None, (comment[name] for name in COMMENT_OWNERS)), None)
    return content_owner(graph, owner_id) if comment["documentContentId"] else graph.get(owner_id)


def _referrers(kind: str, reference: str) -> _Computation:
    return lambda graph, record: graph.where(kind, reference, record.id)


def _unarchived(graph: Graph, kind: str, reference: str, record: Record) -> list[Record]:
    return [each for each in graph.where(kind, reference, record.id) if not each["archivedAt"]]


def _customer_count(graph: Graph, issue: Record) -> int:
    return len({request["customerId"] for request in _unarchived(graph, "CustomerNeed", "issueId", issue)} - {None})


def _linked(own_end: str, other_end: str) -> _Computation:
    return lambda graph, record: [
        graph[link[other_end]] for link in graph.where("InitiativeToProject", own_end, record.id)
    ]


def _sort_order(_: Graph, issue: Record) -> float:
    """Until it is moved, an issue stands above those that are older."""
    by_age = -datetime.fromisoformat(issue["createdAt"]).timestamp()
    return float(by_age if issue["sortOrder"] is None else issue["sortOrder"])


def _points(graph: Graph, reference: str, record: Record) -> tuple[float, float]:
    """Return the points done and in scope among the issues that refer to `record`."""
    done = total = 0.0
    for issue in graph.where("Issue", reference, record.id):
        state_type = graph[issue["stateId"]]["type"]
        if not issue["archivedAt"] and state_type not in _OUT_OF_SCOPE:
            points = graph[issue["teamId"]]["defaultIssueEstimate"] if issue["estimate"] is None else issue["estimate"]
            total += points
            done += points * _SHARE_DONE.get(state_type, 0)
    return done, total


def _progress(reference: str, scale: int = 1, digits: int = 4) -> _Computation:
    def progress(graph: Graph, record: Record) -> float:
        done, total = _points(graph, reference, record)
        return round(scale * done / total, digits) if total else 0

    return progress


def _last_update(graph: Graph, owner: Record) -> Record | None:
    updates = graph.where(f"{owner.kind}Update", f"{owner.kind.lower()}Id", owner.id)
    return max((each for each in updates if not each["archivedAt"]), key=lambda each: each["createdAt"], default=None)


def _health(graph: Graph, owner: Record) -> str | None:
    update = _last_update(graph, owner)
    return update["health"] if update else None


def _is_active(_: Graph, cycle: Record) -> bool:
    return bool(cycle["startsAt"] <= clock.now() < cycle["endsAt"])


def _active_cycle(graph: Graph, team: Record) -> Record | None:
    return next((cycle for cycle in graph.where("Cycle", "teamId", team.id) if _is_active(graph, cycle)), None)


def _is_next(graph: Graph, cycle: Record) -> bool:
    now = clock.now()
    starts = [other["startsAt"] for other in graph.where("Cycle", "teamId", cycle["teamId"])]
    return bool(cycle["startsAt"] == min((start for start in starts if start > now), default=None))


def _is_previous(graph: Graph, cycle: Record) -> bool:
    now = clock.now()
    ends = [other["endsAt"] for other in graph.where("Cycle", "teamId", cycle["teamId"])]
    return bool(cycle["endsAt"] == max((end for end in ends if end <= now), default=None))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60].rstrip("-")


def _url(graph: Graph, path: str) -> str:
    return f"https://linear.app/{graph.organization['urlKey']}/{path}".rstrip("/")


def _slugged_url(graph: Graph, record: Record) -> str:
    name = _slug(record["name"] or record["title"])
    return _url(graph, f"{record.kind.lower()}/" + f"{name}-{record['slugId']}".lstrip("-"))


def _update_url(graph: Graph, update: Record) -> str:
    page = graph[update["projectId"] or update["initiativeId"]]
    return f"{read(graph, page, 'url')}#{page.kind.lower()}-update-{update.id[:8]}"


def _comment_url(graph: Graph, comment: Record) -> str:
    owner = comment_owner(graph, comment)
    page = read(graph, owner, "url").partition("#")[0] if owner else ""
    return f"{page}#comment-{comment.id[:8]}"


def _branch_name(graph: Graph, issue: Record) -> str:
    return f"{graph.viewer['displayName']}/{_slug(issue['identifier'] + ' ' + issue['title'])}"


def _has_relation(type_: str, *ends: str) -> _Computation:
    """Compute a `has...Relations` filter key. A block counts as `related` once either issue is closed."""

    def counts_as(graph: Graph, relation: Record) -> str:
        both_open = all(is_open(graph, graph[relation[end]]) for end in ("issueId", "relatedIssueId"))
        return "related" if relation["type"] == "blocks" and not both_open else str(relation["type"])

    return lambda graph, issue: any(
        counts_as(graph, relation) == type_ for end in ends for relation in graph.where("IssueRelation", end, issue.id)
    )


def _inline_comments(graph: Graph, owner: Record) -> list[Record]:
    return graph.where("Comment", "documentContentId", content_id(owner))


def _searchable_content(_: Graph, record: Record) -> str:
    return "\n".join(filter(None, (record[name] for name in ("title", "name", "description", "content"))))


def _commented_content(graph: Graph, comment: Record) -> Record | None:
    owner = content_owner(graph, comment["documentContentId"])
    return content_of(owner) if owner else None


def _team_labels(graph: Graph, team: Record) -> list[Record]:
    return graph.where("IssueLabel", "teamId", team.id) + graph.where("IssueLabel", "teamId", None)


def _label_fields(kind: str) -> dict[str, _Computation]:
    return {
        "children": _referrers(kind, "parentId"),
        "groupType": lambda _, label: (label["groupType"] or "singleSelect") if label["isGroup"] else None,
        "issues": _referrers("Issue", "labelIds"),
        "projects": _referrers("Project", "labelIds"),
    }


def _status_update_fields(reference: str) -> dict[str, _Computation]:
    return {
        "url": _update_url,
        "comments": _referrers("Comment", reference),
        "reactions": _referrers("Reaction", reference),
    }


_TEXT_FIELDS: dict[str, _Computation] = {
    "documentContent": lambda _, owner: content_of(owner),
    "searchableContent": _searchable_content,
}
_COMPUTED: dict[str, dict[str, _Computation]] = {
    "Issue": {
        **_TEXT_FIELDS,
        "url": lambda graph, issue: _url(graph, f"issue/{issue['identifier']}/{_slug(issue['title'])}"),
        "branchName": _branch_name,
        "priorityLabel": lambda _, issue: _PRIORITY_LABELS[issue["priority"]],
        "sortOrder": _sort_order,
        "hasBlockedByRelations": _has_relation("blocks", "relatedIssueId"),
        "hasBlockingRelations": _has_relation("blocks", "issueId"),
        "hasDuplicateRelations": _has_relation("duplicate", "relatedIssueId"),
        "hasRelatedRelations": _has_relation("related", "issueId", "relatedIssueId"),
        "children": hierarchy.children,
        "relations": _referrers("IssueRelation", "issueId"),
        "inverseRelations": _referrers("IssueRelation", "relatedIssueId"),
        "attachments": _referrers("Attachment", "issueId"),
        "documents": _referrers("Document", "issueId"),
        "comments": _referrers("Comment", "issueId"),
        "inlineComments": _inline_comments,
        "reactions": _referrers("Reaction", "issueId"),
        "history": _referrers("IssueHistory", "issueId"),
        "needs": _referrers("CustomerNeed", "issueId"),
        "customerCount": _customer_count,
    },
    "User": {
        "organization": lambda graph, _: graph.organization,
        "isMe": lambda graph, user: user.id == graph.viewer.id,
        "url": lambda graph, user: _url(graph, f"profiles/{user['displayName']}"),
        "assignedIssues": _referrers("Issue", "assigneeId"),
        "createdIssues": _referrers("Issue", "creatorId"),
        "delegatedIssues": _referrers("Issue", "delegateId"),
    },
    "Team": {
        "organization": lambda graph, _: graph.organization,
        "ancestors": hierarchy.ancestors,
        "activeCycle": _active_cycle,
        "labels": _team_labels,
        "states": _referrers("WorkflowState", "teamId"),
        "members": _referrers("User", "teamIds"),
        "memberships": memberships.of_team,
        "cycles": _referrers("Cycle", "teamId"),
        "projects": _referrers("Project", "teamIds"),
        "issues": _referrers("Issue", "teamId"),
        "templates": _referrers("Template", "teamId"),
    },
    "WorkflowState": {"issues": _referrers("Issue", "stateId")},
    "Customer": {
        "url": _slugged_url,
        "status": lambda *_: {"name": "Active"},
        "approximateNeedCount": lambda graph, customer: len(_unarchived(graph, "CustomerNeed", "customerId", customer)),
    },
    "Release": {
        "url": _slugged_url,
        "issues": _referrers("Issue", "releaseIds"),
        "issueCount": lambda graph, release: len(_unarchived(graph, "Issue", "releaseIds", release)),
    },
    "ReleasePipeline": {"stages": _referrers("ReleaseStage", "pipelineId")},
    "IssueLabel": _label_fields("IssueLabel"),
    "ProjectLabel": _label_fields("ProjectLabel"),
    "Project": {
        **_TEXT_FIELDS,
        "url": _slugged_url,
        "progress": _progress("projectId"),
        "scope": lambda graph, project: _points(graph, "projectId", project)[1],
        "health": _health,
        "lastUpdate": _last_update,
        "accessibleTeams": lambda graph, project: read(graph, project, "teams"),
        "initiatives": _linked("projectId", "initiativeId"),
        "initiativeToProjects": _referrers("InitiativeToProject", "projectId"),
        "projectMilestones": _referrers("ProjectMilestone", "projectId"),
        "projectUpdates": _referrers("ProjectUpdate", "projectId"),
        "issues": _referrers("Issue", "projectId"),
        "documents": _referrers("Document", "projectId"),
        "externalLinks": _referrers("EntityExternalLink", "projectId"),
        "comments": _inline_comments,  # Those made with a `projectId` are found only through the root `comments`.
    },
    "ProjectMilestone": {
        "progress": _progress("projectMilestoneId", scale=100, digits=2),  # A percentage; the others are fractions.
        "issues": _referrers("Issue", "projectMilestoneId"),
    },
    "ProjectUpdate": _status_update_fields("projectUpdateId"),
    "InitiativeUpdate": _status_update_fields("initiativeUpdateId"),
    "Cycle": {
        "progress": _progress("cycleId"),
        "isActive": _is_active,
        "isNext": _is_next,
        "isPrevious": _is_previous,
        "isPast": lambda _, cycle: cycle["endsAt"] <= clock.now(),
        "isFuture": lambda _, cycle: cycle["startsAt"] > clock.now(),
        "issues": _referrers("Issue", "cycleId"),
    },
    "Document": {
        **_TEXT_FIELDS,
        "url": _slugged_url,
        "documentContentId": lambda _, document: content_id(document) if content_of(document) else None,
        "comments": _inline_comments,
    },
    "Initiative": {
        **_TEXT_FIELDS,
        "url": _slugged_url,
        "health": _health,
        "lastUpdate": _last_update,
        "projects": _linked("initiativeId", "projectId"),
        "initiativeUpdates": _referrers("InitiativeUpdate", "initiativeId"),
        "links": _referrers("EntityExternalLink", "initiativeId"),
        "documents": _referrers("Document", "initiativeId"),
        "parentInitiative": hierarchy.parent,
        "subInitiatives": hierarchy.children,
        "ancestors": hierarchy.ancestors,
    },
    "Comment": {
        "url": _comment_url,
        "children": _referrers("Comment", "parentId"),
        "reactions": _referrers("Reaction", "commentId"),
        "documentContent": _commented_content,
    },
    "Template": {
        "content": lambda _, template: template["templateData"].get("description"),
        "templateData": lambda _, template: json.dumps(template["templateData"]),
    },
    "Notification": {"team": lambda graph, notification: read(graph, graph[notification["issueId"]], "team")},
}
