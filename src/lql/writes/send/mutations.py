"""Steps as one GraphQL document, and the objects that its payloads return."""

from collections.abc import Sequence

from lql.linear.query_builder import Argument, Document
from lql.model.results import Row
from lql.writes.steps import Action, Step

STEPS_PER_REQUEST = 35
"""Linear runs a document's mutations one after another; this many should end well within the deadline."""


def document_for(steps: Sequence[Step]) -> tuple[Document, list[str]]:
    """The document, and each step's alias in it. The object comes back as `node`."""
    document = Document("mutation")
    return document, [document.add(_field(document, step)) for step in steps]


def _field(document: Document, step: Step) -> str:
    kind, creates = step.kind, step.action is Action.CREATE
    values: Row = {"id": step.uuid} if creates else {}
    for name, want in step.want.items():
        values |= kind.fields[name].to_input(want.value)
    takes_input = creates or step.action is Action.UPDATE
    call = document.call(
        f"{kind.root}{step.action}",
        id=None if creates else Argument("String!", step.uuid),
        input=Argument(f"{kind.type_name}{step.action}Input!", values) if takes_input else None,
    )
    key = payload_key(step)
    node = f" node:{key}{{{document.spread(kind.type_name, kind.write_selection(step.want))}}}" if key else ""
    return f"{call}{{success{node}}}"


def payload_key(step: Step) -> str | None:
    """Where the mutation's payload holds the object. Most deletes return none."""
    if step.action is Action.DELETE:
        return "entity" if step.kind.removal.returns_object else None
    return "entity" if step.action in (Action.ARCHIVE, Action.UNARCHIVE) else step.kind.root
