"""The warning that a plan closes, moves or removes an issue that another agent has claimed."""

from collections.abc import Iterator

from lql.linear import reads
from lql.linear.client import Linear
from lql.model import claims
from lql.model.issue import ISSUE
from lql.writes import relations
from lql.writes.steps import Action, Plan, Step

_DISTURBING = {"state", "assignee", "team"}


def warnings(linear: Linear, plan: Plan, agent: str | None) -> Iterator[str]:
    """A planner that has read `claims.RECORDS` of its issues saves the request that this takes for a started one."""
    known, closed = {node["id"]: node for node in plan.nodes}, relations.closed_by(plan.steps)
    disturbed = dict.fromkeys(step.uuid for step in plan.steps if _disturbs(step, closed))
    unread = {
        uuid: reads.One(ISSUE, uuid, ("id identifier", *claims.RECORDS))
        for uuid in disturbed
        if uuid not in known or ("claims" not in known[uuid] and known[uuid]["state"]["type"] == "started")
    }
    linear.read(*unread.values())
    for uuid in disturbed:
        issue = unread[uuid].node if uuid in unread else known[uuid]
        claim = claims.latest(claims.records(issue)) if issue and "claims" in issue else None
        is_other_claim = claim and claim.event is not claims.Event.RELEASE and claim.agent != agent
        if issue and claim and is_other_claim and claims.is_under_way(claim, issue):
            yield f"{issue['identifier']} is held by {claim.agent}, since {claim.since}"


def _disturbs(step: Step, closed_as_duplicates: set[str]) -> bool:
    """A step of a claim or a release relies on the holder, so it has been judged already."""
    if step.kind_name != ISSUE.name or not step.state.unfinished or "claimed_by" in step.provided:
        return False
    if step.action is Action.UPDATE and step.before:
        return bool(step.want.keys() & _DISTURBING) or step.uuid in closed_as_duplicates
    return step.action in (Action.DELETE, Action.ARCHIVE)
