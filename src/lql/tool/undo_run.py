"""`lql undo --agent NAME --since WHEN`: taking back an agent's run, and giving back what it has claimed."""

from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.issues.past_attempts import all_comments, answers
from lql.linear import reads
from lql.model import claims
from lql.model.claims import Event, Reason
from lql.model.command import AGENT
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.kind import ObjectType
from lql.model.name_rules import STATE_NAMES
from lql.model.results import Result, Row
from lql.model.selections import Node
from lql.model.uuids import new_uuid
from lql.objects import mutate
from lql.queue import attempts
from lql.queue.claim_hooks import is_release, record_in
from lql.runtime.session import Session
from lql.writes.journal import Op
from lql.writes.steps import Action, Plan, State, Step, creating
from lql.writes.undo_run import Hold, RunUndo

_THE_HOLDERS = ("state", "assignee", "delegate", "team", "archived", "trashed")
"""The fields that are left alone while another agent holds the issue."""
_MOST_NAMED = 10
_SELECTION = ("id identifier trashed", *attempts.SELECTION)


def undo_run(session: Session, since: float | None) -> Result:
    writer, agent = session.writer, session.settings.agent
    if agent is None:
        message, hint = "Say whose run to take back.", f"Add {AGENT.flag} NAME. To see who wrote what: lql log"
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=AGENT.flag, hint=hint)
    ops = [op for op in writer.journal.find(agent=agent, since=since) if not _is_run_undo(op)]
    if not ops:
        message = f"The journal of this workspace and key has no write of {agent} from that time."
        raise LqlError(Fault.NO_SUCH_OP, message, hint="Run it where the agent ran. To see who wrote here: lql log")
    if not writer.is_replaying:  # once the run has gone on, the same line is another write
        writer.carries(str(ops[0].id).encode())
    ops = [_withdrawn(session, op) for op in ops]
    ops, handed_on = _without_leading_releases(ops)
    ops = _from_before_take_overs(session, ops)
    spared: list[Row] = []

    def plan() -> Plan:
        holds, releases, still_failed = _claims(session, agent, ops)
        run = RunUndo(session.linear, writer.journal, ops, holds)
        planned = run.plan(releases)
        spared[:] = [*run.spared, *handed_on, *still_failed]
        return planned

    outcome = writer.run(plan, {step.lock for op in ops for step in op.steps if step.lock and step.wrote})
    if writer.is_replaying and outcome.op:
        spared += writer.journal.get(outcome.op).facts.get("spared", ())
    if not (outcome.steps or spared):
        session.console.note(f"nothing that {agent} wrote in that time still stands")
    return _with_spared(mutate.undo_receipt(session, outcome, batch=True), spared, outcome.op)


def _is_run_undo(op: Op) -> bool:
    """An earlier undo of a run is filed under the agent, but is no part of its run."""
    return op.intent.argv[0] == "undo" and any(word.startswith("--since") for word in op.intent.argv)


def _withdrawn(session: Session, op: Op) -> Op:
    """No retry may send more of the run once it is taken back."""
    if op.state is State.DONE or op.is_withdrawn or session.writer.is_replaying:
        return op
    if op.state.unfinished:
        session.console.note(
            f"op {op.id} is unfinished, and {'would be' if session.writer.dry_run else 'is'} withdrawn"
        )
    return op if session.writer.dry_run else session.writer.withdraw(op)


def _records(op: Op) -> list[Step]:
    return [step for step in op.steps if step.hooks.is_race and step.wrote]


def _without_leading_releases(ops: Sequence[Op]) -> tuple[list[Op], list[Row]]:
    """An issue that was claimed before that time stays released. Started again, it would be in no queue.

    A release that chose a state is returned as spared too.
    """
    claimed: set[str] = set()
    kept, spared = [], []
    for op in reversed(ops):
        claimed.update(step.want["issue"].value for step in _records(op) if not is_release(step))
        leading = {step.want["issue"].value: step for step in _records(op) if step.want["issue"].value not in claimed}
        handing = [s for s in leading.values() if (record := record_in(s)) and record.reason is Reason.HANDED_ON]
        spared += [{"id": s.subject, "op": op.id, "reason": "was handed on under an earlier claim"} for s in handing]
        kept.append(op._replace(steps=[s for s in op.steps if s.uuid not in leading and s not in handing]))
    return kept, spared


def _from_before_take_overs(session: Session, ops: Sequence[Op]) -> list[Op]:
    """A take-over found the issue started. It counts as having found what a release would put back."""
    held: set[str] = set()
    rewritten = []
    for op in sorted(ops, key=lambda op: op.id):
        steps = list(op.steps)
        for recording in _records(op):
            record, issue = record_in(recording), recording.want["issue"].value
            if is_release(recording):
                held.discard(issue)
            elif record and issue not in held:  # else the run's earlier claim leads back there
                held.add(issue)
                steps = [_as_first_claimed(session, s, record) if s.uuid == issue else s for s in steps]
        rewritten.append(op._replace(steps=steps))
    return rewritten


def _as_first_claimed(session: Session, step: Step, claim: claims.Record) -> Step:
    if not step.after or (claim.event is Event.CLAIM and claim.state_id == step.before["state"].value):
        return step
    state, user = (
        reads.One(STATE_NAMES, claim.state_id, ("id name",)),
        reads.viewer(ObjectType("user", "user"), ("app",)),
    )
    session.linear.read(state, user)
    role = claims.role_of(user.require())
    found = {name: FieldValue(None, None) for name in (role, *step.want) if name != "state"}
    found |= {role: step.after[role]} if claim.was_assigned else {}
    found |= {"state": ISSUE.reference("state").value_of(state.node)} if state.node else {}
    return step._replace(before=step.before | found, want=step.want | {name: step.after[name] for name in found})


