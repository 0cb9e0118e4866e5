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
