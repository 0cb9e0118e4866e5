"""An item is unchanged only if the file and Linear agree, whichever command came before."""

import pytest

from lql.sheets.task_markers import MARKER
from tests.sync.test_identity import blockers, edited
from tests.sync.test_sync import Clone

PLAN = "- [ ] T001 Weigh\n- [ ] T002 Mix\n- [ ] T003 Bake (depends on T001, T002)\n"
COMMANDS = ("import", "apply", "sync")


@pytest.fixture
def names(issue):
    return lambda *titles: {issue(title)["identifier"] for title in titles}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("outsider", ["", ", ENG-7"])
def test_a_blocker_that_left_an_unmarked_file_is_removed(plan, server, issue, names, command, outsider):
    clone = plan(PLAN, command=command)
    clone.path.write_text(PLAN.replace(", T002", outsider))
    clone.sync().ok()
    assert blockers(server, issue("T003 Bake")) - {"ENG-7"} == names("T001 Weigh")
    assert clone.sync().toon["unchanged"] == 3


@pytest.mark.parametrize("words", ["depends on T001", "depends on ENG-7", "blocks ENG-7"])
def test_an_older_version_of_a_marked_file_removes_nothing(plan, server, words):
    clone = plan(PLAN)
    older = clone.text
    edited(clone, ("(Mix.*)", rf"\1\n  - {words}")).sync().ok()
    clone.path.write_text(older)
    related = "{issueRelations(first:250){nodes{id}}}"
    before = server.gql(related)
    for _ in range(2):
        assert "only in Linear" in clone.sync().ok().out
        assert server.gql(related) == before


def test_an_issue_that_moved_is_still_the_one_that_the_file_names(plan, server):
    clone = plan("- [ ] Mix (depends on ENG-7)\n- [ ] Bake\n  - Blocks ENG-7\n")
    clone.lql("update ENG-7 --team PROD").ok()
    before = server.records()
    assert (clone.sync().toon["unchanged"], server.records()) == (2, before)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("update {mix} --blocked-by {weigh}", "blocked by {weigh} only in Linear"),
        ("unlink {bake} {weigh}", "blocked by {weigh} only in the file"),
        ("update {mix} --parent {weigh}", "parent: none in the file, '{weigh}' in Linear"),
        ("update {mix} --parent PROD-42", "parent: none in the file, 'PROD-42' in Linear"),
        ("update {mix} --title Stir", "title: 'T002 Mix' in the file, 'Stir' in Linear"),
    ],
)
def test_what_still_differs_is_a_row_and_not_unchanged(plan, line, said):
    clone = plan(PLAN)
    ids = dict(zip(("weigh", "mix", "bake"), (each["issue"] for each in MARKER.finditer(clone.text)), strict=True))
    clone.lql(line.format_map(ids)).ok()
    done = clone.sync().ok()
    assert (done.toon["unchanged"], said.format_map(ids) in done.out) == (2, True)


@pytest.mark.parametrize("command", ["import", "apply"])
@pytest.mark.parametrize(
    ("flag", "field"), [("--blocked-by {}", "blocked_by"), ("--parent {}", "parent"), ("--state Done", "state")]
)
def test_a_second_import_or_apply_names_it_too(plan, issue, command, flag, field):
    clone = plan(PLAN, command=command)
    clone.lql(f"update {issue('T002 Mix')['identifier']} {flag.format(issue('T001 Weigh')['identifier'])}").ok()
    rows = clone.lql.json(f"{command} plan.md --team PROD").data
    assert [row.get("differs") or [*row.get("now", ())] for row in rows] == [[], [field], []]


@pytest.mark.parametrize(("command", "is_elsewhere"), [("apply", False), ("sync", False), ("sync", True)])
def test_an_issue_that_an_item_blocks_is_kept_in_step(plan, issue, command, is_elsewhere):
    clone = plan("- [ ] Mix\n- [ ] Bake\n  - Blocks ENG-7\n", command=command)
    clone = edited(clone.cloned() if is_elsewhere else clone, (r"(?s)(Mix.*?\n)(.*\n)(  - Blocks.*)", r"\1\3\2"))
    clone.sync().ok()
    assert [each["relations"] for each in map(issue, ("Mix", "Bake"))] == [{("blocks", "ENG-7")}, set()]


