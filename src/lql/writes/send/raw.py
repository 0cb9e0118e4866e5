"""A caller's own mutation, which is no step of a plan."""

from lql.errors import Fault, LqlError
from lql.linear.client import never_ran
from lql.model.results import Row
from lql.writes.steps import Action, State, Step
from lql.writes.writer import Writer


def send_raw(writer: Writer, query: str, variables: Row) -> tuple[Row, int]:
    """Send a mutation that lql does not understand. It is journalled, never verified, and never sent twice."""
    step = Step("raw", "issue", Action.RAW, "", "raw", state=State.UNVERIFIED)
    op = writer.record_raw(step)
    reply = writer.linear.mutate(query, variables)
    if reply.data is not None and not reply.problems:
        writer.finish_raw(step)
        return reply.data, op
    error = reply.failure()
    if never_ran(reply):
        writer.finish_raw(step.failing(error))
        raise error
    writer.finish_raw(step.failing(error, State.UNVERIFIED))
    if error.fault.retryable:
        error = LqlError(Fault.OUTCOME_UNKNOWN, f"The mutation may have run. {error.message}")
    error.hint = "Part of it may have been applied: read the objects before you send it again."
    error.details |= {"op": op, "data": reply.data}
    raise error
