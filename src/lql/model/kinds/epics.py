"""Epics as Rust lql has them: an initiative with one project that holds its issues."""

from lql.model.fields import Day, Field, Markdown, Text
from lql.model.issue import DESCRIPTION, TITLE
from lql.model.kind import REMAKEABLE, Kind, Removal
from lql.model.kinds.common import (
    INITIATIVE_STATUS,
    ON_EPIC,
    ON_PROJECT,
    OWN_PROJECTS_ONLY,
    SLUG,
    SUMMARY,
    TARGET_DATE,
    TRASHED,
    UUID,
)
from lql.model.name_rules import EPIC_NAMES, PROJECT_NAMES, TEAM_NAMES
from lql.model.related_fields import Indirect
from lql.model.selections import Nested

_EPIC_PROJECTS = Nested("projects", ("id name", Nested("teams", ("id key",), 10)), 4, OWN_PROJECTS_ONLY)
EPIC = Kind(
    "epic",
    "initiative",
    [
        SLUG,
        UUID,
        Field("title", "name", option=TITLE.but(aliases="name")),
        Field("status", option=INITIATIVE_STATUS),
        Indirect("teams", "projects.some.teams.some", "key", TEAM_NAMES, select=(_EPIC_PROJECTS,), filter_key=""),
        Indirect("projects", "projects.some", "name", PROJECT_NAMES, select=(_EPIC_PROJECTS,), filter_key=""),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", can_clear=False, option=DESCRIPTION),
        Field("url"),
        TRASHED,
    ],
    names=EPIC_NAMES,
    columns="id status teams title projects target",
    detail="id title status teams projects target trashed url summary description",
    removal=Removal(flag="trashed"),
)
EPIC_LINK = Kind(
    "link",
    "initiativeToProject",
    [
        ON_EPIC,
        ON_PROJECT,
        Field("id", select=("project{name}",), show=lambda link: f"{link['project']['name']} in the epic"),
    ],
    attached=True,
    owners="project",
    view=("project view {project}",),
    removal=REMAKEABLE,
)
