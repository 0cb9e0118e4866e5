"""What is counted about one kind of trouble, such as one mistake or one error message."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lql.audit.diagnosis.error_text import mask_quotes
from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.misuse import Mistake
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern

Words = tuple[str, ...]

MIN_SESSIONS = 2  # what happened in one session only may be a coincidence
_MIN_ALIAS_SHARE = 0.25
_MAX_LINES = 200  # distinct lines kept of one mistake: replaying each takes milliseconds

_FLAG_NAME = re.compile(r"--?[A-Za-z][\w.-]{0,59}")
_KEYWORD = re.compile(r"(?!.*[\d-]\d)[A-Za-z][\w:-]{0,39}")


class Visit(NamedTuple):
    """A session, or its part on one side of the date that is compared."""

    session: str
    is_after: bool | None  # None without such a date, or for a call with no time


@dataclass(slots=True)
class Evidence:
    """The invocations that had one kind of trouble."""

    count: int = 0
    tokens: int = 0
    inferred: int = 0  # seen in the output only, with no exit code to confirm it
    worked_on_retry: int = 0
    worked_elsewhere: int = 0
    about_operand: int = 0
    example: str = ""  # the shortest line
    visits: set[Visit] = field(default_factory=set)
    commands: Counter[Words] = field(default_factory=Counter)  # by `Invocation.words`
    messages: set[str] = field(default_factory=set)  # two at most: enough to tell whether they differ
    lines: Counter[Words] = field(default_factory=Counter)  # the arguments, for a replay
    swaps: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # sessions by replacement
    sources: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # sessions by who taught it

    def add(self, invocation: Invocation, visit: Visit, tokens: int) -> None:
        self.count += 1
        self.tokens += tokens
        self.inferred += invocation.has_failed and invocation.outcome is not Outcome.FAILED
        self.worked_on_retry += invocation.worked_on_retry
        self.worked_elsewhere += invocation.worked_elsewhere
        self.about_operand += invocation.is_about_operand
        self.example = min(self.example or invocation.text, invocation.text, key=len)
        self.visits.add(visit)
        self.commands[invocation.words] += 1
        if invocation.message and len(self.messages) < 2:
            self.messages.add(invocation.message)
        if invocation.mistake and not invocation.needs_lookup:
            args = tuple(invocation.args)
            if args in self.lines or len(self.lines) < _MAX_LINES:
                self.lines[args] += 1
        if invocation.replacement and "$" not in invocation.replacement:
            self.swaps[invocation.replacement].add(visit.session)
        if invocation.taught_by:
            self.sources[invocation.taught_by].add(visit.session)

    def merge(self, other: "Evidence") -> None:
        self.count += other.count
        self.tokens += other.tokens
        self.inferred += other.inferred
        self.worked_on_retry += other.worked_on_retry
        self.worked_elsewhere += other.worked_elsewhere
        self.about_operand += other.about_operand
        self.example = min(self.example or other.example, other.example or self.example, key=len)
        self.visits |= other.visits
        self.commands += other.commands
        self.messages |= other.messages
        if len(self.lines) < _MAX_LINES:
            self.lines += Counter(dict(other.lines.most_common(_MAX_LINES - len(self.lines))))
        for mine, theirs in ((self.swaps, other.swaps), (self.sources, other.sources)):
            for name, sessions in theirs.items():
                mine[name] |= sessions

    @property
    def sessions(self) -> set[str]:
        return {visit.session for visit in self.visits}

    @property
    def commonest_swap(self) -> str:
        return max(sorted(self.swaps), key=lambda word: len(self.swaps[word]), default="")

    @property
    def replacement(self) -> str:
        """What agents corrected the word to, if enough sessions agree for that to be no coincidence."""
        agreeing = len(self.swaps.get(self.commonest_swap, ()))
        return self.commonest_swap if agreeing >= max(MIN_SESSIONS, len(self.sessions) * _MIN_ALIAS_SHARE) else ""


class MistakeKind(NamedTuple):
    """Mistakes that one change would mend.

    A refused path, number or pattern differs each time. Such a word is left out, and the message groups them instead.
    """

    mistake: Mistake
    message: str = ""

    @classmethod
    def of(cls, mistake: Mistake, message: str) -> "MistakeKind":
        if mistake.pattern is Pattern.INVENTED_FLAG:
            return cls(
                mistake if _FLAG_NAME.fullmatch(mistake.word) else replace(mistake, word=_flag_shape(mistake.word))
            )
        if mistake.word.startswith("$") and _KEYWORD.fullmatch(mistake.word.strip("${}")):
            return cls(replace(mistake, word=VARIABLE))
        is_name = {
            Pattern.INVENTED_VALUE: bool(mistake.flag and _KEYWORD.fullmatch(mistake.word)),
            Pattern.MISSING_OPERATION: bool(_KEYWORD.fullmatch(mistake.word)),
        }.get(mistake.pattern, bool(mistake.word))
        return cls(mistake) if is_name else cls(replace(mistake, word=""), mask_quotes(message))


# These stand for the word of a `MistakeKind`, where it is not a name that a tool could adopt.
VARIABLE = "$"
NUMBER_AS_FLAG = "-NUMBER"
DASHED_OPERAND = "-TEXT"


def _flag_shape(word: str) -> str:
    if word.lstrip("-").startswith("$"):
        return VARIABLE
    return NUMBER_AS_FLAG if word[1:].isdigit() else DASHED_OPERAND
