"""Sentences that order the tasks of a Markdown file, as under a heading "Dependencies": `T008 blocks T009, T015`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lql.sheets.task_names import Cited, Names
from lql.sheets.task_references import REMARK
from lql.sheets.task_wording import Wording, in_force, plain

_DONE = r"(?:complet|finish|done|pass|perform)\w*"
_VERB = re.compile(
    rf"(?i)\s*(?:(?P<first>→|-+>|\b(?:blocks?|(?:(?:must|should) (?:be )?{_DONE} )?before)\b)"
    r"|\b(?:depends? (?:up)?on|(?:is |are )?blocked by|requires?|needs?|after)\b):?\s*"
)
_SENTENCE_END = re.compile(r"[.;](?:\s+|$)|(?<=[\d)])\n(?=[A-Z*])")
_BRACKETS = re.compile(r"\s*\(([^()]*)\)")
_ENDING = re.compile(rf"(?i) (?:(?:being|to be|to) )?{_DONE}$| can (?:start|begin)$|{REMARK.pattern}")
_NAMED_AS_TASK = re.compile(r"(?i)\s*(?:[a-z]{1,5}-?\d|(?:task|step|item)s? #?[a-z]*\d)")
_HEDGE = re.compile(
    r"(?i)\?|\b(?:not?|never|if|unless|except|exclud\w+|may|maybe|optional\w*|example|e\.g|previously|was)\b"
)
_ABOUT_ORDER = re.compile(r"(?i)dependenc|execution order")
_MOST_PAIRS = 50
"""Past this, a sentence with several tasks on both sides orders stages. Its relations would bury the others."""


class Passage(NamedTuple):
    """A paragraph outside the tasks, or with no `text`, a table's cell or code. No task is under its `headings`."""

    line: int
    text: str
    headings: Collection[str]


class Order(NamedTuple):
    """What blocks each ref, and the lines that speak of order and were `read` or not.

    `issues_blocked` has the identifiers of the existing issues that each ref blocks. `unread_words` made no blocker.
    """

    blockers: dict[str, list[Cited]]
    issues_blocked: dict[str, list[str]]
    read: list[int]
    unread: list[int]
    unread_words: frozenset[str]


def read(passages: Iterable[Passage], words: Sequence[Wording], lines: Sequence[int], names: Names) -> Order:
    """`lines` are those on which the tasks start."""
    pairs: list[tuple[str, str, str]] = []
    unread_words: set[str] = set()
    unread: dict[int, None] = {}
    used: list[int] = []
    for at, said in enumerate(words):
        for listed in said.blocks:
            named, is_read = names.blocked(listed, at)
            sentence = f"{said.title} blocks {listed}"
            pairs += product([names.refs[at]], named, [sentence])
            if not is_read:
                unread[lines[at]] = None
                unread_words.add(sentence)
    for line, text, headings in passages:
        is_about_order = any(map(_ABOUT_ORDER.search, headings)) or bool(_ABOUT_ORDER.match(text.lstrip("*_")))
        if is_about_order and not text:
            unread[line] = None
        for sentence in filter(None, map(plain, _SENTENCE_END.split(in_force(text).replace("`", "")))):
            pairs += (found := [(*pair, sentence) for pair in _pairs(sentence, names, is_about_order)])
            used += [line] * bool(found)
            if not found and (is_about_order or (_NAMED_AS_TASK.match(sentence) and _VERB.search(sentence))):
                unread[line] = None
                unread_words.add(sentence)
    blockers: dict[str, list[Cited]] = {}
    issues_blocked: dict[str, list[str]] = {}
    refs = set(names.refs)
    for blocker, blocked, sentence in pairs:
        if blocked in refs:
            blockers.setdefault(blocked, []).extend([Cited(sentence, (blocker,), is_own=False)] * (blocker != blocked))
        else:
            issues_blocked.setdefault(blocker, []).append(blocked)
    return Order(blockers, issues_blocked, used, sorted(unread), frozenset(unread_words))


def _pairs(sentence: str, names: Names, takes_bare_numbers: bool) -> Iterator[tuple[str, str]]:
    """Each blocker with what it blocks, if the sentence is just lists of tasks with verbs between them."""
    label, colon, rest = sentence.partition(": ")
    if colon and not _VERB.search(label[-14:] + colon) and _VERB.search(rest):
        sentence = label + " " + rest if _VERB.match(rest) else rest
    parts = _VERB.split(sentence)
    sides = [_tasks(side, names, takes_bare_numbers) for side in parts[::2]]
    # In "T1 blocks T2, T3 blocks T4" the middle is the end of one clause and the start of the next.
    is_chain = len(sides) == 2 or (all(parts[1::2]) and not re.search(r"[,&]|\band\b", "".join(parts[2:-2:2])))
    if all(sides) and is_chain and not _HEDGE.search(f"{label} {sentence}"):
        for left, goes_first, right in zip(sides, parts[1::2], sides[1:], strict=False):
            if 1 in (len(left), len(right)) or len(left) * len(right) <= _MOST_PAIRS:
                yield from product(left, right) if goes_first else product(right, left)


def _tasks(side: str, names: Names, takes_bare_numbers: bool) -> list[str]:
    """The tasks of `T005 (the model), T007`, or of `Tests (T004-T007)`."""
    side = _ENDING.sub("", side.strip(" _"))
    outside, inside = _BRACKETS.sub("", side), _BRACKETS.findall(side)
    words = ", ".join(inside) if inside and not re.search(r"\d", outside) else side
    return names.listed(words) if takes_bare_numbers or _NAMED_AS_TASK.match(words) else []
