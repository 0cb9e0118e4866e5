"""--json: which commands print Rust lql's shapes, and how each is made from the command's own result."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from lql.compat import rust_json
from lql.linear import reads
from lql.linear.filters import key_is
from lql.model.command import FIELDS, FORMAT, JSON
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.kinds import kind_named
from lql.model.options import Option
from lql.model.results import Json, Result, Row
from lql.model.selections import Selection
from lql.objects.options import ONLY_BODY, WEB, WITH
from lql.output.formats import Script
from lql.runtime.session import Session


class Shape(NamedTuple):
    """One command's JSON.

    script  makes it from a result that has a `source`. Any other, such as totals, is printed as it is.
    reads   what the command must read for it, by the name of the kind.
    unless  the options with which the command prints something else, apart from --fields.
    """

    script: Callable[[Session, Result], Script]
    reads: Mapping[str, Selection] = {}
    unless: tuple[Option[Any], ...] = ()


def run(session: Session) -> tuple[Result, Script | None]:
    """Run the command, and return its result with what --json prints, if that is not simply its rows."""
    command, options = session.command, session.options
    shape = _SHAPES.get(command.name)
    if FIELDS in options or command.name in _PRINTED_AS_THEY_ARE:
        return command.run(session, options), None
    if shape and any(option in options for option in shape.unless):
        shape = None
    session.further_reads = shape.reads if shape else {}
    result = command.run(session, options)
    script = shape.script(session, result) if shape and result.source is not None else Script(result.rows)
    if FORMAT in options or JSON not in options:  # jsonl was asked for by its name, which Rust lql does not have
        script = Script(script.rows)
    if command.kind in (None, ISSUE):
        script = script._replace(documents=list(map(_with_identifier, script.documents)))
    return result, script


def _with_identifier(document: Json) -> Json:
    """Callers look for an issue's identifier under the name that Linear's API gives it."""
    name = document.get("id") if isinstance(document, dict) else None
    is_identifier = isinstance(name, str) and bool(re.fullmatch(r"[A-Z0-9]{1,10}-[0-9]+", name))
    return document | {"identifier": name} if is_identifier else document


def _with_rows(rust_objects: list[Row], result: Result) -> list[Row]:
    return [rust_json.with_own_keys(*pair) for pair in zip(rust_objects, result.rows, strict=True)]


def _added_fields(session: Session) -> list[Field]:
    return [ISSUE.fields[name] for name in session.options.all(WITH)]


def _issue_lines(session: Session, result: Result) -> Script:
    added = _added_fields(session)
    return Script(_with_rows([rust_json.issue_line(issue, added) for issue in result.source], result))


def _issue_views(session: Session, result: Result) -> Script:
    pairs = zip(result.source, result.rows, strict=True)
    views = [rust_json.issue_view(issue, row, _added_fields(session)) if issue else row for issue, row in pairs]
    return Script(_with_rows(views, result), indented=isinstance(result.data, dict))


def _comments(session: Session, result: Result) -> Script:
    return Script(
        [_with_rows([rust_json.selected(each, rust_json.COMMENT) for each in result.source], result)], indented=True
    )


def _label_lines(session: Session, result: Result) -> Script:
    return Script(_with_rows([rust_json.label_line(label["name"], label["id"]) for label in result.source], result))


def _project_view(session: Session, result: Result) -> Script:
    return Script(_with_rows([rust_json.selected(result.source[0], rust_json.PROJECT_VIEW)], result), indented=True)


def _epic_view(session: Session, result: Result) -> Script:
    epic, *issues = result.source
    return Script(_with_rows([rust_json.epic_view(epic, issues)], result), indented=True)


def _epic_lines(session: Session, result: Result) -> Script:
    issues_by_project: Counter[str] = Counter()
    if projects := [project["id"] for epic in result.source for project in epic["projects"]["nodes"]]:
        session.linear.read(issues := reads.matching(ISSUE, ("id project{id}",), key_is("project.id", *projects)))
        issues_by_project.update(issue["project"]["id"] for issue in issues.nodes)
    pairs = zip(result.source, result.rows, strict=True)
    lines = _with_rows([rust_json.epic_line(epic, row["teams"], issues_by_project) for epic, row in pairs], result)
    # Rust lql leaves out a target that is not set.
    return Script([{key: value for key, value in line.items() if value or key != "target"} for line in lines])


def _issue_receipts(session: Session, result: Result) -> Script:
    """An issue has no line of its own if it does not exist, as after a dry run of `create`."""
    from lql.objects.mutate import written_uuids

    issues = map(result.source.nodes.get, written_uuids(result.source, ISSUE))
    pairs = zip(issues, result.rows, strict=True)
    return Script([rust_json.with_own_keys(rust_json.issue_line(issue) if issue else {}, row) for issue, row in pairs])


def _label_receipt(session: Session, result: Result) -> Script:
    made = result.source.steps[0]
    return Script([rust_json.with_own_keys(rust_json.label_line(made.label, made.uuid), result.data)])


def _created(kind: str, selection: Selection, session: Session, result: Result) -> Script:
    made = _as_written(session, result, kind, selection)
    return Script([rust_json.with_own_keys(made or {}, result.data)], indented=True)


def _updated(kinds: Mapping[str, Selection], session: Session, result: Result) -> Script:
    """Each object under the name of its type, and the fields that the line asked to set."""
    from lql.objects.mutate import changes_of, edits_of

    printed = {kind_named(name).root: _as_written(session, result, name, kinds[name]) for name in kinds}
    asked = [change.field.name for change in changes_of(kind_named(next(iter(kinds))), session.options)]
    printed["fields"] = rust_json.field_names([*asked, *["description"] * bool(edits_of(session.options))])
    return Script([rust_json.with_own_keys(printed, result.data)], indented=True)


def _as_written(session: Session, result: Result, kind: str, selection: Selection) -> Json:
    from lql.objects.mutate import reread

    node = reread(session, result.source, kind_named(kind), selection)[0]
    return node and rust_json.selected(node, selection)


_ISSUE_WRITES = ("create", "update", "start", "close", "cancel", "reopen", "archive", "unarchive", "delete", "restore")
_SHAPES = {
    **dict.fromkeys(("list", "search", "next"), Shape(_issue_lines, {"issue": rust_json.LINE})),
    "view": Shape(_issue_views, {"issue": rust_json.VIEW}, (ONLY_BODY, WEB)),
    "comments": Shape(_comments),
    **dict.fromkeys(_ISSUE_WRITES, Shape(_issue_receipts)),
    **dict.fromkeys(("labels", "project labels"), Shape(_label_lines)),
    **dict.fromkeys(("labels create", "project labels create"), Shape(_label_receipt)),
    "project view": Shape(_project_view, {"project": rust_json.PROJECT_VIEW}, (ONLY_BODY,)),
    "project create": Shape(partial(_created, "project", rust_json.NEW_PROJECT)),
    "project update": Shape(partial(_updated, {"project": rust_json.PROJECT})),
    "epic list": Shape(_epic_lines),
    "epic view": Shape(_epic_view, {"epic": rust_json.EPIC_VIEW, "issue": rust_json.EPIC_ISSUE}, (ONLY_BODY, WEB)),
    "epic create": Shape(partial(_created, "epic", rust_json.NEW_EPIC)),
    "epic update": Shape(partial(_updated, {"epic": rust_json.EPIC, "project": rust_json.PROJECT})),
}
_PRINTED_AS_THEY_ARE = ("export", "log", "raw")
"""An export goes back to `apply`, a row of the log may name several issues, and `raw` prints what Linear sent."""
