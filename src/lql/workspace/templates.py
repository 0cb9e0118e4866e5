"""Templates, which give a new issue the values that its command leaves out."""

import json

from lql.linear import names
from lql.model import values
from lql.model.command import FIELDS
from lql.model.fields import Field, Flag, Markdown, Text
from lql.model.issue import ISSUE, TEAM
from lql.model.kind import Kind, Listing
from lql.model.kinds.common import TEAMS
from lql.model.name_rules import TEAM_NAMES, TEMPLATE_NAMES
from lql.model.options import Option, Options
from lql.model.references import Reference
from lql.model.results import Json, Result, Row, without_empty
from lql.model.selections import Node
from lql.model.tables import Parts
from lql.objects.crud import Noun, Verb
from lql.objects.options import ONLY_BODY
from lql.runtime.session import Session

_TYPES = ("issue", "project", "document", "recurringIssue", "releaseNote", "loop")
_TYPE = Option("type", values.choice(dict.fromkeys(_TYPES, "")), "TYPE", "issue, project or document", split=True)


def _settings(template: Node) -> Row:
    """The template's settings. Linear sends them as JSON inside a string, and does not document their keys."""
    data = template["templateData"]
    return dict(json.loads(data) if isinstance(data, str) else data)


def _place(template: Node) -> tuple[str, str]:
    return (template["team"] or {"key": ""})["key"], template["name"].casefold()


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
        Parts("settings", select=("templateData",), show=_settings),
        Flag("archived", "archivedAt"),
    ],
    names=TEMPLATE_NAMES,
    label="name",
    columns="name type team summary",
    detail="id name type team summary archived description",
    listing=Listing(_place, ("team{key}",), shared_by_teams=True),
)
_TEMPLATES = Noun(
    TEMPLATE_KIND,
    "Bug report",
    listed_by="templates",
    within=(TEAM.but(help="whose template, when teams share the name"),),
)


def _view(session: Session, options: Options) -> Result:
    result = _TEMPLATES.viewed(session, options, ("type templateData",))
    (template,) = result.source
    if FIELDS in options or ONLY_BODY in options or template["type"] != "issue":
        return result
    fills = {"fills": _issue_values(session, _settings(template))}
    return result._replace(data=result.data | fills, brief=result.brief | without_empty(fills))


def _issue_values(session: Session, stored: Row) -> Row:
    """The issue's fields among a template's settings, with names in place of ids: {"labels": ["Bug"]}."""
    fields = (field for field in ISSUE.fields.values() if field.option and field is not ISSUE.body)
    given = {field: stored[field.input_key] for field in fields if stored.get(field.input_key)}
    lookups = {
        field: names.ByName(session.linear, field.names, _uuids(value))
        for field, value in given.items()
        if field.names and not field.names.found_by_id
    }
    session.linear.read(*(read for lookup in lookups.values() for read in lookup.reads))
    for field, lookup in lookups.items():
        found = [field.name_of(node) for node in lookup.matched]
        given[field] = found if field.is_many else next(iter(found), None)
    return without_empty({field.name: value for field, value in given.items()})


def _uuids(value: Json) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if values.is_uuid(str(each))]


COMMANDS = _TEMPLATES.commands(
    list=Verb(
        "List the templates; with --team, those that the team can use. A null team is the whole workspace.",
        "--team PROD",
        spare=(TEAMS,),
    ),
    view=Verb("Show a template, and what it fills in.", run=_view),
)
