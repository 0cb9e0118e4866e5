"""A lock per object between the processes of one machine.

Each key locks one byte of one file, so a batch of any size costs one descriptor, nothing needs cleaning up, and the
system releases a crashed process's locks.
"""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host import files
from lql.settings.state import digest

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int, offset: int) -> None:
        os.lseek(descriptor, offset, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int, offset: int) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, offset)


@contextmanager
def holding(path: Path, keys: Iterable[str], patience: float) -> Iterator[None]:
    """Keys are taken in sorted order, so that two batches cannot wait for each other."""
    deadline = time.monotonic() + patience
    with files.writing(path):
        stream = path.open("ab")
    with stream:
        for key in sorted(keys):
            while not _try(stream.fileno(), int(digest(key)[:7], 16)):
                if time.monotonic() > deadline:
                    kind, _, name = key.partition(":")
                    busy = "running the same command" if kind == "command" else f"writing the {kind} {name}"
                    raise LqlError(Fault.LOCKED, f"Another lql has been {busy} for over {patience:g} s.")
                time.sleep(0.01)
        yield


def _try(descriptor: int, offset: int) -> bool:
    try:
        _take(descriptor, offset)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        raise LqlError(Fault.BAD_STATE, f"The state folder does not support locks: {error.strerror}.") from error
    return True
