"""Recognise failure in an output, pick the line that says what went wrong, and mask what varies in it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from lql.audit.shell import programs
from lql.audit.shell.commands import Command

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
_AFTER_JSON = re.compile(r"""(?<=["\]}\del]\})(?=[a-z][\w-]*: )""")  # a reply that lacks a last new line, then an error
_ERROR_WORD = re.compile(
    r"(?!no |\d+ )(?:[\w.-]+(?:(?: [a-z-]+){0,3}:)? )?(?:error|fatal|panic|err!)(?:\[\w+\])?(?::| (?=\S))"
    r"|[✗✘×❌]|[\w.]+(?:Error|Exception)\b|thread '.*panicked|graphql: "
    r"|cause: |(?:failed to|could not|couldn't|cannot|can't|unable to) |.*: aborted!",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"^(?:[\w.]+(?:Error|Exception|Exit|Expired)\b|panic: ).*", re.MULTILINE)
_AFTER_FRAMES = re.compile(r'\n +File ".*(?:\n  .*)*+\n([\w.]+(?::.*|$))', re.MULTILINE)  # an exception of any name
_PANIC = re.compile(r"(?m)^thread '.*panicked at (?:(\S+):\n(?=(\w*))(.*)|'(.*)', (\S+))")
# A frame without its line number, which every release moves. Python's source line or Rust's column stands in.
_NOT_STANDARD = r'(?!<frozen|[^"]*[/\\](?:python3[\d.]*|Lib)[/\\](?!\w+-packages))'
_PYTHON_FRAME = re.compile(rf'File "{_NOT_STANDARD}(?:.*[/\\])?([^/\\"\n]+)", line \d+, in (.+)(?:\n    (.*))?')
_SCRIPT_FRAME = re.compile(r"\n +at (?!.*node:)(?:(.+) \()?(?:.*[/\\])?([^/\\:\n]+):\d+:(\d+)")
_FRAME_OWNER = re.compile(r'\n +(?:File "|at )(?:.*(?:bin|-packages|node_modules)/|.*[/(](?=[\w.-]+[":]))([\w-]+)')
_CUT_OFF = "Traceback, whose message was cut off"
_PART_OF_A_TRACE = re.compile(r'(?m)^(?:Traceback \(most|  File ".*", line \d|Node\.js v\d|goroutine \d+ \[)')
_FAILED_TEST = (
    r"--- FAIL|FAIL(?::|\s+\S+[./])|FAILED (?:\(|\S+::)|not ok \d|\(fail\)|E {3}|test result: FAILED"
    r"|(?:=+ | *(?:Tests?|Test Files):? +| *)[1-9]\d* (?:fail(?:ed|ing)?|errors?)\b"
)
_FAILED_CHECK = (
    rf"(?:{_FAILED_TEST}|FAIL(?:ED)?\b(?! to )|error\[E\d+\]"
    r"|error: could not compile|Found [1-9]\d* error|[1-9]\d* issues?[:.]|✖ [1-9]\d* problem|Would reformat"
    r"|[\w./-]+\.[a-z]{1,4}+(?::\d+:\d+:? |(?::\d+|\(\d+,\d+\)): error))"
)
# These say only that something else failed.
_NO_INFORMATION = re.compile(
    r"(?:exit(?:ed with)?|returned) (?:status|code)|task failed|\*\*\* \[|command failed|lifecycle|found \d+ error"
    r"|tests? failed|\bhooks? (?:failed|declined)|^\W*(?:aborted|failed|error)\W*$|complete log|run with"
    r"|^npm (?:error|err!) *(?:$|code|syscall|errno|dest|file|path|workspace|location|command)"
    r"|not recoverable|^parse error: .* at line \d+, column \d+$",  # the last is jq 1.6's
    re.IGNORECASE,
)
_NOT_AN_ERROR = re.compile(r"usage\b|[$>{\[]|on branch |\W*$", re.IGNORECASE)
_WARNING = re.compile(
    r"\W*(?!error|fatal)(?:[\w.-]+:? +)?\W*(?:\w*warn(?:ing)?|hint|note|notice|tip|info|deprecated)\b|\W*⚠",
    re.IGNORECASE,
)
_NO_TERMINAL = re.compile(r"not a (?:tty|terminal)", re.IGNORECASE)
_NPM_HELP = re.compile(r"(?m)^npm \S+ .+\nnpm \S+ ?\nnpm \S+ Usage:[\s\S]*")
_RUNS_HOOKS = frozenset({"commit", "merge", "push", "rebase"})
_HOOK_OUTPUT = re.compile(r"husky|lefthook|lint-staged|hook id|^hk |\bpre-(?:commit|push)\b|commit-msg", re.MULTILINE)

# For an output with no line that calls itself an error.
_ANSWER = re.compile(
    r"\t|^\S*$|new (?:release|version)|update available|^no (?:\w+ ){0,2}\w+s (?:found|match)|^no (?:results|match)"
    r"|^(?!error)\w+ (?:version )?v?\d+\.\d\S*(?:$| of | \(|(?<=,) )",  # a version banner
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:not?|too|must|only|bad)\b|n't|cannot|fail|error|invalid|expected|un(?:known|able|auth|supported)|denied"
    r"|refus|missing|requir|exceed|expired|forbidden|already|conflict|timed out",
    re.IGNORECASE,
)
# Generous on purpose: these make no finding, and only deny that a call is proof of a fix.
_SIGN_OF_FAILURE = re.compile(
    rf"{_TROUBLE.pattern}|\b(?:err|e\d+|nothing|oops|sorry|false|[45]\d\d)\b|fatal|panic|exception|traceback|warn|crit"
    r"|abort|cancel|skip|reject|crash|broke|corrupt|problem|wrong|timeout|retry|kill|fault\b(?<!default)|usage:"
    r"|un(?:avail|reach|defined|success|recog)|ignor|still|incomplete|malformed|illegal|g[ai]v\w+ up|[✗✘✖✕×❌⚠⛔🚫💥]"
)

