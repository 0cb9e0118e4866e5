"""Plans that claim an issue and give it back. `model/claims.py` says how a claim is recorded."""

from collections.abc import Collection
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import comment_steps
from lql.issues.issue_selection import VIEW
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import authorship, claims, values
from lql.model.claims import Event, Reason, Record
from lql.model.fields import FieldValue, Snapshot
from lql.model.issue import ISSUE
from lql.model.kind import ObjectType
from lql.model.kinds.comments import CLAIM
from lql.model.name_rules import STATE_NAMES, states_of_type
from lql.model.selections import Node, merged
from lql.model.uuids import derived_uuid, new_uuid
from lql.model.words import fold
from lql.objects.plan.field_changes import FieldChange
from lql.objects.plan.objects import Update
from lql.queue import attempts, lost_claims
from lql.queue.claim_hooks import HOLDER, MOVE_ON, held, lost
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.journal import Op
from lql.writes.steps import Action, Plan, State, Step

_SELECTION = merged(
    [
        *ISSUE.write_selection([HOLDER.name]),
        *ISSUE.fields["blocked_by"].select,
        *attempts.SELECTION,
        "ownTeam:team{states(first:100){nodes{id name type position}}}",
    ]
)
_USER = ("id displayName app isAssignable",)
_MOST_LOST = 50
_TIME_TO_APPEAR = 1
"""Seconds after which a comment that has an id, but cannot be read, is taken for a deleted one."""


class _Found(NamedTuple):
    """An issue as it is now, with its latest record, and the number of the next.

    `standing` is the claim that nothing but time has ended, and `holder` is that claim while its lease lasts.
    """

    issue: Node
    user: Node
    last: Record | None
    standing: Record | None
    holder: Record | None
    next_number: int


