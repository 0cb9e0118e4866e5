"""After a wait, a write touches nothing that its plan did not know of."""

import pytest

from tests.writes.scenes import BusyClock


@pytest.fixture(params=["during a wait", "before a retry"])
def overtaken(request, lql, server, teammate):
    """Run a line whose mutation meets a rate limit, while a teammate runs another."""

    def run(line, theirs):
        if request.param == "during a wait":
            lql.clock = BusyClock(lambda: teammate(theirs).ok())
            server.fault("rate_limit", match="mutation", seconds=3)
            return lql(line)
        server.fault("rate_limit", match="mutation", seconds=600)
        hint = lql(line).error["hint"]
        server.forget()
        teammate(theirs).ok()
        return lql.follow(hint)

    return run


@pytest.mark.parametrize(
    ("earlier", "line", "theirs", "shows_theirs"),
    [
        ("", "delete PROD-43", "create Theirs --parent PROD-43", "list --parent PROD-43"),
        ("", "archive PROD-43", "create Theirs --parent PROD-43", "list --parent PROD-43"),
        ("comment PROD-43 Hi", "comment delete PROD-43 mine", "reply PROD-43 last Theirs", "comments PROD-43"),
        ("comment PROD-43 Hi", "undo 1", "reply PROD-43 last Theirs", "comments PROD-43"),
        ("create New --team PROD", "undo 1", "create Theirs --parent PROD-45", "list --title Theirs"),
        ("labels create Theirs", "undo 1", "update PROD-43 --label Theirs", "view PROD-43"),
    ],
)
def test_what_others_add_meanwhile_is_not_removed(lql, overtaken, earlier, line, theirs, shows_theirs):
    if earlier:
        lql(earlier).ok()
    assert overtaken(line, theirs).code == 6
    assert "Theirs" in lql(shows_theirs).ok().out


@pytest.mark.parametrize("move", ["--team ENG", "--project 'Billing Portal'"])
def test_a_move_drops_nothing_that_was_given_meanwhile(lql, server, overtaken, move):
    lql("update PROD-43 --project Tokamak --milestone none").ok()
    assert overtaken(f"update PROD-43 {move}", "update PROD-43 --milestone Beta").code == 6
    assert server.issue("PROD-43")["projectMilestone"] == "Beta"


def test_a_relation_that_is_made_meanwhile_is_not_replaced(server, overtaken):
    assert overtaken("relate PROD-43 related PROD-39", "relate PROD-39 blocks PROD-43").code == 6
    assert ("blocks", "PROD-43") in server.issue("PROD-39")["relations"]


def test_a_post_does_not_put_an_old_health_back(lql, overtaken):
    assert overtaken("project post Tokamak Hi", "project post Tokamak Late --health offTrack").code == 6
    assert lql.json("project view Tokamak").data["health"] == "offTrack"
    assert lql.json("project post Tokamak Hi").data["health"] == "offTrack"


@pytest.mark.parametrize("command", ["delete", "cancel", "update --add-label Large"])
@pytest.mark.parametrize("condition", ["priority = medium", "created < tomorrow and priority = medium"])
def test_an_issue_that_no_longer_matches_is_left_alone(server, overtaken, command, condition):
    before = server.issue("PROD-43")
    line = f"{command} --where 'title ~ \"Export reports\" and {condition}'"
    assert overtaken(line, "update PROD-43 --priority 1").code == 6
    assert server.issue("PROD-43") == before | {"priority": 1}


@pytest.mark.parametrize(
    "line",
    ["delete PROD-43", "relate PROD-42 related ENG-7", "project post Tokamak Hi", "close --where 'id = PROD-42'"],
)
def test_a_change_to_something_else_stops_nothing(overtaken, line):
    overtaken(line, "comment PROD-42 Theirs").ok()


def test_the_rest_of_an_item_stops_with_its_relation(server, overtaken):
    assert overtaken("update PROD-43 --related-to PROD-39 --comment Mine", "relate PROD-39 blocks PROD-43").code == 6
    assert server.issue("PROD-43")["bodies"] == []
