"""Record the journal that a release really writes, as a fixture. Run it once for each release, from the root:

    python -m tests.writes.released.record PATH/TO/THAT/RELEASES/lql

It leaves VERSION.sql, the journal, and VERSION.json, the mutations that bring a seeded sandbox to where the release
left it. Neither ever changes afterwards.
"""

import json
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.harness import KEY, Cli, Workspace
from tests.writes.scenes import journal_file

HERE = Path(__file__).parent
FOLDER = "/home/alice"
"""Stands in the journal for the folder in which it was recorded."""
PLAN = '[{"ref": "a", "title": "Planned once", "team": "PROD"}]'

_NEVER_SENT = [{"kind": "rate_limit", "match": "mutation", "seconds": 900}]
_NEVER_PLANNED = [{"kind": "rate_limit", "seconds": 900, "times": -1}]
_UNHEARD = [
    {"kind": "drop_after", "match": "mutation"},
    {"kind": "rate_limit", "match": "query", "seconds": 900, "skip": 1},
]
_LINES = [
    ("update PROD-42 --label Feature --remove-label Bug", []),
    ("comment PROD-43 Deployed", _NEVER_SENT),
    ("update PROD-43 --estimate 5", _NEVER_PLANNED),
    ("update ENG-7 --append 'Said once'", _NEVER_SENT),
    ("apply plan.json", []),
    ("pull ENG-4", []),
    (f"update ENG-8 --title 'Leaked {KEY}'", []),
    ("update PROD-41 --append 'Heard late'", _UNHEARD),
]
_LINES_SINCE_0_2 = [
    ("claim PROD-45", []),
    ("update --where 'id = PROD-40 and priority != urgent' --due 2030-01-01", _NEVER_SENT),
    ("comment PROD-39 'Never reported' 1< plan.json", []),  # its stdout cannot be written
]


def record(program):
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout.split()[-1]
    server, mutations = Workspace(), []
    with tempfile.TemporaryDirectory() as folder:
        lql = Cli(Path(folder), server.url)
        (lql.cwd / "plan.json").write_text(PLAN)
        for line, faults in _LINES + _LINES_SINCE_0_2 * (version != "0.1.0"):
            server.forget()
            for fault in faults:
                server.fault(**fault)
            env = lql.env | {"LQL_AGENT": "worker"}
            subprocess.run(f"{shlex.quote(program)} {line}", shell=True, cwd=lql.cwd, env=env, stdin=subprocess.DEVNULL)
            if server.stats["mutations"]:
                mutations += [each for each in server.stats["operations"] if each["query"].startswith("mutation")]
        with closing(sqlite3.connect(journal_file(lql))) as journal:
            (format_,) = journal.execute("PRAGMA user_version").fetchone()
            script = "\n".join([f"PRAGMA user_version = {format_};", *journal.iterdump(), ""])
    (HERE / f"{version}.sql").write_text(script.replace(folder, FOLDER))
    (HERE / f"{version}.json").write_text("[\n" + ",\n".join(map(json.dumps, mutations)) + "\n]\n")


if __name__ == "__main__":
    record(sys.argv[1])
