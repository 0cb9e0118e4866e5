"""Turn the evidence into changes that a maintainer could make, and rank them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from lql.audit.diagnosis.misuse import NO_VALUE
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import DASHED_OPERAND, MIN_SESSIONS, VARIABLE, Evidence, shared_start
from lql.audit.findings.strength import is_strong
from lql.audit.findings.tally import Tally

_NAMED_COMMANDS = 3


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


@dataclass(frozen=True, slots=True)
class Proposal:
    change: Change
    advice: str
    command: str
    is_strong: bool  # it recurs, and a maintainer can do something about it
    evidence: Evidence

    @property
    def sessions(self) -> int:
        return len(self.evidence.sessions)

    @property
    def example(self) -> str:
        # The line would show the user's text as if it were a flag.
        is_text = self.evidence.cause.word == DASHED_OPERAND
        return f"{self.command} {DASHED_OPERAND}" if is_text else self.evidence.example.text


def propose(causes: Iterable[Evidence], tally: Tally) -> list[Proposal]:
    """The strong ones first, by sessions affected."""
    findings = filter(_is_finding, causes)
    fixes = [Proposal(*_advice(seen), _command(seen, tally), is_strong(seen, tally), seen) for seen in findings]
    return sorted(fixes, key=_rank)


def _rank(fix: Proposal) -> tuple[bool, int, int, str]:
    return not fix.is_strong, -fix.sessions, -fix.evidence.tokens, fix.command


def _is_finding(seen: Evidence) -> bool:
    if seen.cause.pattern is Pattern.OTHER:
        return len(seen.sessions) >= MIN_SESSIONS
    # A label or user that a server lacked is nothing that the tool could accept.
    is_unknown_name = seen.cause.pattern is Pattern.INVENTED_VALUE and all(one.needs_lookup for one in seen.invocations)
    return seen.cause.word != VARIABLE and bool(seen.replacement or not is_unknown_name)


def _command(seen: Evidence, tally: Tally) -> str:
    """The program with the subcommands that failed, such as `gh pr list|view`. Of many, only what they share."""
    program, ranked = seen.cause.program, sorted(seen.commands, key=lambda words: (-seen.commands[words], words))
    if seen.cause.pattern is not Pattern.MISSING_OPERATION:
        ranked = [tuple(tally.subcommand(program, words).split()) for words in ranked]
    shared = shared_start(ranked)
    ends = [" ".join(words[len(shared) :]) for words in ranked]
    return " ".join((program, *shared, "|".join(ends) if all(ends) and len(ends) <= _NAMED_COMMANDS else "")).strip()


def _advice(seen: Evidence) -> tuple[Change, str]:
    cause = seen.cause
    if cause.pattern is Pattern.OTHER:
        return Change.FIX_FAILURE, f"fix: {seen.example.message}"
    if seen.sources:
        first, *others = seen.sources
        subject = f"{first} and {len(others)} more, which teach" if others else f"{first}, which teaches"
        worked = f"; {_replacement(seen)} worked" if seen.replacement else ""
        return Change.MEND_TEXT, f"mend {subject} {_refused(seen)}{worked}"
    if seen.empty:
        return Change.EMPTY_VALUE, f"supply the value: agents ran {_refused(seen)}"
    if cause.word == DASHED_OPERAND:
        return Change.ADD_VALUE, "accept an operand that starts with a dash, or suggest -- in the error"
    if not cause.word:
        said = f": {seen.example.message}" if seen.example.message else ""
        if cause.pattern is Pattern.MISSING_REQUIRED:
            return Change.DEFAULT, f"give the missing argument a default{said}"
        return Change.ADD_VALUE, f"accept {f'such values of {cause.flag}' if cause.flag else 'such arguments'}{said}"
    return _accept_word(seen)


def _accept_word(seen: Evidence) -> tuple[Change, str]:
    word, flag = seen.cause.word, seen.cause.flag
    if seen.example.wrong_place:
        return Change.ADD_FLAG, f"accept {word} {seen.example.wrong_place}"
    if seen.is_alias:
        return Change.ALIAS, f"accept {_refused(seen)} as an alias of {_replacement(seen)}"
    if any(one.was_operand for one in seen.invocations):
        return Change.ADD_FLAG, f"accept {word} without -- before it"
    if any(one.worked_elsewhere for one in seen.invocations):
        return Change.ADD_FLAG, f"accept {word} at any place of the line"
    change, advice = {
        Pattern.INVENTED_FLAG: (Change.ADD_FLAG, f"add the flag {word}"),
        Pattern.INVENTED_VALUE: (Change.ADD_VALUE, f"add the value {word} to {flag}"),
        Pattern.MISSING_OPERATION: (Change.ADD_OPERATION, f"add the operation {word}"),
        Pattern.CONFLICTING_FLAGS: (Change.ALLOW_FLAGS, f"allow {word} with {flag or 'the other arguments'}"),
        Pattern.MISSING_REQUIRED: (Change.DEFAULT, f"give {word} a default"),
    }[seen.cause.pattern]
    used = f"; agents used {_replacement(seen)}" if seen.replacement else ""
    return change, advice + used


def _refused(seen: Evidence) -> str:
    word, flag = seen.cause.word, seen.cause.flag
    if seen.empty:
        value = {NO_VALUE: NO_VALUE, '""': "an empty value"}.get(seen.empty, f"an empty {seen.empty}")
        return f"{word or 'the command'} with {value}"
    if seen.cause.pattern is Pattern.MISSING_REQUIRED:
        return f"the command without {word or 'its argument'}"
    if not seen.cause.has_name:
        return seen.example.text
    return (
        f"{word} with {flag}" if flag and seen.cause.pattern is Pattern.CONFLICTING_FLAGS else f"{flag} {word}".strip()
    )


def _replacement(seen: Evidence) -> str:
    is_flag = seen.cause.pattern is not Pattern.MISSING_OPERATION
    where = f" (seen on {'|'.join(seen.swapped_on)})" if is_flag and seen.swapped_on else ""
    return seen.replacement.removeprefix(f"{seen.cause.subcommand} ") + where
