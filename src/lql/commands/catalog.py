"""Every command. A module offers `COMMANDS`."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module

from lql.model.command import Command, Shortcut, Unsupported

_MODULES = (
    "tool.help",
    "issue.list",
    "issue.search",
    "issue.view",
    "issue.next",
    "issue.claim",
    "issue.create",
    "issue.update",
    "issue.transitions",
    "issue.trash",
    "issue.comments",
    "issue.relations",
    "issue.subscribe",
    "issue.react",
    "issue.apply",
    "issue.export",
    "issue.attachments",
    "issue.history",
    "issue.activity",
    "journal.log",
    "journal.verify",
    "issue.pull_push",
    "workspace.brief",
    "workspace.inbox",
    "workspace.teams",
    "workspace.users",
    "workspace.states",
    "workspace.labels",
    "workspace.projects",
    "workspace.cycles",
    "workspace.views",
    "workspace.documents",
    "workspace.templates",
    "workspace.initiatives",
    "workspace.epics",
    "tool.raw",
    "tool.whoami",
    "tool.context",
    "tool.doctor",
    "tool.init",
    "tool.auth",
    "tool.mcp",
    "tool.sandbox",
    "tool.audit",
    "tool.skills",
    "tool.schema",
    "tool.completion",
    "tool.upgrade",
)
# Start-up is most of what a call costs, so the everyday commands are found without loading the others.
_EVERYDAY = {
    "list": "issue.list",
    "search": "issue.search",
    "view": "issue.view",
    "comment": "issue.comments",
    "comments": "issue.comments",
    "create": "issue.create",
    "next": "issue.next",
    "claim": "issue.claim",
    "brief": "workspace.brief",
    "update": "issue.update",
    "start": "issue.transitions",
    "close": "issue.transitions",
}


class Catalog:
    def named(self, name: str) -> Command | None:
        modules = [_EVERYDAY[name]] if name in _EVERYDAY else _MODULES
        return next((found[name] for found in map(_commands_in, modules) if name in found), None)

    def commands(self) -> Sequence[Command]:
        return [command for module in _MODULES for command in _commands_in(module).values()]

    def shortcuts(self) -> Sequence[Shortcut | Unsupported]:
        from lql.commands.shortcuts import phrases, unsupported

        return (*phrases.SHORTCUTS, *unsupported.UNSUPPORTED)

    def derived_shortcuts(self, words: Sequence[str]) -> Sequence[Shortcut]:
        from lql.commands.shortcuts import derived

        return list(derived.shortcuts_for(words))


@cache
def _commands_in(module: str) -> dict[str, Command]:
    return {command.name: command for command in import_module(f"lql.commands.{module}").COMMANDS}


CATALOG = Catalog()
