"""Group the failures by their cause, and count what each group shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.meaning import means_alike
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.tally import Failure, Tally, Words
from lql.audit.logs.instructions import PROMPT
from lql.audit.shell.programs import TASK_RUNNERS, is_flag

MIN_SESSIONS = 2  # what happened in one session only may be a coincidence
LARGE_SHARE = 0.25

# These stand for the word of a `Cause`, where it is not a name that a tool could adopt.
VARIABLE = "$"
NUMBER_AS_FLAG = "-NUMBER"
DASHED_OPERAND = "-TEXT"

_FLAG_NAME = re.compile(r"--?[A-Za-z][\w.-]{0,59}")
_KEYWORD = re.compile(r"(?!.*(?:-\d|\d{4}))[A-Za-z][\w:-]{0,39}")


class Cause(NamedTuple):
    """What the failures that one change would mend have in common. A flag is one cause on every subcommand."""

    program: str
    pattern: Pattern
    word: str = ""
    flag: str = ""
    subcommand: str = ""
    gist: str = ""  # of the message, where the word differs each time or there is none

    @property
    def has_name(self) -> bool:
        return self.word not in ("", VARIABLE, NUMBER_AS_FLAG, DASHED_OPERAND)


@dataclass(frozen=True)
class Evidence:
    """The failures of one cause."""

    cause: Cause
    failures: list[Failure]
    commands: Counter[Words]  # how often each command failed

    @cached_property
    def invocations(self) -> list[Invocation]:
        return [failure.invocation for failure in self.failures]

    @cached_property
    def id(self) -> str:
        """The same in every report, since it follows from the cause alone."""
        return "f" + sha256("\n".join(self.cause).encode(errors="replace")).hexdigest()[:6]

    @cached_property
    def days(self) -> list[str]:
        return sorted({str(failure.visit.day) for failure in self.failures if failure.visit.day})

    @property
    def versions(self) -> list[str]:
        found = {one.version for one in self.invocations if one.version}
        return sorted(found, key=lambda version: [int(number) for number in re.findall(r"\d+", version)])

    @property
    def ci_sessions(self) -> int:
        return len({failure.visit.session for failure in self.failures if failure.visit.is_ci})

    @cached_property
    def sessions(self) -> set[str]:
        return {failure.visit.session for failure in self.failures}

    @property
    def tokens(self) -> int:
        return sum(one.command_tokens + one.output_tokens + one.recovery_tokens for one in self.invocations)

    @cached_property
    def example(self) -> Invocation:
        """The shortest line among those with the commonest message, and with the correction that is proposed."""
        fitting = [one for one in self.invocations if one.replacement == self.replacement] or self.invocations
        message = commonest(one.message for one in fitting)
        return min(fitting, key=lambda one: (one.message != message, len(one.typed), one.typed))

    @cached_property
    def empty(self) -> str:
        """What stood in place of a missing value, if most lines did not leave it out. A variable says most."""
        empties = [one.mistake.empty for one in self.invocations if one.mistake and one.mistake.empty]
        named = commonest(empty for empty in empties if empty.startswith("$"))
        return named or commonest(empties) if 2 * len(empties) >= len(self.failures) else ""

    @cached_property
    def sources(self) -> list[str]:
        """The texts that taught it, if they did so in enough of the sessions. A prompt comes last."""
        taught = self._sessions_by(lambda one: one.taught_by)
        is_taught = len(set().union(*taught.values())) >= LARGE_SHARE * len(self.sessions)
        return sorted(taught, key=lambda source: (source == PROMPT, -len(taught[source]), source)) if is_taught else []

    @cached_property
    def replacement(self) -> str:
        """What agents put in the refused word's place, if enough sessions agree for that to be no coincidence."""
        changes = self._sessions_by(lambda one: "" if "$" in one.replacement else one.replacement)
        best = max(sorted(changes), key=lambda change: len(changes[change]), default="")
        return best if len(changes.get(best, ())) >= max(MIN_SESSIONS, len(self.sessions) * LARGE_SHARE) else ""

    @property
    def is_alias(self) -> bool:
        """Whether the swap means the same. An unlike word may be only what agents settled for."""
        is_name = self.cause.pattern in (Pattern.INVENTED_FLAG, Pattern.MISSING_OPERATION)
        return is_name and bool(self.replacement) and means_alike(self.cause.word, self.replacement)

    @property
    def is_misplaced(self) -> bool:
        return self.mostly(lambda one: one.worked_elsewhere or one.was_operand)

    def mostly(self, holds: Callable[[Invocation], object]) -> bool:
        return 2 * sum(bool(holds(one)) for one in self.invocations) > len(self.failures)

    def _sessions_by(self, text_of: Callable[[Invocation], str]) -> dict[str, set[str]]:
        sessions = defaultdict(set)
        for failure in self.failures:
            if text := text_of(failure.invocation):
                sessions[text].add(failure.visit.session)
        return dict(sessions)


