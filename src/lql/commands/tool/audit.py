"""What coding agents' logs say should change in a command-line tool.

Every routed line loads this module, so `lql.audit` is imported only where it is used.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.grammar import parser
from lql.handlers import display
from lql.handlers.options import ALL
from lql.host import files
from lql.model import dates, values
from lql.model.command import OVERWRITE, SAVE, Aliases, Command
from lql.model.options import Option, Options, switch
from lql.model.results import Result, Row, plain
from lql.runtime.session import Session

if TYPE_CHECKING:
    from lql.audit.scan import Scan

_LINEAR_CLIS = ("lql", "linear", "linear-cli", "linearis")

PATHS = Option(
    "path",
    values.name,
    "PATH",
    "log files or folders; by default, those of Claude Code and Codex",
    aliases="logs dir folder file",
    many=True,
)
TOOL = Option("tool", values.name, "NAME", "report on this program alone", aliases="program cli", shared={"t": None})
SINCE = Option("since", dates.after, "WHEN", "calls since then: 30d, 2026-01-31", aliases="after from last")
CALLS = switch("calls", "a row per invocation, never cut", aliases="invocations")
HTML = Option("html", values.name, "FILE", "also write the report as one page, with charts")
ALIASES = switch("aliases", "config lines for the flags and commands that lql still refuses")


def _audit(session: Session, options: Options) -> Result:
    from lql.audit import report

    for rival in (ALIASES, HTML):
        if CALLS in options and rival in options:
            raise display.conflict(CALLS, rival)
    tool = _tool(options)
    page = _page_path(session, options) if HTML in options else None
    scan = _scan(session, options, tool)
    if CALLS in options:
        result = Result([row._asdict() for row in report.call_rows(scan)], "calls")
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
    from lql.audit.page import is_page

    path = session.path(options[HTML])
    try:
        files.check_writable(path, overwrite=OVERWRITE in options or is_page(path))
    except LqlError as error:
        error.param = HTML.flag
        raise
    return path


def _scan(session: Session, options: Options, tool: str | None) -> "Scan":
    from lql.audit import logs
    from lql.audit.scan import Scan

    if PATHS in options:
        paths = logs.named_logs([session.path(typed) for typed in options.all(PATHS)])
    else:
        variable = session.host.variable
        paths = logs.usual_logs(session.path("~"), variable("CLAUDE_CONFIG_DIR"), variable("CODEX_HOME"))
    since = options[SINCE].start if SINCE in options else None
    return Scan(paths, tool, since, partial(session.console.progress, "Reading logs"))


def _findings(session: Session, options: Options, scan: "Scan", page: Path | None) -> Result:
    from lql.audit import replay, report, summary

    tally, accepts = report.tally_calls(scan), partial(_accepts, session)
    found = report.build_report(scan, tally, accepts if scan.tool in _LINEAR_CLIS else None)
    written: Row = {}
    if page:
        from lql.audit.page import render_page

        files.write_atomically(page, session.console.redacted(render_page(found)).encode())
        written = {"html": str(page)}
    if ALIASES in options:
        if page:
            session.console.note(f"wrote {page}")
        return plain(replay.alias_config(tally, accepts))
    is_whole = ALL in options or SAVE in options
    return Result(summary.whole(found) | written, brief=None if is_whole else summary.brief(found) | written)


def _accepts(session: Session, args: Sequence[str], added: Aliases) -> bool:
    """Whether the line would be understood, with those aliases added to the user's config."""
    known = session.aliases
    try:
        parser.check_aliases(added, session.catalog)
    except LqlError:
        return False
    aliases = known._replace(flags={**known.flags, **added.flags}, commands={**known.commands, **added.commands})
    return parser.interpret(args, session.catalog, aliases).problem is None


COMMANDS = (
    Command(
        "audit",
        "Find where agents misused any command-line tool, from Claude Code and Codex logs, and propose changes.",
        _audit,
        ("lql audit", "lql audit --tool gh --since 30d", "lql audit --tool gh --html report.html"),
        (TOOL, SINCE, CALLS, HTML, ALIASES, ALL.but(help="every row of the report, uncut")),
        positional=(PATHS,),
    ),
)
