"""The journal: listing writes, finishing one, and taking one back."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from heapq import merge
from itertools import islice
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.grammar import parser
from lql.issues import issue_targets
from lql.issues.git_branch import BRANCH, GitBranch
from lql.model import dates, values
from lql.model.command import AGENT, ALLOW_SECRET, DRY_RUN, GLOBAL_OPTIONS, Command, Risk
from lql.model.options import Option, Options
from lql.model.results import Result, Row, without_empty
from lql.objects import display, limits, mutate
from lql.objects.options import ALL, LIMIT
from lql.runtime import inputs
from lql.runtime.session import Session
from lql.writes import history, origin, receipts, undo
from lql.writes.journal import Op, Refusal
from lql.writes.steps import State
from lql.writes.writer import Outcome

OP = Option("op", values.count, "OP", "a write's number, from its receipt or lql log", aliases="id")
SUBJECT = Option("subject", values.name, "OP|ID", "a write's number, or what was written to", aliases="id op issue")
SINCE = Option("since", dates.after, "DATE", "from this day or moment on: 2h, today, 2027-01-31", aliases="after from")
BY_AGENT = AGENT.but(help="this agent's writes alone", aliases="by author")
_MOST_NAMED = 3


def recorded(
    session: Session, options: Options, *, about: str | None, agent: str | None, limit: int | None = None
) -> Iterator[Op]:
    """Newest first. With `about`, only the part of each that is about that object."""
    about = values.issue(about) if about and values.accepts(values.issue)(about) else about
    journal = session.writer.journal
    ops = journal.one_by_one(agent, _since(options), about, limit or -1)
    return journal.narrowed(ops, about) if about else ops


def _since(options: Options) -> float | None:
    period = options.get(SINCE)
    return period.start.timestamp() if period and period.start else None


def _log(session: Session, options: Options) -> Result:
    subject = options.get(SUBJECT)
    if subject and values.accepts(values.count)(subject):
        return _one(session, session.writer.journal.get(int(subject)))
    limit = limits.row_limit(session, options, session.settings.config.limit)
    ops = recorded(session, options, about=subject, agent=options.get(BY_AGENT), limit=limit and limit + 1)
    if subject and values.names_issue(subject):
        session.console.note(f"these are lql's own writes from here; for all its changes: lql history {subject}")
    refusals = session.writer.journal.refusals(options.get(BY_AGENT), _since(options))
    refusals = [each for each in refusals if not subject or subject.casefold() in map(str.casefold, _named_in(each))]
    both: list[Iterable[Op | Refusal]] = [ops, refusals]
    newest = islice(merge(*both, key=lambda each: -each.at), limit and limit + 1)
    found = [_summary(session, each) if isinstance(each, Op) else _refused(session, each) for each in newest]
    rows = found[:limit]
    brief = [
        {name: value for name, value in row.items() if name != "undone_by"} | {"state": "undone"}
        if "undone_by" in row
        else row
        for row in rows
    ]
    return limits.table(session, "writes", rows, limits.total_of(found, limit))._replace(brief=brief)


def _minute(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")


def _heading(session: Session, op: Op) -> Row:
    undone = {"undone_by": op.facts["undone_by"]} if history.is_undone(session.writer.journal, op) else {}
    return {"op": op.id, "at": _minute(op.at), "agent": op.intent.agent, "state": op.state.value} | undone


def _named_in(refusal: Refusal) -> list[str]:
    """It may have been refused before it had a plan, so only its words say which issues it was about."""
    return list(dict.fromkeys(word for word in refusal.argv if word.isupper() and values.names_issue(word)))


def _refused(session: Session, refusal: Refusal) -> Row:
    return {
        "op": None,
        "at": _minute(refusal.at),
        "agent": refusal.agent,
        "state": "refused",
        "command": parser.recorded_name(refusal.argv, session.catalog),
        "id": _some_of(_named_in(refusal)),
        "changes": refusal.reason,
    }


def _some_of(ids: list[str]) -> str | None:
    return " ".join(ids[:_MOST_NAMED] + [f"+{len(ids) - _MOST_NAMED}"] * (len(ids) > _MOST_NAMED)) or None


def _receipts(session: Session, op: Op, *, predicted: bool = False) -> list[receipts.Receipt]:
    found = receipts.receipts(op.steps, predicted=predicted)
    return [each.in_words() for each in found] if display.is_for_reading(session) else found


def _summary(session: Session, op: Op) -> Row:
    found = _receipts(session, op)
    changes = list(dict.fromkeys(receipt.summary() for receipt in found))
    return _heading(session, op) | {
        "command": parser.recorded_name(op.intent.argv, session.catalog),
        "id": _some_of([receipt.id for receipt in found]),
        "changes": (changes[0] if len(changes) == 1 else "various" if changes else None) or None,
    }


def _one(session: Session, op: Op) -> Result:
    from shlex import join

    items = [
        {"id": each.id, "state": each.state.value, "changes": each.changes, "diff": each.diff}
        | {"error": each.error and each.error.message, "deleted_text": each.deleted_text}
        for each in _receipts(session, op, predicted=True)
    ]
    whole = _heading(session, op) | {"command": join(["lql", *op.intent.argv])}
    whole |= without_empty({"spared": op.facts.get("spared")})
    if len(items) == 1:
        return Result(whole | items[0], brief=without_empty(whole | items[0]))
    return Result(whole | {"items": items}, brief=without_empty(whole | {"items": list(map(without_empty, items))}))


def _retry(session: Session, options: Options) -> Result:
    op = session.writer.journal.get(options[OP])
    _refuse_as_another_agent(session, op)
    session.writer.take_over(op)
    if op.state is not State.DONE:
        origin.refuse_lost_settings(op.id, op.facts, Path(op.intent.cwd), session.settings.cwd)
    session.settings.adopt(Path(op.intent.cwd), op.intent.agent)
    if workspace := op.facts.get("pin"):
        session.workspace_check.require(workspace, f"the line of op {op.id}")
    # The recorded line takes this one's place, so that a failure keeps its text and can correct it.
    request = parser.recorded(op.intent.argv, session.catalog)
    if request.problem is None:
        session.options = Options([*request.options, *options.only(DRY_RUN, ALLOW_SECRET, *GLOBAL_OPTIONS)])
        session.request = request._replace(options=session.options, is_guess=False)
        inputs.settle(session)
    elif not op.steps or (op.state is not State.DONE and issue_targets.is_bulk(request.options)):
        raise LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id} cannot be run again: {request.problem.message}")
    if not op.steps:  # it failed before it had a plan
        return request.command.run(session, session.options)
    has_more_to_do = request.problem is None and not op.is_complete
    if session.command.before_retry and op.state is not State.DONE:
        session.command.before_retry(session)
    if has_more_to_do:
        GitBranch(session)  # raises before anything is sent if there is no repository
    outcome = session.writer.retry()
    if session.command.after_retry:
        session.command.after_retry(session, outcome)
    return _replay(session, outcome) if has_more_to_do and _is_as_written(outcome) else mutate.receipt(session, outcome)


def _refuse_as_another_agent(session: Session, op: Op) -> None:
    """A retry goes on under the name of the agent whose write it is."""
    fixed = session.host.fixed.get(AGENT.name)
    if fixed and op.intent.agent != fixed:
        message = f"Op {op.id} is another agent's, and this server writes only as {fixed}."
        hint = f"Leave it to that agent. To see it: lql log {op.id}"
        raise LqlError(Fault.NOT_AVAILABLE, message, hint=hint)


def _is_as_written(outcome: Outcome) -> bool:
    """All has landed, and nobody has added to its texts. `push` would take such an addition for part of its file."""
    for step in outcome.steps:
        body, node = step.edited_field, outcome.nodes.get(step.uuid)
        if step.state is not State.DONE:
            return False
        if body and not (node and step.after and body.stored(node) == step.after[body.name].value):
            return False
    return not outcome.dry_run


def _replay(session: Session, outcome: Outcome) -> Result:
    """Run the line's handler over the finished write, for what it does afterwards and for its own receipt."""
    session.writer.is_replaying = True
    try:
        return session.command.run(session, session.options)
    except LqlError:
        if session.writer.has_replayed or BRANCH in session.options:
            raise
    return mutate.receipt(session, outcome)  # what the line was planned from, such as its file, is no longer there


