"""The rules of a write: from the earlier record and the fresh read, whether to send, finish, repeat or refuse.

Nothing here reads or writes. `Writer` gathers the facts and carries the decision out.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.command import AGAIN
from lql.model.words import some_of
from lql.writes import repeats
from lql.writes.journal import Intent, Op
from lql.writes.repeats import First
from lql.writes.steps import Action, Plan, State, Step, also_changed, by_subject, overall

_MAY_BE_OWN_DOING = (
    Fault.EXPECTATION_FAILED,
    Fault.TEXT_MISMATCH,
    Fault.CHANGED_SINCE,
    Fault.NOT_CLAIMED,
    Fault.NO_SUCH_OBJECT,
    Fault.UNKNOWN_NAME,
)
"""What a line meets when its own earlier run has already claimed, edited, renamed or deleted the object."""

_MOST_NAMED = 5


class Request(NamedTuple):
    """What the caller asks for.

    retrying  the write that `lql retry` names.
    undoes    the number of the write that `lql undo` names.
    """

    intent: Intent
    retrying: Op | None = None
    undoes: int | None = None


class History(NamedTuple):
    """The earlier record.

    last_run         the newest write of the same line by the same agent.
    was_interrupted  some of that write may be in Linear, and its caller has had no receipt for all of it.
    others           the agent's interrupted writes of other lines.
    undo             the earlier undo of the write that the line undoes.
    firsts           what the fresh plan would repeat of the agent's recent writes, and still stands. Newest first.
    """

    last_run: Op | None = None
    was_interrupted: bool = False
    others: Sequence[Op] = ()
    undo: Op | None = None
    firsts: Sequence[First] = ()


class Send(NamedTuple):
    """Send a plan. It is recorded under the number of the write that it `continues`; one that it `replaces` ends."""

    plan: Plan
    continues: Op | None = None
    replaces: Op | None = None
    warning: str | None = None


class Finish(NamedTuple):
    """Send what is missing of a recorded write. Each of those steps is checked against a fresh read first."""

    op: Op


class Confirm(NamedTuple):
    """All of a recorded write has landed: check that it stands, and give its receipt."""

    op: Op


class Repeat(NamedTuple):
    """A write whose caller has had its receipt has done it all. Give that receipt again, marked as a repeat."""

    op: Op


class Refuse(NamedTuple):
    """Send nothing. `op` is the earlier write that stands in the way, if it is one."""

    error: LqlError
    op: Op | None = None


class Need(Enum):
    PLAN = auto()
    """The record alone does not decide: read, plan, and ask again."""


Decision = Send | Finish | Confirm | Repeat | Refuse


def decide(request: Request, history: History, fresh: Plan | LqlError | None = None) -> Decision | Need:
    """Decide what a line does. `fresh` is the plan from a new read or the planner's error, and None before either."""
    last = history.last_run
    if request.retrying and (request.retrying.steps or request.retrying.is_withdrawn):
        return _retry(request.retrying, last)
    if request.retrying and last and last.steps:  # it failed before it had a plan, and its line has been run since
        return _retry(last, last)
    if (undo := history.undo) and not request.intent.again:
        return Repeat(undo) if undo.state is State.DONE and (undo.reported or not undo.wrote) else _resume(undo)
    if fresh is None:
        return Need.PLAN
    others = [op for op in history.others if _is_carried_on(op, request)]
    if last and not _is_carried_on(last, request):
        history = history._replace(was_interrupted=False)
    if last and isinstance(fresh, LqlError) and last.intent.file not in ("", request.intent.file):
        history = history._replace(was_interrupted=False)  # its steps may hold an edit that has left the file
    if last and history.was_interrupted and _must_keep_its_steps(last, fresh):
        return _resume(_with_items_planned_again(last, fresh))
    if whole := next((first for first in history.firsts if first.repeat is None), None):
        return Repeat(whole.op)
    if isinstance(fresh, LqlError):
        own = last if history.was_interrupted else _with_same_words(request.intent, others)
        return _resume(own) if own and fresh.fault in _MAY_BE_OWN_DOING else Refuse(fresh)
    if repeats.additions(fresh) and (duplicate := _find_unconfirmed_duplicate(fresh, others)):
        return duplicate
    if fresh.taken:
        return Refuse(fresh.taken)
    return _without_repeats(history, fresh) if history.firsts else _send(history, fresh)


def _is_carried_on(interrupted: Op, request: Request) -> bool:
    """--again passes over a write that has ended. It finishes one that has not, or that asked for a second itself."""
    return not request.intent.again or interrupted.intent.again or interrupted.state.unfinished


