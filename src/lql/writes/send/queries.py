"""Steps as GraphQL: the mutation that carries them, and the reads of their objects."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, dropwhile, islice

from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument, Document
from lql.model.kind import Kind
from lql.model.results import Row
from lql.model.selections import Node
from lql.writes.steps import Action, Step

STEPS_PER_REQUEST = 35
"""Linear runs a document's mutations one after another; this many should end well within the deadline."""
_WITH_ATTACHED = 50
"""Relations and comments are small, so they may fill a request up to this."""


def one_request(steps: Iterable[Step]) -> int:
    """How many of the steps, from the first on, a request holds."""
    whole = accumulate(not step.kind.attached for step in islice(steps, _WITH_ATTACHED))
    return sum(count <= STEPS_PER_REQUEST for count in whole)


def mutation_for(steps: Sequence[Step]) -> tuple[Document, list[str]]:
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
    key = _payload_key(step)
    node = f" node:{key}{{{document.spread(kind.type_name, kind.write_selection(step.want))}}}" if key else ""
    return f"{call}{{success{node}}}"


def _payload_key(step: Step) -> str | None:
    """Where the mutation's payload holds the object. Most deletes return none."""
    if step.action is Action.DELETE:
        return "entity" if step.kind.removal.returns_object else None
    return "entity" if step.action in (Action.ARCHIVE, Action.UNARCHIVE) else step.kind.payload_key


def read_for(step: Step) -> reads.One:
    """The read of a step's object, with every field that the step writes or depends on."""
    return reads.One(step.kind, step.uuid, step.kind.write_selection([*step.want, *step.before, *step.provided]))


def read_objects(
    linear: Linear, steps: Sequence[Step], deleted: Collection[str] = (), *, in_order: Collection[str] = ()
) -> list[Node | None]:
    """Return each step's object as it is now, or None if it does not exist.

    `deleted` are the ids that Linear has said it deleted. Asked for by id, each missing object would cost a request,
    so they are looked for in a list, and read by id only if they turn up.

    `in_order` are the ids of new objects that one request was to make, and stopped at an error. Those after the first
    that is missing were not made either, and are not asked for.
    """
    expected_gone: dict[Kind, set[str]] = {}
    for step in steps:
        is_expected_gone = step.uuid in deleted or (step.is_cascade and step.erases)
        if is_expected_gone and step.kind.takes_filter and not step.kind.removal.can_remake:
            expected_gone.setdefault(step.kind, set()).add(step.uuid)
    lists = [_still_listed(kind, uuids) for kind, uuids in expected_gone.items()]
    by_id = [read_for(step) for step in steps]
    gone = set[str]().union(*expected_gone.values())
    made_in_order = [
        read for step, read in zip(steps, by_id, strict=True) if step.action is Action.CREATE and step.uuid in in_order
    ]
    while pending := [read for read in (*(read for read in by_id if read.ref not in gone), *lists) if not read.done]:
        linear.read_once(*pending)
        gone |= {str(read.ref) for read in dropwhile(lambda read: read.node or not read.done, made_in_order)}
    gone -= {node["id"] for listed in lists for node in listed.nodes}
    linear.read(*(read for read in by_id if read.ref not in gone))
    return [read.node for read in by_id]


def _still_listed(kind: Kind, uuids: set[str]) -> reads.Many:
    return reads.listing(kind, ("id",), {"id": {"in": sorted(uuids)}}, reads.ARCHIVED_TOO, limit=len(uuids))
