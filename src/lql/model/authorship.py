"""Who wrote a comment, where agents and people share one key.

The id of a named agent's comment ends in a hash of that name and a checksum. So any machine can tell it from a
person's, and the text is only what was given. It is a label and no proof: anyone with the key can take any name.
"""

from collections.abc import Iterable

from lql.model import claims
from lql.model.results import Row
from lql.model.selections import Node, Selection
from lql.model.words import excerpt

PARTS: Selection = ("id body createdAt user{id} externalUser{name}",)
"""What `is_from_a_person` needs of a comment."""
THREAD: Selection = ("parent{id body}",)
"""What `thread_of` needs of a comment."""


def signed(uuid: str, agent: str) -> str:
    """The id for a comment of that agent, made from another. Signing it again changes nothing."""
    unchecked = f"{uuid[:20]}{_hash(agent)[:3]}-{_hash(agent)[3:7]}"
    return unchecked + _hash(unchecked)[:8]


def is_by(comment_id: str, agent: str) -> bool:
    return comment_id == signed(comment_id, agent)


def is_signed(comment_id: str) -> bool:
    return comment_id[28:] == _hash(comment_id[:28])[:8]


def is_from_a_person(comment: Node) -> bool:
    """Whether no named agent wrote it. An integration's own notice has no author, and is nobody's answer either."""
    has_author = comment["user"] or comment["externalUser"]
    return bool(has_author) and not is_signed(comment["id"]) and not claims.is_record(comment)


def from_people(comments: Iterable[Node], since: float) -> list[Node]:
    """People's comments after that moment of Linear's, oldest first."""
    later = (each for each in comments if claims.seconds(each["createdAt"]) > since)
    return sorted(filter(is_from_a_person, later), key=lambda each: each["createdAt"])


def thread_of(comment: Node) -> Node | None:
    """The comment that it replies to. A reply to the record of a claim is about the issue, as any other comment is."""
    return comment["parent"] if comment["parent"] and not claims.is_record(comment["parent"]) else None


def replied_to(comment: Node) -> Row:
    """For a row: a bare "Yes" must not pass for the answer to something else."""
    return {"reply_to": excerpt(thread["body"], 80)} if (thread := thread_of(comment)) else {}


def workpad_heading(agent: str) -> str:
    return f"Workpad of {claims.as_code(agent)}:"


def _hash(text: str) -> str:
    from hashlib import sha256

    return sha256(text.encode(errors="replace")).hexdigest()
