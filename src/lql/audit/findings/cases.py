"""The distinct refused lines, with what worked instead, for a tool's own tests."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from lql.audit.redact import redact, redact_word
from lql.audit.scan import Call


@dataclass(frozen=True)
class Case:
    """One refused line. All of its text is redacted."""

    program: str
    command: str
    pattern: str
    word: str | None
    worked: str | None  # the line that agents most often ran next, with success
    taught_by: str | None
    count: int
    sessions: int


@dataclass(slots=True)
class _Refusals:
    sessions: Counter[str] = field(default_factory=Counter)
    corrections: Counter[str] = field(default_factory=Counter)
    sources: Counter[str] = field(default_factory=Counter)


def find_cases(calls: Iterable[Call]) -> list[Case]:
    """Those of most sessions first. Lines that differ only in a secret are one case."""
    lines: defaultdict[tuple[str, str, str, str], _Refusals] = defaultdict(_Refusals)
    for call in calls:
        for one in call.invocations:
            if one.mistake:
                word = redact_word(one.mistake.word, one.text)
                seen = lines[redact(one.program), redact(one.text), one.mistake.pattern.value, word]
                seen.sessions[call.session] += 1
                seen.corrections.update(filter(None, [one.corrected_by]))
                seen.sources.update(filter(None, [one.taught_by]))
    cases = [
        Case(
            program,
            command,
            pattern,
            word or None,
            _commonest(seen.corrections),
            _commonest(seen.sources),
            seen.sessions.total(),
            len(seen.sessions),
        )
        for (program, command, pattern, word), seen in lines.items()
    ]
    return sorted(cases, key=lambda case: (-case.sessions, -case.count, case.command))


def _commonest(texts: Counter[str]) -> str | None:
    return redact(texts.most_common(1)[0][0]) if texts else None
