"""What the journal and Linear know of earlier runs, brought up to date for `lifecycle.decide`."""

from lql.errors import LqlError
from lql.linear.client import Linear
from lql.writes.journal import Intent, Journal, Op
from lql.writes.lifecycle import History
from lql.writes.send.queries import read_objects
from lql.writes.send.review import as_found_later, as_landed
from lql.writes.send.sender import outcome_unknown
from lql.writes.steps import Action, State, Step, overall

_RECENT_SECONDS = 3600
"""For this long, another line is checked against a write that landed in part or was never reported."""


def load(journal: Journal, intent: Intent, now: float) -> History:
    """Return the line's last run and the agent's other interrupted writes."""
    last_run = journal.latest(intent.fingerprint)
    last_run = last_run and confirm_from_later_writes(journal, last_run)
    incomplete = journal.incomplete(intent.agent, since=now - _RECENT_SECONDS)
    others = (op for op in incomplete if op.intent.fingerprint != intent.fingerprint)
    return History(
        last_run,
        was_interrupted=last_run is not None and last_run.intent.is_same_write(intent) and is_open(journal, last_run),
        others=[confirm_from_later_writes(journal, op) for op in others if is_open(journal, op)],
    )


def is_open(journal: Journal, op: Op) -> bool:
    """Whether some of the write may be in Linear, while its caller has had no receipt for all of it."""
    if op.state is State.UNKNOWN:
        return True
    if op.is_complete or any(step.taken_back or step.action is Action.RAW for step in op.steps):
        return False
    if op.has_race and any(step.state in (State.FAILED, State.UNVERIFIED) for step in op.steps):
        return False  # the line's next run starts from what Linear shows, and takes up its own record if that counts
    return any(step.wrote and not _was_reversed(journal, step) for step in op.steps)


def _was_reversed(journal: Journal, step: Step) -> bool:
    """Whether a later recorded write removed what the step made, or put back what it changed."""
    later = [other for _, other in journal.writes_after(step)]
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
            found = (later.before for _, later in reversed(journal.writes_after(sent)))
            if first := next((before for before in found if step.want.keys() <= before.keys()), None):
                settled = as_found_later(sent, first)
                steps[at] = step if settled is sent else settled
    return op if steps == op.steps else op._replace(steps=steps, state=overall(steps), reported=False)
