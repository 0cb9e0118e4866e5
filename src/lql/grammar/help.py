"""Help, from the declarations: canonical forms only, examples first."""

from collections.abc import Sequence
from typing import Any

from lql.model.command import GLOBAL_OPTIONS, Command
from lql.model.options import Option

_MAIN = ("list", "view", "search", "create", "update", "comment")


def usage(command: Command) -> str:
    def slot(option: Option[Any]) -> str:
        word = option.metavar + "..." * option.many
        return word if option in command.required else f"[{word}]"

    return " ".join(["lql", command.name, *map(slot, command.positional)])


def flag_form(option: Option[Any]) -> str:
    return " ".join(filter(None, (option.short and f"-{option.short},", option.flag, option.metavar)))


def documented_flags(command: Command) -> list[Option[Any]]:
    return [option for option in command.own_options if not option.hidden and option not in command.positional]


def overview(commands: Sequence[Command]) -> str:
    families: dict[str, list[str]] = {}
    for command in commands:
        first, _, second = command.name.partition(" ")
        if second or first not in _MAIN:
            families.setdefault(first, []).extend(second.split())
    alone = [command.name for command in commands if " " not in command.name and command.name not in _MAIN]
    return "\n".join(
        [
            "lql: Linear for coding agents. Guesses work, errors say what to run, writes return a diff.",
            "",
            *(command.examples[0] for name in _MAIN for command in commands if command.name == name),
            "",
            f"Also: {' '.join(alone)}",
            *(f"lql {noun} {'|'.join(verbs)}" for noun, verbs in families.items() if verbs),
            "",
            "On any command:",
            *_flag_lines([option for option in GLOBAL_OPTIONS if not option.hidden]),
            "",
            "More: lql COMMAND --help, lql skills read lql",
        ]
    )


def page(command: Command, relatives: Sequence[Command] = ()) -> str:
    sections = [
        [command.summary],
        command.examples,
        [f"usage: {usage(command)}", *_flag_lines(documented_flags(command))],
        [f"fields: {' '.join(command.kind.fields)}"] if command.kind and not command.writes else [],
        [f"{usage(other)}: {other.summary}" for other in relatives],
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def family(commands: Sequence[Command]) -> str:
    return "\n".join(f"{command.examples[0]}\n  {command.summary}" for command in commands)


def _flag_lines(options: Sequence[Option[Any]]) -> list[str]:
    return [f"  {flag_form(option)}  {option.help}" for option in options]