def _must_keep_its_steps(interrupted: Op, fresh: Plan | LqlError) -> bool:
    """Whether a fresh plan could do a second time what the interrupted run did, or do it to something else."""
    adds = any(step.adds for step in interrupted.steps)
    if isinstance(fresh, LqlError):  # a plan file with faults is no longer the one that was run
        return adds and fresh.fault is not Fault.INVALID_PLAN
    if fresh.remembers:
        return False
    if adds or repeats.additions(fresh):
        return True
    return _replaces_text_again(interrupted, fresh) or repeats.names_other_objects(fresh, interrupted)


def _without_repeats(history: History, plan: Plan) -> Repeat | Send:
    """Leave out each addition that stands. If one write made them all and nothing else is left, it is repeated."""
    newest = list({(each.repeat.uuid, each.shifted): each for each in reversed(history.firsts) if each.repeat}.values())
    rest, op = repeats.left_out(plan, newest), newest[0].op
    uuids, subjects = {step.uuid for step in rest.steps}, {first.steps[0].subject for first in newest}
    shown = [step for step in op.steps if step.subject in subjects and (step.kind.attached or step.uuid in uuids)]
    is_all = len(by_subject(rest.steps)) == len(subjects) and all(first.op is op for first in newest)
    if is_all and op.state is overall(rest.steps) is State.DONE:
        return Repeat(op._replace(steps=shown))
    ops = ", ".join(map(str, sorted({first.op.id for first in newest})))
    named = some_of(dict.fromkeys(map(repeats.in_words, newest)), _MOST_NAMED)
    warning = f"op {ops} has already done part of this, which is left out: {named}; {AGAIN.flag} does it a second time"
    adds_more = bool(repeats.additions(rest))
    return _send(history, rest if adds_more else rest._replace(upload=None))._replace(warning=warning)


def _replaces_text_again(first_run: Op, plan: Plan) -> bool:
    """Whether a text that the first run stored would be stored again, over what others have written since."""
    stored = {step.uuid: step.want for step in first_run.steps if step.edited_field and step.state is State.DONE}
    texts = ((step, step.edited_field.name) for step in plan.steps if step.edited_field and step.uuid in stored)
    return any(stored[step.uuid][name] == step.want[name] for step, name in texts)


def _resume(op: Op) -> Finish | Confirm:
    steps = [step.reopened() for step in op.steps]
    return Finish(op._replace(steps=steps)) if any(step.state.unfinished for step in steps) else Confirm(op)


def withdrawn(op: Op) -> LqlError:
    hint = f"If the write is wanted after all, run its command again; to see it: lql log {op.id}"
    return LqlError(Fault.CHANGED_SINCE, f"Op {op.id} was withdrawn by lql undo. Nothing was sent.", hint=hint)


def _retry(op: Op, last_run: Op | None) -> Decision:
    if op.is_withdrawn:
        return Refuse(withdrawn(op))
    if any(step.action is Action.RAW for step in op.steps):
        return Refuse(LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id} is a raw mutation, which is never sent again."))
    if op.state in (State.FAILED, State.UNVERIFIED) and last_run and last_run.id != op.id:
        message = f"The command of op {op.id} was run again, as op {last_run.id}."
        way_on = "log" if last_run.state in (State.FAILED, State.UNVERIFIED) else "retry"
        return Refuse(LqlError(Fault.NOT_REVERSIBLE, message, hint=f"lql {way_on} {last_run.id}"))
    if any(step.taken_back for step in op.steps):
        message = f"Op {op.id} failed, and what it had made was deleted."
        return Refuse(
            LqlError(Fault.NOT_REVERSIBLE, message, hint=f"Run its command again; to see it: lql log {op.id}")
        )
    return _resume(op)


def _items_to_plan_again(op: Op) -> set[str]:
    """The items of a batch that could not be planned or met a conflict, and so left nothing in Linear."""
    return {
        subject
        for subject, steps in by_subject(op.steps).items()
        if not any(step.wrote or step.state.unfinished for step in steps)
        and any(step.error and (not step.uuid or step.error.fault.type == "conflict") for step in steps)
    }


def _with_items_planned_again(op: Op, fresh: Plan | LqlError) -> Op:
    """Give those items the steps of the fresh plan. The other items keep theirs, so nothing is added twice."""
    again = _items_to_plan_again(op)
    if isinstance(fresh, LqlError) or fresh.upload or not again:
        return op
    planned = by_subject(fresh.steps).values()
    by_name = {name.casefold(): steps for steps in planned for step in steps for name in (step.subject, step.uuid)}
    items = by_subject(op.steps).items()
    chosen = (by_name.get(subject.casefold(), steps) if subject in again else steps for subject, steps in items)
    return op._replace(steps=[step for steps in chosen for step in steps])


