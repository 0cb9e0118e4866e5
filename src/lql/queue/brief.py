"""`lql brief`: what to know on starting work, in one request and a few hundred tokens."""

from collections.abc import Callable, Sequence
from shlex import join

from lql.linear import names, reads
from lql.linear.filters import all_clauses, any_clause, passing_any
from lql.linear.query_builder import Argument
from lql.model import claims, dates, values
from lql.model.command import Command
from lql.model.issue import ISSUE, TEAM
from lql.model.kind import ObjectType
from lql.model.kinds.notifications import NOTIFICATION, UNREAD_SELECTION, is_unread
from lql.model.kinds.teams import CYCLE_KIND
from lql.model.name_rules import ANYWHERE, TEAM_NAMES
from lql.model.options import Options
from lql.model.results import Json, Result, Row, without_empty
from lql.model.selections import Nested, Node, Selection, merged
from lql.model.words import excerpt
from lql.objects.options import ALL_TEAMS
from lql.queue import ranking
from lql.runtime import branch_issue
from lql.runtime.session import Session

# These keep the whole under 600 tokens, whatever the workspace holds.
_MOST_ROWS = {"under_way": 4, "next": 3, "overdue": 3, "cycles": 3, "unfinished": 2}
_DAY = 86_400
_TEXT_BYTES = 56
_MOST_COUNTED = 25
_MINE: Row = {"assignee": {"isMe": {"eq": True}}}
_NOBODYS: Row = {"assignee": {"null": True}}
_URGENT_THEN_OLDEST = [
    {"priority": {"order": "Descending", "noPriorityFirst": False}},
    {"createdAt": {"order": "Ascending"}},
]
_CYCLE_COLUMNS = [CYCLE_KIND.fields[name] for name in ("team", "number", "ends", "progress")]


def _brief(session: Session, options: Options) -> Result:
    team_word = options.get(TEAM) or (None if ALL_TEAMS in options else session.detected_team())
    team = names.prepare(session.linear, TEAM_NAMES, filter(None, [team_word]))
    sources = _Sources(session, {"team": passing_any(team.comparisons)} if team_word else {})
    session.linear.read(*team.reads, *sources.reads)
    found_team = team.one(team_word) if team_word else None
    if found_team and not team.first_filter_selects([found_team], ANYWHERE):  # it was spelt loosely
        sources = _Sources(session, {"team": {"id": {"eq": found_team["id"]}}})
        session.linear.read(*sources.reads)

    viewer = sources.viewer.require()
    worker = ranking.Worker(viewer["id"], session.settings.agent)
    data = {
        "user": viewer["displayName"],
        "agent": worker.agent,
        "workspace": viewer["organization"]["urlKey"],
        "team": found_team and found_team["key"],
        "branch_issue": sources.branch and sources.branch.node and sources.branch.node["identifier"],
        **_section("under_way", _own_claims_first(sources.started.nodes, worker), _started_row, sources.started),
        "next": [_issue_row(issue, "priority") for issue in sources.next_for(worker)[: _MOST_ROWS["next"]]],
        **_section("overdue", sources.overdue.nodes, lambda issue: _issue_row(issue, "due"), sources.overdue),
        "unread": _count(sum(map(is_unread, sources.inbox.nodes)), sources.inbox),
        "cycles": [{field.name: field.shown(cycle) for field in _CYCLE_COLUMNS} for cycle in sources.cycles.nodes],
        **_unfinished_writes(session),
    }
    return Result(data, brief=without_empty(data))


class _Sources:
    """All that the brief reads. None of it pages, so it is one request."""

    def __init__(self, session: Session, in_team: Row) -> None:
        self.viewer = reads.viewer(ObjectType("user", "user"), ("id displayName organization{urlKey}",))
        branch = None if session.host.confined else session.host.programs.git_branch()
        self.branch = branch_issue.search(branch, ("identifier",)) if branch else None
        self.started = _issues([_MINE, _in_states(["started"])], ["state{name}", *claims.SELECTION])
        free = [in_team, any_clause([_MINE, _NOBODYS]), {"hasBlockedByRelations": {"eq": False}}]
        self._waiting = [_issues([*free, _in_states([each])], ranking.SELECTION, 10) for each in ranking.WAITING_TYPES]
        late = {"dueDate": {"lt": str(dates.now().date())}}
        concerns_me = any_clause([_MINE, all_clauses([_NOBODYS, in_team] if in_team else [_NOBODYS])])
        self.overdue = _issues([late, _in_states(values.OPEN_TYPES), concerns_me], ["dueDate"])
        self.inbox = reads.listing(NOTIFICATION, UNREAD_SELECTION, limit=reads.MAX_PAGE)
        current = {"isActive": {"eq": True}, **in_team}
        self.cycles = reads.listing(
            CYCLE_KIND, CYCLE_KIND.selection(_CYCLE_COLUMNS), current, limit=_MOST_ROWS["cycles"]
        )
        self.reads: list[reads.Read] = [
            self.viewer,
            self.started,
            *self._waiting,
            self.overdue,
            self.inbox,
            self.cycles,
        ]
        self.reads += [self.branch] if self.branch else []

    def next_for(self, worker: ranking.Worker) -> list[Node]:
        free = (issue for read in self._waiting for issue in read.nodes if ranking.obstacle(issue, worker) is None)
        return sorted(free, key=ranking.rank)


def _in_states(types: Sequence[str]) -> Row:
    return {"state": {"type": {"in": list(types)}}}


def _issues(clauses: Sequence[Row], select: Selection, limit: int = _MOST_COUNTED) -> reads.Many:
    """The most urgent issues that pass all the clauses."""
    unpaged = (part._replace(sample_as=part.key) if isinstance(part, Nested) else part for part in select)
    order = {"sort": Argument("[IssueSortInput!]", _URGENT_THEN_OLDEST)}
    where = all_clauses([clause for clause in clauses if clause])
    return reads.listing(ISSUE, merged(["id identifier title", *unpaged]), where, order, limit=limit)


def _own_claims_first(issues: Sequence[Node], worker: ranking.Worker) -> list[Node]:
    def place(issue: Node) -> int:
        claim = claims.holder(issue)
        return 1 if claim is None else 0 if claim.is_by(worker.agent, worker.user_id) else 2

    return sorted(issues, key=place)


def _issue_row(issue: Node, *columns: str) -> Row:
    shown = {name: ISSUE.fields[name].shown(issue) for name in ("id", *columns, "title")}
    return {name: excerpt(value, _TEXT_BYTES) if isinstance(value, str) else value for name, value in shown.items()}


def _started_row(issue: Node) -> Row:
    return _issue_row(issue, "state", "claimed_by")


def _section(name: str, issues: Sequence[Node], row: Callable[[Node], Row], read: reads.Many) -> Row:
    """The first rows, and how many there are in all if that is more."""
    rows = list(map(row, issues[: _MOST_ROWS[name]]))
    return {name: rows, f"{name}_total": _count(len(issues), read) if len(issues) > len(rows) else None}


def _count(found: int, read: reads.Many) -> Json:
    return f"{found} or more" if read.has_more else found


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
        ("lql brief", "lql brief --team ENG --agent api"),
        (TEAM.but(help="the team for what is next, and for the cycle"), ALL_TEAMS),
        spare=(TEAM,),
    ),
)
