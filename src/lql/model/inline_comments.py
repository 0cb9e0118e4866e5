"""Inline comments: those that quote a passage of an object's text, and may lose their place when it is replaced."""

from lql.model.selections import Nested, Node

INLINE_COMMENTS = Nested("comments", ("quotedText resolvedAt",), 25)


def open_inline_comments(owner: Node) -> int:
    return sum(bool(comment["quotedText"]) and not comment["resolvedAt"] for comment in owner["comments"]["nodes"])
