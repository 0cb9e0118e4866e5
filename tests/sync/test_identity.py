"""Ordinary edits that leave in doubt which issue an item, a marker or a reference means."""

import re

import pytest

from lql.host import files
from lql.sheets.task_markers import MARKER
from tests.sync.test_sync import Clone, Killed


def edited(clone, *edits):
    for old, new in edits:
        text, count = re.subn(old, new, clone.text, count=1)
        assert count
        clone.path.write_text(text)
    return clone


def blockers(server, issue):
    query = "query($id:String!){issue(id:$id){inverseRelations{nodes{issue{identifier}}}}}"
    found = server.gql(query, id=issue["identifier"])["issue"]["inverseRelations"]["nodes"]
    return {each["issue"]["identifier"] for each in found}


def states(server, title):
    return sorted(each["state"] for each in server.titled(title))


CHORES = "# Chores\n\n- [ ] Sweep\n- [ ] Dust\n- [ ] Oil the door\n"


@pytest.mark.parametrize("command", ["sync", "apply"])
@pytest.mark.parametrize("note", ["", "  - both hinges\n"])
def test_a_task_that_recurs_is_a_new_issue_each_time(plan, server, note, command):
    clone = plan(CHORES, command=command)
    for times in (1, 2):
        (last,) = (each for each in server.titled("Oil the door") if each["state"] != "Done")
        clone.lql(f"close {last['identifier']}").ok()
        edited(clone, (r"(?s)- \[.\] Oil.*", "")).sync().ok()
        edited(clone, (r"\Z", f"- [ ] Oil the door\n{note}")).sync().ok()
        assert (states(server, "Oil the door").count("Done"), "[x]" in clone.text) == (times, False)
        assert len(server.titled("Oil the door")) == times + 1


@pytest.mark.parametrize("flag", ["--force", "--new-plan", "--again", "--new-project Spring"])
def test_the_next_plan_in_the_file_can_repeat_a_finished_task(plan, server, flag):
    clone = plan(CHORES.replace("[ ]", "[x]"))
    clone.path.write_text("# Chores\n\n- [ ] Paint\n- [ ] Dust\n")
    assert "--new-plan" in clone.sync("--team PROD").error["hint"]
    clone.sync(f"--team PROD {flag}").ok()
    assert (len(server.titled("Dust")), states(server, "Dust").count("Done"), "[x]" in clone.text) == (2, 1, False)


def test_nor_is_that_task_taken_for_one_that_was_applied(plan, issue):
    clone = plan(CHORES, command="apply")
    clone.lql(f"close {issue('Dust')['identifier']}").ok()
    clone.path.write_text("# Chores\n\n- [ ] Paint\n- [ ] Dust\n")
    assert clone.sync("--team PROD").code == 6


NUMBERED = "- [ ] T001 Weigh\n- [ ] T002 Mix\n- [ ] T003 Bake{}\n"
DOUBLED = (r"(- . . T003)", r"- [ ] T002 Heat\n\1")


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        (NUMBERED.format(" (depends on T002)"), DOUBLED),
        (NUMBERED.format("\n\nT002 blocks T003."), DOUBLED),
        (NUMBERED.format(" (depends on T002)"), (r".*T002 Mix.*\n", "")),
    ],
)
def test_a_reference_that_nobody_edited_keeps_its_issue(plan, server, issue, text, edit):
    clone = plan(text)
    before = blockers(server, issue("T003 Bake")), issue("T003 Bake")["description"]
    clone = clone.cloned(edit)
    for _ in range(2):
        clone.sync().ok()
        assert (blockers(server, issue("T003 Bake")), issue("T003 Bake")["description"]) == before
    assert len(before[0]) == 1


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        ("1. [ ] Weigh\n1. [ ] Mix\n1. [ ] T003 Bake (depends on 2)\n", (r"\A", "1. [ ] Shop\n")),
        ("## A\n- [ ] Mix\n## B\n- [x] Mix\n- [ ] T003 Bake (blocked by: Mix)\n", (r".*\[x\].*\n", "")),
    ],
)
def test_one_that_now_names_another_item_is_refused_until_linear_agrees(plan, server, issue, text, edit):
    clone, before = plan(text).cloned(edit), server.records()
    assert (clone.sync().code, server.records()) == (6, before)
    first = MARKER.search(clone.text)["issue"]
    clone.lql(f"update {issue('T003 Bake')['identifier']} --blocked-by {first}").ok()
    clone.sync().ok()
    assert blockers(server, issue("T003 Bake")) == {first}


