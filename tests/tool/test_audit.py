import os
import signal
import subprocess
import sys

import pytest

from tests.audit.made_up import answer, exited, function, session, write
from tests.harness import finish, tokens
from tests.tool.upgrade.copies import Copy, from_git

BAD_FLAG = ("ship list --owner ann", 1, "unknown flag: --owner\n\nUsage:  ship list [flags]")
FIXED = ("ship list --assignee ann", 0, "a\nb")
MASKED = ("ship sail 7 2>&1 | head", 0, 'Error: unknown command "sail" for "ship"')


@pytest.fixture
def logs(lql):
    return write(lql.cwd / "logs/one.jsonl", session("s", BAD_FLAG, FIXED, MASKED, ("make test", 2, "FAIL")))


def test_the_agents_folders_are_read_with_no_key_request_or_state(lql, server):
    write(lql.home / ".claude/projects/app/s.jsonl", session("s", BAD_FLAG, FIXED) + session("t", BAD_FLAG, FIXED))
    write(lql.home / "moved/sessions/r.jsonl", [function("c", "exec_command", cmd="ls"), answer("c", exited(0, "a"))])
    run = lql("audit", env={"LINEAR_API_KEY": None, "CODEX_HOME": str(lql.home / "moved")})
    assert [(row["program"], row["misuse"]) for row in run.toon["programs"]] == [("ship", 2), ("ls", 0)]
    assert run.toon["proposals"][0]["advice"] == "accept --owner as an alias of --assignee"
    assert (run.err, server.stats["requests"]) == ("", 0)
    assert not (lql.home / ".local").exists()


def test_calls_are_a_row_each(lql, logs):
    rows = lql.json("audit logs --tool ./bin/ship --calls").data
    assert [(row["call_id"], row["outcome"], row["pattern"], row["word"]) for row in rows] == [
        ("s-0", "failed", "invented_flag", "--owner"),
        ("s-1", "ok", None, None),
        ("s-2", "masked", "missing_operation", "sail"),
    ]


def test_the_short_report_says_that_it_was_cut_and_other_forms_are_whole(lql):
    calls = [(f"tool{n} list --flag{n} value", 1, f"unknown flag: --flag{n}") for n in range(40)]
    write(lql.cwd / "s.jsonl", session("s", *calls))
    short = lql("audit s.jsonl")
    assert short.toon["more"] == "add --all"
    assert tokens(short.out) < 1000
    assert len(lql("audit s.jsonl --all").toon["proposals"]) == len(lql.json("audit s.jsonl").data["proposals"]) == 40
    lql("audit s.jsonl --save report.txt").ok()
    assert (lql.cwd / "report.txt").read_text().count("refused the flag") == 40


def test_since(lql, logs):
    write(lql.cwd / "logs/two.jsonl", session("t", FIXED, timestamp="2026-05-02T12:00:00Z"))
    assert lql.json("audit logs --since 2026-04-01").data["totals"]["shell_calls"] == 1


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        ("--tool shp", "no call of shp in 1 log; nearest: ship"),
        ("--tool shp --calls", "no call of shp in 1 log; nearest: ship"),
        ("--tool ship --since 2026-06-01", "no call of ship since 2026-06-01; the latest was on 2026-03-04"),
        ("--until 2026-01-01", "no shell call in that period; the latest was on 2026-03-04"),
        ("--since 2026-06-01", "no shell call since 2026-06-01; the latest was on 2026-03-04"),
    ],
)
def test_an_empty_report_says_why(lql, logs, flags, warning):
    assert f"warning: {warning}" in lql(f"audit logs {flags}").ok().err


def test_what_was_skipped_is_said(lql, logs):
    logs.write_text(logs.read_text() + '{"type":"us')
    (logs.parent / "two.jsonl.zst").write_text("not compressed")
    run = lql("audit logs --calls").ok()
    assert "skipped 1 line of broken JSON" in run.err
    assert "two.jsonl.zst (not valid zstd)" in run.err


@pytest.mark.parametrize(
    ("line", "subtype", "said"),
    [
        ("audit", "unreadable_file", ".codex/sessions"),
        ("audit ship", "unreadable_file", "lql audit --tool ship"),
        ("audit notes.txt", "unreadable_file", "a JSON object a line"),
        ("audit logs --since someday", "invalid_value", "is not a date"),
        ("audit logs --calls --html a.html", "conflicting_arguments", "--calls and --html"),
        ("audit logs --tool gh --aliases", "conflicting_arguments", "--tool lql --aliases"),
        ("audit logs --html absent/a.html", "unwritable_file", "param: --html"),
    ],
)
def test_refusals(lql, logs, line, subtype, said):
    (lql.cwd / "notes.txt").write_text("no log\n")
    run = lql(line)
    assert (run.code, run.out, run.error["subtype"]) == (2, "", subtype)
    assert said in run.err


def test_a_page_replaces_an_earlier_report_but_no_other_file(lql, logs):
    page = lql.cwd / "report.html"
    page.write_text("<p>mine")
    assert lql("audit logs --html report.html").error["subtype"] == "already_exists"
    assert page.read_text() == "<p>mine"
    lql("audit logs --html report.html --overwrite").ok()
    assert lql("audit logs --tool ship --html report.html").toon["html"] == str(page)
    assert "How agents use ship" in page.read_text()


