"""The two mutations that are no step of a plan: a caller's own document, and the upload of a file."""

from lql.errors import Fault, LqlError
from lql.linear import storage
from lql.linear.client import Backoff, never_ran
from lql.linear.query_builder import Argument, Document
from lql.model.results import Row
from lql.model.words import in_sentence
from lql.writes.steps import Action, State, Step
from lql.writes.writer import Writer


def raw(writer: Writer, query: str, variables: Row) -> tuple[Row, int]:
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


def upload(writer: Writer, name: str, content_type: str, content: bytes) -> str:
    """Store a file privately and return its URL. Until a step attaches it, nothing in the workspace shows it."""
    writer.record_upload()
    document = Document("mutation")
    call = document.call(
        "fileUpload",
        contentType=Argument("String!", content_type),
        filename=Argument("String!", name),
        size=Argument("Int!", len(content)),
        makePublic=Argument("Boolean", False),
    )
    alias = document.add(f"{call}{{success uploadFile{{uploadUrl assetUrl headers{{key value}}}}}}")
    backoff = Backoff(writer.linear)
    while never_ran(reply := writer.linear.mutate(document.text, document.variables)) and backoff.wait(reply):
        pass
    if reply.problems or reply.data is None:
        raise reply.failure()
    place = reply.data[alias]["uploadFile"]
    if not (reply.data[alias]["success"] and place):
        raise LqlError(Fault.REFUSED, f"Linear gave no place to upload {in_sentence(name)}.", hint="Run it again.")
    headers = {"Content-Type": content_type} | {header["key"]: header["value"] for header in place["headers"]}
    storage.put(writer.linear, place["uploadUrl"], headers, content)
    return str(place["assetUrl"])
