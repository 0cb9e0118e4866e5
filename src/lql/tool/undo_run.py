"""`lql undo --agent NAME --since WHEN`: taking back an agent's run, and giving back what it has claimed."""

from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.model.command import AGENT
from lql.model.results import Result, Row
from lql.model.words import some_of
from lql.objects import mutate
from lql.queue.undone_claims import UndoneClaims
from lql.runtime.session import Session
from lql.writes.journal import Op
from lql.writes.steps import Plan, State
from lql.writes.undo_run import RunUndo, is_run_undo

_MOST_NAMED = 10


def undo_run(session: Session, since: float | None) -> Result:
    writer, agent = session.writer, session.settings.agent
    if agent is None:
        message, hint = "Say whose run to take back.", f"Add {AGENT.flag} NAME. To see who wrote what: lql log"
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=AGENT.flag, hint=hint)
    ops = [op for op in writer.journal.find(agent=agent, since=since) if not is_run_undo(op)]
    if not ops:
        message = f"The journal of this workspace and key has no write of {agent} from that time."
        raise LqlError(Fault.NO_SUCH_OP, message, hint="Run it where the agent ran. To see who wrote here: lql log")
    if not writer.is_replaying:  # once the run has gone on, the same line is another write
        writer.carries(str(ops[0].id).encode())
    ops = [_withdrawn(session, op) for op in ops]
    spared: list[Row] = []

    def plan() -> Plan:
        claims = UndoneClaims(session.linear, writer.journal, agent, ops)
        run = RunUndo(session.linear, writer.journal, ops, claims.terms)
        planned = run.plan(claims.releases)
        spared[:] = [*run.spared, *claims.spared]
        return planned

    outcome = writer.run(plan, {step.lock for op in ops for step in op.steps if step.lock and step.wrote})
    if writer.is_replaying and outcome.op:
        spared += writer.journal.get(outcome.op).facts.get("spared", ())
    if not (outcome.steps or spared):
        session.console.note(f"nothing that {agent} wrote in that time still stands")
    return _with_spared(mutate.undo_receipt(session, outcome, batch=True), spared, outcome.op)


def _withdrawn(session: Session, op: Op) -> Op:
    """No retry may send more of the run once it is taken back."""
    if op.state is State.DONE or op.is_withdrawn or session.writer.is_replaying:
        return op
    if op.state.unfinished:
        session.console.note(
            f"op {op.id} is unfinished, and {'would be' if session.writer.dry_run else 'is'} withdrawn"
        )
    return op if session.writer.dry_run else session.writer.withdraw(op)


def _with_spared(result: Result, spared: Sequence[Row], op: int | None) -> Result:
    if not spared:
        return result
    listed = some_of(dict.fromkeys(each["id"] for each in spared), _MOST_NAMED)
    message = f"Not all of the run can be taken back. Spared: {listed}."
    hint = "stdout has the reason for each. If a later agent's run is the cause, undo that and run this again."
    failure = LqlError(Fault.CHANGED_SINCE, message, hint=hint, op=op)
    rows = [{"id": each["id"], "spared": f"op {each['op']}: {each['reason']}"} for each in spared]
    blank = dict.fromkeys([*(name for row in result.brief for name in row), "spared"])
    brief = [blank | row for row in (*result.brief, *rows)]
    return result._replace(data=[*result.data, *rows], brief=brief, failure=result.failure or failure)
