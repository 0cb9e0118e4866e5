"""Workflow states."""

from lql.model import values
from lql.model.fields import Field, Flag, Number, Text
from lql.model.issue import TEAM
from lql.model.kind import ITS_ISSUES, Kind, Listing, Removal, UniqueName
from lql.model.kinds.common import COLOR, NAME, PURPOSE, TEAMS
from lql.model.name_rules import OWN_STATE_NAMES, TEAM_NAMES
from lql.model.options import Option, Options
from lql.model.references import Reference
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects import mutate
from lql.objects.crud import Noun, Verb
from lql.objects.options import named
from lql.runtime.session import Session
from lql.workspace.teams import with_team

_COLORS = {
    "backlog": "#bec2c8",
    "unstarted": "#e2e2e2",
    "started": "#f2c94c",
    "completed": "#5e6ad2",
    "canceled": "#95a2b3",
}
"""The types that a new state can have, and the colour that each gets, since Linear demands one."""
_TYPE = Option(
    "type",
    values.choice(dict.fromkeys(_COLORS, "") | {"completed": "done", "canceled": "cancelled"}),
    "TYPE",
    "backlog, unstarted, started, completed or canceled",
    aliases="category",
)
_POSITION = Option("position", values.count, "N", "its place among those of its type; lower is earlier", spell=str)


def _place(state: Node) -> tuple[str, int, float]:
    return state["team"]["key"], values.state_rank(state["type"]), state["position"]


STATE_KIND = Kind(
    "state",
    "workflowState",
    [
        Field("name", option=NAME),
        Field("id"),
        Field("type", option=_TYPE, create_only=True, parse=values.state_type),
        Number("position", option=_POSITION),
        Reference("team", "team", "key", TEAM_NAMES, option=TEAM, create_only=True, filters=(TEAMS,)),
        Field("color", option=COLOR),
        Text("description", option=PURPOSE),
        Flag("archived", "archivedAt", tracked=True),
    ],
    names=OWN_STATE_NAMES,
    unique=UniqueName(within="team", is_enforced=True),
    label="name",
    columns="team name type",
    view=("states --team {team}",),
    listing=Listing(_place, ("team{key} type position",), in_folders_team=True),
    removal=Removal("Archive", flag="archived", can_restore=False),
    dependents=[ITS_ISSUES],
)


def _create(session: Session, options: Options) -> Result:
    options = options if COLOR in options else options.adding(COLOR, _COLORS[options[_TYPE]])
    return mutate.receipt(session, mutate.create(session, with_team(session, options), STATE_KIND, options[NAME]))


_STATES = Noun(
    STATE_KIND,
    "In Review",
    listed_by="states",
    ref=named("state").but(parse=values.name, help="the state's name or id"),
    within=(TEAM.but(help="whose state"),),
)

COMMANDS = _STATES.commands(
    list=Verb("List the workflow states, in their order.", "--team ENG", spare=(TEAMS.but(fits=None),)),
    view=None,
    create=Verb("Add a workflow state to a team.", "Testing --team ENG --type started", _create, required=(_TYPE,)),
    update=Verb("Change a workflow state. Linear cannot change its type.", "--team ENG --color red"),
    delete=Verb("Archive a workflow state that has no issues. Linear's API cannot bring it back.", "--team ENG"),
)
