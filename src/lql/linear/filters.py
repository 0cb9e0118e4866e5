"""Filtered lists in one request: names go to the server as they are, and are checked in the same reply."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lql.errors import LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.name_rules import Scope, Test
from lql.linear.reads import Many, Read
from lql.model.fields import Field, Node, Reference, any_of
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
        names.lookup(linear, c.field.directory, c.words, filtering=True) if c.field.directory and c.words else None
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
    for index in sorted(range(len(criteria)), key=lambda i: _ORDER.get(criteria[i].field.directory, 2)):
        criterion, found = criteria[index], lookups[index]
        if found is None:
            continue
        within = Scope() if criterion.field.directory == "team" else scope
        try:
            meanings = {(criterion.field.name, word): found.every(word, within) for word in criterion.words}
        except LqlError as error:
            error.field = criterion.field.name
            raise
        named |= meanings
        chosen = [row for meaning in meanings.values() for row in meaning]
        if not found.guess_was(chosen, within):
            corrections[index] = chosen
        if not criterion.exclude and criterion.field.directory in _ORDER:
            scope = (
                scope._replace(teams=chosen) if criterion.field.directory == "team" else scope._replace(projects=chosen)
            )
    if any(corrections):
        rows = make_read(where(corrections))
    linear.read(rows)
    return Found(rows, named)


_ORDER: dict[str | None, int] = {"team": 0, "project": 1}


def _clause(criterion: Criterion, found: names.Lookup | None, chosen: list[Node] | None) -> Row:
    field = criterion.field
    if not isinstance(field, Reference):
        return field.clause(criterion.values)
    by_id = [Test("id", "in", [row["id"] for row in chosen])] if chosen else None
    unset = None in criterion.values
    if not criterion.exclude:
        wanted = [field.matching(names.matching(by_id) if by_id else found.guess)] if found else []
        return any_of([*wanted, field.absent()] if unset else wanted)
    clauses = [field.avoiding(names.avoiding(by_id or found.tests))] if isinstance(found, names.ByName) else []
    return {"and": [*clauses, field.present()] if unset else clauses}
