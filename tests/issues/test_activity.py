import time
from datetime import UTC, datetime

import pytest


def changes(run):
    return [(row["id"], row["field"], row["after"]) for row in run.data]


def test_activity_tells_what_happened_in_order_closed_and_trashed_issues_too(lql):
    lql("close PROD-43 --comment 'Shipped\non Friday'").ok()
    lql("delete PROD-14").ok()
    made = lql.json("create 'A new one' --team ENG").data["id"]
    told = changes(lql.json("activity --since 1h"))
    assert sorted(told[:2]) == [("PROD-43", "comment", "Shipped on Friday"), ("PROD-43", "state", "Done")]
    assert ("PROD-14", "trashed", True) in told[2:-1]
    assert told[-1] == (made, "issue", "created")


def test_the_filters_of_list_and_by_narrow_it(lql):
    lql("update PROD-43 ENG-4 --priority 1").ok()
    lql("comment ENG-4 Hello", env={"LINEAR_API_KEY": "lin_api_user_bob"}).ok()
    assert changes(lql.json("activity --since 1h --team PROD")) == [("PROD-43", "priority", 1)]
    assert changes(lql.json("activity --since 1h --by bob")) == [("ENG-4", "comment", "Hello")]
    assert changes(lql.json("activity ENG-4 --since 1h --by me")) == [("ENG-4", "priority", 1)]
    assert lql.json("activity --since 2h --until 1h").data == []
    assert lql("activity --by nobody-at-all").error["subtype"] == "unknown_name"


def test_busy_issues_lose_no_entry_and_share_their_requests(lql, server):
    busy = [f"PROD-{number}" for number in (6, 10, 14, 19, 20, 26, 29, 31, 33, 39)]
    for issue in busy:
        for turn in range(25 if issue == busy[0] else 6):
            server.set(issue, title=f"Turn {turn}")
    server.forget()
    told = changes(lql.json("activity --since 1h --all"))
    assert [after for issue, _, after in told if issue == busy[0]] == [f"Turn {turn}" for turn in range(25)]
    assert len(told) == 25 + 9 * 6
    assert server.stats["requests"] == 3


def test_a_cut_keeps_the_latest_and_says_so(lql, server):
    for turn in range(3):
        server.set("PROD-43", title=f"Turn {turn}")
    shown = lql("activity --since 1h --limit 2").toon
    assert [row["after"] for row in shown["activity"]] == ["Turn 1", "Turn 2"]
    assert shown["more"].startswith("2 of 3")


def test_with_an_issue_alone_it_is_that_issues_history(lql):
    assert lql.json("activity PROD-42").data == lql.json("history PROD-42").data != []


def test_user_is_who_acted(lql):
    rows = lql.json("activity --since 7d --user bob").data
    assert {row["by"] for row in rows} == {"bob"}
    assert "PROD-42" in {row["id"] for row in rows}  # which is alice's


def test_a_period_that_ends_where_it_starts_is_refused(lql):
    assert lql("activity --since yesterday --before yesterday").code == 2


def test_until_takes_in_its_day(lql):
    lql("comment PROD-43 Today").ok()
    assert "PROD-43" in lql.json("activity --since today --until today").ids


def test_an_end_needs_a_start(lql):
    assert lql("activity --until today").error["param"] == "--since"


def test_all_lifts_the_limit(lql):
    assert len(lql.json("activity --since 30d --limit 1 --all").data) > 1


def test_too_many_changed_issues_are_refused(lql, monkeypatch):
    monkeypatch.setattr("lql.issues.activity._MOST_ISSUES", 2)
    assert "more than activity reads" in lql("activity --since 30d").error["message"]


def test_a_change_that_is_merged_into_an_older_entry_is_shown(lql, server):
    server.fault("merge_history", match="mutation", times=-1)
    lql("update PROD-43 --state Todo").ok()
    time.sleep(1.05)  # a period starts on a whole second
    since = datetime.now(UTC).isoformat(timespec="seconds")
    for state in ("Done", "Backlog"):
        lql("update", "PROD-43", "--state", state).ok()
        rows = lql.json("activity", "--since", since).data
        assert [row["after"] for row in rows if row["id"] == "PROD-43"] == [state]


def test_a_person_can_be_left_out_and_each_summed_up(lql):
    lql("close PROD-43 --comment Shipped").ok()
    lql("update ENG-4 --priority 1", env={"LINEAR_API_KEY": "lin_api_user_bob"}).ok()
    assert changes(lql.json("activity --since 1h --not-by me")) == [("ENG-4", "priority", 1)]
    alice, bob = lql.json("activity --since 1h --group-by person").data
    assert (alice["by"], alice["moved"], alice["commented"]) == ("alice", ["PROD-43 to Done"], ["PROD-43"])
    assert (bob["by"], bob["count"], bob["edited"]) == ("bob", 1, ["ENG-4"])
    assert all(row["title"] for row in lql("activity --since 1h").toon["activity"])


@pytest.mark.parametrize("line", ["activity --since 1h", "activity PROD-7 --since 1h", "brief --since 1h --agent a"])
def test_a_new_relation_alone_is_a_change(lql, line):
    lql("relate PROD-43 blocks PROD-7 --agent b").ok()
    assert "PROD-7" in lql.json(line).ids
