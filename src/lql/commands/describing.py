"""The declarations, for other programs: as data in `lql schema`, and as a shell's completion script."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lql.commands.about import TOPIC, commands_on
from lql.commands.session import Session
from lql.errors import EXIT_CODES, Fault
from lql.grammar.flags import Flags, spellings
from lql.grammar.vocabulary import VERBS, canonical
from lql.model import values
from lql.model.command import FIELDS, GLOBAL_OPTIONS, HELP, Catalog, Command
from lql.model.fields import Kind
from lql.model.options import Option, Options
from lql.model.results import Result, Row, plain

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
    flags = Flags(command)
    return {
        "name": command.name,
        "summary": command.summary,
        "takes": _slots(command),
        "writes": command.writes,
        "examples": list(command.examples),
        "spellings": _phrases(command, catalog),
        "arguments": [_argument(option, command, flags) for option in command.own_options],
        "global_flags": [option.flag for option in command.all_options if option not in command.own_options],
        "fields": _fields(command.kind) if command.kind else [],
        "errors": _error_types(),
    }


def _phrases(command: Command, catalog: Catalog) -> list[str]:
    """Other names for the command. Shortcuts are left out, since they take other arguments."""
    *noun, verb = command.name.split()
    meaning = canonical(verb)
    is_taken = verb != meaning and catalog.named(" ".join([*noun, meaning]))  # epic add is not epic create
    words = [meaning, *VERBS[meaning].split()] if meaning in VERBS and not is_taken else []
    synonyms = [" ".join([*noun, word]) for word in words]
    return [phrase for phrase in dict.fromkeys([*synonyms, *command.also]) if not catalog.named(phrase)]


def _argument(option: Option[Any], command: Command, flags: Flags) -> Row:
    """A spelling that carries its own value shows it: `--mine=me`."""
    names = {name: meaning.implied for name, meaning in spellings(option)} | dict.fromkeys(option.shared)
    return {
        "flag": option.flag,
        "value": option.metavar or None,
        "position": command.positional.index(option) + 1 if option in command.positional else None,
        "required": option in command.required,
        "repeats": option.many,
        "help": option.help or None,
        "spellings": [
            "-" * min(len(name), 2) + name + ("" if implied is None else f"={implied}")
            for name, implied in names.items()
            if name != option.name and any(meaning.option is option for meaning in flags.declared(name))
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


class _Stop(NamedTuple):
    """What may follow some words of a command line: further words, each with its description, files, and flags."""

    words: Mapping[str, str]
    files: bool
    flags: Sequence[Option[Any]]


_Stops = Mapping[str, _Stop]


def _stops(commands: Sequence[Command]) -> _Stops:
    """By the words that lead there: `lql`, `lql project`, `lql project list`."""
    named = {f"lql {command.name}": command for command in commands}
    following: dict[str, dict[str, str]] = {}
    for line, command in named.items():
        words = line.split()
        for length in range(1, len(words)):
            following.setdefault(" ".join(words[:length]), {}).setdefault(words[length], "")
        following[" ".join(words[:-1])][words[-1]] = command.summary.partition(". ")[0].rstrip(".")
    stops = {line: _Stop(words, False, _offered(GLOBAL_OPTIONS)) for line, words in following.items()}
    for line, command in named.items():
        slots = command.positional
        offers = dict.fromkeys((value for slot in slots for value in _values(slot)), "") | following.get(line, {})
        is_about_commands = any(slot.name == TOPIC.name for slot in slots)
        flags = _offered(option for option in command.all_options if option not in slots)
        stops[line] = _Stop(following["lql"] if is_about_commands else offers, any(map(_is_path, slots)), flags)
    return stops


def _offered(options: Iterable[Option[Any]]) -> list[Option[Any]]:
    return [option for option in options if option is HELP or not option.hidden]


def _is_path(option: Option[Any]) -> bool:
    return any(word in option.metavar for word in ("FILE", "PATH", "DIR", "LOG"))


def _values(option: Option[Any]) -> list[str]:
    """Values worth offering: those that have a spelling of their own, and the words of the help that would parse."""
    parses = values.accepts(option.parse)
    is_free_text = parses("no such value")
    mentioned = [] if is_free_text else re.findall(r"(?<!\S)[a-z][A-Za-z-]{2,}(?![\w:])", option.help)
    implied = option.implies.values() if is_free_text and option.name != FIELDS.name else ()
    found = [*filter(parses, mentioned), *implied, *["none"] * option.clears]
    return [value for value in dict.fromkeys(found) if value]


def _cases(bodies: Iterable[tuple[str, str]], indent: int) -> str:
    """The branches of a `case`, one for all the keys that have the same body."""
    keys: dict[str, list[str]] = {}
    for key, body in bodies:
        keys.setdefault(body, []).append(_quoted(key))
    return "\n".join(f"{' ' * indent}{'|'.join(alike)}) {body};;" for body, alike in keys.items())


def _quoted(text: str) -> str:
    """For all three shells."""
    return "'" + text.replace("\\", "").replace("'", "'\\''") + "'"


def _bash(stops: _Stops) -> str:
    def offer(words: Iterable[str], files: bool) -> str:
        return f"offer={_quoted(' '.join(words))}" + " files=yes" * files

    after_flag = [
        (f"{line} {option.flag}", offer(_values(option), _is_path(option)))
        for line, stop in stops.items()
        for option in stop.flags
        if not option.is_switch
    ]
    flags = [(line, offer((option.flag for option in stop.flags), False)) for line, stop in stops.items()]
    words = [(line, offer(stop.words, stop.files)) for line, stop in stops.items()]
    return f"""\
