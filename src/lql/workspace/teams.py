"""Teams."""

from lql.model import values
from lql.model.command import Command
from lql.model.kinds.teams import TEAM_KIND
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import crud, lists
from lql.objects.options import named
from lql.runtime.session import Session

_ONE_TEAM = named("team").but(parse=values.name, help="the team's key or name")


def _teams(session: Session, options: Options) -> Result:
    return lists.listed(session, options, TEAM_KIND, order=lambda team: team["key"])[0]


def _team(session: Session, options: Options) -> Result:
    return crud.view_one(session, options, TEAM_KIND, options[_ONE_TEAM])[0]


COMMANDS = (
    lists.list_command(
        Command(
            "teams",
            "List the teams.",
            _teams,
            ("lql teams",),
            kind=TEAM_KIND,
        )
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
)
