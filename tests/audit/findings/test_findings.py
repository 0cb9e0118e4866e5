"""What the report advises, from logs of several sessions."""

import json

import pytest

from lql.audit.findings.compare import Rate, fisher_p_value
from tests.audit.made_up import STAMP, report_on, session, write

BAD_FLAG = ("ship list --owner ann", 1, "unknown flag: --owner")
FIXED = ("ship list --assignee ann", 0, "a\nb")
LATER = "2026-04-04T10:00:00.000Z"


def sessions(lql, count, *calls, name="s", timestamp=STAMP, prompt=None, cwd="/app"):
    """Write that many alike. In a call, {n} is the session's number."""
    for n in range(count):
        own = [(line.replace("{n}", str(n)), code, output.replace("{n}", str(n))) for line, code, output in calls]
        given = [{"type": "user", "sessionId": f"{name}{n}", "message": {"role": "user", "content": prompt}}]
        records = [*(given if prompt else ()), *session(f"{name}{n}", *own, timestamp=timestamp)]
        write(lql.cwd / f"logs/{name}{n}.jsonl", [record | {"cwd": cwd} for record in records])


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


def test_long_output_and_help_are_no_findings(lql):
    sessions(lql, 3, ("ship status", 0, "a line\n" * 2000), ("ship --help", 0, "  --flag  what it does\n" * 400))
    assert proposals(lql) == []


@pytest.mark.parametrize("runner", ["go run ./cmd/ship", "cargo run --bin ship --"])
def test_a_development_build_counts_as_its_tool(lql, runner):
    sessions(lql, 2, (f"{runner} list --owner ann", 1, BAD_FLAG[2]))
    assert [each["advice"] for each in proposals(lql, "--tool ship")] == ["refused the flag --owner"]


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