def _with_same_words(intent: Intent, ops: Sequence[Op]) -> Op | None:
    """The write whose line has the same words, though it ran in another folder or had them in another order."""
    words = sorted(map(str.casefold, intent.argv))
    same = (op for op in ops if sorted(map(str.casefold, op.intent.argv)) == words)
    return next((op for op in same if op.intent.content == intent.content), None)


def _find_unconfirmed_duplicate(plan: Plan, interrupted: Sequence[Op]) -> Decision | None:
    """Finish an interrupted write that does the same under another spelling. Refuse to repeat only a part of one."""
    for op in interrupted:
        if repeats.is_same_write(plan.steps, op.steps):
            return _resume(op)
        repeated = repeats.additions_repeated(plan.steps, op.steps)
        if step := next((step for step in repeated if step.wrote or step.state is State.UNKNOWN), None):
            return Refuse(_would_repeat(op, step), op)
    return None


def _would_repeat(op: Op, step: Step) -> LqlError:
    what = (
        f"made this {step.kind_name}"
        if step.action is Action.CREATE
        else "moved this date"
        if step.shifts
        else "added this text"
    )
    done = "may have" if step.state is State.UNKNOWN else "has already"
    message = f"Op {op.id} did not finish, but {done} {what}: {step.subject}. Nothing was written."
    if op.state.unfinished:
        hint = f"Finish it, then write only what is still missing: lql retry {op.id}"
    else:
        hint = f"Leave out what it did. To see that: lql log {op.id}"
    return LqlError(Fault.ALREADY_EXISTS, message, hint=hint)


def _send(history: History, plan: Plan) -> Send:
    last = history.last_run
    if last is None:
        return Send(plan)
    if history.was_interrupted and (steps := _as_one_write(last, plan)):
        return Send(plan._replace(steps=steps), continues=last)
    plan = plan._replace(steps=_keeping_deadlines(last, plan.steps))
    if last.state is State.UNSENT and not last.wrote:
        return Send(plan, continues=last)
    return Send(plan, replaces=last if last.state.unfinished else None)


def _as_one_write(first_run: Op, plan: Plan) -> list[Step] | None:
    """Join what an interrupted run wrote to the fresh plan for the rest, so that both runs have one undo.

    Returns None if the fresh plan changes one of those objects again. Then each run keeps its own prior values.
    """
    written: dict[str, list[Step]] = {}
    for step in first_run.steps:
        if step.wrote:
            written.setdefault(step.uuid, []).append(step)
    sent_again = (step for step in plan.steps if step.uuid in written and step.state.unfinished)
    if any(step.action is not Action.CREATE and not step.only_observes for step in sent_again) or any(
        step.state is State.UNVERIFIED for step in first_run.steps
    ):
        return None
    uuid_by_subject = {steps[0].subject.casefold(): uuid for uuid, steps in written.items()}
    joined: list[Step] = []
    not_yet_joined = dict(written)
    for step in _keeping_deadlines(first_run, plan.steps):
        if step.error and step.error.fault in _MAY_BE_OWN_DOING and step.subject.casefold() in uuid_by_subject:
            # The item could not be planned, perhaps because it is done. Reopened, its steps are checked by a read.
            own = not_yet_joined.pop(uuid_by_subject[step.subject.casefold()], ())
            joined += [each._replace(state=State.UNSENT) for each in own]
        elif step.uuid in written and not (step.only_observes and step.state.unfinished):
            joined += [each._replace(subject=step.subject) for each in not_yet_joined.pop(step.uuid, ())]
        else:
            joined.append(step)
    # The fresh plan lacks the links that have landed, and so the look at what they changed.
    unseen = also_changed(step for step in first_run.steps if step.wrote) - {step.uuid for step in plan.steps}
    looks = [step for step in first_run.steps if step.uuid in unseen and step.only_observes and step.state.unfinished]
    return joined + [step for steps in not_yet_joined.values() for step in steps] + looks


def _keeping_deadlines(earlier: Op, steps: Sequence[Step]) -> list[Step]:
    """A request of the earlier run that may still land goes on holding its object."""
    deadlines = {step.uuid: step.unanswered for step in earlier.steps if step.unanswered}
    return [step._replace(unanswered=deadlines[step.uuid]) if step.uuid in deadlines else step for step in steps]
