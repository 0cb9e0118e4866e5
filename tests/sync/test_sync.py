import re

import pytest

from lql.host import files
from lql.sheets.task_markers import MARKER
from tests.harness import Cli

PLAN = """# Bakery

## Dough

- [ ] Weigh
  - to the gram
- [ ] Mix
  - [ ] Knead

## Oven

- [ ] Bake (blocked by: Mix)
"""


class Killed(BaseException):
    pass


class Clone:
    """A copy of the plan on a machine that has never seen it."""

    def __init__(self, folder, server, text):
        folder.mkdir()
        self.lql, self._server, self._folder = Cli(folder, server.url), server, folder
        self.path = self.lql.cwd / "plan.md"
        self.path.write_bytes(text.encode())

    @property
    def text(self):
        return self.path.read_bytes().decode()

    def cloned(self, *edits):
        text = self.text
        for old, new in edits:
            text, count = re.subn(old, new, text)
            assert count
        return Clone(self._folder / f"clone{len([*self._folder.iterdir()])}", self._server, text)

    def sync(self, flags=""):
        return self.lql(f"sync plan.md {flags}")

    def found(self, flags=""):
        return {(row["id"], row["sync"]) for row in self.lql.json(f"sync plan.md {flags}").data}


@pytest.fixture
def synced(tmp_path, server):
    first = Clone(tmp_path / "first", server, PLAN)
    first.sync("--parent PROD-43").ok()
    return first


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_markers_are_added(tmp_path, server, issue, end):
    text = "\ufeff" + PLAN.replace("Weigh", "Weigh  ").replace("Bakery", "Ba\u2028ke\x0cry").rstrip().replace("\n", end)
    clone = Clone(tmp_path / "a", server, text)
    clone.path.chmod(0o640)
    clone.sync("--team PROD").ok()
    assert MARKER.sub("", clone.text) == text
    assert clone.path.stat().st_mode & 0o777 == 0o640
    assert f"Knead <!-- {issue('Knead')['identifier']} " in clone.text
    assert issue("Mix")["relations"] == {("blocks", issue("Bake")["identifier"])}


def test_an_idle_sync_is_one_request_and_no_write(synced, server):
    clone = synced.cloned()
    before = clone.path.stat()
    server.forget()
    assert clone.sync("--parent PROD-43").toon["unchanged"] == 4
    assert (server.stats["requests"], server.stats["mutations"]) == (1, 0)
    assert clone.path.stat().st_mtime_ns == before.st_mtime_ns


def test_so_is_that_of_a_long_plan_and_a_moved_issue_is_followed(tmp_path, server):
    clone = Clone(tmp_path / "a", server, "".join(f"- [ ] Loaf {number}\n" for number in range(130)))
    clone.sync("--team PROD").ok()
    server.forget()
    assert (clone.cloned().sync().toon["unchanged"], server.stats["requests"]) == (130, 1)
    clone.lql(f"update {MARKER.search(clone.text)['issue']} --team ENG --state Done").ok()
    assert [what for _, what in clone.found()] == ["ticked"]


def test_edits_go_to_linear_from_any_clone(synced, server, issue):
    clone = synced.cloned(
        (r"\[ \] Weigh", "[x] Weigh it"),
        ("the gram", "the ounce"),
        (r"  - \[ \] Knead", "- [ ] Knead"),
        ("by: Mix", "by: Knead, Heat"),
        (r"- \[ \] Bake", "- [ ] Heat\n  - [ ] Bake"),
    )
    clone.sync().ok()
    weigh, bake = issue("Weigh it"), issue("Bake")["identifier"]
    assert (weigh["state"], "ounce" in weigh["description"]) == ("Done", True)
    assert [issue(title)["parent"] for title in ("Knead", "Heat")] == ["PROD-43"] * 2
    assert issue("Bake")["parent"] == issue("Heat")["identifier"]
    assert [issue(title)["relations"] for title in ("Mix", "Knead", "Heat")] == [set(), *[{("blocks", bake)}] * 2]

    again = clone.cloned((r"\[x\]", "[ ]"), (r"  - to the ounce\n", ""))
    again.sync().ok()
    assert (issue("Weigh it")["state"], issue("Weigh it")["description"] or None) == ("Todo", None)


