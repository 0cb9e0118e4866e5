"""`lql search`."""

from lql.issues import issue_lists
from lql.issues.list import LIST
from lql.issues.search_hits import Search
from lql.model import values
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.objects import lists
from lql.runtime.session import Session

TEXT = Option(
    "text",
    values.nonblank,
    "TEXT",
    "the words to look for; qualifiers such as label:Bug are filters",
    aliases="query search term keyword contains",
    shared=dict.fromkeys("qS"),
    many=True,
)


def _search(session: Session, options: Options) -> Result:
    options = issue_lists.with_newest_first(options)
    options, words = issue_lists.split_qualifiers(session, options, TEXT)
    return lists.listed((Search if words else issue_lists.IssueList)(session, options, words))


SEARCH = LIST._replace(
    name="search",
    summary="Search titles, descriptions and comments in all teams and states. It takes the filters of list.",
    run=_search,
    examples=('lql search "token refresh" --team PROD',),
    options=(*issue_lists.OPTIONS, issue_lists.PLACES, issue_lists.EXACT),
    positional=(TEXT,),
    required=(TEXT,),
    spare=(),
)
COMMANDS = (SEARCH,)
