"""Recognise failure in an output, pick the line that says what went wrong, and mask what varies in it."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lql.audit.shell.commands import Command
from lql.audit.shell.programs import (
    DATABASE_SHELLS,
    TASK_RUNNERS,
    TEXT_TOOLS,
    is_flag,
    is_interpreter,
    runs_checks,
    subcommand,
)

_EDGE_CHARS = 1500
_EDGE_LINES = 6
_SHORT_OUTPUT_LINES = 3
_MAX_MESSAGE_CHARS = 200
_MAX_JSON_CHARS = 20_000
_MAX_JSON_DOCUMENTS = 8

_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# What loggers put before a message: a time, and tags such as [ship].
TIMESTAMP = r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[Tt ])?\d\d:\d\d:\d\d[\d.,:+Zz-]*+\]? +"
_LOG_PREFIX = re.compile(rf"[\s│›]*(?:{TIMESTAMP})?(?:\[[\w:. -]{{1,30}}\]:? +){{0,2}}")
_ERROR_WORD = re.compile(
    r"(?:[\w.-]+(?:(?: [a-z-]+){0,3}:)? )?(?:error|fatal|panic|err!)(?:\[\w+\])?(?::| (?=\S))"
    r"|[✗✘×❌]|[\w.]+(?:Error|Exception)\b|thread '.*' panicked|graphql: "
    r"|(?:failed to|could not|couldn't|cannot|can't|unable to) ",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"^[\w.]+(?:Error|Exception|Exit|Expired)\b.*", re.MULTILINE)
# Every alternative starts at a new line, which lets the search skip ahead quickly.
_FAILED_CHECK = (
    r"(?:--- FAIL|FAIL(?:ED)?\b|not ok \d|\(fail\)|E {3}|AssertionError|test result: FAILED|error\[E\d+\]"
    r"|error: could not compile|Found [1-9]\d* error|[1-9]\d* issues?[:.]|✖ [1-9]\d* problem|Would reformat"
    r"|(?:=+ | *(?:Tests?|Test Files):? +| *)[1-9]\d* (?:fail(?:ed|ing)?|errors?)\b"
    r"|[\w./-]+\.[a-z]{1,4}+(?::\d+:\d+:? |(?::\d+|\(\d+,\d+\)): error))"
)
_FAILED_CHECK_LINE = re.compile(rf"\n(?:\[[\w:-]+\] )?{_FAILED_CHECK}")
_FAILURE_LINE = re.compile(
    r"\n(?:\[[\w:-]+\] )?(?:(?:[Ee]rror|ERROR|fatal|panic)(?:\[\w+\])?: |ERROR |Traceback \(|thread '.* panicked"
    r"|[\w.]+(?:Error|Exception): |GraphQL: |[\w.-]+(?: [a-z-]+){0,3}: error: "
    rf"|npm (?:error|ERR!)|make\S*: \*\*\*|Try '.* --help'|[Ff]ailed to |{_FAILED_CHECK})"
)
# These say only that something else failed.
_NO_INFORMATION = re.compile(
    r"exit(?:ed with)? (?:status|code)|task failed|\*\*\* \[|command failed|lifecycle|found \d+ error|tests? failed"
    r"|\bhooks? (?:failed|declined)|^\W*(?:aborted|failed|error)\W*$|complete log|run with"
    r"|^npm (?:error|err!) (?:code|path)|^parse error: .* at line \d+, column \d+$",  # the last is jq 1.6's
    re.IGNORECASE,
)
_NOT_AN_ERROR = re.compile(r"(?:hint|warning|note|usage|tip|info)\b|[$>{\[]|on branch |\W*$", re.IGNORECASE)

# For an output with no line that calls itself an error.
_ANSWER = re.compile(
    r"\t|^\S*$|new (?:release|version)|update available|^no (?:\w+ ){0,2}\w+s (?:found|match)|^no (?:results|match)",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:not?|too|must|only|bad)\b|n't|fail|error|invalid|un(?:known|able|auth|expected|supported)|denied|refus"
    r"|missing|requir|exceed|expired|forbidden|already|conflict|timed out",
    re.IGNORECASE,
)
_LONG_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")

_JSON_START = re.compile(r"^\{", re.MULTILINE)
_ERROR_KEYS = ('"error', '"message"', '"isError"')
_ENVELOPE_KEYS = frozenset({"error", "errors", "error_type", "message", "code", "status", "type", "hint", "details"})

_URL_OR_PATH = re.compile(r"\w+://\S+|[\w.~@+-]*(?:/[\w.~@+-]+)+/?|[\w-]+\.[a-z]{1,4}(?![\w.(])")
_WITH_DIGIT = re.compile(r"(?<![\w-])(?=[\w-]*?\d)\w[\w-]*+(?:[.:]\d[\w-]*+)*+(?!@)")
_QUOTED = re.compile(r"""(?<!\w)(['"`])(?!-)[^\n]{0,200}?\1(?!\w)""")


class JsonError(NamedTuple):
    """A failure that a tool reported as JSON."""

    kind: str  # its own code for it, such as "run-id-required"
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


def plain_text(output: str) -> str:
    """The output without colours, carriage returns or the thin spaces in which pnpm pads a label."""
    return (_ANSI.sub("", output) if "\x1b" in output else output).replace("\r", "").replace("\u2009", " ")


def edges(output: str) -> str:
    """The start and end of a long output, which is where a program that fails says so."""
    if len(output) <= 2 * _EDGE_CHARS:
        return output
    return output[:_EDGE_CHARS] + "\n" + output[-_EDGE_CHARS:].partition("\n")[2]


def edge_lines(output: str) -> list[str]:
    lines = [line for line in edges(output).split("\n") if line.strip()]
    return lines if len(lines) <= 2 * _EDGE_LINES else lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]


@lru_cache(maxsize=1)  # asked once for each command of a line
def shows_failure(output: str) -> bool:
    return bool(_FAILURE_LINE.search("\n" + edges(output)))


@lru_cache(maxsize=1)
def shows_failed_check(output: str) -> bool:
    """Whether a test, a linter or a compiler found fault with the user's code."""
    return bool(_FAILED_CHECK_LINE.search("\n" + edges(output)))


def without_log_prefix(line: str) -> str:
    prefix = _LOG_PREFIX.match(line)
    return line[prefix.end() if prefix else 0 :].rstrip(" │")


def is_error_line(line: str, program: str) -> bool:
    """Whether the line says that it is an error, or is signed by the program."""
    if line.startswith("    "):  # quoted by a test runner or a log
        return False
    text = without_log_prefix(line)
    return text.startswith(f"{program}: ") or bool(_ERROR_WORD.match(text)) or "error]" in line[:40].lower()


def line_at(output: str, start: int) -> str:
    """The message that starts there: one line, or two if the first only introduces the second."""
    first, *rest = output[start : start + 2 * _MAX_MESSAGE_CHARS].split("\n", 2)
    message = without_log_prefix(first)
    return (f"{message} {rest[0].strip()}" if rest and message.endswith(":") else message)[:_MAX_MESSAGE_CHARS].strip()


def failure_message(command: Command, output: str, *, is_only_source: bool, has_exit_code: bool) -> str:
    """What a command that failed said was wrong. Nothing for a failing test, an empty search or an inline script."""
    program = command.program
    is_runner = program in TASK_RUNNERS or runs_checks(program, command.args)
    runs_callers_code = program in DATABASE_SHELLS or (is_interpreter(program) and not is_runner)
    if program in TEXT_TOOLS or runs_callers_code or shows_failed_check(output):
        return ""
    lines = edge_lines(output)
    if not is_runner and "Traceback (most" in output and (exceptions := _EXCEPTION.findall(edges(output))):
        return str(exceptions[-1][:_MAX_MESSAGE_CHARS]) if is_only_source or has_exit_code else ""
    if is_runner:  # any other line is from the task that it ran
        errors = [line for line in lines if line.startswith((f"{program}: ", f"{program} ERROR", f"{program} error"))]
        errors += [line for line in lines[:1] if program == "cargo" and line.startswith("error: ")]
    else:
        errors = [line for line in lines if is_error_line(line, program)]
        if not errors and has_exit_code and is_only_source and len(lines) <= _SHORT_OUTPUT_LINES:
            said = [line for line in lines if not (_ANSWER.search(line.strip()) or line.endswith("..."))]
            errors = [line for line in said if len(said) == 1 or _TROUBLE.search(line)]
        if not has_exit_code:  # a log that it shows may hold another program's refusal
            errors = [line for line in errors if not _refuses_other_flag(line, command.args)]
    # Where several commands printed, the one that failed printed last.
    for line in errors if is_only_source else reversed(errors):
        if not (_NO_INFORMATION.search(line) or _NOT_AN_ERROR.match(without_log_prefix(line))):
            return line_at(output, output.find(line))
    return ""


def _refuses_other_flag(line: str, args: Sequence[str]) -> bool:
    named = _LONG_FLAG.findall(line) if "unknown" in line or "unrecognized" in line else []
    return bool(named) and not any(arg.startswith(flag) for flag in named for arg in args)


def json_results(output: str) -> list[JsonError | None]:
    """For each JSON object in a short output, the error that it reports, or None. Empty if none reports one."""
    if len(output) > _MAX_JSON_CHARS or "{" not in output or not any(key in output for key in _ERROR_KEYS):
        return []
    results = [_reported_error(document) for document in _json_objects(output)]
    return results if any(results) and len(results) < _MAX_JSON_DOCUMENTS else []


def _json_objects(output: str) -> Iterator[dict[str, object]]:
    for start in islice(_JSON_START.finditer(output), _MAX_JSON_DOCUMENTS):
        try:
            yield json.JSONDecoder().raw_decode(output, start.start())[0]
        except (ValueError, RecursionError):
            continue


def _reported_error(document: dict[str, object]) -> JsonError | None:
    """`{"success": false, …}` and a bare `{"error": …}` are errors. A record with an `error` field is only data."""
    error = document.get("error") or document.get("errors")
    match document:
        case {"isError": True, "content": [{"text": str(text)}, *_]}:  # the result of an MCP tool
            return JsonError("", text.strip().partition("\n")[0][:_MAX_MESSAGE_CHARS])
    filled = {key for key, value in document.items() if value is not None}  # GraphQL adds "data": null
    is_bare = bool(error or document.get("status") == "error") and filled <= _ENVELOPE_KEYS
    if not (is_bare or document.get("success") is False or document.get("ok") is False):
        return None
    error = error[0] if isinstance(error, list) else error
    fields = {**document, **error} if isinstance(error, dict) else document
    texts = {key: value for key, value in fields.items() if isinstance(value, str) and value.strip()}
    summary = error if isinstance(error, str) else ""
    message = texts.get("message") or summary or texts.get("reason", "")
    kind = texts.get("error_type") or texts.get("code") or (summary if summary != message else "")
    return JsonError(kind[:60], message.strip().partition("\n")[0][:_MAX_MESSAGE_CHARS]) if kind or message else None


def mask_details(message: str, program: str, args: Sequence[str]) -> str:
    """Replace paths, numbers, ids and the command's own operands, so that one failure has one text."""
    message = _URL_OR_PATH.sub(lambda found: found[0] if found[0] == program else "PATH", message)
    message = _WITH_DIGIT.sub(lambda found: "N" if found[0].replace(".", "").isdigit() else "ID", message)
    own_words = {program, *subcommand(program, args).split()}
    for arg in args:
        # A plain word may be part of the sentence by chance, unless it is the last or is set off by a colon.
        if len(arg) > 1 and arg in message and not is_flag(arg) and arg not in own_words:
            after = r"(?=[:.]?$|:)" if arg.isalpha() else r"(?![\w-])"
            message = re.sub(rf"(?<![\w-]){re.escape(arg)}{after}", "ARG", message)
    return message


def names_an_operand(message: str, program: str, args: Sequence[str]) -> bool:
    """Whether the message is about a thing that the caller named, such as a file or a branch."""
    own_words = subcommand(program, args).split()
    operands = (part for arg in args if not is_flag(arg) and arg not in own_words for part in arg.split(":"))
    return any(len(operand) > 2 and operand in message for operand in operands)


def mask_quotes(message: str) -> str:
    """Also replace whatever is quoted, except flags: messages that differ only there are one failure."""
    return _QUOTED.sub(r"\1…\1", message)
