"""Find the command that made a line exit non-zero."""

import re
from collections.abc import Callable, Sequence

from lql.audit.diagnosis.error_text import shows_failed_check
from lql.audit.diagnosis.verdict import Verdict
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import QUIET, is_reliable, runs_checks

# How a shell signs its own errors, as in `bash: line 1: `.
SHELL_SIGNATURE = r"(?:/[\w/]*/)?(?:zsh|bash|sh|\(eval\)|env|xargs|timeout)(?:: ?(?:-c|eval))?(?:: ?(?:line )?\d+)?: "
_SIGNED_LINE = re.compile(rf"\n(?:{SHELL_SIGNATURE}|\(eval\):)?([\w.-]++):(?:\d+:)? ")
_UNSIGNED_ERROR = re.compile(r"^(?:error|fatal)\b.*", re.IGNORECASE | re.MULTILINE)
_GIT_SIGNS = ("fatal: ", "The following paths are ignored")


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
    signers = set(_SIGNED_LINE.findall("\n" + output)) | {"git" for sign in _GIT_SIGNS if sign in output}
    errors = "\n".join(_UNSIGNED_ERROR.findall(output))
    clues: list[Callable[[Command], bool]] = [
        lambda command: command.program in signers,
        # An error may name the folder of a `cd` that worked. One that failed says so by name.
        lambda command: command.program not in QUIET and any(len(arg) > 3 and arg in errors for arg in command.args),
        lambda command: not is_reliable(command.program, command.args),
        lambda command: shows_failed_check(output) and runs_checks(command.program, command.args),
    ]
    for clue in clues:  # strongest first, unless it would leave no suspect
        suspects = [verdict for verdict in suspects if clue(verdict.command)] or suspects
    return suspects[0] if len(suspects) == 1 else None


def _is_explained(verdicts: Sequence[Verdict]) -> bool:
    """Whether a failure that is already known set the code, or left nothing for the filter that did."""
    for index, verdict in enumerate(verdicts):
        if verdict.outcome:
            downstream = (later.command for later in verdicts[index + 1 :])
            if verdict.command.place.sets_status or all(command.place.filters for command in downstream):
                return True
    return not verdicts
