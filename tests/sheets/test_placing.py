"""A flag that says where the items go comes true, or nothing is written."""

import pytest

from tests.harness import Cli

PLAN = "- [ ] Weigh\n- [ ] Mix\n  - [ ] Knead\n"
FLAGS = ("--team ENG", "--team PROD --project Tokamak", "--team PROD --new-project Bread", "--parent PROD-43")


@pytest.mark.parametrize("more", ["", "- [ ] Bake\n"])
@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize("command", ["apply", "sync"])
def test_another_place_for_known_items_is_refused(lql, server, command, flags, more):
    (plan := lql.cwd / "a.md").write_text(PLAN)
    lql(f"{command} a.md --team PROD").ok()
    plan.write_text(plan.read_text() + more)
    before, refused = server.records(), lql(f"{command} a.md {flags}")
    assert (refused.code, "lql update" in refused.error["hint"], server.records()) == (6, True, before)


def test_so_is_another_project_for_an_import(lql, server):
    (lql.cwd / "j.csv").write_text("Summary,Issue key\nWeigh,X-1\n")
    lql("import j.csv --team PROD").ok()
    assert lql("import j.csv --team PROD --project Tokamak").code == 6
    lql("import j.csv --team PROD --project Tokamak --again").ok()
    assert {issue["project"] for issue in server.titled("Weigh")} == {None, "Tokamak"}


@pytest.mark.parametrize("command", ["apply", "sync", "import"])
def test_an_issue_that_was_moved_afterwards_is_a_warning(lql, server, command):
    (lql.cwd / "a.md").write_text("- [ ] Weigh\n")
    lql(line := f"{command} a.md --team PROD --project Tokamak").ok()
    lql(f"update {server.titled('Weigh')[0]['identifier']} --project none").ok()
    assert "stay there" in lql(line).ok().err


def test_another_clone_tells_a_move_from_a_copy(lql, server, tmp_path):
    (lql.cwd / "a.md").write_text(PLAN)
    lql("sync a.md --team PROD --project Tokamak").ok()
    lql(f"update {server.titled('Weigh')[0]['identifier']} --project none").ok()
    (tmp_path / "clone").mkdir()
    clone = Cli(tmp_path / "clone", server.url)
    (clone.cwd / "a.md").write_text((lql.cwd / "a.md").read_text().replace("Mix", "Stir"))
    assert (clone("sync a.md --team PROD --new-project Two").code, server.titled("Stir")) == (6, [])
    assert "stay there" in clone("sync a.md --team PROD --project Tokamak").ok().err


@pytest.mark.parametrize("command", ["apply", "sync"])
def test_a_new_item_goes_to_the_team_that_the_line_names_under_a_parent_of_another(lql, server, command):
    (path := lql.cwd / "p.md").write_text("# Plan\n\n- [ ] Build\n- [ ] Test\n")
    lql(f"{command} p.md --team ENG --parent PROD-43").ok()
    path.write_text(f"{path.read_text()}- [ ] Ship\n")
    lql(f"{command} p.md --team ENG").ok()
    (shipped,) = server.titled("Ship")
    assert (shipped["team"], shipped["parent"]) == ("ENG", "PROD-43")


@pytest.mark.parametrize("is_of_a_plan", [False, True])
def test_an_issue_from_elsewhere_does_not_decide_where_a_plan_goes(lql, server, is_of_a_plan):
    place = "--team ENG --parent ENG-7 --project Tokamak"
    (old := lql.cwd / "old.md").write_text("# Old\n\n- [ ] Fix VAT\n")
    lql(f"sync old.md {place}" if is_of_a_plan else f"create 'Fix VAT' {place}").ok()
    line = (
        old.read_text()[7:] if is_of_a_plan else f"- [ ] Fix VAT <!-- {server.titled('Fix VAT')[0]['identifier']} -->\n"
    )
    old.unlink()
    for text in (f"# Week\n\n{line}- [ ] Hire\n", "- [ ] Blog\n"):
        with (lql.cwd / "week.md").open("a") as file:
            file.write(text)
        lql("sync week.md").ok()
    made = [*server.titled("Hire"), *server.titled("Blog")]
    assert [(each["team"], each["parent"], each["project"]) for each in made] == [("ENG", None, None)] * 2
