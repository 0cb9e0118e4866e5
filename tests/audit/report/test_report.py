import json
import random
import tomllib
from datetime import UTC, datetime

import bpe_openai
import pytest
import toons

from lql.audit import scan as scanning
from lql.audit.findings.evidence import group_by_cause
from lql.audit.findings.replay import alias_config
from lql.audit.findings.tally import Tally
from lql.audit.logs.find import named_logs
from lql.audit.report import summary
from lql.audit.report.build import call_rows
from lql.audit.report.page import render_page
from lql.audit.tokens import estimate_tokens
from lql.errors import LqlError
from lql.model.dates import Period
from tests.audit.made_up import answer, exited, function, report_on, result, scan, session, use, write

BAD_FLAG = ("ship list --owner ann", 1, "unknown flag: --owner\n\nUsage:  ship list [flags]")
FIXED = ("ship list --assignee ann", 0, "a\nb")


@pytest.fixture(scope="module")
def count_tokens():
    encoding = bpe_openai.get_encoding("o200k_base")
    return lambda text: len(encoding.encode(text))


def one_session(folder, *calls):
    return write(folder / "log.jsonl", session("s", *calls))


def two_sessions(folder, *calls):
    return write(folder / "log.jsonl", session("s", *calls) + session("t", *calls))


def test_copies_count_once_and_the_answered_copy_wins(tmp_path):
    write(tmp_path / "a.jsonl", [use("x", "ship"), *session("s", FIXED)])
    write(tmp_path / "b.jsonl", [use("x", "ship"), result("x", "Exit code 1", is_error=True), *session("s", FIXED)])
    totals = report_on(tmp_path).totals
    assert [totals[name] for name in ("shell_calls", "nonzero_exit", "no_exit", "duplicates")] == [2, 1, 0, 2]


def test_since_goes_by_a_calls_first_date_not_its_forks(tmp_path):
    for day, ids in (("01", "a"), ("20", "ab")):
        stamp = f"2026-03-{day}T00:00:00Z"
        records = [r for i in ids for r in (function(i, "exec_command", stamp, cmd="ls"), answer(i, exited(0)))]
        write(tmp_path / f"rollout-{day}.jsonl", records)
    assert [row["call_id"] for row in call_rows(scan(tmp_path, since=datetime(2026, 3, 10, tzinfo=UTC)))] == ["b"]


def test_workers_find_what_one_process_does(tmp_path, monkeypatch):
    for name in "abc":
        write(tmp_path / f"{name}.jsonl", session(name, BAD_FLAG, FIXED) + session("shared", FIXED))
    write(tmp_path / "b-large.jsonl", session("large", *[BAD_FLAG] * 40))
    alone, steps = summary.whole(report_on(tmp_path)), []
    for name, value in {"_PARALLEL_BYTES": 0, "_BATCH_CALLS": 3, "usable_workers": lambda: 2}.items():
        monkeypatch.setattr(scanning, name, value)
    assert summary.whole(report_on(tmp_path)) == alone
    monkeypatch.undo()
    list(
        scanning.Scan(named_logs([tmp_path]), None, Period(None, None), lambda done, total: steps.append(done / total))
    )
    assert steps == sorted(steps)
    assert steps[0] < steps[-1] == 1


def test_files_that_are_no_logs_are_an_error(tmp_path):
    write(tmp_path / "data.jsonl", [{"a": 1}])
    with pytest.raises(LqlError, match="Claude Code, Codex"):
        report_on(tmp_path)


def test_what_follows_a_failure(tmp_path):
    one_session(tmp_path, BAD_FLAG, BAD_FLAG, ("ship list --help", 0, "Flags"), ("ship view 1", 0, ""), FIXED, FIXED)
    assert [row["follows"] for row in call_rows(scan(tmp_path))] == [None, "retry", "help", None, "correction", None]


def test_a_parallel_or_much_later_call_corrects_nothing(tmp_path):
    failure, answered, fix, fixed = session("a", BAD_FLAG, FIXED)
    write(tmp_path / "a.jsonl", [failure, fix, answered, fixed])
    write(tmp_path / "b.jsonl", session("b", BAD_FLAG, *[("ls", 0, "")] * 6, FIXED))
    assert not any(row["follows"] for row in call_rows(scan(tmp_path)))


@pytest.mark.parametrize(
    ("calls", "advice"),
    [
        ([BAD_FLAG, FIXED], "accept --owner as an alias of --assignee"),
        ([BAD_FLAG, ("ship list --limit 5", 0, "")], "refused the flag --owner"),
        ([("ship show 7", 1, 'unknown command "show"'), ("ship view 7", 0, "")], "accept show as an alias of view"),
        ([("ship undo 7", 1, 'unknown command "undo"'), ("ship list", 0, "")], "refused undo as a subcommand"),
        (
            [("ship list --json id,size", 1, 'Unknown JSON field: "size"'), ("ship list --json id,bytes", 0, "")],
            "refused --json size",
        ),
        (
            [("ship undo 7", 1, 'unknown command "undo"'), ("ship list", 0, ""), ("ship view 7", 0, "")],
            "refused undo as a subcommand",
        ),
        (
            [("ship new", 1, "Error: Missing option '--to'."), ("ship new --to a", 0, "")],
            "refused the command without --to; agents then ran: ship new --to a",
        ),
        (
            [("ship diff 7 --brief", 1, "unknown flag: --brief"), ("ship diff 7 --names", 0, "")],
            "refused the flag --brief",
        ),
        (
            [("ship list --json", 1, "unknown flag: --json"), ("ship list -o json", 0, "")],
            "accept --json as an alias of -o json",
        ),
        (
            [("ship list --json", 1, "unknown flag: --json"), ("ship list -n 5", 0, "")],
            "refused the flag --json",
        ),
        ([("ship list --json id,size", 1, 'Unknown JSON field: "size"')], "refused --json size"),
    ],
)
def test_proposals(tmp_path, calls, advice):
    assert [proposal.advice for proposal in report_on(two_sessions(tmp_path, *calls)).fixes] == [advice]


