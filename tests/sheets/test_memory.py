"""What is remembered of earlier runs never leaves an edit out in silence."""

import json

import pytest

from tests.sheets.test_export import applied, exported, row_of, save
from tests.sheets.test_items import item

TASK = "- [ ] Run tests"
TEXT_EDITS = [{"check": "Run tests"}, {"old": "Run", "new": "Skip"}, {"append": "The end"}]


@pytest.mark.parametrize("edit", TEXT_EDITS, ids=str)
@pytest.mark.parametrize(("agent", "wait"), [("b", 1), ("a", 7200), ("a", 1)])
def test_a_piped_edit_is_made_again_once_it_was_reverted(lql, server, edit, agent, wait):
    for each in ("a", agent):
        server.set("PROD-42", description=TASK)
        lql(f"apply - --agent {each}", input=item(**edit)).ok()
        assert server.issue("PROD-42")["description"] != TASK
        lql.clock.sleep(wait)


def test_a_piped_comment_is_a_repeat_for_one_agent_and_one_hour(lql, server):
    for agent, wait, count in (("a", 0, 1), ("a", 60, 1), ("b", 0, 2), ("a", 7200, 3)):
        lql.clock.sleep(wait)
        lql(f"apply - --agent {agent}", input=item(comment="LGTM")).ok()
        assert server.issue("PROD-42")["bodies"].count("LGTM") == count


def test_a_piped_new_item_is_later_judged_as_create_is(lql, server):
    line, plan = "apply - --team PROD", '{"title": "Weekly report"}'
    (made,) = lql.json(line, input=plan).ids
    lql.clock.sleep(7200)
    assert lql(line, input=plan).code == 6
    lql("close", made).ok()
    lql(line, input=plan).ok()
    assert len(server.titled("Weekly report")) == 2


@pytest.mark.parametrize("edit", TEXT_EDITS, ids=str)
def test_a_files_reverted_edit_is_a_conflict(lql, server, edit):
    (lql.cwd / "p.json").write_text(item(**edit))
    for flags, code in (("", 0), ("", 6), ("--again", 0)):
        server.set("PROD-42", description=TASK)
        assert lql(f"apply p.json {flags}").code == code
        assert (server.issue("PROD-42")["description"] == TASK) == bool(code)


@pytest.mark.parametrize("more", [{}, {"priority": 4}])
def test_what_a_file_has_added_before_is_named(lql, more):
    (lql.cwd / "p.json").write_text(item(comment="LGTM"))
    lql("apply p.json").ok()
    (lql.cwd / "p.json").write_text(item(comment="LGTM", **more))
    run = lql("apply p.json --agent b").ok()
    assert ("PROD-42 comment (op 1)" in run.out, "has done so before" in run.err) == (True, True)


@pytest.mark.parametrize("is_moved", [True, False])
def test_what_was_written_follows_the_row_to_another_path(lql, server, is_moved):
    rows, sheet = exported(lql), lql.cwd / "sheet.csv"
    applied(lql, rows, priority="1").ok()
    row_of(rows, "PROD-42")["priority"], row_of(rows, "PROD-43")["title"] = "2", "Other"
    save(lql, rows)
    (lql.cwd / "s2.csv").write_bytes(sheet.read_bytes())
    if is_moved:
        sheet.unlink()
    else:  # it may as well be a second export, in which that cell was never touched
        assert (lql("apply s2.csv").code, server.issue("PROD-42")["priority"]) == (6, 1)
    lql("apply", "s2.csv", "--again").ok()
    assert (server.issue("PROD-42")["priority"], server.issue("PROD-43")["title"]) == (2, "Other")
    lql("apply s2.csv").ok()


def test_a_new_parent_is_not_made_without_its_child(lql, server):
    for epic, code in (("Epic A", 0), ("Billing revamp", 2)):
        (lql.cwd / "p.json").write_text(json.dumps([{"title": epic}, {"title": "Write tests", "parent": epic}]))
        assert (lql("apply p.json --team PROD").code, bool(server.titled(epic))) == (code, not code)


def test_a_plan_for_a_second_team_is_told_of_as_new(lql, server):
    (lql.cwd / "p.json").write_text('[{"title": "One"}, {"title": "Two"}]')
    lql("apply p.json --team PROD").ok()
    assert "--as-new --team ENG" in lql("apply p.json --team ENG").error["hint"]
    lql("apply p.json --as-new --team ENG").ok()
    assert {issue["team"] for issue in server.titled("Two")} == {"PROD", "ENG"}


def undone_export(lql):
    rows = exported(lql)
    applied(lql, rows, priority="1").ok()
    lql("update PROD-42 --append Between --agent b").ok()
    lql("undo 2").ok()
    lql("undo 1").ok()
    return rows


