"""A row's comments, and which of them its issue has.

A comment's UUID starts with two sums of what its source says: of what stays fixed there, and of its author and text.
So no edit in Linear, and no name that only another row reveals, makes it new. An agent's signature leaves them alone.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from lql.imports import dates
from lql.imports.backlog import Cell, Comment
from lql.imports.jira_markup import without_mentions
from lql.imports.records import members, plain, sum_of_words, texts, whole_texts, words
from lql.model.dates import local
from lql.model.results import Json
from lql.model.selections import Node
from lql.model.uuids import derived_uuid

_KEYS = ("id", "body text content comment message", "author user by", "authorname", "createdat created date")
_FIXED, _SAID = slice(0, 8), slice(9, 18)
SUMS_SIZE = _SAID.stop


class Found(NamedTuple):
    """`edited` are in Linear as the source had them before."""

    missing: list[Comment]
    edited: list[Comment]


def in_cell(value: Json, markup: Callable[[str], str], moment: Callable[[str], datetime | None]) -> Iterator[Comment]:
    """Only an app may post in another's name, so the author is named in the text."""
    for member in (each for each in members(value) if not _is_hidden(each)):
        keys = _keys_read(member)
        own_id, text, author, name, date = (texts(member[key])[0] if key else "" for key in keys)
        if text := markup(text if isinstance(member, dict) else " ".join(texts(member))):
            created, name = moment(date), name or author
            lead = " ".join([f"{name} wrote"] * bool(name) + [f"on {date}"] * bool(date and not created))
            # Emoji alone may tell two comments apart, so only spaces are left out of a text.
            content = sum_of_words(author, "".join(without_mentions(text).split()).encode(errors="replace").hex())
            fixed = sum_of_words(own_id) if own_id else sum_of_words(date, author) if date else content
            yield Comment(f"{lead}:\n\n" * bool(lead) + text, created, f"{fixed}-{content[:4]}-4{content[4:7]}")


def first_uuid(issue: str, place: int) -> str:
    """The UUID, but for its sums, of a comment that is imported together with its issue."""
    return derived_uuid(f"import\n{issue}\n{place}")


def _is_hidden(member: Json) -> bool:
    return isinstance(member, dict) and member.get("isMinimized") is True


def _keys_read(member: Json) -> list[str]:
    """For each of `_KEYS`, the member's own key, or "" if it has none."""
    own = {plain(key): key for key, each in member.items() if texts(each)} if isinstance(member, dict) else {}
    return [next((own[key] for key in keys.split() if key in own), "") for keys in _KEYS]


def unread(heading: str, value: Json, details: str) -> Iterator[Cell]:
    """What the comments that are posted do not say: their other keys, and each object that has no text.

    One that was hidden may be spam or abuse, so it is only named.
    """
    for member in (each for each in members(value) if isinstance(each, dict)):
        keys = _keys_read(member)
        if _is_hidden(member):
            said = texts([member.get(key) for key in ("author", "minimizedReason", "url")])
            yield Cell(heading, ", ".join(["hidden on GitHub", *said]), "comments")
            continue
        if not keys[1]:
            yield from (Cell(heading, text, "comments") for text in whole_texts(member, details))
            continue
        told = [key for key in keys if key and whole_texts(member[key], details) == texts(member[key])[:1]]
        rest = {key: each for key, each in member.items() if key not in told and not re.fullmatch(details, plain(key))}
        yield from (Cell(heading, text) for text in whole_texts(rest, details))


def find(comments: Sequence[Comment], stored: Sequence[Node]) -> Found:
    """Pair them one to one, the surest first: Jira's time is a minute, in which one author may write twice."""
    rest, spare = list(comments), list(stored)

    def take(is_same: Callable[[Comment, Node], bool]) -> list[Comment]:
        taken = []
        for comment in [*rest]:
            if node := next((each for each in spare if is_same(comment, each)), None):
                spare.remove(node)
                rest.remove(comment)
                taken.append(comment)
        return taken

    take(lambda comment, node: node["id"].startswith(comment.sums))
    take(_says_the_same)
    take(_differs_only_in_its_author)
    edited = take(lambda comment, node: node["id"][_FIXED] == comment.sums[_FIXED])
    return Found(rest, edited)


def with_uuids(comments: Sequence[Comment], uuids: Sequence[str]) -> list[Comment]:
    """The comments that were posted under these UUIDs, perhaps before an edit at the source."""
    found = [comment for comment in comments if any(uuid.startswith(comment.sums) for uuid in uuids)]
    spare = {uuid[_FIXED] for uuid in uuids if not any(uuid.startswith(comment.sums) for comment in found)}
    return [comment for comment in comments if comment in found or comment.sums[_FIXED] in spare]


def _says_the_same(comment: Comment, node: Node) -> bool:
    """As when the export was made in another time zone, or someone has made the source's edit in Linear too."""
    is_then = not comment.created or abs(comment.created - local(node["createdAt"])) <= dates.BETWEEN_ZONES
    return is_then and (node["id"][_SAID] == comment.sums[_SAID] or node["body"].strip() == comment.body)


def _differs_only_in_its_author(comment: Comment, node: Node) -> bool:
    """One export names an account by its login, and another by its id."""
    if comment.created != local(node["createdAt"]):
        return False
    own, stored = (words(re.sub(r"\A.* wrote:\n", "", body)) for body in (comment.body, node["body"]))
    return bool(own) and own == stored