class Claimant:
    """Plans for one agent and one issue. After a lost race, call `note_loss` and plan again.

    `heir_of` are the agents whose claims this one takes over unasked.
    """

    def __init__(self, session: Session, ref: str, agent: str, heir_of: Collection[str | None] = ()) -> None:
        self._session, self._linear = session, session.linear
        self._ref, self._agent, self._heir_of = ref, agent, heir_of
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
        _refuse_unless_assignable(found.user)
        issue, holder = found.issue, found.holder
        is_inherited = holder is not None and any(holder.is_by(name, found.user["id"]) for name in self._heir_of)
        if only_inherited and not is_inherited:
            raise LqlError(Fault.CLAIMED, f"The interrupted claim on {issue['identifier']} has ended.", hint=MOVE_ON)
        # Whoever has won a race since this run began is alive, and is not the agent that it meant to replace.
        take_over = take_over and (not self._lost or (holder is not None and holder.number <= self._first_seen))
        take_over = take_over or is_inherited
        earlier = (holder if take_over else None) if holder else found.standing or claims.abandoned(issue)
        _refuse_unless_free(issue, found.user, earlier, self._agent)
        is_renewal = not from_queue and found.last and found.last.lease and self._is_own(found.last, found)
        if is_renewal and (loss := lost_claims.loss(issue, self._agent, self._session.writer.journal)):
            raise lost(issue, loss)
        role = claims.role_of(found.user)
        want = {earlier.role: FieldValue(None, None)} if earlier else {}
        want[role] = ISSUE.reference(role).value_of(found.user)
        if issue["state"]["type"] != "started":
            want["state"] = _first_state(issue, "started")
        if holder and self._is_own(holder, found):
            is_unfinished = not claims.is_under_way(holder, issue)
            if not from_queue or (is_unfinished and self._op_of(holder, issue)):
                return Plan([_update(issue, want, [holder.number, holder.attempt], checks=False)], [issue])
            # Another call under this name may be about to finish it. Later, a new record says which call has won.
            earlier = holder if is_unfinished and holder.is_overdue else None
        if holder and not earlier:
            raise held(Fault.CLAIMED, issue, holder, self._agent)
        record = self._claiming(found, earlier, want["state"].value if "state" in want else issue["state"]["id"])
        return _claim_plan(issue, record, want, earlier.agent if earlier else "")

    def plan_resumption(self) -> Plan:
        """Record anew a claim whose end has been undone. Its issue is under way again, so no queue would offer it."""
        found = self._read()
        if not (found.last and claims.is_interrupted(found.last, found.issue) and self._is_own(found.last, found)):
            return Plan([])
        new = self._record(found, Event.CLAIM)
        record = found.last._replace(
            number=new.number, follows=new.follows, event=new.event, attempt=new.attempt, reason=Reason.NONE
        )
        return _claim_plan(found.issue, record, {})

    def _claiming(self, found: _Found, earlier: Record | None, held_in: str) -> Record:
        """The record of a new claim, in place of the `earlier` one if that was never given back."""
        issue, options = found.issue, self._session.options
        state_id, was_assigned = issue["state"]["id"], issue[claims.role_of(found.user)] is not None
        if earlier:  # a release is to put the issue back as the first agent found it
            state_id = state_id if claims.is_moved_on(earlier, issue) else earlier.state_id
            was_assigned = earlier.was_assigned and earlier.user["id"] == found.user["id"]
        elif found.last and claims.is_left_started(found.last, issue):
            state_id = found.last.state_id
        replaces_claim = earlier is not None and earlier.event is not Event.RELEASE
        standing = self._standing(issue)
        own_lease = earlier.lease if earlier and self._is_own(earlier, found) else 0
        return self._record(found, Event.TAKE_OVER if replaces_claim else Event.CLAIM)._replace(
            state_id=state_id,
            was_assigned=was_assigned,
            held_in=held_in,
            is_review=state_id == held_in != _first_state(issue, "started").value,
            reason=Reason.LAPSED if replaces_claim and claims.abandoned(issue) else Reason.NONE,
            failures=self._failures_before_hand_on(found) or standing.failures,
            question=standing.question,
            window=self._session.host.window,
            view=fold(options.get(VIEW) or ""),
            lease=options.get(attempts.LEASE) or own_lease,
        )

    def _standing(self, issue: Node) -> attempts.Standing:
        return attempts.standing(self._linear, issue, attempts.most_allowed(self._session.options))

    def _failures_before_hand_on(self, found: _Found) -> int:
        """Handing an issue on clears its count for the next agent, but not for the same one taking it back."""
        issue, last = found.issue, found.last
        if last and last.reason is Reason.HANDED_ON and self._is_own(last, found):
            return next((each.failures for each in claims.records(issue) if each.number == last.follows), 0)
        return 0

    def _is_own(self, record: Record, found: _Found) -> bool:
        return record.is_by(self._agent, found.user["id"], self._session.host.window)

    def _op_of(self, record: Record, issue: Node) -> Op | None:
        """The write that made the record, if it was made on this machine."""
        uuid, ops = claims.comment_id(issue["id"], record.number), self._session.writer.journal.find(about=issue["id"])
        made = ((op, step) for op in ops for step in op.steps if step.uuid == uuid)
        return next((op for op, step in made if record.attempt in step.want["body"].value), None)

    def _left_to_put_back(self, release: Record, issue: Node) -> Snapshot:
        """What a release never sent, since its record went first, or what Linear did not store of it."""
        if release.held_in and claims.is_under_way(release, issue) and not claims.is_moved_on(release, issue):
            return self._as_found(issue, release)
        op, stored = self._op_of(release, issue), ISSUE.snapshot(issue)
        unverified = [step for step in op.steps if step.kind is ISSUE and step.state is State.UNVERIFIED] if op else []
        untouched = (s for s in unverified if all(stored[name].value == (s.after or {})[name].value for name in s.want))
        return next((step.want for step in untouched), {})

    def plan_release(self, comment: str | None, failed: str | None = None, state: str | None = None) -> Plan:
        """Give the issue back, as it was found or in `state`. `failed` says why the attempt did."""
        found = self._read()
        issue, last = found.issue, self._record_to_release(found)
        remarks = self._remarks(issue, last.attempt, comment)
        reason = Reason.FAILED if failed else Reason.HANDED_ON if state else Reason.NONE
        want = self._as_found(issue, last) if found.standing or claims.abandoned(issue) else {}
        has_let_go = last == found.last and not found.standing and self._has_let_go(last, issue)
        if claims.is_left_started(last, issue):
            want = {"state": self._state_before(issue, last)}
        elif has_let_go and (issue[last.role] or {}).get("id") == last.user["id"]:
            want = self._as_found(issue, last)
            if issue["state"]["id"] != last.held_in:  # the agent has chosen that state
                del want["state"]
        if state:
            want["state"] = _state_named(self._linear, issue, state)
            is_given_away = claims.is_given_away(issue, found.user["id"])
            if want["state"].value == _first_state(issue, "started").value and not is_given_away:
                self._session.console.warn("a plain next passes over a started issue; to queue it, update --state Todo")
        left_over = self._left_to_put_back(last, issue) if last.event is Event.RELEASE and last == found.last else {}
        is_over = last.event is Event.RELEASE or last != found.last or not (found.standing or has_let_go)
        if is_over and reason and not self._lost:
            is_there = not state or want["state"].value == left_over.get("state", ISSUE.snapshot(issue)["state"]).value
            _require_done_already(issue, last, reason, failed or "", is_there=is_there)
        if left_over:
            finishing = _update(issue, left_over | want, [last.number, last.attempt], checks=False)
            return Plan([*remarks, finishing], [issue])
        if last.event is Event.RELEASE or last != found.last:  # it was put back, and another may have it already
            return Plan([steps.unchanged(ISSUE, issue), *remarks], [issue])
        failures = last.failures + 1 if failed else 0 if state else attempts.failures(issue)
        record = self._record(found, Event.RELEASE)._replace(
            reason=reason,
            failures=failures,
            question="" if reason is Reason.HANDED_ON else self._standing(issue).question,
            why=failed or "",
        )
        return self._giving_back(found, remarks, want, record)

    def _has_let_go(self, claim: Record, issue: Node) -> bool:
        """Whether the agent itself has ended the claim, by an update that left the issue open."""
        is_open_claim = claim.event is not Event.RELEASE and not _why_closed(issue)
        return is_open_claim and lost_claims.has_let_go(issue, claim, self._session.writer.journal)

    def plan_parking(self) -> Plan:
        """Put back an issue whose agent has died, and which waits for a person. No claim would come to do that."""
        found = self._read()
        issue, left_by, standing = found.issue, claims.abandoned(found.issue), self._standing(found.issue)
        if not (left_by and standing.parked_for):
            return Plan([])
        want = self._as_found(issue, left_by)
        if left_by.event is Event.RELEASE:
            return Plan([_update(issue, want, [left_by.number, left_by.attempt], checks=False)], [issue])
        record = self._record(found, Event.RELEASE)._replace(
            reason=Reason.LAPSED, failures=standing.failures, question=standing.question
        )
        return self._giving_back(found, [], want, record)

    def plan_question(self, question: str, *, again: bool) -> Plan:
        """Post the question and park the issue, which this agent or nobody holds."""
        found = self._read()
        issue, last = found.issue, found.last
        if found.holder and not self._is_own(found.holder, found):
            raise held(Fault.CLAIMED, issue, found.holder, self._agent)
        if closed := _why_closed(issue):
            message = f"{issue['identifier']} is {closed}, so no agent would take it up with the answer."
            raise LqlError(Fault.CLAIMED, message, hint=f"To ask all the same, use lql comment {issue['identifier']}")
        if loss := lost_claims.loss(issue, self._agent, self._session.writer.journal):
            raise lost(issue, loss)
        asked = None if again else attempts.asked_before(self._linear, issue, question)
        if asked and last and last.event is Event.RELEASE and (last.question, last.agent) == (asked, self._agent):
            want = self._left_to_put_back(last, issue)
            return Plan([_update(issue, want, [last.number, last.attempt], checks=False)], [issue])
        remarks = [] if asked else self._remarks(issue, self._attempt, question)
        record = self._record(found, Event.RELEASE)._replace(
            reason=Reason.ASKED,
            failures=last.failures if last and found.standing else attempts.failures(issue),
            question=asked or authorship.signed(remarks[0].uuid, self._agent),
        )
        left_by = found.standing or claims.abandoned(issue)
        return self._giving_back(found, remarks, self._as_found(issue, left_by) if left_by else {}, record)

    def _remarks(self, issue: Node, attempt: str, text: str | None) -> list[Step]:
        """Each try at one release posts the text under one id, so it is posted once."""
        posts = [comment_steps.commenting(issue["identifier"], text, issue=issue["id"])] if text else []
        return [step._replace(uuid=derived_uuid(f"{attempt} {issue['id']} {text}")) for step in posts]

    def _giving_back(self, found: _Found, remarks: list[Step], want: Snapshot, record: Record) -> Plan:
        """The record goes last, so that the issue is never free before it is put back.

        One that parks the issue or counts a failure goes first, or an agent could take the issue without seeing it.
        It says how to put the issue back, in case this run dies before it has.
        """
        issue, claim = found.issue, found.last
        update = _update(issue, want, [record.follows, self._attempt], checks=False)
        if not record.holds_back:
            return Plan([*remarks, update, recording(issue, record)], [issue])
        if claim and update.want:
            record = record._replace(
                state_id=want["state"].value if "state" in want else issue["state"]["id"],
                was_assigned=claim.was_assigned,
                held_in=issue["state"]["id"],
                is_review=claim.is_review,
            )
        given_back_for = claim.agent if claim and record.reason is Reason.LAPSED else ""
        return Plan([*remarks, recording(issue, record, given_back_for), update], [issue])

    def plan_withdrawal(self) -> Plan:
        """Give back a claim that Linear did not let it finish. What a person has done meanwhile stays."""
        found = self._read()
        issue, last = found.issue, found.last
        if last is None or not last.is_by(self._agent, found.user["id"]) or last.event is Event.RELEASE:
            return Plan([])
        want: Snapshot = {}
        assignee = issue[last.role] and issue[last.role]["id"]
        if assignee in (None, found.user["id"]) and issue["state"]["type"] not in values.CLOSED_TYPES:
            want = self._as_found(issue, last)
        record = self._record(found, Event.RELEASE)._replace(failures=last.failures, question=last.question)
        return self._giving_back(found, [], want, record)

    def _as_found(self, issue: Node, claim: Record) -> Snapshot:
        unassigned = {} if claim.was_assigned else {claim.role: FieldValue(None, None)}
        return {"state": self._state_before(issue, claim), **unassigned}

    def _record_to_release(self, found: _Found) -> Record:
        """This agent's latest record. A plain claim may follow it only if this run has freed the issue for that."""
        issue, last = found.issue, found.last
        is_freed = bool(self._lost) and last is not None and last.event is Event.CLAIM
        candidates = [each for each in claims.records(issue) if last and each.number == last.follows and is_freed]
        for record in (last, *candidates):
            if record and self._is_own(record, found):
                return record
        if found.holder:
            raise held(Fault.NOT_CLAIMED, issue, found.holder, self._agent)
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
        return _Found(
            node, user.require(), claims.latest(known), claims.standing(node), claims.holder(node), highest + 1
        )

    def _read_lost(self, issue: Node) -> bool:
        """Add the comment that took the last planned number to the issue's. Returns whether there is one."""
        uuid = claims.comment_id(issue["id"], self._lost[-1])
        if all(comment["id"] != uuid for comment in issue["claims"]["nodes"]):
            self._linear.read(read := reads.One(CLAIM, uuid, claims.COMMENT_PARTS))
            issue["claims"]["nodes"] += [read.node] if read.node else []
            return read.node is not None
        return True

    def _record(self, found: _Found, event: Event) -> Record:
        self._planned, follows = found.next_number, found.last.number if found.last else 0
        return Record(found.next_number, follows, event, self._agent, self._attempt)


