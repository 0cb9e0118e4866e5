"""Turning objects of any kind into the rows of a list or a view."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from lql.errors import Fault, FieldUnavailable, LqlError
from lql.model.command import FIELDS, FORMAT, JQ, SAVE
from lql.model.comment_refs import handle_of
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.kind import Kind
from lql.model.options import Option, Options
from lql.model.results import Result, Row, without_empty
from lql.model.selections import Node
from lql.model.values import is_uuid
from lql.objects.options import COMMENTS, ONLY_BODY, SECTION, WEB, WITH
from lql.runtime.session import Session

Columns = dict[str, Field]
"""Fields by the key that each gets in the output."""


class _WithUnasked(Columns):
    """Columns of which the caller did not ask for those in `unasked`, so that a row is an answer without them."""

    def __init__(self, shown: Columns, unasked: Iterable[str]) -> None:
        super().__init__(shown)
        self.unasked = set(unasked)


def columns(kind: Kind, options: Options, usual: Iterable[str]) -> Columns:
    """Return the fields to show: those of --fields or else the usual ones, then those that --with and --jq name."""
    if options.get(FORMAT) == "ids":
        return {kind.label.name: kind.label}
    usual, asked = [] if options.all(FIELDS) else list(usual), [*options.all(FIELDS), *options.all(WITH)]
    if JQ in options and FIELDS not in options:
        from lql.output.jq import fields_named_in

        asked += fields_named_in(options[JQ])
    shown = {name: field.as_column(name) for name in (*usual, *asked) if (field := kind.find(name))}
    return _WithUnasked(shown, set(usual) - {*asked, kind.label.name})


def row(node: Node, shown: Columns, *, explained: bool = False) -> Row:
    """A field that Linear no longer gives is left out, unless the caller asked for it."""
    cells = {}
    for name, field in shown.items():
        try:
            cells[name] = ((explained and field.explain) or field.shown)(node)
        except FieldUnavailable:
            if not (isinstance(shown, _WithUnasked) and name in shown.unasked):
                raise
    return cells


def with_origins(kind: Kind, rows: Sequence[Row], nodes: Sequence[Node]) -> list[Row]:
    """Add a column that says which rows came from outside the workspace, if any did."""
    origins = [kind.fields["origin"].shown(node) for node in nodes[: len(rows)]]
    return [row | {"origin": origin} if any(origins) else row for row, origin in zip(rows, origins, strict=True)]


def is_for_reading(session: Session) -> bool:
    """Whether the output is for an agent or a person to read, rather than for a program to parse."""
    return session.form in ("toon", "table") and JQ not in session.options and SAVE not in session.options


def detail(kind: Kind, options: Options) -> Columns:
    """Return the fields that a view shows."""
    if ONLY_BODY in options and kind.body:
        if rival := next((option for option in (COMMENTS, FIELDS, WITH, WEB) if option in options), None):
            raise conflict(ONLY_BODY, rival)
        return {kind.label.name: kind.label, kind.body.name: kind.body}
    if WEB in options:
        return {"url": kind.fields["url"]}
    shown = columns(kind, options, kind.detail)
    shown |= {"comments": kind.fields["comments"]} if COMMENTS in options else {}
    return shown


def narrowed_to_section(node: Node, kind: Kind, options: Options) -> Node:
    """Under --section, return the node with that section as its whole description."""
    if SECTION not in options:
        return node
    assert kind.body, "only a kind that has a body is offered --section"
    if kind.body.key not in node:
        message = f"{SECTION.flag} picks a part of the {kind.body.name}, which this line does not show."
        hint = f"Drop it, or show that part with {ONLY_BODY.flag} and no other choice of fields."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=SECTION.flag, hint=hint)
    from lql.model.sections import section_text

    return node | {kind.body.key: section_text(kind.body.stored(node), options[SECTION])}


def viewed(session: Session, options: Options, kind: Kind, rows: Sequence[Row], *, several: bool = False) -> Result:
    """Return the rows as a view. Under --web, also open each in the browser."""
    if WEB in options:
        for url in (each["url"] for each in rows if "url" in each):
            if session.settings.sandbox or not session.host.programs.open_in_browser(url):
                session.console.warn(f"no browser was opened for {url}")
    brief = [each if FIELDS in options else _lean_view(kind, each) for each in rows]
    text = None
    if ONLY_BODY in options and kind.body:
        bodies = [(each[kind.label.name], each.get(kind.body.name) or "") for each in rows]
        text = "\n\n".join(f"==> {label} <==\n{body}" if several else body for label, body in bodies)
    if several:
        return Result(list(rows), f"{kind.name}s", brief=brief, text=text)
    return Result(rows[0], brief=brief[0], text=text)


def _lean_view(kind: Kind, view: Row) -> Row:
    """Without the empty fields, or a UUID where the name serves."""
    view = without_empty(view)
    if "name" in view and is_uuid(str(view.get("id"))):
        del view["id"]
    if "comments" in view:
        view["comments"] = lean_comments(with_handles(view["comments"]) if kind is ISSUE else view["comments"])
        view.pop("comment_count", None)
    return view


def with_handles(comments: list[Row]) -> list[Row]:
    """An issue's comments, each under its handle unless another has the same."""
    uses = Counter(handle_of(comment["id"]) for comment in comments)
    return [each | {"id": handle} if uses[handle := handle_of(each["id"])] == 1 else each for each in comments]


def lean_comments(comments: list[Row]) -> list[Row]:
    """Drop the columns that are empty for every comment, and `thread` if no comment is a reply."""
    useful = {name for comment in comments for name in without_empty(comment)}
    useful -= {"reply_to"} if "reply_to" in useful else {"thread"}
    return [{name: value for name, value in comment.items() if name in useful} for comment in comments]


def conflict(first: Option[Any], second: Option[Any], why: str = "") -> LqlError:
    message = f"{first.flag} and {second.flag} cannot both hold{why and ': '}{why}."
    return LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=second.flag)
