"""Renewing a lease. It is an edit of the claim's comment, which Linear then dates anew, so nobody is notified."""

from lql.model import claims
from lql.model.selections import Node
from lql.model.uuids import new_uuid
from lql.runtime.session import Session

_EDIT = "mutation($id:String!,$input:CommentUpdateInput!){commentUpdate(id:$id,input:$input){comment{updatedAt}}}"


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
