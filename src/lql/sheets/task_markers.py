"""Takes the markers of `lql sync` out of a plan before it is read as Markdown.

An editor may wrap one like any word, and at the start of a line it would end its paragraph or its list.
"""

import re
from collections.abc import Container
from typing import NamedTuple

MARKER = re.compile(r"[ \t]?<!--[\s>]*(?P<issue>[A-Z][A-Z0-9]*-\d+)(?:[\s>]+lql:(?P<sums>\S*?))?[\s>]*-->")
"""What `lql sync` writes beside an item. One with no sums is a tie by hand."""
_WAS_HERE = "\ud800"
"""No decoded text has it."""
_BLANK = " \t>"


class Found(NamedTuple):
    """A marker, and the line of the file on which it starts."""

    issue: str
    sums: str | None
    line: int


class Unmarked(NamedTuple):
    """The `lines` that are left, their `numbers` in the file, and the markers `after` the words of each, by index."""

    lines: list[str]
    numbers: list[int]
    after: dict[int, list[Found]]


def take_out(text: str, code: Container[int]) -> Unmarked:
    """`code` are the indexes of the lines of fenced code. A tie stays, since any comment may look like one."""
    taken: dict[int, list[Found]] = {}
    at, position = 0, 0

    def take(marker: re.Match[str]) -> str:
        nonlocal at, position
        at, position = at + text.count("\n", position, marker.start()), marker.start()
        if marker["sums"] is None or at in code or text[position - 1 : position + 1] == "`<":
            return marker[0]
        taken.setdefault(at, []).append(Found(marker["issue"], marker["sums"], at + 1))
        return _WAS_HERE + f"\n{_WAS_HERE}" * marker[0].count("\n")

    left, with_words = Unmarked([], [], {}), -1
    for index, line in enumerate(MARKER.sub(take, text).split("\n")):
        if line.partition(_WAS_HERE)[0].strip(_BLANK):
            with_words = len(left.lines)
        if index in taken:
            left.after.setdefault(with_words, []).extend(taken[index])
        rest = line.replace(_WAS_HERE, "")
        if rest.strip(_BLANK):
            with_words = len(left.lines)
        if rest == line or rest.strip(_BLANK):
            left.lines.append(rest)
            left.numbers.append(index + 1)
    return left
