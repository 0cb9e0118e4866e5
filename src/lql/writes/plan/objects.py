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
from lql.model.values import OPEN_TYPES
from lql.writes import steps
from lql.writes.compare.fields import already_so, spoken
from lql.writes.plan.field_changes import FieldChange, Mode, Resolver, holding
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
    """Changes to make to each target, if `expectations` hold."""

    def __init__(
        self,
        linear: Linear,
        kind: Kind,
        wishes: Sequence[FieldChange],
        edits: Sequence[Edit] = (),
        expectations: Sequence[FieldChange] = (),
    ) -> None:
        self._kind, self._wishes, self._edits, self._expectations = kind, wishes, edits, expectations
        self._resolver = Resolver(linear, [*wishes, *expectations])
        self.reads = self._resolver.reads

    @property
    def selection(self) -> Selection:
        written = [wish.field.name for wish in self._wishes]
        written += [self._kind.body.name] if self._edits and self._kind.body else []
        expected = (part for wish in self._expectations for part in wish.field.select)
        return merged([*self._kind.write_selection(written), *expected])

    @property
    def edits_text(self) -> bool:
        return bool(self._edits)

    def asked(self, node: Node) -> Snapshot:
        """The values that the wishes name, whether or not the object has them already."""
        return self._resolver.wanted([wish for wish in self._wishes if not _in_that_state(wish, node)], node)

    def step(self, node: Node) -> Step:
        kind = self._kind
        self._check_expectations(node)
        want = self.asked(node)
        moves = "team" in want and want["team"].value != kind.fields["team"].stored(node)
        want = {
            name: held
            for name, held in want.items()
            # A move drops what is not sent with it, even if the issue had it before.
            if (moves and name == "project")
            or not already_so(kind.fields[name], held.value, kind.fields[name].stored(node))
        }
        want |= self._edited(node)
        step = steps.changing(kind, node, Action.UPDATE, want) if want else steps.unchanged(kind, node)
        # What --expect found is kept, so that a retry is as conditional as the first attempt.
        expected = (wish.field for wish in self._expectations)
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
        for wish in self._expectations:
            if not self._resolver.holds(wish, node):
                field, label = wish.field, self._kind.label.shown(node)
                message = f"{label}: {field.name} is {holding(field, node)}, not {spoken(wish.values[0])}."
                hint = "Nothing was written. Decide again with that value in mind."
                raise LqlError(Fault.EXPECTATION_FAILED, message, hint=hint, field="expect")


def _in_that_state(wish: FieldChange, node: Node) -> bool:
    """Starting what is in review, or reopening what is open, is asking for what is already so."""
    if wish.mode is not Mode.FIRST_OF_TYPE:
        return False
    return node["state"]["type"] in (OPEN_TYPES if wish.values[0] == "unstarted" else wish.values)


def plan_update(linear: Linear, targets: Targets, update: Update) -> Plan:
    return plan_each(linear, targets, update.selection, lambda node: [update.step(node)], update.reads)


def creation(kind: Kind, subject: str, want: Snapshot, label: str | None = None) -> Step:
    """A new object has nothing to clear."""
    return steps.creating(
        kind, subject, {name: held for name, held in want.items() if held.value not in (None, "")}, label
    )


def plan_create(
    linear: Linear, kind: Kind, label: str, wishes: Sequence[FieldChange], alongside: Sequence[Read] = ()
) -> Plan:
    resolver = Resolver(linear, wishes)
    linear.read(*resolver.reads, *alongside)
    return Plan([creation(kind, label, resolver.wanted(wishes, {}))])
