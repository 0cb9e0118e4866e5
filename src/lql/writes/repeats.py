"""Whether a fresh plan does what a recorded write did, however the two lines were spelt."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lql.errors import LqlError
from lql.model.fields import FieldValue, Snapshot
from lql.model.results import Json, Row
from lql.model.selections import Node
from lql.writes.journal import Intent, Op
from lql.writes.steps import NAMING, Action, Plan, State, Step


class First(NamedTuple):
    """What an earlier write did, and a line would do a second time.

    steps   the recorded steps. It counts only while all of them stand.
    repeat  the one planned step that would do it, or None if the line as a whole would.
    shifted the date that this step would move a second time, if that is what it repeats.
    """

    op: Op
    steps: Sequence[Step]
    repeat: Step | None = None
    shifted: str = ""


def in_words(first: First) -> str:
    step = first.repeat or first.steps[0]
    if first.shifted:
        return f"the shift of {step.subject}'s {first.shifted}"
    return f"the {'edit' if step.edit else step.kind_name} on {step.subject}"


def additions(plan: Plan) -> list[Step]:
    """The steps that could repeat an earlier write. A plan that races for an id goes by what Linear shows instead."""
    if any(step.hooks.is_race for step in plan.steps):
        return []
    return [step for step in plan.steps if step.adds and step.state.unfinished]


def clue_to(step: Step) -> str:
    """A text that the record of any equal addition holds. It ends before a link, which may be a file's stand-in."""
    return step.uuid if step.action is Action.UPDATE else _name_in(step.want).partition("](")[0].partition("\n")[0]


def firsts(plan: Plan, intent: Intent, op: Op) -> list[First]:
    """What the plan would repeat of a finished write.

    New objects belong together, as an epic and its project do, so a plan with one is a repeat whole or not at all.
    A comment, a post, an upload, an edit or a shift is one by itself, whatever else either write does.
    """
    done = [step for step in op.steps if step.state is State.DONE and step.wrote]
    if plan.remembers:  # its planner has seen these objects, and still asks for another
        seen = {node["id"] for node in plan.nodes}
        done = [step for step in done if not (step.action is Action.CREATE and step.uuid in seen)]
    made = _Made(done, op.facts.get("uploads", {}) if op.intent.content == intent.content else {})
    added = additions(plan)
    if any(step.action is Action.CREATE and not step.kind.attached for step in added):
        to_send = [step for step in plan.steps if step.error or (step.state.unfinished and not step.only_observes)]
        equal = [each for step in to_send if (each := made.take(step))]
        return [First(op, equal)] if len(equal) == len(to_send) and op.state is State.DONE else []
    edits = {step.uuid: step for step in done if step.edit}
    pairs = ((step, _first_edit(step, edits.get(step.uuid)) if step.edit else made.take(step)) for step in added)
    found = [First(op, [first], step) for step, first in pairs if first]
    shifts = {step.uuid: step for step in done if step.shifts}
    again = ((step, shifts[step.uuid]) for step in added if step.uuid in shifts)
    is_same_line = op.intent.fingerprint == intent.fingerprint
    same = ((step, first, name) for step, first in again for name in _same_shifts(step, first))
    # Another line that expects the date as it is now has seen the first shift.
    return found + [First(op, [first], s, name) for s, first, name in same if is_same_line or name not in s.provided]


def _same_shifts(planned: Step, recorded: Step) -> list[str]:
    return [name for name, by in planned.shifts.items() if recorded.shifts.get(name) == by]


def _first_edit(planned: Step, recorded: Step | None) -> Step | None:
    """Ticking a task or replacing a section does nothing to its own result, so it only sets a value."""
    if not (recorded and planned.edit and recorded.edited_field and is_same_edit(planned, recorded)):
        return None
    result = recorded.want[recorded.edited_field.name].value
    try:
        return recorded if planned.edit(result) != result else None
    except LqlError:  # what it replaces was gone, so what the plan has found is new
        return None


