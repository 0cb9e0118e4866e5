"""Reading all that is below an issue, with one request for each level."""

from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.filters import key_is
from lql.model.name_rules import ISSUE_NAMES
from lql.model.selections import Nested, Node, Selection, merged

_ANY_CHILD = Nested("children", ("id",), 1, (("includeArchived", True),), sample_as="anyChild")


def below(linear: Linear, top: Node, selection: Selection = ()) -> list[Node]:
    """The sub-issues at every depth, archived ones too. Each comes after its parent."""
    found: dict[str, Node] = {}
    parents, selection = [top["id"]], merged(["id parent{id}", _ANY_CHILD, *selection])
    while parents:
        level = reads.matching(ISSUE_NAMES, selection, key_is("parent.id", *parents), archived_too=True)
        linear.read(level)
        new = {issue["id"]: issue for issue in level.nodes if issue["id"] not in found and issue["id"] != top["id"]}
        found |= new
        parents = [uuid for uuid, issue in new.items() if issue[_ANY_CHILD.key]["nodes"]]
    return list(found.values())
