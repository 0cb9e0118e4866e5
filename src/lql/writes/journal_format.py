"""The journal on disk: its tables, how the writes of an older one are taken in, and a step as JSON.

Only what is searched for has a column of its own, so an optional fact needs no new table or format number:

- for a step, add a field with a default to `Step`. A row without it reads as the default;
- for an op, call `Journal.add_facts`, and read `Op.facts`.

A fact that a release does not know is passed over. One that it must not pass over needs a new `VERSION`.
"""

import json
import sqlite3
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from lql.errors import Fault, LqlError
from lql.model.fields import FieldValue
from lql.writes import op_numbers
from lql.writes.steps import Action, State, Step

VERSION = 2
FILE_NAME = "v2/journal.sqlite"
FORMAT_1_NAME = "journal.sqlite"
"""That file is only ever read, so a failed conversion loses nothing."""
_ROOM_FOR_FORMAT_1 = 1000
"""New numbers start this far above its last, in case an older copy of lql adds to it."""
INCOMPLETE = "(state != 'done' OR NOT reported)"
"""The ops that fell short or were never reported. A query must spell it so to use the index."""
_FROM_NOTHING = (
    """CREATE TABLE ops (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, agent TEXT, cwd TEXT NOT NULL, argv TEXT NOT NULL,
        fingerprint TEXT NOT NULL, content TEXT NOT NULL, state TEXT NOT NULL, reported INTEGER NOT NULL DEFAULT 1,
        facts TEXT NOT NULL DEFAULT '{}')""",
    "CREATE INDEX ops_by_fingerprint ON ops (fingerprint)",
    "CREATE INDEX ops_by_agent ON ops (agent)",
    "CREATE INDEX ops_in_doubt ON ops (agent) WHERE state = 'unknown'",
    "CREATE INDEX ops_by_time ON ops (at)",
    """CREATE TABLE steps (
        op INTEGER NOT NULL REFERENCES ops ON DELETE CASCADE, position INTEGER NOT NULL, uuid TEXT NOT NULL,
        subject TEXT NOT NULL, label TEXT NOT NULL, step TEXT NOT NULL, in_flight_until REAL,
        PRIMARY KEY (op, position))""",
    "CREATE INDEX steps_by_uuid ON steps (uuid)",
    "CREATE INDEX steps_by_label ON steps (label COLLATE NOCASE)",
    "CREATE INDEX steps_by_subject ON steps (subject COLLATE NOCASE)",
    "CREATE TABLE plan_items (path TEXT, item TEXT, uuid TEXT NOT NULL, PRIMARY KEY (path, item))",
    """CREATE TABLE copies (
        path TEXT PRIMARY KEY, kind TEXT NOT NULL, uuid TEXT NOT NULL, label TEXT NOT NULL, base TEXT NOT NULL,
        pushed TEXT)""",
    "CREATE TABLE refusals (at REAL NOT NULL, agent TEXT, argv TEXT NOT NULL, reason TEXT NOT NULL)",
    "CREATE TABLE taken_in (last_op INTEGER NOT NULL, modified INTEGER NOT NULL)",
    "INSERT INTO taken_in VALUES (0, 0)",
    f"CREATE INDEX ops_incomplete ON ops (agent, at) WHERE {INCOMPLETE}",
    "CREATE INDEX steps_in_flight ON steps (in_flight_until) WHERE in_flight_until IS NOT NULL",
)
_FROM_FORMAT_1 = (
    # 0.2.0 kept these two tables beside those of 0.1.0.
    "CREATE TABLE IF NOT EXISTS unreported (op)",
    "CREATE TABLE IF NOT EXISTS step_details (op, position, details, in_flight_until)",
    "ALTER TABLE ops ADD COLUMN reported INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE ops ADD COLUMN facts TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE steps ADD COLUMN in_flight_until REAL",
    "UPDATE ops SET reported = 0 WHERE id IN unreported",
    # The two JSON objects are joined as text, so that one damaged row cannot keep the others from being converted.
    """UPDATE steps SET (step, in_flight_until) = (
        SELECT substr(steps.step, 1, length(steps.step) - 1) || ', ' || substr(details, 2), old.in_flight_until
        FROM step_details AS old WHERE (old.op, old.position) = (steps.op, steps.position))
    WHERE (op, position) IN (SELECT op, position FROM step_details)""",
)
_SNAPSHOTS = ("want", "before", "after", "provided")


def version_of(database: sqlite3.Connection) -> int:
    """0 for a file that is still empty."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def make_tables(database: sqlite3.Connection) -> None:
    for statement in _FROM_NOTHING:
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {VERSION}")


def has_more_to_take_in(database: sqlite3.Connection, older: Path) -> bool:
    """Whether there is a journal of format 1 that has changed since it was last read."""
    return (
        older.exists() and (older.stat().st_mtime_ns,) != database.execute("SELECT modified FROM taken_in").fetchone()
    )


def take_in(database: sqlite3.Connection, older: Path) -> None:
    """Copy what is new in a journal of format 1. The caller holds a transaction, so it is all or nothing."""
    (last,), modified = database.execute("SELECT last_op FROM taken_in").fetchone(), older.stat().st_mtime_ns
    with closing(sqlite3.connect(older)) as stored, closing(sqlite3.connect("")) as copy:
        stored.backup(copy)
        if not version_of(copy):  # it was never filled
            return
        for statement in _FROM_FORMAT_1:
            copy.execute(statement)
        highest = op_numbers.highest_in(copy)
        taken = {op for (op,) in database.execute("SELECT id FROM ops WHERE id > ?", (last,))}
        free = count(max(highest, op_numbers.highest_in(database)) + 1)
        numbers = {
            op: next(free) if op in taken else op for (op,) in copy.execute("SELECT id FROM ops WHERE id > ?", (last,))
        }
        for table, rows in (
            ("ops", ((numbers[op], *rest) for op, *rest in copy.execute("SELECT * FROM ops WHERE id > ?", (last,)))),
            ("steps", ((numbers[op], *rest) for op, *rest in copy.execute("SELECT * FROM steps") if op in numbers)),
            *((table, copy.execute(f"SELECT * FROM {table}")) for table in ("plan_items", "copies")),
        ):
            marks = ", ".join("?" for _ in database.execute(f"PRAGMA table_info({table})"))
            database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)
    database.execute("UPDATE taken_in SET last_op = ?, modified = ?", (highest, modified))
    op_numbers.start_above(database, highest + _ROOM_FOR_FORMAT_1)


def encode(step: Step) -> str:
    error = step.error and [step.error.fault.name, step.error.message]
    stored = step._asdict() | {"error": error, "edit": step.edit is not None}
    del stored["already"]  # only the first receipt shows it
    return json.dumps(stored)


def decode(text: str) -> Step:
    # Not strict: in another key's journal, the control characters that stand for that key are still in the text.
    stored: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in json.loads(text, strict=False).items()
        if name in Step._fields
    }
    for part in _SNAPSHOTS:
        stored[part] = stored[part] and {name: FieldValue(*value) for name, value in stored[part].items()}
    if stored["error"]:
        fault, message = stored["error"]
        stored["error"] = LqlError(Fault.__members__.get(fault, Fault.REFUSED), message)  # a release may rename one
    is_edit = stored.pop("edit", False)
    stored["action"], stored["state"] = Action(stored["action"]), State(stored["state"])
    step = Step(**stored)
    return step._replace(edit=partial(_redo, step)) if is_edit else step


def _redo(step: Step, text: str) -> str:
    """A function cannot be stored, so a recorded edit is made again from the lines that it changed."""
    return step.text_change().redo(text)
