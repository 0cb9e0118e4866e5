"""`DocumentContent`: the text of a document, issue, project or initiative, which inline comments are attached to.

It is not stored. Its id is the owner's id with the last digits inverted, so that each leads to the other.
"""

from lql.sandbox.graph import Graph, Record

_TEXT_FIELDS = {"Document": "content", "Issue": "description", "Project": "content", "Initiative": "content"}
_INVERTED = str.maketrans("0123456789abcdef", "fedcba9876543210")


def content_id(owner: Record) -> str:
    return _invert(owner.id)


def content_of(owner: Record) -> Record | None:
    """Return the owner's content, or None if it never had a text."""
    text = owner[_TEXT_FIELDS[owner.kind]]
    if text is None:
        return None
    return Record("DocumentContent", content_id(owner), {"content": text, f"{owner.kind.lower()}Id": owner.id})


def content_owner(graph: Graph, id_: str | None) -> Record | None:
    owner = graph.get(_invert(id_)) if id_ else None
    return owner if owner and owner.kind in _TEXT_FIELDS else None


def _invert(id_: str) -> str:
    return id_[:-12] + id_[-12:].translate(_INVERTED)
