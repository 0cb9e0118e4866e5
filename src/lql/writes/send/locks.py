"""A lock for each object, between the threads and the processes of one machine.

Each key locks one byte of one file, so a batch of any size costs one descriptor, nothing needs cleaning up, and the
system releases the locks of a process that crashes.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model.clock import Clock
from lql.settings.state import digest

_POLL_SECONDS = 0.01

if sys.platform == "win32":
    import msvcrt

    def _set_byte(descriptor: int, offset: int, *, locked: bool) -> None:
        os.lseek(descriptor, offset, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _set_byte(descriptor: int, offset: int, *, locked: bool) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN, 1, offset)


class _LockFile:
    """The lock file as one process sees it.

    The system gives a byte's lock to the whole process, and drops them all when any descriptor of the file closes.
    So the threads of a process share one descriptor, and `taken` keeps them apart.
    """

    def __init__(self, path: Path) -> None:
        with files.writing(path):
            self.stream = path.open("ab")
        self.taken: set[int] = set()

    def try_to_take(self, offset: int) -> bool:
        if offset in self.taken:
            return False
        try:
            _set_byte(self.stream.fileno(), offset, locked=True)
        except (BlockingIOError, PermissionError):
            return False
        except OSError as error:
            raise LqlError(Fault.BAD_STATE, f"The state folder does not support locks: {error.strerror}.") from error
        self.taken.add(offset)
        return True


_open_files: dict[Path, _LockFile] = {}
"""The files in which this process holds a lock."""
_open_files_guard = Lock()


def _offset(key: str) -> int:
    return int(digest(key)[:7], 16)


class Locks:
    """The locks of one run. It waits at most `patience` seconds for a set of them."""

    def __init__(self, path: Path, clock: Clock, patience: float) -> None:
        self._path, self._clock, self._patience = path.resolve(), clock, patience
        self._held: set[int] = set()

    def acquire(self, keys: Iterable[str]) -> None:
        """Take the locks, and keep them until `close`. A fixed order keeps two batches from waiting for each other."""
        deadline = self._clock.monotonic() + self._patience
        for offset, key in sorted((_offset(key), key) for key in keys):
            while offset not in self._held and not self._try_to_take(offset):
                if self._clock.monotonic() > deadline:
                    kind, _, name = key.partition(":")
                    busy = "running the same command" if kind == "command" else f"writing the {kind} {name}"
                    raise LqlError(Fault.LOCKED, f"Another lql has been {busy} for over {self._patience:g} s.")
                self._clock.sleep(_POLL_SECONDS)

    def try_to_acquire(self, keys: Iterable[str]) -> bool:
        """Take the locks if all are free. It never waits, so the order does not matter."""
        return all(offset in self._held or self._try_to_take(offset) for offset in map(_offset, keys))

    @contextmanager
    def holding(self, keys: Iterable[str]) -> Iterator[None]:
        """Take the locks for the length of a block."""
        held_before = set(self._held)
        try:
            self.acquire(keys)
            yield
        finally:
            self._release(self._held - held_before)

    def release(self, key: str) -> None:
        self._release({_offset(key)} & self._held)

    def close(self) -> None:
        self._release(set(self._held))

    def _try_to_take(self, offset: int) -> bool:
        with self._file() as file:
            taken = file.try_to_take(offset)
        if taken:
            self._held.add(offset)
        return taken

    def _release(self, offsets: set[int]) -> None:
        if not offsets:
            return
        with self._file() as file:
            for offset in offsets:
                _set_byte(file.stream.fileno(), offset, locked=False)
            file.taken -= offsets
        self._held -= offsets

    @contextmanager
    def _file(self) -> Iterator[_LockFile]:
        """The process's view of the file, for this thread alone. It is closed once it holds no lock."""
        with _open_files_guard:
            file = _open_files[self._path] = _open_files.get(self._path) or _LockFile(self._path)
            try:
                yield file
            finally:
                if not file.taken:
                    _open_files.pop(self._path).stream.close()
