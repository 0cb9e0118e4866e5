"""The ways in which a caller names a comment: by UUID, by URL, or as the latest on an issue."""

import re
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model import values

_LATEST_WORDS = ("last", "latest", "newest")
_OWN_WORDS = ("mine", *values.ME_WORDS)
_URL = r"https?://[^/]+/[^/]+/(issue|project|initiative|document)/([^/?#]+)\S*?[#&]comment-([0-9a-f][0-9a-f-]{7,35})"
_URL_END = r"(?:#?comment-)?([0-9a-f]{8})"


class ById(NamedTuple):
    uuid: str


class ByAnchor(NamedTuple):
    """The `#comment-5d1c7b9e` that ends a comment's URL, with the page that it is on if the URL is whole."""

    anchor: str
    owner_type: str | None = None
    owner: str | None = None


class Latest(NamedTuple):
    """An issue's latest comment, or the latest by one author."""

    author: str | None = None


CommentRef = ById | ByAnchor | Latest


def handle_of(uuid: str) -> str:
    """Beside its issue, the start of a comment's UUID names it, as at the end of its URL."""
    return uuid[:8]


def parse(text: str) -> CommentRef:
    word = text.strip()
    if values.is_uuid(word):
        return ById(word.lower())
    if found := re.fullmatch(_URL, word, re.IGNORECASE):
        return ById(found[3].lower()) if values.is_uuid(found[3]) else ByAnchor(found[3].lower(), found[1], found[2])
    if found := re.fullmatch(_URL_END, word.lower()):
        return ByAnchor(found[1])
    if word.lower() in _LATEST_WORDS:
        return Latest()
    if word.lower() in _OWN_WORDS:
        return Latest("me")
    if word.removeprefix("@")[:1].isalpha() and "://" not in word and not values.is_issue(word):
        return Latest(values.person(word))
    raise values.invalid(
        text, "is not a comment: give its UUID or URL, or its issue and then its id, last, mine or @name."
    )


def is_ref(text: str) -> bool:
    """Whether a word that follows no flag names a comment. A name needs its @, or it could be the text to post."""
    if not values.accepts(parse)(text):
        return False
    is_marked = text.lower() in (*_LATEST_WORDS, *_OWN_WORDS) or (text.startswith("@") and len(text.split()) == 1)
    return is_marked or not isinstance(parse(text), Latest)


def is_url(text: str) -> bool:
    return bool(re.fullmatch(_URL, text.strip(), re.IGNORECASE))


def is_id(text: str) -> bool:
    return values.is_uuid(text) or bool(re.fullmatch("(?i)[0-9a-f]{8}", text))


def is_near_miss(text: str) -> bool:
    """Whether a word is like a thread's number, or a part of an id."""
    return bool(re.fullmatch(r"(?i)#?(?=.*\d)[0-9a-f-]{1,35}", text)) and not is_ref(text)


def misnamed(text: str, issue: str | None) -> LqlError:
    message = f"{text[:60]!r} names no comment. Give all eight characters of its id, or last, mine or @name."
    return LqlError(Fault.INVALID_VALUE, message, param="COMMENT", hint=f"For the ids: lql comments {issue or 'ID'}")
