"""Projects, their milestones and their status updates."""

from lql.model import dates, values
from lql.model.fields import (
    TO_TRASH,
    Day,
    Field,
    Flag,
    Kind,
    Markdown,
    Nested,
    Node,
    Number,
    Priority,
    Reference,
    References,
    Removal,
    Text,
    Use,
)
from lql.model.issue import DESCRIPTION, PRIORITY
from lql.model.kinds.common import (
    BODY,
    IN_PROJECT,
    ISSUE_COUNTS,
    LEAD,
    NAME,
    ON_PROJECT,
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
    progress,
)
from lql.model.name_rules import (
    COMMENT_NAMES,
    ISSUE_NAMES,
    MILESTONE_NAMES,
    PROJECT_NAMES,
    PROJECT_STATUS_NAMES,
    TEAM_NAMES,
    USER_NAMES,
)
from lql.model.options import Option
from lql.model.results import Json, Row
from lql.model.threads import COMMENT_PARTS, threads

_DISCUSSION = Nested("discussion", COMMENT_PARTS, 100, root_list=(COMMENT_NAMES, "project"))
_SET_TEAMS = TEAMS.but(name="set-teams", help="replace its teams", shared={})
_PROJECT_PHASES = {"active": "started", "planned": "planned", "completed": "completed"}


def _milestones(project: Node) -> list[Row]:
    ordered = sorted(project["projectMilestones"]["nodes"], key=lambda milestone: milestone["sortOrder"])
    return [{"name": milestone["name"], "target": milestone["targetDate"]} for milestone in ordered]


def _all_comments(project: Node) -> list[Row]:
    """Linear keeps the comments on a project's text apart from those on the project itself."""
    comments = {each["id"]: each for key in ("comments", "discussion") for each in project[key]["nodes"]}
    return threads({"comments": {"nodes": list(comments.values())}})


def _latest_update(project: Node) -> Json:
    updates = sorted(project["projectUpdates"]["nodes"], key=lambda update: update["createdAt"])
    if not updates:
        return None
    return {"created": str(dates.local(updates[-1]["createdAt"]).date()), "body": updates[-1]["body"]}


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
        Priority("priority", option=PRIORITY),
        Day("start", "startDate", option=START_DATE, aliases="start-date"),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        progress(),
        Field("health"),
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", can_clear=False, option=DESCRIPTION),
        Field("url"),
        UPDATED,
        TRASHED,
        ISSUE_COUNTS,
        Field(
            "milestones", select=(Nested("projectMilestones", ("name targetDate sortOrder",), 25),), show=_milestones
        ),
        nested_table("documents", "documents", 25, id="slugId", title="title"),
        nested_table("epics", "initiatives", 10, id="slugId", name="name"),
        Field("latest_update", select=(Nested("projectUpdates", ("body createdAt",), 100),), show=_latest_update),
        Field("comments", select=(Nested("comments", COMMENT_PARTS, 50), _DISCUSSION), show=_all_comments),
    ],
    names=PROJECT_NAMES,
    label="name",
    columns="name status lead teams target progress",
    detail="id name status lead teams priority start target progress health trashed url summary description issues "
    "milestones documents epics latest_update",
    removal=TO_TRASH,
)
MILESTONE_KIND = Kind(
    "milestone",
    "projectMilestone",
    [
        Field("name", option=NAME),
        Field("id"),
        Reference("project", "project", "name", PROJECT_NAMES, option=IN_PROJECT, filters=(IN_PROJECT,)),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        progress(scale=1),
        Number("position", "sortOrder"),
        Markdown("description", can_clear=False, option=DESCRIPTION),
    ],
    names=MILESTONE_NAMES,
    label="name",
    columns="project name target progress",
    detail="project name target progress description",
    view=("milestone view {label} --project {project}",),
    uses=[
        Use(
            "is now used by {}", "identifier", ISSUE_NAMES, lambda this: {"projectMilestone": this}, ["includeArchived"]
        )
    ],
)
HEALTH = Option(
    "health",
    values.choice({"onTrack": "green", "atRisk": "yellow", "offTrack": "red"}),
    "HEALTH",
    "onTrack, atRisk or offTrack",
)
STATUS_UPDATE = Kind(
    "status_update",
    "projectUpdate",
    [
        Field("id"),
        ON_PROJECT,
        Field("health", option=HEALTH),
        Markdown("body", option=BODY),
        Flag("archived", "archivedAt", tracked=True),
        Field("url"),
    ],
    attached=True,
    owners="project",
    view=("project view {project}",),
    removal=Removal("Archive", "archived", returns_object=True),
)
