"""Reading Linear's own filter JSON as a condition.

What lql has a field for becomes a term, so that its names are checked. Anything else is sent on as it is.
"""

import json

from lql.errors import Fault, LqlError
from lql.model import dates
from lql.model.conditions import operators
from lql.model.conditions.tree import Condition, Operator, RawFilter, all_of, any_of, negation
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.results import Json, Row

_COMPARATORS = {
    **dict.fromkeys(("eq", "eqIgnoreCase", "in"), "="),
    **dict.fromkeys(("neq", "neqIgnoreCase", "nin"), "!="),
    "lt": "<",
    "lte": "<=",
    "gt": ">",
    "gte": ">=",
    "containsIgnoreCase": "~",
    "notContainsIgnoreCase": "!~",
}
_NAMING_KEYS = ("id", "name", "key", "displayName", "email", "number", "slugId")
_TRUE_MEANS = {"isMe": "me", "isActive": "current", "isNext": "next", "isPrevious": "previous"}


class _NotUnderstoodError(Exception):
    """No term says what this part of the filter says."""


def parse_filter_json(kind: Kind, text: str, deepest: int) -> Condition:
    try:
        document = json.loads(text, parse_constant=str)
    except json.JSONDecodeError as error:
        raise _malformed(f"At character {error.pos + 1}: the JSON is malformed ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise _malformed("The JSON nests too deeply, or holds too long a number.") from None
    if _depth(document, deepest) > deepest:
        raise _malformed(f"Conditions nest at most {deepest} deep.")
    return _filter(kind, document["filter"] if list(document) == ["filter"] else document)


def _depth(value: Json, most: int) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None or most < 0 else 1 + max((_depth(each, most - 1) for each in inner), default=0)


def _filter(kind: Kind, given: Json) -> Condition:
    if not isinstance(given, dict) or not given:  # an empty filter would select everything
        raise _malformed('A filter is an object with a field in it, such as {"priority": {"eq": 1}}.')
    return all_of(_entry(kind, key, value) for key, value in given.items())


def _entry(kind: Kind, key: str, value: Json) -> Condition:
    if key in ("and", "or"):
        if not isinstance(value, list) or not value:
            raise _malformed(f'"{key}" takes a list of filters.')
        return (all_of if key == "and" else any_of)(_filter(kind, branch) for branch in value)
    by_key = next((field for field in kind.fields.values() if field.filter_key == key), None)
    if not isinstance(value, dict):  # {"state": "Done"}
        if (field := by_key or operators.field_named(kind, key)) is None:
            raise _malformed(f"There is no field {key[:40]!r}.")
        try:
            return _compared(field, "=", value)
        except LqlError as error:
            raise _malformed(f"For {key}, {error.message}") from None
    if not value:
        raise _malformed(f'"{key[:40]}" has no comparison.')
    try:
        return all_of(_part(kind, by_key, name, operand) for name, operand in value.items())
    except _NotUnderstoodError:
        return RawFilter({key: value}, by_key)


def _part(kind: Kind, field: Field | None, name: str, operand: Json) -> Condition:
    """One entry of a field's filter: `"gte": 3`, `"null": true`, or for a reference `"name": {"eq": "Bug"}`."""
    if field is None:
        raise _NotUnderstoodError
    if name == "null" and isinstance(operand, bool):
        return field.is_empty() if operand else field.is_set()
    if name in _COMPARATORS:
        try:
            return _compared(field, _COMPARATORS[name], operand)
        except LqlError:
            raise _NotUnderstoodError from None  # such as a duration that only Linear reads
    if not (field.names and isinstance(operand, dict) and operand):
        raise _NotUnderstoodError
    if field.is_many:
        return _of_members(kind, field, name, operand)
    return _of_other(kind, field, name, operand)


def _of_other(kind: Kind, field: Field, name: str, comparisons: Row) -> Condition:
    if name in _TRUE_MEANS and comparisons in ({"eq": True}, {"eq": False}):
        named = operators.compare(field, "=", _TRUE_MEANS[name])
        return named if comparisons["eq"] else negation(named)
    inner = next((each for each in kind.fields.values() if each.filter_key == f"{field.filter_key}.{name}"), None)
    compares_label = any(_COMPARATORS.get(comparator) not in ("=", "!=") for comparator in comparisons)
    if inner is None and (
        name not in _NAMING_KEYS
        or (compares_label and name != field.filter_path(Operator.CONTAINS, negated=False)[-1])
        or "null" in comparisons
    ):
        raise _NotUnderstoodError
    return all_of(_part(kind, inner or field, comparator, operand) for comparator, operand in comparisons.items())


def _of_members(kind: Kind, field: Field, name: str, operand: Row) -> Condition:
    """`some` that equals is "has it", and `every` that differs is "lacks it". Their mixtures have no term."""
    if name == "length" and operand in ({"eq": 0}, {"gt": 0}):
        return field.is_empty() if "eq" in operand else field.is_set()
    member = operand if name in ("some", "every") else {name: operand}
    (key, comparisons), *others = member.items()
    if others or not isinstance(comparisons, dict) or len(comparisons) != 1:
        raise _NotUnderstoodError
    is_negative = _COMPARATORS.get(next(iter(comparisons)), "").startswith("!") or comparisons == {"eq": False}
    if is_negative != (name == "every"):
        raise _NotUnderstoodError
    return _of_other(kind, field, key, comparisons)


def _compared(field: Field, operator: str, operand: Json) -> Condition:
    if operator == "!=":
        return negation(_compared(field, "=", operand))
    if operand is None and operator == "=":
        return field.is_empty()
    operands = operand if isinstance(operand, list) and operator == "=" else [operand]
    if any(isinstance(each, list | dict | None) for each in operands):
        raise _malformed(f"{field.name} must be compared with a text or a number.")
    texts = [each if isinstance(each, str) else json.dumps(each) for each in operands]
    if field.is_past and any(map(dates.is_bare_duration, texts)):  # to Linear, P2W is two weeks from now
        raise _malformed("a duration needs its sign, such as -P2W for two weeks ago.")
    return any_of(operators.compare(field, operator, text, quoted=True) for text in texts)


def _malformed(message: str) -> LqlError:
    return LqlError(Fault.INVALID_VALUE, message)
