"""Where the first reading of a log would mislead: a flag that is not at fault, a pipe, a later call."""

import pytest

from tests.audit.findings.test_findings import BAD_FLAG, FIXED, LATER, proposals, sessions

GROUP = "unknown flag: --json\n\nUsage:  gh pr <command> [flags]\n\nAvailable commands:\n  list\n  view"
DOCKER = "unknown flag: --all\n\nUsage:  docker [OPTIONS] COMMAND [ARG...]\n"
KUBECTL = "error: unknown flag: --to\nSee 'kubectl {} --help' for usage."
BOXED = "\x1b[31m╷\x1b[0m\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mToo many arguments\n│ \n╵"
FIELD = ("gh pr view 7 --json threads", 1, 'Unknown JSON field: "threads"')


def advice(lql):
    return [row["advice"] for row in proposals(lql)]


@pytest.mark.parametrize(
    ("line", "output", "then", "said"),
    [
        ("gh pr show 7 --json a", GROUP, "gh pr view 7 --json a", "accept show as an alias of view"),
        ("gh pr --json a list", GROUP, "ls", "refused the flag --json"),
        ("docker list --all", DOCKER, "ls", "refused list as a subcommand"),
        ("docker --all ps", DOCKER, "ls", "refused the flag --all"),
        ("kubectl get pods --to 2", KUBECTL.format("get"), "ls", "refused the flag --to"),
    ],
)
def test_a_flag_is_not_blamed_for_a_wrong_or_absent_subcommand(lql, line, output, then, said):
    sessions(lql, 2, (line, 1, output), (then, 0, ""))
    assert advice(lql) == [said]


@pytest.mark.parametrize("pipe", ["", " 2>&1 | tail"])
@pytest.mark.parametrize(
    ("line", "output", "message"),
    [
        ("terraform plan a", BOXED, "Error: Too many arguments"),
        ("terraform show a", BOXED, "Error: Too many arguments"),
        ("ruff check src", "ruff failed\n  Cause: Rule `E9` was removed", "Cause: Rule `E9` was removed"),
        ("gh api a", '{"message":"Not Found","url":"b"}gh: Not Found (HTTP 404)', "gh: Not Found (HTTP 404)"),
        ("docker rm a", "b\nError response from daemon: no", "Error response from daemon: no"),
    ],
)
def test_a_failure_is_read_with_or_without_its_exit_code(lql, line, output, message, pipe):
    sessions(lql, 2, (line + pipe, 0 if pipe else 1, output))
    assert advice(lql) == [f"fix: {message}"]


@pytest.mark.parametrize("output", ["synced 3\nno error found", "Lists ships.\n\nUsage: ship list [flags]"])
def test_an_answer_behind_a_pipe_is_no_failure(lql, output):
    sessions(lql, 2, ("ship list | tail", 0, output))
    assert lql.json("audit logs --calls").data[0]["outcome"] == "ok"


@pytest.mark.parametrize(
    ("pipe", "verdict"), [("", "not_tried_again"), (" | tail", "no_data"), (" || true", "no_data")]
)
def test_a_hidden_exit_code_shows_no_fix(lql, pipe, verdict):
    sessions(lql, 8, BAD_FLAG)
    sessions(lql, 8, (FIXED[0] + pipe, 0, "a\nb"), name="t", timestamp=LATER)
    assert lql.json("audit logs --compare 2026-04-01").data["comparison"][0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("calls", "worked", "said"),
    [
        ([FIELD, ("gh api graphql", 0, ""), ("gh pr view 7 --json mergeable", 0, "")], None, "--json threads"),
        (
            [FIELD, ("gh pr view --help", 0, ""), ("gh pr view 7 --json reviews", 0, "")],
            None,
            "--json threads",
        ),
    ],
)
def test_what_worked_is_the_agents_next_try(lql, calls, worked, said):
    sessions(lql, 2, *calls)
    assert (lql("audit logs --cases").lines[0]["worked"], advice(lql)[0].endswith(said)) == (worked, True)


def test_a_prompt_that_met_the_end_of_input_is_a_need_for_a_terminal(lql):
    sessions(lql, 2, ("terraform apply", 1, "Error: error asking for approval: EOF"))
    assert proposals(lql)[0]["evidence"] == "strong"


@pytest.mark.parametrize(("pipe", "code", "outcome"), [("", 1, "failed"), (" | tail", 0, "unknown")])
def test_a_complaint_before_a_usage_text_is_no_success(lql, pipe, code, outcome):
    sessions(lql, 2, (f"ship review 7{pipe}", code, "body cannot be blank\n\nUsage: ship review ID\n\nFlags:\n  -b"))
    assert lql.json("audit logs --calls").data[0]["outcome"] == outcome
    assert advice(lql) == ["fix: body cannot be blank"] * code


@pytest.mark.parametrize(
    ("line", "output", "program"),
    [
        ("cargo run --port 1", "error: unexpected argument '--port' found\n\nUsage: cargo run [OPTIONS]", "cargo"),
        ("cargo run --bin shop --features a", "error: the package does not contain this feature: a", "cargo"),
        ("cargo nextest run", "error: no such command: `nextest`", "cargo"),
        ("cargo run -- --dry", "  Running `target/debug/shop --dry`\nerror: unexpected argument '--dry'", "shop"),
    ],
)
def test_a_build_is_its_tool_only_on_that_calls_own_evidence(lql, line, output, program):
    sessions(lql, 2, ("cargo run", 0, "  Running `target/debug/shop`"), (line, 1, output))
    assert [row["command"].split()[0] for row in proposals(lql)] == [program]


@pytest.mark.parametrize("output", ["", "Error: that will not do"])
def test_a_session_with_an_unexplained_failure_shows_no_fix(lql, output):
    sessions(lql, 8, BAD_FLAG)
    sessions(lql, 8, (BAD_FLAG[0], 1, output), FIXED, name="t", timestamp=LATER)
    rows = lql.json("audit logs --compare 2026-04-01").data["comparison"]
    assert [row["verdict"] for row in rows if "--owner" in row["advice"]] == ["still_failing"]


def test_a_failure_that_began_after_the_date_is_not_said_to_have_stopped(lql):
    sessions(lql, 10, FIXED)
    sessions(lql, 3, BAD_FLAG, name="t", timestamp=LATER)
    sessions(lql, 20, FIXED, name="u", timestamp="2026-05-01T10:00:00Z")
    assert lql.json("audit logs --compare 2026-04-01").data["comparison"][0]["verdict"] == "still_failing"
