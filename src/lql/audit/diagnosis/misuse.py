"""Tie a usage error to the command that caused it, and name the mistake in that command's own words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from lql.audit.diagnosis.usage_errors import UsageError
from lql.audit.diagnosis.wording import Pattern
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import (
    COMMON_WORDS,
    QUIET,
    TASK_RUNNERS,
    TEXT_TOOLS,
    is_flag,
    is_interpreter,
    is_same_program,
    leading_words,
    program_name,
    runs_other_code,
    subcommand,
)
from lql.model.words import fold

_VARIABLE = re.compile(r"\$\{?[\w@]+(?::?-)?\}?|\$\(.+\)")
_ONE_DASH_WORD = re.compile(r"-(?=[a-z]{4,5}$)[a-z]*[aeiouy][a-z]*|-not")  # -name, unlike -rln or -tVALUE
_SCRIPT_PATH = re.compile(r"[^-].*[/.]\w[\w-]*")
_LIST_OF_FLAGS = re.compile(r"(?i)(?:argument|option|flag)s: (.*?)(?:\. |\(|$)")
_NO_OPERAND = re.compile(r"received 0|\b1 arg")
_SIGNING = QUIET | TEXT_TOOLS  # never the author of an unsigned error
NO_VALUE = "no value"


@dataclass(frozen=True, slots=True)
class Mistake:
    """One misuse of a program. Two refusals with equal mistakes are counted together."""

    program: str
    subcommand: str
    pattern: Pattern
    word: str
    flag: str = ""  # the flag that was given an invented value, or the second of two that conflict
    empty: str = ""  # what the line had in place of the missing value: a variable, "" or `NO_VALUE`


def find_culprit(error: UsageError, suspects: Sequence[Command]) -> tuple[int, Mistake] | None:
    """The index of the command that caused the error, and its mistake.

    The mistake names another program when a hook or an interpreter handed the words on.
    """
    scripts = [_as_script(command) for command in suspects]
    named = {
        index: command
        for commands in (suspects, scripts)
        for index, command in enumerate(commands)
        if is_same_program(command.program, error.author)
    }
    if error.pattern is Pattern.MISSING_REQUIRED or error.is_surplus:
        # No word ties it to a command, so the error must be signed, or have only one possible author.
        authors = {index: one for index, one in enumerate(scripts) if not (one.wraps or one.program in _SIGNING)}
        is_certain = len(authors) == 1 and error.at_edge and not error.author
        is_certain &= not (error.is_tagged and any(command.program in TASK_RUNNERS for command in suspects))
        return _pick_author(error, named or authors) if named or is_certain else None
    find_mistake = _mistake_in if named else _mistake_if_unsigned
    commands = named or dict(enumerate(scripts))
    fits = {index: mistake for index, command in commands.items() if (mistake := find_mistake(error, command))}
    return min(fits.items(), key=lambda fit: _mismatches(error, commands[fit[0]], fit[1]), default=None)


def _mismatches(error: UsageError, command: Command, mistake: Mistake) -> tuple[bool, ...]:
    """Among commands that all have the word, prefer the one that has it where the error says."""
    operation = subcommand(command.program, command.args)
    return (
        command.program in TEXT_TOOLS,
        bool(error.subcommand) and mistake.subcommand != error.subcommand,
        bool(error.flag) and not _flag_named(error, command.args),
        mistake.pattern is Pattern.MISSING_OPERATION and mistake.word not in operation.split(),
    )


def _mistake_if_unsigned(error: UsageError, command: Command) -> Mistake | None:
    """For an error that is unsigned, or signed by a program that is not on the line."""
    if not error.author:
        # What follows `--` is for some other program, unless that is cargo's own test harness.
        own = replace(command, args=list(takewhile(lambda arg: arg != "--", command.args)))
        own = command if command.program == "cargo" and command.args[:1] == ["test"] and error.pattern else own
        return _mistake_in(error, own) if command.program not in _SIGNING else None
    if command.args[:1] == [error.author] and not runs_other_code(command.program, command.args):  # as `openssl rand`
        return _mistake_in(error, command)
    if command.program in QUIET or (command.program in TEXT_TOOLS and not error.at_edge):
        return None
    mistake = _mistake_in(error, command)
    return replace(mistake, program=error.author, subcommand=error.subcommand) if mistake else None


def _as_script(command: Command) -> Command:
    """`python tool.py --x` as a run of `tool.py`; any other command as it is."""
    script, *args = (command.args[1:] if command.args[:1] == ["run"] else command.args) or [""]
    is_script = is_interpreter(command.program) and _SCRIPT_PATH.fullmatch(script)
    return replace(command, program=program_name(script), args=args) if is_script else command


def _pick_author(error: UsageError, authors: Mapping[int, Command]) -> tuple[int, Mistake] | None:
    """Of several runs of one program, take the one that the usage text is about, or that lacks the word."""

    def mismatches(index: int) -> tuple[int, ...]:
        program, args = authors[index].program, authors[index].args
        is_other = subcommand(program, args) != error.subcommand
        length = -len(args) if error.is_surplus else len(args)
        return is_other, args[-1:] != [error.word], error.word in args, length

    index = min(authors, key=mismatches)
    program, args = authors[index].program, authors[index].args
    operation = subcommand(program, args)
    if error.is_surplus:
        operands = [value for flag, value in flags_and_values(args) if not flag][len(operation.split()) :]
        return (index, Mistake(program, operation, Pattern.INVENTED_VALUE, operands[-1])) if operands else None
    word = _as_flag(error.word, args[-1:]) or error.word
    return index, Mistake(program, operation, Pattern.MISSING_REQUIRED, word)


def _mistake_in(error: UsageError, command: Command) -> Mistake | None:
    """The mistake, if the word that was refused is among this command's arguments."""
    program, args, pattern, word = command.program, command.args, error.pattern, error.word
    operation = subcommand(program, args)
    if pattern is Pattern.INVENTED_VALUE:
        return _bad_value_in(error, args, program, operation)
    if pattern is Pattern.MISSING_OPERATION:
        # aws names only the level that it did not know.
        word = word or (operation.split() or [""])[0 if error.flag == "command" else -1]
        # The quotation may begin with the commands that it knew, or go on with the operands.
        known = (program, *error.subcommand.split(), *operation.split()[:-1])
        word = word if word in args else next((part for part in word.split() if part not in known), "")
    if pattern is Pattern.MISSING_REQUIRED or not word:
        return None
    if pattern is not Pattern.INVENTED_FLAG and word in args and not is_flag(word):
        before = args[: args.index(word)]
        parent = subcommand(program, before)
        # A stray word is an operation if it stands where one would: first, or right after a group's name.
        if pattern is Pattern.MISSING_OPERATION or f"{parent} {word}".strip() == operation:
            return Mistake(program, " ".join(leading_words(program, before)), Pattern.MISSING_OPERATION, word)
        return Mistake(program, operation, Pattern.INVENTED_VALUE, word)
    flag = _as_flag(word, args)
    return Mistake(program, operation, Pattern.INVENTED_FLAG, flag) if flag else None


