"""One run of `lql work`'s command on an issue that it has claimed: watching it, and judging it by what Linear holds."""

import math
from contextlib import ExitStack
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import Fault, LqlError
from lql.host.machine import Host
from lql.linear import names
from lql.model import claims, values
from lql.model.claims import Event, Reason
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.selections import Node, merged
from lql.queue import further_lines, leases, lost_claims
from lql.queue.polling import Polls
from lql.queue.ranking import WAITING_TYPES, no_longer_free, selects_by_state
from lql.queue.undo_watch import UndoWatch
from lql.runtime.session import Session
from lql.writes.journal import Op
from lql.writes.policy import USED_UP
from lql.writes.steps import Step

if TYPE_CHECKING:
    from lql.host.children import Child
    from lql.host.interrupts import Interrupts
    from lql.host.issue_worktrees import IssueWorktrees

_SELECTION = merged(["id identifier archivedAt state{name}", *claims.SELECTION])
_ENDS_A_CLAIM = (*claims.HOLDING_FIELDS, "archived", "trashed")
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


class Ending(StrEnum):
    CLOSED = "closed"
    HANDED_ON = "handed on"
    ASKED = "asked"
    FAILED = "failed"
    LOST = "lost"
    RELEASED = "released"
    SKIPPED = "skipped"


