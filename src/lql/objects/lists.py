"""The one way from a line to a list of objects, or to totals over it."""

from collections.abc import Iterable, Sequence
from typing import Any

from lql.linear.matches import Matches, Source, read_matches
from lql.linear.query_builder import Argument
from lql.linear.reads import ARCHIVED_TOO, Read
from lql.model import values
from lql.model.command import Command
from lql.model.conditions import flags
from lql.model.conditions.defaults import Overrides, Reach, reach_of, with_default
from lql.model.conditions.tree import Condition, Operator, RawFilter, SortKey, Term, all_of, any_of, equals, fields_in
from lql.model.fields import Field, Position
from lql.model.issue import TEAM
from lql.model.kind import Kind
from lql.model.options import Given, Option, Options
from lql.model.results import Default, Result, Row, Total
from lql.model.selections import Node, Selection, merged
from lql.objects import display, limits, selecting, totals
from lql.objects.options import ALL, ALL_TEAMS, INCLUDE_ARCHIVED, LIMIT, hidden, with_option
from lql.runtime.session import Session

MATCHING = Option("search", values.name, "TEXT", "those whose name holds this", aliases="query name title")
_NAMING_FIELDS = ("name", "title", "key", "handle", "email", "body")


def _naming(kind: Kind) -> list[Field]:
    return [kind.fields[name] for name in _NAMING_FIELDS if name in kind.fields]


def list_command(command: Command) -> Command:
    """The command with all that a list of its kind takes: its filters, conditions, order, limit and totals."""
    kind = command.kind
    assert kind is not None
    where = selecting.where_option(kind)
    matching = [MATCHING.but(help=f"those whose {field.name} holds this") for field in _naming(kind)[:1]]
    order = (selecting.sort_option(kind), *hidden(selecting.DIRECTION, selecting.REVERSE))
    options: tuple[Option[Any], ...] = (
        *(*flags.declared_filters(kind), *command.options, *matching, where, selecting.filter_option(where)),
        *(*order, with_option(kind), LIMIT, ALL, *totals.OPTIONS, *hidden(ALL_TEAMS)),
    )
    return command._replace(options=options, filters=kind)


