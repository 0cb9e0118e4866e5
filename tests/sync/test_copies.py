"""A marker is its item's wherever a formatter puts it, and an issue is one file's wherever its marker is copied."""

import re
import subprocess

import pytest

from lql.sheets.task_markers import MARKER
from tests.harness import Cli

PLAN = "# Bread\n\n- [ ] Weigh the Flour\n  - [ ] Sift it\n- [ ] Mix the dough\n  - by hand\n- [ ] Bake the loaf\n"
FIRST, NEXT = "specs/1/tasks.md", "specs/2/tasks.md"


def put(lql, name, text):
    (path := lql.cwd / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.fixture
def marked(lql):
    path = put(lql, FIRST, PLAN)
    lql(f"sync {FIRST} --team PROD").ok()
    return path.read_text()


@pytest.fixture
def clone(tmp_path, server):
    (tmp_path / "clone").mkdir()
    lql = Cli(tmp_path / "clone", server.url)
    subprocess.run(["git", "init", "-q"], cwd=lql.cwd, check=True)
    return lql


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r" (<!--.*)", r"\n    \1"),
        (r" (<!--.*)", r"\n\1"),
        (r" (<!--.*)", r"\n\n      \1\n"),
        (r" (\w+ <!--.*)", r"\n      \1"),
        (r" (lql:.*)", r"\n      \1"),
        (r"<!-- (.*) -->", r"<!--\n\1\n-->"),
    ],
)
def test_a_marker_that_was_wrapped_is_its_items(marked, clone, server, issue, old, new, end):
    text, before = re.sub(old, new, marked).replace("\n", end), server.records()
    path = put(clone, FIRST, text)
    assert (clone.json(f"sync {FIRST}").data, server.records(), path.read_bytes()) == ([], before, text.encode())
    server.set(issue("Bake the loaf")["identifier"], stateId=server.gql(_DONE)["workflowStates"]["nodes"][0]["id"])
    put(clone, FIRST, text.replace("Sift", "Sieve"))
    assert len(clone.json(f"sync {FIRST}").data) == 2
    assert issue("Sieve it")["parent"] == issue("Weigh the Flour")["identifier"]
    assert ("[x] Bake" in path.read_text(), len(MARKER.findall(path.read_text()))) == (True, 4)
    assert clone.json(f"sync {FIRST}").data == []


_DONE = '{workflowStates(filter:{name:{eq:"Done"},team:{key:{eq:"PROD"}}}){nodes{id}}}'


def test_an_item_with_two_markers_is_refused(marked, lql):
    put(lql, FIRST, marked.replace("- [ ] Sift it ", ""))
    assert "two markers" in lql(f"sync {FIRST}").error["message"]


def test_a_marker_is_sent_only_as_code(marked, lql, issue):
    sample = MARKER.search(marked)[0].strip()
    put(lql, FIRST, marked.replace("[ ] Sift", "Sift") + f"\n  ```\n  {sample}\n  ```\n")
    lql(f"sync {FIRST}").ok()
    assert issue("Weigh the Flour")["description"][2:] == "Sift it"
    assert sample in issue("Bake the loaf")["description"]


@pytest.mark.parametrize("keeps_markers", [True, False])
@pytest.mark.parametrize("machine", ["lql", "clone"])
@pytest.mark.parametrize("name", [NEXT, "specs/1/next.md"])
def test_a_copy_never_edits_the_first_plan(marked, request, server, issue, name, machine, keeps_markers):
    lql, before = request.getfixturevalue(machine), server.records()
    put(lql, FIRST, marked)
    text = (marked if keeps_markers else PLAN).replace("loaf", "cake")
    path = put(lql, name, text)
    for flags in ("--team PROD", "--team PROD --force") if keeps_markers else ("--team PROD",):
        assert (lql(f"sync {name} {flags}").code, server.records(), path.read_text()) == (6, before, text)
    for _ in range(2):
        lql(f"sync {name} --team PROD --again").ok()
        assert [len(server.titled(title)) for title in ("Sift it", "Bake the loaf", "Bake the cake")] == [2, 1, 1]
    assert MARKER.sub("", path.read_text()) == PLAN.replace("loaf", "cake")
    assert lql.json(f"sync {name}").data == lql.json(f"sync {FIRST}").data == []


def test_nor_does_a_line_that_is_copied_into_another_plan(marked, lql, server, issue):
    path = put(lql, "cake.md", "- [ ] Whisk\n")
    lql("sync cake.md --team PROD").ok()
    path.write_text(path.read_text() + marked.splitlines()[-1].replace("loaf", "cake"))
    assert "--again" in lql("sync cake.md").error["hint"]
    lql("sync cake.md --again").ok()
    assert all(map(issue, ("Whisk", "Bake the loaf", "Bake the cake")))


def test_the_first_plan_goes_on_beside_its_copy(marked, lql, issue):
    put(lql, NEXT, marked)
    put(lql, FIRST, marked.replace("loaf", "rolls"))
    lql(f"sync {FIRST}").ok()
    assert issue("Bake the rolls")


@pytest.mark.parametrize("machine", ["lql", "clone"])
def test_a_file_that_was_moved_goes_on(marked, request, lql, issue, machine):
    (lql.cwd / FIRST).unlink()
    lql = request.getfixturevalue(machine)
    put(lql, "done/bread.md", marked.replace("loaf", "rolls").replace("# Bread", "# Rolls"))
    lql("sync done/bread.md").ok()
    assert issue("Bake the rolls")


@pytest.mark.parametrize(("heading", "code"), [("# Bread", 0), ("# Cake", 6)])
def test_another_checkout_on_this_machine_is_a_clone_if_it_has_the_heading(marked, lql, clone, issue, heading, code):
    path = put(clone, FIRST, marked.replace("loaf", "rolls").replace("# Bread", heading))
    assert lql(f"sync {path}").code == code
    lql(f"sync {path} --force").ok()
    assert issue("Bake the rolls")


def test_a_plan_whose_items_are_mostly_others_is_doubted(marked, clone, issue):
    put(clone, FIRST, marked.replace("Flour", "sugar").replace("dough", "batter").replace("loaf", "cake"))
    assert clone(f"sync {FIRST}").code == 6
    clone(f"sync {FIRST} --force").ok()
    assert issue("Bake the cake")
