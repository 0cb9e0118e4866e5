"""Every command. A module offers `COMMANDS`, and `SHORTCUTS` if it has any."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType

from lql.model.command import Command, Shortcut

# The most used come first: finding a command loads only the modules up to its own.
_MODULES = (
    "about",
    "issues",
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


class Catalog:
    def named(self, name: str) -> Command | None:
        return next((command for command in self._each() if command.name == name), None)

    def commands(self) -> Sequence[Command]:
        return list(self._each())

    def shortcuts(self) -> Sequence[Shortcut]:
        return [shortcut for module in _modules() for shortcut in getattr(module, "SHORTCUTS", ())]

    def _each(self) -> Iterator[Command]:
        return (command for module in _modules() for command in getattr(module, "COMMANDS", ()))


def _modules() -> Iterator[ModuleType]:
    return (import_module(f"lql.commands.{name}") for name in _MODULES)


CATALOG = Catalog()