def test_a_stale_clone_takes_nothing_back(synced, issue):
    synced.cloned((r"\[ \] Weigh", "[x] Weigh it")).sync().ok()
    assert synced.found() == {(issue("Weigh it")["identifier"], what) for what in ("changed_in_linear", "ticked")}
    assert "[x] Weigh <!--" in synced.text


def test_linears_state_ticks_and_unticks(synced, issue):
    knead = issue("Knead")["identifier"]
    synced.lql(f"cancel {knead}").ok()
    assert synced.found() == {(knead, "ticked")}
    synced.lql(f"reopen {knead}").ok()
    clone = synced.cloned()
    assert clone.found() == {(knead, "unticked")}
    assert MARKER.sub("", clone.text) == PLAN


@pytest.mark.parametrize(
    ("theirs", "edit"),
    [
        ("--title Sift", ("Weigh", "Measure")),
        ("--description Roughly", ("the gram", "the ounce")),
        ("--parent PROD-42", (r"- \[ \] Weigh", "- [ ] Prepare\n  - [ ] Weigh")),
    ],
)
def test_a_change_on_both_sides_writes_nothing(synced, server, issue, theirs, edit):
    synced.lql(f"update {issue('Weigh')['identifier']} {theirs}").ok()
    clone = synced.cloned(edit, (r"\[ \] Mix", "[x] Mix"))
    before = clone.text, server.records()
    assert clone.sync().code == 6
    assert (clone.text, server.records()) == before


def test_the_same_change_on_both_sides_is_no_conflict(synced, server, issue):
    server.set(issue("Weigh")["identifier"], title="Sift")
    clone = synced.cloned(("Weigh", "Sift"))
    clone.sync().ok()
    clone.cloned(("Sift", "Sieve")).sync().ok()
    assert issue("Sieve")


def test_a_colleagues_blocker_stays_and_so_does_one_that_is_renamed(synced, server, issue):
    bake = issue("Bake")["identifier"]
    synced.lql(f"relate {bake} blocked-by ENG-7").ok()
    clone = synced.cloned((r"\] Mix", "] Stir"))
    clone.sync().ok()
    assert issue("Stir")["relations"] == {("blocks", bake)}
    clone.cloned((r" \(blocked by: Mix\)", "")).sync().ok()
    assert issue("Stir")["relations"] == set()
    assert ("blocks", bake) in server.issue("ENG-7")["relations"]


def test_an_item_that_left_is_reported_and_kept(synced, issue):
    later = synced.cloned((r"\Z", "- [ ] Sell\n"))
    later.sync().ok()
    left = later.cloned((r".*(Knead|Sell).*\n", "")).found("--parent PROD-43")
    assert left == {(issue("Knead")["identifier"], "left_the_file"), (issue("Sell")["identifier"], "not_in_the_file")}


@pytest.mark.parametrize("then", ["here", "elsewhere", "edited", "retry"])
def test_a_run_stopped_before_the_write_back_makes_nothing_twice(tmp_path, server, issue, monkeypatch, then):
    def stop(path, content):
        raise Killed

    clone = Clone(tmp_path / "a", server, PLAN.replace("[ ] Weigh", "[x] Weigh"))
    with monkeypatch.context() as patched:
        patched.setattr(files, "write_atomically", stop)
        with pytest.raises(Killed):
            clone.sync("--team PROD")
    clone = clone.cloned() if then == "elsewhere" else clone
    if then == "edited":
        clone.path.write_text(clone.text + "- [ ] Sell\n")
    (clone.lql("retry 1") if then == "retry" else clone.sync("--team PROD")).ok()
    assert all(issue(title)["identifier"] in clone.text for title in ("Weigh", "Mix", "Knead", "Bake"))


