"""Keys that `lql auth login` stored: a private file for each workspace, bound to the endpoint it was given for."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from lql.errors import Fault, LqlError
from lql.host import files
from lql.settings.state import digest


class Grant(NamedTuple):
    """What renews an OAuth token: a user's refresh token, or an app's secret. An `expires_at` of 0 is unknown."""

    client_id: str
    scope: str
    actor_id: str = ""
    refresh_token: str = ""
    client_secret: str = ""
    expires_at: float = 0


class Login(NamedTuple):
    """A stored key or access token. `workspace` is the workspace's URL key, as in linear.app/acme."""

    workspace: str
    endpoint: str
    key: str
    user: str
    oauth: Grant | None = None

    @property
    def method(self) -> str:
        return "login" if not self.oauth else "client-credentials" if self.oauth.client_secret else "oauth"

    @property
    def secrets(self) -> tuple[str, ...]:
        renewing = (self.oauth.refresh_token, self.oauth.client_secret) if self.oauth else ()
        return (self.key, *filter(None, renewing))

    @property
    def lasting_name(self) -> str:
        """What its journal is filed under. A token would not do, since each refresh replaces it."""
        return f"oauth {self.oauth.actor_id}" if self.oauth else self.key


class Logins:
    """The logins in one folder, as seen from one endpoint. A key is never offered to another endpoint."""

    def __init__(self, folder: Path | None, endpoint: str) -> None:
        self._folder, self._endpoint = folder, endpoint

    def of_every_endpoint(self) -> list[Login]:
        if self._folder is None or not os.path.isdir(self._folder):  # noqa: PTH112 (Path.is_dir can raise)
            return []
        return [_read(path) for path in sorted(self._folder.glob("*.json"))]

    def usable(self) -> list[Login]:
        return [login for login in self.of_every_endpoint() if login.endpoint == self._endpoint]

    def named(self, workspace: str) -> Login | None:
        return next((login for login in self.usable() if login.workspace == workspace), None)

    @property
    def default(self) -> str | None:
        """The workspace to use when none is named."""
        if self._folder is None or not os.path.isfile(self._path("default", "txt")):  # noqa: PTH113
            return None
        return files.read_text(self._path("default", "txt")).strip() or None

    def make_default(self, workspace: str) -> None:
        _write_privately(self._path("default", "txt"), workspace)

    def add(self, login: Login) -> Path:
        path = self._path(login.workspace, "json")
        _write_privately(path, json.dumps(login._asdict() | {"oauth": login.oauth and login.oauth._asdict()}))
        return path

    def lock_file(self) -> Path:
        path = self._path("logins", "lock")
        with files.writing(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path

    def remove(self, workspace: str) -> None:
        path = self._path(workspace, "json")
        with files.writing(path):
            path.unlink(missing_ok=True)
            if self.default == workspace:
                self._path("default", "txt").unlink()

    def _path(self, name: str, suffix: str) -> Path:
        if self._folder is None:
            raise LqlError(Fault.BAD_CONFIG, "There is no home folder to keep a key in.", hint="Set HOME.")
        return self._folder / f"{files.safe_name(name)}@{digest(self._endpoint)[:8]}.{suffix}"


def _read(path: Path) -> Login:
    try:
        stored = json.loads(path.read_bytes())
        workspace, endpoint, key, user = (str(stored[name]) for name in ("workspace", "endpoint", "key", "user"))
        return Login(workspace, endpoint, key, user, _grant(stored["oauth"]) if stored.get("oauth") else None)
    except (OSError, ValueError, KeyError, TypeError):
        hint = "Delete that file, then run: lql auth login"
        raise LqlError(Fault.BAD_CONFIG, f"{path} cannot be read as a login.", hint=hint) from None


def _grant(stored: dict[str, Any]) -> Grant:
    return Grant(*(type_(stored[name]) for name, type_ in get_type_hints(Grant).items()))


def _write_privately(path: Path, text: str) -> None:
    """Write a whole file that only the user can read, from its first byte on."""
    from tempfile import NamedTemporaryFile

    with files.writing(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as partial:
            try:
                partial.write(f"{text}\n")
                partial.flush()
                os.fsync(partial.fileno())  # it may hold the only refresh token that still works
                partial.close()
                Path(partial.name).replace(path)
            finally:
                Path(partial.name).unlink(missing_ok=True)
