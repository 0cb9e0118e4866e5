"""Whether a fresh plan does what a recorded write did, however the two lines were spelt."""

from collections.abc import Hashable, Iterator, Sequence

from lql.errors import LqlError
from lql.writes.steps import Action, State, Step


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
        if _adds(step) or step.state is not State.DONE
    )


def additions_repeated(planned: Sequence[Step], recorded: Sequence[Step]) -> Iterator[Step]:
    """Yield the recorded creates and edits that the plan would make a second time."""
    earlier = _by_target(recorded)
    for target, step in _by_target(planned).items():
        if target in earlier and (step.action is Action.CREATE or is_same_edit(step, earlier[target])):
            yield earlier[target]


def is_same_edit(planned: Step, recorded: Step) -> bool:
    """Whether the planned edit, made to the text that the recorded one started from, gives the same result."""
    body = recorded.edited_field
    if not (planned.edit and body and planned.uuid == recorded.uuid):
        return False
    try:
        return bool(planned.edit(recorded.before[body.name].value) == recorded.want[body.name].value)
    except LqlError:
        return False


def _adds(step: Step) -> bool:
    return step.action is Action.CREATE or step.edit is not None


def _includes(recorded: Step, planned: Step) -> bool:
    if planned.action is Action.CREATE:
        return True
    edited = planned.edited_field.name if planned.edit and planned.edited_field else None
    return all(
        is_same_edit(planned, recorded) if name == edited else recorded.want.get(name) == wanted
        for name, wanted in planned.want.items()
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
