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
        ("list --to a -m many", VALUE, "many"),
        ("list --to a --help=all", VALUE, "all"),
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
        ("diff a.py --stat", "fatal: bad flag '--stat' used after filename", FLAG, "--stat"),
        # an argument too many
        ("pr diff 1 -- src", "accepts at most 1 arg(s), received 2", VALUE, "src"),
        ("view 1 2 --as x", "Error: accepts 1 arg(s), received 2", VALUE, "2"),
        ("view a b", "error: too many arguments for 'view'. Expected 1 argument but got 2.", VALUE, "b"),
        ("ps a", "ship: 'ship ps' accepts no arguments", VALUE, "a"),
        ("view a b", "│ Got unexpected extra argument(s) (b) │", VALUE, "b"),
        ("a b c", "ship: extra operand ‘c’", VALUE, "c"),
        # checks that programs make for themselves
        ("status --show=x", "fatal: Invalid untracked files mode 'x'", VALUE, "x"),
        ("-d x", "ship: invalid date format ‘x’", VALUE, "x"),
        ("-d x", "ship: invalid date ‘x’", VALUE, "x"),
        ("pull --rebase=x", "error: invalid value for '--rebase': 'x'", VALUE, "x"),
        ("--max x .", "Invalid value for option 'max' - expected type Int, received value: x.", VALUE, "x"),
        ("--within 3q", "[ship error]: '3q' is not a valid date or duration.", VALUE, "3q"),
        ("test --bin", 'error: "--bin" takes one argument.', REQUIRED, "--bin"),
        ("build -q -v", "error: cannot set both --verbose and --quiet", "conflicting_flags", "--quiet"),
        ("--type=x", 'ship: --type must be "a" or "b"', VALUE, "x"),
        ("list --as", "--as option requires 1 argument", REQUIRED, "--as"),
        ("log -n", "error: -n requires an argument", REQUIRED, "-n"),
        ("a -g", "ship: missing value for flag -g: missing argument for option '-g'", REQUIRED, "-g"),
        ("add", "ERROR: You must give at least one requirement", REQUIRED, ""),
        ("logs", "ship: 'ship logs' requires 1 argument", REQUIRED, ""),
        # what stands before the message
        ("--fast", "Unable to parse command line options: Unrecognized option: --fast", FLAG, "--fast"),
        ("--fast", "TypeError [ERR_PARSE_ARGS_UNKNOWN_OPTION]: Unknown option '--fast'", FLAG, "--fast"),
        ("--fast", "\u2009ERROR\u2009 Unknown option: 'fast'", FLAG, "--fast"),
        ("sail", '  × Command "sail" not found', OPERATION, "sail"),
        ("db sail", "ship db: error: argument subcommand: invalid choice: 'sail' (choose", OPERATION, "sail"),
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
    ("line", "output", "pattern", "word"),
    [
        ("aws ec2 sail", "aws: error: argument operation: Invalid choice, valid choices are:", OPERATION, "sail"),
        ("aws ec3 sail", "aws: error: argument command: Invalid choice, valid choices are:", OPERATION, "ec3"),
        ("aws ec2 sail", "aws: [ERROR]: argument operation: Found invalid choice 'sail'", OPERATION, "sail"),
        ("aws s3 ls --output x", "aws: error: argument --output: Invalid choice, valid choices are:", VALUE, "x"),
        ("az vm sail", "ERROR: 'sail' is misspelled or not recognized by the system.", OPERATION, "sail"),
        ("gcloud sql backups sail", "ERROR: (gcloud.sql.backups) Invalid choice: 'sail'.", OPERATION, "sail"),
        ("gcloud info --fast", "ERROR: (gcloud.info) unrecognized arguments:\n  --fast", FLAG, "--fast"),
        ("kubectl get a -o x", 'error: unable to match a printer suitable for the output format "x", a', VALUE, "x"),
    ],
)
def test_cloud_tools(line, output, pattern, word):
    assert classify(line, output) == (pattern, word)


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
        ("git show nope", "fatal: ambiguous argument 'nope': unknown revision or path not in the working tree."),
        ("git switch nope", "fatal: invalid reference: nope"),
        ("git branch a..b", "fatal: 'a..b' is not a valid branch name"),
        ("ship --file a", "Error: Invalid value for '--file': Path 'a' does not exist."),
        ("ship --file a", "ship: error: argument --file: can't open 'a': [Errno 2]"),
        ("ship list", "Error: You must provide an API key"),
        ("cargo build", "error: unknown field `fast`"),
        ("make all", "make: *** No rule to make target 'a.o', needed by 'all'.  Stop."),
    ],
)
def test_other_failures_are_not_misuse(line, output):
    assert classify(line, output, code=1) == ("other", None)
