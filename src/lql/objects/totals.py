"""Totals over every match of a list: --count, --group-by and --sum."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.command import FIELDS
from lql.model.conditions.operators import field_named
from lql.model.conditions.tree import SortKey
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.options import Option, Options
from lql.model.results import Json, Result, Row, Total
from lql.model.selections import Node
from lql.model.words import resembling
from lql.objects import display, limits
from lql.objects.options import COUNT, WITH
from lql.runtime.session import Session

GROUP_BY = Option(
    "group-by", values.name, "A,B", "count all matches by these fields", aliases="count-by by", split=True
)
SUM = Option("sum", values.name, "FIELD", "add up this field over all matches", aliases="sum-of", split=True)
OPTIONS: tuple[Option[Any], ...] = (COUNT, GROUP_BY, SUM)


def are_asked(options: Options) -> bool:
    return any(option in options for option in OPTIONS)


def grouped_by(kind: Kind, options: Options) -> list[Field]:
    return [_field(kind, GROUP_BY, name) for name in options.all(GROUP_BY)]


class Totals:
    """What to count and add up. A grouping field keeps the name that it was typed with, as in --fields."""

    def __init__(self, session: Session, kind: Kind, options: Options, order: Sequence[SortKey] = ()) -> None:
        self._session, self._options, self._order = session, options, order
        self._groups = dict(zip(options.all(GROUP_BY), grouped_by(kind, options), strict=True))
        if table := next((field for field in self._groups.values() if field.is_table), None):
            message = f"{table.name} is a table, which cannot be grouped by."
            raise LqlError(Fault.INVALID_VALUE, message, param=GROUP_BY.flag)
        summed = [_summable(kind, name) for name in options.all(SUM)]
        self._sums = {f"{field.name}_sum" if field.name in self._groups else field.name: field for field in summed}
        self._owners = {field: kind.fields[field.apart_by] for field in self._groups.values() if field.apart_by}
        self.fields = [*self._groups.values(), *self._owners.values(), *summed]
        if self.fields and (rival := next((option for option in (FIELDS, WITH) if option in options), None)):
            raise display.conflict(GROUP_BY if self._groups else SUM, rival, "totals have columns of their own")
        if self._groups and (other := next((key.field for key in order if key.field not in self.fields), None)):
            message = f"Totals cannot be sorted by {other.name}, which is not one of their columns."
            raise LqlError(
                Fault.CONFLICTING_ARGUMENTS, message, param="--sort", hint="Without --sort, the largest is first."
            )

    def result(self, nodes: Sequence[Node], above: Row) -> Result:
        if not self._groups:
            return Result(self._added_up(nodes), above=above)
        self._tell_namesakes_apart(nodes)
        members: dict[tuple[Json, ...], list[Node]] = {}
        for node in nodes:
            for key in product(*(self._keys(field, node) for field in self._groups.values())):
                members.setdefault(key, []).append(node)
        rows = [dict(zip(self._groups, key, strict=True)) | self._added_up(group) for key, group in members.items()]
        rows = self._sorted(rows)
        shown = rows[: limits.row_limit(self._session, self._options, None)]
        above = {name: value for name, value in above.items() if name not in self._groups}
        return limits.table(self._session, "groups", shown, Total(len(rows)), above)

    def _tell_namesakes_apart(self, nodes: Sequence[Node]) -> None:
        """Two projects' milestones called Beta are two groups, so the project becomes a column."""
        for field, owner in list(self._owners.items()):
            objects = {(field.shown(node), field.stored(node)) for node in nodes}
            if owner in self._groups.values() or len(dict(objects)) == len(objects):
                del self._owners[field]
            else:
                self._groups[owner.name] = owner

    def _keys(self, field: Field, node: Node) -> list[Json]:
        """The groups that an object falls in. One with two labels counts under each, and one with none under null."""
        if any(owner is field and not owned.stored(node) for owned, owner in self._owners.items()):
            return [None]
        shown = field.shown(node)
        return list(dict.fromkeys(shown if field.is_many else [shown])) or [None]

    def _added_up(self, nodes: Sequence[Node]) -> Row:
        sums = {name: sum(field.shown(node) or 0 for node in nodes) for name, field in self._sums.items()}
        return {"count": len(nodes), **sums}

    def _sorted(self, rows: list[Row]) -> list[Row]:
        """The largest count first, unless --sort names a column."""
        from lql.model.conditions.order import by_column

        for name, field in reversed(self._groups.items()):  # so that ties come in a fixed order
            rows = by_column(rows, name, SortKey(field, bool(field.always_first)))
        rows.sort(key=lambda row: -row["count"])
        columns = {field: name for name, field in (self._sums | self._groups).items()}
        for key in reversed(self._order):
            rows = by_column(rows, columns[key.field], key)
        return rows


def _field(kind: Kind, option: Option[Any], name: str) -> Field:
    if field := field_named(kind, name):
        return field
    near = resembling(name, kind.fields, 3)
    raise LqlError(Fault.INVALID_VALUE, f"There is no field {name!r}.", param=option.flag, given=name, candidates=near)


def _summable(kind: Kind, name: str) -> Field:
    numbers = [field for field in kind.fields.values() if field.is_summable]
    if (field := _field(kind, SUM, name)) not in numbers:
        message = f"{field.name} cannot be added up. These can: {', '.join(each.name for each in numbers) or 'none'}."
        raise LqlError(Fault.INVALID_VALUE, message, param=SUM.flag, given=name)
    return field
