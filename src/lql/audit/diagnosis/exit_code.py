"""Find the command that made a line exit non-zero."""

import re
from collections.abc import Callable, Sequence

from lql.audit.diagnosis.error_text import shows_failed_check
from lql.audit.diagnosis.usage_text import mentions
from lql.audit.diagnosis.verdict import Verdict
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import QUIET, TEXT_TOOLS, is_reliable, runs_checks, subcommand

# How a shell signs its own errors, as in `bash: line 1: `.
SHELL_SIGNATURE = r"(?:/[\w/]*/)?(?:zsh|bash|sh|\(eval\)|env|xargs|timeout)(?:: ?(?:-c|eval))?(?:: ?(?:line )?\d+)?: "
_OPENING_ERROR = re.compile(r"(?:\w+: )?(?:error|fatal|failed)\b.*", re.IGNORECASE)
_SIGNED_LINE = re.compile(rf"\n(?:{SHELL_SIGNATURE}|\(eval\):)?([\w.-]++):(?:\d+:)? ")
_UNSIGNED_ERROR = re.compile(r"^(?:error|fatal)\b.*", re.IGNORECASE | re.MULTILINE)
_ECHOED_SCRIPT = re.compile(r"^> \S+ (\S+)", re.MULTILINE)  # npm's `> app@1.0.0 check`
_GIT_SIGNS = ("fatal: ", "The following paths are ignored")
_MIN_TELLING_ARG = 4


def find_cause(verdicts: Sequence[Verdict], output: str) -> Verdict | None:
    """Narrow down the commands that could have set the code. If several remain, the cause is unknown."""
    if _is_explained(verdicts):
        return None
    last = verdicts[-1].command
    passes_code_on = last.program == "exit" and "$" in last.text  # as in `make; code=$?; cleanup; exit $code`
    suspects = [
        verdict
        for verdict in verdicts[: -1 if passes_code_on else None]
        if (passes_code_on or verdict.command.place.sets_status) and not (verdict.command.wraps or verdict.outcome)
    ]
    if len(suspects) > 1:
        suspects = _narrow(suspects, output)
    return _source_of_failure(suspects[0], verdicts, output) if len(suspects) == 1 else None


def opens_with_error(command: Command, output: str) -> bool:
    if output.startswith(f"{command.program}: "):
        return True
    return command.program not in TEXT_TOOLS and command.program not in QUIET and bool(_OPENING_ERROR.match(output))


def _is_explained(verdicts: Sequence[Verdict]) -> bool:
    """Whether a failure that is already known set the code, or left nothing for the filter that did."""
    for index, verdict in enumerate(verdicts):
        if verdict.outcome:
            downstream = (later.command for later in verdicts[index + 1 :])
            if verdict.command.place.sets_status or all(command.place.filters for command in downstream):
                return True
    return not verdicts


def _narrow(suspects: list[Verdict], output: str) -> list[Verdict]:
    """Apply each clue in turn, strongest first, unless it would leave no suspect."""
    signers = set(_SIGNED_LINE.findall("\n" + output)) | {"git" for sign in _GIT_SIGNS if sign in output}
    errors = "\n".join(_UNSIGNED_ERROR.findall(output))
    last_script = "".join(_ECHOED_SCRIPT.findall(output)[-1:])
    has_failed_check = shows_failed_check(output)
    clues: list[Callable[[Command], bool]] = [
        lambda command: command.program in signers,
        lambda command: any(len(arg) >= _MIN_TELLING_ARG and arg in errors for arg in command.args),
        lambda command: not is_reliable(command.program, command.args),
        lambda command: last_script in subcommand(command.program, command.args).split(),
        lambda command: has_failed_check and runs_checks(command.program, command.args),
        lambda command: has_failed_check and mentions(output, "FAIL") and "test" in command.text,
    ]
    for clue in clues:
        suspects = [verdict for verdict in suspects if clue(verdict.command)] or suspects
    return suspects


def _source_of_failure(suspect: Verdict, verdicts: Sequence[Verdict], output: str) -> Verdict:
    """When `foo | grep x` prints an error and no match, grep set the code but foo failed."""
    if suspect.command.place.filters and suspect.command.program in TEXT_TOOLS:
        heads = [verdict for verdict in verdicts[: verdicts.index(suspect)] if not verdict.command.place.filters]
        is_own_error = output.startswith(f"{suspect.command.program}:")
        if heads and not heads[-1].outcome and not is_own_error and opens_with_error(heads[-1].command, output):
            return heads[-1]
    return suspect
