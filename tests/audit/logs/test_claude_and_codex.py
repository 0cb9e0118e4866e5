import json

import pytest
import zstandard

from lql.audit.logs.calls import Ending
from lql.audit.logs.files import ReadStats, read_calls
from lql.audit.logs.find import named_logs
from lql.errors import Fault, LqlError
from tests.audit.made_up import STAMP, answer, calls_in, exited, function, item, result, session, use, write


def seen(calls):
    return [(call.line, call.ending, call.output) for call in calls]


def script(call_id, source):
    return item(type="custom_tool_call", call_id=call_id, name="exec", input=source)


def printed(call_id, *texts, header="Script completed"):
    blocks = [{"type": "input_text", "text": text} for text in (f"{header}\nWall time 1 seconds\nOutput:\n", *texts)]
    return item(type="custom_tool_call_output", call_id=call_id, output=blocks)


def event(**payload):
    return {"timestamp": STAMP, "type": "event_msg", "payload": payload}


@pytest.mark.parametrize(
    ("content", "is_error", "version", "ending"),
    [
        ("fine", False, "2.1.50", Ending.ZERO),
        ("Exit code 1 is what the test printed", False, "2.1.50", Ending.ZERO),
        ("Exit code 2\nno", True, "2.1.50", Ending.NONZERO),
        ([{"type": "text", "text": "Exit code 2\nno"}], True, "2.1.50", Ending.NONZERO),
        ("no such thing", True, "1.0.80", Ending.NONZERO),
        ("A hook said no", True, "2.1.50", Ending.REFUSED),
        ("The user doesn't want to go on", True, "1.0.80", Ending.REFUSED),
        ("Permission to use Bash was denied", True, "2.1.50", Ending.REFUSED),
        ("<tool_use_error>Blocked: sleep</tool_use_error>", True, "2.1.50", Ending.REFUSED),
        ("Exit code 137\n[Request interrupted by user]", True, "2.1.50", Ending.KILLED),
        ("Exit code 143\nCommand timed out after 2m", True, "2.1.50", Ending.KILLED),
        ("[Request interrupted by user for tool use]", True, "1.0.80", Ending.NOT_LOGGED),
        ("Command running in background with ID: b7", False, "2.1.50", Ending.PENDING),
    ],
)
def test_claude_results(tmp_path, content, is_error, version, ending):
    calls = calls_in(tmp_path, [use("a", "ship"), result("a", content, is_error=is_error, version=version)])
    assert [call.ending for call in calls] == [ending]


def test_claude_pairs_parallel_calls_by_id_and_keeps_the_unanswered(tmp_path):
    records = [use("a", "one"), use("b", "two"), use("c", "three"), result("b", "2"), result("a", "1")]
    assert seen(calls_in(tmp_path, records)) == [
        ("two", Ending.ZERO, "2"),
        ("one", Ending.ZERO, "1"),
        ("three", Ending.PENDING, ""),
    ]


@pytest.mark.parametrize(
    ("summary", "ending"), [("completed (exit code 0)", Ending.ZERO), ("failed with exit code 3", Ending.NONZERO)]
)
@pytest.mark.parametrize("queued", [True, False])
def test_claude_background_outcome_comes_later(tmp_path, summary, ending, queued):
    text = f"<task-notification>\n<task-id>b7</task-id>\n<summary>Build {summary}</summary>\n</task-notification>"
    notice = {"type": "queue-operation", "content": text} if queued else {"type": "user", "message": {"content": text}}
    records = [use("a", "make"), result("a", "Command running in background with ID: b7. Output is in a file"), notice]
    assert [call.ending for call in calls_in(tmp_path, records)] == [ending]


def test_claude_mirrored_sub_agent_is_a_thread_of_its_own(tmp_path):
    mirrors = [
        {"type": "progress", "parentToolUseID": "task", "data": {"type": "agent_progress", "message": record}}
        for record in (use("a", "ship"), use("a", "ship"), result("a", "Exit code 1\nno", is_error=True))
    ]
    assert [(call.thread, call.ending) for call in calls_in(tmp_path, mirrors)] == [("task", Ending.NONZERO)]


@pytest.mark.parametrize(
    ("call", "output", "ending"),
    [
        (function("a", "exec_command", cmd="ship it"), exited(2, "no"), Ending.NONZERO),
        (function("a", "exec_command", cmd="ship it"), "Command: zsh -lc 'ship it'\n" + exited(0, "no"), Ending.ZERO),
        (function("a", "shell_command", command="ship it"), "Exit code: 1\nWall time: 1\nOutput:\nno", Ending.NONZERO),
        (
            function("a", "shell", command=["bash", "-lc", "ship it"]),
            json.dumps({"output": "no", "metadata": {"exit_code": 1}}),
            Ending.NONZERO,
        ),
        (function("a", "shell", command=["ship", "it"]), "no", Ending.NOT_LOGGED),
    ],
)
def test_codex_tools(tmp_path, call, output, ending):
    assert seen(calls_in(tmp_path, [call, answer("a", output)])) == [("ship it", ending, "no")]


