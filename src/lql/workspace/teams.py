"""Teams, and what lql only reads of them: users, workflow states and saved views."""

from lql.model import values
from lql.model.fields import Field, Number, YesNo
from lql.model.issue import TEAM
from lql.model.kind import Kind, Listing
from lql.model.kinds.common import OF_TEAM, TEAMS, UUID
from lql.model.kinds.teams import USER, VIEW_KIND
from lql.model.name_rules import TEAM_NAMES
from lql.model.selections import Node
from lql.objects.crud import Noun, Verb
from lql.objects.options import named


def _place_of_state(state: Node) -> tuple[str, int, float]:
    return state["team"]["key"], values.state_rank(state["type"]), state["position"]


TEAM_KIND = Kind(
    "team",
    "team",
    [
        Field("key", aliases="id"),
        UUID,
        Field("name"),
        Field("description"),
        YesNo("cycles", "cyclesEnabled"),
        Field("estimates", "issueEstimationType"),
    ],
    names=TEAM_NAMES,
    label="key",
    columns="key name",
    detail="key name description cycles estimates",
    listing=Listing(lambda team: team["key"]),
)
STATE_KIND = Kind(
    "state",
    "workflowState",
    [Field("name"), Field("id"), Field("type", parse=values.state_type), Number("position"), OF_TEAM],
    label="name",
    columns="team name type",
    listing=Listing(_place_of_state, ("team{key} type position",), in_folders_team=True),
)


_ONE_TEAM = named("team").but(parse=values.name, help="the team's key or name")
_ONE_USER = named("user").but(parse=values.person, help="a name, an email or me", aliases="id query")

COMMANDS = (
    *Noun(TEAM_KIND, "PROD", listed_by="teams", ref=_ONE_TEAM).commands(),
    *Noun(USER, "bob", listed_by="users", ref=_ONE_USER).commands(
        list=Verb("List the active users.", "--team PROD", options=(TEAM,), spare=(TEAM,))
    ),
    *Noun(STATE_KIND, listed_by="states").commands(
        list=Verb("List the workflow states, in their order.", "--team ENG", spare=(TEAMS.but(fits=None),))
    ),
    *Noun(VIEW_KIND, listed_by="views").commands(
        list=Verb("List the saved views. For the issues in one: lql list --view NAME", "--team ENG", spare=(TEAMS,)),
        view=None,
    ),
)
