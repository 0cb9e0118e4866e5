"""Undoing the write that ended a claim, such as a close, brings the claim back."""

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.model import claims
from lql.model.command import AGENT
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.queue.claim_steps import Claimant
from lql.runtime.session import Session
from lql.writes.steps import State, lock_key, overall
from lql.writes.writer import Outcome


def with_claims_resumed(session: Session, undo: Outcome) -> Outcome:
    """Return the undo's outcome, with the holder of each issue that it has put back under way."""
    done = (step for step in undo.steps if step.kind is ISSUE and step.state is State.DONE)
    placed = {step.subject: step.uuid for step in done if step.want.keys() & claims.HOLDING_FIELDS}
    found = {
        subject: reads.One(ISSUE, uuid, ("id identifier", *claims.SELECTION))
        for subject, uuid in placed.items()
        if uuid in undo.nodes and undo.nodes[uuid]["state"]["type"] == "started"
    }
    session.linear.read(*found.values())
    holders = {subject: _resume(session, read.node) for subject, read in found.items() if read.node}
    return undo._replace(facts={subject: {"claimed_by": agent} for subject, agent in holders.items() if agent})


def _resume(session: Session, issue: Node) -> str | None:
    last, name = claims.latest(claims.records(issue)), issue["identifier"]
    if not (last and claims.is_interrupted(last, issue)):
        return (holder := claims.holder(issue)) and holder.agent
    line, planner = ["claim", name, AGENT.flag, last.agent], Claimant(session, name, last.agent).plan_resumption
    try:
        steps = session.writer.run_another(last.agent, line, planner, [lock_key(ISSUE, name)]).steps
    except LqlError as error:
        raise _left_behind(name, error) from None
    if steps and overall(steps) is not State.DONE:
        raise _left_behind(name, next(step.error for step in steps if step.error))
    if not steps:
        session.console.warn(f"{name} is started, but only the key of {last.user['displayName']} can claim it again")
    return last.agent if steps else None


def _left_behind(name: str, cause: LqlError) -> LqlError:
    message = f"The write was undone, but {name} is started and its claim did not come back: {cause.message}"
    return LqlError(Fault.PARTIAL_FAILURE, message, hint=f"Run this again, or free it: lql update {name} --state Todo")
