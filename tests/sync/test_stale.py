"""An edit is sent once, however old the marker beside it, and a tie or a removal is never a guess."""

import pytest

from tests.sync.test_identity import blockers, edited

PLAN = "- [ ] T001 Weigh\n- [x] T002 Mix\n- [ ] T003 Bake (depends on T001)\n  - hot\n"
TICK = (r"\[ \] T001", "[x] T001")
EDITS = [
    (TICK, "reopen {weigh}"),
    ((r"\[x\] T002", "[ ] T002"), "close {mix}"),
    (("Weigh", "Weigh it"), "update {weigh} --title 'T001 Weigh'"),
    (("hot", "warm"), "update {bake} --description '- hot'"),
    (("- .x. T002", "  - [x] T002"), "update {mix} --parent none"),
    (("on T001", "on T001, T002"), "unlink {bake} {mix}"),
    ((r" \(depends on T001\)", ""), "update {bake} --blocked-by {weigh}"),
]


@pytest.fixture(params=["young", "old"])
def age(request):
    if request.param == "old":
        request.getfixturevalue("with_history")


@pytest.fixture
def ids(issue):
    titles = {"weigh": "T001 Weigh", "mix": "T002 Mix", "bake": "T003 Bake"}
    return lambda: {name: issue(title)["identifier"] for name, title in titles.items()}


@pytest.mark.parametrize(("edit", "back"), EDITS)
@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_a_stale_marker_repeats_nothing(plan, server, ids, edit, back, is_elsewhere, request):
    if is_elsewhere:
        request.getfixturevalue("with_history")
    clone, names = plan(PLAN), ids()
    stale = edited(clone, edit).cloned()
    clone.sync().ok()
    stale.cloned().lql(back.format_map(names)).ok()
    if not is_elsewhere:
        clone.path.write_text(stale.text)
    clone, before = stale if is_elsewhere else clone, server.records()
    assert "To insist" in clone.sync().ok().out
    clone.sync().ok()
    assert server.records() == before


@pytest.mark.parametrize("is_stale", [False, True])
def test_a_second_tick_is_sent(plan, server, issue, ids, age, is_stale):
    clone = plan(PLAN)
    stale = edited(clone, TICK).text
    clone.sync().ok()
    clone.lql(f"reopen {ids()['weigh']}").ok()
    clone.path.write_text(stale if is_stale else clone.text)
    assert "unticked" in clone.sync().ok().out
    edited(clone, TICK).sync().ok()
    assert issue("T001 Weigh")["state"] == "Done"


def test_a_blocker_may_come_and_go(plan, server, issue, age):
    clone = plan(PLAN)
    for edit, count in [(("on T001", "on T001, T002"), 2), ((", T002", ""), 1)] * 2:
        edited(clone, edit).sync().ok()
        assert len(blockers(server, issue("T003 Bake"))) == count


@pytest.mark.parametrize(("heading", "code"), [("iOS", 0), ("Android", 6)])
def test_another_clones_issue_is_tied_only_in_its_place(plan, heading, code):
    first = plan("# Apps\n## iOS\n- [ ] Log in\n- [ ] Push\n## Android\n- [ ] Sign in\n- [ ] Notify\n")
    second = first.cloned((f"(## {heading}\n)", r"\1- [ ] Run the beta\n"))
    edited(first, ("(## iOS\n)", r"\1- [ ] Run the beta\n")).sync().ok()
    done = second.sync()
    assert (done.code, "tied" in done.out) == (code, not code)


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("- Blocked by: T001, T002", "- Blocked by: T001 (PR #12), T002", 2),
        ("- Depends on T001-T003", "- Depends on T001-T003, and on legal sign-off", 3),
        ("- Depends on Weigh, Mix", "- Depends on Weigh as of now, Mix", 2),
        ("- Depends on T001, T002", "- Depends on T001 (PR #12)", 1),
        ("- Depends on T001-T003", "- Depends on T001-T003, except T002", 2),
        ("\nT001 blocks T004", "\nT001 mostly blocks T004, we think", 1),
    ],
)
def test_a_blocker_that_is_still_named_stays(plan, server, issue, old, new, left):
    old, new = (each if each[0] == "\n" else f"  {each}" for each in (old, new))
    clone = plan(f"- [ ] T001 Weigh\n- [ ] T002 Mix\n- [ ] T003 Rest\n- [ ] T004 Bake\n{old}\n")
    for _ in range(2):
        clone.path.write_text(clone.text.replace(old + "\n", new + "\n"))
        clone.sync().ok()
        assert len(blockers(server, issue("T004 Bake"))) == left
    clone.path.write_text(clone.text.replace(new, ""))
    clone.sync().ok()
    assert not blockers(server, issue("T004 Bake"))


@pytest.mark.parametrize("command", ["sync", "apply"])
def test_a_list_item_in_no_issue_is_named(plan, command):
    clone = plan("- [ ] Weigh\n", command=command)
    clone.path.write_text(
        clone.text + "- [ ] Knead\n  - [WIP] own\n- [WIP] Mix\n- Rest\n\n## Later\n\n- [DONE] Shop\n- a note\n"
    )
    assert "would be: 4, 5, 9\n" in clone.lql(f"{command} plan.md --team PROD").ok().err


def test_a_stage_in_the_middle_is_a_milestone_in_the_middle(plan, server):
    clone = plan("## Dough\n- [ ] Mix\n## Shop\n- [ ] Sell\n", "--team PROD --new-project Bakery")
    edited(clone, ("## Shop", "## Oven\n- [ ] Bake\n## Rack\n- [ ] Cool\n## Shop")).sync().ok()
    found = server.gql("{projectMilestones{nodes{name sortOrder project{name}}}}")["projectMilestones"]["nodes"]
    order = sorted((each["sortOrder"], each["name"]) for each in found if each["project"]["name"] == "Bakery")
    assert [name for _, name in order] == ["Dough", "Oven", "Rack", "Shop"]


def test_two_spaces_nest_under_a_number(plan, issue):
    plan("1. [ ] Mix\n  - [ ] Knead\n    - [ ] Fold\n2. [ ] Bake\n  - [ ] Turn\n- [ ] Cool\n")
    parents = [issue(title)["identifier"] for title in ("Mix", "Knead", "Bake")]
    assert [issue(title)["parent"] for title in ("Knead", "Fold", "Turn", "Cool")] == [*parents, None]
