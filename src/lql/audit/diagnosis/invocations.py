"""Split a shell call into one record per program that it ran, each with its outcome and its share of the tokens."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from itertools import dropwhile

from lql.audit.diagnosis import error_text
from lql.audit.diagnosis.error_text import crash_site, gist, plain_text
from lql.audit.diagnosis.misuse import Mistake, listed_flags, with_empty_value
from lql.audit.diagnosis.outcomes import judge
from lql.audit.diagnosis.teaching import find_source
from lql.audit.diagnosis.usage_text import find_usage
from lql.audit.diagnosis.verdict import Outcome, Verdict
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import ShellCall
from lql.audit.redact import hidden_words, redact, without_echoes, without_named, without_prose, without_words
from lql.audit.shell.commands import find_commands
from lql.audit.shell.dev_builds import as_its_tool
from lql.audit.shell.programs import TEXT_TOOLS, asks_for_help, leading_words, shows_content, subcommand
from lql.audit.tokens import estimate_tokens

_LONGEST_LINE, _LONGEST_MESSAGE, _MOST_COMMANDS = 4000, 199, 200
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
    said: str = ""  # the same, never redacted, and so never shown
    aside: str = ""  # if it has no message: an error line that is not counted against it
    printed: str = ""  # both ends of its line's output; never redacted, and so never shown
    gist: str = ""  # what every message of that failure shares
    site: str = ""  # the type and place of its crash
    may_have_failed: bool = False  # its line's output has any sign of failure, however faint
    excuse: str = ""  # why a failure with no message is not its own
    chain: str = ""  # the commands that the message may be from, if several; never redacted
    mistake: Mistake | None = None
    also_refused: Sequence[tuple[str, str]] = ()  # each further flag that the message lists, with what taught it
    is_copy: bool = False  # made for one of those
    wrong_place: str = ""  # where the refused flag stood, if it may be right elsewhere
    taught_by: str = ""  # the source of the text that showed the mistake to the agent
    needs_lookup: bool = False  # the line alone cannot show whether it is still a mistake

    version: str = ""
    folder: str = ""  # where it ran; never redacted, and so never shown
    uncut_line: str = ""  # kept only until the message is redacted
    context: tuple[str, ...] = ()  # the whole line, then whatever else shows what to hide; never shown

    # If it follows a failure.
    role: Role | None = None
    follows_misuse: bool = False

    # If it failed: what came after.
    recovery_tokens: int = 0
    worked: str = ""  # the changed command that did the same thing, and exited 0
    replacement: str = ""  # what took the refused word's place in a correction that changed nothing else
    worked_on_retry: bool = False
    was_operand: bool = False  # the refused flag was a text that starts with a dash
    worked_elsewhere: bool = False  # the refused flag was accepted at another place of the line

    @property
    def text(self) -> str:
        """Redacted on demand, since few commands are ever shown."""
        return self.for_report(self.typed)

    def for_tests(self, line: str) -> str:
        """With all that is no secret, so that it can be run again."""
        return redact(without_named(line), *self.context, program=self.program, keep_lines=True)

    def for_report(self, line: str) -> str:
        return self._shown(without_prose(line))

    @property
    def parts(self) -> list[str]:
        return [part for arg in self.args for part in re.split("[=,]", arg)]

    @property
    def has_passed(self) -> bool:
        return self.outcome is Outcome.OK and not self.is_inferred

    @property
    def has_failed(self) -> bool:
        return bool(self.mistake or self.message) or self.outcome in (Outcome.FAILED, Outcome.MASKED)

    @property
    def pattern(self) -> Pattern | None:
        other = Pattern.OTHER if self.outcome in (Outcome.FAILED, Outcome.MASKED) else None
        return self.mistake.pattern if self.mistake else other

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
        elif mistake.pattern is Pattern.INVENTED_FLAG and mistake.word in handed_on and self.program in self.typed:
            self.wrong_place = "after --"
        self.mistake = mistake
        self.taught_by = "" if self.wrong_place else find_source(mistake, self.words, self.typed, call.instructions)
        others = [replace(mistake, word=flag) for flag in listed_flags(mistake, self.args, self.message)]
        self.also_refused = [(one.word, find_source(one, self.words, self.typed, call.instructions)) for one in others]

    def each_mistake(self) -> Iterator["Invocation"]:
        """Itself, and a copy for each further flag that was refused. Cost and correction stay with the first."""
        yield replace(self, words=(), typed=self.chain) if self.chain else self
        for flag, source in self.also_refused:
            other = Invocation(self.program, self.words, self.args, self.typed, self.outcome, 0, 0, is_copy=True)
            other.mistake, other.taught_by = self.mistake and replace(self.mistake, word=flag), source
            yield replace(other, message=self.message, said=self.said, version=self.version, context=self.context)

    def redact(self) -> None:
        """Make its text fit to show. Every output is built from what this leaves, and redacts nothing itself."""
        # What ran is a program, whatever its name looks like.
        self.program = redact(self.program, program="" if self.outcome is Outcome.NOT_RUN else self.program)
        if not self.has_failed:  # it is in no finding
            self.words = tuple(map(redact, self.words))
            return
        line = f"{self.for_report(self.context[0])} {self.text}"
        hidden, self.uncut_line = hidden_words(self.uncut_line or self.context[0], line), ""
        shown = partial(self._shown, hidden=hidden)
        self.words = tuple(map(shown, self.words))
        self.message = without_echoes(shown(self.message), self.context[0], line)
        quoted = self.aside.rpartition(": ")[2]  # often a command line
        self.aside = without_echoes(shown(without_prose(redact(self.aside, quoted))), self.context[0], line)
        if mistake := self.mistake:
            word, flag, empty = shown(mistake.word), shown(mistake.flag), self._shown(mistake.empty)
            if self.program in TEXT_TOOLS or "expression" in self.message:  # a refused pattern is the finding itself
                word = redact(mistake.word, self.typed, *self.context, program=self.program)
            self.mistake = Mistake(self.program, shown(mistake.subcommand), mistake.pattern, word, flag, empty)
        self.replacement, self.worked = shown(self.replacement), shown(self.for_report(self.worked))
        self.taught_by = self._shown(self.taught_by)
        self.also_refused = [(shown(flag), self._shown(source)) for flag, source in self.also_refused]

    def _shown(self, text: str, hidden: Collection[str] = ()) -> str:
        return text and without_words(redact(text, self.typed, *self.context, program=self.program), hidden)


def find_invocations(call: ShellCall, background: Iterable[str] = ()) -> list[Invocation]:
    output = plain_text(call.output)
    commands = [as_its_tool(command, output) for command in find_commands(call.line)]
    verdicts = judge(commands, call.ending, output)
    invocations = []
    for verdict, share in zip(verdicts, _share_output(verdicts, output), strict=True):
        command, mistake = verdict.command, verdict.mistake
        invocation = _invocation(verdict, share, output)
        if mistake and mistake.program != command.program:  # a hook or an interpreter handed the words on
            own = Outcome.FAILED if verdict.outcome is Outcome.FAILED else Outcome.UNKNOWN
            host = Invocation(command.program, invocation.words, command.args, command.text, own, 0, 0)
            invocations.append(replace(host, excuse="other_code"))
            invocation.program, invocation.words = mistake.program, tuple(mistake.subcommand.split())
        if mistake:
            invocation.set_mistake(mistake, call)
        invocations.append(invocation)
    context = (_cut(call.line, _LONGEST_LINE), *(each.text for each in commands[:_MOST_COMMANDS]), *background)
    for invocation in invocations:
        invocation.context, invocation.uncut_line = context, call.line if invocation.has_failed else ""
        invocation.folder = call.folder
    return invocations


def _cut(text: str, length: int) -> str:
    """Between words, since half of a secret would not be known for one."""
    return text if len(text) < length else text[:length].rsplit(maxsplit=1)[0]


def _share_output(verdicts: Sequence[Verdict], output: str) -> list[int]:
    """A usage error goes to its cause. The rest is split evenly among the commands that print most."""
    ran = [one for one in verdicts if one.outcome is not Outcome.NOT_RUN]
    refused = [one for one in ran if one.mistake]
    others = [one for one in ran if one.command.prints_to_screen and not one.mistake]
    start = max(0, output.find(refused[0].message)) if refused and others else len(output)
    errors = estimate_tokens(output[start : start + _USAGE_ERROR_CHARS])
    shares = {one: errors // len(refused) for one in refused if others}
    content = [one for one in others if shows_content(one.command.program, one.command.args)]
    sources = content or others or refused or ran[-1:]
    left = max(0, estimate_tokens(output) - errors)
    return [shares.get(one, left // len(sources) if one in sources else 0) for one in verdicts]


def _invocation(verdict: Verdict, share: int, output: str) -> Invocation:
    command, outcome = verdict.command, verdict.outcome or Outcome.UNKNOWN
    program, args = command.program, command.args
    command_tokens = 0 if command.wraps else estimate_tokens(command.text)
    one = Invocation(program, leading_words(program, args), args, command.text, outcome, command_tokens, share)
    one.chain, one.printed = verdict.chain, error_text.edges(output)
    if verdict.message:
        one.message, one.gist = _cut(verdict.message, _LONGEST_MESSAGE), gist(verdict.message, program, args)
        one.said, one.site = one.message, crash_site(verdict.message, output)
    if one.has_failed or verdict.mistake:
        one.excuse = error_text.why_not_its_own(command, output)
    one.may_have_failed = one.has_failed or error_text.may_show_failure(output)
    one.is_inferred = not (outcome is Outcome.FAILED or (outcome is Outcome.OK and command.place.sets_status))
    one.needs_lookup = bool(verdict.usage_error and verdict.usage_error.needs_lookup)
    one.is_help = not verdict.mistake and outcome is not Outcome.NOT_RUN and asks_for_help(program, args)
    if one.is_help or verdict.mistake or outcome is not Outcome.OK:
        usage = find_usage(command, output)
        one.groups = usage.groups if usage else ()
    if outcome is Outcome.FAILED and not (verdict.message or verdict.mistake) and "usage:" in output[:200].lower():
        one.gist = "its usage text alone"
    elif outcome is Outcome.FAILED and not (verdict.message or verdict.mistake):
        one.aside = _cut("".join(error_text.error_lines(output)[-1:]), _LONGEST_MESSAGE)
    return one
