"""Where a workspace is kept: in one SQLite file that parallel processes share, or in memory.

Every write to the file stamps its rows with the next revision, so a process that already holds the graph reads only
what others changed since. A reset starts a new epoch, which tells them to read everything again.
"""

import json
import sqlite3
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Protocol

from lql.sandbox.errors import SandboxError
from lql.sandbox.graph import Graph, Record

FORMAT_VERSION = 1
_LOCK_WAIT_SECONDS = 30
_TABLES = (
    "CREATE TABLE head (epoch TEXT NOT NULL, revision INTEGER NOT NULL)",
    # A removed record keeps its row, with no content, so that other processes learn of the removal.
    "CREATE TABLE records (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, content TEXT)",
    "CREATE INDEX records_by_revision ON records (revision)",
    "CREATE TABLE files (key TEXT PRIMARY KEY, content BLOB NOT NULL)",
)
_RESET_HINT = "`lql sandbox reset` replaces it with a fresh one."


class _UnreadableError(SandboxError):
    """The file is there, but only replacing it will help."""


class Store(Protocol):
    def graph(self, *, write: bool) -> AbstractContextManager[Graph]:
        """Lend the current graph. With `write`, nobody else writes meanwhile, and changes are stored."""

    def reset(self, records: Iterable[Record]) -> None:
        """Replace everything, including a file that cannot be read."""

    def save_file(self, key: str, content: bytes) -> None: ...

    def load_file(self, key: str) -> bytes | None: ...


class MemoryStore:
    """A workspace that lasts as long as this object. It is the quicker one, for tests."""

    def __init__(self, seed: Callable[[], Iterable[Record]]) -> None:
        self._lock = threading.Lock()
        self.reset(seed())

    @contextmanager
    def graph(self, *, write: bool) -> Iterator[Graph]:
        with self._lock:
            yield self._graph
            self._graph.take_changes()

    def reset(self, records: Iterable[Record]) -> None:
        with self._lock:
            self._graph = Graph()
            self._files: dict[str, bytes] = {}
            for record in records:
                self._graph.load(record.id, record)

    def save_file(self, key: str, content: bytes) -> None:
        self._files[key] = content

    def load_file(self, key: str) -> bytes | None:
        return self._files.get(key)


class FileStore:
    def __init__(self, folder: Path, seed: Callable[[], Iterable[Record]]) -> None:
        self._path = folder / "workspace.sqlite3"
        self._seed = seed
        self._lock = threading.Lock()
        self._graph = Graph()
        self._epoch: str | None = None
        self._revision = 0

    @contextmanager
    def graph(self, *, write: bool) -> Iterator[Graph]:
        with self._lock:
            try:
                with self._transaction(write=write) as db:
                    self._catch_up(db)
                    if not write:
                        db.commit()  # The rest happens in memory and need not hold up writers.
                    yield self._graph
                    if changes := self._graph.take_changes():
                        self._revision += 1
                        _write(db, self._revision, changes.items())
            except BaseException:
                self._epoch = None  # Memory may now be ahead of the file.
                raise

    def reset(self, records: Iterable[Record]) -> None:
        with self._lock:
            try:
                with self._transaction(write=True) as db:
                    _fill(db, records)
            except _UnreadableError:
                self._path.unlink(missing_ok=True)
                with self._transaction(write=True) as db:
                    _fill(db, records)

    def save_file(self, key: str, content: bytes) -> None:
        with self._transaction(write=True) as db:
            db.execute("REPLACE INTO files VALUES (?, ?)", (key, content))

    def load_file(self, key: str) -> bytes | None:
        with self._transaction(write=False) as db:
            row = db.execute("SELECT content FROM files WHERE key = ?", (key,)).fetchone()
        return bytes(row[0]) if row else None

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        # A connection per transaction costs little, needs no closing by callers, and notices a replaced file.
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = OFF")  # Survives a killed process; a power cut may need a reset.
                self._prepare(db)
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.commit()
        except (OSError, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR"):
                raise self._damaged(error) from error
            raise SandboxError(f"Cannot use the sandbox at {self._path}: {error}.") from error

    def _prepare(self, db: sqlite3.Connection) -> None:
        if _version(db) == 0:
            db.execute("BEGIN IMMEDIATE")
            if _version(db) == 0:  # Unless another process got there while we waited.
                for statement in _TABLES:
                    db.execute(statement)
                _fill(db, self._seed())
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            db.commit()
        if (version := _version(db)) != FORMAT_VERSION:
            age = "a newer" if version > FORMAT_VERSION else "an older"
            raise _UnreadableError(f"The sandbox at {self._path} was written by {age} version of lql. {_RESET_HINT}")

    def _catch_up(self, db: sqlite3.Connection) -> None:
        try:
            epoch, revision = db.execute("SELECT epoch, revision FROM head").fetchone()
            if epoch != self._epoch:
                self._graph, self._revision = Graph(), 0
            for id_, content in db.execute("SELECT id, content FROM records WHERE revision > ?", (self._revision,)):
                self._graph.load(id_, _decode(id_, content) if content else None)
        except (ValueError, TypeError) as error:
            raise self._damaged(error) from error
        self._epoch, self._revision = epoch, revision

    def _damaged(self, cause: Exception) -> SandboxError:
        return _UnreadableError(f"The sandbox at {self._path} is damaged ({cause}). {_RESET_HINT}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _fill(db: sqlite3.Connection, records: Iterable[Record]) -> None:
    for table in ("head", "records", "files"):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO head VALUES (?, 0)", (uuid.uuid4().hex,))
    _write(db, 1, ((record.id, record) for record in records))


def _write(db: sqlite3.Connection, revision: int, changes: Iterable[tuple[str, Record | None]]) -> None:
    rows = ((id_, revision, _encode(record) if record else None) for id_, record in changes)
    db.executemany("REPLACE INTO records VALUES (?, ?, ?)", rows)
    db.execute("UPDATE head SET revision = ?", (revision,))


def _encode(record: Record) -> str:
    return json.dumps([record.kind, record.fields])


def _decode(id_: str, content: str) -> Record:
    kind, fields = json.loads(content)
    return Record(kind, id_, fields)
