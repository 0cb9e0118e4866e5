"""`update --before` and `--after`: a place in the order that people drag issues into."""

from collections.abc import Callable, Sequence

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.filters import exact, key_is
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.issue import ISSUE
from lql.model.options import Option, Options
from lql.model.selections import Node
from lql.objects import display
from lql.objects.plan.field_changes import FieldChange
from lql.runtime.session import Session

BEFORE = Option("before", values.issue, "ID", "put it just above this issue in the manual order")
AFTER = Option("after", values.issue, "ID", "or just below")
OPTIONS = (BEFORE, AFTER)
_PLACE = ("id identifier sortOrder team{id}",)
_WIDEST_GAP = 1.0
"""Other teams' issues are not read, so staying close leaves little room for one to come between."""


def changes(session: Session, options: Options, refs: Sequence[str]) -> list[FieldChange]:
    """A change for each issue, which puts them beside the one that the line names, in the order of `refs`."""
    if BEFORE in options and AFTER in options:
        raise display.conflict(BEFORE, AFTER)
    option, side = (BEFORE, -1) if BEFORE in options else (AFTER, 1)
    named, *moving = (reads.One(ISSUE, ref, _PLACE) for ref in (options[option], *refs))
    session.linear.read(named, *moving)
    anchor, movers = named.require(), {read.node["id"]: read.node for read in moving if read.node}
    if anchor["id"] in movers:
        message = f"{anchor['identifier']} cannot go {option.name} itself."
        raise LqlError(Fault.INVALID_VALUE, message, param=option.flag)

    at = anchor["sortOrder"]
    others = [each for each in _as_far_as(session.linear, anchor, list(movers.values())) if each["id"] not in movers]
    if tied := [each for each in others if each["sortOrder"] == at and each["id"] != anchor["id"]]:
        session.console.warn(
            f"{anchor['identifier']} shares its place with {len(tied)} more, so this goes {option.name} them all"
        )
    gap = min([_WIDEST_GAP, *(apart for each in others if (apart := (each["sortOrder"] - at) * side) > 0)])
    places = sorted(at + side * gap * step / (len(movers) + 1) for step in range(1, len(movers) + 1))
    if len({at, *places, at + side * gap}) < len(places) + 2:
        message = f"Linear's numbers leave no room {option.name} {anchor['identifier']}. Nothing was changed."
        raise LqlError(Fault.INVALID_VALUE, message, param=option.flag, hint="Move that issue first.")
    field = ISSUE.fields["manual"]
    return [FieldChange(field, [place], skip_if=_is_not(uuid)) for uuid, place in zip(movers, places, strict=True)]


def _as_far_as(linear: Linear, anchor: Node, movers: Sequence[Node]) -> list[Node]:
    """Their teams' issues in order, until past the anchor. Linear cannot filter by the place."""
    in_teams = exact(key_is("team.id", *{issue["team"]["id"] for issue in (anchor, *movers)}))
    order = Argument("[IssueSortInput!]", [{"manual": {"order": "Ascending"}}, {"createdAt": {"order": "Descending"}}])
    listed = reads.listing(ISSUE, ("id sortOrder",), in_teams, {"sort": order})
    while not listed.done and not (listed.nodes and listed.nodes[-1]["sortOrder"] > anchor["sortOrder"] + _WIDEST_GAP):
        linear.read_once(listed)
    return listed.nodes


def _is_not(uuid: str) -> Callable[[Node], bool]:
    return lambda issue: issue["id"] != uuid
