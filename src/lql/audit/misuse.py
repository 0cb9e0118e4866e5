"""Tie a usage error to the command that caused it, and name the mistake in that command's own words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from lql.audit.complaints import Complaint
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import QUIET, RELAYS, is_flag, program_name, script_at, subcommand
from lql.audit.wording import Pattern

# A build may be called `tool-dev` or `tool.py` and still sign as `tool`; `python3` signs as `python`.
_BUILD_SUFFIX = re.compile(r"(?<=.)(?:[-_](?:bin|cli|debug|dev|new|old|test)|\.[a-z]{2,3}|[\d.]+)$")
_VARIABLE = re.compile(r"\$\{?[\w@]+\}?")


@dataclass(frozen=True, slots=True)
class Mistake:
    """What makes two failures the same misuse."""

    program: str
    subcommand: str
    pattern: Pattern
    word: str
    flag: str = ""  # the flag that was given an invented value


def find_culprit(complaint: Complaint, suspects: Sequence[Command]) -> tuple[int, Mistake] | None:
    """Which suspect it was. The mistake names another program when a hook or an interpreter handed the words on."""
    scripts = [_as_script(command) for command in suspects]
    named = {
        index: command
        for commands in (suspects, scripts)
        for index, command in enumerate(commands)
        if _same_program(command.program, complaint.speaker)
    }
    if complaint.pattern is Pattern.MISSING_REQUIRED or complaint.is_surplus:
        # No word ties it to a command, so the error must be signed, or have only one possible author.
        authors = {index: command for index, command in enumerate(scripts) if _may_complain_unsigned(command)}
        is_certain = len(authors) == 1 and complaint.at_edge and not complaint.speaker
        return _pick_author(complaint, named or authors) if named or is_certain else None
    explain = _explain if named else _explain_unnamed
    commands = named or dict(enumerate(scripts))
    fits = {index: mistake for index, command in commands.items() if (mistake := explain(complaint, command))}
    if not fits:
        return _pick_by_variable(complaint, named)
    return min(fits.items(), key=lambda fit: _unlikelihood(complaint, commands[fit[0]], fit[1]))


def _unlikelihood(complaint: Complaint, command: Command, mistake: Mistake) -> tuple[bool, ...]:
    """Among commands that all have the word, prefer the one that has it where the error says."""
    operation = subcommand(command.program, command.args)
    return (
        command.program in RELAYS,
        bool(complaint.subcommand) and mistake.subcommand != complaint.subcommand,
        bool(complaint.flag) and not _flag_named(complaint, command.args),
        mistake.pattern is Pattern.MISSING_OPERATION and mistake.word not in operation.split(),
    )


def _pick_by_variable(complaint: Complaint, named: Mapping[int, Command]) -> tuple[int, Mistake] | None:
    """A signed error may quote a word that the line has only as `$name`. That name is kept: its value may be secret."""
    if not (complaint.pattern and complaint.word):
        return None
    for index, command in named.items():
        if variable := next(filter(_VARIABLE.fullmatch, command.args), ""):
            operation = subcommand(command.program, command.args)
            return index, Mistake(command.program, operation, complaint.pattern, variable)
    return None


def _explain_unnamed(complaint: Complaint, command: Command) -> Mistake | None:
    """For an error that is unsigned, or signed by a program that is not on the line."""
    if not complaint.speaker:
        # What follows `--` is for some other program.
        own = replace(command, args=list(takewhile(lambda arg: arg != "--", command.args)))
        return _explain(complaint, own) if command.program not in QUIET and command.program not in RELAYS else None
    if command.program in QUIET or (command.program in RELAYS and not complaint.at_edge):
        return None
    mistake = _explain(complaint, command)
    return replace(mistake, program=complaint.speaker, subcommand=complaint.subcommand) if mistake else None


def _as_script(command: Command) -> Command:
    """`python tool.py --x` as a run of `tool.py`; any other command as it is."""
    start = script_at(command.program, command.args)
    if start is None:
        return command
    return replace(command, program=program_name(command.args[start]), args=command.args[start + 1 :])


def _same_program(program: str, speaker: str) -> bool:
    return _BUILD_SUFFIX.sub("", program) == _BUILD_SUFFIX.sub("", speaker)


def _may_complain_unsigned(command: Command) -> bool:
    return not (command.wraps or command.program in QUIET or command.program in RELAYS)


def _pick_author(complaint: Complaint, authors: Mapping[int, Command]) -> tuple[int, Mistake] | None:
    """Of several runs of one program, take the one that the usage text is about, or that lacks the word."""

    def unlikelihood(index: int) -> tuple[int, ...]:
        program, args = authors[index].program, authors[index].args
        is_other = subcommand(program, args) != complaint.subcommand
        length = -len(args) if complaint.is_surplus else len(args)
        return is_other, args[-1:] != [complaint.word], complaint.word in args, length

    index = min(authors, key=unlikelihood)
    program, args = authors[index].program, authors[index].args
    operation = subcommand(program, args)
    if complaint.is_surplus:
        operands = [value for flag, value in flags_and_values(args) if not flag][len(operation.split()) :]
        return (index, Mistake(program, operation, Pattern.INVENTED_VALUE, operands[-1])) if operands else None
    word = _as_flag(complaint.word, args[-1:]) or complaint.word
    return index, Mistake(program, operation, Pattern.MISSING_REQUIRED, word)


def _explain(complaint: Complaint, command: Command) -> Mistake | None:
    """The mistake, if the word complained of is among this command's arguments."""
    program, args, pattern, word = command.program, command.args, complaint.pattern, complaint.word
    operation = subcommand(program, args)
    if pattern is Pattern.INVENTED_VALUE:
        return _explain_value(complaint, args, program, operation)
    if pattern is Pattern.MISSING_OPERATION:
        # aws names only the level that it did not know.
        word = word or (operation.split() or [""])[0 if complaint.flag == "command" else -1]
        word = word if word in args else word.rpartition(" ")[2]
    if pattern is Pattern.MISSING_REQUIRED or not word:
        return None
    if pattern is not Pattern.INVENTED_FLAG and word in args and not is_flag(word):
        before = args[: args.index(word)]
        parent = subcommand(program, before)
        # A stray word is an operation if it stands where one would: first, or right after a group's name.
        if pattern is Pattern.MISSING_OPERATION or f"{parent} {word}".strip() == operation:
            return Mistake(program, parent, Pattern.MISSING_OPERATION, word)
        return Mistake(program, operation, Pattern.INVENTED_VALUE, word)
    flag = _as_flag(word, args)
    return Mistake(program, operation, Pattern.INVENTED_FLAG, flag) if flag else None


