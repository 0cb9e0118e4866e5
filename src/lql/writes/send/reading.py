"""Reading the objects that steps are about."""

from collections.abc import Collection, Sequence

from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.kind import Kind
from lql.model.selections import Node
from lql.writes.steps import Step


def read_for(step: Step) -> reads.One:
    """The read of a step's object, with every field that the step writes or depends on."""
    return reads.One(step.kind, step.uuid, step.kind.write_selection([*step.want, *step.before, *step.provided]))


def read_objects(linear: Linear, steps: Sequence[Step], deleted: Collection[str] = ()) -> list[Node | None]:
    """Return each step's object as it is now, or None if it does not exist.

    `deleted` are the ids that Linear has said it deleted. Asked for by id, each missing object would cost a request,
    so they are looked for in a list, and read by id only if they turn up.
    """
    expected_gone: dict[Kind, set[str]] = {}
    for step in steps:
        is_expected_gone = step.uuid in deleted or (step.is_cascade and step.erases)
        if is_expected_gone and step.kind.takes_filter and not step.kind.removal.can_remake:
            expected_gone.setdefault(step.kind, set()).add(step.uuid)
    lists = [_still_listed(kind, uuids) for kind, uuids in expected_gone.items()]
    by_id = [read_for(step) for step in steps]
    gone = set[str]().union(*expected_gone.values())
    linear.read(*(read for read in by_id if read.ref not in gone), *lists)
    gone -= {node["id"] for listed in lists for node in listed.nodes}
    linear.read(*(read for read in by_id if read.ref not in gone))
    return [read.node for read in by_id]


def _still_listed(kind: Kind, uuids: set[str]) -> reads.Many:
    archived_too = {"includeArchived": Argument("Boolean", True)}
    return reads.listing(kind, ("id",), {"id": {"in": sorted(uuids)}}, archived_too, limit=len(uuids))
