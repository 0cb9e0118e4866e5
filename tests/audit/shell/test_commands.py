import pytest

from lql.audit.shell.commands import find_commands
from lql.audit.shell.programs import subcommand


def ship_args(line):
    return [command.args for command in find_commands(line) if command.program == "ship"]


@pytest.mark.parametrize(
    "line",
    [
        "cd app && ship list 2>&1 | head",
        "A=1 ./bin/ship list",
        "env -u B A=1 timeout -k 5 30 sudo -u me command ship list",
        "ls | xargs -n 1 ship list",
        "bash -lc 'cd app && ship list'",
        "uv run --with rich ship list",
        "uvx ship==2 list",
        "npx -y @acme/ship@1 list",
        "mise exec node@22 -- ship list",
        "python3 -m ship list",
        "python3.12 -u -W ignore -m ship list",
        'echo "got $(ship list)"',
        "ID=`ship list`",
        "export ID=$(ship list)",
        "diff a <(ship list)",
        "while read a; do :; done < <(ship list)",
        "for a in 1 2; do ship list; done",
        "if ! ship list; then exit; fi",
        "case a in a) ship list;; esac",
        "(cd app; { ship list; }) &",
        "cat <<EOF | ship list\nship other\nEOF",
        "cat > f <<EOF && ship list\nship other\nEOF",
        "cat <<EOF 2>&1 | ship list\nship other\nEOF",
        "a | b | c\nA=1 ship list > out",
        "time (ship list)",
        "eval 'ship list'",
        "ship 2>/dev/null list",
        "ship \\\n  'li'\"st\"",
    ],
)
def test_a_call_is_found(line):
    assert ship_args(line) == [["list"]]


@pytest.mark.parametrize(
    "line",
    [
        "which ship",
        "command -v ship",
        "echo 'ship list' \"ship list\" '$(ship list)'",
        "ls # ship list",
        "cat <<EOF\nship list\nEOF",
        "git commit -m \"$(cat <<'EOF'\nship list\n`ship list`\nEOF\n)\"",
    ],
)
def test_a_mention_is_not_a_call(line):
    assert ship_args(line) == []


@pytest.mark.parametrize(
    "line", ["a && " * 2000 + "ship", "echo " + "$(" * 500 + ")" * 500 + "; ship", "env " * 2000 + "a; ship"]
)
def test_long_and_deep_lines_are_survived(line):
    assert ship_args(line) == [[]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git -C app --no-pager log main", "log"),
        ("git push origin main", "push"),
        ("gh pr diff 7", "pr diff"),
        ("linear issue comment add ENG-1", "issue comment add"),
        ("grep needle file", ""),
        ("ship --help", ""),
    ],
)
def test_subcommand(line, expected):
    program, *args = line.split()
    assert subcommand(program, args) == expected