def recording(issue: Node, record: Record, taken_from: str = "") -> Step:
    body = claims.comment_body(record, taken_from)
    want = {"issue": FieldValue(issue["id"], issue["identifier"]), "body": FieldValue(body, body)}
    step = steps.creating(CLAIM, issue["identifier"], want, CLAIM.label.shown({"body": body}))
    return step._replace(uuid=claims.comment_id(issue["id"], record.number))


def _claim_plan(issue: Node, record: Record, want: Snapshot, taken_from: str = "") -> Plan:
    update = _update(issue, want, [record.follows, record.attempt], checks=True)
    return Plan([recording(issue, record, taken_from), update], [issue])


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


def _state_named(linear: Linear, issue: Node, name: str) -> FieldValue:
    update = Update(linear, ISSUE, [FieldChange(ISSUE.fields["state"], [name])])
    linear.read(*update.reads)
    return update.step(issue).want.get("state") or ISSUE.reference("state").value_of(issue["state"])


def _require_done_already(issue: Node, last: Record, reason: Reason, why: str, *, is_there: bool) -> None:
    """A claim that has ended cannot fail or be handed on. Only the release that ended it may be repeated."""
    if not (last.reason is reason and last.why == why.strip() and is_there):
        message = f"This agent's claim on {issue['identifier']} has ended. Nothing was changed."
        raise LqlError(Fault.NOT_CLAIMED, message, hint=f"To see it: lql view {issue['identifier']}")


