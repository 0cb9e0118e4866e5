"""Plans for creating and changing objects of any kind."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.reads import Read
from lql.model.fields import FieldValue, Kind, Node, Selection, Snapshot, merged
from lql.model.name_rules import (
    ANYWHERE,
    Scope,
)
from lql.model.words import in_sentence
from lql.writes import steps
from lql.writes.compare.fields import already_so
from lql.writes.plan import expectations
from lql.writes.plan.field_changes import FieldChange, Resolver
from lql.writes.plan.text_edits import Edit
from lql.writes.steps import Action, Plan, Step


class Targets(NamedTuple):
    """The existing objects that a write is about."""

    kind: Kind
    refs: Sequence[str]
    scope: Scope = ANYWHERE

    @property
    def locks(self) -> list[str]:
        return [steps.lock_key(self.kind, ref) for ref in self.refs]


def plan_each(
    linear: Linear,
    targets: Targets,
    selection: Selection,
    plan_one: Callable[[Node], Sequence[Step]],
    alongside: Sequence[Read] = (),
) -> Plan:
    """Read the targets, and `alongside` in the same request. A target that cannot be planned fails alone."""
    found = names.prepare_targets(linear, targets.kind, targets.refs, selection)
    linear.read(*alongside, *found.reads)
    planned: list[Step] = []
    nodes: dict[str, Node] = {}
    for ref in targets.refs:
        try:
            node = found.one(ref, targets.scope)
            if node["id"] not in nodes:
                nodes[node["id"]] = node
                planned += plan_one(node)
        except LqlError as error:
            if len(targets.refs) == 1 or error.fault.retryable:
                raise
            planned.append(steps.refused(targets.kind, ref, error))
    errors = [step.error for step in planned if step.error]
    if len(errors) == len(planned) and len({error.message for error in errors}) == 1:
        raise errors[0]  # the fault is in the command, not in any item
    return Plan(planned, list(nodes.values()))


class Update:
    """Changes to make to each target, if it has the `expected` values."""

    def __init__(
        self,
        linear: Linear,
        kind: Kind,
        changes: Sequence[FieldChange],
        edits: Sequence[Edit] = (),
        expected: Sequence[FieldChange] = (),
    ) -> None:
        self._kind, self._changes, self._edits, self._expectations = kind, changes, edits, expected
        self._resolver = Resolver(linear, kind, [*changes, *expected])
        self.reads = self._resolver.reads

    @property
    def selection(self) -> Selection:
        written = [change.field.name for change in self._changes]
        written += [self._kind.body.name] if self._edits and self._kind.body else []
        expected = (part for change in self._expectations for part in change.field.select)
        return merged([*self._kind.write_selection(written), *expected])

    @property
    def edits_text(self) -> bool:
        return bool(self._edits)

    def asked(self, node: Node) -> Snapshot:
        """The values that the changes name, whether or not the object has them already."""
        return self._resolver.wanted(
            [change for change in self._changes if not (change.skip_if and change.skip_if(node))], node
        )

    def step(self, node: Node) -> Step:
        kind = self._kind
        self._check_expectations(node)
        want = self.asked(node)
        differing = [
            name
            for name, new in want.items()
            if not already_so(kind.fields[name], new.value, kind.fields[name].stored(node))
        ]
        want = {name: new for name, new in want.items() if name in differing or name in kind.resent_with(differing)}
        want |= self._edited(node)
        step = steps.changing(kind, node, Action.UPDATE, want) if want else steps.unchanged(kind, node)
        # What --expect found is kept, so that a retry is as conditional as the first attempt.
        expected = (change.field for change in self._expectations)
        return step._replace(
            provided={field.name: FieldValue(field.stored(node), field.shown(node)) for field in expected}
        )

    def _edited(self, node: Node) -> Snapshot:
        body = self._kind.body
        if body is None or not self._edits:
            return {}
        text = stored = body.stored(node)
        for edit in self._edits:
            text = edit(text)
        return {} if text == stored else {body.name: FieldValue(text, text)}

    def _check_expectations(self, node: Node) -> None:
        for change in self._expectations:
            if not expectations.holds(self._resolver, change, node):
                field, label = change.field, self._kind.label.shown(node)
                actual = expectations.describe_value(field, node)
                message = f"{label}: {field.name} is {actual}, not {in_sentence(change.values[0])}."
                hint = "Nothing was written. Decide again with that value in mind."
                raise LqlError(Fault.EXPECTATION_FAILED, message, hint=hint, field="expect")


def plan_update(linear: Linear, targets: Targets, update: Update) -> Plan:
    return plan_each(linear, targets, update.selection, lambda node: [update.step(node)], update.reads)


def creation(kind: Kind, subject: str, want: Snapshot, label: str | None = None) -> Step:
    """The step that creates an object. A new object has nothing to clear, so empty values are left out."""
    return steps.creating(
        kind, subject, {name: new for name, new in want.items() if new.value not in (None, "")}, label
    )


def plan_create(
    linear: Linear, kind: Kind, label: str, changes: Sequence[FieldChange], alongside: Sequence[Read] = ()
) -> Plan:
    resolver = Resolver(linear, kind, changes)
    linear.read(*resolver.reads, *alongside)
    return Plan([creation(kind, label, resolver.wanted(changes, {}))])
