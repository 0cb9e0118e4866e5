"""A claim needs evidence for it: that nothing speaks against it is not enough."""

import pytest

from tests.audit.findings.test_findings import BAD_FLAG, FIXED, LATER, proposals, sessions

MESSAGE = "TypeError: cannot read the rows"
STACK = MESSAGE + "\n    at build (ship.js:1:2)" * 30
CRASH = ("ship build --age {n}d", 1, STACK)
WORKS = ("ship build --age 7d", 0, "built")
COMPARE = "audit logs --compare 2026-04-01"


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ([WORKS], "improved"),
        ([("ship build", 0, "built")], "no_data"),
        ([("ship build --age 12h", 0, "built")], "no_data"),
        ([("ship build --age 7d --safe", 0, "built")], "no_data"),
        ([WORKS, ("ship pack; git status", 0, STACK)], "no_data"),
        ([WORKS, (WORKS[0], 1, "KeyError: 'other'")], "no_data"),
        ([WORKS, (f"ship clean && {WORKS[0]}", 1, STACK)], "still_failing"),
    ],
)
def test_a_crash_is_mended_only_when_its_own_line_works(lql, later, verdict):
    sessions(lql, 8, CRASH)
    sessions(lql, 8, *later, name="t", timestamp=LATER)
    rows = lql.json(COMPARE).data["comparison"]
    (row,) = (row for row in rows if MESSAGE in row["advice"])
    assert row["verdict"] == verdict
    assert lql.json(f"{COMPARE} --finding {row['id']}").data == [row]


def test_a_rare_word_that_now_works_is_compared_among_those_who_typed_it(lql):
    sessions(lql, 6, ("ship undo 7", 1, 'unknown command "undo"'))
    sessions(lql, 30, FIXED, name="t")
    sessions(lql, 6, ("ship undo 7", 0, ""), name="u", timestamp=LATER)
    (row,) = lql(COMPARE).toon["comparison"]
    assert (row["sessions_before"], row["verdict"]) == ("6 of 6 (100%)", "improved")


def test_the_short_comparison_starts_with_what_changed(lql):
    others = [(f"ship list --{letter}ay", 1, f"unknown flag: --{letter}ay") for letter in "bdghlmprsw"]
    sessions(lql, 9, *others, name="o")
    sessions(lql, 2, *others, name="p", timestamp=LATER)
    sessions(lql, 8, ("dock up --fast", 1, "unknown flag: --fast"))
    sessions(lql, 8, ("dock up --fast", 0, ""), name="t", timestamp=LATER)
    assert [row["verdict"] for row in lql(COMPARE).toon["comparison"]] == ["improved", *["still_failing"] * 10]


def test_a_crash_in_a_chain_is_the_tools_and_ranks_first(lql):
    sessions(lql, 2, ("ship migrate && ship seed", 1, f"applied 2\n{STACK}"))
    sessions(lql, 5, BAD_FLAG, FIXED, name="t")
    first = proposals(lql)[0]
    assert (first["command"], first["example"]) == ("ship", "ship migrate && ship seed")


def test_a_correction_shows_which_flag_a_bare_usage_text_refused(lql):
    refused = ("git diff --staged --names-only", 129, "usage: git diff [<options>]\n  --name-only  names")
    sessions(lql, 2, refused, ("git diff --staged --name-only", 0, ""))
    assert [row["advice"] for row in proposals(lql)] == ["accept --names-only as an alias of --name-only"]


def test_a_choice_that_may_be_a_flags_value_is_weak(lql):
    sessions(lql, 5, ("dbm --env test", 2, "dbm: error: argument command: invalid choice: 'test' (choose from 'up')"))
    assert [row["evidence"] for row in proposals(lql)] == ["weak"]


@pytest.mark.parametrize(
    "text",
    [
        "`{}` gave way to `--assignee`.",
        "Use of `{}` is unsupported.",
        "Never run these:\n\n- `{}`",
        "| Old | New |\n|---|---|\n| `{}` | `ship list` |",
        "```\n# Does not work\n{}\n```",
    ],
)
def test_a_text_that_does_not_tell_agents_to_run_the_line_is_not_named(lql, text):
    sessions(lql, 2, BAD_FLAG, prompt="Contents of AGENTS.md:\n" + text.format(BAD_FLAG[0]))
    assert [row["taught_by"] for row in proposals(lql)] == [None]


def test_a_text_alone_makes_no_finding_strong(lql):
    sessions(lql, 1, BAD_FLAG, prompt=f"Contents of AGENTS.md:\nRun `{BAD_FLAG[0]}`.")
    assert [(row["taught_by"], row["evidence"]) for row in proposals(lql)] == [("AGENTS.md", "weak")]


def test_another_tools_dismissal_is_not_warned_of(lql):
    sessions(lql, 2, BAD_FLAG, ("dock up", 0, ""))
    (lql.cwd / ".lql.toml").write_text(f'[audit]\ndismiss = ["{proposals(lql)[0]["id"]}"]')
    assert lql("audit logs --tool dock").ok().err == ""
