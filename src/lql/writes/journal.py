"""The journal: what was about to be written, and what came of it. One SQLite file per endpoint and key."""

import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.fields import FieldValue
from lql.model.values import SHORTEST_KEY
from lql.writes.steps import Action, State, Step, overall

FILE_NAME = "journal.sqlite"
VERSION = 1
KEEP_DAYS = 90
"""Finished writes older than this are dropped, a few at each write. Unfinished ones never are."""
_KEY_MARK = "\x01key\x01"
"""Stands for the key wherever a text holds it, so that the text comes back whole and the key is never on disk."""
_NAMED = "SELECT uuid FROM steps WHERE uuid != '' AND ? COLLATE NOCASE IN (uuid, label, subject)"

_SCHEMA = (
    """CREATE TABLE ops (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, agent TEXT, cwd TEXT NOT NULL, argv TEXT NOT NULL,
        fingerprint TEXT NOT NULL, content TEXT NOT NULL, state TEXT NOT NULL)""",
    "CREATE INDEX ops_by_fingerprint ON ops (fingerprint)",
    "CREATE INDEX ops_by_agent ON ops (agent)",
    "CREATE INDEX ops_in_doubt ON ops (agent) WHERE state = 'unknown'",
    "CREATE INDEX ops_finished ON ops (at) WHERE state NOT IN ('unknown', 'unsent')",
    """CREATE TABLE steps (
        op INTEGER NOT NULL REFERENCES ops ON DELETE CASCADE, position INTEGER NOT NULL, uuid TEXT NOT NULL,
        subject TEXT NOT NULL, label TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (op, position))""",
    "CREATE INDEX steps_by_uuid ON steps (uuid)",
    "CREATE TABLE plan_items (path TEXT, item TEXT, uuid TEXT NOT NULL, PRIMARY KEY (path, item))",
    """CREATE TABLE copies (
        path TEXT PRIMARY KEY, kind TEXT NOT NULL, uuid TEXT NOT NULL, label TEXT NOT NULL, base TEXT NOT NULL,
        pushed TEXT)""",
)


class Intent(NamedTuple):
    """A write as it was asked for. `argv` holds its text in full; `fingerprint` is equal for a repeat of the line.

    `content` is a digest of the file that the line only names, if there is one.
    """

    agent: str | None
    cwd: str
    argv: Sequence[str]
    fingerprint: str
    content: str = ""


class Op(NamedTuple):
    id: int
    at: float
    intent: Intent
    state: State
    steps: list[Step]


class Copy(NamedTuple):
    """A pulled text: whose it is, what Linear held when last read, and the text last pushed over that."""

    kind: str
    uuid: str
    label: str
    base: str
    pushed: str | None = None


