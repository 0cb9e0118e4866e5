from pathlib import Path

import pytest

from lql import __version__
from lql.tool.skills import EVERYDAY, NAMES


def installed(folder):
    return {path.parent.relative_to(folder).as_posix() for path in folder.rglob("SKILL.md")}


def test_listing_and_reading_need_no_key_and_install_nothing(lql):
    (lql.home / ".claude").mkdir()
    lql.env["LINEAR_API_KEY"] = None
    assert [row["name"] for row in lql("skills list").toon["skills"]] == list(NAMES)
    assert lql("skills read").ok().out == lql("skill show lql").out
    assert "name: lql-planning\n" in lql("skills read planning").ok().out
    assert not installed(lql.home)


def test_a_misspelt_name_leads_to_the_skill(lql):
    assert "name: lql-audit\n" in lql.follow(lql("skills read lql-adit").error["hint"]).ok().out


@pytest.mark.parametrize(
    ("present", "folders"),
    [
        ([".claude"], [".claude"]),
        ([".codex"], [".agents"]),
        ([".agents", ".claude"], [".agents", ".claude"]),
    ],
)
def test_it_installs_for_the_agents_present(lql, present, folders):
    for name in present:
        (lql.home / name).mkdir()
    assert {row["change"] for row in lql.json("skills install").data} == {"installed"}
    assert installed(lql.home) == {f"{folder}/skills/{name}" for folder in folders for name in EVERYDAY}
    assert (lql.home / folders[0] / "skills/lql/SKILL.md").read_text() == lql("skills read lql").out
    assert {row["change"] for row in lql.json("skills install").data} == {"unchanged"}


def test_it_follows_an_agent_that_was_moved(lql):
    for name in ("one", "two"):
        (lql.home / name).mkdir()
    lql("skills install lql", env={"CLAUDE_CONFIG_DIR": "~/one", "CODEX_HOME": str(lql.home / "two")}).ok()
    assert installed(lql.home) == {"one/skills/lql", ".agents/skills/lql"}


def test_with_no_agent_present_one_must_be_named(lql):
    error = lql("skills install lql").error
    assert (error["param"], installed(lql.home)) == ("--agent", set())
    lql.follow(error["hint"]).ok()
    assert installed(lql.home) == {".claude/skills/lql"}


def test_a_project_gets_them_at_its_root(lql):
    root, lql.cwd = lql.cwd, lql.cwd / "src"
    for folder in (lql.home / ".claude", root / ".git", lql.cwd):
        folder.mkdir()
    lql("skills install lql --project").ok()
    assert (installed(root), installed(lql.home)) == ({".claude/skills/lql"}, set())
    assert lql("skills install --project --global").error["subtype"] == "conflicting_arguments"


def test_it_says_where_edits_were_kept(lql):
    lql("skills install lql --agent claude").ok()
    (lql.home / ".claude/skills/lql/SKILL.md").write_text("Always use team ENG.")
    run = lql("skills install lql")
    backup = run.toon["skills"][0]["backup"]
    assert Path(backup).read_text() == "Always use team ENG."
    assert backup in run.err


def test_a_refresh_touches_only_what_lql_installed(lql):
    lql("skills install audit --agent claude").ok()
    lql("skills install agents --agent codex --project").ok()
    ours = [lql.home / ".claude/skills/lql-audit/SKILL.md", lql.cwd / ".agents/skills/lql-agents/SKILL.md"]
    for path in ours:
        path.write_text(path.read_text().replace(__version__, "0.0.1"))
    (lql.home / ".claude/skills/lql").mkdir()
    (lql.home / ".claude/skills/lql/SKILL.md").write_text("someone else's")
    assert [row["path"] for row in lql.json("skills install --refresh --project").data] == [str(ours[1].parent)]
    assert [row["path"] for row in lql.json("skills install --refresh").data] == [str(path.parent) for path in ours]
    assert all(__version__ in path.read_text() for path in ours)


def test_uninstalling_removes_only_what_lql_wrote(lql):
    lql(f"skills install {','.join(NAMES)} --agent claude").ok()
    lql("skills install lql --project").ok()
    folder = lql.home / ".claude/skills"
    edited = (folder / "lql/SKILL.md").read_text() + "Always use team ENG."
    (folder / "lql/SKILL.md").write_text(edited)
    (folder / "lql-audit/SKILL.md").write_text("someone else's")
    assert [row["change"] for row in lql.json("skills uninstall").data] == ["removed"] * 3
    assert {path.name for path in folder.iterdir()} == {"lql", "lql-audit"}
    assert [path.read_text() for path in (folder / "lql").iterdir()] == [edited]
    assert (installed(folder), installed(lql.cwd)) == ({"lql-audit"}, {".claude/skills/lql"})


@pytest.mark.parametrize("line", ["skills update", "skills uninstall", "skills remove lql"])
def test_these_install_nothing_new(lql, line):
    (lql.home / ".claude").mkdir()
    assert (lql.json(line).data, installed(lql.home)) == ([], set())


def test_uninstalling_keeps_to_the_agent_and_the_place_named(lql):
    (lql.cwd / ".git").mkdir()
    for flags in ("--agent claude", "--agent codex", "--agent claude --project"):
        lql(f"skills install lql {flags}").ok()
    lql("skills uninstall lql --agent claude --project").ok()
    assert (installed(lql.cwd), len(installed(lql.home))) == (set(), 2)
    lql("skills uninstall lql --agent codex").ok()
    assert installed(lql.home) == {".claude/skills/lql"}
