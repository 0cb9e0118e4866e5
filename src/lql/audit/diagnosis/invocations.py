"""Split a shell call into one record per program that it ran, each with its outcome and its share of the tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from lql.audit.diagnosis.error_text import mask_details, names_an_operand, plain_text
from lql.audit.diagnosis.misuse import Mistake
from lql.audit.diagnosis.outcomes import judge
from lql.audit.diagnosis.output_shares import Share, share_output
from lql.audit.diagnosis.teaching import find_source
from lql.audit.diagnosis.usage_text import find_usage
from lql.audit.diagnosis.verdict import Outcome, Verdict
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import ShellCall
from lql.audit.shell.commands import Command, find_commands
from lql.audit.shell.dev_builds import DevBuilds
from lql.audit.shell.programs import asks_for_help, leading_words, prints_what_was_asked, subcommand
from lql.audit.tokens import estimate_tokens, toon_saving

# Output beyond this, in one call, is what a proposal to trim counts as its cost.
OUTPUT_BUDGET = 1000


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
    args: Sequence[str]
    text: str
    outcome: Outcome
    command_tokens: int
    output_tokens: int

    # What its output showed.
    toon_saving: int = 0
    is_verbose: bool = False  # it printed much more than it was asked for
    is_help: bool = False
    groups: tuple[tuple[str, ...], ...] = ()  # subcommands that its usage text shows to have subcommands
    message: str = ""  # what it said was wrong, with paths, numbers and ids masked
    is_about_operand: bool = False  # that message names one of its operands
    mistake: Mistake | None = None
    taught_by: str = ""  # the source of the text that showed the mistake to the agent
    needs_lookup: bool = False  # the line alone cannot show whether it is still a mistake
    possible_mistakes: Sequence[Mistake] = ()  # until a later call confirms one

    # If it follows a failure.
    role: Role | None = None
    follows_misuse: bool = False

    # If it failed: what came after.
    recovery_tokens: int = 0
    corrected_by: str = ""  # the changed command that worked
    replacement: str = ""  # what that had in place of the refused word
    worked_on_retry: bool = False
    was_operand: bool = False  # the refused flag was a text that starts with a dash
    worked_elsewhere: bool = False  # the refused flag was accepted at another place of the line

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
        if mistake.pattern is not Pattern.MISSING_OPERATION:
            mistake = replace(mistake, subcommand=self.subcommand)
        self.mistake, self.taught_by = mistake, find_source(mistake, call.instructions)


def find_invocations(call: ShellCall, builds: DevBuilds) -> list[Invocation]:
    output = plain_text(call.output)
    commands = [builds.resolve(command, output) for command in find_commands(call.line)]
    verdicts = judge(commands, call.ending, output)
    invocations = []
    for verdict, share in zip(verdicts, share_output(verdicts, output), strict=True):
        command, mistake = verdict.command, verdict.mistake
        if command.runner:
            invocations.append(_intermediary(command.runner, verdict))
        if mistake and mistake.program != command.program:  # a hook or an interpreter handed the words on
            invocations.append(_intermediary(command, verdict))
            invocation = _invocation(verdict, share, output)
            invocation.program, invocation.words = mistake.program, tuple(mistake.subcommand.split())
        else:
            invocation = _invocation(verdict, share, output)
        if mistake:
            invocation.set_mistake(mistake, call)
        invocations.append(invocation)
    return invocations


def _invocation(verdict: Verdict, share: Share, output: str) -> Invocation:
    command, outcome = verdict.command, verdict.outcome or Outcome.UNKNOWN
    program, args = command.program, command.args
    command_tokens = 0 if command.wraps else estimate_tokens(command.text)
    one = Invocation(program, leading_words(program, args), args, command.text, outcome, command_tokens, share.tokens)
    if verdict.message:
        one.message = mask_details(verdict.message, program, args)
        one.is_about_operand = names_an_operand(verdict.message, program, args)
    if verdict.usage_error:
        one.needs_lookup = verdict.usage_error.needs_lookup
    if verdict.possible_mistakes:
        one.possible_mistakes = verdict.possible_mistakes
    one.is_help = not verdict.mistake and outcome is not Outcome.NOT_RUN and asks_for_help(program, args)
    if one.is_help or verdict.mistake or outcome is not Outcome.OK:
        usage = find_usage(command, output)
        one.groups = tuple(usage.groups) if usage else ()
    elif share.tokens and share.is_certain:
        one.toon_saving = toon_saving(output)
        one.is_verbose = share.tokens > OUTPUT_BUDGET and not prints_what_was_asked(program, args)
    return one


def _intermediary(command: Command, verdict: Verdict) -> Invocation:
    """A program that only passed its words to another, such as `go run`. The other bears the mistake and the cost."""
    outcome = Outcome.UNKNOWN if verdict.outcome in (None, Outcome.MASKED) else Outcome(verdict.outcome or "")
    words = leading_words(command.program, command.args)
    return Invocation(command.program, words, command.args, command.text, outcome, 0, 0)