def _claims(session: Session, agent: str, ops: Sequence[Op]) -> tuple[dict[str, Hold], list[Step], list[Row]]:
    """What must stay, the records that end this agent's claims and failures, and the failures that cannot be ended."""
    recorded: dict[str, list[Step]] = {}
    latest_op: dict[str, int] = {}
    for op in ops:
        for step in _records(op):
            recorded.setdefault(step.want["issue"].value, []).append(step)
            latest_op[step.want["issue"].value] = op.id
    written = {step.uuid for op in ops for step in op.steps if step.kind is ISSUE and step.wrote and step.uuid}
    issues = [reads.One(ISSUE, uuid, _SELECTION) for uuid in sorted({*written, *recorded})]
    session.linear.read(*issues)
    holds: dict[str, Hold] = {}
    releases, spared = [], []
    for issue in filter(None, (read.node for read in issues)):
        uuid, own, holder = issue["id"], recorded.get(issue["id"], []), claims.holder(issue)
        holds |= _questions_in_use(session, issue, agent, own)
        if holder and holder.agent != agent:
            holds[uuid] = Hold(_THE_HOLDERS, f"is held by {holder.agent}")
        elif follower := _claim_since(issue, agent, own):
            holds[uuid] = Hold(_THE_HOLDERS, f"has been claimed by {follower.agent} since")
        actions = {step.action for op in ops for step in op.steps if step.uuid == uuid} if issue["trashed"] else set()
        stays_in_trash = issue["trashed"] and (Action.DELETE not in actions or Action.CREATE in actions)
        if not own or stays_in_trash or not (record := _closing_record(session, issue, own)):
            continue
        if (claim := claims.standing(issue)) and claim.agent != agent:
            reason = f"is {claim.agent}'s now, so the run's failed attempts still count"
            spared.append({"id": issue["identifier"], "op": latest_op[uuid], "reason": reason})
        else:
            releases.append(_recording(own[0], record))
    return holds, releases, spared


def _questions_in_use(session: Session, issue: Node, agent: str, recorded: Sequence[Step]) -> dict[str, Hold]:
    """By the comment's id. An answer need not be a reply, and a question that stands is not posted again."""
    asked = {each.question for each in map(record_in, recorded) if each and each.reason is Reason.ASKED}
    comments, holds = all_comments(session.linear, issue) if asked else [], {}
    known = claims.records(issue, comments)
    for record in (each for each in known if each.reason is Reason.ASKED and each.question in asked):
        if record.agent != agent and not claims.is_undone(record, known):
            holds[record.question] = Hold((), f"is {record.agent}'s question too")
    for question in (each for each in comments if each["id"] in asked):
        if any(answers(comments, claims.seconds(question["createdAt"]))):
            holds[question["id"]] = Hold((), "has been answered since")
    return holds


def _claim_since(issue: Node, agent: str, recorded: Sequence[Step]) -> claims.Record | None:
    """Another agent's claim after the run's last record. That agent went by where the run had left the issue."""
    found, own = claims.records(issue), [each.number for each in map(record_in, recorded) if each]
    later = (each for each in found if own and each.number > max(own) and not claims.is_undone(each, found))
    return next((each for each in later if each.event is not Event.RELEASE and each.agent != agent), None)


def _closing_record(session: Session, issue: Node, recorded: Sequence[Step]) -> claims.Record | None:
    """Others may have seen the run's records, so they stay. One more ends its claim and its failures."""
    own, last = sorted(filter(None, map(record_in, recorded))), claims.latest(claims.records(issue))
    if last is None:
        return None
    is_last, numbers = last.number == own[-1].number, {each.number for each in own}
    known = claims.records(issue)
    if own[0].number < known[0].number:
        known = claims.records(issue, all_comments(session.linear, issue))
    failed = [each for each in claims.failed_attempts(known) if each.number in numbers]
    failed = [each for each in failed if not claims.is_undone(each, known)]
    if not (failed or (is_last and (last.event is not Event.RELEASE or last.reason))):
        return None
    counted = last.failures if is_last else attempts.standing(session.linear, issue).failures
    failures, first = max(0, counted - len(failed)), own[0]
    if is_last and any(each.reason is Reason.HANDED_ON for each in own):  # that cleared the count
        failures = max(failures, first.failures - (first.reason is Reason.FAILED))
    record = claims.Record(known[-1].number + 1, last.number, Event.RELEASE, first.agent, new_uuid()[:8])
    question = last.question or (first.question if is_last else "")
    return record._replace(failures=failures, question=question, undoes=first.number)


def _recording(like: Step, record: claims.Record) -> Step:
    body = claims.comment_body(record)
    want = like.want | {"body": FieldValue(body, body)}
    step = creating(like.kind, like.subject, want, like.kind.label.shown({"body": body}))
    return step._replace(uuid=claims.comment_id(like.want["issue"].value, record.number))


def _with_spared(result: Result, spared: Sequence[Row], op: int | None) -> Result:
    if not spared:
        return result
    names = list(dict.fromkeys(each["id"] for each in spared))
    listed = ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    message = f"Not all of the run can be taken back. Spared: {listed}."
    failure = LqlError(Fault.CHANGED_SINCE, message, hint="stdout has the reason for each. Mend those by hand.", op=op)
    rows = [{"id": each["id"], "spared": f"op {each['op']}: {each['reason']}"} for each in spared]
    blank = dict.fromkeys([*(name for row in result.brief for name in row), "spared"])
    brief = [blank | row for row in (*result.brief, *rows)]
    return result._replace(data=[*result.data, *rows], brief=brief, failure=result.failure or failure)