def _explain_value(complaint: Complaint, args: Sequence[str], program: str, operation: str) -> Mistake | None:
    flag, word = _flag_named(complaint, args), complaint.word
    pairs = flags_and_values(args)
    # The word that was quoted, wherever it stands; failing that, whatever the flag was given.
    found = [(given_to, word) for given_to, value in pairs if word and word in (value, *value.split(","))]
    found += [(given_to, value) for given_to, value in pairs if flag and given_to == flag]
    if not found:
        return None
    given_to, value = next((pair for pair in found if flag and pair[0] == flag), found[0])
    return Mistake(program, operation, Pattern.INVENTED_VALUE, value, flag or given_to)


def flags_and_values(args: Sequence[str]) -> list[tuple[str, str]]:
    """Each value with the flag before it, or with an empty string."""
    pairs = []
    for before, arg in zip(["", *args], args, strict=False):
        if not is_flag(arg) or (is_flag(before) and arg[1:].isdigit()):
            pairs.append((before if is_flag(before) and "=" not in before else "", arg))
        elif "=" in arg:
            flag, _, value = arg.partition("=")
            pairs.append((flag, value))
    return pairs


def _flag_named(complaint: Complaint, args: Sequence[str]) -> str:
    """argparse gives every spelling, as in `-m/--max`."""
    return next(filter(None, (_as_flag(spelling, args) for spelling in complaint.flag.split("/"))), "")


def _as_flag(word: str, args: Sequence[str]) -> str:
    """The flag as it was typed. Parsers drop or change its dashes, and pick one letter out of a cluster."""
    name = word.lstrip("-").partition("=")[0]
    flags = [arg.partition("=")[0] for arg in args if is_flag(arg)] if name else []
    for flag in flags:
        if flag.lstrip("-") in (name, f"no-{name}"):
            return flag
    if len(name) == 1 and any(name in flag for flag in flags if not flag.startswith("--")):
        return f"-{name}"
    # BSD getopt, which has no long options, trips on the second dash.
    return next((arg.partition("=")[0] for arg in args if arg.startswith("--")), "") if word == "-" else ""
