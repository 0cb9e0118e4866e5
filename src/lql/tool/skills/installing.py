"""Putting a skill into an agent's folder, or taking it out, without losing what someone wrote there."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple

from lql.host import files
from lql.settings.state import digest
from lql.tool.skills import FILE_NAME, shipped

_CHECKSUM = ".checksum"
"""Of the text as installed. It tells an older version, which is simply replaced, from an edited one."""
_BACKUP = "SKILL.bak"


class Change(Enum):
    INSTALLED = "installed"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REMOVED = "removed"


class Outcome(NamedTuple):
    folder: Path
    change: Change
    backup: Path | None = None


def needed_change(folder: Path) -> Change:
    """What `install` would do."""
    with files.writing(folder):
        found = _content(folder / FILE_NAME)
    if found is None:
        return Change.INSTALLED
    return Change.UNCHANGED if _checksum(found) == _checksum(shipped.text(folder.name).encode()) else Change.UPDATED


def install(folder: Path) -> Outcome:
    """Install the skill that the folder is named after."""
    wanted = shipped.text(folder.name).encode()
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        outcome = Outcome(folder, needed_change(folder))
        if outcome.change is not Change.UNCHANGED:
            outcome = outcome._replace(backup=_keep_edits(folder))
            files.write_atomically(folder / FILE_NAME, wanted)
        if _content(folder / _CHECKSUM) != _checksum(wanted):
            files.write_atomically(folder / _CHECKSUM, _checksum(wanted))
    return outcome


def uninstall(folder: Path) -> Outcome:
    """Remove only what install wrote."""
    with files.writing(folder):
        backup = _keep_edits(folder)
        for name in (FILE_NAME, _CHECKSUM):
            (folder / name).unlink(missing_ok=True)
        if not (folder.is_symlink() or any(folder.iterdir())):
            folder.rmdir()
    return Outcome(folder, Change.REMOVED, backup)


def _keep_edits(folder: Path) -> Path | None:
    found, recorded = _content(folder / FILE_NAME), _content(folder / _CHECKSUM) or b""
    return files.write_new(folder, _BACKUP, found) if found and _checksum(found) != recorded.strip() else None


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _checksum(content: bytes) -> bytes:
    """Blind to line ends, which git may change in a project's copy."""
    return digest(content.replace(b"\r\n", b"\n").decode(errors="surrogateescape")).encode()
