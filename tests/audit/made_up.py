"""Builders of small made-up logs, and shortcuts from them to findings."""

import json
from datetime import datetime
from pathlib import Path

from lql.audit.diagnosis.invocations import Invocation, find_invocations
from lql.audit.findings.evidence import group_by_cause
from lql.audit.findings.tally import Tally
from lql.audit.logs.calls import Ending, ShellCall
from lql.audit.logs.files import ReadStats, read_calls
from lql.audit.logs.find import named_logs
from lql.audit.report.build import Report
from lql.audit.scan import Scan
from lql.model.dates import Period

STAMP = "2026-03-04T10:00:00.000Z"


def write(path: Path, records: list) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def use(call_id: str, line: str, **fields) -> dict:
    block = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": line}}
    return {"type": "assistant", "sessionId": "s1", "timestamp": STAMP, "message": {"content": [block]}, **fields}


def result(call_id: str, content, *, is_error: bool = False, **fields) -> dict:
    block = {"type": "tool_result", "tool_use_id": call_id, "is_error": is_error, "content": content}
    return {"type": "user", "version": "2.1.50", "message": {"content": [block]}, **fields}


def session(name: str, *calls: tuple[str, int, str], timestamp: str = STAMP) -> list[dict]:
    """A Claude Code session of (line, exit code, output), with the ids `name-0`, `name-1` and so on."""
    records = []
    for number, (line, code, output) in enumerate(calls):
        content = f"Exit code {code}\n{output}" if code else output
        records.append(use(f"{name}-{number}", line, sessionId=name, timestamp=timestamp))
        records.append(result(f"{name}-{number}", content, is_error=bool(code)))
    return records


def item(timestamp: str = STAMP, **payload) -> dict:
    return {"timestamp": timestamp, "type": "response_item", "payload": payload}


def function(call_id: str, name: str, timestamp: str = STAMP, **arguments) -> dict:
    return item(timestamp, type="function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def answer(call_id: str, output) -> dict:
    return item(type="function_call_output", call_id=call_id, output=output)


def exited(code: int, output: str = "") -> str:
    return f"Chunk ID: c\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"


def calls_in(folder: Path, records: list) -> list[ShellCall]:
    return list(read_calls(write(folder / "log.jsonl", records), ReadStats()))


def invoke(line: str, code: int | Ending, output: str = "") -> list[Invocation]:
    ending = code if isinstance(code, Ending) else Ending.of(code)
    return find_invocations(ShellCall("id", line, "session", STAMP, output=output, ending=ending))


def scan(folder: Path, tool: str | None = None, since: datetime | None = None) -> Scan:
    return Scan(named_logs([folder]), tool, Period(since, None), lambda done, total: None)


def report_on(folder: Path, tool: str | None = None, since: datetime | None = None, accepts=None) -> Report:
    found = scan(folder, tool, since)
    tally = Tally(found)
    return Report(found, tally, group_by_cause(tally), accepts, ())
