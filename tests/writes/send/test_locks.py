"""Processes of one machine take turns at an object."""

import errno
import signal

import pytest

from tests.harness import KEY, finish
from tests.writes.scenes import REPORT, before_request, wait_until

IMPATIENT = {"LQL_TIMEOUT": "0.05"}


def hang_while_writing(lql, server, forks, *words):
    server.fault("hang_before", match="mutation")
    forks.start(lql, *words)
    wait_until(lambda: server.stats["hanging"])


def test_sixteen_parallel_appends_all_survive_however_the_issue_is_named(lql, server):
    lql("update PROD-42 --team ENG").ok()
    issue = server.issue("PROD-42")
    names = [issue["identifier"], issue["identifier"].lower(), issue["id"], "PROD-42"]
    server.reset(data=False, latency_ms=10)
    agents = [{"LQL_AGENT": f"agent{n}", "LINEAR_API_KEY": f"lin_api_0123456789_{n % 3}"} for n in range(16)]
    running = [lql.start("update", names[n % 4], "--append", f"Finding {n}.", env=agents[n]) for n in range(16)]
    assert [finish(process).code for process in running] == [0] * 16
    added = server.issue("PROD-42")["description"].removeprefix(issue["description"])
    assert sorted(added.strip().split("\n\n")) == sorted(f"Finding {n}." for n in range(16))


def test_batches_in_opposite_orders_both_finish_and_one_claim_wins(lql, server):
    server.reset(data=False, latency_ms=20)
    issues = ["PROD-14", "PROD-26", "PROD-36", "PROD-43"]
    claims = [
        lql.start("update", *order, "--assignee", user, "--expect", "assignee=none")
        for order, user in ((issues, "bob"), (issues[::-1], "alice"))
    ]
    runs = [finish(process) for process in claims]
    assert sorted(run.code for run in runs) == [0, 6]
    assert {run.error["subtype"] for run in runs if run.code} == {"expectation_failed"}
    assert len({server.issue(each)["assignee"] for each in issues}) == 1


@pytest.mark.parametrize("key", [{}, {"LINEAR_API_KEY": "lin_api_of_another_agent"}], ids=["same key", "another key"])
def test_the_wait_is_bounded_and_a_crash_releases_the_lock(lql, server, forks, key):
    hang_while_writing(lql, server, forks, "update", "PROD-42", "PROD-43", "--priority", "1")
    try:
        requests = server.stats["requests"]
        run = lql.json("update", "PROD-43", "--append", REPORT, env=IMPATIENT | key)
        assert (run.code, run.error["subtype"], run.error["retryable"]) == (6, "locked", True)
        assert server.stats["requests"] == requests
        lql("update PROD-44 --priority 1", env=key).ok()
        lql("view PROD-43", env=key).ok()
    finally:
        assert forks.kill() == -signal.SIGKILL
    lql("retry", run.error["op"], env=key).ok()
    assert server.issue("PROD-43")["description"].count(REPORT) == 1


def test_a_line_that_is_still_running_is_not_run_beside_itself(lql, server, forks):
    hang_while_writing(lql, server, forks, "comment", "PROD-43", "Deployed")
    try:
        error = lql.json("comment PROD-43 Deployed", env=IMPATIENT).error
    finally:
        forks.kill()
    assert "the same command" in error["message"]
    lql.follow(error["hint"]).ok()
    assert server.issue("PROD-43")["bodies"] == ["Deployed"]


def test_a_folder_that_cannot_hold_locks_stops_the_write(lql, server, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.lockf", refuse)
    assert (lql("update PROD-43 --priority 1").error["subtype"], server.stats["mutations"]) == ("bad_state", 0)


@pytest.mark.parametrize(
    ("line", "requests"),
    [
        ("comment resolve PROD-42 last", 3),
        ("epic update 'Enterprise readiness' --target-date 2031-06-30", 3),
        ("cycle update next --team ENG --name Hardening", 3),
        ("inbox read ENG-7", 2),
    ],
)
def test_an_object_that_only_the_plan_names_is_read_once_if_nobody_wrote_meanwhile(lql, server, line, requests):
    lql(line).ok()
    assert server.stats["requests"] == requests


@pytest.mark.parametrize("key", [KEY, "lin_api_0123456789_other"], ids=["same key", "another key"])
def test_a_write_between_the_read_and_the_lock_is_not_lost(lql, server, key):
    def overtake():
        lql("update PROD-43 --append First.", env={"LINEAR_API_KEY": key, "LQL_AGENT": "other"}).ok()

    before_request(lql, server, 1, overtake, after=True)
    lql("update", server.issue("PROD-43")["id"], "--append", "Second.").ok()
    assert server.issue("PROD-43")["description"].endswith("First.\n\nSecond.")
