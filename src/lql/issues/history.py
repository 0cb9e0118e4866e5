"""`lql history`: who changed what in one issue."""

from lql.linear import names
from lql.model import history
from lql.model.command import Command
from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.model.results import Result, Total
from lql.model.selections import Nested
from lql.objects import limits
from lql.objects.options import ALL, ID, LIMIT, hidden
from lql.runtime.session import Session


def run_history(session: Session, options: Options) -> Result:
    selection = [*ISSUE.selection([]), *history.CREATION, Nested("history", history.ENTRY, 100)]
    issue = names.fetch(session.linear, ISSUE, options[ID], selection)
    rows = [event.row() for event in (history.creation(issue), *history.changes(issue["history"]["nodes"]))]
    latest = rows[-(limits.row_limit(session, options, None) or 0) :]
    return limits.table(session, "history", latest, Total(len(rows)), {"issue": issue["identifier"]})


COMMANDS = (
    Command(
        "history",
        "Show who changed what in an issue, oldest first. Linear records nothing in an issue's first three minutes.",
        run_history,
        ("lql history PROD-42",),
        (LIMIT.but(help="the latest N alone"), *hidden(ALL)),
        positional=(ID,),
        required=(ID,),
    ),
)
