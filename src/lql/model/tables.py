"""The types of field that show rows or parts: an issue's comments, a project's latest update."""

from collections.abc import Collection
from typing import Any

from lql.errors import Fault, LqlError
from lql.model.conditions.tree import Condition, Operator, Term
from lql.model.fields import Count, Field
from lql.model.results import Json, Row
from lql.model.selections import Node


class Parts(Field):
    """Several values under their names. It is there or not, and `~` looks in the parts that are named in `texts`."""

    is_table = True

    def __init__(self, name: str, key: str = "", *, texts: str = "", **declared: Any) -> None:
        super().__init__(name, key, **declared)
        self._texts, self._naming = texts.split(), list[str]()

    def _rows(self, node: Node) -> list[Row]:
        return [parts] if (parts := self.shown(node)) else []

    def equal_to(self, text: str) -> Condition:
        raise self._no_such_operator(repr(text[:60]))

    def containing(self, text: str) -> Condition:
        if not self._texts:
            raise self._no_such_operator("~")
        return Term(self, Operator.CONTAINS, (text,))

    def _no_such_operator(self, operator: str) -> LqlError:
        ways = [*["a number of them"] * self.is_ordered, *["~ TEXT"] * bool(self._texts), "is none"]
        return LqlError(
            Fault.INVALID_VALUE, f"{self.name} cannot be compared with {operator}; use {' or '.join(ways)}."
        )

    def passes(self, term: Term, node: Node, ids: Collection[str]) -> bool:
        if not (rows := self._rows(node)):
            return None in term.values
        columns = self._naming if term.operator is Operator.EQUALS else self._texts
        cells = (row[column] for row in rows for column in columns if row[column])
        return any(self._compares(cell, term.operator, wanted) for cell in cells for wanted in term.given)


class Table(Parts):
    """Rows, which a number counts: `children > 0`.

    named_by  the columns by which `=` finds a row, as in `children = PROD-43`.
    count     the field that counts the rows, if the kind has one.
    """

    is_ordered = True
    metavar = "N"

    def __init__(self, name: str, *, named_by: str = "", count: Count | None = None, **declared: Any) -> None:
        super().__init__(name, **declared)
        self._naming = named_by.split()
        self._count = count or Count(name, select=self.select, show=lambda node: len(self._rows(node)))
        self._count.is_worth_a_column = count is not None

    def _rows(self, node: Node) -> list[Row]:
        return list(self.shown(node))

    def is_empty(self) -> Condition:
        return self._count.is_empty()

    def equal_to(self, text: str) -> Condition:
        if text.isdecimal():
            return self._count.equal_to(text)
        return Field.equal_to(self, text) if self._naming else super().equal_to(text)

    def ordered(self, operator: str, text: str) -> Condition:
        return self._count.ordered(operator, text)

    def between(self, first: str, last: str) -> Condition:
        return self._count.between(first, last)

    def rank_of(self, shown: Json) -> Any:
        return len(shown) or None
