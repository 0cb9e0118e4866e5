"""Linear's OAuth endpoints. They lie beside the API's, so a token goes only where it came from.

oauthlib writes and reads the messages, and lql's own transport carries them. Only a login, a refresh and a logout
import this module.
"""

import math
from urllib.parse import urlencode, urljoin, urlsplit

from oauthlib.common import generate_token
from oauthlib.oauth2 import BackendApplicationClient, Client, OAuth2Error, WebApplicationClient

from lql import __version__
from lql.errors import Fault, LqlError
from lql.host.http import Response, Transport
from lql.model.clock import Clock
from lql.settings.endpoint import LINEAR_URL, origin_of
from lql.settings.logins import Grant

_CONSENT_PAGE = "https://linear.app/oauth/authorize"
_VERIFIER_LENGTH = 96


class Consent:
    """One request for a user's consent, with PKCE. `url` is the page that they must open."""

    def __init__(self, api_url: str, grant: Grant, redirect_uri: str, *, as_app: bool) -> None:
        self._client, self._redirect_uri = WebApplicationClient(grant.client_id), redirect_uri
        self.state: str = generate_token()
        challenge = self._client.create_code_challenge(self._client.create_code_verifier(_VERIFIER_LENGTH), "S256")
        # oauthlib refuses http even on loopback, so it is given Linear's address, and only the query is kept.
        request = self._client.prepare_request_uri(
            _CONSENT_PAGE, redirect_uri, grant.scope, self.state, challenge, "S256", actor="app" if as_app else None
        )
        is_linear = origin_of(api_url) == origin_of(LINEAR_URL)
        self.url = f"{_CONSENT_PAGE if is_linear else _beside(api_url, 'authorize')}?{urlsplit(request).query}"

    def token_request(self, redirected_to: str) -> str:
        """Return the form that trades the code in that address for tokens."""
        try:
            self._client.parse_request_uri_response(f"{_CONSENT_PAGE}?{redirected_to.partition('?')[2]}", self.state)
        except (OAuth2Error, ValueError) as error:
            message = f"The login was not approved, or that address is not its answer: {_reason(error)}"
            raise LqlError(Fault.BAD_KEY, message, hint="Run the same command again.") from None
        verifier = self._client.code_verifier
        return str(self._client.prepare_request_body(redirect_uri=self._redirect_uri, code_verifier=verifier))


class TokenEndpoint:
    """Every failure has a fault that says that no GraphQL was sent, since a refresh may come ahead of a mutation."""

    def __init__(self, transport: Transport, api_url: str, clock: Clock) -> None:
        self._transport, self._api_url, self._clock = transport, api_url, clock

    def renew(self, grant: Grant) -> tuple[str, Grant]:
        """Return a new access token, from the app's secret or else the refresh token, and the grant as it now is."""
        if grant.client_secret:
            form = BackendApplicationClient(grant.client_id).prepare_request_body(
                scope=grant.scope, include_client_id=True, client_secret=grant.client_secret
            )
        else:
            form = Client(grant.client_id).prepare_refresh_body(
                refresh_token=grant.refresh_token, client_id=grant.client_id
            )
        return self.ask(form, grant)

    def ask(self, form: str, grant: Grant) -> tuple[str, Grant]:
        response = self._post("token", form)
        try:
            answer = Client(grant.client_id).parse_request_body_response(response.body.decode())
            token, refresh_token = answer["access_token"], answer.get("refresh_token") or grant.refresh_token
            lifetime = float(answer.get("expires_in", 0))
            is_sound = response.status == 200 and _is_token(token) and _is_token(refresh_token or token)
        except (OAuth2Error, ValueError, TypeError, AttributeError, OverflowError) as error:
            if isinstance(error, OAuth2Error) and response.status in (400, 401, 403):
                hint = "Check the client's id, secret and scopes, and that its app allows this kind of login."
                raise LqlError(Fault.BAD_KEY, f"Linear gives no token: {_reason(error)}", hint=hint) from None
            is_sound = False
        if not is_sound:
            raise LqlError(Fault.UNREACHABLE, f"The token endpoint answered HTTP {response.status} without a token.")
        expires_at = self._clock.time() + lifetime if 0 < lifetime < math.inf else 0
        return token, grant._replace(refresh_token=refresh_token, expires_at=expires_at)

    def revoke(self, token: str, kind: str) -> bool:
        """Return False if Linear declines, as it does for a token that is dead already."""
        status = self._post("revoke", urlencode({"token": token, "token_type_hint": kind})).status
        if status not in (200, 204, 400, 401):
            raise LqlError(Fault.UNREACHABLE, f"The endpoint that revokes tokens answered HTTP {status}.")
        return status < 400

    def _post(self, route: str, form: str) -> Response:
        headers = {"Content-Type": "application/x-www-form-urlencoded", "User-Agent": f"lql-py/{__version__}"}
        try:
            return self._transport("POST", _beside(self._api_url, route), headers, form.encode())
        except LqlError as error:
            if error.fault is Fault.BAD_CONFIG:
                raise
            raise LqlError(Fault.UNREACHABLE, f"The OAuth request failed. {error.message}") from error


def _beside(api_url: str, route: str) -> str:
    parts = urlsplit(api_url)
    return urljoin(f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}", f"oauth/{route}")


def _is_token(value: object) -> bool:
    return isinstance(value, str) and bool(value) and value.isascii() and value.isprintable()


def _reason(error: Exception) -> str:
    said = (getattr(error, "error", "it is malformed"), getattr(error, "description", ""))
    return ": ".join(map(str, filter(None, said)))[:300].rstrip(".") + "."
