"""What a fresh read means for one unfinished step: it has landed, it can be sent, or it must be given up.

Nothing here reads or writes.
"""

from lql.errors import Fault, LqlError
from lql.model.fields import FieldValue, Snapshot
from lql.model.members import from_json
from lql.model.selections import Node
from lql.model.words import in_sentence
from lql.writes import hooks
from lql.writes.compare import markdown
from lql.writes.compare.fields import answered, judged, unmet
from lql.writes.steps import Action, State, Step, is_removed, newer_loss, view_line


def review(step: Step, node: Node | None, refusal: LqlError | None = None) -> Step:
    """Return the step finished, given up, or still unfinished and made right for the object as it is now.

    `refusal` is Linear's answer to the step, which stands unless the object shows that the step landed anyway.
    """
    creates = step.action is Action.CREATE
    if creates and step.after and is_removed(step.kind, node):
        return step.given_up(LqlError(Fault.CHANGED_SINCE, f"{step.label} was made, and has been deleted since."))
    if node and (conflict := voided(step, node)):
        return step.given_up(conflict)
    if (creates or step.only_observes or _may_have_run(step)) and (landed := as_landed(step, node)):
        return landed
    if step.is_cascade:  # Linear has left the object as it was
        return step._replace(after=step.before, state=State.DONE, error=None)
    if refusal and refusal.fault is Fault.ID_TAKEN and step.hooks.is_race:
        return _lost(step, None)
    if refusal:
        return step.given_up(refusal)
    if creates:
        return step
    if node is None:
        gone = LqlError(Fault.NO_SUCH_OBJECT, f"{step.label} no longer exists.")
        return judged(step, None) if step.action is Action.DELETE else step.given_up(gone)
    if _was_removed_since(step, node):
        message = f"{step.label} has been deleted since this write read it."
        return step.given_up(LqlError(Fault.CHANGED_SINCE, message, hint=_read_again(step)))
    try:
        check_expectations(step, node)
        step = _planned_again(step, step.kind.snapshot(node, step.want))
    except LqlError as conflict:
        return step.given_up(conflict)
    return as_landed(step, node) or step  # someone else may have done the same


def as_landed(step: Step, node: Node | None) -> Step | None:
    """Return the step as finished if the object shows its effect, and otherwise None."""
    if node is None:
        return _one_request_landed(judged(step, None)) if step.action is Action.DELETE else None
    if step.hooks.is_race and unmet(step, step.kind.snapshot(node, step.want)):
        return _lost(step, node)
    if step.action is not Action.CREATE:
        as_left = _as_the_step_left_it(step, step.kind.snapshot(node, step.want))
        if as_left is None:
            return None
        if body := step.edited_field:
            node = node | {body.key: as_left[body.name].value}
    return _one_request_landed(judged(step, node, read_back=True))


def still_stands(step: Step, node: Node | None) -> bool:
    """Whether the object shows the effect of a step that landed, whatever others have added since."""
    if step.action is Action.CREATE:
        return not is_removed(step.kind, node)
    return as_landed(step._replace(after=None), node) is not None and not (node and voided(step, node))


def _lost(step: Step, winner: Node | None) -> Step:
    """Its id is taken, so no request of the step can still land."""
    return step.hooks.lost_race(step, winner)._replace(unanswered=())


def voided(step: Step, node: Node) -> LqlError | None:
    """The error if a field that the step relied on says that it no longer stands, whether or not it has landed."""
    relied_on = hooks.of_fields(step.kind.fields[name] for name in step.provided)
    return next(filter(None, (each.voided(step, node) for each in relied_on)), None)


def as_found_later(step: Step, found: Snapshot) -> Step:
    """Settle a step of unknown outcome by what the next write to its object found there."""
    if as_left := _as_the_step_left_it(step, found):
        return _one_request_landed(
            answered(step, step.before | {name: as_left[name] for name in step.before.keys() & as_left}, read_back=True)
        )
    # The later write may have added the very same passage, which must not be taken for this one's.
    body = step.edited_field
    return step._replace(state=State.UNSENT) if body and found[body.name] == step.before[body.name] else step


def _as_the_step_left_it(step: Step, stored: Snapshot) -> Snapshot | None:
    """Return `stored` without what others have added to the edited text, or None if it does not show the step."""
    if step.erases:
        return None
    missed, body = unmet(step, stored), step.edited_field
    if not missed:
        return stored
    if body and body.name in missed and step.after is None and step.text_change().is_in(stored[body.name].value):
        # One mutation wrote the text and the other fields, so any of those that differ were changed afterwards.
        return stored | {name: _as_stored(step, name) for name in missed}
    return None


