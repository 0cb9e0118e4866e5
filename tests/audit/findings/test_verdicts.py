"""Ordinary logs that could make a verdict, or its reason, false."""

import pytest

from tests.audit.findings.test_findings import LATER, proposals, sessions

COMPARE = "audit logs --compare 2026-04-01"
BROKE = "Error: failed to load the region"
CRASH = "TypeError: cannot read the rows\n    at {} (ship.js:1:2)"


def rows(lql):
    return lql.json(COMPARE).data["comparison"]


@pytest.mark.parametrize(
    ("failed", "later", "verdict"),
    [
        ("ship sync", "source .env && ship sync", "no_data"),
        ("ship sync", "mkdir -p out && ship sync", "no_data"),
        ("ship sync", "cd svc && ship sync", "no_data"),
        ("ship sync", "sudo ship sync", "no_data"),
        ("ship sync", "./old/ship sync", "no_data"),
        ("ship sync", "ship sync > out", "no_data"),
        ("A=1 ship sync", "A=2 ship sync", "no_data"),
        ("ship sync < a", "ship sync < b", "no_data"),
        ("ship up && ship sync", "ship sync", "no_data"),
        ("ship show ENG-101", "ship show ENG-205", "not_tried_again"),
        ("cd wt/task{n} && ship sync", "cd wt/next{n} && ship sync", "no_data"),
        ("cd . && ship sync", "ship sync", "improved"),
        ("ship up && ship sync", "ship up && ship sync", "improved"),
        ("cd svc && ship sync", "cd svc &&  ship \\\n  sync 2>&1", "improved"),
        ("ship sync 2>&1 | tail", "ship sync && echo done", "improved"),
    ],
)
def test_only_the_shell_text_that_failed_shows_a_fix(lql, failed, later, verdict):
    sessions(lql, 8, (failed, int("|" not in failed), BROKE))
    sessions(lql, 8, (later, 0, ""), name="t", timestamp=LATER)
    assert [row["verdict"] for row in rows(lql)] == [verdict]


def test_a_broken_pipe_is_not_mended_by_leaving_out_the_pipe(lql):
    sessions(lql, 8, ("ship sync | head", 0, "BrokenPipeError: [Errno 32] Broken pipe"))
    sessions(lql, 8, ("ship sync", 0, ""), name="t", timestamp=LATER)
    assert [row["verdict"] for row in rows(lql)] == ["no_data"]


def test_a_fix_may_be_older_than_the_date(lql):
    sessions(lql, 8, ("ship sync", 1, BROKE))
    sessions(lql, 1, ("ship sync", 0, ""), name="t", timestamp="2026-03-20T10:00:00Z")
    sessions(lql, 8, ("ship sync", 0, ""), name="u", timestamp=LATER)
    assert [row["verdict"] for row in rows(lql)] == ["improved"]


def test_a_line_that_worked_before_shows_no_fix(lql):
    sessions(lql, 8, ("ship sync", 1, BROKE), ("mkdir out", 0, ""), ("ship sync", 0, ""))
    sessions(lql, 8, ("mkdir out", 0, ""), ("ship sync", 0, ""), name="t", timestamp=LATER)
    assert [(row["verdict"], row["reason"]) for row in rows(lql)] == [("no_data", "the line also exited 0 before")]


@pytest.mark.parametrize(
    ("later", "output", "verdict"),
    [
        ("cd web && ship list --json", "", "no_data"),
        ("source new/activate && ship list --json", "", "no_data"),
        ("ship list -- --json", "", "not_tried_again"),
        ("ship list --json", "unknown flag: --json", "no_data"),
    ],
)
def test_a_refused_flag_must_be_seen_to_be_taken(lql, later, output, verdict):
    sessions(lql, 8, ("ship list --json", 1, "unknown flag: --json"))
    sessions(lql, 8, (later, 0, output), name="t", timestamp=LATER)
    assert [row["verdict"] for row in rows(lql)] == [verdict]


