"""What the report advises, from logs of several sessions."""

import json

import pytest

from lql.audit.findings.compare import Rate, fisher_p_value
from lql.audit.findings.proposals import propose
from lql.audit.findings.tally import Tally
from tests.audit.made_up import STAMP, scan, session, write

BAD_FLAG = ("ship list --owner ann", 1, "unknown flag: --owner")
FIXED = ("ship list --assignee ann", 0, "a\nb")
LATER = "2026-04-04T10:00:00.000Z"


def sessions(lql, count, *calls, name="s", timestamp=STAMP, prompt=None):
    """Write that many alike. In a call, {n} is the session's number."""
    for n in range(count):
        own = [(line.replace("{n}", str(n)), code, output.replace("{n}", str(n))) for line, code, output in calls]
        given = [{"type": "user", "sessionId": f"{name}{n}", "message": {"role": "user", "content": prompt}}]
        records = [*(given if prompt else ()), *session(f"{name}{n}", *own, timestamp=timestamp)]
        write(lql.cwd / f"logs/{name}{n}.jsonl", records)


def proposals(lql, flags=""):
    return lql.json(f"audit logs {flags}").data["proposals"]


def test_a_recurring_failure_is_one_finding_whatever_its_paths_and_numbers(lql):
    sessions(lql, 4, ("ship sync", 1, "OSError: [Errno 7] Argument list too long: '/tmp/run{n}/ship'"))
    sessions(lql, 2, BAD_FLAG, BAD_FLAG, BAD_FLAG, BAD_FLAG, name="t")
    first, second = proposals(lql)
    assert (first["change"], first["sessions"], second["sessions"]) == ("fix_failure", 4, 2)
    assert "Argument list too long" in first["advice"]


def test_a_failing_test_or_an_empty_search_is_no_finding(lql):
    sessions(lql, 4, ("go test ./...", 1, "--- FAIL: TestSync (0.01s)\nFAIL"), ("rg needle src", 1, ""))
    assert proposals(lql) == []


def test_programs_are_ranked_by_sessions(lql):
    sessions(lql, 3, BAD_FLAG)
    sessions(lql, 1, *[("dock up --fast", 1, "unknown flag: --fast\n" + "Usage text. " * 200)] * 6, name="t")
    assert [row["program"] for row in lql.json("audit logs").data["programs"]] == ["ship", "dock"]


@pytest.mark.parametrize(("count", "change"), [(1, "add_flag"), (2, "alias")])
def test_an_alias_needs_the_same_swap_in_two_sessions(lql, count, change):
    sessions(lql, count, BAD_FLAG, FIXED)
    assert [each["change"] for each in proposals(lql)] == [change]


def test_a_variable_is_never_proposed(lql):
    sessions(lql, 3, ("ship $ACTION", 1, 'Error: unknown command "$ACTION" for "ship"'))
    assert "$ACTION" not in " ".join(each["advice"] for each in proposals(lql))


def test_output_that_was_asked_for_is_not_to_be_trimmed(lql):
    long = "a line of what was printed here\n" * 900
    sessions(lql, 3, ("git diff", 0, long), ("ship status", 0, long))
    assert [(each["change"], each["command"]) for each in proposals(lql)] == [("trim", "ship status")]


def test_help_that_was_read_is_a_cost(lql):
    sessions(lql, 3, ("ship --help", 0, "Usage: ship COMMAND\n" + "  --flag  what that flag does\n" * 200))
    assert [each["change"] for each in proposals(lql)] == ["document"]


@pytest.mark.parametrize("runner", ["go run ./cmd/ship", "cargo run --bin ship --"])
def test_a_development_build_counts_as_its_tool(lql, runner):
    sessions(lql, 2, (f"{runner} list --owner ann", 1, BAD_FLAG[2]))
    assert [each["advice"] for each in proposals(lql, "--tool ship")] == ["add the flag --owner"]


@pytest.mark.parametrize(
    ("call", "outcome", "pattern"),
    [
        (("ship list --owner ann", 0, '{"error": "unknown flag: --owner"}'), "masked", "invented_flag"),
        (("ship list --owner ann", 1, "2026-03-04T10:00:00Z ERROR unknown flag: --owner"), "failed", "invented_flag"),
        (
            ("ship list --all --mine", 2, "error: the argument '--all' cannot be used with '--mine'"),
            "failed",
            "conflicting_flags",
        ),
        (
            ("ship list --owner ann", 2, "ship list --owner ann\n          ^^^^^^^\nnot understood"),
            "failed",
            "invented_flag",
        ),
        (("ship list --owner ann", 2, "usage: ship list [--assignee NAME] [--all]"), "failed", "invented_flag"),
        (("ship sync 2>&1 | tail -1", 0, "fatal: the server closed the connection"), "unknown", None),
    ],
)
def test_a_failure_in_another_shape(lql, call, outcome, pattern):
    sessions(lql, 1, call)
    assert [(row["outcome"], row["pattern"]) for row in lql.json("audit logs --tool ship --calls").data] == [
        (outcome, pattern)
    ]


