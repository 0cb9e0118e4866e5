"""The starts of command lines that an agent may run without asking, in each agent's notation.

An agent matches only how a line starts. So a read is here only if no further word or switch makes it a write, as in
`next --claim`, and if it writes no file. Any read takes --save, so that is refused where `UNASKED_READS` is set.
"""

import json

from lql.model.command import Catalog, Risk

_VERBS = ("list", "view", "search", "updates", "pipelines")
_OTHERS = (
    *("activity", "brief", "context", "export", "graph", "help", "history", "log", "schema", "skills read"),
    *("templates", "tree", "version", "views", "whoami"),
)
NOUNS = ("comments", "inbox", "labels", "project labels", "states", "teams", "users")
"""Reads that also start writes, such as `labels create`. They are safe alone, or followed by `list`."""


def starts(catalog: Catalog) -> list[str]:
    reads = (name for name, risk in catalog.risks().items() if risk is Risk.READ)
    safe = (name for name in reads if name in _OTHERS or name.split()[-1] in _VERBS)
    return sorted([*safe, *(f"{noun} list" for noun in NOUNS)])


def claude_allows(catalog: Catalog) -> list[str]:
    return [*(f"Bash(lql {start} *)" for start in starts(catalog)), *(f"Bash(lql {noun})" for noun in NOUNS)]


def codex_rules(catalog: Catalog) -> list[str]:
    patterns = (json.dumps(["lql", *start.split()]) for start in starts(catalog))
    return [f'prefix_rule(pattern={pattern}, decision="allow")' for pattern in patterns]
