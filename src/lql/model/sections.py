"""Sections of a Markdown text. One is a heading and all that follows, up to a heading of its rank or above."""

import re
from collections.abc import Iterator

from lql.errors import Fault, LqlError
from lql.light_typing import NamedTuple
from lql.model.words import fold, nearest

FENCED_CODE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?![^\n`]*`)|~{3,}+)"
    r"(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t\r]*$|\Z)"
)
CODE_SPAN = r"(?<![`\\])(?P<ticks>`++)(?:[^`\n]|\n(?!\n)|(?!(?P=ticks)(?!`))`++){1,2000}+(?P=ticks)"
"""Patterns for code, in which nothing is markup. Use them with `re.MULTILINE`."""

_HEADING = (
    rf"{FENCED_CODE}|^ {{0,3}}(?P<hashes>#{{1,6}})[ \t]+(?P<title>.*)$"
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
    for title, rank, start, body_start in _headings(text):
        while enclosing and found[enclosing[-1]].rank >= rank:
            closed = enclosing.pop()
            found[closed] = found[closed]._replace(end=start)
        parents = tuple(found[index].title for index in enclosing)
        enclosing.append(len(found))
        found.append(Section(title, rank, parents, start, body_start, len(text)))
    return found


def _headings(text: str) -> Iterator[tuple[str, int, int, int]]:
    for found in re.finditer(_HEADING, text, re.MULTILINE):
        if found["hashes"]:
            yield _without_markup(found["title"]), len(found["hashes"]), *found.span()
        elif found["underlined"]:
            yield _without_markup(found["underlined"]), 1 if "=" in found["underline"] else 2, *found.span()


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
