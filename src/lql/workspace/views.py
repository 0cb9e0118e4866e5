"""Saved views."""

from lql.model.command import Command
from lql.model.kinds.common import TEAMS
from lql.model.kinds.views import VIEW_KIND
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import lists
from lql.runtime.session import Session


def _views(session: Session, options: Options) -> Result:
    return lists.listed(session, options, VIEW_KIND, order=lambda view: view["name"].casefold())[0]


COMMANDS = (
    lists.list_command(
        Command(
            "views",
            "List the saved views. For the issues in one: lql list --view NAME",
            _views,
            ("lql views --team ENG",),
            spare=(TEAMS,),
            kind=VIEW_KIND,
        )
    ),
)
