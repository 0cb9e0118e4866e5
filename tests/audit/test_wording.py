"""Each parser's refusals, as that parser prints them."""

import argparse
import json

import pytest

from lql.errors import Fault, LqlError
from tests.audit.made_up import invoke

FLAG, VALUE, OPERATION, REQUIRED = "invented_flag", "invented_value", "missing_operation", "missing_required"


def classify(line, output, code=2):
    invocation = invoke(line, code, output)[0]
    return invocation.pattern, invocation.mistake and invocation.mistake.word


@pytest.mark.parametrize(
    ("args", "pattern", "word"),
    [
        ("sail", OPERATION, "sail"),
        ("list", REQUIRED, "--to"),
        ("list --to a --fast now", FLAG, "--fast"),
        ("list --to a extra", VALUE, "extra"),
        ("list --to a --max many", VALUE, "many"),
        ("list --to a --as xml", VALUE, "xml"),
        ("list --to", REQUIRED, "--to"),
    ],
)
def test_the_real_argparse(capsys, args, pattern, word):
    parser = argparse.ArgumentParser(prog="ship")
    listing = parser.add_subparsers(dest="command").add_parser("list")
    listing.add_argument("--to", required=True)
    listing.add_argument("-m", "--max", type=int)
    listing.add_argument("--as", choices=["json"])
    with pytest.raises(SystemExit):
        parser.parse_args(args.split())
    assert classify(f"ship {args}", capsys.readouterr().err) == (pattern, word)


@pytest.mark.parametrize(
    ("args", "output", "pattern", "word"),
    [
        # click
        (
            "list --fast",
            "Usage: ship list [OPTIONS]\nTry 'ship list --help' for help.\n\nError: No such option: --fast",
            FLAG,
            "--fast",
        ),
        ("list --fast", "Error: No such option '--fast'. Did you mean '--last'?", FLAG, "--fast"),
        ("list --fast", "╭─ Error ───╮\n│ No such option: --fast │\n╰───╯", FLAG, "--fast"),
        ("sail", "Error: No such command 'sail'.", OPERATION, "sail"),
        ("list -m x", "Error: Invalid value for '-m' / '--max': 'x' is not a valid integer.", VALUE, "x"),
        ("list", "Error: Missing option '--to'.", REQUIRED, "--to"),
        ("view 1 2", "Error: Got unexpected extra argument (2)", VALUE, "2"),
        # clap
        ("list --fast=1", "error: unexpected argument '--fast' found\n\nUsage: ship list [OPTIONS]", FLAG, "--fast"),
        ("list -xz", "error: Found argument '-z' which wasn't expected, or isn't valid in this context", FLAG, "-z"),
        ("sail", "error: unrecognized subcommand 'sail'", OPERATION, "sail"),
        ("sail", "error: no such command: `sail`", OPERATION, "sail"),
        ("list --as 'x y'", "error: invalid value 'x y' for '--as <FORMAT>'", VALUE, "x y"),
        ("new", "error: the following required arguments were not provided:\n  <PATH>\n", REQUIRED, "<PATH>"),
        ("new --to", "error: a value is required for '--to <DIR>' but none was supplied", REQUIRED, "--to"),
        # cobra and Go's flag
        ("list --fast", "Error: unknown flag: --fast", FLAG, "--fast"),
        ("list -Z", "unknown shorthand flag: 'Z' in -Z", FLAG, "-Z"),
        ("list --fast", "flag provided but not defined: -fast\nUsage of ./ship:", FLAG, "--fast"),
        ("pr sail", 'unknown command "sail" for "ship pr"', OPERATION, "sail"),
        ("image sail", "ship: unknown command: ship image sail\n", OPERATION, "sail"),
        ("sail", "ship sail: unknown command\nRun 'ship help' for usage.", OPERATION, "sail"),
        ("list -n x", 'invalid argument "x" for "-n, --last" flag: strconv.ParseInt', VALUE, "x"),
        ("list --json id,size", 'Unknown JSON field: "size"\nAvailable fields:', VALUE, "size"),
        ("new", 'Error: required flag(s) "image" not set', REQUIRED, "--image"),
        ("view", "Error: accepts 1 arg(s), received 0", REQUIRED, ""),
        ("run", "ship: 'ship run' requires at least 1 argument", REQUIRED, ""),
        ("list -n", "flag needs an argument: 'n' in -n", REQUIRED, "-n"),
        # commander and yargs
        ("list --fast", "error: unknown option '--fast'\n(Did you mean --last?)", FLAG, "--fast"),
        ("sail", "error: unknown command 'sail'", OPERATION, "sail"),
        (
            "list --as x",
            "error: option '-a, --as <format>' argument 'x' is invalid. Allowed choices are a.",
            VALUE,
            "x",
        ),
        ("new", "error: required option '-t, --to <dir>' not specified", REQUIRED, "--to"),
        ("new", "error: missing required argument 'name'", REQUIRED, "name"),
        ("list --dry-run", "ship list\n\nOptions:\n  --help\n\nUnknown arguments: dry-run, dryRun", FLAG, "--dry-run"),
        ("sail", "Unknown argument: sail", OPERATION, "sail"),
        ("list --as x", 'Invalid values:\n  Argument: as, Given: "x", Choices: "a"', VALUE, "x"),
        ("view", "Not enough non-option arguments: got 0, need at least 1", REQUIRED, ""),
        # cliffy
        (
            "list --fast",
            '\x1b[31m  \x1b[1merror\x1b[22m: Unknown option "--fast". Did you mean option "--last"?',
            FLAG,
            "--fast",
        ),
        ("issue sail", '  error: Unknown command "sail". Did you mean command "start"?', OPERATION, "sail"),
        (
            "list -s x",
            '  error: Option "--state" must be of type "state", but got "x". Expected values: "a"',
            VALUE,
            "x",
        ),
        ("view", "  error: Missing argument(s): id", REQUIRED, "id"),
        # getopt and coreutils
        ("--fast", "ship: unrecognized option '--fast'", FLAG, "--fast"),
        ("-ly", "ship: invalid option -- 'y'", FLAG, "-y"),
        ("-A f", "ship: illegal option -- A\nusage: ship [-ben] [file ...]", FLAG, "-A"),
        ("--fast", "ship: illegal option -- -", FLAG, "--fast"),
        ("--color=x", "ship: invalid argument ‘x’ for ‘--color’", VALUE, "x"),
        ("-n", "ship: option requires an argument -- 'n'", REQUIRED, "-n"),
        ("a", "ship: missing destination file operand after 'a'", REQUIRED, ""),
        ("--fast", "ship: option --fast: is unknown", FLAG, "--fast"),
        # git
        ("log --fast", "fatal: unrecognized argument: --fast", FLAG, "--fast"),
        ("status --fast", "error: unknown option `fast'\nusage: ship status [<options>]", FLAG, "--fast"),
        ("status -Z", "error: unknown switch `Z'", FLAG, "-Z"),
        ("sail", "ship: 'sail' is not a ship command. See 'ship --help'.", OPERATION, "sail"),
        ("remote sail", "error: unknown subcommand: `sail'", OPERATION, "sail"),
        ("log --pretty=x", "fatal: invalid --pretty format: x", VALUE, "x"),
        ("log --color=x", 'error: option `color\' expects "always", "auto", or "never"', VALUE, "x"),
        ("commit -m", "error: switch `m' requires a value", REQUIRED, "-m"),
        ("show --stat=x", "error: invalid --stat value: x", VALUE, "x"),
        # other parsers, and task runners
        ("--fast", "ship: error: unrecognized command-line option ‘--fast’", FLAG, "--fast"),
        ("--fast", "ship: The following argument was not expected: --fast", FLAG, "--fast"),
        ("-A x a", "ship: x: invalid context length argument", VALUE, "x"),
        ("move a", "Error: accepts 2 arg(s), received 1", REQUIRED, ""),
        ("sail", 'Ship has no command named "sail".', OPERATION, "sail"),
        ("--fast", "CACError: Unknown option `--fast`", FLAG, "--fast"),
        ("--fast", "Incorrect Usage: flag provided but not defined: -fast", FLAG, "--fast"),
        ("--fast", "error TS5023: Unknown compiler option '--fast'.", FLAG, "--fast"),
        ("--fast", " ›   Error: Nonexistent flag: --fast", FLAG, "--fast"),
        ("-t tsx a", "ship: unrecognized file type: tsx", VALUE, "tsx"),
        ("-n -1", "ship: illegal line count -- -1", VALUE, "-1"),
        ("list --jq .", "cannot use `--jq` without specifying `--json`", REQUIRED, "--json"),
        ("run sail", "mise ERROR no task sail found", OPERATION, "sail"),
        ("run test:all", 'npm error Missing script: "test:all"', OPERATION, "test:all"),
        ("sail", "ship: *** No rule to make target 'sail'.  Stop.", OPERATION, "sail"),
    ],
)
def test_refusals(args, output, pattern, word):
    assert classify(f"ship {args}", output) == (pattern, word)


