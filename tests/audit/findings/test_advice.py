"""Advice says what the logs show and no more. The messages are those of the real programs."""

import pytest

from tests.audit.findings.test_findings import LATER, proposals, sessions
from tests.audit.made_up import write

SHORT = ("kubectl version --short", 1, "error: unknown flag: --short\nSee 'kubectl version --help' for usage.")
ROLLBACK = "error: unknown command \"rollback deploy/api\"\nSee 'kubectl rollout -h' for help and examples"
NO_DASHES = (
    "error: exec [POD] [COMMAND] is not supported anymore. Use exec [POD] -- [COMMAND] instead\n"
    "See 'kubectl exec -h' for help and examples"
)


@pytest.mark.parametrize(
    ("refused", "output", "then", "advice", "is_paired"),
    [
        (
            "kubectl rollout rollback deploy/api",
            ROLLBACK,
            "kubectl rollout undo deploy/api",
            "add the operation rollback; agents used undo",
            False,
        ),
        (
            "kubectl restart deploy/api",
            'error: unknown command "restart" for "kubectl"',
            "kubectl rollout restart deploy/api",
            "accept restart as an alias of rollout restart",
            True,
        ),
        (
            "gh run logs 77",
            'unknown command "logs" for "gh run"',
            "gh run view 77 --log",
            "accept logs as an alias of view --log",
            True,
        ),
        (
            "gh issue list --sort created",
            "unknown flag: --sort",
            "gh issue list --search sort:created",
            "accept --sort as an alias of --search sort:VALUE",
            True,
        ),
        (
            "gh pr list --state draft",
            'invalid argument "draft" for "-s, --state" flag: valid values are {open|closed}',
            "gh pr list --draft",
            "add the value draft to --state; agents used --draft",
            True,
        ),
        (
            "gh pr view 1 --json state,merged",
            'Unknown JSON field: "merged"',
            "gh pr view 1 --json state,mergedAt",
            "add the value merged to --json; agents used mergedAt",
            True,
        ),
        (
            "cargo test --test-threads=1",
            "error: unexpected argument '--test-threads' found",
            "cargo test -- --test-threads=1",
            "accept --test-threads without -- before it",
            True,
        ),
        (
            "git log --no-pager -3",
            "fatal: unrecognized argument: --no-pager",
            "git --no-pager log -3",
            "accept --no-pager at any place of the line",
            True,
        ),
    ],
)
def test_a_correction_is_named_whole_and_is_an_alias_only_if_it_means_the_same(
    lql, refused, output, then, advice, is_paired
):
    sessions(lql, 2, (refused, 1, output), (then, 0, "done"))
    assert [row["advice"] for row in proposals(lql)] == [advice]
    assert lql("audit logs --cases").lines[0]["worked"] == (then if is_paired else None)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("pip install -r a.txt", "ERROR: Could not open requirements file: [Errno 2] No such file or directory: 'a'"),
        ("npm audit", "npm error audit This command requires an existing lockfile."),
        ("uv tree", "error: No `pyproject.toml` found in current directory or any parent directory"),
        ("pytest --cov=app", "pytest: error: unrecognized arguments: --cov=app"),
        ("ship list --wide", "error: the flag --wide has been removed"),
    ],
)
def test_a_missing_file_a_missing_plugin_or_a_retired_flag_is_not_the_tools_fault(lql, line, output):
    sessions(lql, 5, (line, 1, output))
    assert [row["evidence"] for row in proposals(lql)] == ["weak"]


@pytest.mark.parametrize(
    ("line", "output", "other", "most"),
    [
        ("gh pr list --limit $N", "flag needs an argument: --limit", "gh status", 9),
        ("gh pr list --limit", "flag needs an argument: --limit", "gh status", 9),
        ("gh pr list --web --draft", "only one of --web or --draft can be enabled", "gh pr list", 3),
    ],
)
def test_the_callers_own_slip_counts_only_where_it_is_widespread(lql, line, output, other, most):
    sessions(lql, 3, (line, 1, output))
    for clean, evidence in ((most, "strong"), (most + 1, "weak")):
        sessions(lql, clean, (other, 0, ""), name="t")
        (found,) = proposals(lql)
        assert (found["evidence"], found["advice"].startswith("accept")) == (evidence, False)