@pytest.mark.parametrize(
    ("line", "code", "frame", "verdict"),
    [
        ("ship list", 1, "list", "improved"),
        ("ship list; git log", 0, "list", "improved"),
        ("ship list; git log", 0, "sync", "still_failing"),
    ],
)
def test_a_crash_recurs_only_at_its_own_frame(lql, line, code, frame, verdict):
    sessions(lql, 8, ("ship sync", 1, CRASH.format("sync")))
    sessions(lql, 8, ("ship sync", 0, ""), (line, code, CRASH.format(frame)), name="t", timestamp=LATER)
    (found,) = (row["id"] for row in rows(lql) if row["before_affected"])
    (row,) = lql.json(f"{COMPARE} --finding {found}").data
    assert (row["verdict"], row["later_line"]) == (verdict, "ship sync" if verdict == "improved" else None)


@pytest.mark.parametrize(
    ("also", "command", "verdict"),
    [
        ("ship show", "ship list|show", "no_data"),
        ("ship show --json", "ship list|show", "improved"),
        ("ls", "ship list", "improved"),
    ],
)
def test_improved_names_only_commands_that_were_seen_to_work(lql, also, command, verdict):
    sessions(lql, 8, *((f"ship {verb} --json", 1, "unknown flag: --json") for verb in ("list", "show")))
    sessions(lql, 8, ("ship list --json", 0, ""), (also, 0, ""), name="t", timestamp=LATER)
    assert [(row["command"], row["verdict"]) for row in rows(lql)] == [(command, verdict)]


@pytest.mark.parametrize(
    ("old", "new", "verdict"), [(CRASH, BROKE, "still_failing"), (BROKE, CRASH, "worse")], ids=["cleaner", "crashes"]
)
def test_a_line_that_failed_already_is_worse_only_if_it_now_crashes(lql, old, new, verdict):
    sessions(lql, 8, ("ship sync", 1, old))
    sessions(lql, 8, ("ship sync", 1, new), name="t", timestamp=LATER)
    assert [row["verdict"] for row in rows(lql)] == [verdict, "still_failing"]


def test_a_trial_before_the_release_does_not_hide_a_fix(lql):
    sessions(lql, 8, ("ship sync", 1, BROKE))
    sessions(lql, 1, ("ship sync", 0, ""), name="t")
    sessions(lql, 8, ("ship sync", 0, ""), name="u", timestamp=LATER)
    assert [row["verdict"] for row in rows(lql)] == ["improved"]


@pytest.mark.parametrize(
    "line",
    ["for s in a b; do ship $s; done", "ship sync; git status", "ship sync\nship list", "ship a; ship b &"],
)
def test_a_visible_crash_is_the_tools_wherever_it_stands(lql, line):
    trace = 'Traceback (most recent call last):\n  File "/bin/ship", line 3, in up\nValueError: bad row: Jo,hunter\nok'
    sessions(lql, 2, (line, 0, trace))
    assert [row["advice"] for row in proposals(lql)] == ["fix: ValueError: bad row: [redacted]"]
    assert "ok" not in {row["outcome"] for row in lql.json("audit logs --tool ship --calls").data}


@pytest.mark.parametrize("words", ["auth jo hunter", "signin jo hunter", "up --bearer hunter"])
def test_other_words_for_a_login_hide_its_secret(lql, words):
    sessions(lql, 2, (f"ship {words} --wide", 2, "unknown flag: --wide"))
    assert "hunter" not in lql("audit logs --cases").ok().out


def test_a_flag_named_env_keeps_the_version(lql):
    sessions(lql, 2, ("ship --version", 0, "ship 1.2.3"), ("ship up --env test", 2, "unknown flag: --env"))
    assert "1.2.3" in lql("audit logs --all").ok().out


def test_another_flag_with_the_same_value_is_not_advised(lql):
    sessions(lql, 2, ("ship logs --until 5m", 2, "unknown flag: --until"), ("ship logs --since 5m", 0, ""))
    assert [row["advice"] for row in proposals(lql)] == ["refused the flag --until"]


def test_the_page_counts_dismissals(lql):
    sessions(lql, 2, ("ship sync", 1, BROKE))
    (lql.cwd / ".lql.toml").write_text(f'[audit]\ndismiss = ["{proposals(lql)[0]["id"]}"]')
    lql("audit logs --html page.html").ok()
    assert "1 finding dismissed" in (lql.cwd / "page.html").read_text()