_JSON_START = re.compile(r"^\{", re.MULTILINE)
_ERROR_KEYS = ('"error', '"message"', '"isError"')
_ENVELOPE_KEYS = frozenset({"error", "errors", "error_type", "message", "code", "status", "type", "hint", "details"})

_URL_OR_PATH = re.compile(r"\w+://\S+|[\w.~@+-]*(?:/[\w.~@+-]+)+/?|[\w-]+\.[a-z]{1,4}(?![\w.(])")
_WITH_DIGIT = re.compile(r"(?<![\w-])(?=[\w-]*?\d)\w[\w-]*+(?:[.:]\d[\w-]*+)*+(?!@)")
_QUOTED = re.compile(r"""(?<!\w)(['"`])(?!-)[^\n]{0,200}?\1(?!\w)|\([^()]*\)?$""")  # or a closing aside
_TELLING_WORD = re.compile(r"(?<![\w-])(?!(?:PATH|N|ID|ARG|(?i:error|fatal))\b)[\w-]+")
_MIN_REASON_WORDS = 4


class JsonError(NamedTuple):
    """A failure that a tool reported as JSON."""

    kind: str  # its own code for it, such as "run-id-required"
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


def plain_text(output: str) -> str:
    """The output without colours, carriage returns or the thin spaces in which pnpm pads a label."""
    text = (_ANSI.sub("", output) if "\x1b" in output else output).replace("\r", "").replace("\u2009", " ")
    if " panicked at " in text:  # Rust's crash, in the shape of the others. Its first word stands in for the function.
        text = _PANIC.sub(r"panic: \3\4\n    at rust\2 (\1\5)", text)
    return _AFTER_JSON.sub("\n", text) if text.startswith(("{", "[")) else text


def edges(output: str) -> str:
    """The start and end of a long output, which is where a program that fails says so."""
    if len(output) <= 2 * _EDGE_CHARS:
        return output
    return output[:_EDGE_CHARS] + "\n" + output[-_EDGE_CHARS:].partition("\n")[2]


def edge_lines(output: str) -> list[str]:
    lines = [line for line in edges(output).split("\n") if line.strip()]
    return lines if len(lines) <= 2 * _EDGE_LINES else lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]


@lru_cache(maxsize=1)
def shows_failed_check(output: str) -> bool:
    """Whether a test, a linter or a compiler found fault. Only a test runner's own report excuses a crash."""
    wording = _FAILED_CHECK if crashed_programs(output) is None else _FAILED_TEST
    return bool(re.search(rf"\n(?:\[[\w:-]+\] )?(?:{wording})", "\n" + edges(output)))


