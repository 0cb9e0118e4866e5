"""What the journal and Linear know of earlier runs, brought up to date for `lifecycle.decide`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model import dates
from lql.model.command import AGAIN
from lql.model.selections import Node
from lql.writes import repeats
from lql.writes.journal import Intent, Journal, Op
from lql.writes.lifecycle import History, Request
from lql.writes.repeats import First
from lql.writes.send.queries import read_for, read_objects
from lql.writes.send.review import as_found_later, as_landed, still_stands
from lql.writes.send.sender import outcome_unknown
from lql.writes.steps import NAMING, Action, Plan, State, Step, overall

RECENT_SECONDS = 3600
"""For this long, a line is checked against what its agent has added."""
_MAKERS = dict.fromkeys(("comment", "projectUpdate", "initiativeUpdate"), "user") | dict.fromkeys(
    ("issue", "project", "document", "initiative", "attachment"), "creator"
)


def load(journal: Journal, request: Request, now: float) -> History:
    """Return the line's last run and the agent's other interrupted writes."""
    intent = request.intent
    last_run = journal.latest(intent.fingerprint)
    last_run = last_run and confirm_from_later_writes(journal, last_run)
    incomplete = journal.incomplete(intent.agent, since=now - RECENT_SECONDS)
    others = (op for op in incomplete if not (op.intent.is_same_write(intent) or _only_left_items_out(op)))
    return History(
        last_run,
        was_interrupted=last_run is not None and last_run.intent.is_same_write(intent) and is_open(journal, last_run),
        others=[confirm_from_later_writes(journal, op) for op in others if is_open(journal, op)],
        undo=undo_in_force(journal, journal.get(request.undoes)) if request.undoes else None,
    )


def _only_left_items_out(op: Op) -> bool:
    """Whether a batch has changed all the objects that could be planned, and its caller has heard of the others.

    Nothing is left to finish, so to a corrected line it is a finished write, whose additions are not made again.
    """
    planned = [step for step in op.steps if step.uuid]
    makes_objects = any(step.action is Action.CREATE and not step.kind.attached for step in planned)
    return op.reported and not makes_objects and all(step.state is State.DONE for step in planned)


def undo_in_force(journal: Journal, op: Op) -> Op | None:
    """The undo of a write, unless it came to nothing, was itself undone, or the write has gone on since."""
    undo = journal.get(op.facts["undone_by"]) if "undone_by" in op.facts else None
    if undo is None or undo.at < op.at or not (undo.wrote or undo.state in (State.DONE, State.UNKNOWN)):
        return None
    redo = undo_in_force(journal, undo)
    return None if redo and redo.state is State.DONE else undo


def is_undone(journal: Journal, op: Op) -> bool:
    undo = undo_in_force(journal, op)
    return undo is not None and undo.state is State.DONE


def standing_writes_after(journal: Journal, op: Op, written: Sequence[Step]) -> dict[str, list[tuple[int, Step]]]:
    """Other ops' later steps on each object, newest first. A later write and its undo cancel each other."""
    later = {step.uuid: journal.writes_after(step) for step in written}
    cancelled = {op.id}
    for other in map(journal.get, {number for found in later.values() for number, _ in found} - cancelled):
        if "undone_by" in other.facts:
            cancelled.add(other.facts["undone_by"])
        if is_undone(journal, other):
            cancelled.add(other.id)
    return {uuid: [pair for pair in found if pair[0] not in cancelled] for uuid, found in later.items()}


def set_again_in_linear(
    linear: Linear, journal: Journal, found: Sequence[tuple[Step, Node | None]]
) -> dict[str, set[str]]:
    """For each step's object, the fields that were changed more than once after the journal's last write to it.

    Such a field may look untouched, though someone has chosen its value since. Only a history shows that.
    """
    traced = []
    for step, node in found:
        stamp = max(each.updated_at for each in (step, *(other for _, other in journal.writes_after(step))))
        if node and stamp and node.get("updatedAt", "") > stamp and (read := step.hooks.read_history(step)):
            traced.append((step, dates.local(stamp).timestamp(), read))
    linear.read(*(read for _, _, read in traced))
    again: dict[str, set[str]] = defaultdict(set)
    for step, moment, read in traced:
        counts = Counter(event.field for event in step.hooks.events_since(read.require(), moment))
        single = (name for name, field in step.kind.fields.items() if not (field.is_many or field.is_long_text))
        again[step.uuid] = {name for name in single if counts[name] > 1}
    return again


