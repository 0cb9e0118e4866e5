"""Cycles."""

from lql.model import values
from lql.model.fields import Field, Moment, Number, Percent
from lql.model.kind import Kind
from lql.model.kinds.common import OF_TEAM
from lql.model.kinds.issue_totals import ISSUE_COUNTS, POINTS
from lql.model.name_rules import CYCLE_NAMES, CYCLE_PHASES
from lql.model.selections import Node

_phase = values.choice(dict.fromkeys(CYCLE_PHASES, "") | {"current": "active", "previous": "last"})


def _cycle_phase(cycle: Node) -> str | None:
    return next((word for word, key in CYCLE_PHASES.items() if cycle[key]), None)


CYCLE_KIND = Kind(
    "cycle",
    "cycle",
    [
        Number("number"),
        Field("id"),
        Field("name"),
        OF_TEAM,
        Field("phase", select=("isActive isNext isPrevious",), show=_cycle_phase, parse=_phase),
        Moment("starts", "startsAt", aliases="starts-at"),
        Moment("ends", "endsAt", aliases="ends-at"),
        Percent("progress"),
        ISSUE_COUNTS,
        POINTS,
    ],
    names=CYCLE_NAMES,
    label="number",
    columns="team number name phase starts ends progress",
    detail="team number name phase starts ends progress issues points",
)
