"""What a write that never got to read would act on or overwrite, and its caller cannot have seen.

The journal knows nothing of other machines. Linear says when an object last changed, and in what only where
its kind has a history.
"""

from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING

from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model import dates
from lql.model.kinds import kind_named
from lql.model.selections import Nested
from lql.writes.journal import Op
from lql.writes.steps import Action, Step, newer_loss, overwritten

if TYPE_CHECKING:
    from lql.model.history import Event


def is_after(op: Op, moment: str) -> bool:
    return _seconds(moment) > op.asked_at


def _seconds(moment: str) -> float:
    return dates.local(moment).timestamp()


def changes(linear: Linear, op: Op, planned: Sequence[Step], own_earlier: Sequence[Step]) -> Iterator[str]:
    """Yield each as a clause. `own_earlier` are the steps of its agent's earlier lines that have landed since."""
    if any(step.hooks.is_race for step in planned):  # it takes whatever is free, and judges the holder itself
        return
    to_send = [step for step in planned if step.state.unfinished and (step.is_cascade or not step.only_observes)]
    yield from _newer_posts(linear, op, to_send, {step.uuid for step in own_earlier})
    acting = [step for step in to_send if step.action is not Action.CREATE]
    stamps = [One(step.kind, step.uuid, ("id createdAt updatedAt",)) for step in acting]
    linear.read(*stamps)
    traced: list[tuple[Step, list[str], One]] = []
    for step, node in zip(acting, (stamp.node for stamp in stamps), strict=True):
        name = f"the {step.kind_name} {step.label}" if step.kind.attached else step.label
        if node is None or not (is_after(op, node["updatedAt"]) or is_after(op, node["createdAt"])):
            continue
        if is_after(op, node["createdAt"]):
            yield f"{name} has been made"
        elif step.action is not Action.UPDATE:
            yield f"{name} has changed"
        elif newer_loss(step.kind, step.moves, {}, step.before):
            yield f"{name} has changed, perhaps in something that this write would drop"
        fields = [field for field in step.want if not any(_has_set(other, step, field) for other in own_earlier)]
        age = op.asked_at - _seconds(node["createdAt"])
        in_history = [field for field in fields if step.hooks.has_history_of(field, age)]
        for field in (field for field in fields if field not in in_history and _loses_a_value(step, field)):
            yield f"{name} has changed, perhaps in the {field} that this write replaces"
        if in_history and (history := step.hooks.read_history(step)):
            traced.append((step, in_history, history))
    linear.read(*(read for _, _, read in traced))
    for step, fields, read in traced:
        for event in step.hooks.events_since(read.require(), op.asked_at):
            if event.field in fields and _is_reversed_by(step, event):
                yield f"{event.by or 'someone'} has set the {event.field} of {step.label}"


def _newer_posts(linear: Linear, op: Op, steps: Sequence[Step], own: Container[str]) -> Iterator[str]:
    """A create with a `before` sets those fields of its owner, as a post does a health. So may a newer one have."""
    for step in (step for step in steps if step.action is Action.CREATE):
        if changed := [name for name, old in step.before.items() if step.want.get(name, old) != old]:
            reference = step.kind.reference(step.kind.owners[0])
            newest = Nested(step.kind.plural, ("id createdAt",), 1, sample_as="newest")
            owner = One(kind_named(reference.names.name), step.want[reference.name].value, ("id", newest))
            linear.read(owner)
            if any(
                is_after(op, each["createdAt"]) and each["id"] not in own
                for each in owner.require()[newest.key]["nodes"]
            ):
                yield f"a newer {step.kind_name.replace('_', ' ')} has set the {changed[0]} of {step.subject}"


def _has_set(earlier: Step, step: Step, name: str) -> bool:
    """Whether the value that `step` replaces is that step's own doing. A text that it only added to is not."""
    if earlier.uuid != step.uuid or name not in (after := earlier.after or {}):
        return False
    is_text = step.kind.fields[name].is_long_text
    is_set = name in overwritten(earlier) if is_text else earlier.before.get(name) != after[name]
    return is_set and after[name].value == step.before[name].value


def _loses_a_value(step: Step, name: str) -> bool:
    if step.kind.fields[name].is_many:
        return not set(step.before[name].shown) <= set(step.want[name].shown)
    return name in overwritten(step) and step.before[name].value != step.want[name].value


def _is_reversed_by(step: Step, event: "Event") -> bool:
    old, new = step.before[event.field], step.want[event.field]
    if step.kind.fields[event.field].is_many:
        return not (set(old.shown) ^ set(new.shown)).isdisjoint([*(event.before or ()), *(event.after or ())])
    return bool(old.value != new.value)
