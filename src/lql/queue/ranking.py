"""The queue: which issues an agent may take up, and in what order. `lql next` and `lql brief` share it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lql.issues.issue_selection import IssueSelection
from lql.linear import reads
from lql.linear.filters import key_is
from lql.linear.matches import Matches
from lql.model import claims, values
from lql.model.conditions.tree import (
    Condition,
    Operator,
    SortKey,
    Term,
    all_of,
    any_of,
    conjuncts,
    equals,
    leaves,
)
from lql.model.issue import ISSUE, TEAM, open_blockers, open_children, still_open
from lql.model.kind import ObjectType
from lql.model.options import Options
from lql.model.selections import Nested, Node, Selection, merged
from lql.model.words import fold, some_of
from lql.queue import abandoned, attempts
from lql.runtime.session import Session

WAITING_TYPES = ("unstarted", "backlog")
"""The types of state that the queue draws on, in the order that it prefers them."""
ORDER = (SortKey(ISSUE.fields["priority"]), SortKey(ISSUE.fields["created"], descending=False))
"""As much of the queue's order as Linear can sort by."""
RANK_SELECTION: Selection = ("id priority createdAt state{type}",)
SELECTION = merged(
    [
        *RANK_SELECTION,
        "identifier archivedAt team{key} assignee{id} delegate{id} parent{id}",
        *ISSUE.fields["blocked_by"].select,
        open_children(1),
        *attempts.SELECTION,
    ]
)
"""What `obstacle` needs."""
_LINEAGE = "id parent{id parent{id parent{id}}}"
_BLOCKERS = Nested("inverseRelations", (f"type issue{{identifier archivedAt state{{type}} {_LINEAGE}}}",), 10)
_ANCESTOR = merged(["id parent{id}", _BLOCKERS, *attempts.SELECTION])
DISMISSED_TYPES = ("canceled", "duplicate")
MINE = any_of([key_is("assignee.isMe", True), key_is("delegate.isMe", True)])
"""It serves a person and an app alike, so nobody has to ask first which the key's user is."""
NOBODYS = equals(ISSUE.fields["assignee"], None)
_CHECKED_AT_ONCE = 8
_MOST_NAMED = 20


class Obstacle(StrEnum):
    """Why an issue is not one to take up. Each reads after a number: "3 blocked"."""

    CLOSED = "closed"
    STARTED = "already started"
    TRIAGE = "in triage"
    SOMEONE_ELSES = "someone else's"
    CLAIMED = "claimed"
    BLOCKED = "blocked"
    PARENT = "with open sub-issues"
    PARENT_HELD_BACK = "under a blocked or canceled parent"
    PARENT_ASKED = "under a parent that waits for an answer"
    ASKED = "waiting for an answer"
    FAILED = "failed too often, and waiting for a person's comment"
    OFF_LIMITS = "in a team that the policy keeps agents from"
    BRANCH_IN_USE = "on a branch that another worktree has"


class Worker(NamedTuple):
    """Who is asking: the key's user, and the agent's name if it has one."""

    user_id: str
    agent: str | None


def viewer_read() -> reads.One:
    return reads.viewer(ObjectType("user", "user"), ("id displayName",))


def rank(issue: Node) -> tuple[float, bool, str]:
    """The most urgent first, then Todo before Backlog, then the oldest."""
    return issue["priority"] or 5, issue["state"]["type"] != WAITING_TYPES[0], issue["createdAt"]


def waiting(state_types: Sequence[str]) -> Condition:
    """As much of the queue's rule as a filter can state."""
    return all_of([equals(ISSUE.fields["state_type"], *state_types), any_of([MINE, NOBODYS])])


def obstacle(issue: Node, worker: Worker, *, takes_started: bool = False) -> Obstacle | None:
    """Return why the worker should not take the issue up, as far as the issue itself shows.

    A claim of its own that was interrupted is no obstacle, and nor is what an agent that has died left behind.
    """
    state_type, claim, left_by = issue["state"]["type"], claims.holder(issue), claims.abandoned(issue)
    owners = claims.owners(issue, worker.user_id)
    is_waiting = state_type in WAITING_TYPES or takes_started or (left_by and not left_by.is_review)
    earlier = left_by or (None if claim else claims.standing(issue))
    is_own_unfinished = claim and claim.is_by(worker.agent, worker.user_id) and not claims.is_under_way(claim, issue)
    found = {
        Obstacle.CLOSED: state_type in values.CLOSED_TYPES or issue["archivedAt"],
        Obstacle.TRIAGE: state_type == "triage",
        Obstacle.STARTED: not is_waiting,
        Obstacle.SOMEONE_ELSES: owners - {worker.user_id, earlier and earlier.user["id"]},
        Obstacle.CLAIMED: claim and not is_own_unfinished,
        Obstacle.BLOCKED: open_blockers(issue),
        Obstacle.PARENT: issue["openChildren"]["nodes"],
    }
    return next((each for each, applies in found.items() if applies), None)


