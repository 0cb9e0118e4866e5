"""Templates: listing them, and showing what one fills in."""

from lql.linear import names
from lql.model import values
from lql.model.command import FIELDS, Command
from lql.model.issue import ISSUE, TEAM
from lql.model.kinds.common import NAME, TEAMS
from lql.model.kinds.templates import TEMPLATE_KIND, settings
from lql.model.options import Options
from lql.model.references import Reference
from lql.model.results import Json, Result, Row, without_empty
from lql.model.selections import Node
from lql.objects import crud, lists
from lql.objects.crud import CrudCommands
from lql.objects.options import ONLY_BODY
from lql.runtime.session import Session

_TEMPLATES = CrudCommands(TEMPLATE_KIND, NAME, within=(TEAM.but(help="whose template, when teams share the name"),))


def _list(session: Session, options: Options) -> Result:
    def place(template: Node) -> tuple[str, str]:
        return (template["team"] or {"key": ""})["key"], template["name"].casefold()

    return lists.listed(session, crud.with_workspace(options), TEMPLATE_KIND, order=place, select=("team{key}",))[0]


def _view(session: Session, options: Options) -> Result:
    scope = _TEMPLATES.targets(session, options).scope
    select = ("type templateData",)
    result, template = crud.view_one(session, options, TEMPLATE_KIND, options[_TEMPLATES.ref], select, scope)
    if FIELDS in options or ONLY_BODY in options or template["type"] != "issue":
        return result
    fills = {"fills": _issue_values(session, settings(template))}
    return result._replace(data=result.data | fills, brief=result.brief | without_empty(fills))


def _issue_values(session: Session, stored: Row) -> Row:
    """The issue's fields among a template's settings, with names in place of ids: {"labels": ["Bug"]}."""
    fields = (field for field in ISSUE.fields.values() if field.option and field is not ISSUE.body)
    given = {field: stored[field.input_key] for field in fields if stored.get(field.input_key)}
    ids = {field: _uuids(value) for field, value in given.items() if isinstance(field, Reference)}
    lookups = {
        field: names.ByName(session.linear, field.names, ids[field]) for field in ids if not field.names.found_by_id
    }
    session.linear.read(*(read for lookup in lookups.values() for read in lookup.reads))
    for field, lookup in lookups.items():
        found = [field.name_of(node) for node in lookup.matched]
        given[field] = found if field.is_many else next(iter(found), None)
    return without_empty({field.name: value for field, value in given.items()})


def _uuids(value: Json) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if values.is_uuid(str(each))]


COMMANDS = (
    lists.list_command(
        Command(
            "templates",
            "List the templates; with --team, those that the team can use. A null team is the whole workspace.",
            _list,
            ("lql templates --team PROD",),
            spare=(TEAMS,),
            kind=TEMPLATE_KIND,
        )
    ),
    _TEMPLATES.view("Show a template, and what it fills in.", '"Bug report"', run=_view),
)
