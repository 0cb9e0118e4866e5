"""No failure vanishes, `improved` needs clean output, and a flag's value needs a reason to be shown."""

import pytest

from tests.audit.findings.test_findings import BAD_FLAG, LATER, proposals, sessions

COMPARE = "audit logs --compare 2026-04-01"
PANIC = "\nthread 'main' (89{n}) panicked at src/main.rs:3:22:\n"
NOTE = "\nnote: run with `RUST_BACKTRACE=1` environment variable to display a backtrace"
BACKTRACE = "\nstack backtrace:" + "\n   3: core::option::unwrap_failed\n     at /rustc/core/src/option.rs:22:5" * 40
TRACEBACK = 'Traceback (most recent call last):\n  File "/bin/ship", line 3, in build\n    check()\n'
UNWRAP = "called `Option::unwrap()` on a `None` value"
CRASHES = [
    (PANIC + UNWRAP + NOTE, UNWRAP),
    (PANIC + UNWRAP + BACKTRACE, UNWRAP),
    (PANIC + "index out of bounds: the len is 2 but the index is {n}" + NOTE, "index out of bounds"),
    (PANIC + "attempt to subtract with overflow" + NOTE, "with overflow"),
    ("thread 'main' panicked at 'no such rule', src/main.rs:3:22" + NOTE, "no such rule"),
    (TRACEBACK + "AssertionError", "AssertionError"),
    (TRACEBACK + "Exception: no rows", "Exception: no rows"),
    (TRACEBACK + "ship.store.Locked: no rows", "Locked: no rows"),
    ("FAILED to reach the cache\n" + TRACEBACK + "KeyError: 'rows'", "KeyError"),
    ("AssertionError [ERR_ASSERTION]: no rows\n    at build (/bin/ship:2:19)", "no rows"),
    ("SyntaxError: Expected property name or '}' in JSON\n    at build (/bin/ship:2:19)", "name or '}' in JSON"),
]


@pytest.mark.parametrize("tool", ["ship", "ruff"])
@pytest.mark.parametrize(("output", "said"), CRASHES)
def test_a_tools_own_crash_is_a_strong_finding_and_a_regression(lql, tool, output, said):
    sessions(lql, 8, (f"{tool} build", 0, "built"))
    sessions(lql, 8, (f"{tool} build", 101, output), name="t", timestamp=LATER)
    (row,) = proposals(lql)
    assert (said in row["advice"], row["evidence"], row["sessions"]) == (True, "strong", 8)
    assert [row["verdict"] for row in lql.json(COMPARE).data["comparison"]] == ["worse"]


@pytest.mark.parametrize("summary", ["FAILED (failures=1)", "1 failed in 0.2s", "test result: FAILED. 0 passed"])
def test_a_crash_is_a_failing_test_where_a_test_runner_ran(lql, summary):
    sessions(lql, 3, ("ship verify", 1, f"{TRACEBACK}AssertionError\n\n{summary}"))
    report = lql.json("audit logs").data
    assert (report["proposals"], report["failures"]["failed_check"]) == ([], 3)


def test_every_failed_call_is_counted_once(lql):
    calls = [
        ("ship build", 1, TRACEBACK + "KeyError: 'rows'"),
        ("ship up --wide --deep", 2, "ship: error: unrecognized arguments: --wide --deep"),
        ("ship pack", 3, "one\ntwo\nthree\nfour"),
        ("ship poll", 1, ""),
        ("go test ./...", 1, "--- FAIL: TestSync (0.01s)\nFAIL"),
        ("make all", 2, "make: *** [all] Error 1"),
        ("rg needle src", 1, ""),
        ("ship $VERB", 2, "Error: No such command '$VERB'."),
        ("ship list", 0, "a"),
    ]
    sessions(lql, 5, *calls)
    sessions(lql, 1, ("ship sync", 1, "Error: the cache is torn"), name="t")
    report = lql.json("audit logs").data
    counts = {name: count for name, count in report["failures"].items() if count}
    assert counts.pop("total") == sum(counts.values()) == report["outcomes"]["failed"] == 41
    assert counts == {
        "strong": 10,
        "weak": 10,
        "failed_check": 5,
        "other_code": 10,
        "callers_value": 5,
        "one_session": 1,
    }
    assert lql("audit logs").toon["failures"] == counts | {"total": 41}


def test_crashes_in_the_standard_library_are_told_apart_by_their_callers(lql):
    inner = '  File "/usr/lib/python3.11/json/decoder.py", line 3, in decode\n    raise it\nValueError: no JSON'
    sessions(lql, 2, *((f"ship {verb}", 1, TRACEBACK.replace("build", verb) + inner) for verb in ("cache", "config")))
    assert [row["command"] for row in proposals(lql)] == ["ship cache", "ship config"]


