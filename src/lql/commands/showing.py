"""Listing and viewing, for any kind of object."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from lql.commands.arguments import ALL, ALL_TEAMS, COMMENTS, COUNT, LIMIT, ONLY_BODY, WEB, hidden
from lql.commands.session import Session
from lql.errors import Fault, LqlError
from lql.host import programs
from lql.linear import filters, names, reads
from lql.linear.directories import Scope
from lql.linear.documents import Argument
from lql.linear.filters import Criterion, Found
from lql.model import values
from lql.model.command import FIELDS, JQ
from lql.model.fields import Field, Kind, Node, Reference, Selection, merged
from lql.model.issue import PROJECT, TEAM
from lql.model.options import Option, Options
from lql.model.results import Json, Result, Row, without_empty
from lql.model.words import fold

Columns = dict[str, Field]
"""Fields by the key that each gets in the output."""

MORE = "add --all or --limit N"
MATCHING = Option("search", values.name, "TEXT", "those whose name holds this", aliases="query name title")
LIST_OPTIONS: tuple[Option[Any], ...] = (MATCHING, LIMIT, ALL, COUNT, *hidden(ALL_TEAMS))


def columns(kind: Kind, options: Options, usual: Iterable[str]) -> Columns:
    """What --fields names, else the usual fields; and those that --jq reads, which would otherwise be null."""
    chosen = options.all(FIELDS) or list(usual)
    if JQ in options and FIELDS not in options:
        chosen += [a or b for a, b in re.findall(r"\.([A-Za-z]\w*)|[{,]\s*([A-Za-z]\w*)\s*(?=[,}])", options[JQ])]
    return {name: field for name in chosen if (field := kind.find(name))}


def row(node: Node, shown: Columns) -> Row:
    return {name: field.shown(node) for name, field in shown.items()}


def limit_of(options: Options, usual: int | None) -> int | None:
    if ALL in options or COUNT in options:
        return None
    return next(iter(options.all(LIMIT)), usual) or None


def criteria_of(kind: Kind, options: Options) -> list[Criterion]:
    return [
        Criterion(field, options.all(option))
        for field in kind.fields.values()
        for option in field.filters
        if option in options
    ]


def fixed_by(criteria: Sequence[Criterion], found: Found) -> Row:
    """The fields that can have only one value in the rows."""
    fixed: Row = {}
    for field, wanted, exclude in criteria:
        if exclude or not field.fixable:
            continue
        if isinstance(field, Reference):
            meant = [node for word in wanted if word is not None for node in found.named[field.name, word]]
            shown = {field.name_of(node) for node in meant} | {word for word in wanted if word is None}
        else:
            shown = set(wanted)
        if len(shown) == 1:
            fixed[field.name] = shown.pop()
    return fixed


def table(name: str, rows: list[Row], options: Options, *, above: Mapping[str, Json] = {}, cut: bool = False) -> Result:
    if COUNT in options:
        return Result({"count": len(rows)}, above=above)
    return Result(rows, name, above, MORE if cut else None)


def cut_to(rows: list[Any], limit: int | None) -> tuple[list[Any], bool]:
    return rows[:limit], limit is not None and len(rows) > limit


class _Sieve:
    """The filters that Linear cannot apply to a kind: words of a name, and the teams of a user or an epic."""

    def __init__(self, session: Session, options: Options, kind: Kind) -> None:
        self._text = options.get(MATCHING)
        self._naming = [
            kind.fields[name] for name in ("key", "name", "title", "handle", "email") if name in kind.fields
        ]
        self._of_teams = kind.fields.get("teams")
        self._words = options.all(TEAM) if self._of_teams and not self._of_teams.filters else []
        self._lookup = names.lookup(session.linear, "team", self._words)
        self.reads = self._lookup.reads if self._words else []
        self.fields = self._naming * bool(self._text) + ([self._of_teams] if self._of_teams and self._words else [])

    @cached_property
    def teams(self) -> list[str]:
        return [self._lookup.one(word)["key"] for word in self._words]

    def keeps(self, node: Node) -> bool:
        in_team = not (self._of_teams and self.teams) or not set(self.teams).isdisjoint(self._of_teams.shown(node))
        return in_team and (not self._text or any(fold(self._text) in fold(f.shown(node) or "") for f in self._naming))


def listed(
    session: Session,
    options: Options,
    kind: Kind,
    *,
    order: Callable[[Node], Any] | None = None,
    select: Selection = (),
    clauses: Sequence[Row] = (),
    by_detected_team: bool = False,
) -> tuple[Result, list[Node]]:
    """A kind's list and its nodes.

    With `order` the kind is a directory: read whole, and sorted here. Without, the latest changed come first, up to
    the usual limit. `select` is what `order` and the caller need of each node.
    """
    criteria = criteria_of(kind, options)
    if TEAM in options and ALL_TEAMS in options:
        raise conflict(TEAM, ALL_TEAMS)
    if by_detected_team and TEAM not in options and ALL_TEAMS not in options and (team := session.detected_team()):
        criteria.append(Criterion(kind.fields["team"], [team]))
    shown, sieve = columns(kind, options, kind.columns), _Sieve(session, options, kind)
    selection = merged([*kind.selection([*(() if COUNT in options else shown.values()), *sieve.fields]), *select])
    limit = limit_of(options, None if order else session.settings.config.limit)
    keep = sieve.keeps if sieve.fields else None

    def read(where: Row | None) -> reads.Many:
        if order:
            return reads.listing(kind, selection, where, keep=keep)
        latest = {"orderBy": Argument("PaginationOrderBy", "updatedAt")}
        return reads.listing(kind, selection, where, latest, limit=limit, keep=keep)

    found = filters.select(session.linear, criteria, clauses, read, sieve.reads)
    nodes, cut = cut_to(sorted(found.rows.nodes, key=order), limit) if order else (found.rows.nodes, False)
    above = fixed_by(criteria, found) | ({"team": sieve.teams[0]} if len(sieve.teams) == 1 else {})
    rows = [{} if COUNT in options else row(node, shown) for node in nodes]
    return table(f"{kind.name}s", rows, options, above=above, cut=cut or found.rows.has_more), nodes


def detail(kind: Kind, options: Options) -> Columns:
    """The fields of a view."""
    if ONLY_BODY in options and kind.body:
        return {kind.body.name: kind.body}
    if WEB in options:
        return {"url": kind.fields["url"]}
    shown = columns(kind, options, kind.detail)
    return shown | ({"comments": kind.fields["comments"]} if COMMENTS in options else {})


def viewed(session: Session, options: Options, kind: Kind, rows: Sequence[Row], *, several: bool = False) -> Result:
    if WEB in options:
        for url in (each["url"] for each in rows if "url" in each):
            if session.settings.sandbox or not programs.open_in_browser(url):
                session.console.warn(f"no browser was opened for {url}")
    brief = [each if FIELDS in options else _tidy(each) for each in rows]
    bodies = [each.get(kind.body.name) or "" for each in rows] if ONLY_BODY in options and kind.body else None
    text = None if bodies is None else "\n\n".join(bodies)
    if several:
        return Result(list(rows), f"{kind.name}s", brief=brief, text=text)
    return Result(rows[0], brief=brief[0], text=text)


def _tidy(view: Row) -> Row:
    view = without_empty(view)
    if "comments" in view:
        view["comments"] = lean_comments(view["comments"])
        view.pop("comment_count", None)
    return view


def lean_comments(comments: list[Row]) -> list[Row]:
    """Without the columns that say nothing about these comments."""
    telling = {name for comment in comments for name in without_empty(comment)}
    telling -= {"reply_to"} if "reply_to" in telling else {"thread"}
    return [{name: value for name, value in comment.items() if name in telling} for comment in comments]


def scope_of(session: Session, options: Options) -> Scope:
    """Where to look for a name, when --team or --project says."""
    linear = session.linear
    lookups = {option: names.lookup(linear, option.name, options.all(option)) for option in (TEAM, PROJECT)}
    linear.read(*(read for option, found in lookups.items() if option in options for read in found.reads))
    return Scope(*([found.one(word) for word in options.all(option)] for option, found in lookups.items()))


def view_one(
    session: Session, options: Options, kind: Kind, ref: str, select: Selection = (), scope: Scope = names.ANYWHERE
) -> tuple[Result, Node]:
    """A view of the object with that name, and its node, which also holds `select`."""
    shown = detail(kind, options)
    node = names.fetch(session.linear, kind, ref, merged([*kind.selection(shown.values()), *select]), scope)
    return viewed(session, options, kind, [row(node, shown)]), node


def conflict(first: Option[Any], second: Option[Any], why: str = "") -> LqlError:
    message = f"{first.flag} and {second.flag} cannot both hold{why and ': '}{why}."
    return LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=second.flag)
