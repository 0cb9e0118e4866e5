"""Deleting what an all-or-nothing plan had made, once one of its steps is refused."""

from collections.abc import Mapping

from lql.errors import LqlError
from lql.linear.client import Linear
from lql.writes.send.sender import Record, Sender
from lql.writes.steps import Action, Plan, State, Step, removing


def take_back(linear: Linear, sent: Sender, record: Record) -> list[Step]:
    """Return the plan's steps, with those whose object has been deleted again marked as failed."""
    error = next((step.error for step in sent.steps if step.state is State.FAILED and step.error), None)
    made = [step for step in reversed(sent.steps) if step.action is Action.CREATE and step.state.committed]
    if error is None or not made:
        return sent.steps

    def record_after_the_plan(deletes: Mapping[int, Step]) -> None:
        record(dict(enumerate(sent.steps)) | {len(sent.steps) + at: step for at, step in deletes.items()})

    deletes = [removing(step.kind, sent.nodes[step.uuid], step.uuid) for step in made]
    deleting = Sender(linear, Plan(deletes), record_after_the_plan, is_fresh=True)
    deleting.send_all()
    gone = {step.uuid for step in deleting.steps if step.state is State.DONE}
    _say_what_is_left(error, [step for step in made if step.uuid not in gone])
    return [step.failing(error) if step.uuid in gone else step for step in sent.steps]


def _say_what_is_left(error: LqlError, left: list[Step]) -> None:
    names = ", ".join(f"{step.kind_name} {step.label}" for step in left)
    fate = f"Left behind: {names}" if left else "What was made has been deleted"
    error.message = f"{error.message.rstrip('.')}. {fate}."