def _as_stored(step: Step, name: str) -> FieldValue:
    """The value that the field had once the step had landed."""
    field, wanted = step.kind.fields[name], step.want[name]
    return (
        wanted._replace(value=sorted(from_json(wanted.value).applied_to(step.before[name].value)))
        if field.is_many
        else wanted
    )


def _one_request_landed(step: Step) -> Step:
    """If it was sent twice, nothing says which request landed, so the later deadline stands."""
    return step._replace(unanswered=tuple(sorted(step.unanswered)[1:]))


def check_expectations(step: Step, node: Node) -> None:
    """Fail if a field that the caller's expectation tested has changed, unless the step itself may have changed it."""
    stored = step.kind.snapshot(node, step.provided)
    for name, relied_on in step.provided.items():
        has_changed = not step.kind.fields[name].still_is(relied_on.value, stored[name].value)
        if has_changed and not (name in step.want and _may_have_run(step)):
            message = f"{step.label}: {name} is now {in_sentence(stored[name].shown)}, so it is no longer as expected."
            raise LqlError(Fault.EXPECTATION_FAILED, message, hint=_read_again(step))


def _was_removed_since(step: Step, node: Node) -> bool:
    """A change to what is in the trash would be seen by nobody."""
    was_removed = step.before.get(step.kind.removal.flag or "")
    return step.action is Action.UPDATE and bool(was_removed and not was_removed.value) and is_removed(step.kind, node)


def _may_have_run(step: Step) -> bool:
    """Whether Linear may have run the step. One that was given up for a conflict may have been in doubt by then."""
    met_conflict = step.error is not None and step.error.fault is Fault.CHANGED_SINCE
    return step.state is State.UNKNOWN or step.after is not None or met_conflict


def _planned_again(step: Step, stored: Snapshot) -> Step:
    """Return the step as it would be planned on `stored`. Fails rather than overwrite someone else's change."""
    if unmet(step, stored) and (loss := newer_loss(step.kind, step.moves, step.before, stored)):
        raise LqlError(Fault.CHANGED_SINCE, f"{step.label} {loss}.", hint=_read_again(step))
    want = {name: _wanted_now(step, name, stored) for name in step.want}
    if step.after is not None:  # part of it is in Linear, and undo needs the values from before that
        return step._replace(want=want)
    body = step.edited_field
    own = step.want.keys() - {body and body.name} if _may_have_run(step) else ()
    before = {name: value if name in own else stored.get(name, value) for name, value in step.before.items()}
    return step._replace(want=want, before=before)


def _wanted_now(step: Step, name: str, stored: Snapshot) -> FieldValue:
    field, wanted, now = step.kind.fields[name], step.want[name], stored[name].value
    if field.is_adjustment(wanted.value):
        return wanted._replace(value=field.rebased(wanted.value, now))
    if not _differs(step.before, stored, name) or (step.after and not _differs(step.after, stored, name)):
        return wanted
    if step.edit and field is step.kind.body and _is_safe_to_redo(step, now):
        try:
            text = step.edit(now)
        except LqlError as mismatch:
            raise _changed_since(step, name, stored) from mismatch
        return FieldValue(text, text)
    if name in unmet(step, stored):
        raise _changed_since(step, name, stored)
    return wanted


def _is_safe_to_redo(step: Step, text: str) -> bool:
    """An edit that may have run is not made again on a text that could hold it in other words."""
    from lql.writes.compare.text_change import Presence

    if not _may_have_run(step):
        return True
    change = step.text_change()
    return step.after is None and change.presence_in(text) is Presence.NONE and not change.was_rewritten_as(text)


def _differs(known: Snapshot, stored: Snapshot, name: str) -> bool:
    return name in known and bool(known[name].value != stored[name].value)


def _changed_since(step: Step, name: str, stored: Snapshot) -> LqlError:
    message = f"The {name} of {step.label} is neither what it was before this write nor what the write sets."
    error = LqlError(Fault.CHANGED_SINCE, message, hint=_read_again(step))
    if step.kind.fields[name] is step.kind.body:
        error.details["diff"] = markdown.diff(step.before[name].value, stored[name].value)
    return error


def _read_again(step: Step) -> str:
    return f"Nothing was resent. Read it again: {view_line(step)}"
