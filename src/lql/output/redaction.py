"""Keeping keys and tokens out of what is shown, even where one was cut short or its letter case was changed."""

import re
from typing import TypeVar

from lql.model.values import SHORTEST_KEY
from lql.output.layout import with_each_text

T = TypeVar("T")
KEY_MARK = "[key]"


def redact(text: str, *keys: str) -> str:
    """Replace each run of 12 or more of a key's characters.

    Messages, diffs and notes shorten text in many places. Looking for pieces means that none of them has to know the
    key: `lin_api_SeCrEt01...` is caught as the whole key is.
    """
    pieces = _pieces_in(text, keys)
    if not pieces:
        return text
    parts, end = [], -1
    for found in re.finditer(f"(?={'|'.join(map(re.escape, pieces))})", text, re.IGNORECASE):
        if found.start() > end:
            parts += [text[max(end, 0) : found.start()], KEY_MARK]
        end = found.start() + SHORTEST_KEY
    return "".join(parts) + text[max(end, 0) :]


def redact_within(value: T, *keys: str) -> T:
    """Redact every text in a result or other nested value, before a table folds it or jq takes it apart."""
    return with_each_text(value, lambda text: redact(text, *keys)) if _pieces_in(repr(value), keys) else value


def _pieces_in(text: str, keys: tuple[str, ...]) -> list[str]:
    text = text.lower()
    pieces = (key[at : at + SHORTEST_KEY] for key in map(str.lower, keys) for at in range(len(key) - SHORTEST_KEY + 1))
    return [piece for piece in pieces if piece in text]
