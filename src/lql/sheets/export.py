"""`lql export`: issues as a file that `lql apply` reads back."""

from lql.issues import issue_selection
from lql.issues.checksums import COLUMNS, with_checksum
from lql.issues.issue_selection import IssueSelection
from lql.issues.list import LIST
from lql.model import values
from lql.model.command import FIELDS, FORMAT
from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import display, limits
from lql.objects.options import ALL, LIMIT, WITH, hidden
from lql.runtime.session import Session


def _export(session: Session, options: Options) -> Result:
    from lql.issues.checksum_moments import dated

    shown = _columns(options)
    selection = IssueSelection(session, options, closed_too=True)
    order, limit = issue_selection.order_of(session, options), limits.row_limit(session, options, None)
    found = selection.read([*shown.values(), ISSUE.fields["updated"]], order=order, limit=limit)
    if not found.nodes:
        session.console.note("no issue matches")
    rows = [with_checksum(session.console.redacted_within(display.row(each, shown)), each) for each in found.nodes]
    return limits.table(session, "issues", dated(session, rows, found.nodes), found.total)


def _columns(options: Options) -> display.Columns:
    """Return every column that can be written, or `id` and those of --fields. --with adds others."""
    asked = display.columns(ISSUE, options, ())
    usual = [ISSUE.label.name] if FIELDS in options or options.get(FORMAT) == "ids" else COLUMNS
    return {name: COLUMNS[name] for name in usual} | {
        field.name: COLUMNS.get(field.name, field) for field in asked.values()
    }


_OPTIONS = (*issue_selection.OPTIONS, *issue_selection.SORT_OPTIONS, WITH, LIMIT, *hidden(ALL))

EXPORT = LIST._replace(
    name="export",
    summary="Export every issue that matches the filters of list, in all states, with each field that can be written. "
    "It is CSV unless another format is asked for. Edit it, and send it back with lql apply.",
    run=_export,
    examples=("lql export --team PROD --save prod.csv", "lql export --project Tokamak --format json"),
    options=_OPTIONS,
    spare=(FORMAT.but(fits=values.accepts(FORMAT.parse)), *LIST.spare),
    default_format="csv",
)
COMMANDS = (EXPORT,)
