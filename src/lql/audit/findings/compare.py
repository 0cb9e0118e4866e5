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

from lql.audit.diagnosis.error_text import gist
from lql.audit.diagnosis.usage_text import mentions
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import Evidence
from lql.audit.findings.proposals import Proposal
from lql.audit.findings.tally import Tally, Visit

_SIGNIFICANCE = 0.05


class Trend(StrEnum):
    IMPROVED = "improved"
    STILL_FAILING = "still_failing"
    WORSE = "worse"
    COULD_BE_CHANCE = "could_be_chance"
    NO_DATA = "no_data"  # on one side of the date, the calls do not show how the command went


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
    has_new_command: bool  # which has no rate from before, so its failures cannot show growth
    is_doubtful: bool  # some later calls may have failed in this way unseen
    p_value: float = 1.0  # corrected for the number of findings that were compared

    @property
    def trend(self) -> Trend:
        before, after, is_significant = self.before.share, self.after.share, self.p_value < _SIGNIFICANCE
        if is_significant and (after or 0) > (before or 0) and not self.has_new_command:
            return Trend.WORSE
        if self.after.affected:
            return Trend.STILL_FAILING
        if before is None or after is None or self.is_doubtful:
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
    proven, is_doubtful = _since(seen, tally, is_ci)
    late = {visit for visit in failed if visit.is_after}
    # Where it has stopped, only a sure call shows so. Where it has not, leaving out the others would make it grow.
    since = {visit for visit in exposed if visit.is_after and (late or visit in proven)} | late
    before, after = _rate({visit for visit in exposed if visit.is_after is False}, failed), _rate(since, late)
    last_seen = max((visit.day for visit in failed if visit.day), default=None)
    return Comparison(proposal, "ci" if is_ci else "local", before, after, last_seen, not late <= exposed, is_doubtful)


def _since(seen: Evidence, tally: Tally, is_ci: bool) -> tuple[set[Visit], bool]:
    """The visits since the date that show how the command went, and whether others may hide this failure."""
    cause, proven, doubted, is_suspect, is_mended = seen.cause, set(), set(), False, False
    is_in_line = cause.has_name and cause.pattern is not Pattern.MISSING_REQUIRED
    for visit, one in tally.since[cause.program]:
        if visit.is_ci is not is_ci or (one.words and all(one.words[: len(each)] != each for each in seen.commands)):
            continue
        has_word = is_in_line and not one.is_help and mentions(" ".join(one.args), cause.word)
        endings = (gist(line, one.program, one.args) for line in one.last_lines)
        is_suspect |= has_word or (cause.pattern is Pattern.OTHER and cause.gist in endings)
        is_mended |= has_word and not (one.is_inferred or one.has_failed)
        # A hidden exit code, or a failure in other words, may be this very failure. What follows may be a workaround.
        if (one.is_inferred and not one.is_help) or (one.has_failed and not one.mistake):
            doubted.add(visit.session)
        elif not one.is_help:
            proven.add(visit)
    return {visit for visit in proven if visit.session not in doubted}, is_suspect and not is_mended


def _rate(visits: set[Visit], failed: set[Visit]) -> Rate:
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
