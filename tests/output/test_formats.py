import csv
import io
import json
import os
import pty
from contextlib import suppress

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from lql import app
from lql.output.columns import Columns

HOSTILE = '=HYPERLINK("x"), \x1b[2J [bold]日本\x9b'


@pytest.mark.parametrize(
    "title", ["a,b: c", "true", "007", "- x", '"q" \\ [1]{a}', "null", "#1 | two", "日本 🚀", "1e5"]
)
def test_toon_is_read_back_exactly_by_the_official_decoder(lql, server, title):
    server.set("PROD-44", title=title)
    assert lql("list --parent PROD-42").toon["issues"][0]["title"] == title
    assert lql("view PROD-44").toon["title"] == title


@pytest.mark.parametrize(
    "line",
    [
        "view PROD-42 ENG-7 --comments",
        "project view Tokamak",
        "cycle view",
        "list --fields id,relations",
        "history PROD-42",
        "close PROD-42 PROD-43",
    ],
)
def test_nested_results_are_valid_in_every_format(lql, line):
    assert lql(line).toon
    assert json.loads(lql.json(line).out).keys() == {"ok", "data", "meta"}
    assert len(list(csv.reader(io.StringIO(lql(f"{line} --format csv").ok().out)))) > 1
    assert lql(f"{line} --format table").ok().out.strip()


def test_jq_prints_strings_bare_and_is_compiled_before_anything_is_sent(lql, server):
    assert lql("view PROD-42 --jq '.state, .labels'").out == 'Todo\n["backend","Bug"]\n'
    server.reset()
    assert lql("update PROD-42 --state Done --jq '.['").error["param"] == "--jq"
    assert server.stats["requests"] == 0


def test_fields_narrow_any_result(lql):
    assert lql.json("context --fields team,agent").data == {"team": None, "agent": None}
    assert lql("context --fields teem").error["hint"].startswith("lql context --fields team")


def test_two_formats_are_refused(lql):
    assert lql("list --json --format csv").error["subtype"] == "conflicting_arguments"


def test_a_cell_is_never_a_formula_or_an_escape(lql, server):
    server.set("PROD-44", title=HOSTILE)
    (row,) = csv.DictReader(io.StringIO(lql("list --parent PROD-42 --format csv").out))
    assert row["title"] == "'" + HOSTILE.replace("\x1b", "\\x1b").replace("\x9b", "\\x9b")
    table = lql("list --parent PROD-42 --format table").out
    assert "\\x1b[2J [bold]日本" in table
    assert "\x1b" not in table


def on_terminal(lql, line, **env):
    ours, theirs = pty.openpty()
    running = lql.start(line, stdout=theirs, env={"TERM": "xterm", "COLUMNS": "70", "LANG": "C.UTF-8"} | env)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with EIO
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    running.communicate()
    return shown.decode().replace("\r", "")


def test_on_a_terminal(lql, server):
    server.set("PROD-44", title=HOSTILE, description=HOSTILE)
    assert "\x1b" not in on_terminal(lql, "view PROD-44 --body")
    assert "issues[" in on_terminal(lql, "list")
    lql.configure('[defaults]\nformat = "table"')
    coloured, plain = on_terminal(lql, "list"), on_terminal(lql, "list", NO_COLOR="1", TERM="dumb", COLUMNS="80")
    assert "\x1b[36m" in coloured
    assert "\x1b[2J" not in coloured
    assert "\x1b[36m" not in on_terminal(lql, "list", NO_COLOR="1")
    assert max(map(len, plain.splitlines())) <= 80
    assert "issues[" in lql("list").out


def test_ids_are_one_to_a_line_whatever_else_is_asked_for(lql):
    wanted = "".join(f"{row['id']}\n" for row in lql.json("list --team ENG").data)
    assert lql("list --team ENG --format ids").out == lql("list --team ENG -o name --fields title").out == wanted
    assert "PROD" in lql("teams --format ids").out.split("\n")
    assert lql("view PROD-42 PROD-99999 --format ids").out == "PROD-42\n"


def test_tsv_holds_what_csv_does(lql, server):
    server.set("PROD-44", title='a, "b"\tc')
    tabs, commas = (io.StringIO(lql(f"list --parent PROD-42 --format {form}").out) for form in ("tsv", "csv"))
    assert list(csv.reader(tabs, delimiter="\t")) == list(csv.reader(commas))


@pytest.mark.parametrize(
    "expression",
    [
        '.["branch"]',
        '."branch"',
        'getpath(["branch"])',
        '{"branch"}[]',
        ". as {$branch} | $branch",
        ". as {branch: $b} | $b",
        '"branch" as $name | .[$name]',
        'to_entries[] | select(.key == "branch").value',
        '"\\(.branch)"',
    ],
)
def test_jq_sees_a_field_however_it_is_named(lql, expression):
    assert lql("view", "PROD-42", "--jq", expression).out == lql("view PROD-42 --jq .branch").out != "null\n"