def _why_closed(issue: Node) -> str | None:
    if issue["archivedAt"]:
        return "in the trash" if issue["trashed"] else "archived"
    return f"closed, as {issue['state']['name']}" if issue["state"]["type"] in values.CLOSED_TYPES else None


def _refuse_unless_assignable(user: Node) -> None:
    if user.get("app") and user.get("isAssignable") is False:
        message = f"The app {user['displayName']} cannot be a delegate, so it can claim no issue."
        hint = "Use a person's key, or an app with the scope app:assignable."
        raise LqlError(Fault.FORBIDDEN, message, hint=hint)


def _refuse_unless_free(issue: Node, user: Node, taken_from: Record | None, agent: str) -> None:
    """In a take-over, the issue may be assigned to the user of the agent that held it."""
    welcome = {user["id"], taken_from.user["id"] if taken_from else None}
    reason = _why_closed(issue)
    for role, word in (("assignee", "assigned"), ("delegate", "delegated")):
        if reason is None and issue[role] and issue[role]["id"] in claims.owners(issue, user["id"]) - welcome:
            holder = claims.holder(issue)
            if holder and role == holder.role:
                raise held(Fault.CLAIMED, issue, holder, agent)
            reason = f"{word} to {issue[role]['displayName']}"
    if reason:
        raise LqlError(Fault.CLAIMED, f"{issue['identifier']} is {reason}. Nothing was changed.", hint=MOVE_ON)
