"""The inverse of a recorded write, as a new plan."""

from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.model.fields import FieldValue, Flag, Snapshot
from lql.model.kind import UNREAD
from lql.model.references import References
from lql.model.selections import Node
from lql.model.words import in_sentence
from lql.writes import cascades, dependents, history, steps
from lql.writes.journal import Journal, Op
from lql.writes.send.queries import read_for
from lql.writes.steps import Action, Plan, State, Step

_Later = Sequence[tuple[int, Step]]
"""The later steps on an object that still stand, each with its op."""

_OPPOSITES = {
    Action.ARCHIVE: Action.UNARCHIVE,
    Action.DELETE: Action.UNARCHIVE,
    Action.RESOLVE: Action.UNRESOLVE,
    Action.UNRESOLVE: Action.RESOLVE,
}


def reversible_steps(op: Op) -> list[Step]:
    """What the write changed, last first. Fails if any of it cannot be taken back."""
    written = [step for step in reversed(op.steps) if step.wrote]
    for step in written:
        if step.action is Action.RAW:
            raise _no_inverse(op, "is a raw mutation")
        if refusal := step.hooks.why_no_undo(step, op.id, op.intent.agent):
            raise refusal
        if step.erases and not step.kind.removal.can_remake:
            raise _no_inverse(op, f"deleted a {step.kind_name} for good")
        if step.action is Action.ARCHIVE and not step.kind.removal.can_restore:
            raise _no_inverse(op, f"archived a {step.kind_name}, which Linear's API cannot restore")
    if not written:
        raise _no_inverse(op, "changed nothing")
    return written


def never_read(step: Step) -> list[str]:
    """The fields that the step may have changed along with its own, and that Linear did not give when it was sent."""
    fields = step.kind.fields
    affected = dict.fromkeys(name for cause in step.want for name in fields[cause].affects if fields[name].tracked)
    return [name for name in affected if name in step.before and step.before[name].shown in (UNREAD, [UNREAD])]


def _no_inverse(op: Op, why: str) -> LqlError:
    return LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id} {why}, so it has no inverse.", hint=f"lql log {op.id}")


def _own_additions(journal: Journal, op: Op, written: Sequence[Step]) -> list[str]:
    """What the write's agent has posted on or linked to the objects that it made. Others may share its key.

    They go along to the trash, from where they can come back, but not with an object that is deleted for good.
    """
    creates = (
        step for step in written if step.action is Action.CREATE and (step.kind.removal.flag or step.kind.attached)
    )
    made = {name for step in creates for name in (step.uuid, step.label)}
    later = journal.find(agent=op.intent.agent, since=op.at) if made else []
    posted = (step for other in later if other.intent.agent == op.intent.agent for step in other.steps)
    return [step.uuid for step in posted if step.kind.attached and _is_on(step, made)]


def _is_on(addition: Step, objects: set[str]) -> bool:
    return any(str(value.value) in objects for value in (addition.want | (addition.after or {})).values())


def plan_undo(linear: Linear, journal: Journal, op: Op) -> Plan:
    """All or nothing: if one object has changed since, none is touched."""
    written = [as_remade(journal, step) for step in reversible_steps(op)]
    own_additions, since = _own_additions(journal, op, written), history.standing_writes_after(journal, op, written)
    found = [read_for(recreate_step(journal, step) if step.erases else step) for step in written]
    linear.read(*found)
    standing = [
        step
        for step, read in zip(written, found, strict=True)
        if step.action is Action.CREATE and read.node and not steps.is_removed(step.kind, read.node)
    ]
    to_remake = [
        recreate_step(journal, step)
        for step, read in zip(written, found, strict=True)
        if step.erases and read.node is None
    ]
    _refuse_if_built_on(linear, standing, to_remake, {*own_additions, *(step.uuid for step in written)})
    updates = [(step, read.node) for step, read in zip(written, found, strict=True) if step.action is Action.UPDATE]
    chosen_anew = history.set_again_in_linear(linear, journal, updates)
    for step, _ in updates:
        if names := sorted(name for name, _ in changes_of(step, list(chosen_anew[step.uuid]))):
            raise _changed_since(step, f"{step.label} has had its {names[0]} set again since.")
    by_linear = steps.also_changed(written)  # so that change is the write's own doing
    inverse: list[Step] = []
    for step, read in zip(written, found, strict=True):
        later = since[step.uuid]
        if step.erases:
            own = [steps.unchanged(step.kind, read.node) if read.node else recreate_step(journal, step)]
        elif step.action is Action.CREATE:
            removing = _remove_step(step, read.node, later, ignoring=step.kind.linked if step.uuid in by_linear else ())
            allowed = list(own_additions) if step.kind.dependents else None
            own = [removing._replace(allowed_dependents=allowed, takes_back=True)]
        elif read.node is None:
            raise LqlError(Fault.CHANGED_SINCE, f"{step.label} has been deleted since.", hint="lql log")
        else:
            own = (
                [revert_step(step, read.node, later)]
                if step.action is Action.UPDATE
                else restore_flags_steps(step, read.node, later)
            )
        inverse += [new._replace(subject=step.subject) for new in own]
    return Plan(with_cascades(linear, inverse, written), [read.node for read in found if read.node])


