"""`lql auth login`: with a personal key, with a user's consent in a browser, or with an app's secret."""

import re
from typing import Any

from lql.errors import Fault, LqlError
from lql.host import secrets, stdin
from lql.linear import reads
from lql.model import values
from lql.model.command import WORKSPACE, Command, Risk
from lql.model.kinds.teams import USER
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.runtime.oauth_login import locked
from lql.runtime.session import Session
from lql.settings import keys
from lql.settings.keys import SECRET_VARIABLE
from lql.settings.logins import Grant, Login

_USER_SCOPE = "read,write"
_APP_SCOPE = "read,write,app:assignable,app:mentionable,customer:read,customer:write,initiative:read,initiative:write"
_USUAL_PORT = 8484
_CONSENT_SECONDS = 600
_ID_VARIABLE = "LINEAR_CLIENT_ID"
_HOW_TO_GIVE_A_KEY = "Pipe the key in, or have the user run this in a terminal: lql auth login"
_HOW_TO_GIVE_A_SECRET = f"Pipe the client's secret in, or set {SECRET_VARIABLE}."


def _client_id(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text, re.ASCII):
        raise values.invalid(text, "is not the client id of an OAuth application.")
    return text


def _port(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,5}", text) and int(text) < 65536):
        raise values.invalid(text, "is not a port.", str(_USUAL_PORT))
    return int(text)


_KEY_AS_ARGUMENT = Option("key", values.verbatim, "KEY", aliases="api-key token client-secret secret")
"""Declared only so that it can be refused without being printed."""
_FROM_STDIN = switch("stdin", aliases="with-token key-stdin secret-stdin client-secret-stdin")
_OAUTH = switch("oauth", "log in through a browser", aliases="web pkce")
_CLIENT_CREDENTIALS = switch("client-credentials", f"log in as an app; its secret is on stdin or in {SECRET_VARIABLE}")
_CLIENT_ID = Option("client-id", _client_id, "CLIENT", f"the OAuth application; or set {_ID_VARIABLE}")
_SCOPE = Option("scope", values.name, "A,B", "the scopes to ask for", aliases="scopes", split=True)
_NO_BROWSER = switch("no-browser", "only print the URL; paste where it leads", aliases="headless no-launch-browser")
_AS_APP = switch("as-app", "with --oauth: install the app, and act as it")
_PORT = Option("port", _port, "PORT", f"of the redirect, http://localhost:PORT/callback (default {_USUAL_PORT})")
_ONLY_IN_A_BROWSER: tuple[Option[Any], ...] = (_NO_BROWSER, _AS_APP, _PORT)
_OF_OAUTH: tuple[Option[Any], ...] = (_OAUTH, _CLIENT_ID, _SCOPE, *_ONLY_IN_A_BROWSER)


def _login(session: Session, options: Options) -> Result:
    settings = session.settings
    _refuse_secret_as_argument(session, options)
    if settings.sandbox:
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, "The sandbox needs no login.", param="--sandbox", hint="lql list")
    logins, grant = settings.logins, None
    if _CLIENT_CREDENTIALS in options:
        key, grant = _as_app(session, options)
    elif any(option in options for option in _OF_OAUTH):
        key, grant = _with_consent(session, options)
    else:
        key = _read_secret(session, "Linear API key (Settings > Security & access): ", _HOW_TO_GIVE_A_KEY)
    settings.use_key(key, "the token endpoint" if grant else "stdin", is_token=bool(grant))
    settings.keep_secret(grant.refresh_token if grant else "")
    # A folder's pin must not stand in the way of logging in to a second workspace.
    settings.pin = settings.pin if settings.pin and settings.pin.on_command_line else None
    viewer = reads.viewer(USER, ("id displayName app organization{urlKey}",))
    session.linear.read(viewer)
    me = viewer.require()
    grant = grant and grant._replace(actor_id=me["id"])
    login = Login(me["organization"]["urlKey"], settings.url, settings.key, me["displayName"], grant)
    with locked(settings, login.workspace):
        is_first, earlier = not keys.workspaces_with_a_key(settings.config, logins), logins.named(login.workspace)
        path = logins.add(login)
    if is_first:
        logins.make_default(login.workspace)
    if earlier and earlier.user != login.user:
        session.console.warn(f"this replaces the login of {earlier.user}, which is forgotten but not revoked")
    session.state.journal_folder(settings.url, login.lasting_name, login.workspace, remember=True)
    warn_if_variable_wins(session, login.key)
    is_default = logins.default == login.workspace
    shown = {"workspace": login.workspace, "user": login.user, "default": is_default, "path": str(path)}
    return Result(shown | ({"app": True} if me.get("app") else {}))


