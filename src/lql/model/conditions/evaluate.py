"""Testing an object against a condition here: for what Linear's filters cannot say, and for a conditional write."""

from collections.abc import Collection, Mapping

from lql.model.conditions.tree import And, Condition, Not, Or, Term
from lql.model.selections import Node


def holds(condition: Condition, node: Node, ids: Mapping[Term, Collection[str]]) -> bool:
    """Whether the object passes. `ids` are the objects that each term's names were found to mean."""
    if isinstance(condition, And):
        return all(holds(part, node, ids) for part in condition.parts)
    if isinstance(condition, Or):
        return any(holds(part, node, ids) for part in condition.parts)
    if isinstance(condition, Not):
        return not holds(condition.part, node, ids)
    assert isinstance(condition, Term), "a raw filter is for Linear alone"
    return condition.field.passes(condition, node, ids.get(condition, ()))
