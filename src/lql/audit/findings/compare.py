"""Compare how often each finding occurred before and after a date, and say whether the difference could be chance.

The unit is the session. Calls within one are not independent: an agent that is stuck repeats itself. Like is
compared with like: only the commands that failed, and CI apart from people.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum
from itertools import chain, groupby
from math import comb
from typing import NamedTuple

from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.usage_text import mentions
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import Evidence
from lql.audit.findings.proposals import Proposal, name
from lql.audit.findings.strength import has_crashed
from lql.audit.findings.tally import Tally, Visit, Words

_SIGNIFICANCE = 0.05
_CD = re.compile(r"^(?:cd (\S+) && )?")
_WORDS_IN_A_ROW = re.compile(r"(?<!\S)(?=([^\s:]+ [^\s:]+ [^\s:]+|(?<=: )[^:]+$))")  # three, or the last clause
_MOVED = "the same words were later run, but with other shell text around them"

Use = tuple[Visit, Invocation]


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
    command: str  # an improved row names only the commands that were seen to work
    setting: str  # "ci" or "local"
    before: Rate
    after: Rate
    last_seen: date | None
    trend: Trend
    reason: str
    later: Use | None  # the call that the reason speaks of
    p_value: float = 1.0  # corrected for the number of findings that were compared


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
    last_seen = max((visit.day for visit in failed if visit.day), default=None)
    late = {visit for visit in failed if visit.is_after}
    uses = {words: tally.uses[seen.cause.program, words] for words in seen.commands}
    uses = {words: {visit for visit in uses[words] if visit.is_ci is is_ci} for words in uses if uses[words] & failed}
    # A command that nobody runs any more has not been mended.
    uses = {words: visits for words, visits in uses.items() if {True, False} <= {v.is_after for v in visits}} or uses
    exposed = set().union(*uses.values())
    calls = [(visit, one) for visit, one in tally.compared[seen.cause.program] if visit.is_ci is is_ci]
    own = [(visit, one) for visit, one in calls if not one.words or any(one.words[: len(it)] == it for it in uses)]
    # These sessions may have met the failure unseen, and then worked round it.
    unclear = {visit.session for visit, one in own if not (one.mistake or (one.has_passed and "$" not in one.typed))}
    failing = {form for one in seen.invocations for form in _forms(one, seen)}
    tried = [(visit, one) for visit, one in own if failing & _forms(one, seen)]
    # What often exited 0 while the failure still occurred shows nothing. The fix may be older than the date.
    early = [(v, one) for v, one in tried if not v.is_after and (v.day or date.min) <= (last_seen or date.max)]
    fine = {form for _, one in early for form in _forms(one, seen)} if 2 * len(dict(early)) >= len(failed) else set()
    passed = [(visit, one) for visit, one in tried if one.has_passed and _forms(one, seen) & failing - fine]
    tried = [(visit, one) for visit, one in tried if visit.is_after]
    proven = {words for words in uses if any(one.words[: len(words)] == words for _, one in passed)}
    # Where it has stopped, only a sure call shows so. Where it has not, leaving out the others would make it grow.
    sure = exposed if late else {v for v in exposed & {v for v, _ in calls} if v.session not in unclear}
    before, after = rates = _rates({visit for visit in exposed if not visit.is_after} | sure | late, failed)
    again = [(visit, one) for visit, one in tried if one.has_failed]
    anew = _rates({visit for visit, _ in tried}, {visit for visit, _ in again})[1]
    if late:
        has_grown = late <= exposed and (after.share or 0) > (before.share or 0)  # a new command has no earlier rate
        reason, later = "the line failed before too, in another way" if _failed_already(seen, tally) else "", None
        claim = Trend.WORSE if has_grown and not reason else Trend.STILL_FAILING
    elif not passed and anew.affected > max(1, anew.sessions / 2):
        claim, rates, later = Trend.STILL_FAILING, (before, anew), again[-1]
        reason = f"the line now fails in another way: {later[1].message or later[1].aside}".removesuffix(": ")
    else:
        if passed:  # one exit 0 shows that a word is accepted, but another failure may come and go
            of_line = _rates((failed & exposed) | {visit for visit, _ in passed}, failed)
            rates = min(rates, of_line, key=lambda pair: fisher_p_value(*pair)) if seen.example.mistake else of_line
        bare = {form[2:] for form in failing if not passed}
        moved = ((_MOVED, (v, one)) for v, one in own if v.is_after and bare & {it[2:] for it in _forms(one, seen)})
        reason, later = next(chain(_doubts(seen, own, tried, passed), moved), ("", None))
        if not reason and passed and proven != set(uses):
            reason = f"the line has not been tried again on {name(seen, set(uses) - proven)}"
        reason = reason or ("" if rates[1].sessions else "no later call of the command shows how it went")
        claim = Trend.NO_DATA if reason else Trend.IMPROVED if passed else Trend.NOT_TRIED_AGAIN
    if seen.mostly(lambda one: one.chain) and not (late and before.affected) and (late or again):
        claim, reason = Trend.NO_DATA, "it failed in a chain, where the log does not show which commands ran"
    command = name(seen, proven) if claim is Trend.IMPROVED else proposal.command
    if claim is Trend.IMPROVED:
        later, done, of = passed[-1], len({one.typed for _, one in passed}), len({it.typed for it in seen.invocations})
        reason = f"the line exited 0 with {'no sign of failure' if later[1].printed else 'no output to judge it by'}"
        reason += f"; only {done} of {of} failing lines was seen to work" * (done < of and not seen.example.mistake)
    return Comparison(proposal, command, "ci" if is_ci else "local", *rates, last_seen, claim, reason, later)


def _failed_already(seen: Evidence, tally: Tally) -> bool:
    """Whether only the message is new. A crash in place of a clean error is worse all the same."""
    others = (one for one, _, visit in tally.failures if not visit.is_after and one.program == seen.cause.program)
    others = (one for one in others if has_crashed(one) or not has_crashed(seen.example))
    old = {tuple(one.args) for one in others} - {tuple(one.args) for one, _, v in seen.failures if not v.is_after}
    return seen.mostly(lambda one: tuple(one.args) in old)


def _doubts(seen: Evidence, own: list[Use], tried: list[Use], passed: list[Use]) -> Iterator[tuple[str, Use]]:
    """Each reason why the failure may not have stopped, with the later call that shows it."""
    # A call that no message was pinned on may have met the failure again, whatever its operands.
    unexplained = [(v, one) for v, one in own if v.is_after and not (one.message or seen.example.mistake)]
    # An exception that is caught may be printed in part. What the caller typed says nothing.
    parts = {it for one in seen.invocations for it in _WORDS_IN_A_ROW.findall(one.said.lower()) if it not in one.typed}
    for visit, one in (*tried, *passed, *unexplained):
        if one.may_have_failed or any(mentions(one.printed.lower(), part) for part in parts):
            yield "a later call failed, or printed a sign of failure or part of this message", (visit, one)
    old = {line for one in seen.invocations for line in one.printed.splitlines()}
    says_more = not seen.example.mistake and any(one.printed for _, one in own if one.has_passed)  # when it works
    if passed and says_more and all(old >= {*one.printed.splitlines()} for _, one in passed):
        yield "the line exited 0 but printed nothing new, as when an error is swallowed", passed[-1]
    folders = {one.folder for one in seen.invocations if not one.mistake}
    if passed and all(_is_elsewhere(one.folder, folders) for _, one in passed):
        yield "the line worked only in another folder", passed[-1]
    proven = {one.subcommand for _, one in passed}
    for call in (call for call in tried if call[1].subcommand not in proven):
        yield "the line also exited 0 before" if call[1].has_passed else "the line's later exit codes are hidden", call


def _is_elsewhere(folder: str, failing: set[str]) -> bool:
    """A failure in several folders is not of one project, so a new checkout counts, though no folder within one."""
    is_nested = any(it.startswith(f"{folder}/") or folder.startswith(f"{it}/") for it in failing)
    return folder not in failing and (is_nested or len(failing) == 1)


def _forms(one: Invocation, seen: Evidence) -> set[Words]:
    """The line, and the refused word at its place. Each starts with the text around it."""
    cause, parts, typed = seen.cause, one.parts, one.typed.rpartition(" && ")[2] if one.chain else one.typed
    # Whatever else the shell text has may be a way round, except what reads the command's output or runs after it.
    text = " ".join(one.context[0].replace("\\\n", " ").split()).replace(" 2>&1", "")
    lead, _, rest = text.rpartition(" ".join(typed.split()))
    is_piped = re.search("EPIPE|(?i:broken ?pipe)", seen.example.said)
    lead, rest = lead + typed.partition(" ")[0], rest if "<" in rest or is_piped else re.split("[|;&]", rest)[0]
    lead = _CD.sub(lambda cd: "" if cd[1] in (".", *one.context) else cd[0], lead)
    forms = set() if "$" in typed else {(lead, rest.strip(), "line", *parts)}  # what a variable held is not known
    is_named = cause.has_name and cause.pattern is not Pattern.MISSING_REQUIRED and not cause.gist
    if is_named and {cause.word, cause.flag} - {""} <= set(parts) and "--" not in parts[: parts.index(cause.word)]:
        forms.add((lead, "", "word", *(it for it in one.subcommand.split() if it in parts[: parts.index(cause.word)])))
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


def _corrected(rows: list[Comparison]) -> Iterator[Comparison]:
    """With p-values after Holm's correction: of twenty findings, one would otherwise seem to change by luck."""
    p_values, highest = [fisher_p_value(row.before, row.after) for row in rows], 0.0
    for rank, index in enumerate(sorted(range(len(rows)), key=p_values.__getitem__)):
        p_values[index] = highest = min(1.0, max(highest, p_values[index] * (len(rows) - rank)))
    for row, p_value in zip(rows, p_values, strict=True):
        unsure = Trend.STILL_FAILING if row.after.affected else Trend.COULD_BE_CHANCE
        holds = p_value < _SIGNIFICANCE or row.trend is Trend.NO_DATA
        yield row._replace(p_value=p_value, trend=row.trend if holds else unsure)
