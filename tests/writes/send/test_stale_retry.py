"""A retry of a write that never read overwrites nothing that was set after its line was typed."""

import time

import pytest

from tests.writes.scenes import BusyClock, failing, unplanned


@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ("close PROD-43", "start PROD-43"),
        ("update PROD-43 --assignee me", "update PROD-43 --assignee bob"),
        ("update PROD-42 PROD-43 --priority 4", "update PROD-43 --priority 1"),
        ("update PROD-42 --estimate none", "update PROD-42 --estimate 8"),
        ("update PROD-43 --due 2030-01-01", "update PROD-43 --due 2031-01-01"),
        ("update PROD-43 --title Mine", "update PROD-43 --title Theirs"),
        ("update PROD-42 --set-labels Feature", "update PROD-42 --label Large"),
        ("update PROD-42 --remove-label Large", "update PROD-42 --label Large"),
        ("update PROD-42 --label Bug", "update PROD-42 --remove-label Bug"),
        ("unsubscribe PROD-43 --user scout", "subscribe PROD-43 --user scout"),
        ("project update Tokamak --lead me", "project update Tokamak --lead alex.kim"),
        ("project post Tokamak Fine --health on-track", "project post Tokamak Late --health off-track"),
        ("labels update Bug --color '#111111'", "labels update Bug --color '#222222'"),
    ],
)
def test_a_field_that_was_set_since_is_left(lql, server, teammate, line, theirs):
    op = unplanned(lql, server, line)["op"]
    teammate(theirs).ok()
    server.forget()
    assert [lql("retry", op, *flags).code for flags in (["--dry-run"], [], [])] == [6, 6, 6]
    assert server.stats["mutations"] == 0
    lql(line).ok()
    assert server.stats["mutations"] > 0


@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ("close PROD-43", "update PROD-43 --priority 1"),
        ("close PROD-43", "comment PROD-43 Seen"),
        ("update PROD-42 --remove-label Bug", "update PROD-42 --label Large"),
        ("subscribe PROD-43 --user scout", "update PROD-43 --priority 1"),
        ("project post Tokamak Fine", "project update Tokamak --lead alex.kim"),
    ],
)
def test_a_change_to_something_else_stops_nothing(lql, server, teammate, line, theirs):
    teammate("start PROD-43").ok()
    time.sleep(0.005)
    op = unplanned(lql, server, line)["op"]
    teammate(theirs).ok()
    assert lql.json("retry", op).data["changes"]


def test_a_new_issue_has_no_history_to_vouch_for_it(lql, server):
    issue = lql.json("create New --team PROD").data["id"]
    time.sleep(0.005)
    op = unplanned(lql, server, "update", issue, "--priority", "4")["op"]
    time.sleep(0.005)
    server.set(issue, priority=1)
    assert (lql("retry", op).code, server.issue(issue)["priority"]) == (6, 1)


def test_what_was_set_while_the_line_waited_is_unseen_too(lql, server):
    lql.clock = BusyClock(lambda: (time.sleep(0.005), server.set("PROD-43", priority=1)))
    server.fault("rate_limit", seconds=3, times=-1)
    op = failing(lql, server, "update PROD-43 --priority 4")["op"]
    assert (lql("retry", op).code, server.issue("PROD-43")["priority"]) == (6, 1)