def warn_if_variable_wins(session: Session, stored_key: str | None = None) -> None:
    if session.host.variable(keys.KEY_VARIABLE) not in (None, stored_key):
        session.console.warn(f"{keys.KEY_VARIABLE} is set, and is used unless {WORKSPACE.flag} names a workspace")


def _refuse_secret_as_argument(session: Session, options: Options) -> None:
    if _KEY_AS_ARGUMENT in options and options[_KEY_AS_ARGUMENT] != "-":
        session.settings.keep_secret(options[_KEY_AS_ARGUMENT])
        message = "A secret is never taken from an argument, where the shell's history and other users can see it."
        hint = _HOW_TO_GIVE_A_SECRET if _CLIENT_CREDENTIALS in options else _HOW_TO_GIVE_A_KEY
        raise LqlError(Fault.UNEXPECTED_ARGUMENT, message, param="KEY", hint=hint)


def _read_secret(session: Session, prompt: str, hint: str) -> str:
    if not (secret := secrets.read(session.host.stdin, prompt).strip()):
        raise LqlError(Fault.MISSING_ARGUMENT, "No key came on stdin.", param="stdin", hint=hint)
    return secret


def _asked_for(session: Session, options: Options, usual_scope: str) -> Grant:
    if not (client_id := options.get(_CLIENT_ID) or session.host.variable(_ID_VARIABLE)):
        hint = f"Make an application in Linear's Settings > API, and give its id as {_CLIENT_ID.flag}."
        raise LqlError(Fault.MISSING_ARGUMENT, "OAuth needs a client id.", param=_CLIENT_ID.flag, hint=hint)
    return Grant(_client_id(client_id), ",".join(" ".join(options.all(_SCOPE)).split()) or usual_scope)


def _refuse_beside(way: Option[Any], others: tuple[Option[Any], ...], options: Options) -> None:
    if other := next((option for option in others if option in options), None):
        message = f"{other.flag} is for another kind of login than {way.flag}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=other.flag, hint="lql auth login --help")


def _as_app(session: Session, options: Options) -> tuple[str, Grant]:
    from lql.linear.oauth import TokenEndpoint

    _refuse_beside(_CLIENT_CREDENTIALS, (_NO_BROWSER, _PORT), options)
    host, grant = session.host, _asked_for(session, options, _APP_SCOPE)
    secret, source = host.variable(SECRET_VARIABLE), SECRET_VARIABLE
    if not secret or _FROM_STDIN in options or _KEY_AS_ARGUMENT in options:
        secret, source = _read_secret(session, "The OAuth application's secret: ", _HOW_TO_GIVE_A_SECRET), "stdin"
    elif piped := (stdin.read_if_offered(host.stdin, 0.5) or "").strip():
        secret, source = piped, "stdin"
    session.settings.keep_secret(secret)
    grant = grant._replace(client_secret=keys.KeySource(source, secret).read(host))
    return TokenEndpoint(session.transport, session.settings.url, host.clock).renew(grant)


def _with_consent(session: Session, options: Options) -> tuple[str, Grant]:
    from lql.host.redirect import Listener
    from lql.linear.oauth import Consent, TokenEndpoint

    _refuse_beside(_OAUTH, (_FROM_STDIN, _KEY_AS_ARGUMENT), options)
    host, url, as_app = session.host, session.settings.url, _AS_APP in options
    grant = _asked_for(session, options, _APP_SCOPE if as_app else _USER_SCOPE)
    with Listener(next(iter(options.all(_PORT)), _USUAL_PORT)) as listener:
        consent = Consent(url, grant, listener.url, as_app=as_app)
        session.console.note(consent.url, "open")
        session.console.note("if the browser is on another machine, paste here the address that it fails to load")
        if _NO_BROWSER not in options:
            host.programs.open_in_browser(consent.url)
        deadline = host.clock.monotonic() + _CONSENT_SECONDS
        while not (answer := stdin.line_if_ready(host.stdin) or listener.poll(consent.state)):
            if host.clock.monotonic() > deadline:
                message = f"Nobody approved the login within {_CONSENT_SECONDS // 60} minutes."
                raise LqlError(Fault.MISSING_KEY, message, hint=f"The application must allow {listener.url}.")
    return TokenEndpoint(session.transport, url, host.clock).ask(consent.token_request(answer), grant)


LOGIN = Command(
    "auth login",
    "Log in to a workspace. A personal key comes from stdin, or from a hidden prompt on a terminal.",
    _login,
    (
        "lql auth login",
        "lql auth login --oauth --client-id 5f2c9e",
        "lql auth login --client-credentials --client-id 5f2c9e",
    ),
    (_KEY_AS_ARGUMENT, _FROM_STDIN, _CLIENT_CREDENTIALS, *_OF_OAUTH),
    spare=(_KEY_AS_ARGUMENT,),
    risk=Risk.WRITE,
    local=True,
)
