"""Find the commands of a line that were refused or that reported an error, and note what each said."""

from collections.abc import Sequence

from lql.audit.diagnosis import error_text, general_evidence
from lql.audit.diagnosis.error_text import JsonError, json_results, line_at, ran_hook, shows_failed_check
from lql.audit.diagnosis.misuse import Mistake, find_culprit
from lql.audit.diagnosis.usage_errors import find_usage_errors
from lql.audit.diagnosis.verdict import Outcome, Verdict
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import Ending
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import HTTP_CLIENTS, QUIET, TEXT_TOOLS, hands_on, is_interpreter

_FAILED_OUTCOME = {Ending.NONZERO: Outcome.FAILED, Ending.ZERO: Outcome.MASKED}
_OPENING_CHARS = 600
_SIGNS_OF_REFUSAL = ("rror", "RROR", "sage:", "USAGE", "fatal", "ailed", "annot ", "^")


def mark_known_wordings(verdicts: Sequence[Verdict], ending: Ending, output: str) -> None:
    """Mark the commands that a parser refused in words that are in the table."""
    is_shared = sum(verdict.command.prints_to_screen for verdict in verdicts) > 1
    for error in find_usage_errors(output, is_shared=is_shared):
        suspects = _suspects(verdicts, ending, output)
        if culprit := find_culprit(error, [verdict.command for verdict in suspects]):
            index, mistake = culprit
            mistake = general_evidence.true_mistake(suspects[index].command, mistake, output)
            # Some logs hold an error twice. A second copy counts only against a command with the very same mistake.
            firsts = (one.mistake for one in verdicts if one.usage_error and one.usage_error[:2] == error[:2])
            if all(first == mistake and mistake.pattern is not Pattern.MISSING_REQUIRED for first in firsts):
                _mark(suspects[index], ending, mistake, line_at(output, error.start))
                suspects[index].usage_error = error


def mark_other_refusals(verdicts: Sequence[Verdict], ending: Ending, output: str) -> None:
    """Mark the first command that general evidence shows to have been refused, if the table found none."""
    ends = output[:_OPENING_CHARS] + output[-_OPENING_CHARS:]
    has_failed = ending is Ending.NONZERO
    if any(verdict.mistake for verdict in verdicts) or error_text.crashed_programs(output) is not None:
        return
    for verdict in _suspects(verdicts, ending, output):
        command = verdict.command
        may_be_refused = has_failed or any(sign in ends for sign in _SIGNS_OF_REFUSAL)
        is_worth_a_look = f"{command.program}: " in ends if command.program in TEXT_TOOLS else may_be_refused
        if command.wraps or command.program in QUIET or not is_worth_a_look or shows_failed_check(output):
            continue
        if refusal := general_evidence.find_refusal(command, output, has_failed=has_failed):
            _mark(verdict, ending, *refusal)
            return


def mark_json_errors(verdicts: Sequence[Verdict], ending: Ending, output: str) -> None:
    """Correct the outcomes by a JSON error, which a tool may print whatever its exit code."""
    if not (results := json_results(output)):
        return
    ran = [one for one in verdicts if one.outcome is not Outcome.NOT_RUN and _may_print_json(one.command)]
    authors = [verdict for verdict in ran if not verdict.command.place.redirected] or ran
    if len(authors) == 1:  # of several objects, the last is the result
        results = results[-1:]
    if len(authors) != len(results):
        for verdict in authors:
            if verdict.outcome is Outcome.OK and _speaks_for_itself(verdict.command):
                verdict.outcome = Outcome.UNKNOWN
        return
    for verdict, error in zip(authors, results, strict=True):
        if error and not verdict.mistake and _speaks_for_itself(verdict.command):
            # On a line that failed elsewhere, this command's own code may have been 0.
            has_other_cause = any(other.outcome is Outcome.FAILED for other in verdicts if other is not verdict)
            own_ending = Ending.ZERO if has_other_cause else ending
            _mark(verdict, own_ending, _mistake_in_json(verdict.command, error), str(error))


def _may_print_json(command: Command) -> bool:
    if command.wraps or command.program in QUIET or command.program in ("git", "ls"):
        return False
    return not (command.place.filters and (command.program in TEXT_TOOLS or is_interpreter(command.program)))


def _speaks_for_itself(command: Command) -> bool:
    """False for a program that prints a file, a server's reply or a script's output."""
    return not (command.program in TEXT_TOOLS | HTTP_CLIENTS or is_interpreter(command.program))


def _mistake_in_json(command: Command, error: JsonError) -> Mistake | None:
    for usage_error in find_usage_errors(error.message):
        if usage_error.word and (culprit := find_culprit(usage_error._replace(author=command.program), [command])):
            return culprit[1]
    return general_evidence.mistake_in_line(command, error.message) or general_evidence.missing_in_json(command, error)


def _mark(verdict: Verdict, ending: Ending, mistake: Mistake | None, message: str) -> None:
    verdict.outcome = _FAILED_OUTCOME.get(ending, Outcome.UNKNOWN)
    verdict.mistake, verdict.message = mistake, message


def _suspects(verdicts: Sequence[Verdict], ending: Ending, output: str) -> list[Verdict]:
    """The commands that may have been refused. Exit 0 clears every command whose failure would have shown in it."""
    unclear = (one for one in verdicts if not (ending is Ending.ZERO and one.command.place.sets_status))
    own = (one for one in unclear if not hands_on(one.command.program, one.command.args, output))
    return [one for one in own if _may_have_run(one, verdicts) and not ran_hook(one.command, output)]


def _may_have_run(verdict: Verdict, verdicts: Sequence[Verdict]) -> bool:
    """Whether nothing is known against the command, or against those that had to succeed before it."""
    while not verdict.outcome and (needs := verdict.command.place.needs) is not None:
        verdict = verdicts[needs]
    return not verdict.outcome
