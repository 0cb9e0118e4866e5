"""Finding issues: list and search."""

from collections.abc import Callable

from lql.errors import Fault, LqlError
from lql.handlers import display, issue_filters, issue_sort, lists
from lql.handlers.options import ALL, COUNT, LIMIT, WITH
from lql.linear import filters, reads
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.command import Command
from lql.model.fields import Node, merged
from lql.model.issue import ISSUE, STATE
from lql.model.options import Option, Options
from lql.model.results import Result, Row
from lql.model.words import fold
from lql.output import rust_json
from lql.runtime.session import Session

_MOST_SORTED = 1000
"""Linear allows 30 searches a minute, and each page is one."""

TEXT = Option(
    "text",
    values.nonblank,
    "TEXT",
    "the words to look for",
    aliases="query search term keyword contains",
    shared=dict.fromkeys("qS"),
    many=True,
)


class _Query:
    """What a list and a search share: the filters, the fields to fetch, and the shape of the result."""

    def __init__(self, session: Session, options: Options, *, searching: bool) -> None:
        self._session, self._options = session, options
        self._chosen = chosen = issue_filters.selected(session, options, searching=searching)
        self.order = issue_sort.order_of(session, options, searching=searching)
        self.limit = display.limit_of(options, session.settings.config.limit)
        self.keep = None if chosen.blocked is None else chosen.keeps
        self.arguments = {"includeArchived": Argument("Boolean", True)} if chosen.with_archived else {}
        sorted_by = [self.order.field] if self.order else []
        usual = _usual_columns(session, [*chosen.telling, *(field.name for field in sorted_by)])
        self._shown = {} if COUNT in options else display.columns(ISSUE, options, usual)
        self._scripted = display.wants_rust_json(session, COUNT)
        used_here = [*(sorted_by if searching else []), *([ISSUE.fields["blocked_by"]] if self.keep else [])]
        selection = ISSUE.selection([*self._shown.values(), *used_here])
        self.selection = merged([*selection, *rust_json.LINE]) if self._scripted else selection

    def run(self, read: Callable[[Row | None], reads.Many]) -> reads.Many:
        found = filters.select(self._session.linear, self._chosen.criteria, self._chosen.clauses, read)
        _show_state_names(self._session, self._options, found)
        fixed = lists.fixed_by(self._chosen.criteria, found)
        self._above = {name: value for name, value in fixed.items() if name == "team" or name in self._shown}
        return found.rows

    def count(self, count: int) -> Result:
        return Result({"count": count}, above=self._above)

    def table(self, issues: list[Node], *, cut: bool) -> Result:
        if not issues and self._chosen.only_open:
            self._session.console.note("no open issue matches; --state all includes the closed ones")
        rows = [display.row(issue, self._shown) for issue in issues]
        result = display.table("issues", rows, self._options, above=self._above, cut=cut)
        if not self._scripted:
            return result
        return result._replace(script=rust_json.issue_lines(issues, display.added_fields(ISSUE, self._options)))


def _list(session: Session, options: Options) -> Result:
    query = _Query(session, options, searching=False)
    arguments = dict(query.arguments)
    if query.order and COUNT not in options:
        arguments["sort"] = Argument("[IssueSortInput!]", query.order.on_server())
    rows = query.run(
        lambda where: reads.listing(ISSUE, query.selection, where, arguments, limit=query.limit, keep=query.keep)
    )
    return query.count(len(rows.nodes)) if COUNT in options else query.table(rows.nodes, cut=rows.has_more)


def _search(session: Session, options: Options) -> Result:
    query = _Query(session, options, searching=True)
    if any(
        word.startswith(("is:", "label:", "state:", "status:", "assignee:"))
        for word in " ".join(options.all(TEXT)).split()
    ):
        session.console.note("that is looked for as text; filters are flags, such as --state and --label")
    order = None if COUNT in options else query.order
    by_total = COUNT in options and query.keep is None
    # Linear orders by relevance alone, so the first by another order may be on any page.
    limit = 1 if by_total else _MOST_SORTED if order else query.limit
    words = {"term": Argument("String!", " ".join(options.all(TEXT))), "includeComments": Argument("Boolean", True)}

    def read(where: Row | None) -> reads.Many:
        arguments = query.arguments | words | ({"filter": Argument("IssueFilter", where)} if where else {})
        return reads.Many(
            "searchIssues", query.selection, arguments, root="issue", limit=limit, keep=query.keep, with_total=by_total
        )

    rows = query.run(read)
    if COUNT in options:
        return query.count(rows.total if by_total else len(rows.nodes))
    if order is None:
        return query.table(rows.nodes, cut=rows.has_more)
    if rows.has_more:
        message = f"Over {_MOST_SORTED} issues match, and Linear cannot sort a search."
        raise LqlError(Fault.INVALID_VALUE, message, param="--sort", hint="Add words or filters, or drop --sort.")
    issues, cut = display.cut_to(order.applied(rows.nodes), query.limit)
    return query.table(issues, cut=cut)


