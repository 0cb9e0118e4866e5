"""Running sums over calls. Their size follows the number of distinct mistakes, not the size of the logs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from lql.audit.blame import Outcome
from lql.audit.invocations import Invocation, Role
from lql.audit.misuse import Mistake
from lql.audit.readers.ledger import Ending
from lql.audit.scan import Call

# Output beyond this, in one call, is what a proposal to trim counts as its cost.
OUTPUT_BUDGET = 1000
_MIN_ALIAS_SHARE = 0.25
_MAX_LINES = 200  # distinct lines kept of one mistake: replaying each takes milliseconds


@dataclass(slots=True)
class Cost:
    """What some invocations came to. No token is in two of these sums."""

    calls: int = 0
    misuse: int = 0
    misuse_tokens: int = 0  # refused commands and their errors
    retry_tokens: int = 0  # commands typed again after misuse, and help that was read
    other_failure_tokens: int = 0  # failing tests, empty searches and the like, and running them again
    output_tokens: int = 0  # output of commands that worked
    unknown_tokens: int = 0  # output of commands whose outcome is unknown

    @property
    def wasted_tokens(self) -> int:
        return self.misuse_tokens + self.retry_tokens

    @property
    def all_tokens(self) -> int:
        return self.wasted_tokens + self.other_failure_tokens + self.output_tokens + self.unknown_tokens

    def add(self, other: "Cost") -> None:
        self.calls += other.calls
        self.misuse += other.misuse
        self.misuse_tokens += other.misuse_tokens
        self.retry_tokens += other.retry_tokens
        self.other_failure_tokens += other.other_failure_tokens
        self.output_tokens += other.output_tokens
        self.unknown_tokens += other.unknown_tokens


@dataclass(slots=True)
class Evidence:
    """The case for one proposal."""

    count: int = 0
    tokens: int = 0
    sessions: set[str] = field(default_factory=set)
    example: str = ""

    def add(self, session: str, tokens: int, example: str) -> None:
        self.count += 1
        self.tokens += tokens
        self.sessions.add(session)
        if not self.example or len(example) < len(self.example):
            self.example = example


@dataclass(slots=True)
class MistakeTally(Evidence):
    inferred: int = 0  # seen in the output only, with no exit code to confirm it
    replacements: Counter[str] = field(default_factory=Counter)
    lines: Counter[tuple[str, ...]] = field(default_factory=Counter)  # the arguments, for a replay

    @property
    def replacement(self) -> str:
        """What agents most often corrected the word to, unless they did so seldom enough for it to be chance."""
        word = max(self.replacements, key=self.replacements.__getitem__, default="")
        return word if self.replacements[word] >= self.count * _MIN_ALIAS_SHARE else ""


@dataclass(slots=True)
class OutputTally:
    calls: int = 0
    tokens: int = 0
    toon_saving: int = 0
    excess: Evidence = field(default_factory=Evidence)


class Tally:
    def __init__(self) -> None:
        self.endings: Counter[Ending] = Counter()
        self.scripts = 0
        self.sessions: set[str] = set()
        self.outcomes: Counter[Outcome] = Counter()
        self.roles: Counter[Role] = Counter()
        self.costs: defaultdict[tuple[str, date | None], Cost] = defaultdict(Cost)  # by program and day
        self.mistakes: defaultdict[Mistake, MistakeTally] = defaultdict(MistakeTally)
        self.outputs: defaultdict[tuple[str, str], OutputTally] = defaultdict(OutputTally)  # by program and subcommand

    def add(self, call: Call) -> None:
        if call.is_script:
            self.scripts += 1
        else:
            self.endings[call.ending] += 1
        self.sessions.add(call.session)
        day = call.time.date() if call.time else None
        for invocation in call.invocations:
            self.outcomes[invocation.outcome] += 1
            if invocation.sequel:
                self.roles[invocation.sequel.role] += 1
            cost = self.costs[invocation.program, day]
            cost.calls += 1
            if invocation.mistake:
                self._add_misuse(invocation, invocation.mistake, call.session, cost)
            else:
                self._add_use(invocation, call.session, cost)

    def _add_misuse(self, invocation: Invocation, mistake: Mistake, session: str, cost: Cost) -> None:
        tokens = invocation.command_tokens + invocation.output_tokens
        cost.misuse += 1
        cost.misuse_tokens += tokens
        tally = self.mistakes[mistake]
        tally.add(session, tokens, invocation.text)
        tally.inferred += invocation.outcome is not Outcome.FAILED
        args = tuple(invocation.args)
        if not invocation.needs_lookup and (args in tally.lines or len(tally.lines) < _MAX_LINES):
            tally.lines[args] += 1

    def _add_use(self, invocation: Invocation, session: str, cost: Cost) -> None:
        sequel, command, output = invocation.sequel, invocation.command_tokens, invocation.output_tokens
        # The mistake is missing when it was made before the period that is being reported.
        if sequel and sequel.mistake and (cause := self.mistakes.get(sequel.mistake)):
            spent = command + output if sequel.role is Role.HELP else command
            cost.retry_tokens += spent
            cause.tokens += spent
            if sequel.replacement:
                cause.replacements[sequel.replacement] += 1
            if sequel.role is Role.HELP:
                return
        elif sequel or invocation.has_failed:
            cost.other_failure_tokens += command
        if invocation.has_failed:
            cost.other_failure_tokens += output
        elif invocation.outcome is Outcome.UNKNOWN:
            cost.unknown_tokens += output
        elif invocation.outcome is Outcome.OK and output:
            cost.output_tokens += output
            tally = self.outputs[invocation.program, invocation.subcommand]
            tally.calls += 1
            tally.tokens += output
            tally.toon_saving += invocation.toon_saving
            if output > OUTPUT_BUDGET:
                tally.excess.add(session, output - OUTPUT_BUDGET, invocation.text)