class _Made:
    """The objects that a write made, to be paired with planned ones. `stand_ins` are by the URLs that they became."""

    def __init__(self, recorded: Sequence[Step], stand_ins: Mapping[str, str]) -> None:
        self._stand_ins = stand_ins
        self._first_uuids: dict[str, str] = {}
        self._by_name: dict[tuple[str, str], list[Step]] = {}
        for step in recorded:
            if step.action is Action.CREATE:
                self._by_name.setdefault((step.kind_name, self._plain(_name_in(step.want))), []).append(step)

    def take(self, planned: Step) -> Step | None:
        """The recorded create with the same values. Ask for an object before those that refer to it."""
        namesakes = self._by_name.get((planned.kind_name, _name_in(planned.want)), [])
        for at, step in enumerate(namesakes if planned.action is Action.CREATE else ()):
            if planned.want.keys() == step.want.keys() and all(self._agree(planned, step, name) for name in step.want):
                self._first_uuids[planned.uuid] = step.uuid
                return namesakes.pop(at)
        return None

    def _agree(self, planned: Step, recorded: Step, name: str) -> bool:
        wanted = planned.want[name].value
        if name in planned.before:  # a post sets its owner's health, so it is no repeat if that would change
            return bool(wanted == planned.before[name].value)
        wanted = self._first_uuids.get(wanted, wanted.strip()) if isinstance(wanted, str) else wanted
        if name in planned.kind.owners:  # one line names a comment's issue by identifier, another by UUID
            spellings = (*recorded.want[name], *(recorded.after or {}).get(name, ()))
            return str(wanted).casefold() in (str(each).casefold() for each in spellings)
        return bool(wanted == self._plain(recorded.want[name].value))

    def _plain(self, value: Json) -> Json:
        if not isinstance(value, str):
            return value
        for url, stand_in in self._stand_ins.items():
            value = value.replace(url, stand_in)
        return value.strip()


def _name_in(values: Snapshot) -> str:
    return next((str(values[name].value).strip() for name in NAMING if name in values), "")


def left_out(plan: Plan, repeated: Sequence[First]) -> Plan:
    """The plan without the additions that stand already. Their receipts name the first write under `already`."""
    shifted = {(first.repeat.uuid, first.shifted): first.op for first in repeated if first.repeat and first.shifted}
    repeated = [first for first in repeated if not first.shifted]
    by_uuid = {first.repeat.uuid: first for first in repeated if first.repeat}
    edits = (first.repeat for first in repeated if first.repeat and first.repeat.edited_field)
    texts = {step.subject: step.want[step.edited_field.name] for step in edits if step.edited_field}

    def without_repeat(step: Step) -> Step:
        first, body = by_uuid.get(step.uuid), step.edited_field
        if first and step.action is Action.CREATE:
            made, note = first.steps[0], _added_by(step.kind_name, first.op)
            return _as_it_is(made._replace(subject=step.subject, before=made.after or {}, already=note, unanswered=()))
        if body and step.want[body.name] == texts.get(step.subject):  # the edit, or an epic's copy of it in its project
            want = {name: value for name, value in step.want.items() if name != body.name}
            already = step.already | (_added_by(body.name, first.op) if first else {})
            step = step._replace(want=want, edit=None, already=already)
            return step if want else _as_it_is(step)
        return step

    def without_shifts(step: Step) -> Step:
        met = {name: op for name in step.shifts if (op := shifted.get((step.uuid, name)))}
        if not met:
            return step
        step = step._replace(
            want={name: value for name, value in step.want.items() if name not in met},
            shifts={name: by for name, by in step.shifts.items() if name not in met},
            already=step.already | {name: step.before[name] for name in met},
        )
        return step if step.want else _as_it_is(step)

    return plan._replace(steps=[without_shifts(without_repeat(step)) for step in plan.steps])


def _added_by(name: str, op: Op) -> Snapshot:
    return {name: FieldValue(op.id, f"added by op {op.id}")}


