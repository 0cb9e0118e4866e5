"""A write's text is on disk from the moment it is read."""

import signal
import subprocess
from pathlib import Path

import pytest

from tests.harness import finish
from tests.writes.scenes import wait_until

PLAN = '[{"title": "A", "team": "PROD", "labels": ["bakend"]}]'


def drafts(lql):
    return sorted(path.read_text() for path in lql.home.rglob("drafts/*"))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_first_read_loses_no_text(lql, server, ending):
    server.fault("hang_before")
    (lql.cwd / "piped").write_text("From the pipe")
    with (lql.cwd / "piped").open() as piped:
        running = lql.start("update PROD-42 -d - --comment Inline", stdin=piped, stderr=subprocess.STDOUT)
    wait_until(lambda: server.stats["hanging"])
    running.send_signal(ending)
    said = finish(running).out
    assert drafts(lql) == ["From the pipe", "Inline"]
    assert said.count("draft: ") == (2 if ending == signal.SIGINT else 0)


def test_a_run_that_ends_by_itself_leaves_only_the_draft_that_it_names(lql):
    lql("comment PROD-42 -", input="Sent").ok()
    lql("comment PROD-9999 -", input="Refused")
    assert drafts(lql) == ["Refused"]


@pytest.mark.parametrize("line", ["apply -", "apply - --no-such-flag"])
def test_a_refused_plan_from_a_pipe_names_its_draft(lql, line):
    assert Path(lql.json(line, input=PLAN).error["draft"]).read_text() == PLAN
