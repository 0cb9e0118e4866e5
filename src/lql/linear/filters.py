"""The one translation of a condition to Linear's filter.

Linear has no `not`, so negation is pushed down to the comparators. Its filters have traps, which are avoided here:

- `neq` and the like drop objects whose field is empty, so a negation asks for the empty ones as well.
- The keys inside one `or` branch are alternatives too, so each clause has a single key.
- A collection filter reads only one of `some`, `every` and `length`, so each gets a clause of its own.
- An empty `or` matches everything.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lql.model import values
from lql.model.conditions.tree import And, Condition, Not, Operator, Or, RawFilter, Term, equals
from lql.model.fields import Emptiness, Field
from lql.model.name_rules import Comparison
from lql.model.results import Json, Row

_NOTHING: Row = {"id": {"eq": "00000000-0000-4000-8000-000000000000"}}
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
    return Filter(condition.field.prefilter if condition.needs_a_value(negated=negated) else {}, exact=False)


def exact(condition: Condition) -> Row:
    """The filter for a condition of lql's own making, in which a reference is given by its UUID, or as `me`."""
    translated = translate(condition, _without_look_up)
    assert translated.exact, "only read_matches can test what Linear cannot"
    return translated.clause


def key_is(path: str, *wanted: Json) -> Term:
    """The condition that a key for which no field is declared, such as `parent.id`, has one of those values."""
    return equals(Field(path, filter_key=path), *wanted)


def _without_look_up(term: Term) -> list[Comparison]:
    assert all(word == "me" or values.is_uuid(word) for word in term.given), "only read_matches looks names up"
    return [Comparison("isMe", "eq", True) if word == "me" else Comparison("id", "eq", word) for word in term.given]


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
    return all_clauses([{key: _opposite(comparator, value)} for key, comparator, value in comparisons])


def _term(term: Term, names: Names, negated: bool) -> Row | None:
    """The exact clause for a term, or None if Linear's filter cannot say it."""
    field, wants_empty = term.field, None in term.values
    emptiness = field.emptiness() if wants_empty or negated else Emptiness()
    if not field.filter_key or emptiness is None:
        return None
    compared = [_compared(term, names, negated)] if term.given else []
    empty, present = ([_at(field.filter_key.split("."), clause) for clause in side] for side in emptiness)
    if not negated:
        return any_clause([*compared, *empty])
    return all_clauses([*compared, *present]) if wants_empty else any_clause([all_clauses(compared), *empty])


def _compared(term: Term, names: Names, negated: bool) -> Row:
    """The clause for the term's values, leaving aside objects whose field is empty."""
    field, path = term.field, term.field.filter_path(term.operator, negated=negated)
    if field.names and term.operator is Operator.EQUALS:
        return _at(path, (_passing_none if negated else passing_any)(names(term)))
    if negated:
        return all_clauses([_at(path, _opposite(*each)) for each in field.comparators(term)])
    return any_clause([_at(path, {name: value}) for name, value in field.comparators(term)])


def _opposite(comparator: str, value: Json) -> Row:
    return {comparator: not value} if comparator == "null" else {_OPPOSITES[comparator]: value}


def _at(path: Sequence[str], clause: Row) -> Row:
    for key in reversed(path):
        clause = {key: clause}
    return clause
