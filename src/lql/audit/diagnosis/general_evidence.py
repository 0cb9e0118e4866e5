"""Recognise misuse in a refusal whose wording is not in the table, by how the output points at the command's words."""

import re
from itertools import takewhile

from lql.audit.diagnosis.error_text import JsonError, edge_lines, is_error_line, is_warning, without_log_prefix
from lql.audit.diagnosis.misuse import Mistake, empty_values, flags_and_values
from lql.audit.diagnosis.usage_text import Usage, find_usage, mentions
from lql.audit.diagnosis.wording import Pattern
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import (
    DATABASE_SHELLS,
    TASK_RUNNERS,
    TEXT_TOOLS,
    asks_for_help,
    is_flag,
    is_interpreter,
    is_same_program,
    leading_words,
    subcommand,
)
from lql.model.words import fold

_MIN_ECHOED_CHARS = 3

_CARET = re.compile(r"\n(?P<echo>.*)\n(?P<indent> *)\^[\^~]* *(?P<remark>.*)")
_REJECTION = (
    r"\b(?:unknown|unrecogni[sz]ed|unexpected|unsupported|undefined|illegal|invalid|no such|not an? (?:valid|known))"
)
_REJECTS_FLAG = re.compile(
    rf"{_REJECTION} (?:[\w-]+ )?(?:option|flag|switch|argument|parameter)"
    r"|(?<=\S) (?:is |was |has been )?(?:not (?:an? )?(?:valid|known|recogni[sz]ed) (?:option|flag)"
    r"|not recogni[sz]ed$|removed)",
    re.IGNORECASE,
)
_REJECTS_VALUE = re.compile(rf"{_REJECTION}|must be one of|expected one of", re.IGNORECASE)
_REJECTS_OPERATION = re.compile(rf"{_REJECTION} (?:sub-?)?(?:command|operation|action|verb)", re.IGNORECASE)
_CONFLICT = re.compile(
    r"(?:cannot|can't|can not|may not|must not) be (?:used|combined|specified|set|given) (?:with|together|at the same)"
    r"|mutually exclusive|not allowed with|conflicts? with|incompatible|only one of|none of the others"
    r"|(?:cannot|can't) (?:use|set|specify|combine|pass) (?:both|.* (?:and|with) )|not both"
    r"|not supported (?:with|when using)",
    re.IGNORECASE,
)
_REQUIRED = re.compile(r"required|missing|no value provided|must (?:be )?(?:provide|specif)|be empty", re.IGNORECASE)
# cobra prints the usage of the command that it reached. Others always print the top one, and only a list tells.
_SHOWS_WHERE_IT_STOPPED = re.compile(r"unknown (?:shorthand )?flag: |(?i:commands:?\n[\s\S]*\n\n)")
_LONG_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
# A line that says one of these knows the word, and objects to something else.
_KNOWS_THE_WORD = re.compile(
    r"\b(?:must|only|requir|disabled|enabled|allowed|permi|cannot|can't|with|before|after|use|try|deprecat|fail|exist"
    r"|found|empty|need|already|denied|director|file|expect|hint|warning)",
    re.IGNORECASE,
)
_ABOUT_THE_WORLD = re.compile(
    r"exist|not found|no such file|director|revision|\bref|token|credential|\bauth\b|login", re.IGNORECASE
)

Refusal = tuple[Mistake, str]  # with its message


def find_refusal(command: Command, output: str, *, has_failed: bool) -> Refusal | None:
    """The mistake that the output shows. Without `has_failed`, only lines that call themselves errors are trusted."""
    if is_interpreter(command.program) and command.program not in TASK_RUNNERS:
        return None
    lines = _error_lines(command, output, has_failed)
    for line in lines:
        if mistake := mistake_in_line(command, line):
            return (mistake, line)
    if lines and command.program not in DATABASE_SHELLS and (refusal := _under_caret(command, output)):
        return refusal
    usage = _bare_usage(command, output)
    mistakes = _mistakes_by_usage(command, usage, output) if usage else []
    # Behind `head`, the list of flags may have been cut, and an error after it too.
    is_sure = has_failed or output.startswith("usage: ")
    if len(mistakes) == 1 and (is_sure or mistakes[0].pattern is Pattern.MISSING_OPERATION):
        return (mistakes[0], "")
    return None


