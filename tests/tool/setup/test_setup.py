"""`lql setup`, in a home of the test's own."""

import json
import time
import tomllib
from pathlib import Path

import pytest

from lql.catalog import CATALOG
from lql.grammar import parser
from lql.grammar.phrases import phrases_of
from lql.model.command import Aliases
from lql.tool.setup import reads
from lql.tool.skills import EVERYDAY, NAMES

MINE = {
    "model": "mïne",
    "env": {"MINE": "1"},
    "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]},
    "permissions": {"allow": ["Bash(ls *)"], "deny": []},
}
each_agent = pytest.mark.parametrize(("agent", "file"), [("claude", "settings.json"), ("codex", "hooks.json")])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@each_agent
def test_it_keeps_the_users_settings_and_removing_restores_them(lql, agent, file):
    path = put(lql.home / f".{agent}" / file, json.dumps(MINE, indent=4, ensure_ascii=False) + "\n")
    before = files_in(lql.home)
    shown = lql.json(f"setup {agent} --dry-run").data
    assert files_in(lql.home) == before
    assert lql.json(f"setup {agent}").data == shown
    assert (path.read_text().count("lql brief --hook"), path.read_text().count('"date"')) == (1, 1)
    assert {skill.parent.name for skill in lql.home.rglob("SKILL.md")} == set(EVERYDAY)
    after = files_in(lql.home)
    assert {row["change"] for row in lql.json(f"setup {agent}").data} == {"unchanged"}
    lql(f"setup {agent} --remove --dry-run").ok()
    assert files_in(lql.home) == after
    lql(f"setup {agent} --remove").ok()
    assert files_in(lql.home) == before


@each_agent
def test_a_project_gets_it_all_and_the_home_nothing(lql, agent, file):
    lql(f"setup {agent} --project --audit").ok()
    assert (files_in(lql.home), (lql.cwd / f".{agent}" / file).exists()) == ({}, True)
    assert {skill.parent.name for skill in lql.cwd.rglob("SKILL.md")} == set(NAMES)
    lql(f"setup {agent} --project --remove").ok()
    assert files_in(lql.cwd) == {}


def test_with_no_agent_named_it_offers_each(lql):
    assert lql("setup --project").error["hint"] == "lql setup claude --project or lql setup codex --project"


@pytest.mark.parametrize("text", ['{"model": 1,}', "[]", '{"hooks": {"SessionStart": [1]}}', '{"permissions": "all"}'])
def test_broken_settings_stop_it_before_any_change(lql, text):
    path = put(lql.home / ".claude/settings.json", text)
    assert lql("setup claude").error["subtype"] == "unreadable_file"
    assert files_in(lql.home) == {path: text.encode()}


@pytest.mark.parametrize(("mine", "left"), [("lql brief",) * 2, ("lql brief --team ENG",) * 2])
def test_a_brief_hook_of_the_users_is_not_doubled(lql, mine, left):
    path = put(lql.home / ".claude/settings.json", json.dumps(MINE).replace("date", mine))
    lql("setup claude").ok()
    assert json.loads(path.read_text())["hooks"] == json.loads(json.dumps(MINE).replace("date", left))["hooks"]


@pytest.mark.parametrize("start", reads.starts(CATALOG))
def test_nothing_after_an_allowed_start_makes_it_a_command_that_is_not_allowed(start):
    phrases, allowed = phrases_of(CATALOG), {*reads.starts(CATALOG), *reads.NOUNS}
    own = set(phrases.key_of(start.split()))
    longer = (key for key in (*phrases.listed, *phrases.of_names) if own <= set(key))
    verbs = {"create", "add", "delete", "close", "read", "download", "ready --claim", "next --claim", "--claim"}
    for words in {*verbs, *(" ".join(word for word in key if word not in own) for key in longer)}:
        for rest in (words, f"{words} PROD-1 x", f"PROD-1 {words}", f"{words} mutation{{x}}"):
            request = parser.interpret(f"{start} {rest}".split(), CATALOG, Aliases())
            assert request.problem or (request.command.name in allowed and not request.command.with_switch), rest


