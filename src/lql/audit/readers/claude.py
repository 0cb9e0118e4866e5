"""Claude Code's session logs."""

import re
from collections.abc import Mapping
from typing import Any

from lql.audit.readers.ledger import Ending, Ledger, ShellCall, text_blocks

_BOOKKEEPING = frozenset(
    {
        "agent-name",
        "ai-title",
        "attachment",
        "custom-title",
        "file-history-snapshot",
        "last-prompt",
        "permission-mode",
        "pr-link",
        "progress",
        "queue-operation",
        "summary",
        "system",
    }
)
_FIRST_VERSION_WITH_CODES = (2, 0, 64)

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_REFUSED = re.compile(r"(?:Error: )?(?:The user doesn't want to|Permission (?:to use|for this)|<tool_use_error>)")
_CUT_SHORT = re.compile(r"(?:Error: )?(?:\[Request interrupted by user|Command timed out after)")
_BACKGROUND = re.compile(r"Command [^\n]{0,120}background[^\n]{0,20}?ID: ([\w-]+)")
_TASK_ID = re.compile(r"<task-id>([\w-]+)</task-id>")
_TASK_CODE = re.compile(r"(?:completed \(|failed with )exit code (-?\d{1,10})\)?\s*(?:</summary>|$)", re.MULTILINE)


class ClaudeReader:
    def __init__(self, ledger: Ledger, session: str) -> None:
        self._ledger = ledger
        self._session = session
        self._background: dict[str, ShellCall] = {}

    def read(self, record: Mapping[str, Any]) -> bool:
        """Take in one record; false if it is none of Claude Code's."""
        kind = record.get("type")
        if kind in ("assistant", "user"):
            return self._read_message(record, record)
        if kind == "progress":
            match record.get("data"):
                case {"type": "agent_progress", "message": dict(mirrored)}:
                    self._read_message(mirrored, record)
        elif kind == "queue-operation":
            self._read_notifications(record.get("content"))
        return kind in _BOOKKEEPING

    def _read_message(self, message: Mapping[str, Any], record: Mapping[str, Any]) -> bool:
        """`message` is the record itself, or the sub-agent's record that it mirrors."""
        body = message.get("message")
        if not isinstance(body, dict):
            return False
        content = body.get("content")
        if self._background and message.get("type") == "user":
            self._read_notifications(content)
        for block in content if isinstance(content, list) else ():
            if not isinstance(block, dict) or block.get("type") not in ("tool_use", "tool_result"):
                continue
            match block:
                case {"type": "tool_use", "name": "Bash", "id": str(call_id), "input": {"command": str(line)}}:
                    session = str(record.get("sessionId") or self._session)
                    timestamp = str(message.get("timestamp") or record.get("timestamp"))
                    thread = str(record.get("parentToolUseID") or record.get("agentId") or "")
                    self._ledger.open(ShellCall(call_id, line, session, timestamp, thread))
                case {"type": "tool_result", "tool_use_id": str(call_id)} if call := self._ledger.get(call_id):
                    self._read_result(call, block, str(record.get("version")))
        return True

    def _read_result(self, call: ShellCall, result: Mapping[str, Any], version: str) -> None:
        call.output = text = "\n".join(text_blocks(result.get("content")))
        if task := _BACKGROUND.match(text):
            self._background[task[1]] = call
        elif _CUT_SHORT.match(text):
            self._ledger.close(call, Ending.NOT_LOGGED)
        elif not result.get("is_error"):
            self._ledger.close(call, Ending.ZERO)
        elif code := _EXIT_CODE.match(text):
            call.output = text[code.end() :]
            self._ledger.close(call, Ending.of(int(code[1])))
        elif _REFUSED.match(text) or _logs_exit_codes(version):
            self._ledger.close(call, Ending.REFUSED)
        else:
            self._ledger.close(call, Ending.NONZERO)

    def _read_notifications(self, content: object) -> None:
        for notification in "\n".join(text_blocks(content)).split("<task-notification>")[1:]:
            task, code = _TASK_ID.search(notification), _TASK_CODE.search(notification)
            if task and code and (call := self._background.pop(task[1], None)):
                self._ledger.close(call, Ending.of(int(code[1])))


def _logs_exit_codes(version: str) -> bool:
    """In these versions an error without a code came from a hook or a rule, not from the command."""
    return tuple(map(int, re.findall(r"\d{1,6}", version))) >= _FIRST_VERSION_WITH_CODES
