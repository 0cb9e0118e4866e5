"""The inbox: who is subscribed and notified by an assignment, a mention or a comment on an issue."""

import re

from lql.sandbox.graph import Graph, Record
from lql.sandbox.mutations.common import new_id

_CATEGORIES = {
    "issueAssignedToYou": "assignments",
    "issueMention": "mentions",
    "issueCommentMention": "mentions",
    "issueNewComment": "commentsAndReplies",
}


def after_edit(graph: Graph, before: Record | None, issue: Record) -> Record:
    """Subscribe and notify the people whom a create or an update has just involved. Returns the issue."""
    assigned = [issue[name] for name in ("assigneeId", "delegateId") if not before or before[name] != issue[name]]
    known = _mentioned(graph, before["description"]) if before else []
    mentioned = [id_ for id_ in _mentioned(graph, issue["description"]) if id_ not in known]
    for type_, user_ids in (("issueAssignedToYou", assigned), ("issueMention", mentioned)):
        for user_id in filter(None, user_ids):
            _notify(graph, user_id, type_, issue)
    return _subscribe(graph, issue, [*filter(None, assigned), *mentioned])


def after_comment(graph: Graph, issue: Record, comment: Record, *, subscribe_author: bool) -> None:
    mentioned = _mentioned(graph, comment["body"])
    for user_id in dict.fromkeys([*mentioned, *issue["subscriberIds"]]):
        type_ = "issueCommentMention" if user_id in mentioned else "issueNewComment"
        _notify(graph, user_id, type_, issue, commentId=comment.id, parentCommentId=comment["parentId"])
    _subscribe(graph, issue, [*mentioned, graph.viewer.id] if subscribe_author else mentioned)


def _mentioned(graph: Graph, text: str | None) -> list[str]:
    """Return the ids of the users whose profile URL is in the text. `@name` mentions nobody."""
    pattern = rf"linear\.app/{re.escape(graph.organization['urlKey'])}/profiles/([\w.-]*\w)"
    names = dict.fromkeys(re.findall(pattern, text or ""))
    return [user.id for name in names for user in graph.where("User", "displayName", name)]


def _notify(graph: Graph, user_id: str, type_: str, issue: Record, **details: object) -> None:
    if user_id != graph.viewer.id:
        about = {"type": type_, "category": _CATEGORIES[type_], "issueId": issue.id, **details}
        graph.add("Notification", new_id(), {"userId": user_id, "actorId": graph.viewer.id, **about})


def _subscribe(graph: Graph, issue: Record, user_ids: list[str]) -> Record:
    subscribers = list(dict.fromkeys([*issue["subscriberIds"], *user_ids]))
    return issue if subscribers == issue["subscriberIds"] else graph.change(issue, {"subscriberIds": subscribers})
