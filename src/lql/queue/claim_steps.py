"""Plans that claim an issue and give it back. `model/claims.py` says how a claim is recorded."""

from collections.abc import Collection
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import comment_steps
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import claims, values
from lql.model.claims import Event, Record
from lql.model.fields import FieldValue, Snapshot
from lql.model.issue import ISSUE
from lql.model.kind import ObjectType
from lql.model.kinds.comments import CLAIM
from lql.model.name_rules import STATE_NAMES, states_of_type
from lql.model.selections import Node, merged
from lql.model.uuids import derived_uuid, new_uuid
from lql.queue.claim_hooks import HOLDER
from lql.writes import steps
from lql.writes.steps import Action, Plan, Step

_SELECTION = merged(
    [
        *ISSUE.write_selection([HOLDER.name]),
        *ISSUE.fields["blocked_by"].select,
        "ownTeam:team{states(first:100){nodes{id name type position}}}",
    ]
)
_USER = ("id displayName",)
_MOVE_ON = "Take another issue: lql next --claim"
_MOST_LOST = 50
_TIME_TO_APPEAR = 1
"""Seconds after which a comment that has an id, but cannot be read, is taken for a deleted one."""


class _Found(NamedTuple):
    """An issue as it is now, with its latest record, the claim in force, and the number of the next record."""

    issue: Node
    user: Node
    last: Record | None
    holder: Record | None
    next_number: int