@pytest.mark.parametrize(
    ("output", "ending"),
    [
        (exited(0, "Process exited with code 9"), Ending.ZERO),
        ("exec_command failed for `ship`: denied", Ending.REFUSED),
        ("failed to parse function arguments: missing field", Ending.REFUSED),
        ("aborted by user after 3s", Ending.NOT_LOGGED),
        ("command timed out after 10 milliseconds", Ending.NOT_LOGGED),
    ],
)
def test_codex_reads_codes_only_from_the_header(tmp_path, output, ending):
    calls = calls_in(tmp_path, [function("a", "exec_command", cmd="ship"), answer("a", output)])
    assert [call.ending for call in calls] == [ending]


def test_codex_polls_belong_to_the_first_call(tmp_path):
    records = [
        function("a", "exec_command", cmd="make"),
        answer("a", "Chunk ID: c\nProcess running with session ID 7\nOutput:\none "),
        function("b", "write_stdin", session_id=7),
        answer("b", exited(2, "two")),
    ]
    assert seen(calls_in(tmp_path, records)) == [("make", Ending.NONZERO, "one two")]


def test_codex_end_event_gives_the_code_and_is_no_second_call(tmp_path):
    records = [
        function("a", "exec_command", cmd="make"),
        answer("a", "Chunk ID: c\nProcess running with session ID 7\nOutput:\none"),
        event(type="exec_command_end", call_id="a", exit_code=2, aggregated_output="one two"),
    ]
    assert seen(calls_in(tmp_path, records)) == [("make", Ending.NONZERO, "one")]


def test_codex_bare_payloads_take_the_headers_time(tmp_path):
    header = {"id": "old", "timestamp": "2025-09-01T00:00:00Z", "instructions": None}
    records = [header, function("a", "shell", command=["ls"])["payload"], answer("a", exited(0))["payload"]]
    assert [(c.session, c.timestamp, c.ending) for c in calls_in(tmp_path, records)] == [
        ("old", "2025-09-01T00:00:00Z", Ending.ZERO)
    ]


def test_codex_script_without_a_printed_code_is_not_a_success(tmp_path):
    source = r"""await tools.exec_command({cmd:"ship \"a b\""}); await tools.exec_command({"cmd": 'ls\nwc'})"""
    calls = calls_in(tmp_path, [script("a", source), printed("a", "out"), script("b", "text(1)"), printed("b", "1")])
    assert seen(calls) == [('ship "a b"\nls\nwc', Ending.NOT_LOGGED, "out")]
    assert calls[0].is_script


def test_codex_script_is_continued_by_wait_and_by_polls(tmp_path):
    records = [
        script("a", 'text(await tools.exec_command({cmd:"make"}))'),
        printed("a", header="Script running with cell ID 4"),
        function("b", "wait", cell_id="4"),
        printed("b", json.dumps({"session_id": 9, "output": "one "})),
        script("c", "text(await tools.write_stdin({session_id:9}))"),
        printed("c", json.dumps({"exit_code": 2, "output": "two"})),
    ]
    assert seen(calls_in(tmp_path, records)) == [("make", Ending.NONZERO, "one two")]


@pytest.mark.parametrize("item_first", [True, False])
def test_codex_item_replaces_its_script(tmp_path, item_first):
    execution = {"type": "CommandExecution", "id": "e", "command": ["zsh", "-lc", "make"], "exit_code": 2}
    rest = [event(type="item_completed", item={**execution, "aggregated_output": "no"}), printed("a", "no")]
    calls = calls_in(tmp_path, [script("a", 'tools.exec_command({cmd:"make"})'), *(rest if item_first else rest[::-1])])
    assert [(call.id, call.is_script, call.ending) for call in calls] == [("e", False, Ending.NONZERO)]


def test_codex_item_of_a_plain_call_is_that_call(tmp_path):
    done = event(type="item_completed", item={"type": "CommandExecution", "id": "a", "exit_code": 2})
    records = [function("a", "exec_command", cmd="make"), done, answer("a", exited(2, "no"))]
    assert seen(calls_in(tmp_path, records)) == [("make", Ending.NONZERO, "no")]


def test_torn_lines_and_unknown_records_are_skipped_and_counted(tmp_path):
    odd = [{"type": "novel"}, [1], {"type": ["user"]}, {"type": "user", "message": 3}, {"type": "event_msg"}]
    path = write(tmp_path / "log.jsonl", [*odd, *session("s", ("ls", 0, ""))])
    path.write_bytes(b"\xff\x00\n\n" + path.read_bytes() + b'{"type":"assis')
    reading = ReadStats()
    assert [call.line for call in read_calls(path, reading)] == ["ls"]
    assert reading == ReadStats(records=2, torn_lines=2, unknown_records=5)


def test_compressed_logs_are_read_and_a_corrupt_one_is_counted(tmp_path):
    plain = write(tmp_path / "log", [function("a", "exec_command", cmd="ls"), answer("a", exited(0))])
    (tmp_path / "a.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    (tmp_path / "b.jsonl.zst").write_bytes(b"not zstd")
    reading = ReadStats()
    assert [call.line for log in named_logs([tmp_path]) for call in read_calls(log.path, reading)] == ["ls"]
    assert len(reading.unreadable) == 1


@pytest.mark.parametrize(("name", "message"), [("absent", "does not exist"), (".", "No session logs")])
def test_nothing_to_read_is_an_error(tmp_path, name, message):
    with pytest.raises(LqlError, match=message) as raised:
        named_logs([tmp_path / name])
    assert raised.value.fault is Fault.UNREADABLE_FILE
