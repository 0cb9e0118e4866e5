"""The distinct refused lines, with what worked instead, for a tool's own tests."""

from collections import defaultdict
from collections.abc import Iterable

from lql.audit.findings.evidence import commonest
from lql.audit.findings.tally import Failure
from lql.model.results import Row


def find_cases(failures: Iterable[Failure]) -> list[Row]:
    """Those of most sessions first. Lines that differ only in a secret are one case."""
    lines: defaultdict[tuple[str, str, str, str | None], list[Failure]] = defaultdict(list)
    for failure in failures:
        if mistake := failure.invocation.mistake:
            lines[mistake.program, failure.invocation.text, mistake.pattern.value, mistake.word or None].append(failure)
    cases: list[Row] = [
        {
            **dict(zip(("program", "command", "pattern", "word"), line, strict=True)),
            "worked": commonest(one.invocation.corrected_by for one in seen) or None,
            "taught_by": commonest(one.invocation.taught_by for one in seen) or None,
            "count": len(seen),
            "sessions": len({one.visit.session for one in seen}),
        }
        for line, seen in lines.items()
    ]
    return sorted(cases, key=lambda case: (-case["sessions"], -case["count"], case["command"]))