def _refuse_if_built_on(linear: Linear, to_remove: Sequence[Step], to_remake: Sequence[Step], own: set[str]) -> None:
    """All are asked about at once. `own` are the objects that the same undo deals with, or that may go with one."""
    checks = [
        (step, check)
        for step in to_remove
        for check in (*dependents.check_for_text(step), *dependents.checks_for_dependents(step, own))
    ]
    checks += [(step, check) for step in to_remake for check in step.hooks.checks_before_create(step, own)]
    linear.read(*(check.read for _, check in checks))
    for step, check in checks:
        if finding := check.finding():
            raise _changed_since(step, f"The {step.kind_name} {step.label} {finding}.")


def with_cascades(linear: Linear, inverse: list[Step], written: Sequence[Step]) -> list[Step]:
    """Keep Linear from taking along what the write never touched.

    What would be removed stops the undo. What would be restored is put away again. The sub-issues that a template
    made go with their parent.
    """
    causes = [step for step in inverse if cascades.cascades(step)]
    below, known = cascades.descendants(linear, causes, inverse), {step.uuid for step in inverse}
    made_along = {name for step in written for name in made_along_with(step)}
    added = []
    for cause in causes:
        for node in below[cause.uuid]:
            taken = None if node["id"] in known else cascades.taken_along(cause, node)
            if taken is None:
                continue
            known.add(node["id"])
            if cause.action is Action.UNARCHIVE:
                added.append(_put_away_again(taken))
            elif taken.label in made_along:
                added.append(taken._replace(takes_back=True))
            else:
                what = "has been answered since" if taken.erases else f"now has {taken.label} under it"
                raise _changed_since(cause, f"The {cause.kind_name} {cause.label} {what}.")
    return [*inverse, *added]


def made_along_with(step: Step) -> list[str]:
    children = (step.after or {}).get("children") if step.action is Action.CREATE else None
    return [child["id"] for child in children.shown] if children else []


def _put_away_again(restored: Step) -> Step:
    """The step that archives or trashes again what Linear restores with its parent."""
    action, flag = (Action.DELETE, "trashed") if restored.before["trashed"].value else (Action.ARCHIVE, "archived")
    return restored._replace(action=action, want={flag: FieldValue(True, True)}, is_cascade=False, takes_back=True)


def flags_of(step: Step) -> list[str]:
    return [name for name, field in step.kind.fields.items() if isinstance(field, Flag)]


def recreate_step(journal: Journal, step: Step) -> Step:
    """The id of a deleted object stays taken, so one that was remade and deleted again needs the next."""
    uuid = steps.successor(step.uuid)
    while any(later.erases for _, later in journal.writes_after(step, uuid)):
        uuid = steps.successor(uuid)
    return steps.creating(step.kind, step.subject, step.before, step.label)._replace(uuid=uuid)


def as_remade(journal: Journal, step: Step) -> Step:
    """What a step made may have been deleted and brought back by an undo, under another id. That stands for it."""
    while step.action is Action.CREATE and step.kind.removal.can_remake:
        later = journal.writes_after(step, steps.successor(step.uuid))
        if (remaking := next((each for _, each in later if each.action is Action.CREATE), None)) is None:
            break
        step = remaking._replace(subject=step.subject)
    return step


