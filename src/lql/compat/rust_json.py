"""What --json prints where Rust lql 1.8 fixed the shape, and the selection that each shape needs.

A key that is here never changes or goes away. Keys may be added.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lql.model import dates
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.kind import Kind
from lql.model.results import Json, Row, Script
from lql.model.selections import Nested, Node, Selection, merged
from lql.model.threads import in_thread_order

_LINE_FIELDS = ("title", "state", "labels", "created", "priority", "project", "due", "assignee", "url")
LINE = ISSUE.selection(ISSUE.fields[name] for name in _LINE_FIELDS)

_COMMENT: Selection = ("id body createdAt user{name}",)
COMMENTS = Nested("comments", (*_COMMENT, "parent{id}"), 100)
_VIEW: Selection = (
    "id identifier title priority description state{name type}",
    Nested("labels", ("id name",), 10),
    "project{name} team{key} createdAt startedAt completedAt updatedAt dueDate url",
    Nested("relations", ("type relatedIssue{identifier title}",), 25),
    COMMENTS._replace(selection=_COMMENT),
)
_PARENT: Selection = ("parent{identifier title}",)
VIEW = merged([*LINE, *_VIEW, *_PARENT])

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
_RUST_FIELD_NAMES = {
    "name": "title",
    "title": "title",
    "description": "content",
    "summary": "summary",
    "target": "targetDate",
}


class WrittenObject(NamedTuple):
    """An object that Rust lql prints after a write: under `key`, or at the top level if there is none."""

    kind: Kind
    selection: Selection
    key: str | None = None


WriteShape = Sequence[WrittenObject]


def issue_lines(issues: Iterable[Node], added: Sequence[Field] = ()) -> Script:
    """Return the lines of `list --json`, with the `added` fields of --with."""
    return Script([_with_fields(_issue_line(issue), issue, added) for issue in issues])


def issue_line_as_fields(pairs: list[tuple[str, Json]]) -> list[tuple[str, Json]]:
    """Give a line of `list --json` the keys that lql has elsewhere. There, `state` is the state's type."""
    keys = {key for key, _ in pairs}
    is_line = keys >= {"id", "state_name"} and not keys.isdisjoint(("age_days", "overdue", "url"))
    return [("state_type" if is_line and key == "state" else key, value) for key, value in pairs]


def issue_view(issue: Node, added: Sequence[Field] = ()) -> Row:
    """Return the object of `view --json`. With `--with parent`, the parent is its identifier alone."""
    view = _with_fields(_selected(issue, _VIEW) | _added_by_lql(issue), issue, added)
    return view if "parent" in view else view | _selected(issue, _PARENT)


def comment_list(comments: list[Node], shown: slice) -> Script:
    return Script([[_selected(comment, _COMMENT) for comment in in_thread_order(comments)][shown]], indented=True)


def label_lines(labels: Iterable[Node]) -> Script:
    return Script([{"name": label["name"], "id": label["id"]} for label in labels])


def project_view(project: Node) -> Script:
    return Script([_selected(project, PROJECT_VIEW)], indented=True)


def epic_lines(epics: Iterable[Node], teams: Field, issues_by_project: Mapping[str, int]) -> Script:
    def line(epic: Node) -> Row:
        projects = epic["projects"]["nodes"]
        return {
            "id": epic["slugId"],
            "status": epic["status"].lower(),
            "title": epic["name"],
            "teams": teams.shown(epic),
            "projects": len(projects),
            "issues": sum(issues_by_project.get(project["id"], 0) for project in projects),
            **({"target": epic["targetDate"]} if epic["targetDate"] else {}),
        }

    return Script([line(epic) for epic in epics])


def epic_view(epic: Node, issues: Sequence[Node]) -> Script:
    view = _selected(epic, EPIC_VIEW)
    for project in view["projects"]["nodes"]:
        own = [_selected(issue, EPIC_ISSUE) for issue in issues if issue["project"]["id"] == project["id"]]
        project["issues"] = {"nodes": own}
    return Script([view], indented=True)


def issue_receipts(receipts: Sequence[Row], issues: Sequence[Node | None]) -> Script:
    """Return a line for each receipt. An issue is None if it does not exist, as after a dry run of `create`."""
    pairs = zip(receipts, issues, strict=True)
    return Script([_with_receipt(_issue_line(issue) if issue else {}, receipt) for receipt, issue in pairs])


def label_receipt(receipt: Row, name: str, uuid: str) -> Script:
    return Script([_with_receipt({"name": name, "id": uuid}, receipt)])


def object_receipt(
    receipt: Row, shape: WriteShape, nodes: Sequence[Node | None], changed_fields: Sequence[str] | None
) -> Script:
    """Return what a write to a project or epic prints. `nodes` holds one node for each object of the shape."""
    printed: Row = {}
    for part, node in zip(shape, nodes, strict=True):
        selected = node and _selected(node, part.selection)
        printed |= {part.key: selected} if part.key else selected or {}
    if changed_fields is not None:
        printed["fields"] = [rust_name for name, rust_name in _RUST_FIELD_NAMES.items() if name in changed_fields]
    return Script([_with_receipt(printed, receipt)], indented=True)


def _with_receipt(rust_object: Row, receipt: Row) -> Row:
    """Add the receipt's keys after Rust lql's. Where both have a key, Rust lql's value stays."""
    return rust_object | {name: value for name, value in receipt.items() if name not in rust_object}


def _with_fields(rust_object: Row, node: Node, fields: Sequence[Field]) -> Row:
    return rust_object | {field.name: field.shown(node) for field in fields if field.name not in rust_object}


def _issue_line(issue: Node) -> Row:
    now, due = dates.now(), issue["dueDate"]
    omitted_if_unset = {"project": issue["project"] and issue["project"]["name"], "due": due}
    return {
        "id": issue["identifier"],
        "state": issue["state"]["type"],
        "labels": [label["name"] for label in issue["labels"]["nodes"]],
        "title": issue["title"],
        "age_days": max(0, (now - dates.local(issue["createdAt"])).days),
        "priority": int(issue["priority"]),
        **{key: value for key, value in omitted_if_unset.items() if value},
        "overdue": bool(due) and due < str(now.date()),
        **_added_by_lql(issue),
    }


def _added_by_lql(issue: Node) -> Row:
    return {
        "state_name": issue["state"]["name"],
        "assignee": ISSUE.fields["assignee"].shown(issue),
        "url": issue["url"],
    }


def _selected(node: Node, selection: Selection) -> Row:
    """Return only what the selection names, in its order. The node may hold more."""
    selected: Row = {}
    for part in selection:
        if isinstance(part, Nested):
            selected[part.name] = {"nodes": [_selected(inner, part.selection) for inner in node[part.name]["nodes"]]}
        else:
            selected |= _selected_by_text(node, part)
    return selected


def _selected_by_text(node: Node, graphql: str) -> Row:
    """Select scalars and objects one level deep, as in `id title state{name type}`."""
    selected: Row = {}
    for piece in graphql.split("}"):
        scalars, brace, inner = piece.partition("{")
        keys = scalars.split()
        selected |= {key: _int_if_whole(node[key]) for key in keys}
        if brace and node[keys[-1]]:
            selected[keys[-1]] = {key: node[keys[-1]][key] for key in inner.split()}
    return selected


def _int_if_whole(value: Json) -> Json:
    return int(value) if isinstance(value, float) and value.is_integer() else value
