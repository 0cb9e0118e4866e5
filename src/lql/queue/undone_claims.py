"""What the undo of an agent's run means for claims: its own end, and other agents' must not be disturbed."""

from collections.abc import Sequence

from lql.issues.past_attempts import all_comments
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import authorship, claims
from lql.model.claims import Event, Reason, Record
from lql.model.fields import FieldValue, Snapshot
from lql.model.issue import ISSUE
from lql.model.name_rules import STATE_NAMES
from lql.model.results import Row
from lql.model.selections import Node, merged
from lql.model.uuids import new_uuid
from lql.model.values import CLOSED_TYPES
from lql.queue import attempts
from lql.queue.claim_hooks import record_in
from lql.queue.claim_steps import recording
from lql.writes import steps
from lql.writes.journal import Op
from lql.writes.steps import Action, Plan, Step
from lql.writes.undo_run import Hold

_THE_HOLDERS = (*claims.HOLDING_FIELDS, "team", "archived", "trashed")
"""The fields that are left alone while another agent holds the issue."""
_SELECTION = merged([*ISSUE.write_selection(), *attempts.SELECTION])
_Written = Sequence[tuple[int, Step]]
"""The run's steps on one issue and its records, oldest first, each with its op."""


class UndoneClaims:
    """Reads the issues that the run wrote to.

    holds     what must stay, by the UUID of the object.
    releases  the records that end the agent's claims and failures.
    spared    the failures that cannot be ended.
    """

    def __init__(self, linear: Linear, agent: str, ops: Sequence[Op]) -> None:
        self._linear, self._agent = linear, agent
        self.holds: dict[str, Hold] = {}
        self.releases: list[Step] = []
        self.spared: list[Row] = []
        self._written: dict[str, list[tuple[int, Step]]] = {}
        for op in sorted(ops, key=lambda op: op.id):
            for step in (step for step in op.steps if step.wrote or step.only_observes):
                if uuid := _issue_of(step):
                    self._written.setdefault(uuid, []).append((op.id, step))
        issues = [reads.One(ISSUE, uuid, _SELECTION) for uuid in sorted(self._written)]
        linear.read(*issues)
        self._issues = [read.node for read in issues if read.node]
        for issue in self._issues:
            self._judge(issue, self._written[issue["id"]])

    def _judge(self, issue: Node, written: _Written) -> None:
        uuid, agent = issue["id"], self._agent
        own = sorted(filter(None, (record_in(step) for _, step in written)))
        self.holds |= self._questions_in_use(issue, own)
        if (holder := claims.holder(issue)) and holder.agent != agent:
            self.holds[uuid] = Hold(_THE_HOLDERS, f"is held by {holder.agent}")
        elif follower := self._claim_since(issue, own):
            self.holds[uuid] = Hold(_THE_HOLDERS, f"has been claimed by {follower.agent} since")
        actions = {step.action for _, step in written if step.kind is ISSUE}
        stays_in_trash = issue["trashed"] and (Action.DELETE not in actions or Action.CREATE in actions)
        if not own or stays_in_trash or not (record := self._closing_record(issue, own)):
            return
        # A record would bury another's claim, which the undo of its close is to bring back.
        is_closed = issue["state"]["type"] in CLOSED_TYPES
        last = claims.latest(claims.records(issue)) if is_closed else claims.standing(issue)
        if last and last.event is not Event.RELEASE and last.agent != agent:
            reason = f"is {last.agent}'s now, so the run's failed attempts still count"
            self.spared.append({"id": issue["identifier"], "op": written[-1][0], "reason": reason})
        else:
            self.releases.append(recording(issue, record))

    def with_none_left_started(self, plan: Plan) -> Plan:
        """An issue that would stay as a claim started it, held by nobody and in no queue, goes back as if released."""
        updates = {step.uuid: step for step in plan.steps if step.kind is ISSUE and step.action is Action.UPDATE}
        released, removed = set(map(_issue_of, self.releases)), {step.uuid for step in plan.steps if step.takes_back}
        first, last = [], []
        for issue in (issue for issue in self._issues if issue["id"] not in {*self.holds, *removed}):
            uuid, stored, standing = issue["id"], ISSUE.snapshot(issue), claims.standing(issue)
            update = updates.get(uuid) or steps.changing(ISSUE, issue, Action.UPDATE, {})
            is_held = standing and claims.is_under_way(standing, issue)
            is_left = uuid in released if is_held else update.want.keys() & claims.HOLDING_FIELDS
            if not (is_left and (claim := self._claim_that_started(issue, (stored | update.want)["state"].value))):
                continue
            want = update.want | self._as_released(claim)
            want = {name: new for name, new in want.items() if name not in stored or new.value != stored[name].value}
            first += [update._replace(want=want)] * (uuid not in updates)
            updates[uuid] = update._replace(want=want)
            if uuid not in released and claim.agent == self._agent and (record := self._closing_record(issue, [claim])):
                last.append(recording(issue, record))
        planned = (updates[s.uuid] if s.kind is ISSUE and s.action is Action.UPDATE else s for s in plan.steps)
        return plan._replace(steps=[s for s in (*first, *planned, *last) if s.is_cascade or not s.only_observes])

    def _claim_that_started(self, issue: Node, state: str) -> Record | None:
        """The claim under which the run first found the issue in that state, unless a person has it."""
        written = self._written[issue["id"]]
        updates = (each for each in written if each[1].action is Action.UPDATE and each[1].after)
        op, step = next((each for each in updates if each[1].before["state"].value == state), (0, None))
        if step is None or not claims.records(issue):
            return None
        own = next(filter(None, (record_in(each) for number, each in written if number == op)), None)
        number = own and (own.follows if own.event is Event.RELEASE else own.number)

        def is_early(record: Record) -> bool:
            return record.at <= step.updated_at if number is None else record.number <= number

        known = claims.records(issue)
        claim = claims.latest(filter(is_early, known if is_early(known[0]) else self._all_records(issue)))
        if claim is None or claim.event is Event.RELEASE or claim.held_in != state:
            return None
        was_held = own or step.before[claim.role].value == claim.user["id"]
        return claim if was_held and (issue[claim.role] or claim.user)["id"] == claim.user["id"] else None

    def _as_released(self, claim: Record) -> Snapshot:
        self._linear.read(state := reads.One(STATE_NAMES, claim.state_id, ("id name",)))
        user = ISSUE.reference(claim.role).value_of(claim.user) if claim.was_assigned else FieldValue(None, None)
        return {claim.role: user} | ({"state": ISSUE.reference("state").value_of(state.node)} if state.node else {})

    def _all_records(self, issue: Node) -> list[Record]:
        return claims.records(issue, all_comments(self._linear, issue))

    def _questions_in_use(self, issue: Node, own: Sequence[Record]) -> dict[str, Hold]:
        """By the comment's id. An answer need not be a reply, and a question that stands is not posted again."""
        asked = {each.question for each in own if each.reason is Reason.ASKED}
        comments, holds = all_comments(self._linear, issue) if asked else [], {}
        known = claims.records(issue, comments)
        for record in (each for each in known if each.reason is Reason.ASKED and each.question in asked):
            if record.agent != self._agent and not claims.is_undone(record, known):
                holds[record.question] = Hold((), f"is {record.agent}'s question too")
        for question in (each for each in comments if each["id"] in asked):
            if authorship.from_people(comments, claims.seconds(question["createdAt"])):
                holds[question["id"]] = Hold((), "has been answered since")
        return holds

    def _claim_since(self, issue: Node, own: Sequence[Record]) -> Record | None:
        """Another agent's claim after the run's last record. That agent went by where the run had left the issue."""
        found = claims.records(issue)
        later = (each for each in found if own and each.number > own[-1].number and not claims.is_undone(each, found))
        return next((each for each in later if each.event is not Event.RELEASE and each.agent != self._agent), None)

    def _closing_record(self, issue: Node, own: Sequence[Record]) -> Record | None:
        """Others may have seen the run's records, so they stay. One more ends its claim and its failures."""
        known = claims.records(issue)
        if (last := claims.latest(known)) is None:
            return None
        is_last, numbers = last.number == own[-1].number, {each.number for each in own}
        if own[0].number < known[0].number:
            known = self._all_records(issue)
        failed = [each for each in claims.failed_attempts(known) if each.number in numbers]
        failed = [each for each in failed if not claims.is_undone(each, known)]
        if not (failed or (is_last and (last.event is not Event.RELEASE or last.reason))):
            return None
        counted = last.failures if is_last else attempts.standing(self._linear, issue).failures
        failures, first = max(0, counted - len(failed)), own[0]
        if is_last and any(each.reason is Reason.HANDED_ON for each in own):  # that cleared the count
            failures = max(failures, first.failures - (first.reason is Reason.FAILED))
        record = Record(known[-1].number + 1, last.number, Event.RELEASE, first.agent, new_uuid()[:8])
        question = last.question or (first.question if is_last else "")
        return record._replace(failures=failures, question=question, undoes=first.number)


def _issue_of(step: Step) -> str:
    """The UUID of the issue that the step changes, or records a claim on."""
    return str(step.want["issue"].value) if step.hooks.is_race else step.uuid if step.kind is ISSUE else ""
