"""Plans for creating and changing objects of any kind."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.reads import Read
from lql.model.conditions.tree import Written
from lql.model.fields import Field, FieldValue, Snapshot
from lql.model.inline_comments import INLINE_COMMENTS, open_inline_comments
from lql.model.kind import Kind
from lql.model.name_rules import ANYWHERE, Scope
from lql.model.selections import Node, Selection, merged
from lql.model.words import counted, excerpt
from lql.objects.plan import linked_sets
from lql.objects.plan.expected import Expected
from lql.objects.plan.field_changes import FieldChange, Mode, Resolver
from lql.objects.plan.text_edits import Edit
from lql.writes import steps
from lql.writes.compare.fields import already_so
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
    is_meant: Callable[[Node], bool] = lambda _: False,
) -> Plan:
    """Read the targets, and `alongside` in the same request. A target that cannot be planned fails alone.

    `is_meant` tells a target from its namesakes.
    """
    found = names.prepare_targets(linear, targets.kind, targets.refs, selection)
    linear.read(*alongside, *found.reads)
    planned: list[Step] = []
    nodes: dict[str, Node] = {}
    for ref in targets.refs:
        try:
            node = found.one_preferring(ref, targets.scope, is_meant)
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


def _refuse_if_trashed(kind: Kind, node: Node) -> None:
    """Linear finds by its id what is in the trash, and a write to it would be seen by nobody."""
    if node.get("trashed"):
        label = kind.label.shown(node)
        way_back = f"lql restore {label}" if "identifier" in node else "undo the write that deleted it: lql log"
        message = f"{label} is in the trash. Nothing was written."
        raise LqlError(Fault.CHANGED_SINCE, message, hint=f"To bring it back first: {way_back}")


class Update:
    """The changes and text edits to make to each target, provided that the `expected` conditions hold of it.

    Send `reads`, read `selection` of each target, and then ask for its `steps`. `warn` is told of a risk.
    Several updates may share a `resolver`, whose reads the caller sends.
    """

    def __init__(
        self,
        linear: Linear,
        kind: Kind,
        changes: Sequence[FieldChange],
        edits: Sequence[Edit] = (),
        expected: Sequence[Written] = (),
        warn: Callable[[str], None] = lambda _: None,
        resolver: Resolver | None = None,
    ) -> None:
        self.linear, self._warn = linear, warn
        self._kind, self._changes, self._edits = kind, changes, edits
        self._resolver, self._expected = resolver or Resolver(linear, kind, changes), Expected(linear, kind, expected)
        self.reads = [*(() if resolver else self._resolver.reads), *self._expected.reads]

    @property
    def selection(self) -> Selection:
        written = [change.field.name for change in self._changes]
        written += [self._kind.body.name] if self._edits and self._kind.body else []
        comments = [INLINE_COMMENTS] if self._replaces_commented_text(written) else []
        return merged([*self._kind.write_selection(written), *self._expected.selection, *comments])

    def _replaces_commented_text(self, written: Collection[str]) -> bool:
        body = self._kind.body
        return body is not None and body.has_inline_comments and body.name in written

    def names_owner_of(self, node: Node) -> bool:
        """Whether the changes name the owner that the object has. If they say no more, they move some other one."""
        owner = self._kind.name_rule.owner(node)
        if owner is None or not (self._edits or len(self._changes) > 1):
            return False
        named = self._resolver.object_for(self._changes, owner.field)
        return named is not None and named["id"] == self._kind.fields[owner.field].stored(node)

    def named(self, node: Node, field: str) -> Node | None:
        """The object that the changes put in that field of `node`."""
        return self._resolver.object_for(self._changes, field, self._resolver.scope_after(self._changes, node))

    def changes(self, field: str, *, to_none: bool = False) -> bool:
        return any(each.field.name == field and (None in each.values or not to_none) for each in self._changes)

    def leaves_out(self, field: str, is_member: Callable[[Node], bool]) -> bool:
        """Whether the changes ask that a set be without the member which passes that test."""
        own = [change for change in self._changes if change.field.name == field and change.mode is not Mode.ADD]
        return any(any(map(is_member, self._resolver.objects(each))) == (each.mode is Mode.REMOVE) for each in own)

    def asked(self, node: Node) -> Snapshot:
        """The values that the changes name, whether or not the object has them already."""
        return self._resolver.wanted(
            [change for change in self._changes if not (change.skip_if and change.skip_if(node))], node
        )

    def steps(self, node: Node) -> list[Step]:
        """The object's own step, and then one for each link that is made or deleted."""
        step = self.step(node)
        return [step, *self.links(step, node)]

    def links(self, own: Step, node: Node) -> list[Step]:
        return link_steps(self.linear, self._resolver, self._changes, own, node)

    def step(self, node: Node) -> Step:
        """The step that changes the object's own fields, leaving out those that are already as wanted."""
        kind = self._kind
        _refuse_if_trashed(kind, node)
        self._check_expectations(node)
        asked = self.asked(node)
        differing = [
            name
            for name, new in asked.items()
            if not already_so(kind.fields[name], new.value, kind.fields[name].stored(node))
        ]
        want = {name: new for name, new in asked.items() if name in differing or name in kind.resent_with(differing)}
        want |= self._edited(node)
        step = steps.changing(kind, node, Action.UPDATE, want) if want else steps.unchanged(kind, node)
        if self._replaces_commented_text(want) and (count := open_inline_comments(node)):
            self._warn(
                f"{step.label} has {counted(count, 'open inline comment')}. Any change replaces the whole text, so "
                f"Linear may detach them from their passages. To read them: {steps.view_line(step)} --comments"
            )
        # What --expect found is kept, so that a retry is as conditional as the first attempt.
        provided = _values_of(node, self._expected.fields)
        settings = (change for change in self._changes if change.mode is not Mode.SHIFT)
        met = (change.field for change in settings if change.field.name in asked or change.skip_if)
        already = _values_of(node, [field for field in met if field.name not in want and field is not kind.body])
        edit = self._edit if self._edits and step.edited_field else None
        shifts = {c.field.name: c.values[0] for c in self._changes if c.mode is Mode.SHIFT and c.field.name in want}
        _refuse_crossing(step, shifts)
        return step._replace(provided=provided, already=already, edit=edit, shifts=shifts)

    def _edit(self, text: str) -> str:
        for edit in self._edits:
            text = edit(text)
        return text

    def _edited(self, node: Node) -> Snapshot:
        if not self._edits:
            return {}
        body = self._kind.body
        assert body, "only a kind that has a body is offered the text flags"
        text = self._edit(body.stored(node))
        return {} if text == body.stored(node) else {body.name: FieldValue(text, text)}

    def _check_expectations(self, node: Node) -> None:
        for written in self._expected.conditions:
            if not self._expected.holds(written, node):
                found = " and ".join(f"{name} is {held}" for name, held in self._expected.found(written, node).items())
                message = f"{self._kind.label.shown(node)}: {found}, so {excerpt(written.text, 80)!r} does not hold."
                hint = "Nothing was written. Decide again with that value in mind."
                raise LqlError(Fault.EXPECTATION_FAILED, message, hint=hint, field="expect")


