"""A row's comments, and which of them its issue has.

A comment's UUID starts with two sums of what its source says: of what stays fixed there, and of its author and text.
So no edit in Linear, and no name that only another row reveals, makes it new. An agent's signature leaves them alone.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from lql.imports import dates
from lql.imports.backlog import Comment
from lql.imports.jira_markup import without_mentions
from lql.imports.records import plain, sum_of_words, texts
from lql.model.dates import local
from lql.model.results import Json
from lql.model.selections import Node

_KEYS = ("id", "body text content", "author user by", "authorname", "createdat created date")
_FIXED, _SAID = slice(0, 8), slice(9, 18)
SUMS_SIZE = _SAID.stop


class Found(NamedTuple):
    """`edited` are in Linear as the source had them before."""

    missing: list[Comment]
    edited: list[Comment]


def in_cell(value: Json, markup: Callable[[str], str], moment: Callable[[str], datetime | None]) -> Iterator[Comment]:
    """Only an app may post in another's name, so the author is named in the text."""
    members: Json = value.get("nodes", value) if isinstance(value, dict) else value
    for member in members if isinstance(members, list) else [members]:
        said = {plain(key): texts(each) for key, each in member.items()} if isinstance(member, dict) else {}
        own_id, text, author, name, date = (
            next((said[key][0] for key in keys.split() if said.get(key)), "") for keys in _KEYS
        )
        if text := markup(text if said else " ".join(texts(member))):
            created, name = moment(date), name or author
            lead = " ".join([f"{name} wrote"] * bool(name) + [f"on {date}"] * bool(date and not created))
            # Emoji alone may tell two comments apart, so only spaces are left out of a text.
            content = sum_of_words(author, "".join(without_mentions(text).split()).encode(errors="replace").hex())
            fixed = sum_of_words(own_id) if own_id else sum_of_words(date, author) if date else content
            yield Comment(f"{lead}:\n\n" * bool(lead) + text, created, f"{fixed}-{content[:4]}-4{content[4:7]}")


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
