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

from lql.audit.diagnosis.error_text import failure_lines, gist
from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import Evidence
from lql.audit.findings.proposals import Proposal
from lql.audit.findings.tally import Tally, Visit, Words

_SIGNIFICANCE = 0.05


class Trend(StrEnum):
    WORSE = "worse"
    IMPROVED = "improved"
    NOT_TRIED_AGAIN = "not_tried_again"  # agents stopped making the call, which says nothing about the tool
    STILL_FAILING = "still_failing"
    COULD_BE_CHANCE = "could_be_chance"
    NO_DATA = "no_data"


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
    reason: str  # why there is no data
    is_proven: bool  # a line that had failed has exited 0 since
    p_value: float = 1.0  # corrected for the number of findings that were compared

    @property
    def trend(self) -> Trend:
        before, after, is_significant = self.before.share, self.after.share, self.p_value < _SIGNIFICANCE
        if is_significant and (after or 0) > (before or 0) and not self.has_new_command:
            return Trend.WORSE
        if self.after.affected:
            return Trend.STILL_FAILING
        if self.reason:
            return Trend.NO_DATA
        stopped = Trend.IMPROVED if self.is_proven else Trend.NOT_TRIED_AGAIN
        return stopped if is_significant else Trend.COULD_BE_CHANCE


def compare(proposals: Sequence[Proposal], tally: Tally) -> list[Comparison]:
    """A row for each finding in each setting where it occurred, in the order of `Trend`."""
    rows = [
        _comparison(proposal, is_ci, tally)
        for proposal in proposals
        for is_ci in sorted({failure.visit.is_ci for failure in proposal.evidence.failures})
    ]
    # The many weak findings must not drown a change in a strong one.
    rows = [row for _, alike in groupby(rows, lambda row: row.proposal.is_strong) for row in _corrected(list(alike))]
    return sorted(rows, key=lambda row: (list(Trend).index(row.trend), row.setting == "ci"))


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
    own = [(visit, one) for visit, one in calls if not one.words or any(one.words[: len(it)] == it for it in uses)]
    # These sessions may have met the failure unseen, and then worked round it.
    unclear = {visit.session for visit, one in own if not (one.mistake or (one.has_passed and "$" not in one.typed))}
    fine = {form for visit, one in own if one.has_passed and not visit.is_after for form in _forms(one, seen)}
    lines = {form for one in seen.invocations for form in _forms(one, seen) if form[0] == "line" or form not in fine}
    same = [(visit, one) for visit, one in own if not lines.isdisjoint(_forms(one, seen))]
    is_proven = any(visit.is_after and one.has_passed for visit, one in same)
    # Where it has stopped, only a sure call shows so. Where it has not, leaving out the others would make it grow.
    sure = exposed if late else {v for v in exposed & {v for v, _ in calls} if v.session not in unclear}
    rates = _rates({visit for visit in exposed if not visit.is_after} | sure | late, failed)
    if is_proven and not late:  # one exit 0 shows that a word is accepted, but another failure may come and go
        of_line = _rates((failed & exposed) | {visit for visit, one in same if one.has_passed}, failed)
        is_misuse = seen.cause.pattern is not Pattern.OTHER
        rates = min(rates, of_line, key=lambda pair: fisher_p_value(*pair)) if is_misuse else of_line
    reason = "" if late else _doubt(seen, *([one for visit, one in some if visit.is_after] for some in (calls, same)))
    reason = reason or ("" if late or rates[1].sessions else "no later call of the command shows how it went")
    last_seen = max((visit.day for visit in failed if visit.day), default=None)
    return Comparison(proposal, "ci" if is_ci else "local", *rates, last_seen, not late <= exposed, reason, is_proven)


def _doubt(seen: Evidence, later: list[Invocation], same: list[Invocation]) -> str:
    gists = {one.gist for one in seen.invocations if not one.mistake}
    ends = {one.rpartition(" ")[2].lower() for one in gists}  # spare working out the gist of most lines
    said = ((line, one) for one in later for line in (one.said, *one.last_lines) if any(map(line.lower().count, ends)))
    if any(gist(line, one.program, one.args) in gists for line, one in said):
        return "a later output has the message"
    if any(one.has_failed or (one.is_inferred and failure_lines("\n".join(one.last_lines))) for one in same):
        return "the line later failed in another way"
    unproven = {one.subcommand for one in same} - {one.subcommand for one in same if one.has_passed}
    return "the line's later exit codes are hidden" if unproven else ""


def _forms(one: Invocation, seen: Evidence) -> list[Words]:
    """The line itself; its shape, which `7d` and `30d` share; and the refused word at its place."""
    cause, parts = seen.cause, one.parts
    # A setting or an input, as in `yes | ship up`, may be a way round. What a variable held is not known.
    given = re.findall(r"(?<!\S)[A-Z_]+=|\|", one.context[0].partition(one.typed)[0]) + ["<"] * ("<" in one.context[0])
    shape = [part if part.isdigit() else re.sub(r"\d+", "#", part) for part in parts]
    forms = [] if "$" in one.typed else [("line", *given, *parts), ("shape", *given, *shape)]
    is_named = cause.has_name and cause.pattern is not Pattern.MISSING_REQUIRED and not cause.gist
    if is_named and {cause.word, cause.flag} - {""} <= set(parts):
        forms.append(("word", *(word for word in one.subcommand.split() if word in parts[: parts.index(cause.word)])))
    return forms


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
