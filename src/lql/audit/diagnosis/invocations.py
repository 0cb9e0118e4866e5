"""Split a shell call into one record per program that it ran, each with its outcome and its share of the tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import dropwhile

from lql.audit.diagnosis.error_text import gist, plain_text
from lql.audit.diagnosis.misuse import Mistake, with_empty_value
from lql.audit.diagnosis.outcomes import judge
from lql.audit.diagnosis.teaching import find_source
from lql.audit.diagnosis.usage_text import find_usage
from lql.audit.diagnosis.verdict import Outcome, Verdict
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import ShellCall
from lql.audit.redact import fed_secrets, has_secret, only_shown, redact, redact_command, redact_line, without_echoes
from lql.audit.shell.commands import Command, find_commands
from lql.audit.shell.dev_builds import as_its_tool
from lql.audit.shell.programs import asks_for_help, leading_words, shows_content, subcommand
from lql.audit.tokens import estimate_tokens

_LONGEST_LINE, _MOST_COMMANDS, _LAST_CHARS = 4000, 200, 400
_TOO_LATE = re.compile("must come before|used after")
_USAGE_ERROR_CHARS = 1500  # of a shared output, taken for a usage error and the help that follows it


class Role(StrEnum):
    """What an invocation is to an earlier failure."""

    RETRY = "retry"
    HELP = "help"
    CORRECTION = "correction"


@dataclass  # without slots, so that the defaults need not be sent from a worker
class Invocation:
    """One run of one program."""

    program: str
    words: tuple[str, ...]  # the bare words that its arguments start with; some or all of them are the subcommand
    args: Sequence[str]  # these two are never redacted, and so never shown: show `text`
    typed: str
    outcome: Outcome
    command_tokens: int
    output_tokens: int

    # What its output showed.
    is_help: bool = False
    groups: tuple[tuple[str, ...], ...] = ()  # subcommands that its usage text shows to have subcommands
    is_inferred: bool = False  # no exit code confirms its outcome
    message: str = ""  # what it said was wrong
    gist: str = ""  # what every message of that failure shares
    last_lines: Sequence[str] = ()  # if no failure was seen in them; never redacted, and so never shown
    mistake: Mistake | None = None
    wrong_place: str = ""  # where the refused flag stood, if it may be right elsewhere
    taught_by: str = ""  # the source of the text that showed the mistake to the agent
    needs_lookup: bool = False  # the line alone cannot show whether it is still a mistake

    version: str = ""
    in_line: tuple[str, ...] = ()  # the whole line and each of its commands, never redacted: show `line`
    secret_line: str = ""  # the whole line, if that alone shows which of this command's words are secrets

    # If it follows a failure.
    role: Role | None = None
    follows_misuse: bool = False

    # If it failed: what came after.
    recovery_tokens: int = 0
    was_left: bool = False  # the agent went on to something else with this program
    corrected_by: str = ""  # the changed command that did the same thing
    replacement: str = ""  # the part of it that was new
    is_swap: bool = False  # that took the refused word's place, and nothing else changed
    worked_on_retry: bool = False
    was_operand: bool = False  # the refused flag was a text that starts with a dash
    worked_elsewhere: bool = False  # the refused flag was accepted at another place of the line

    @property
    def text(self) -> str:
        """Redacted on demand, since few commands are ever shown."""
        return redact_command(self.typed, self.secret_line)

    @property
    def line(self) -> str:
        """For a failure, the whole line that it was part of."""
        return redact_line(*self.in_line)

    @property
    def has_failed(self) -> bool:
        return bool(self.mistake or self.message) or self.outcome in (Outcome.FAILED, Outcome.MASKED)

    @property
    def pattern(self) -> Pattern | None:
        if self.mistake:
            return self.mistake.pattern
        return Pattern.OTHER if self.outcome in (Outcome.FAILED, Outcome.MASKED) else None

    @property
    def subcommand(self) -> str:
        """As far as this invocation alone can tell."""
        return subcommand(self.program, self.words, self.groups)

    def set_mistake(self, mistake: Mistake, call: ShellCall) -> None:
        if mistake.pattern is Pattern.INVENTED_FLAG and "invalid choice" in self.message:
            self.words = tuple(mistake.subcommand.split())  # the flag's value is no subcommand
        if mistake.pattern is not Pattern.MISSING_OPERATION:
            mistake = with_empty_value(replace(mistake, subcommand=self.subcommand), self.args, self.message)
        handed_on = [arg.partition("=")[0] for arg in dropwhile(lambda arg: arg != "--", self.args)]
        if mistake.pattern is Pattern.INVENTED_FLAG and _TOO_LATE.search(self.message):
            self.wrong_place = "after an operand"
        elif mistake.pattern is Pattern.INVENTED_FLAG and mistake.word in handed_on:
            self.wrong_place = "after --"
        self.mistake = mistake
        self.taught_by = "" if self.wrong_place else find_source(mistake, self.words, self.typed, call.instructions)

    def redact(self) -> None:
        """Make its text fit to show. Every output is built from what this leaves, and redacts nothing itself."""

        def shown(text: str) -> str:
            return text and redact(text, self.typed, self.corrected_by, self.secret_line)

        self.program, self.words = redact(self.program), tuple(map(redact, self.words))
        if not self.in_line:  # with no message and no mistake, it is in no finding
            return
        line = f"{self.line} {self.text}"
        is_secret = has_secret(" ".join(self.in_line), line)
        self.message = without_echoes(shown(self.message), line) if is_secret else shown(self.message)
        if mistake := self.mistake:
            word, flag, empty = map(shown, (mistake.word, mistake.flag, mistake.empty))
            word = only_shown(word, f"{line} {self.message}") if is_secret else word
            self.mistake = Mistake(self.program, shown(mistake.subcommand), mistake.pattern, word, flag, empty)
        self.replacement = shown(self.replacement)
        self.taught_by, self.corrected_by = redact(self.taught_by), redact_command(self.corrected_by)


def find_invocations(call: ShellCall) -> list[Invocation]:
    output = plain_text(call.output)
    commands = [as_its_tool(command, output) for command in find_commands(call.line)]
    verdicts = judge(commands, call.ending, output)
    invocations, secret_line = [], call.line if fed_secrets(call.line) else ""
    for verdict, share in zip(verdicts, _share_output(verdicts, output), strict=True):
        command, mistake = verdict.command, verdict.mistake
        invocation = _invocation(verdict, share, output)
        invocation.secret_line = secret_line
        if command.runner:
            invocations.append(_intermediary(command.runner, verdict))
        if mistake and mistake.program != command.program:  # a hook or an interpreter handed the words on
            invocations.append(_intermediary(command, verdict))
            invocation.program, invocation.words = mistake.program, tuple(mistake.subcommand.split())
        if mistake:
            invocation.set_mistake(mistake, call)
        if mistake or invocation.message:
            invocation.in_line = (call.line[:_LONGEST_LINE], *(each.text for each in commands[:_MOST_COMMANDS]))
        invocations.append(invocation)
    return invocations


def _share_output(verdicts: Sequence[Verdict], output: str) -> list[int]:
    """A usage error goes to its cause. The rest is split evenly among the commands that print most."""
    ran = [one for one in verdicts if one.outcome is not Outcome.NOT_RUN]
    refused = [one for one in ran if one.mistake]
    others = [one for one in ran if one.command.prints_to_screen and not one.mistake]
    shares = {}
    for one in refused if others else ():
        later = (other.error_start for other in refused if other.error_start > one.error_start)
        shares[one] = estimate_tokens(output[one.error_start : min([one.error_start + _USAGE_ERROR_CHARS, *later])])
    content = [one for one in others if shows_content(one.command.program, one.command.args)]
    sources = content or others or refused or ran[-1:]
    left = max(0, estimate_tokens(output) - sum(shares.values()))
    return [shares.get(one, left // len(sources) if one in sources else 0) for one in verdicts]


def _invocation(verdict: Verdict, share: int, output: str) -> Invocation:
    command, outcome = verdict.command, verdict.outcome or Outcome.UNKNOWN
    program, args = command.program, command.args
    command_tokens = 0 if command.wraps else estimate_tokens(command.text)
    one = Invocation(program, leading_words(program, args), args, command.text, outcome, command_tokens, share)
    if verdict.message:
        one.message, one.gist = verdict.message, gist(verdict.message, program, args)
    elif command.prints_to_screen:
        one.last_lines = output[-_LAST_CHARS:].splitlines()
    one.is_inferred = not (outcome is Outcome.FAILED or (outcome is Outcome.OK and command.place.sets_status))
    one.needs_lookup = bool(verdict.usage_error and verdict.usage_error.needs_lookup)
    one.is_help = not verdict.mistake and outcome is not Outcome.NOT_RUN and asks_for_help(program, args)
    if one.is_help or verdict.mistake or outcome is not Outcome.OK:
        usage = find_usage(command, output)
        one.groups = usage.groups if usage else ()
    return one


def _intermediary(command: Command, verdict: Verdict) -> Invocation:
    """A program that only passed its words to another, such as `go run`. The other bears the mistake and the cost."""
    outcome = Outcome.UNKNOWN if verdict.outcome in (None, Outcome.MASKED) else Outcome(verdict.outcome or "")
    words = leading_words(command.program, command.args)
    return Invocation(command.program, words, command.args, command.text, outcome, 0, 0)