@pytest.mark.parametrize(
    ("prompt", "source"),
    [
        ("Base directory for this skill: /app/skills/deploying\nRun `ship list --owner NAME`.", "the skill deploying"),
        ("Contents of /app/CLAUDE.md:\nFind work with `ship list --owner me`.", "CLAUDE.md"),
        ("Never use `ship list --owner`.", None),
        ("Pass `dock up --owner me` first, and read about ship later.", None),
    ],
)
def test_a_mistake_is_traced_to_the_text_that_taught_it(lql, prompt, source):
    sessions(lql, 2, BAD_FLAG, FIXED, prompt=prompt)
    (found,) = proposals(lql)
    assert (found["change"], found["taught_by"]) == ("mend_text" if source else "alias", source)


@pytest.mark.parametrize(("count", "verdict"), [(2, "could_be_chance"), (8, "improved")])
def test_a_fix_is_an_improvement_only_beyond_chance(lql, count, verdict):
    sessions(lql, count, BAD_FLAG)
    sessions(lql, count, FIXED, name="t", timestamp=LATER)
    (row,) = lql.json("audit logs --compare 2026-04-01").data["comparison"]
    assert [
        row[key] for key in ("before_affected", "before_sessions", "after_affected", "after_sessions", "verdict")
    ] == [count, count, 0, count, verdict]
    assert lql.json("audit logs --until 2026-04-01").data["totals"]["shell_calls"] == count


def test_fishers_test_gives_the_published_value_of_the_tea_tasting():
    assert fisher_p_value(Rate(3, 4), Rate(1, 4)) == pytest.approx(34 / 70)


def test_cases_are_the_distinct_refused_lines_without_their_secrets(lql):
    token = "--token ghp_{n}" + "a1B2" * 9
    sessions(lql, 2, (f"{BAD_FLAG[0]} {token}", *BAD_FLAG[1:]), (f"{FIXED[0]} {token}", *FIXED[1:]))
    printed = lql("audit logs --cases").ok().out
    (case,) = map(json.loads, printed.splitlines())
    assert (case["word"], case["sessions"], case["worked"].startswith(FIXED[0])) == ("--owner", 2, True)
    assert "a1B2" not in printed


def advice_on(folder, *calls):
    """The strong findings when three sessions make those calls."""
    for name in "abc":
        write(folder / f"{name}.jsonl", session(name, *calls))
    return [f"{each.command}: {each.advice}" for each in propose(Tally(scan(folder))) if each.is_strong]


@pytest.mark.parametrize(
    ("line", "code", "output"),
    [
        ("hub pr checks 12", 1, "test\tfail\t20s\thttps://example.com/1"),
        ("git merge main", 1, "Auto-merging a.py\nCONFLICT (content): Merge conflict in a.py\nAutomatic merge failed"),
        ("infra fmt -check", 3, "main.tf"),
        ("ship sync", 1, "A new release of ship is available: 1.2 -> 1.3"),
        ("ship search auth", 1, 'No results found for "auth"'),
        ("sqlite3 x.db 'selec 1'", 1, "Error: in prepare, syntax error\n  selec 1\n  ^--- error here"),
        ("ship list 2>&1 | jq .", 4, "parse error: Invalid numeric literal at line 1, column 6"),
        ("ship logs web | tail", 0, "Error: unknown flag: --metrics\nUsage:\n  manager [flags]"),
        ("git add src/auth.py", 128, "fatal: pathspec 'src/auth.py' did not match any files"),
        ("ship exec web -- cat app.conf", 0, "setting = value\n" * 900),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_answer_is_no_finding(tmp_path, line, code, output):
    assert advice_on(tmp_path, (line, code, output)) == []


@pytest.mark.parametrize(
    ("calls", "advice"),
    [
        ([("ship --password hunter list --wide", 2, "unknown flag: --wide")], "ship list: add the flag --wide"),
        (
            [("ship list --all --mine", 2, "ship list: error: argument --mine: not allowed with argument --all")],
            "ship list: allow --all with --mine",
        ),
        ([("ship sync 2>&1 | tail -1", 0, "KeyError: 'owner'")], "ship sync: fix: KeyError: 'owner'"),
        ([("ship call", 0, '{"content":[{"text":"No index"}],"isError":true}')], "ship call: fix: No index"),
        ([("ship me", 0, '{"errors":[{"message":"Too complex"}],"data":null}')], "ship me: fix: Too complex"),
        ([("ship sync", 101, "thread 'main' panicked at a.rs:1:\nno key")], "ship sync: fix: thread 'main' panicked"),
        (
            [("git log --no-pager", 128, "fatal: unrecognized argument: --no-pager"), ("git --no-pager log", 0, "a")],
            "git log: accept --no-pager at any place",
        ),
        (
            [("grep --verbose a", 2, "grep: unrecognized option '--verbose'"), ("grep -- --verbose a", 0, "a")],
            "grep: accept an operand that starts with a dash",
        ),
        (
            [("git remote list", 129, "error: unknown subcommand: `list'"), ("git remote -v", 0, "origin")],
            "git remote: add the operation list",
        ),
        (
            [
                ("ruff check --format json", 2, "error: unexpected argument '--format' found"),
                ("ruff check --output-format json", 1, "Found 2 errors."),
            ],
            "ruff check: accept --format as an alias of --output-format",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_advice_is_about_what_went_wrong(tmp_path, calls, advice):
    (found,) = advice_on(tmp_path, *calls)
    assert found.startswith(advice)
