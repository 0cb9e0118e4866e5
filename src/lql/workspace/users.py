"""Users."""

from lql.model import values
from lql.model.command import Command
from lql.model.issue import TEAM
from lql.model.kinds.teams import USER
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import crud, lists
from lql.objects.options import named
from lql.runtime.session import Session

_ONE_USER = named("user").but(parse=values.person, help="a name, an email or me", aliases="id name query")


def _users(session: Session, options: Options) -> Result:
    return lists.listed(session, options, USER, order=lambda user: user["displayName"].casefold())[0]


def _user(session: Session, options: Options) -> Result:
    return crud.view_one(session, options, USER, options[_ONE_USER])[0]


COMMANDS = (
    lists.list_command(
        Command(
            "users",
            "List the active users.",
            _users,
            ("lql users --team PROD",),
            (TEAM,),
            spare=(TEAM,),
            kind=USER,
        )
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
)
