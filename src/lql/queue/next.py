"""`lql next`: the issue to work on."""

from collections.abc import Callable

from lql.issues import issue_selection
from lql.issues.git_branch import BRANCH, GitBranch
from lql.issues.issue_selection import SORT_OPTIONS, WHERE
from lql.issues.past_attempts import past
from lql.linear import names
from lql.model import claims, values
from lql.model.command import AGENT, FIELDS, Command, Risk
from lql.model.issue import ISSUE
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.model.selections import Selection, merged
from lql.objects import display, limits, selecting
from lql.objects.options import ALL, COMMENTS, COUNT, LIMIT, WITH, hidden
from lql.queue import attempts
from lql.queue.polling import Polls
from lql.queue.ranking import Queue, no_longer_free
from lql.runtime.session import Session
from lql.writes import receipts
from lql.writes.writer import Outcome

CLAIM = switch(
    "claim", "claim it, moving on if another agent is quicker; takes --lease and --branch", aliases="take"
).but(fails_now=no_longer_free)
WAIT = Option("wait", values.duration, "TIME", "if the queue is empty, wait so long for work", aliases="timeout")
_Handler = Callable[[Session, Options], Result]


def has_work(session: Session, options: Options) -> bool:
    """For a line that claims, an issue to put back is work too."""
    queue = _queue(session, options, ())
    return bool(queue.first(1) or (queue.left_started and not session.command.is_harmless))


def listed(session: Session, options: Options) -> Result:
    """The whole queue."""
    return _next(session, options.adding(ALL, True))


def _waiting(run: _Handler) -> _Handler:
    def is_empty(result: Result) -> bool:
        return "empty" in result.above or (isinstance(result.data, dict) and "empty" in result.data)

    def run_when_there_is_work(session: Session, options: Options) -> Result:
        polls = Polls(session.linear, options[WAIT]) if WAIT in options else None
        result = run(session, options)
        while polls and is_empty(result) and polls.until(lambda: has_work(session, options)):
            result = run(session, options)
        return result

    return run_when_there_is_work


def _next(session: Session, options: Options) -> Result:
    several = any(option in options for option in (LIMIT, ALL, COUNT))
    shown = display.columns(ISSUE, options, ISSUE.columns) if several else display.detail(ISSUE, options)
    read = [*shown.values(), ISSUE.fields["origin"]]
    queue = _queue(session, options, merged([*ISSUE.selection(read), *session.also_reads(ISSUE)]))
    limit = None if COUNT in options else limits.row_limit(session, options, 1)
    found = queue.first(limit and limit + several)  # in a list, one more shows that it is cut
    rows = [display.row(issue, shown) for issue in found[:limit]]
    if not several:
        if rows and FIELDS not in options:
            rows[0] |= past(session.linear, found[0])
        return display.viewed(session, options, ISSUE, rows)._replace(source=found) if rows else _empty(queue)
    rows = rows if FIELDS in options else display.with_origins(ISSUE, rows, found)
    above = {} if rows else {"empty": queue.why_empty()}
    if COUNT in options:
        return Result({"count": len(rows)}, above=above)
    return limits.table(session, "issues", rows, limits.total_of(found, limit), above)._replace(source=found[:limit])


def _claim_next(session: Session, options: Options) -> Result:
    from lql.queue import claiming

    if rival := next((option for option in (LIMIT, ALL, COUNT) if option in options), None):
        raise display.conflict(CLAIM, rival, "one call claims one issue")
    claiming.agent_name(session)
    branch, shown = GitBranch(session), display.detail(ISSUE, options)
    queue = _queue(session, options, ())
    outcome = claiming.claim_first(session, queue, branch)
    if not outcome.steps:
        return _empty(queue)
    receipt = receipts.result(outcome).data  # raises if the claim fell short
    facts = claiming.facts_of(session) | branch.switch(outcome)
    issue = names.fetch(
        session.linear, ISSUE, receipt["id"], merged([*ISSUE.selection(shown.values()), *claims.SELECTION])
    )
    # The fields that the claim wrote come from its own answer, since a read may trail it.
    updates = (step for step in outcome.steps if step.kind is ISSUE)
    known = {name: new.shown for step in updates for name, new in (step.after or {}).items() if name in step.want}
    known |= facts
    row = display.row(issue, shown)
    row |= {name: known[field.name] for name, field in shown.items() if field.name in known}
    if FIELDS not in options:
        row |= past(session.linear, issue)
        row |= facts | {key: receipt[key] for key in ("verified", "dry_run", "op") if key in receipt}
    return display.viewed(session, options, ISSUE, [row])


def _after_retry(session: Session, outcome: Outcome) -> None:
    from lql.queue import claiming

    claiming.give_back_if_stuck(session, outcome)


def _queue(session: Session, options: Options, select: Selection) -> Queue:
    is_sorted = selecting.is_order_asked(ISSUE, options)
    return Queue(session, options, select, issue_selection.order_of(session, options) if is_sorted else ())


def _empty(queue: Queue) -> Result:
    return Result({"id": None, "empty": queue.why_empty()})


_SHOWN_FILTERS = ("where", "team", "project", "label", "view")
FILTERS = (
    *(option if option.name in _SHOWN_FILTERS else option.but(help="") for option in issue_selection.OPTIONS),
    attempts.MAX_ATTEMPTS,
    *hidden(*SORT_OPTIONS),
)
"""The options that say what the queue is."""
_NEXT = Command(
    "next",
    "Show the issue to work on: not started, unblocked, nobody else's, the most urgent. It takes list's filters.",
    _waiting(_next),
    ("lql next --team ENG", "lql next --team ENG --claim --agent api --branch", "lql next --project Tokamak --limit 3"),
    (
        *FILTERS,
        CLAIM,
        WAIT,
        LIMIT.but(help="list the first N instead"),
        COMMENTS,
        AGENT,
        *hidden(ALL, COUNT, WITH),
    ),
    spare=(WHERE, *(option for option in issue_selection.OPTIONS if option.name == "team"), LIMIT),
    kind=ISSUE,
    filters=ISSUE,
)
_CLAIMING = _NEXT._replace(
    run=_waiting(_claim_next),
    options=(*_NEXT.options, attempts.LEASE, BRANCH),
    risk=Risk.WRITE,
    after_retry=_after_retry,
)
COMMANDS = (_NEXT._replace(with_switch=(CLAIM, _CLAIMING)),)
