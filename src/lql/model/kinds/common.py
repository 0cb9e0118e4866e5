"""Options and fields that several kinds share."""

from lql.model import dates, values
from lql.model.fields import Field, Flag, Moment
from lql.model.issue import PROJECT, TEAM
from lql.model.name_rules import EPIC_NAMES, INITIATIVE_NAMES, ISSUE_NAMES, PROJECT_NAMES
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.results import Json, Row
from lql.model.selections import Nested, Node
from lql.model.tables import Parts, Table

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
COLOR = Option("color", values.color, "HEX", "such as #5e6ad2, or red", aliases="colour", shared={"c": None})
PURPOSE = Option("description", values.line(255), "TEXT", "what it is for, or none", short="d", clears=True)
TARGET_DATE = Option(
    "target-date",
    dates.day,
    "DATE",
    "the target date, or none",
    aliases="target due due-date end end-date date deadline",
    shared={"d": dates.is_day},
    spell=str,
    clears=True,
)
START_DATE = TARGET_DATE.but(name="start-date", help="the start date, or none", aliases="start", shared={})
TEAMS = TEAM.but(split=True, help="a team's key or name; may be repeated")
STATUS = Option("status", values.name, "NAME", "the status", aliases="state", shared={"s": None})
INITIATIVE_STATUS = STATUS.but(
    parse=values.choice(
        {"Proposed": "", "Planned": "", "Active": "started inprogress", "Completed": "done", "Canceled": "cancelled"}
    ),
    help="Proposed, Planned, Active, Completed or Canceled",
)
health = values.choice({"onTrack": "green", "atRisk": "yellow", "offTrack": "red"})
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
IN_PROJECT = PROJECT.but(help="the project", clears=False)
OWN_PROJECTS_ONLY = (("includeSubInitiatives", False),)
"""An initiative's `projects` otherwise include those of its sub-initiatives."""
TRASHED = Flag("trashed", tracked=True)
SLUG = Field("id", "slugId", aliases="slug slug-id")
UUID = Field("uuid", "id")
UPDATED = Moment("updated", "updatedAt", aliases="updated-at")
ON_ISSUE = Reference(
    "issue", "issue", "identifier", ISSUE_NAMES, "trashed previousIdentifiers state{type}", tracked=True
)
ON_PROJECT = Reference("project", "project", "name", PROJECT_NAMES, tracked=True, filter_key="project")
ON_INITIATIVE = Reference("initiative", "initiative", "name", INITIATIVE_NAMES, tracked=True, filter_key="initiative")
ON_EPIC = Reference("epic", "initiative", "name", EPIC_NAMES, tracked=True)


def _latest_update(owner: Node) -> Json:
    update = owner["lastUpdate"]
    return update and {"created": str(dates.local(update["createdAt"]).date()), "body": update["body"]}


REPORTED_HEALTH = Field("health", filter_key="health", parse=health)
LATEST_UPDATE = Parts("latest_update", select=("lastUpdate{body createdAt}",), show=_latest_update, texts="body")


def nested_table(name: str, connection: str, first: int, /, **columns: str) -> Field:
    """A field that shows a connection as a table. `columns` maps each heading to its key in the API."""
    return Table(
        name,
        named_by=" ".join(columns),
        texts=" ".join(columns),
        select=(Nested(connection, (" ".join(columns.values()),), first),),
        show=lambda node: [{shown: row[key] for shown, key in columns.items()} for row in node[connection]["nodes"]],
    )


# Linear archives closed issues after a while, and they are still work that was done.
_ISSUES = Nested(
    "issues", ("state{type} estimate createdAt completedAt archivedAt trashed",), 250, (("includeArchived", True),)
)


def counts_as_work(issue: Node) -> bool:
    """An issue in the trash does not, nor one that was archived while open."""
    return not issue["trashed"] and (not issue["archivedAt"] or issue["state"]["type"] in values.CLOSED_TYPES)


def _counted(owner: Node) -> list[Node]:
    return list(filter(counts_as_work, owner["issues"]["nodes"]))


def _counts_by_state_type(owner: Node) -> Row:
    types = [issue["state"]["type"] for issue in _counted(owner)]
    return {kind: types.count(kind) for kind in values.OPEN_TYPES + values.CLOSED_TYPES if kind in types}


def _points(owner: Node) -> Row:
    """The estimates of canceled issues are neither done nor open."""
    sides = {"done": ("completed",), "open": values.OPEN_TYPES}
    issues = _counted(owner)
    return {
        side: round(sum(issue["estimate"] or 0 for issue in issues if issue["state"]["type"] in types))
        for side, types in sides.items()
    }


ISSUE_COUNTS = Parts("issues", select=(_ISSUES,), show=_counts_by_state_type)
POINTS = Parts("points", select=(_ISSUES,), show=_points)
