"""One run of `lql work`'s command on an issue that it has claimed: watching it, and recording how it ended."""

import math
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import Fault, LqlError
from lql.host.machine import Host
from lql.model import claims, values
from lql.model.results import Row
from lql.model.selections import Node
from lql.queue import further_lines, leases
from lql.queue.polling import Polls
from lql.queue.undo_watch import UndoWatch
from lql.queue.work_endings import GIVEN_UP, ClaimedIssue, Ended, Ending
from lql.runtime.session import Session
from lql.writes.policy import USED_UP

if TYPE_CHECKING:
    from lql.host.children import Child
    from lql.host.interrupts import Interrupts
    from lql.host.issue_worktrees import IssueWorktrees

_LOOKS_IN_A_LEASE = 3
_TIME_TO_APPEAR = 1
_BETWEEN_LOCAL_LOOKS = 0.25


class Job(NamedTuple):
    """What to run on each issue. `lease` is as it was typed, and `timeout` is in seconds."""

    host: Host
    argv: list[str]
    lease: str
    timeout: float
    worktrees: "IssueWorktrees | None"
    undo: UndoWatch


class Attempt:
    """`claimed` is what `next --claim` said of the issue."""

    FIELDS = "id,uuid,branch"

    def __init__(self, session: Session, job: Job, claimed: Row) -> None:
        self._session, self._job, self._claimed = session, job, claimed
        self.issue, self.uuid = str(claimed["id"]), str(claimed["uuid"])
        self._clock, self._lease = session.host.clock, values.duration(job.lease)
        self._began, self._renewed = self._clock.time(), self._clock.monotonic()
        self.has_timed_out = self.was_pulled_back = self._has_exited_well = False
        self._watched = ClaimedIssue(session, self.uuid, self.issue)

    def run(self, interrupts: "Interrupts") -> Ended:
        from lql.host.children import Child

        job, console = self._job, self._session.console
        console.note(f"{self.issue} claimed at {self._clock.now():%H:%M:%S}", "work")
        try:
            with ExitStack() as afterwards:
                programs = job.host._replace(env={**job.host.env, "LQL_ISSUE": self.issue}).programs
                if job.worktrees:
                    worktree = job.worktrees.of(self.issue, self._claimed["branch"])
                    programs = programs.within(afterwards.enter_context(worktree))
                    branch = programs.git_branch()
                    for word in (word for word in job.argv if job.worktrees.would_differ(word, branch)):
                        console.warn(f"the branch of {self.issue} has another version of {word}, which is used")
                with interrupts.put_off():  # or the command could be left running
                    child = Child(programs, job.argv, console.pass_on)
                    afterwards.callback(child.stop)
                how = self._watch(child)
        except LqlError as error:
            if error.fault is not Fault.CANNOT_BRANCH:
                raise
            self.give_back()
            return Ended(Ending.SKIPPED, error.message)
        if job.undo.found():
            self.give_back()  # in case the undo did not reach back to this claim
            return Ended(Ending.LOST, "the run was undone")
        return further_lines.patiently(self._session, lambda: self._judge(how))

    def give_back(self) -> Ended:
        """After an interruption, which is no fault of the issue's."""
        try:
            if ended := self._watched.ending(issue := self._watched.read()):
                if ended.ending is Ending.HANDED_ON and self._watched.is_unreleased(issue):
                    self._hand_on(issue)
                return ended
            self._release()
        except LqlError as error:
            return Ended(Ending.LOST, f"it could not be released, so its lease will run out: {error.message}")
        return Ended(Ending.RELEASED, "the worker was stopped")

    def _watch(self, child: "Child") -> str:
        """Wait until the command ends or must be stopped, and say which."""
        polls, renewal = Polls(self._session.linear, self._job.timeout), self._lease / _LOOKS_IN_A_LEASE
        may_finish = False
        while (code := self._wait(child, min(polls.next_pause(), renewal))) is None:
            if self._job.undo.found():
                return "the command was stopped"
            if not polls.seconds_left:
                self.has_timed_out = True
                return f"the command was stopped at its timeout of {self._job.timeout:g} seconds"
            if not may_finish and not self._keeps_claim():
                may_finish = self._watched.has_let_go()  # it may still have a branch to push
                if not may_finish:
                    return "the command was stopped, as its claim had ended or run out"
        self._has_exited_well = code == 0
        return f"the command ended with exit code {code}"

    def _wait(self, child: "Child", seconds: float) -> int | None:
        """As `Child.wait`, but no longer than until the run is undone."""
        for _ in range(looks := math.ceil(seconds / _BETWEEN_LOCAL_LOOKS) or 1):
            if (code := child.wait(seconds / looks)) is not None or self._job.undo.found():
                break
        return code

    def _keeps_claim(self) -> bool:
        """Renew the lease when that is due. While Linear is out of reach, the claim is good until it would run out."""
        now = self._clock.monotonic()
        try:
            if not (self._watched.is_held(issue := self._watched.read()) and claims.holder(issue)):
                return False
            if now - self._renewed >= self._lease / _LOOKS_IN_A_LEASE:
                is_in_time, self._renewed = leases.renew(self._session, issue), now
                return is_in_time
        except LqlError as error:
            self._session.console.warn(f"the lease on {self.issue} was not renewed: {error.message}")
        return self._clock.monotonic() - self._renewed < self._lease

    def _judge(self, how: str) -> Ended:
        """`how` says how the command ended."""
        watched = self._watched
        if not (ended := watched.ending(issue := watched.read())):
            self._clock.sleep(_TIME_TO_APPEAR)  # the read may have trailed the command's last write
            ended = watched.ending(issue := watched.read())
        try:
            if ended is None:
                return self._fail(issue, f"{how}, and the issue was not closed, handed on or asked about")
            if ended.ending is Ending.HANDED_ON:
                left = f"{how}, and left the issue in {issue['state']['name']}"
                if watched.is_only_moved_back(issue):
                    return self._fail(issue, left)
                if watched.is_unreleased(issue):
                    ended = ended._replace(why=watched.where(issue := self._hand_on(issue)))
                if watched.is_in_queue():
                    return self._fail(issue, f"{left}, which is still in this worker's queue")
            if ended.ending is Ending.LOST and watched.is_in_queue():
                self.was_pulled_back = True  # and taking it again would overrule whoever did that
                return Ended(Ending.LOST, f"someone moved it back, so it is left alone; {watched.where(issue)}")
        except LqlError as error:
            if error.type != "conflict" or error.retryable:
                raise
            has_given_up = ended is None and watched.has_let_go()
            return Ended(Ending.FAILED, GIVEN_UP) if has_given_up else Ended(Ending.LOST, error.message)
        return ended if self._has_exited_well else ended._replace(why=f"{ended.why}; {how}")

    def _fail(self, issue: Node, why: str) -> Ended:
        """Count a failed attempt, unless the policy's limit on writes stopped the command."""
        refusals = self._session.writer.journal.refusals(self._session.settings.agent, self._began)
        if refusal := next((each.reason for each in refusals if USED_UP in each.reason), None):
            self._release()
            return Ended(Ending.RELEASED, refusal)
        if not self._watched.is_unreleased(issue):  # the command gave it back, and only a holder can record a failure
            further_lines.run(self._session, ["claim", self.issue, "--lease", self._job.lease])
        self._release(f"--failed={why}")
        return Ended(Ending.FAILED, why)

    def _hand_on(self, issue: Node) -> Node:
        """Give the issue back where the command left it. One that it only sent to another team joins that queue."""
        state = [] if self._watched.is_only_sent(issue) else [f"--state={issue['state']['name']}"]
        further_lines.run(self._session, ["release", issue["identifier"], *state])
        return self._watched.read()

    def _release(self, *flags: str) -> None:
        further_lines.run(self._session, ["release", self.issue, *flags])
