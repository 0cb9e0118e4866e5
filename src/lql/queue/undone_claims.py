"""What the undo of an agent's run means for claims: its own end, and other agents' must not be disturbed."""

from collections.abc import Sequence
from functools import partial

from lql.issues.past_attempts import all_comments
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import authorship, claims
from lql.model.claims import Event, Reason, Record
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.name_rules import STATE_NAMES
from lql.model.results import Row
from lql.model.selections import Node, merged
from lql.model.uuids import new_uuid
from lql.model.values import CLOSED_TYPES
from lql.queue import attempts, claim_spans
from lql.queue.claim_hooks import record_in
from lql.queue.claim_spans import Span, Written
from lql.queue.claim_steps import recording
from lql.writes.history import is_undone
from lql.writes.journal import Journal, Op
from lql.writes.steps import Action, Step
from lql.writes.undo_run import Hold, Terms

_THE_HOLDERS = (*claims.HOLDING_FIELDS, "team", "archived", "trashed")
"""The fields that are left alone while another agent holds the issue."""
_SELECTION = merged([*ISSUE.write_selection(), *attempts.SELECTION])


class UndoneClaims:
    """Reads the issues that the run wrote to.

    terms     what the run's undo must leave, and how it should see the steps under a claim.
    releases  the records that end the agent's claims and failures.
    spared    the failures that cannot be ended.
    """

    def __init__(self, linear: Linear, journal: Journal, agent: str, ops: Sequence[Op]) -> None:
        self._linear, self._agent = linear, agent
        self.terms = Terms({}, {}, set(), together=claims.HOLDING_FIELDS)
        self.releases: list[Step] = []
        self.spared: list[Row] = []
        written = _by_issue(ops)
        linear.read(*(found := [reads.One(ISSUE, uuid, _SELECTION) for uuid in sorted(written)]))
        issues = {read.node["id"]: read.node for read in found if read.node}
        # A release stays the end of its claim, though an earlier undo found nothing in it to take back.
        standing = _by_issue([op for op in ops if op.has_race or not is_undone(journal, op)])
        spans = {
            uuid: claim_spans.spans(issue, standing.get(uuid, ()), partial(self._all_records, issue))
            for uuid, issue in issues.items()
        }
        states = self._states_found([span for own in spans.values() for span in own])
        for uuid, issue in issues.items():
            for span in spans[uuid]:
                self.terms.restated.update({(op, uuid): step for op, step in claim_spans.restated(span, states)})
            self._judge(issue, written[uuid], spans[uuid])

    def _states_found(self, spans: Sequence[Span]) -> dict[str, FieldValue]:
        """A claim's own step names the state that it found, unless the claim took the issue over."""
        known = {step.before["state"].value: step.before["state"] for span in spans for _, step in span.written}
        missing = {span.claim.state_id for span in spans} - known.keys()
        self._linear.read(*(found := [reads.One(STATE_NAMES, uuid, ("id name",)) for uuid in sorted(missing)]))
        return known | {read.node["id"]: ISSUE.reference("state").value_of(read.node) for read in found if read.node}

    def _judge(self, issue: Node, written: Written, spans: Sequence[Span]) -> None:
        uuid, agent, holds = issue["id"], self._agent, self.terms.holds
        own = sorted(filter(None, (record_in(step) for _, step in written)))
        own = own or [span.claim for span in spans if span.claim.agent == agent]
        holds |= self._questions_in_use(issue, own)
        if (holder := claims.holder(issue)) and holder.agent != agent:
            holds[uuid] = Hold(_THE_HOLDERS, f"is held by {holder.agent}")
        elif follower := self._claim_since(issue, own):
            holds[uuid] = Hold(_THE_HOLDERS, f"has been claimed by {follower.agent} since")
        actions = {step.action for _, step in written if step.kind is ISSUE}
        if Action.CREATE in actions and claims.records(issue):
            known = self._all_records(issue)
            ended = (each for each in known if claims.is_undone(each, known))
            self.terms.of_no_weight.update(claims.comment_id(uuid, each.number) for each in ended)
        stays_in_trash = issue["trashed"] and (Action.DELETE not in actions or Action.CREATE in actions)
        if own and not stays_in_trash:
            self._mark_undone(issue, own, written[-1][0])

    def _mark_undone(self, issue: Node, own: Sequence[Record], op: int) -> None:
        """Others may have seen the run's records, so they stay. One more says that they no longer count."""
        known = claims.records(issue)
        if known and own[0].number < known[0].number:
            known = self._all_records(issue)
        if (last := claims.latest(known)) is None or all(claims.is_undone(each, known) for each in own):
            return
        numbers = {each.number for each in own if not claims.is_undone(each, known)}
        failed = [each for each in claims.failed_attempts(known) if each.number in numbers]
        # A record would bury another's claim, which the undo of its close is to bring back.
        claim = last if issue["state"]["type"] in CLOSED_TYPES else claims.standing(issue)
        if claim and claim.event is not Event.RELEASE and claim.agent != self._agent:
            reason = f"is {claim.agent}'s now, so the run's failed attempts still count"
            self.spared += [{"id": issue["identifier"], "op": op, "reason": reason}] * bool(failed)
            return
        is_last, first = last.number == own[-1].number, own[0]
        counted = last.failures if is_last else attempts.standing(self._linear, issue).failures
        failures = max(0, counted - len(failed))
        if is_last and any(each.reason is Reason.HANDED_ON for each in own):  # that cleared the count
            failures = max(failures, first.failures - (first.reason is Reason.FAILED))
        question = last.question or (first.question if is_last else "")
        record = Record(known[-1].number + 1, last.number, Event.RELEASE, first.agent, new_uuid()[:8])
        self.releases.append(
            recording(issue, record._replace(failures=failures, question=question, undoes=first.number))
        )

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


def _by_issue(ops: Sequence[Op]) -> dict[str, Written]:
    written: dict[str, list[tuple[int, Step]]] = {}
    for op in sorted(ops, key=lambda op: op.id):
        for step in (step for step in op.steps if step.wrote or step.only_observes):
            if uuid := _issue_of(step):
                written.setdefault(uuid, []).append((op.id, step))
    return dict(written)


def _issue_of(step: Step) -> str:
    """The UUID of the issue that the step changes, or records a claim on."""
    return str(step.want["issue"].value) if step.hooks.is_race else step.uuid if step.kind is ISSUE else ""
