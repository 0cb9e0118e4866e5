"""The inverse of a recorded write, as a new plan."""

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.model.fields import Held, Node, References, Snapshot
from lql.writes import compare, sending, steps
from lql.writes.journal import Op
from lql.writes.steps import Action, Plan, Step

_OPPOSITES = {
    Action.ARCHIVE: Action.UNARCHIVE,
    Action.DELETE: Action.UNARCHIVE,
    Action.RESOLVE: Action.UNRESOLVE,
    Action.UNRESOLVE: Action.RESOLVE,
}
_REMAKEABLE = ("relation", "attachment", "link")
"""Deleted for good, but a new one with the same ends is as good as the old."""


def reversible_steps(op: Op) -> list[Step]:
    """What the write changed, last first. Fails if any of it cannot be taken back."""
    if op.state.unfinished and op.steps:
        raise LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id} is unfinished.", hint=f"Settle it first: lql retry {op.id}")
    written = [step for step in reversed(op.steps) if step.wrote]
    for step in written:
        for_good = step.action is Action.DELETE and not step.want and step.kind_name not in _REMAKEABLE
        if step.action is Action.RAW or for_good:
            what = "a raw mutation" if step.action is Action.RAW else f"deleting a {step.kind_name} is permanent, so it"
            raise LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id}: {what} has no inverse.", hint=f"lql log {op.id}")
    if not written:
        raise LqlError(
            Fault.NOT_REVERSIBLE, f"Op {op.id} changed nothing, so it has no inverse.", hint=f"lql log {op.id}"
        )
    return written


def plan_undo(linear: Linear, written: list[Step]) -> Plan:
    reads = [sending.read_for(step) for step in written]
    linear.read(*reads)
    nodes = [read.node for read in reads]
    inverse = [_inverse(step, node) for step, node in zip(written, nodes, strict=True)]
    return Plan(
        [new._replace(subject=old.subject) for new, old in zip(inverse, written, strict=True)],
        list(filter(None, nodes)),
    )


def _inverse(step: Step, node: Node | None) -> Step:
    kind, after = step.kind, step.after or {}
    if step.action is Action.DELETE and not step.want:
        return steps.creating(kind, step.subject, step.before, step.label)
    if node is None:
        if step.action is not Action.CREATE:
            raise LqlError(Fault.CHANGED_SINCE, f"{step.label} has been deleted since.", hint="lql log")
        return step._replace(action=Action.DELETE, want={}, before={}, after={}, state=steps.State.DONE, error=None)
    held = kind.snapshot(node, after)
    if step.action is Action.CREATE:
        _refuse_if_changed(step, held, [name for name in step.want if name in after])
        return steps.removing(kind, node)
    changed = [name for name in after if name in step.before and after[name].value != step.before[name].value]
    if step.action is not Action.UPDATE:
        flags = {name: step.before[name].value for name in changed if name in ("archived", "trashed", "resolved")}
        restored = Action.DELETE if flags.get("trashed") else Action.ARCHIVE
        return steps.flagging(kind, node, _OPPOSITES.get(step.action, restored), **flags)
    # What is back to its old value needs no undoing, so undoing twice is harmless.
    changed = [name for name in changed if held[name].value != step.before[name].value]
    writable = [name for name in changed if kind.fields[name].option or name in step.want]
    _refuse_if_changed(step, held, writable)
    want = {name: _restoring(step, name, held) for name in writable}
    return steps.changing(kind, node, Action.UPDATE, want) if want else steps.unchanged(kind, node)


def _restoring(step: Step, name: str, held: Snapshot) -> Held:
    old = step.before[name]
    if isinstance(step.kind.fields[name], References) and name == "labels":
        was, now = old.value, held[name].value
        return Held({"add": [m for m in was if m not in now], "remove": [m for m in now if m not in was]}, old.shown)
    return old


def _refuse_if_changed(step: Step, held: Snapshot, fields: list[str]) -> None:
    after = step.after or {}
    if moved := [name for name in fields if held[name].value != after[name].value]:
        now = "; ".join(f"{name} is now {compare.spoken(held[name].shown)}" for name in moved)
        hint = f"Nothing was undone. See what is there: {sending.view_line(step)}"
        raise LqlError(Fault.CHANGED_SINCE, f"{step.label} has changed since: {now}.", hint=hint)
