"""An outside check of an agent's writes, or of an assertion about an issue."""

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.command import Command
from lql.model.issue import ISSUE
from lql.model.options import Option, Options, switch
from lql.model.results import Result, Row
from lql.model.words import counted
from lql.objects import display
from lql.objects.selecting import expect_option
from lql.runtime.session import Session
from lql.tool import verification
from lql.tool.log import BY_AGENT, SINCE, SUBJECT, recorded
from lql.tool.verification import Assertion, Verdict
from lql.writes.journal import Op

SUBJECTS = SUBJECT.but(split=True)
EXPECT = expect_option(ISSUE).but(help="this must hold of the issue")
CONTAINS = Option(
    "contains",
    values.nonblank,
    "TEXT",
    "its title or description must hold this",
    aliases="has present",
    many=True,
    prose=True,
)
ABSENT = CONTAINS.but(name="absent", help="they must not", aliases="not-contains lacks")
IN_COMMENTS = switch("comments", "look for the text in its comments too")


def _verify(session: Session, options: Options) -> Result:
    if asserting := next((option for option in (EXPECT, CONTAINS, ABSENT) if option in options), None):
        if SINCE in options:
            raise display.conflict(asserting, SINCE, "an assertion is about the issue as it is now")
        return _check_assertions(session, options)
    if IN_COMMENTS in options:
        hint = "lql verify ID --comments --contains TEXT"
        raise LqlError(Fault.MISSING_ARGUMENT, "--comments needs a text to look for.", param=CONTAINS.flag, hint=hint)
    subjects = options.all(SUBJECTS)
    agent = options.get(BY_AGENT) or (None if subjects else session.settings.agent)
    if not (subjects or agent or SINCE in options):
        hint = "lql verify --agent NAME, or lql verify 17, or lql verify PROD-42 --expect state=Done"
        raise LqlError(Fault.MISSING_ARGUMENT, "Whose writes, or which assertion?", param=BY_AGENT.flag, hint=hint)
    session.writer.expect_own_writes()
    findings = verification.verify(session.linear, session.writer.journal, _ops(session, options, agent))
    rows = [finding._asdict() | {"verdict": finding.verdict.value} for finding in findings]
    broken = sum(finding.verdict in (Verdict.DIFFERS, Verdict.UNFINISHED) for finding in findings)
    if broken:
        return _verdicts("writes", rows, f"{broken} of {counted(len(rows), 'write')} differ or are unfinished.")
    if all(finding.verdict is Verdict.FAILED for finding in findings):
        whose = f" by {agent}" if agent else ""
        return _verdicts("writes", rows, f"The journal holds no such write{whose} that landed in full.")
    return _verdicts("writes", rows, None)


def _ops(session: Session, options: Options, agent: str | None) -> list[Op]:
    """The writes that the line names, oldest first."""
    found: dict[int, Op] = {}
    for subject in options.all(SUBJECTS) or [""]:
        if values.accepts(values.count)(subject):
            ops = [session.writer.journal.get(int(subject))]
        else:
            ops = list(recorded(session, options, about=subject or None, agent=agent))
        for op in (op for op in ops if agent in (None, op.intent.agent)):
            known = found[op.id].steps if op.id in found else []  # two subjects may be items of one batch
            subjects = {step.subject for step in known}
            found[op.id] = op._replace(steps=[*known, *(step for step in op.steps if step.subject not in subjects)])
    return [found[number] for number in sorted(found)]


def _check_assertions(session: Session, options: Options) -> Result:
    subjects = options.all(SUBJECTS)
    if not subjects or not all("-" in subject and values.is_issue(subject) for subject in subjects):
        hint = "lql verify PROD-42 --expect state=Done"
        raise LqlError(
            Fault.MISSING_ARGUMENT, "An assertion is about issues: give their identifiers.", param="ID", hint=hint
        )
    asserted = Assertion(options.all(EXPECT), options.all(CONTAINS), options.all(ABSENT), IN_COMMENTS in options)
    checks = verification.check(session.linear, list(map(values.issue, subjects)), asserted)
    broken = sum(not check.holds for check in checks)
    return _verdicts(
        "claims",
        [check._asdict() for check in checks],
        f"{broken} of {counted(len(checks), 'assertion')} do not hold." if broken else None,
    )


def _verdicts(name: str, rows: list[Row], problem: str | None) -> Result:
    brief = rows
    if not any(row["detail"] for row in rows):
        brief = [{key: value for key, value in row.items() if key != "detail"} for row in rows]
    hint = None if rows else "Writes are recorded under LQL_AGENT or --agent. To see them all: lql log"
    failure = LqlError(Fault.CLAIM_FAILED, problem, hint=hint) if problem else None
    return Result(rows, name, brief=brief, failure=failure)


COMMANDS = (
    Command(
        "verify",
        "Check in Linear that recorded writes and claims, or what you assert of an issue, still hold. Exit 7 if not.",
        _verify,
        (
            "lql verify --agent worker --since 2h",
            'lql verify PROD-42 --expect state=Todo --contains "token" --absent "TBD"',
        ),
        (BY_AGENT, SINCE, EXPECT, CONTAINS, ABSENT, IN_COMMENTS),
        positional=(SUBJECTS,),
    ),
)
