"""Law 7 for `retry`: it acts only on what its caller could have seen, and does all that its line would have done."""

import json
import shutil
import subprocess

import pytest

from tests.laws.cases import line_for, snapshot
from tests.laws.test_late_is_as_fresh import RESUMABLE, each
from tests.writes.scenes import pulled, unplanned, unsent

NOT_JOURNALLED = {"already", "removed_from"}
"""Only the planner knows these."""


def git(lql, *words):
    line = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *map(str, words)]
    return subprocess.run(line, cwd=lql.cwd, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repository(lql):
    git(lql, "init", "-b", "main")
    git(lql, "commit", "--allow-empty", "-m", "Start")


def assert_refused(lql, server, op, code=6):
    before = snapshot(server)
    assert (lql("retry", op).code, snapshot(server)) == (code, before)


@pytest.mark.parametrize(
    ("first", "line", "meanwhile"),
    [
        ("comment PROD-43 wrong", "comment delete PROD-43 mine", ["comment PROD-43 right"]),
        ("comment PROD-43 wrong", "comment edit PROD-43 mine Mended", ["comment PROD-43 right"]),
        (None, "comment reply PROD-42 last Agreed", ["comment PROD-42 Drop"]),
        (None, "comment PROD-42 Agreed --reply-to last", ["comment PROD-42 Drop"]),
        (None, "comment resolve PROD-42 last", ["comment PROD-42 Drop"]),
        ("claim PROD-43 --agent a", "claim PROD-43 --agent b --take-over", ["claim PROD-43 --agent c --take-over"]),
        (None, "release PROD-43 --agent a", ["claim PROD-43 --agent a"]),
        (None, "relate PROD-43 blocks ENG-7", ["relate ENG-7 blocks PROD-43"]),
        (None, "delete PROD-43", ["delete PROD-43 --agent b", "restore PROD-43 --agent b"]),
        (None, "cancel --where 'title ~ Zebra'", ["create Zebra --team PROD"]),
    ],
)
def test_a_write_that_never_read_leaves_what_is_newer_alone(lql, server, first, line, meanwhile):
    if first:
        lql(first).ok()
    op = unplanned(lql, server, line)["op"]
    for other in meanwhile:
        lql(other).ok()
    assert_refused(lql, server, op)
    lql(line).ok()


@pytest.mark.parametrize("command", ["apply", "push"])
def test_a_retry_is_for_the_file_as_it_was(lql, server, command):
    path = pulled(lql, "PROD-42") if command == "push" else lql.cwd / "plan.json"
    path.write_text('[{"title": "One", "team": "PROD"}]')
    op = unplanned(lql, server, command, str(path))["op"]
    path.write_text('[{"title": "Another", "team": "PROD"}]')
    assert_refused(lql, server, op)
    lql("retry", unplanned(lql, server, command, str(path))["op"]).ok()


@each(RESUMABLE)
def test_a_retry_gives_the_receipt_of_its_line(lql, server, command):
    def shape(data):
        return [shape(row) for row in data] if isinstance(data, list) else set(data) - NOT_JOURNALLED

    line = line_for(command, lql, server)
    retried = lql.json("retry", unsent(lql, server, *line)["op"]).data
    server.reset(latency_ms=0)
    shutil.rmtree(lql.home / ".local/state/lql")
    assert shape(retried) == shape(lql.json(*line_for(command, lql, server)).data)


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize("line", ["claim PROD-43", "start PROD-43", "next --claim --where 'id = PROD-43'"])
def test_a_retry_moves_to_the_branch(lql, server, line):
    lql("retry", unsent(lql, server, f"{line} --branch --agent a")["op"]).ok()
    assert "prod-43" in git(lql, "branch", "--show-current")


def test_a_retry_says_what_it_unblocked(lql, server):
    lql("relate ENG-7 blocks PROD-43").ok()
    assert "PROD-43" in lql.json("retry", unsent(lql, server, "close ENG-7")["op"]).data["unblocked"]


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize("policy_is_in", ["repository", "worktree", None])
def test_removing_a_worktree_lifts_no_bound(lql, server, policy_is_in):
    folders = {"repository": lql.cwd, "worktree": lql.home / "linked"}
    git(lql, "worktree", "add", folders["worktree"])
    lql.cwd = folders["worktree"]
    if policy_is_in == "worktree":
        (lql.cwd / ".lql.toml").write_text('[policy]\nteams = ["ENG"]')
    op = unplanned(lql, server, "close PROD-43")["op"]
    if policy_is_in == "repository":
        (folders["repository"] / ".lql.toml").write_text("[policy]\nread_only = true")
    lql.cwd = folders["repository"]
    git(lql, "worktree", "remove", "--force", folders["worktree"])
    lql.cwd = lql.home / "elsewhere"
    lql.cwd.mkdir()
    assert (lql("retry", op).code, server.stats["mutations"]) == ((8, 0) if policy_is_in else (0, 1))


def test_a_claim_is_not_told_to_undo(lql, server, teammate):
    server.fault("rate_limit", match="issueUpdate", seconds=900)
    op = lql.json("claim PROD-43 --agent a").error["op"]
    server.forget()
    teammate("cancel PROD-43").ok()
    hint = lql.json("retry", op).error["hint"]
    assert "Part of the write stands" in hint
    assert "undo" not in hint


def test_a_plan_whose_file_is_gone_is_still_finished(lql, server):
    (lql.cwd / "plan.json").write_text(json.dumps([{"title": "One", "team": "PROD"}]))
    op = unsent(lql, server, "apply plan.json")["op"]
    (lql.cwd / "plan.json").unlink()
    lql("retry", op).ok()
    assert len(server.titled("One")) == 1


@pytest.mark.usefixtures("repository")
def test_moving_a_repository_lifts_no_bound_of_its_worktree(lql, server):
    linked = lql.home / "linked"
    git(lql, "worktree", "add", linked)
    (lql.cwd / ".lql.toml").write_text("[policy]\nread_only = true")
    lql.cwd.rename(lql.cwd.with_name("moved"))
    lql.cwd = linked
    assert (lql("close PROD-43").code, lql("view PROD-43").code, server.stats["mutations"]) == (3, 0, 0)
    (linked / ".lql.toml").write_text('team = "PROD"  # no [policy] yet')
    assert lql("close PROD-43").code == 3
    (linked / ".lql.toml").write_text("[policy]")
    lql("close PROD-43").ok()
