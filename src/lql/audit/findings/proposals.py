"""Turn the evidence into changes that a maintainer could make, and rank them."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from lql.audit.diagnosis.misuse import NO_VALUE, flags_and_values
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import DASHED_OPERAND, MIN_SESSIONS, VARIABLE, Evidence, commonest
from lql.audit.findings.strength import has_crashed, is_strong
from lql.audit.findings.tally import Tally, Words

_NAMED_COMMANDS = 3
_DIRECTED = {"until", "before", "to", "end", "exclude", "unset", "disable", "remove", "no"}  # these have opposites


class Change(StrEnum):
    FIX_FAILURE = "fix_failure"
    MEND_TEXT = "mend_text"
    EMPTY_VALUE = "empty_value"
    ALIAS = "alias"
    ADD_FLAG = "add_flag"
    ADD_VALUE = "add_value"
    ADD_OPERATION = "add_operation"
    DEFAULT = "default"
    ALLOW_FLAGS = "allow_flags"


class Proposal(NamedTuple):
    change: Change
    advice: str
    command: str
    is_strong: bool  # it recurs, and a maintainer can do something about it
    evidence: Evidence


def propose(causes: Iterable[Evidence], tally: Tally) -> list[Proposal]:
    """The strong ones first, and among them crashes; then by sessions affected."""
    findings = (seen for seen in causes if not why_no_finding(seen))
    fixes = [Proposal(*_advice(seen), name(seen, seen.commands), is_strong(seen, tally), seen) for seen in findings]
    fixes.sort(key=lambda fix: (-len(fix.evidence.sessions), -len(fix.evidence.failures), fix.command))
    return sorted(fixes, key=lambda fix: (not fix.is_strong, not has_crashed(fix.evidence.example)))


def why_no_finding(seen: Evidence) -> str:
    if seen.cause.pattern is Pattern.OTHER:
        return "" if len(seen.sessions) >= MIN_SESSIONS else "one_session"
    # A label or user that a server lacked is nothing that the tool could accept.
    is_unknown_name = seen.cause.pattern is Pattern.INVENTED_VALUE and all(one.needs_lookup for one in seen.invocations)
    return "callers_value" if seen.cause.word == VARIABLE or (is_unknown_name and not seen.replacement) else ""


def name(seen: Evidence, commands: Iterable[Words]) -> str:
    """The program with the subcommands that failed, such as `gh pr list|view`. Of many, only what they share."""
    program, ranked = seen.cause.program, sorted(commands, key=lambda words: (-seen.commands[words], words))
    shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*ranked, strict=False))]
    ends = [" ".join(words[len(shared) :]) for words in ranked]
    return " ".join((program, *shared, "|".join(ends) if all(ends) and len(ends) <= _NAMED_COMMANDS else "")).strip()


def _advice(seen: Evidence) -> tuple[Change, str]:
    cause = seen.cause
    worked = seen.example.worked or commonest(one.worked for one in seen.invocations)
    if cause.word in dict(flags_and_values(seen.example.args)) and seen.replacement.startswith("-") and not worked:
        worked = seen.replacement if _DIRECTED.isdisjoint(f"{cause.word}-{seen.replacement}".split("-")) else ""
    then = f"; agents then ran: {worked}" if worked else ""
    if cause.pattern is Pattern.OTHER:
        unexplained = f"failed with {cause.gist or 'no message that was recognised'}"
        if aside := commonest(one.aside for one in seen.invocations):
            unexplained = f"failed, but the error seems another program's or names no cause: {aside}"
        return Change.FIX_FAILURE, f"fix: {seen.example.message}" if seen.example.message else unexplained
    if seen.sources:
        first, *others = seen.sources
        subject = f"{first} and {len(others)} more, which mention" if others else f"{first}, which mentions"
        return Change.MEND_TEXT, f"check {subject} {_refused(seen)}{then}"
    if seen.empty:
        return Change.EMPTY_VALUE, f"supply the value: agents ran {_refused(seen)}"
    if cause.word == DASHED_OPERAND:
        return Change.ADD_VALUE, "refused an operand that starts with a dash"
    if seen.is_alias:
        where = {one.subcommand for one in seen.invocations if one.replacement == seen.replacement}
        only = f" (seen on {'|'.join(sorted(where))})" if len(where) < len(seen.commands) else ""
        return Change.ALIAS, f"accept {cause.word} as an alias of {seen.replacement}{only}"
    change, text = _refusal(seen)
    return change, text + then


def _refusal(seen: Evidence) -> tuple[Change, str]:
    """What was refused. No log shows whether that was on purpose, so no change is asked for."""
    cause, example = seen.cause, seen.example
    said = f": {example.message}" if example.message and not cause.word else ""
    if cause.pattern is Pattern.MISSING_REQUIRED:
        return Change.DEFAULT, f"refused {_refused(seen)}{said}"
    if not cause.word:
        return Change.ADD_VALUE, f"refused {f'a value of {cause.flag}' if cause.flag else 'an argument'}{said}"
    if cause.pattern is Pattern.MISSING_OPERATION:
        return Change.ADD_OPERATION, f"refused {cause.word} as a subcommand"
    if cause.pattern is Pattern.INVENTED_FLAG:
        place = "without -- before it" if any(one.was_operand for one in seen.invocations) else example.wrong_place
        place = place or ("at that place in the line" if seen.is_misplaced else "")
        return Change.ADD_FLAG, f"refused {cause.word} {place}" if place else f"refused the flag {cause.word}"
    is_value = cause.pattern is Pattern.INVENTED_VALUE
    return Change.ADD_VALUE if is_value else Change.ALLOW_FLAGS, f"refused {_refused(seen)}"


def _refused(seen: Evidence) -> str:
    word, flag = seen.cause.word, seen.cause.flag
    if seen.empty:
        value = {NO_VALUE: NO_VALUE, '""': "an empty value"}.get(seen.empty, f"an empty {seen.empty}")
        return f"{word or 'the command'} with {value}"
    if seen.cause.pattern is Pattern.MISSING_REQUIRED:
        return f"the command without {word or 'its argument'}"
    if not seen.cause.has_name:
        return seen.example.text
    is_conflict = flag and seen.cause.pattern is Pattern.CONFLICTING_FLAGS
    return f"{word} with {flag}" if is_conflict else f"{flag} {word}".strip()