def _as_it_is(step: Step) -> Step:
    return step._replace(action=Action.UPDATE, want={}, after=step.before, state=State.DONE)


def changed_since(recorded: Sequence[Step], nodes: Mapping[str, Node]) -> dict[str, Row]:
    """Where the objects that a write made or set are no longer as its receipt says: their present values, by label."""
    last_seen = {step.uuid: step.after or {} for step in recorded}
    found = {}
    for step in (step for step in recorded if step.action in (Action.CREATE, Action.UPDATE) and step.uuid in nodes):
        then, now = last_seen[step.uuid], step.kind.snapshot(nodes[step.uuid])
        now = {name: new for name, new in now.items() if step.action is Action.CREATE or name in step.want}
        if changed := {name: new.shown for name, new in now.items() if then.get(name, new).value != new.value}:
            found[step.label] = changed
    return found


def names_other_objects(plan: Plan, op: Op) -> bool:
    """Whether the line has come to mean another comment or the like than it did for `op`, as `last` can."""
    now, then = (
        {step.uuid for step in steps if step.kind.attached and step.action is not Action.CREATE}
        for steps in (plan.steps, op.steps)
    )
    return bool(now and then and now.isdisjoint(then))


def is_same_write(planned: Sequence[Step], recorded: Sequence[Step]) -> bool:
    """Whether finishing the recorded steps does all that the planned ones would, and nothing more.

    A field that the earlier run has set is missing from a fresh plan, so what is done need not be planned again.
    """
    to_do, earlier = _by_target(planned), _by_target(recorded)
    if not to_do or any(step.error for step in planned):
        return False
    return all(target in earlier and _includes(earlier[target], step) for target, step in to_do.items()) and all(
        target in to_do and (step.state is not State.UNSENT or step.want.keys() == to_do[target].want.keys())
        for target, step in earlier.items()
        if step.action is Action.CREATE or step.adds or step.state is not State.DONE
    )


def additions_repeated(planned: Sequence[Step], recorded: Sequence[Step]) -> Iterator[Step]:
    """Yield the recorded creates, edits and shifts that the plan would make a second time."""
    earlier = _by_target(recorded)
    for target, step in _by_target(planned).items():
        first = earlier.get(target)
        if first is None:
            continue
        changes_again = is_same_edit(step, first) or _same_shifts(step, first)
        if first.uuid != step.uuid if step.action is Action.CREATE else changes_again:
            yield first


def is_same_edit(planned: Step, recorded: Step) -> bool:
    """Whether the planned edit, made to the text that the recorded one started from, gives the same result."""
    body = recorded.edited_field
    if not (planned.edit and body and planned.uuid == recorded.uuid):
        return False
    try:
        return bool(planned.edit(recorded.before[body.name].value) == recorded.want[body.name].value)
    except LqlError:
        return False


def _includes(recorded: Step, planned: Step) -> bool:
    if planned.action is Action.CREATE:
        return True
    edited = planned.edited_field.name if planned.edit and planned.edited_field else None
    return all(
        is_same_edit(planned, recorded) if name == edited else recorded.want.get(name) == wanted
        for name, wanted in planned.want.items()
        if name not in _same_shifts(planned, recorded)
    )


def _by_target(steps: Sequence[Step]) -> dict[Hashable, Step]:
    """The steps that send something, by their object. A new object is known by its values, since its UUID is random."""
    new_objects = {step.uuid: f"new {step.subject}" for step in steps if step.action is Action.CREATE}
    return {
        _values(step, new_objects) if step.action is Action.CREATE else (step.action, step.uuid): step
        for step in steps
        if not step.only_observes
    }


def _values(create: Step, new_objects: dict[str, str]) -> Hashable:
    values = {name: str(wanted.value) for name, wanted in create.want.items()}
    for owner in values.keys() & create.kind.owners:  # one line names a comment's issue by identifier, another by UUID
        values[owner] = create.subject.casefold()
    return create.kind_name, frozenset((name, new_objects.get(value, value)) for name, value in values.items())
