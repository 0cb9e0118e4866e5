import json

import pytest

PLAN = "## Dough\n\n- [x] Weigh\n- [ ] Taste\n  - [ ] Knead\n\n## Oven\n\n- [ ] Bake (depends on Knead)\n- [ ] Taste\n"


@pytest.fixture
def plan(lql):
    (path := lql.cwd / "plan.md").write_text(PLAN)
    return path


def places(server, *titles):
    return [(each["project"], each["projectMilestone"]) for title in titles for each in server.titled(title)]


def test_a_task_list_is_applied_once_under_a_parent(lql, server, plan):
    for _ in range(2):
        lql("apply plan.md --parent PROD-43 --project Tokamak").ok()
    (weigh,), (knead,), (bake,) = map(server.titled, ("Weigh", "Knead", "Bake"))
    assert (weigh["state"], weigh["parent"], weigh["project"]) == ("Done", "PROD-43", "Tokamak")
    assert server.issue(knead["parent"])["title"] == "Taste"
    assert knead["relations"] == {("blocks", bake["identifier"])}
    assert (len(server.titled("Taste")), plan.read_text()) == (2, PLAN)


def test_a_piped_task_list(lql, server):
    lql("apply - --team PROD", input=PLAN).ok()
    assert len(server.titled("Bake")) == 1


def test_a_new_project_with_its_milestones_is_one_undo(lql, server, plan):
    line = "apply plan.md --team ENG --new-project Bread"
    lql(line).ok()
    assert places(server, "Knead", "Bake") == [("Bread", "Dough"), ("Bread", "Oven")]
    lql("undo 1").ok()
    assert ("Bread" in lql("project list").out, server.titled("Bake")) == (False, [])

    lql(line).ok()
    plan.write_text(PLAN + "\n## Shop\n\n- [ ] Sell\n")
    lql(line).ok()
    assert places(server, "Bake", "Sell") == [("Bread", "Oven"), ("Bread", "Shop")]
    assert [row["name"] for row in lql.json("milestone list --project Bread").data] == ["Dough", "Oven", "Shop"]


def test_a_json_plan_names_the_new_milestones(lql, server):
    items = [{"title": "Mix", "milestone": "Dough"}, {"title": "Sell", "team": "PROD"}]
    lql("apply - --team ENG --new-project Bread", input=json.dumps(items)).ok()
    assert places(server, "Mix", "Sell") == [("Bread", "Dough"), ("Bread", None)]


@pytest.mark.parametrize(
    ("flags", "code"), [("--new-project tokamak", 6), ("--new-project Bread --project Tokamak", 2)]
)
def test_a_new_project_must_be_new(lql, server, plan, flags, code):
    assert (lql(f"apply plan.md --team PROD {flags}").code, server.stats["mutations"]) == (code, 0)


def test_a_file_with_no_checkbox_points_to_headings(lql, server, plan):
    plan.write_text("# Bakery\n\n## Mix\n\nBy hand.\n")
    assert "--headings" in lql("apply plan.md --team PROD").error["hint"]
    lql("apply plan.md --team PROD --headings 2").ok()
    assert server.titled("Mix")[0]["description"] == "By hand."


def test_a_sheet_with_checkboxes_in_a_cell_is_a_sheet(lql, server):
    lql("apply - --team PROD", input='title,description\nMix,"Steps:\n- [ ] Weigh"\n').ok()
    assert (len(server.titled("Mix")), server.titled("Weigh")) == (1, [])


@pytest.mark.parametrize("command", ["apply", "sync"])
def test_an_item_blocks_an_existing_issue(lql, server, plan, command):
    plan.write_text("- [ ] Weigh\n  - Blocks: PROD-42, Bake\n- [ ] Bake\n  - Blocks: SHA-256\n")
    assert "SHA-256" in lql(f"{command} plan.md --team PROD").ok().err
    lql(f"{command} plan.md --team PROD").ok()
    (weigh,), (bake,) = map(server.titled, ("Weigh", "Bake"))
    assert (weigh["relations"], bake["relations"]) == ({("blocks", "PROD-42"), ("blocks", bake["identifier"])}, set())


def test_a_later_item_joins_the_new_project(lql, server, plan):
    lql("apply plan.md --team ENG --new-project Bread").ok()
    for added, flag in (("- [ ] Cool\n", ""), ("- [ ] Cool\n- [ ] Slice\n", "--project Bread")):
        plan.write_text(PLAN + added)
        lql(f"apply plan.md --team ENG {flag}").ok()
    assert places(server, "Cool", "Slice") == [("Bread", "Oven")] * 2
