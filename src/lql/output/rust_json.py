"""What --json prints, where Rust lql 1.8 fixed the shape. These keys never change."""

from collections.abc import Sequence

from lql.model import dates
from lql.model.fields import Nested, Node, Selection
from lql.model.issue import ISSUE
from lql.model.results import Json, Row
from lql.model.threads import in_thread_order

_LINE_FIELDS = ("title", "state", "labels", "created", "priority", "project", "due", "assignee", "url")
LINE = ISSUE.selection(ISSUE.fields[name] for name in _LINE_FIELDS)

COMMENT: Selection = ("id body createdAt user{name}",)
COMMENTS = Nested("comments", (*COMMENT, "parent{id}"), 100)
VIEW: Selection = (
    "id identifier title priority description state{name type}",
    Nested("labels", ("id name",), 10),
    "project{name} team{key} createdAt startedAt completedAt updatedAt dueDate url",
    Nested("relations", ("type relatedIssue{identifier title}",), 25),
    COMMENTS._replace(selection=COMMENT),
)

_TEAMS = Nested("teams", ("key",), 10)
NEW_PROJECT: Selection = ("id name slugId url", _TEAMS)
PROJECT: Selection = ("id slugId name description content url targetDate", _TEAMS)
PROJECT_VIEW: Selection = (*PROJECT, Nested("initiatives", ("id slugId name",), 10))
EPIC: Selection = ("id slugId name description content status targetDate createdAt url",)
NEW_EPIC: Selection = (*EPIC, Nested("projects", NEW_PROJECT, 4))
EPIC_VIEW: Selection = (*EPIC, Nested("projects", ("id name slugId url targetDate", _TEAMS), 4))
EPIC_ISSUE: Selection = (
    "id identifier title priority state{name type}",
    Nested("labels", ("name",), 10),
    "project{id name} team{key} createdAt dueDate url",
)
UPDATED_FIELDS = {
    "name": "title",
    "title": "title",
    "description": "content",
    "summary": "summary",
    "target": "targetDate",
}


def shaped(node: Node, selection: Selection) -> Row:
    """The node cut to just that selection, in its order, though more was fetched."""
    shape: Row = {}
    for part in selection:
        if isinstance(part, Nested):
            shape[part.name] = {"nodes": [shaped(inner, part.selection) for inner in node[part.name]["nodes"]]}
        else:
            shape |= _picked(node, part)
    return shape


def _picked(node: Node, part: str) -> Row:
    """`part` holds scalars, and objects one level deep."""
    picked: Row = {}
    for piece in part.split("}"):
        scalars, brace, inner = piece.partition("{")
        keys = scalars.split()
        picked |= {key: _whole(node[key]) for key in keys}
        if brace and node[keys[-1]]:
            picked[keys[-1]] = {key: node[keys[-1]][key] for key in inner.split()}
    return picked


def _whole(value: Json) -> Json:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def additions(issue: Node) -> Row:
    return {
        "state_name": issue["state"]["name"],
        "assignee": ISSUE.fields["assignee"].shown(issue),
        "url": issue["url"],
    }


def line(issue: Node) -> Row:
    now, due = dates.now(), issue["dueDate"]
    unset_is_omitted = {"project": issue["project"] and issue["project"]["name"], "due": due}
    return {
        "id": issue["identifier"],
        "state": issue["state"]["type"],
        "labels": [label["name"] for label in issue["labels"]["nodes"]],
        "title": issue["title"],
        "age_days": max(0, (now - dates.local(issue["createdAt"])).days),
        "priority": int(issue["priority"]),
        **{key: value for key, value in unset_is_omitted.items() if value},
        "overdue": bool(due) and due < str(now.date()),
        **additions(issue),
    }


def comments(nodes: list[Node]) -> Sequence[Row]:
    return [shaped(comment, COMMENT) for comment in in_thread_order(nodes)]
