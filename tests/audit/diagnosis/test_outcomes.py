import pytest

from lql.audit.logs.calls import Ending
from tests.audit.made_up import invoke

BAD_FLAG = "unknown flag: --fast\n\nUsage:  ship list [flags]\n"


@pytest.mark.parametrize(
    ("line", "code", "output", "outcomes"),
    [
        ("cd a && ship list", 1, "boom", "cd:ok ship:failed"),
        ("cd a && ship list", 1, "bash: line 1: cd: a: No such file or directory", "cd:failed ship:not_run"),
        ("cd a && ship list", 1, "(eval):cd:1: no such file or directory: a", "cd:failed ship:not_run"),
        ("make && ship list --fast && ls", 1, BAD_FLAG, "make:ok ship:failed ls:not_run"),
        ("cd /usr && cargo build", 101, "error: could not find `Cargo.toml` in `/usr`", "cd:ok cargo:failed"),
        ("git pull && make", 1, "fatal: no remote", "git:failed make:not_run"),
        ("make && ship list", 1, "boom", "make:unknown ship:unknown"),
        ("ship view a && ship view missing", 1, "error: missing was not found", "ship:ok ship:failed"),
        ("ship list | jq .a", 5, "jq: error (at <stdin>:1): Cannot index", "ship:unknown jq:failed"),
        ("ship list | jq --fast", 2, "jq: Unknown option --fast", "ship:unknown jq:failed"),
        ("ship list | grep a", 1, "", "ship:unknown grep:failed"),
        ("ship list | grep a", 1, "error connecting to the server", "ship:unknown grep:failed"),
        ("ship list --fast | grep a", 1, BAD_FLAG, "ship:failed grep:unknown"),
        ("ship list --fast; make", 2, BAD_FLAG, "ship:failed make:failed"),
        ("set -e; ship list --fast; make", 1, BAD_FLAG, "set:ok ship:failed make:not_run"),
        ("set -o pipefail; make | tail", 2, "boom", "set:ok make:failed tail:unknown"),
        ("python -m ship --x | head", 0, "python -m ship: error: no such option: --x", "python:ok ship:masked head:ok"),
        (
            "python3 -m ship --x",
            2,
            "Usage:\n  /opt/bin/python3 -m ship list\n\nno such option: --x",
            "python3:ok ship:failed",
        ),
        ("timeout 9 ship list", 1, "boom", "timeout:ok ship:failed"),
        ("timeout 9 ship list", 127, "zsh: command not found: timeout", "timeout:not_run ship:not_run"),
        ("ship list", 127, "bash: line 1: ship: command not found", "ship:not_run"),
        ("ship api a?b", 1, "zsh: no matches found: a?b", "ship:not_run"),
        ("ship list; ls", 1, "(eval):1: parse error near `)'", "ship:not_run ls:not_run"),
        ("ship list", 143, "Command timed out", "ship:unknown"),
        ("ship list && ls", Ending.REFUSED, "", "ship:not_run ls:not_run"),
        ("ship list", Ending.NOT_LOGGED, "fine", "ship:unknown"),
        ("cd a && ship list --fast 2>&1 | head", 0, BAD_FLAG, "cd:ok ship:masked head:ok"),
        ("ship list --fast || true", 0, BAD_FLAG, "ship:masked true:unknown"),
        ("ship list --fast; echo $?", 0, BAD_FLAG + "1", "ship:masked echo:ok"),
        ("echo $(ship list --fast)", 0, BAD_FLAG, "ship:masked echo:ok"),
        ("ship list; ship list --fast | head", 0, BAD_FLAG, "ship:unknown ship:masked head:ok"),
        ("ship list --fast", 0, BAD_FLAG, "ship:ok"),
        ("ship logs | head", 0, BAD_FLAG, "ship:unknown head:ok"),
        ("ship list | head", 0, "error: not logged in", "ship:unknown head:ok"),
        ("make test | tail", 0, "ran 3\nFAIL\tpart", "make:unknown tail:ok"),
        ("ship list || true", 0, "starting\nthread 'main' panicked at a.rs", "ship:unknown true:unknown"),
        ("ship view a 2>/dev/null || echo 'no such'", 0, "no such\n", "ship:unknown echo:unknown"),
        ("ship view a 2>/dev/null || echo 'no such'", 0, "a: live\n", "ship:unknown echo:unknown"),
        ("ship list | head; grep a b", 1, "a: live", "ship:ok head:ok grep:failed"),
        ("cat notes | head", 0, "error: missing required argument 'name'", "cat:unknown head:unknown"),
        ("grep -h -- --fast log | head", 0, "unknown flag: --fast", "grep:ok head:ok"),
        (
            "ship list --fast | head; ship list --fast -n 1 | head",
            0,
            BAD_FLAG * 2,
            "ship:masked head:ok ship:masked head:ok",
        ),
        (
            "ship view --fast; ship list --fast; :",
            0,
            BAD_FLAG.replace("list", "view") + BAD_FLAG,
            "ship:masked ship:unknown ::ok",
        ),
        ("ship view --fast && ship list --fast", 1, BAD_FLAG, "ship:ok ship:failed"),
        ("ship view sail; ship sail", 1, "No such command 'sail'.", "ship:unknown ship:failed"),
        ("ship new --to x; ship new --as x", 1, "invalid value 'x' for '--as'", "ship:unknown ship:failed"),
        ("ship view a && ship view", 1, "Usage: ship view\nError: Missing argument 'ID'.", "ship:ok ship:failed"),
        ("make; ship list --fast | head", 0, "Error: unknown flag: --fast", "make:unknown ship:masked head:ok"),
        ("for a in sail; do ship $a | head; done", 0, "ship: no such command 'sail'", "ship:unknown head:ok"),
        ("git add . && git commit -m a", 1, "nothing to commit", "git:ok git:failed"),
        ("git add a && make", 1, "The following paths are ignored by one of", "git:failed make:not_run"),
        ("git diff --check && make", 2, "a:1: trailing whitespace.", "git:unknown make:unknown"),
        ("cd a && make; ls", 0, "bash: line 1: cd: a: No such file or directory", "cd:unknown make:unknown ls:unknown"),
        ("echo a; cat b | head", 0, "a\ncat: b: No such file or directory", "echo:ok cat:unknown head:ok"),
        ('ship list; echo "exit: $?"', 0, "7\nexit: 2", "ship:unknown echo:ok"),
        ("ship list; echo $?", 0, "7\n0", "ship:unknown echo:ok"),
        ("make | tail", 0, "false\nmake: *** [all] Error 1", "make:unknown tail:ok"),
        ("tsc | tail", 0, "a.ts(1,5): error TS2322: Type", "tsc:unknown tail:ok"),
        ("ship list --fast | head -2", 0, "Usage: ship\nTry 'ship --help' for help.", "ship:unknown head:ok"),
        ("git diff --stat | head", 0, "+unknown flag: --stat", "git:ok head:ok"),
    ],
)
def test_only_the_command_that_failed_is_blamed(line, code, output, outcomes):
    assert " ".join(f"{one.program}:{one.outcome}" for one in invoke(line, code, output)) == outcomes