class Claimant:
    """Plans for one agent and one issue. After a lost race, call `note_loss` and plan again.

    `heir_of` are the agents whose claims this one takes over unasked.
    """

    def __init__(self, linear: Linear, ref: str, agent: str, heir_of: Collection[str | None] = ()) -> None:
        self._linear, self._ref, self._agent, self._heir_of = linear, ref, agent, heir_of
        self._attempt = new_uuid()[:8]
        self._lost: list[int] = []
        self._planned = 0
        self._first_seen = 0
        """The number of the latest record when this run first read the issue."""

    @property
    def has_lost(self) -> bool:
        return bool(self._lost)

    def note_loss(self) -> bool:
        """Remember that the planned record's number is taken. Returns False once another try is pointless."""
        self._lost.append(self._planned)
        return len(self._lost) < _MOST_LOST

    def plan_claim(self, *, take_over: bool = False, from_queue: bool = False, only_inherited: bool = False) -> Plan:
        """An issue `from_queue` must be new to this agent, which may be asking for several at once."""
        found = self._read()
        issue, holder = found.issue, found.holder
        is_inherited = holder is not None and any(holder.is_by(name, found.user["id"]) for name in self._heir_of)
        if only_inherited and not is_inherited:
            raise LqlError(Fault.CLAIMED, f"The interrupted claim on {issue['identifier']} has ended.", hint=_MOVE_ON)
        # Whoever has won a race since this run began is alive, and is not the agent that it meant to replace.
        take_over = take_over and (not self._lost or (holder is not None and holder.number <= self._first_seen))
        take_over = take_over or is_inherited
        _refuse_unless_free(issue, found.user, holder if take_over else None)
        is_own = holder is not None and holder.is_by(self._agent, found.user["id"])
        may_go_on = not (from_queue and holder and claims.is_under_way(holder, issue)) if is_own else take_over
        if holder and not may_go_on:
            raise _held(Fault.CLAIMED, issue, holder)
        want = {"assignee": ISSUE.reference("assignee").value_of(found.user)}
        if issue["state"]["type"] != "started":
            want["state"] = _first_state(issue, "started")
        if holder and is_own:
            return Plan([_update(issue, want, [holder.number, holder.attempt], checks=False)], [issue])

        before = issue["state"]["id"], issue["assignee"] is not None
        if holder:  # a release is to put the issue back as the first agent found it
            before = holder.state_id, holder.was_assigned and holder.user["id"] == found.user["id"]
        record = self._record(found, Event.TAKE_OVER if holder else Event.CLAIM, *before)
        recording = self._recording(issue, record, holder.agent if holder else "")
        return Plan([recording, _update(issue, want, [record.follows, record.attempt], checks=True)], [issue])

    def plan_release(self, comment: str | None) -> Plan:
        """The comment goes first and the record last, so that the issue is never free before it is put back."""
        found = self._read()
        issue, last = found.issue, self._record_to_release(found)
        remarks = [comment_steps.commenting(issue["identifier"], comment, issue=issue["id"])] if comment else []
        if last.event is Event.RELEASE:
            return Plan([steps.unchanged(ISSUE, issue), *remarks], [issue])
        # Each attempt to give back this claim posts the text under one id, so it is posted once.
        remarks = [step._replace(uuid=derived_uuid(f"{last.attempt} {issue['id']} {comment}")) for step in remarks]
        if last != found.last:  # it was put back, and another agent has it already
            return Plan([steps.unchanged(ISSUE, issue), *remarks], [issue])
        want = self._as_found(issue, last) if found.holder else {}
        recording = self._recording(issue, self._record(found, Event.RELEASE))
        return Plan([*remarks, _update(issue, want, [last.number, self._attempt], checks=False), recording], [issue])

    def plan_withdrawal(self) -> Plan:
        """Give back a claim that Linear did not let it finish. What a person has done meanwhile stays."""
        found = self._read()
        issue, last = found.issue, found.last
        if last is None or not last.is_by(self._agent, found.user["id"]) or last.event is Event.RELEASE:
            return Plan([])
        want: Snapshot = {}
        assignee = issue["assignee"] and issue["assignee"]["id"]
        if assignee in (None, found.user["id"]) and issue["state"]["type"] not in values.CLOSED_TYPES:
            want = self._as_found(issue, last)
        recording = self._recording(issue, self._record(found, Event.RELEASE))
        return Plan([_update(issue, want, [last.number, self._attempt], checks=False), recording], [issue])

    def _as_found(self, issue: Node, claim: Record) -> Snapshot:
        unassigned = {} if claim.was_assigned else {"assignee": FieldValue(None, None)}
        return {"state": self._state_before(issue, claim), **unassigned}

    def _record_to_release(self, found: _Found) -> Record:
        """This agent's latest record. A plain claim may follow it only if this run has freed the issue for that."""
        issue, last = found.issue, found.last
        is_freed = bool(self._lost) and last is not None and last.event is Event.CLAIM
        candidates = [each for each in claims.records(issue) if last and each.number == last.follows and is_freed]
        for record in (last, *candidates):
            if record and record.is_by(self._agent, found.user["id"]):
                return record
        if found.holder:
            raise _held(Fault.NOT_CLAIMED, issue, found.holder)
        message, way_on = f"No agent holds {issue['identifier']}.", "There is nothing to give back"
        if self._lost and last and last.event is Event.TAKE_OVER:
            message = f"This release put {issue['identifier']} back just as {last.agent} took it over."
            way_on = f"{last.agent} must claim it again"
        raise LqlError(Fault.NOT_CLAIMED, message, hint=f"{way_on}. To see it: lql view {issue['identifier']}")

    def _state_before(self, issue: Node, claim: Record) -> FieldValue:
        """The state that the claim found. After a move to another team, that team's first of the same type."""
        if earlier := next((state for state in _states(issue) if state["id"] == claim.state_id), None):
            return ISSUE.reference("state").value_of(earlier)
        self._linear.read(elsewhere := reads.One(STATE_NAMES, claim.state_id, ("type",)))
        has_type = elsewhere.node and states_of_type(elsewhere.node["type"], _states(issue))
        return _first_state(issue, elsewhere.require()["type"] if has_type else "unstarted")

    def _read(self) -> _Found:
        """The records that this run lost to are read by their ids, since the issue's list of comments may trail."""
        issue, user = reads.One(ISSUE, self._ref, _SELECTION), reads.viewer(ObjectType("user", "user"), _USER)
        self._linear.read(issue, user)
        node = issue.require()
        if self._lost and not self._read_lost(node) and len(self._lost) == 1:
            self._linear.clock.sleep(_TIME_TO_APPEAR)
            self._read_lost(node)
        claims.require_history(node)
        known = claims.records(node)
        if not self._lost:
            self._first_seen = known[-1].number if known else 0
        highest = max([0, *self._lost, *(record.number for record in known)])
        return _Found(node, user.require(), claims.latest(known), claims.holder(node), highest + 1)

    def _read_lost(self, issue: Node) -> bool:
        """Add the comment that took the last planned number to the issue's. Returns whether there is one."""
        uuid = claims.comment_id(issue["id"], self._lost[-1])
        if all(comment["id"] != uuid for comment in issue["claims"]["nodes"]):
            self._linear.read(read := reads.One(CLAIM, uuid, claims.COMMENT_PARTS))
            issue["claims"]["nodes"] += [read.node] if read.node else []
            return read.node is not None
        return True

    def _record(self, found: _Found, event: Event, state_id: str = "", was_assigned: bool = False) -> Record:
        self._planned, follows = found.next_number, found.last.number if found.last else 0
        return Record(found.next_number, follows, event, self._agent, self._attempt, state_id, was_assigned)

    def _recording(self, issue: Node, record: Record, taken_from: str = "") -> Step:
        body = claims.comment_body(record, taken_from)
        want = {"issue": FieldValue(issue["id"], issue["identifier"]), "body": FieldValue(body, body)}
        step = steps.creating(CLAIM, issue["identifier"], want, CLAIM.label.shown({"body": body}))
        return step._replace(uuid=claims.comment_id(issue["id"], record.number))


