"""Notifications: the rows of the user's inbox."""

from lql.model import dates, threads
from lql.model.fields import Field, Flag, Moment
from lql.model.kind import Kind
from lql.model.results import Json, Row
from lql.model.selections import Node
from lql.model.words import excerpt, kebab

_TEXT_BYTES = 160
_ABOUT = (
    "...on IssueNotification{issue{id identifier title}}",
    "...on ProjectNotification{project{name}}",
    "...on InitiativeNotification{initiative{name}}",
)
_TEXTS = (
    "...on IssueNotification{comment{body} reactionEmoji}",
    "...on ProjectNotification{comment{body} projectUpdate{body}}",
    "...on InitiativeNotification{comment{body}}",
)
UNREAD_SELECTION = ("readAt snoozedUntilAt",)


class _ReadMark(Flag):
    """Unlike other flags, this one is written by an ordinary update: a time marks it read, and null unread."""

    def to_input(self, wanted: Json) -> Row:
        return {self.key: dates.now().isoformat(timespec="seconds") if wanted else None}


def is_snoozed(notification: Node) -> bool:
    until = notification["snoozedUntilAt"]
    return bool(until and dates.local(until) > dates.now())


def is_unread(notification: Node) -> bool:
    return not (notification["readAt"] or is_snoozed(notification))


def _issue(notification: Node, key: str) -> str | None:
    return notification["issue"][key] if "issue" in notification else None


def _title(notification: Node) -> str | None:
    other = notification.get("project") or notification.get("initiative")
    return other["name"] if other else _issue(notification, "title")


def _text(notification: Node) -> str | None:
    written = notification.get("projectUpdate") if not notification.get("comment") else notification["comment"]
    return notification.get("reactionEmoji") or (written and excerpt(written["body"], _TEXT_BYTES))


def _what(notification: Node) -> str:
    """`issueNewComment` is "new comment"."""
    return kebab(notification["type"]).removeprefix("issue-").replace("-", " ")


NOTIFICATION = Kind(
    "notification",
    "notification",
    [
        Field("id"),
        Moment("at", "createdAt", "%Y-%m-%d %H:%M", aliases="created"),
        Field(
            "by",
            select=("actor{displayName} botActor{name} externalUser:externalUserActor{name}",),
            show=lambda notification: threads.author(notification, "actor"),
            aliases="actor who",
        ),
        Field("what", select=("type",), show=_what, aliases="type"),
        Field("issue", select=_ABOUT, show=lambda notification: _issue(notification, "identifier")),
        Field("title", select=_ABOUT, show=_title),
        Field("text", select=_TEXTS, show=_text, aliases="body comment"),
        Field(
            "summary",
            select=("type", *_ABOUT),
            show=lambda each: f"{_issue(each, 'identifier') or _title(each) or ''} {_what(each)}".strip(),
        ),
        _ReadMark("read", "readAt", tracked=True),
        Flag("archived", "archivedAt", tracked=True),
    ],
    label="summary",
    columns="at by what issue title text",
    view=("inbox --all",),
    not_found_hint="lql inbox --all --fields id,summary",
)
