"""An item with no marker yet: what this machine has applied stands in for one, and otherwise nothing is guessed."""

from datetime import timedelta

import pytest

from lql.sandbox.mutations import history

PLAN = "- [x] 1. Weigh\n  * to the gram\n- [ ] 2. Mix (depends on 1, ENG-7)\n  - [ ] Knead\n- [ ] 3. Bake\n"


@pytest.fixture(params=["--team PROD", "--parent PROD-43"])
def edited(lql, request):
    """Applies the plan, and then runs a command on an edited one."""
    (path := lql.cwd / "plan.md").write_text(PLAN)
    lql(f"apply plan.md {request.param}").ok()

    def run(old="", new="", command="sync"):
        assert old in PLAN
        path.write_text(PLAN.replace(old, new))
        return lql.json(f"{command} plan.md {request.param}")

    return run


def test_the_files_edits_are_sent(edited, issue, server):
    done = edited(PLAN, "- [ ] 1. Weigh\n  * roughly\n- [ ] 2. Mix\n- [ ] 3. Bake\n  - [ ] Knead\n")
    weigh = issue("1. Weigh")
    assert (weigh["state"], "roughly" in weigh["description"], weigh["relations"]) == ("Todo", True, set())
    assert ("blocks", issue("2. Mix")["identifier"]) not in server.issue("ENG-7")["relations"]
    assert issue("Knead")["parent"] == issue("3. Bake")["identifier"]
    assert [row["sync"] for row in done.data if "sync" in row] == ["tied"] * 4


def test_linears_edits_stay(lql, edited, issue):
    weigh, mix, knead = (issue(title)["identifier"] for title in ("1. Weigh", "2. Mix", "Knead"))
    lql(f"update {weigh} --state Todo --description Roughly").ok()
    lql(f"unlink {mix} ENG-7").ok()
    lql(f"update {knead} --parent PROD-42 --title Fold").ok()
    assert {(row["id"], row["detail"]) for row in edited().data if row["sync"] != "tied"} == {
        (weigh, "in the file"),
        (weigh, "description: edited only in Linear"),
        (mix, "blocked by ENG-7 only in the file"),
        (knead, f"title: 'Knead' in the file, 'Fold' in Linear; parent: '{mix}' in the file, 'PROD-42' in Linear"),
    }
    assert issue("1. Weigh")["state"] == "Todo"


def test_a_change_on_both_sides_is_refused(lql, edited, issue):
    lql(f"update {issue('1. Weigh')['identifier']} --description Roughly").ok()
    assert edited("gram", "ounce").code == 6


def test_a_later_apply_that_finds_both_sides_alike_counts(lql, edited, issue):
    bake = issue("3. Bake")["identifier"]
    lql(f"close {bake}").ok()
    edited("[ ] 3", "[x] 3", "apply").ok()
    lql(f"reopen {bake}").ok()
    assert [row["sync"] for row in edited("[ ] 3", "[x] 3").data if row["sync"] != "tied"] == ["unticked"]


@pytest.mark.parametrize(("old", "new"), [("3. Bake", "3. Roast it well"), ("Knead", "Kneads"), ("2. Mix", "Stir")])
def test_an_item_that_may_be_a_reworded_one_is_not_made(edited, server, old, new):
    before = server.records()
    assert (edited(old, new).code, server.records()) == (6, before)


def test_an_item_that_left_is_reported(edited, issue):
    rows = edited("- [ ] 3. Bake\n", "").data[3:]  # after the ties
    assert [(row["id"], row["sync"]) for row in rows] == [(issue("3. Bake")["identifier"], "left_the_file")]


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [("[x]", "[ ]", "state"), ("  * to the gram\n", "", "description"), ("  - [ ] Kn", "- [ ] Kn", "parent")],
)
def test_apply_does_not_pass_over_what_an_item_has_lost(edited, old, new, field):
    done = edited(old, new, "apply")
    assert done.code != 0
    assert field in done.error["message"]


