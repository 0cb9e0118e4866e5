"""`lql whoami`: whose key this is."""

from lql.linear import reads
from lql.model.command import Command
from lql.model.kinds.teams import USER
from lql.model.options import Options
from lql.model.results import Result, Row, without_empty
from lql.objects import display
from lql.runtime.session import Session

_ABOUT_ME = (*USER.detail, "workspace")


def describe_user(session: Session, options: Options) -> Row:
    shown = display.columns(USER, options, _ABOUT_ME)
    viewer = reads.viewer(USER, USER.selection(shown.values()))
    session.linear.read(viewer)
    return display.row(viewer.require(), shown)


def _whoami(session: Session, options: Options) -> Result:
    me = describe_user(session, options)
    return Result(me, brief=without_empty({name: value for name, value in me.items() if name != "active"} or me))


COMMANDS = (
    Command(
        "whoami",
        "Show whose key this is.",
        _whoami,
        ("lql whoami",),
        kind=USER,
    ),
)
