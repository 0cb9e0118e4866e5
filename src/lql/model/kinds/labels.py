"""Labels and label groups."""

from lql.model import values
from lql.model.fields import Field, Kind, Reference, Use
from lql.model.issue import TEAM
from lql.model.kinds.common import (
    NAME,
    TEAMS,
)
from lql.model.name_rules import ISSUE_NAMES, LABEL_GROUP_NAMES, LABEL_NAMES, LABEL_OR_GROUP_NAMES, TEAM_NAMES
from lql.model.options import Option, switch

GROUP = Option("group", values.name, "GROUP", "the group to put it in", aliases="parent")


LABEL_KIND = Kind(
    "label",
    "issueLabel",
    [
        Field("name", option=NAME),
        Field("id"),
        Reference(
            "team",
            "team",
            "key",
            TEAM_NAMES,
            option=TEAM.but(help="else the workspace"),
            filters=(TEAMS,),
            nullable=True,
        ),
        Reference("group", "parent", "name", LABEL_GROUP_NAMES, option=GROUP),
        Field("is_group", "isGroup", option=switch("is-group", "make it a group of labels", aliases="as-group")),
        Field(
            "color",
            option=Option("color", values.color, "HEX", "such as #5e6ad2", aliases="colour", shared={"c": None}),
        ),
        Field("description", option=Option("description", values.line(255), "TEXT", "what it is for", short="d")),
    ],
    names=LABEL_OR_GROUP_NAMES,
    label="name",
    columns="name team group",
    view=("labels",),
    uses=[
        Use(
            "is now used by {}", "identifier", ISSUE_NAMES, lambda this: {"labels": {"some": this}}, ["includeArchived"]
        ),
        Use("is now the group of {}", "name", LABEL_NAMES, lambda this: {"parent": this}),
    ],
)
