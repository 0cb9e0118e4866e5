"""Linear's filters as predicates, traps included. An input type's name says what kind of filter it is."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from graphql import GraphQLInputObjectType, assert_input_object_type, get_named_type

from lql.sandbox import clock
from lql.sandbox.fields import read
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import as_uuid, identified_by, is_identifier

Predicate = Callable[[Any], bool]
_Combiner = Callable[[Iterable[bool]], bool]

_ABSENT = object()
"""A field of a relation that is not there, or the member of an empty collection."""

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "neq": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
    "in": lambda value, options: value in options,
    "nin": lambda value, options: value not in options,
    "eqIgnoreCase": lambda value, text: value.lower() == text.lower(),
    "neqIgnoreCase": lambda value, text: value.lower() != text.lower(),
    "contains": lambda value, text: text in value,
    "notContains": lambda value, text: text not in value,
    "startsWith": lambda value, text: value.startswith(text),
    "notStartsWith": lambda value, text: not value.startswith(text),
    "startsWithIgnoreCase": lambda value, text: value.lower().startswith(text.lower()),
    "endsWith": lambda value, text: value.endswith(text),
    "notEndsWith": lambda value, text: not value.endswith(text),
    "containsIgnoreCase": lambda value, text: text.lower() in value.lower(),
    "notContainsIgnoreCase": lambda value, text: text.lower() not in value.lower(),
}
_PASSED_BY_NULL = {"nin"}
_PASSED_BY_ABSENT = {name for name in _COMPARISONS if name.startswith("n")}  # neq, nin and the not... ones.
# In the other collections, a negative comparator also matches where there is no member.
_EMPTY_NEVER_MATCHES = {f"{kind}CollectionFilter" for kind in ("Issue", "Comment", "Attachment", "Reaction")}
_KINDS_WITH_IDENTIFIERS = {"IssueIDComparator": ("Issue",), "EntityIdentifierIdComparator": ("Project", "Initiative")}
_COLLECTION_PRECEDENCE = (("and", "or"), ("length",), ("every",), ("some",))


def compile_filter(graph: Graph, type_: GraphQLInputObjectType, given: Fields, combine: _Combiner = all) -> Predicate:
    keys = [key for key, operand in given.items() if operand is not None]
    if type_.name.endswith("CollectionFilter"):
        # Only the first of these that is given counts; the others are ignored without a word.
        first = next((found for group in _COLLECTION_PRECEDENCE if (found := [k for k in group if k in keys])), [])
        if not first and (direct := {key: given[key] for key in keys if key != "null"}):
            # `labels: {name: ...}` is short for `some`.
            return _quantified(type_, any, _combined([_clause(graph, type_, *each) for each in direct.items()], all))
        keys = first or keys
    return _combined([_clause(graph, type_, key, given[key]) for key in keys], combine)


def _combined(tests: list[Predicate], combine: _Combiner) -> Predicate:
    if len(tests) == 1:
        return tests[0]
    return lambda value: not tests or combine(test(value) for test in tests)


def _clause(graph: Graph, type_: GraphQLInputObjectType, key: str, operand: Any) -> Predicate:
    if key == "null":
        return lambda value: value is not _ABSENT and (value is None) == operand
    if key in _COMPARISONS:
        return _comparison(key, _normalised(graph, type_.name, key, operand))
    inner_type = assert_input_object_type(get_named_type(type_.fields[key].type))
    if key in ("and", "or"):
        # `or` reaches into its branches: the keys of one branch are alternatives too.
        combine = all if key == "and" else any
        return _combined([compile_filter(graph, inner_type, branch, combine) for branch in operand], combine)
    test = compile_filter(graph, inner_type, operand)
    if key == "length":
        return lambda members: test(len(_members(members)))
    if key in ("some", "every"):
        return _quantified(type_, any if key == "some" else all, test)
    return lambda record: test(_ABSENT if record is None or record is _ABSENT else read(graph, record, key))


def _quantified(type_: GraphQLInputObjectType, quantify: _Combiner, test: Predicate) -> Predicate:
    if type_.name in _EMPTY_NEVER_MATCHES:
        return lambda members: bool(_members(members)) and quantify(map(test, _members(members)))
    return lambda members: quantify(map(test, _members(members) or [_ABSENT]))


def _members(collection: Any) -> list[Any]:
    if isinstance(collection, Record):  # Linear's `some` of project labels is a collection filter again.
        return [collection]
    return [member for member in collection if not member["archivedAt"]] if isinstance(collection, list) else []


def _comparison(name: str, operand: Any) -> Predicate:
    compare = _COMPARISONS[name]

    def test(value: Any) -> bool:
        if value is None:
            return name in _PASSED_BY_NULL
        if value is _ABSENT:
            return name in _PASSED_BY_ABSENT
        return compare(value, operand)

    return test


def _normalised(graph: Graph, comparator: str, key: str, operand: Any) -> Any:
    """Return the operand in the form in which values are stored."""
    if key in ("in", "nin"):
        return {_normalised(graph, comparator, "eq", option) for option in operand}
    if (kinds := _KINDS_WITH_IDENTIFIERS.get(comparator)) and is_identifier(operand):
        return next((record.id for kind in kinds for record in identified_by(graph, kind, operand)), operand)
    if comparator.lower().endswith("idcomparator"):
        return as_uuid(operand, "id")
    if comparator.endswith("TimelessDateComparator"):
        return clock.parse_day(operand, key)
    if comparator.endswith("DateComparator"):
        return clock.parse_timestamp(operand, key)
    return operand
