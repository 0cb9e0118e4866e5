"""A word such as `last` means the newest object that its caller knows of.

If that one is not in Linear, as after a failure, an undo or a delete, the word finds the one before.
"""

from collections.abc import Iterator

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.model import dates
from lql.model.command import AGAIN
from lql.writes.history import recent_since
from lql.writes.journal import Journal, Op
from lql.writes.lifecycle import Request
from lql.writes.send.queries import read_objects
from lql.writes.steps import Action, Plan, Step


def fell_to_older(linear: Linear, journal: Journal, request: Request, plan: Plan) -> LqlError | None:
    """Return the error if the plan would edit or delete what was picked only because a newer one is missing."""
    intent = request.intent
    picked = next((step for step in plan.steps if step.action in (Action.UPDATE, Action.DELETE)), None)
    if intent.again or picked is None or not picked.kind.owners or not (picked.want or picked.erases):
        return None
    recent = journal.find(agent=intent.agent, since=recent_since(linear, request))
    own = sorted((op for op in recent if op.intent.agent == intent.agent), key=lambda op: -op.at)
    for op in own:
        if any(step.uuid == picked.uuid and step.wrote for step in op.steps):
            break  # the agent has made or changed that one since
        if _lost_a_newer(linear, op, picked, intent.picked):
            name = picked.kind_name
            message = f"The newer {name} of op {op.id} is not in Linear, so this would change an older one."
            hint = f"If that one is meant, give its id, {picked.uuid}, or add {AGAIN.flag}. See: lql log {op.id}"
            return LqlError(Fault.CHANGED_SINCE, f"{message} Nothing was written.", hint=hint)
    return None


def _lost_a_newer(linear: Linear, op: Op, picked: Step, made_at: str) -> bool:
    owners, is_later = set(_owners(picked)), op.at > dates.local(made_at).timestamp()
    if not op.steps:
        names_owner = not owners.isdisjoint(map(str.casefold, op.intent.argv))
        return is_later and names_owner and op.facts.get("would_add") == picked.kind_name
    beside = (step for step in op.steps if step.kind is picked.kind and not owners.isdisjoint(_owners(step)))
    newer = [step for step in beside if (is_later if step.action is Action.CREATE else op.intent.picked > made_at)]
    return None in read_objects(linear, newer)


def _owners(step: Step) -> Iterator[str]:
    """The UUID and the name of what the step's object is on."""
    for values in (step.want, step.before, step.after or {}):
        yield from (str(each).casefold() for name in step.kind.owners for each in values.get(name, ()) if each)