def _undo(session: Session, options: Options) -> Result:
    from lql.queue.resumed_claims import with_claims_resumed

    if SINCE in options and OP in options:
        raise display.conflict(SINCE, OP, "undo takes one write, or an agent's run")
    if SINCE in options:
        from lql.tool.undo_run import undo_run

        return undo_run(session, _since(options))
    if OP not in options:
        naming, trying = [AGENT.flag, "NAME"] * (AGENT not in options), [DRY_RUN.flag] * (DRY_RUN not in options)
        run = session.request.line(ending=[*naming, SINCE.flag, "12h", *trying])
        hint = f"For a whole run: {run}. For the number of one write: lql log"
        raise LqlError(Fault.MISSING_ARGUMENT, "Say which write, or since when.", param=OP.metavar, hint=hint)
    writer = session.writer
    op = writer.journal.get(options[OP])
    if writer.dry_run and (op.state.unfinished or (op.state is State.FAILED and not op.wrote)):
        message = f"Op {op.id} is unfinished: undo would withdraw it, and take back whatever has landed."
        raise LqlError(Fault.NOT_REVERSIBLE, message, hint=f"lql undo {op.id}")
    if op.state is not State.DONE and not writer.dry_run:
        op = writer.withdraw(op)
        if not op.wrote:
            return Result({"op": op.id, "withdrawn": True, "changes": []})
    reversible = undo.reversible_steps(op)
    locks = [step.lock for step in reversible if step.lock]
    for step in reversible:
        if unread := undo.never_read(step):
            session.console.warn(f"the {', '.join(unread)} of {step.label} could not be read then, so is not put back")
    outcome = writer.undo(op, lambda: undo.plan_undo(session.linear, writer.journal, op), locks)
    return mutate.undo_receipt(session, with_claims_resumed(session, outcome))


COMMANDS = (
    Command(
        "log",
        "List the writes made from this machine, newest first, or show one with its diff.",
        _log,
        ("lql log --agent worker --since 2h", "lql log PROD-42", "lql log 17"),
        (BY_AGENT, SINCE, LIMIT, ALL),
        positional=(SUBJECT,),
        offline=True,
    ),
    Command(
        "retry",
        "Finish a write that failed. It is safe to repeat: what landed is not sent again.",
        _retry,
        ("lql retry 17",),
        positional=(OP,),
        required=(OP,),
        risk=Risk.WRITE,
    ),
    Command(
        "undo",
        "Take a write back, unless those fields have changed since. A created issue goes to the trash, and an "
        "unfinished or failed write is withdrawn. With --since, take back all that an agent wrote.",
        _undo,
        ("lql undo 17", "lql undo --agent worker --since 12h --dry-run"),
        (
            SINCE.but(help="all of the agent's writes from then on: 12h, today"),
            AGENT.but(help="whose run it is", aliases="by author"),
        ),
        positional=(OP,),
        risk=Risk.DESTRUCTIVE,
        only_restores=True,
    ),
)
