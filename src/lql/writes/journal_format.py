"""The journal on disk: its tables, and a step as JSON."""

import json
import sqlite3
from functools import partial

from lql.errors import Fault, LqlError
from lql.model.fields import FieldValue
from lql.writes.steps import Action, State, Step

_VERSION_1 = (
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
_ADDITIONS = (
    "CREATE INDEX ops_not_done ON ops (agent, at) WHERE state != 'done'",
    "CREATE TABLE unreported (op INTEGER PRIMARY KEY REFERENCES ops ON DELETE CASCADE)",
    """CREATE TABLE step_details (
        op INTEGER NOT NULL, position INTEGER NOT NULL, details TEXT NOT NULL, in_flight_until REAL,
        PRIMARY KEY (op, position), FOREIGN KEY (op, position) REFERENCES steps ON DELETE CASCADE)""",
    "CREATE INDEX steps_in_flight ON step_details (in_flight_until) WHERE in_flight_until IS NOT NULL",
)
"""What lql 0.1.0 does not know of. It is in tables of its own, so that both can use one journal."""
VERSION = 1
"""Raised only for a change that an older lql could not work with."""
_DETAILS = ("edit", "unanswered", "is_cascade", "selected_by", "allowed_dependents")


def missing_statements(database: sqlite3.Connection) -> tuple[str, ...]:
    """What must still be run to bring the file up to date."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    return (*(() if "ops" in tables else _VERSION_1), *(() if "step_details" in tables else _ADDITIONS))


def encode(step: Step) -> tuple[str, str]:
    """Return the step's JSON for the table `steps`, and that for `step_details`."""
    error = step.error and [step.error.fault.name, step.error.message]
    stored = step._asdict() | {"error": error, "edit": step.edit is not None}
    del stored["already"]  # only the first receipt shows it
    details = {name: stored.pop(name) for name in _DETAILS}
    return json.dumps(stored), json.dumps(details)


def decode(text: str, details: str | None) -> Step:
    stored = json.loads(text) | json.loads(details or "{}")
    for part in ("want", "before", "after", "provided"):
        stored[part] = stored[part] and {name: FieldValue(*value) for name, value in stored[part].items()}
    if stored["error"]:
        fault, message = stored["error"]
        stored["error"] = LqlError(Fault.__members__.get(fault, Fault.REFUSED), message)  # a release may rename one
    is_edit = stored.pop("edit", False)
    stored |= {
        "action": Action(stored["action"]),
        "state": State(stored["state"]),
        "unanswered": tuple(stored.get("unanswered", ())),
        "selected_by": tuple(stored.get("selected_by", ())),
    }
    step = Step(**stored)
    return step._replace(edit=partial(_redo, step)) if is_edit else step


def _redo(step: Step, text: str) -> str:
    """A function cannot be stored, so a recorded edit is made again from the lines that it changed."""
    return step.text_change().redo(text)
