"""`lql list`."""

from lql.errors import Fault, LqlError
from lql.issues import issue_lists
from lql.issues.destinations import PROJECT_OR_TEAM
from lql.issues.issue_selection import WHERE
from lql.model import values
from lql.model.command import Command
from lql.model.issue import ISSUE
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.objects import lists
from lql.objects.options import LIMIT
from lql.runtime.session import Session

SEARCHING = Option(
    "search", values.nonblank, "TEXT", aliases="query text term keyword contains", shared=dict.fromkeys("qS"), many=True
)
"""As in gh: words make the list a search, and qualifiers alone are conditions."""


def _list(session: Session, options: Options) -> Result:
    options = issue_lists.with_newest_first(options)
    if issue_lists.PLACES in options and SEARCHING not in options:
        hint = "Give the words to look for with --search."
        raise LqlError(Fault.MISSING_ARGUMENT, "--in says where to search.", param=SEARCHING.flag, hint=hint)
    if SEARCHING in options:
        options, words = issue_lists.split_qualifiers(session, options, SEARCHING)
        if words:
            from lql.issues.search_hits import Search

            return lists.listed(Search(session, options, words))
    return lists.listed(issue_lists.IssueList(session, options))


_BY_BARE_WORD = ("team", "state", "priority", "assignee")

LIST = Command(
    "list",
    "List issues: the open ones, most urgent first, in the detected team or else in all.",
    _list,
    (
        "lql list --team PROD --state Todo --priority urgent",
        "lql list --where 'priority >= high and (assignee = me or due < friday)'",
        "lql list --project Tokamak --ready --fields id,title,estimate",
        "lql list --team ENG --group-by assignee --sum estimate",
    ),
    (
        *issue_lists.OPTIONS,
        SEARCHING,
        issue_lists.PLACES.without_spellings(("match",)),
        issue_lists.EXACT.but(help=""),
        PROJECT_OR_TEAM,
    ),
    spare=(WHERE, *(option for name in _BY_BARE_WORD for option in issue_lists.OPTIONS if option.name == name), LIMIT),
    kind=ISSUE,
    notes="Each field also has --not-X, and an ordered one --min-X and --max-X: --not-label Bug --min-priority high.",
    filters=ISSUE,
)
COMMANDS = (LIST,)
