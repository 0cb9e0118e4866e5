"""Whether two words of a command line mean the same."""

import re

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
_SHORT_FORMS = ("assign", "conf", "config", "desc", "dest", "dir", "env", "num", "org", "repo", "stat")  # unlike `port`
_FILLERS = ("fmt", "format", "o", "out", "output")  # `-o json` says no more than `--json`


def means_alike(word: str, other: str) -> bool:
    """Part for part, as `get-plan` and `show-plan` do. Taking the same value shows nothing."""
    texts = (text.lower().removeprefix("--show-") for text in (word, other))
    old, new = ([part for part in re.findall(r"\w+", text) if part not in _FILLERS] for text in texts)
    return "".join(old) == "".join(new) or (len(old) == len(new) and all(map(_is_like_part, old, new)))


def _is_like_part(one: str, other: str) -> bool:
    is_short_form = min(one, other) in _SHORT_FORMS and max(one, other).startswith(min(one, other))
    is_spelling = one[:3] == other[:3] and (is_short_form or distance(one, other) <= 1)
    return is_spelling or any({one, other} <= alike for alike in _SYNONYMS)
