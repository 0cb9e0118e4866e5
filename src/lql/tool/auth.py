"""`lql auth`: the keys of the workspaces that this user has logged in to."""

from lql.errors import Fault, LqlError
from lql.host import secrets
from lql.linear import reads
from lql.model import values
from lql.model.command import WORKSPACE, Command, Risk
from lql.model.kinds.teams import USER
from lql.model.options import Option, Options, switch
from lql.model.results import Result, Row
from lql.runtime.session import Session
from lql.settings import keys
from lql.settings.logins import Login

_NAME = Option("name", WORKSPACE.parse, "NAME", "the workspace's URL key, as in linear.app/NAME")
_KEY_AS_ARGUMENT = Option("key", values.verbatim, "KEY", aliases="api-key token")
"""Declared only so that it can be refused without being printed."""
_FROM_STDIN = switch("stdin", aliases="with-token key-stdin")
_HOW_TO_GIVE_A_KEY = "Pipe the key in, or have the user run this in a terminal: lql auth login"


def _read_key(session: Session, options: Options) -> str:
    if _KEY_AS_ARGUMENT in options and options[_KEY_AS_ARGUMENT] != "-":
        session.settings.use_key(options[_KEY_AS_ARGUMENT], "the command line")  # which keeps it out of all output
        message = "A key is never taken from an argument, where the shell's history and other users can see it."
        raise LqlError(Fault.UNEXPECTED_ARGUMENT, message, param="KEY", hint=_HOW_TO_GIVE_A_KEY)
    key = secrets.read(session.host.stdin, "Linear API key (Settings > Security & access): ").strip()
    if not key:
        raise LqlError(Fault.MISSING_ARGUMENT, "No key came on stdin.", param="stdin", hint=_HOW_TO_GIVE_A_KEY)
    return key


def _login(session: Session, options: Options) -> Result:
    settings = session.settings
    if settings.sandbox:
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, "The sandbox needs no login.", param="--sandbox", hint="lql list")
    settings.use_key(_read_key(session, options), "stdin")
    # A folder's pin must not stand in the way of logging in to a second workspace.
    settings.pin = settings.pin if settings.pin and settings.pin.on_command_line else None
    viewer = reads.viewer(USER, ("id displayName organization{urlKey}",))
    session.linear.read(viewer)
    me, logins = viewer.require(), settings.logins
    login = Login(me["organization"]["urlKey"], settings.url, settings.key, me["displayName"])
    is_first = not keys.workspaces_with_a_key(settings.config, logins)
    path = logins.add(login)
    if is_first:
        logins.make_default(login.workspace)
    session.state.journal_folder(settings.url, settings.key, login.workspace, remember=True)
    _warn_if_variable_wins(session, login.key)
    is_default = logins.default == login.workspace
    return Result({"workspace": login.workspace, "user": login.user, "default": is_default, "path": str(path)})


def _warn_if_variable_wins(session: Session, stored_key: str | None = None) -> None:
    if session.host.variable(keys.KEY_VARIABLE) not in (None, stored_key):
        session.console.warn(f"{keys.KEY_VARIABLE} is set, and is used unless {WORKSPACE.flag} names a workspace")


def _list(session: Session, options: Options) -> Result:
    settings = session.settings
    default = settings.logins.default

    def row(workspace: str, user: str | None, source: str, endpoint: str) -> Row:
        is_default = workspace == default and endpoint == settings.url
        return {"workspace": workspace, "user": user, "default": is_default, "key_from": source, "endpoint": endpoint}

    rows = [row(each.workspace, each.user, "login", each.endpoint) for each in settings.logins.of_every_endpoint()]
    rows += [row(workspace, None, "command", settings.url) for workspace in settings.config.workspace_key_commands]
    _warn_if_variable_wins(session)
    one_endpoint = {each["endpoint"] for each in rows} == {settings.url}
    return Result(rows, "workspaces", above={"endpoint": settings.url} if one_endpoint else {})


def _unknown_workspace(name: str, known: list[str]) -> LqlError:
    message = f"There is no key for {name}" + (f", only for {', '.join(known)}." if known else ".")
    return LqlError(Fault.UNKNOWN_NAME, message, param=_NAME.metavar, hint="lql auth list")


def _default(session: Session, options: Options) -> Result:
    settings, name = session.settings, options[_NAME]
    known = keys.workspaces_with_a_key(settings.config, settings.logins)
    if name not in known:
        raise _unknown_workspace(name, known)
    settings.logins.make_default(name)
    _warn_if_variable_wins(session)
    return Result({"default": name})


def _logout(session: Session, options: Options) -> Result:
    logins, name = session.settings.logins, options[_NAME]
    was_default = logins.default == name
    if not logins.remove(name):
        raise _unknown_workspace(name, [login.workspace for login in logins.usable()])
    session.console.note("the key is forgotten here, and works until it is revoked in Linear's settings")
    if was_default and len(left := keys.workspaces_with_a_key(session.settings.config, logins)) == 1:
        session.console.warn(f"a command that names no workspace now goes to {left[0]}, the only one left")
    return Result({"logged_out": name})


COMMANDS = (
    Command(
        "auth login",
        "Check a key and store it for its workspace. The key comes from stdin, or from a hidden prompt on a terminal.",
        _login,
        ("lql auth login",),
        (_KEY_AS_ARGUMENT, _FROM_STDIN),
        spare=(_KEY_AS_ARGUMENT,),
        risk=Risk.WRITE,
        local=True,
    ),
    Command(
        "auth list",
        "List the workspaces that there is a key for.",
        _list,
        ("lql auth list",),
        offline=True,
    ),
    Command(
        "auth default",
        "Choose the workspace to use when none is named.",
        _default,
        ("lql auth default acme",),
        positional=(_NAME,),
        required=(_NAME,),
        risk=Risk.WRITE,
        local=True,
    ),
    Command(
        "auth logout",
        "Forget a workspace's key. Its journal stays.",
        _logout,
        ("lql auth logout acme",),
        positional=(_NAME,),
        required=(_NAME,),
        risk=Risk.DESTRUCTIVE,
        local=True,
    ),
)
