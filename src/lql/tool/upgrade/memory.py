"""What the state folder remembers of a source: when it was last asked, and its newest release."""

import os
from pathlib import Path

from lql.host import files
from lql.tool.upgrade.source import Source

_DAY = 24 * 60 * 60
_ASKED = "asked-"


class Memory:
    """Its methods raise OSError where the state folder cannot be used."""

    def __init__(self, state: Path, source: Source) -> None:
        self._state, self._folder = state, state / "releases" / files.safe_name(source.url)

    def newest(self) -> str | None:
        try:
            return (self._folder / "newest").read_bytes().decode(errors="replace") or None
        except FileNotFoundError:
            return None

    def remember(self, version: str | None) -> None:
        self._make_folder()
        files.write_atomically(self._folder / "newest", (version or "").encode())

    def take_turn(self, now: float) -> bool:
        """True once a day, for one process. Turns are numbered files, and only one rival can create the next."""
        names = os.listdir(self._folder) if self._folder.exists() else []  # noqa: PTH208
        turns = [int(number) for name in names if (number := name.removeprefix(_ASKED)).isdecimal()]
        last = max(turns, default=0)
        try:
            if turns and abs(now - self._turn(last).stat().st_mtime) < _DAY:
                return False
            self._make_folder()
            self._turn(last + 1).touch(exist_ok=False)
        except (FileExistsError, FileNotFoundError):  # a rival has just made the next, or removed the last
            return False
        for earlier in turns:
            self._turn(earlier).unlink(missing_ok=True)
        return True

    def _turn(self, number: int) -> Path:
        return self._folder / f"{_ASKED}{number}"

    def _make_folder(self) -> None:
        self._state.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(parents=True, exist_ok=True)
