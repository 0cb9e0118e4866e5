"""Has something newer taken the place of a failed write?

Prior values tell that of a planned change. A create has none, nor has a write that failed before it could read.
"""

from collections.abc import Iterator, Sequence

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model import dates
from lql.model.fields import Markdown
from lql.model.results import Json
from lql.writes.journal import Journal, Op
from lql.writes.steps import Action, Step

_NAMING = ("title", "name", "body")


def overtaken(linear: Linear, journal: Journal, op: Op, planned: Sequence[Step]) -> LqlError | None:
    """Why a retry of `op` must not send those steps."""
    since = journal.find(since=op.at) if planned else []
    later = [(other.id, step) for other in since if other.id > op.id for step in other.steps]
    reasons = (reason for step in planned for number, other in later if (reason := _clash(step, number, other)))
    if reason := next(reasons, None) or next(_texts_touched(linear, op, planned), None):
        hint = f"Nothing was sent. If the write is still wanted, run its command again; to see it: lql log {op.id}"
        return LqlError(Fault.CHANGED_SINCE, f"Since op {op.id} failed, {reason}.", hint=hint)
    return None


def _clash(step: Step, number: int, other: Step) -> str | None:
    if not other.wrote or other.kind is not step.kind:
        return None
    if step.action is other.action is Action.CREATE:
        is_twin = _names(step) and _names(step) == _names(other) and step.subject == other.subject
        return f"op {number} has made the same {step.kind_name}: {other.label}" if is_twin else None
    fields = [name for name in _overwritten(step) if name in other.want] if other.uuid == step.uuid else []
    return f"op {number} has set the {fields[0]} of {step.label}" if fields else None


def _names(step: Step) -> list[Json]:
    return [step.want[name].value for name in _NAMING if name in step.want]


def _overwritten(step: Step) -> list[str]:
    """The fields whose present value the step would replace. Adding to a text or adjusting a set replaces none."""

    def only_adds(name: str, wanted: Json) -> bool:
        is_text = isinstance(step.kind.fields[name], Markdown)
        return step.before[name].value in wanted if is_text else isinstance(wanted, dict)

    wants = step.want.items() if step.action is Action.UPDATE else ()
    return [name for name, held in wants if not only_adds(name, held.value)]


def _texts_touched(linear: Linear, op: Op, planned: Sequence[Step]) -> Iterator[str]:
    """The journal knows nothing of other machines, and Linear says only that an object changed, not in what."""
    replacing = [step for step in planned if step.kind.body and step.kind.body.name in _overwritten(step)]
    stamps = [One(step.kind, step.uuid, ("id updatedAt",)) for step in replacing]
    linear.read(*stamps)
    for step, stamp in zip(replacing, stamps, strict=True):
        if dates.local(stamp.require()["updatedAt"]).timestamp() > op.at:
            yield f"{step.label} has changed, perhaps in the text that this write replaces"
