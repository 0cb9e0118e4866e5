"""The issues that an agent may write to under `only_claimed`: those that it holds, and all that are below them."""

from collections.abc import Iterator, Sequence

from lql.linear import reads
from lql.linear.client import Linear
from lql.model import claims
from lql.model.issue import ISSUE
from lql.model.kind import ObjectType
from lql.model.selections import Node

_SELECTION = ("id identifier parent{id}", *claims.SELECTION)


def not_held(linear: Linear, refs: Sequence[str], agent: str | None) -> Iterator[str]:
    """The identifiers of the others. The nearest claim decides, so a sub-issue that another agent holds is theirs."""
    viewer = reads.viewer(ObjectType("user", "user"), ("id",))
    issues: dict[str, Node | None] = {}

    def binding(issue: Node) -> claims.Record | None:
        """The agent's own lease may have run out, as long as no other has taken the issue."""
        claim = claims.standing(issue)
        return claim if claim and (claim.agent == agent or not claim.has_expired) else None

    level = list(refs)
    while level:
        found = {ref: reads.One(ISSUE, ref, _SELECTION) for ref in level}
        linear.read(*found.values(), *[viewer] * (not issues))
        issues |= {ref: read.node for ref, read in found.items()}
        free = (read.node for read in found.values() if read.node and not binding(read.node))
        level = [issue["parent"]["id"] for issue in free if issue["parent"] and issue["parent"]["id"] not in issues]

    def holder(issue: Node | None) -> claims.Record | None:
        if issue is None:
            return None
        return binding(issue) or (issue["parent"] and holder(issues[issue["parent"]["id"]]))

    for issue in filter(None, map(issues.get, refs)):  # a write to one that is missing fails by itself
        if not ((claim := holder(issue)) and claim.is_by(agent, viewer.require()["id"])):
            yield issue["identifier"]
