"""The state folder: private to the user, and made only when something must be kept."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host import files


class StateFolder:
    """Holds journals, drafts and scratch folders: in `wanted`, or in `temporary` if that cannot be written."""

    def __init__(self, wanted: Path, temporary: Path, warn: Callable[[str], None]) -> None:
        self._wanted, self._temporary, self._warn = wanted, temporary, warn

    @cached_property
    def root(self) -> Path:
        wanted, temporary = self._wanted, self._temporary
        if wanted != temporary and _make_private(wanted) and _takes_writes(wanted):
            return wanted
        reason = "There is no home folder" if wanted == temporary else f"{wanted} is not writable"
        if not (_make_private(temporary) and _is_ours_alone(temporary)):
            raise LqlError(Fault.BAD_STATE, f"{reason}, and {temporary} is not a private, writable folder.")
        self._warn(f"{reason}; keeping state in {temporary}")
        return temporary

    @property
    def is_temporary(self) -> bool:
        return self.root == self._temporary

    def folder(self, *names: str) -> Path:
        path = self.root
        for name in names:
            path /= name
            if not _make_private(path):
                raise LqlError(Fault.BAD_STATE, f"{path} is not a writable folder.")
        return path

    def journal_folder(self, url: str, key: str, login: str | None = None, *, remember: bool = False) -> Path:
        """Return the folder of one endpoint and key. Only a hash of them reaches the disk.

        A `login` keeps the folder of the first key that it was given, so a new key finds the old one's journal.
        `remember` notes that first key.
        """
        name = digest(f"{url}\n{key}")
        if login:
            note = f"journal of {login} at {url}"
            first = self.read_note(note)
            if remember and not first:
                self.write_note(note, name)
            name = first or name
        return self.folder("workspaces", name)

    def has_journal(self, url: str, key: str) -> bool:
        return (self.root / "workspaces" / digest(f"{url}\n{key}")).is_dir()

    def remembered_workspace(self, url: str, key: str) -> str | None:
        """Return the URL key of the workspace that Linear last named for this key."""
        return self.read_note(f"workspace of {key} at {url}")

    def remember_workspace(self, url: str, key: str, workspace: str) -> None:
        self.write_note(f"workspace of {key} at {url}", workspace)

    def read_note(self, subject: str) -> str | None:
        path = self.root / "notes" / digest(subject)
        return files.read_text(path) if path.is_file() else None

    def write_note(self, subject: str, text: str) -> None:
        files.write_atomically(self.folder("notes") / digest(subject), text.encode())

    def scratch(self, agent: str | None) -> Path:
        """An agent's own folder; without a name, a fresh one."""
        if agent is None:
            return self.folder("scratch", f"anonymous-{os.urandom(6).hex()}")
        name = files.safe_name(agent, "agent")
        return self.folder("scratch", name if name == agent.lower() else f"{name}-{digest(agent)[:6]}")

    @property
    def drafts(self) -> Path:
        return self.folder("drafts")

    def is_draft(self, path: Path) -> bool:
        return path.parent == self.drafts and os.path.isfile(path) and not path.is_symlink()  # noqa: PTH113

    def save_draft(self, text: str) -> Path:
        """Named by its content, so failing twice with one text keeps one file."""
        path, content = self.drafts / f"{digest(text)[:10]}.md", text.encode(errors="surrogateescape")
        with files.writing(path):
            if not path.exists():
                files.write_atomically(path, content)
            # Someone may be correcting the draft of an earlier failure.
            return path if path.read_bytes() == content else files.write_new(path.parent, path.name, content)


def digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:24]


def user_id() -> int | None:
    """None on Windows, where each user has a temp folder of their own."""
    return os.getuid() if hasattr(os, "getuid") else None


def _is_ours_alone(folder: Path) -> bool:
    """Anyone can plant a folder in the shared temp folder, so its owner and mode are checked."""
    status = folder.lstat()
    return user_id() is None or (status.st_uid == user_id() and not status.st_mode & 0o77)


def _make_private(path: Path) -> bool:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(path, os.W_OK | os.X_OK)


def _takes_writes(folder: Path) -> bool:
    """An agent's sandbox can forbid writes that the folder's permissions allow, so only trying tells."""
    try:
        (folder / ".writable").open("ab").close()
    except OSError:
        return False
    return True
