"""The list of any kind of object."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from lql.handlers.display import columns, conflict, cut_to, limit_of, row, table
from lql.handlers.options import ALL, ALL_TEAMS, COUNT, LIMIT, hidden
from lql.linear import filters, names, reads
from lql.linear.filters import Criterion, Found
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.fields import Kind, Node, Reference, Selection, merged
from lql.model.issue import TEAM
from lql.model.name_rules import TEAM_NAMES
from lql.model.options import Option, Options
from lql.model.results import Result, Row
from lql.model.words import fold
from lql.runtime.session import Session

MATCHING = Option("search", values.name, "TEXT", "those whose name holds this", aliases="query name title")
LIST_OPTIONS: tuple[Option[Any], ...] = (MATCHING, LIMIT, ALL, COUNT, *hidden(ALL_TEAMS))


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


class _Sieve:
    """The filters that Linear cannot apply to a kind: words of a name, and the teams of a user or an epic."""

    def __init__(self, session: Session, options: Options, kind: Kind) -> None:
        self._text = options.get(MATCHING)
        self._naming = [
            kind.fields[name] for name in ("key", "name", "title", "handle", "email") if name in kind.fields
        ]
        self._of_teams = kind.fields.get("teams")
        self._words = options.all(TEAM) if self._of_teams and not self._of_teams.filters else []
        self._lookup = names.prepare(session.linear, TEAM_NAMES, self._words)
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
