"""Compare how often each finding occurred before and after a date, and say whether the difference could be chance.

The unit is the session. Calls within one are not independent: an agent that is stuck repeats itself.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from math import exp, lgamma
from typing import NamedTuple

from lql.audit.findings.evidence import Visit
from lql.audit.findings.proposals import Proposal

_SIGNIFICANCE = 0.05


class Trend(StrEnum):
    IMPROVED = "improved"
    WORSE = "worse"
    COULD_BE_CHANCE = "could_be_chance"
    NO_DATA = "no_data"  # nobody ran the command on one side of the date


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
    before: Rate
    after: Rate
    p_value: float  # corrected for the number of findings that were compared
    trend: Trend


def compare(proposals: Sequence[Proposal]) -> list[Comparison]:
    rates = [(_rate(one, is_after=False), _rate(one, is_after=True)) for one in proposals]
    corrected = _holm([fisher_p_value(*pair) for pair in rates], [_could_be_significant(*pair) for pair in rates])
    return [
        Comparison(proposal, before, after, p_value, _trend(before, after, p_value))
        for proposal, (before, after), p_value in zip(proposals, rates, corrected, strict=True)
    ]


def fisher_p_value(before: Rate, after: Rate) -> float:
    """Fisher's exact test, two-sided: the chance of a split at least this uneven if the rate had not changed."""
    affected, sessions = before.affected + after.affected, before.sessions + after.sessions

    def chance(earlier: int) -> float:
        ways = _log_choose(before.sessions, earlier) + _log_choose(after.sessions, affected - earlier)
        return exp(ways - _log_choose(sessions, affected))

    observed = chance(before.affected) * (1 + 1e-7)  # so that rounding does not lose an equally likely split
    splits = range(max(0, affected - after.sessions), min(affected, before.sessions) + 1)
    return min(1.0, sum(one for one in map(chance, splits) if one <= observed))


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def _could_be_significant(before: Rate, after: Rate) -> bool:
    """Whether even the most uneven split of so few sessions could be told from chance."""
    affected = before.affected + after.affected
    extremes = (min(affected, before.sessions), max(0, affected - after.sessions))
    splits = ((Rate(earlier, before.sessions), Rate(affected - earlier, after.sessions)) for earlier in extremes)
    return any(fisher_p_value(*split) < _SIGNIFICANCE for split in splits)


def _holm(p_values: Sequence[float], is_testable: Sequence[bool]) -> list[float]:
    """Holm's correction: of twenty findings, one would otherwise seem to change by luck."""
    corrected, highest = list(p_values), 0.0
    tested = sorted((index for index, flag in enumerate(is_testable) if flag), key=p_values.__getitem__)
    for rank, index in enumerate(tested):
        corrected[index] = highest = min(1.0, max(highest, p_values[index] * (len(tested) - rank)))
    return corrected


def _rate(proposal: Proposal, *, is_after: bool) -> Rate:
    def count(visits: Iterable[Visit]) -> int:
        return sum(visit.is_after is is_after for visit in visits)

    return Rate(count(proposal.affected), count(proposal.exposed))


def _trend(before: Rate, after: Rate, p_value: float) -> Trend:
    if before.share is None or after.share is None:
        return Trend.NO_DATA
    if p_value >= _SIGNIFICANCE:
        return Trend.COULD_BE_CHANCE
    return Trend.IMPROVED if after.share < before.share else Trend.WORSE
