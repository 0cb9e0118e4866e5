"""The calls behind the findings: each one, or the distinct lines for a tool's own tests."""

from collections import defaultdict
from collections.abc import Container, Iterable

from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import Evidence, commonest
from lql.audit.findings.proposals import why_no_finding
from lql.audit.findings.tally import Failure
from lql.model.results import Row


def find_cases(causes: Iterable[Evidence], dismissed: Container[str]) -> list[Row]:
    """Refused lines, and other failures that recur. Those of most sessions first; a secret tells no two apart."""
    lines: defaultdict[tuple[str, str], list[Failure]] = defaultdict(list)
    for seen in (seen for seen in causes if seen.id not in dismissed):
        for failure in seen.failures if why_no_finding(seen) != "one_session" else ():
            one, whole = failure.invocation, failure.invocation.context[0]
            is_fed = "<<" in whole or "|" in whole.partition(one.typed)[0]  # its input is part of the case
            lines[seen.id, one.for_tests(whole if is_fed else one.typed)].append(failure)
    cases = [_case(finding, failures) for (finding, _), failures in lines.items()]
    return sorted(cases, key=lambda case: (-case["sessions"], -case["count"], case["command"]))


def _case(finding: str, failures: list[Failure]) -> Row:
    calls = [failure.invocation for failure in failures]
    one = min(calls, key=lambda each: (len(each.context[0]), each.context[0]))
    return {
        "finding": finding,
        "program": one.program,
        "command": one.for_tests(one.typed),
        "line": one.for_tests(one.context[0]),
        "message": one.message or one.aside or None,
        "pattern": (one.pattern or Pattern.OTHER).value,
        "word": one.mistake.word or None if one.mistake else None,
        "worked": commonest(each.worked for each in calls) or None,
        "taught_by": commonest(each.taught_by for each in calls) or None,
        "count": len(calls),
        "sessions": len({failure.visit.session for failure in failures}),
    }


def calls_of(seen: Evidence) -> list[Row]:
    """The latest first."""
    rows = [
        {
            "time": call.time.isoformat(timespec="seconds") if call.time else None,
            "session": call.session,
            "call_id": call.id,
            "setting": "ci" if call.is_ci else "local",
            "version": one.version or None,
            "line": one.for_tests(one.context[0]),
            "message": one.message or one.aside or None,
            "worked": one.worked or None,
            "taught_by": one.taught_by or None,
        }
        for one, call, _ in seen.failures
    ]
    return sorted(rows, key=lambda row: row["time"] or "", reverse=True)
