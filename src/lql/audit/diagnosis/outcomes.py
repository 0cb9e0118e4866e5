"""Decide how each command of a line went, from one exit code and one shared output."""

import re
from collections.abc import Sequence

from lql.audit.diagnosis import error_text, refusals
from lql.audit.diagnosis.exit_code import SHELL_SIGNATURE, find_cause
from lql.audit.diagnosis.verdict import Outcome, Verdict
from lql.audit.logs.calls import Ending
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import QUIET, TEXT_TOOLS, program_name, shows_content

_NEVER_STARTED = re.compile(
    rf"\n{SHELL_SIGNATURE}(?:"
    r"(?:command not found|no such file or directory|permission denied): (?P<program>\S+)"
    r"|['‘]?(?P<subject>[^\s:'’]+)['’]?: (?:command not found|not found|No such file or directory|Permission denied)"
    r"|no matches found: (?P<glob>.+)"
    r"|(?P<syntax>parse error|syntax error|unexpected EOF|unmatched ))"
)


def judge(commands: Sequence[Command], ending: Ending, output: str) -> list[Verdict]:
    """A verdict for each command, in order."""
    if ending is Ending.REFUSED:
        return [Verdict(command, Outcome.NOT_RUN) for command in commands]
    is_plain = all(command.place.sets_status and not command.place.conditional for command in commands)
    # Only an exit code makes a failure of a dated record: a command that works may print an application's log.
    said = re.sub(rf"(?m)^{error_text.TIMESTAMP}.*", "", output) if ending is Ending.ZERO else output
    has_crash = error_text.crashed_programs(output) is not None
    if ending is Ending.ZERO and is_plain and not has_crash:
        verdicts = [Verdict(command, Outcome.OK) for command in commands]
    else:
        verdicts = [Verdict(command) for command in commands]
        _mark_never_started(verdicts, ending, output)
        refusals.mark_known_wordings(verdicts, ending, output)
        refusals.mark_other_refusals(verdicts, ending, output)
        if ending is Ending.NONZERO and (cause := find_cause(verdicts, output)):
            cause.outcome = Outcome.FAILED
        _follow_dependencies(verdicts)
        _mark_the_rest(verdicts, ending, said)
        _note_messages(verdicts, ending, said)
    refusals.mark_json_errors(verdicts, ending, output)
    is_owned = any(one.message or one.mistake or one.outcome in (Outcome.FAILED, Outcome.NOT_RUN) for one in verdicts)
    if not is_owned and (has_crash or error_text.error_lines(said)):  # it may be anyone's
        return [Verdict(command, Outcome.UNKNOWN) for command in commands]
    return verdicts


def _mark_the_rest(verdicts: list[Verdict], ending: Ending, output: str) -> None:
    """A command is `ok` if it surely ran and nothing suggests that it failed, and otherwise `unknown`."""
    failed = [at for at, one in enumerate(verdicts) if one.outcome is Outcome.FAILED and not one.command.place.filters]
    finished = len(verdicts) if ending is Ending.ZERO else max(failed, default=0)
    lacks_input = False
    for index, verdict in enumerate(verdicts):
        command, place = verdict.command, verdict.command.place
        lacks_input = (lacks_input and place.filters) or verdict.outcome is Outcome.MASKED
        if not verdict.outcome:
            has_run = place.sets_status or place.needs is None or verdicts[place.needs].outcome is Outcome.OK
            # After a failed stage of a pipe, `xargs` or a `while read` loop may have run nothing.
            has_run &= not lacks_input or command.program in TEXT_TOOLS
            # `foo || bar` and `foo; echo $?` are written for a foo that may well fail.
            following = (one.command for one in verdicts[index + 1 : index + 2])
            is_tested = not place.sets_status and any(one.place.conditional or "$?" in one.text for one in following)
            has_worked = index < finished and has_run and not is_tested and _seems_to_have_worked(command, output)
            verdict.outcome = Outcome.OK if has_worked else Outcome.UNKNOWN


def _note_messages(verdicts: list[Verdict], ending: Ending, output: str) -> None:
    """Note what each failed command said. One whose exit code is hidden needs to be the only possible author."""
    ran = [one for one in verdicts if one.outcome is not Outcome.NOT_RUN]
    crashed = [one for one in ran if one.command.program in (error_text.crashed_programs(output) or ())]
    crashed = [one for one in crashed if one.command.place.sets_status != (ending is Ending.ZERO)] or crashed
    sources = crashed or [one for one in ran if one.command.prints_to_screen]
    # Either command of `ship a && ship b` may have failed, but the message is surely ship's. The last bears it.
    is_chain = ending is Ending.NONZERO and all(one.command.place.sets_status for one in sources)
    kinds = {(one.command.program, one.outcome) for one in sources}
    if (crashed or is_chain) and len(sources) > 1 and kinds == {(sources[0].command.program, Outcome.UNKNOWN)}:
        sources[-1].chain = (" && " if is_chain else "; ").join(one.command.text for one in sources)
        sources = sources[-1:]
    for verdict in crashed or verdicts:
        command, has_code = verdict.command, verdict.outcome is Outcome.FAILED
        if verdict.mistake or command.program in QUIET:
            continue
        is_hidden = verdict.outcome is Outcome.UNKNOWN and ending is not Ending.KILLED and sources == [verdict]
        if is_hidden and not (crashed or is_chain) and shows_content(command.program, command.args):  # it may quote one
            is_hidden = error_text.has_error_line(command, output)
        if has_code or is_hidden:
            alone = all(one is verdict for one in sources)
            said = error_text.failure_message(command, output, is_only_source=alone, has_exit_code=has_code)
            is_anothers = said.partition(": ")[0] in {one.command.program for one in ran} - {command.program}
            verdict.message = "" if is_anothers else said


def _mark_never_started(verdicts: list[Verdict], ending: Ending, output: str) -> None:
    """Mark what the shell refused to start: a missing program, an unmatched glob or bad syntax."""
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


def _follow_dependencies(verdicts: list[Verdict]) -> None:
    """In `a && b && c` where `b` failed, `a` worked and `c` never ran."""
    stopped = {index for index, verdict in enumerate(verdicts) if verdict.outcome}
    for index in list(stopped):
        needs = verdicts[index].command.place.needs
        while needs is not None and not verdicts[needs].outcome:
            verdicts[needs].outcome = Outcome.OK
            needs = verdicts[needs].command.place.needs
    for index, verdict in enumerate(verdicts):
        if not verdict.outcome and verdict.command.place.needs in stopped:
            verdict.outcome = Outcome.NOT_RUN
            stopped.add(index)


def _seems_to_have_worked(command: Command, output: str) -> bool:
    """Whether its failure would have ended the line, or else the output shows none."""
    if command.place.conditional or command.program in (error_text.crashed_programs(output) or ()):
        return False
    if command.place.sets_status or command.wraps:
        return True
    if command.program in QUIET or command.program in TEXT_TOOLS:
        return not re.search(rf"(?m)(?:^|: |/){re.escape(command.program)}: ", output)
    opening = re.split("\nUsage:|\nTry '", output[:400])[0].strip()  # one sentence, such as "release not found"
    complains = re.fullmatch(r"[A-Za-z][^\t\n]* [^\t\n]*", opening) and error_text.may_show_failure(opening)
    return not (complains or error_text.shows_failed_check(output) or error_text.error_lines(output, command.program))