def _usual_columns(session: Session, telling: list[str]) -> list[str]:
    configured = session.settings.config.fields
    if unknown := [name for name in configured if not ISSUE.find(name)]:
        raise LqlError(Fault.BAD_CONFIG, f"In the config, [defaults] fields: there is no field {unknown[0]!r}.")
    return [*(configured or ISSUE.columns), *telling]


def _show_state_names(session: Session, options: Options, found: filters.Found) -> None:
    """`in-progress` is shown as the name that it matched. A type is canonical as it is."""
    for word in options.all(STATE):
        matched = {state["name"] for state in found.named.get(("state", word), ())}
        is_type = word in (*values.STATE_TYPES, "open", "closed")
        if len(matched) == 1 and word not in matched and (not is_type or fold(word) in map(fold, matched)):
            session.invocation.assume(STATE, matched.pop(), instead_of=word)


_FILTERS = (*issue_filters.OPTIONS, *issue_sort.OPTIONS, WITH, LIMIT, ALL, COUNT)
_WIDE = "--fields id,state,priority,title,labels,assignee,project,cycle,due,updated"
_WITHOUT = {"archived": "", "completed": "--not-state completed"}
_WITHOUT |= dict.fromkeys(("sub-issues", "subtasks", "children"), "--parent none")
_LISTED_ANYWAY = ("sub-issues", "subtasks", "triage", "backlog", "unassigned", "blocked", "overdue")
_REWRITES = {
    **{prefix + word: flags for prefix in ("no-", "not-", "exclude-", "hide-") for word, flags in _WITHOUT.items()},
    **{f"include-{word}": "" for word in _LISTED_ANYWAY},
    **dict.fromkeys(("all-assignees", "any-assignee", "unarchived"), ""),
    "has-label": "--label {}",
    "due-by": "--due=<={}",
    **dict.fromkeys(("verbose", "v", "long", "wide", "full", "detailed"), _WIDE),
    **dict.fromkeys(("stale", "not-updated-since"), "--updated-before {}"),
    "A": "--creator {}",
    "older-than": "--created-before {}",
    "newer-than": "--created-after {}",
    "days": "--since {}d",
    "match": "--match-{}",
    "match-any": "",
}
_VALUELESS = {
    **dict.fromkeys(("ids", "ids-only", "id-only"), "--jq .[].id"),
    **{f"without-{word}": f"--{word} none" for word in ("assignee", "label", "labels", "project")},
    "has-label": "--has labels",
    "assigned": "--has assignee",
    "A": "",
    "completed": "--state completed",
    "cycle": "--cycle current",
    "stale": "--updated-before 30d",
}
_ADVICE = {
    "filter": 'By state: lql list --state Todo. By text: lql search "text"',
    **dict.fromkeys(("jql", "where"), "Each field is a flag: lql list --state Todo --due-before friday"),
    **dict.fromkeys(
        ("page", "offset", "cursor", "skip"), "Paging is automatic: lql list --limit 100 or lql list --all"
    ),
    **dict.fromkeys(("in-title", "title-only"), "For titles alone: lql list --title TEXT --state all"),
    **dict.fromkeys(
        ("group-by", "by"),
        "lql list --sort state or lql list --all --jq 'group_by(.state) | map({(.[0].state): length}) | add'",
    ),
    **dict.fromkeys(("min-priority", "not-priority"), "List the priorities: lql list --priority urgent,high"),
    "due-soon": "Say how soon: lql list --due 7d",
    **dict.fromkeys(
        ("blocked-by", "blocks", "blocking", "related-to"),
        "lql view ID --fields relations or lql list --with relations",
    ),
}

LIST = Command(
    "list",
    "List issues: the open ones, most urgent first, in the detected team or else in all.",
    _list,
    (
        "lql list --team PROD --state Todo --priority urgent",
        "lql list --assignee me --overdue",
        "lql list --project Tokamak --ready --fields id,title,estimate",
    ),
    _FILTERS,
    spare=(*(ISSUE.fields[name].filters[0] for name in ("team", "state", "priority", "assignee")), LIMIT),
    kind=ISSUE,
    rewrites=_REWRITES,
    valueless=_VALUELESS,
    advice=_ADVICE,
)
SEARCH = Command(
    "search",
    "Search titles, descriptions and comments, in all teams and states. It takes the filters of list.",
    _search,
    ('lql search "token refresh" --team PROD',),
    _FILTERS,
    positional=(TEXT,),
    required=(TEXT,),
    kind=ISSUE,
    rewrites=_REWRITES
    | {"in": "--in-{}"}
    | dict.fromkeys(("comments", "include-comments", "search-comments", "in-comments", "in-description"), ""),
    valueless=_VALUELESS,
    advice=_ADVICE,
)
COMMANDS = (LIST, SEARCH)
