"""Whether two words of a command line mean the same, or the opposite."""

import re
from collections.abc import Sequence
from itertools import permutations

from lql.model.words import distance

_SYNONYMS = (
    {"ls", "list"},
    {"describe", "get", "info", "inspect", "read", "show", "view"},
    {"add", "create", "new"},
    {"change", "edit", "modify", "set", "update"},
    {"del", "delete", "remove", "rm"},
    {"find", "query", "search"},
    {"assignee", "owner"},
    {"body", "description"},
    {"count", "limit", "lines", "max", "tail"},
    {"state", "status"},
)
_FILLERS = ("format", "o", "out", "output")  # `-o json` says no more than `--json`
_REHEARSALS = {"dry-run", "dry", "preview", "check", "simulate", "what-if"}
_OPPOSITES = (
    ({"approve", "accept", "allow"}, {"reject", "decline", "deny", "request-changes"}),
    ({"open", "opened", "reopen"}, {"close", "closed", "merged"}),
    ({"add", "create", "include", "enable", "start"}, {"remove", "delete", "exclude", "disable", "stop"}),
    ({"public"}, {"private"}),
    ({"asc", "first", "oldest"}, {"desc", "last", "newest"}),
)


def means_alike(word: str, other: str) -> bool:
    """Part for part, as `get-plan` and `show-plan` do. Taking the same value shows nothing."""
    old, new = ([part for part in re.findall(r"\w+", text.lower()) if part not in _FILLERS] for text in (word, other))
    return "".join(old) == "".join(new) or (len(old) == len(new) and all(map(_is_like_part, old, new)))


def _is_like_part(one: str, other: str) -> bool:
    is_spelling = one[:3] == other[:3] and (one in other or other in one or distance(one, other) == 1)
    return is_spelling or any({one, other} <= alike for alike in _SYNONYMS)


def is_opposite(before: Sequence[str], after: Sequence[str]) -> bool:
    """After `--reject` is refused, `--approve` works and does something else. So does a real run after a dry one."""
    old, new = ({re.sub("^-+|=.*", "", arg) for arg in a if arg not in b} for a, b in permutations((before, after)))
    negates = [any(word.startswith(("no-", "remove-", "disable-")) for word in words) for words in (old, new)]
    if (old and new and negates[0] != negates[1]) or bool(old & _REHEARSALS) != bool(new & _REHEARSALS):
        return True
    return any(old & one and new & other for pair in _OPPOSITES for one, other in permutations(pair))
