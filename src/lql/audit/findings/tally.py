"""Running sums over calls. Their size follows the number of distinct commands and errors, not the size of the logs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from functools import cached_property

from lql.audit.diagnosis.error_text import mask_quotes
from lql.audit.diagnosis.invocations import OUTPUT_BUDGET, Invocation, Role
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import DASHED_OPERAND, Evidence, MistakeKind, Visit, Words
from lql.audit.logs.calls import Ending
from lql.audit.scan import Call
from lql.audit.shell.programs import subcommand


@dataclass(slots=True)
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
        return (
            self.wasted_tokens + self.help_tokens + self.other_failure_tokens + self.output_tokens + self.unknown_tokens
        )

    def add(self, other: "Cost") -> None:
        for name in _COST_FIELDS:
            setattr(self, name, getattr(self, name) + getattr(other, name))


_COST_FIELDS = [one.name for one in fields(Cost)]


@dataclass(slots=True)
class OutputSums:
    calls: int = 0
    tokens: int = 0
    toon_saving: int = 0


class Tally:
    """The sums over some calls. With `compare`, each session is also noted as before or after that moment.

    Commands are counted by their leading words. Which of those are the subcommand is decided afterwards, from the
    usage texts of all the logs.
    """

    def __init__(self, calls: Iterable[Call], compare: datetime | None = None) -> None:
        self.compare = compare
        self.endings: Counter[Ending] = Counter()
        self.scripts = 0
        self.sessions: set[str] = set()
        self.outcomes: Counter[Outcome] = Counter()
        self.roles: Counter[Role] = Counter()
        self.costs: defaultdict[tuple[str, date | None], Cost] = defaultdict(Cost)  # by program and day
        self.failures: defaultdict[tuple[str, str], Evidence] = defaultdict(Evidence)  # by program and message
        self.help: defaultdict[str, Evidence] = defaultdict(Evidence)  # by program
        self._groups: defaultdict[str, set[Words]] = defaultdict(set)
        self._uses: defaultdict[tuple[str, Words], set[Visit]] = defaultdict(set)
        self._mistakes: defaultdict[tuple[MistakeKind, Words], Evidence] = defaultdict(Evidence)
        self._outputs: defaultdict[tuple[str, Words], OutputSums] = defaultdict(OutputSums)
        self._excess: defaultdict[tuple[str, Words], Evidence] = defaultdict(Evidence)
        for call in calls:
            self._add(call)

    def subcommand(self, program: str, words: Words) -> str:
        return subcommand(program, words, self._groups[program])

    def visits_using(self, program: str, subcommand: str) -> set[Visit]:
        """The sessions that ran this command, or any under it."""
        return self._uses_by_prefix.get((program, tuple(subcommand.split())), set())

    @cached_property
    def mistakes(self) -> dict[MistakeKind, Evidence]:
        merged: defaultdict[MistakeKind, Evidence] = defaultdict(Evidence)
        for ((mistake, message), words), seen in self._mistakes.items():
            if mistake.pattern is not Pattern.MISSING_OPERATION:
                mistake = replace(mistake, subcommand=self.subcommand(mistake.program, words))
            merged[MistakeKind(mistake, message)].merge(seen)
        return dict(merged)

    @cached_property
    def outputs(self) -> dict[tuple[str, str], OutputSums]:
        """Successful output, by program and subcommand."""
        merged: defaultdict[tuple[str, str], OutputSums] = defaultdict(OutputSums)
        for (program, words), sums in self._outputs.items():
            total = merged[program, self.subcommand(program, words)]
            total.calls += sums.calls
            total.tokens += sums.tokens
            total.toon_saving += sums.toon_saving
        return dict(merged)

    @cached_property
    def excess_output(self) -> dict[tuple[str, str], Evidence]:
        """Output beyond the budget that nobody asked for, by program and subcommand."""
        merged: defaultdict[tuple[str, str], Evidence] = defaultdict(Evidence)
        for (program, words), seen in self._excess.items():
            merged[program, self.subcommand(program, words)].merge(seen)
        return dict(merged)

    @cached_property
    def _uses_by_prefix(self) -> dict[tuple[str, Words], set[Visit]]:
        merged: defaultdict[tuple[str, Words], set[Visit]] = defaultdict(set)
        for (program, words), visits in self._uses.items():
            for length in range(len(words) + 1):
                merged[program, words[:length]] |= visits
        return merged

    def _add(self, call: Call) -> None:
        if call.is_script:
            self.scripts += 1
        else:
            self.endings[call.ending] += 1
        self.sessions.add(call.session)
        day = call.time.date() if call.time else None
        visit = Visit(call.session, call.time >= self.compare if call.time and self.compare else None)
        for one in call.invocations:
            self.outcomes[one.outcome] += 1
            if one.role:
                self.roles[one.role] += 1
            if one.groups:
                self._groups[one.program].update(one.groups)
            if one.outcome is not Outcome.NOT_RUN:
                self._uses[one.program, one.words].add(visit)
            _add_cost(self.costs[one.program, day], one)
            self._add_evidence(one, visit)

    def _add_evidence(self, one: Invocation, visit: Visit) -> None:
        tokens = one.command_tokens + one.output_tokens + one.recovery_tokens
        if one.mistake:
            mistake = replace(one.mistake, word=DASHED_OPERAND) if one.was_operand else one.mistake
            kind = MistakeKind(mistake) if one.was_operand else MistakeKind.of(mistake, one.message)
            self._mistakes[kind, one.words].add(one, visit, tokens)
        elif one.is_help:
            self.help[one.program].add(one, visit, tokens)
        elif one.message:
            self.failures[one.program, mask_quotes(one.message)].add(one, visit, tokens)
        elif one.outcome is Outcome.OK and one.output_tokens:
            sums = self._outputs[one.program, one.words]
            sums.calls += 1
            sums.tokens += one.output_tokens
            sums.toon_saving += one.toon_saving
            if one.is_verbose:
                self._excess[one.program, one.words].add(one, visit, one.output_tokens - OUTPUT_BUDGET)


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
