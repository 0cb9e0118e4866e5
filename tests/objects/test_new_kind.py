"""A new kind is one declaration in one file. Here it is a milestone without its text, so the sandbox knows it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lql.catalog import CATALOG
from lql.objects.mutate import TEXT_OPTIONS

ROOT = Path(__file__).parents[2]
DECLARATION = """
from lql.model.fields import Day, Field
from lql.model.kind import Kind
from lql.model.kinds.common import IN_PROJECT, NAME, TARGET_DATE
from lql.model.name_rules import PROJECT_NAMES, NameRule
from lql.model.references import Reference
from lql.objects.crud import Noun

GATE = Kind(
    "gate",
    "projectMilestone",
    [
        Field("id"),
        Field("name", option=NAME),
        Reference("project", "project", "name", PROJECT_NAMES, option=IN_PROJECT, create_only=True),
        Day("target", "targetDate", option=TARGET_DATE, update_only=True),
    ],
    names=NameRule("gate", "projectMilestone"),
    label="name",
    columns="name project target",
)
COMMANDS = Noun(GATE, "Launch").commands()
"""
MAKE_INDEX = "from tools.reference import *; catalog.INDEX.write_text(text_of(Path('src/lql/commands.txt')))"


@pytest.fixture
def run(lql, tmp_path):
    """Runs a copy of lql that has the kind. Each line is a new process, as for a user."""
    shutil.copytree(ROOT / "src/lql", tmp_path / "lql")
    (tmp_path / "lql/workspace/gates.py").write_text(DECLARATION)
    lql.env["PYTHONPATH"] = str(tmp_path)
    subprocess.run([sys.executable, "-c", MAKE_INDEX], cwd=ROOT, env=lql.env, check=True)
    return lql.process


def test_a_declared_kind_has_its_commands_and_no_flag_that_it_cannot_obey(lql, run, server):
    assert run("gate create Audit --project Tokamak").toon["verified"]
    assert run("gate edit audit --target-date 2031-02-01").toon["op"] == 2
    audit = {"name": "Audit", "project": "Tokamak", "target": "2031-02-01"}
    assert run("list gates --where 'target > 2031-01-01'").toon["gates"] == [audit]
    run("undo 2").ok()
    assert run("gate view Audit --format json").data == audit | {"target": None}
    run("gate delete Audit").ok()
    assert "Audit" not in run("gates").ok().out

    server.forget()
    for line in (
        "update Launch --append More",
        "update Launch --project Observability",
        "create Audit --project Tokamak --description-file notes.md",
        "create Audit --project Tokamak --target-date 2031-02-01",
        "view Launch --body",
    ):
        refused = lql.start(f"gate {line}")  # `run` would check the hint against commands that lack the kind
        assert b"subtype: unknown_flag" in refused.communicate()[1], line
    assert server.stats["requests"] == 0


def test_text_flags_go_only_with_a_body():
    texts = {option.name for option in TEXT_OPTIONS}
    for command in CATALOG.commands():
        if command.kind and command.kind.body is None:
            assert not texts & {option.name for option in command.options}, command.name
