"""Who and what there is: teams, users and states."""

from lql.handlers import crud, lists
from lql.handlers.options import named
from lql.model import values
from lql.model.command import Command
from lql.model.fields import Node
from lql.model.issue import TEAM
from lql.model.kinds import STATE_KIND, TEAM_KIND, TEAMS, USER
from lql.model.options import Options
from lql.model.results import Result
from lql.runtime.session import Session

_ONE_TEAM = named("team").but(parse=values.name, help="the team's key or name")
_ONE_USER = named("user").but(parse=values.person, help="a name, an email or me")


def _teams(session: Session, options: Options) -> Result:
    return lists.listed(session, options, TEAM_KIND, order=lambda team: team["key"])[0]


def _team(session: Session, options: Options) -> Result:
    return crud.view_one(session, options, TEAM_KIND, options[_ONE_TEAM])[0]


def _users(session: Session, options: Options) -> Result:
    return lists.listed(session, options, USER, order=lambda user: user["displayName"].casefold())[0]


def _user(session: Session, options: Options) -> Result:
    return crud.view_one(session, options, USER, options[_ONE_USER])[0]


def _states(session: Session, options: Options) -> Result:
    def place(state: Node) -> tuple[str, int, float]:
        return state["team"]["key"], values.state_rank(state["type"]), state["position"]

    select = ("team{key} type position",)
    return lists.listed(session, options, STATE_KIND, order=place, select=select, by_detected_team=True)[0]


COMMANDS = (
    Command(
        "teams", "List the teams.", _teams, ("lql teams",), lists.LIST_OPTIONS, kind=TEAM_KIND, also=("team list",)
    ),
    Command(
        "team view",
        "Show a team.",
        _team,
        ("lql team view PROD",),
        positional=(_ONE_TEAM,),
        required=(_ONE_TEAM,),
        kind=TEAM_KIND,
    ),
    Command(
        "users",
        "List the active users.",
        _users,
        ("lql users --team PROD",),
        (TEAM, *lists.LIST_OPTIONS),
        spare=(TEAM,),
        kind=USER,
        rewrites={"active": ""},
        also=("user list", "team user", "team user list"),
    ),
    Command(
        "user view",
        "Show a user.",
        _user,
        ("lql user view bob",),
        positional=(_ONE_USER,),
        required=(_ONE_USER,),
        kind=USER,
    ),
    Command(
        "states",
        "List the workflow states, in their order.",
        _states,
        ("lql states --team ENG",),
        (*STATE_KIND.filters, *lists.LIST_OPTIONS),
        spare=(TEAMS.but(fits=None),),
        kind=STATE_KIND,
        also=("state list", "team state", "team state list", "workflow list"),
    ),
)
