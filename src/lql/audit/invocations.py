"""Split a shell call into one record per program that it ran, each with its share of the tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from lql.audit.blame import Outcome, Verdict, judge
from lql.audit.complaints import plain
from lql.audit.misuse import Mistake
from lql.audit.readers.ledger import Ending, ShellCall
from lql.audit.shell.commands import find_commands
from lql.audit.shell.programs import QUIET, subcommand
from lql.audit.tokens import estimate_tokens, toon_saving
from lql.audit.wording import Pattern

# How much of a shared output is taken for a usage error and the help that follows it.
_SHARED_ERROR_CHARS = 1500


class Role(StrEnum):
    """What an invocation is to an earlier failure."""

    RETRY = "retry"
    HELP = "help"
    CORRECTION = "correction"


@dataclass(frozen=True, slots=True)
class Sequel:
    role: Role
    mistake: Mistake | None  # None after a failure that was no misuse
    replacement: str = ""  # what a correction put in place of the offending word


@dataclass  # without slots, which make it slow to send from a worker
class Invocation:
    program: str
    subcommand: str
    args: Sequence[str]
    text: str
    outcome: Outcome
    command_tokens: int
    output_tokens: int = 0
    toon_saving: int = 0
    mistake: Mistake | None = None
    needs_lookup: bool = False  # the line alone cannot show whether it is still a mistake
    sequel: Sequel | None = None

    @property
    def has_failed(self) -> bool:
        return self.mistake is not None or self.outcome is Outcome.FAILED

    @property
    def pattern(self) -> Pattern | None:
        return self.mistake.pattern if self.mistake else Pattern.OTHER if self.has_failed else None


def find_invocations(call: ShellCall) -> list[Invocation]:
    output = plain(call.output)
    verdicts = judge(find_commands(call.line), call.ending, output)
    shares = _share_output(verdicts, output, call.ending)
    invocations, all_tokens = [], sum(shares)
    for verdict, tokens in zip(verdicts, shares, strict=True):
        command, mistake = verdict.command, verdict.mistake
        invocation = Invocation(
            command.program,
            subcommand(command.program, command.args),
            command.args,
            command.text,
            verdict.outcome or Outcome.UNKNOWN,
            0 if command.wraps else estimate_tokens(command.text),
            tokens,
            mistake=mistake,
            needs_lookup=bool(verdict.complaint and verdict.complaint.needs_lookup),
        )
        if tokens and tokens == all_tokens and not invocation.has_failed:
            invocation.toon_saving = toon_saving(output)
        if mistake and mistake.program != command.program:
            invocations += _handed_on(invocation, mistake)
        else:
            invocations.append(invocation)
    return invocations


def _handed_on(typed: Invocation, mistake: Mistake) -> list[Invocation]:
    """The misuse and its cost go to the program that refused the words, not to the one that was typed."""
    outcome = Outcome.FAILED if typed.outcome is Outcome.FAILED else Outcome.UNKNOWN
    return [
        replace(typed, outcome=outcome, mistake=None, command_tokens=0, output_tokens=0),
        replace(typed, program=mistake.program, subcommand=mistake.subcommand),
    ]


def _share_output(verdicts: Sequence[Verdict], output: str, ending: Ending) -> list[int]:
    """A usage error goes to its cause. The rest is split evenly among the commands that feed the screen."""
    shares = [0] * len(verdicts)
    if ending is Ending.REFUSED:
        return shares
    tokens = estimate_tokens(output)
    if len(verdicts) == 1 and verdicts[0].outcome is not Outcome.NOT_RUN:
        return [tokens]
    ran = [index for index, verdict in enumerate(verdicts) if verdict.outcome is not Outcome.NOT_RUN]
    sources = [index for index in ran if _feeds_screen(verdicts[index])] or ran[-1:]
    errors = {index: verdict.complaint.start for index, verdict in enumerate(verdicts) if verdict.complaint}
    if others := [index for index in sources if index not in errors]:
        for index, start in errors.items():
            end = min([start + _SHARED_ERROR_CHARS, *(later for later in errors.values() if later > start)])
            shares[index] = estimate_tokens(output[start:end])
        tokens = max(0, tokens - sum(shares))
    takers = others or list(errors)
    for index in takers:
        shares[index] = tokens // len(takers)
    return shares


def _feeds_screen(verdict: Verdict) -> bool:
    command = verdict.command
    return not (command.wraps or command.place.filters or command.place.redirected or command.program in QUIET)
