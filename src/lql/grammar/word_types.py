"""The types that the tables give to a slot, or to a flag's value."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lql.model import values
from lql.model.issue import ISSUE

_DESCRIBES_ISSUES = ("not", "no", "without", "or", "mine", "me", "assigned", "unassigned")
_LONGEST_NAME = 7
"""In words."""
_IDENTIFIER = r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]{0,6}-\d{1,9}(?!\w)"


class WordType(NamedTuple):
    """`fits` tests a word, and `value` is the part of it that counts. A slot of a single type takes one word."""

    fits: Callable[[str], object]
    is_single: bool = False
    value: Callable[[str], str] = str


def rows_of(table: str) -> list[str]:
    """The lines of one of the tables beside this module."""
    text = Path(__file__).with_name(table).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def is_identifier(word: str) -> bool:
    """A number or a UUID could as well be a cycle's or a project's."""
    return values.names_issue(word) and not values.is_uuid(word)


def are_identifiers(text: str) -> bool:
    """One, or several in one word, as a quoted "$(lql list -o ids)" leaves them."""
    words = text.split()
    return bool(words) and all(map(is_identifier, words))


def is_sentence(text: str) -> bool:
    """Whether a text can only be prose: it is no name or date, and names no issue that it could be related to."""
    words = text.split(maxsplit=_LONGEST_NAME)
    is_long = "\n" in text.strip() or len(words) > _LONGEST_NAME
    is_ended = text.endswith((".", "!", "?")) and any(map(str.islower, words[1:]))
    return is_long or (is_ended and not identifier_in(text))


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d][^:=<>]*", text)) and not re.search(r"[-_]\d+$", text)


def _is_plain_words(text: str) -> bool:
    """Whether a text could be meant for a search. `not assigned to bob` describes the issues instead."""
    words = text.lower().split()[:20]
    return _is_name(text) and not any(word in _DESCRIBES_ISSUES or ISSUE.find(word) for word in words)


def _one_of(*words: str) -> WordType:
    return WordType(lambda text: text.lower() in words)


def identifier_in(text: str) -> str:
    found = re.search(_IDENTIFIER, text[:200])
    return found[0].upper() if found else ""


TYPES = {
    "VALUE": WordType(lambda _: True),
    "ID": WordType(is_identifier),
    "ONE": WordType(values.is_issue, is_single=True),
    "LABELLED": WordType(lambda word: word.isdigit() or is_identifier(word)),
    "BRANCH": WordType(identifier_in, is_single=True, value=identifier_in),
    "NUMBER": WordType(str.isdigit),
    "STATE": WordType(values.is_state_word),
    "NAME": WordType(_is_name, is_single=True),
    "TEXT": WordType(lambda text: not values.names_issue(text)),
    "WORDS": WordType(lambda text: " " in text),
    "SENTENCE": WordType(is_sentence),
    "SEARCH": WordType(_is_plain_words, is_single=True),
    "GRAPHQL": WordType(lambda text: "{" in text),
    "PLAN": WordType(lambda text: text.endswith((".json", ".jsonl", ".csv"))),
    "URL": WordType(lambda text: text.lower().startswith(("https://", "http://")) and not values.is_issue(text)),
    "PROJECT_URL": WordType(lambda text: "/project/" in text),
    "DOCUMENT_URL": WordType(lambda text: "/document/" in text),
    "FIELDS": WordType(lambda text: re.fullmatch(r"[a-zA-Z_.]+(, ?[a-zA-Z_.]+)*", text)),
    "HEALTH": WordType(lambda text: re.fullmatch(r"(?i)(on|off)\W?track|at\W?risk|green|yellow|red", text)),
    "DIRECTION": _one_of("asc", "desc", "ascending", "descending"),
    "ANY": _one_of("any"),
    "ALL": _one_of("all"),
}
