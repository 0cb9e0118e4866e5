"""`lql next`: the issue to work on."""

from lql.handlers import display, issue_selection, selecting
from lql.handlers.issue_selection import SORT_OPTIONS, WHERE
from lql.handlers.options import ALL, COMMENTS, COUNT, LIMIT, WITH, hidden
from lql.handlers.queue import Queue
from lql.model.command import Command
from lql.model.fields import Selection, merged
from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.model.results import Result
from lql.output import rust_json
from lql.runtime.session import Session


def _next(session: Session, options: Options) -> Result:
    several = any(option in options for option in (LIMIT, ALL, COUNT))
    shown = display.columns(ISSUE, options, ISSUE.columns) if several else display.detail(ISSUE, options)
    as_rust = display.wants_rust_json(session, COUNT)
    queue = _queue(session, options, merged([*ISSUE.selection(shown.values()), *(rust_json.LINE if as_rust else ())]))
    issues = queue.first(display.limit_of(options, 1))
    rows = [display.row(issue, shown) for issue in issues]
    if several:
        result = display.table("issues", rows, options, above={} if rows else {"empty": queue.why_empty()})
    else:
        result = display.viewed(session, options, ISSUE, rows) if rows else _empty(queue)
    if as_rust and issues:
        return result._replace(script=rust_json.issue_lines(issues, display.added_fields(ISSUE, options)))
    return result


def _queue(session: Session, options: Options, select: Selection) -> Queue:
    is_sorted = any(option in options for option in SORT_OPTIONS) or selecting.asked_order(ISSUE, options)
    return Queue(session, options, select, issue_selection.order_of(session, options) if is_sorted else ())


def _empty(queue: Queue) -> Result:
    return Result({"id": None, "empty": queue.why_empty()})


_SHOWN_FILTERS = ("where", "team", "project", "label", "view")
COMMANDS = (
    Command(
        "next",
        "Show the issue to work on: not started, unblocked, nobody else's, the most urgent. It takes list's filters.",
        _next,
        ("lql next --team ENG", "lql next --project Tokamak --limit 3"),
        (
            *(option if option.name in _SHOWN_FILTERS else option.but(help="") for option in issue_selection.OPTIONS),
            LIMIT.but(help="list the first N instead"),
            COMMENTS,
            *hidden(ALL, COUNT, WITH, *SORT_OPTIONS),
        ),
        spare=(WHERE, *(option for option in issue_selection.OPTIONS if option.name == "team"), LIMIT),
        kind=ISSUE,
        derive=issue_selection.derive,
    ),
)
