"""Does Linear hold what a step asked for?"""

from lql.errors import Fault, FieldUnavailable, LqlError
from lql.model import clock
from lql.model.fields import Field, FieldValue, Snapshot
from lql.model.results import Json
from lql.model.selections import Node
from lql.model.words import in_sentence
from lql.writes.compare import markdown
from lql.writes.steps import Action, State, Step


def already_so(field: Field, wanted: Json, stored: Json) -> bool:
    """Whether writing the value is sure to change nothing, so that the write may be skipped."""
    if field.is_rewritten:
        return markdown.same_rendering(wanted, stored)
    return field.agrees(wanted, stored)


def _met(field: Field, wanted: Json, stored: Json, prior: FieldValue | None) -> bool:
    if not field.is_long_text:
        return field.agrees(wanted, stored)
    if prior is None or prior.value != stored:
        return markdown.same_words(wanted, stored)
    # The text did not change at all, so a change of formatting alone may have been ignored.
    return markdown.same_formatting(wanted, stored)


def unmet(step: Step, stored: Snapshot) -> list[str]:
    """The fields that differ from what the step wants."""
    fields = step.kind.fields
    return [
        name
        for name, want in step.want.items()
        if not _met(fields[name], want.value, stored[name].value, step.before.get(name))
    ]


def judged(step: Step, node: Node | None, *, read_back: bool = False) -> Step:
    """The step with Linear's answer in it. `node` is None when the object is gone, as a delete wants.

    `read_back` says that the node is not the mutation's own payload, so it may show other people's work too.
    """
    step = step._replace(seen_at=clock.current().time())
    if node is None:
        return step._replace(after={}, state=State.DONE, error=None)
    fields = step.kind.fields
    step = step._replace(uuid=node["id"], url=node.get("url"), updated_at=node.get("updatedAt") or "")
    try:
        step = step._replace(label=str(step.kind.label.shown(node)))
        want = {name: new._replace(value=fields[name].as_answered(new.value, node)) for name, new in step.want.items()}
        stored = step.kind.snapshot(node, want)
        if read_back and step.action is Action.CREATE:  # a link can only have come after it
            stored |= {name: want[name] for name in step.hooks.set_by_links(node) if name in want}
        return answered(step._replace(want=want), stored, read_back=read_back)
    except FieldUnavailable as reason:
        error = LqlError(Fault.NOT_STORED, f"The write was made, but cannot be checked. {reason.message}")
        return step._replace(after=step.before | step.want).failing(error, State.UNVERIFIED)


def answered(step: Step, after: Snapshot, *, read_back: bool) -> Step:
    """Return the step as done or unverified, given the values that its object had afterwards."""
    if read_back:
        after = after | _untouched_fields(step)
    step = step._replace(after=after)
    if missed := unmet(step, after):
        message = f"Linear reported success, but {'; '.join(_miss(step, name, after) for name in missed)}."
        return step.failing(LqlError(Fault.NOT_STORED, message, fields=missed), State.UNVERIFIED)
    return step._replace(state=State.DONE, error=None)


def _untouched_fields(step: Step) -> Snapshot:
    """The fields that the step cannot have changed, as last known. Its receipt must not claim them, nor undo revert."""
    written = list(step.want) or step.kind.linked
    reached = {*written, *(name for cause in written for name in step.kind.fields[cause].affects)}
    known = step.after if step.action is Action.CREATE else step.before
    return {name: stored for name, stored in (known or {}).items() if name not in reached}


def _miss(step: Step, name: str, after: Snapshot) -> str:
    if step.kind.fields[name].is_long_text:
        return f"the stored {name} is not the text that was sent"
    return f"{name} is {in_sentence(after[name].shown)}, not {in_sentence(step.want[name].shown)}"