def _update(issue: Node, wanted: Snapshot, relied_on: list[int | str], *, checks: bool) -> Step:
    """The change to the issue, on condition that the claim stands. With `checks`, no change still tests that."""
    want = {name: new for name, new in wanted.items() if new.value != ISSUE.fields[name].stored(issue)}
    step = steps.changing(ISSUE, issue, Action.UPDATE, want) if want or checks else steps.unchanged(ISSUE, issue)
    return step._replace(provided={HOLDER.name: FieldValue(relied_on, None)})


def _states(issue: Node) -> list[Node]:
    return list(issue["ownTeam"]["states"]["nodes"])


def _first_state(issue: Node, state_type: str) -> FieldValue:
    if states := states_of_type(state_type, _states(issue)):
        return ISSUE.reference("state").value_of(states[0])
    raise LqlError(Fault.UNKNOWN_NAME, f"{issue['team']['key']} has no {state_type} state.", hint="lql states")


def _refuse_unless_free(issue: Node, user: Node, taken_from: Record | None) -> None:
    """In a take-over, the issue may be assigned to the user of the agent that held it."""
    welcome = {user["id"], taken_from.user["id"] if taken_from else None}
    reason = None
    if issue["archivedAt"]:
        reason = "in the trash" if issue["trashed"] else "archived"
    elif issue["state"]["type"] in values.CLOSED_TYPES:
        reason = f"closed, as {issue['state']['name']}"
    for role, word in (("assignee", "assigned"), ("delegate", "delegated")):
        if reason is None and issue[role] and issue[role]["id"] not in welcome:
            holder = claims.holder(issue)
            if holder and role == "assignee":
                raise _held(Fault.CLAIMED, issue, holder)
            reason = f"{word} to {issue[role]['displayName']}"
    if reason:
        raise LqlError(Fault.CLAIMED, f"{issue['identifier']} is {reason}. Nothing was changed.", hint=_MOVE_ON)


def _held(fault: Fault, issue: Node, holder: Record) -> LqlError:
    message = f"{issue['identifier']} is held by {holder.agent}, since {holder.since}. Nothing was changed."
    hint = _MOVE_ON if fault is Fault.CLAIMED else "Only its holder can release it, under its name in --agent."
    return LqlError(fault, message, hint=hint, claimed_by=holder.agent, claimed_at=holder.since)