@pytest.mark.parametrize("other", ["PROD-42", "PROD-43"])
@pytest.mark.parametrize(("cell", "flags", "stored"), [("1", "--again", 1), ("2", "", 2), ("4", "", 4)])
def test_an_undone_cell_beside_a_new_edit_is_for_its_author_to_settle(lql, server, other, cell, flags, stored):
    rows = undone_export(lql)
    row_of(rows, other)["title"] = "Other"
    save(lql, rows)
    error = lql.json("apply sheet.csv").error
    assert ("undo" in error["message"], "priority" in str(error["conflicts"])) == (True, True)
    assert server.issue(other)["title"] != "Other"
    row_of(rows, "PROD-42")["priority"] = cell
    save(lql, rows)
    assert "warning" not in lql(f"apply sheet.csv {flags}").ok().err
    assert (server.issue("PROD-42")["priority"], server.issue(other)["title"]) == (stored, "Other")
    applied(lql, rows, estimate="8").ok()


def test_an_undone_export_applies_afresh_as_it_is(lql, server):
    rows = undone_export(lql)
    lql("apply sheet.csv").ok()
    applied(lql, rows, title="Other").ok()
    assert [server.issue("PROD-42")[name] for name in ("priority", "title")] == [1, "Other"]


@pytest.mark.parametrize(("op", "name"), [(1, "priority"), (2, "title")])
def test_one_of_two_runs_is_undone(lql, op, name):
    rows = exported(lql)
    applied(lql, rows, priority="1").ok()
    applied(lql, rows, title="Other").ok()
    lql("undo", op).ok()
    row_of(rows, "PROD-42")["estimate"] = "8"
    save(lql, rows)
    conflict = lql.json("apply sheet.csv").error["conflicts"]
    assert [each for each in ("priority", "title") if each in conflict] == [name]


def _apply(lql, *items, flags=""):
    (lql.cwd / "reused.json").write_text(json.dumps(items))
    return lql(f"apply reused.json --team PROD {flags}")


@pytest.mark.parametrize(
    ("items", "theirs"),
    [
        ([{"id": "PROD-43", "duplicate_of": "PROD-42"}], "reopen PROD-43"),
        ([{"id": "PROD-43", "blocked_by": None}], "relate PROD-43 blocked-by PROD-5"),
        ([{"id": "PROD-43", "blocked_by": "PROD-7"}], "relate PROD-43 blocks PROD-7"),
        ([{"title": "New", "blocked_by": "PROD-7"}], "unlink PROD-45 PROD-7"),
    ],
)
def test_a_relation_that_was_changed_since_is_not_written_again(lql, server, items, theirs):
    _apply(lql, *items).ok()
    lql(f"{theirs} --agent other").ok()
    server.forget()
    assert (_apply(lql, *items).code, server.stats["mutations"]) == (6, 0)


def test_again_sets_a_value_anew_and_adds_nothing_twice(lql, server):
    items = {"id": "PROD-42", "state": "In Progress"}, {"id": "PROD-43", "comment": "Planned", "append": "Owner: bob"}
    _apply(lql, *items).ok()
    lql("update PROD-42 --state Todo").ok()
    _apply(lql, *items, flags="--again").ok()
    other = server.issue("PROD-43")
    assert server.issue("PROD-42")["state"] == "In Progress"
    assert (other["bodies"], other["description"].count("Owner: bob")) == (["Planned"], 1)


def test_a_text_edit_that_the_same_file_reversed_can_be_made_again(lql, server):
    for key in ("append", "cut", "append"):
        _apply(lql, {"id": "PROD-43", key: "Blocked on legal."}).ok()
    assert "Blocked on legal." in server.issue("PROD-43")["description"]


@pytest.mark.parametrize("fields", ["id,state", "id,state,estimate,description"])
@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_stale_list_of_any_columns_undoes_nothing(lql, server, fields, form):
    listed = lql(f"list --where 'id in (PROD-42, PROD-43)' --fields {fields} --format {form}").ok().out
    lql("close PROD-43 --agent other").ok()
    assert (lql("apply -", input=listed).code, server.issue("PROD-43")["state"]) == (6, "Done")


def test_the_hint_for_an_edited_item_names_nothing_that_others_changed(lql):
    first = {"title": "Kid", "state": "Todo", "description": "Spec"}
    _apply(lql, first).ok()
    lql("close PROD-45 --append Findings --agent other").ok()
    assert _apply(lql, first | {"priority": 1}).error["hint"].endswith("lql update PROD-45 --priority N")


def test_nothing_is_filed_under_an_item_that_has_a_new_project(lql, server):
    _apply(lql, {"title": "Kickoff", "project": "Tokamak"}).ok()
    run = _apply(lql, {"title": "Kickoff", "project": "Billing Portal"}, {"title": "Child", "parent": "Kickoff"})
    assert (run.code, server.titled("Child")) == (2, [])
