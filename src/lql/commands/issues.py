"""Finding issues: list and search."""

from lql.commands import issue_filters, issue_order, listing, script, showing
from lql.commands.arguments import ALL, COUNT, LIMIT
from lql.commands.session import Session
from lql.errors import Fault, LqlError
from lql.linear import filters, reads
from lql.linear.documents import Argument
from lql.model import values
from lql.model.command import FIELDS, Command
from lql.model.fields import merged
from lql.model.issue import ISSUE, STATE
from lql.model.options import Option, Options
from lql.model.results import Result, Row, Script
from lql.model.words import fold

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


def _list(session: Session, options: Options) -> Result:
    """A list, or with TEXT a search."""
    term = " ".join(options.all(TEXT))
    chosen = issue_filters.selected(session, options, searching=bool(term))
    order = issue_order.order_of(session, options, searching=bool(term))
    counting, scripted = COUNT in options, session.scripted and FIELDS not in options
    telling = chosen.telling + ([order.field.name] if order else [])
    shown = showing.columns(ISSUE, options, _usual_columns(session, telling))
    needed = [order.field] if order and term else []
    needed += [] if chosen.blocked is None else [ISSUE.fields["blocked_by"]]
    selection = ISSUE.selection(needed if counting else [*shown.values(), *needed])
    selection = merged([*selection, *script.LINE]) if scripted and not counting else selection
    limit, keep = (
        showing.limit_of(options, session.settings.config.limit),
        None if chosen.blocked is None else chosen.keeps,
    )
    by_total = bool(term) and counting and keep is None

    def read(where: Row | None) -> reads.Many:
        arguments = {"includeArchived": Argument("Boolean", True)} if chosen.with_archived else {}
        if not term:
            arguments |= {"sort": Argument("[IssueSortInput!]", order.on_server())} if order and not counting else {}
            return reads.listing(ISSUE, selection, where, arguments, limit=limit, keep=keep)
        arguments |= {"term": Argument("String!", term), "includeComments": Argument("Boolean", True)}
        arguments |= {"filter": Argument("IssueFilter", where)} if where else {}
        most = (
            1 if by_total else _MOST_SORTED if order and not counting else limit
        )  # the first by another order may be anywhere
        return reads.Many(
            "searchIssues", selection, arguments, root="issue", limit=most, keep=keep, with_total=by_total
        )

    found = filters.select(session.linear, chosen.criteria, chosen.clauses, read)
    _show_state_names(session, options, found)
    if term and order and not counting and found.rows.has_more:
        message = f"Over {_MOST_SORTED} issues match, and Linear cannot sort a search."
        raise LqlError(Fault.INVALID_VALUE, message, param="--sort", hint="Add words or filters, or drop --sort.")
    above = listing.fixed_by(chosen.criteria, found)
    if counting:
        return Result({"count": found.rows.total if by_total else len(found.rows.nodes)}, above=_only(above, "team"))
    nodes, cut = showing.cut_to(order.applied(found.rows.nodes) if order and term else found.rows.nodes, limit)
    if not nodes and chosen.only_open:
        session.console.note("no open issue matches; --state all includes the closed ones")
    rows = [showing.row(node, shown) for node in nodes]
    result = showing.table("issues", rows, options, above=_only(above, "team", *shown), cut=cut or found.rows.has_more)
    return result._replace(script=Script([script.line(node) for node in nodes])) if scripted else result


def _only(above: Row, *names: str) -> Row:
    return {name: value for name, value in above.items() if name in names}


def _usual_columns(session: Session, telling: list[str]) -> list[str]:
    configured = session.settings.config.fields
    if unknown := [name for name in configured if not ISSUE.find(name)]:
        raise LqlError(Fault.BAD_CONFIG, f"In the config, [defaults] fields: there is no field {unknown[0]!r}.")
    return [*(configured or ISSUE.columns), *telling]


def _show_state_names(session: Session, options: Options, found: filters.Found) -> None:
    """`in-progress` is shown as the name that it matched. A type is canonical as it is."""
    for word in options.all(STATE):
        matched = {state["name"] for state in found.named.get(("state", word), ())}
        is_type = word in (*values.OPEN_TYPES, *values.CLOSED_TYPES, "open", "closed")
        if len(matched) == 1 and word not in matched and (not is_type or fold(word) in map(fold, matched)):
            session.invocation.assume(STATE, matched.pop(), instead_of=word)


_FILTERS = (*issue_filters.OPTIONS, *issue_order.OPTIONS, LIMIT, ALL, COUNT)
_WIDE = "--fields id,state,priority,title,labels,assignee,project,cycle,due,updated"
_REWRITES = {
    **dict.fromkeys(("all-assignees", "no-archived"), ""),
    **dict.fromkeys(("verbose", "v", "long", "wide", "full", "detailed"), _WIDE),
    **dict.fromkeys(("stale", "not-updated-since"), "--updated-before {}"),
    "A": "--creator {}",
    "older-than": "--created-before {}",
    "days": "--since {}d",
    "match": "--match-{}",
    "match-any": "",
}
_VALUELESS = {
    "ids": "--fields id",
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
    "in": "For titles alone: lql list --title TEXT --state all",
    **dict.fromkeys(
        ("group-by", "by"),
        "lql list --sort state or lql list --all --jq 'group_by(.state) | map({(.[0].state): length}) | add'",
    ),
    "min-priority": "List the priorities: lql list --priority urgent,high",
    **dict.fromkeys(("blocked-by", "blocks", "blocking"), "lql list --blocked or lql view ID --fields relations"),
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
    _list,
    ('lql search "token refresh" --team PROD',),
    _FILTERS,
    positional=(TEXT,),
    required=(TEXT,),
    kind=ISSUE,
    rewrites=_REWRITES | {"include-comments": ""},
    valueless=_VALUELESS,
    advice=_ADVICE,
)
COMMANDS = (LIST, SEARCH)