def _remove_step(step: Step, node: Node | None, later: _Later, ignoring: Sequence[str]) -> Step:
    if node is None:
        return Step(step.subject, step.kind_name, Action.DELETE, step.uuid, step.label, after={}, state=State.DONE)
    if not steps.is_removed(step.kind, node):
        fields = [name for name in step.after or () if name not in (*flags_of(step), *ignoring)]
        _refuse_if_changed(step, step.kind.snapshot(node, fields), fields, later)
    return steps.removing(step.kind, node)


def restore_flags_steps(step: Step, node: Node, later: _Later) -> list[Step]:
    """Back to the archive, trash or resolution of before."""
    kind, stored = step.kind, step.kind.snapshot(node)
    was = {name: step.before[name].value for name in flags_of(step) if name in step.before}
    if all(stored[name].value == value for name, value in was.items()):
        return [steps.unchanged(kind, node)]
    _refuse_if_changed(step, stored, list(was), later)
    if step.action is Action.DELETE and was.get("archived"):  # what leaves the trash leaves the archive too
        restoring = steps.flagging(kind, node, Action.UNARCHIVE, trashed=False)
        archiving = restoring._replace(
            action=Action.ARCHIVE, want={"archived": FieldValue(True, True)}, takes_back=True
        )
        return [restoring, archiving._replace(before=stored | dict.fromkeys(was, FieldValue(False, False)))]
    action = _OPPOSITES.get(step.action, Action.DELETE if was.get("trashed") else Action.ARCHIVE)
    return [steps.flagging(kind, node, action, **was)]


def revert_step(step: Step, node: Node, later: _Later) -> Step:
    kind, after = step.kind, step.after or {}
    stored = kind.snapshot(node, after)
    writable = [name for name in step.before if kind.fields[name].option or name in step.want]
    # What is back to its old value needs no undoing, so undoing twice is harmless.
    changed = [name for name in writable if step.before[name].value not in (after[name].value, stored[name].value)]
    _refuse_if_changed(step, stored, changed, later)
    if loss := steps.newer_loss(kind, changed, after, stored):
        raise _changed_since(step, f"{step.label} {loss}.")
    moves = bool(kind.resent_with(changed))  # a move drops some members of a set by itself, so the set is sent whole
    want = {
        name: earlier._replace(value=kind.fields[name].restoring(earlier.value, stored[name].value, whole=moves))
        for name, earlier in step.before.items()
        if name in changed
    }
    try:
        return steps.changing(kind, node, Action.UPDATE, want) if want else steps.unchanged(kind, node)
    except LqlError as error:  # such as a first text, which Linear cannot empty again
        rest = "; ".join(f"{name} was {in_sentence(old.shown)}" for name, old in want.items() if name != error.field)
        error.hint = f"Put the rest back with an update: {rest}. " * bool(rest) + f"For the {error.field}: {error.hint}"
        raise


def _refuse_if_changed(step: Step, stored: Snapshot, fields: list[str], later: _Later) -> None:
    """Linear shows a value that differs. Only the journal shows one that was changed and then written again."""
    after = step.after or {}
    if moved := [name for name in fields if stored[name].value != after[name].value]:
        now = "; ".join(f"{name} is now {in_sentence(stored[name].shown)}" for name in moved)
        raise _changed_since(step, f"{step.label} has changed since: {now}.")
    own = changes_of(step, fields)
    for op, other in later:
        if again := sorted({name for name, _ in own & changes_of(other, fields)}):
            raise _changed_since(step, f"{step.label} has changed since: op {op} set its {', '.join(again)}.")


def changes_of(step: Step, fields: Sequence[str]) -> set[tuple[str, str | None]]:
    """Which of the fields the step changed. A set is named once with each member that came or went."""
    changes: set[tuple[str, str | None]] = set()
    for name, new in (step.after or {}).items():
        old = step.before.get(name, FieldValue(None, None) if step.action is Action.CREATE else new)
        if name in fields and old.value != new.value:
            is_set = isinstance(step.kind.fields[name], References)
            members = set(old.value or ()) ^ set(new.value) if is_set else {None}
            changes.update((name, member) for member in members)
    return changes


def _changed_since(step: Step, message: str) -> LqlError:
    hint = f"Nothing was undone. See what is there: {steps.view_line(step)}"
    return LqlError(Fault.CHANGED_SINCE, message, hint=hint)
