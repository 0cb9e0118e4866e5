"""Compare how often each finding occurred before and after a date, and say whether the difference could be chance.

The unit is the session. Calls within one are not independent: an agent that is stuck repeats itself. Like is
compared with like: only the commands that failed, and CI apart from people.
"""

import re
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from itertools import groupby
from math import comb
from typing import NamedTuple

from lql.audit.diagnosis.error_text import gist
from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import Evidence
from lql.audit.findings.proposals import Proposal
from lql.audit.findings.tally import Tally, Visit, Words
from lql.audit.shell.programs import is_flag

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
    late = {visit for visit in failed if visit.is_after}
    uses = {words: tally.visits_using(seen.cause.program, words) for words in seen.commands}
    uses = {words: {visit for visit in uses[words] if visit.is_ci is is_ci} for words in uses if uses[words] & failed}
    # A command that nobody runs any more has not been mended.
    uses = {words: visits for words, visits in uses.items() if {True, False} <= {v.is_after for v in visits}} or uses
    exposed = set().union(*uses.values())
    calls = [(visit, one) for visit, one in tally.compared[seen.cause.program] if visit.is_ci is is_ci]
    is_misuse = seen.cause.pattern is not Pattern.OTHER
    ending = seen.cause.gist.rpartition(" ")[2].lower()  # spares working out the gist of most lines
    said = ((line, one) for visit, one in calls if visit.is_after for line in one.last_lines if ending in line.lower())
    is_doubtful = not is_misuse and any(gist(line, one.program, one.args) == seen.cause.gist for line, one in said)
    known = {part for one in seen.invocations for part in one.parts}
    passed: set[Visit] = set()  # ran the line that used to fail, and saw it exit 0
    unclear: set[str] = set()  # sessions that may have met the failure unseen, and then worked round it
    for words in uses:
        own = [(visit, one) for visit, one in calls if one.words[: len(words)] == words or not one.words]
        unclear |= {visit.session for visit, one in own if not (one.has_passed or one.mistake)}
        needed = _needed(seen, words)
        alike = [(visit, one) for visit, one in own if needed and needed <= _parts(one)]
        # A flag that no failing call had, such as --yes, may be a way round the failure.
        same = [(visit, one) for visit, one in alike if is_misuse or not any(map(is_flag, {*one.parts} - known))]
        proof = {visit for visit, one in same if one.has_passed}
        since = [one for visit, one in alike if visit.is_after and (is_misuse or not one.mistake)]
        is_doubtful |= any(one.has_failed or one.is_beside_failure for one in since)
        is_doubtful |= bool(since) and not any(visit.is_after for visit in proof)
        passed |= proof
    # Where it has stopped, only a sure call shows so. Where it has not, leaving out the others would make it grow.
    sure = exposed if late else {v for v in exposed & {v for v, _ in calls} if v.session not in unclear}
    rates = _rates({visit for visit in exposed if not visit.is_after} | sure | late, failed)
    if not late:  # misuse also ends when agents stop typing it, but a failure ends only when its line works
        of_line = _rates((failed & exposed) | passed, failed)
        rates = min(rates, of_line, key=lambda pair: fisher_p_value(*pair)) if is_misuse else of_line
    last_seen = max((visit.day for visit in failed if visit.day), default=None)
    return Comparison(proposal, "ci" if is_ci else "local", *rates, last_seen, not late <= exposed, is_doubtful)


def _needed(seen: Evidence, words: Words) -> set[str]:
    """What makes a call of that command the line that failed. Empty if no word does, as when one was missing."""
    if (cause := seen.cause).pattern is Pattern.OTHER:
        own = [one for one in seen.invocations if one.words[: len(words)] == words]
        return set.intersection(*map(_parts, own or seen.invocations))
    is_typed = cause.has_name and cause.pattern is not Pattern.MISSING_REQUIRED
    return {cause.word, cause.flag} - {""} if is_typed else set()


def _parts(one: Invocation) -> set[str]:
    """With the shape of each: what `7d` and `30d` have in common, `12h` lacks."""
    return {form for part in (one.program, *one.parts) for form in (part, re.sub(r"\d+", "#", part))}


def _rates(visits: set[Visit], failed: set[Visit]) -> tuple[Rate, Rate]:
    sides = ({visit for visit in visits if visit.is_after is side} for side in (False, True))
    before, after = (Rate(len({v.session for v in side & failed}), len({v.session for v in side})) for side in sides)
    return before, after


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
