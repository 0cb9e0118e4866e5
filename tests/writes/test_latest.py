"""`last` and `mine` never fall to an older comment than the one that their caller means."""

import pytest

from tests.writes.scenes import failing, unplanned, unsent, written


@pytest.fixture(autouse=True)
def older(lql, server):
    lql("comment PROD-43 Keep").ok()
    return server.issue("PROD-43")["comments"][0]["id"]


def undone(lql, server):
    lql("undo", written(lql, "comment PROD-43 Slip")).ok()


def refused(lql, server):
    server.fault("success_false")
    failing(lql, server, "comment PROD-43 Slip")


def rate_limited(lql, server):
    unsent(lql, server, "comment PROD-43 Slip")


def reply_never_planned(lql, server):
    unplanned(lql, server, "comment reply prod-43 last Slip")


def close_never_planned(lql, server):
    unplanned(lql, server, "close PROD-43 --comment Slip")


def deleted_by_id(lql, server):
    lql("comment PROD-43 Slip").ok()
    lql("comment", "delete", server.issue("PROD-43")["comments"][0]["id"]).ok()


def deleted_in_other_words(lql, server):
    lql("comment PROD-43 Slip", env={"LQL_STATE_DIR": str(lql.home / "another machine")}).ok()
    lql("comment delete prod-43 latest").ok()


@pytest.mark.parametrize(
    "lose",
    [undone, refused, rate_limited, reply_never_planned, close_never_planned, deleted_by_id, deleted_in_other_words],
)
def test_the_comment_before_a_lost_one_does_not_take_its_place(lql, server, older, lose):
    lose(lql, server)
    for line in ("delete PROD-43 last", "delete PROD-43 mine --dry-run", "edit PROD-43 mine New"):
        run = lql(f"comment {line}")
        assert (run.code, older in run.error["hint"]) == (6, True)
    assert server.issue("PROD-43")["bodies"] == ["Keep"]
    lql("comment", "edit", older, "Named").ok()
    lql("comment edit PROD-43 last Known").ok()
    assert server.issue("PROD-43")["bodies"] == ["Known"]


def test_what_was_lost_elsewhere_or_earlier_or_by_another_agent_stops_nothing(lql, server):
    unsent(lql, server, "comment PROD-43 Slip")
    lql("comment PROD-43 Newer").ok()
    unsent(lql, server, "comment PROD-42 Slip")
    unsent(lql, server, "comment PROD-43 Slip --agent other")
    unplanned(lql, server, "update PROD-43 --priority 1")
    unplanned(lql, server, "comment edit PROD-43 last Mended")
    lql("comment delete PROD-43 last").ok()
    assert server.issue("PROD-43")["bodies"] == ["Keep"]


@pytest.mark.parametrize(("wait", "flags"), [(0, "--again"), (7200, "")])
def test_the_next_one_is_deleted_when_asked_for_again_or_much_later(lql, server, wait, flags):
    undone(lql, server)
    lql.clock.sleep(wait)
    lql(f"comment delete PROD-43 last {flags}").ok()
    assert server.issue("PROD-43")["bodies"] == []
