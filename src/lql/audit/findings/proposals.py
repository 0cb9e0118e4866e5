"""Turn the evidence into changes that a maintainer could make, and rank them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from lql.audit.diagnosis.invocations import OUTPUT_BUDGET
from lql.audit.diagnosis.misuse import Mistake, flags_and_values
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import (
    DASHED_OPERAND,
    MIN_SESSIONS,
    NUMBER_AS_FLAG,
    VARIABLE,
    Evidence,
    MistakeKind,
    Visit,
)
from lql.audit.findings.tally import Tally
from lql.audit.logs.instructions import PROMPT
from lql.audit.redact import MASK, redact, redact_word
from lql.audit.shell.programs import TASK_RUNNERS, TEXT_TOOLS
from lql.model.words import resembles

_MANY_SESSIONS = 3
_LARGE_SHARE = 0.25
_DOMINANT_SHARE = 0.75
_MIN_HELP_TOKENS = 2000

_CRASH = re.compile(r"^(?:[\w.]+(?:Error|Exception)\b|panic)|\[Errno |panicked|[Ss]egmentation fault")
# A right answer about the user's repository or machine, which the tool's maintainer cannot change.
_CIRCUMSTANCE = re.compile(
    r"not ?found|no such|does ?n[o']t exist|did not match|already exists|could not (?:find|resolve|read|apply)|conflict"
    r"|not permitted|permission denied|read-only|connect|network|timed out|nothing (?:to|added)|not a git|\brevision"
    r"|no upstream|overwritten|ignored by|failed to push|unstaged|uncommitted|invalid (?:object|reference)|bad object",
    re.IGNORECASE,
)
# What someone types to see how a tool refuses it.
_DELIBERATE = re.compile(r"bogus|non-?existent|invalid|unknown|fake|no-?such|not-?a-|does-?not|^-*(?:foo|bar|xyz|nope)")


class Change(StrEnum):
    FIX_FAILURE = "fix_failure"
    MEND_TEXT = "mend_text"
    ALIAS = "alias"
    ADD_FLAG = "add_flag"
    ADD_VALUE = "add_value"
    ADD_OPERATION = "add_operation"
    DEFAULT = "default"
    ALLOW_FLAGS = "allow_flags"
    DOCUMENT = "document"
    TRIM = "trim"


@dataclass(frozen=True, slots=True)
class Proposal:
    """One change, with the evidence for it. All of its text is redacted."""

    change: Change
    program: str
    command: str
    advice: str
    tokens: int
    count: int
    inferred: int
    example: str
    taught_by: str
    is_strong: bool  # it recurs, and a maintainer can do something about it
    affected: frozenset[Visit]
    exposed: frozenset[Visit]  # all that ran the command

    @property
    def sessions(self) -> int:
        return len({visit.session for visit in self.affected})


def propose(tally: Tally) -> list[Proposal]:
    """The fixes, the strong ones first, by sessions affected. Then the trims, by tokens."""
    fixes = [*_for_mistakes(tally), *_for_failures(tally), *_for_help(tally)]
    fixes.sort(key=lambda fix: (not fix.is_strong, -fix.sessions, -fix.tokens, fix.command, fix.advice))
    return fixes + sorted(_for_long_output(tally), key=lambda trim: (-trim.tokens, trim.command))


def command_name(program: str, subcommand: str) -> str:
    return redact(f"{program} {subcommand}".strip())


def _proposal(
    tally: Tally, command: tuple[str, str], seen: Evidence, change: Change, advice: str, *, is_strong: bool
) -> Proposal:
    return Proposal(
        change=change,
        program=redact(command[0]),
        command=command_name(*command),
        advice=advice,
        tokens=seen.tokens,
        count=seen.count,
        inferred=seen.inferred,
        example=redact(seen.example),
        taught_by=redact(", ".join(_sources(seen))),
        is_strong=is_strong,
        affected=frozenset(seen.visits),
        exposed=frozenset(tally.visits_using(*command) | seen.visits),
    )


def _for_failures(tally: Tally) -> Iterator[Proposal]:
    for (program, masked), seen in tally.failures.items():
        sessions = len(seen.sessions)
        if sessions < MIN_SESSIONS:
            continue
        subcommand, message = _main_subcommand(tally, program, seen), _message(masked, seen)
        users = len({visit.session for visit in tally.visits_using(program, subcommand)})
        is_frequent = sessions >= _LARGE_SHARE * users
        if _CRASH.search(message):
            is_strong = True
        elif _CIRCUMSTANCE.search(message):  # unless it is so common that the tool should expect it
            is_callers_own = 2 * seen.about_operand > seen.count or "conflict" in message.lower()
            is_strong = is_frequent and sessions >= _MANY_SESSIONS and not is_callers_own
        else:
            is_strong = is_frequent or sessions >= _MANY_SESSIONS
        yield _proposal(tally, (program, subcommand), seen, Change.FIX_FAILURE, f"fix: {message}", is_strong=is_strong)


def _main_subcommand(tally: Tally, program: str, seen: Evidence) -> str:
    """The most exact subcommand that covers most of the calls, which may be none."""
    calls: Counter[str] = Counter()
    for words, count in seen.commands.items():
        parts = tally.subcommand(program, words).split()
        calls.update({" ".join(parts[:length]): count for length in range(len(parts) + 1)})
    return max((name for name, count in calls.items() if count >= _DOMINANT_SHARE * seen.count), key=len)


def _message(masked: str, seen: Evidence) -> str:
    """The message with its quotations if they were always the same, and otherwise without."""
    is_constant = len(seen.messages) == 1 and len(seen.sessions) >= MIN_SESSIONS and MASK not in redact(seen.example)
    return redact(min(seen.messages) if is_constant else masked)


def _for_help(tally: Tally) -> Iterator[Proposal]:
    for program, seen in tally.help.items():
        if len(seen.sessions) >= _MANY_SESSIONS and seen.tokens >= _MIN_HELP_TOKENS:
            advice = f"document its usage for agents: they read {seen.tokens} tokens of help"
            command = (program, _main_subcommand(tally, program, seen))
            yield _proposal(tally, command, seen, Change.DOCUMENT, advice, is_strong=program not in TEXT_TOOLS)


def _for_long_output(tally: Tally) -> Iterator[Proposal]:
    advice = f"trim output to {OUTPUT_BUDGET} tokens"
    for command, seen in tally.excess_output.items():
        is_strong = len(seen.sessions) >= MIN_SESSIONS or seen.count >= _MANY_SESSIONS
        yield _proposal(tally, command, seen, Change.TRIM, advice, is_strong=is_strong)


def _for_mistakes(tally: Tally) -> Iterator[Proposal]:
    for kind, seen in tally.mistakes.items():
        mistake = kind.mistake
        # A label or user that a server lacked is nothing that the tool could accept.
        is_unknown_name = mistake.pattern is Pattern.INVENTED_VALUE and not seen.lines and not seen.replacement
        if mistake.word == VARIABLE or is_unknown_name:
            continue
        is_taught = _is_taught(mistake, seen)
        change, advice = _mend_text(mistake, seen) if is_taught else _change_tool(kind, seen)
        is_strong = _is_strong(mistake, seen, is_taught)
        proposal = _proposal(tally, (mistake.program, mistake.subcommand), seen, change, advice, is_strong=is_strong)
        # Here the example would show the user's text as if it were a flag.
        yield (
            replace(proposal, example=f"{proposal.command} {DASHED_OPERAND}")
            if mistake.word == DASHED_OPERAND
            else proposal
        )


def _is_taught(mistake: Mistake, seen: Evidence) -> bool:
    taught = set().union(*seen.sources.values())
    has_name = mistake.word not in ("", DASHED_OPERAND, NUMBER_AS_FLAG)
    return has_name and len(taught) >= _LARGE_SHARE * len(seen.sessions)


def _is_strong(mistake: Mistake, seen: Evidence, is_taught: bool) -> bool:
    if seen.worked_on_retry == seen.count or _DELIBERATE.search(mistake.word):
        return False
    if is_taught:  # a file goes on teaching it, but a prompt was written once
        return len(seen.sessions) >= MIN_SESSIONS or _sources(seen)[0] != PROMPT
    is_projects_task = mistake.program in TASK_RUNNERS and mistake.pattern is Pattern.MISSING_OPERATION
    return len(seen.sessions) >= MIN_SESSIONS and not is_projects_task


def _sources(seen: Evidence) -> list[str]:
    return sorted(seen.sources, key=lambda source: (source == PROMPT, -len(seen.sources[source]), source))


def _mend_text(mistake: Mistake, seen: Evidence) -> tuple[Change, str]:
    first, *others = _sources(seen)
    subject = f"{first} and {len(others)} more, which teach" if others else f"{first}, which teaches"
    worked = f"; {_replacement(mistake, seen)} worked" if seen.replacement else ""
    return Change.MEND_TEXT, f"mend {redact(subject)} {_refused(mistake, seen)}{worked}"


def _change_tool(kind: MistakeKind, seen: Evidence) -> tuple[Change, str]:
    mistake = kind.mistake
    word, flag = redact_word(mistake.word, seen.example), redact(mistake.flag)
    if not word:
        return _accept_literals(kind, seen)
    if word == DASHED_OPERAND:
        return Change.ADD_VALUE, "accept an operand that starts with a dash, or suggest -- in the error"
    if seen.worked_elsewhere and not seen.replacement:
        return Change.ADD_FLAG, f"accept {word} at any place of the line"
    if seen.replacement and _may_be_second_best(mistake, seen):
        return Change.ADD_FLAG, f"add {word}, or accept it as an alias of {_replacement(mistake, seen)}"
    if seen.replacement:
        return Change.ALIAS, f"accept {_refused(mistake, seen)} as an alias of {_replacement(mistake, seen)}"
    match mistake.pattern:
        case Pattern.INVENTED_FLAG:
            return Change.ADD_FLAG, f"add the flag {word}"
        case Pattern.INVENTED_VALUE:
            return Change.ADD_VALUE, f"add the value {word} to {flag}"
        case Pattern.MISSING_OPERATION:
            return Change.ADD_OPERATION, f"add the operation {word}"
        case Pattern.CONFLICTING_FLAGS:
            return Change.ALLOW_FLAGS, f"allow {word} with {flag or 'the other arguments'}"
        case _:
            return Change.DEFAULT, f"give {word} a default"


def _accept_literals(kind: MistakeKind, seen: Evidence) -> tuple[Change, str]:
    """Advice for a mistake whose word differs each time, or that has none: the message says what was wrong."""
    mistake, reason = kind.mistake, f": {_message(kind.message, seen)}" if kind.message else ""
    if mistake.pattern is Pattern.MISSING_REQUIRED:
        return Change.DEFAULT, f"give the missing argument a default{reason}"
    subject = f"such values of {redact(mistake.flag)}" if mistake.flag else "such arguments"
    return Change.ADD_VALUE, f"accept {subject}{reason}"


def _refused(mistake: Mistake, seen: Evidence) -> str:
    word, flag = redact_word(mistake.word, seen.example), redact(mistake.flag)
    return f"{word} with {flag}" if flag and mistake.pattern is Pattern.CONFLICTING_FLAGS else f"{flag} {word}".strip()


def _replacement(mistake: Mistake, seen: Evidence) -> str:
    # Redacted in the place of the word that it replaced, which may be a secret's.
    meant = redact_word(seen.replacement, seen.example.replace(mistake.word, seen.replacement))
    return meant.removeprefix(f"{mistake.subcommand} ")


def _may_be_second_best(mistake: Mistake, seen: Evidence) -> bool:
    """Whether a switch was swapped for an unlike one, which may be what agents settled for and not what they meant."""
    if mistake.pattern is not Pattern.INVENTED_FLAG or " " in seen.replacement:
        return False
    has_value = any(flag == mistake.word for args in seen.lines for flag, _ in flags_and_values(args))
    return not (has_value or resembles(mistake.word, seen.replacement))
