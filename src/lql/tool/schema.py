"""`lql schema`: the declarations as data, for other programs."""

from typing import Any

from lql.errors import EXIT_CODES, Fault
from lql.grammar.phrases import phrases_of
from lql.grammar.spellings import Spellings
from lql.model.command import GLOBAL_OPTIONS, Catalog, Command
from lql.model.kind import Kind
from lql.model.options import Option, Options
from lql.model.results import Result, Row
from lql.runtime.session import Session
from lql.tool.help import TOPIC, commands_on

SUBJECT = TOPIC.but(help="a command, a noun such as project, or errors")


def _schema(session: Session, options: Options) -> Result:
    topic = options.all(SUBJECT)
    if topic == ["errors"]:
        return Result([_fault(fault) for fault in Fault], "errors")
    commands = commands_on(session, topic) if topic else session.catalog.commands()
    if len(commands) == 1 or commands[0].name == " ".join(topic):
        return Result(_described(commands[0], session.catalog))
    rows = [{"name": each.name, "takes": _slots(each), "writes": each.writes} for each in commands]
    shared = [option.flag for option in GLOBAL_OPTIONS]
    return Result({"commands": rows, "global_flags": shared, "errors": _error_types()})


def _slots(command: Command) -> str | None:
    from lql.grammar.help import usage

    return usage(command).removeprefix(f"lql {command.name}").strip() or None


def _described(command: Command, catalog: Catalog) -> Row:
    flags = Spellings(command)
    return {
        "name": command.name,
        "summary": command.summary,
        "takes": _slots(command),
        "writes": command.writes,
        "risk": command.risk.value,
        "examples": list(command.examples),
        "spellings": phrases_of(catalog).synonyms(command.name),
        "arguments": [_argument(option, command, flags) for option in command.own_options],
        "global_flags": [option.flag for option in command.all_options if option not in command.own_options],
        "fields": _fields(command.kind) if command.kind else [],
        "errors": _error_types(),
    }


def _argument(option: Option[Any], command: Command, spellings: Spellings) -> Row:
    """A spelling that carries its own value shows it: `--mine=me`."""
    names = dict.fromkeys((*option.aliases.split(), *option.short, *option.echo.split(), *option.shared))
    return {
        "flag": option.flag,
        "value": option.metavar or None,
        "position": command.positional.index(option) + 1 if option in command.positional else None,
        "required": option in command.required,
        "repeats": option.many,
        "role": command.role_of(option).name.lower(),
        "help": option.help or None,
        "spellings": [
            "-" * min(len(name), 2) + name + ("" if implied is None else f"={implied}")
            for name, implied in {**names, **option.implies}.items()
            if any(each.gives and each.option is option and each.offer is None for each in spellings.of(name))
        ],
    }


def _fields(kind: Kind) -> list[Row]:
    return [
        {"name": name, "spellings": [alias for alias in dict.fromkeys(field.aliases) if kind.find(alias) is field]}
        for name, field in kind.fields.items()
    ]


def _error_types() -> list[Row]:
    return [
        {"type": type_, "exit": code, "subtypes": [fault.subtype for fault in Fault if fault.type == type_]}
        for type_, code in EXIT_CODES.items()
    ]


def _fault(fault: Fault) -> Row:
    code = EXIT_CODES[fault.type]
    return {
        "type": fault.type,
        "subtype": fault.subtype,
        "exit": code,
        "retryable": fault.retryable,
        "meaning": fault.meaning,
    }


COMMANDS = (
    Command(
        "schema",
        "Give the commands, or one command's arguments, spellings, fields and errors, as data.",
        _schema,
        ("lql schema update", "lql schema errors"),
        positional=(SUBJECT,),
        offline=True,
    ),
)
