"""Keys that `lql auth login` stored: a private file for each workspace, bound to the endpoint it was given for."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.host import files
from lql.settings.state import digest


class Login(NamedTuple):
    """A stored key. `workspace` is the workspace's URL key, as in linear.app/acme."""

    workspace: str
    endpoint: str
    key: str
    user: str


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
        _write_privately(path, json.dumps(login._asdict()))
        return path

    def remove(self, workspace: str) -> bool:
        """Forget a workspace's key, and return whether there was one."""
        path = self._path(workspace, "json")
        with files.writing(path):
            existed = path.exists()
            path.unlink(missing_ok=True)
            if self.default == workspace:
                self._path("default", "txt").unlink()
        return existed

    def _path(self, name: str, suffix: str) -> Path:
        if self._folder is None:
            raise LqlError(Fault.BAD_CONFIG, "There is no home folder to keep a key in.", hint="Set HOME.")
        return self._folder / f"{files.safe_name(name)}@{digest(self._endpoint)[:8]}.{suffix}"


def _read(path: Path) -> Login:
    try:
        stored = json.loads(path.read_bytes())
        return Login(*(str(stored[name]) for name in Login._fields))
    except (OSError, ValueError, KeyError, TypeError):
        hint = "Delete that file, then run: lql auth login"
        raise LqlError(Fault.BAD_CONFIG, f"{path} cannot be read as a login.", hint=hint) from None


def _write_privately(path: Path, text: str) -> None:
    """Write a whole file that only the user can read, from its first byte on."""
    from tempfile import NamedTemporaryFile

    with files.writing(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as partial:
            try:
                partial.write(f"{text}\n")
                partial.close()
                Path(partial.name).replace(path)
            finally:
                Path(partial.name).unlink(missing_ok=True)
