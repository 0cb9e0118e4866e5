"""An edit, known by what it changed rather than by the whole text that it left.

Others go on writing to a description, so comparing whole texts cannot tell whether an append is in it.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property
from html import unescape
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.writes.compare.line_matching import differing_ranges

_LINE_END = "\n"
_CONTEXT_WORDS = 2
_DISTINCTIVE_WORDS = 4
"""A shorter passage must stand on a line of its own to count: "Done" is also the start of "Done with the tests"."""
_ISSUE_URL = r"https://linear\.app/[^/\s]+/issue/(\w+-\d+)[^\s)>]*"
_REWRITTEN_ON_SAVE = r"\]\([^)\s]*\)|^\s*\d+[.)] "
"""Link targets and the numbers of a list."""
_TICKED_BOX = r"(?<=\s)\[x\](?=\s)"
_BULLET = r"^\s*[-*+] +"
_RULE = r"\s*(?:[-*_] ?){3,}"


class Presence(Enum):
    """How much of a change a text holds. `PART` may be the change reworded, or only something like it."""

    WHOLE = auto()
    PART = auto()
    NONE = auto()


class _Hunk(NamedTuple):
    """The lines from `start` up to `stop` of the old text become `lines`."""

    start: int
    stop: int
    lines: Sequence[str]


class TextChange:
    """The difference between a text as it was read and the text that an edit made of it."""

    def __init__(self, before: str, after: str) -> None:
        self._before, self._after = before, after

    def presence_in(self, text: str) -> Presence:
        """Say whether `text` holds the change, whatever else has been done to it and however Linear re-marked it."""
        # An edit that leaves every word as it is, such as making one bold, is looked for by its marks.
        split = _words if self._passages(_words) else _words_and_marks
        was, now = _spaced(split(self._before)), _spaced(split(text))
        if not (passages := self._passages(split)):  # it changes only spaces, which cannot be traced
            return Presence.NONE if text == self._before else Presence.PART
        if all(_count_moved(passage, by, was, now) for passage, by in passages.items()):
            return Presence.WHOLE
        added, gained = (_gained(split(self._before), split(each)) for each in (self._after, text))
        return Presence.PART if 2 * len(added & gained) > len(added) else Presence.NONE

    def is_in(self, text: str) -> bool:
        return self.presence_in(text) is Presence.WHOLE

    def is_in_beside_others(self, text: str) -> bool:
        """As `is_in`, but someone may have written right before the changed words, or right after them."""
        was, now = _spaced(_words(self._before)), _spaced(_words(text))
        sides = (self._passages(_words, *context) for context in ((_CONTEXT_WORDS, 0), (0, _CONTEXT_WORDS)))
        return any(side and all(_count_moved(*each, was, now) for each in side.items()) for side in sides)

    def was_rewritten_as(self, text: str) -> bool:
        """Whether most of the text that the edit started from is gone."""
        was = Counter(_words(self._before))
        del was[_LINE_END]
        return 2 * (was & Counter(_words(text))).total() < was.total()

    def redo(self, text: str) -> str:
        """Make the same change to a newer text. Fails if someone else has changed the same lines."""
        old = self._before.splitlines()
        theirs = _hunks(old, text.splitlines())
        # Where both add lines at one place, ours come second, except at the very start.
        hunks = [*self._own_hunks, *theirs]
        order = sorted(range(len(hunks)), key=lambda at: self._place(hunks[at], is_own=at < len(self._own_hunks)))
        lines: list[str] = []
        done = 0
        for hunk in (hunks[at] for at in order):
            if hunk.start < done:
                raise LqlError(
                    Fault.CHANGED_SINCE, "The lines that this write edits have been changed by someone else."
                )
            lines += old[done : hunk.start]
            if not old and lines:
                lines.append("")
            lines += hunk.lines
            done = hunk.stop
        return "\n".join([*lines, *old[done:]]).strip("\n")

    def _place(self, hunk: _Hunk, *, is_own: bool) -> tuple[int, int, bool]:
        prepends = hunk.stop == 0 and bool(self._before)
        return hunk.start, hunk.stop, is_own != prepends

    @cached_property
    def _own_hunks(self) -> list[_Hunk]:
        return _hunks(self._before.splitlines(), self._after.splitlines())

    def _passages(
        self, split: Callable[[str], list[str]], left: int = _CONTEXT_WORDS, right: int = _CONTEXT_WORDS
    ) -> dict[str, int]:
        """The runs of words that the change adds, or else removes, each with how its count changes."""
        old_lines = self._before.splitlines()
        passages: Counter[str] = Counter()
        for hunk in self._own_hunks:
            old, new = (split("\n".join(lines)) for lines in (old_lines[hunk.start : hunk.stop], hunk.lines))
            if old == new:
                continue
            if len(new) == 1:
                passages[_standing_alone(old)] -= 1
            else:
                passages[_standing_alone(new) if len(old) == 1 else _with_context(old, new, left, right)] += 1
        return {passage: by for passage, by in passages.items() if by}


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    return [_Hunk(gone.start, gone.stop, new[come.start : come.stop]) for gone, come in differing_ranges(old, new)]


def _words(text: str) -> list[str]:
    """The words of a text without its markup, with a line end before the first line and after each."""
    return _split(text, r"[^\W_]+|[^\x00-\x7f\s]", lambda line: re.sub(_TICKED_BOX, " ", line))


def _words_and_marks(text: str) -> list[str]:
    """As `_words`, with each mark of punctuation too, in the one spelling that Linear may give several."""

    def respelt(line: str) -> str:
        return "---" if re.fullmatch(_RULE, line) else re.sub(_BULLET, "- ", line).replace("_", "*")

    return _split(text, r"[^\W_]+|[^\s\\]", respelt)


def _split(text: str, word: str, prepare: Callable[[str], str]) -> list[str]:
    words = [_LINE_END]
    for line in text.splitlines():
        plain = re.sub(_ISSUE_URL, r"\1", re.sub(_REWRITTEN_ON_SAVE, " ", unescape(line)))
        if found := re.findall(word, prepare(plain.replace("[X]", "[x]"))):
            words += [*found, _LINE_END]
    return words


def _spaced(words: Sequence[str]) -> str:
    """Each word between spaces of its own, so that a search finds whole words."""
    return "".join(" \n  \n " if word == _LINE_END else f" {word} " for word in words)


def _passage(words: Sequence[str]) -> str:
    """A line end is doubled in a text and single at the edge of a passage, so that two passages can share one."""
    text = _spaced(words)
    return text[3 * (words[0] == _LINE_END) : len(text) - 3 * (words[-1] == _LINE_END)]


def _standing_alone(words: list[str]) -> str:
    return _passage(words[1:-1] if len(words) - 2 >= _DISTINCTIVE_WORDS else words)


def _with_context(old: list[str], new: list[str], left: int, right: int) -> str:
    """The words of `new` that differ from `old`, and so many on either side."""
    same_start = _common_length(old, new)
    same_end = _common_length(old[same_start:][::-1], new[same_start:][::-1])
    return _passage(new[max(same_start - left, 0) : len(new) - same_end + right])


def _common_length(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(first), len(second)))


def _count_moved(passage: str, by: int, was: str, now: str) -> bool:
    moved = now.count(passage) - was.count(passage)
    return moved >= by if by > 0 else moved <= by


def _gained(before: Sequence[str], after: Sequence[str]) -> set[str]:
    return set(Counter(after) - Counter(before)) - {_LINE_END}
