"""Adding a default, such as open issues, to a condition. It yields only in the branches that override it.

A branch is one way for the condition to hold: in `a and (b or c)` they are `a and b`, and `a and c`.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum

from lql.model.conditions.tree import And, Condition, Not, Operator, Or, RawFilter, Term, all_of, any_of, negation

Overrides = Callable[[Term | RawFilter, bool], bool]
"""Whether a term, which is negated or not, asks for something that the default would hide."""


class Reach(StrEnum):
    """How many of a condition's branches a default applies to."""

    ALL = "all"
    SOME = "some"
    NONE = "none"


def reach_of(condition: Condition, overrides: Overrides) -> Reach:
    opened = _opened(condition)
    if isinstance(opened, And | Or):
        reaches = {reach_of(part, overrides) for part in opened.parts}
        if isinstance(opened, And) and Reach.NONE in reaches:
            return Reach.NONE
        return Reach.SOME if len(reaches) > 1 else next(iter(reaches), Reach.ALL)
    leaf = opened.part if isinstance(opened, Not) else opened
    assert isinstance(leaf, Term | RawFilter)
    return Reach.NONE if overrides(leaf, isinstance(opened, Not)) else Reach.ALL


def with_default(condition: Condition, default: Condition, overrides: Overrides) -> Condition:
    """The condition with `default` in each branch that does not override it. What all branches need stays outside."""
    if (reach := reach_of(condition, overrides)) is not Reach.SOME:
        return all_of([condition, default]) if reach is Reach.ALL else condition
    opened = _opened(condition)
    assert isinstance(opened, And | Or)
    silent = [part for part in opened.parts if reach_of(part, overrides) is Reach.ALL]
    others = [part for part in opened.parts if reach_of(part, overrides) is not Reach.ALL]
    if isinstance(opened, And):
        return all_of([*silent, _in_any_one(others, default, overrides)])
    together = [any_of(silent)] if silent else []
    return any_of(with_default(part, default, overrides) for part in (*together, *others))


def _in_any_one(parts: Sequence[Condition], default: Condition, overrides: Overrides) -> Condition:
    """All the parts hold, and an override in any of them lifts the default. Halving keeps the result small."""
    if len(parts) == 1:
        return with_default(parts[0], default, overrides)
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    return any_of(
        all_of([_in_any_one(one, default, overrides), *other]) for one, other in ((left, right), (right, left))
    )


def _opened(condition: Condition) -> Condition:
    """The same condition with its own `and` or `or` on top. A term with several values is an `or` too."""
    if isinstance(condition, Term) and condition.operator is Operator.EQUALS and len(condition.values) > 1:
        return Or(tuple(condition._replace(values=(value,)) for value in condition.values))
    if not isinstance(condition, Not) or isinstance(inner := condition.part, Term | RawFilter):
        return condition
    if isinstance(inner, Not):
        return _opened(inner.part)
    return (Or if isinstance(inner, And) else And)(tuple(map(negation, inner.parts)))
