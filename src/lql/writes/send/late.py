"""Late is as fresh: a step that is sent after a wait, or by a later run, is judged as a new line would be.

`Sender` asks here before it sends anything that was not planned just now. What the step's own object says, such as
whether `--expect` or a claim still holds, is for `review`, whose read comes last.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Protocol

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.writes.send.queries import read_objects
from lql.writes.send.review import as_landed
from lql.writes.steps import Action, Step, view_line


class Guard(Protocol):
    def __call__(self, steps: Sequence[Step], *, is_late: bool = False) -> None:
        """Raise if the user's policy forbids the command or those steps. If late, by the files as they are now."""


NoLongerChosen = Callable[[Sequence[Step]], Container[str]]
"""Of the objects of those steps, the UUIDs of the ones that the line chose by a condition and would not choose now."""


def conflicts(
    linear: Linear, guard: Guard, no_longer_chosen: NoLongerChosen, to_send: Mapping[int, Step], plan: Sequence[Step]
) -> dict[int, LqlError]:
    """Return the error of each step that must not be sent, by its place. Raises if none of the plan may be."""
    from lql.writes.send import reach

    subjects = {step.subject for step in to_send.values()}
    own = [step for step in plan if step.subject in subjects]
    guard(own, is_late=True)
    linear.confirm_workspace()
    unchosen = _unchosen(linear, no_longer_chosen, own)
    stopped = {at: unchosen[step.subject] for at, step in to_send.items() if step.subject in unchosen}
    return reach.conflicts(linear, to_send, plan) | stopped


def _unchosen(linear: Linear, no_longer_chosen: NoLongerChosen, steps: Sequence[Step]) -> dict[str, LqlError]:
    """The error of each subject that no longer matches, unless this very write, or one like it, may be the cause."""
    begun = {step.subject for step in steps if step.after not in (None, step.before)}
    chosen = [s for s in steps if s.subject not in begun and s.action is not Action.CREATE and not s.is_cascade]
    uuids = no_longer_chosen(chosen)
    lapsed = [step for step in chosen if step.uuid in uuids]
    errors = {}
    for step, node in zip(lapsed, read_objects(linear, lapsed), strict=True):
        has_more_to_do = any(other.subject == step.subject and other.action is Action.CREATE for other in steps)
        if has_more_to_do or not as_landed(step, node):
            hint = f"Nothing was sent for it. Read it again: {view_line(step)}"
            errors[step.subject] = LqlError(Fault.CHANGED_SINCE, f"{step.label} no longer matches.", hint=hint)
    return errors
