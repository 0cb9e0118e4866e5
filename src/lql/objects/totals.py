"""Totals over every match of a list: --count, --group-by, --sum, --avg and --median."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.command import FIELDS
from lql.model.conditions.operators import field_named
from lql.model.conditions.tree import SortKey
from lql.model.fields import Day, Field
from lql.model.kind import Kind
from lql.model.options import Option, Options
from lql.model.results import Chart, Json, Result, Row, Total
from lql.model.selections import Node
from lql.model.time_fields import PERIODS, period_of
from lql.model.words import resembling
from lql.objects import display, limits
from lql.objects.options import COUNT, WITH
from lql.runtime.session import Session

GROUP_BY = Option(
    "group-by",
    values.name,
    "A,B",
    "count all matches by these fields; a date takes :day, :week or :month",
    aliases="count-by by",
    split=True,
)
SUM = Option("sum", values.name, "FIELD", "add up this field over all matches", aliases="sum-of", split=True)
AVG = SUM.but(name="avg", help="its mean, over those that have it", aliases="average mean")
MEDIAN = SUM.but(name="median", help="its median", aliases="p50")
OPTIONS: tuple[Option[Any], ...] = (COUNT, GROUP_BY, SUM, AVG, MEDIAN)
_period = values.choice({"day": "daily days d", "week": "weekly weeks w", "month": "monthly months"})


def _mean(numbers: Sequence[float]) -> float | None:
    from statistics import mean

    return mean(numbers) if numbers else None


def _median(numbers: Sequence[float]) -> float | None:
    from statistics import median

    return median(numbers) if numbers else None


_Method = Callable[[Sequence[float]], float | None]
_METHODS: dict[str, _Method] = {SUM.name: sum, AVG.name: _mean, MEDIAN.name: _median}


class _Figure(NamedTuple):
    field: Field
    method: _Method

    def over(self, nodes: Sequence[Node]) -> Json:
        figure = self.method([number for node in nodes if (number := self.field.shown(node)) is not None])
        return figure if figure is None else round(figure, 2) if figure % 1 else int(figure)


def are_asked(options: Options) -> bool:
    return any(option in options for option in OPTIONS)


def grouped_by(kind: Kind, options: Options, *, periods_only: bool = False) -> list[Field]:
    texts = (text for text in options.all(GROUP_BY) if ":" in text or not periods_only)
    return [_field(kind, GROUP_BY, text.partition(":")[0]) for text in texts]


def fields_used(kind: Kind, options: Options) -> list[Field]:
    measured = (_summable(kind, given.option, given.value) for given in options.only(SUM, AVG, MEDIAN))
    return [*grouped_by(kind, options), *measured]


class Totals:
    """What to count and add up. A grouping field keeps the name that it was typed with, as in --fields."""

    def __init__(self, session: Session, kind: Kind, options: Options, order: Sequence[SortKey] = ()) -> None:
        self._session, self._options, self._order = session, options, order
        self._groups: dict[str, Field] = {}
        self._periods: list[str] = []
        self._column_of: dict[Field, str] = {}
        for text, field in dict(zip(options.all(GROUP_BY), grouped_by(kind, options), strict=True)).items():
            self._add_group(text, field)
        if table := next((field for field in self._groups.values() if field.is_table), None):
            message = f"{table.name} is a table, which cannot be grouped by."
            raise LqlError(Fault.INVALID_VALUE, message, param=GROUP_BY.flag)
        self._figures: dict[str, _Figure] = {}
        for given in options.only(SUM, AVG, MEDIAN):
            self._add_figure(given.option.name, _summable(kind, given.option, given.value))
        self._owners = {field: kind.fields[field.apart_by] for field in self._groups.values() if field.apart_by}
        self.fields = [*self._groups.values(), *self._owners.values(), *(each.field for each in self._figures.values())]
        if self.fields and (rival := next((option for option in (FIELDS, WITH) if option in options), None)):
            raise display.conflict(
                next(each for each in OPTIONS[1:] if each in options), rival, "totals have columns of their own"
            )
        known = {*self.fields, *self._column_of}
        if self._groups and (other := next((key.field for key in order if key.field not in known), None)):
            message = f"Totals cannot be sorted by {other.name}, which is not one of their columns."
            raise LqlError(
                Fault.CONFLICTING_ARGUMENTS, message, param="--sort", hint="Without --sort, the largest is first."
            )

    def _add_group(self, text: str, field: Field) -> None:
        name, has_period, period = text.partition(":")
        name = text.replace(":", "_") if name in self._groups else name  # created:month,created:week
        self._groups[name] = _by_period(field, text, period) if has_period else field
        self._periods += [name] if has_period else []
        self._column_of.setdefault(field, name)

    def _add_figure(self, method: str, field: Field) -> None:
        as_sum = f"{field.name}_sum" if field.name in self._groups else field.name
        name = as_sum if method == SUM.name else f"{method}_{field.name}"
        self._figures[name] = _Figure(field, _METHODS[method])
        self._column_of.setdefault(field, name)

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
        table = limits.table(self._session, "groups", shown, Total(len(rows)), above)
        chart = Chart(shown, next(iter(self._figures), "count"))
        return table._replace(grand_total=self._added_up(nodes), charts=[chart] if shown else [])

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
        return {"count": len(nodes), **{name: figure.over(nodes) for name, figure in self._figures.items()}}

    def _sorted(self, rows: list[Row]) -> list[Row]:
        """Periods in time order, and then the largest count first, unless --sort names a column."""
        from lql.model.conditions.order import by_column

        for name, field in reversed(self._groups.items()):  # so that ties come in a fixed order
            rows = by_column(rows, name, SortKey(field, bool(field.always_first)))
        rows.sort(key=lambda row: -row["count"])
        for name in reversed(self._periods):
            rows = by_column(rows, name, SortKey(self._groups[name], descending=False))
        columns = {field: name for name, field in self._groups.items()} | self._column_of
        for key in reversed(self._order):
            rows = by_column(rows, columns[key.field], key)
        return rows


def _field(kind: Kind, option: Option[Any], name: str) -> Field:
    if field := field_named(kind, name):
        return field
    near = resembling(name, kind.fields, 3)
    raise LqlError(Fault.INVALID_VALUE, f"There is no field {name!r}.", param=option.flag, given=name, candidates=near)


def _by_period(field: Field, text: str, period: str) -> Field:
    if isinstance(field, Day) and values.accepts(_period)(period):
        return period_of(field, _period(period))
    name = text.partition(":")[0]
    message = f"A date is grouped by {', '.join(PERIODS)}." if field.is_date else f"{field.name} is not a date."
    candidates = [f"{name}:{each}" for each in PERIODS] if field.is_date else [name]
    raise LqlError(Fault.INVALID_VALUE, message, param=GROUP_BY.flag, given=text, candidates=candidates)


def _summable(kind: Kind, option: Option[Any], name: str) -> Field:
    numbers = [field for field in kind.fields.values() if field.is_summable]
    if (field := _field(kind, option, name)) not in numbers:
        message = f"{field.name} cannot be added up. These can: {', '.join(each.name for each in numbers) or 'none'}."
        raise LqlError(Fault.INVALID_VALUE, message, param=option.flag, given=name)
    return field