@lru_cache(maxsize=1)
def may_show_failure(output: str) -> bool:
    return bool(_SIGN_OF_FAILURE.search(re.sub(r"\b0 (?:errors|failed|failures|warnings)", "", output.lower())))


def without_log_prefix(line: str) -> str:
    return _LOG_PREFIX.sub("", line, count=1).rstrip(" │")


def is_error_line(line: str, program: str) -> bool:
    """Whether the line says that it is an error, or is signed by the program."""
    if line.startswith("    "):  # quoted by a test runner or a log
        return False
    text = without_log_prefix(line)
    return text.startswith(f"{program}: ") or bool(_ERROR_WORD.match(text)) or "error]" in line[:40].lower()


def has_error_line(command: Command, output: str) -> bool:
    """Whether a command that prints a log or a diff said that it failed. Only a box or an outermost line counts."""
    program, lines = command.program, [line for line in edge_lines(output) if not is_warning(line)]
    first = "" if program in programs.TEXT_TOOLS else "".join(lines[:1])
    opens = is_error_line(first, program) and "ERROR " not in first  # which is a log's level
    closes = any(line.startswith(f"{program}: ") or (first and _EXCEPTION.match(line)) for line in lines[-1:])
    return opens or closes or "╷\n│ Error: " in edges(output)


def error_lines(output: str, signer: str = "bash") -> list[str]:
    """The lines near either end that read as errors, whoever printed them, or that bear the signer's name."""
    return [line for line in edge_lines(output) if is_error_line(line, signer) and not is_warning(line)]


def is_warning(line: str) -> bool:
    return bool(_WARNING.match(line) or _WARNING.match(without_log_prefix(line)))


def ran_hook(command: Command, output: str) -> bool:
    """Whether it got as far as a git hook, which runs any program and may be what failed."""
    runs_hooks = not _RUNS_HOOKS.isdisjoint(command.args[:3]) and "\nusage:" not in output.lower()[:200]
    return runs_hooks and any(hook not in command.text for hook in _HOOK_OUTPUT.findall(edges(output)))


def line_at(output: str, start: int) -> str:
    """The message that starts there: one line, or two if the first only introduces the second."""
    first, *rest = output[start : start + 2 * _MAX_MESSAGE_CHARS].split("\n", 2)
    message = without_log_prefix(first)
    return (f"{message} {rest[0].strip()}" if rest and message.endswith(":") else message)[:_MAX_MESSAGE_CHARS].strip()


def why_not_its_own(command: Command, output: str) -> str:
    """The reason, if there is one, to take a failure for that of something that the command ran, read or checked."""
    program, has_crashed = command.program, crashed_programs(output) is not None
    if shows_failed_check(output):
        return "failed_check"
    in_script = has_crashed and any(f'{arg.removeprefix("./")}", line ' in output for arg in command.args if "." in arg)
    is_host = program in programs.TEXT_TOOLS | programs.DATABASE_SHELLS or programs.is_interpreter(program)
    is_own = (has_crashed and program in programs.LINTERS) or "code EUSAGE" in output[:100]
    is_runner = programs.runs_other_code(program, command.args) and not is_own
    return "other_code" if is_host or is_runner or in_script or ran_hook(command, output) else ""


def failure_message(command: Command, output: str, *, is_only_source: bool, has_exit_code: bool) -> str:
    """What a command that failed said was wrong. Of one that runs other code, only what it says in its own name."""
    program, excuse = command.program, why_not_its_own(command, output)
    is_runner = programs.runs_other_code(program, command.args)
    if excuse == "failed_check" or (excuse and not is_runner):
        return ""
    if not (excuse or program == "git") and (crashes := _crashes(output)):
        return crashes[-1][:_MAX_MESSAGE_CHARS] if is_only_source or has_exit_code else ""
    lines = [line for line in edge_lines(_NPM_HELP.sub("", output)) if not is_warning(line)]
    if program == "git":  # any other line is from a hook, a helper or the server
        errors = [line for line in lines if line.startswith(("fatal: ", "error: "))]
    elif is_runner:  # any other line is from the task that it ran
        errors = [line for line in lines if line.startswith((f"{program}: ", f"{program} ERROR", f"{program} error"))]
        is_its_own = program == "cargo" or f"\nSee '{program} " in output
        errors += [line for line in lines[:1] if is_its_own and line.startswith("error: ")]
        errors += [line for line in lines if lines[0] == f"{program} failed" and line.startswith("  Cause: ")]
        errors += [line for line in lines if len(lines) == 1 and _NO_TERMINAL.search(line)]
    else:
        errors = [line for line in lines if is_error_line(line, program)]
        lines = list(takewhile(lambda line: not line.startswith("Usage:"), lines))
        if not errors and has_exit_code and is_only_source and len(lines) <= _SHORT_OUTPUT_LINES:
            said = [line for line in lines if not (_ANSWER.search(line.strip()) or line.endswith("..."))]
            errors = [line for line in said if len(said) == 1 or _TROUBLE.search(line)]
    # Where several commands printed, the one that failed printed last.
    for line in errors if is_only_source else reversed(errors):
        if not (_NO_INFORMATION.search(line) or _NOT_AN_ERROR.match(without_log_prefix(line))):
            return line_at(output, output.find(line))
    return ""