def _bad_value_in(error: UsageError, args: Sequence[str], program: str, operation: str) -> Mistake | None:
    flag, word = _flag_named(error, args), error.word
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


def empty_values(args: Sequence[str]) -> dict[str, str]:
    """The values that are empty or a variable, by their flags."""
    return {flag: value or '""' for flag, value in flags_and_values(args) if not value or _VARIABLE.fullmatch(value)}


def with_empty_value(mistake: Mistake, args: Sequence[str], message: str) -> Mistake:
    """A value that the line gave, and that came to nothing, is neither a missing flag nor an invented value."""
    empties, word = empty_values(args), mistake.word
    if mistake.pattern is Pattern.INVENTED_VALUE and mistake.flag in empties and ("''" in message or '""' in message):
        word = mistake.flag
    elif mistake.pattern is not Pattern.MISSING_REQUIRED:
        return mistake
    absent = (flag for flag in re.findall(r"--\w[\w-]*", message) if not any(arg.startswith(flag) for arg in args))
    if word in args and " and " in message:  # of "needs --title and --body", the one that the line lacks
        word = next(absent, word)
    word = next((flag for flag in empties if flag and fold(flag) == fold(word)), word)
    empty = empties.get(word if is_flag(word) else "", NO_VALUE if is_flag(word) and word in args else "")
    # An operand that is a variable may have had a value, and another operand be the one that is missing.
    if empty.startswith("$") and not (is_flag(word) or _NO_OPERAND.search(message) or fold(empty[1:]) == fold(word)):
        empty = ""
    return Mistake(mistake.program, mistake.subcommand, Pattern.MISSING_REQUIRED, word, empty=empty)


def listed_flags(mistake: Mistake, args: Sequence[str], message: str) -> list[str]:
    """The line's other flags that the message refuses too, as in "unrecognized arguments: --all --json"."""
    listed = _LIST_OF_FLAGS.search(message) if mistake.pattern is Pattern.INVENTED_FLAG else None
    words = re.findall(r"(?<![^\s'\"`])-*[A-Za-z][\w-]+", listed[1]) if listed else []
    flags = (_as_flag(word, args) for word in words if is_flag(word) or not any(map(is_flag, words)))
    return [flag for flag in dict.fromkeys(flags) if flag not in ("", mistake.word)]


def _flag_named(error: UsageError, args: Sequence[str]) -> str:
    """argparse gives every spelling, as in `-m/--max`."""
    return next(filter(None, (_as_flag(spelling, args) for spelling in error.flag.split("/"))), "")


def _as_flag(word: str, args: Sequence[str]) -> str:
    """The flag as it was typed. Parsers drop or change its dashes, and pick one letter out of a cluster."""
    name = word.lstrip("-").partition("=")[0]
    flags = [arg.partition("=")[0] for arg in args if is_flag(arg)] if name else []
    if named := [flag for flag in flags if flag.lstrip("-") in (name, f"no-{name}")]:
        return named[0]
    if " " in (text := next((arg for arg in args if is_flag(arg) and arg.startswith(f"{word} ")), "")):
        return text  # an operand that starts with a dash, of which the table's wording took only the first word
    if len(name) == 1 and (clusters := [flag for flag in flags if name in flag and not flag.startswith("--")]):
        return clusters[0] if _ONE_DASH_WORD.fullmatch(clusters[0]) or clusters[0][1:] in COMMON_WORDS else f"-{name}"
    # BSD getopt, which has no long options, trips on the second dash.
    return next((arg.partition("=")[0] for arg in args if arg.startswith("--")), "") if word == "-" else ""
