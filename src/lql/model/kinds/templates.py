"""Templates, which give a new issue the values that its command leaves out."""

import json

from lql.model import values
from lql.model.fields import Field, Flag, Markdown, Text
from lql.model.kind import Kind
from lql.model.kinds.common import TEAMS
from lql.model.name_rules import TEAM_NAMES, TEMPLATE_NAMES
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.tables import Parts

_TYPES = ("issue", "project", "document", "recurringIssue", "releaseNote", "loop")
_TYPE = Option("type", values.choice(dict.fromkeys(_TYPES, "")), "TYPE", "issue, project or document", split=True)


def settings(template: Node) -> Row:
    """The template's settings. Linear sends them as JSON inside a string, and does not document their keys."""
    data = template["templateData"]
    return dict(json.loads(data) if isinstance(data, str) else data)


TEMPLATE_KIND = Kind(
    "template",
    "template",
    [
        Field("name"),
        Field("id"),
        Field("type", filters=(_TYPE,), filter_key=""),
        Reference("team", "team", "key", TEAM_NAMES, filters=(TEAMS,), filter_key=""),
        Text("summary", "description"),
        Markdown("description", "content"),
        Parts("settings", select=("templateData",), show=settings),
        Flag("archived", "archivedAt"),
    ],
    names=TEMPLATE_NAMES,
    label="name",
    columns="name type team summary",
    detail="id name type team summary archived description",
)