def test_titles_may_recur(tmp_path, server):
    clone = Clone(tmp_path / "a", server, "- [ ] Taste\n")
    clone.sync("--team PROD").ok()
    clone.path.write_text(clone.text + "- [ ] Taste\n")
    clone.sync("--team PROD").ok()
    clone.path.write_text("- [ ] Taste\n- [ ] Taste\n" + clone.text)
    clone.sync().ok()
    assert {found["issue"] for found in MARKER.finditer(clone.text)} == {
        i["identifier"] for i in server.titled("Taste")
    }
    assert len(server.titled("Taste")) == 4


def test_a_copied_marker_or_another_workspace_is_refused(synced, server):
    assert synced.cloned((r"(.*Knead.*\n)", r"\1\1")).sync().code == 2
    server.reset()
    assert synced.cloned().sync().code == 6
    synced.lql("create Other --team PROD").ok()
    assert "another workspace" in synced.cloned().sync().err


def test_after_an_undo_the_issues_are_reported_and_can_be_made_anew(synced, issue):
    synced.lql("undo 1").ok()
    assert [what for _, what in synced.found()] == ["deleted_in_linear"] * 4
    synced.path.write_text(PLAN)
    synced.sync("--parent PROD-43").ok()
    assert issue("Bake")["identifier"] in synced.text


def test_a_dry_run_changes_neither_side(tmp_path, server):
    clone, before = Clone(tmp_path / "a", server, PLAN), server.records()
    assert "Knead" in clone.sync("--team PROD --dry-run").ok().out
    assert (clone.text, server.records()) == (PLAN, before)


def test_an_applied_plan_is_taken_over(tmp_path, server, issue):
    clone = Clone(tmp_path / "a", server, PLAN)
    clone.lql("apply plan.md --team PROD").ok()
    clone.path.write_text(PLAN.replace("[ ] Knead", "[x] Knead"))
    assert "lql sync" in clone.lql("apply plan.md --team PROD").error["hint"]
    clone.sync().ok()
    assert issue("Knead")["state"] == "Done"
    assert "lql sync" in clone.lql("apply plan.md --team PROD").error["hint"]


@pytest.mark.parametrize("flags", ["", "--team ENG --new-project Bread"])
def test_a_later_item_joins_the_milestone_of_its_heading(tmp_path, server, issue, flags):
    first = Clone(tmp_path / "a", server, PLAN)
    first.sync("--team ENG --new-project Bread").ok()
    first.cloned((r"\Z", "- [ ] Cool\n")).sync(flags).ok()
    assert [issue("Cool")[key] for key in ("team", "project", "projectMilestone")] == ["ENG", "Bread", "Oven"]


def test_headings_stay_issues_without_the_flag(tmp_path, server, issue):
    first = Clone(tmp_path / "a", server, PLAN.replace("## Oven", "## Oven ##"))
    first.sync("--team PROD --headings 2").ok()
    assert first.cloned().sync().toon["unchanged"] == 6
    assert issue("Bake")["parent"] == issue("Oven")["identifier"]


@pytest.mark.parametrize("command", ["sync", "apply"])
def test_a_namesake_that_is_added_above_an_applied_item_is_the_new_one(tmp_path, server, command):
    clone = Clone(tmp_path / "a", server, "## Auth\n- [x] Write tests\n")
    clone.lql("apply plan.md --team PROD --new-project Gate").ok()
    clone.path.write_text("## Billing\n- [ ] Write tests\n" + clone.text)
    clone.lql(f"{command} plan.md --team PROD --new-project Gate").ok()
    assert sorted(each["state"] == "Done" for each in server.titled("Write tests")) == [False, True]
    if command == "sync":
        assert [server.issue(each["issue"])["state"] == "Done" for each in MARKER.finditer(clone.text)] == [False, True]
    assert "[ ] Write" in clone.text


@pytest.mark.parametrize("command", ["sync", "apply", "import"])
def test_conflict_markers_are_refused(tmp_path, server, command):
    clone = Clone(tmp_path / "a", server, "- [ ] Mix\n<<<<<<< HEAD\n- [ ] Bake\n=======\n- [ ] Fry\n>>>>>>> b\n")
    done = clone.lql(f"{command} plan.md --team PROD")
    assert (done.code, server.titled("Mix")) == (2, [])


