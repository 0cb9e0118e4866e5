"""A write in doubt holds its object until it is seen to have landed, or its deadline has passed.

A lock ends with its process, but a request that the process had sent may still land. If another write went in between,
the late one would erase it.
"""

from collections.abc import Collection, Sequence

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.writes.history import confirm_from_later_writes
from lql.writes.journal import Intent, Journal, Op
from lql.writes.send.queries import read_objects
from lql.writes.send.review import as_landed
from lql.writes.steps import Action, State, Step

_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 4.0


def steps_holding(journal: Journal, locks: Collection[str], asking: Intent) -> list[Step]:
    """Return the unanswered steps on those objects, under any of this machine's keys.

    The line that is `asking` does not wait for its own earlier run: it sends the same again, and keeps the deadline.
    With --again it builds on a run that has ended, so it waits like any other.
    """
    if not locks:
        return []
    others = (op for op in journal.in_flight() if not op.intent.is_same_write(asking) or _is_built_on(op, asking))
    ops = (confirm_from_later_writes(journal, op) for op in others)
    steps = [*(step for op in ops for step in op.steps), *journal.in_flight_under_other_keys()]
    return [step for step in steps if step.in_flight_until and step.lock in locks]


def _is_built_on(own_run: Op, asking: Intent) -> bool:
    return asking.again and not own_run.state.unfinished


def wait_until_settled(linear: Linear, in_flight: Sequence[Step], patience: float) -> None:
    """Return once none of the steps can still land."""
    clock = linear.clock
    give_up_at, pause = clock.time() + patience, _FIRST_PAUSE
    while in_flight := _not_yet_landed(linear, in_flight):
        now = clock.time()
        if now >= give_up_at:
            last = max(in_flight, key=lambda step: step.in_flight_until)
            message = f"An earlier write to {last.label} got no answer and may still land."
            raise LqlError(Fault.LOCKED, message, retry_after=int(last.in_flight_until - now) + 1)
        clock.sleep(max(min(pause, max(step.in_flight_until for step in in_flight) - now), 0))
        pause = min(pause * 2, _LONGEST_PAUSE)


def _not_yet_landed(linear: Linear, steps: Sequence[Step]) -> list[Step]:
    """A step that was sent again and finished is not read: its lost first request cannot be told from the second."""
    now = linear.clock.time()
    in_doubt = [step for step in steps if step.in_flight_until > now and step.state is State.UNKNOWN]
    found = zip(in_doubt, read_objects(linear, in_doubt), strict=True)
    # An object that is missing is gone, or of another workspace that has the same identifiers.
    read = [as_landed(step, node) or step for step, node in found if node or step.action is Action.CREATE]
    unread = [step for step in steps if step.state is not State.UNKNOWN]
    return [step for step in (*read, *unread) if step.in_flight_until > now]
