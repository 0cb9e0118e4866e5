"""Relations between issues. Linear stores one as "issue TYPE relatedIssue", so blocked-by swaps the ends."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.fields import FieldValue, Snapshot
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.selections import Node
from lql.model.values import CLOSED_TYPES
from lql.writes import steps
from lql.writes.steps import Step

SELECTION = ISSUE.fields["relations"].select
_STORED_TYPES = {"blocks": "blocks", "blocked-by": "blocks", "related": "related", "duplicate-of": "duplicate"}


class Link(NamedTuple):
    """A relation as seen from one issue: its type in the caller's words, and the other issue."""

    type: str | None
    other: str
    remove: bool = False


def between(issue: Node, other_uuid: str, word: str | None = None) -> list[Node]:
    """The stored relations of that type between the two, each with both of its ends. None is any type."""
    outgoing = [r | {"issue": issue} for r in issue["relations"]["nodes"] if r["relatedIssue"]["id"] == other_uuid]
    incoming = [
        r | {"relatedIssue": issue} for r in issue["inverseRelations"]["nodes"] if r["issue"]["id"] == other_uuid
    ]
    sides = {"blocks": outgoing, "duplicate-of": outgoing, "blocked-by": incoming}.get(word or "", outgoing + incoming)
    return [relation for relation in sides if word is None or relation["type"] == _STORED_TYPES[word]]


def new_issue(step: Step) -> Node:
    """An issue that an earlier step of the same plan creates."""
    return {"id": step.uuid, "identifier": step.label, "relations": {"nodes": []}, "inverseRelations": {"nodes": []}}


def link_steps(subject: str, issue: Node, links: Iterable[tuple[Link, Node]]) -> list[Step]:
    """Steps for the links that are not already so. A new relation may replace one that the pair has."""
    removed: dict[str, Step] = {}
    replaced: dict[str, Step] = {}
    made: dict[str, Step] = {}
    asked: dict[str, str] = {}
    kept: set[str] = set()
    for link, other in links:
        if other["id"] == issue["id"]:
            raise LqlError(
                Fault.INVALID_VALUE, "An issue cannot be related to itself.", given=link.other, hint="Name another."
            )
        existing = between(issue, other["id"], link.type)
        if link.remove:
            _refuse_several(issue, other, existing if link.type is None else [])
            removed |= {relation["id"]: steps.removing(RELATION, relation, subject) for relation in existing}
        elif link.type and asked.setdefault(other["id"], link.type) != link.type:
            raise two_for_one_pair(issue["identifier"], other["identifier"])
        elif existing:
            kept |= {relation["id"] for relation in existing}
        elif link.type:
            made[other["id"]] = _relating(subject, issue, link.type, other)
            rivals = (steps.removing(RELATION, relation, subject) for relation in between(issue, other["id"]))
            replaced |= {step.uuid: step._replace(is_cascade=True) for step in rivals}
    return [*(step for uuid, step in (replaced | removed).items() if uuid not in kept), *made.values()]


def already(issue: Node, links: Sequence[tuple[Link, Node]]) -> Snapshot:
    """The links that need no change, for the receipt. A removal counts if none of those of its pair finds anything."""
    losing = {other["id"] for link, other in links if link.remove and between(issue, other["id"], link.type)}
    met: dict[str, list[str]] = {}
    for link, other in links:
        if other["id"] not in losing if link.remove else between(issue, other["id"], link.type):
            words = " ".join(filter(None, (link.type, other["identifier"])))
            met.setdefault("unrelated" if link.remove else "related", []).append(words)
    return {name: FieldValue(each, each) for name, each in met.items()}


def left_in_place(issue: Node, links: Iterable[tuple[Link, Node]], planned: Iterable[Step]) -> list[str]:
    """What a removal misses by naming another type or direction, such as "A blocks B" after `unlink B blocks A`."""
    removed = {step.uuid for step in planned}
    named = (other for link, other in links if link.remove and link.type)
    found = (relation for other in named for relation in between(issue, other["id"]))
    return [RELATION.label.shown(relation) for relation in found if relation["id"] not in removed]


def pair_of(step: Step) -> frozenset[str]:
    """The UUIDs of the two issues of the relation that a step makes or removes."""
    return frozenset((step.want or step.before)[end].value for end in ("from", "to"))


def unmarks_duplicate(step: Step) -> bool:
    return step.kind is RELATION and step.erases and step.before["type"].value == "duplicate"


def left_closed(linear: Linear, sent: Sequence[Step]) -> list[str]:
    """A remark on each issue that is no longer marked as a duplicate, and that this did not reopen."""
    moved = {step.uuid for step in sent if step.kind is ISSUE and "state" in step.want} | steps.also_changed(sent)
    unmarked = (step.before["from"].value for step in sent if step.wrote and unmarks_duplicate(step))
    found = [reads.One(ISSUE, uuid, ("id identifier state{name type}",)) for uuid in unmarked if uuid not in moved]
    linear.read(*found)
    return [
        f"{issue['identifier']} stays closed, as {issue['state']['name']}. To open it: lql reopen {issue['identifier']}"
        for issue in (read.node for read in found)
        if issue and issue["state"]["type"] in CLOSED_TYPES
    ]


def two_for_one_pair(first: str, second: str) -> LqlError:
    message = f"{first} and {second} are given two relations, and Linear would replace one with the other."
    return LqlError(Fault.CONFLICTING_ARGUMENTS, message)


def _relating(subject: str, issue: Node, word: str, other: Node) -> Step:
    source, target = (other, issue) if word == "blocked-by" else (issue, other)
    stored = {"type": _STORED_TYPES[word], "issue": source, "relatedIssue": target}
    want = {"type": FieldValue(stored["type"], stored["type"])}
    want |= {end: FieldValue(node["id"], node["identifier"]) for end, node in (("from", source), ("to", target))}
    return steps.creating(RELATION, subject, want, RELATION.label.shown(stored))


def _refuse_several(issue: Node, other: Node, relations: list[Node]) -> None:
    sentences = sorted({RELATION.label.shown(relation) for relation in relations})
    if len(sentences) > 1:
        message = f"{issue['identifier']} and {other['identifier']} have {len(sentences)} relations."
        raise LqlError(Fault.AMBIGUOUS_NAME, message, hint=" or ".join(f"lql unlink {s}" for s in sentences))
