"""The manuals are small, well formed and true."""

import re
from pathlib import Path

import pytest

from lql import __version__
from lql.tool import skills
from lql.tool.skills import NAMES, shipped
from tests.audit import made_up
from tests.harness import tokens

_EXAMPLE = re.compile(r"(?ms)^([^\n]+?)(?: <<'EOF'\n(.*?\n)EOF)?$")


def test_every_manual_is_offered():
    assert {folder.name for folder in (Path(skills.__file__).parent / "manuals").iterdir()} == set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_manual_is_small_and_has_front_matter(name):
    text = shipped.text(name)
    assert len(text.splitlines()) <= 80
    assert tokens(text) <= (1000 if name == "lql" else 500)
    description = shipped.description(name)
    assert text.startswith(
        f'---\nname: {name}\ndescription: {description}\nmetadata:\n  lql-version: "{__version__}"\n---\n'
    )
    assert 0 < len(description) <= 1024
    assert not re.search(r": | #", description), "YAML would need it quoted"


@pytest.mark.parametrize("name", NAMES)
def test_every_example_runs_as_written(lql, name):
    """In order, as a reader would. OP and PATH stand for what an earlier example printed."""
    log = made_up.session("s", ("gh pr list --mine", 1, "unknown flag: --mine"))
    made_up.write(lql.home / ".claude/projects/app/s.jsonl", log)
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```$", shipped.text(name))
    assert len(blocks) == shipped.text(name).count("```") / 2 > 0
    printed = {}

    def filled(word):
        return printed[word[0].lower()]

    for line, piped in _EXAMPLE.findall("".join(blocks)):
        for stage in line.split(" | "):
            assert stage.startswith("lql ")
            run = lql(re.sub(r"\b(OP|PATH)\b", filled, stage[4:]), input=piped)
            assert run.code == 0, f"{stage}\n{run.err}"
            printed.update(re.findall(r"(?m)^(op|path): (.*)$", run.out))
            piped = run.out