def test_an_item_that_another_clone_has_closed_is_not_made_again(synced, server):
    synced.cloned((r"\Z", "- [x] Zeta\n")).sync().ok()
    other = synced.cloned((r"\Z", "- [ ] Cool\n- [ ] Zeta\n"))
    assert (other.sync().code, len(server.titled("Zeta"))) == (6, 1)
    other.sync("--force").ok()


def test_nor_is_a_ticked_one_that_lost_its_marker(tmp_path, server):
    clone = Clone(tmp_path / "a", server, "- [ ] Mix\n- [x] Eps\n")
    clone.sync("--team PROD").ok()
    assert (clone.cloned((r"Eps <.*", "Eps")).sync().code, len(server.titled("Eps"))) == (0, 1)


def test_a_new_item_goes_where_most_of_the_plan_is(tmp_path, server, issue):
    clone = Clone(tmp_path / "a", server, "- [ ] Weigh\n- [ ] Mix\n- [ ] Bake\n")
    clone.sync("--team PROD --new-project Bread").ok()
    clone.lql(f"update {issue('Bake')['identifier']} --team ENG --project none").ok()
    assert clone.cloned((r"\Z", "- [ ] Cool\n")).sync().toon["most_of_the_plan_is_in"] == "PROD, Bread"
    assert (issue("Cool")["identifier"][:4], issue("Cool")["project"]) == ("PROD", "Bread")


def test_a_tick_against_a_cancellation_is_a_conflict(synced, issue):
    synced.lql(f"update {issue('Weigh')['identifier']} --state Canceled").ok()
    assert synced.cloned((r"\[ \] Weigh", "[x] Weigh")).sync().code == 6


@pytest.mark.parametrize("command", ["sync", "apply"])
@pytest.mark.parametrize(
    "words", ["Dependencies: 1 GB of RAM", "Check that nothing depends on 1", "Depends on SHA-256"]
)
def test_prose_makes_no_blocker(tmp_path, server, issue, command, words):
    clone = Clone(tmp_path / "a", server, f"- [ ] 1. Mix\n- [ ] 2. Bake\n  - {words}\n")
    clone.lql(f"{command} plan.md --team PROD").ok()
    assert not issue("1. Mix")["relations"]
    assert words in issue("2. Bake")["description"]


@pytest.mark.parametrize("same_machine", [True, False])
def test_two_branches_that_add_one_title_with_other_texts_are_not_tied(synced, server, same_machine):
    before, other = synced.text, synced if same_machine else synced.cloned()
    synced.path.write_text(f"{before}- [ ] Cool\n  - on a rack\n")
    synced.sync().ok()
    other.path.write_text(f"{before}- [ ] Cool\n  - the oven\n")
    refused = other.sync()
    assert refused.code == 6
    assert "⟦" not in str(refused.error)
    other.sync("--force").ok()
    assert len(server.titled("Cool")) == 2


FORMATTED = "- [ ] Drop\n\n  Drop the table and the index\n\n  1. first\n  2. second\n\n  Then\n\n  - one\n  - two\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [("the table and", "~~the table and~~"), ("index", "**index**"), ("- two", "  - two"), (r"\d\. ", "- ")],
)
def test_formatting_is_a_change_on_either_side(tmp_path, server, issue, old, new):
    first = Clone(tmp_path / "a", server, FORMATTED)
    first.sync("--team PROD").ok()
    before = issue("Drop")["description"]
    first.cloned((f"(?m){old}(?!.*-->)", new)).sync().ok()
    after = issue("Drop")["description"]
    assert after != before
    first.sync().ok()
    assert first.cloned(("Then", "Later")).sync().code == 6
    assert issue("Drop")["description"] == after


def test_a_respelling_is_no_change(tmp_path, server, issue):
    first = Clone(tmp_path / "a", server, FORMATTED)
    first.sync("--team PROD").ok()
    server.set(issue("Drop")["identifier"], description=re.sub(r"(?m)^[-*] ", "+ ", issue("Drop")["description"]))
    assert first.found() == set()


