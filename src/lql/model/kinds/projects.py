"""Projects, their milestones, and the links that put them in initiatives."""

from lql.model import values
from lql.model.fields import Day, Field, Flag, Markdown, Number, Percent, Priority, Text
from lql.model.issue import DESCRIPTION, INITIATIVE_FILTER, LABEL, PRIORITY, REMOVE_LABEL, SET_LABELS
from lql.model.kind import ITS_COMMENTS, ITS_ISSUES, REMAKEABLE, TO_TRASH, Dependents, Kind, Listing, UniqueName
from lql.model.kinds.common import (
    IN_PROJECT,
    ISSUE_COUNTS,
    LATEST_UPDATE,
    LEAD,
    NAME,
    ON_INITIATIVE,
    ON_PROJECT,
    POINTS,
    REPORTED_HEALTH,
    SLUG,
    START_DATE,
    STATUS,
    SUMMARY,
    TARGET_DATE,
    TEAMS,
    TRASHED,
    UPDATED,
    UUID,
    nested_table,
)
from lql.model.linked import LinkedReferences, LinkKind
from lql.model.name_rules import (
    COMMENT_NAMES,
    INITIATIVE_NAMES,
    ISSUE_NAMES,
    LABEL_GROUP,
    MILESTONE_NAMES,
    PROJECT_LABEL_NAMES,
    PROJECT_NAMES,
    PROJECT_STATUS_NAMES,
    TEAM_NAMES,
    USER_NAMES,
)
from lql.model.options import Option
from lql.model.references import Reference, References
from lql.model.results import Row
from lql.model.selections import Nested, Node
from lql.model.tables import Table
from lql.model.threads import COMMENT_PARTS, threads

_DISCUSSION = Nested("discussion", COMMENT_PARTS, 100, root_list=(COMMENT_NAMES, "project"))
_SET_TEAMS = TEAMS.but(name="set-teams", help="replace its teams", shared={})
_LABEL = LABEL.but(help="add a project label", shared={}, implies={})
_ADD_TO_INITIATIVE = Option(
    "initiative", values.slug, "NAME", "add it to an initiative", opposite="remove-initiative", many=True, clears=True
)
_REMOVE_FROM_INITIATIVE = _ADD_TO_INITIATIVE.but(
    name="remove-initiative", help="take it out of one", opposite="", clears=False
)
_PROJECT_PHASES = {"active": "started", "planned": "planned", "completed": "completed"}


def _milestones(project: Node) -> list[Row]:
    ordered = sorted(project["projectMilestones"]["nodes"], key=lambda milestone: milestone["sortOrder"])
    return [{"name": milestone["name"], "target": milestone["targetDate"]} for milestone in ordered]


def _all_comments(project: Node) -> list[Row]:
    """Linear keeps the comments on a project's text apart from those on the project itself."""
    comments = {each["id"]: each for key in ("comments", "discussion") for each in project[key]["nodes"]}
    return threads({"comments": {"nodes": list(comments.values())}})


PROJECT_LINK = LinkKind(
    Kind(
        "project_link",
        "initiativeToProject",
        [
            ON_INITIATIVE,
            ON_PROJECT,
            Field(
                "id",
                select=("project{name} initiative{name}",),
                show=lambda link: f"{link['project']['name']} in {link['initiative']['name']}",
            ),
        ],
        attached=True,
        owners="initiative",
        view=("initiative view {initiative}",),
        removal=REMAKEABLE,
    ),
    listed_on="project",
    connection="initiativeToProjects",
)
PROJECT_KIND = Kind(
    "project",
    "project",
    [
        SLUG,
        UUID,
        Field("name", option=NAME),
        Reference(
            "status",
            "status",
            "name",
            PROJECT_STATUS_NAMES,
            option=STATUS,
            filters=(STATUS.but(split=True, implies=_PROJECT_PHASES),),
        ),
        Reference("lead", "lead", "displayName", USER_NAMES, option=LEAD, filters=(LEAD,)),
        References(
            "teams",
            "teams",
            "key",
            TEAM_NAMES,
            option=TEAMS,
            replacing=_SET_TEAMS,
            filters=(TEAMS,),
            filter_key="accessibleTeams",
        ),
        References(
            "labels",
            "labels",
            "name",
            PROJECT_LABEL_NAMES,
            LABEL_GROUP,
            option=_LABEL,
            removing=REMOVE_LABEL,
            replacing=SET_LABELS,
            filters=(_LABEL.but(help="has any of these labels, or none", clears=True, opposite="not-label"),),
        ),
        LinkedReferences(
            "initiatives",
            "name",
            INITIATIVE_NAMES,
            PROJECT_LINK,
            own_end="project",
            member_end="initiative",
            option=_ADD_TO_INITIATIVE,
            removing=_REMOVE_FROM_INITIATIVE,
            filters=(INITIATIVE_FILTER,),
        ),
        Priority("priority", option=PRIORITY),
        Day("start", "startDate", option=START_DATE, aliases="start-date"),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        Percent("progress"),
        REPORTED_HEALTH,
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", can_clear=False, has_inline_comments=True, option=DESCRIPTION),
        Field("url"),
        UPDATED,
        Flag("archived", "archivedAt"),
        TRASHED,
        ISSUE_COUNTS,
        POINTS,
        Table(
            "milestones",
            select=(Nested("projectMilestones", ("name targetDate sortOrder",), 25),),
            show=_milestones,
            named_by="name",
            texts="name",
        ),
        nested_table("documents", "documents", 25, id="slugId", title="title"),
        nested_table("epics", "initiatives", 10, id="slugId", name="name"),
        LATEST_UPDATE,
        Table(
            "comments", select=(Nested("comments", COMMENT_PARTS, 50), _DISCUSSION), show=_all_comments, texts="body"
        ),
    ],
    names=PROJECT_NAMES,
    unique=UniqueName(),
    label="name",
    columns="name status lead teams target progress",
    period="start target",
    detail="id name status lead teams labels priority start target progress health archived trashed url summary "
    "description issues points milestones documents epics latest_update",
    removal=TO_TRASH,
    dependents=[
        ITS_ISSUES,
        Dependents("now has the document {}", "title", "documents"),
        Dependents("now has the milestone {}", "name", "projectMilestones"),
        Dependents("has a status update now", "id", "projectUpdates"),
        Dependents("is now in an initiative", "id", "initiativeToProjects"),
        ITS_COMMENTS._replace(by=COMMENT_NAMES, where=lambda this: {"project": this}),
    ],
)
MILESTONE_KIND = Kind(
    "milestone",
    "projectMilestone",
    [
        Field("name", option=NAME),
        Field("id"),
        Reference("project", "project", "name", PROJECT_NAMES, option=IN_PROJECT, filters=(IN_PROJECT,)),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        Percent("progress", scale=1),
        Number("position", "sortOrder"),
        Markdown("description", can_clear=False, option=DESCRIPTION),
    ],
    names=MILESTONE_NAMES,
    unique=UniqueName(within="project", is_enforced=True),
    label="name",
    columns="project name target progress",
    detail="project name target progress description",
    listing=Listing(lambda each: (each["project"]["name"].casefold(), each["sortOrder"]), ("project{name} sortOrder",)),
    view=("milestone view {label} --project {project}",),
    dependents=[
        Dependents(
            "is now used by {}", "identifier", ISSUE_NAMES, lambda this: {"projectMilestone": this}, ["includeArchived"]
        )
    ],
)