def _refuse_crossing(step: Step, shifted: Collection[str]) -> None:
    """Whoever shifts a date does not see where it lands, so it must not pass the other end of its period."""
    if not (shifted and step.kind.period):
        return
    first, last = step.kind.period
    was_crossed, crosses = (
        bool(days[first].value and days[last].value and days[first].value > days[last].value)
        for days in (step.before, step.before | step.want)
    )
    if crosses and not was_crossed:
        start, end = ((step.before | step.want)[name].value for name in (first, last))
        message = f"The {first} of {step.label}, {start}, would be after its {last}, {end}. Nothing was written."
        hint = f"To move both, give --shift-{first} and --shift-{last}."
        raise LqlError(Fault.INVALID_VALUE, message, hint=hint, field=f"shift-{next(iter(shifted))}")


def _values_of(node: Node, fields: Sequence[Field]) -> Snapshot:
    return {field.name: field.value_in(node) for field in fields}


def plan_update(linear: Linear, targets: Targets, update: Update, alongside: Sequence[Read] = ()) -> Plan:
    reads = [*update.reads, *alongside]
    return plan_each(linear, targets, update.selection, update.steps, reads, update.names_owner_of)


def creation(kind: Kind, subject: str, want: Snapshot, label: str | None = None) -> Step:
    """The step that creates an object. An empty value is left out, unless it overrides a template's."""
    filled = {name for cause, new in want.items() if new.value for name in kind.fields[cause].fills}
    sent = {name: new for name, new in want.items() if new.value not in (None, "") or name in filled}
    sent = {name: new for name, new in sent.items() if new.value or not kind.fields[name].feature}
    return steps.creating(kind, subject, sent, label)


def plan_create(
    linear: Linear, kind: Kind, label: str, changes: Sequence[FieldChange], alongside: Sequence[Read] = ()
) -> Plan:
    """Plan a new object and its links. If Linear refuses a link, the object is deleted again."""
    resolver = Resolver(linear, kind, changes)
    linear.read(*resolver.reads, *alongside)
    step = creation(kind, label, resolver.wanted(changes, {}))
    links = link_steps(linear, resolver, changes, step, {})
    return Plan([step, *links], all_or_nothing=bool(links))


def link_steps(
    linear: Linear, resolver: Resolver, changes: Sequence[FieldChange], owner: Step, node: Node
) -> list[Step]:
    linked = resolver.link_changes(changes, node)
    return [step for change in linked for step in linked_sets.link_steps(linear, owner, change)]
