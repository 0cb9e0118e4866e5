"""`lql work`: claim an issue, run a command on it, judge the result, and go on to the next."""

import math
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.grammar.request import flag_words
from lql.issues.issue_selection import WHERE
from lql.model import values
from lql.model.command import AGENT, DRY_RUN, GLOBAL_OPTIONS, Command, Risk
from lql.model.issue import ISSUE
from lql.model.options import Given, Option, Options, switch
from lql.model.results import Result, Row
from lql.model.uuids import new_uuid
from lql.model.words import counted, some_of
from lql.queue import attempts, further_lines
from lql.queue import next as next_issue
from lql.queue.polling import Polls
from lql.queue.undo_watch import UndoWatch
from lql.queue.work_attempt import Attempt, Job
from lql.queue.work_endings import Ending
from lql.runtime import answers
from lql.runtime.session import Session

if TYPE_CHECKING:
    from lql.host.interrupts import Interrupts
    from lql.host.issue_worktrees import IssueWorktrees

_USUAL_LEASE = "15m"
_COMMAND = Option("command", values.verbatim, "COMMAND", many=True, is_code=True)
_LEASE = attempts.LEASE.but(help=f"how long a claim outlives this worker; {_USUAL_LEASE} unless given")
_TIMEOUT = Option("timeout", values.duration, "TIME", "stop a command after so long", aliases="time-limit")
_WORKTREE = switch("worktree", "run each issue in a git worktree of its own", aliases="worktrees")
_BASE = Option("base", values.name, "REF", "where new branches start; else the current branch", aliases="base-branch")
_STAY = switch("wait", "stay when the queue is empty", aliases="watch forever follow")
_OWN = (_COMMAND, _LEASE, _TIMEOUT, _WORKTREE, _BASE, _STAY, DRY_RUN)
_NEEDS = ("work", "next", "claim", "release")
"""The commands that a policy must allow."""
_MOST_FAILING = 10
"""When so many issues have failed with no success between them, the cause is likely the command."""
_MOST_RUNS = 10
"""Of one issue by one worker, for an issue that keeps coming back without having failed."""
_TIME_TO_APPEAR = 2


class _Worker:
    """The loop. `rows` has one for each issue that it has worked on, by its UUID, with how the last run ended."""

    def __init__(self, session: Session, options: Options, job: Job, interrupts: "Interrupts") -> None:
        self._session, self._job, self._interrupts = session, job, interrupts
        self._stays, self._filters = _STAY in options, options.without(*_OWN, *GLOBAL_OPTIONS)
        self._passed_over: set[str] = set()
        self._failing: set[str] = set()
        self._cut_short: set[str] = set()
        self._attempt: Attempt | None = None
        self.rows: dict[str, Row] = {}
        self.why_empty = ""

    def drain(self) -> None:
        try:
            while attempt := self._claim_when_possible():
                self._note(attempt, *attempt.run(self._interrupts))
        except (KeyboardInterrupt, LqlError):
            if attempt := self._attempt:
                self._note(attempt, *attempt.give_back())
            raise

    def _claim_when_possible(self) -> Attempt | None:
        if len(self._failing) >= _MOST_FAILING:
            message = f"The command has failed on {_MOST_FAILING} issues in a row, so the rest were left alone."
            raise LqlError(Fault.PARTIAL_FAILURE, message, hint="Try the command by hand, then run this again.")
        if attempt := self._claim():
            return attempt
        if self.rows and not self._session.settings.sandbox:  # Linear may not yet show what the last run has freed
            self._session.host.clock.sleep(_TIME_TO_APPEAR)
            attempt = self._claim()
        if attempt or not self._stays:
            return attempt
        self._session.console.note("the queue is empty; waiting for work")
        polls = Polls(self._session.linear, math.inf)
        return polls.until(lambda: next_issue.has_work(self._session, self._filters) and self._claim()) or None

    def _claim(self) -> Attempt | None:
        line = ["next", "--claim", _LEASE.flag, self._job.lease, *flag_words(self._filters.given)]

        def claim() -> None:
            self._stop_if_undone()
            with self._interrupts.put_off():  # until it is known what to give back
                found = further_lines.run(self._session, [*line, "--fields", Attempt.FIELDS])
                self._attempt = Attempt(self._session, self._job, found) if found["id"] else None
                self.why_empty = found.get("empty", "")

        further_lines.patiently(self._session, claim, math.inf if self._stays else further_lines.PATIENCE)
        return self._attempt

    def _stop_if_undone(self) -> None:
        """What was taken back is in the queue again, and this worker would do it all a second time."""
        if undo := self._job.undo.found():
            message = f"This worker's run has been undone, by op {undo.id}, so it stops."
            hint = "Run that undo again, for anything that was written just after it."
            raise LqlError(Fault.CHANGED_SINCE, message, hint=hint)

    def _note(self, attempt: Attempt, ending: Ending, why: str) -> None:
        issue, self._attempt = attempt.issue, None
        runs = self.rows.get(attempt.uuid, {}).get("runs", 0) + 1
        if folder := self._job.worktrees and self._job.worktrees.unsaved.get(issue):
            why += f"; work that is not on its branch is in {folder}"
        self._cut_short = self._cut_short - {issue} | ({issue} if attempt.has_timed_out else set())
        self.rows[attempt.uuid] = {"id": issue, "outcome": ending.value, "runs": runs, "why": why}
        self._session.console.note(f"{issue} {ending}, run {runs}: {why}", "work")
        self._failing = {*self._failing, issue} if ending is Ending.FAILED else set()
        if ending is Ending.SKIPPED or attempt.was_pulled_back or runs >= _MOST_RUNS:
            self._passed_over.add(issue)
            where, others = WHERE, f"id != {issue}"
            self._filters = Options([*self._filters, Given(where, where.parse(others), others)])

    def summary(self) -> Result:
        rows = list(self.rows.values())
        why_empty = self.why_empty and self.why_empty + ", apart from those passed over" * bool(self._passed_over)
        above = {"agent": self._session.settings.agent} | ({"empty": why_empty} if why_empty else {})
        unfinished = self._passed_over | self._cut_short
        undone = [row["id"] for row in rows if row["outcome"] == Ending.FAILED or row["id"] in unfinished]
        message = f"{counted(len(undone), 'issue')} of {len(rows)} could not be done: {some_of(undone, 10)}."
        return Result(rows, "issues", above, failure=LqlError(Fault.PARTIAL_FAILURE, message) if undone else None)


