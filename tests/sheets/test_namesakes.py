"""No edit of a file makes an item a second time with exit 0, by import, apply or sync."""

import pytest

from lql.sheets.namesakes import bare

COMMANDS = ("import", "apply", "sync")
STEPS = ("Cut cloth", "Sew seams", "Iron shirt")


def listed(*titles, form="T00{} {}", box=" "):
    return "".join(f"- [{box}] {form.format(at, title)}\n" for at, title in enumerate(titles, 1))


def plain(*titles, box=" "):
    return listed(*titles, form="{1}", box=box)


@pytest.mark.parametrize("title", ["T002 [P] [US1] Fix login", "3. fix login!", "1.2 Fix login ✅", "#4: Fix-login"])
def test_a_bare_title_has_only_its_words(title):
    assert bare(title) == "fix login"


EDITS = {
    "inserted": (listed(*STEPS), listed("Cut cloth", "Pin pieces", *STEPS[1:])),
    "on top": (listed(*STEPS), listed("Pin pieces", *STEPS, form="T00{} [P] {}")),
    "removed": (listed("Wash", *STEPS, form="{}. {}"), listed(*STEPS, "Pin pieces", form="{}. {}")),
    "moved": (f"## Now\n{plain(*STEPS)}", f"## Now\n{plain(*STEPS[1:], 'Pin pieces')}## Later\n{plain(STEPS[0])}"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(
    ("command", "is_elsewhere"), [("import", True), ("apply", False), ("sync", False), ("sync", True)]
)
def test_only_the_new_item_is_made(run, counts, command, is_elsewhere, edit):
    run(command, EDITS[edit][0]).ok()
    is_in_doubt = edit == "removed" or (command, is_elsewhere, edit) == ("sync", True, "moved")
    for flags in ("--team PROD" + " --same-plan" * is_in_doubt, "--team PROD"):
        run(command, EDITS[edit][1], flags, is_elsewhere=is_elsewhere).ok()
        assert counts(*STEPS, "Pin pieces") == [1] * 4


@pytest.mark.parametrize("flags", ["--parent PROD-43", "--team PROD --project Tokamak"])
def test_a_regenerated_plan_renumbers_its_issues_and_keeps_twins_apart(run, server, flags):
    def plan(*parts):
        return "".join(f"- [ ] {n}. {part}\n  - [ ] {n}.1 Test it\n" for n, part in enumerate(parts, 1))

    run("sync", plan("Auth", "Billing"), flags).ok()
    (before,) = server.titled("1.1 Test it")
    run("sync", plan("Setup", "Auth", "Billing"), flags, is_elsewhere=True).ok()
    tests = [issue for n in (1, 2, 3) for issue in server.titled(f"{n}.1 Test it")]
    assert [server.issue(each["parent"])["title"] for each in tests] == ["1. Setup", "2. Auth", "3. Billing"]
    assert tests[1]["identifier"] == before["identifier"]


@pytest.mark.parametrize("rest", ["", f"## Phase 2\n{plain('Sell it')}"])
@pytest.mark.parametrize("done", [STEPS[:1], STEPS])
def test_an_import_knows_what_was_ticked_under_another_heading(run, counts, done, rest):
    run("import", f"## Phase 1\n{plain(*done)}{rest}").ok()
    run("import", f"## Phase 1 ✅ DONE\n{plain(*done, box='x')}{rest}").ok()
    assert counts(*done) == [1] * len(done)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_namesake_from_another_file_is_refused_until_forced(run, counts, command):
    run(command, listed(*STEPS, box="x")).ok()
    other = listed("Mulch", "Sow", "Water", "Cut cloth")
    refused = run(command, other, name="b.md", is_elsewhere=True)
    assert (refused.code, counts("Mulch"), "--force" in refused.err) == (6, [0], True)
    for flags in ("--team PROD --force", "--team PROD"):
        run(command, other, flags, name="b.md", is_elsewhere=True).ok()
        assert counts("Mulch", "Cut cloth") == [1, 2]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_known_plan_does_not_take_the_task_of_another(run, command):
    run(command, plain("Mulch", "Test it", "Sow"), name="b.md").ok()
    run(command, listed(*STEPS)).ok()
    assert run(command, listed(*STEPS, "Test it")).code == 6


@pytest.mark.parametrize("command", COMMANDS)
def test_a_checklist_under_a_new_heading_in_a_new_file_is_not_taken_for_the_old(run, command):
    run(command, f"# Blue shirt\n{listed(*STEPS)}").ok()
    assert run(command, f"# Red shirt\n{listed(*STEPS)}", name="b.md").code == 6


@pytest.mark.parametrize("command", COMMANDS)
def test_what_only_looks_like_a_number_is_not_passed_over(run, command):
    run(command, plain(*STEPS, "Q1 report")).ok()
    assert run(command, plain(*STEPS, "Q2 report")).code == 6


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        *((command, "--team PROD --project Tokamak") for command in COMMANDS),
        *((command, "--parent PROD-43") for command in COMMANDS[1:]),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_plan_in_another_place_has_its_own_generic_task(run, counts, command, flags, order):
    for name, titles, line in [("a.md", STEPS, "--team PROD"), ("b.md", ("Mulch", "Sow"), flags)][::order]:
        run(command, listed(*titles, "Test it"), line, name=name).ok()
    assert counts("Test it") == [2]


def test_the_hints_of_a_sync_pair_items_by_title(run, server):
    run("sync", listed(*STEPS)).ok()
    refused = run("sync", listed("Pin pieces", *STEPS, box="x"))
    said = [line for line in refused.error["conflicts"].split("line ") if "A plan has had" in line]
    assert (refused.code, [[line.count(title) for title in STEPS if title in line] for line in said]) == (6, [[2]] * 3)


@pytest.mark.parametrize(("first", "second"), [("import", "apply"), ("apply", "import")])
def test_one_command_knows_what_another_made(run, counts, first, second):
    run(first, plain(*STEPS, box="x")).ok()
    assert (run(second, plain(*STEPS, box="x")).code, counts(*STEPS)) == (6, [1] * 3)


def test_an_imported_item_can_be_tied(run, server, counts):
    run("import", "- [x] Sew\n  - by hand\n").ok()
    run("sync", f"- [x] Sew <!-- {server.titled('Sew')[0]['identifier']} -->\n  - by hand\n").ok()
    assert counts("Sew") == [1]


@pytest.mark.parametrize("command", ["import", "apply"])
@pytest.mark.parametrize("steps", [STEPS, ("Pin pieces", *STEPS)])
def test_a_checklist_that_is_used_again_in_its_file_is_refused_until_forced(run, counts, command, steps):
    run(command, f"# Blue shirt\n{listed(*STEPS)}").ok()
    assert run(command, f"# Red shirt\n{listed(*steps)}").code == 6
    for flags in ("--team PROD --force", "--team PROD"):
        run(command, f"# Red shirt\n{listed(*steps)}", flags).ok()
        assert counts(*STEPS) == [2] * 3