def test_but_follows_an_item_that_is_made_anew(plan, server, issue):
    clone = plan(NUMBERED.format(" (depends on T002)"))
    clone.lql(f"delete {issue('T002 Mix')['identifier']}").ok()
    edited(clone, (r"Mix <.*", "Stir")).sync().ok()
    assert issue("T002 Stir")["identifier"] in blockers(server, issue("T003 Bake"))


@pytest.mark.parametrize("command", ["sync", "apply"])
def test_a_new_reference_to_two_items_is_refused(tmp_path, server, command):
    clone, before = Clone(tmp_path / "a", server, NUMBERED.format(" (depends on T002)")), server.records()
    done = edited(clone, DOUBLED).lql(f"{command} plan.md --team PROD")
    assert (done.code, server.records(), "more than one" in done.err) == (2, before, True)


def test_so_is_one_that_a_synced_item_gains(plan):
    assert plan(NUMBERED.format("")).cloned(DOUBLED, ("Bake", "Bake (depends on T002)")).sync().code == 2


def test_typed_numbers_count_where_they_differ(plan, server, issue):
    plan("1. [ ] Weigh\n3. [ ] Mix\n4. [ ] Heat\n5. [ ] Bake (depends on 3)\n")
    assert blockers(server, issue("Bake")) == {issue("Mix")["identifier"]}


@pytest.mark.parametrize(
    "edit",
    [
        ("Oil the door", "Oil the door\n- [ ] Lock up"),
        ("Oil the door", "Oil the door\n  - [ ] Buy oil"),
        ("Oil the door", "Oil the back door\n- [ ] Lock up"),
        (r"Sweep(.*\n.*)Dust", r"Dust\1Sweep"),
        (r"\[x\] Air", "[ ] Paint"),
    ],
)
def test_a_marker_on_another_items_line_is_refused(plan, server, edit):
    clone, before = plan(f"{CHORES}- [x] Air\n").cloned(edit), server.records()
    assert (clone.sync().code, clone.sync("--force").code, server.records()) == (6, 6, before)


def test_new_items_get_the_milestone_of_their_parent_or_new_heading(plan, issue):
    clone = plan("## Dough\n- [ ] Mix\n## Oven\n- [ ] Bake\n- [ ] Cool\n", "--team PROD --new-project Bread")
    clone.lql(f"update {issue('Cool')['identifier']} --project none").ok()
    clone = clone.cloned((r"(Mix.*\n)", r"\1  - [ ] Knead\n"))
    clone.sync().ok()
    edited(clone, (r"\Z", "  - [ ] Fan\n- [ ] Slice\n## Shop\n- [ ] Sell\n  - [ ] Wrap\n")).sync().ok()
    edited(clone, (r"\Z", "- [ ] Count\n")).sync("--project Bread").ok()
    found = [issue(title)["projectMilestone"] for title in ("Knead", "Fan", "Slice", "Sell", "Wrap", "Count")]
    assert (found, issue("Fan")["project"]) == (["Dough", None, "Oven", "Shop", "Shop", "Shop"], None)


def test_an_imported_file_is_tied(plan, server):
    text = "## Dough\n- [x] T001 Mix\n  - well\n  - [ ] T002 Knead\n## Oven\n- [ ] T003 Bake (depends on T001)\n"
    clone, before = plan(text, command="import"), server.records()
    clone.sync("--team PROD").ok()
    assert (len(MARKER.findall(clone.text)), server.records()) == (3, before)


def test_what_another_clone_added_has_not_left_a_stale_one(plan, issue):
    stale = plan(CHORES)
    stale.cloned((r"\Z", "  - [ ] Buy oil\n")).sync().ok()
    for _ in range(2):
        assert stale.found() == {(issue("Buy oil")["identifier"], "not_in_the_file")}


def test_an_item_that_is_retitled_after_a_stopped_run_is_not_made_twice(plan, server, monkeypatch):
    def stop(path, content):
        raise Killed

    clone = edited(plan(CHORES), (r"\Z", "- [ ] Paint\n"))
    with monkeypatch.context() as patched:
        patched.setattr(files, "write_atomically", stop)
        with pytest.raises(Killed):
            clone.sync()
    assert (edited(clone, ("Paint", "Whitewash it all")).sync().code, server.titled("Whitewash it all")) == (6, [])


