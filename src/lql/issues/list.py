"""`lql list`."""

from lql.errors import Fault, LqlError
from lql.issues import issue_lists, issue_selection
from lql.issues.issue_selection import WHERE, IssueSelection
from lql.model import values
from lql.model.command import Command
from lql.model.issue import ISSUE, PROJECT_OR_TEAM
from lql.model.options import Option, Options
from lql.model.results import Result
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
            return issue_lists.show_search(session, options, words)
    selection = IssueSelection(session, options)
    return issue_lists.show(session, options, selection, issue_selection.order_of(session, options))


_WIDE = "--fields id,state,priority,title,labels,assignee,project,cycle,due,updated"
_WITHOUT = {"archived": "", "completed": "--not-state completed"}
_WITHOUT |= dict.fromkeys(("sub-issues", "subtasks", "children"), "--parent none")
_LISTED_ANYWAY = ("sub-issues", "subtasks", "triage", "backlog", "unassigned", "blocked", "overdue")
_REWRITES = {
    **{prefix + word: flags for prefix in ("no-", "not-", "exclude-", "hide-") for word, flags in _WITHOUT.items()},
    **{f"include-{word}": "" for word in _LISTED_ANYWAY},
    **dict.fromkeys(("all-assignees", "any-assignee", "unarchived"), ""),
    **{f"{verb}-{state}": f"--not-state {state}" for verb in ("exclude", "hide") for state in ("done", "canceled")},
    "has-label": "--label {}",
    **dict.fromkeys(("verbose", "v", "long", "wide", "full", "detailed"), _WIDE),
    "oldest-first": "--sort created:asc",
    "newest-first": "--sort created",
    **dict.fromkeys(("stale", "not-updated-since", "not-updated-in"), "--updated-before {}"),
    "A": "--creator {}",
    "older-than": "--created-before {}",
    "newer-than": "--created-after {}",
    "days": "--since {}d",
    "match": "--match-{}",
    "match-any": "",
    "search-comments": "",
}
_VALUELESS = {
    **dict.fromkeys(("ids", "ids-only", "id-only"), "--jq .[].id"),
    **{f"without-{word}": f"--{word} none" for word in ("assignee", "label", "labels", "project")},
    "has-label": "--has labels",
    "assigned": "--has assignee",
    **dict.fromkeys(("blocks", "blocking"), "--has blocks"),
    "blocked-by": "--blocked",
    "A": "",
    "completed": "--state completed",
    "cycle": "--cycle current",
    "stale": "--updated-before 30d",
}
_ADVICE = {
    **dict.fromkeys(
        ("page", "offset", "cursor", "skip"), "Paging is automatic: lql list --limit 100 or lql list --all"
    ),
    **dict.fromkeys(("in-title", "title-only"), "For titles alone: lql list --title TEXT --state all"),
    "due-soon": "Say how soon: lql list --due 7d",
}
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
    (*issue_lists.OPTIONS, SEARCHING, issue_lists.PLACES.without_spellings(("match",)), PROJECT_OR_TEAM),
    spare=(WHERE, *(option for name in _BY_BARE_WORD for option in issue_lists.OPTIONS if option.name == name), LIMIT),
    kind=ISSUE,
    notes="Each field also has --not-X, and an ordered one --min-X and --max-X: --not-label Bug --min-priority high.",
    rewrites=_REWRITES,
    valueless=_VALUELESS,
    advice=_ADVICE,
    derive=issue_selection.derive,
)
COMMANDS = (LIST,)
