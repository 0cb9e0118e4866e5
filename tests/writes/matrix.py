"""The two axes of the fault matrix: the kinds of write, and the faults with what each must lead to."""

import json
from collections.abc import Callable
from typing import NamedTuple

from tests.writes.scenes import REPORT, named, pulled


class Write(NamedTuple):
    """`line` gives the command's words, and `held` the things in the workspace that the write makes or changes.

    root       the mutation that draws the fault.
    ignorable  an input that the server can leave out.
    makes      it creates its object, so a mangled one cannot be mended by sending it again.
    """

    name: str
    line: Callable
    held: Callable
    root: str
    ignorable: str | None = None
    has_text: bool = False
    makes: bool = False


def _typed(*words):
    return lambda lql: list(words)


def _fields(names, *identifiers):
    return lambda server: [[server.issue(each)[name] for name in names.split()] for each in identifiers]


def _titled(*titles):
    return lambda server: [
        (issue["description"], issue["parent"], issue["relations"]) for t in titles for issue in server.titled(t)
    ]


def _plan(lql):
    items = [
        {"title": "Whole", "description": REPORT},
        {"title": "First", "parent": "Whole"},
        {"title": "Second", "parent": "Whole", "blocked_by": "First"},
    ]
    (lql.cwd / "plan.json").write_text(json.dumps(items))
    return ["apply", "plan.json", "--team", "PROD"]


def _edited_copy(lql):
    path = pulled(lql, "PROD-42")
    path.write_text(f"{REPORT}\n\n{path.read_text()}")
    return ["push", str(path)]


def _upload(lql):
    (lql.cwd / "trace.txt").write_text("a trace")
    return ["attach", "PROD-43", "trace.txt"]


def _epic(server):
    epics = named(server, "initiatives", "content projects(first:5){nodes{name}}", name="Audit")
    return epics + named(server, "projects", "content", name="Audit")


_BATCH = ("PROD-42", "PROD-43", "ENG-7")
_TEXT = {"ignorable": "description", "has_text": True}
_CONTENT = {"ignorable": "content", "has_text": True}

WRITES = (
    Write(
        "create",
        _typed("create", "New", "--team", "PROD", "-d", REPORT),
        _titled("New"),
        "issueCreate",
        **_TEXT,
        makes=True,
    ),
    Write(
        "field update",
        _typed("update", "PROD-43", "--priority", "1", "--assignee", "bob", "--expect", "assignee=none"),
        _fields("priority assignee", "PROD-43"),
        "issueUpdate",
        "priority",
    ),
    Write(
        "append",
        _typed("update", "PROD-42", "--append", REPORT),
        _fields("description", "PROD-42"),
        "issueUpdate",
        **_TEXT,
    ),
    Write(
        "comment",
        _typed("comment", "PROD-43", REPORT),
        lambda server: server.issue("PROD-43")["bodies"],
        "commentCreate",
        has_text=True,
        makes=True,
    ),
    Write(
        "relate", _typed("relate", "PROD-43", "blocks", "ENG-4"), _fields("relations", "PROD-43"), "issueRelationCreate"
    ),
    Write("unlink", _typed("unlink", "PROD-42", "ENG-7"), _fields("relations", "ENG-7"), "issueRelationDelete"),
    Write("archive", _typed("archive", "PROD-43"), lambda s: [bool(s.issue("PROD-43")["archivedAt"])], "issueArchive"),
    Write("delete", _typed("delete", "PROD-43"), _fields("trashed", "PROD-43"), "issueDelete"),
    Write(
        "batch", _typed("update", *_BATCH, "--append", REPORT), _fields("description", *_BATCH), "issueUpdate", **_TEXT
    ),
    Write("apply", _plan, _titled("Whole", "First", "Second"), "issueCreate", **_TEXT, makes=True),
    Write(
        "epic create",
        _typed("epic", "create", "Audit", "--team", "PROD", "-d", REPORT),
        _epic,
        "projectCreate",
        **_CONTENT,
        makes=True,
    ),
    Write(
        "project append",
        _typed("project", "update", "Tokamak", "--append", REPORT),
        lambda server: named(server, "projects", "content", name="Tokamak"),
        "projectUpdate",
        **_CONTENT,
    ),
    Write(
        "document create",
        _typed("document", "create", "Runbook", "--project", "Tokamak", "-d", REPORT),
        lambda server: named(server, "documents", "content", title="Runbook"),
        "documentCreate",
        **_CONTENT,
        makes=True,
    ),
    Write("push", _edited_copy, _fields("description", "PROD-42"), "issueUpdate", **_TEXT),
    Write(
        "upload",
        _upload,
        lambda server: [each["title"] for each in server.issue("PROD-43")["attachments"]],
        "attachmentCreate",
    ),
)


class Trouble(NamedTuple):
    """`exit` is that of the run that meets it. `blinds` also fails every read that follows the mutation."""

    name: str
    kind: str
    exit: int
    options: dict = {}
    blinds: bool = False

    @property
    def mangles(self):
        return self.kind in ("ignore_field", "truncate_text")

    def can_hit(self, write):
        return {"ignore_field": write.ignorable, "truncate_text": write.has_text}.get(self.kind, True)

    def can_be_mended(self, write):
        return not (self.mangles and write.makes)


TROUBLES = (
    Trouble("Connection drops before the commit", "drop_before", 0),
    Trouble("Connection drops after the commit", "drop_after", 0),
    Trouble("HTTP 502 after the commit", "http_after", 0),
    Trouble("Timeout before the commit", "hang_before", 0),
    Trouble("Timeout after the commit", "hang_after", 0),
    Trouble("Short rate limit", "rate_limit", 0, {"seconds": 0}),
    Trouble("`success: true` with no object", "null_node", 0),
    Trouble("Long rate limit", "rate_limit", 4, {"seconds": 900}),
    Trouble("`success: false`", "success_false", 1, {"times": -1}),
    Trouble("Lost reply, and the read after it fails", "drop_after", 7, blinds=True),
    Trouble("A field is ignored", "ignore_field", 7),
    Trouble("The text is cut short", "truncate_text", 7),
)
