"""The one translation of a condition to Linear's filter.

Linear has no `not`, so negation is pushed down to the comparators. Its filters have traps, which are avoided here:

- `neq` and the like drop objects whose field is empty, so a negation asks for the empty ones as well.
- The keys inside one `or` branch are alternatives too, so each clause has a single key.
- A collection filter reads only one of `some`, `every` and `length`, so each gets a clause of its own.
- An empty `or` matches everything.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from lql.model.conditions import operators
from lql.model.conditions.tree import And, Condition, Not, Operator, Or, RawFilter, Term
from lql.model.fields import Day, Field, Flag, Moment
from lql.model.name_rules import Comparison
from lql.model.references import Reference, References
from lql.model.related_fields import Relation
from lql.model.results import Json, Row

_NOTHING: Row = {"id": {"eq": "00000000-0000-4000-8000-000000000000"}}
_COMPARATORS = {Operator.LESS: "lt", Operator.AT_MOST: "lte", Operator.GREATER: "gt", Operator.AT_LEAST: "gte"}
_OPPOSITES = {
    "eq": "neq",
    "in": "nin",
    "eqIgnoreCase": "neqIgnoreCase",
    "containsIgnoreCase": "notContainsIgnoreCase",
    "lt": "gte",
    "lte": "gt",
    "gt": "lte",
    "gte": "lt",
}

Names = Callable[[Term], Sequence[Comparison]]
"""For a term that names objects: the comparisons of which such an object passes one."""


class Filter(NamedTuple):
    """A filter for Linear; an empty one matches everything. Unless it is `exact`, it may match too much."""

    clause: Row
    exact: bool = True


def translate(condition: Condition, names: Names, *, negated: bool = False) -> Filter:
    if isinstance(condition, Not):
        return translate(condition.part, names, negated=not negated)
    if isinstance(condition, And | Or):
        parts = [translate(part, names, negated=negated) for part in condition.parts]
        combine = all_clauses if isinstance(condition, And) != negated else any_clause
        return Filter(combine([part.clause for part in parts]), all(part.exact for part in parts))
    if isinstance(condition, RawFilter):
        return Filter({}, exact=False) if negated else Filter(condition.filter)
    clause = _term(condition, names, negated)
    if clause is not None:
        return Filter(clause)
    return Filter(condition.field.prefilter if _needs_a_value(condition, negated) else {}, exact=False)


def all_clauses(clauses: Sequence[Row]) -> Row:
    needed = [clause for clause in clauses if clause]
    return needed[0] if len(needed) == 1 else {"and": needed} if needed else {}


def any_clause(clauses: Sequence[Row]) -> Row:
    if not all(clauses):
        return {}
    if len(clauses) < 2:
        return clauses[0] if clauses else _NOTHING
    return {"or": [clause if len(clause) == 1 else {"and": [clause]} for clause in clauses]}


def passing_any(comparisons: Sequence[Comparison]) -> Row:
    return any_clause([{key: {comparator: value}} for key, comparator, value in comparisons])


def _passing_none(comparisons: Sequence[Comparison]) -> Row:
    return all_clauses([{key: {_OPPOSITES[comparator]: value}} for key, comparator, value in comparisons])


def _needs_a_value(term: Term, negated: bool) -> bool:
    """Whether an object whose field is empty, or whose flag is off, fails the term."""
    return any(value is None or value is False for value in term.values) == negated


def _term(term: Term, names: Names, negated: bool) -> Row | None:
    """The exact clause for a term, or None if Linear's filter cannot say it."""
    field, wants_empty = term.field, None in term.values
    if isinstance(field, Relation):
        return None if wants_empty else (_passing_none if negated else passing_any)(names(term))
    if not field.filter_key:
        return None
    if isinstance(field, Flag):
        return _flag(field, {value != negated for value in term.values})
    knows_emptiness = isinstance(field, References) or (field.nullable is not None and not field.is_many)
    if (wants_empty or negated) and not knows_emptiness:
        return None
    compared = [_compared(term, names, negated)] if term.given else []
    empty, present = _emptiness(field)
    if not negated:
        return any_clause([*compared, *(empty if wants_empty else [])])
    return all_clauses([*compared, *present]) if wants_empty else any_clause([all_clauses(compared), *empty])


def _emptiness(field: Field) -> tuple[list[Row], list[Row]]:
    """The clauses of which an empty field passes one, and those that a field with a value passes all of."""
    if isinstance(field, References):
        return [_at(field, {"length": {"eq": 0}})], [_at(field, {"length": {"gt": 0}})]
    if not field.nullable:
        return [], []
    empty, present = [_at(field, {"null": True})], [_at(field, {"null": False})]
    if operators.is_text(field):
        return [*empty, _at(field, {"eq": ""})], [*present, _at(field, {"neq": ""})]
    return empty, present


def _compared(term: Term, names: Names, negated: bool) -> Row:
    """The clause for the term's values, leaving aside objects whose field is empty."""
    field = term.field
    if not isinstance(field, Reference):
        clauses = [_at(field, {_OPPOSITES[name] if negated else name: value}) for name, value in _comparators(term)]
        return all_clauses(clauses) if negated else any_clause(clauses)
    by_label = (Comparison(field.label, name, value) for name, value in _comparators(term))
    comparisons = names(term) if term.operator is Operator.EQUALS else list(by_label)
    other = _passing_none(comparisons) if negated else passing_any(comparisons)
    return _at(field, {"every" if negated else "some": other} if isinstance(field, References) else other)


def _comparators(term: Term) -> list[tuple[str, Json]]:
    if term.operator is Operator.CONTAINS:
        return [("containsIgnoreCase", value) for value in term.given]
    if term.operator is not Operator.EQUALS:
        return [(_COMPARATORS[term.operator], _bound(term.field, value)) for value in term.given]
    if operators.is_text(term.field):
        return [("eqIgnoreCase", value) for value in term.given]
    return [("in", term.given) if len(term.given) > 1 else ("eq", term.given[0])]


def _bound(field: Field, value: datetime | float) -> Json:
    if isinstance(field, Moment) and isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return str(value.date()) if isinstance(field, Day) and isinstance(value, datetime) else value


def _flag(field: Flag, wanted: set[bool]) -> Row:
    """A flag is either a date that may be set, such as archivedAt, or a boolean."""
    return any_clause([_at(field, {"null": not on} if field.nullable else {"eq": on}) for on in sorted(wanted)])


def _at(field: Field, clause: Row) -> Row:
    for key in reversed(field.filter_key.split(".")):
        clause = {key: clause}
    return clause
