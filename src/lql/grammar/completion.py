"""A shell's completion script, from the declarations."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lql.model import values
from lql.model.command import FIELDS, GLOBAL_OPTIONS, HELP, Command
from lql.model.options import Option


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
        is_about_commands = any(slot.metavar == "COMMAND" for slot in slots)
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


def script(shell: str, commands: Sequence[Command]) -> str:
    return _SCRIPTS[shell](_stops(commands))
