"""Teams, and their members, states and cycles."""

import pytest


def members(lql, key):
    return lql.json(f"team view {key}").data["members"]


def states(lql, key):
    return [row["name"] for row in lql.json(f"states --team {key}").data]


def test_a_new_team_has_its_creator_once_and_is_undone(lql):
    made = lql.json("team create Garden --key gdn --add-member me,bob").data
    assert (made["id"], members(lql, "GDN")) == ("GDN", ["alice", "bob"])
    lql("undo", made["op"]).ok()
    assert [row["key"] for row in lql.json("teams").data] == ["ENG", "PROD"]


def test_a_team_with_issues_is_not_undone(lql):
    op = lql.json("team create Garden --key GDN").data["op"]
    lql("create Weed --team GDN").ok()
    assert "GDN-1" in lql.json("undo", op).error["message"]


def test_members_come_and_go_and_undo_puts_them_back(lql):
    op = lql.json("team update PROD --add-member alex.rivera --remove-member bob").data["op"]
    assert members(lql, "PROD") == ["alex.kim", "alex.rivera", "alice"]
    lql("undo", op).ok()
    assert members(lql, "PROD") == ["alex.kim", "alice", "bob"]


def test_a_team_with_cycles_on_has_some(lql):
    lql("team create Garden --key GDN --cycles on").ok()
    assert len(lql.json("cycle list --team GDN").data) == 2
    assert "--cycles on" in lql.json("cycle create --team GDN").error["hint"]


def test_a_state_is_never_named_by_its_type(lql):
    assert lql.json("state update started --team ENG --name Busy").error["subtype"] == "unknown_name"


@pytest.mark.parametrize("line", ["state update Todo --name Next", "cycle update current --name Next"])
def test_what_each_team_has_needs_a_team(lql, line):
    assert lql.json(line).error["subtype"] == "ambiguous_name"
    (lql.cwd / ".lql.toml").write_text('team = "ENG"\n')
    lql(line).ok()
    listing = "states" if line.startswith("state") else "cycle list"
    assert [row["team"] for row in lql.json(f"{listing} --all-teams").data if row["name"] == "Next"] == ["ENG"]


def test_an_archived_state_has_no_undo(lql):
    lql("state create Testing --team ENG --type started").ok()
    assert "Testing" in states(lql, "ENG")
    op = lql.json("state archive Testing --team ENG").data["op"]
    assert "Testing" not in states(lql, "ENG")
    assert lql.json("undo", op).error["subtype"] == "not_reversible"


@pytest.mark.parametrize("line", ["state update PROD-42 Done", "set status PROD-42 Done"])
def test_an_issues_state_is_still_set_by_those_words(lql, line):
    lql(line).ok()
    assert lql.json("view PROD-42").data["state"] == "Done"


@pytest.mark.parametrize(
    "line",
    [
        "team update {} --name Other",
        "team update {} --remove-member bob",
        "state create Testing --team {} --type started",
        "state update Todo --team {} --name Next",
        "cycle update next --team {} --name Next",
    ],
)
def test_a_policy_keeps_writes_to_its_teams(lql, line):
    (lql.cwd / ".lql.toml").write_text('[policy]\nteams = ["PROD"]\n')
    assert lql(line.format("ENG")).code == 8
    lql(line.format("PROD")).ok()


def test_members_are_added_or_replaced_only_as_the_line_says(lql):
    def members():
        return {team["key"]: team["members"] for team in lql.json("team list --with members").data}["ENG"]

    before = members()
    assert (
        "--add-member bob or lql team update ENG --set-members bob"
        in lql("team update ENG --members bob").error["hint"]
    )
    op = lql.json("team update ENG --set-members bob,alex.kim").data["op"]
    assert members() == ["alex.kim", "bob"]
    lql("undo", op).ok()
    assert members() == before
