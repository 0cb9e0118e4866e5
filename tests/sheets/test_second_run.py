"""Whichever command made a plan and wherever it put it, a line that names no other place never makes it again."""

import shutil
import subprocess
from itertools import product

import pytest

from tests.harness import Cli
from tests.sheets.test_namesakes import COMMANDS, STEPS, listed

TEAM, PROJECT, OTHER = "--team PROD", "--team PROD --project Tokamak", "--team ENG"
PLACES = (TEAM, PROJECT, "--team PROD --new-project Shirt", "--parent PROD-43")
LINES = [
    (first, first_place, second, second_place)
    for first, first_place, second in product(COMMANDS, PLACES, COMMANDS)
    for second_place in dict.fromkeys((TEAM, first_place, *[OTHER] * (first_place == PROJECT)))
    if all(
        place in (TEAM, PROJECT, OTHER)
        for each, place in ((first, first_place), (second, second_place))
        if each == "import"
    )
]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for words in ("init -q --template=", "-c user.name=a -c user.email=a@b.c commit -q --allow-empty -m a"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    ("state", "form", "machine"),
    [("closed", "T00{} {}", "another"), ("open", "T01{} {}", "another"), ("closed", "T01{} {}", "this")],
)
@pytest.mark.parametrize("lines", LINES, ids=" ".join)
def test_an_item_has_one_issue(lql, server, tmp_path, repository, lines, state, form, machine):
    first, first_place, second, second_place = lines
    steps = STEPS[:2]
    (tmp_path / "other").mkdir()
    other = lql if machine == "this" else Cli(tmp_path / "other", server.url)
    for folder, items in ((lql.cwd / "a", listed(*steps)), (other.cwd / "b", listed(*steps, form=form))):
        shutil.copytree(repository, folder)
        (folder / "tasks.md").write_text(f"# Shirt\n\n{items}")
    lql(f"{first} a/tasks.md {first_place}").ok()
    if state == "closed":
        lql(f"update {server.titled('T001 Cut cloth')[0]['identifier']} --state Done").ok()

    def counts():
        return [sum(len(server.titled(f"T0{tens}{at} {step}")) for tens in "01") for at, step in enumerate(steps, 1)]

    done = other(line := f"{second} b/tasks.md {second_place}")
    if done.code:
        assert (done.code, "--force" in done.error["hint"], "--same-plan" in done.error["hint"]) == (6, False, True)
        assert other(f"{line} --same-plan").code in (0, 6)
    assert counts() == [1 + (second_place == OTHER)] * 2
