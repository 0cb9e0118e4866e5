"""An open issue of the plan is found from any machine, whenever it was made."""

import pytest

from tests.sync.test_sync import Clone

PLAN = "# Parser\n\n- [ ] T001 Read tokens\n- [ ] T002 Build the tree\n"


def grown(plan, command="sync"):
    first = plan(PLAN, command=command)
    before = first.text
    (first.lql.cwd / "other.csv").write_text("title\n" + "".join(f"Filler {n}\n" for n in range(101)))
    first.lql("apply other.csv --team PROD").ok()
    first.path.write_text(before + "- [ ] T003 Add fuzz tests\n")
    first.lql(f"{command} plan.md --team PROD").ok()
    return first


@pytest.mark.parametrize("command", ["sync", "apply", "import"])
def test_a_late_item_that_is_reworded_elsewhere_is_not_made_twice(plan, server, issue, command):
    first, late = grown(plan, command), issue("T003 Add fuzz tests")["identifier"]
    before = server.records()
    for title in ("T003 Add fuzz tests (200 cases)", "T003 fuzzing", "Add fuzz tests (200 cases)"):
        other = first.cloned(("T003.*", title))
        run = other.lql(f"{command} plan.md --team PROD")
        assert (run.code, late in run.err, server.records()) == (6, True, before)


def test_what_another_clone_added_is_named_beside_an_unlike_item(plan, issue):
    other = grown(plan).cloned(("T003.*", "T004 Write the manual"))
    rows = {(row["id"], row.get("sync")) for row in other.lql.json("sync plan.md").data}
    assert (issue("T003 Add fuzz tests")["identifier"], "not_in_the_file") in rows
    assert issue("T004 Write the manual")


@pytest.mark.parametrize("flags", ["--new-project Second", ""])
def test_another_spec_with_the_same_heading_is_no_doubt(tmp_path, server, flags):
    clone = Clone(tmp_path / "a", server, "")
    for name, items, place in (("a", "1. Log in", ""), ("b", "1. Pay\n- [ ] 2. Write integration tests", flags)):
        (clone.lql.cwd / name).mkdir()
        (clone.lql.cwd / name / "tasks.md").write_text(f"# Implementation Plan\n\n- [ ] {items}\n")
        clone.lql(f"sync {name}/tasks.md --team PROD {place}").ok()
    with (clone.lql.cwd / "a/tasks.md").open("a") as file:
        file.write("- [ ] 2. Write integration tests\n")
    assert [row.get("sync") for row in clone.lql.json("sync a/tasks.md").data] == [None]
    assert len(server.titled("2. Write integration tests")) == 2