def variables_set_by(lql, agent):
    lql("setup", agent).ok()
    if agent == "claude":
        return json.loads((lql.home / ".claude/settings.json").read_text())["env"]
    return tomllib.loads((lql.home / ".codex/config.toml").read_text())["shell_environment_policy"]["set"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
@pytest.mark.parametrize("saving", ["--save a.csv", "--sav a.csv", "-o a.csv", "save=a.csv", "--out a.csv --overwrite"])
def test_an_allowed_read_writes_no_file_and_offers_a_line_that_is_not_allowed(lql, agent, saving):
    env = variables_set_by(lql, agent)
    hint = lql(f"export --team ENG {saving}", env=env).error["hint"]
    assert (files_in(lql.cwd), hint.startswith("lql --save a.csv export --team ENG")) == ({}, True)
    lql(hint.removeprefix("lql "), env=env).ok()
    assert "ENG-7" in (lql.cwd / "a.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "mine",
    [
        '# mine\nmodel = "x"',
        '[shell_environment_policy]\ninherit = "core"\ninclude_only = ["PATH", "lql_*"]\n\n[tui]\nx = 1\n',
        '[shell_environment_policy.set]  # mine\nA = "b"\n[tui]\n',
        '[other]\nset = {}\n[shell_environment_policy]\nset = { A = "b" }\n',
        "shell_environment_policy.set = {}\n",
    ],
)
def test_codexs_config_keeps_its_layout(lql, mine):
    path = put(lql.home / ".codex/config.toml", mine)
    assert variables_set_by(lql, "codex")["LQL_UNASKED_READS"] == "1"
    lql("setup codex --remove").ok()
    assert files_in(lql.home) == {path: mine.encode()}


@pytest.mark.parametrize(
    "mine",
    [
        "model = ",
        "shell_environment_policy = 1",
        'shell_environment_policy = { inherit = "all" }',
        '[shell_environment_policy]\ninclude_only = ["PATH"]',
        '[shell_environment_policy.filters]\nPATH = "include"',
    ],
)
def test_codex_is_allowed_nothing_if_its_commands_would_lack_the_variable(lql, mine):
    path = put(lql.home / ".codex/config.toml", mine)
    assert lql("setup codex").error["subtype"] == "unreadable_file"
    assert files_in(lql.home) == {path: mine.encode()}


def test_the_audit_skill_is_installed_only_by_name_and_then_kept_up_to_date(lql):
    def installed(line):
        return {Path(row["path"]).name for row in lql.json(f"skills install {line} --agent claude").data}

    assert (installed(""), installed("audit"), installed("")) == (set(EVERYDAY), {"lql-audit"}, set(NAMES))


def test_the_hook_gives_the_brief_and_leaves_the_agents_input_alone(lql):
    assert lql("brief --hook --team ENG", input='{"source": "startup"}').ok().out == lql("brief --team ENG").out
    assert lql("brief --hook --json").code == 2


def test_the_hook_is_silent_without_a_key_and_brief_about_a_bad_one(lql):
    run = lql("brief --hook", env={"LINEAR_API_KEY": None}).ok()
    assert run.out + run.err == ""
    assert len(lql("brief --hook --team NOPE").ok().out.splitlines()) == 1


def test_the_hook_does_not_wait_for_a_linear_that_hangs(lql, server):
    server.fault("hang_before")
    started = time.monotonic()
    run = lql.process("brief --hook").ok()
    assert (run.out + run.err, time.monotonic() - started < 15) == ("", True)


@pytest.mark.parametrize(
    ("agent", "file", "mine"),
    [
        ("claude", "settings.json", '{\n  "env": {\n    "LQL_UNASKED_READS": "0"\n  }\n}\n'),
        ("codex", "config.toml", '[shell_environment_policy.set]\nLQL_UNASKED_READS = "0"\n'),
    ],
)
def test_the_users_own_value_of_the_variable_stays_and_reads_go_on_asking(lql, agent, file, mine):
    path = put(lql.home / f".{agent}" / file, mine)
    run = lql.json(f"setup {agent}")
    assert [row["change"] for row in run.data if row["what"].startswith(("env", "allow"))] == ["kept"]
    assert ("allows no reads" in run.err, b"allow" in path.read_bytes()) == (True, False)
    assert not (path.parent / "rules").exists()
    lql(f"setup {agent} --remove").ok()
    assert files_in(lql.home) == {path: mine.encode()}


@each_agent
def test_it_says_that_the_users_brief_hook_stands_in_for_its_own(lql, agent, file):
    put(lql.home / f".{agent}" / file, json.dumps(MINE).replace("date", "lql brief --team ENG"))
    run = lql.json(f"setup {agent}")
    assert [row["what"] for row in run.data if row["change"] == "kept"] == ["SessionStart hook: lql brief --team ENG"]
    assert "Add --hook" in run.err


@pytest.mark.parametrize(("matcher", "command"), [("compact", "lql brief"), ("", "# lql brief")])
def test_a_brief_that_does_not_run_at_the_start_stands_in_for_nothing(lql, matcher, command):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    put(settings := lql.home / ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [group]}}))
    lql("setup claude").ok()
    assert "lql brief --hook" in settings.read_text()
