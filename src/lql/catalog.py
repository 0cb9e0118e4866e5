"""Every command. A module offers `COMMANDS`."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module

from lql.model.command import Command, Shortcut, Unsupported

_MODULES = (
    "tool.help",
    "issues.list",
    "issues.search",
    "issues.view",
    "queue.next",
    "queue.claim",
    "issues.create",
    "issues.update",
    "issues.transitions",
    "issues.trash",
    "issues.comments",
    "issues.relations",
    "issues.subscribe",
    "issues.react",
    "sheets.apply",
    "sheets.export",
    "issues.attachments",
    "issues.history",
    "issues.activity",
    "tool.log",
    "tool.verify",
    "issues.working_copies",
    "queue.brief",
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
    "tool.skills.commands",
    "tool.schema",
    "tool.completion",
    "tool.upgrade.command",
)
# Start-up is most of what a call costs, so the everyday commands are found without loading the others.
_EVERYDAY = {
    "list": "issues.list",
    "search": "issues.search",
    "view": "issues.view",
    "comment": "issues.comments",
    "comments": "issues.comments",
    "create": "issues.create",
    "next": "queue.next",
    "claim": "queue.claim",
    "brief": "queue.brief",
    "update": "issues.update",
    "start": "issues.transitions",
    "close": "issues.transitions",
}


class Catalog:
    def named(self, name: str) -> Command | None:
        modules = [_EVERYDAY[name]] if name in _EVERYDAY else _MODULES
        return next((found[name] for found in map(_commands_in, modules) if name in found), None)

    def commands(self) -> Sequence[Command]:
        return [command for module in _MODULES for command in _commands_in(module).values()]

    def shortcuts(self) -> Sequence[Shortcut | Unsupported]:
        from lql.shortcuts import phrases, unsupported

        return (*phrases.SHORTCUTS, *unsupported.UNSUPPORTED)

    def derived_shortcuts(self, words: Sequence[str]) -> Sequence[Shortcut]:
        from lql.shortcuts import derived

        return list(derived.shortcuts_for(words))


@cache
def _commands_in(module: str) -> dict[str, Command]:
    return {command.name: command for command in import_module(f"lql.{module}").COMMANDS}


CATALOG = Catalog()
