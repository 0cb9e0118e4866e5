"""The journal: what was about to be written, and what came of it. One SQLite file per endpoint and key."""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.fields import Held
from lql.writes.steps import Action, State, Step, overall

FILE_NAME = "journal.sqlite"
VERSION = 1
KEEP_DAYS = 90
"""Finished writes older than this are dropped, a few at each write. Unfinished ones never are."""

_SCHEMA = (
    """CREATE TABLE ops (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, agent TEXT, cwd TEXT NOT NULL, argv TEXT NOT NULL,
        fingerprint TEXT NOT NULL, state TEXT NOT NULL)""",
    "CREATE INDEX ops_by_fingerprint ON ops (fingerprint)",
    "CREATE INDEX ops_by_agent ON ops (agent)",
    "CREATE INDEX ops_finished ON ops (at) WHERE state NOT IN ('unknown', 'unsent')",
    """CREATE TABLE steps (
        op INTEGER NOT NULL REFERENCES ops ON DELETE CASCADE, position INTEGER NOT NULL, uuid TEXT NOT NULL,
        subject TEXT NOT NULL, label TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (op, position))""",
    "CREATE INDEX steps_by_uuid ON steps (uuid)",
    "CREATE TABLE plan_items (path TEXT, item TEXT, uuid TEXT NOT NULL, PRIMARY KEY (path, item))",
    """CREATE TABLE copies (
        path TEXT PRIMARY KEY, kind TEXT NOT NULL, uuid TEXT NOT NULL, label TEXT NOT NULL, base TEXT NOT NULL)""",
)


class Intent(NamedTuple):
    """A write as it was asked for. `argv` holds its text in full; `fingerprint` is equal for a repeat."""

    agent: str | None
    cwd: str
    argv: Sequence[str]
    fingerprint: str


class Op(NamedTuple):
    id: int
    at: float
    intent: Intent
    state: State
    steps: list[Step]


class Copy(NamedTuple):
    """A pulled text: whose it is, and what Linear held when it was last in step."""

    kind: str
    uuid: str
    label: str
    base: str


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        with self._guarded():
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            self._db.execute("PRAGMA journal_mode = TRUNCATE")
            self._db.execute("PRAGMA foreign_keys = ON")
            if self._version() != VERSION:
                self._set_up()

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _set_up(self) -> None:
        with self._transaction():
            version = self._version()  # another process may have won the race
            if version > VERSION:
                raise LqlError(Fault.BAD_STATE, f"{self.path} was written by a newer lql.", hint="lql upgrade")
            for statement in (*_SCHEMA, f"PRAGMA user_version = {VERSION}") if version == 0 else ():
                self._db.execute(statement)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            hint = "If it is damaged, move it aside; or point LQL_STATE_DIR at another folder."
            raise LqlError(Fault.BAD_STATE, f"Cannot use the journal {self.path}: {error}.", hint=hint) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def record(self, intent: Intent, steps: Sequence[Step], op: int | None = None) -> int:
        """Store a new write, or the present state of `op`."""
        with self._transaction():
            if op is None:
                values = (
                    time.time(),
                    intent.agent,
                    json.dumps(intent.cwd),
                    json.dumps(intent.argv),
                    intent.fingerprint,
                )
                op = self._db.execute("INSERT INTO ops VALUES (NULL, ?, ?, ?, ?, ?, 'unsent')", values).lastrowid or 0
                self._prune()
            self._db.execute("UPDATE ops SET state = ?, at = ? WHERE id = ?", (overall(steps), time.time(), op))
            self._db.execute("DELETE FROM steps WHERE op = ?", (op,))
            rows = [(op, n, step.uuid, step.subject, step.label, _encode(step)) for n, step in enumerate(steps)]
            self._db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", rows)
        return op

    def abandon(self, op: int) -> None:
        """Close a write that never got as far as a plan, and that resending cannot help."""
        with self._transaction():
            self._db.execute("UPDATE ops SET state = 'failed' WHERE id = ? AND state = 'unsent'", (op,))

    def _prune(self) -> None:
        self._db.execute(
            """DELETE FROM ops WHERE id IN
            (SELECT id FROM ops WHERE state NOT IN ('unknown', 'unsent') AND at < ? LIMIT 20)""",
            (time.time() - KEEP_DAYS * 86400,),
        )

    def get(self, op: int) -> Op:
        found = self._select("id = ?", [op], 1)
        if not found:
            raise LqlError(Fault.NO_SUCH_OP, f"The journal of this workspace and key has no op {op}.", given=str(op))
        return found[0]

    def latest(self, fingerprint: str) -> Op | None:
        return next(iter(self._select("fingerprint = ?", [fingerprint], 1)), None)

    def find(
        self, *, agent: str | None = None, since: float | None = None, about: str | None = None, limit: int = -1
    ) -> list[Op]:
        """Newest first. `about` is an identifier, name or UUID, under any that the object has had."""
        named = "SELECT uuid FROM steps WHERE uuid != '' AND ? COLLATE NOCASE IN (uuid, label, subject)"
        tests = {"agent = ?": agent, "at >= ?": since, f"id IN (SELECT op FROM steps WHERE uuid IN ({named}))": about}
        given = {test: value for test, value in tests.items() if value is not None}
        return self._select(" AND ".join(given) or "1", list(given.values()), limit)

    def touching(self, uuid: str) -> list[Op]:
        return self._select("id IN (SELECT op FROM steps WHERE uuid = ?)", [uuid], -1)

    def _select(self, where: str, values: Sequence[object], limit: int) -> list[Op]:
        with self._guarded():
            rows = self._db.execute(f"SELECT * FROM ops WHERE {where} ORDER BY id DESC LIMIT ?", [*values, limit])
            return [
                Op(op, at, Intent(agent, json.loads(cwd), json.loads(argv), fingerprint), State(state), self._steps(op))
                for op, at, agent, cwd, argv, fingerprint, state in rows.fetchall()
            ]

    def _steps(self, op: int) -> list[Step]:
        rows = self._db.execute("SELECT step FROM steps WHERE op = ? ORDER BY position", (op,))
        return [_decode(text) for (text,) in rows]

    def plan_items(self, path: Path) -> dict[str, str]:
        """The UUID given to each item of a plan file."""
        with self._guarded():
            return dict(self._db.execute("SELECT item, uuid FROM plan_items WHERE path = ?", (path.as_uri(),)))

    def remember_plan_items(self, path: Path, uuids: Mapping[str, str]) -> None:
        with self._transaction():
            rows = [(path.as_uri(), *item) for item in uuids.items()]
            self._db.executemany("INSERT OR REPLACE INTO plan_items VALUES (?, ?, ?)", rows)

    def copy(self, path: Path) -> Copy | None:
        with self._guarded():
            row = self._db.execute(
                "SELECT kind, uuid, label, base FROM copies WHERE path = ?", (path.as_uri(),)
            ).fetchone()
        return Copy(*row) if row else None

    def remember_copy(self, path: Path, copy: Copy) -> None:
        with self._transaction():
            self._db.execute("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?)", (path.as_uri(), *copy))


def _encode(step: Step) -> str:
    return json.dumps(step._asdict() | {"error": step.error and [step.error.fault.name, step.error.message]})


def _decode(text: str) -> Step:
    stored = json.loads(text)
    for part in ("want", "before", "after"):
        stored[part] = stored[part] and {name: Held(*held) for name, held in stored[part].items()}
    error = stored["error"] and LqlError(Fault[stored["error"][0]], stored["error"][1])
    return Step(**stored | {"action": Action(stored["action"]), "state": State(stored["state"]), "error": error})