def test_costs_are_kept_apart_and_spread_over_time(tmp_path):
    masked = (f"{BAD_FLAG[0]} | head", 0, BAD_FLAG[2])
    write(tmp_path / "a.jsonl", session("a", BAD_FLAG, FIXED, ("make", 2, "word " * 500)))
    write(tmp_path / "b.jsonl", session("b", masked, timestamp="2026-05-02T00:00:00Z"))
    report = report_on(tmp_path)
    ship, make, (proposal,) = report.programs["ship"], report.programs["make"], report.fixes
    assert list(report.programs)[:2] == ["ship", "make"]
    assert ship.misuse_tokens == 2 * (estimate_tokens(BAD_FLAG[0]) + estimate_tokens(BAD_FLAG[2]))
    assert (ship.retry_tokens, ship.output_tokens) == (estimate_tokens(FIXED[0]), estimate_tokens(FIXED[2]))
    assert make.wasted_tokens == 0 < make.other_failure_tokens
    seen = proposal.evidence
    assert (len(seen.failures), len(seen.sessions), seen.tokens) == (2, 2, ship.wasted_tokens)
    assert report.wasted_per_month == round(ship.wasted_tokens / 2)


def test_replay_and_aliases_for_the_rest(tmp_path):
    def accepts(args, aliases):
        return not {"--owner", "--mood", "todo"} & (set(args) - {*aliases.flags, *aliases.commands})

    refused = [(f"ship list {flag} x", 1, f"unknown flag: {flag}") for flag in ("--status", "--mood")]
    two_sessions(tmp_path, *refused, BAD_FLAG, FIXED, ("ship todo", 1, 'unknown command "todo"'), ("ship list", 0, ""))
    replayed = report_on(tmp_path, "ship", accepts=accepts).replayed
    assert [row["example"] for row in replayed if row["now_work"]] == ["ship list --status x"]
    config = alias_config(group_by_cause(Tally(scan(tmp_path, "ship"))), accepts)
    assert tomllib.loads(config) == {"flag-aliases": {"--owner": "--assignee"}, "command-aliases": {"todo": "list"}}
    assert '# "--mood"' in config


def test_a_name_that_the_server_lacked_is_not_said_to_work_now(tmp_path):
    error = "error: No label 'x'.\ntype: validation\nsubtype: unknown_name\nparam: --label\n"
    report = report_on(
        one_session(tmp_path, ("lql list --label x", 2, error)), "lql", accepts=lambda args, aliases: True
    )
    assert (report.cost.misuse, report.replayed, report.fixes) == (1, [], [])


def test_every_format_is_redacted_and_the_page_is_escaped(tmp_path):
    hostile = "--<script>alert\x1b"
    one_session(
        tmp_path,
        ("ship list --\\<script\\>alert\x1b --token hunter2", 1, f"error: unknown option '{hostile}'"),
        ("ship login --password hunter2", 1, "error: invalid value 'hunter2' for '--password <P>'"),
        ("ship login --password hunter3", 0, ""),
    )
    report = report_on(tmp_path, accepts=lambda args, aliases: False)
    page = render_page(report)
    for text in (page, str(summary.whole(report)), str(list(call_rows(scan(tmp_path))))):
        assert "alert" in text
        assert "hunter" not in text
    assert "&lt;script" in page
    assert not any(part in page for part in ("<script", "\x1b", "http:", "https:"))


def test_a_page_for_a_tool_that_was_never_run(tmp_path):
    assert "No misuse was found" in render_page(report_on(one_session(tmp_path, FIXED), "absent"))


@pytest.mark.parametrize("tool", [None, "tool0"])
def test_the_brief_report_stays_under_1000_tokens(tmp_path, count_tokens, tool):
    def noise():
        return "".join(chance.choices("qzxjkvw", k=25))

    chance = random.Random(1)
    for week in range(30):
        flag, start = f"--{noise()}{noise()}", f"tool{week % 8} {noise()} list {noise()} {noise()}"
        calls = [(f"{start} {flag}", 1, f"unknown flag: {flag}"), (f"{start}x", 0, "word " * 1500)]
        write(tmp_path / f"{week}.jsonl", session(str(week), *calls, timestamp=f"2026-{week % 12 + 1:02}-09T00:00Z"))
    report = report_on(tmp_path, tool, accepts=(lambda args, aliases: False) if tool else None)
    assert count_tokens(toons.dumps(summary.brief(report))) < 1000


def test_the_estimate_is_near_a_real_count(count_tokens):
    rows = [{"number": number, "title": "Fix the login page", "state": "open"} for number in range(50)]
    text = json.dumps(rows)
    assert estimate_tokens(text) == pytest.approx(count_tokens(text), rel=0.25)
