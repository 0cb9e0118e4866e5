"""Cycles."""

from lql.errors import Fault, LqlError
from lql.linear.filters import passing_any
from lql.model import values
from lql.model.command import FIELDS, Command
from lql.model.conditions.tree import RawFilter
from lql.model.issue import TEAM
from lql.model.kinds.common import TEAMS
from lql.model.kinds.teams import CYCLE_KIND
from lql.model.name_rules import CYCLE_NAMES
from lql.model.options import Option, Options
from lql.model.results import Default, Result
from lql.objects import display, lists
from lql.objects.crud import Noun, Verb
from lql.objects.options import ALL_TEAMS, hidden
from lql.runtime.session import Session
from lql.workspace.progress import with_progress

WHICH = Option(
    "cycle",
    values.cycle,
    "CYCLE",
    "current, next, previous, a number or a name",
    aliases="id number type state status",
    implies={word: word for word in ("current", "active", "next", "upcoming", "previous")},
    fits=lambda text: not values.is_team_key(text),
    spell=str,
)
_ONE = WHICH.but(aliases="id number", implies={}, fits=None)


def _list(session: Session, options: Options) -> Result:
    which = [RawFilter(passing_any(CYCLE_NAMES.comparisons(word))) for word in options.all(WHICH)]
    return lists.listed(lists.ObjectSelection(session, options, CYCLE_KIND, also=which))


def _view(session: Session, options: Options) -> Result:
    """Every team has its own current cycle, so with no team there may be several."""
    which = options.get(WHICH) or "current"
    if WHICH not in options:
        session.show_default(Default("cycle", which, f"{WHICH.flag} N"))
    fields = options.all(FIELDS) or CYCLE_KIND.detail
    found = _list(session, options.without(WHICH, FIELDS).adding(WHICH, which).adding(FIELDS, *fields))
    if not (rows := found.data):
        raise LqlError(Fault.NO_SUCH_OBJECT, f"There is no cycle {which!r}.", given=which, hint="lql cycle list")
    view = display.viewed(session, options, CYCLE_KIND, rows, several=len(rows) > 1)
    return with_progress(view, options, found.source)


COMMANDS = (
    *Noun(CYCLE_KIND, "next", ref=_ONE, within=(TEAM.but(help="whose cycle"),)).commands(
        list=Verb("List cycles, the latest first.", "--team ENG", _list, (WHICH,), spare=(TEAMS,)),
        view=None,
        create=None,  # Linear makes cycles from a team's settings, and refuses cycleCreate
        update=Verb("Name a cycle, or change its dates.", '--team ENG --name "Hardening"'),
        delete=None,
    ),
    Command(
        "cycle view",
        "Show a cycle with its progress; by default the current one.",
        _view,
        ("lql cycle view current --team ENG",),
        (*CYCLE_KIND.filters, *hidden(ALL_TEAMS)),
        positional=(WHICH,),
        spare=(TEAMS,),
        kind=CYCLE_KIND,
    ),
)