@pytest.mark.parametrize(("count", "verdict"), [(2, "could_be_chance"), (8, "not_tried_again")])
def test_a_mistake_has_stopped_only_beyond_chance(lql, count, verdict):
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
    return [f"{each.command}: {each.advice}" for each in report_on(folder).fixes if each.is_strong]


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
        # Right refusals.
        ("gh pr view", 1, 'no pull requests found for branch "work"'),
        ("gh pr review 1 --approve", 1, "failed to create review: GraphQL: Can not approve your own pull request"),
        ("gh pr create --fill", 1, "aborted: you must first push the current branch to a remote"),
        ("gh run view 7 --log", 1, "run 7 is still in progress; logs will be available when it is complete"),
        ("gh api repos/a/b", 1, "gh: Not Found (HTTP 404)"),
        ("gh pr list", 1, "error connecting to api.github.com"),
        ("git push", 1, "error: failed to push some refs to 'origin'"),
        ("git pull", 128, "fatal: Need to specify how to reconcile divergent branches."),
        ("git rebase main", 1, "error: cannot rebase: You have unstaged changes."),
        ("kubectl get pod web", 1, 'Error from server (NotFound): pods "web" not found'),
        ("docker ps", 1, "Cannot connect to the Docker daemon. Is the docker daemon running?"),
        ("aws s3 ls", 254, "An error occurred (ExpiredToken) when calling ListBuckets: The token has expired."),
        ("uv sync", 2, "error: failed to open file `cache`: Operation not permitted (os error 1)"),
        ("ship sync", 1, "Error: the index is stale. Run `ship index`."),
        ("rg 'a(' src", 2, "rg: regex parse error:\n    (?:a()\n    ^\nerror: unclosed group"),
        ("cat -A a", 1, "cat: illegal option -- A"),
        ("gh pr ready 3", 1, "X Pull request #3 is closed."),
        ("gh issue create -l editor", 1, "could not add label: 'editor' not found"),
        ("git push", 128, "fatal: could not read Username for 'https://a.test': terminal prompts disabled"),
        # Warnings, hooks and scripts.
        ("ship sync", 1, "ship: warning: the key `old` is deprecated"),
        ("ship sync --old", 1, "warning: unknown option --old is ignored"),
        ("ship sync", 1, "mise WARN  deprecated [old_args]: task 'a' uses old helpers"),
        ("git commit -m a", 1, "TypeError: a is undefined\nhusky - pre-commit script failed (code 1)"),
        ("git commit -m a", 1, "error: missing required argument 'file'\nhusky - pre-commit script failed"),
        ("git push", 1, "Traceback (most recent call last):\nKeyError: 'a'"),
        ("ship run job.py", 1, 'Traceback (most recent call last):\n  File "/app/job.py", line 1\nKeyError: 1'),
        ("docker exec web migrate", 1, "Traceback (most recent call last):\nKeyError: 'a'"),
        ("npm run check", 1, "npm error Lifecycle script `check` failed\nnpm error workspace app"),
        ("pnpm test --fast", 1, "CACError: Unknown option `--fast`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_answer_is_no_finding(tmp_path, line, code, output):
    assert advice_on(tmp_path, (line, code, output)) == []


@pytest.mark.parametrize(
    ("calls", "advice"),
    [
        ([("ship --password hunter list --wide", 2, "unknown flag: --wide")], "ship list: refused the flag --wide"),
        (
            [("ship list --all --mine", 2, "ship list: error: argument --mine: not allowed with argument --all")],
            "ship list: refused --all with --mine",
        ),
        ([("ship sync 2>&1 | tail -1", 0, "KeyError: 'owner'")], "ship sync: fix: KeyError: 'owner'"),
        ([("ship call", 0, '{"content":[{"text":"Corrupt index"}],"isError":true}')], "ship call: fix: Corrupt index"),
        ([("ship me", 0, '{"errors":[{"message":"Too complex"}],"data":null}')], "ship me: fix: Too complex"),
        (
            [("gh pr edit 7 --body a", 1, "GraphQL: Projects (classic) is being deprecated, see: https://a.test/b")],
            "gh pr edit: fix: GraphQL: Projects (classic) is being deprecated",
        ),
        ([("ship fix", 1, "could not open TTY: open /dev/tty: no such device")], "ship fix: fix: could not open TTY"),
        ([("ship find a -name b", 2, "error: unexpected argument '-n' found")], "ship find: refused the flag -name"),
        (
            [(f"ship pr {verb} --json", 1, "unknown flag: --json") for verb in ("list", "view")],
            "ship pr list|view: refused the flag --json",
        ),
        (
            [(f"ship {verb}", 1, f"failed to {verb}: the index has a torn page") for verb in ("pull", "sync")],
            "ship pull|sync: fix: failed to pull: the index has a torn page",
        ),
        (
            [("ship undo 7", 1, 'unknown command "undo"'), ("ship view 7", 0, "")],
            "ship: refused undo as a subcommand",
        ),
        ([("ship sync", 101, "thread 'main' panicked at a.rs:1:\nno key")], "ship sync: fix: panic: no key"),
        (
            [("git log --no-pager", 128, "fatal: unrecognized argument: --no-pager"), ("git --no-pager log", 0, "a")],
            "git log: refused --no-pager at that place",
        ),
        (
            [("rg --verbose a", 2, "rg: unrecognized flag --verbose"), ("rg -- --verbose a", 0, "a")],
            "rg: refused an operand that starts with a dash",
        ),
        (
            [("git remote list", 129, "error: unknown subcommand: `list'"), ("git remote -v", 0, "origin")],
            "git remote: refused list as a subcommand",
        ),
        (
            [
                ("ruff check --format json", 2, "error: unexpected argument '--format' found"),
                ("ruff check --output-format json", 0, "[]"),
            ],
            "ruff check: accept --format as an alias of --output-format",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_advice_is_about_what_went_wrong(tmp_path, calls, advice):
    (found,) = advice_on(tmp_path, *calls)
    assert found.startswith(advice)


def test_the_short_report_has_strong_findings_alone(lql):
    sessions(lql, 1, ("ship list --wide", 1, "unknown flag: --wide"), name="once")
    sessions(lql, 4, ("ship view", 1, "no drafts exist for this branch"), name="refused")
    short = lql("audit logs").toon
    assert ("proposals" in short, short["refused_once"]) == (False, "ship list --wide")
    sessions(lql, 2, BAD_FLAG)
    short = lql("audit logs")
    assert [row["advice"] for row in short.toon["proposals"]] == ["refused the flag --owner"]
    assert "--wide" not in short.out


def test_a_failure_shows_a_real_message_however_its_copies_differ(lql):
    sessions(lql, 3, ("ship sync", 1, "Error: 'the index {n} has a torn page'"), ("ship pull", 1, "Error: 'wedged'"))
    sessions(lql, 3, ("ship push", 1, "Error: cannot pack 'part{n}' of 1{n}"), name="t")
    assert {row["advice"] for row in proposals(lql)} == {
        "fix: Error: 'wedged'",
        "fix: Error: cannot pack 'part0' of 10",
    }


@pytest.mark.parametrize(("clean", "evidence"), [(5, "strong"), (6, "weak")])
def test_a_plain_statement_is_a_fault_only_if_half_of_the_sessions_meet_it(lql, clean, evidence):
    sessions(lql, 5, ("ship sync", 1, "Error: the index has a torn page"))
    sessions(lql, clean, ("ship sync", 0, ""), name="t")
    assert [row["evidence"] for row in proposals(lql)] == [evidence]


NO_RUN = '{"success": false, "error_type": "run-id-required", "message": "Run ID required."}'


@pytest.mark.parametrize(
    ("given", "code", "output", "said"),
    [
        ('--run-id="${RUN}"', 0, NO_RUN, "an empty ${RUN}"),
        ('--run-id ""', 1, "Error: a run ID is required", "an empty value"),
        ("--run-id $RUN", 2, "Error: Option '--run-id' requires an argument.", "an empty $RUN"),
        ('--run-id "$RUN"', 2, "Error: Invalid value for '--run-id': '' is not a valid integer.", "an empty $RUN"),
        ("--run-id", 2, "Error: Option '--run-id' requires an argument.", "no value"),
    ],
)
def test_an_empty_value_is_one_finding_and_is_traced_to_its_text(lql, given, code, output, said):
    calls = [(f"ship exec signal {event} {given}", code, output) for event in ("started", "ended")]
    sessions(lql, 3, *calls)
    (found,) = proposals(lql)
    assert (found["change"], found["evidence"]) == ("empty_value", "strong")
    assert found["advice"].endswith(f"--run-id with {said}")
    skill = 'Base directory for this skill: /skills/{}\n\n    ship exec {} --run-id "$RUN" || true\n'
    sessions(lql, 3, *calls, prompt=skill.format("other", "verify") + skill.format("deploying", "signal started"))
    (found,) = proposals(lql)
    assert found["advice"] == f"check the skill deploying, which mentions --run-id with {said}"


def test_one_error_is_one_finding_whether_or_not_the_line_had_the_flag(lql):
    sessions(lql, 3, ('ship begin --run-id ""', 0, NO_RUN), ("ship begin", 0, NO_RUN))
    assert [(row["change"], row["count"]) for row in proposals(lql)] == [("empty_value", 6)]


@pytest.mark.parametrize(("text", "source"), [("ship begin || true", "CLAUDE.md"), ("See `ship begin`.", None)])
def test_a_text_teaches_an_omission_only_by_showing_the_whole_line(lql, text, source):
    sessions(lql, 2, ("ship begin", 2, "Error: Missing option '--to'."), prompt=f"Contents of CLAUDE.md:\n{text}")
    assert [row["taught_by"] for row in proposals(lql)] == [source]


@pytest.mark.parametrize(
    ("refused", "output", "then", "is_paired"),
    [
        ("exec signal started --run", "Error: Option '--run' requires an argument.", "exec verify", False),
        ("exec signal started --run", "Error: Option '--run' requires an argument.", "exec signal ended", False),
        ("exec signal started --run", "Error: Option '--run' requires an argument.", "exec signal started", False),
        ("signal --run", "Error: Option '--run' requires an argument.", "signal --run 7", True),
        ("view 7 --wide", "unknown flag: --wide", "view 8", False),
        ("view 7 --wide", "unknown flag: --wide", "view 7", False),
        ("view --issue 7", "unknown flag: --issue", "view --plan 7", False),
        ("run --port 7", "unknown flag: --port", "run --portal 7", False),
        ("run --env a", "unknown flag: --env", "run --environment a", True),
        ("list --min-age 7", "unknown flag: --min-age", "list --max-age 7", False),
        ("list --owner ann", "unknown flag: --owner", "list --limit 5", False),
        ("exec get-plan 7", "No such command 'get-plan'.", "exec close-plan 7", False),
        ("exec get-plan 7", "No such command 'get-plan'.", "exec show-plan 7", True),
    ],
)
def test_what_worked_does_the_same_thing(lql, refused, output, then, is_paired):
    sessions(lql, 2, (f"ship {refused}", 2, output), (f"ship {then}", 0, "ok"))
    assert json.loads(lql("audit logs --cases").ok().out)["worked"] == (f"ship {then}" if is_paired else None)


CRASH, CI = ("ship exec save", 1, "KeyError: 'plan'"), "/home/runner/work/app/app"


def verdicts(lql):
    return [(row["setting"], row["verdict"]) for row in lql("audit logs --compare 2026-04-01").toon["comparison"]]


@pytest.mark.parametrize(("day", "verdict"), [("03-31", "improved"), ("04-03", "still_failing")])
def test_a_failure_that_grew_rare_is_mended_only_if_it_stopped_by_the_date(lql, day, verdict):
    sessions(lql, 10, CRASH)
    sessions(lql, 20, (CRASH[0], 0, ""), name="clean", timestamp=LATER)
    sessions(lql, 2, CRASH, name="late", timestamp=f"2026-{day}T09:00:00Z")
    assert verdicts(lql) == [("local", verdict)]


@pytest.mark.parametrize(
    ("line", "cwd", "verdict"), [("ship exec verify", CI, "not_tried_again"), ("ship exec save", "/app", "no_data")]
)
def test_other_commands_and_other_settings_show_no_improvement(lql, line, cwd, verdict):
    sessions(lql, 10, CRASH, cwd=CI)
    sessions(lql, 20, (line, 0, ""), name="t", timestamp=LATER, cwd=cwd)
    assert verdicts(lql) == [("ci", verdict)]
