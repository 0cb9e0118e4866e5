"""Every command. A module offers `COMMANDS`, and `SHORTCUTS` if it has any."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType

from lql.model.command import Command, Shortcut

_MODULES = (
    "about",
    "issues",
    "issue_view",
    "issue_writes",
    "comments",
    "relations",
    "plans",
    "attachments",
    "history",
    "journal",
    "verify",
    "copies",
    "directory",
    "labels",
    "projects",
    "cycles",
    "documents",
    "epics",
    "raw",
    "setup",
    "sandbox",
    "audit",
    "skills",
    "describing",
    "upgrade",
    "shortcuts",
)
# Start-up is most of what a call costs, so the everyday commands are found without loading the others.
_EVERYDAY = {"list": "issues", "search": "issues", "view": "issue_view", "comment": "comments", "comments": "comments"}
_EVERYDAY |= dict.fromkeys(("create", "update", "start", "close"), "issue_writes")


class Catalog:
    def named(self, name: str) -> Command | None:
        commands = _commands([_EVERYDAY[name]] if name in _EVERYDAY else _MODULES)
        return next((command for command in commands if command.name == name), None)

    def commands(self) -> Sequence[Command]:
        return list(_commands(_MODULES))

    def shortcuts(self) -> Sequence[Shortcut]:
        return [shortcut for name in _MODULES for shortcut in getattr(_module(name), "SHORTCUTS", ())]


def _commands(modules: Sequence[str]) -> Iterator[Command]:
    return (command for name in modules for command in getattr(_module(name), "COMMANDS", ()))


def _module(name: str) -> ModuleType:
    return import_module(f"lql.commands.{name}")


CATALOG = Catalog()
