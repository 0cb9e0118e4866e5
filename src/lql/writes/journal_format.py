"""The journal on disk: its tables in each version, and a step as JSON."""

import json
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
_VERSION_2 = (
    "ALTER TABLE ops ADD COLUMN reported INTEGER NOT NULL DEFAULT 1",
    "UPDATE ops SET reported = 0 WHERE state IN ('unknown', 'unsent')",
    "CREATE INDEX ops_incomplete ON ops (agent, at) WHERE state != 'done' OR NOT reported",
    "ALTER TABLE steps ADD COLUMN in_flight_until REAL",
    "CREATE INDEX steps_in_flight ON steps (in_flight_until) WHERE in_flight_until IS NOT NULL",
)
MIGRATIONS = (_VERSION_1, _VERSION_2)
"""The statements at index N take a journal from version N to the next. An empty file is at version 0."""
VERSION = len(MIGRATIONS)


def encode(step: Step) -> str:
    error = step.error and [step.error.fault.name, step.error.message]
    return json.dumps(step._asdict() | {"error": error, "edit": step.edit is not None})


def decode(text: str) -> Step:
    stored = json.loads(text)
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
    }
    step = Step(**stored)
    return step._replace(edit=partial(_redo, step)) if is_edit else step


def _redo(step: Step, text: str) -> str:
    """A function cannot be stored, so a recorded edit is made again from the lines that it changed."""
    return step.text_change().redo(text)
