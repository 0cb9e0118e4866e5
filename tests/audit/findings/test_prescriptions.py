"""A change is asked for, and a fix is confirmed, only where the lines themselves bear it out."""

import pytest

from tests.audit.findings.test_findings import LATER, proposals, sessions

CHOICE = "dbm: error: argument command: invalid choice: '{}' (choose from 'up', 'status')"
STRAY = "dbm: error: unrecognized arguments: {}"
NO_STEPS = "dbm down: error: the following arguments are required: --steps"
JSON = ("dbm status --json", 2, STRAY.format("--json"))
BOTH = ("dbm status --all --json", 2, STRAY.format("--all --json"))
PLAIN = ("dbm status", 0, "")


@pytest.mark.parametrize(
    ("refused", "output", "then", "advice"),
    [
        ("--env staging up", CHOICE.format("staging"), "up", "refused the flag --env"),
        (
            "--env stat",
            CHOICE.format("stat"),
            "--env status",
            "refused stat as a subcommand; agents then ran: dbm --env status",
        ),
        ("db status", CHOICE.format("db"), "status", "refused db as a subcommand"),
        ("stat", CHOICE.format("stat"), "status", "accept stat as an alias of status"),
        (
            "down 1",
            NO_STEPS,
            "down --steps 1",
            "refused the command without --steps; agents then ran: dbm down --steps 1",
        ),
        (
            "down",
            NO_STEPS,
            "down --steps 1",
            "refused the command without --steps; agents then ran: dbm down --steps 1",
        ),
        (
            "up --url a.db",
            STRAY.format("--url a.db"),
            "--url a.db up",
            "refused --url at that place in the line; agents then ran: dbm --url a.db up",
        ),
        ("up --skip a", STRAY.format("--skip a"), "up --table a", "refused the flag --skip; agents then ran: --table"),
        ("new --name a", STRAY.format("--name"), "new a", "refused the flag --name"),
        ("new --dry-run a", STRAY.format("--dry-run"), "new a", "refused the flag --dry-run"),
        (
            "down api all",
            NO_STEPS,
            "down api --steps all",
            "refused the command without --steps; agents then ran: dbm down api --steps all",
        ),
        ("up --json", STRAY.format("--json"), "up -o json", "accept --json as an alias of -o json"),
    ],
)
def test_advice_goes_no_further_than_the_evidence(lql, refused, output, then, advice):
    sessions(lql, 2, (f"dbm {refused}", 2, output), (f"dbm {then}", 0, ""))
    assert [row["advice"] for row in proposals(lql)] == [advice]


@pytest.mark.parametrize(
    ("before", "after", "counts", "verdict"),
    [
        ([JSON], [BOTH, PLAIN], [8, 8, 8, 8], "still_failing"),
        ([BOTH], [JSON], [8, 8, 8, 8], "still_failing"),
        ([JSON], [("dbm status --json 2>/dev/null | jq .", 0, ""), PLAIN], [8, 8, 0, 0], "no_data"),
        ([JSON], [(JSON[0], 0, "{}")], [8, 8, 0, 8], "improved"),
        ([("dbm status web --json", *JSON[1:])], [("dbm status api --json", 0, "{}")], [8, 8, 0, 8], "improved"),
    ],
)
def test_a_fix_needs_the_refused_word_to_be_gone_or_to_work(lql, before, after, counts, verdict):
    sessions(lql, 8, *before)
    sessions(lql, 8, *after, name="t", timestamp=LATER)
    (row,) = (
        one for one in lql.json("audit logs --compare 2026-04-01").data["comparison"] if "--json" in one["advice"]
    )
    assert [row[f"{side}_{name}"] for side in ("before", "after") for name in ("affected", "sessions")] == counts
    assert row["verdict"] == verdict


def test_a_folder_is_no_subcommand_of_a_program_that_takes_files(lql):
    sessions(
        lql, 2, ("lint src --quiet", 2, "usage: lint [-h] [files ...]\nlint: error: unrecognized arguments: --quiet")
    )
    assert [row["command"] for row in proposals(lql)] == ["lint"]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("dbm up --sql --fake", "dbm up: error: argument --fake: not allowed with argument --sql"),
        ("dbm drop", "Drop it? [y/N]: Aborted!"),
    ],
)
def test_a_conflict_and_an_unanswered_prompt_are_strong(lql, line, output):
    sessions(lql, 3, (line, 1, output))
    assert [row["evidence"] for row in proposals(lql)] == ["strong"]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ('echo "wintersun" | dbm login --with-token', "Error: wintersun has expired"),
        ("printf '%s' wintersun | dbm login --stdin", STRAY.format("--stdin")),
        ("""jq -i '.password |= "wintersun"' a.json""", "jq: Unknown option -i"),
        ("jq --raw --arg password wintersun .", "jq: Unknown option --raw"),
        ("dbm up -u root -pwintersun", STRAY.format("-u root -pwintersun")),
        (r"dbm --password 'a\wintersun' up", CHOICE.format(r"a\\wintersun")),
    ],
)
def test_no_output_shows_a_secret(lql, line, output):
    sessions(lql, 2, (line, 2, output))
    for flag in ("--calls", "--cases", "--all"):
        assert "wintersun" not in lql(f"audit logs {flag}").ok().out


def test_the_changed_part_of_a_correction_shows_no_piece_of_a_secret(lql):
    sessions(lql, 2, ("dbm up", 2, "Error: Missing option '--password'."), ("dbm up --password winter=sun", 0, ""))
    assert proposals(lql)[0]["advice"].endswith("agents then ran: dbm up --password [redacted]")
