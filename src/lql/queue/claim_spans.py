"""A run's steps on one issue as an undo should see them: the issue goes back to before each claim, never into one.

Taken back one by one, a release or a close would leave the issue started and assigned, with nobody holding it. So the
steps under one claim are restated as if the claim had changed nothing until the last of them.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lql.model import claims
from lql.model.claims import Event, Record
from lql.model.fields import FieldValue, Snapshot
from lql.model.selections import Node
from lql.queue.claim_hooks import record_in
from lql.writes.steps import Action, Step
from lql.writes.undo import changes_of

Written = Sequence[tuple[int, Step]]
"""A run's steps on one issue and its records, oldest first, each with its op."""
_NOBODY = FieldValue(None, None)


class Span(NamedTuple):
    """A claim, and the run's changes to the issue's state or assignee under it.

    is_inherited  a take-over has made what the claim had set its own to put back.
    """

    claim: Record
    written: list[tuple[int, Step]]
    is_inherited: bool


def spans(issue: Node, written: Written, all_records: Callable[[], list[Record]]) -> list[Span]:
    """A claim from before the run counts only if the run found the issue held, and it is so no more."""
    own = {op: record for op, step in written if (record := record_in(step))}
    found: dict[int, Span] = {}
    for op, step in written if claims.records(issue) else ():
        is_placing = op in own or changes_of(step, claims.HOLDING_FIELDS)
        if not (step.action is Action.UPDATE and step.after and step.seen_at and is_placing):
            continue
        is_earlier, known = _is_not_after(step, own.get(op)), claims.records(issue)
        known = known if is_earlier(known[0]) else all_records()
        claim = claims.latest(filter(is_earlier, known))
        if claim is None or claim.event is Event.RELEASE:
            continue
        was_held = (step.before["state"].value, step.before[claim.role].value) == (claim.held_in, claim.user["id"])
        is_held = claim == claims.standing(issue) and claims.is_under_way(claim, issue)
        if claim.number in found or op in own or (was_held and not is_held):
            span = found.setdefault(claim.number, Span(claim, [], _is_inherited(issue, claim, known)))
            span.written.append((op, step))
    return list(found.values())


def _is_inherited(issue: Node, claim: Record, known: Sequence[Record]) -> bool:
    """While another agent holds the issue, it still shows what this claim had set."""
    holder = claims.holder(issue)
    is_taken_over = any(each.follows == claim.number and each.event is Event.TAKE_OVER for each in known)
    return is_taken_over and (holder is None or holder.agent == claim.agent)


def _is_not_after(step: Step, own: Record | None) -> Callable[[Record], bool]:
    """Whether a record is the claim that the step's op made or released, or came before it."""
    if own is None:
        return lambda record: record.at <= step.updated_at
    return lambda record: record.number <= (own.follows if own.event is Event.RELEASE else own.number)


def restated(span: Span, states: dict[str, FieldValue]) -> Iterator[tuple[int, Step]]:
    """`states` has the one that the claim found, by its id."""
    for (op, step), following in zip_longest(span.written, (step for _, step in span.written[1:])):
        before, after = (_unclaimed(each, span.claim, states) for each in (step.before, step.after or {}))
        # Where someone else has moved the issue on, what the claim had set cannot go back, and is to be named.
        is_last = following.before["state"] != (step.after or {})["state"] if following else not span.is_inherited
        yield op, step._replace(before=before, after=step.after if is_last else after)


def _unclaimed(values: Snapshot, claim: Record, states: dict[str, FieldValue]) -> Snapshot:
    """The values without what the claim had set."""
    values = dict(values)
    if values["state"].value == claim.held_in:
        values["state"] = states.get(claim.state_id, values["state"])
    if values[claim.role].value == claim.user["id"] and not claim.was_assigned:
        values[claim.role] = _NOBODY
    return values
