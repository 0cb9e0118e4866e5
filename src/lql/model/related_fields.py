"""Fields that an object has through other objects: its project's lead, who commented on it, what blocks it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lql.model import values
from lql.model.conditions.tree import ORDERINGS, Condition, Term, all_of, any_of, equals, negation
from lql.model.fields import Field
from lql.model.references import Reference
from lql.model.results import Json
from lql.model.selections import Nested, Node, Selection

if TYPE_CHECKING:
    from lql.model.name_rules import NameRule


class Indirect(Reference):
    """A read-only reference at the end of a path, which is spelt as in Linear's filter.

    `project.lead` is one user. `comments.some.user` is any number, since `some` follows a connection.
    Several are sorted, unless it `keeps_order` as Linear gives it.
    """

    def __init__(
        self, name: str, path: str, label: str, names: "NameRule", *, keeps_order: bool = False, **declared: Any
    ) -> None:
        self._steps, self._keeps_order = path.split("."), keeps_order
        self.is_many = "some" in self._steps
        usual: dict[str, Any] = {"select": _selection(self._steps, f"id {label}"), "filter_key": path}
        super().__init__(name, path, label, names, **(usual | declared))

    def _others(self, node: Node) -> list[Node]:
        found = [node]
        for step in self._steps:
            found = [n for each in found for n in (each["nodes"] if step == "some" else [each[step]]) if n]
        return list({other["id"]: other for other in found}.values())

    def stored(self, node: Node) -> Json:
        return self._one_or_many([other["id"] for other in self._others(node)])

    def shown(self, node: Node) -> Json:
        return self._one_or_many([self.name_of(other) for other in self._others(node)])

    def _one_or_many(self, found: list[Json]) -> Json:
        return (found if self._keeps_order else sorted(found)) if self.is_many else next(iter(found), None)


def _selection(steps: list[str], leaf: str) -> Selection:
    """A connection at the start of the path is paged. One further in is read up to its first 25."""
    if steps[1:2] == ["some"]:
        return (Nested(steps[0], _selection(steps[2:], leaf), 10),)
    text = leaf
    for step in reversed(steps):
        text = (
            f"(first:25){{nodes{{{text}}}}}" if step == "some" else step + (text if text[0] == "(" else f"{{{text}}}")
        )
    return (text,)


class Identifier(Field):
    """An issue's identifier. One that it had before it moved still finds it, though Linear's filter knows no such."""

    of_named_issues: Selection = ("id identifier",)

    def settled(self, term: Term, issue_named: Callable[[str], Node]) -> Condition:
        return equals(self, *(ref and issue_named(ref)["identifier"] for ref in term.values))


class Relation(Field):
    """The issues at the other end of a type of relation. Linear cannot filter by these.

    So `blocked_by = PROD-42` is answered from PROD-42: `from_other` gives the issues that show it in this field, and
    `of_named_issues` is what that needs.
    """

    is_many = is_worth_a_column = True

    def __init__(
        self, name: str, from_other: Callable[[Node], list[Node]], of_named_issues: Selection, **declared: Any
    ) -> None:
        super().__init__(name, filter_key="", **declared)
        self._from_other, self.of_named_issues = from_other, of_named_issues

    def settled(self, term: Term, issue_named: Callable[[str], Node]) -> Condition:
        ids = (issue["id"] for ref in term.given for issue in self._from_other(issue_named(ref)))
        return any_of([equals(OWN_ID, *dict.fromkeys(ids)), *([self.is_empty()] if None in term.values else [])])


class Ancestors(Field):
    """The issues above one, the nearest first. A condition reaches any depth, though only ten are shown."""

    is_many = needs_sub_issues = True
    of_named_issues: Selection = ("id identifier",)
    _PARENT_ID = Field(
        "parent.id",
        select=("parent{id}",),
        show=lambda issue: (issue["parent"] or {}).get("id"),
        filter_key="parent.id",
    )

    def __init__(self, name: str, **declared: Any) -> None:
        def identifiers(issue: Node) -> list[str]:
            return [parent["identifier"], *identifiers(parent)] if (parent := issue.get("parent")) else []

        select = ("parent{id identifier " * 10 + "}" * 10,)
        super().__init__(name, select=select, show=identifiers, filter_key="", **declared)

    def settled(self, term: Term, issue_named: Callable[[str], Node]) -> Condition:
        tops = [issue_named(ref) for ref in term.given]
        parents = [*(top["id"] for top in tops), *(each["parent"]["id"] for top in tops for each in top["below"])]
        return any_of([equals(self._PARENT_ID, *parents), *([self.is_empty()] if None in term.values else [])])


class Cycle(Reference):
    """A cycle is ordered against a number, or against a word, which stands for another number in each team."""

    _PLACES = ("earlier", "previous", "current", "next", "later")

    def ordered(self, operator: str, text: str) -> Condition:
        if (word := values.cycle(text)) not in self._PLACES[1:-1]:
            return super().ordered(operator, text)
        past, previous, active, upcoming, future = map(self._is, ("Past", "Previous", "Active", "Next", "Future"))
        places = (all_of([past, negation(previous)]), previous, active, upcoming, all_of([future, negation(upcoming)]))
        bound = self._PLACES.index(word)
        return all_of([self.is_set(), any_of(each for at, each in enumerate(places) if ORDERINGS[operator](at, bound))])

    def between(self, first: str, last: str) -> Condition:
        ends = [values.cycle(first), values.cycle(last)]
        if set(ends) <= set(self._PLACES):
            first, last = sorted(ends, key=self._PLACES.index)
        elif not set(ends) & set(self._PLACES):
            return super().between(first, last)
        return all_of([self.ordered(">=", first), self.ordered("<=", last)])

    def _is(self, phase: str) -> Condition:
        key, path = f"is{phase}", f"{self.key}.is{phase}"
        select = (f"{self.key}{{{key}}}",)
        return equals(
            Field(path, select=select, show=lambda node: (node[self.key] or {}).get(key), filter_key=path), True
        )


OWN_ID = Field("uuid", "id", filter_key="id", nullable=False)
"""The UUID of an object of any kind."""
