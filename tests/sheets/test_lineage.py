"""An unmarked item is an earlier issue only in the same plan, and is not made while an open issue lacks its item."""

import re
import subprocess

import pytest

from tests.sheets.test_namesakes import COMMANDS, plain

pytestmark = pytest.mark.parametrize("command", COMMANDS)
USUAL = ("Write tests", "Update docs", "Open PR")


@pytest.mark.parametrize("is_elsewhere", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"# Plan: CSV\n{plain('Add export', *USUAL)}", f"# Plan: SSO\n{plain('Add SAML', *USUAL)}"),
        (f"# Plan\nGoal: CSV\n{plain(*USUAL)}", f"# Plan\nGoal: SSO\n{plain('Add SAML', *USUAL)}"),
        (f"# Plan\n{plain('Add export', *USUAL, box='x')}", f"# Plan\n{plain('Add SAML', *USUAL, box='x')}"),
    ],
    ids=["heading", "preamble", "items"],
)
@pytest.mark.parametrize(("flag", "copies"), [("--same-plan", 1), ("--new-plan", 2)])
def test_another_plan_does_not_take_the_issues(run, counts, command, first, second, is_elsewhere, flag, copies):
    run(command, first).ok()
    refused = run(command, second, is_elsewhere=is_elsewhere)
    assert (refused.code, counts("Add SAML"), all(title in refused.err for title in USUAL)) == (6, [0], True)
    assert flag in refused.error["hint"]
    for flags in (flag, flag, ""):
        run(command, second, f"--team PROD {flags}", is_elsewhere=is_elsewhere).ok()
        assert counts("Add SAML", *USUAL) == [1, *[copies] * 3]


@pytest.mark.parametrize("head", ["# Plan: {}", "# Plan\nGoal: {}"])
def test_two_branches_keep_their_plans_apart(run, counts, command, head):
    def plan(name):
        return f"{head.format(name)}\n{plain(f'Add {name}', *USUAL)}"

    run(command, plan("CSV")).ok()
    run(command, plan("SSO"), "--team PROD --new-plan").ok()
    for name in ("CSV", "SSO"):
        run(command, plan(name), "--team PROD --same-plan").ok()
        assert counts("Add CSV", "Add SSO", *USUAL) == [1, 1, 2, 2, 2]


def test_nor_does_the_same_text_in_another_repository(run, command, tmp_path, lql):
    run(command, "", is_elsewhere=True)
    for name, folder in enumerate([lql.cwd, next((tmp_path / "elsewhere").rglob("plan.md")).parent]):
        for words in ("init -q", f"-c user.name=a -c user.email=a@b.c commit -q --allow-empty -m {name}"):
            subprocess.run(["git", *words.split()], cwd=folder, check=True)
    run(command, plain(*USUAL)).ok()
    refused = run(command, plain(*USUAL), is_elsewhere=True)
    assert (refused.code, "another repository" in refused.err) == (6, True)


@pytest.mark.parametrize("is_elsewhere", [False, True])
@pytest.mark.parametrize("then", ["the same", "sync"])
@pytest.mark.parametrize("title", ["T006 Fix the login redirect", "T006 Sort out auth (PR #12)"])
def test_a_rewording_is_refused_until_its_issue_has_it(run, lql, counts, command, then, title, is_elsewhere):
    text = f"# Plan\n{plain('T006 Fix login redirect', 'T007 Ship it (depends on T006)', *USUAL)}"
    run(command, text).ok()
    command, text = command if then == "the same" else then, text.replace("T006 Fix login redirect", title)
    refused = run(command, text, is_elsewhere=is_elsewhere)
    assert (refused.code, counts("T006"), "only in Linear" in refused.err) == (6, [1], False)
    lql(re.search("lql (update .* --title) TITLE", refused.error["hint"])[1] + f" '{title}'").ok()
    run(command, text, "--team PROD" + " --same-plan" * is_elsewhere, is_elsewhere=is_elsewhere).ok()
    assert counts("T006", *USUAL) == [1] * 4


def test_so_is_one_in_a_file_of_another_name(run, command):
    run(command, plain("Mulch", *USUAL)).ok()
    assert run(command, plain("Spread bark", *USUAL), name="b.md", is_elsewhere=True).code == 6


def test_an_open_issue_that_left_is_always_named(run, command):
    run(command, plain("Mulch", *USUAL)).ok()
    for _ in range(2):
        done = run(command, plain(*USUAL)).ok()
        assert "Mulch" in done.out + done.err
    assert run(command, plain(*USUAL, "Sow")).code == 6


@pytest.mark.parametrize("flag", ["", "--force"])
def test_a_task_that_is_inserted_among_namesakes_makes_only_its_own(run, counts, command, flag):
    def plan(*parts):
        stages = (
            f"## Task {n}: {part}\n" + plain(f"Step 1: Build {part}", "Step 3: Commit")
            for n, part in enumerate(parts, 1)
        )
        return "# Plan\n" + "".join(stages)

    run(command, plan("Auth", "Billing", "Mail")).ok()
    run(command, plan("Auth", "Cache", "Billing", "Mail"), f"--team PROD {flag}").ok()
    assert counts("Step 1: Build", "Step 3: Commit") == [4, 4]
