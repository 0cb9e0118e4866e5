"""Decide how each command of a line fared, from one exit code and one shared output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise

from lql.audit.complaints import Complaint, find_complaints
from lql.audit.misuse import Mistake, find_culprit
from lql.audit.readers.ledger import Ending
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import QUIET, RELAYS, is_reliable, program_name
from lql.audit.wording import Pattern

_SHELL = r"(?:/[\w/]*/)?(?:zsh|bash|sh|\(eval\)|env|xargs|timeout)(?:: ?(?:-c|eval))?(?:: ?(?:line )?\d+)?: "
_NEVER_STARTED = re.compile(
    rf"\n{_SHELL}(?:"
    r"(?:command not found|no such file or directory|permission denied): (?P<program>\S+)"
    r"|['‘]?(?P<subject>[^\s:'’]+)['’]?: (?:command not found|not found|No such file or directory|Permission denied)"
    r"|no matches found: (?P<glob>.+)"
    r"|(?P<syntax>parse error|syntax error|unexpected EOF|unmatched ))"
)
_ERROR_LINE = re.compile(r"(?:\w+: )?(?:error|fatal|failed)\b.*", re.IGNORECASE)
_SIGNED_LINE = re.compile(rf"\n(?:{_SHELL}|\(eval\):)?([\w.-]++):(?:\d+:)? ")
_UNSIGNED_ERROR = re.compile(r"^(?:error|fatal)\b.*", re.IGNORECASE | re.MULTILINE)
_FAILURE = re.compile(
    r"\n(?:(?:[Ee]rror|ERROR|fatal|panic)(?:\[\w+\])?: |FAIL|Traceback \(|thread '.* panicked|npm (?:error|ERR!)"
    r"|make\S*: \*\*\*|Found [1-9]\d* error|Try '.* --help')"
)
_COMPILER_ERROR = re.compile(r": error(?<=[\d)]: error)(?::| TS)")  # the literal comes first, for speed
_HELP_HINT = re.compile(r"\nTry '.* --help'")
_GIT_SIGNS = ("fatal: ", "The following paths are ignored")
_MIN_TELLING_ARG = 4


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    MASKED = "masked"
    UNKNOWN = "unknown"
    NOT_RUN = "not_run"


@dataclass(slots=True, eq=False)
class Verdict:
    command: Command
    outcome: Outcome | None = None  # None until decided
    mistake: Mistake | None = None
    complaint: Complaint | None = None


def judge(commands: Sequence[Command], ending: Ending, output: str) -> list[Verdict]:
    """A verdict for each command, in order."""
    if ending is Ending.REFUSED:
        return [Verdict(command, Outcome.NOT_RUN) for command in commands]
    if ending is Ending.ZERO and all(c.place.sets_status and not c.place.conditional for c in commands):
        return [Verdict(command, Outcome.OK) for command in commands]
    verdicts = [Verdict(command) for command in commands]
    _read_shell_errors(verdicts, ending, output)
    _read_complaints(verdicts, ending, output)
    if ending is Ending.NONZERO and not _exit_is_explained(verdicts):
        _blame_exit_code(verdicts, output)
    _follow_dependencies(verdicts)
    finished = len(verdicts) if ending is Ending.ZERO else _before_last_failure(verdicts)
    unexplained = _without_complaints(verdicts, output)
    for index, verdict in enumerate(verdicts):
        if not verdict.outcome:
            place = verdict.command.place
            has_run = place.sets_status or place.needs is None or verdicts[place.needs].outcome is Outcome.OK
            has_worked = index < finished and has_run and _seems_to_have_worked(verdict.command, unexplained)
            verdict.outcome = Outcome.OK if has_worked else Outcome.UNKNOWN
    if ending is Ending.ZERO:
        _read_fallbacks(verdicts, output)
    return verdicts


def _read_shell_errors(verdicts: list[Verdict], ending: Ending, output: str) -> None:
    """The shell refuses a missing program, an unmatched glob or bad syntax before anything starts."""
    for error in _NEVER_STARTED.finditer("\n" + output):
        missing = program_name(error["program"] or error["subject"] or "")
        for verdict in verdicts:
            command = verdict.command
            if error["syntax"]:
                refused = ending is Ending.NONZERO and error.start() == 0
            else:
                refused = command.program == missing or bool(error["glob"] and error["glob"] in command.text)
            if refused:
                verdict.outcome = Outcome.NOT_RUN


def _read_complaints(verdicts: list[Verdict], ending: Ending, output: str) -> None:
    inferred = {Ending.NONZERO: Outcome.FAILED, Ending.ZERO: Outcome.MASKED}.get(ending, Outcome.UNKNOWN)
    for complaint in find_complaints(output):
        # Exit 0 clears every command whose failure would have shown in it.
        suspects = [
            verdict
            for verdict in verdicts
            if _may_have_run(verdict, verdicts) and not (ending is Ending.ZERO and verdict.command.place.sets_status)
        ]
        if culprit := find_culprit(complaint, [verdict.command for verdict in suspects]):
            index, mistake = culprit
            if any(_is_echo(complaint, mistake, earlier) for earlier in verdicts):
                continue
            verdict = suspects[index]
            verdict.outcome, verdict.mistake, verdict.complaint = inferred, mistake, complaint


def _may_have_run(verdict: Verdict, verdicts: list[Verdict]) -> bool:
    """Nothing is known against it, or against what it needed."""
    while not verdict.outcome and (needs := verdict.command.place.needs) is not None:
        verdict = verdicts[needs]
    return not verdict.outcome


def _is_echo(complaint: Complaint, mistake: Mistake, earlier: Verdict) -> bool:
    """Some logs hold an error twice. A second copy counts only against a command with the very same mistake."""
    if not (first := earlier.complaint) or (first.pattern, first.word) != (complaint.pattern, complaint.word):
        return False
    if complaint.subcommand and first.subcommand != complaint.subcommand == mistake.subcommand:
        return False
    return mistake != earlier.mistake or mistake.pattern is Pattern.MISSING_REQUIRED


def _without_complaints(verdicts: list[Verdict], output: str) -> str:
    """An error whose author is known casts no doubt on the other commands."""
    for start in sorted((verdict.complaint.start for verdict in verdicts if verdict.complaint), reverse=True):
        output = _HELP_HINT.sub("", output[:start] + output[start:].partition("\n")[2])
    return output


def _exit_is_explained(verdicts: list[Verdict]) -> bool:
    """By a known failure that set the code itself, or starved the filter that did."""
    for index, verdict in enumerate(verdicts):
        if verdict.outcome:
            downstream = (later.command for later in verdicts[index + 1 :])
            if verdict.command.place.sets_status or all(c.place.filters for c in downstream):
                return True
    return False


def _blame_exit_code(verdicts: list[Verdict], output: str) -> None:
    """Narrow the commands that could have set the code. If several remain, none is blamed."""
    suspects = [v for v in verdicts if v.command.place.sets_status and not v.command.wraps and not v.outcome]
    if len(suspects) > 1:
        signers = set(_SIGNED_LINE.findall("\n" + output)) | {"git" for sign in _GIT_SIGNS if sign in output}
        signed = [verdict for verdict in suspects if verdict.command.program in signers]
        suspects = signed or [v for v in suspects if not is_reliable(v.command.program, v.command.args)]
    if len(suspects) > 1:
        errors = "\n".join(_UNSIGNED_ERROR.findall(output))
        suspects = [
            v for v in suspects if any(len(arg) >= _MIN_TELLING_ARG and arg in errors for arg in v.command.args)
        ]
    if len(suspects) == 1:
        _source_of_failure(suspects[0], verdicts, output).outcome = Outcome.FAILED


def _source_of_failure(suspect: Verdict, verdicts: list[Verdict], output: str) -> Verdict:
    """When `foo | grep x` prints an error and no match, grep set the code but foo failed."""
    if suspect.command.place.filters and suspect.command.program in RELAYS:
        heads = [verdict for verdict in verdicts[: verdicts.index(suspect)] if not verdict.command.place.filters]
        is_own_error = output.startswith(f"{suspect.command.program}:")
        if heads and not heads[-1].outcome and not is_own_error and _opens_with_error(heads[-1].command, output):
            return heads[-1]
    return suspect


def _follow_dependencies(verdicts: list[Verdict]) -> None:
    """In `a && b && c` where `b` failed, `a` worked and `c` never ran."""
    stopped = {index for index, verdict in enumerate(verdicts) if verdict.outcome}
    if not stopped:
        return
    for index in list(stopped):
        needs = verdicts[index].command.place.needs
        while needs is not None and not verdicts[needs].outcome:
            verdicts[needs].outcome = Outcome.OK
            needs = verdicts[needs].command.place.needs
    for index, verdict in enumerate(verdicts):
        if not verdict.outcome and verdict.command.place.needs in stopped:
            verdict.outcome = Outcome.NOT_RUN
            stopped.add(index)


def _before_last_failure(verdicts: list[Verdict]) -> int:
    """How many commands were over before the pipeline that set a non-zero code began."""
    index = max((at for at, verdict in enumerate(verdicts) if verdict.outcome is Outcome.FAILED), default=0)
    while index and verdicts[index].command.place.filters:
        index -= 1
    return index


def _seems_to_have_worked(command: Command, output: str) -> bool:
    """It surely ran, and either its failure would have ended the line or the output shows none."""
    if command.place.conditional:
        return False
    if command.place.sets_status or command.wraps:
        return True
    if _opens_with_error(command, output):
        return False
    if f"{command.program}: " in output and any(f"{command.program}: {arg}: " in output for arg in command.args):
        return False
    return command.program in QUIET or command.program in RELAYS or not _shows_failure(output)


@lru_cache(maxsize=1)  # asked once for each command of a line
def _shows_failure(output: str) -> bool:
    return bool(_FAILURE.search("\n" + output) or _COMPILER_ERROR.search(output))


def _read_fallbacks(verdicts: list[Verdict], output: str) -> None:
    """`foo || echo missing` and `foo; echo $?` show that foo failed, though not why, by what they print."""
    for tried, fallback in pairwise(verdicts):
        command = fallback.command
        if command.program != "echo" or tried.outcome is not Outcome.OK or tried.command.place.sets_status:
            continue
        before, code, after = " ".join(command.args).partition("$?")
        lines = output.splitlines() if code or command.place.conditional else []
        if code:
            codes = (line.removeprefix(before).removesuffix(after) for line in lines if line.startswith(before))
            has_failed = [printed for printed in codes if printed.isdecimal()][-1:] not in ([], ["0"])
        else:
            has_failed = before in lines
        if has_failed:
            tried.outcome = Outcome.UNKNOWN


def _opens_with_error(command: Command, output: str) -> bool:
    if output.startswith(f"{command.program}: "):
        return True
    return command.program not in RELAYS and command.program not in QUIET and bool(_ERROR_LINE.match(output))
