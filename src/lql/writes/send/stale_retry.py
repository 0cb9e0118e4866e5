"""Refusing to retry a failed write once something newer has taken its place.

For most steps the prior values show that. They do not for a create, an edit, or a write that never had a plan.
"""

from collections.abc import Iterator, Sequence
from itertools import starmap

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model import dates
from lql.model.fields import Markdown
from lql.model.results import Json
from lql.writes import repeats
from lql.writes.journal import Journal, Op
from lql.writes.steps import NAMING, Action, Step


def find_newer_write(linear: Linear, journal: Journal, op: Op, planned: Sequence[Step]) -> LqlError | None:
    """Return the reason why a retry of `op` must not send those steps, if there is one."""
    since = journal.find(since=op.at) if planned else []
    later: dict[str, list[tuple[int, Step]]] = {}
    for number, step in ((other.id, step) for other in since if other.id > op.id for step in other.steps):
        later.setdefault(_what_it_writes(step), []).append((number, step))
    pairs = ((step, *write) for step in planned for write in later.get(_what_it_writes(step), ()))
    reasons = filter(None, starmap(_clash, pairs))
    touched = _unseen(linear, op, [] if op.steps else planned)
    reason = next(reasons, None) or next(touched, None)
    return overtaken(op, reason) if reason else None


def overtaken(op: Op, reason: str) -> LqlError:
    hint = f"Nothing was sent. If the write is still wanted, run its command again; to see it: lql log {op.id}"
    return LqlError(Fault.CHANGED_SINCE, f"Since op {op.id} failed, {reason}.", hint=hint)


def is_after(op: Op, moment: str) -> bool:
    return dates.local(moment).timestamp() > op.at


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
    fields = [name for name in _overwritten(step) if name in other.want] if other.uuid == step.uuid else []
    return f"op {number} has set the {fields[0]} of {step.label}" if fields else None


def _names(step: Step) -> list[Json]:
    return [step.want[name].value for name in NAMING if name in step.want]


def _overwritten(step: Step) -> list[str]:
    """The fields whose present value the step would replace. Adding to a text or adjusting a set replaces none."""

    def only_adds(name: str, wanted: Json) -> bool:
        field = step.kind.fields[name]
        return step.before[name].value in (wanted or "") if isinstance(field, Markdown) else field.is_adjustment(wanted)

    wants = step.want.items() if step.action is Action.UPDATE else ()
    return [name for name, wanted in wants if not only_adds(name, wanted.value)]


def _unseen(linear: Linear, op: Op, planned: Sequence[Step]) -> Iterator[str]:
    """What a write that never got to read would act on, and its caller cannot have seen.

    The journal knows nothing of other machines, and Linear says only that an object changed, not in what.
    """
    if any(step.hooks.is_race for step in planned):  # it takes whatever is free, and judges the holder itself
        return
    existing = (step for step in planned if step.state.unfinished and step.action is not Action.CREATE)
    acting = [step for step in existing if step.is_cascade or not step.only_observes]
    stamps = [One(step.kind, step.uuid, ("id createdAt updatedAt",)) for step in acting]
    linear.read(*stamps)
    for step, stamp in zip(acting, stamps, strict=True):
        name = f"the {step.kind_name} {step.label}" if step.kind.attached else step.label
        if stamp.node and is_after(op, stamp.node["createdAt"]):
            yield f"{name} has been made"
        elif stamp.node and is_after(op, stamp.node["updatedAt"]):
            if step.action is not Action.UPDATE:
                yield f"{name} has changed"
            elif step.kind.body and step.kind.body.name in _overwritten(step):
                yield f"{name} has changed, perhaps in the text that this write replaces"