def _holds_back_children(parent: Node) -> bool:
    """A parent that is blocked only by its own sub-issues waits for them, not they for it."""

    def is_below(issue: Node | None) -> bool:
        return issue is not None and (issue["id"] == parent["id"] or is_below(issue.get("parent")))

    blockers = [each["issue"] for each in parent[_BLOCKERS.key]["nodes"] if each["type"] == "blocks"]
    is_blocked = parent["state"]["type"] != "completed" and still_open([b for b in blockers if not is_below(b)])
    return parent["state"]["type"] in DISMISSED_TYPES or bool(is_blocked)


def _told(reason: Obstacle, issues: Sequence[str]) -> str:
    """Those that wait for a person are named, since nothing else lists them."""
    is_parked = reason in (Obstacle.ASKED, Obstacle.PARENT_ASKED, Obstacle.FAILED)
    return f"{len(issues)} {reason}" + f" ({some_of(issues, _MOST_NAMED, ' ')})" * is_parked


class Queue:
    """The issues that a line selects, as a queue.

    select  what else to read of each issue that is offered.
    order   replaces the queue's own.
    also    further conditions.
    left_started  the parked issues that it has met whose agents have died on them.
    """

    def __init__(
        self,
        session: Session,
        options: Options,
        select: Selection,
        order: Sequence[SortKey] = (),
        also: Sequence[Condition] = (),
    ) -> None:
        self._session, self._options, self._order, self._also = session, options, order, also
        self._selection = merged([*SELECTION, *select])
        self._viewer = viewer_read()
        self._more_ranked = self._in_order()
        self._ranked: list[str] = []
        self._passed_over: set[str] = set()
        self._on_busy_branches: set[str] = set()
        self._ancestors: dict[str, reads.One] = {}
        self.left_started: list[str] = []
        self._most_attempts = attempts.most_allowed(options)

    @property
    def worker(self) -> Worker:
        self._session.linear.read(self._viewer)
        return Worker(self._viewer.require()["id"], self._session.settings.agent)

    def first(self, count: int | None) -> list[Node]:
        """Return the first issues that are free now. Each is read by its id, since Linear's lists trail its writes.

        Those that have failed come after all the others, so they are found only at the end of the queue.
        """
        by_failures: defaultdict[int, list[Node]] = defaultdict(list)
        at_once = (count or reads.MAX_PAGE) + _CHECKED_AT_ONCE
        for candidates in (self._candidates(), self._abandoned()):
            while (count is None or len(by_failures[0]) < count) and (uuids := list(islice(candidates, at_once))):
                for issue in self._free_among(uuids):
                    by_failures[self._standing(issue).failures].append(issue)
                at_once *= 2
        free = {issue["id"]: issue for failures in sorted(by_failures) for issue in by_failures[failures]}
        return list(free.values())[:count]

    def pass_over(self, issue: Node) -> None:
        self._passed_over.add(issue["id"])

    def note_branch_in_use(self, identifier: str) -> None:
        self._on_busy_branches.add(identifier)

    def why_empty(self) -> str:
        """Say what stands in the way of each open issue that the line selects."""
        selection = IssueSelection(self._session, self._options)
        found = selection.read([], order=ORDER, limit=reads.MAX_PAGE, select=SELECTION)
        if not found.nodes:
            return "no open issue matches"
        behind: defaultdict[Obstacle, list[str]] = defaultdict(list)
        for issue, each in zip(found.nodes, self._obstacles(found.nodes), strict=True):
            behind[each or Obstacle.CLAIMED].append(issue["identifier"])
        reasons = ", ".join(_told(each, behind[each]) for each in sorted(behind, key=lambda each: -len(behind[each])))
        return f"of the {'first ' if found.is_cut else ''}{len(found.nodes)} that match: {reasons}"

    def _free_among(self, uuids: Sequence[str]) -> list[Node]:
        fresh = [reads.One(ISSUE, uuid, self._selection) for uuid in uuids]
        self._session.linear.read(*fresh)
        issues = [read.node for read in fresh if read.node]
        free = [issue for issue, found in zip(issues, self._obstacles(issues), strict=True) if found is None]
        self._passed_over |= set(uuids) - {issue["id"] for issue in free}
        return free

    def _obstacles(self, issues: Sequence[Node]) -> list[Obstacle | None]:
        """Each issue's own obstacle, or else one that takes further reads to find."""
        own = [obstacle(issue, self.worker, takes_started=bool(self._states_asked)) for issue in issues]
        self._read_ancestors([issue for issue, found in zip(issues, own, strict=True) if found is None])
        return [found or self._further_obstacle(issue) for issue, found in zip(issues, own, strict=True)]

    def _further_obstacle(self, issue: Node) -> Obstacle | None:
        is_allowed = all(policy.allows_team(issue["team"]["key"]) for policy in self._session.settings.policies)
        if not (is_allowed or TEAM in self._options):  # a line that asks for that very team is refused instead
            return Obstacle.OFF_LIMITS
        if any(map(_holds_back_children, self._ancestors_of(issue))):
            return Obstacle.PARENT_HELD_BACK
        open_ancestors = (each for each in self._ancestors_of(issue) if each["state"]["type"] != "completed")
        if any(self._standing(each).parked_for is claims.Reason.ASKED for each in open_ancestors):
            return Obstacle.PARENT_ASKED
        if parked := self._standing(issue).parked_for:
            if claims.abandoned(issue) and issue["identifier"] not in self.left_started:
                self.left_started.append(issue["identifier"])
            return Obstacle.ASKED if parked is claims.Reason.ASKED else Obstacle.FAILED
        return Obstacle.BRANCH_IN_USE if issue["identifier"] in self._on_busy_branches else None

    def _standing(self, issue: Node) -> attempts.Standing:
        return attempts.standing(self._session.linear, issue, self._most_attempts)

    def _read_ancestors(self, issues: Sequence[Node]) -> None:
        """One request for each generation."""
        while unread := {issue["parent"]["id"] for issue in issues if issue["parent"]} - self._ancestors.keys():
            parents = {uuid: reads.One(ISSUE, uuid, _ANCESTOR) for uuid in sorted(unread)}
            self._session.linear.read(*parents.values())
            self._ancestors |= parents
            issues = [read.node for read in parents.values() if read.node]

    def _ancestors_of(self, issue: Node) -> Iterator[Node]:
        for _ in self._ancestors:  # a bound, should reads from two moments make a ring
            if not (issue["parent"] and (parent := self._ancestors[issue["parent"]["id"]].node)):
                return
            yield (issue := parent)

    @cached_property
    def _states_asked(self) -> list[str]:
        """The states that the line names, such as a review. It may then take started issues, which `open` may not."""
        parts = conjuncts(IssueSelection(self._session, self._options, any_team=True, closed_too=True).asked)
        terms = [part for part in parts if isinstance(part, Term) and part.field.name in ("state", "state_type")]
        words = [word for term in terms if term.operator is Operator.EQUALS for word in term.given]
        types = (set(values.STATE_WORDS.get(fold(word), ())) for word in words)
        return [] if any("started" in each and len(each) > 1 for each in types) else words

    def _abandoned(self) -> Iterator[str]:
        found = abandoned.ids(self._session, self._options, self._also, self._order or ORDER)
        return (uuid for uuid in found if uuid not in self._passed_over)

    def _candidates(self) -> Iterator[str]:
        """The ids in the queue's order, without those that an earlier call found not to be free."""
        yield from (uuid for uuid in self._ranked if uuid not in self._passed_over)
        for uuid in self._more_ranked:
            self._ranked.append(uuid)
            yield uuid

    def _in_order(self) -> Iterator[str]:
        """The ids of the waiting issues, read a page at first and more only as they are used up."""
        seen: set[str] = set()
        limit, is_cut = reads.MAX_PAGE, True
        state_types = (*WAITING_TYPES, "started") if self._states_asked else WAITING_TYPES
        while is_cut:
            found = self._read(state_types, limit)
            issues, is_cut = found.nodes, found.is_cut
            if is_cut and not self._order:
                # Linear cannot put Todo before Backlog within a priority, so the top of each is needed.
                issues = [issue for each in state_types for issue in self._read([each], limit).nodes]
            ids = [issue["id"] for issue in (issues if self._order else sorted(issues, key=rank)[:limit])]
            yield from (uuid for uuid in ids if uuid not in seen)
            seen.update(ids)
            limit *= 4

    def _read(self, state_types: Sequence[str], limit: int) -> Matches:
        selection = IssueSelection(
            self._session, self._options, also=[waiting(state_types), *self._also], closed_too=True
        )
        order = self._order or ORDER
        return selection.read([], order=order, limit=limit, select=RANK_SELECTION, alongside=[self._viewer])


def no_longer_free(session: Session, uuids: set[str]) -> set[str]:
    """Those of the issues that the line's queue would not offer now."""
    among = equals(ISSUE.fields["uuid"], *sorted(uuids))
    return uuids - {issue["id"] for issue in Queue(session, session.options, (), also=[among]).first(None)}


def selects_by_state(session: Session) -> bool:
    asked = IssueSelection(session, session.options, any_team=True, closed_too=True).asked
    return any(not isinstance(leaf, Term) or leaf.field.name in ("state", "state_type") for leaf, _ in leaves(asked))