def true_mistake(command: Command, mistake: Mistake, output: str) -> Mistake:
    """A parser that stops at a group refuses the flags of `ship job show --json`, though `show` is what it lacks."""
    # argparse skips a flag that it lacks, and takes its value for the subcommand. A real choice after that shows so.
    for flag, value, after in zip(command.args, command.args[1:], command.args[2:], strict=False):
        is_skipped = is_flag(flag) and "=" not in flag and not mentions(output, flag) and mentions(output, after)
        if is_skipped and f"invalid choice: '{value}'" in output:
            parent = subcommand(command.program, command.args[: command.args.index(flag)])
            return Mistake(command.program, parent, Pattern.INVENTED_FLAG, flag)
    if mistake.pattern is not Pattern.INVENTED_FLAG:
        return mistake
    usage = find_usage(command, output)
    missing = _missing_from_group(command, usage, output) if usage and _SHOWS_WHERE_IT_STOPPED.search(output) else None
    before_flag = takewhile(lambda arg: not arg.startswith(mistake.word), command.args)
    return missing if missing and missing.word in before_flag else mistake


def mistake_in_line(command: Command, line: str) -> Mistake | None:
    """An error line that names a word of the command, and says in general terms what is wrong with it."""
    flags = sorted((flag for flag in _own_flags(command) if mentions(line, flag)), key=line.find)
    if _CONFLICT.search(line):
        # cobra lists the flags of a group in brackets, without their dashes.
        flags = flags or [flag for flag in _own_flags(command) if "[" in line and mentions(line, flag.lstrip("-"))]
        if not flags and len(_own_flags(command)) > 1:  # it may give the long names of the letters that were typed
            flags = [flag for flag in _LONG_FLAG.findall(line) if flag[1:3] in command.args]
        first, second, *_ = [*sorted(flags), "", ""]
        return _mistake(command, Pattern.CONFLICTING_FLAGS, first, second) if first else None
    if _ABOUT_THE_WORLD.search(line):
        return None
    if emptied := _empty_flag_in(line, command):
        return emptied
    for flag, value in flags_and_values(command.args):
        if flag in flags and value and mentions(line, value) and _REJECTS_VALUE.search(line):
            is_about_value = not _REJECTS_FLAG.search(line) or f"{flag} {value}" not in line.replace("=", " ")
            return _bad_value(command, value) if is_about_value else _mistake(command, Pattern.INVENTED_FLAG, flag)
    if flags and _REJECTS_FLAG.search(line) and not _KNOWS_THE_WORD.search(line.partition(flags[0])[0]):
        return _mistake(command, Pattern.INVENTED_FLAG, flags[0])
    if rejection := _REJECTS_OPERATION.search(line):
        words, sentence = leading_words(command.program, command.args), line[rejection.end() :].partition(". ")[0]
        if named := [word for word in words if mentions(sentence, word)]:
            return _missing_operation(command, named[-1] if f"{command.program} {words[0]} " in sentence else named[0])
    return None


def missing_in_json(command: Command, error: JsonError) -> Mistake | None:
    """An error such as `run-id-required`, with the flag that was given no value or that it names."""
    text = str(error)
    named = _LONG_FLAG.findall(text) if _REQUIRED.search(text) else []
    is_missing = bool(named) or (error.kind.endswith("required") and not _ABOUT_THE_WORLD.search(text))
    missing = _mistake(command, Pattern.MISSING_REQUIRED, "".join(named[:1])) if is_missing else None
    return _empty_flag_in(text, command) or missing


def _empty_flag_in(text: str, command: Command) -> Mistake | None:
    """The flag that the text asks for, as "Run ID required" does, though the line gave it a variable or ""."""
    named = [flag for flag in empty_values(command.args) if flag.startswith("--") and fold(flag) in fold(text)]
    return _mistake(command, Pattern.MISSING_REQUIRED, named[0]) if named and _REQUIRED.search(text) else None


def _error_lines(command: Command, output: str, has_failed: bool) -> list[str]:
    lines, program = [line for line in edge_lines(output) if not is_warning(line)], command.program
    if program in TEXT_TOOLS:
        return [line for line in lines if line.startswith(f"{program}: ")]
    # Some programs give the message alone, and then their usage or a caret.
    trusts_first = has_failed or "\nUsage:" in output[:500]
    first = [line for line in lines[:1] if trusts_first and not line.lower().startswith(("usage", " ", "{", "$ "))]
    return [without_log_prefix(line) for line in lines if line in first or is_error_line(line, program)]


