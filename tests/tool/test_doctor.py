import json
import re

import pytest


def failed_check(run):
    assert run.code == 3
    return [row["check"] for row in json.loads(run.out)["data"] if not row["ok"]]


def test_doctor_stops_at_the_check_that_fails(lql):
    assert all(row["ok"] for row in lql.json("doctor").data)
    assert failed_check(lql.json("doctor", env={"LINEAR_API_KEY": None})) == ["key"]
    assert failed_check(lql.json("doctor", env={"LINEAR_API_KEY": "wrong"})) == ["api"]
    (lql.cwd / ".lql.toml").write_text('team = "PROD"\nlabels = ["nonesuch"]')
    assert failed_check(lql.json("doctor")) == ["context"]
    lql.configure("[defaults")
    assert failed_check(lql.json("doctor")) == ["config"]


WRITE = "doctor --write --team ENG"


def details(run):
    return {row["check"]: row["detail"] for row in json.loads(run.out)["data"]}


def live_issues(server):
    return {id_ for id_, (kind, fields) in server.records().items() if kind == "Issue" and not fields.get("trashed")}


def test_doctor_shows_the_actor_plan_and_quota(lql, server):
    found = details(lql.json("doctor").ok())
    assert found["api"] == "alice in lql-sandbox: a person, through a personal key"
    assert found["subscription"].startswith("free, customers ")
    assert found["quota"] == f"{2500 - server.stats['requests']} of 2500 requests left this hour"
    assert server.stats["mutations"] == 0


def test_doctor_names_a_field_that_the_server_lacks(lql, server):
    server.fault("drop_field", field="IssueLabel.groupType", times=-1)
    run = lql.json("doctor")
    assert (failed_check(run), details(run)["schema"]) == (["schema"], "IssueLabel.groupType is gone")


def test_the_experiment_leaves_nothing_and_names_nothing(lql, server):
    before = live_issues(server)
    lql(f"{WRITE} --dry-run").ok()
    assert [lql(line).code for line in ("doctor --write", "doctor --write --team NOPE")] == [2, 2]
    assert lql(WRITE, env={"LQL_READ_ONLY": "1"}).code != 0
    assert server.stats["mutations"] == 0
    for _ in range(2):
        run = lql.json(WRITE)
        assert [row["ok"] for row in run.data] == [True] * 12
        assert not re.search(rf"ENG|alice|lql-sandbox|127\.0|[0-9a-f]{{8}}-|{lql.home}", run.out + run.err)
    assert live_issues(server) == before


@pytest.mark.parametrize(
    ("kind", "options", "check", "said", "holds"),
    [
        ("ignore_field", {"match": "issueCreate", "field": "id"}, "repeated issue id", "ignored", False),
        ("ignore_field", {"match": "issueCreate", "field": "id", "skip": 1}, "repeated issue id", "again", False),
        ("ignore_field", {"match": "commentCreate", "field": "id", "times": 4}, "repeated comment id", "4 of 4", False),
        ("ignore_field", {"match": "commentCreate", "field": "id", "skip": 5}, "deleted comment id", "again", False),
        ("truncate_text", {"match": "issueCreate"}, "markdown", "changed text", False),
        ("stale_read", {"match": "issue", "times": 2}, "read lag", "after 0.75 s", True),
        ("stale_read", {"match": "issue", "times": 6}, "read lag", "stops waiting", False),
        ("merge_history", {"times": -1}, "merged history", "one row", True),
        ("ignore_field", {"match": "issueUpdate", "field": "stateId", "skip": 2}, "merged history", "no row", False),
        ("drop_before", {"match": "issueDelete"}, "trash", "is in", True),
    ],
)
def test_the_experiment_tells_how_the_server_behaves(lql, server, kind, options, check, said, holds):
    before = live_issues(server)
    server.fault(kind, **options)
    run = lql.json(WRITE)
    assert said in details(run)[check]
    assert run.code == 0 if holds else failed_check(run) == [check]
    assert live_issues(server) == before


def test_a_check_that_could_not_be_tried_has_neither_passed_nor_failed(lql, server):
    server.fault("refuse", match="commentDelete")
    (row,) = (row for row in lql.json(WRITE).ok().data if row["check"] == "deleted comment id")
    assert (row["ok"], row["detail"]) == (None, "could not be tried: refused")


def test_the_scratch_issue_is_trashed_though_its_create_got_no_reply_or_else_named(lql, server):
    before = live_issues(server)
    server.fault("drop_after", match="issueCreate")
    assert (lql(WRITE).code != 0, live_issues(server)) == (True, before)
    server.fault("refuse", match="issueDelete", times=3)
    run = lql.json(WRITE)
    assert failed_check(run) == ["trash"]
    lql.follow(run.err.splitlines()[0]).ok()
    assert live_issues(server) == before


def test_doctor_says_that_it_has_not_tried_a_write(lql):
    assert "write access is untested" in lql("doctor").ok().err
