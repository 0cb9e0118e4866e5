"""Every kind of object other than the issue, declared the same way."""

from lql.model import dates, values
from lql.model.fields import Day, Field, Flag, Kind, Markdown, Moment, Nested, Node, Reference, References, Text
from lql.model.issue import DESCRIPTION, ISSUE, PRIORITY, PROJECT, TEAM, TITLE
from lql.model.options import Option, switch
from lql.model.results import Json, Row
from lql.model.threads import COMMENT_PARTS, threads

BODY = Option(
    "body",
    values.nonblank,
    "TEXT",
    "Markdown; - reads stdin",
    aliases="message text comment content description msg",
    shared=dict.fromkeys("bmd"),
    prose=True,
    piped=True,
)
NAME = Option("name", values.line(80), "NAME", "the name", aliases="title", shared={"n": None})
SUMMARY = Option("summary", values.line(255), "TEXT", "one line of at most 255 characters, or none", clears=True)
TARGET_DATE = Option(
    "target-date",
    dates.day,
    "DATE",
    "the target date, or none",
    aliases="target due due-date end end-date date deadline",
    spell=str,
    clears=True,
)
START_DATE = TARGET_DATE.but(name="start-date", help="the start date, or none", aliases="start")
TEAMS = TEAM.but(split=True, help="a team's key or name; may be repeated")
STATUS = Option("status", values.name, "NAME", "the status", aliases="state", shared={"s": None})
LEAD = Option(
    "lead",
    values.person,
    "USER",
    "who leads it",
    aliases="owner",
    shared={"l": None},
    implies={"mine": "me", "led-by-me": "me"},
    clears=True,
)
GROUP = Option("group", values.name, "GROUP", "the group to put it in", aliases="parent")
IN_PROJECT = PROJECT.but(help="the project", clears=False)
_OF_TEAM = Reference("team", "team", "key", "team", filters=(TEAMS,))
CYCLE_PHASES = {"current": "isActive", "next": "isNext", "previous": "isPrevious"}
_PROJECT_PHASES = {"active": "started", "planned": "planned", "completed": "completed"}
_TRASHED = Flag("trashed", tracked=True)
_SLUG = Field("id", "slugId", aliases="slug slug-id")
_UUID = Field("uuid", "id")
_UPDATED = Moment("updated", "updatedAt", aliases="updated-at")
_ON_ISSUE = Reference("issue", "issue", "identifier", "issue", tracked=True)
_ON_PROJECT = Reference("project", "project", "name", "project", tracked=True)
_ON_EPIC = Reference("epic", "initiative", "name", "epic", tracked=True)


def _percent(scale: int = 100) -> Field:
    return Field("progress", show=lambda node: f"{round(node['progress'] * scale)}%")


def _rows(name: str, connection: str, first: int, /, **columns: str) -> Field:
    """A nested table: `columns` maps what is shown to the key that holds it."""
    return Field(
        name,
        select=(Nested(connection, (" ".join(columns.values()),), first),),
        show=lambda node: [{shown: row[key] for shown, key in columns.items()} for row in node[connection]["nodes"]],
    )


def _milestones(project: Node) -> list[Row]:
    ordered = sorted(project["projectMilestones"]["nodes"], key=lambda milestone: milestone["sortOrder"])
    return [{"name": milestone["name"], "target": milestone["targetDate"]} for milestone in ordered]


def _issue_counts(owner: Node) -> Row:
    types = [issue["state"]["type"] for issue in owner["issues"]["nodes"]]
    return {kind: types.count(kind) for kind in values.OPEN_TYPES + values.CLOSED_TYPES if kind in types}


def _latest_update(project: Node) -> Json:
    updates = sorted(project["projectUpdates"]["nodes"], key=lambda update: update["createdAt"])
    if not updates:
        return None
    return {"created": str(dates.local(updates[-1]["createdAt"]).date()), "body": updates[-1]["body"]}


def _cycle_phase(cycle: Node) -> str | None:
    return next((word for word, key in CYCLE_PHASES.items() if cycle[key]), None)


def _relation_sentence(relation: Node) -> str:
    verb = {"duplicate": "duplicate-of"}.get(relation["type"], relation["type"])
    return f"{relation['issue']['identifier']} {verb} {relation['relatedIssue']['identifier']}"


