"""Initiatives as Linear has them: an owner, any number of projects, and status updates. See also `epics`."""

from lql.issues import comments
from lql.model import values
from lql.model.fields import Day, Field, Markdown, Text
from lql.model.issue import DESCRIPTION, PROJECT
from lql.model.kind import ITS_COMMENTS, Dependents, Kind, Removal, UniqueName
from lql.model.kinds.common import (
    INITIATIVE_STATUS,
    LATEST_UPDATE,
    LEAD,
    NAME,
    OWN_PROJECTS_ONLY,
    REPORTED_HEALTH,
    SLUG,
    SUMMARY,
    TARGET_DATE,
    TEAMS,
    TRASHED,
    UPDATED,
    UUID,
)
from lql.model.kinds.projects import PROJECT_LINK
from lql.model.linked import LinkedReferences
from lql.model.name_rules import COMMENT_NAMES, INITIATIVE_NAMES, PROJECT_NAMES, TEAM_NAMES, USER_NAMES
from lql.model.references import Reference
from lql.model.related_fields import Indirect
from lql.model.selections import Nested
from lql.model.tables import Table
from lql.model.threads import COMMENT_PARTS, threads
from lql.objects.crud import Noun, Verb
from lql.workspace import status_updates

_NAME = NAME.but(parse=values.line(255))
_OWNER = LEAD.but(name="owner", help="who owns it", aliases="lead", implies={"mine": "me"})
_ADD_PROJECT = PROJECT.but(help="add a project", opposite="remove-project", many=True)
_REMOVE_PROJECT = _ADD_PROJECT.but(name="remove-project", help="take one out", shared={}, opposite="", clears=False)

INITIATIVE = Kind(
    "initiative",
    "initiative",
    [
        SLUG,
        UUID,
        Field("name", option=_NAME),
        Field("status", option=INITIATIVE_STATUS, filters=(INITIATIVE_STATUS.but(split=True),)),
        Reference("owner", "owner", "displayName", USER_NAMES, option=_OWNER, filters=(_OWNER,), nullable=True),
        LinkedReferences(
            "projects",
            "name",
            PROJECT_NAMES,
            PROJECT_LINK,
            own_end="initiative",
            member_end="project",
            select=(Nested("projects", ("id name",), 10, OWN_PROJECTS_ONLY),),
            option=_ADD_PROJECT,
            removing=_REMOVE_PROJECT,
            filters=(PROJECT.but(help="it has this project", clears=False),),
            filter_key="",  # Linear's filter would count the projects of sub-initiatives too
        ),
        Indirect(
            "teams",
            "projects.some.teams.some",
            "key",
            TEAM_NAMES,
            select=(Nested("projects", ("id", Nested("teams", ("id key",), 5)), 10, OWN_PROJECTS_ONLY),),
            filters=(TEAMS.but(help="it has a project of this team"),),
            filter_key="",
        ),
        # Linear's filter takes this day for a timestamp, so lql tests it itself.
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        REPORTED_HEALTH,
        Reference("parent", "parentInitiative", "name", INITIATIVE_NAMES),
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", can_clear=False, option=DESCRIPTION),
        Field("url"),
        UPDATED,
        TRASHED,
        LATEST_UPDATE,
        Table(
            "comments",
            select=(Nested("comments", COMMENT_PARTS, 100, root_list=(COMMENT_NAMES, "initiative")),),
            show=threads,
            texts="body",
        ),
    ],
    names=INITIATIVE_NAMES,
    unique=UniqueName(),
    label="name",
    columns="name status owner projects target health",
    detail="id name status owner projects parent target health trashed url summary description latest_update",
    removal=Removal(flag="trashed"),
    dependents=[
        Dependents("has a status update now", "id", "initiativeUpdates"),
        ITS_COMMENTS._replace(by=COMMENT_NAMES, where=lambda this: {"initiative": this}),
    ],
)
_INITIATIVES = Noun(INITIATIVE, "Enterprise readiness")

COMMANDS = (
    *_INITIATIVES.commands(
        list=Verb("List initiatives, the latest changed first.", "--status Active"),
        view=Verb("Show an initiative with its projects and latest update."),
        create=Verb("Create an initiative.", '"Go global" --owner me --project Tokamak', does=("epic create",)),
        update=Verb("Change an initiative, or its projects.", "--project Observability", does=("epic update",)),
        delete=Verb("Move an initiative to the trash. Its projects stay.", does=("epic delete",)),
    ),
    *status_updates.commands(status_updates.INITIATIVE_UPDATE, _INITIATIVES),
    comments.command_on(_INITIATIVES, "Agreed", lambda initiative: [{"epic": initiative["id"]}], owner="epic"),
)