def test_a_value_in_jq_is_not_taken_for_a_field(lql):
    assert lql("""list --limit 1 --jq '.[] | select(.title != "completed") | length'""").out == "6\n"


@pytest.mark.parametrize("width", [40, 80])
def test_a_wide_report_keeps_its_text_readable_and_loses_nothing(width):
    names = ["id", "state", "priority", "changes", "labels", "assignee", "project", "due"]
    row = ["PROD-42", "In Progress", "urgent", "Refresh tokens expire early", "a, b", "zoe", "日本語 web", "2027-01-31"]
    screen = Console(width=width, file=io.StringIO())
    screen.print(Columns(names, [[(text, "") for text in row]]))
    lines = screen.file.getvalue().splitlines()
    assert max(map(cell_len, lines)) <= width
    assert all(any(text in line for line in lines) for text in row)


@pytest.mark.parametrize("width", [80, 100])
def test_a_row_of_a_list_is_one_line_and_what_is_left_out_is_named(width):
    names = ["id", "state", "priority", "title", "labels", "assignee", "project", "due"]
    row = [
        "PROD-42",
        "In Progress",
        "urgent",
        "日本語 tokens\n" * 9,
        "backend, Bug",
        "zoe",
        "Billing Portal",
        "2027-01-31",
    ]
    screen = Console(width=width, file=io.StringIO())
    screen.print(Columns(names, [[(text, "") for text in row]] * 2))
    heading, _, first, second, *left_out = lines = screen.file.getvalue().splitlines()
    assert max(map(cell_len, lines)) <= width
    assert first == second
    assert "…" in first
    assert all((name in heading) != (name in "".join(left_out)) for name in names)


def on_a_terminal(lql, line):
    host = lql.host()
    host.stdout.isatty = host.stderr.isatty = lambda: True
    assert app.main(line.split(), host) == 0
    return [stream.buffer.getvalue().decode() for stream in (host.stdout, host.stderr)]


def test_totals_have_bars_only_on_a_terminal_and_never_in_toon(lql):
    line = "list --team PROD --group-by assignee"
    bars = [row.count("█") for row in on_a_terminal(lql, f"{line} --format table")[0].splitlines() if "█" in row]
    assert bars == [40, 19, 11, 11, 3]  # of 15, 7, 4, 4 and 1
    out, err = on_a_terminal(lql, line)
    assert out == lql(line).out
    assert "█" in err
    assert "█" not in lql(f"{line} --format table").out + lql(line).err


@pytest.mark.parametrize("view", ["cycle view --team PROD", "project view Tokamak"])
def test_a_view_on_a_terminal_ends_with_todays_progress(lql, view):
    counts = lql.json(view).data["issues"]
    in_scope = sum(count for kind, count in counts.items() if kind not in ("canceled", "duplicate"))
    last = on_a_terminal(lql, f"{view} --format table")[0].splitlines()[-1]
    assert last.partition("\x1b")[0].split()[1:3] == [str(counts.get("completed", 0)), str(in_scope)]


@pytest.mark.parametrize("fields", ["title", "id,title"])
@pytest.mark.parametrize(
    "title", ["a | b \\| c", "# 1", "1. x", "- [a](b) *c* _d_ e_f", "<b>&amp; `x` ~~y~~", "> q", "---", "a \\"]
)
def test_markdown_keeps_a_title_as_text(lql, server, title, fields):
    server.set("PROD-44", title=title)
    text = lql(f"list --parent PROD-42 --fields {fields} --format markdown").ok().out
    last = [token for token in MarkdownIt().enable(["table", "strikethrough"]).parse(text) if token.children][-1]
    assert [(part.type, part.content) for part in last.children] == [("text", title)]


def test_markdown_of_totals_and_of_a_view(lql):
    assert lql("list --team PROD --group-by team --format markdown").out.endswith("| PROD | 31 |\n| total | 31 |\n")
    view = lql("view PROD-42 --format md").ok().out
    assert view.startswith("- **id:** PROD-42\n")
    assert "\n## Problem\n" in view


@pytest.mark.parametrize(("line", "rows"), [("comments PROD-42", 3), ("view PROD-42", 1), ("project view Tokamak", 1)])
def test_jsonl_is_a_line_for_each_row_where_rust_lqls_json_is_indented(lql, line, rows):
    indented, lines = lql(f"{line} --json").out, lql(f"{line} --format jsonl").lines
    assert (indented[1], len(lines), json.loads(indented)) == ("\n", rows, lines if rows > 1 else lines[0])
    lql(f"{line} --save rows.jsonl").ok()
    assert list(map(json.loads, (lql.cwd / "rows.jsonl").read_text().splitlines())) == lines
