"""The findings of a scan, ranked and redacted, ready for any format."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from lql.audit.blame import Outcome
from lql.audit.invocations import Role
from lql.audit.proposals import Proposal, command_name, propose
from lql.audit.readers.ledger import Ending
from lql.audit.redact import printable, redact, redact_word
from lql.audit.replay import Accepts, Replayed, replay
from lql.audit.scan import Scan
from lql.audit.tally import Cost, Tally
from lql.audit.wording import Pattern

_DAYS_IN_MONTH = 30


@dataclass(frozen=True, slots=True)
class Totals:
    """Of all that was read, whichever tool is reported on."""

    files: int
    sessions: int
    shell_calls: int
    nonzero_exit: int
    no_exit: int
    scripts: int
    duplicates: int
    torn_lines: int
    unknown_records: int
    unreadable_files: int


@dataclass(frozen=True, slots=True)
class Output:
    command: str
    calls: int
    tokens: int
    toon_saves: int


@dataclass(frozen=True, slots=True)
class Report:
    tool: str | None
    first_day: date | None
    last_day: date | None
    totals: Totals
    outcomes: dict[Outcome, int]
    patterns: dict[Pattern, int]
    retries: int
    corrections: int
    cost: Cost
    programs: dict[str, Cost]  # most wasteful first
    months: dict[str, Cost]  # oldest first
    weeks: dict[str, Cost]  # by their Mondays, oldest first
    proposals: list[Proposal]
    outputs: list[Output]
    replayed: list[Replayed] | None

    @property
    def wasted_per_month(self) -> int:
        """Over the days that the logs span; less than a month is not scaled up."""
        days = (self.last_day - self.first_day).days + 1 if self.first_day and self.last_day else 0
        return round(self.cost.wasted_tokens * _DAYS_IN_MONTH / max(days, _DAYS_IN_MONTH))


class CallRow(NamedTuple):
    call_id: str
    time: str | None
    program: str
    outcome: str
    pattern: str | None
    word: str | None
    follows: str | None
    tokens: int
    command: str


def tally_calls(scan: Scan) -> Tally:
    tally = Tally()
    for call in scan:
        tally.add(call)
    return tally


def build_report(scan: Scan, tally: Tally, accepts: Accepts | None = None) -> Report:
    """`tally` is that of `scan`. With `accepts`, the refused lines are replayed."""
    days = [day for _, day in tally.costs if day]
    programs = _costs_by(tally, lambda program, _: redact(program))
    patterns: dict[Pattern, int] = {pattern: 0 for pattern in Pattern if pattern is not Pattern.OTHER}
    for mistake, seen in tally.mistakes.items():
        patterns[mistake.pattern] += seen.count
    outputs = [
        Output(command_name(*command), output.calls, output.tokens, output.toon_saving)
        for command, output in tally.outputs.items()
    ]
    return Report(
        tool=scan.tool,
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        totals=_totals(scan, tally),
        outcomes={outcome: tally.outcomes[outcome] for outcome in Outcome},
        patterns=patterns,
        retries=tally.roles[Role.RETRY],
        corrections=tally.roles[Role.CORRECTION],
        cost=_sum(programs.values()),
        programs=_ranked(programs),
        months=_costs_by(tally, lambda _, day: day.isoformat()[:7] if day else None),
        weeks=_costs_by(tally, lambda _, day: str(day - timedelta(day.weekday())) if day else None),
        proposals=propose(tally),
        outputs=sorted(outputs, key=lambda output: (-output.tokens, output.command)),
        replayed=replay(tally, accepts) if accepts else None,
    )


def call_rows(scan: Scan) -> Iterator[CallRow]:
    for call in scan:
        call_id, time = printable(call.id), call.time.isoformat(timespec="seconds") if call.time else None
        for one in call.invocations:
            yield CallRow(
                call_id=call_id,
                time=time,
                program=redact(one.program),
                outcome=one.outcome.value,
                pattern=one.pattern.value if one.pattern else None,
                word=redact_word(one.mistake.word, one.text) if one.mistake and one.mistake.word else None,
                follows=one.sequel.role.value if one.sequel else None,
                tokens=one.command_tokens + one.output_tokens,
                command=redact(one.text),
            )


def _totals(scan: Scan, tally: Tally) -> Totals:
    endings, reading = tally.endings, scan.reading
    nonzero = endings[Ending.NONZERO] + endings[Ending.KILLED]
    return Totals(
        files=len(scan.logs),
        sessions=len(tally.sessions),
        shell_calls=endings.total(),
        nonzero_exit=nonzero,
        no_exit=endings.total() - nonzero - endings[Ending.ZERO],
        scripts=tally.scripts,
        duplicates=scan.duplicates,
        torn_lines=reading.torn_lines,
        unknown_records=reading.unknown_records,
        unreadable_files=len(reading.unreadable),
    )


def _costs_by(tally: Tally, group_of: Callable[[str, date | None], str | None]) -> dict[str, Cost]:
    groups: defaultdict[str, Cost] = defaultdict(Cost)
    for (program, day), cost in tally.costs.items():
        if group := group_of(program, day):
            groups[group].add(cost)
    return dict(sorted(groups.items()))


def _sum(costs: Iterable[Cost]) -> Cost:
    total = Cost()
    for cost in costs:
        total.add(cost)
    return total


def _ranked(programs: dict[str, Cost]) -> dict[str, Cost]:
    """Without those that cost nothing: `cd`, wrappers, and words that the shell did not find."""

    def waste(name: str) -> tuple[int, int, int]:
        cost = programs[name]
        return cost.wasted_tokens, cost.other_failure_tokens, cost.all_tokens

    return {name: programs[name] for name in sorted(programs, key=waste, reverse=True) if programs[name].all_tokens}
