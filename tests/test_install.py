"""The package as users get it: installed into a clean environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.audit import made_up
from tests.tool.upgrade.copies import VERSION, eventually, repository

pytestmark = pytest.mark.install

_CHECKOUT = Path(__file__).parents[1]
_NOT_INHERITED = ("LQL_", "LINEAR_", "PYTHON", "GIT_", "CLAUDE_", "CODEX_", "XDG_STATE_HOME")


class User:
    """Someone with an empty home folder and a new virtual environment. pip keeps this machine's settings."""

    def __init__(self, folder):
        self.home, self.programs = folder / "home", folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        (self.home / ".claude").mkdir(parents=True)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        places = {"XDG_CONFIG_HOME": str(Path.home() / ".config"), "XDG_CACHE_HOME": str(Path.home() / ".cache")}
        self.env = places | inherited | {"HOME": str(self.home), "USERPROFILE": str(self.home), "CI": ""}
        self.run(sys.executable, "-m", "venv", self.programs.parent)

    def run(self, *argv):
        done = subprocess.run(argv, cwd=self.home, env=self.env, stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    def install(self, requirement):
        self.run(self.programs / "python", "-m", "pip", "install", "--no-compile", requirement)

    def lql(self, line):
        return json.loads(self.run(self.programs / "lql", *line.split(), "--format", "json"))


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def source(tmp_path):
    """The working tree, whatever its own git holds."""
    folder = tmp_path / "source"
    shutil.copytree(_CHECKOUT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(_CHECKOUT / name, folder)
    return folder


def assert_everything_runs(user):
    """Between them, these need every dependency and every file that is not Python."""
    assert user.lql("--version")["data"]["version"] == VERSION
    assert user.lql("--sandbox update PROD-42 --append Seen")["data"]["verified"] is True
    assert user.run(user.programs / "lql", "--sandbox", "view", "PROD-42", "--jq", ".id").strip() == "PROD-42"
    for form in ("toon", "table"):
        assert "PROD-42" in user.run(user.programs / "lql", "--sandbox", "list", "--format", form)

    names = {row["name"] for row in user.lql("skills list")["data"]}
    assert "lql-audit" in names
    user.lql("skills install")
    assert {path.parent.name for path in user.home.glob(".claude/skills/*/SKILL.md")} == names - {"lql-audit"}

    log = made_up.session("s", ("gh pr list --mine", 1, "unknown flag: --mine"))
    made_up.write(user.home / ".claude/projects/app/s.jsonl", log)
    assert "--mine" in json.dumps(user.lql("audit --tool gh --html report.html")["data"])
    assert "--mine" in (user.home / "report.html").read_text(encoding="utf-8")

    tour = user.run(user.programs / "python", _CHECKOUT / "tools/demo.py")
    assert "PROD-23 is held by" in tour
    assert f"{user.programs / 'lql'} --sandbox" in tour


def test_from_a_wheel(user, source):
    user.run(sys.executable, "-m", "build", source)  # by way of an sdist, so that one is proved too
    (wheel,) = source.glob("dist/*.whl")
    user.install(wheel)
    assert_everything_runs(user)


def test_from_a_git_url_and_on_to_the_next_release(user, source):
    user.install(f"git+{repository(source, f'v{VERSION}').as_uri()}")
    version_file = source / "src/lql/__init__.py"
    version_file.write_text(version_file.read_text().replace(VERSION, "99.0.0"))
    repository(source, "v99.0.0")
    assert_everything_runs(user)

    assert eventually(lambda: user.lql("context").get("_notice"))["update"]["command"] == "lql upgrade"
    upgrade = user.lql("upgrade")
    assert (upgrade["data"]["installer"], upgrade["data"]["upgraded"], upgrade.get("_notice")) == ("pip", True, None)
    after = user.lql("--version")
    assert (after["data"]["version"], after.get("_notice")) == ("99.0.0", None)
    assert "99.0.0" in (user.home / ".claude/skills/lql/SKILL.md").read_text(encoding="utf-8")
    assert not list(user.home.rglob("*.bak"))
    assert user.lql("upgrade")["data"]["upgraded"] is False
