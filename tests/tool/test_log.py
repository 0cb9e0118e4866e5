"""The journal, and `lql log`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lql.writes.journal import KEEP_DAYS
from lql.writes.journal_format import VERSION
from tests.harness import KEY, finish
from tests.writes.scenes import REPORT, journal_file, state_folder, unheard, unplanned, unsent, written


def edit_journal(lql, script):
    with closing(sqlite3.connect(journal_file(lql))) as db:
        db.executescript(script)


def ops(lql, flags="", **options):
    return [row["op"] for row in lql.json(f"log {flags}", **options).data]


def test_the_log_lists_writes_newest_first_and_narrows_them(lql):
    lql("update PROD-42 --priority 1 --agent one").ok()
    lql("comment PROD-43 Deployed", env={"LQL_AGENT": "two"}).ok()
    lql("update PROD-42 PROD-44 --team ENG", env={"LQL_AGENT": "two"}).ok()
    edit_journal(lql, "UPDATE ops SET at = at - 7200 WHERE id = 1")
    first = lql.json("log").data[-1]
    assert [first[key] for key in ("agent", "state", "command", "id")] == ["one", "done", "update", "PROD-42"]
    assert first["changes"] == "priority 2 -> 1"
    assert ops(lql) == [3, 2, 1]
    assert ops(lql, "--agent two") == ops(lql, "--since 1h") == ops(lql, "--limit 2") == [3, 2]
    assert ops(lql, "prod-42") == ops(lql, "ENG-11") == [3, 1]
    assert (ops(lql, "PROD-43"), ops(lql, "PROD-1")) == ([2], [])


def test_an_issues_log_is_not_taken_for_its_history(lql):
    assert "lql history PROD-1" in lql("log PROD-1").ok().err


def test_one_write_is_shown_with_its_diff_without_a_request(lql, server):
    done = written(lql, "update PROD-42 --old '15 minutes' --new 'an hour'")
    waiting = unsent(lql, server, "update PROD-42 --append More")["op"]
    assert "-2. Wait 15 minutes" in lql.json("log", done).data["diff"]
    shown = lql("log", waiting).toon
    assert (shown["state"], shown["command"]) == ("unsent", "lql update PROD-42 --append More")
    assert "+More" in shown["diff"]
    assert (lql("log 99").code, server.stats["requests"]) == (1, 0)


def test_a_deleted_comment_keeps_its_text_in_the_journal(lql, server):
    server.gql('mutation($b:String){commentCreate(input:{issueId:"PROD-43",body:$b}){success}}', b=REPORT)
    op = written(lql, "comment", "delete", server.issue("PROD-43")["comments"][0]["id"])
    assert lql.json("log", op).data["deleted_text"] == REPORT


def test_the_journal_adds_no_request(lql, server):
    lql("comment PROD-42 Done").ok()
    assert server.stats["requests"] == 1
    lql("update PROD-42 --priority 1").ok()
    assert server.stats["requests"] == 3


def test_each_endpoint_and_key_has_its_own_journal(lql, server):
    op = written(lql, "update PROD-42 --priority 1")
    for other in ({"LINEAR_API_KEY": "lin_api_another_key"}, {"LINEAR_API_URL": f"{server.url}?other"}):
        assert ops(lql, env=other) == []
        assert lql("undo", op, env=other).error["subtype"] == "no_such_op"


def test_the_key_is_never_stored_even_when_a_text_holds_it(lql, server):
    server.set("PROD-42", description=f"Leaked: {KEY}")
    op = written(lql, "update", "PROD-42", "--old", KEY, "--new", "nothing")
    assert lql("create", KEY, "--team", "PROD", "-d", KEY).code == 2
    for path in state_folder(lql).rglob("*"):
        assert KEY not in str(path)
        assert path.is_dir() or KEY.encode() not in path.read_bytes()
    lql("undo", op).ok()
    assert server.issue("PROD-42")["description"] == f"Leaked: {KEY}"


def test_old_finished_writes_are_pruned_and_unfinished_ones_never(lql, server):
    old = written(lql, "update PROD-42 --priority 1")
    waiting = [
        stop(lql, server, f"update PROD-43 --append {stop.__name__}")["op"] for stop in (unplanned, unsent, unheard)
    ]
    recent = written(lql, "update PROD-42 --priority 3")
    edit_journal(
        lql, f"UPDATE ops SET at = at - 86400 * CASE id WHEN {recent} THEN {KEEP_DAYS - 1} ELSE {KEEP_DAYS + 1} END"
    )
    latest = written(lql, "update PROD-42 --priority 4")
    assert sorted(ops(lql)) == [*waiting, recent, latest]
    with closing(sqlite3.connect(journal_file(lql))) as db:
        assert db.execute("SELECT * FROM steps WHERE op = ?", (old,)).fetchall() == []


def test_the_number_of_a_pruned_write_is_not_given_out_again(lql):
    written(lql, "update PROD-42 --priority 1")
    edit_journal(lql, "UPDATE ops SET at = 0")
    assert written(lql, "update PROD-42 --priority 3") == 2


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda lql: edit_journal(lql, f"PRAGMA user_version = {VERSION + 1}"), "newer lql"),
        (lambda lql: journal_file(lql).write_bytes(b"not a database" * 100), "move it aside"),
        (lambda lql: edit_journal(lql, "UPDATE steps SET step = '{'"), "move it aside"),
    ],
    ids=["newer", "damaged file", "damaged row"],
)
def test_an_unusable_journal_stops_writes_and_is_left_as_it_is(lql, server, spoil, said):
    lql("comment", "PROD-43", REPORT).ok()
    spoil(lql)
    content, run = journal_file(lql).read_bytes(), lql("comment", "PROD-43", REPORT)
    assert (run.code, lql("log").code, lql("view PROD-43").code, server.stats["mutations"]) == (3, 3, 0, 1)
    assert said in run.err
    assert (Path(run.error["draft"]).read_text(), journal_file(lql).read_bytes()) == (REPORT, content)


def test_first_writes_that_race_to_make_the_journal_each_get_an_op(lql):
    running = [lql.start("comment", "PROD-43", f"Finding {number}") for number in range(4)]
    assert sorted(finish(process).toon["op"] for process in running) == [1, 2, 3, 4]


def test_all_lifts_the_limit(lql):
    for text in ("One", "Two"):
        lql("comment", "PROD-43", text).ok()
    assert len(lql.json("log --limit 1 --all").data) == 2


@pytest.mark.parametrize("line", ["log", "log 1"])
def test_a_comment_is_its_first_words_except_in_json(lql, server, line):
    lql("comment PROD-43 Deployed").ok()
    uuid = server.issue("PROD-43")["comments"][0]["id"]
    assert (uuid in lql(line).out, f"{uuid[:8]} Deployed" in lql(line).out) == (False, True)
    assert uuid in lql.json(line).out