class Journal:
    def __init__(self, folder: Path, key: str = "") -> None:
        self.path = folder / FILE_NAME
        self._key = key if len(key) >= SHORTEST_KEY else _KEY_MARK
        with self._guarded():
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            self._db.text_factory = lambda stored: stored.decode().replace(_KEY_MARK, self._key)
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
            if version == 0:
                for statement in (*_SCHEMA, f"PRAGMA user_version = {VERSION}"):
                    self._db.execute(statement)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, KeyError, TypeError) as error:  # the last three from a garbled row
            hint = "If it is damaged, move it aside; or point LQL_STATE_DIR at another folder."
            raise LqlError(Fault.BAD_STATE, f"Cannot use the journal {self.path}: {error}.", hint=hint) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(statement, [self._storable(v) if isinstance(v, str) else v for v in values])

    def _storable(self, text: str) -> str:
        return text.replace(self._key, _KEY_MARK).encode(errors="backslashreplace").decode()

    def record(self, intent: Intent, steps: Sequence[Step], op: int | None = None) -> int:
        """Store a new write, or the present state of `op`."""
        with self._transaction():
            if op is None:
                self._prune()
                asked = intent.agent, json.dumps(intent.cwd), json.dumps(intent.argv), intent.fingerprint
                op = self._run("INSERT INTO ops VALUES (NULL, 0, ?, ?, ?, ?, '', '')", *asked).lastrowid or 0
            self._run("UPDATE ops SET content = ? WHERE id = ?", intent.content, op)
            self._store(op, overall(steps), steps, time.time())
        return op

    def abandon(self, op: int, error: LqlError) -> None:
        """Close a write that is waiting to be sent. One that may be in Linear is left as it is."""
        with self._transaction():
            found = self.get(op)
            if found.state is State.UNSENT:
                steps = [step.given_up(error) if step.state.unfinished else step for step in found.steps]
                self._store(op, overall(steps) if steps else State.FAILED, steps, found.at)

    def _store(self, op: int, state: State, steps: Sequence[Step], at: float) -> None:
        self._run("UPDATE ops SET state = ?, at = ? WHERE id = ?", state, at, op)
        self._run("DELETE FROM steps WHERE op = ?", op)
        for position, step in enumerate(steps):
            row = op, position, step.uuid, step.subject, step.label, _encode(step)
            self._run("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", *row)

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

    def in_doubt(self, agent: str | None) -> list[Op]:
        """That agent's writes of unknown outcome."""
        return self._select("state = 'unknown' AND agent IS ?", [agent], -1)

    def find(
        self, *, agent: str | None = None, since: float | None = None, about: str | None = None, limit: int = -1
    ) -> list[Op]:
        """Newest first. `about` is an identifier, name or UUID, under any that the object has had."""
        tests = {"agent = ?": agent, "at >= ?": since, f"id IN (SELECT op FROM steps WHERE uuid IN ({_NAMED}))": about}
        given = {test: value for test, value in tests.items() if value is not None}
        return self._select(" AND ".join(given) or "1", list(given.values()), limit)

    def narrowed(self, ops: Sequence[Op], about: str) -> list[Op]:
        """Those writes without the other items of their batches."""
        with self._guarded():
            uuids = {uuid for (uuid,) in self._run(_NAMED, about)}
        kept = []
        for op in ops:
            subjects = {step.subject for step in op.steps if step.uuid in uuids}
            kept.append(op._replace(steps=[step for step in op.steps if step.subject in subjects]))
        return kept

    def writes_after(self, step: Step, uuid: str | None = None) -> list[tuple[int, Step]]:
        """The later steps that changed the object of `step`, or the object `uuid`. Newest first, each with its op."""
        with self._guarded():
            rows = self._run("SELECT op, step FROM steps WHERE uuid = ?", uuid or step.uuid)
            found = [(op, _decode(text)) for op, text in rows]
        later = [(op, other) for op, other in found if other.wrote and other.seen_at > step.seen_at]
        return sorted(later, key=lambda pair: -pair[1].seen_at)

    def _select(self, where: str, values: Sequence[object], limit: int) -> list[Op]:
        with self._guarded():
            rows = self._run(f"SELECT * FROM ops WHERE {where} ORDER BY id DESC LIMIT ?", *values, limit)
            return [
                Op(op, at, Intent(agent, json.loads(cwd), json.loads(argv), *digests), State(state), self._steps(op))
                for op, at, agent, cwd, argv, *digests, state in rows.fetchall()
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
            for item, uuid in uuids.items():
                self._run("INSERT OR REPLACE INTO plan_items VALUES (?, ?, ?)", path.as_uri(), item, uuid)

    def copy(self, path: Path) -> Copy | None:
        with self._guarded():
            row = self._run("SELECT * FROM copies WHERE path = ?", path.as_uri()).fetchone()
        return Copy(*row[1:]) if row else None

    def remember_copy(self, path: Path, copy: Copy) -> None:
        with self._transaction():
            self._run("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", path.as_uri(), *copy)


def _encode(step: Step) -> str:
    return json.dumps(step._asdict() | {"error": step.error and [step.error.fault.name, step.error.message]})


def _decode(text: str) -> Step:
    stored = json.loads(text)
    for part in ("want", "before", "after", "provided"):
        stored[part] = stored[part] and {name: FieldValue(*held) for name, held in stored[part].items()}
    error = None
    if stored["error"]:
        fault, message = stored["error"]
        error = LqlError(Fault.__members__.get(fault, Fault.REFUSED), message)  # a later release may rename one
    return Step(**stored | {"action": Action(stored["action"]), "state": State(stored["state"]), "error": error})
