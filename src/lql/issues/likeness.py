"""How like some words an issue is. `search` and the check for similar issues in `create` both rank by this."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import log

from lql.linear.filters import all_clauses, any_clause
from lql.model.results import Row
from lql.model.selections import Node

_WORD = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+"
"""In scripts without spaces, each character is a word."""
_FILLERS = """a about add after again all also always am an and any are as at be been before being but by can cannot
    could did didn do does doesn don fix for from get gets got had has have he hi how i if in into is isn it its just
    keep keeps ll m me my never no not of on or our please re s say says she should so some sometimes still t than that
    the their them then there they this to too us ve very was we were what when whenever where which while why will with
    won would you your"""
_ENDINGS = (r"(?<!s)s", "ing|ed|ation|ion|ment|ure", "ie|[eiy]", r"(?<=([^\Wls\d]))\1")
"""Taken off in this order. A stem is always the start of its word, so Linear can filter by it."""
_SHORTEST_STEM = 3
_MOST_STEMS = 10
_MOST_COMBINED = 7
_TITLE_WEIGHT = 2.5
_PASSAGE, _LEAD_IN = 110, 30


def stem(word: str) -> str:
    """The start that a word shares with its other English forms: "retr" for retry, retries and retrying."""
    for ending in _ENDINGS:
        shorter = re.sub(f"(?:{ending})$", "", word)
        word = shorter if len(shorter) >= _SHORTEST_STEM else word
    return word


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_WORD, text.lower())))


def holding(stem: str, *keys: str) -> Row:
    """Linear's filter for the objects that may have a word with that stem in one of those texts."""
    return any_clause([{key: {"containsIgnoreCase": stem}} for key in keys])


class Wording:
    """The words that are looked for. `stems` are those of all of them; `telling`, of the few that carry meaning."""

    def __init__(self, text: str) -> None:
        words, fillers = _words(text), set(_FILLERS.split())
        self.stems = list(dict.fromkeys(map(stem, words)))
        meant = dict.fromkeys(stem(word) for word in words if word not in fillers) or self.stems
        self.telling = sorted(meant, key=len, reverse=True)[:_MOST_STEMS]
        self.has_other_forms = self.stems != words and len(words) <= _MOST_STEMS

    def found_in(self, *texts: str | None) -> set[str]:
        text = "\n".join(filter(None, texts)).lower()
        starts = tuple(each for each in self.stems if each in text)
        return {stem(word) for word in (_words(text) if starts else ()) if word.startswith(starts)} & set(starts)

    def is_whole_in(self, *texts: str | None) -> bool:
        return len(self.found_in(*texts)) == len(self.stems)

    def in_title(self, count: int) -> Row:
        """Linear's filter for the titles with so many of the telling words, or with all that there are."""
        groups = combinations(self.telling[:_MOST_COMBINED], min(count, len(self.telling)))
        return any_clause([all_clauses([holding(each, "title") for each in group]) for group in groups])

    def scores(self, issues: Sequence[Node]) -> dict[str, float]:
        """By identifier. A word counts for more in a title, and a little more the fewer of these issues have it."""
        held = {
            issue["identifier"]: (self.found_in(issue["title"]), self.found_in(issue.get("description")))
            for issue in issues
        }
        counts = {each: sum(each in title or each in text for title, text in held.values()) for each in self.telling}
        weights = {each: 1 + log(len(held) / count) / 4 for each, count in counts.items() if count}
        return {
            name: sum(weight * (_TITLE_WEIGHT if each in title else each in text) for each, weight in weights.items())
            for name, (title, text) in held.items()
        }

    def nearest(self, issues: Iterable[Node], most: int) -> list[Node]:
        """The best first, without those that are less than half as near as it."""
        distinct = list({issue["identifier"]: issue for issue in issues}.values())
        scores = self.scores(distinct)
        least = max(scores.values(), default=0) / 2
        near = (issue for issue in distinct if scores[issue["identifier"]] >= least > 0)
        return sorted(near, key=lambda issue: -scores[issue["identifier"]])[:most]

    def is_like(self, title: str) -> bool:
        """Whether half of the telling words of the shorter text are in both."""
        shared = self.found_in(title).intersection(self.telling)
        return bool(shared) and 2 * len(shared) >= min(len(self.telling), len(Wording(title).telling))

    def passage(self, title: str, texts: Iterable[str]) -> str | None:
        """The part of the texts with the most words that the title lacks. None if there is no such word."""
        wanted, best, most = set(self.telling) - self.found_in(title), None, 0
        for text in (" ".join(each.split()) for each in texts if wanted):
            words = (word for word in re.finditer(_WORD, text) if word[0].lower().startswith(tuple(wanted)))
            places = [(word.start(), stem(word[0].lower())) for word in words]
            for at, (start, _) in enumerate(places):
                near = {each for place, each in places[at : at + _MOST_STEMS] if place < start + _PASSAGE - _LEAD_IN}
                if len(near) > most:
                    best, most = _around(text, start), len(near)
        return best


def _around(text: str, place: int) -> str:
    """From the start of the sentence if that is near, and in whole words."""
    early = max(0, place - _LEAD_IN)
    start = (
        text.rfind(". ", early, place) + 2 if ". " in text[early:place] else early and text.find(" ", early, place) + 1
    )
    start = start or early
    end = start + _PASSAGE
    if end < len(text) and " " in text[place:end]:
        end = text.rindex(" ", place, end)
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
