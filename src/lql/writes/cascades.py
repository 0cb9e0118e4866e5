"""What Linear does to other objects when it deletes, archives or restores one.

An issue takes its sub-issues along, and a comment its replies. Each of those gets a step of its own, which is not sent
but read back, so that the dry run, the receipt, the policy and undo all know of it.
"""

from collections.abc import Container, Iterator, Sequence

from lql.linear import reads
from lql.linear.client import Linear
from lql.model.kind import Kind
from lql.model.selections import Node
from lql.writes import steps
from lql.writes.steps import CASCADING, Action, Plan, State, Step

_FIRST_PAGE = 2
"""Most objects have nothing below them, and a small page lets many share a request."""


def with_cascades(linear: Linear, plan: Plan) -> Plan:
    """Return the plan with a step for each object that Linear takes along, after the step that causes it."""
    causes = [step for step in plan.steps if cascades(step)]
    if not causes:
        return plan
    below, known = descendants(linear, causes), {step.uuid for step in plan.steps}
    planned = []
    for step in plan.steps:
        planned.append(step)
        for node in below.get(step.uuid, ()) if cascades(step) else ():
            if node["id"] not in known and (taken := taken_along(step, node)):
                known.add(node["id"])
                planned.append(taken)
    return plan._replace(steps=planned)


def cascades(step: Step) -> bool:
    return bool(step.kind.removal.takes_along) and step.action in CASCADING and step.state.unfinished


def taken_along(cause: Step, node: Node) -> Step | None:
    """The step that stands for what `cause` does to an object below its own, or None if that is left as it is."""
    kind = cause.kind
    if bool(node["archivedAt"]) != (cause.action is Action.UNARCHIVE) and not cause.erases:
        return None
    if cause.erases:
        return steps.removing(kind, node, cause.subject)._replace(is_cascade=True)
    return steps.changing(kind, node, cause.action, cause.want, cause.subject)._replace(is_cascade=True)


def descendants(linear: Linear, causes: Sequence[Step], plan: Sequence[Step] = ()) -> dict[str, list[Node]]:
    """For each step's object, all that is below it, parents first. The trees are read a level at a time.

    What an earlier step of the `plan` leaves with no parent will be gone from there, with all that is below it.
    """
    children: dict[str, list[Node]] = {}
    level = {step.uuid: step.kind for step in causes}
    while level:
        found = {uuid: _children_of(kind, uuid) for uuid, kind in level.items()}
        linear.read(*found.values())
        children |= {uuid: read.nodes[::-1] for uuid, read in found.items()}
        nested = ((node["id"], kind) for uuid, kind in level.items() for node in children[uuid] if not kind.attached)
        level = {uuid: kind for uuid, kind in nested if uuid not in children}
    freed: set[str] = set()
    below = {step.uuid: list(_below(step.uuid, children, freed)) for step in causes}
    for step in plan:
        if "parent" in step.want and step.want["parent"].value is None and step.state is not State.FAILED:
            freed.add(step.uuid)
        elif freed and step.uuid in below:
            below[step.uuid] = list(_below(step.uuid, children, freed))
    return below


def _children_of(kind: Kind, uuid: str) -> reads.Many:
    """They are read through their parent if they can be, since a filtered list may lack one that is a second old."""
    texts = [kind.body.name] if kind.body and kind.attached else []
    selection, flags = (*kind.write_selection(texts), "archivedAt"), reads.ARCHIVED_TOO
    if key := kind.removal.parent_key:
        return reads.listing(kind, selection, {key: {"id": {"eq": uuid}}}, flags, first_page=_FIRST_PAGE)
    connection, within = kind.removal.takes_along, (kind.root, uuid)
    return reads.Many(connection, selection, flags, root=kind.root, within=within, first_page=_FIRST_PAGE)


def _below(uuid: str, children: dict[str, list[Node]], freed: Container[str]) -> Iterator[Node]:
    waiting, seen = [uuid], {uuid}
    for parent in waiting:
        for node in children.get(parent, ()):
            if node["id"] not in seen and node["id"] not in freed:
                seen.add(node["id"])
                waiting.append(node["id"])
                yield node
