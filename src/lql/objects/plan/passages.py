"""Finding a passage in a stored text, also where Linear has respelt it since it was sent.

Both are reduced to one spelling (`* a` and `- a`, `\\[a\\]` and `[a]`, `[a.py](<http://a.py>)` and `a.py`) and the
match is traced back to the stored text, so that everything around it stays as Linear wrote it.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lql.model.sections import CODE_SPAN, FENCED_CODE
from lql.writes.compare import link_targets

_ITEM_MARKER = r"(?:[-*+]|\d{1,2}[.)]) "
_RESPELT = re.compile(
    "|".join(
        (
            f"(?P<code>{FENCED_CODE}|{CODE_SPAN})",
            r"(?P<escape>\\[!-/:-@\[-`{-~])",
            r"(?P<link>\[(?P<label>(?:\\.|[^\[\]\\\n])++)\]\((?P<target><[^<>\n]*+>|[^()\s]*+)\))",
            r"(?P<angled><(?:https?://[^\s<>]++|[\w.+-]++@[\w.-]++)>)",
            f"(?P<issue_url>{link_targets.ISSUE_URL.pattern})",
            r"(?P<entity>&#?\w{1,32};|<br ?/?>)",
            r"(?P<bold_break>\*\*\n\*\*)",
            r"(?P<line_break>(?<![ \t])[ \t]*+\r?\n(?:[ \t]*+\r?\n)*+)",
            rf"(?P<indent>(?<=\n)[ \t]++|\A[ \t]++(?={_ITEM_MARKER}))",
            rf"(?P<marker>(?<![^\s>]){_ITEM_MARKER}|^>>>)",
            r"(?P<table_rule>(?<=[| ]):?-++:?(?= *\|))",
            r"(?P<pipe>(?<! ) *+\| *+)",
        )
    ),
    re.MULTILINE,
)
_INDIVISIBLE = ("escape", "link", "angled", "issue_url", "entity")


class Match(NamedTuple):
    """A place in the stored text. If it covers part of a link that Linear made, the rest is kept as text."""

    start: int
    end: int
    kept_before: str = ""
    kept_after: str = ""


class _Respelling(NamedTuple):
    """`source[source_start:source_end]`, which the plain text spells as `plain`, from `plain_start` on."""

    source_start: int
    source_end: int
    plain_start: int
    plain: str
    is_indivisible: bool

    @property
    def plain_end(self) -> int:
        return self.plain_start + len(self.plain)


def find_passage(stored: str, passage: str, *, everywhere: bool) -> list[Match]:
    """Return every place where the passage stands. Matches may overlap.

    One exact match wins, unless it would cut an escape or a link of Linear's in two: `setup.py` stands once in
    `[setup.py](<http://setup.py>)`, and `~1` in `\\~1` includes the backslash.
    """
    exact = [Match(start, start + len(passage)) for start in _starts(stored, passage)]
    if not re.search(r"[^\W_]", passage):  # markup alone is meant literally
        return exact
    text = _PlainText(stored)
    if exact and not everywhere and not any(text.is_cut_by(match) for match in exact):
        return exact
    sought = _PlainText(passage).searchable
    respelt = [text.trace(start, start + len(sought)) for start in _starts(text.searchable, sought)]
    respelt = [match for match in respelt if _has_same_issue_links(stored[match.start : match.end], passage)]
    return _without_repeats(respelt, [match for match in exact if not text.is_cut_by(match)]) if respelt else exact


def _starts(text: str, sought: str) -> Iterator[int]:
    start = text.find(sought) if sought else -1
    while start >= 0:
        yield start
        start = text.find(sought, start + 1)


def _has_same_issue_links(found: str, passage: str) -> bool:
    """An issue's address is spelt as its identifier, but must not match the identifier as plain text."""
    return set(link_targets.ISSUE_URL.findall(passage)) <= set(link_targets.ISSUE_URL.findall(found))


def _without_repeats(respelt: list[Match], exact: list[Match]) -> list[Match]:
    """Join the two lists. An exact match may be found in no other way, as when it is in code."""
    starts = [match.start for match in respelt]

    def is_new(match: Match) -> bool:
        last_before = bisect_right(starts, match.end - 1) - 1
        return last_before < 0 or respelt[last_before].end <= match.start

    return sorted([*respelt, *filter(is_new, exact)])


class _PlainText:
    """A text in one spelling, which remembers where each part came from."""

    def __init__(self, source: str) -> None:
        self._respellings: list[_Respelling] = []
        parts: list[str] = []
        source_at = plain_at = 0
        for found in _RESPELT.finditer(source):
            if (plain := _plain_spelling(found)) != found[0]:
                plain_at += found.start() - source_at
                self._respellings.append(_Respelling(*found.span(), plain_at, plain, found.lastgroup in _INDIVISIBLE))
                parts += [source[source_at : found.start()], plain]
                source_at, plain_at = found.end(), plain_at + len(plain)
        # These two keep every character's position.
        plain_text = "".join([*parts, source[source_at:]]).replace("- [X] ", "- [x] ")
        self.searchable = re.sub(r"(?<![^\W_])_|_(?![^\W_])", "*", plain_text)

    def is_cut_by(self, match: Match) -> bool:
        for edge in (match.start, match.end):
            index = bisect_right(self._respellings, edge - 1, key=lambda each: each.source_start) - 1
            if index >= 0 and self._respellings[index].is_indivisible and edge < self._respellings[index].source_end:
                return True
        return False

    def trace(self, plain_start: int, plain_end: int) -> Match:
        """Return the place in the source of a range of the plain text."""
        start, end, kept_before, kept_after = plain_start, plain_end, "", ""
        if first := self._last_starting_by(plain_start):
            start = first.source_end + plain_start - first.plain_end
            if plain_start < first.plain_end:
                start, kept_before = first.source_start, first.plain[: plain_start - first.plain_start]
        if last := self._last_starting_by(plain_end - 1):
            end = last.source_end + max(0, plain_end - last.plain_end)
            kept_after = last.plain[plain_end - last.plain_start :]
        return Match(start, end, kept_before, kept_after)

    def _last_starting_by(self, plain_offset: int) -> _Respelling | None:
        index = bisect_right(self._respellings, plain_offset, key=lambda each: each.plain_start) - 1
        return self._respellings[index] if index >= 0 else None


def _plain_spelling(found: re.Match[str]) -> str:
    text = found[0]
    match found.lastgroup:
        case "escape":
            return text[1]
        case "link":
            return _plain_link(re.sub(r"\\(\W|_)", r"\1", found["label"]), found["target"].strip("<>"))
        case "angled":
            return text[1:-1]
        case "issue_url":
            return link_targets.ISSUE_URL.sub(r"\2", text)
        case "entity":
            return "<br>" if text.startswith(("<", "&#10;")) else html.unescape(text)
        case "bold_break" | "line_break":
            return "\n"
        case "indent":
            return ""
        case "marker" if _starts_a_line(found):
            return "+++" if text == ">>>" else "1. " if text[0].isdigit() else "- "
        case "table_rule":
            return "--"
        case "pipe":
            return "|"
    return text


def _starts_a_line(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 80) : found.start()]
    return not before.rpartition("\n")[2].strip(" \t>")


def _plain_link(label: str, target: str) -> str:
    """Return the label alone if Linear makes such a link by itself, and else the link without angle brackets."""
    bare_label, issue = label.strip("*"), link_targets.ISSUE_URL.match(target)
    if issue and bare_label == issue[2]:
        return label + target[issue.end() :]
    if link_targets.is_own_address(bare_label, target):
        return label
    return link_targets.short_name(label, target) or f"[{label}]({target})"
