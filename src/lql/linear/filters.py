"""Filtered lists in one request: names go to the server as they are, and are checked in the same reply."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lql.errors import LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.reads import Many, Read
from lql.model.fields import Field, Node, Reference, any_of
from lql.model.name_rules import (
    Comparison,
    Scope,
)
from lql.model.results import Json, Row


class Criterion(NamedTuple):
    """The field has any of the values, or with `exclude` none of them. None stands for being unset."""

    field: Field
    values: Sequence[Json]
    exclude: bool = False

    @property
    def words(self) -> list[str]:
        return [value for value in self.values if value is not None]


class Found(NamedTuple):
    rows: Many
    named: dict[tuple[str, str], list[Node]]
    """What each (field, word) turned out to mean."""


def select(
    linear: Linear,
    criteria: Sequence[Criterion],
    fixed: Sequence[Row],
    make_read: Callable[[Row | None], Many],
    alongside: Sequence[Read] = (),
) -> Found:
    """The rows that pass `criteria` and the ready-made clauses in `fixed`.

    Linear answers an unknown name with an empty list, so each name is also looked up. Only if a name then proves
    to mean something other than the server took it for is the list asked for again, by ids.
    """
    lookups = [
        names.prepare(linear, c.field.names, c.words, filtering=True)
        if isinstance(c.field, Reference) and c.words
        else None
        for c in criteria
    ]

    def where(chosen: Sequence[list[Node] | None]) -> Row | None:
        clauses = [*map(_clause, criteria, lookups, chosen), *fixed]
        return {"and": clauses} if clauses else None

    rows = make_read(where([None] * len(criteria)))
    checks = [*(read for found in lookups if found for read in found.reads), *alongside]
    linear.read_once(*checks, rows)  # a misspelt name must fail before 10,000 rows are paged through
    linear.read(*checks)

    named: dict[tuple[str, str], list[Node]] = {}
    corrections: list[list[Node] | None] = [None] * len(criteria)
    scope = Scope()
    # Teams narrow the other names, and projects the milestones, so they are settled first.
    for index in sorted(range(len(criteria)), key=lambda i: _lookup_order(criteria[i].field)):
        criterion, found = criteria[index], lookups[index]
        if found is None:
            continue
        try:
            meanings = {(criterion.field.name, word): found.every(word, scope) for word in criterion.words}
        except LqlError as error:
            error.field = criterion.field.name
            raise
        named |= meanings
        chosen = [row for meaning in meanings.values() for row in meaning]
        if not found.first_filter_selects(chosen, scope):
            corrections[index] = chosen
        if not criterion.exclude and isinstance(criterion.field, Reference):
            scope = criterion.field.names.narrow(scope, chosen)
    if any(corrections):
        rows = make_read(where(corrections))
    linear.read(rows)
    return Found(rows, named)


def _lookup_order(field: Field) -> int:
    return field.names.lookup_order if isinstance(field, Reference) else 0


def _clause(criterion: Criterion, found: names.Lookup | None, chosen: list[Node] | None) -> Row:
    field = criterion.field
    if not isinstance(field, Reference):
        return field.clause(criterion.values)
    by_id = [Comparison("id", "in", [row["id"] for row in chosen])] if chosen else None
    unset = None in criterion.values
    if not criterion.exclude:
        wanted = [field.matching(names.filter_for(by_id) if by_id else found.first_filter)] if found else []
        return any_of([*wanted, field.absent()] if unset else wanted)
    clauses = (
        [field.avoiding(names.filter_against(by_id or found.comparisons))] if isinstance(found, names.ByName) else []
    )
    return {"and": [*clauses, field.present()] if unset else clauses}
