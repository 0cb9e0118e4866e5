"""Every command. A feature's module offers `COMMANDS`, and `commands.txt` says which module has which.

Start-up is most of what a call costs, so a line loads one command's module. `make docs` writes the index.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from lql.model.command import Command, Risk

INDEX = Path(__file__).with_name("commands.txt")
_FEATURES = ("issues", "queue", "sheets", "sync", "imports", "workspace", "tool")


class Catalog:
    def __init__(self) -> None:
        rows = [line.split(" | ") for line in INDEX.read_text(encoding="utf-8").splitlines() if " | " in line]
        self._modules = {name: module for name, module, _ in rows}
        self._risks = {name: Risk(risk) for name, _, risk in rows}

    def risks(self) -> Mapping[str, Risk]:
        return self._risks

    def named(self, name: str) -> Command | None:
        return _commands_in(self._modules[name])[name] if name in self._modules else None

    def commands(self) -> Sequence[Command]:
        return [_commands_in(module)[name] for name, module in self._modules.items()]


@cache
def _commands_in(module: str) -> dict[str, Command]:
    return {command.name: command for command in import_module(f"lql.{module}").COMMANDS}


def declared() -> Iterator[tuple[str, Command]]:
    """Each command with its module, as the source has them, for writing the index."""
    for feature in _FEATURES:
        for file in sorted(INDEX.with_name(feature).rglob("*.py")):
            if "\nCOMMANDS = " in file.read_text(encoding="utf-8"):
                module = ".".join(file.relative_to(INDEX.parent).with_suffix("").parts)
                yield from ((module, command) for command in _commands_in(module).values())


CATALOG = Catalog()