def standing_firsts(linear: Linear, journal: Journal, request: Request, fresh: Plan | LqlError) -> list[First]:
    """What the line would repeat of its agent's recent writes, where that still stands. Newest first.

    Linear is asked only if the journal has such a write, so any other line costs no request.
    """
    if request.intent.again:
        return []
    found = [
        first
        for first in _firsts(journal, request, fresh, recent_since(linear, request))
        if not (request.retrying and first.op.id > request.retrying.id)
        if _only_left_items_out(first.op) or not is_open(journal, first.op)
    ]
    reads = [[_read_with_maker(step) for step in first.steps] for first in found]
    linear.read(*chain.from_iterable(reads))
    nodes = ([read.node for read in each] for each in reads)
    return [
        first
        for first, now in zip(found, nodes, strict=True)
        if all(map(_stands, first.steps, now, repeat(first.shifted)))
    ]


def _read_with_maker(step: Step) -> One:
    """A journal outlasts a login, so what it has made may be another actor's."""
    read = read_for(step)
    if step.action is Action.CREATE and (maker := _MAKERS.get(step.kind.root)):
        read.selection = (*read.selection, f"maker:{maker}{{isMe}}", *step.hooks.repeat_selection)
    return read


def recent_since(linear: Linear, request: Request) -> float:
    """A retry is judged as of its first attempt, however long a rate limit has held it up."""
    return (request.retrying.at if request.retrying else linear.clock.time()) - RECENT_SECONDS


def _firsts(journal: Journal, request: Request, fresh: Plan | LqlError, since: float) -> Iterator[First]:
    intent = request.intent
    if isinstance(fresh, LqlError):
        # The first run has replaced the passage, or taken the name. A passage is the same from any folder.
        is_edit = fresh.fault is Fault.TEXT_MISMATCH
        for op in journal.finished(intent.agent, since) if is_edit or fresh.fault is Fault.ALREADY_EXISTS else ():
            is_same = op.intent.is_same_write(intent) or (is_edit and op.intent.argv == intent.argv)
            if (
                is_same
                and op.state is State.DONE
                and (added := [step for step in op.steps if step.adds and step.wrote])
            ):
                yield First(op, added)
    elif added := repeats.additions(fresh):
        for op in journal.finished(intent.agent, since, set(map(repeats.clue_to, added))):
            yield from repeats.firsts(fresh, intent, op)
    elif (last := journal.latest(intent.fingerprint)) and last.at >= since and _deletes_the_next(journal, last, fresh):
        yield First(last, [])


def _deletes_the_next(journal: Journal, last: Op, plan: Plan) -> bool:
    """Whether a line such as `comment delete ID mine` would now delete a comment that its last run left."""
    gone = next((step for step in last.steps if step.erases and step.wrote and not step.kind.removal.can_remake), None)
    if gone is None or not repeats.names_other_objects(plan, last):
        return False
    return not any(journal.writes_after(gone, step.uuid) for step in plan.steps)


def _stands(step: Step, node: Node | None, shifted: str) -> bool:
    """An edit stands while the text holds it. An object stands until it is removed, or given another title or text."""
    if node and shifted:  # a shift stands while the date is the one that it set
        return bool(step.kind.fields[shifted].stored(node) == step.want[shifted].value)
    if node and (body := step.edited_field):
        edit = step._replace(want={body.name: step.want[body.name]}, provided={})
        return still_stands(edit, node) or edit.text_change().is_in_beside_others(body.stored(node))
    if not (node and still_stands(step, node)) or (node.get("maker") and not node["maker"]["isMe"]):
        return False
    if step.action is Action.CREATE and step.hooks.is_spent(step, node):
        return False
    named = [name for name in NAMING if name in step.want]
    return all(step.kind.fields[name].stored(node) == (step.after or step.want)[name].value for name in named)


