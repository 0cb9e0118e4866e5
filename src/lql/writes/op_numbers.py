"""The numbers of writes. All journals of a state folder draw on one counter, so that a number names one write."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from lql.errors import Fault, LqlError

_FILE_NAME = "last-op.sqlite"


def highest_in(journal: sqlite3.Connection) -> int:
    """The highest number that a journal has given out, even if that write has been pruned."""
    return int(journal.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'ops'").fetchone()[0])


def start_above(journal: sqlite3.Connection, number: int) -> None:
    highest = max(number, highest_in(journal))
    journal.execute("DELETE FROM sqlite_sequence WHERE name = 'ops'")
    journal.execute("INSERT INTO sqlite_sequence VALUES ('ops', ?)", (highest,))


def take(root: Path, journal: Path, after: int, timeout: float) -> int:
    """Return a number above `after` that no journal under `root` has. `journal` is the one that asks."""
    path = root / _FILE_NAME
    try:
        with closing(sqlite3.connect(path, timeout=timeout, isolation_level=None)) as counter, counter:
            counter.execute("PRAGMA synchronous = OFF")  # the journal's own commit is the one worth waiting for
            counter.execute("BEGIN IMMEDIATE")
            last = int(counter.execute("PRAGMA user_version").fetchone()[0]) or _highest_so_far(root, journal, timeout)
            number = max(last, after) + 1
            counter.execute(f"PRAGMA user_version = {number}")
    except sqlite3.Error as error:
        hint = "If it is damaged, delete it: it is made again from the journals."
        raise LqlError(Fault.BAD_STATE, f"Cannot use {path}: {error}.", hint=hint) from error
    return number


def _highest_so_far(root: Path, own: Path, timeout: float) -> int:
    """A new counter starts above the journals that numbered their own writes. A damaged one has none to name."""
    highest = 0
    for path in set(root.rglob("journal.sqlite")) - {own}:
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=timeout)) as other:
            highest = max(highest, highest_in(other))
    return highest
