"""A script stands in for the installer here; test_install.py runs a real one."""

import shlex
import shutil

import pytest

from tests.tool.upgrade.copies import VERSION, Copy, from_git, repository


@pytest.fixture
def origin(tmp_path):
    return repository(tmp_path / "origin", "v0.0.1", "v99.0.0")


@pytest.fixture
def copy(lql, origin):
    return Copy(lql, from_git(origin), "uv")


def test_it_installs_the_newest_tag_and_refreshes_the_skills(lql, copy, origin, tmp_path):
    lql("skills install lql --agent claude").ok()
    newer = tmp_path / "newer"
    shutil.copytree(copy.site / "lql", newer / "lql")
    (newer / "lql/__init__.py").write_text('__version__ = "99.0.0"\n')
    (newer / "lql_py-99.0.0.dist-info").mkdir()
    site, old, new = (shlex.quote(str(path)) for path in (copy.site, tmp_path / "older", newer))
    copy.stand_in("uv", f'printf "%s\\n" "$@" > {new}/argv; mv {site} {old}; mv {new} {site}')
    result = lql.process("upgrade").toon
    assert (copy.site / "argv").read_text().splitlines()[-1] == f"git+{origin.as_uri()}@v99.0.0"
    assert (result["upgraded"], result["previous"], result["version"]) == (True, VERSION, "99.0.0")
    assert "_notice" not in result
    assert [row["change"] for row in result["skills"]] == ["updated"]
    assert "99.0.0" in (lql.home / ".claude/skills/lql/SKILL.md").read_text()


def test_a_check_installs_nothing(lql, copy):
    copy.stand_in("uv", "exit 1")
    result = lql.process("upgrade --check").toon
    assert (result["upgraded"], result["newest"]) == (False, "99.0.0")
    assert result["_notice"]["update"]["command"] == "lql upgrade"


def test_it_never_goes_back(lql, tmp_path):
    Copy(lql, from_git(repository(tmp_path / "origin", "v0.0.1")), "uv").stand_in("uv", "exit 1")
    assert lql.process("upgrade").toon["upgraded"] is False


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("printf 'error: full\\nhint: tidy' >&2; exit 1", "uv failed: error: full"),
        ("exit 0", f"this copy is version {VERSION}"),
    ],
)
def test_an_installer_that_did_not_do_it_is_an_error(lql, copy, script, said):
    copy.stand_in("uv", script)
    error = lql.process("upgrade", env={"LQL_NO_NOTICES": "1"}).error
    assert said in error["message"]
    assert "uv pip install" in error["hint"]


def test_a_source_that_is_gone_is_named(lql, tmp_path):
    Copy(lql, from_git(tmp_path / "gone"))
    assert (tmp_path / "gone").as_uri() in lql.process("upgrade").error["message"]


def test_a_copy_with_no_source_is_refused(lql):
    Copy(lql, None)
    run = lql.process("upgrade")
    assert (run.code, run.error["subtype"]) == (3, "cannot_upgrade")


def test_update_alone_points_to_both_meanings(lql):
    hint = lql("update").error["hint"]
    assert "lql upgrade" in hint
    assert "lql update ID" in hint