def refuse_raw_repeat(journal: Journal, intent: Intent, now: float) -> None:
    """For a raw mutation that creates. Whether the first still stands cannot be read, so its caller must say."""
    last = journal.latest(intent.fingerprint)
    if intent.again or last is None or last.at < now - RECENT_SECONDS:
        return
    if any(step.wrote and (step.error is None or step.error.fault.retryable) for step in last.steps):
        message = f"Op {last.id} has already sent this mutation, which creates something. Nothing was sent."
        hint = f"For a second one, add {AGAIN.flag}. To see the first: lql log {last.id}"
        raise LqlError(Fault.DUPLICATE, message, hint=hint)


def is_open(journal: Journal, op: Op) -> bool:
    """Whether some of the write may be in Linear, while its caller has had no receipt for all of it."""
    if op.state is State.UNKNOWN:
        return True
    if op.is_complete or any(step.taken_back or step.action is Action.RAW for step in op.steps):
        return False
    if op.has_race and any(step.state in (State.FAILED, State.UNVERIFIED) for step in op.steps):
        return False  # the line's next run starts from what Linear shows, and takes up its own record if that counts
    if is_undone(journal, op):
        return False
    return any(step.wrote and not _was_reversed(journal, op, step) for step in op.steps)


def _begun_after(journal: Journal, op: Op, step: Step) -> list[Step]:
    """Later ops' steps on the object, newest first. An earlier op may have been confirmed since, but landed before."""
    return [other for number, other in journal.writes_after(step) if number > op.id]


def _was_reversed(journal: Journal, op: Op, step: Step) -> bool:
    """Whether a later recorded write removed what the step made, or put back what it changed."""
    later = _begun_after(journal, op, step)
    if step.action is Action.CREATE:
        return any(other.action == step.kind.removal.verb for other in later)
    was = {name: step.before[name] for name in step.want if name in step.before}
    return bool(was) and any(all((other.after or {}).get(name) == was[name] for name in was) for other in later)


def settle(linear: Linear, journal: Journal, op: Op) -> Op:
    """Find out which steps of unknown outcome have landed, and record that. The others stay in doubt."""
    if op.state is not State.UNKNOWN:
        return op
    steps = list(confirm_from_later_writes(journal, op).steps)
    in_doubt = [at for at, step in enumerate(steps) if _may_have_landed(step)]
    try:
        nodes = read_objects(linear, [steps[at] for at in in_doubt])
    except LqlError as error:
        raise outcome_unknown(error) from error
    awaited: set[str] = set()
    for at, node in zip(in_doubt, nodes, strict=True):
        if steps[at].uuid not in awaited and (landed := as_landed(steps[at], node)):
            steps[at] = landed
        else:
            awaited.add(steps[at].uuid)  # a later step on that object builds on this one
    return op if steps == op.steps else journal.get(journal.record(op.intent, steps, op.id))


def _may_have_landed(step: Step) -> bool:
    return step.state.unfinished if step.is_cascade else step.state is State.UNKNOWN and not step.only_observes


def confirm_from_later_writes(journal: Journal, op: Op) -> Op:
    """Settle updates of unknown outcome by what later writes found. Linear itself may have moved on since."""
    steps = list(op.steps)
    for at, step in enumerate(steps):
        if step.state is State.UNKNOWN and step.action is Action.UPDATE and step.want:
            sent = step._replace(seen_at=op.at)
            found = (later.before for later in reversed(_begun_after(journal, op, sent)))
            if first := next((before for before in found if step.want.keys() <= before.keys()), None):
                settled = as_found_later(sent, first)
                steps[at] = step if settled is sent else settled
    return op if steps == op.steps else op._replace(steps=steps, state=overall(steps), reported=False)
