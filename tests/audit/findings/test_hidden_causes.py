"""What a line does not show: a variable's value, an exit code behind a pipe, a flag that argparse skips."""

import pytest

from tests.audit.findings.test_findings import LATER, proposals, sessions

USAGE = "usage: dbm [-h] [--verbose] {up,down} ...\ndbm: error: "
CHOICE = USAGE + "argument cmd: invalid choice: '%s' (choose from 'up', 'down')"
ASKED = "Undo the last deploy of {}? [y/N]: Aborted!"


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ('source .env && dbm --token "$T" up', CHOICE % "green-leaf"),
        ('dbm --password "$(cat pw.txt)" up', CHOICE % "a green leaf"),
        ('export DB_PASS=green && dbm up app "$DB_PASS"', USAGE + "unrecognized arguments: app green"),
        ('dbm up --conn "app/$DB_PASS"', USAGE + "unrecognized arguments: --conn app/green"),
        ('ship login "$T"', "Error: Got unexpected extra argument (green) leaf)"),
        ('ship use "$(cat token.txt)"', "Error: no such account: green"),
    ],
)
def test_a_secret_that_the_shell_filled_in_is_not_quoted_back(lql, line, output):
    sessions(lql, 2, (line, 2, output))
    shown = str([lql("audit logs --cases").lines[0], proposals(lql)])
    assert "green" not in shown
    assert "leaf" not in shown


def test_a_secret_ends_with_its_shell_word(lql):
    sessions(lql, 2, ("export API_TOKEN=abc; ship deploy --env a", 2, "Error: No such option '--env'."))
    case = lql("audit logs --cases").lines[0]
    assert case["line"] == "export API_TOKEN=[redacted]; ship deploy --env a"
    assert case["message"] == "Error: No such option '--env'."


@pytest.mark.parametrize(
    ("pipe", "output", "verdict"),
    [
        (" 2>&1 | tail", ASKED.format("web"), "still_failing"),
        ("", ASKED.format("api"), "no_data"),
        (" 2>&1 | head -1", "Looking", "no_data"),
        ("", "Reverted", "improved"),
    ],
)
def test_a_workaround_shows_no_fix(lql, pipe, output, verdict):
    workaround = ("ship undo api --yes", 0, "Reverted")
    sessions(lql, 8, ("ship undo api", 1, ASKED.format("api")), workaround)
    service = "web" if "web" in output else "api"
    sessions(lql, 1, ("ship undo web", 1, ASKED.format("web")), name="u")
    sessions(lql, 8, (f"ship undo {service}{pipe}", 0, output), workaround, name="t", timestamp=LATER)
    assert [row["verdict"] for row in lql.json("audit logs --compare 2026-04-01").data["comparison"]] == [verdict]


@pytest.mark.parametrize(
    ("line", "output", "advice"),
    [
        ("dbm --env test up", CHOICE % "test", "refused the flag --env"),
        ("dbm --env staging up", CHOICE % "staging", "refused the flag --env"),
        ("dbm --verbose test up", CHOICE % "test", "refused test as a subcommand"),
        ("dbm --env test up", (CHOICE % "test").replace(" [--verbose] ", "\n           "), "refused the flag --env"),
    ],
)
def test_argparse_blames_the_subcommand_for_a_flag_that_it_lacks(lql, line, output, advice):
    sessions(lql, 2, (line, 2, output))
    assert [(row["command"], row["advice"]) for row in proposals(lql)] == [("dbm", advice)]


def test_another_value_is_not_named_as_a_correction(lql):
    refused = ("ship up --config width", 2, "error: invalid value 'width' for '--config <OPTION>'")
    sessions(lql, 2, refused, ("ship up --config width=100", 0, ""))
    assert proposals(lql)[0]["advice"] == "refused --config width"


@pytest.mark.parametrize(
    ("prompt", "is_taught"),
    [
        ("Check that ship status is green, then list them with gh pr list --json number.", False),
        ("Check ship status and then gh pr list --json number.", False),
        ("Check ship status with --json.", True),
        ('Run ship status "this, and that" --json', True),
    ],
)
def test_a_prompt_is_not_blamed_for_another_tools_flag(lql, prompt, is_taught):
    sessions(lql, 2, ("ship status --json", 2, "Error: No such option '--json'."), prompt=prompt)
    assert bool(proposals(lql)[0]["taught_by"]) is is_taught