@pytest.mark.parametrize("said", ["\n  Blocks: Go live", " (blocks Go live)"])
def test_an_item_blocks_another_by_its_title(tmp_path, server, issue, said):
    Clone(tmp_path / "a", server, f"- [ ] Test{said}\n- [ ] Go live\n").sync("--team PROD").ok()
    query = "query($id:String!){issue(id:$id){inverseRelations{nodes{type}}}}"
    found = server.gql(query, id=issue("Go live")["identifier"])["issue"]
    assert found["inverseRelations"]["nodes"] == [{"type": "blocks"}]


def test_blocking_what_is_no_task_is_warned_of(tmp_path, server):
    done = Clone(tmp_path / "a", server, "- [ ] Test\n  Blocks: the launch\n").sync("--team PROD").ok()
    assert "make no blocker" in done.err


def test_an_item_whose_parent_has_left_the_file_leaves_it_too(synced, issue):
    synced.cloned((r".*\] Mix.*\n  ", ""), (r" \(blocked by: Mix\)", "")).sync().ok()
    assert issue("Knead")["parent"] == "PROD-43"


@pytest.mark.parametrize(
    ("theirs", "edit"),
    [
        ("archive {Weigh}", ("Weigh", "Measure")),
        ("update {Weigh} --blocked-by {Knead}", ("Knead", "Knead (blocked by: Weigh)")),
        ("update {Weigh} --parent {Knead}", (r"(- . . Mix.*\n)", r"  \1  ")),
    ],
)
def test_an_edit_that_cannot_stand_beside_linears_writes_nothing(synced, server, issue, theirs, edit):
    synced.lql(theirs.format_map({title: issue(title)["identifier"] for title in ("Weigh", "Knead")})).ok()
    before = server.records()
    assert (synced.cloned(edit, (r"\[ \] Bake", "[x] Bake")).sync().code, server.records()) == (6, before)


def test_a_blocker_can_be_turned_round(synced, issue):
    synced.cloned((r" \(blocked by: Mix\)", ""), ("Mix", "Mix (blocked by: Bake)")).sync().ok()
    assert (issue("Bake")["relations"], issue("Mix")["relations"]) == ({("blocks", issue("Mix")["identifier"])}, set())


@pytest.mark.parametrize("is_in_conflict", [False, True])
def test_a_stopped_run_is_not_finished_for_a_file_that_has_changed(synced, server, issue, is_in_conflict):
    def stop(method, url, headers, body):
        if b"mutation" in body:
            raise Killed
        return send(method, url, headers, body)

    send, text = server.transport(synced.lql.clock), synced.text
    synced.path.write_text(text.replace("Knead", "Knead (blocked by: Weigh)") + "- [ ] Sell\n" * is_in_conflict)
    synced.lql.transport = stop
    with pytest.raises(Killed):
        synced.sync()
    synced.lql.transport = None
    synced.path.write_text(text.replace("Bake (blocked by: Mix", "Roast (blocked by: Mix, Knead"))
    if is_in_conflict:
        server.set(issue("Bake")["identifier"], title="Fry")
    assert (synced.sync().code, bool(server.titled("Roast"))) == ((6, False) if is_in_conflict else (0, True))
    assert (issue("Weigh")["relations"], server.titled("Sell")) == (set(), [])


def test_an_item_that_another_clone_has_made_under_another_parent_is_not_made_again(synced, server):
    synced.lql("create Between --team PROD").ok()
    synced.cloned((r"(.*Knead.*\n)", r"\1  - [ ] Rest\n")).sync().ok()
    assert (synced.cloned((r"\Z", "  - [ ] Rest\n")).sync().code, len(server.titled("Rest"))) == (6, 1)


def test_a_sync_that_leaves_an_edit_unsent_does_not_succeed(synced, server, issue):
    def then_reopen(method, url, headers, body):
        response = send(method, url, headers, body)
        if b"mutation" in body:
            colleague.lql(f"reopen {issue('Weigh')['identifier']}").ok()
        return response

    send, colleague = server.transport(synced.lql.clock), synced.cloned()
    synced.path.write_text(synced.text.replace("[ ] Weigh", "[x] Weigh"))
    synced.lql.transport = then_reopen
    assert "still differs" in synced.sync().error["message"]
