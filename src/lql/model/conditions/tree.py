"""The condition type: terms that compare a field with values, joined by and, or and not."""

import operator as python_operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lql.model.dates import Period
from lql.model.results import Json, Row

if TYPE_CHECKING:
    from lql.model.fields import Field

ORDERINGS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": python_operator.lt,
    "<=": python_operator.le,
    ">": python_operator.gt,
    ">=": python_operator.ge,
}


class Operator(StrEnum):
    """`!=`, `in` and `is none` are not here: they are `=` with `Not`, with several values, and with None."""

    EQUALS = "="
    CONTAINS = "~"
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


class Term(NamedTuple):
    """True if the field compares so with any of the values. An empty field equals None, and passes nothing else.

    A value is typed: a number, a text, a datetime, a bool, or for a reference the name as the caller gave it.
    A `note` says how it was read, where some would read it otherwise.
    """

    field: "Field"
    operator: Operator
    values: tuple[Json, ...]
    note: str = ""

    @property
    def given(self) -> list[Json]:
        """The values other than None."""
        return [value for value in self.values if value is not None]

    def needs_a_value(self, *, negated: bool) -> bool:
        """Whether an object whose field is empty, or whose flag is off, fails the term."""
        return any(value is None or value is False for value in self.values) == negated


class RawFilter(NamedTuple):
    """A piece of Linear's own filter, which is sent as it is. `field` is what it is about, if lql knows."""

    filter: Row
    field: "Field | None" = None


class And(NamedTuple):
    parts: tuple["Condition", ...]


class Or(NamedTuple):
    parts: tuple["Condition", ...]


class Not(NamedTuple):
    part: "Condition"


Condition: TypeAlias = Term | RawFilter | And | Or | Not
ALWAYS = And(())


class SortKey(NamedTuple):
    """`descending` is None for the field's natural order."""

    field: "Field"
    descending: bool | None = None

    @property
    def is_descending(self) -> bool:
        return self.field.descends if self.descending is None else self.descending

    def __str__(self) -> str:
        return self.field.name + {None: "", True: ":desc", False: ":asc"}[self.descending]


class TwoWay(NamedTuple):
    """A comparison that people read in two ways: how a read takes it, both ways in words, and how to say which."""

    text: str
    reading: str
    ways: tuple[str, str]
    hint: str


class Written(NamedTuple):
    """A condition with the text that it was read from. This is the value of --where, and of every derived flag.

    order    from ORDER BY or `sort:`.
    two_way  its comparisons that people read in two ways; see `two_way.py`.
    """

    text: str
    condition: Condition
    order: tuple[SortKey, ...] = ()
    two_way: tuple[TwoWay, ...] = ()

    def __str__(self) -> str:
        return self.text


def equals(field: "Field", *values: Json) -> Term:
    return Term(field, Operator.EQUALS, values)


def during(field: "Field", period: Period) -> Condition:
    bounds = {Operator.AT_LEAST: period.start, Operator.LESS: period.end}
    return all_of(Term(field, operator, (moment,)) for operator, moment in bounds.items() if moment)


def all_of(conditions: Iterable[Condition]) -> Condition:
    parts = [part for each in conditions for part in conjuncts(each)]
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def any_of(conditions: Iterable[Condition]) -> Condition:
    """Alternatives for one field become one term, so that `team = A or team = B` costs one look-up."""
    values: dict[Field, list[Json]] = {}
    others: list[Condition] = []
    for part in (part for each in conditions for part in (each.parts if isinstance(each, Or) else [each])):
        if isinstance(part, Term) and part.operator is Operator.EQUALS and not part.note:
            values.setdefault(part.field, []).extend(part.values)
        else:
            others.append(part)
    parts = [*(equals(field, *dict.fromkeys(each)) for field, each in values.items()), *others]
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def negation(condition: Condition) -> Condition:
    return condition.part if isinstance(condition, Not) else Not(condition)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """The parts that must each hold."""
    return condition.parts if isinstance(condition, And) else (condition,)


def leaves(condition: Condition, negated: bool = False) -> Iterator[tuple[Term | RawFilter, bool]]:
    """Each term, and whether it stands under an odd number of `not`s."""
    if isinstance(condition, Not):
        yield from leaves(condition.part, not negated)
    elif isinstance(condition, And | Or):
        for part in condition.parts:
            yield from leaves(part, negated)
    else:
        yield condition, negated


def with_terms_changed(condition: Condition, change: Callable[[Term], Condition]) -> Condition:
    if isinstance(condition, Not):
        return Not(with_terms_changed(condition.part, change))
    if isinstance(condition, And | Or):
        return type(condition)(tuple(with_terms_changed(part, change) for part in condition.parts))
    return change(condition) if isinstance(condition, Term) else condition


def fields_in(condition: Condition) -> list["Field"]:
    return list(dict.fromkeys(leaf.field for leaf, _ in leaves(condition) if leaf.field))
