"""What a heading says in brackets, as in `Priority (5=highest)`, `Due (DD/MM/YYYY)` and `Estimate (hours)`."""

import re
from collections.abc import Collection
from math import ceil
from unicodedata import normalize

from lql.imports import dates, vocabulary
from lql.imports.records import plain

_UNIT_OF_TIME = r"(?i)\b(h|d|hrs?|hours?|days?|weeks?|min\w*)\b"
_IN_POINTS = r"(?i)(?:[\W\d]|story|points?|pts?|sp|fibonacci|optional|in|to)*"
_DAY, _MONTH = r"(?:day|dd?|tt|jj)", r"(?:month|mm?)"
_ORDERS = {
    dates.YEAR_FIRST: rf"(?:year|y+)\W?{_MONTH}\W?{_DAY}",
    dates.DAY_FIRST: rf"{_DAY}\W?{_MONTH}(?:\W?(?:year|[yja]+))?|day first",
    dates.MONTH_FIRST: rf"{_MONTH}\W?{_DAY}(?:\W?(?:year|y+))?|month first",
}
_RANGE = r"(?i)p?([01])\s*(?:[-\u2013]|\.\.+|to)\s*p?\d+\b(?!\s*=)"
_NUMBER_FIRST = r"(?i)\bp?(?P<number>\d+)\s*(?:[=:-]|is\b)?\s*(?:the )?(?P<word>[a-z][a-z ]*?)\s*(?=$|[^a-z ]|to\b|p\d)"
_WORD_FIRST = r"(?i)(?P<word>[a-z][a-z ]*?)\s*(?:[=:]|is\b)\s*p?(?P<number>\d+)"
_MEDIUM, _LOW, _LONGEST_SCALE = 3, 4, 5


def split(heading: str) -> tuple[str, str]:
    """The heading's name, and its remark."""
    name, *remark = re.split(r"[(\[]", normalize("NFKC", heading), maxsplit=1)
    return name, "".join(remark).strip(" )]")[:200]


def changes_meaning(heading: str) -> bool:
    """Whether the column is in another unit than its name alone would mean."""
    name, remark = split(heading)
    if plain(name) in vocabulary.COLUMNS["estimate"].split():
        return not re.fullmatch(_IN_POINTS, remark)
    is_priority = plain(name) in vocabulary.COLUMNS["priority"].split()
    return bool(re.search(_UNIT_OF_TIME, remark)) and not (is_priority or date_order(heading))


def date_order(heading: str) -> str | None:
    return next(
        (order for order, form in _ORDERS.items() if re.search(rf"(?i)\b(?:{form})\b", split(heading)[1])), None
    )


def priorities(heading: str, words: Collection[str], most_urgent: int | None) -> dict[str, int]:
    """Linear's priority for each word of a column. Under a remark that is not understood, a number has none."""
    remark = split(heading)[1]
    scale, legend = re.search(_RANGE, remark), re.sub(_RANGE, "", remark)
    if not plain(legend):
        return vocabulary.priorities(words, 0 if scale and scale[1] == "0" else most_urgent)
    pairs = [*re.finditer(_NUMBER_FIRST if re.match(r"(?i)\W*p?\d", legend) else _WORD_FIRST, legend)]
    anchors = {int(pair["number"]): vocabulary.named_priority(pair["word"]) for pair in pairs}
    numbers = vocabulary.priority_numbers(words)
    understood = {number: level for number, level in anchors.items() if level is not None}
    levels = {word: _level(number, understood, numbers.values()) for word, number in numbers.items()}
    levels = levels if understood and understood == anchors else {}
    levels |= {word: level for word in words if (level := vocabulary.named_priority(word)) is not None}
    return {word: level for word, level in levels.items() if level is not None}


def _level(number: int, anchors: dict[int, int], used: Collection[int]) -> int | None:
    """A number between two that the remark names is in proportion. From the top alone, each step is one level."""
    if number in anchors:
        return anchors[number]
    ranked = {each: level for each, level in anchors.items() if level}
    below, above = [each for each in ranked if each < number], [each for each in ranked if each > number]
    if below and above:
        start, end = max(below), min(above)
        return ceil(ranked[start] + (ranked[end] - ranked[start]) * (number - start) / (end - start) - 0.5)
    if len(ranked) != 1:
        return None
    ((top, level),) = ranked.items()
    is_an_end = top in (min(top, *used), max(top, *used)) and max(top, *used) <= _LONGEST_SCALE
    is_on_scale = number or not top
    return min(level + abs(number - top), _LOW) if level < _MEDIUM and is_an_end and is_on_scale else None
