"""What the words of a Markdown task say: its number, its title, and what it depends on."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

_LONGEST_TITLE = 255
_NUMBER = r"(?:[A-Z]{1,5}-?)?\d{1,4}(?:\.\d{1,3})*[a-z]?"
_NOUN = r"(?i:(?:(?P<noun>task|step|item)s? ?)?)#?"
_LABEL = re.compile(rf"[^\w`]*{_NOUN}(?P<number>{_NUMBER})(?:[.:)\]]+(?!\d)|(?=\s))")
_NUMBERS = re.compile(
    rf"(?!\d+ (?!to |through )[a-z]){_NOUN}(?P<number>{_NUMBER})"
    rf"(?: ?(?:[-\u2013\u2014~]|\.\.+|to|through) ?(?P<last>{_NUMBER}))?(?!\w|\.\d)"
)
_IDENTIFIER = re.compile(r"[A-Z][A-Z0-9]{0,6}-[1-9]\d*")
_SAYS = (
    r"(?:depends\s+(?:up)?on|blocked[ -]by|"
    r"(?<![a-z] )(?:depends|dependenc(?:y|ies)|deps?|prerequisites?)(?=[*_]*:))"
)
_DEPENDS = re.compile(rf"(?i)(?<![a-z])(?<!not )(?<!longer ){_SAYS}[*_]*:?[*_]*\s*((?:[^()\n]|\([^()\n]*\))*)")
_BRACKETED = re.compile(rf"(?i)[*_]?(?:\([*_]*{_SAYS}(?:[^()]|\([^()]*\))*\)|\[{_SAYS}[^\[\]]*\](?!\())[*_]?")
_TRAILING = re.compile(rf"(?i)(?:[,;.]| [-\u2013\u2014|]) [*_]*{_SAYS}(?:[^()]|\([^()]*\))*")
_SEPARATOR = re.compile(r"[,;&+]|\band\b|\. ")
_CODE_OR_BOLD = re.compile(r"(`+).*?\1|(?<![\w/*])\*\*(?=[^\s/*])((?:`[^`]*`|[^`])+?)\*\*|<!--.*?-->")
_BOLD_LEAD = re.compile(r"([^*`]{,30}\*\*[^*]+\*\*) +[-\u2013\u2014]+ +(.+)")
_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_PROSE = re.compile(
    r"(?i)(?:\b(?:no|not|nothing|nobody|none|never|what|whatever|who|whether|if|anything|everything|that \w+)|n't)"
    r"(?: [\w`'-]+){,3} $"
)
"""The words before a "depends on" that speaks of something other than its task."""
_NOTHING = ("", "none", "nothing", "n/a", "no")


class Wording(NamedTuple):
    """`clauses` were taken out of the title. `needs` is what follows each "depends on", wherever that stands."""

    label: str | None
    title: str
    description: str
    clauses: Sequence[str]
    needs: Sequence[str]


def plain(text: str) -> str:
    """A title in Linear shows no bold, and would show a comment."""
    return " ".join(_CODE_OR_BOLD.sub(lambda found: found[0] if found[1] else found[2] or "", text).split())


def has_title(text: str) -> bool:
    return any(map(str.isalnum, plain(text)))


def read(line: str, body: str) -> Wording:
    text = f"{line}\n{_FENCED.sub('', body)}"
    needs = [found[1] for found in _DEPENDS.finditer(text) if not _is_prose(text, found)]
    clauses: list[str] = []
    title, more = line, ""
    for clause in (_BRACKETED, _TRAILING):
        if has_title(rest := clause.sub("", title)):
            title, clauses = rest, [*clauses, *(found.lstrip(",;.-\u2013\u2014| ") for found in clause.findall(title))]
    if (lead := _BOLD_LEAD.fullmatch(title.strip())) and len(_key(lead[1])) > 5 and "[P]" not in lead[1]:
        title, more = lead[1], lead[2]
    title = plain(title)
    if len(title.encode("utf-16-le", "replace")) > 2 * _LONGEST_TITLE:
        start = title.encode("utf-16-le", "replace")[: 2 * _LONGEST_TITLE - 2].decode("utf-16-le", "ignore")
        title, more = (start.rpartition(" ")[0] if " " in start[-40:] else start) + "…", line.strip()
    label = _LABEL.match(title)
    return Wording(label and label["number"], title, "\n\n".join(filter(None, (more, body))), clauses, needs)


def _is_prose(text: str, said: re.Match[str]) -> bool:
    is_label = ":" in text[said.start() : said.start(1)]
    return not is_label and bool(_PROSE.search(text, max(said.start() - 80, 0), said.start()))


def _key(title: str) -> str:
    """A title as another task would cite it: without its number, tags, quotes or letter case."""
    title = plain(title)
    if label := _LABEL.match(title):
        title = title[label.end() :]
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^(?:\s*\[\w{1,5}\])+", "", title))).casefold()


class Names:
    """Finds the task that a number or a title means. `numbers` are those that an ordered list gives its items."""

    def __init__(
        self, refs: Sequence[str], words: Sequence[Wording], numbers: Sequence[str], no_issues: Container[str]
    ) -> None:
        self._refs, self._words, self._no_issues = refs, words, no_issues
        self._numbered: dict[str, list[int]] = {}
        self._titled: dict[str, list[int]] = {}
        for at, (said, number) in enumerate(zip(words, numbers, strict=True)):
            self._numbered.setdefault(said.label or number, []).append(at)
            self._titled.setdefault(_key(said.title), []).append(at)
        self._numbered.pop("", None)
        self._titled.pop("", None)

    def numbered_above(self, at: int) -> str | None:
        """The ref of task 2, for task 2.1."""
        number = self._words[at].label or ""
        while number := number.rpartition(".")[0]:
            if (above := _nearest(self._numbered.get(number), at)) is not None and above < at:
                return self._refs[above]
        return None

    def blockers(self, at: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the refs and identifiers that a task depends on, and the words that name neither."""
        found: dict[str, None] = {}
        unmatched = []
        for need in self._words[at].needs:
            for piece in [need] if self._by_title(need, at) else _SEPARATOR.split(need):
                piece = piece.strip(" \t*_`\"'.[]-\u2013\u2014")
                named = self._by_title(piece, at) or [*self._by_number(piece, at)]
                found |= dict.fromkeys(named)
                if not named and piece.lower().partition(" (")[0] not in _NOTHING:
                    unmatched.append(piece)
        return tuple(name for name in found if name != self._refs[at]), tuple(unmatched)

    def _by_title(self, words: str, at: int) -> list[str]:
        is_numbered = (number := _NUMBERS.match(words)) and number["number"] in self._numbered
        found = None if is_numbered else _nearest(self._titled.get(_key(words)), at)
        return [] if found is None else [self._refs[found]]

    def _by_number(self, words: str, at: int) -> Iterator[str]:
        """Numbers count at the start only: "Phase 2", "Python 3" and "2 servers" are not tasks."""
        while found := _NUMBERS.match(words):
            first, last = (_nearest(self._numbered.get(number), at) for number in found.group("number", "last"))
            words = words[found.end() :]
            if first is not None and found[0][0].isdigit() and self._is_amount(words, first):
                return
            if first is not None and self._is_called(first, found["noun"]):
                yield from self._refs[first : max(first, last or 0) + 1]
            elif _IDENTIFIER.fullmatch(found["number"]) and found["number"] not in self._no_issues:
                yield found["number"]
            words = words.lstrip(" /`*")

    def _is_amount(self, after: str, at: int) -> bool:
        """A bare number before a word, as in "1 GB", counts something, unless that word begins its task's title."""
        word = re.match(r"%|\s+([^\W\d]+)\b", after)
        return bool(word and _key(word[0]) != _key(self._words[at].title).partition(" ")[0])

    def _is_called(self, at: int, noun: str | None) -> bool:
        """Where the checkboxes are steps, "Task 2" is a heading."""
        label = _LABEL.match(self._words[at].title)
        return not (noun and label and label["noun"]) or label["noun"].lower() == noun.lower()


def _nearest(places: Sequence[int] | None, at: int) -> int | None:
    """Numbers and titles may start afresh in each stage, so the last one above is meant, or else the next below."""
    if not places:
        return None
    above = bisect_left(places, at)
    return places[above - 1] if above else next((place for place in places[:2] if place != at), None)
