"""What coding agents' logs say should change in a command-line tool.

Every routed line loads this module, so `lql.audit` is imported only where it is used.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lql.errors import Fault, LqlError
from lql.grammar import parser
from lql.grammar.aliases import check_aliases
from lql.host import files
from lql.model import dates, values
from lql.model.command import OVERWRITE, SAVE, Aliases, Command
from lql.model.options import Option, Options, switch
from lql.model.results import Result, Row, Total, plain
from lql.model.words import resembling
from lql.objects import display, limits
from lql.objects.options import ALL, LIMIT, hidden
from lql.runtime.session import Session

if TYPE_CHECKING:
    from lql.audit.findings.evidence import Evidence
    from lql.audit.scan import Scan

_LINEAR_CLIS = ("lql", "linear", "linear-cli", "linearis")

PATHS = Option(
    "path",
    values.name,
    "PATH",
    "log files or folders; by default, the agents' own",
    aliases="logs dir folder file",
    many=True,
)
TOOL = Option("tool", values.name, "NAME", "report on this program alone", aliases="program cli", shared={"t": None})
SINCE = Option("since", dates.after, "WHEN", "calls since then: 30d, 2026-01-31", aliases="after from last")
UNTIL = Option("until", dates.before, "WHEN", "calls before then", aliases="before to")
COMPARE = Option("compare", dates.after, "WHEN", "each finding's rate before then and since")
CASES = switch("cases", "the distinct lines that were refused or keep failing, as JSON Lines")
FINDING = Option("finding", values.name, "ID", "the calls of one finding, with their sessions", aliases="id")
CALLS = switch("calls", "a row per invocation, never cut", aliases="invocations")
HTML = Option("html", values.name, "FILE", "also write the report as one page, with charts")
ALIASES = switch("aliases", "config lines for the flags and commands that lql still refuses")
EVERY_ROW = ALL.but(help="every row, uncut")

# Each of these prints something other than the report, which the others shape.
_CONFLICTS: dict[Option[Any], tuple[Option[Any], ...]] = {
    CALLS: (CASES, ALIASES, HTML, COMPARE),
    FINDING: (CALLS, ALIASES, HTML),
    CASES: (ALIASES, HTML, COMPARE),
    ALIASES: (COMPARE,),
}
_USUAL_CALLS = 20


def _audit(session: Session, options: Options) -> Result:
    for option, rivals in _CONFLICTS.items():
        for rival in rivals:
            if option in options and rival in options:
                raise display.conflict(option, rival)
    if LIMIT in options and (FINDING not in options or CASES in options or COMPARE in options):
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, "Only the calls of a finding take a limit.", param=LIMIT.flag)
    tool = _tool(options)
    page = _page_path(session, options) if HTML in options else None
    scan = _scan(session, options, tool)
    if CALLS in options:
        from lql.audit.report.build import call_rows

        result = Result(list(call_rows(scan)), "calls")
    else:
        result = _findings(session, options, scan, page)
    for warning in scan.warnings():
        session.console.warn(warning)
    return result


def _tool(options: Options) -> str | None:
    from lql.audit.shell.programs import program_name

    tool = program_name(options[TOOL].rstrip("/")) if TOOL in options else "lql" if ALIASES in options else None
    if ALIASES in options and tool not in _LINEAR_CLIS:
        message = f"--aliases writes lql's config, so it needs a Linear tool: {', '.join(_LINEAR_CLIS)}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, field=TOOL.name, given=options[TOOL], candidates=["lql"])
    return tool


def _page_path(session: Session, options: Options) -> Path:
    from lql.audit.report.page import is_page

    path = session.path(options[HTML])
    try:
        files.check_writable(path, overwrite=OVERWRITE in options or is_page(path))
    except LqlError as error:
        error.param = HTML.flag
        raise
    return path


def _scan(session: Session, options: Options, tool: str | None) -> "Scan":
    from lql.audit.logs import find
    from lql.audit.scan import Scan

    period = _period(options)
    if PATHS in options:
        logs = find.named_logs([session.path(typed) for typed in options.all(PATHS)])
    else:
        logs = find.usual_logs(session.path("~"), session.host.variable)
    return Scan(logs, tool, period, partial(session.console.progress, "Reading logs"))


def _period(options: Options) -> dates.Period:
    start = options[SINCE].start if SINCE in options else None
    end = options[UNTIL].end if UNTIL in options else None
    if start and end and end <= start:
        hint = "--until leaves out the day that it names, so give a later one."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, "--until is not after --since.", hint=hint, field=UNTIL.name)
    return dates.Period(start, end)


def _dismissed(session: Session, scan: "Scan", causes: Sequence["Evidence"]) -> set[str]:
    named = {finding for file in session.settings.project_files for finding in file.dismissed_findings}
    ids = [seen.id for seen in causes]
    for unknown in sorted(named.difference(ids)):
        near = "".join(f"; nearest: {one}" for one in resembling(unknown, ids, 1))
        if near or not (scan.tool or any(scan.period)):  # else it may be another tool's, or of another time
            session.console.warn(f"the config dismisses {unknown}, which no finding here has{near}")
    return named


def _failed_calls(session: Session, options: Options, scan: "Scan", causes: list["Evidence"]) -> Result:
    from lql.audit.findings.cases import calls_of, find_cases

    if CASES in options:
        rows = find_cases(causes, () if FINDING in options else _dismissed(session, scan, causes))
        return Result(rows, "cases", text="".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    rows = calls_of(causes[0])
    latest = rows[: limits.row_limit(session, options, _USUAL_CALLS)]
    return limits.table(session, "calls", latest, Total(len(rows)), {})


def _findings(session: Session, options: Options, scan: "Scan", page: Path | None) -> Result:
    from lql.audit.findings import evidence, replay
    from lql.audit.findings.tally import Tally
    from lql.audit.report import summary
    from lql.audit.report.build import Report

    tally = Tally(scan, options[COMPARE].start if COMPARE in options else None)
    causes = evidence.group_by_cause(tally)
    named = [seen for seen in causes if FINDING in options and seen.id == options[FINDING].lower()]
    if FINDING in options and not named:
        hint = f"The ids are in: {session.request.line(options.without(FINDING, CASES, LIMIT).given)}"
        raise LqlError(Fault.NO_SUCH_OBJECT, "These logs have no such finding.", param=FINDING.flag, hint=hint)
    if CASES in options or (named and COMPARE not in options):
        return _failed_calls(session, options, scan, named or causes)
    accepts, dismissed = partial(_accepts, session), _dismissed(session, scan, causes) - {seen.id for seen in named}
    found = Report(scan, tally, causes, accepts if scan.tool in _LINEAR_CLIS else None, dismissed)
    if named:
        return Result([row for row in summary.whole(found)["comparison"] if row["id"] == named[0].id], "comparison")
    written: Row = {}
    if page:
        from lql.audit.report.page import render_page

        files.write_atomically(page, session.console.redacted(render_page(found)).encode())
        written = {"html": str(page)}
    if ALIASES in options:
        if page:
            session.console.note(f"wrote {page}")
        return plain(replay.alias_config(causes, accepts))
    is_whole = ALL in options or SAVE in options
    return Result(summary.whole(found) | written, brief=None if is_whole else summary.brief(found) | written)


def _accepts(session: Session, args: Sequence[str], added: Aliases) -> bool:
    """Whether the line would be understood, with those aliases added to the user's config."""
    known = session.aliases
    try:
        check_aliases(added, session.catalog)
    except LqlError:
        return False
    aliases = known._replace(flags={**known.flags, **added.flags}, commands={**known.commands, **added.commands})
    return parser.interpret(args, session.catalog, aliases).problem is None


COMMANDS = (
    Command(
        "audit",
        "Find where any command-line tool fails coding agents, from their logs, and propose changes.",
        _audit,
        ("lql audit", "lql audit --tool gh --since 30d", "lql audit --tool gh --html report.html"),
        (TOOL, SINCE, UNTIL, COMPARE, FINDING, CALLS, CASES, HTML, ALIASES, EVERY_ROW, *hidden(LIMIT)),
        positional=(PATHS,),
        offline=True,
        uses_network=False,
    ),
)
