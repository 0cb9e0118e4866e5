"""The list of any kind of object other than the issue."""

from collections.abc import Sequence
from typing import Any

from lql.linear.matches import Source, read_matches
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.command import Command
from lql.model.conditions import flags
from lql.model.conditions.order import in_order
from lql.model.conditions.tree import Condition, Operator, Term, all_of, any_of, equals, fields_in
from lql.model.issue import TEAM
from lql.model.kind import Kind
from lql.model.options import Given, Option, Options
from lql.model.results import Result, Total
from lql.model.selections import Node, Selection, merged
from lql.objects import display, limits, selecting, totals
from lql.objects.options import ALL, ALL_TEAMS, INCLUDE_ARCHIVED, LIMIT, hidden
from lql.runtime.session import Session

MATCHING = Option("search", values.name, "TEXT", "those whose name holds this", aliases="query name title")
_NAMING_FIELDS = ("key", "name", "title", "handle", "email")


def list_command(command: Command) -> Command:
    """The command with all that a list of its kind takes: its filters, conditions, order, limit and totals."""
    kind = command.kind
    assert kind is not None
    where = selecting.where_option(kind)
    order = (selecting.sort_option(kind), *hidden(selecting.DIRECTION, selecting.REVERSE))
    options: tuple[Option[Any], ...] = (
        *(*flags.declared_filters(kind), *command.options, MATCHING, where, selecting.filter_option(where)),
        *(*order, LIMIT, ALL, *totals.OPTIONS, *hidden(ALL_TEAMS)),
    )
    return command._replace(options=options, filters=kind)


def listed(
    session: Session,
    options: Options,
    kind: Kind,
    *,
    select: Selection = (),
    also: Sequence[Condition] = (),
    source: Source | None = None,
) -> tuple[Result, list[Node]]:
    """A kind's list, and the objects in it.

    With `order`, all of the kind are read and sorted by it. Without, the latest changed come first, up to the usual
    limit. `select` is what `order` and the caller need of each object, and `also` are further conditions.
    `source` is the connection to read, in its own order, if that is not the kind's list.
    """
    order, select = kind.listing.order, (*select, *kind.listing.select)
    if kind.listing.shared_by_teams and TEAM in options:
        options = Options([*options, Given(TEAM, None, "none")])
    condition = all_of([*_conditions(session, options, kind, by_detected_team=kind.listing.in_folders_team), *also])
    keys = selecting.directed(session, options, selecting.asked_order(kind, options))
    summary = totals.Totals(session, kind, options, keys) if totals.are_asked(options) else None
    shown = {} if summary else display.columns(kind, options, [*kind.columns, *(key.field.name for key in keys)])
    fields = [*shown.values(), *(summary.fields if summary else (key.field for key in keys))]
    limit = None if summary else limits.row_limit(session, options, None if order else session.settings.config.limit)
    reverse = selecting.REVERSE in options and not keys

    source = source or Source(
        kind, arguments={} if order else {"orderBy": Argument("PaginationOrderBy", kind.listing.newest_by)}
    )
    if INCLUDE_ARCHIVED in options or any(field.name in ("archived", "trashed") for field in fields_in(condition)):
        source = source._replace(arguments={**source.arguments, "includeArchived": Argument("Boolean", True)})
    reads_all = bool(order or keys or reverse)
    with selecting.names_blamed_on_conditions(options):
        selection = merged([*kind.selection(fields), *select])
        found = read_matches(session.linear, source, condition, selection, limit=None if reads_all else limit)

    above = selecting.fixed_fields(condition, found)
    if "teams" in kind.fields and not kind.fields["teams"].filters and len(options.all(TEAM)) == 1:
        above["team"] = found.named[kind.fields["teams"], options[TEAM]][0]["key"]
    if summary:
        return summary.result(found.nodes, above), found.nodes
    nodes = in_order(sorted(found.nodes, key=order) if order else found.nodes, keys)[:: -1 if reverse else 1][:limit]
    total = Total(len(found.nodes)) if reads_all else found.total
    return limits.table(session, f"{kind.name}s", [display.row(node, shown) for node in nodes], total, above), nodes


def _conditions(session: Session, options: Options, kind: Kind, *, by_detected_team: bool) -> list[Condition]:
    if TEAM in options and ALL_TEAMS in options:
        raise display.conflict(TEAM, ALL_TEAMS)
    conditions = selecting.conditions_of(session, kind, options)
    if text := options.get(MATCHING):
        naming = [kind.fields[name] for name in _NAMING_FIELDS if name in kind.fields]
        conditions.append(any_of(Term(field, Operator.CONTAINS, (text,)) for field in naming))
    if TEAM in options and (teams := kind.fields.get("teams")) and not teams.filters:
        conditions.append(equals(teams, *options.all(TEAM)))
    detects = by_detected_team and ALL_TEAMS not in options and kind.fields["team"] not in fields_in(all_of(conditions))
    if detects and (team := session.detected_team()):
        conditions.append(equals(kind.fields["team"], team))
    return conditions
