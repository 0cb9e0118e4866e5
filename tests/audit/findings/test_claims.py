"""Each claim follows from calls that `--finding` lists. Where they do not bear it out, it is not made."""

import pytest

from tests.audit.findings.test_findings import BAD_FLAG, FIXED, LATER, proposals, sessions


@pytest.mark.parametrize(
    "output",
    [
        "ship: error: unrecognized arguments: --owner ann --wide",
        "Unknown arguments: owner, wide",
        "Unknown options: --owner, --wide. Did you mean --all?",
    ],
)
def test_each_flag_that_a_message_refuses_is_a_finding_and_the_call_counts_once(lql, output):
    sessions(lql, 2, ("ship list --all --owner ann --wide", 2, output), prompt="Run `ship list --wide`.")
    report = lql.json("audit logs").data
    assert [(row["advice"], row["count"]) for row in report["proposals"]] == [
        ("refused the flag --owner", 2),
        ("check the prompt, which mentions --wide", 2),
    ]
    assert report["patterns"]["invented_flag"] == 2
    assert sum(row["tokens"] for row in report["proposals"]) == report["tokens"]["misuse"]


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ([(f"{BAD_FLAG[0]} | jq .", 0, "{}")], "no_data"),
        ([(BAD_FLAG[0], 1, "Error: HTTP 502")], "no_data"),
        ([(f"{BAD_FLAG[0]} 2>&1 | head", 0, BAD_FLAG[2])], "still_failing"),
        ([(BAD_FLAG[0], 0, "a")], "improved"),
    ],
)
def test_only_a_failure_that_was_seen_is_still_failing(lql, later, verdict):
    sessions(lql, 8, BAD_FLAG)
    sessions(lql, 8, FIXED, name="t", timestamp=LATER)
    sessions(lql, 1, *later, name="u", timestamp=LATER)
    row = lql.json("audit logs --compare 2026-04-01").data["comparison"][0]
    calls = lql.json(f"audit logs --finding {row['id']}").data
    assert (row["verdict"], row["after_affected"]) == (verdict, len(calls) - 8)
    assert row["last_seen"] == calls[0]["time"][:10]


@pytest.mark.parametrize(("pipe", "worked"), [("", FIXED[0]), (" 2>/dev/null | head", None), (" || true", None)])
def test_only_an_exit_code_shows_that_a_line_worked(lql, pipe, worked):
    sessions(lql, 1, BAD_FLAG, (FIXED[0] + pipe, 0, ""))
    assert lql("audit logs --cases").lines[0]["worked"] == worked


def test_a_variable_is_not_called_empty_when_another_operand_is_missing(lql):
    sessions(lql, 3, ("ship copy $SOURCE", 2, "Error: Missing argument 'TARGET'."))
    assert [(row["change"], "$SOURCE" in row["advice"]) for row in proposals(lql)] == [("default", False)]


def test_a_dismissal_that_matches_nothing_is_warned_of(lql):
    sessions(lql, 2, BAD_FLAG)
    finding = proposals(lql)[0]["id"]
    for flags in ("", "--cases"):
        (lql.cwd / ".lql.toml").write_text(f'[audit]\ndismiss = ["{finding[:-1]}"]')
        assert f"{finding[:-1]}, which no finding here has; nearest: {finding}" in lql(f"audit logs {flags}").ok().err
        (lql.cwd / ".lql.toml").write_text(f'[audit]\ndismiss = ["{finding}"]')
        assert lql(f"audit logs {flags}").ok().err == ""


def test_dashes_that_a_runner_took_are_not_said_to_have_reached_the_tool(lql):
    sessions(lql, 2, ("npm run check -- --write", 1, "error: unknown option '--write'\n\nUsage: tidy check [options]"))
    assert [(row["command"], row["advice"]) for row in proposals(lql)] == [("tidy check", "refused the flag --write")]
