"""The items of one plan are judged by what the others do."""

import json

import pytest

NEW = {"title": "Third thing", "team": "PROD"}
TWIN = {"title": " third THING", "team": "PROD", "ref": "twin"}


def apply(lql, plan, flags=""):
    (lql.cwd / "plan.json").write_text(json.dumps(plan))
    return lql(f"apply plan.json {flags}")


@pytest.mark.parametrize("change", [{"team": "ENG"}, {"project": None}, {"project": None, "parent": "top"}], ids=str)
def test_a_child_follows_the_parent_that_the_plan_moves(lql, change):
    child = {"title": "Child", "parent": "PROD-42"}
    plan = [{"title": "Grandchild", "parent": "Child"}, child, {"id": "PROD-42"} | change, NEW | {"ref": "top"}]
    rows = json.loads(apply(lql, plan, "--format json").ok().out)["data"]
    family = [lql.json("view", row["id"], "--fields", "team,project").data for row in rows if row["ref"] != "top"]
    assert len(family) == 3
    assert len({(issue["team"], issue["project"]) for issue in family}) == 1


@pytest.mark.parametrize("other", [TWIN, {"id": "PROD-43", "title": "third thing"}], ids=str)
def test_two_items_do_not_get_one_title(lql, server, other):
    server.forget()
    assert (apply(lql, [NEW, other]).code, server.stats["mutations"]) == (6, 0)
    apply(lql, [NEW, other], "--force").ok()


@pytest.mark.parametrize("apart", [{"team": "ENG"}, {"parent": "PROD-42"}, {"state": "Done"}], ids=str)
def test_a_title_may_recur_in_another_place_or_closed(lql, apart):
    apply(lql, [NEW, TWIN | apart]).ok()


@pytest.mark.parametrize(
    ("change", "code"), [({"state": "Done"}, 0), ({"title": "Old"}, 0), ({"team": "ENG"}, 0), ({"priority": 1}, 6)]
)
def test_an_item_may_take_the_title_that_another_leaves(lql, server, change, code):
    server.set("PROD-43", title=NEW["title"])
    assert apply(lql, [NEW, {"id": "PROD-43"} | change]).code == code


def test_an_item_whose_issue_was_closed_says_so(lql, server):
    apply(lql, [NEW]).ok()
    lql("close", lql.json("apply plan.json").ids[0]).ok()
    plan = [NEW, {"title": "Child", "parent": NEW["title"]}]
    assert "state Done" in apply(lql, plan).ok().out
    assert [row.get("now") for row in lql.json("apply plan.json").data] == [{"state": "Done"}, None]


def test_a_parent_that_moves_can_become_a_duplicate_too(lql):
    parent = {"id": "PROD-43", "team": "ENG", "state": "Duplicate", "duplicate_of": "PROD-42"}
    apply(lql, [parent, {"title": "Child", "parent": "PROD-43", "blocks": "PROD-42"}]).ok()
