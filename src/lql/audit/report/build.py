"""The findings of a scan, ranked and ready for any format."""

from collections import Counter
from collections.abc import Container, Iterator

from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.compare import compare
from lql.audit.findings.evidence import Evidence
from lql.audit.findings.proposals import Proposal, propose, why_no_finding
from lql.audit.findings.replay import Accepts, replay
from lql.audit.findings.tally import Cost, Tally
from lql.audit.logs.calls import Ending
from lql.audit.scan import Scan
from lql.model.results import Row

_DAYS_IN_MONTH = 30
_FATES = ("strong", "weak", "dismissed", "one_session", "callers_value", "failed_check", "other_code", "help")


class Report:
    """What a scan and its tally show. With `accepts`, the refused lines are replayed."""

    def __init__(
        self, scan: Scan, tally: Tally, causes: list[Evidence], accepts: Accepts | None, dismissed: Container[str]
    ) -> None:
        self.tool, self.compared_at = scan.tool, tally.compare
        self.first_day, self.last_day = min(tally.days, default=None), max(tally.days, default=None)
        self.totals = _totals(scan, tally)
        self.outcomes = {outcome: tally.outcomes[outcome] for outcome in Outcome}
        self.patterns = {pattern: tally.patterns[pattern] for pattern in Pattern if pattern is not Pattern.OTHER}
        self.fixes = propose((seen for seen in causes if seen.id not in dismissed), tally)
        self.dismissed = [seen.id for seen in causes if seen.id in dismissed]
        self.failures = _fates(causes, self.fixes, tally)
        self.comparisons = compare(self.fixes, tally) if tally.compare else None
        self.replayed = replay(causes, accepts) if accepts else None
        self.cost = sum(tally.costs.values(), Cost())
        met = [failure for failure in tally.failures if failure.invocation.mistake]
        met += [failure for fix in self.fixes if fix.is_strong for failure in fix.evidence.failures]
        self.sessions_affected = Counter(name for name, _ in {(one.program, visit.session) for one, _, visit in met})
        # Those that cost nothing are `cd`, wrappers, and words that are no program.
        programs = [item for item in sorted(tally.costs.items()) if item[1].all_tokens]
        programs.sort(key=lambda item: (-self.sessions_affected[item[0]], -item[1].wasted_tokens, -item[1].all_tokens))
        self.programs = dict(programs)

    @property
    def wasted_per_month(self) -> int:
        """Over the days that the logs span; less than a month is not scaled up."""
        days = (self.last_day - self.first_day).days + 1 if self.first_day and self.last_day else 0
        return round(self.cost.wasted_tokens * _DAYS_IN_MONTH / max(days, _DAYS_IN_MONTH))


def _fates(causes: list[Evidence], fixes: list[Proposal], tally: Tally) -> dict[str, int]:
    """Where each failed call went. One with several refused flags counts for the first."""
    shown = {fix.evidence.cause: "strong" if fix.is_strong else "weak" for fix in fixes}
    counts = dict.fromkeys(_FATES, 0) | tally.excused
    for seen in causes:
        fate = shown.get(seen.cause) or why_no_finding(seen) or "dismissed"
        counts[fate] += sum(not one.is_copy for one in seen.invocations)
    return {"total": tally.failed_calls, **counts}


def call_rows(scan: Scan) -> Iterator[Row]:
    for call in scan:
        for one in call.invocations:
            yield {
                "call_id": call.id,
                "time": call.time.isoformat(timespec="seconds") if call.time else None,
                "program": one.program,
                "outcome": one.outcome.value,
                "pattern": one.pattern.value if one.pattern else None,
                "word": one.mistake.word or None if one.mistake else None,
                "follows": one.role.value if one.role else None,
                "tokens": one.command_tokens + one.output_tokens,
                "command": one.text,
            }


def _totals(scan: Scan, tally: Tally) -> dict[str, int]:
    """Counts of all that was read, whichever tool is reported on."""
    endings, stats = tally.endings, scan.stats
    nonzero = endings[Ending.NONZERO] + endings[Ending.KILLED]
    return {
        "files": len(scan.logs),
        "sessions": len(tally.sessions),
        "shell_calls": endings.total(),
        "nonzero_exit": nonzero,
        "no_exit": endings.total() - nonzero - endings[Ending.ZERO],
        "scripts": tally.scripts,
        "duplicates": scan.duplicates,
        "torn_lines": stats.torn_lines,
        "unknown_records": stats.unknown_records,
        "unreadable_files": len(stats.unreadable),
    }