class ObjectSelection:
    """The objects of a kind that a line selects. A kind with defaults of its own, as the issue has, subclasses it.

    also       further conditions, which leave the defaults as they are.
    source     the connection to read, in its own order, if that is not the kind's list.
    asked      what the line itself asks for; `condition` has the defaults and `also` too.
    """

    limited_by = LIMIT

    def __init__(
        self,
        session: Session,
        options: Options,
        kind: Kind,
        *,
        also: Sequence[Condition] = (),
        source: Source | None = None,
    ) -> None:
        self.session, self.options, self.kind, self._other_source = session, options, kind, source
        if ALL_TEAMS in options and set(options.all(TEAM)) - {"all"}:
            raise display.conflict(TEAM, ALL_TEAMS)
        self.asked = self._asked()
        self.condition = self._with_defaults(also)

    def _asked(self) -> Condition:
        kind, options = self.kind, self.options
        if kind.listing.shared_by_teams and TEAM in options:
            options = Options([*options, Given(TEAM, None, "none")])
        conditions = selecting.conditions_of(self.session, kind, options)
        if text := options.get(MATCHING):
            conditions.append(any_of(Term(field, Operator.CONTAINS, (text,)) for field in _naming(kind)))
        if TEAM in options and (teams := self._teams_without_flag):
            conditions.append(equals(teams, *options.all(TEAM)))
        return all_of(conditions)

    @property
    def _teams_without_flag(self) -> Field | None:
        """A set of teams that has no filter flag of its own, so that --team stands for one."""
        teams = self.kind.fields.get("teams")
        return teams if teams and not teams.filters else None

    def _with_defaults(self, also: Sequence[Condition]) -> Condition:
        def names_team(leaf: Term | RawFilter, negated: bool) -> bool:
            return leaf.field is self.kind.fields["team"]

        return all_of([self._in_folders_team(names_team) if self.kind.listing.in_folders_team else self.asked, *also])

    def _in_folders_team(self, crosses_teams: Overrides) -> Condition:
        is_lifted = ALL_TEAMS in self.options or reach_of(self.asked, crosses_teams) is Reach.NONE
        if is_lifted or not (team := self.session.detected_team()):
            return self.asked
        in_team = equals(self.kind.fields["team"], team)
        return self._defaulted(self.asked, in_team, crosses_teams, Default("team", team, ALL_TEAMS.flag))

    def _defaulted(self, condition: Condition, usual: Condition, overrides: Overrides, shown: Default) -> Condition:
        """The condition with `usual` in each branch that does not override it. The result will say so."""
        reach = reach_of(condition, overrides)
        if reach is not Reach.NONE:
            in_part = " unless the condition says otherwise" * (reach is Reach.SOME)
            self.session.show_default(shown._replace(value=shown.value + in_part))
        return with_default(condition, usual, overrides)

    def read(
        self,
        fields: Iterable[Field],
        *,
        order: Sequence[SortKey] = (),
        limit: int | None = None,
        select: Selection = (),
        alongside: Sequence[Read] = (),
    ) -> Matches:
        """Read `fields` and the raw `select` of the first `limit` objects. The reads `alongside` share the request.

        Where Linear cannot give the order, every match is read and sorted here.
        """
        listing, sorted_here = self.kind.listing, () if self._linear_sorts_by(order) else order
        is_reversed = selecting.REVERSE in self.options and not order
        reads_all = bool(sorted_here or listing.order or is_reversed)
        needed = self.kind.selection([*fields, *(key.field for key in sorted_here)])
        selection = merged([*needed, *listing.select, *select])
        with selecting.names_blamed_on_conditions(self.options, writes=self.session.command.writes):
            found = self._matches(selection, () if sorted_here else order, None if reads_all else limit, alongside)
        if not reads_all:
            return found
        from lql.model.conditions.order import in_order

        nodes = in_order(sorted(found.nodes, key=listing.order) if listing.order else found.nodes, sorted_here)
        return found._replace(nodes=nodes[:: -1 if is_reversed else 1][:limit], total=Total(len(nodes)))

    def _linear_sorts_by(self, order: Sequence[SortKey]) -> bool:
        return False

    def _matches(
        self, selection: Selection, order: Sequence[SortKey], limit: int | None, alongside: Sequence[Read]
    ) -> Matches:
        listing = self.kind.listing
        newest_first = {} if listing.order else {"orderBy": Argument("PaginationOrderBy", listing.newest_by)}
        source = self._other_source or Source(self.kind, arguments=newest_first)
        if INCLUDE_ARCHIVED in self.options or {"archived", "trashed"} & {f.name for f in fields_in(self.condition)}:
            source = source._replace(arguments={**source.arguments, **ARCHIVED_TOO})
        return read_matches(self.session.linear, source, self.condition, selection, limit=limit, alongside=alongside)

    def usual_order(self) -> Sequence[SortKey]:
        """The keys to sort by when the line asks for none. Without any, the order is that of the kind's listing."""
        return ()

    def usual_columns(self) -> list[str]:
        return self.kind.columns

    def rows(self, nodes: Sequence[Node], shown: display.Columns) -> list[Row]:
        return [display.row(node, shown, explained=display.is_for_reading(self.session)) for node in nodes]

    def shared_values(self, found: Matches, shown: Iterable[str] = ()) -> Row:
        """The team and the `shown` fields, where the condition leaves only one value. A table states those once."""
        fixed = selecting.fixed_fields(self.condition, found)
        if (teams := self._teams_without_flag) and len(self.options.all(TEAM)) == 1:
            fixed["team"] = found.named[teams, self.options[TEAM]][0]["key"]
        return {name: value for name, value in fixed.items() if name in ("team", *shown)}


def listed(selection: ObjectSelection) -> Result:
    """Read the selected objects, and return them as the line asks."""
    session, options, kind = selection.session, selection.options, selection.kind
    order = selecting.directed(session, options, selecting.asked_order(kind, options) or selection.usual_order())
    if totals.are_asked(options):
        summary = totals.Totals(session, kind, options, order if selecting.is_order_asked(kind, options) else ())
        found = selection.read(summary.fields)
        return summary.result(found.nodes, selection.shared_values(found))

    sorted_by = (key.field.name for key in order if not (key.field.is_long_text or isinstance(key.field, Position)))
    shown = display.columns(kind, options, [*selection.usual_columns(), *sorted_by])
    usual_limit = None if kind.listing.order else session.settings.config.limit
    limit = limits.row_limit(session, options, usual_limit, selection.limited_by)
    found = selection.read(shown.values(), order=order, limit=limit, select=session.also_reads(kind))
    rows, above = selection.rows(found.nodes, shown), selection.shared_values(found, shown)
    table = limits.table(session, f"{kind.name}s", rows, found.total, above, by=selection.limited_by)
    return table._replace(source=found.nodes)
