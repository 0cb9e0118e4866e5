"""The docs say what the program does."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lql.errors import Fault
from tests.harness import commands_in, problem_of
from tools import plugin, reference

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
each_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)


@pytest.mark.parametrize("page", reference.PAGES, ids=str)
def test_a_generated_page_is_current(page):
    assert (ROOT / page).read_text(encoding="utf-8") == reference.text_of(page), "run: make docs"


def test_the_plugin_holds_nothing_that_is_no_longer_generated():
    held = {path.relative_to(ROOT) for path in (ROOT / plugin.FOLDER).rglob("*") if path.is_file()}
    assert held - plugin.PAGES.keys() == set()


def refused(lines):
    return {line: problem for line in lines if (problem := problem_of(line))}


@each_page
def test_every_command_in_a_page_parses(page):
    text = page.read_text(encoding="utf-8")
    lead, up_to_redirection = r"\$ |.* \| |(?:[A-Z_]+=\S+ )+", r"""(?:[^'"|<>#\n]|'[^'\n]*'|"[^"\n]*")*"""
    in_fences = "".join(re.findall(r"(?s)```sh\n(.*?)```", text))
    code = "\n".join([*re.findall(r"(?m)^    (.*)", text), in_fences])
    blocks = re.findall(f"(?m)^(?:{lead})?(lql {up_to_redirection})", code)
    assert refused(blocks) == {}
    # In a sentence a command may be named without its arguments.
    inline = refused(re.findall(r"`(lql [^`]*)`", text.replace("\n", " ")))
    assert {
        line: why for line, why in inline.items() if not why.endswith(("is missing.", "was given.", "needs a value."))
    } == {}


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_every_link_in_a_page_leads_somewhere(page):
    links = re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [file for file, _ in targets if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in targets if anchor and anchor not in anchors_of(file)] == []


def test_every_command_in_a_fixed_hint_parses():
    """Hints that are built from the caller's line are checked by the harness, in every test that meets one."""
    hints = [fault.hint for fault in Fault]
    for file in (ROOT / "src/lql").rglob("*.py"):
        tree = ast.parse(file.read_text(encoding="utf-8"))
        formatted = {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
        for node in ast.walk(tree):
            names = [target.id for target in getattr(node, "targets", ()) if isinstance(target, ast.Name)]
            if re.search("(?i)hint|advice|command$", " ".join([*names, getattr(node, "arg", None) or ""])):
                texts = [each for each in ast.walk(node) if isinstance(each, ast.Constant) and each not in formatted]
                hints += [text.value for text in texts if isinstance(text.value, str)]
    lines = [line for hint in hints for line in commands_in(hint)]
    assert len(lines) > 40
    assert refused(lines) == {}


@pytest.mark.parametrize(
    "page", ["README.md", "docs/output.md", "docs/guesses.md", "docs/conditions.md", "docs/safe-writes.md"]
)
def test_the_sessions_shown_are_real_output(lql, page):
    sessions = re.findall(r"(?m)^    \$ lql (.*)\n((?:    (?!\$).*\n)+)", (ROOT / page).read_text(encoding="utf-8"))
    assert sessions
    for line, shown in sessions:
        run = lql(line)
        assert run.err + run.out == re.sub(r"(?m)^    ", "", shown)


def fenced(page, language):
    return re.search(f"(?s)```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))[1]


def test_the_sample_config_and_plan_work(lql):
    assert len(lql.json("apply -", input=fenced("docs/plans-and-exports.md", "json")).data) == 3
    lql.configure(fenced("docs/configuration.md", "toml"))
    assert lql("todo --priority blazing").toon["issues"]


@pytest.mark.slow
def test_the_demo_runs():
    done = subprocess.run([sys.executable, ROOT / "tools/demo.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "issues[3]" in done.stdout
    assert "PROD-23 is held by" in done.stdout
