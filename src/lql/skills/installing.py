"""Putting a skill into an agent's folder without losing what someone wrote there."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple

from lql.host import files
from lql.settings.state import digest
from lql.skills import FILE_NAME, shipped

_CHECKSUM = ".checksum"
"""Of the text as installed. It tells an older version, which is simply replaced, from an edited one."""
_BACKUP = "SKILL.bak"


class Change(Enum):
    INSTALLED = "installed"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


class Outcome(NamedTuple):
    folder: Path
    change: Change
    backup: Path | None = None


def install(folder: Path) -> Outcome:
    """Install the skill that the folder is named after."""
    wanted, path = shipped.text(folder.name).encode(), folder / FILE_NAME
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        found, recorded = _content(path), _content(folder / _CHECKSUM)
    if found is not None and _checksum(found) == _checksum(wanted):
        outcome = Outcome(folder, Change.UNCHANGED)
    else:
        edited = found is not None and _checksum(found) != (recorded or b"").strip()
        backup = files.write_new(folder, _BACKUP, found) if found and edited else None
        files.write_atomically(path, wanted)
        outcome = Outcome(folder, Change.INSTALLED if found is None else Change.UPDATED, backup)
    if recorded != _checksum(wanted):
        files.write_atomically(folder / _CHECKSUM, _checksum(wanted))
    return outcome


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _checksum(content: bytes) -> bytes:
    """Blind to line ends, which git may change in a project's copy."""
    return digest(content.replace(b"\r\n", b"\n").decode(errors="surrogateescape")).encode()