def _under_caret(command: Command, output: str) -> Refusal | None:
    """A line that repeats the command or one argument, with `^` under the place that is wrong."""
    caret = _CARET.search("\n" + output[:3000]) if "^" in output else None
    if not (caret and caret["echo"].strip()):
        return None
    echo, column, remark = caret["echo"], len(caret["indent"]), caret["remark"].strip()
    if not is_same_program(command.program, echo.split()[0]):
        echoed = [arg for arg in command.args if _is_echo_of(echo.strip(), arg)]
        heading = without_log_prefix(output.lstrip().partition("\n")[0])
        return (_bad_value(command, echoed[0]), f"{heading} {remark}".strip()) if echoed else None
    word = "".join(echo[column:].split()[:1]).partition("=")[0]
    values = dict(flags_and_values(command.args))
    if word in _own_flags(command):
        if _REQUIRED.search(remark) or (word in values and remark and not _REJECTS_FLAG.search(remark)):
            return None  # the flag is known, and the remark is about its value
        return (_mistake(command, Pattern.INVENTED_FLAG, word), remark)
    if word not in command.args or _ABOUT_THE_WORLD.search(remark):
        return None
    return (_missing_operation(command, word) if "command" in remark else _bad_value(command, word), remark)


def _is_echo_of(echo: str, arg: str) -> bool:
    """ripgrep adds brackets round a pattern, and of a long argument only one line is shown."""
    if min(len(echo), len(arg)) < _MIN_ECHOED_CHARS or is_flag(arg):
        return False
    return (arg in echo and 2 * len(arg) >= len(echo) - len("(?:)")) or echo in map(str.strip, arg.split("\n"))


def _bare_usage(command: Command, output: str) -> Usage | None:
    """The command's usage text, if it was not asked for and comes with no message."""
    usage = None if asks_for_help(command.program, command.args) else find_usage(command, output)
    if usage is None or any(is_error_line(line, command.program) for line in edge_lines(output)):
        return None
    return usage if usage.is_group or usage.start == 0 else None


def _mistakes_by_usage(command: Command, usage: Usage, output: str) -> list[Mistake]:
    if missing := _missing_from_group(command, usage, output):
        return [missing]
    after = command.args[command.args.index(usage.words[-1]) + 1 :] if usage.words else command.args
    if not after and not usage.is_group:
        return [_mistake(command, Pattern.MISSING_REQUIRED, "")]
    # Usage texts run short flags together, as in [-abc], so only a long one can be seen to be absent.
    unlisted = [flag for flag in _own_flags(command) if flag.startswith("--") and not mentions(output, flag)]
    typed_after = {arg.partition("=")[0] for arg in after}
    return [_mistake(command, Pattern.INVENTED_FLAG, flag) for flag in unlisted if flag in typed_after]


def _missing_from_group(command: Command, usage: Usage, output: str) -> Mistake | None:
    further = leading_words(command.program, command.args)[len(usage.words) :]
    if not (usage.is_group and further) or re.search(
        rf"(?m)^[\s│]+{re.escape(further[0])}\b|[{{,]{re.escape(further[0])}[,}}]", output
    ):
        return None
    return Mistake(command.program, " ".join(usage.words), Pattern.MISSING_OPERATION, further[0])


def _own_flags(command: Command) -> list[str]:
    """What follows `--` is for some other program."""
    own = takewhile(lambda arg: arg != "--", command.args)
    return list(dict.fromkeys(arg.partition("=")[0] for arg in own if is_flag(arg) and not arg[1:].isdigit()))


def _mistake(command: Command, pattern: Pattern, word: str, flag: str = "") -> Mistake:
    return Mistake(command.program, subcommand(command.program, command.args), pattern, word, flag)


def _bad_value(command: Command, value: str) -> Mistake:
    flags = (flag for flag, given in flags_and_values(command.args) if given == value)
    # A short flag before a search pattern is nearly always a switch.
    return _mistake(command, Pattern.INVENTED_VALUE, value, next((f for f in flags if f.startswith("--")), ""))


def _missing_operation(command: Command, word: str) -> Mistake:
    parent = leading_words(command.program, command.args[: command.args.index(word)])
    return Mistake(command.program, " ".join(parent), Pattern.MISSING_OPERATION, word)
