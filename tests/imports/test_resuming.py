"""What a later or resumed import does to the issues of an earlier one, and how it is undone."""

import time
from itertools import count

import pytest

from tests.harness import Cli
from tests.imports.files import blocks, imported, run

HEAD = "Summary,Issue key,Issue id,Status,Parent,Inward issue link (Blocks),Outward issue link (Duplicate),Labels\n"
COPY, ORIGINAL = "Copy,J-2,402,Canceled,,,J-1,dusty\n", "Sand,J-1,401,To Do,,,,\n"
CHILD = "Step,J-3,403,To Do,401,J-1,,\n"


@pytest.fixture
def elsewhere(server, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return Cli(tmp_path / "elsewhere", server.url)


def kill_while_it_writes(lql, server, text, *more):
    (lql.cwd / "a.csv").write_text(text)
    server.forget()
    server.fault("hang_after", match="mutation", seconds=20)
    running = lql.start("import", "a.csv", "--team", "PROD", *more)
    while not server.stats["hanging"] and running.poll() is None:
        time.sleep(0.05)
    running.kill()
    running.communicate()
    server.forget()


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_earlier_issue_that_becomes_a_duplicate_is_shown_and_undone(lql, server, is_killed):
    copy = imported(lql, server, "a.csv", HEAD + COPY)["J-2"]["identifier"]
    if is_killed:
        kill_while_it_writes(lql, server, HEAD + COPY + ORIGINAL)
    done = run(lql, "a.csv", HEAD + COPY + ORIGINAL).ok()
    assert server.issue(copy)["state"] == "Duplicate"
    assert is_killed or "Duplicate" in str(done.data[0]["changes"])
    lql("undo", 2).ok()
    assert (server.issue(copy)["state"], server.titled("Sand")) == ("Canceled", [])


def test_a_duplicate_that_another_machine_has_made_meanwhile_is_as_wanted(lql, server, elsewhere):
    server.fault("rate_limit", match="issueCreate", seconds=3000)
    assert run(lql, "a.csv", HEAD + ORIGINAL + COPY).code != 0
    server.forget()
    run(elsewhere, "a.csv", HEAD + ORIGINAL + COPY).ok()
    lql("retry", 1).ok()


@pytest.mark.parametrize("first", [ORIGINAL + COPY, ORIGINAL])
def test_an_import_that_was_killed_and_run_again_is_one_op(lql, server, first):
    text = HEAD + first + "".join(f"Job {n},K-{n},{n},To Do,401,K-{n - 1},,dusty\n" for n in range(1, 61))
    kill_while_it_writes(lql, server, text, "--create-labels")
    assert (len(server.titled("Job 1")), server.titled("Job 60")) == (1, [])
    run(lql, "a.csv", text, "--create-labels").ok()
    assert [row["op"] for row in lql.json("log").data] == [1]
    lql("undo", 1).ok()
    assert server.titled("Job 1") == server.titled("Job 60") == []
    assert "deleted in Linear" not in run(lql, "a.csv", text, "--create-labels").ok().err


def test_an_issue_in_the_trash_does_not_hold_a_label(lql, server):
    run(lql, "a.csv", HEAD + COPY, "--create-labels").ok()
    run(lql, "b.csv", "Task,Labels\nSweep,dusty\n").ok()
    assert "is now used by" in lql("undo", 1).err
    lql("undo", 2).ok()
    lql("undo", 1).ok()


@pytest.mark.parametrize("same_machine", [True, False])
def test_the_whole_file_links_what_its_pages_could_not(lql, server, elsewhere, same_machine):
    for page in (CHILD, ORIGINAL):
        run(lql, "a.csv", HEAD + page).ok()
    made = imported(lql if same_machine else elsewhere, server, "a.csv", HEAD + CHILD + ORIGINAL)
    assert (made["J-3"]["parent"], blocks(made["J-1"])) == (made["J-1"]["identifier"], {made["J-3"]["identifier"]})


def test_another_machine_leaves_a_parent_or_blocker_that_was_removed(lql, server, elsewhere):
    head = HEAD.replace("Labels", "Created")
    child, original = (row.replace("\n", "03/Feb/25 1:05 PM\n") for row in (CHILD, ORIGINAL))
    run(lql, "a.csv", head + child).ok()
    sand, step = (row["id"] for row in run(lql, "a.csv", head + original + child).data)
    lql("unlink", sand, "blocks", step).ok()
    lql("update", step, "--parent", "none").ok()
    before = server.records()
    assert {*run(elsewhere, "a.csv", head + original + child).data[1]["differs"]} == {"parent", "blocked_by"}
    assert server.records() == before


JOBS = "Summary,Issue key,Issue id,Created\n" + "".join(f"Job {n},K-{n},{n},03/Feb/25 1:05 PM\n" for n in range(1, 61))


@pytest.mark.parametrize("same_machine", [True, False])
def test_an_interrupted_import_is_finished_after_an_undo_elsewhere(lql, server, elsewhere, same_machine):
    run(elsewhere, "a.csv", JOBS).ok()
    elsewhere("undo", 1).ok()
    kill_while_it_writes(lql, server, JOBS)
    (lql.cwd / "third").mkdir()
    machine = lql if same_machine else Cli(lql.cwd / "third", server.url)
    assert "deleted in Linear" not in run(machine, "a.csv", JOBS).ok().err
    assert len(server.titled("Job 60")) == 1
    lql("delete", server.titled("Job 1")[0]["identifier"], "--yes").ok()
    assert run(elsewhere, "a.csv", JOBS).data[0]["deleted_in_linear"]


def test_another_machine_finishes_the_comments_of_the_last_issue(lql, server, elsewhere):
    text = f"Summary,Issue key,Issue id{',Comment' * 70}\nSand,J-1,1" + "".join(f",Remark {n}" for n in range(70))
    kill_while_it_writes(lql, server, text)
    assert "deleted in Linear" not in run(elsewhere, "a.csv", text).ok().err
    assert sum("Remark" in str(fields.get("body")) for _, fields in server.records().values()) == 70


@pytest.mark.parametrize("overtaken_at", range(1, 9))
def test_the_slower_of_two_machines_does_not_doubt_the_files_own_issues(lql, server, elsewhere, overtaken_at):
    send, requests = server.transport(lql.clock), count(1)

    def transport(*request):
        if next(requests) == overtaken_at:
            run(elsewhere, "a.csv", HEAD + ORIGINAL + CHILD).ok()
        return send(*request)

    lql.transport = transport
    run(lql, "a.csv", HEAD + ORIGINAL + CHILD).ok()
    assert len(server.titled("Sand")) == len(server.titled("Step")) == 1
