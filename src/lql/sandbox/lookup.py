"""Find the record that a caller's id, identifier or slug names."""

import re

from lql.sandbox import refusals
from lql.sandbox.graph import Graph, Record

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(P-)?[a-z][a-z0-9]*-\d+", re.IGNORECASE)


def as_uuid(value: str, argument: str) -> str:
    if not _UUID.fullmatch(value):
        raise refusals.bad_value(argument, "isUuid", "must be a UUID")
    return value.lower()


def is_identifier(value: str) -> bool:
    """Return whether `value` is shaped like `ENG-1`, `P-ENG-1` or `I-1`."""
    return bool(_IDENTIFIER.fullmatch(value))


def find(graph: Graph, kind: str, reference: str) -> Record:
    """Look a record up by UUID, by a present or former identifier, or by a slug. Archived records are found too."""
    record = graph.get(reference.lower())
    if record and record.kind == kind:
        return record
    matches = identified_by(graph, kind, reference) or graph.where(kind, "slugId", reference.rpartition("-")[2])
    if not matches:
        raise refusals.not_found(kind)
    return matches[0]


def find_comment_by_hash(graph: Graph, hash_: str) -> Record:
    """Look a comment up by the end of its URL, which is the start of its id."""
    for comment in graph.all("Comment"):
        if comment.id[:8] == hash_.removeprefix("comment-"):
            return comment
    raise refusals.not_found("Comment")


def identified_by(graph: Graph, kind: str, identifier: str) -> list[Record]:
    identifier = identifier.upper()
    return graph.where(kind, "identifier", identifier) or graph.where(kind, "previousIdentifiers", identifier)
