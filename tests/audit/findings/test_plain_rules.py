"""Rules that hold whatever the command is called and wherever it stands in its line."""

import pytest

from tests.audit.findings.test_findings import LATER, proposals, sessions
from tests.audit.made_up import STAMP, answer, exited, function, invoke, write

TRACE = 'Traceback (most recent call last):\n  File "/opt/{}", line 2, in main\n    run()\n{}'
CRASH = TRACE.format("ship", "KeyError: 'owner'")
HIDING = ["{} 2>&1 | tail -20", "{}; echo done", 'X=$({}); echo "$X"', "{} > out; cat out", "other list; {}; true"]
COMPARE = "audit logs --compare 2026-04-01"


@pytest.mark.parametrize("shape", ["{}", *HIDING])
@pytest.mark.parametrize("call", ["ship show api", "ship build api", "ship logs api", "ship sync"])
@pytest.mark.parametrize("output", [CRASH, TRACE.format("cli.py", "KeyError: 1"), "api\nerror: the index is corrupt"])
@pytest.mark.parametrize("code", [0, 1])
def test_nothing_is_ok_beside_an_error_that_no_other_command_owns(shape, call, output, code):
    calls = invoke(shape.format(call), code, output)
    owners = [one for one in calls if one.has_failed]
    assert all(one.outcome != "ok" or any(owner is not one for owner in owners) for one in calls)
    assert not code or {"failed", "unknown"} & {one.outcome for one in calls}


@pytest.mark.parametrize(("rest", "code", "said"), [("nope; true", 0, "bash: nope: not found"), ("b", 1, "b: failed")])
def test_another_failure_does_not_clear_a_command_of_an_error(rest, code, said):
    assert invoke(f"ship show api; {rest}", code, f"api\nerror: it broke\n{said}")[0].outcome == "unknown"


@pytest.mark.parametrize(("shape", "code"), [*((shape, 0) for shape in HIDING), ("ship status && {}", 1)])
def test_a_script_with_no_extension_owns_the_crash_in_its_file(shape, code):
    (crashed,) = (one for one in invoke(shape.format("ship show api"), code, CRASH) if one.has_failed)
    assert (crashed.program, crashed.message) == ("ship", "KeyError: 'owner'")


@pytest.mark.parametrize(
    ("line", "said", "secret"),
    [
        *(
            (line.format(number), f"failed to reach {number}", number[-7:])
            for number in ("4242 4242 4242 4242", "+1 415 555 0134", "(415) 555-0134", "DE89 3704 0044 0532 0130 00")
            for line in ("ship pay", "ship pay '{}'")
        ),
        ("ship pay 4242 4242 4242 4242", "it failed", "4242 4242"),
        ("ship up", "bad line: db_password = correct horse battery", "battery"),
        ("ship up", "bad line: password: correct horse battery", "battery"),
        ("ship up", "Command failed: openssl enc -k giraffe", "giraffe"),
        ("ship up", "Command failed: vault login giraffe", "giraffe"),
        ("echo giraffe | ship unlock --stdin", "it failed", "giraffe"),
        *(
            ("ship up", f"dump failed: {argv} exited", "giraffe")
            for flag in ("--password", "--user", "-p")
            for argv in (["db", flag, "giraffe"], f'["{flag}","giraffe","a"]', f'"db" "{flag}" "giraffe"')
        ),
        ("""ship up --exec '["db","--token","giraffe"]'""", "it failed", "giraffe"),
        ("ship up", "bad <password>giraffe</password>", "giraffe"),
        *((f"ship up --token{gap} -x", "it failed", "giraffe") for gap in (" $(echo giraffe)", "=`echo giraffe`")),
        *((f"ship up --{flag} giraffe", "it failed", "giraffe") for flag in ("pasword", "passwrd", "tokn", "secert")),
        ("ship up", "bad line 2: machine a.test login bob password giraffe", "giraffe"),
        *((f'ship up --dsn "{it}"', "no session with Blue-Moon-42!", "Moon") for it in ("$DB_PASSWORD", "$(cat a)")),
        ("openssl enc -k zebra", "it failed", "zebra"),
    ],
)
def test_no_output_shows(lql, line, said, secret):
    sessions(lql, 2, (line, 1, f"error: {said}"))
    assert [view for view in ("--all", "--cases", "--calls") if secret in lql(f"audit logs {view}").out] == []


