"""A claim needs evidence for it: that nothing speaks against it is not enough."""

import re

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
        ([("ship build", 0, "built")], "not_tried_again"),
        ([("ship build --age 12h", 0, "built")], "not_tried_again"),
        ([("ship build --age 7d --safe", 0, "built")], "not_tried_again"),
        ([(f"yes | {WORKS[0]}", 0, "built")], "no_data"),
        ([(f"SAFE=1 {WORKS[0]}", 0, "built")], "no_data"),
        ([("ship build --age $AGE", 0, "built")], "no_data"),
        ([WORKS, (f"{WORKS[0]} | tail", 0, "10:00:03 ERROR job 12 failed: connection refused")], "no_data"),
        ([WORKS, ("ship pack; git status", 0, STACK)], "still_failing"),
        ([(WORKS[0], 0, "Error: build failed: no rows")], "no_data"),
        ([WORKS, (WORKS[0], 1, "KeyError: 'other'")], "no_data"),
        ([WORKS, (f"ship clean && {WORKS[0]}", 1, STACK)], "still_failing"),
    ],
)
def test_a_crash_is_mended_only_when_its_own_line_works(lql, later, verdict):
    sessions(lql, 8, CRASH)
    sessions(lql, 8, *later, name="t", timestamp=LATER)
    rows = lql.json(COMPARE).data["comparison"]
    (row,) = (row for row in rows if MESSAGE in row["advice"])
    assert (row["verdict"], bool(row["reason"])) == (verdict, verdict in ("no_data", "improved"))
    assert lql.json(f"{COMPARE} --finding {row['id']}").data == [row]


@pytest.mark.parametrize(
    ("failed", "later"),
    [(("a.csv", "b.csv"), "a.csv --safe"), (("--wait 5m", "--wait 90s"), "--wait 300"), (("-n 900",), "-n 9")],
)
def test_a_way_round_is_no_fix(lql, failed, later):
    sessions(lql, 8, *((f"ship seed {words}", 1, STACK) for words in failed))
    sessions(lql, 8, (f"ship seed {later}", 0, ""), name="t", timestamp=LATER)
    assert [row["verdict"] for row in lql(COMPARE).toon["comparison"]] == ["not_tried_again"]


def test_a_crash_whose_command_ran_only_with_other_operands_was_not_tried_again(lql):
    sessions(lql, 8, ("ship close T-1", 1, STACK))
    sessions(lql, 8, ("ship close T-12", 0, ""), name="t", timestamp=LATER)
    (row,) = lql.json(COMPARE).data["comparison"]
    assert (row["verdict"], row["reason"]) == ("not_tried_again", None)


@pytest.mark.parametrize("said", ["Cannot find module 'yaml'", "ENOENT: no such file", "no previous release"])
def test_a_crash_is_never_a_right_refusal(lql, said):
    sessions(lql, 2, ("ship undo", 1, f"Error: {said}\n    at undo (/bin/ship:3:20)"))
    assert [row["evidence"] for row in proposals(lql)] == ["strong"]


@pytest.mark.parametrize(
    "line",
    [
        "git config --global user.password melons",
        "depo config set --env prod token melons",
        "depo config set DB_PASSWORD --env prod melons",
        "depo config set 'api_key' --env prod melons",
    ],
)
def test_no_word_after_a_secrets_name_is_shown(lql, line):
    sessions(lql, 2, (f"{line} --force", 2, "error: unrecognized arguments: melons --force"))
    shown = lql("audit logs --all").ok().out
    assert "--force" in shown
    assert "melons" not in shown


def test_each_command_that_is_still_tried_must_be_seen_to_work(lql):
    sessions(lql, 8, *((f"ship {verb} --json", 1, "unknown flag: --json") for verb in ("list", "show")))
    sessions(lql, 8, ("ship list --json", 0, ""), ("ship show --json | head", 0, ""), name="t", timestamp=LATER)
    assert [row["verdict"] for row in lql(COMPARE).toon["comparison"]] == ["no_data"]


def test_what_got_worse_is_first_even_if_weak(lql):
    sessions(lql, 8, CRASH, ("ship up --tag a", 0, ""))
    sessions(lql, 8, WORKS, ("ship up --tag a", 1, "unknown flag: --tag"), name="t", timestamp=LATER)
    assert [row["verdict"] for row in lql(COMPARE).toon["comparison"]] == ["worse", "improved"]


def test_a_crash_is_known_by_its_type_and_place(lql):
    trace = 'Traceback (most recent call last):\n  File "/bin/dbm", line {}, in main\n    {}\nKeyError: {!r}'
    for number, table in enumerate(("users", "orders", "carts")):
        calls = [("dbm dump", 1, trace.format(number, source, table)) for source in ("rows[name]", "sizes[name]")]
        sessions(lql, 1, *calls, name=table)
    assert [(row["sessions"], row["count"]) for row in proposals(lql)] == [(3, 3), (3, 3)]


@pytest.mark.parametrize("record", ["10:00:03 ERROR job 12 failed", "ERROR job 12 failed"])
def test_an_applications_log_is_no_failure_of_the_tool_that_prints_it(lql, record):
    sessions(lql, 6, ("ship logs worker | grep ERROR", 0, record))
    assert proposals(lql) == []


@pytest.mark.parametrize("said", ["cannot parse timeout 5m", "invalid time: expected ISO 8601", "bad span '5m'"])
def test_a_failure_of_many_sessions_is_strong_at_a_smaller_share(lql, said):
    sessions(lql, 12, ("ship up --timeout 5m", 1, f"Error: {said}"))
    sessions(lql, 60, ("ship up", 0, ""), name="t")
    assert [row["evidence"] for row in proposals(lql)] == ["strong"]


def test_no_bar_is_longer_than_its_track(lql):
    sessions(lql, 2, CRASH)
    sessions(lql, 6, BAD_FLAG, name="t")
    lql("audit logs --html page.html").ok()
    assert max(map(float, re.findall(r'style="width:([\d.]+)%', (lql.cwd / "page.html").read_text()))) == 100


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
