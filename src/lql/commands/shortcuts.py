"""Phrases that are only another spelling of a command on issues."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from lql.commands import issue_writes
from lql.commands.attachments import ATTACH, is_link
from lql.commands.issue_writes import COMMANDS as WRITES
from lql.commands.issue_writes import REMOVE_LABEL, SET_LABELS, TO, UPDATE
from lql.commands.issues import LIST, SEARCH, TEXT, VIEW
from lql.commands.relations import RELATE, UNLINK
from lql.grammar.routing import names_issue
from lql.model.command import JQ, Command, Shortcut
from lql.model.options import Option

Test = Callable[[Sequence[str]], bool]


def _option(command: Command, name: str) -> Option[Any]:
    return next(option for option in command.options if option.name == name)


def _on_issue(words: Sequence[str]) -> bool:
    return any(map(names_issue, words[:1]))


def _sets_value(words: Sequence[str]) -> bool:
    return _on_issue(words) and any(not word.startswith("-") or word == "--to" for word in words[1:2])


def _has_flag(*names: str) -> Test:
    return lambda words: any(word.startswith("-") and word.lstrip("-").partition("=")[0] in names for word in words)


def _asks_for_text(words: Sequence[str]) -> bool:
    """-q is jq in gh and a query elsewhere; its value tells which."""
    is_jq = JQ.shared["q"]
    assert is_jq
    short = any(flag == "-q" and not is_jq(value) and value[:1] != "-" for flag, value in pairwise(words))
    return short or _has_flag(TEXT.name, *TEXT.aliases.split(), "S")(words)


def _setting(field: str, *phrases: str) -> Shortcut:
    """`priority PROD-42 high`, `set-priority PROD-42 high`."""
    return Shortcut((field, f"update {field}", *phrases), UPDATE, rest=_option(UPDATE, field), when=_sets_value)


def _showing(fields: str, *phrases: str) -> Shortcut:
    return Shortcut(phrases, VIEW, f"--fields {fields}", when=lambda words: not _sets_value(words))


def _listing(field: str, *phrases: str, adds: str = "") -> Shortcut:
    return Shortcut(phrases, LIST, adds, rest=_option(LIST, field))


def _write(name: str) -> Command:
    return next(command for command in WRITES if command.name == name)


SHORTCUTS = (
    Shortcut(("move",), UPDATE, rest=TO),
    Shortcut(("assign", "reassign"), UPDATE, rest=_option(UPDATE, "assignee")),
    Shortcut(
        ("assign", "take", "claim"), UPDATE, "--assignee me", when=lambda words: len(words) == 1 and _on_issue(words)
    ),
    Shortcut(("unassign",), UPDATE, "--assignee none"),
    Shortcut(("label", "label create"), UPDATE, rest=_option(UPDATE, "label"), when=_sets_value),
    Shortcut(("label delete", "unlabel"), UPDATE, rest=REMOVE_LABEL, when=_on_issue),
    Shortcut(("label update",), UPDATE, rest=SET_LABELS, when=_sets_value, suggest=True),
    _setting("state"),
    _setting("priority", "prioritize"),
    _setting("title", "rename"),
    *map(_setting, ("assignee", "estimate", "due", "parent", "project", "cycle", "milestone")),
    Shortcut(("append",), UPDATE, rest=_option(UPDATE, "append"), when=_sets_value),
    *(
        Shortcut(("update",), _write(name)._replace(rewrites={name: ""}), when=_has_flag(name))
        for name in ("archive", "unarchive", "close", "reopen")
    ),
    Shortcut(("resolve",), _write("close"), when=_on_issue),
    Shortcut(("open",), issue_writes.CREATE, when=_has_flag("title")),
    Shortcut(("block", "blocks"), RELATE, "--type blocks"),
    Shortcut(("duplicate",), RELATE, "--type duplicate-of", suggest=True),
    Shortcut(("unblock",), UNLINK),
    Shortcut(
        ("relate",), ATTACH, when=lambda words: any(is_link(word) and not names_issue(word) for word in words[1:2])
    ),
    Shortcut(("list",), SEARCH, when=_asks_for_text),
    Shortcut(("list",), SEARCH, suggest=True),
    Shortcut(("view",), UPDATE, suggest=True),
    Shortcut(("mine", "my", "list mine", "list my", "assigned"), LIST, "--assignee me"),
    Shortcut(("count",), LIST, "--count"),
    *(Shortcut((word, f"list {word}"), LIST, f"--{word}") for word in ("ready", "blocked", "overdue")),
    *(Shortcut((word,), LIST, f"--state {word}") for word in ("triage", "backlog")),
    _listing("parent", "children", "sub issue", "subissues", "subtasks", "list children", adds="--state all"),
    *(_listing(noun, f"{noun} issue", f"{noun} issue list") for noun in ("team", "project", "cycle", "milestone")),
    _showing("url", "url"),
    _showing("branch", "branch", "branch name"),
    _showing("title", "title"),
    _showing("id", "id"),
    _showing("id,relations", "relation", "relation list", "relation view", "blockers"),
    _showing("id,links", "attachment", "attachment list"),
    Shortcut(("state",), VIEW, "--fields id,state", when=lambda words: _on_issue(words) and not _sets_value(words)),
    Shortcut(
        ("label", "label list"),
        VIEW,
        "--fields id,labels",
        when=lambda words: _on_issue(words) and not _sets_value(words),
    ),
    Shortcut(("open", "browse"), VIEW, "--web", when=_on_issue),
)