@pytest.mark.parametrize(
    ("exception", "later", "verdict"),
    [
        ("IndexError: list index out of range", (0, "synced 3\nlist index out of range"), "no_data"),
        ("ZeroDivisionError: division by zero", (0, '{"note": "Division by zero."}'), "no_data"),
        ("KeyError: 'owner'", (0, "'owner'"), "no_data"),
        ("KeyError: 'owner'", (0, ""), "improved"),
        ("KeyError: 'owner'", (0, "starting"), "no_data"),
        ("KeyError: 'owner'", (0, "starting\nowner: ann"), "improved"),
        ("KeyError: 'owner'", (1, "error: the folder does not exist"), "still_failing"),
    ],
)
def test_a_crash_that_was_only_caught_is_not_mended(lql, exception, later, verdict):
    sessions(lql, 8, ("ship sync", 1, "starting\n" + TRACE.format("ship", exception)))
    sessions(lql, 8, ("ship sync", *later), name="t", timestamp=LATER)
    (row,) = (row for row in lql(COMPARE).toon["comparison"] if exception in row["advice"])
    assert row["verdict"] == verdict
    assert verdict != "still_failing" or (row["sessions_after"], later[1] in row["reason"]) == ("8 of 8 (100%)", True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("ship tag", "Error: Command failed: git describe --tags"),
        ("ship tag", "error: hook failed: exit status 1"),
        ("cd nope && ship tag", "bash: line 1: cd: nope: No such file or directory"),
    ],
)
def test_an_error_that_is_not_counted_against_the_tool_is_quoted(lql, line, said):
    sessions(lql, 6, (line, 1, said))
    (row,) = proposals(lql)
    assert (row["advice"].endswith(said), row["evidence"]) == (True, "weak")


@pytest.mark.parametrize(
    ("failed", "said", "worked"),
    [
        ("ruff fmt", "error: unrecognized subcommand 'fmt'", "ruff format"),
        ("git branch --current", "error: unknown option `current'", "git branch --show-current"),
        ("git stash --list", "error: unknown option `list'", "git stash list"),
    ],
)
def test_another_spelling_of_the_word_is_what_worked(lql, failed, said, worked):
    sessions(lql, 2, (failed, 2, said), (worked, 0, "done"))
    assert [case["worked"] for case in lql.json("audit logs --cases").data] == [worked]


def test_a_secret_in_the_line_leaves_the_reason_readable(lql):
    said = "zip error: Invalid command arguments (long option 'bad4' not supported)"
    sessions(lql, 2, ("zip -P antelope --bad4 a.zip", 16, said))
    assert [case["message"] for case in lql.json("audit logs --cases").data] == [said]


def test_the_short_report_has_no_empty_heading(lql):
    sessions(lql, 1, ("ship up", 0, "done"))
    assert {"failures", "patterns"}.isdisjoint(lql("audit logs").toon)


@pytest.mark.parametrize(
    "output",
    [CRASH.rpartition("\n")[0], "    at run (/opt/a.js:3:9)\n    at node:internal/main:1:1\n\nNode.js v20.1.0"],
)
def test_a_crash_that_a_pipe_has_cut_is_not_ok(output):
    assert invoke("ship show api 2>&1 | head -5", 0, output)[0].outcome == "unknown"


def test_the_last_line_of_a_crash_is_enough_for_a_finding():
    assert invoke("ship show api 2>&1 | tail -2", 0, "    run()\nKeyError: 'owner'")[0].message == "KeyError: 'owner'"


def test_a_call_with_a_fallback_is_not_known_to_have_worked():
    assert invoke("ship list --json 2>/dev/null || ship list", 0, "api")[0].outcome == "unknown"


@pytest.mark.parametrize(
    ("word", "said", "advice"),
    [
        ("--ipv6only", "No such option: --ipv6only", "refused the flag --ipv6only"),
        ("base64", "No such command 'base64'.", "refused base64 as a subcommand"),
    ],
)
def test_a_name_may_have_digits(lql, word, said, advice):
    sessions(lql, 2, (f"ship {word}", 2, f"Usage: ship [OPTIONS] COMMAND\nError: {said}"))
    assert [row["advice"] for row in proposals(lql)] == [advice]


def test_lines_that_differ_only_in_a_quotation_are_cases_of_their_own(lql):
    lines = ['ship log --since "2 days ago"', 'ship log --since "last week"']
    sessions(lql, 2, *((line, 1, CRASH) for line in lines))
    assert [(case["command"], case["count"]) for case in lql("audit logs --cases").lines] == [(it, 2) for it in lines]


def test_an_error_that_the_next_program_signs_is_not_the_tools():
    said = 'jq: error (at <stdin>:1): Cannot index array with string "items"'
    assert not invoke("ship list | jq '.items[]'", 5, said)[0].has_failed


@pytest.mark.parametrize(("folder", "verdict"), [("/app/svc", "no_data"), ("/blog", "no_data"), ("/app", "improved")])
def test_a_move_to_another_folder_is_no_fix(lql, folder, verdict):
    sessions(lql, 10, ("ship up", 1, CRASH))
    sessions(lql, 10, ("ship up", 0, "up"), name="later", timestamp=LATER, cwd=folder)
    assert [row["verdict"] for row in lql.json(COMPARE).data["comparison"]] == [verdict]


