"""Fields that are worked out from dates: the days between two, which of two is earlier, and the week that one is in."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from lql.model import dates
from lql.model.conditions.tree import ORDERINGS, Condition, Operator, Term, all_of, equals
from lql.model.fields import Day, Field, Number, YesNo
from lql.model.results import Json, Row
from lql.model.selections import Node

PERIODS: dict[str, Callable[[date], str]] = {
    "day": str,
    "week": lambda day: str(day - timedelta(day.weekday())),
    "month": lambda day: f"{day:%Y-%m}",
}
"""The name of the period that a day is in. Names sort in time order."""
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7}


class Duration(Number):
    """The days from one timestamp to another, or to now. It is empty until both have happened."""

    metavar = "DAYS"

    def __init__(self, name: str, start: str, end: str = "", **declared: Any) -> None:
        def days(node: Node) -> Json:
            if not node[start] or (end and not node[end]):
                return None
            last = dates.local(node[end]) if end else dates.now()
            return round(max(last.timestamp() - dates.local(node[start]).timestamp(), 0) / 86_400, 2)

        happened = {end: {"null": False}} if end else None
        super().__init__(name, select=(f"{start} {end}".strip(),), show=days, prefilter=happened, **declared)
        self._is_running = not end

    def _number(self, text: str) -> float:
        if found := re.fullmatch(r"(?i)([0-9.]+) ?(h|d|w|hours?|days?|weeks?)", text):
            return super()._number(found[1]) * _DAYS_IN[found[2][0].lower()]
        return super()._number(text)

    def equal_to(self, text: str) -> Condition:
        """Whatever is 3 days and some hours old is 3 days old."""
        if (days := self._number(text)) % 1:
            return equals(self, round(days, 2))
        return all_of([Term(self, Operator.AT_LEAST, (days,)), Term(self, Operator.LESS, (days + 1,))])

    def between(self, first: str, last: str) -> Condition:
        """The last day counts whole, as it does after `=`."""
        low, high = sorted(map(self._number, (first, last)))
        end = Term(self, Operator.AT_MOST, (high,)) if high % 1 else Term(self, Operator.LESS, (high + 1,))
        return all_of([Term(self, Operator.AT_LEAST, (low,)), end])

    def still_is(self, relied_on: Json, stored: Json) -> bool:
        return self._is_running or super().still_is(relied_on, stored)

    def sort_input(self, *, descending: bool) -> Row:
        """Linear sorts by the start, and the longest has the earliest."""
        return super().sort_input(descending=not descending)


def period_of(field: Day, period: str) -> Field:
    """The day, week or month that a date is in."""

    def name(node: Node) -> Json:
        return (day := field.day_in(node)) and PERIODS[period](day)

    return Field(field.name, select=field.select, show=name)


def compared(left: Day, operator: str, right: Day) -> Condition:
    """`completed > due`. Two timestamps are ordered to the instant; anything else is compared by the day."""
    to_the_instant = left.is_past and right.is_past and operator in ORDERINGS

    def holds(node: Node) -> bool:
        first, second = (each.stored(node) if to_the_instant else each.day_in(node) for each in (left, right))
        if not (first and second):
            return False
        return ORDERINGS[operator](first, second) if operator in ORDERINGS else (first != second) == (operator == "!=")

    answer = YesNo(f"{left.name} {operator} {right.name}", select=(*left.select, *right.select), show=holds)
    return all_of([left.is_set(), right.is_set(), answer.is_set()])
