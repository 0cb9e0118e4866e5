"""Fields that add up the issues of a cycle or a project."""

from lql.model import values
from lql.model.results import Row
from lql.model.selections import Nested, Node
from lql.model.tables import Parts

# Linear archives closed issues after a while, and they are still work that was done.
_ISSUES = Nested("issues", ("state{type} estimate archivedAt trashed",), 250, (("includeArchived", True),))


def _counted(owner: Node) -> list[Node]:
    """The owner's issues, without those in the trash and those that were archived while open."""
    kept = (issue for issue in owner["issues"]["nodes"] if not issue["trashed"])
    return [issue for issue in kept if not issue["archivedAt"] or issue["state"]["type"] in values.CLOSED_TYPES]


def _counts_by_state_type(owner: Node) -> Row:
    types = [issue["state"]["type"] for issue in _counted(owner)]
    return {kind: types.count(kind) for kind in values.OPEN_TYPES + values.CLOSED_TYPES if kind in types}


def _points(owner: Node) -> Row:
    """The estimates of canceled issues are neither done nor open."""
    sides = {"done": ("completed",), "open": values.OPEN_TYPES}
    issues = _counted(owner)
    return {
        side: round(sum(issue["estimate"] or 0 for issue in issues if issue["state"]["type"] in types))
        for side, types in sides.items()
    }


ISSUE_COUNTS = Parts("issues", select=(_ISSUES,), show=_counts_by_state_type)
POINTS = Parts("points", select=(_ISSUES,), show=_points)
