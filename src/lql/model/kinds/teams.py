"""What teams have, and other features read too: users, cycles and saved views."""

from lql.model import values
from lql.model.fields import Field, Flag, Moment, Number, Percent, Text, YesNo
from lql.model.kind import Kind, Listing
from lql.model.kinds.common import ISSUE_COUNTS, NAME, POINTS, PURPOSE, SLUG, START_DATE, TEAMS, UUID
from lql.model.name_rules import CYCLE_NAMES, CYCLE_PHASES, TEAM_NAMES, USER_NAMES, UnfilteredSlugNames
from lql.model.references import Reference, References
from lql.model.selections import Node
from lql.model.tables import Parts

USER = Kind(
    "user",
    "user",
    [
        Field("handle", "displayName", aliases="display-name"),
        Field("id"),
        Field("name"),
        Field("email"),
        YesNo("active"),
        References("teams", "teams", "key", TEAM_NAMES),
        Field("workspace", select=("organization{name}",), show=lambda user: user["organization"]["name"]),
    ],
    names=USER_NAMES,
    label="handle",
    columns="handle name email",
    detail="handle name email active teams",
    listing=Listing(lambda user: user["displayName"].casefold()),
)


_phase = values.choice(dict.fromkeys(CYCLE_PHASES, "") | {"current": "active", "previous": "last"})


_STARTS = START_DATE.but(help="the day that it starts", aliases="start starts starts-at", clears=False)
_ENDS = _STARTS.but(name="end-date", help="the day at whose start it ends", aliases="end ends ends-at")


def _cycle_phase(cycle: Node) -> str | None:
    return next((word for word, key in CYCLE_PHASES.items() if cycle[key]), None)


CYCLE_KIND = Kind(
    "cycle",
    "cycle",
    [
        Number("number"),
        Field("id"),
        Field("name", option=NAME.but(help="the name, or none", clears=True)),
        Text("description", option=PURPOSE),
        Reference("team", "team", "key", TEAM_NAMES, filters=(TEAMS,), tracked=True),
        Field("phase", select=("isActive isNext isPrevious",), show=_cycle_phase, parse=_phase),
        Moment("starts", "startsAt", option=_STARTS, aliases="starts-at"),
        Moment("ends", "endsAt", option=_ENDS, aliases="ends-at"),
        Percent("progress"),
        ISSUE_COUNTS,
        POINTS,
    ],
    names=CYCLE_NAMES,
    label="number",
    view=("cycle view {label} --team {team}",),
    columns="team number name phase starts ends progress",
    detail="team number name phase starts ends progress issues points",
    listing=Listing(lambda cycle: (cycle["team"]["key"], -cycle["number"]), ("team{key}",), in_folders_team=True),
)


VIEW_NAMES = UnfilteredSlugNames("view", "customView", "lql views")
VIEW_KIND = Kind(
    "view",
    "customView",
    [
        SLUG,
        UUID,
        Field("name"),
        Field("shows", "modelName", show=lambda view: view["modelName"].lower() + "s", aliases="type model"),
        Reference("team", "team", "key", TEAM_NAMES, filters=(TEAMS,), nullable=True),
        Reference("owner", "owner", "displayName", USER_NAMES),
        Flag("shared"),
        Text("description"),
        Parts("filter", "filterData"),
    ],
    names=VIEW_NAMES,
    label="name",
    columns="name shows team owner shared description",
    view=("views",),
    listing=Listing(lambda view: view["name"].casefold()),
)