def _work(session: Session, options: Options) -> Result:
    from lql.host.interrupts import Interrupts

    _require_policy_allows(session)
    session.settings.agent = session.settings.agent or f"worker-{new_uuid()[:6]}"
    job = _job(session, options)
    if DRY_RUN in options:
        return next_issue.listed(session, options)
    further_lines.patiently(session, lambda: next_issue.has_work(session, options))  # to show the queue's defaults
    with Interrupts() as interrupts:
        worker = _Worker(session, options, job, interrupts)
        try:
            worker.drain()
        except KeyboardInterrupt:
            answers.plan_output(session).answer(worker.summary(), None, {}).print(session.console)
            raise
        except LqlError as error:
            if not worker.rows:
                raise
            return worker.summary()._replace(failure=error)
    return worker.summary()


def _require_policy_allows(session: Session) -> None:
    from lql.writes.policy import Guard

    for command in filter(None, map(session.catalog.named, _NEEDS)):
        guard = Guard(session.linear, session.catalog, command, session.settings.agent, lambda _: ())
        guard.check(session.settings.policies, [])


def _job(session: Session, options: Options) -> Job:
    """Everything that could be wrong with the line is found here, before an issue is claimed."""
    from lql.host import children
    from lql.host.issue_worktrees import IssueWorktrees

    if _BASE in options and _WORKTREE not in options:
        message, hint = "--base is where a worktree's branch starts.", session.request.line(ending=[_WORKTREE.flag])
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=_WORKTREE.flag, hint=hint)
    host, (program, *arguments) = session.settings.host_for_further_runs(), options.all(_COMMAND)
    programs = host.programs
    worktrees = IssueWorktrees(programs, options.get(_BASE)) if _WORKTREE in options else None
    if worktrees:
        _refuse_files_left_behind(session, worktrees, arguments)
    return Job(
        host,
        [children.located(programs, program), *arguments],
        next((given.text for given in options.only(_LEASE)), _USUAL_LEASE),
        options.get(_TIMEOUT) or math.inf,
        worktrees,
        UndoWatch(session),
    )


def _refuse_files_left_behind(session: Session, worktrees: "IssueWorktrees", arguments: list[str]) -> None:
    """The command would fail on every issue, or run a script that is not the one at hand."""
    if word := next(filter(worktrees.would_differ, arguments), None):
        path = str(session.path(word))
        line = [each._replace(text=path) if each.value == word else each for each in session.request.options]
        message = f"{word} is not committed to the base as it is here, so a worktree would lack it or have another."
        raise LqlError(Fault.CANNOT_BRANCH, message, param=_WORKTREE.flag, hint=session.request.line(line))


COMMANDS = (
    Command(
        "work",
        "Run a command on each issue of the queue in turn, under a claim. It takes next's filters.",
        _work,
        ("lql work --team ENG --timeout 1h --worktree -- sh agent.sh",),
        (*next_issue.FILTERS, *_OWN, AGENT),
        required=(_COMMAND,),
        after_dashes=_COMMAND,
        risk=Risk.WRITE,
        local=True,
        filters=ISSUE,
        notes="The command gets LQL_ISSUE and LQL_AGENT. It fails unless it closes, hands on or asks.",
    ),
)
