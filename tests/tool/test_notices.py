import json
import shlex

import pytest

from tests.harness import finish
from tests.tool.upgrade.copies import VERSION, Copy, eventually, from_git, repository


@pytest.fixture
def lql(lql):
    lql.env |= {"CI": None, "LQL_NO_NOTICES": None}
    return lql


def notices(run):
    return json.loads(run.ok().out).get("_notice", {})


def drift(lql, *flags):
    (row,) = lql.json("skills", "install", "lql-audit", *flags).data
    skill = lql.home / row["path"] / "SKILL.md"
    skill.write_text(skill.read_text().replace(VERSION, "0.0.1"))
    return skill


@pytest.mark.parametrize("flags", ["--agent claude", "--agent codex", "--agent claude --project"])
def test_a_drifted_skill_is_noticed_until_its_command_is_run(lql, flags):
    drift(lql, *flags.split())
    notice = notices(lql.json("context"))["skills"]
    assert "0.0.1" in notice["message"]
    assert "_notice" not in lql.follow(notice["command"]).toon
    assert notices(lql.json("context")) == {}


def test_a_notice_stays_out_of_bare_data(lql):
    drift(lql, "--agent", "claude")
    assert lql("view PROD-42").toon["_notice"]["skills"]["command"] == "lql skills install --refresh"
    run = lql("view PROD-42 --jq .id")
    assert run.out == "PROD-42\n"
    assert "lql skills install" in run.err


@pytest.mark.parametrize("variable", ["CI", "LQL_NO_NOTICES"])
def test_notices_can_be_silenced(lql, variable):
    drift(lql, "--agent", "claude")
    assert notices(lql.json("context", env={variable: "true"})) == {}


@pytest.mark.parametrize("content", [b"---\nname: lql\nmetadata:\n  version: 1.8.0\n---\n", b"\xff\x00", b""])
def test_a_skill_that_lql_did_not_install_is_not_its_business(lql, content):
    drift(lql, "--agent", "claude").write_bytes(content)
    assert notices(lql.json("context")) == {}


def test_a_checkout_checks_nothing_and_keeps_nothing(lql):
    assert notices(lql.json("view PROD-42")) == {}
    assert list(lql.home.iterdir()) == []


def test_a_newer_tag_is_noticed_by_a_later_command_which_imports_nothing_slow(lql, tmp_path):
    copy = Copy(lql, from_git(repository(tmp_path / "origin", "v0.0.1", "v99.0.0")))
    lql.process("--version").ok()
    eventually(lambda: copy.remembered("newest"))
    run = lql.process("--version --format json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert notices(run)["update"] == {"message": f"lql 99.0.0 is out; this is {VERSION}.", "command": "lql upgrade"}
    imported = {line.rpartition("|")[2].strip() for line in run.err.splitlines()}
    assert "lql.tool.upgrade.news" in imported
    assert imported.isdisjoint({"socket", "ssl", "subprocess", "hashlib", "importlib.metadata", "dataclasses"})


def test_parallel_commands_start_one_check_and_do_not_wait_for_it(lql, tmp_path):
    copy, asked, gate = Copy(lql, from_git(tmp_path)), tmp_path / "asked", tmp_path / "gate"
    gate.touch()
    copy.stand_in(
        "git",
        f'echo "prompt=$GIT_TERMINAL_PROMPT askpass=$GIT_ASKPASS" >> {shlex.quote(str(asked))}\n'
        f"while [ -e {shlex.quote(str(gate))} ]; do sleep 0.05; done; exit 128",
    )
    try:
        started = [lql.start("--version", env={"GIT_ASKPASS": "a-dialog"}) for _ in range(3)]
        assert {(run.code, run.err) for run in map(finish, started)} == {(0, "")}
        assert eventually(lambda: asked.exists() and asked.read_text()) == "prompt=0 askpass=\n"
    finally:
        gate.unlink()
    assert lql.process("--version").ok().err == ""
    assert [path.name for path in copy.remembered("*")] == ["asked-1"]


def test_no_check_starts_when_silenced_or_without_a_state_folder(lql, tmp_path):
    copy = Copy(lql, from_git(tmp_path))
    lql.process("--version", env={"CI": "1"}).ok()
    assert lql.process("--version", env={"LQL_STATE_DIR": str(copy.records / "INSTALLER/state")}).ok().err == ""
    assert not copy.state.exists()


@pytest.mark.parametrize("record", [{"url": "file:///lql.whl", "archive_info": {}}, ["nonsense"]])
def test_a_copy_without_a_git_source_asks_no_one(lql, record):
    copy = Copy(lql, record)
    assert lql.process("--version").ok().err == ""
    assert not copy.state.exists()