@pytest.mark.parametrize(
    ("args", "fault", "message", "param", "expected"),
    [
        ("list --filter x", Fault.UNKNOWN_FLAG, "--filter does not exist.", "--filter", (FLAG, "--filter")),
        ("sail", Fault.UNKNOWN_COMMAND, "'sail' is not a command.", None, (OPERATION, "sail")),
        ("list --limit many", Fault.INVALID_VALUE, "'many' is not a whole number.", "--limit", (VALUE, "many")),
        ("list -n many", Fault.INVALID_VALUE, "'many' is not a whole number.", "--limit", (VALUE, "many")),
        ("create", Fault.MISSING_ARGUMENT, "A title is required.", "--title", (REQUIRED, "--title")),
        ("view A-1", Fault.NO_SUCH_OBJECT, "No A-1.", None, ("other", None)),
    ],
)
def test_lqls_own_errors_in_both_forms(args, fault, message, param, expected):
    fields = LqlError(fault, message, param=param).fields()
    lines = "".join(f"{'error' if name == 'message' else name}: {value}\n" for name, value in fields.items())
    assert classify(f"lql {args}", lines) == expected
    assert classify(f"lql {args}", json.dumps({"ok": False, "error": fields})) == expected


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("go test ./...", "--- FAIL: TestFlags\n    main_test.go:9: unknown flag: --fast\nFAIL"),
        ("go test -v ./...", "Error: unknown flag: --fast\nFAIL"),
        ("go test ./...", 'Error: required flag(s) "to" not set\nUsage:\n  ship new [flags]\nFAIL'),
        ("pytest", "a\nb\nc\nd\nerror: missing required argument 'name'\ne\nf\ng\n1 failed\n"),
        ("grep needle file", ""),
        ("git diff a.py --stat", "fatal: bad flag '--stat' used after filename"),
        ("git show nope", "fatal: ambiguous argument 'nope': unknown revision or path not in the working tree."),
        ("make all", "make: *** No rule to make target 'a.o', needed by 'all'.  Stop."),
    ],
)
def test_other_failures_are_not_misuse(line, output):
    assert classify(line, output, code=1) == ("other", None)
