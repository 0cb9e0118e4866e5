"""`lql brief`: what to know on starting work, in one request and a few hundred tokens."""

from collections.abc import Callable, Sequence
from shlex import join

from lql.linear import names, reads
from lql.linear.filters import exact, key_is, passing_any
from lql.linear.query_builder import Argument
from lql.model import claims, dates, values
from lql.model.command import AGENT, Command
from lql.model.conditions.tree import ALWAYS, Condition, Operator, RawFilter, Term, all_of, any_of
from lql.model.issue import ISSUE, TEAM
from lql.model.kind import ObjectType
from lql.model.kinds.notifications import NOTIFICATION, UNREAD_SELECTION, is_unread
from lql.model.kinds.teams import CYCLE_KIND
from lql.model.name_rules import ANYWHERE, TEAM_NAMES
from lql.model.options import Option, Options, switch
from lql.model.results import Default, Json, Result, Row, without_empty
from lql.model.selections import Nested, Node, Selection, merged
from lql.model.words import excerpt
from lql.objects import display
from lql.objects.options import ALL_TEAMS
from lql.queue import attempts, news, ranking
from lql.queue.ranking import MINE, NOBODYS
from lql.runtime import branch_issue
from lql.runtime.session import Session

# These keep the whole under 600 tokens, whatever the workspace holds.
_MOST_ROWS = {"under_way": 4, "comments": 2, "next": 3, "overdue": 3, "cycles": 3, "unfinished": 2}
_DAY = 86_400
_TEXT_BYTES = 56
_MOST_COUNTED = 25
_FREE_PARENT = {"hasBlockedByRelations": {"eq": False}, "state": {"type": {"nin": list(ranking.DISMISSED_TYPES)}}}
_PARENT_IS_FREE = RawFilter({"or": [{"parent": {"null": True}}, {"parent": _FREE_PARENT}]})
_URGENT_THEN_OLDEST = [
    {"priority": {"order": "Descending", "noPriorityFirst": False}},
    {"createdAt": {"order": "Ascending"}},
]
_ORIGIN = ISSUE.fields["origin"]
_CYCLE_COLUMNS = [CYCLE_KIND.fields[name] for name in ("team", "number", "ends", "progress")]


def _since(text: str) -> dates.Period:
    """`last` has no start until the agent is known."""
    return dates.Period(None, None) if text.lower() == "last" else dates.after(text)


SINCE = Option(
    "since",
    _since,
    "DATE|last",
    "instead, what others have changed in your issues since then, or since this agent last asked",
    implies={"since-last": "last", "changes": "last"},
)
HOOK = switch("hook", "for a session hook: say nothing if there is no key, or no answer in 3 s")


def _brief(session: Session, options: Options) -> Result:
    if HOOK in options:
        from lql.queue.hook import quietly

        return quietly(session, options.without(HOOK))
    if SINCE in options:
        from lql.queue.changes import changes_since

        return changes_since(session, options, options[SINCE].start)
    team_word = options.get(TEAM) or (None if ALL_TEAMS in options else session.detected_team())
    team = names.prepare(session.linear, TEAM_NAMES, filter(None, [team_word]))
    sources = _Sources(session, RawFilter({"team": passing_any(team.comparisons)}) if team_word else ALWAYS)
    session.linear.read(*team.reads, *sources.reads)
    found_team = team.one(team_word) if team_word else None
    if found_team and not team.first_filter_selects([found_team], ANYWHERE):  # it was spelt loosely
        sources = _Sources(session, key_is("team.id", found_team["id"]))
        session.linear.read(*sources.reads)

    if found_team and TEAM not in options:
        session.show_default(Default("team", found_team["key"], ALL_TEAMS.flag))
    viewer = sources.viewer.require()
    worker = ranking.Worker(viewer["id"], session.settings.agent)
    data = {
        "user": viewer["displayName"],
        "agent": worker.agent,
        "workspace": viewer["organization"]["urlKey"],
        "team": found_team and found_team["key"],
        "branch_issue": sources.branch and sources.branch.node and sources.branch.node["identifier"],
        **_section("under_way", _own_claims_first(sources.started.nodes, worker), _started_row, sources.started),
        **_section("comments", _said_on_own_claims(sources.started.nodes, worker), _comment_row),
        **_section("next", sources.next_for(worker), lambda issue: _issue_row(issue, "priority"), *sources.waiting),
        **_section("overdue", sources.overdue.nodes, lambda issue: _issue_row(issue, "due"), sources.overdue),
        "unread": _count(sum(map(is_unread, sources.inbox.nodes)), sources.inbox),
        **_section("cycles", sources.cycles.nodes, _cycle_row, sources.cycles),
        **_unfinished_writes(session),
    }
    return Result(data, brief=without_empty(data))


