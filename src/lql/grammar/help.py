"""Help, from the declarations: canonical forms only, examples first."""

from collections.abc import Sequence
from typing import Any

from lql.model.command import GLOBAL_OPTIONS, Command
from lql.model.options import Option


def usage(command: Command) -> str:
    def slot(option: Option[Any]) -> str:
        word = option.metavar + "..." * option.many
        return word if option in command.required else f"[{word}]"

    rest = [f"-- {command.after_dashes.metavar}..."] if command.after_dashes else []
    return " ".join(["lql", command.name, *map(slot, command.positional), *rest])


def flag_form(option: Option[Any]) -> str:
    return " ".join(
        filter(
            None,
            (option.short and f"-{option.short},", option.flag, option.echo and f"or --{option.echo}", option.metavar),
        )
    )


def documented_flags(command: Command) -> list[Option[Any]]:
    return [option for option in command.own_options if not option.hidden and option not in command.positional]


def every_command(commands: Sequence[Command]) -> str:
    """All the names, each noun with its verbs, and the flags that any command takes."""
    verbs: dict[str, list[str]] = {}
    for command in commands:
        noun, _, verb = command.name.rpartition(" ")
        verbs.setdefault(noun, []).append(verb)
    return "\n".join(
        [
            " ".join(verbs.pop("")),
            *(f"{noun} {'|'.join(own)}" for noun, own in verbs.items()),
            "",
            "On any command:",
            *_flag_lines([option for option in GLOBAL_OPTIONS if not option.hidden]),
            "",
            "Flags and examples: lql help COMMAND...",
        ]
    )


def page(command: Command, relatives: Sequence[Command] = (), earlier: Sequence[Command] = ()) -> str:
    """What an `earlier` page of the same answer has explained is only named."""
    own, repeats = documented_flags(command), []
    for other in earlier:
        explained = _flag_lines(documented_flags(other))
        if same := [option for option in own if _flag_lines([option])[0] in explained]:
            repeats.append(f"  as for {other.name}: {' '.join(option.flag for option in same)}")
            own = [option for option in own if option not in same]
    fields = _fields_line(command)
    alike = next((other for other in earlier if fields and _fields_line(other) == fields), None)
    sections = [
        [command.summary],
        command.examples,
        [command.notes] * bool(command.notes),
        [f"usage: {usage(command)}", *_flag_lines(own), *repeats],
        [f"fields: as for {alike.name}"] if alike else fields,
        [f"{other.examples[0]}  # {other.summary}" for other in relatives],
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def _fields_line(command: Command) -> list[str]:
    return [f"fields: {' '.join(command.kind.fields)}"] if command.kind and not command.writes else []


def family(commands: Sequence[Command]) -> str:
    return "\n".join(f"{command.examples[0]}\n  {command.summary}" for command in commands)


def _flag_lines(options: Sequence[Option[Any]]) -> list[str]:
    return [f"  {flag_form(option)}  {option.help}" for option in options]
