"""Words that mean the same in every command."""

import re

VERBS = {
    "list": "ls l query q",
    "view": "show get v info describe details detail fetch cat inspect display",
    "search": "find grep lookup s",
    "create": "new make",
    "update": "edit modify mod set change patch",
    "delete": "del trash",
    "close": "done complete finish",
    "start": "begin",
    "relate": "link",
    "unlink": "unrelate",
    "move": "mv transition transfer mark",
    "clear": "unset",
    "add": "",
    "remove": "rm",
    "read": "",
}
LOOSE_VERBS = {"create": "add", "delete": "remove", "view": "read"}
"""Each may stand for its key, but has other meanings too: `label remove`, `epic add`, `inbox read`."""

NOUNS = {
    "issue": "i ticket task workitem",
    "comment": "discuss discussion cm annotate note",
    "project": "proj p",
    "milestone": "m",
    "cycle": "sprint",
    "document": "doc",
    "label": "tag",
    "user": "member people u",
    "state": "status statuses",
    "notification": "",
    "relation": "relationship rel",
    "dependency": "dep dependencies",
    "sub": "subissue subtask child children",
    "attachment": "",
    "skill": "",
}
"""Other words for nouns. Each noun that has a list or a view is known from its commands' names."""

FILLERS = ("bulk", "batch", "workflow", "linear", "mcp", "jira", "boards")
"""Words that add nothing to a phrase."""

PREPOSITIONS = ("to", "as", "by", "in", "on", "for", "of", "with", "from")

_ALL_WORDS = " ".join((*VERBS, *VERBS.values(), *NOUNS, *NOUNS.values(), *FILLERS)).split()
KNOWN_WORDS = frozenset(word + ending for word in _ALL_WORDS for ending in ("", "s"))

NEVER_A_TEXT = frozenset(
    """
    list ls view show get read create add update edit delete remove clear unset append prepend
    help last mine reply resolve unresolve
    """.split()  # noqa: SIM905
)
"""Alone and with no flag before it, each is likelier a command than a text to store."""

NEEDLESS_FLAGS = frozenset(
    """
    no-pager no-interactive non-interactive noninteractive no-input no-prompt no-browser no-web no-color no-colour
    yes y confirm no-confirm force f bulk plain plaintext compact pretty quiet q no-truncate no-download refresh
    no-cache no-editor no-paginate no-headers no-header no-dry-run silent
    """.split()  # noqa: SIM905
)
"""Flags that ask only for what lql does anyway, on a command that has no other use for them."""


def is_command_word(token: str) -> bool:
    return token.isascii() and token[:1].islower() and token.replace("-", "").replace("_", "").isalpha()


def negated_by(token: str) -> str:
    """The name in --no-label or --without-label."""
    return found[1] if (found := re.fullmatch(r"--(?:no|without)-([\w-]+)", token)) else ""


def looks_like_flag(token: str) -> bool:
    """`- item`, `-7d` and `--force is broken` are text."""
    return token.startswith("-") and bool(re.fullmatch(r"--?[A-Za-z][\w-]*", token.partition("=")[0]))
