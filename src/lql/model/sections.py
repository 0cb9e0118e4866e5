"""Sections of a Markdown text. One is a heading and all that follows, up to a heading of its rank or above.

A collapsible block, from `+++ Title` to `+++`, is never cut: a heading inside it starts a section that ends with it.
"""

import re
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.words import fold, nearest

FENCED_CODE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?![^\n`]*`)|~{3,}+)"
    r"(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t\r]*$|\Z)"
)
CODE_SPAN = r"(?<![`\\])(?P<ticks>`++)(?:[^`\n]|\n(?!\n)|(?!(?P=ticks)(?!`))`++){1,2000}+(?P=ticks)"
"""Patterns for code, in which nothing is markup. Use them with `re.MULTILINE`."""

_HEADING = (
    rf"{FENCED_CODE}|^ {{0,3}}(?P<hashes>#{{1,6}})[ \t]+(?P<title>.*)$"
    r"|^(?:\+\+\+|>>>)(?P<fold>[ \t]+\S.*|[ \t\r]*)$"
    r"|(?:\A|(?<=\n\n))(?P<underlined>(?![-*+>|\s]|\d+[.)] ).+)\n(?P<underline>=+|-{2,})[ \t]*$"
)


class Section(NamedTuple):
    """Where a section lies in its text: its heading from `start`, and its body from `body_start` up to `end`."""

    title: str
    rank: int
    parents: tuple[str, ...]
    start: int
    body_start: int
    end: int

    @property
    def path(self) -> str:
        return " > ".join((*self.parents, self.title))


def sections(text: str) -> list[Section]:
    found: list[Section] = []
    enclosing: list[int] = []
    folds: list[int] = []  # for each open collapsible block, how many sections enclose it

    def close(rank: int, end: int) -> None:
        while len(enclosing) > (folds[-1] if folds else 0) and found[enclosing[-1]].rank >= rank:
            closed = enclosing.pop()
            found[closed] = found[closed]._replace(end=end)

    for mark in _marks(text):
        if mark["fold"] is None:
            rank = len(mark["hashes"]) if mark["hashes"] else 1 if "=" in mark["underline"] else 2
            close(rank, mark.start())
            title = _without_markup(mark["title"] or mark["underlined"] or "")
            parents = tuple(found[index].title for index in enclosing)
            enclosing.append(len(found))
            found.append(Section(title, rank, parents, *mark.span(), len(text)))
        elif mark["fold"].strip():
            folds.append(len(enclosing))
        else:
            close(1, mark.start())
            folds.pop()
    return found


def _marks(text: str) -> list[re.Match[str]]:
    """Return the headings, and both ends of each collapsible block. An end without its other end is only text."""
    marks: dict[int, re.Match[str]] = {}
    opened: list[re.Match[str]] = []
    for mark in re.finditer(_HEADING, text, re.MULTILINE):
        if mark["hashes"] or mark["underlined"]:
            marks[mark.start()] = mark
        elif mark["fold"] and mark["fold"].strip():
            opened.append(mark)
        elif mark["fold"] is not None and opened:
            marks |= {each.start(): each for each in (opened.pop(), mark)}
    return [marks[start] for start in sorted(marks)]


def _without_markup(title: str) -> str:
    return re.sub(r"\]\([^)]*\)|[\\`*\[\]]|(?<!\w)_+|_+(?!\w)| #+$", "", title.strip()).strip()


def find_section(text: str, heading: str) -> Section:
    """Return the one section that `heading` names: `Plan`, or `## Plan` or `Rollout > Plan` to tell two apart.

    Letter case and markup do not count. Punctuation and emoji count only if they have to. Part of a title is no match.
    """
    every = sections(text)
    hashes = re.match(r"\s*(#{1,6}) ", heading)
    wanted = _without_markup(heading[hashes.end() :] if hashes else heading)
    letters = _letters(wanted)
    ranked = [section for section in every if not hashes or section.rank == len(hashes[1])]
    matches = [section for section in ranked if wanted.casefold() in map(str.casefold, _names(section))]
    matches = matches or [section for section in ranked if letters and letters in map(_letters, _names(section))]
    if len(matches) == 1:
        return matches[0]
    if matches:
        paths = list(dict.fromkeys(section.path for section in matches))
        hint = "Name it with the heading above it, as in `headings`." if paths[1:] else "Rename one with --old, --new."
        message = f"{len(matches)} sections have the heading {heading!r}."
        raise LqlError(Fault.TEXT_MISMATCH, message, field="section", hint=hint, headings=paths[:20])
    titles = list(dict.fromkeys(section.title for section in every))
    shown = titles if len(titles) <= 20 else nearest(wanted, titles, 20)
    hint = "Use one of `headings`." if titles else "The text has no headings: leave --section out."
    message = f"No section has the heading {heading!r}."
    raise LqlError(Fault.TEXT_MISMATCH, message, field="section", hint=hint, headings=shown or None)


def _letters(title: str) -> str:
    return re.sub(r"\W", "", fold(title))


def _names(section: Section) -> list[str]:
    """Return the section's title, alone and after each number of the headings above it."""
    path = (*section.parents, section.title)
    return [" > ".join(path[first:]) for first in range(len(path))]


def section_text(text: str, heading: str) -> str:
    section = find_section(text, heading)
    return text[section.start : section.end].rstrip()
