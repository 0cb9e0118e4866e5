"""The journal's format, and the journals that releases have really written (see released/record.py)."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from lql.writes.journal import Intent, Journal
from lql.writes.journal_format import FORMAT_1_NAME, VERSION
from tests.harness import KEY, finish
from tests.writes.released import record
from tests.writes.scenes import journal_file, unheard, written

every_release = pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])


def older(lql):
    return journal_file(lql).parents[1] / FORMAT_1_NAME


def sql(lql, statement, file=journal_file):
    with closing(sqlite3.connect(file(lql), isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def opened(lql):
    return closing(Journal(journal_file(lql).parents[1], KEY, lql.clock, timeout=20))


def as_left_by(release, lql, server):
    """Put the journal, the workspace and the clock where that release left them."""
    lql.env["LQL_AGENT"] = "worker"
    lql("log").ok()
    journal_file(lql).write_bytes(b"")
    with closing(sqlite3.connect(older(lql))) as db:
        db.executescript((record.HERE / f"{release}.sql").read_text().replace(record.FOLDER, str(lql.home.parent)))
    for sent in json.loads((record.HERE / f"{release}.json").read_text()):
        server.gql(sent["query"], **sent["variables"])
    lql.clock.skipped = sql(lql, "SELECT max(at) FROM ops", older)[0][0] + 1 - time.time()


def test_what_an_older_copy_writes_later_is_taken_in_under_its_own_number(lql, server):
    as_left_by("0.2.0", lql, server)
    content, own = older(lql).read_bytes(), written(lql, "comment PROD-1 Newer")
    assert older(lql).read_bytes() == content
    sql(lql, "INSERT INTO ops SELECT 11, at, agent, cwd, argv, 'later', content, state FROM ops WHERE id = 1", older)
    sql(lql, "INSERT INTO steps SELECT 11, position, uuid, subject, label, step FROM steps WHERE op = 1", older)
    assert [row["op"] for row in lql.json("log").data] == [own, *range(11, 0, -1)]
    assert lql.json("log 11").data["changes"] == lql.json("log 1").data["changes"]


@every_release
def test_a_releases_writes_can_be_listed_verified_retried_and_undone(lql, server, release):
    as_left_by(release, lql, server)
    states = [row["state"] for row in lql.json("log").data]
    assert states[::-1][:7] == ["done", "unsent", "unsent", "unsent", "done", "done", "unknown"]
    for line in ("verify 1", "verify 6", "retry 2", "retry 3", "retry 4", "retry 7", "undo 1", "undo 6"):
        lql(line).ok()
    assert [server.issue("PROD-43")[name] for name in ("bodies", "estimate")] == [["Deployed"], 5]
    assert server.issue("ENG-7")["description"].count("Said once") == 1
    assert server.issue("PROD-41")["description"].count("Heard late") == 1
    assert server.issue("PROD-42")["labels"] == {"backend", "Bug"}
    assert KEY not in server.issue("ENG-8")["title"]


@every_release
def test_a_releases_plan_working_copy_and_interrupted_line_carry_on(lql, server, release):
    as_left_by(release, lql, server)
    (lql.cwd / "plan.json").write_text(record.PLAN)
    copy = Path(lql("scratch").ok().out.strip()) / "ENG-4.md"
    copy.write_text("Pushed later")
    for line in ("apply plan.json", f"push {copy}", "update PROD-41 --append 'Heard late'"):
        lql(line).ok()
    assert (len(server.titled("Planned once")), server.issue("ENG-4")["description"]) == (1, "Pushed later")
    assert server.issue("PROD-41")["description"].count("Heard late") == 1


def test_what_0_2_0_kept_in_side_tables_still_counts(lql, server):
    as_left_by("0.2.0", lql, server)
    with opened(lql) as journal:
        assert [op.id for op in journal.in_flight()] == [7]
    lql("comment PROD-39 'Never reported'").ok()
    assert server.issue("PROD-39")["bodies"].count("Never reported") == 1
    server.set("PROD-40", priority=1)
    assert "no longer matches" in lql("retry 9").error["message"]
    server.set("ENG-7", description="Rewritten")
    lql("retry 4").ok()
    assert server.issue("ENG-7")["description"] == "Rewritten\n\nSaid once"
    assert "lql release PROD-45" in lql("undo 8").error["hint"]


def test_a_write_of_0_1_0_counts_as_reported(lql, server):
    as_left_by("0.1.0", lql, server)
    with opened(lql) as journal:
        assert [op.id for op in journal.incomplete("worker", since=0)] == [7, 4, 3, 2]


@every_release
def test_runs_that_open_an_old_journal_at_once_convert_it_once(lql, server, release):
    as_left_by(release, lql, server)
    ((count,),) = sql(lql, "SELECT count(*) FROM ops", older)

    def write(number):
        with opened(lql) as journal:
            return journal.record(Intent(None, "/", ["teams"], str(number)), [])

    with ThreadPoolExecutor(8) as pool, closing(sqlite3.connect(journal_file(lql))) as gate:
        gate.execute("BEGIN IMMEDIATE")  # so that each sees the old format before any can convert it
        ops = pool.map(write, range(8))
        time.sleep(0.2)
        gate.rollback()
        assert sorted(ops) == list(range(count + 1001, count + 1009))
    assert sql(lql, "SELECT count(*) FROM ops") == [(count + 8,)]


@pytest.mark.slow
def test_processes_that_open_an_old_journal_at_once_each_get_an_op(lql, server):
    as_left_by("0.2.0", lql, server)
    running = [lql.start("comment", "PROD-1", f"Finding {number}") for number in range(6)]
    assert sorted(finish(process).toon["op"] for process in running) == list(range(1011, 1017))


def test_a_conversion_that_fails_near_its_end_takes_nothing_in_and_can_be_tried_again(lql, server):
    as_left_by("0.2.0", lql, server)
    sql(lql, "ALTER TABLE copies RENAME TO elsewhere", older)
    assert (lql("log").error["subtype"], sql(lql, "SELECT count(*) FROM ops")) == ("bad_state", [(0,)])
    sql(lql, "ALTER TABLE elsewhere RENAME TO copies", older)
    assert len(lql.json("log").data) == 10


def test_a_damaged_row_does_not_keep_the_others_from_being_converted(lql, server):
    as_left_by("0.2.0", lql, server)
    sql(lql, "UPDATE steps SET step = '{' WHERE op = 6", older)
    assert (lql("log 6").error["subtype"], lql("verify 1").code) == ("bad_state", 0)


def test_a_newer_journal_keeps_even_its_mode(lql):
    lql("log").ok()
    sql(lql, f"PRAGMA user_version = {VERSION + 1}")
    sql(lql, "PRAGMA journal_mode = WAL")
    error = lql("log").error
    assert (error["subtype"], error["hint"], sql(lql, "PRAGMA journal_mode")) == (
        "bad_state",
        "lql upgrade",
        [("wal",)],
    )


def test_a_fact_on_an_op_outlasts_its_steps_and_an_unknown_one_on_a_step_is_passed_over(lql, server):
    op = unheard(lql, server, "update PROD-43 --priority 1")["op"]
    with opened(lql) as journal:
        journal.add_facts(op, workspace="acme", receipt={"title": KEY})
        journal.add_facts(op, workspace="other")
    sql(lql, """UPDATE steps SET step = '{"later": [1], ' || substr(step, 2)""")
    assert written(lql, "retry", op) == op
    with opened(lql) as journal:
        assert journal.get(op).facts == {"workspace": "other", "receipt": {"title": KEY}}
    assert KEY.encode() not in journal_file(lql).read_bytes()


def test_a_write_in_doubt_is_seen_under_another_key_though_its_text_holds_its_own(lql, server):
    server.set("PROD-43", title=KEY)
    unheard(lql, server, "update", "PROD-43", "--title", "Safe")
    beside = journal_file(lql).parents[1].with_name("another key")
    beside.mkdir()
    with closing(Journal(beside, "lin_api_another_key", lql.clock, timeout=20)) as journal:
        assert [step.label for step in journal.in_flight_under_other_keys()] == ["PROD-43"]