@pytest.mark.parametrize(("clean", "evidence"), [(6, "strong"), (7, "weak")])
def test_a_letter_with_no_correction_counts_only_where_it_is_common(lql, clean, evidence):
    sessions(lql, 2, ("cargo check -D warnings", 1, "error: unexpected argument '-D' found"))
    sessions(lql, clean, ("cargo check", 0, ""), name="t")
    assert [row["evidence"] for row in proposals(lql)] == [evidence]


@pytest.mark.parametrize(
    ("line", "day", "flags", "verb"),
    [
        (SHORT[0], "2026-01-05", "", "restore"),
        (SHORT[0], "2026-05-05", "", "add"),
        (SHORT[0], "2026-02-05", "--compare 2026-02-01", "add"),
        (f"{SHORT[0]} 2>/dev/null | head", "2026-01-05", "", "add"),
        ("kubectl get --short", "2026-01-05", "", "add"),
        ("kubectl version -- --short", "2026-01-05", "", "add"),
    ],
)
def test_a_flag_that_surely_worked_earlier_is_not_proposed_as_new(lql, line, day, flags, verb):
    sessions(lql, 1, (line, 0, ""), name="t", timestamp=f"{day}T10:00:00Z")
    sessions(lql, 3, SHORT, timestamp=LATER)
    (found,) = proposals(lql, flags)
    assert (found["advice"].split()[0], found["evidence"]) == (verb, "strong" if verb == "add" else "weak")


def test_a_runner_owns_an_error_that_points_to_its_help(lql):
    sessions(lql, 5, ("kubectl exec web ls", 1, NO_DASHES), ("kubectl exec web -- migrate", 1, "error: torn page"))
    assert [(row["evidence"], "not supported anymore" in row["advice"]) for row in proposals(lql)] == [("strong", True)]


def test_a_dismissed_id_that_no_finding_has_is_reported(lql):
    sessions(lql, 2, SHORT)
    finding = proposals(lql)[0]["id"]
    for typed, flags in ((finding, ""), (finding[:-1], ""), (finding[:-1], "--cases")):
        (lql.cwd / ".lql.toml").write_text(f'[audit]\ndismiss = ["{typed}"]')
        said = lql(f"audit logs {flags}").ok().err
        assert (f"{typed} (nearest: {finding})" in said) if typed != finding else not said


@pytest.mark.parametrize("path", ["/tmp/pytest-of-jdoe/pytest-3/a", "/run/media/jdoe/disk", "/mnt/d/users/jdoe"])
def test_a_folder_that_is_named_after_the_user_is_not_shown(lql, path):
    sessions(lql, 2, ("ship sync", 1, f"OSError: too long: {path}"))
    assert "jdoe" not in lql("audit logs --all").ok().out


def test_a_session_that_is_named_by_its_file_shows_no_home_folder(lql):
    start = {"toolCallId": "a", "toolName": "bash", "arguments": {"command": SHORT[0]}}
    end = {"toolCallId": "a", "success": True, "result": {"content": f"{SHORT[2]}\n<exited with exit code 1>"}}
    events = [{"type": "tool.execution_start", "data": start}, {"type": "tool.execution_complete", "data": end}]
    write(lql.cwd / "logs/Users/jdoe/events.jsonl", events)
    (call,) = lql.json(f"audit logs --finding {proposals(lql)[0]['id']}").data
    assert call["session"].endswith("~/events.jsonl")


def test_a_list_that_was_refused_whole_is_not_blamed_on_its_first_item(lql):
    sessions(lql, 2, ("rg --type vue,ts a", 2, "rg: unrecognized file type: vue,ts"))
    assert lql("audit logs --cases").lines[0]["word"] == "vue,ts"
