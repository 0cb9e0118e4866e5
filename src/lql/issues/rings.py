"""A ring of blockers, in which no issue can ever be ready. Linear allows one, so lql looks before it relates."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.issue import ISSUE, still_open
from lql.model.kinds.links import RELATION
from lql.model.selections import Nested, Node
from lql.writes.steps import Action, Plan

_BLOCKED = Nested("relations", ("id type relatedIssue{id identifier archivedAt state{type}}",), 25)
Blocks = dict[str, set[str]]
"""The UUIDs of the issues that each issue blocks."""


def refuse(linear: Linear, plan: Plan) -> None:
    """Raise if the plan's new blocks would close a ring of open issues."""
    to_send = [step for step in plan.steps if step.state.unfinished]
    links = [step for step in to_send if step.kind is RELATION]
    new = [step.want for step in links if step.action is Action.CREATE and step.want["type"].value == "blocks"]
    made = {step.uuid for step in to_send if step.action is Action.CREATE}
    known = {node["id"]: node for node in plan.nodes if "relations" in node and "inverseRelations" in node}
    names = {each[end].value: str(each[end].shown) for each in new for end in ("from", "to")}
    planned: Blocks = defaultdict(set)
    for each in new:
        planned[each["from"].value].add(each["to"].value)
    _refuse_ring_in(planned, planned, names)
    # A ring through what is stored must come back by a stored block. Often the plan's own read shows that none can.
    if all(uuid in made or (uuid in known and not _is_blocked(known[uuid])) for uuid in planned):
        return
    removed, stored = {step.uuid for step in links if step.erases}, {key: set[str]() for key in made}
    reached = {each["to"].value for each in new}
    while generation := sorted(reached - stored.keys()):
        found = {uuid: reads.One(ISSUE, uuid, ("id", _BLOCKED)) for uuid in generation if uuid not in known}
        linear.read(*found.values())
        for uuid in generation:
            issue = known.get(uuid) or found[uuid].node
            blocks = (each for each in issue["relations"]["nodes"] if each["type"] == "blocks") if issue else ()
            others = [each["relatedIssue"] for each in blocks if each["id"] not in removed]
            names |= {other["id"]: other["identifier"] for other in others}
            stored[uuid] = {other["id"] for other in others if still_open([other])}
            reached |= stored[uuid]
    _refuse_ring_in({uuid: stored.get(uuid, set()) | planned.get(uuid, set()) for uuid in names}, planned, names)


def _is_blocked(issue: Node) -> bool:
    return any(each["type"] == "blocks" for each in issue["inverseRelations"]["nodes"])


def _refuse_ring_in(blocks: Blocks, planned: Blocks, names: dict[str, str]) -> None:
    """A ring that was there before is no fault of this plan, so it is cut, and the search goes on."""
    while True:
        try:
            return TopologicalSorter(blocks).prepare()
        except CycleError as error:
            ring = error.args[1][::-1]
        if any(after in planned.get(before, ()) for before, after in pairwise(ring)):
            said = " blocks ".join(names[uuid] for uuid in ring[:20]) + " ..." * (len(ring) > 20)
            message = f"That would make a ring, in which no issue is ever ready: {said}. Nothing was changed."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint="Leave out one of those blocks, or unlink it.")
        blocks = blocks | {ring[0]: blocks[ring[0]] - {ring[1]}}
