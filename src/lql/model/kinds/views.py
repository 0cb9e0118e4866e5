"""Saved views, which Linear's API calls custom views."""

from lql.model.fields import Field, Flag, Text
from lql.model.kind import Kind
from lql.model.kinds.common import SLUG, TEAMS, UUID
from lql.model.name_rules import TEAM_NAMES, USER_NAMES, Comparison, SlugNames
from lql.model.references import Reference
from lql.model.tables import Parts


class _ViewNames(SlugNames):
    def comparisons(self, word: str) -> list[Comparison]:
        """Linear's filter for views has no slug id."""
        return [each for each in super().comparisons(word) if each.key != "slugId"]


VIEW_NAMES = _ViewNames("view", "customView", "lql views")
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
)