class _Sources:
    """All that the brief reads. None of it pages, so it is one request."""

    def __init__(self, session: Session, in_team: Condition) -> None:
        self.viewer = reads.viewer(ObjectType("user", "user"), ("id displayName organization{urlKey}",))
        branch = session.host.git_branch()
        self.branch = branch_issue.search(branch, ("identifier",)) if branch else None
        said = [news.COMMENTS._replace(first=10)] if session.settings.agent else []
        self.started = _issues([MINE, _in_states(["started"])], ["state{name}", *claims.SELECTION, *said])
        free = [in_team, any_of([MINE, NOBODYS]), key_is("hasBlockedByRelations", False), _PARENT_IS_FREE]
        self.waiting = [_issues([*free, _in_states([each])], ranking.SELECTION, 10) for each in ranking.WAITING_TYPES]
        late = Term(ISSUE.fields["due"], Operator.LESS, (dates.now(),))
        concerns_me = any_of([MINE, all_of([NOBODYS, in_team])])
        self.overdue = _issues([late, _in_states(values.OPEN_TYPES), concerns_me], ["dueDate"])
        self.inbox = reads.listing(NOTIFICATION, UNREAD_SELECTION, limit=reads.MAX_PAGE)
        current = all_of([key_is("isActive", True), in_team])
        self.cycles = reads.matching(CYCLE_KIND, CYCLE_KIND.selection(_CYCLE_COLUMNS), current, limit=_MOST_COUNTED)
        self.reads: list[reads.Read] = [
            self.viewer,
            self.started,
            *self.waiting,
            self.overdue,
            self.inbox,
            self.cycles,
        ]
        self.reads += [self.branch] if self.branch else []

    def next_for(self, worker: ranking.Worker) -> list[Node]:
        free = (issue for read in self.waiting for issue in read.nodes if ranking.obstacle(issue, worker) is None)
        standings = [(attempts.standing(None, issue), issue) for issue in sorted(free, key=ranking.rank)]
        return [issue for each, issue in sorted(standings, key=lambda pair: pair[0].failures) if not each.parked_for]


def _in_states(types: Sequence[str]) -> Condition:
    return key_is("state.type", *types)


def _issues(conditions: Sequence[Condition], select: Selection, limit: int = _MOST_COUNTED) -> reads.Many:
    """The most urgent issues that pass all the conditions."""
    unpaged = (part._replace(sample_as=part.key) if isinstance(part, Nested) else part for part in select)
    order = {"sort": Argument("[IssueSortInput!]", _URGENT_THEN_OLDEST)}
    where = exact(all_of(conditions))
    return reads.listing(ISSUE, merged(["id identifier title", *_ORIGIN.select, *unpaged]), where, order, limit=limit)


def _own_claims_first(issues: Sequence[Node], worker: ranking.Worker) -> list[Node]:
    def place(issue: Node) -> int:
        claim = claims.holder(issue)
        return 1 if claim is None else 0 if claim.is_by(worker.agent, worker.user_id) else 2

    return sorted(issues, key=place)


def _said_on_own_claims(issues: Sequence[Node], worker: ranking.Worker) -> list[Node]:
    """People's comments since this agent's claims began, newest first. A new session has seen none of them."""
    held = [each for each in issues if (claim := claims.holder(each)) and claim.is_by(worker.agent, worker.user_id)]
    said = (
        comment | {"on": issue["identifier"]}
        for issue in held
        for comment in news.from_people(issue, news.held_since(issue, worker.agent) or "")
    )
    return sorted(said, key=lambda comment: comment["createdAt"], reverse=True)


def _comment_row(comment: Node) -> Row:
    return {"issue": comment["on"], "body": comment["body"]}


def _issue_row(issue: Node, *columns: str) -> Row:
    return {name: ISSUE.fields[name].shown(issue) for name in ("id", *columns, "title")}


def _shortened(row: Row) -> Row:
    return {name: excerpt(value, _TEXT_BYTES) if isinstance(value, str) else value for name, value in row.items()}


def _started_row(issue: Node) -> Row:
    return _issue_row(issue, "state", "claimed_by")


def _cycle_row(cycle: Node) -> Row:
    return {field.name: field.shown(cycle) for field in _CYCLE_COLUMNS}


def _section(name: str, nodes: Sequence[Node], row: Callable[[Node], Row], *sources: reads.Many) -> Row:
    """The first rows, and how many there are in all if that is more."""
    rows = list(map(row, nodes[: _MOST_ROWS[name]]))
    rows = [_shortened(each) for each in display.with_origins(ISSUE, rows, nodes)]
    total = _count(len(nodes), *sources)
    return {name: rows, f"{name}_total": None if total == len(rows) else total}


def _count(found: int, *sources: reads.Many) -> Json:
    return f"{found} or more" if any(read.has_more for read in sources) else found


def _unfinished_writes(session: Session) -> Row:
    recent = session.writer.journal.incomplete(session.settings.agent, since=session.host.clock.time() - _DAY)
    ops = [op for op in recent if op.state.unfinished]
    rows = [
        {"line": excerpt(join(op.intent.argv), _TEXT_BYTES), "finish": f"lql retry {op.id}"}
        for op in ops[: _MOST_ROWS["unfinished"]]
    ]
    return {"unfinished": rows, "unfinished_total": len(ops) if len(ops) > len(rows) else None}


COMMANDS = (
    Command(
        "brief",
        "Show what to know on starting work: what is under way, next and overdue, the inbox, the cycle.",
        _brief,
        ("lql brief", "lql brief --team ENG --agent api", "lql brief --since last --agent api"),
        (TEAM.but(help="the team for what is next, and for the cycle"), SINCE, HOOK, ALL_TEAMS, AGENT),
        spare=(TEAM,),
    ),
)
