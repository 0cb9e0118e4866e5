"""The value of any field of a record, for selections, filters and sorting alike."""

import re
from collections.abc import Callable
from typing import Any

from lql.sandbox import clock
from lql.sandbox.graph import Graph, Record

_Derivation = Callable[[Graph, Record], Any]
_SHARE_DONE = {"completed": 1.0, "started": 0.25}


def read(graph: Graph, record: Record, name: str) -> Any:
    """A derived value, else a stored one, else what `<name>Id` or `<singular name>Ids` refers to."""
    if derive := _DERIVED.get(record.kind, {}).get(name):
        return derive(graph, record)
    if name == "id":
        return record.id
    if name in record.fields:
        return record[name]
    if (ids := record[f"{name[:-1]}Ids"]) is not None:
        return [member for id_ in ids if (member := graph.get(id_))]
    return graph.get(record[f"{name}Id"])


def _referrers(kind: str, reference: str) -> _Derivation:
    return lambda graph, record: graph.where(kind, reference, record.id)


def _linked(own_end: str, other_end: str) -> _Derivation:
    return lambda graph, record: [
        graph[link[other_end]] for link in graph.where("InitiativeToProject", own_end, record.id)
    ]


def _progress(reference: str, scale: int = 1) -> _Derivation:
    def progress(graph: Graph, record: Record) -> float:
        total = done = 0.0
        for issue in graph.where("Issue", reference, record.id):
            state_type = graph[issue["stateId"]]["type"]
            if not issue["archivedAt"] and state_type not in ("canceled", "duplicate"):
                points = issue["estimate"] or 1
                total += points
                done += points * _SHARE_DONE.get(state_type, 0)
        return round(scale * done / total, 4) if total else 0

    return progress


def _health(graph: Graph, project: Record) -> str | None:
    updates = [update for update in read(graph, project, "projectUpdates") if not update["archivedAt"]]
    return max(updates, key=lambda update: update["createdAt"])["health"] if updates else None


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


def _anchored_url(anchor: str) -> _Derivation:
    def url(graph: Graph, record: Record) -> str:
        page = graph[record["issueId"] or record["projectId"] or record["initiativeId"]]
        return f"{read(graph, page, 'url')}#{anchor}-{record.id[:8]}"

    return url


def _branch_name(graph: Graph, issue: Record) -> str:
    return f"{graph.viewer['displayName']}/{_slug(issue['identifier'] + ' ' + issue['title'])}"


def _is_blocked(graph: Graph, issue: Record) -> bool:
    """True even when every blocker is closed: the relation outlives the blocking."""
    return any(relation["type"] == "blocks" for relation in read(graph, issue, "inverseRelations"))


_DERIVED: dict[str, dict[str, _Derivation]] = {
    "Issue": {
        "url": lambda graph, issue: _url(graph, f"issue/{issue['identifier']}/{_slug(issue['title'])}"),
        "branchName": _branch_name,
        "hasBlockedByRelations": _is_blocked,
        "children": _referrers("Issue", "parentId"),
        "relations": _referrers("IssueRelation", "issueId"),
        "inverseRelations": _referrers("IssueRelation", "relatedIssueId"),
        "attachments": _referrers("Attachment", "issueId"),
        "comments": _referrers("Comment", "issueId"),
        "history": _referrers("IssueHistory", "issueId"),
    },
    "User": {
        "organization": lambda graph, _: graph.organization,
        "isMe": lambda graph, user: user.id == graph.viewer.id,
        "url": lambda graph, user: _url(graph, f"profiles/{user['displayName']}"),
    },
    "Project": {
        "url": _slugged_url,
        "progress": _progress("projectId"),
        "health": _health,
        "accessibleTeams": lambda graph, project: read(graph, project, "teams"),
        "initiatives": _linked("projectId", "initiativeId"),
        "projectMilestones": _referrers("ProjectMilestone", "projectId"),
        "projectUpdates": _referrers("ProjectUpdate", "projectId"),
        "issues": _referrers("Issue", "projectId"),
        "documents": _referrers("Document", "projectId"),
        "comments": _referrers("Comment", "projectId"),
    },
    # Linear's schema gives a milestone's progress as a percentage, and the others as a fraction.
    "ProjectMilestone": {"progress": _progress("projectMilestoneId", scale=100)},
    "ProjectUpdate": {"url": _anchored_url("project-update")},
    "Cycle": {
        "progress": _progress("cycleId"),
        "isActive": lambda _, cycle: cycle["startsAt"] <= clock.now() < cycle["endsAt"],
        "isNext": _is_next,
        "isPrevious": _is_previous,
        "issues": _referrers("Issue", "cycleId"),
    },
    "Document": {"url": _slugged_url},
    "Initiative": {"url": _slugged_url, "projects": _linked("initiativeId", "projectId")},
    "Comment": {"url": _anchored_url("comment"), "children": _referrers("Comment", "parentId")},
}