def _epic_teams(epic: Node) -> list[str]:
    return sorted({team["key"] for project in epic["projects"]["nodes"] for team in project["teams"]["nodes"]})


_ISSUE_COUNTS = Field("issues", select=(Nested("issues", ("state{type}",), 250),), show=_issue_counts)
_EPIC_PROJECTS = Nested("projects", ("id name", Nested("teams", ("key",), 10)), 4)


class _ProjectTeams(References):
    def matching(self, other: Row) -> Row:
        return {"accessibleTeams": {"some": other}}


class _LabelTeam(Reference):
    fixable = False

    def matching(self, other: Row) -> Row:
        """A team may use the workspace's labels too."""
        return {"or": [{"team": other}, {"team": {"null": True}}]}


TEAM_KIND = Kind(
    "team",
    "team",
    [
        Field("key", aliases="id"),
        _UUID,
        Field("name"),
        Field("description"),
        Field("cycles", "cyclesEnabled"),
        Field("estimates", "issueEstimationType"),
    ],
    label="key",
    columns="key name",
    detail="key name description cycles estimates",
)
USER = Kind(
    "user",
    "user",
    [
        Field("handle", "displayName", aliases="display-name"),
        Field("id"),
        Field("name"),
        Field("email"),
        Field("active"),
        References("teams", "teams", "key", "team"),
        Field("workspace", select=("organization{name}",), show=lambda user: user["organization"]["name"]),
    ],
    label="handle",
    columns="handle name email",
    detail="handle name email active teams",
)
STATE_KIND = Kind(
    "state",
    "workflowState",
    [Field("name"), Field("id"), Field("type"), Field("position"), _OF_TEAM],
    label="name",
    columns="team name type",
)
LABEL_KIND = Kind(
    "label",
    "issueLabel",
    [
        Field("name", option=NAME),
        Field("id"),
        _LabelTeam("team", "team", "key", "team", option=TEAM.but(help="else the workspace"), filters=(TEAMS,)),
        Reference("group", "parent", "name", "label group", option=GROUP),
        Field("is_group", "isGroup", option=switch("is-group", "make it a group of labels", aliases="as-group")),
        Field(
            "color",
            option=Option("color", values.color, "HEX", "such as #5e6ad2", aliases="colour", shared={"c": None}),
        ),
        Field("description", option=Option("description", values.line(255), "TEXT", "what it is for", short="d")),
    ],
    label="name",
    columns="name team group",
)
CYCLE_KIND = Kind(
    "cycle",
    "cycle",
    [
        Field("number"),
        Field("id"),
        Field("name"),
        _OF_TEAM,
        Field("phase", select=("isActive isNext isPrevious",), show=_cycle_phase),
        Moment("starts", "startsAt", aliases="starts-at"),
        Moment("ends", "endsAt", aliases="ends-at"),
        _percent(),
        _ISSUE_COUNTS,
    ],
    label="number",
    columns="team number name phase starts ends progress",
    detail="team number name phase starts ends progress issues",
)
PROJECT_KIND = Kind(
    "project",
    "project",
    [
        _SLUG,
        _UUID,
        Field("name", option=NAME),
        Reference(
            "status",
            "status",
            "name",
            "project status",
            option=STATUS,
            filters=(STATUS.but(split=True, implies=_PROJECT_PHASES),),
        ),
        Reference("lead", "lead", "displayName", "user", option=LEAD, filters=(LEAD,)),
        _ProjectTeams("teams", "teams", "key", "team", option=TEAMS, filters=(TEAMS,)),
        Field("priority", option=PRIORITY),
        Day("start", "startDate", option=START_DATE, aliases="start-date"),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        _percent(),
        Field("health"),
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", option=DESCRIPTION),
        Field("url"),
        _UPDATED,
        _TRASHED,
        _ISSUE_COUNTS,
        Field(
            "milestones", select=(Nested("projectMilestones", ("name targetDate sortOrder",), 25),), show=_milestones
        ),
        _rows("documents", "documents", 25, id="slugId", title="title"),
        _rows("epics", "initiatives", 10, id="slugId", name="name"),
        Field("latest_update", select=(Nested("projectUpdates", ("body createdAt",), 100),), show=_latest_update),
        Field("comments", select=(Nested("comments", COMMENT_PARTS, 100),), show=threads),
    ],
    label="name",
    columns="name status lead teams target progress",
    detail="id name status lead teams priority start target progress health trashed url summary description issues "
    "milestones documents epics latest_update",
    removal=("Delete", "trashed"),
)
MILESTONE_KIND = Kind(
    "milestone",
    "projectMilestone",
    [
        Field("name", option=NAME),
        Field("id"),
        Reference("project", "project", "name", "project", option=IN_PROJECT, filters=(IN_PROJECT,)),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        _percent(scale=1),
        Field("position", "sortOrder"),
        Markdown("description", option=DESCRIPTION),
    ],
    label="name",
    columns="project name target progress",
    detail="project name target progress description",
)
_ABOUT_ISSUE = Option("issue", values.issue, "ID", "the issue it belongs to", aliases="attach-to")
DOCUMENT = Kind(
    "document",
    "document",
    [
        _SLUG,
        _UUID,
        Field("title", option=TITLE),
        Reference("project", "project", "name", "project", option=IN_PROJECT, filters=(IN_PROJECT,)),
        Reference("issue", "issue", "identifier", "issue", option=_ABOUT_ISSUE, filters=(_ABOUT_ISSUE,)),
        Reference("creator", "creator", "displayName", "user"),
        _UPDATED,
        _TRASHED,
        Field("url"),
        Markdown("description", "content", option=DESCRIPTION),
    ],
    label="title",
    columns="id title project updated",
    detail="id title project issue creator updated trashed url description",
    removal=("Delete", "trashed"),
)
_epic_status = values.choice(
    {"Proposed": "", "Planned": "", "Active": "started inprogress", "Completed": "done", "Canceled": "cancelled"}
)
EPIC = Kind(
    "epic",
    "initiative",
    [
        _SLUG,
        _UUID,
        Field("title", "name", option=TITLE.but(aliases="name")),
        Field("status", option=STATUS.but(parse=_epic_status, help="Proposed, Planned, Active, Completed or Canceled")),
        Field("teams", select=(_EPIC_PROJECTS,), show=_epic_teams),
        Field("projects", select=(_EPIC_PROJECTS,), show=lambda epic: [p["name"] for p in epic["projects"]["nodes"]]),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", option=DESCRIPTION),
        Field("url"),
        _TRASHED,
    ],
    columns="id status teams title projects target",
    detail="id title status teams projects target trashed url summary description",
    removal=("Delete", "trashed"),
)
EPIC_LINK = Kind(
    "link",
    "initiativeToProject",
    [
        _ON_EPIC,
        _ON_PROJECT,
        Field("id", select=("project{name}",), show=lambda link: f"{link['project']['name']} in the epic"),
    ],
    attached=True,
)
COMMENT = Kind(
    "comment",
    "comment",
    [
        Field("id"),
        _ON_ISSUE,
        _ON_PROJECT,
        _ON_EPIC,
        Reference("reply_to", "parent", "id", "comment", tracked=True),
        Markdown("body", option=BODY),
        Flag("resolved", "resolvedAt", tracked=True),
        Field("url"),
    ],
    attached=True,
)
RELATION = Kind(
    "relation",
    "issueRelation",
    [
        Field("id", select=("type issue{identifier} relatedIssue{identifier}",), show=_relation_sentence),
        Field("type", tracked=True),
        Reference("from", "issue", "identifier", "issue", tracked=True),
        Reference("to", "relatedIssue", "identifier", "issue", tracked=True),
    ],
    attached=True,
)
ATTACHMENT = Kind(
    "attachment",
    "attachment",
    [Field("id"), _ON_ISSUE, Field("link", "url", tracked=True), Field("title", tracked=True)],
    label="link",
    attached=True,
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
        _ON_PROJECT,
        Field("health", option=HEALTH),
        Markdown("body", option=BODY),
        Flag("archived", "archivedAt", tracked=True),
        Field("url"),
    ],
    attached=True,
    removal=("Archive", "archived"),
)

KINDS = {
    kind.name: kind
    for kind in (
        *(ISSUE, TEAM_KIND, USER, STATE_KIND, LABEL_KIND, CYCLE_KIND, PROJECT_KIND, MILESTONE_KIND, DOCUMENT),
        *(EPIC, EPIC_LINK, COMMENT, RELATION, ATTACHMENT, STATUS_UPDATE),
    )
}