class Attempt:
    """`claimed` is what `next --claim` said of the issue. The methods return how it ended, and why."""

    FIELDS = "id,uuid,branch"

    def __init__(self, session: Session, job: Job, claimed: Row) -> None:
        self._session, self._job, self._claimed, self.issue = session, job, claimed, str(claimed["id"])
        self._clock, self._lease = session.host.clock, values.duration(job.lease)
        self._began, self._renewed = self._clock.time(), self._clock.monotonic()
        self.has_timed_out = self.was_pulled_back = self._was_stopped = False
        self._claiming_op = max((op.id for op in self._own_writes()), default=0)

    def run(self, interrupts: "Interrupts") -> tuple[Ending, str]:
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
            return Ending.SKIPPED, error.message
        if job.undo.found():
            self.give_back()  # in case the undo did not reach back to this claim
            return Ending.LOST, "the run was undone"
        return further_lines.patiently(self._session, lambda: self._judge(how))

    def give_back(self) -> tuple[Ending, str]:
        """After an interruption, which is no fault of the issue's."""
        try:
            if ended := self._ending(issue := self._read()):
                if ended[0] is Ending.HANDED_ON and self._is_unreleased(issue):
                    self._hand_on(issue)
                return ended
            further_lines.run(self._session, ["release", self.issue])
        except LqlError as error:
            return Ending.LOST, f"it could not be released, so its lease will run out: {error.message}"
        return Ending.RELEASED, "the worker was stopped"

    def _watch(self, child: "Child") -> str:
        """Wait until the command ends or must be stopped, and say which."""
        polls, renewal = Polls(self._session.linear, self._job.timeout), self._lease / _LOOKS_IN_A_LEASE
        may_finish = False
        while (code := self._wait(child, min(polls.next_pause(), renewal))) is None:
            if self._job.undo.found():
                return "the command was stopped"
            if not polls.seconds_left:
                self.has_timed_out = self._was_stopped = True
                return f"the command was stopped at its timeout of {self._job.timeout:g} seconds"
            if not may_finish and not self._keeps_claim():
                may_finish = self._has_let_go()
                if not may_finish:
                    self._was_stopped = True
                    return "the command was stopped, as its claim had ended or run out"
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
            if not (self._holds(issue := self._read()) and claims.holder(issue)):
                return False
            if now - self._renewed >= self._lease / _LOOKS_IN_A_LEASE:
                is_in_time, self._renewed = leases.renew(self._session, issue), now
                return is_in_time
        except LqlError as error:
            self._session.console.warn(f"the lease on {self.issue} was not renewed: {error.message}")
        return self._clock.monotonic() - self._renewed < self._lease

    def _has_let_go(self) -> bool:
        """Whether the command itself has ended the claim. It may still have a branch to push."""
        uuid = self._claimed["uuid"]
        return any(
            step.hooks.is_race or (step.uuid == uuid and new != step.before.get(name) and name in _ENDS_A_CLAIM)
            for step in self._steps_since_claim()
            for name, new in (step.after or step.want).items()
        )

    def _steps_since_claim(self) -> list[Step]:
        return [step for op in self._own_writes() if op.id > self._claiming_op for step in op.steps]

    def _own_writes(self) -> list[Op]:
        return self._session.writer.journal.find(agent=self._session.settings.agent, about=self._claimed["uuid"])

    def _judge(self, how: str) -> tuple[Ending, str]:
        if not (ended := self._ending(issue := self._read())):
            self._clock.sleep(_TIME_TO_APPEAR)  # the read may have trailed the command's last write
            ended = self._ending(issue := self._read())
        why = f"{how}, and the issue was not closed, handed on or asked about"
        try:
            if ended and ended[0] is Ending.HANDED_ON and self._is_only_moved_back(issue):
                ended, why = None, f"{how}, and left the issue in {issue['state']['name']}"
            if ended and ended[0] is Ending.HANDED_ON and self._is_unreleased(issue):
                issue = self._hand_on(issue)
                ended = ended[0], self._where(issue)
            if ended and ended[0] is Ending.HANDED_ON and not no_longer_free(self._session, {issue["id"]}):
                why = f"{how}, and left the issue in {issue['state']['name']}, which is still in this worker's queue"
            elif ended and ended[0] is Ending.LOST and not no_longer_free(self._session, {issue["id"]}):
                self.was_pulled_back = True  # and taking it again would overrule whoever did that
                return Ending.LOST, f"someone moved it back, so it is left alone; {self._where(issue)}"
            elif ended:
                return ended[0], f"{ended[1]}; {how}" if self._was_stopped else ended[1]
            if refusal := self._refused_for_the_hour():
                further_lines.run(self._session, ["release", self.issue])
                return Ending.RELEASED, refusal
            if not self._is_unreleased(issue):  # the command gave it back, and only a holder can record a failure
                further_lines.run(self._session, ["claim", self.issue, "--lease", self._job.lease])
            further_lines.run(self._session, ["release", self.issue, f"--failed={why}"])
        except LqlError as error:
            if error.type != "conflict" or error.retryable:
                raise
            return Ending.LOST, error.message
        return Ending.FAILED, why

    def _is_only_moved_back(self, issue: Node) -> bool:
        """Whether all that the command set is a state which this queue takes too, whatever else now keeps it out."""
        changed = {name for step in self._steps_since_claim() if step.uuid == issue["id"] for name in step.want}
        own = lost_claims.own_record(issue, self._session.settings.agent)
        is_waiting = issue["state"]["type"] in WAITING_TYPES and own and not claims.is_given_away(issue, own.user["id"])
        return bool(is_waiting) and changed <= {*claims.HOLDING_FIELDS} and not selects_by_state(self._session)

    def _refused_for_the_hour(self) -> str | None:
        """Why, if the policy's limit on writes has stopped the command, which is no fault of the issue's."""
        refusals = self._session.writer.journal.refusals(self._session.settings.agent, self._began)
        return next((each.reason for each in refusals if USED_UP in each.reason), None)

    def _hand_on(self, issue: Node) -> Node:
        """Give the issue back where the command left it. One that it only sent to another team joins that queue."""
        is_placed = any("state" in step.want for step in self._steps_since_claim() if step.uuid == issue["id"])
        is_only_sent = issue["identifier"] != self.issue and not is_placed
        state = [] if is_only_sent else [f"--state={issue['state']['name']}"]
        further_lines.run(self._session, ["release", issue["identifier"], *state])
        return self._read()

    def _where(self, issue: Node) -> str:
        moved = f"now {issue['identifier']}, " * (issue["identifier"] != self.issue)
        return f"it is {moved}in {issue['state']['name']}"

    def _is_unreleased(self, issue: Node) -> bool:
        last = claims.latest(claims.records(issue))
        return last is not None and last.event is not Event.RELEASE and last.agent == self._session.settings.agent

    def _ending(self, issue: Node) -> tuple[Ending, str] | None:
        """None if the issue is undone, and nothing has recorded that."""
        state, where = issue["state"], self._where(issue)
        if state["type"] in values.CLOSED_TYPES or issue["archivedAt"]:
            is_called_off = state["type"] != "completed" and not self._has_let_go()
            where = "it is archived or deleted" if issue["archivedAt"] else where
            return Ending.LOST if is_called_off else Ending.CLOSED, where
        own = lost_claims.own_record(issue, self._session.settings.agent)
        if own and own.event is Event.RELEASE:
            recorded = {
                Reason.ASKED: (Ending.ASKED, "it waits for a person's answer"),
                Reason.HANDED_ON: (Ending.HANDED_ON, where),
                Reason.FAILED: (Ending.FAILED, own.why),
            }
            if own.reason in recorded:
                return recorded[own.reason]
        elif own and claims.is_moved_on(own, issue):
            return Ending.HANDED_ON, where
        if not self._has_let_go():
            why = f"{holder.agent} holds it" if (holder := claims.holder(issue)) else "its claim ended"
            return None if self._holds(issue) else (Ending.LOST, why)
        if own and claims.is_given_away(issue, own.user["id"]):
            return Ending.HANDED_ON, f"{where}, and has been given to someone else"
        claim = next((each for each in reversed(claims.records(issue)) if own and each.held_in), own)
        is_back = claim and (claim.event is Event.RELEASE or state["id"] in (claim.state_id, claim.held_in))
        return None if is_back else (Ending.HANDED_ON, where)

    def _holds(self, issue: Node) -> bool:
        """A lease that has run out is still this agent's until another takes the issue."""
        claim = claims.standing(issue)
        return claim is not None and claim.agent == self._session.settings.agent and not issue["archivedAt"]

    def _read(self) -> Node:
        self._session.writer.expect_own_writes()
        return names.fetch(self._session.linear, ISSUE, self._claimed["uuid"], _SELECTION)