def test_an_item_may_block_another_by_its_identifier(plan, server, issue):
    clone = plan("- [ ] Mix\n- [ ] Bake\n")
    edited(clone, (r"(Mix.*\n)", rf"\1  - Blocks {issue('Bake')['identifier']}\n"))
    for _ in range(2):
        clone.sync().ok()
        assert blockers(server, issue("Bake")) == {issue("Mix")["identifier"]}


RENUMBERED = (("T003 Bake", "T004 Bake"), ("- . . T002 Mix", "- [ ] T002 Heat\n- [ ] T003 Mix"))


def test_an_edited_list_of_blockers_is_read_afresh(plan, server, issue, names):
    clone = edited(plan(PLAN), *RENUMBERED, ("T001, T002", "T001, T002, T003"))
    for _ in range(2):
        assert "other items" not in clone.sync().ok().err
        assert blockers(server, issue("T004 Bake")) == names("T001 Weigh", "T002 Heat", "T003 Mix")


def test_an_unedited_list_that_now_names_other_items_is_refused(plan, server):
    clone, before = edited(plan(PLAN), *RENUMBERED), server.records()
    assert (clone.sync().code, server.records()) == (6, before)
    edited(clone, ("T001, T002", "T001, T003")).sync().ok()


STAGES = "## Prepare\n- [ ] 1. Dump\n- [ ] 2. Write tests\n## Migrate\n- [ ] 3. Copy\n- [ ] 4. Write tests\n"


@pytest.mark.parametrize("first", COMMANDS)
@pytest.mark.parametrize("second", COMMANDS)
@pytest.mark.parametrize("text", [STAGES, STAGES.replace("## Migrate\n", "")], ids=["headings", "numbers"])
def test_namesakes_are_not_crossed(plan, server, issue, first, second, text):
    clone = plan(text, command=first)
    clone.path.write_text(text + "  - [ ] Fuzz\n- [ ] 5. Ship (depends on 4)\n")
    clone.lql(f"{second} plan.md --team PROD --same-plan").ok()
    meant = issue("4. Write tests")["identifier"]
    assert (issue("Fuzz")["parent"], blockers(server, issue("5. Ship"))) == (meant, {meant})


def test_namesakes_that_nothing_tells_apart_are_refused(plan, server):
    clone = plan(STAGES, command="apply")
    clone.path.write_text("## All\n- [ ] Dump\n- [ ] Copy\n- [ ] Write tests\n  - [ ] Fuzz\n")
    assert (clone.lql("import plan.md --team PROD --same-plan").code, server.titled("Fuzz")) == (6, [])


@pytest.mark.parametrize(("command", "flags"), [("apply", ""), ("import", "--team PROD")])
def test_a_new_item_joins_the_plans_project(plan, issue, command, flags):
    clone = plan(PLAN, "--team PROD --project Tokamak", command)
    edited(clone, (r"\Z", "  - [ ] Turn\n- [ ] Cool\n")).lql(f"{command} plan.md {flags}").ok()
    assert [issue(title)["project"] for title in ("Turn", "Cool")] == ["Tokamak"] * 2


@pytest.mark.parametrize(
    "edits",
    [
        [("T001 Weigh", "T000 Shop\n- [ ] T001 Weigh")],
        [("T002 Mix", "T002 Heat\n- [ ] T003 Mix"), ("T003 Bake", "T004 Bake")],
        [(r"\Z", "- [ ] T004 Cool\n  - [ ] Check it\n")],
        [(r"\A", "- [ ] T000 Shop\n  - [ ] Check it\n"), (", T002", "")],
        [(r"\Z", "- [ ] T004 Cool\n  - [ ] Rest it\n")],
    ],
)
@pytest.mark.parametrize("flags", ["", "--project Tokamak"])
def test_a_sub_item_is_tied_after_two_imports(tmp_path, server, edits, flags):
    clone = Clone(tmp_path / "a", server, PLAN.replace("Mix\n", "Mix\n  - [ ] Check it\n"))
    clone.lql(f"import plan.md --team PROD {flags}").ok()
    edited(clone, *edits).lql("import plan.md --team PROD").ok()
    clone.sync().ok()


def test_an_idle_sync_says_so_where_its_output_is_only_rows(plan):
    done = plan(PLAN).sync("--json").ok()
    assert (done.out, "3 items" in done.err) == ("", True)
