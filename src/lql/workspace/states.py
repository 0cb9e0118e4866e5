"""Workflow states."""

from lql.model import values
from lql.model.command import Command
from lql.model.kinds.common import TEAMS
from lql.model.kinds.teams import STATE_KIND
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects import lists
from lql.runtime.session import Session


def _states(session: Session, options: Options) -> Result:
    def place(state: Node) -> tuple[str, int, float]:
        return state["team"]["key"], values.state_rank(state["type"]), state["position"]

    select = ("team{key} type position",)
    return lists.listed(session, options, STATE_KIND, order=place, select=select, by_detected_team=True)[0]


COMMANDS = (
    lists.list_command(
        Command(
            "states",
            "List the workflow states, in their order.",
            _states,
            ("lql states --team ENG",),
            spare=(TEAMS.but(fits=None),),
            kind=STATE_KIND,
        )
    ),
)
