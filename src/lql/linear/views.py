"""Finding the saved view that a caller names."""

import re

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model.kinds.teams import VIEW_KIND
from lql.model.selections import Node

_SELECTION = ("id name modelName",)


def issue_view(linear: Linear, ref: str) -> Node:
    """The view with that name, id or slug id. One that shows anything but issues is refused."""
    view = _by_slug(linear, ref) or names.fetch(linear, VIEW_KIND, ref, _SELECTION)
    if view["modelName"] != "Issue":
        message = f"The view {view['name']!r} shows {view['modelName'].lower()}s, not issues."
        raise LqlError(
            Fault.INVALID_VALUE, message, given=ref, hint="The column `shows` tells which views list issues: lql views"
        )
    return view


def _by_slug(linear: Linear, ref: str) -> Node | None:
    """Linear's list of views leaves out those of a project, which only their slug id finds."""
    if not re.fullmatch(r"[0-9a-f]{12}", ref):
        return None
    read = One(VIEW_KIND, ref, _SELECTION)
    linear.read(read)
    return read.node