def test_misuse_without_an_exit_code_is_named_but_stays_unknown():
    (ship,) = invoke("ship list --fast", Ending.NOT_LOGGED, BAD_FLAG)
    assert (ship.outcome, ship.pattern) == ("unknown", "invented_flag")


def test_a_rewritten_command_is_the_misuse_of_the_program_that_refused_it():
    typed, refusing = invoke("grep -r a .", 2, "error: unexpected argument '-r' found\n\nUsage: lens search [OPTIONS]")
    assert (typed.program, typed.pattern, typed.output_tokens) == ("grep", "other", 0)
    assert (refusing.program, refusing.subcommand, refusing.pattern) == ("lens", "search", "invented_flag")


@pytest.mark.parametrize(
    ("line", "output", "found"),
    [
        ("node bin/ship.js --fast", "error: unknown option '--fast'", "node:other ship.js:invented_flag"),
        ("go run ./cmd/ship sail", 'Error: unknown command "sail" for "ship"', "ship:missing_operation"),
        ("python3 s.py", "s.py: error: the following arguments are required: a", "python3:other s.py:missing_required"),
        ("node --fast ship.js", "node: bad option: --fast", "node:invented_flag"),
        ("npm test -- --fast", "error: unknown option '--fast'", "npm:other"),
    ],
)
def test_a_scripts_refusal_is_not_its_interpreters(line, output, found):
    assert " ".join(f"{one.program}:{one.pattern}" for one in invoke(line, 1, output)) == found


def test_an_error_logged_twice_has_one_culprit():
    first, second = invoke("ship list --fast && ship view --fast", 1, BAD_FLAG * 2)
    assert (first.outcome, second.outcome) == ("failed", "not_run")


@pytest.mark.parametrize("lead", ["parsing flags", "loading", "abcError"])
def test_prose_before_a_colon_is_no_program(lead):
    assert [one.program for one in invoke("ship --fast", 1, f"{lead}: unknown flag: --fast")] == ["ship"]


def test_a_variables_value_is_not_taken_from_the_output():
    assert invoke("ship $KEY", 1, "ship: no such command 's3'")[0].mistake is None


def test_a_missing_argument_logged_twice_has_one_culprit():
    output = "Error: accepts 1 arg(s), received 0\nUsage:\n  ship view [flags]\n" * 2
    assert [one.pattern for one in invoke("ship view a; ship view", 1, output)] == [None, "missing_required"]


def test_clicks_error_is_not_signed_by_the_next_usage_text():
    output = "Usage: ship view\nTry 'ship view --help' for help.\n\nError: Missing argument 'ID'.\nusage: dock [-h]"
    assert [one.pattern for one in invoke("ship view; dock -h", 0, output)] == ["missing_required", None]


def test_the_usage_text_tells_which_run_lacked_an_argument():
    output = "must provide `--title` when not running interactively\n\nUsage:  ship pr create [flags]"
    assert [one.pattern for one in invoke("ship pr list && ship pr create", 1, output)] == [None, "missing_required"]


def test_output_is_charged_to_its_source_and_not_to_filters():
    cd, ship, head = invoke("cd a && ship list | head", 0, "word " * 100)
    assert (cd.output_tokens, head.output_tokens) == (0, 0)
    assert ship.output_tokens > 80


def test_misuse_is_not_charged_for_its_neighbours_output():
    cat, ship, _ = invoke("cat big; ship list --fast | head", 0, "word\n" * 2000 + BAD_FLAG)
    assert ship.output_tokens < 30 < 2000 < cat.output_tokens
