"""Labels and label groups. Issues and projects each have their own, of the same form."""

from collections.abc import Sequence

from lql.model import values
from lql.model.fields import Field, YesNo
from lql.model.issue import TEAM
from lql.model.kind import Dependents, Kind
from lql.model.kinds.common import NAME, TEAMS
from lql.model.name_rules import (
    ISSUE_NAMES,
    LABEL_NAMES,
    PROJECT_LABEL_NAMES,
    PROJECT_NAMES,
    TEAM_NAMES,
    LabelNames,
    NameRule,
)
from lql.model.options import Option, switch
from lql.model.references import Reference

GROUP = Option("group", values.name, "GROUP", "the group to put it in, or none", aliases="parent", clears=True)
COLOR = Option("color", values.color, "HEX", "such as #5e6ad2", aliases="colour", shared={"c": None})
_IS_GROUP = switch("is-group", "make it a group of labels", aliases="as-group")
_PURPOSE = Option("description", values.line(255), "TEXT", "what it is for, or none", short="d", clears=True)


def _label_kind(name: str, names: LabelNames, labelled: NameRule, labelled_key: str, view: Sequence[str]) -> Kind:
    """`labelled` is the type that carries these labels, and `labelled_key` what names one of that type."""
    return Kind(
        name,
        names.root,
        [
            Field("name", option=NAME),
            Field("id"),
            Reference(
                "team",
                "team",
                "key",
                TEAM_NAMES,
                option=TEAM.but(help="else the workspace"),
                create_only=True,
                filters=(TEAMS,),
                nullable=True,
            ),
            Reference("group", "parent", "name", names.matching(is_group=True), option=GROUP),
            YesNo("is_group", "isGroup", option=_IS_GROUP, create_only=True),
            Field("color", option=COLOR),
            Field("description", option=_PURPOSE),
        ],
        names=names.matching(is_group=None),
        label="name",
        columns="name team group",
        view=view,
        dependents=[
            Dependents("is now used by {}", labelled_key, labelled, list_flags=["includeArchived"], labels="labels"),
            Dependents("is now the group of {}", "name", names, lambda this: {"parent": this}),
        ],
    )


LABEL_KIND = _label_kind("label", LABEL_NAMES, ISSUE_NAMES, "identifier", ["labels"])
PROJECT_LABEL = _label_kind("project_label", PROJECT_LABEL_NAMES, PROJECT_NAMES, "name", ["project labels"])
