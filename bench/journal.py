"""What the journal and the locks add to a write, with an empty journal and a full one.

python -m bench.journal [ENTRIES]

Each sample is a fresh interpreter that does all that a write does for them: import SQLite, make the folders, take the
locks, open the journal, look for an earlier run, and record an update before and after. Nothing is sent.
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from lql.writes.journal import KEEP_DAYS
from lql.writes.journal_format import FILE_NAME

_SAMPLE = """
import os, sys, time
from pathlib import Path
import lql.app, lql.linear.client, lql.linear.transport  # loaded with or without a journal
from lql.model.clock import Clock
from lql.model.fields import FieldValue
from lql.writes.steps import Action, State, Step, new_uuid

fields = {name: FieldValue(new_uuid(), name) for name in "id title team state priority assignee project cycle".split()}
fields["description"] = FieldValue(*["A paragraph of the description. " * 30] * 2)
step = Step("PROD-42", "issue", Action.UPDATE, new_uuid(), "PROD-42", {"state": fields["state"]}, fields)

started = time.perf_counter()
from lql.settings.state import StateFolder, digest
from lql.writes.journal import Intent, Journal
from lql.writes.send.locks import Locks

clock, state = Clock(), Path(sys.argv[1])
folder = StateFolder(state, state / "temporary", print).journal_folder("endpoint", "key")
intent = Intent("bench", "/", ["update", "PROD-42", "--state", "Done"], digest(step.uuid))
with Locks(folder.parent / "locks", clock, 1).holding(["issue:prod-42", intent.fingerprint]):
    journal = Journal(folder, "key", clock, timeout=1)
    journal.in_flight()
    journal.latest(intent.fingerprint)
    journal.incomplete(intent.agent, since=clock.time() - 3600)
    op = journal.record_sending(intent, {0: step._replace(state=State.UNKNOWN)}, None)
    journal.record(intent, [step._replace(state=State.DONE, after=fields)], op)
    journal.mark_reported(op)
print((time.perf_counter() - started) * 1000, flush=True)
os._exit(0)
"""
_EXPIRED = 0.02
"""This share of the entries is due for pruning, so that every sample pays for that too."""


class Cost(NamedTuple):
    entries: int
    median_ms: float
    p90_ms: float


def measure(entries: int = 100_000, samples: int = 30) -> list[Cost]:
    """The cost with next to nothing in the journal, and then with `entries` writes in it."""
    with tempfile.TemporaryDirectory() as state:
        _sample(state)  # makes the journal
        empty = _cost(state, 0, samples)
        fill(next(Path(state).rglob(FILE_NAME)), entries, _EXPIRED)
        return [empty, _cost(state, entries, samples)]


def _sample(state: str) -> float:
    return float(subprocess.run([sys.executable, "-c", _SAMPLE, state], capture_output=True, check=True).stdout)


def _cost(state: str, entries: int, samples: int) -> Cost:
    times = [_sample(state) for _ in range(samples)]
    return Cost(entries, round(statistics.median(times), 1), round(statistics.quantiles(times, n=10)[-1], 1))


def fill(path: Path, entries: int, expired: float = 0) -> None:
    """Copies of the first write, each with its own object and fingerprint, spread over the time that is kept."""
    gap = KEEP_DAYS * 86400 / (1 - expired) / entries
    with closing(sqlite3.connect(path)) as db, db:
        (last,) = db.execute("SELECT max(id) FROM ops").fetchone()
        db.execute(
            """WITH RECURSIVE ages(age) AS (SELECT ? UNION ALL SELECT age - 1 FROM ages WHERE age > 1)
            INSERT INTO ops SELECT NULL, ? - age * ?, agent, cwd, argv, hex(randomblob(12)), content, state,
            reported, facts FROM ages, ops WHERE id = 1""",
            (entries, time.time(), gap),
        )
        db.execute(
            """INSERT INTO steps SELECT id, position, hex(randomblob(18)), subject, label, step, NULL
            FROM ops, steps WHERE id > ? AND op = 1""",
            (last,),
        )


if __name__ == "__main__":
    for cost in measure(*map(int, sys.argv[1:2])):
        print(f"{cost.entries:>7,} entries: median {cost.median_ms} ms, 90th percentile {cost.p90_ms} ms")
