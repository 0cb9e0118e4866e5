"""What others have since built on a new object, and would lose if undo removed it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.fields import Node
from lql.model.issue import ISSUE
from lql.model.kinds.labels import LABEL_KIND
from lql.model.threads import FIRST_REPLY
from lql.writes.steps import Step


class _Probe(NamedTuple):
    """`use` says what the finished read found, if anything."""

    read: reads.Read
    use: Callable[[], str | None]


def taken_up(linear: Linear, made: Sequence[tuple[Step, Node]]) -> Iterator[tuple[Step, str]]:
    """Each create whose object is in use, and how. All are asked about at once."""
    probes = [(step, probe) for step, node in made for probe in _probes(step, node)]
    linear.read(*(probe.read for _, probe in probes))
    return ((step, f"The {step.kind_name} {step.label} {use}.") for step, probe in probes if (use := probe.use()))


def _probes(step: Step, node: Node) -> Iterator[_Probe]:
    this, body = {"id": {"eq": step.uuid}}, step.kind.body
    if body and body.name not in (step.after or {}):  # made without a text, so there is none on record to compare
        text = reads.One(step.kind, step.uuid, step.kind.selection([body]))
        yield _Probe(text, lambda: f"has been given a {body.name} since" if body.stored(text.require()) else None)
    # The rest have no trash.
    if step.kind_name in ("label", "milestone"):
        using = {"labels": {"some": this}} if step.kind is LABEL_KIND else {"projectMilestone": this}
        issues = reads.listing(ISSUE, ("identifier",), using, {"includeArchived": Argument("Boolean", True)}, limit=1)
        yield _Probe(issues, lambda: next((f"is now used by {each['identifier']}" for each in issues.nodes), None))
    if step.kind is LABEL_KIND and node["isGroup"]:
        labels = reads.listing(LABEL_KIND, ("name",), {"parent": this}, limit=1)
        yield _Probe(labels, lambda: next((f"is now the group of {each['name']}" for each in labels.nodes), None))
    if step.kind_name == "comment":
        thread = reads.One(step.kind, step.uuid, ("id", FIRST_REPLY))
        yield _Probe(thread, lambda: "has been answered since" if thread.require()["replies"]["nodes"] else None)