def test_codex_names_the_folder_of_each_call(lql):
    for n in range(10):
        for name, stamp, folder, code, said in (("a", STAMP, "/app", 1, CRASH), ("b", LATER, "/app/svc", 0, "up")):
            call = function(f"{name}{n}", "exec_command", stamp, cmd="ship up", workdir=folder)
            write(lql.cwd / f"logs/{name}{n}.jsonl", [call, answer(f"{name}{n}", exited(code, said))])
    assert [row["verdict"] for row in lql.json(COMPARE).data["comparison"]] == ["no_data"]


def test_lines_that_differ_only_in_their_input_are_cases_of_their_own(lql):
    lines = ["echo 1 | ship add", "echo 2 | ship add", "ship add <<E\n3\nE"]
    sessions(lql, 2, *((line, 1, CRASH) for line in lines))
    assert sorted(case["line"] for case in lql("audit logs --cases").lines) == lines


def test_a_secret_in_a_quoted_heredoc_takes_only_its_own_line(lql):
    sessions(lql, 2, ("ship up --notes \"$(cat <<'E'\npin=giraffe\nE\n)\"", 1, CRASH))
    assert lql("audit logs --cases").lines[0]["line"].endswith('\npin=[redacted]\nE\n)"')


def test_a_caret_above_a_stack_trace_is_no_refusal():
    said = "<anonymous_script>:1\nname=web\n ^\n\nSyntaxError: Unexpected token\n    at post (/opt/ship.js:9:3)"
    (call,) = invoke("ship post -d 'name=web'", 1, said)
    assert (call.mistake, call.message) == (None, "SyntaxError: Unexpected token")


def test_what_a_subcommand_signs_is_its_programs():
    (call,) = invoke("openssl rand --hex-out 4", 1, "rand: Unknown option: -hex-out\nrand: Use -help for summary.")
    assert (call.program, call.outcome) == ("openssl", "failed")


def test_a_crash_whose_message_was_cut_off_is_a_finding(lql):
    sessions(lql, 2, ("ship sync 2>&1 | head -3", 0, CRASH.rpartition("\n")[0]))
    assert [(row["evidence"], "Traceback" in row["advice"]) for row in proposals(lql)] == [("strong", True)]


def test_a_crash_says_where_it_was(lql):
    sessions(lql, 2, ("ship sync", 1, CRASH))
    assert proposals(lql)[0]["crashed_in"] == "ship main"


def test_a_failure_in_several_checkouts_can_be_shown_mended_in_a_new_one(lql):
    for name, stamp, code, said in (("a", STAMP, 1, CRASH), ("b", STAMP, 1, CRASH), ("c", LATER, 0, "up")):
        sessions(lql, 6, ("ship up", code, said), name=name, timestamp=stamp, cwd=f"/trees/{name}")
    assert [row["verdict"] for row in lql.json(COMPARE).data["comparison"]] == ["improved"]


def test_a_crash_in_a_callback_is_one_finding_wherever_its_column(lql):
    for column in (39, 42):
        said = f"TypeError: Cannot read properties of undefined\n    at /opt/ship.js:4:{column}"
        sessions(lql, 2, ("ship find", 1, said), name=f"s{column}")
    assert [(row["sessions"], row["crashed_in"]) for row in proposals(lql)] == [(4, "ship.js")]


def test_a_dash_before_a_heredoc_is_an_operand():
    assert invoke("ship apply - <<'E'\na\nE", 1, "no")[0].text == "ship apply -"


def test_an_aborted_prompt_is_not_ok():
    assert invoke("ship deploy web; ship list", 0, "Deploy web? [y/N]: Aborted!\napi")[0].outcome != "ok"


@pytest.mark.parametrize("before", ["Error: No such option: --json", TRACE.format("ship", "IndexError: 1")])
def test_a_chain_that_now_gets_further_is_neither_worse_nor_still_failing(lql, before):
    sessions(lql, 12, (line := "ship list --json && ship stats", 1, before))
    sessions(lql, 12, (line, 1, CRASH), name="later", timestamp=LATER)
    assert not {"worse", "still_failing"} & {row["verdict"] for row in lql.json(COMPARE).data["comparison"]}


def test_panics_at_two_places_of_one_file_are_two_findings(lql):
    said = "thread 'main' panicked at main.rs:{}:\ncalled `Option::unwrap()` on a `None` value"
    sessions(lql, 2, ("ship a", 101, said.format("1:32")), ("ship b", 101, said.format("3:49")))
    assert len(proposals(lql)) == 2


def test_improved_says_if_a_failing_line_was_not_run_again(lql):
    sessions(lql, 12, *((f"ship up --env {env}", 1, CRASH) for env in ("prod", "qa")))
    sessions(lql, 12, ("ship up --env qa", 0, "up"), name="later", timestamp=LATER)
    assert lql.json(COMPARE).data["comparison"][0]["reason"].endswith("only 1 of 2 failing lines was seen to work")