@pytest.mark.parametrize("form", ["", " --json"])
def test_lqls_real_errors_are_classified(lql, form):
    expected = {
        "list --mood happy": ("invented_flag", "--mood"),
        "list --limit many": ("invented_value", "many"),
        "list --state Nope": ("invented_value", "Nope"),
        "frobnicate PROD-1": ("missing_operation", "frobnicate"),
        "issue frobnicate PROD-1": ("missing_operation", "frobnicate"),
        "view": ("missing_required", "ID"),
        "view PROD-99999": ("other", None),
    }
    runs = {line + form: lql(line + form) for line in expected}
    write(lql.cwd / "s.jsonl", session("s", *((f"lql {line}", run.code, run.err) for line, run in runs.items())))
    rows = lql.json("audit s.jsonl --tool lql --calls").data
    assert [(row["pattern"], row["word"]) for row in rows] == list(expected.values())


def refused(line, word):
    return f"linear {line}", 2, f"error: unexpected argument '{word}' found"


def test_the_printed_aliases_load_and_make_the_lines_work(lql):
    calls = [
        refused("list --status Todo", "--status"),
        refused("list --custodian alice", "--custodian"),
        ("linear list --assignee alice", 0, ""),
        refused("peruse PROD-1", "peruse"),
        ("linear view PROD-1", 0, ""),
        # An alias of either would make the config invalid: one is two words, the other a flag elsewhere.
        refused("issue scrutinise PROD-2", "scrutinise"),
        ("linear issue view PROD-2", 0, ""),
        refused("list --html Todo", "--html"),
        ("linear list --state Todo", 0, ""),
        refused("list --mood happy", "--mood"),
    ]
    write(lql.cwd / "s.jsonl", session("s", *calls) + session("t", *calls))
    before = lql.json("audit s.jsonl --tool linear").data
    assert (before["replayed"], before["now_work"]) == (12, 2)
    config = lql("audit s.jsonl --tool linear --aliases").ok().out
    assert all(f'# "{word}"' in config for word in ("--mood", "--html", "issue scrutinise"))
    lql.configure(config)
    assert lql.json("list --custodian alice").ids == lql.json("list --assignee alice").ids
    assert lql.json("peruse PROD-1").data["id"] == "PROD-1"
    assert lql.json("audit s.jsonl --tool linear").data["now_work"] == 6


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_no_worker_outlives_a_stopped_run(lql, stop, code):
    """Workers share the output pipes, so `finish` returns only when all of them are gone."""
    write(lql.cwd / "large.jsonl", session("s", ("ship logs", 0, "word " * 1_000_000)))
    os.mkfifo(lql.cwd / "slow.jsonl")
    process = lql.start("audit large.jsonl slow.jsonl", start_new_session=True)
    with (lql.cwd / "slow.jsonl").open("w"):  # returns once the log is being read, and keeps its worker waiting
        if stop is signal.SIGINT:
            os.killpg(process.pid, stop)  # as a terminal does
        else:
            process.send_signal(stop)
        run = finish(process)
    assert (run.code, run.out, run.err) == (code, "", "")


def test_loading_the_declaration_imports_nothing_heavy():
    script = "import sys, lql.tool.audit; print(*sorted({'lql.audit', 'dataclasses', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_period_must_end_after_it_starts(lql):
    assert "not after --since" in lql("audit --since 2025-02-01 --until 2025-01-01").error["message"]


def test_a_period_and_a_shape_change_the_report(lql, logs):
    assert not lql("audit logs --calls --until 2001-01-01 --json").ok().out
    assert "--assignee" in str(lql("audit logs --cases").lines)
    assert lql.json("audit logs --compare 2001-01-01").data != lql.json("audit logs").data


def test_the_page_is_named_when_the_output_is_something_else(lql, logs):
    assert "wrote " in lql("audit logs --aliases --html report.html").ok().err


@pytest.mark.parametrize("flags", ["", "--all", "--calls", "--cases", "--compare 2026-01-01", "--html r.html"])
def test_no_output_has_a_name_a_host_or_a_password(lql, flags):
    line = "ship push jdoe@buildbox /mnt/c/Users/jdoe/site -p hunter2"
    crash = (line, 1, "OSError: buildbox refused hunter2 for /c/Users/jdoe/a")
    calls = (crash, (f"{line} --to a", 2, "No such option: --to"), (f"{line} --at a", 0, ""))
    write(lql.cwd / "s.jsonl", session("s", *calls) + session("t", *calls))
    said = lql(f"audit s.jsonl {flags}").ok().out + "".join(page.read_text() for page in lql.cwd.glob("*.html"))
    assert "ship push" in said
    assert not [word for word in ("jdoe", "buildbox", "hunter2") if word in said]


def test_no_update_check_starts(lql, logs, tmp_path):
    copy, unsilenced = Copy(lql, from_git(tmp_path)), {"CI": None, "LQL_NO_NOTICES": None}
    lql.process("audit logs", env=unsilenced).ok()
    assert not copy.state.exists()
