"""Read Copilot CLI's event logs."""

import re

from lql.audit.logs.calls import Ending, OpenCalls, Record, ShellCall, text_blocks
from lql.audit.logs.instructions import SYSTEM_PROMPT, skill_source

_EXIT_CODE = re.compile(r"<(?:exited|shellId: \S+ completed) with exit code (-?\d{1,10})>")
_STILL_RUNNING = re.compile(r"<command (?:with|started in [\w ]*background with) (?:shell|session)Id: ([^\s>]+)")
_POWERSHELL_SYNTAX = re.compile(r"[$`{(@]")


class CopilotReader:
    def __init__(self, calls: OpenCalls, session: str) -> None:
        self._calls = calls
        self._session = session
        self._unanswered: dict[str, ShellCall] = {}  # by the id of the call, or of a poll for it
        self._running: dict[str, ShellCall] = {}  # by shell id

    def read(self, record: Record) -> bool:
        """Take in one record. Return false if it is not one of Copilot CLI's."""
        kind, data = record.get("type", ""), record.get("data")
        if not (isinstance(data, dict) and ("." in kind or kind == "abort")):
            return False
        match kind, data:
            case "tool.execution_start", {"toolCallId": str(call_id)}:
                self._read_start(call_id, data, str(record.get("timestamp")))
            case "tool.execution_complete", {"toolCallId": str(call_id)}:
                self._read_result(call_id, data.get("result"))
            case "system.notification", {"kind": {"shellId": shell, "exitCode": int(code)}}:
                if call := self._running.pop(str(shell), None):
                    self._calls.close(call, Ending.of(code))
            case "session.start", {"sessionId": str(session)}:
                self._session = session
            case "user.message", {"content": content}:
                self._calls.add_message(content)
            case "system.message", {"content": content}:
                self._calls.add_message(content, SYSTEM_PROMPT)
            case "skill.invoked", {"name": str(name), "content": content}:
                self._calls.add_message(content, skill_source(name))
        return True

    def _read_start(self, call_id: str, data: Record, timestamp: str) -> None:
        match data.get("toolName"), data.get("arguments"):
            case ("bash" | "powershell") as shell, {"command": str(line)}:
                # A PowerShell line is counted, but analysed only if Bash would read it the same way.
                if shell == "powershell":
                    line = "" if _POWERSHELL_SYNTAX.search(line) else line.replace("\\", "/")
                thread = str(data.get("parentToolCallId") or "")
                call = ShellCall(call_id, line, self._session, timestamp, thread, id_scope=timestamp)
                if self._calls.open(call):
                    self._unanswered[call_id] = call
            case "read_bash" | "write_bash" | "read_powershell" | "write_powershell", {"shellId": shell_id}:
                if running := self._running.get(str(shell_id)):
                    self._unanswered[call_id] = running
            case "view", {"path": str(path)}:
                self._calls.files_being_read[call_id] = path

    def _read_result(self, call_id: str, result: object) -> None:
        content = result.get("content") if isinstance(result, dict) else None
        self._calls.add_file(self._calls.files_being_read.pop(call_id, None), content)
        call = self._unanswered.pop(call_id, None)
        if call is None or call.answered:
            return
        text = "\n".join(text_blocks(content))
        output, _, last_line = text.rstrip().rpartition("\n")
        if code := _EXIT_CODE.match(last_line):
            call.output += output
            self._calls.close(call, Ending.of(int(code[1])))
        elif running := _STILL_RUNNING.match(last_line):
            call.output += output
            self._running[running[1]] = call
        elif call_id == call.id:  # a poll that fails says nothing about the command
            call.output = text
            self._calls.close(call, Ending.REFUSED if content is None else Ending.NOT_LOGGED)
