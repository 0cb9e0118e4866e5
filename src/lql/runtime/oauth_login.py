"""An OAuth login in use. Each refresh replaces its tokens, so the agents that share it take turns."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from lql.errors import Fault, LqlError
from lql.host.http import Transport
from lql.settings.environment import Settings
from lql.settings.logins import Grant, Login

_EARLY_SECONDS = 300
"""A token is renewed this long before it ends."""


@contextmanager
def locked(settings: Settings, workspace: str) -> Iterator[None]:
    """Hold the right to change a workspace's login. The lock lies with the logins, since state folders may differ."""
    from lql.writes.send.locks import Locks

    with closing(Locks(settings.logins.lock_file(), settings.host.clock, settings.timeout * 3)) as locks:
        locks.acquire([f"login:{workspace}"])
        yield


class OAuthLogin:
    """The `Credential` of a stored OAuth login."""

    def __init__(self, settings: Settings, transport: Transport, login: Login) -> None:
        self._settings, self._transport, self._login = settings, transport, login
        self._may_renew_early = True

    @property
    def _grant(self) -> Grant:
        assert self._login.oauth
        return self._login.oauth

    def authorization(self) -> str:
        ends_at, now = self._grant.expires_at, self._settings.host.clock.time()
        if self._may_renew_early and ends_at and now > ends_at - _EARLY_SECONDS:
            self._may_renew_early = False
            try:
                self.renew()
            except LqlError:
                if now >= ends_at:
                    raise
        return f"Bearer {self._login.key}"

    def renew(self) -> bool:
        workspace = self._login.workspace
        try:
            if not self._take_stored():  # an agent that may not write there can still use another's refresh
                with locked(self._settings, workspace):
                    if not self._take_stored():
                        self._refresh()
        except LqlError as error:
            raise self._explained(error) from error
        return True

    def _take_stored(self) -> bool:
        """Take the stored login, and return whether another run has renewed it."""
        stored, used = self._settings.logins.named(self._login.workspace), self._login
        if not (stored and stored.oauth and stored.oauth.actor_id == self._grant.actor_id):
            raise LqlError(Fault.BAD_KEY, "It was removed or replaced while this command ran.")
        self._use(stored)
        has_ended = 0 < self._grant.expires_at <= self._settings.host.clock.time()
        return stored.key != used.key and not has_ended

    def _refresh(self) -> None:
        from lql.linear.oauth import TokenEndpoint

        settings = self._settings
        settings.logins.add(self._login)  # a refresh that could not be stored would end the login for everyone
        token, grant = TokenEndpoint(self._transport, settings.url, settings.host.clock).renew(self._grant)
        self._use(self._login._replace(key=token, oauth=grant))
        settings.logins.add(self._login)

    def _use(self, login: Login) -> None:
        self._login = login
        self._settings.keep_secret(*login.secrets)

    def _explained(self, error: LqlError) -> LqlError:
        """Whatever stopped the refresh, the request that waited for it has not run, and the fault must say so."""
        message = f"The login to {self._login.workspace} cannot be renewed. {error.message}"
        if error.fault is Fault.BAD_KEY:
            how = "--client-credentials" if self._grant.client_secret else "--oauth"
            hint = f"Ask the user to log in again: lql auth login {how} --client-id {self._grant.client_id}"
            return LqlError(Fault.BAD_KEY, message, hint=hint)
        if error.fault in (Fault.UNREACHABLE, Fault.LOCKED):
            return LqlError(Fault.UNREACHABLE, message)
        hint = "Let lql write to ~/.config/lql/logins, or ask the user to run this where it can: lql whoami"
        return LqlError(Fault.BAD_CONFIG, message, hint=error.hint if error.fault is Fault.BAD_CONFIG else hint)
