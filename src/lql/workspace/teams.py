"""Teams and their members, and what lql only reads: users and saved views."""

import re

from lql.issues import issue_steps
from lql.model import values
from lql.model.fields import Field, Flag, Number, Text, YesNo
from lql.model.issue import TEAM
from lql.model.kind import ITS_ISSUES, REMAKEABLE, Dependents, Kind, Listing, Removal, UniqueName
from lql.model.kinds.common import NAME, PURPOSE, TEAMS, UUID
from lql.model.kinds.teams import USER, VIEW_KIND
from lql.model.linked import LinkedReferences, LinkKind
from lql.model.name_rules import TEAM_NAMES, USER_NAMES
from lql.model.options import Option, Options
from lql.model.references import Reference
from lql.objects.crud import Noun, Verb
from lql.objects.options import named
from lql.runtime.session import Session

_on_or_off = values.choice({"on": "true yes 1", "off": "false no 0"})


def _setting(name: str, help: str) -> Option[bool]:
    return Option(name, lambda text: _on_or_off(text) == "on", "on|off", help, spell=lambda on: "on" if on else "off")


def _weeks(text: str) -> int:
    if not (weeks := values.count(text)):
        raise values.invalid(text, "is no length for a cycle. To have none: --cycles off")
    return weeks


def _key(text: str) -> str:
    if not re.fullmatch("[A-Za-z][A-Za-z0-9]{0,6}", text):
        raise values.invalid(text, "is not a key: up to 7 letters and digits, such as ENG.")
    return text.upper()


_KEY = Option("key", _key, "KEY", "what its issues' identifiers start with, such as ENG", shared={"k": None})
_SCALE = values.choice({"notUsed": "off", "exponential": "", "fibonacci": "", "linear": "", "tShirt": ""})
_ESTIMATES = Option("estimates", _SCALE, "SCALE", "exponential, fibonacci, linear, tShirt or off")
_WEEKS = Option("cycle-weeks", _weeks, "N", "how long each cycle is", aliases="cycle-duration", spell=str)
_MEMBER = Option(
    "add-member",
    values.person,
    "USER",
    "add a member",
    aliases="member add-user",
    opposite="remove-member",
    spell=str,
    split=True,
)
_REMOVE_MEMBER = _MEMBER.but(name="remove-member", help="take one out", aliases="remove-user", opposite="")
_SET_MEMBERS = _MEMBER.but(name="set-members", help="replace all members", aliases="replace-members", opposite="")

_MEMBERSHIP = LinkKind(
    Kind(
        "member",
        "teamMembership",
        [
            Reference("team", "team", "key", TEAM_NAMES, tracked=True),
            Reference("user", "user", "displayName", USER_NAMES, tracked=True),
            Field("id", select=("user{displayName}",), show=lambda link: link["user"]["displayName"]),
        ],
        attached=True,
        owners="team",
        view=("team view {team}",),
        removal=REMAKEABLE,
    ),
    listed_on="team",
    connection="memberships",
)
TEAM_KIND = Kind(
    "team",
    "team",
    [
        Field("key", option=_KEY, aliases="id"),
        UUID,
        Field("name", option=NAME),
        Text("description", option=PURPOSE),
        YesNo("cycles", "cyclesEnabled", option=_setting("cycles", "whether Linear makes cycles for it")),
        Number("cycle_weeks", "cycleDuration", option=_WEEKS),
        YesNo("triage", "triageEnabled", option=_setting("triage", "whether new issues wait in Triage")),
        Field("estimates", "issueEstimationType", option=_ESTIMATES),
        LinkedReferences(
            "members",
            "displayName",
            USER_NAMES,
            _MEMBERSHIP,
            own_end="team",
            member_end="user",
            has_creator=True,
            option=_MEMBER,
            removing=_REMOVE_MEMBER,
            replacing=_SET_MEMBERS,
        ),
        Flag("archived", "archivedAt", tracked=True),
    ],
    names=TEAM_NAMES,
    unique=UniqueName(),
    label="key",
    columns="key name",
    detail="key name description cycles triage estimates members",
    listing=Listing(lambda team: team["key"]),
    removal=Removal(flag="archived"),
    dependents=[
        ITS_ISSUES,
        Dependents("now has the project {}", "name", "projects"),
        Dependents("now has the sub-team {}", "key", TEAM_NAMES, lambda this: {"parent": this}),
    ],
)


def with_team(session: Session, options: Options) -> Options:
    """The options with a team: the one that they name, else the folder's, else the user's only one."""
    if TEAMS in options:
        return options
    if (team := session.detected_team()) is None:
        finder = issue_steps.TeamFinder(needed=True)
        session.linear.read(*finder.reads)
        team = finder.find()["key"]
    return options.adding(TEAMS, team)


_ONE_TEAM = named("team").but(parse=values.name, help="the team's key or name")
_ONE_USER = named("user").but(parse=values.person, help="a name, an email or me", aliases="id query")

COMMANDS = (
    *Noun(TEAM_KIND, "PROD", listed_by="teams", ref=_ONE_TEAM).commands(
        view=Verb("Show a team with its members."),
        create=Verb("Create a team, of which you become a member.", "Garden --add-member bob"),
        update=Verb(
            "Change a team, or its members.", "--add-member alex.rivera", does=("member create", "member delete")
        ),
        delete=None,
    ),
    *Noun(USER, "bob", listed_by="users", ref=_ONE_USER).commands(
        list=Verb("List the active users.", "--team PROD", options=(TEAM,), spare=(TEAM,))
    ),
    *Noun(VIEW_KIND, listed_by="views").commands(
        list=Verb("List the saved views. For the issues in one: lql list --view NAME", "--team ENG", spare=(TEAMS,)),
        view=None,
    ),
)