@pytest.mark.parametrize(
    "output",
    [
        "ERROR:root:export failed",
        "2027-01-04 17:09:47,577 ERROR export failed",
        "Export failed: no template",
        "Could not export: no template",
        "✖ Unable to read the lock file",
        '{"ok": false, "reason": "empty"}',
        "row\n" * 2000 + "skipped the export\n" + "row\n" * 2000,
    ],
    ids=lambda output: output[:20],
)
def test_any_sign_of_failure_denies_improved(lql, output):
    sessions(lql, 8, ("ship pack", 1, TRACEBACK + "KeyError: 'rows'"))
    sessions(lql, 8, ("ship pack", 0, "packed"), name="t", timestamp=LATER)
    (row,) = lql.json(COMPARE).data["comparison"]
    assert (row["verdict"], row["later_line"], "exited 0" in row["reason"]) == ("improved", "ship pack", True)
    sessions(lql, 1, ("ship pack", 0, output), name="u", timestamp=LATER)
    (row,) = lql.json(COMPARE).data["comparison"]
    assert (row["verdict"], row["later_session"]) == ("no_data", "u0")


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("ship up --token= foxglove", "Error: Got unexpected extra argument (foxglove)"),
        ("openssl enc -k foxglove --infile a.py", "enc: Use -help for summary."),
        ("ssh-keygen -N foxglove --out k", "unknown option -- -"),
        ("aws ssm put-parameter --name a --value foxglove", "Error: could not store foxglove"),
        ("curl -b id=foxglove --wide", "curl: option --wide: is unknown"),
        ("uv publish -t foxglove --wide", "error: unexpected argument '--wide' found"),
    ],
)
def test_a_secret_is_hidden_however_its_flag_is_spelt(lql, line, output):
    sessions(lql, 2, (line, 2, output), (line, 0, ""))
    shown = [lql(f"audit logs {view}").ok().out for view in ("--all", "--cases", "--calls")]
    assert all(line.split()[0] in one and "oxglove" not in one for one in shown)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("ship up --flavour vanilla", "Error: invalid value 'vanilla' for '--flavour'"),
        ("ship up --format markdown -n 5 --since 7d -f deploy/values.yaml --wide", "unknown flag: --wide"),
        ("""echo '{"steps": ["a b"]}' | ship plan --title "Fix it" --region europe -x""", "unknown flag: -x"),
        ("ship plan --wide <<'END'\nFirst step\nEND", "unknown flag: --wide"),
        ("""ship list --filter 'name=="api"' --wide | jq 'select(.key=="a")'""", "unknown flag: --wide"),
        ("""echo '{"author": "docs", "title": "Fix login"}' | ship plan -x""", "unknown flag: -x"),
        ("openssl pkcs12 -export --wide", "pkcs12: Use -help for summary."),
        ("openssl enc -k [redacted] --wide", "enc: Use -help for summary."),
        ("ship ls --verbose", "TypeError [ERR_PARSE_ARGS_UNKNOWN_OPTION]: Unknown option '--verbose'"),
    ],
)
def test_a_case_with_nothing_private_can_be_replayed(lql, line, output):
    sessions(lql, 2, (line, 2, output))
    (case,) = lql("audit logs --cases").lines
    assert (case["line"], case["message"]) == (line, output.splitlines()[-1])


def test_what_breaks_in_every_session_is_no_right_refusal(lql):
    sessions(lql, 12, ("ship sync", 1, "Error: failed to write index: cache directory is missing a manifest"))
    assert [row["evidence"] for row in proposals(lql)] == ["strong"]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("unzip --list a.zip", "UnZip 6.00 of 20 April 2009, by Debian.\n\nUsage: unzip [-Z] file[.zip]"),
        ("npm version a b", "npm error code EUSAGE\nnpm error\nnpm error Bump it\nnpm error\nnpm error Usage:\n"),
    ],
)
def test_a_heading_of_the_help_is_not_quoted_as_the_error(lql, line, output):
    sessions(lql, 2, (line, 1, output))
    assert [row["advice"] for row in proposals(lql)] == ["failed with its usage text alone"]


def test_a_flag_whose_value_was_taken_for_an_operand_is_found_by_its_correction(lql):
    sessions(lql, 2, ("git log --limit 5", 128, "fatal: ambiguous argument '5': unknown"), ("git log -n 5", 0, "a"))
    assert [row["advice"] for row in proposals(lql)] == ["refused the flag --limit; agents then ran: -n"]


def test_a_long_usage_text_wins_no_tie(lql):
    sessions(lql, 2, BAD_FLAG, BAD_FLAG, ("ship up --wide", 1, "unknown flag: --wide\n" + "Usage text. " * 200))
    assert [row["command"] for row in proposals(lql)] == ["ship list", "ship up"]
