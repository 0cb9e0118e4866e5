"""Refusing to retry a failed write once something newer has taken its place.

The prior values do not show that for a create, an edit or a removal, for a field that was changed and put back, or for
a write that never had a plan.
"""

from collections.abc import Sequence
from itertools import starmap

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.model.results import Json
from lql.writes import repeats
from lql.writes.journal import Journal, Op
from lql.writes.send import unseen
from lql.writes.steps import NAMING, Action, Step, overwritten


def find_newer_write(linear: Linear, journal: Journal, op: Op, planned: Sequence[Step]) -> LqlError | None:
    """Return the reason why a retry of `op` must not send those steps, if there is one."""
    since = journal.find(since=op.asked_at) if planned else []
    later: dict[str, list[tuple[int, Step]]] = {}
    for number, step in ((other.id, step) for other in since if other.id > op.id for step in other.steps):
        later.setdefault(_what_it_writes(step), []).append((number, step))
    pairs = ((step, *write) for step in planned for write in later.get(_what_it_writes(step), ()))
    reasons = filter(None, starmap(_clash, pairs))
    own_earlier = (other for other in since if other.id < op.id and other.intent.agent == op.intent.agent)
    landed = [step for other in own_earlier for step in other.steps if step.wrote]
    # The prior values of a planned removal do not show that someone has begun to work on its object.
    touched = unseen.changes(linear, op, [step for step in planned if step.removes or not op.steps], landed)
    reason = next(reasons, None) or next(touched, None)
    return overtaken(op, reason) if reason else None


def overtaken(op: Op, reason: str) -> LqlError:
    hint = f"Nothing was sent. If the write is still wanted, run its command again; to see it: lql log {op.id}"
    return LqlError(Fault.CHANGED_SINCE, f"Since op {op.id} failed, {reason}.", hint=hint)


def _what_it_writes(step: Step) -> str:
    return step.subject if step.action is Action.CREATE else step.uuid


def _clash(step: Step, number: int, other: Step) -> str | None:
    if not other.wrote or other.kind is not step.kind:
        return None
    if step.action is other.action is Action.CREATE:
        is_same = _names(step) and _names(step) == _names(other) and step.subject == other.subject
        return f"op {number} has made the same {step.kind_name}: {other.label}" if is_same else None
    if repeats.is_same_edit(step, other):
        return f"op {number} has made the same edit to {step.label}"
    set_too = [name for name in overwritten(step) if name in other.want and other.uuid == step.uuid]
    fields = [name for name in set_too if other.want[name].value != step.want[name].value]
    return f"op {number} has set the {fields[0]} of {step.label}" if fields else None


def _names(step: Step) -> list[Json]:
    return [step.want[name].value for name in NAMING if name in step.want]
