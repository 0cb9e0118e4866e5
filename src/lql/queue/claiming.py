"""Running a claim or a release to its end, through any races that it loses."""

from collections.abc import Callable

from lql.errors import LqlError
from lql.issues.git_branch import GitBranch
from lql.model.command import AGENT
from lql.model.issue import ISSUE
from lql.model.uuids import new_uuid
from lql.queue.claim_steps import Claimant
from lql.queue.ranking import Queue
from lql.runtime.session import Session
from lql.writes.steps import Plan, lock_key
from lql.writes.writer import Outcome


def agent_name(session: Session) -> str:
    """Return the agent's name. One with none is given a random one, so that two are never taken for one."""
    if session.settings.agent is None:
        session.settings.agent = f"agent-{new_uuid()[:6]}"
        session.console.note(
            f"this agent has no name, so it claims as {AGENT.flag} {session.settings.agent}; release needs that flag"
        )
    return session.settings.agent


def conflict_in(outcome: Outcome) -> LqlError | None:
    return next((step.error for step in outcome.steps if step.error and step.error.type == "conflict"), None)


def write(session: Session, ref: str, plan: Callable[[Claimant], Plan], *, once: bool = False) -> Outcome:
    """Carry out the plan. After a conflict it is made again, which either finds a way or says who holds the issue."""
    claimant = Claimant(session.linear, ref, agent_name(session))
    while True:
        outcome = session.writer.run(lambda: plan(claimant), [lock_key(ISSUE, ref)], once=once)
        if not (conflict_in(outcome) and claimant.note_loss()):
            return outcome


def claim_first(session: Session, queue: Queue, branch: GitBranch) -> Outcome:
    """Claim the first issue of the queue that this agent can win. With none, the outcome has no steps."""
    while free := queue.first(1):
        try:
            outcome = write(session, free[0]["identifier"], lambda each: branch.check(each.plan_claim()), once=True)
            if not conflict_in(outcome):
                return outcome
        except LqlError as error:
            if error.type != "conflict" or error.retryable:
                raise
        queue.pass_over(free[0])
    # An interrupted run may have taken the last issue, and this one must then say so.
    return session.writer.run(lambda: Plan([]), once=True)
