"""The findings of a scan, ranked and redacted, ready for any format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from lql.audit.diagnosis.invocations import Role
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.compare import Comparison, compare
from lql.audit.findings.proposals import Change, Proposal, command_name, propose
from lql.audit.findings.replay import Accepts, Replayed, replay
from lql.audit.findings.tally import Cost, Tally
from lql.audit.logs.calls import Ending
from lql.audit.redact import printable, redact, redact_word
from lql.audit.scan import Scan

_DAYS_IN_MONTH = 30


@dataclass(frozen=True, slots=True)
class Totals:
    """Counts of all that was read, whichever tool is reported on."""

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
    programs: dict[str, Cost]  # by sessions affected
    sessions_affected: Counter[str]  # by program
    months: dict[str, Cost]  # oldest first
    weeks: dict[str, Cost]  # by their Mondays, oldest first
    fixes: list[Proposal]
    trims: list[Proposal]
    compared_at: datetime | None
    comparisons: list[Comparison] | None  # one for each fix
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


def build_report(scan: Scan, tally: Tally, accepts: Accepts | None = None) -> Report:
    """Build the report from a scan and its tally. With `accepts`, the refused lines are replayed."""
    days = [day for _, day in tally.costs if day]
    programs = _costs_by(tally, lambda program, _: redact(program))
    patterns: dict[Pattern, int] = {pattern: 0 for pattern in Pattern if pattern is not Pattern.OTHER}
    for kind, seen in tally.mistakes.items():
        patterns[kind.mistake.pattern] += seen.count
    outputs = [
        Output(command_name(*command), output.calls, output.tokens, output.toon_saving)
        for command, output in tally.outputs.items()
    ]
    proposals = propose(tally)
    fixes = [proposal for proposal in proposals if proposal.change is not Change.TRIM]
    sessions_affected = _sessions_affected(tally, fixes)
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
        programs=_ranked(programs, sessions_affected),
        sessions_affected=sessions_affected,
        months=_costs_by(tally, lambda _, day: day.isoformat()[:7] if day else None),
        weeks=_costs_by(tally, lambda _, day: str(day - timedelta(day.weekday())) if day else None),
        fixes=fixes,
        trims=proposals[len(fixes) :],
        compared_at=tally.compare,
        comparisons=compare(fixes) if tally.compare else None,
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
                follows=one.role.value if one.role else None,
                tokens=one.command_tokens + one.output_tokens,
                command=redact(one.text),
            )


def _totals(scan: Scan, tally: Tally) -> Totals:
    endings, stats = tally.endings, scan.stats
    nonzero = endings[Ending.NONZERO] + endings[Ending.KILLED]
    return Totals(
        files=len(scan.logs),
        sessions=len(tally.sessions),
        shell_calls=endings.total(),
        nonzero_exit=nonzero,
        no_exit=endings.total() - nonzero - endings[Ending.ZERO],
        scripts=tally.scripts,
        duplicates=scan.duplicates,
        torn_lines=stats.torn_lines,
        unknown_records=stats.unknown_records,
        unreadable_files=len(stats.unreadable),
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


def _sessions_affected(tally: Tally, fixes: Sequence[Proposal]) -> Counter[str]:
    """For each program, the sessions that misused it or met one of its strongly recurring failures."""
    pairs = {
        (redact(kind.mistake.program), session) for kind, seen in tally.mistakes.items() for session in seen.sessions
    }
    failures = (fix for fix in fixes if fix.change is Change.FIX_FAILURE and fix.is_strong)
    pairs |= {(fix.program, visit.session) for fix in failures for visit in fix.affected}
    return Counter(program for program, _ in pairs)


def _ranked(programs: dict[str, Cost], sessions_affected: Counter[str]) -> dict[str, Cost]:
    """Most troublesome first, without those that cost nothing: `cd`, wrappers, and words that are no program."""

    def trouble(name: str) -> tuple[int, ...]:
        cost = programs[name]
        return (
            sessions_affected[name],
            cost.wasted_tokens + cost.help_tokens,
            cost.other_failure_tokens,
            cost.all_tokens,
        )

    return {name: programs[name] for name in sorted(programs, key=trouble, reverse=True) if programs[name].all_tokens}
