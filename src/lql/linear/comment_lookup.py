"""Finding the comment that a caller's reference names."""

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.linear.filters import key_is
from lql.model import authorship, claims
from lql.model.comment_refs import ByAnchor, ById, CommentRef
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.name_rules import USER_NAMES
from lql.model.selections import Nested, Node
from lql.model.threads import author

_CANDIDATE = ("id url body createdAt user{id name displayName email active isMe} botActor{name} externalUser{name}",)


def find(linear: Linear, ref: CommentRef, issue: str | None, agent: str | None = None) -> Node:
    """Return the comment, which must be on `issue` if one is given. It has its `id`, and its author if it was read.

    `mine` is a comment of `agent`, or with none, of the key's user in person.
    """
    if isinstance(ref, ById):
        matches = [each for each in _on_issue(linear, issue) if each["id"] == ref.uuid] if issue else [{"id": ref.uuid}]
    elif isinstance(ref, ByAnchor):
        candidates = _on_issue(linear, issue) if issue else _on_page(linear, ref)
        matches = [each for each in candidates if each["url"].endswith(f"comment-{ref.anchor}")]
    else:
        # The record of a claim is lql's own comment, which no caller means by "last" or "mine".
        written = [each for each in _on_issue(linear, issue) if not claims.is_record(each)]
        return _own(written, agent, issue) if ref.author == "me" else _latest(written, ref.author, issue)
    if len(matches) > 1:
        message = f"{len(matches)} comments have an id that starts so."
        raise LqlError(Fault.AMBIGUOUS_NAME, message, hint=f"Use a UUID: {', '.join(each['id'] for each in matches)}")
    if not matches and issue:
        message = f"{issue} has no comment {ref[0]}. It is on another issue, or has been deleted."
        raise LqlError(Fault.NO_SUCH_OBJECT, message, hint=f"lql comments {issue}")
    if not matches:
        raise LqlError(Fault.NO_SUCH_OBJECT, "No comment has that URL.", hint=COMMENT.not_found_hint)
    return matches[0]


def is_on(linear: Linear, start_of_id: str, issue: str) -> bool:
    return any(each["id"].startswith(start_of_id.lower()) for each in _on_issue(linear, issue))


def _on_issue(linear: Linear, issue: str | None) -> list[Node]:
    """Read the comments through their issue, since a filtered list may lack one that was posted a second ago."""
    if issue is None:
        message = "Which issue is the comment on? Name the issue first."
        raise LqlError(Fault.MISSING_ARGUMENT, message, field="issue", candidates=["ID"])
    return list(names.fetch(linear, ISSUE, issue, ("id", Nested("comments", _CANDIDATE, 100)))["comments"]["nodes"])


def _on_page(linear: Linear, ref: ByAnchor) -> list[Node]:
    """Read the comments of the object whose page the URL opens: those on it, on its text and on its status updates."""
    if ref.owner is None or ref.owner_type in (None, "issue"):
        return _on_issue(linear, ref.owner)
    owner, slug = ref.owner_type, ref.owner.rpartition("-")[2]
    places = [f"documentContent.{owner}", *([] if owner == "document" else [owner, f"{owner}Update.{owner}"])]
    found = [reads.matching(COMMENT, _CANDIDATE, key_is(f"{place}.slugId", slug), page=100) for place in places]
    linear.read(*found)
    return list({each["id"]: each for read in found for each in read.nodes}.values())


def _own(comments: list[Node], agent: str | None, issue: str | None) -> Node:
    _latest(comments, "me", issue)  # says who has commented, if this key has not
    if own := [each for each in comments if is_own(each, agent)]:
        return _latest(own, None, issue)
    others = f"none is by the agent {agent}" if agent else "named agents wrote them all"
    message = f"{issue} has comments from this key, but {others}."
    raise LqlError(Fault.NO_SUCH_OBJECT, message, hint=f"Name one by its id: lql comments {issue}")


def is_own(comment: Node, agent: str | None) -> bool:
    is_callers = authorship.is_by(comment["id"], agent) if agent else not authorship.is_signed(comment["id"])
    return is_callers and bool((comment["user"] or {}).get("isMe"))


def _latest(comments: list[Node], name: str | None, issue: str | None) -> Node:
    chosen = _written_by(comments, name) if name else comments
    if chosen:
        return max(chosen, key=lambda comment: comment["createdAt"])
    message = f"{issue} has no comment"
    if authors := sorted({author(comment) or "someone" for comment in comments}):
        message += f" by {'you' if name == 'me' else name}, only by {', '.join(authors)}"
    raise LqlError(Fault.NO_SUCH_OBJECT, f"{message}.", hint=f"lql comments {issue}")


def _written_by(comments: list[Node], name: str) -> list[Node]:
    """Return the comments by the member of that name or, if none has commented, by a bot or an outside user."""
    members = {comment["user"]["id"]: comment["user"] for comment in comments if comment["user"]}
    meant = USER_NAMES.match(name, list(members.values()))
    if len(meant) > 1:
        handles = [user["displayName"] for user in meant]
        message = f"More than one author is called {name!r}: {', '.join(handles)}."
        raise LqlError(Fault.AMBIGUOUS_NAME, message, hint=f"Use one of these: @{', @'.join(handles)}")
    if meant:
        return [comment for comment in comments if comment["user"] == meant[0]]
    spellings = (name.casefold(), f"{name.casefold()} (bot)", f"{name.casefold()} (external)")
    return [comment for comment in comments if not comment["user"] and (author(comment) or "").casefold() in spellings]
