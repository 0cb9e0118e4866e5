"""Judging an object, as it was read, by the conditions that a caller expects of it."""

from collections.abc import Sequence
from functools import cached_property

from lql.errors import LqlError
from lql.linear.client import Linear
from lql.linear.meanings import Meanings
from lql.linear.reads import One
from lql.model.conditions.tree import Condition, Operator, Term, Written, all_of, fields_in, with_terms_changed
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.selections import Node, merged
from lql.model.time_fields import Duration
from lql.model.words import in_sentence
from lql.writes.compare.fields import already_so


class Expected:
    """Send `reads`, read `selection` of each object, and then ask whether a condition `holds`."""

    def __init__(self, linear: Linear, kind: Kind, conditions: Sequence[Written]) -> None:
        self._kind, self.conditions = kind, conditions
        whole = all_of(written.condition for written in conditions)
        # Another team's project is a wrong expectation rather than an unknown name.
        self._meanings = Meanings(linear, whole, narrows=False)
        self.reads, self.fields = self._meanings.reads, self._fields_in(whole)
        self.selection = [part for field in (*self.fields, *fields_in(whole)) for part in field.select]

    def holds(self, written: Written, node: Node) -> bool:
        def with_stored_text(term: Term) -> Term:
            """Linear rewrites Markdown, so the text that was sent equals what it has made of it."""
            field, stored = term.field, term.field.stored(node)
            is_compared = field.is_rewritten and term.operator is Operator.EQUALS and stored
            is_same = is_compared and any(already_so(field, text, stored) for text in term.given)
            return term._replace(values=(stored,)) if is_same else term

        return self._resolved.holds(
            with_terms_changed(self._resolved.settled(written.condition), with_stored_text), node
        )

    def found(self, written: Written, node: Node) -> dict[str, str]:
        """What each field of the condition holds, for a message."""
        return {field.name: _described(field, node) for field in self._fields_in(written.condition)}

    def _fields_in(self, condition: Condition) -> list[Field]:
        """By name, since the count of a table goes under the table's. What is worked out comes with its sources."""
        declared = self._kind.fields
        return list(dict.fromkeys(declared[field.name] for field in fields_in(condition) if field.name in declared))

    @cached_property
    def _resolved(self) -> Meanings:
        try:
            self._meanings.resolve()
        except LqlError as error:
            if named := next((each for each in self.conditions if error.given and error.given in each.text), None):
                from lql.model.conditions.parser import with_value_replaced

                error.candidates = [with_value_replaced(named.text, error.given or "", new) for new in error.candidates]
                error.given = named.text
            error.field = "expect"
            raise
        return self._meanings


def lapsed(linear: Linear, kind: Kind, conditions: Sequence[Written], uuids: set[str]) -> set[str]:
    """The objects that now fail a condition on a date. Any other holds until a field changes, which its step sees."""

    def is_timed(field: Field) -> bool:
        return field.is_date or isinstance(field, Duration) or field.name not in kind.fields

    on_dates = [written for written in conditions if any(map(is_timed, fields_in(written.condition)))]
    if not on_dates:
        return set()
    expected = Expected(linear, kind, on_dates)
    found = [One(kind, uuid, merged([*kind.selection([]), *expected.selection])) for uuid in sorted(uuids)]
    linear.read(*expected.reads, *found)
    nodes = filter(None, (read.node for read in found))
    return {node["id"] for node in nodes if not all(expected.holds(written, node) for written in on_dates)}


def _described(field: Field, node: Node) -> str:
    shown = field.shown(node)
    return str(len(shown)) if field.is_table and isinstance(shown, list) else in_sentence(shown)
