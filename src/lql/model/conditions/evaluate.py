"""Testing an object against a condition here, for what Linear's filters cannot say."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime

from lql.model.conditions.operators import ORDERINGS
from lql.model.conditions.tree import And, Condition, Not, Operator, Or, Term
from lql.model.fields import Day, Field, Flag, Moment
from lql.model.references import Reference
from lql.model.related_fields import Relation
from lql.model.results import Json
from lql.model.selections import Node
from lql.model.words import fold


def holds(condition: Condition, node: Node, ids: Mapping[Term, Collection[str]]) -> bool:
    """Whether the object passes. `ids` are the objects that each term's names were found to mean."""
    if isinstance(condition, And):
        return all(holds(part, node, ids) for part in condition.parts)
    if isinstance(condition, Or):
        return any(holds(part, node, ids) for part in condition.parts)
    if isinstance(condition, Not):
        return not holds(condition.part, node, ids)
    assert isinstance(condition, Term), "a raw filter is for Linear alone"
    field = condition.field
    if isinstance(field, Flag):
        return bool(field.shown(node)) in condition.values
    members = list(_members(field.stored(node) if isinstance(field, Day) else field.shown(node)))
    if None in condition.values and members in ([], [False]):
        return True
    if condition in ids:
        own = [node["id"]] if isinstance(field, Relation) else _members(field.stored(node))
        return any(each in ids[condition] for each in own)
    return any(_passes(field, member, condition.operator, value) for member in members for value in condition.given)


def _members(value: Json) -> Iterator[Json]:
    """The plain values in a field: itself, the items of a list, or the cells of a table."""
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _members(inner)
    elif value not in (None, ""):
        yield value


def _passes(field: Field, stored: Json, operator: Operator, wanted: Json) -> bool:
    if isinstance(field, Moment):
        return ORDERINGS[operator](datetime.fromisoformat(stored), wanted)
    if isinstance(field, Day):
        return ORDERINGS[operator](stored, str(wanted.date()))
    if operator is Operator.CONTAINS:
        same = str.lower if field.filter_key else fold  # where Linear tests it too, the two must agree
        return same(str(wanted)) in same(str(stored))
    if operator is Operator.EQUALS:
        assert not isinstance(field, Reference), "names are compared by id"
        return stored == wanted or str(stored).lower() == str(wanted).lower()
    number = _as_number(stored)
    return number is not None and ORDERINGS[operator](number, wanted)


def _as_number(shown: Json) -> float | None:
    """The number in a value such as 3 or "45%", if it is one."""
    try:
        return float(shown.removesuffix("%") if isinstance(shown, str) else shown)
    except (ValueError, TypeError):
        return None
