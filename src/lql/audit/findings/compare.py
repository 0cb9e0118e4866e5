"""Compare how often each finding occurred before and after a date, and say whether the difference could be chance.

The unit is the session. Calls within one are not independent: an agent that is stuck repeats itself. Like is
compared with like: only the commands that failed, and CI apart from people.
"""

from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from itertools import groupby
from math import comb
from typing import NamedTuple

from lql.audit.findings.proposals import Proposal
from lql.audit.findings.tally import Tally, Visit

_SIGNIFICANCE = 0.05


class Trend(StrEnum):
    IMPROVED = "improved"
    STILL_FAILING = "still_failing"
    WORSE = "worse"
    COULD_BE_CHANCE = "could_be_chance"
    NO_DATA = "no_data"  # on one side of the date, no call shows how the command went


class Rate(NamedTuple):
    affected: int
    sessions: int  # that ran the command

    @property
    def share(self) -> float | None:
        return self.affected / self.sessions if self.sessions else None

    def __str__(self) -> str:
        return f"{self.affected} of {self.sessions}" + (f" ({self.share:.0%})" if self.sessions else "")


class Comparison(NamedTuple):
    proposal: Proposal
    setting: str  # "ci" or "local"
    before: Rate
    after: Rate
    last_seen: date | None
    has_stopped: bool  # it has not occurred since the date, or so many clean sessions followed that it is over
    p_value: float = 1.0  # corrected for the number of findings that were compared

    @property
    def trend(self) -> Trend:
        before, after, is_significant = self.before.share, self.after.share, self.p_value < _SIGNIFICANCE
        if is_significant and (after or 0) > (before or 0):
            return Trend.WORSE
        if self.after.affected and not (self.has_stopped and is_significant):
            return Trend.STILL_FAILING
        if before is None or after is None:
            return Trend.NO_DATA
        return Trend.IMPROVED if is_significant else Trend.COULD_BE_CHANCE


def compare(proposals: Sequence[Proposal], tally: Tally) -> list[Comparison]:
    """A row for each finding in each setting where it occurred."""
    rows = [
        _comparison(proposal, is_ci, tally)
        for proposal in proposals
        for is_ci in sorted({failure.visit.is_ci for failure in proposal.evidence.failures})
    ]
    # The many weak findings must not drown a change in a strong one.
    return [row for _, alike in groupby(rows, lambda row: row.proposal.is_strong) for row in _corrected(list(alike))]


def _comparison(proposal: Proposal, is_ci: bool, tally: Tally) -> Comparison:
    seen = proposal.evidence
    failed = {failure.visit for failure in seen.failures if failure.visit.is_ci is is_ci}
    uses = [
        {visit for visit in tally.visits_using(seen.cause.program, words) if visit.is_ci is is_ci}
        for words in seen.commands
    ]
    uses = [visits for visits in uses if visits & failed]
    # A command that nobody runs any more has not been mended.
    exposed = set().union(*([visits for visits in uses if {True, False} <= {v.is_after for v in visits}] or uses))
    # A hidden exit code, or a failure in other words, may be this very failure, so it shows no fix.
    doubts = (tally.unsure_visits_using(seen.cause.program, words) for words in seen.commands)
    unsure = set().union(*doubts) - failed
    last_seen = max((visit.day for visit in failed if visit.day), default=None)
    clean = {visit for visit in exposed if last_seen and visit.day and visit.day > last_seen}
    until_then = _rate([visit for visit in exposed - clean if visit.is_after], failed)
    is_over = fisher_p_value(until_then, _rate([*clean - unsure], failed)) < _SIGNIFICANCE
    sides = {visit.is_after for visit in failed}
    has_stopped = True not in sides or (is_over and False in sides)
    counted = exposed - unsure if has_stopped else exposed  # without them, what still fails would seem to grow
    before, after = (_rate([v for v in counted if v.is_after is side], failed) for side in (False, True))
    return Comparison(proposal, "ci" if is_ci else "local", before, after, last_seen, has_stopped)


def _rate(visits: Sequence[Visit], failed: set[Visit]) -> Rate:
    return Rate(len({visit.session for visit in visits if visit in failed}), len({visit.session for visit in visits}))


def fisher_p_value(before: Rate, after: Rate) -> float:
    """Fisher's exact test, two-sided: the chance of a split at least this uneven if the rate had not changed."""
    affected = before.affected + after.affected
    ways = [comb(before.sessions, early) * comb(after.sessions, affected - early) for early in range(affected + 1)]
    return sum(one for one in ways if one <= ways[before.affected]) / sum(ways)


def _corrected(rows: list[Comparison]) -> list[Comparison]:
    """With p-values after Holm's correction: of twenty findings, one would otherwise seem to change by luck."""
    p_values, highest = [fisher_p_value(row.before, row.after) for row in rows], 0.0
    for rank, index in enumerate(sorted(range(len(rows)), key=p_values.__getitem__)):
        p_values[index] = highest = min(1.0, max(highest, p_values[index] * (len(rows) - rank)))
    return [row._replace(p_value=p_value) for row, p_value in zip(rows, p_values, strict=True)]
