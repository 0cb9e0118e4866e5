"""Advice says what the logs show and no more. The messages are those of the real programs."""

import pytest

from tests.audit.findings.test_findings import proposals, sessions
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
            "refused rollback as a subcommand",
            False,
        ),
        (
            "gh run logs 77",
            'unknown command "logs" for "gh run"',
            "gh run view 77 --log",
            "refused logs as a subcommand",
            False,
        ),
        (
            "gh pr list --state draft",
            'invalid argument "draft" for "-s, --state" flag: valid values are {open|closed}',
            "gh pr list --draft",
            "refused --state draft",
            False,
        ),
        (
            "gh pr view 1 --json state,merged",
            'Unknown JSON field: "merged"',
            "gh pr view 1 --json state,mergedAt",
            "refused --json merged",
            False,
        ),
        (
            "cargo test --test-threads=1",
            "error: unexpected argument '--test-threads' found",
            "cargo test -- --test-threads=1",
            "refused --test-threads without -- before it",
            True,
        ),
        (
            "git log --no-pager -3",
            "fatal: unrecognized argument: --no-pager",
            "git --no-pager log -3",
            "refused --no-pager at that place in the line",
            True,
        ),
    ],
)
def test_a_correction_is_named_only_if_it_means_the_same(lql, refused, output, then, advice, is_paired):
    sessions(lql, 2, (refused, 1, output), (then, 0, "done"))
    assert [row["advice"] for row in proposals(lql)] == [advice + f"; agents then ran: {then}" * is_paired]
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


def test_a_runner_owns_an_error_that_points_to_its_help(lql):
    sessions(lql, 5, ("kubectl exec web ls", 1, NO_DASHES), ("kubectl exec web -- migrate", 1, "error: torn page"))
    assert [(row["evidence"], "not supported anymore" in row["advice"]) for row in proposals(lql)] == [("strong", True)]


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


@pytest.mark.parametrize(
    ("line", "output", "advice"),
    [
        (
            "git diff a --stat",
            "fatal: option '--stat' must come before non-options",
            "--stat after an operand",
        ),
        ("cargo test -- --no-fail-fast", "error: Unrecognized option: 'no-fail-fast'", "--no-fail-fast after --"),
        ("cargo test parse_a parse_b", "error: unexpected argument 'parse_b' found", "an argument"),
    ],
)
def test_a_word_in_the_wrong_place_is_not_proposed_as_new(lql, line, output, advice):
    sessions(lql, 2, (line, 1, output))
    (found,) = proposals(lql)
    assert (found["advice"].startswith(f"refused {advice}"), found["evidence"]) == (True, "strong")


@pytest.mark.parametrize(
    ("refused", "clean", "then", "evidence"),
    [
        (2, 38, "ls", "strong"),
        (2, 39, "ls", "weak"),
        (5, 120, "ls", "strong"),
        (2, 39, "ship list --color", "strong"),
    ],
)
def test_in_large_logs_a_guess_needs_a_share_of_the_sessions_or_an_equivalent(lql, refused, clean, then, evidence):
    sessions(lql, refused, ("ship list --colour", 1, "unknown flag: --colour"), (then, 0, ""))
    sessions(lql, clean, ("ship view", 0, ""), name="t")
    assert [row["evidence"] for row in proposals(lql)] == [evidence]


def test_npms_error_is_quoted_by_the_line_that_explains_it(lql):
    lines = ("code ENOENT", "syscall open", "path /a", "errno -2", "enoent Could not read package.json")
    sessions(lql, 2, ("npm run build", 254, "\n".join(f"npm error {line}" for line in lines)))
    assert proposals(lql)[0]["advice"].endswith(lines[-1])


@pytest.mark.parametrize("address", ["ssh://git@example.com/a.git", "https://git:hunter@example.com/a.git"])
def test_a_user_called_after_the_program_does_not_hide_its_name(lql, address):
    sessions(lql, 2, (f"git remote add origin {address}", 3, "error: remote origin already exists."))
    example = proposals(lql)[0]["example"]
    assert (example.startswith("git remote"), example.endswith("/a.git"), "hunter" in example) == (True, True, False)
