"""What has become of an issue that a worker claimed, by what Linear holds and what the command wrote. It only reads."""

from enum import StrEnum
from typing import NamedTuple

from lql.linear import names
from lql.model import claims, values
from lql.model.claims import Event, Reason, Record
from lql.model.issue import ISSUE, open_blockers, open_children
from lql.model.selections import Node, merged
from lql.queue import lost_claims
from lql.queue.ranking import WAITING_TYPES, no_longer_free, selects_by_state
from lql.runtime.session import Session
from lql.writes.journal import Op
from lql.writes.steps import Step

_SELECTION = merged(
    ["id identifier archivedAt state{name}", *claims.SELECTION, *ISSUE.fields["blocked_by"].select, open_children(1)]
)
GIVEN_UP = "the command gave it back, and another agent took it before the failure could be counted"
_ENDS_A_CLAIM = (*claims.HOLDING_FIELDS, "archived", "trashed")


class Ending(StrEnum):
    CLOSED = "closed"
    HANDED_ON = "handed on"
    ASKED = "asked"
    FAILED = "failed"
    LOST = "lost"
    RELEASED = "released"
    SKIPPED = "skipped"


class Ended(NamedTuple):
    ending: Ending
    why: str


class ClaimedIssue:
    """Made just after the claim. `identifier` is the one that the issue had then."""

    def __init__(self, session: Session, uuid: str, identifier: str) -> None:
        self._session, self._agent = session, session.settings.agent
        self._uuid, self._identifier, self._began = uuid, identifier, session.host.clock.time()
        self._claiming_op = max((op.id for op in self._own_writes()), default=0)

    def read(self) -> Node:
        self._session.writer.expect_own_writes()
        return names.fetch(self._session.linear, ISSUE, self._uuid, _SELECTION)

    def ending(self, issue: Node) -> Ended | None:
        """None if the work is not done, and nothing has recorded that."""
        own = lost_claims.own_record(issue, self._agent)
        if own and own.event is Event.RELEASE and own != claims.latest(claims.records(issue)):
            # What the next agent has made of it is no work of this run's.
            return self._recorded(issue, own) or Ended(Ending.FAILED, GIVEN_UP)
        if ended := self._closed(issue) or (own and self._recorded(issue, own)):
            return ended
        if self.has_let_go():
            return self._let_go(issue, own)
        why = f"{holder.agent} holds it" if (holder := claims.holder(issue)) else "its claim ended"
        return None if self.is_held(issue) else Ended(Ending.LOST, why)

    def _closed(self, issue: Node) -> Ended | None:
        state_type = issue["state"]["type"]
        if state_type not in values.CLOSED_TYPES and not issue["archivedAt"]:
            return None
        is_called_off = state_type != "completed" and not self.has_let_go()
        where = "it is archived or deleted" if issue["archivedAt"] else self.where(issue)
        return Ended(Ending.LOST if is_called_off else Ending.CLOSED, where)

    def _recorded(self, issue: Node, own: Record) -> Ended | None:
        handed_on = Ended(Ending.HANDED_ON, self.where(issue))
        if own.event is not Event.RELEASE:
            return handed_on if claims.is_moved_on(own, issue) else None
        return {
            Reason.ASKED: Ended(Ending.ASKED, "it waits for a person's answer"),
            Reason.HANDED_ON: handed_on,
            Reason.FAILED: Ended(Ending.FAILED, own.why),
        }.get(own.reason)

    def _let_go(self, issue: Node, own: Record | None) -> Ended | None:
        """The command has ended the claim by a plain release or update."""
        if own and claims.is_given_away(issue, own.user["id"]):
            return Ended(Ending.HANDED_ON, f"{self.where(issue)}, and has been given to someone else")
        if self._has_made_it_wait(issue):
            return Ended(Ending.HANDED_ON, "it waits for the sub-issues or blockers that the command gave it")
        claim = next((each for each in reversed(claims.records(issue)) if own and each.held_in), own)
        is_back = claim and (claim.event is Event.RELEASE or issue["state"]["id"] in (claim.state_id, claim.held_in))
        return None if is_back else Ended(Ending.HANDED_ON, self.where(issue))

    def _has_made_it_wait(self, issue: Node) -> bool:
        """Whether the command has split it or given it a blocker, which is still open."""
        if not (issue["openChildren"]["nodes"] or open_blockers(issue)):
            return False
        ops = self._session.writer.journal.find(agent=self._agent, since=self._began)
        links = {step.want[end].value for op in ops for step in op.steps for end in step.want.keys() & {"parent", "to"}}
        return self._uuid in links

    def where(self, issue: Node) -> str:
        moved = f"now {issue['identifier']}, " * (issue["identifier"] != self._identifier)
        return f"it is {moved}in {issue['state']['name']}"

    def is_held(self, issue: Node) -> bool:
        """A lease that has run out is still this agent's until another takes the issue."""
        claim = claims.standing(issue)
        return claim is not None and claim.agent == self._agent and not issue["archivedAt"]

    def is_unreleased(self, issue: Node) -> bool:
        last = claims.latest(claims.records(issue))
        return last is not None and last.event is not Event.RELEASE and last.agent == self._agent

    def is_in_queue(self) -> bool:
        return not no_longer_free(self._session, {self._uuid})

    def is_only_moved_back(self, issue: Node) -> bool:
        """Whether all that the command set is a state which this queue takes too, whatever else now keeps it out."""
        if self._has_made_it_wait(issue):
            return False
        own = lost_claims.own_record(issue, self._agent)
        is_waiting = issue["state"]["type"] in WAITING_TYPES and own and not claims.is_given_away(issue, own.user["id"])
        return (
            bool(is_waiting) and self._fields_set() <= {*claims.HOLDING_FIELDS} and not selects_by_state(self._session)
        )

    def is_only_sent(self, issue: Node) -> bool:
        """Whether the command moved it to another team, and chose no state there."""
        return issue["identifier"] != self._identifier and "state" not in self._fields_set()

    def has_let_go(self) -> bool:
        """Whether the command itself has ended the claim."""
        return any(
            step.hooks.is_race or (step.uuid == self._uuid and new != step.before.get(name) and name in _ENDS_A_CLAIM)
            for step in self._steps_since_claim()
            for name, new in (step.after or step.want).items()
        )

    def _fields_set(self) -> set[str]:
        return {name for step in self._steps_since_claim() if step.uuid == self._uuid for name in step.want}

    def _steps_since_claim(self) -> list[Step]:
        return [step for op in self._own_writes() if op.id > self._claiming_op for step in op.steps]

    def _own_writes(self) -> list[Op]:
        return self._session.writer.journal.find(agent=self._agent, about=self._uuid)
