"""Running sums over calls. Only the calls that failed are kept, unless a date is compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import Ending
from lql.audit.scan import Call
from lql.audit.shell.programs import subcommand

Words = tuple[str, ...]


class Visit(NamedTuple):
    """A session's use of a command on one day."""

    session: str
    is_ci: bool
    day: date | None
    is_after: bool | None  # the date that is compared; None without one, or for a call with no time


class Failure(NamedTuple):
    invocation: Invocation
    call: Call
    visit: Visit


@dataclass
class Cost:
    """What some invocations came to. No token is in two of these sums."""

    calls: int = 0
    misuse: int = 0
    misuse_tokens: int = 0  # refused commands and their errors
    retry_tokens: int = 0  # commands typed again after misuse, and help that was read because of it
    help_tokens: int = 0  # all other help that was read
    other_failure_tokens: int = 0  # crashes, failing tests, empty searches and the like, and running them again
    output_tokens: int = 0  # output of commands that worked
    unknown_tokens: int = 0  # output of commands whose outcome is unknown

    @property
    def wasted_tokens(self) -> int:
        return self.misuse_tokens + self.retry_tokens

    @property
    def all_tokens(self) -> int:
        return sum(amount for name, amount in vars(self).items() if name.endswith("_tokens"))

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(**{name: amount + getattr(other, name) for name, amount in vars(self).items()})


class Tally:
    """The sums over some calls. With `compare`, each session is also noted as before or after that moment.

    Commands are counted by their leading words. Which of those are the subcommand is decided afterwards, from the
    usage texts of all the logs.
    """

    def __init__(self, calls: Iterable[Call], compare: datetime | None = None) -> None:
        self.compare = compare
        self.endings: Counter[Ending] = Counter()
        self.scripts = self.failed_calls = 0
        self.sessions: set[str] = set()
        self.outcomes: Counter[Outcome] = Counter()
        self.costs: defaultdict[str, Cost] = defaultdict(Cost)  # by program
        self.days: set[date] = set()
        self.failures: list[Failure] = []
        self.excused: Counter[str] = Counter()  # the failed calls that are not among those, by the reason
        self.patterns: Counter[Pattern] = Counter()
        self.compared: defaultdict[str, list[tuple[Visit, Invocation]]] = defaultdict(list)  # by program
        self._groups: defaultdict[str, set[Words]] = defaultdict(set)
        self.uses: defaultdict[tuple[str, Words], set[Visit]] = defaultdict(set)  # by program and first words
        for call in calls:
            self._add(call)

    def subcommand(self, program: str, words: Words) -> str:
        return subcommand(program, words, self._groups[program])

    def _add(self, call: Call) -> None:
        self.scripts += call.is_script
        self.endings[call.ending] += not call.is_script
        self.sessions.add(call.session)
        day = call.time.date() if call.time else None
        visit = Visit(call.session, call.is_ci, day, call.time >= self.compare if call.time and self.compare else None)
        if day and call.invocations:
            self.days.add(day)
        for one in call.invocations:
            self.outcomes[one.outcome] += 1
            self.failed_calls += one.has_failed
            self._groups[one.program].update(one.groups)
            if one.outcome is not Outcome.NOT_RUN:
                for length in range(len(one.words) + 1):
                    self.uses[one.program, one.words[:length]].add(visit)
                if not one.is_help and (visit.is_after or (self.compare and one.has_passed)):
                    self.compared[one.program].append((visit, one))
            _add_cost(self.costs[one.program], one)
            self.patterns.update([one.mistake.pattern] if one.mistake else ())
            if one.has_failed and not one.mistake and (one.is_help or (one.excuse and not one.message)):
                self.excused["help" if one.is_help else one.excuse] += 1
            elif one.has_failed:
                self.failures += (Failure(each, call, visit) for each in one.each_mistake())


def _add_cost(cost: Cost, one: Invocation) -> None:
    command, output = one.command_tokens, one.output_tokens
    cost.calls += 1
    if one.mistake:
        cost.misuse += 1
        cost.misuse_tokens += command + output
    elif one.is_help and one.follows_misuse:
        cost.retry_tokens += command + output
    elif one.is_help:
        cost.help_tokens += command + output
    elif one.has_failed:
        cost.other_failure_tokens += command + output
    else:
        cost.retry_tokens += command if one.follows_misuse else 0
        cost.other_failure_tokens += command if one.role and not one.follows_misuse else 0
        cost.output_tokens += output if one.outcome is Outcome.OK else 0
        cost.unknown_tokens += output if one.outcome is Outcome.UNKNOWN else 0