def group_by_cause(tally: Tally) -> list[Evidence]:
    causes = [(_cause(failure.invocation, tally), failure) for failure in tally.failures]
    # A message that could be tied to a word or a place in some calls has that cause in that command's others.
    explained = {
        (cause.program, one.subcommand, one.gist): cause
        for cause, (one, _, _) in causes
        if one.gist and (one.site if not one.mistake else cause.pattern is Pattern.MISSING_REQUIRED and cause.word)
    }
    groups: defaultdict[Cause, list[Failure]] = defaultdict(list)
    for cause, failure in causes:
        groups[explained.get((cause.program, failure.invocation.subcommand, cause.gist), cause)].append(failure)
    return [Evidence(*group, _commands(*group, tally)) for group in groups.items()]


def commonest(texts: Iterable[str]) -> str:
    counts = Counter(filter(None, texts))
    return max(sorted(counts), key=counts.__getitem__, default="")


def _cause(one: Invocation, tally: Tally) -> Cause:
    if not one.mistake:
        unexplained = "" if one.message else tally.subcommand(one.program, one.words)
        return Cause(one.program, Pattern.OTHER, subcommand=unexplained, gist=one.site or one.gist)
    pattern, word, flag = one.mistake.pattern, one.mistake.word, one.mistake.flag
    if word.lstrip("-").startswith("$"):
        return Cause(one.program, pattern, VARIABLE)
    is_text = one.was_operand and one.program not in TASK_RUNNERS  # a runner hands a flag on to its task
    if pattern is Pattern.INVENTED_FLAG and (is_text or not _FLAG_NAME.fullmatch(word)):
        return Cause(one.program, pattern, NUMBER_AS_FLAG if word[1:].isdigit() else DASHED_OPERAND)
    if one.wrong_place:
        return Cause(one.program, pattern, word, gist=one.wrong_place)
    if pattern is Pattern.MISSING_OPERATION and _KEYWORD.fullmatch(word):
        return Cause(one.program, pattern, word, subcommand=one.mistake.subcommand)
    subcommand = tally.subcommand(one.program, one.words)
    if pattern is Pattern.INVENTED_VALUE and flag and _KEYWORD.fullmatch(word):
        return Cause(one.program, pattern, word, flag)
    if is_flag(word) and pattern is not Pattern.INVENTED_VALUE:  # a letter means something else to each subcommand
        return Cause(one.program, pattern, word, flag, subcommand if len(word) == len("-x") else "")
    return Cause(one.program, pattern, flag=flag, subcommand=subcommand, gist=one.gist)


def _commands(cause: Cause, failures: list[Failure], tally: Tally) -> Counter[Words]:
    if cause.pattern is Pattern.MISSING_OPERATION:
        return Counter([tuple(cause.subcommand.split())])
    lines = [failure.invocation.words for failure in failures if not failure.invocation.chain] or [()]
    return Counter(tuple(tally.subcommand(cause.program, words).split()) for words in lines)
