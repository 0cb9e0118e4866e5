"""Renewing a lease. It is an edit of the claim's comment, which Linear then dates anew, so nobody is notified."""

from lql.errors import LqlError
from lql.linear import reads
from lql.model import claims
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.model.uuids import new_uuid
from lql.runtime.session import Session
from lql.writes.steps import Action
from lql.writes.writer import Outcome

_EDIT = "mutation($id:String!,$input:CommentUpdateInput!){commentUpdate(id:$id,input:$input){comment{updatedAt}}}"
_TO_AN_ISSUE = ("issue", "from", "to")


def renew(session: Session, issue: Node, seconds: float | None = None) -> bool:
    """Renew this agent's claim, for so many seconds or else as long as before.

    Returns False if the lease had run out by the time that Linear had the edit, so another agent may hold the issue.
    """
    claim = claims.standing(issue)
    if claim is None or not (seconds or claim.lease) or session.writer.dry_run:
        return True
    uuid = claims.comment_id(issue["id"], claim.number)
    body = next(comment["body"] for comment in issue["claims"]["nodes"] if comment["id"] == uuid)
    edit = {"body": claims.with_lease(body, seconds or claim.lease, new_uuid()[:6])}
    answer = session.writer.send_unrecorded(_EDIT, {"id": uuid, "input": edit})
    return claims.seconds(answer["commentUpdate"]["comment"]["updatedAt"]) < claim.expires


def renew_after_write(session: Session) -> None:
    """Renew the agent's leases on the issues that it has just written to. The write stands whatever comes of that."""
    found = [reads.One(ISSUE, uuid, ("id identifier", *claims.SELECTION)) for uuid in _written(session.writer.outcome)]
    try:
        session.linear.read(*found)
        for issue in filter(None, (read.node for read in found)):
            claim = claims.holder(issue)
            if claim and claim.is_by(session.settings.agent, claim.user["id"], session.host.window):
                renew(session, issue)
    except LqlError as error:
        session.console.warn(f"if this agent has a lease on it, that was not renewed: {error.message}")


def _written(outcome: Outcome) -> list[str]:
    """The UUIDs of the issues that the write was about, without those that its answer shows nobody to hold."""
    if outcome.dry_run or any(step.hooks.is_race or "claimed_by" in step.provided for step in outcome.steps):
        return []
    uuids: list[str] = []
    for step in (step for step in outcome.steps if step.state.committed):
        stored, node = step.before | (step.after or {}), outcome.nodes.get(step.uuid, {})
        state = (node if step.kind is ISSUE else node.get("issue") or {}).get("state")
        if step.kind is ISSUE and step.action is Action.CREATE:
            uuids += [stored["parent"].value] if "parent" in stored else []
        elif state is None or state["type"] == "started":
            uuids += [step.uuid] if step.kind is ISSUE else [stored[n].value for n in _TO_AN_ISSUE if n in stored]
    return list(dict.fromkeys(filter(None, uuids)))