def json_results(output: str) -> list[JsonError | None]:
    """For each JSON object in a short output, the error that it reports, or None. Empty if none reports one."""
    if len(output) > _MAX_JSON_CHARS or "{" not in output or not any(key in output for key in _ERROR_KEYS):
        return []
    results = []
    for start in islice(_JSON_START.finditer(output), _MAX_JSON_DOCUMENTS):
        with suppress(ValueError, RecursionError):
            results.append(_reported_error(json.JSONDecoder().raw_decode(output, start.start())[0]))
    return results if any(results) and len(results) < _MAX_JSON_DOCUMENTS else []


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


def gist(message: str, program: str, args: Sequence[str]) -> str:
    """What all messages of one failure share: the innermost reason, with no paths, numbers, operands or quotations."""
    masked = _URL_OR_PATH.sub(lambda found: found[0] if found[0] == program else "PATH", message)
    masked = _WITH_DIGIT.sub(lambda found: "N" if found[0].replace(".", "").isdigit() else "ID", masked)
    own_words = {program, *programs.subcommand(program, args).split()}
    for arg in args:
        # A plain word may be part of the sentence by chance, unless it is last, before a colon or in a question.
        if len(arg) > 1 and arg in masked and not programs.is_flag(arg) and arg not in own_words:
            after = r"(?=[:.]?$|:)" if arg.isalpha() and "?" not in masked else r"(?![\w-])"
            masked = re.sub(rf"(?<![\w-]){re.escape(arg)}{after}", "ARG", masked)
    clauses = _QUOTED.sub("", masked).split(": ")
    words = [_TELLING_WORD.findall(clause) for clause in clauses]
    start = max((at for at, clause in enumerate(words) if len(clause) >= _MIN_REASON_WORDS), default=0)
    reason = [word.lower() for clause in words[start:] for word in clause]
    return " ".join(reason) if len(reason) > 1 or _EXCEPTION.match(message) else message


def crash_site(message: str, output: str) -> str:
    """The exception's type and innermost frame outside the standard library, which no value changes."""
    is_thrown = _EXCEPTION.match(message) or re.match(r"Error\b", message) or message in _AFTER_FRAMES.findall(output)
    before, _, after = edges(output).rpartition(message) if is_thrown else ("", "", "")
    others = [(file, "", call + column * file.endswith(".rs")) for call, file, column in _SCRIPT_FRAME.findall(after)]
    frames = _PYTHON_FRAME.findall(before)[-1:] or others
    return " ".join((message.partition(":")[0], *frames[0])) if frames else ""


def _crashes(output: str) -> list[str]:
    """The messages that come with a stack trace. Python prints the one that ended it last, and the others first."""
    if "Traceback (most" in output:
        return _AFTER_FRAMES.findall(edges(output)) or _EXCEPTION.findall(edges(output)) or [_CUT_OFF]
    return [line for line in _EXCEPTION.findall(edges(output)) if crash_site(line, output)][:1]


@lru_cache(maxsize=1)
def crashed_programs(output: str) -> set[str] | None:
    """The programs and packages that a stack trace names, or None if the output shows no crash."""
    has_crash = _crashes(output) or _PART_OF_A_TRACE.search(edges(output))  # a pipe may have cut the message off
    return set(_FRAME_OWNER.findall(edges(output))) if has_crash else None
