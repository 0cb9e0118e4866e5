"""What --json prints where Rust lql 1.8 fixed the shape, and the selection that each shape needs.

A key that is here never changes or goes away. Keys may be added.
"""

from collections.abc import Mapping, Sequence

from lql.model import claims, dates
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.results import Json, Row
from lql.model.selections import Nested, Node, Selection, merged

_LINE_FIELDS = ("title", "state", "labels", "created", "priority", "project", "due", "assignee", "url")
LINE = ISSUE.selection(ISSUE.fields[name] for name in _LINE_FIELDS)

COMMENT: Selection = ("id body createdAt user{name}",)
_VIEW: Selection = (
    "id identifier title priority description state{name type}",
    Nested("labels", ("id name",), 10),
    "project{name} team{key} createdAt startedAt completedAt updatedAt dueDate url",
    Nested("relations", ("type relatedIssue{identifier title}",), 25),
    Nested("comments", COMMENT, 100),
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


def issue_line_as_fields(pairs: list[tuple[str, Json]]) -> list[tuple[str, Json]]:
    """Give a line of `list --json` the keys that lql has elsewhere. There, `state` is the state's type."""
    keys = {key for key, _ in pairs}
    is_line = keys >= {"id", "state_name"} and not keys.isdisjoint(("age_days", "overdue", "url"))
    once = [(key, value) for key, value in pairs if key != "identifier" or ("id", value) not in pairs]
    return [("state_type" if is_line and key == "state" else key, value) for key, value in once]


def issue_view(issue: Node, row: Row, added: Sequence[Field] = ()) -> Row:
    """Return the object of `view --json`. With `--with parent`, the parent is its identifier alone."""
    view = _with_fields(selected(claims.without_records(issue), _VIEW) | _added_by_lql(issue), issue, added)
    outgoing = {each["relatedIssue"]["identifier"] for each in view["relations"]["nodes"]}  # all that Rust lql has
    incoming = [each for each in row.get("relations", ()) if each["id"] not in outgoing]
    return (view if "parent" in view else view | selected(issue, _PARENT)) | {"incoming_relations": incoming}


def label_line(name: str, uuid: str) -> Row:
    return {"name": name, "id": uuid}


def epic_line(epic: Node, teams: list[str], issues_by_project: Mapping[str, int]) -> Row:
    projects = epic["projects"]["nodes"]
    return {
        "id": epic["slugId"],
        "status": epic["status"].lower(),
        "title": epic["name"],
        "teams": teams,
        "projects": len(projects),
        "issues": sum(issues_by_project.get(project["id"], 0) for project in projects),
        **({"target": epic["targetDate"]} if epic["targetDate"] else {}),
    }


def epic_view(epic: Node, issues: Sequence[Node]) -> Row:
    view = selected(epic, EPIC_VIEW)
    for project in view["projects"]["nodes"]:
        own = [selected(issue, EPIC_ISSUE) for issue in issues if issue["project"]["id"] == project["id"]]
        project["issues"] = {"nodes": own}
    return view


def field_names(changed: Sequence[str]) -> list[str]:
    """Rust lql's names for the fields that an update of a project or an epic was asked to set."""
    return [rust_name for name, rust_name in _RUST_FIELD_NAMES.items() if name in changed]


def with_own_keys(rust_object: Row, row: Row) -> Row:
    """Add the keys of --format json after Rust lql's. Where both have a key, Rust lql's value stays."""
    return rust_object | {name: value for name, value in row.items() if name not in rust_object}


def _with_fields(rust_object: Row, node: Node, fields: Sequence[Field]) -> Row:
    return rust_object | {field.name: field.shown(node) for field in fields if field.name not in rust_object}


def issue_line(issue: Node, added: Sequence[Field] = ()) -> Row:
    """Return a line of `list --json`, with the `added` fields of --with."""
    now, due = dates.now(), issue["dueDate"]
    omitted_if_unset = {"project": issue["project"] and issue["project"]["name"], "due": due}
    line = {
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
    return _with_fields(line, issue, added)


def _added_by_lql(issue: Node) -> Row:
    return {
        "state_name": issue["state"]["name"],
        "assignee": ISSUE.fields["assignee"].shown(issue),
        "url": issue["url"],
    }


def selected(node: Node, selection: Selection) -> Row:
    """Return only what the selection names, in its order. The node may hold more."""
    row: Row = {}
    for part in selection:
        if isinstance(part, Nested):
            row[part.name] = {"nodes": [selected(inner, part.selection) for inner in node[part.name]["nodes"]]}
        else:
            row |= _selected_by_text(node, part)
    return row


def _selected_by_text(node: Node, graphql: str) -> Row:
    """Select scalars and objects one level deep, as in `id title state{name type}`."""
    row: Row = {}
    for piece in graphql.split("}"):
        scalars, brace, inner = piece.partition("{")
        keys = scalars.split()
        row |= {key: _int_if_whole(node[key]) for key in keys}
        if brace and node[keys[-1]]:
            row[keys[-1]] = {key: node[keys[-1]][key] for key in inner.split()}
    return row


def _int_if_whole(value: Json) -> Json:
    return int(value) if isinstance(value, float) and value.is_integer() else value