_lql() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} line=lql each offer= files=
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${{COMP_WORDS[COMP_CWORD-2]}}; fi
  for each in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$line $each" in {"|".join(map(_quoted, stops))}) line+=" $each";; esac
  done
  case "$line $before" in
{_cases(after_flag, 4)}
    *) if [[ $word == -* ]]; then case $line in
{_cases(flags, 6)}
    esac; else case $line in
{_cases(words, 6)}
    esac; fi;;
  esac
  [[ $files ]] && compopt -o default 2>/dev/null
  COMPREPLY=($(compgen -W "$offer" -- "$word"))
}}
complete -F _lql lql"""


def _zsh(stops: _Stops) -> str:
    def spec(option: Option[Any]) -> str:
        about = re.sub(r"[][]", "", option.help)
        if option.is_switch:
            return _quoted(f"{option.flag}[{about}]")
        action = "_files" if _is_path(option) else f"({' '.join(_values(option))})" if _values(option) else " "
        return _quoted(f"{'*' * option.many}{option.flag}=[{about}]:{option.metavar}:{action}")

    def body(stop: _Stop) -> str:
        words = " ".join(_quoted(f"{word}:{about}" if about else word) for word, about in stop.words.items())
        return f"offer=({words}) flags=({' '.join(map(spec, stop.flags))})" + " files=yes" * stop.files

    return f"""\
#compdef lql
_lql() {{
  local typed=lql each files curcontext=$curcontext state state_descr line
  local -a offer flags
  local -A opt_args
  for each in ${{words[2,CURRENT-1]}}; do
    case "$typed $each" in {"|".join(map(_quoted, stops))}) typed+=" $each";; esac
  done
  case $typed in
{_cases(((line, body(stop)) for line, stop in stops.items()), 4)}
  esac
  _arguments -C $flags '*: :->word' && return
  [[ $state == word ]] && {{ _describe word offer || {{ [[ -n $files ]] && _files }} }}
}}
if [[ $funcstack[1] == _lql ]]; then _lql "$@"; else compdef _lql lql; fi"""


def _fish(stops: _Stops) -> str:
    def flag(option: Option[Any]) -> str:
        value = " -rF" if _is_path(option) else f" -xa {_quoted(' '.join(_values(option)))}"
        return f"-l {option.name}{'' if option.is_switch else value} -d {_quoted(option.help)}"

    places: dict[str, list[str]] = {}
    for line, stop in stops.items():
        words = [f"-a {word} -d {_quoted(about)}" for word, about in stop.words.items()]
        for rule in (*words, *["-F"] * stop.files, *map(flag, stop.flags)):
            places.setdefault(rule, []).append(f'"{line}"')
    rules = "\n".join(f"complete -c lql -n '__lql_at {' '.join(lines)}' {rule}" for rule, lines in places.items())
    return f"""\
function __lql_at
  set -l line lql
  for each in (commandline -opc)[2..]
    contains -- "$line $each" {" ".join(map(_quoted, stops))}; and set line "$line $each"
  end
  contains -- $line $argv
end
complete -c lql -e
complete -c lql -f
{rules}"""


_SCRIPTS: dict[str, Callable[[_Stops], str]] = {"bash": _bash, "zsh": _zsh, "fish": _fish}
SHELL = Option("shell", values.choice(dict.fromkeys(_SCRIPTS, "")), "SHELL", ", ".join(_SCRIPTS), shared={"s": None})


def _completion(session: Session, options: Options) -> Result:
    return plain(_SCRIPTS[options[SHELL]](_stops(session.catalog.commands())))


COMMANDS = (
    Command(
        "schema",
        "Give the commands, or one command's arguments, spellings, fields and errors, as data.",
        _schema,
        ("lql schema update", "lql schema errors"),
        positional=(SUBJECT,),
    ),
    Command(
        "completion",
        "Print the completion script for bash, zsh or fish.",
        _completion,
        ("lql completion bash",),
        positional=(SHELL,),
        required=(SHELL,),
        also=("completions",),
        advice={"": "lql completion bash or lql completion zsh or lql completion fish"},
    ),
)
