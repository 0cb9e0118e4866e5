"""Words that mean the same in every command. A synonym of one command or flag sits beside its declaration."""

import re

VERBS = {
    "list": "ls l query q",
    "view": "show get read v info describe details detail fetch cat inspect display",
    "search": "find grep lookup s",
    "create": "new add make",
    "update": "edit modify mod set change patch",
    "delete": "remove rm del trash",
    "close": "done complete finish",
    "start": "begin",
    "relate": "link",
    "unlink": "unrelate",
    "move": "mv transition transfer mark",
}
NOUNS = {
    "issue": "i ticket task workitem",
    "comment": "discuss discussion cm annotate note",
    "project": "proj p",
    "milestone": "m",
    "cycle": "sprint",
    "document": "doc",
    "epic": "",
    "initiative": "",
    "template": "",
    "label": "tag",
    "team": "",
    "user": "member people u",
    "state": "status statuses",
    "notification": "",
    "relation": "relationship rel",
    "dependency": "dep dependencies",
    "sub": "subissue subtask child children",
    "attachment": "",
    "skill": "",
}
READ_VERBS = ("list", "ls", "view", "show", "get", "read")
"""Never taken for a value to write unless a flag says so."""
FILLERS = ("issue", "bulk", "batch", "workflow", "linear", "mcp", "jira", "boards")
"""Words that add nothing to a phrase."""
PREPOSITIONS = ("to", "as", "by", "in", "on", "for", "of", "with", "from")

_HARMLESS = """no-pager no-interactive non-interactive noninteractive no-input no-prompt no-browser no-web no-color
no-colour yes y confirm no-confirm force f bulk plain plaintext
compact pretty quiet q no-truncate no-download refresh no-cache no-editor no-paginate no-headers
no-header no-dry-run silent"""
HARMLESS = frozenset(_HARMLESS.split())
"""Flags that ask only for what lql does anyway."""
CONSENTING = ("yes", "y", "confirm")
"""Given `false`, these may mean "do not ask" or "do not do it"."""

SETTING_PREFIXES = ("add-", "added-", "set-", "new-", "to-", "add-to-", "move-to-", "update-")
DESCRIBING_PREFIXES = ("with-", "for-", "in-")
"""They describe a new object. Beside an existing one, they may select it as well as change it."""
SELECTING_PREFIXES = ("include-", "show-", "by-", "filter-", "filter-by-", "only-", "is-", "any-")
SHOWING_PREFIXES = ("include-", "show-", "with-")
FLAG_SUFFIXES = ("-id", "-ids", "-name", "-names", "-key", "-only", "-identifier", "-email", "-number", "-path")
CLEARING_PREFIXES = ("no-", "clear-", "remove-", "remove-from-", "unset-", "without-")
NEGATING_PREFIXES = ("not-", "no-", "exclude-", "without-", "hide-", "skip-", "remove-", "removed-", "rm-", "delete-")
"""They turn a flag into its `opposite`."""
TRAILING_VERBS = ("add", "remove", "rm", "set", "clear", "exclude")

_CANONICAL = {word: verb for verb, others in VERBS.items() for word in (verb, *others.split())} | {
    word + ending: noun
    for noun, others in NOUNS.items()
    for word in (noun, *others.split())
    for ending in ("", "s" * (len(word) > 2))
}
KNOWN_WORDS = frozenset((*_CANONICAL, *FILLERS))


def canonical(word: str) -> str:
    return _CANONICAL.get(word, word)


def is_plural(word: str) -> bool:
    return canonical(word) in NOUNS and word.endswith(("s", "people", "children")) and word != "status"


def is_command_word(token: str) -> bool:
    return token.isascii() and token[:1].islower() and token.replace("-", "").replace("_", "").isalpha()


def looks_like_flag(token: str) -> bool:
    """`- item`, `-7d` and `--force is broken` are text."""
    return token.startswith("-") and bool(re.fullmatch(r"--?[A-Za-z][\w-]*", token.partition("=")[0]))