def test_a_blocker_is_removed_though_other_words_name_no_task(plan, server, issue):
    plan(NUMBERED.format(" (depends on T002, a permit)")).cloned(("T002, ", "")).sync().ok()
    assert blockers(server, issue("T003 Bake")) == set()


def test_a_numbered_item_does_not_move_under_its_lost_parents_namesake(plan, issue):
    clone = plan("## A\n- [ ] 1. Weigh\n- [ ] 2. Mix\n## B\n- [ ] 1. Heat\n- [ ] 2. Bake\n- [ ] 2.1 Turn\n")
    clone.cloned((r".*Bake.*\n", "")).sync().ok()
    assert issue("2.1 Turn")["parent"] is None


@pytest.mark.parametrize("inserted", ["\n  - both hinges", "\n\n## Later", "\n- a remark"])
def test_a_marker_that_slid_onto_a_line_that_is_no_item_is_refused(plan, server, inserted):
    clone, before = plan(CHORES).cloned(("Oil the door", f"Oil the door{inserted}")), server.records()
    assert (clone.sync().code, clone.sync("--force").code, server.records()) == (6, 6, before)


def test_nor_does_a_copy_take_the_issue_of_the_line_that_it_was_made_from(plan, server):
    clone = plan(CHORES).cloned((r"(- . . )Oil the door( <.*\n)", r"\1Oil the gate\2\1Oil the door\n"))
    assert (clone.sync().code, server.titled("Oil the gate")) == (6, [])


def test_a_sentence_that_nobody_edited_does_not_order_other_items(plan, server):
    clone = plan("1. [ ] Weigh\n1. [ ] Mix\n1. [ ] Bake\n\nStep 2 blocks step 3.\n")
    clone, before = clone.cloned((r"\A", "1. [ ] Shop\n")), server.records()
    assert (clone.sync().code, server.records()) == (6, before)
    edited(clone, ("Step 2 blocks step 3", "Step 3 blocks step 4")).sync().ok()


@pytest.mark.parametrize("core", ["Core", "Main"])
def test_a_moved_item_does_not_bring_its_milestone_to_a_new_heading(plan, issue, core):
    clone = plan("## Setup\n- [ ] Buy\n## Core\n- [ ] Mix\n- [ ] Bake\n- [ ] Cool\n", "--team PROD --new-project Bread")
    moved = (r"(- \[ \] Cool.*\n)", r"- [ ] Turn\n## Polish\n\1- [ ] Glaze\n")
    edited(clone, ("Core", core), moved).sync().ok()
    assert [issue(title)["projectMilestone"] for title in ("Turn", "Cool", "Glaze")] == ["Core", "Core", "Polish"]


@pytest.mark.parametrize("command", ["sync", "apply", "import"])
def test_a_milestone_with_the_headings_name_wins(plan, lql, issue, command):
    lql("project create Bread --team PROD").ok()
    clone = plan("## Setup\n- [ ] Buy\n## Polish\n- [ ] Mix\n", "--team PROD --project Bread", command)
    for name in ("Core", "Polish"):
        lql(f"milestone create {name} --project Bread").ok()
    lql(f"update {issue('Mix')['identifier']} --milestone Core").ok()
    edited(clone, (r"\Z", "- [ ] Glaze\n")).lql(f"{command} plan.md --team PROD").ok()
    assert issue("Glaze")["projectMilestone"] == "Polish"


def test_a_bare_line_agrees_with_the_description_it_was_tied_to_and_never_replaces_it(plan, server, issue):
    first = plan("- [ ] Weigh\n  - to the gram\n")
    tied = first.cloned((r"(?s) lql:.*", " -->\n"))
    tied.sync().ok()
    assert tied.found() == set()
    assert tied.cloned((r"\Z", "  - roughly\n")).sync().code == 6
    assert "gram" in issue("Weigh")["description"]


def test_a_second_apply_of_an_edited_plan_points_to_sync(plan):
    clone = plan("- [ ] Weigh\n", command="apply")
    clone.path.write_text("- [ ] Weigh\n  - to the gram\n- [ ] Mix\n")
    run = clone.lql("apply plan.md --team PROD")
    assert (run.code, "use lql sync" in run.err) == (7, True)
