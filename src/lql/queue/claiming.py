"""Running a claim or a release to its end, through any races that it loses."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from lql.errors import Fault, LqlError
from lql.host.git import BranchInUse
from lql.issues.git_branch import GitBranch
from lql.model.claims import is_made_up
from lql.model.command import AGENT
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.uuids import new_uuid
from lql.queue.attempts import LEASE
from lql.queue.claim_hooks import HOLDER, is_release
from lql.queue.claim_steps import Claimant
from lql.queue.ranking import Queue, no_longer_free
from lql.runtime.session import Session
from lql.writes.journal import Op
from lql.writes.steps import Plan, State, lock_key, overall, view_line
from lql.writes.writer import Outcome

_INHERITED_SECONDS = 7200
"""Longer than the longest rate limit, which lasts an hour."""
_MOST_GIVEN_BACK = 3
"""After so many claims that Linear would not finish, the cause is unlikely to be the issue."""


class _GivenBack(LqlError):
    """Linear refused to start the claimed issue, or stored something else, so the claim was released."""


def agent_name(session: Session) -> str:
    """Return the agent's name. One with none is given a random one, so that two are never taken for one."""
    if session.settings.agent is None:
        session.settings.agent = f"agent-{new_uuid()[:6]}"
        session.console.note(
            f"this agent has no name, so it claims as {AGENT.flag} {session.settings.agent}; release needs that flag"
        )
    return session.settings.agent


def facts_of(session: Session) -> Row:
    """What the receipt of a claim says of it."""
    lease = session.options.get(LEASE)
    return {"claimed_by": agent_name(session)} | ({"lease": f"{lease:.10g}s"} if lease else {})


def conflict_in(outcome: Outcome) -> LqlError | None:
    return next((step.error for step in outcome.steps if step.error and step.error.type == "conflict"), None)


def write(session: Session, ref: str, plan: Callable[[Claimant], Plan], *, inherited: Sequence[Op] = ()) -> Outcome:
    """Carry out the plan. After a conflict it is made again, which either finds a way or says who holds the issue.

    `inherited` are those of `abandoned_claims` that this run takes over.
    """
    claimant = Claimant(session, ref, agent_name(session), [op.intent.agent for op in inherited])
    while True:
        outcome = session.writer.run(lambda: plan(claimant), [lock_key(ISSUE, ref)])
        if not (conflict_in(outcome) and claimant.note_loss()):
            break
    give_back_if_stuck(session, outcome)
    taken = {step.subject for step in outcome.steps if step.wrote}
    for op in (op for op in inherited if op.state.unfinished and op.steps[0].subject in taken):
        with suppress(LqlError):  # it only tidies the journal, and the receipt must reach the caller
            session.writer.withdraw(op)
    return outcome


def give_back_if_stuck(session: Session, outcome: Outcome) -> None:
    """Release a claim that cannot be finished, which would keep every other agent from its issue, and raise."""
    is_stuck = overall(outcome.steps) in (State.FAILED, State.UNVERIFIED) and not conflict_in(outcome)
    step = next((step for step in outcome.steps if step.error), None)
    if not (is_stuck and step and step.error and step.kind is ISSUE) or any(map(is_release, outcome.steps)):
        return
    from shlex import join

    cause, agent = step.error, agent_name(session)
    planner, line = Claimant(session, step.uuid, agent).plan_withdrawal, ["release", step.subject, AGENT.flag, agent]
    try:
        released = session.writer.run_another(agent, line, planner, [lock_key(ISSUE, step.label)]).steps
    except LqlError:
        released = [step]
    if any(each.state is not State.DONE for each in released):
        hint = f"The claim stands. To give it back: lql {join(line)}"
        raise LqlError(cause.fault, cause.message, hint=hint, op=outcome.op)
    if released:
        message = f"{cause.message.rstrip('.')}. So the claim on {step.subject} was given back."
        hint = f"Take another issue. To see this one: {view_line(step)}"
        raise _GivenBack(cause.fault, message, hint=hint, op=outcome.op)


def abandoned_claims(session: Session) -> list[Op]:
    """For an agent with no name: the claims that this line began here under another random name, and did not finish.

    They are most likely its own. It takes them over rather than go on under that name, so that if they are another
    agent's after all, that one's retry fails, and the issue still has one holder.
    """
    agent = agent_name(session)
    if session.writer.dry_run or not is_made_up(agent):
        return []
    since = session.host.clock.time() - _INHERITED_SECONDS
    return session.writer.abandoned(lambda op: op.intent.agent != agent and is_made_up(op.intent.agent), since)


def claim_first(session: Session, queue: Queue, branch: GitBranch) -> Outcome:
    """Claim the first issue of the queue that this agent can win. With none, the outcome has no steps."""
    inherited = abandoned_claims(session)
    given_back: list[LqlError] = []

    def claim(ref: str, offered: Node | None = None) -> Outcome | None:
        def plan(claimant: Claimant) -> Plan:
            planned = claimant.plan_claim(from_queue=True, only_inherited=offered is None)
            issue = planned.nodes[0]
            has_news = offered and (claimant.has_lost or HOLDER.stored(issue) != HOLDER.stored(offered))
            if has_news and no_longer_free(session, {issue["id"]}):
                raise LqlError(Fault.CHANGED_SINCE, f"{ref} has left the queue.")
            return branch.check(planned)

        try:
            outcome = write(session, ref, plan, inherited=inherited)
        except _GivenBack as error:
            given_back.append(error)
            if len(given_back) == _MOST_GIVEN_BACK:
                raise
            session.console.warn(error.message)
            return None
        except BranchInUse as error:
            session.console.note(f"{ref} is passed over: {error.message}")
            queue.note_branch_in_use(ref)
            return None
        except LqlError as error:
            if error.type != "conflict" or error.retryable:
                raise
            return None
        return None if conflict_in(outcome) else outcome

    for ref in dict.fromkeys(op.steps[0].subject for op in inherited):
        if outcome := claim(ref):
            return outcome
    while free := queue.first(1):
        if outcome := claim(free[0]["identifier"], free[0]):
            return outcome
        queue.pass_over(free[0])
    if given_back:
        raise given_back[-1]
    for ref in () if session.writer.dry_run else queue.left_started:
        _park(session, ref)
    # An interrupted run may have taken the last issue, and this one must then say so.
    return session.writer.run(lambda: Plan([]))


def _park(session: Session, ref: str) -> None:
    """Another agent may be doing the same, and the next to find the queue empty will try again."""
    claimant = Claimant(session, ref, agent := agent_name(session))
    with suppress(LqlError):
        steps = session.writer.run_another(agent, ["release", ref], claimant.plan_parking, [lock_key(ISSUE, ref)]).steps
        if steps and overall(steps) is State.DONE:
            session.console.note(f"{ref} waits for a person's comment and its agent has gone, so it was put back")
