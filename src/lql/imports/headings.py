"""Which ordinary heading a file's own one is. Its words count, and not their order, their endings or filler."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

from lql.imports import remarks
from lql.imports.records import plain, words
from lql.imports.vocabulary import BOARD_COLUMNS, PART_OF

_FORMS = {
    "date": "on at when time datetime timestamp day dt",
    "closed": "close closing closure",
    "completed": "complete completion",
    "resolved": "resolve",
    "created": "create creation opened",
    "canceled": "cancelled cancellation cancel",
    "target": "planned expected estimated scheduled projected forecast",
    "number": "no nr num",
    "percent": "pct percentage",
    "blockers": "blocker",
    "predecessors": "predecessor",
    "prerequisites": "prerequisite",
    "owner": "owners",
    "depends": "depend",
}
_STEMS = {form: stem for stem, forms in _FORMS.items() for form in forms.split()}
_FILLER = {"the", "of", "a", "current"}
_THE_ROW = {"task", "issue", "item", "ticket", "card"}
_OF_AN_EVENT = {"date", "is", "was"}
_EVENTS = ("due", "created", "completed", "canceled", "archived", "deleted")
_ONLY_AS_WRITTEN = {"blocking", "name", "summary", "key", "column", *BOARD_COLUMNS.split()}
"""Beside another word these mean something else: a Blocking issue blocks this one, and a Key task is no id."""
_MOST_WORDS = 4


def stems(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:100]).replace("%", " percent ").replace("#", " number ")
    said = [_STEMS.get(word, word) for word in map(plain, words(spaced))]
    return [word for word in said[:-1] if word not in _FILLER] + said[-1:]  # Parent of is no Parent


def as_written(heading: str) -> str:
    """`Priority (P0-P3)` is Priority, but `Estimate (hours)` is no estimate in points."""
    whole, name = plain(heading.replace("%", "percent")), plain(_name(heading))
    return name if name in PART_OF and whole not in PART_OF else whole


@lru_cache(maxsize=4096)
def ordinary(heading: str) -> str | None:
    """The word of `vocabulary.COLUMNS` that the heading is, as `closeddate` for Date of closure."""
    if (word := as_written(heading)) in PART_OF:
        return word
    return next(_readings(stems(_name(heading))), None)


def part_of(heading: str) -> str | None:
    return PART_OF.get(ordinary(heading) or "")


def _name(heading: str) -> str:
    name = heading if remarks.changes_meaning(heading) else remarks.split(heading)[0]
    return name.replace("%", " percent ")


def _readings(said: list[str]) -> Iterator[str]:
    """With all of its words, then without that for the row itself, and for an event without `date` or `is`."""
    if len(said) > _MOST_WORDS or (said[1:] and said[0] in ("summary", "key") and said[1] in _THE_ROW):
        return
    for idle in ((), _THE_ROW, _OF_AN_EVENT, _OF_AN_EVENT | _THE_ROW):
        for word in map("".join, permutations(each for each in said if each not in idle)):
            if word in PART_OF and word not in _ONLY_AS_WRITTEN and ("date" not in idle or PART_OF[word] in _EVENTS):
                yield word
