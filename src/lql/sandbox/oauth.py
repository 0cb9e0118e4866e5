"""The served sandbox's authorisation server. It approves every login at once, and keeps its tokens in memory.

Any client id will do for a user's login. An app's client id is its handle, and its secret is that with `-secret`.
"""

import base64
import hashlib
import re
import secrets
import string
import threading
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from lql.sandbox.responses import Response, json_response

OAUTH_ROUTE = "/oauth/"
_LOOPBACK_URL = re.compile(r"http://(localhost|127\.0\.0\.1):\d+/[\w/]*", re.ASCII)
_LIFETIME, _APP_LIFETIME = 86_399, 2_591_999
_Form = dict[str, str]


@dataclass(eq=False)
class Grant:
    """`app` is the handle of the app that acts, or None for the usual user."""

    client_id: str
    scope: str
    app: str | None
    access_token: str = ""
    refresh_token: str = ""
    replayable: str = ""
    """The refresh token before this one. It gets the same answer again, until the new access token is used."""


class Authority:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._codes: dict[str, _Form] = {}
        self._grants: list[Grant] = []

    def grant_of(self, authorization: str) -> Grant | None:
        with self._lock:
            for grant in self._grants:
                if grant.access_token and authorization == f"Bearer {grant.access_token}":
                    grant.replayable = ""
                    return grant
        return None

    def expire_tokens(self) -> None:
        with self._lock:
            for grant in self._grants:
                grant.access_token = grant.replayable = ""

    def handle(self, method: str, route: str, body: bytes) -> Response:
        form = dict(parse_qsl(body.decode(errors="replace")))
        with self._lock:
            match method, route.removeprefix(OAUTH_ROUTE), form.get("grant_type"):
                case "GET", "authorize", _:
                    return self._authorize(form)
                case "POST", "token", "authorization_code":
                    return self._trade_code(form)
                case "POST", "token", "refresh_token":
                    return self._refresh(form)
                case "POST", "token", "client_credentials":
                    return self._app_token(form)
                case "POST", "revoke", _:
                    return self._revoke(form.get("token"))
        return _error("invalid_request")

    def _authorize(self, form: _Form) -> Response:
        is_pkce = form.get("code_challenge_method") == "S256" and form.get("response_type") == "code"
        is_whole = form.keys() >= {"client_id", "scope", "state", "code_challenge", "redirect_uri"}
        if not (is_pkce and is_whole and " " not in form["scope"] and _LOOPBACK_URL.fullmatch(form["redirect_uri"])):
            return _error("invalid_request")
        self._codes[code := _token()] = form
        answer = urlencode({"code": code, "state": form["state"]})
        return Response(302, {"Location": f"{form['redirect_uri']}?{answer}"}, b"")

    def _trade_code(self, form: _Form) -> Response:
        asked = self._codes.pop(form.get("code", ""), None)
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        given = form | {"code_challenge": proof.decode().rstrip("=")}
        if not asked or any(asked[name] != given.get(name) for name in ("client_id", "redirect_uri", "code_challenge")):
            return _error("invalid_grant")
        app = asked["client_id"] if asked.get("actor") == "app" else None
        return self._add(Grant(asked["client_id"], asked["scope"], app, _token(), _token()))

    def _refresh(self, form: _Form) -> Response:
        given = form.get("refresh_token")
        for grant in self._grants:
            if given in (grant.refresh_token, grant.replayable) and form.get("client_id") == grant.client_id:
                if given == grant.refresh_token:
                    grant.replayable, grant.access_token, grant.refresh_token = grant.refresh_token, _token(), _token()
                return _tokens_of(grant)
        return _error("invalid_grant")

    def _app_token(self, form: _Form) -> Response:
        app = form.get("client_id", "")
        if form.get("client_secret") != f"{app}-secret":
            return _error("invalid_client")
        if not (scope := form.get("scope")):
            return _error("invalid_scope")
        self._grants = [grant for grant in self._grants if grant.app != app or grant.scope == scope]
        return self._add(Grant(app, scope, app, _token()))

    def _add(self, grant: Grant) -> Response:
        self._grants.append(grant)
        return _tokens_of(grant)

    def _revoke(self, token: str | None) -> Response:
        """Only the token that is named ends, which is the least that a client may count on."""
        for grant in self._grants:
            if token == grant.access_token:
                grant.access_token = ""
            elif token == grant.refresh_token:
                grant.refresh_token = grant.replayable = ""
            else:
                continue
            return json_response({"success": True})
        return _error("invalid_request")


def _token() -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(64))


def _tokens_of(grant: Grant) -> Response:
    answer = {"access_token": grant.access_token, "token_type": "Bearer", "scope": grant.scope.replace(",", " ")}
    if grant.refresh_token:
        return json_response(answer | {"refresh_token": grant.refresh_token, "expires_in": _LIFETIME})
    return json_response(answer | {"expires_in": _APP_LIFETIME})


def _error(code: str) -> Response:
    return json_response({"error": code}, 400)
