"""Does Linear hold what a step asked for?"""

import time
from collections.abc import Iterable

from lql.errors import Fault, LqlError
from lql.model.fields import Field, FieldValue, Markdown, Node, Snapshot
from lql.model.results import Json
from lql.model.words import in_sentence
from lql.writes.compare import markdown
from lql.writes.steps import Action, State, Step


def already_so(field: Field, wanted: Json, stored: Json) -> bool:
    """Whether writing the value is sure to change nothing, so that the write may be skipped."""
    if isinstance(field, Markdown) and field.is_rewritten:
        return markdown.same_rendering(wanted, stored)
    return field.agrees(wanted, stored)


def _met(field: Field, wanted: Json, stored: Json, prior: FieldValue | None) -> bool:
    if not isinstance(field, Markdown):
        return field.agrees(wanted, stored)
    if prior is None or prior.value != stored:
        return markdown.same_words(wanted, stored)
    # The text did not change at all, so a change of formatting alone may have been ignored.
    return markdown.same_formatting(wanted, stored)


def unmet(step: Step, held: Snapshot) -> list[str]:
    """The fields that differ from what the step wants."""
    fields = step.kind.fields
    return [
        name
        for name, want in step.want.items()
        if not _met(fields[name], want.value, held[name].value, step.before.get(name))
    ]


def judged(step: Step, node: Node | None, *, read_back: bool = False) -> Step:
    """The step with Linear's answer in it. `node` is None when the object is gone, as a delete wants.

    `read_back` says that the node is not the mutation's own payload, so it may show other people's work too.
    """
    step = step._replace(seen_at=time.time())
    if node is None:
        return step._replace(after={}, state=State.DONE, error=None)
    kind = step.kind
    after = kind.snapshot(node, step.want)
    if read_back:
        after |= _untouched_fields(step)
    step = step._replace(after=after, uuid=node["id"], label=str(kind.label.shown(node)), url=node.get("url"))
    if missed := unmet(step, after):
        message = f"Linear reported success, but {'; '.join(_miss(step, name, after) for name in missed)}."
        return step.failing(LqlError(Fault.NOT_STORED, message, fields=missed), State.UNVERIFIED)
    return step._replace(state=State.DONE, error=None)


def witnessed(step: Step, snapshots: Iterable[Snapshot]) -> Step | None:
    """The step as done, if the first of those snapshots that covers its fields shows what it wanted."""
    held = next((snapshot for snapshot in snapshots if step.want.keys() <= snapshot.keys()), None)
    if held is None or unmet(step, held):
        return None
    after = {name: held.get(name, before) for name, before in step.before.items()} | _untouched_fields(step)
    return step._replace(after=after, state=State.DONE, error=None)


def _untouched_fields(step: Step) -> Snapshot:
    """The fields that the step cannot have changed, as last known. Its receipt must not claim them, nor undo revert."""
    written = step.kind.linked if step.only_observes else list(step.want)
    reached = {*written, *(name for cause in written for name in step.kind.fields[cause].affects)}
    known = step.after if step.action is Action.CREATE else step.before
    return {name: held for name, held in (known or {}).items() if name not in reached}


def _miss(step: Step, name: str, after: Snapshot) -> str:
    if isinstance(step.kind.fields[name], Markdown):
        return f"the stored {name} is not the text that was sent"
    return f"{name} is {in_sentence(after[name].shown)}, not {in_sentence(step.want[name].shown)}"


def spoken(shown: Json) -> str:
    return in_sentence(shown)