@pytest.mark.parametrize(
    ("item", "code"),
    [
        ("[x] Cool TIE", 6),
        ("[ ] Cool TIE\n\n  in the fridge", 6),
        ("[ ] Cool (depends on PROD-43) TIE", 6),
        ("[ ] Cool (blocked by: PROD-43, ENG-7) TIE\n\n  on a rack", 0),
        ("[ ] Cool TIE", 0),
    ],
)
def test_a_tie_by_hand_only_fills_what_is_lacking(lql, issue, item, code):
    lql("create Cool --team PROD --blocked-by ENG-7 --description 'on a rack'").ok()
    (lql.cwd / "plan.md").write_text("- " + item.replace("TIE", f"<!-- {issue('Cool')['identifier']} -->"))
    assert lql("sync plan.md").code == code
    assert issue("Cool")["description"] == "on a rack"


def test_an_item_that_moves_to_a_new_file_does_not_bring_its_plan_along(lql):
    (old := lql.cwd / "old.md").write_text("- [ ] Weigh\n- [ ] Mix\n")
    lql("sync old.md --team PROD").ok()
    weigh, mix = old.read_text().splitlines()
    old.write_text(mix)
    (lql.cwd / "new.md").write_text(weigh)
    assert lql.json("sync new.md").data == []


@pytest.mark.parametrize("is_elsewhere", [False, True])
@pytest.mark.parametrize("command", ["import", "sync"])
def test_what_a_colleague_took_away_is_not_given_again(plan, lql, issue, monkeypatch, command, is_elsewhere):
    if is_elsewhere:  # only the history can tell, and it leaves out an issue's first minutes
        monkeypatch.setattr(history, "_UNRECORDED_AT_FIRST", timedelta())
    text = "- [ ] T1 Weigh\n- [ ] T2 Mix (depends on T1)\n  - [ ] T3 Knead\n- [ ] T4 Bake\n"
    clone = plan(text, command=command)
    weigh, mix, knead, bake = (issue(title)["identifier"] for title in ("T1 Weigh", "T2 Mix", "T3 Knead", "T4 Bake"))
    for line in (f"unlink {mix} {weigh}", f"update {knead} --parent none", f"update {bake} --title 'T9 Bake'"):
        lql(line).ok()
    clone.path.write_text(text.replace("Bake", "Bake (depends on T1)"))
    clone = clone.cloned() if is_elsewhere else clone
    for _ in range(2):
        found = clone.lql.json("sync plan.md --team PROD --same-plan").ok().data
        assert {row["id"] for row in found if row.get("sync") == "changed_in_linear"} == {mix, knead, bake}
    assert (issue("T1 Weigh")["relations"], issue("T3 Knead")["parent"]) == ({("blocks", bake)}, None)
    assert issue("T9 Bake")["identifier"] == bake


def test_what_the_file_itself_took_away_it_may_give_again(plan, issue):
    text = "- [ ] T1 Weigh\n- [ ] T2 Mix (depends on T1)\n  - [ ] T3 Knead\n"
    clone = plan(text)
    for edited in (clone.text.replace(" (depends on T1)", "").replace("  - [ ] T3", "- [ ] T4"), text):
        clone.path.write_text(edited)
        clone.sync("--team PROD").ok()
    mix = issue("T2 Mix")["identifier"]
    assert (issue("T1 Weigh")["relations"], issue("T3 Knead")["parent"]) == ({("blocks", mix)}, mix)


def test_a_marker_is_not_written_into_an_open_comment(plan, issue):
    clone = plan("- [ ] Bake <!-- ask\n  Bob -->\n")
    assert clone.text.startswith(f"- [ ] Bake <!-- {issue('Bake')['identifier']} lql:")
    assert clone.text.endswith(" --> <!-- ask\n  Bob -->\n")
    assert clone.found() == set()
