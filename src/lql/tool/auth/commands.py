"""`lql auth`: the keys of the workspaces that this user has logged in to."""

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.model.command import WORKSPACE, Command, Risk
from lql.model.kinds.teams import USER
from lql.model.options import Option, Options, switch
from lql.model.results import Result, Row
from lql.runtime.oauth_login import locked
from lql.runtime.session import Session
from lql.settings import keys
from lql.settings.logins import Login
from lql.tool.auth.login import LOGIN, warn_if_variable_wins

_NAME = Option("name", WORKSPACE.parse, "NAME", "the workspace's URL key, as in linear.app/NAME")
_NO_REVOKE = switch("no-revoke", "forget an OAuth login without revoking it", aliases="force local")


def _list(session: Session, options: Options) -> Result:
    settings = session.settings
    default = settings.logins.default

    def row(workspace: str, user: str | None, source: str, endpoint: str) -> Row:
        is_default = workspace == default and endpoint == settings.url
        return {"workspace": workspace, "user": user, "default": is_default, "key_from": source, "endpoint": endpoint}

    rows = [row(each.workspace, each.user, each.method, each.endpoint) for each in settings.logins.of_every_endpoint()]
    rows += [row(workspace, None, "command", settings.url) for workspace in settings.config.workspace_key_commands]
    warn_if_variable_wins(session)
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
    warn_if_variable_wins(session)
    return Result({"default": name})


def _logout(session: Session, options: Options) -> Result:
    logins, name = session.settings.logins, options[_NAME]
    was_default = logins.default == name
    if not logins.named(name):
        raise _unknown_workspace(name, [login.workspace for login in logins.usable()])
    with locked(session.settings, name):  # or a refresh could bring it back
        login = logins.named(name)
        if is_revoked := bool(login and login.oauth and _NO_REVOKE not in options):
            assert login
            _revoke(session, login)
        logins.remove(name)
    if not is_revoked:
        session.console.note("the key is forgotten here, and works until it is revoked in Linear's settings")
    if was_default and len(left := keys.workspaces_with_a_key(session.settings.config, logins)) == 1:
        session.console.warn(f"a command that names no workspace now goes to {left[0]}, the only one left")
    return Result({"logged_out": name} | ({"revoked": True} if is_revoked else {}))


def _revoke(session: Session, login: Login) -> None:
    from lql.linear.oauth import TokenEndpoint

    assert login.oauth
    settings, refresh_token = session.settings, login.oauth.refresh_token
    settings.keep_secret(*login.secrets)
    endpoint = TokenEndpoint(session.transport, settings.url, session.host.clock)
    try:
        if refresh_token and not endpoint.revoke(refresh_token, "refresh_token"):
            session.console.warn("Linear declined to revoke the refresh token, which it does if that has ended already")
        if not endpoint.revoke(login.key, "access_token") and _still_works(session, login):
            raise LqlError(Fault.REFUSED, "Linear declined to revoke the token, and still accepts it.")
    except LqlError as error:
        error.message += " The login is kept."
        error.hint = f"Run it again, or only forget it: lql auth logout {login.workspace} {_NO_REVOKE.flag}"
        raise


def _still_works(session: Session, login: Login) -> bool:
    session.settings.use_key(login.key, "the login", is_token=True)
    session.settings.pin = None
    try:
        session.linear.read(reads.viewer(USER, ("id",)))
    except LqlError as error:
        if error.fault is Fault.BAD_KEY:
            return False
        raise
    return True


COMMANDS = (
    LOGIN,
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
        "Forget a workspace's login, and revoke it if it is OAuth's. Its journal stays.",
        _logout,
        ("lql auth logout acme",),
        (_NO_REVOKE,),
        positional=(_NAME,),
        required=(_NAME,),
        risk=Risk.DESTRUCTIVE,
        local=True,
    ),
)
