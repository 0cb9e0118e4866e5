"""opencode, Copilot CLI, pi and Gemini CLI. In three of them, success means only that the tool ran."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.audit.made_up import STAMP, write

LINE, REFUSAL = "ship list --owner ann", "unknown flag: --owner"


def opencode_part(call_id, line, output, code):
    state = {"status": "completed", "input": {"command": line}, "output": output, "metadata": {"exit": code}}
    return {"type": "tool", "tool": "bash", "callID": call_id, "state": state | {"time": {"start": 1772618400000}}}


OPENCODE_PARTS = [opencode_part("c1", LINE, REFUSAL, 2), opencode_part("c2", "ship list", "a", 0)]


def open_database(home):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        """PRAGMA journal_mode = WAL;
        CREATE TABLE session (id, parent_id); INSERT INTO session VALUES ('ses_1', NULL);
        CREATE TABLE message (id, data); CREATE TABLE part (id, message_id, session_id, time_created, data);"""
    )
    rows = [(number, number, json.dumps(part)) for number, part in enumerate(OPENCODE_PARTS)]
    database.executemany("INSERT INTO part VALUES (?, 'msg_1', 'ses_1', ?, ?)", rows)
    return database


def opencode_database(home):
    open_database(home).close()


def opencode_folders(home):
    storage = home / ".local/share/opencode/storage"
    write(storage / "session/project/ses_1.json", [{"id": "ses_1"}])
    write(storage / "message/ses_1/msg_1.json", [{"role": "assistant"}])
    for number, part in enumerate(OPENCODE_PARTS):
        write(storage / f"part/msg_1/prt_{number}.json", [part])


def copilot(home):
    def event(name, **data):
        return {"type": name, "data": data, "id": name, "timestamp": STAMP}

    def start(call_id, line):
        return event("tool.execution_start", toolCallId=call_id, toolName="bash", arguments={"command": line})

    def complete(call_id, content):
        return event("tool.execution_complete", toolCallId=call_id, success=True, result={"content": content})

    events = [
        event("session.start", sessionId="s", copilotVersion="1.0.64"),
        start("t1", LINE),
        start("t2", "ship list"),
        complete("t2", "a\n<exited with exit code 0>"),
        complete("t1", f"{REFUSAL}\n<shellId: 3 completed with exit code 2>"),
    ]
    write(home / ".copilot/session-state/s/events.jsonl", events)


def pi(home):
    def exchange(call_id, line, text, is_error):
        call = {"type": "toolCall", "id": call_id, "name": "bash", "arguments": {"command": line}}
        result = {"role": "toolResult", "toolCallId": call_id, "isError": is_error}
        messages = ({"role": "assistant", "content": [call]}, result | {"content": [{"type": "text", "text": text}]})
        return [{"type": "message", "timestamp": STAMP, "message": message} for message in messages]

    refused = exchange("t|1", LINE, f"{REFUSAL}\n\nCommand exited with code 2", True)
    records = [
        {"type": "session", "version": 3, "id": "s", "cwd": "/app"},
        *refused,
        *exchange("t2", "ship list", "a", False),
    ]
    write(home / ".pi/agent/sessions/--app--/s.jsonl", records)


def gemini_message(call_id, line, output):
    call = {"id": call_id, "name": "run_shell_command", "args": {"command": line}, "status": "success"}
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": call_id, "type": "gemini", "timestamp": STAMP, "toolCalls": [call | {"result": result}]}


GEMINI_HEADER = {"sessionId": "s", "projectHash": "p"}
GEMINI_MESSAGES = [
    gemini_message("t1", LINE, f"Output: {REFUSAL}\nExit Code: 2\nProcess Group PGID: 9"),
    gemini_message("t2", "ship list", "Output: a\nExit Code: 5 is only printed\nb\nProcess Group PGID: 9"),
]


def gemini_lines(home):
    write(home / ".gemini/tmp/p/chats/session-1.jsonl", [GEMINI_HEADER, GEMINI_MESSAGES[0], *GEMINI_MESSAGES])


def gemini_document_and_its_conversion(home):
    gemini_lines(home)
    document = json.dumps(GEMINI_HEADER | {"messages": GEMINI_MESSAGES}, indent=2)
    (home / ".gemini/tmp/p/chats/session-1.json").write_text(document)


def outcomes(lql):
    return sorted((row["command"], row["outcome"], row["word"]) for row in lql.json("audit --calls").data)


EXPECTED = [("ship list", "ok", None), (LINE, "failed", "--owner")]


@pytest.mark.parametrize(
    "keep_logs", [opencode_database, opencode_folders, copilot, pi, gemini_lines, gemini_document_and_its_conversion]
)
def test_an_agents_calls_are_found_once_in_its_usual_folder(lql, keep_logs):
    keep_logs(lql.home)
    assert outcomes(lql) == EXPECTED


def test_a_database_is_left_as_it_was(lql):
    opencode_database(lql.home)
    folder = lql.home / ".local/share/opencode"
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert outcomes(lql) == EXPECTED
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_database_in_use_is_read_with_its_latest_sessions(lql):
    with closing(open_database(lql.home)):
        assert outcomes(lql) == EXPECTED
