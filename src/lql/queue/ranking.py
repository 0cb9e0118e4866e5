"""The queue: which issues an agent may take up, and in what order. `lql next` and `lql brief` share it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from lql.issues.issue_selection import IssueSelection
from lql.linear import reads
from lql.linear.matches import Matches
from lql.model import claims, values
from lql.model.conditions.tree import Condition, SortKey, all_of, equals
from lql.model.issue import ISSUE, open_blockers
from lql.model.kind import ObjectType
from lql.model.options import Options
from lql.model.selections import Nested, Node, Selection, merged
from lql.runtime.session import Session

WAITING_TYPES = ("unstarted", "backlog")
"""The types of state that the queue draws on, in the order that it prefers them."""
ORDER = (SortKey(ISSUE.fields["priority"]), SortKey(ISSUE.fields["created"], descending=False))
"""As much of the queue's order as Linear can sort by."""
RANK_SELECTION: Selection = ("id priority createdAt state{type}",)
_OPEN_STATE = "{state:{type:{in:[" + ",".join(f'"{each}"' for each in values.OPEN_TYPES) + "]}}}"
SELECTION = merged(
    [
        *RANK_SELECTION,
        "identifier archivedAt assignee{id} delegate{id}",
        *ISSUE.fields["blocked_by"].select,
        Nested("children", ("id",), 1, sample_as="openChildren", where=_OPEN_STATE),
        *claims.SELECTION,
    ]
)
"""What `obstacle` needs."""
_CHECKED_AT_ONCE = 8


class Obstacle(StrEnum):
    """Why an issue is not one to take up. Each reads after a number: "3 blocked"."""

    CLOSED = "closed"
    STARTED = "already started"
    TRIAGE = "in triage"
    SOMEONE_ELSES = "someone else's"
    CLAIMED = "claimed"
    BLOCKED = "blocked"
    PARENT = "with open sub-issues"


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
    return all_of([equals(ISSUE.fields["state_type"], *state_types), equals(ISSUE.fields["assignee"], "me", None)])


def obstacle(issue: Node, worker: Worker) -> Obstacle | None:
    """Return why the worker should not take the issue up. A claim of its own that was interrupted is no obstacle."""
    state_type, claim = issue["state"]["type"], claims.holder(issue)
    owners = {person["id"] for person in (issue["assignee"], issue["delegate"]) if person}
    found = {
        Obstacle.CLOSED: state_type in values.CLOSED_TYPES or issue["archivedAt"],
        Obstacle.TRIAGE: state_type == "triage",
        Obstacle.STARTED: state_type not in WAITING_TYPES,
        Obstacle.SOMEONE_ELSES: owners - {worker.user_id},
        Obstacle.CLAIMED: claim and not claim.is_by(worker.agent, worker.user_id),
        Obstacle.BLOCKED: open_blockers(issue),
        Obstacle.PARENT: issue["openChildren"]["nodes"],
    }
    return next((each for each, applies in found.items() if applies), None)


class Queue:
    """The issues that a line selects, as a queue.

    select  what else to read of each issue that is offered.
    order   replaces the queue's own.
    also    further conditions.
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

    @property
    def worker(self) -> Worker:
        self._session.linear.read(self._viewer)
        return Worker(self._viewer.require()["id"], self._session.settings.agent)

    def first(self, count: int | None) -> list[Node]:
        """Return the first issues that are free now. Each is read by its id, since Linear's lists trail its writes."""
        free: list[Node] = []
        candidates, at_once = self._candidates(), (count or reads.MAX_PAGE) + _CHECKED_AT_ONCE
        while count is None or len(free) < count:
            fresh = [
                reads.One(ISSUE, uuid, self._selection) for _, uuid in zip(range(at_once), candidates, strict=False)
            ]
            if not fresh:
                break
            self._session.linear.read(*fresh)
            for read in fresh:
                if read.node and obstacle(read.node, self.worker) is None:
                    free.append(read.node)
                else:
                    self._passed_over.add(str(read.ref))
            at_once *= 2
        return free[:count]

    def pass_over(self, issue: Node) -> None:
        self._passed_over.add(issue["id"])

    def why_empty(self) -> str:
        """Say what stands in the way of each open issue that the line selects."""
        selection = IssueSelection(self._session, self._options)
        found = selection.read([], order=ORDER, limit=reads.MAX_PAGE, select=SELECTION)
        if not found.nodes:
            return "no open issue matches"
        counts = Counter(obstacle(issue, self.worker) or Obstacle.CLAIMED for issue in found.nodes)
        reasons = ", ".join(f"{count} {reason}" for reason, count in counts.most_common())
        return f"of the {'first ' if found.is_cut else ''}{len(found.nodes)} that match: {reasons}"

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
        while is_cut:
            found = self._read(WAITING_TYPES, limit)
            issues, is_cut = found.nodes, found.is_cut
            if is_cut and not self._order:
                # Linear cannot put Todo before Backlog within a priority, so the top of each is needed.
                issues = [issue for each in WAITING_TYPES for issue in self._read([each], limit).nodes]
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
