"""Read pi's session logs."""

import re

from lql.audit.logs.calls import Ending, OpenCalls, Record, ShellCall, objects_in, text_blocks
from lql.audit.shell.programs import word_set

_BOOKKEEPING = word_set("branch_summary compaction custom label model_change session_info thinking_level_change")
_EXIT_CODE = re.compile(r"\n*Command exited with code (-?\d{1,10})\s*")


class PiReader:
    def __init__(self, calls: OpenCalls) -> None:
        self._calls = calls
        self._session = ""
        self._unanswered: dict[str, ShellCall] = {}

    def read(self, record: Record) -> bool:
        """Take in one record. Return false if it is not one of pi's."""
        kind = record.get("type")
        if kind == "session" and "id" in record:
            self._session = str(record["id"])
        elif not self._session:  # only the header tells pi's messages from those of other agents
            return False
        elif kind == "message" and isinstance(message := record.get("message"), dict):
            self._read_message(message, str(record.get("timestamp")))
        elif kind == "custom_message":
            self._calls.add_message(record.get("content"))
        else:
            return kind in _BOOKKEEPING
        return True

    def _read_message(self, message: Record, timestamp: str) -> None:
        match message:
            case {"role": "user", "content": content}:
                self._calls.add_message(content)
            case {"role": "assistant", "content": content}:
                for block in objects_in(content):
                    self._read_block(block, timestamp)
            case {"role": "toolResult", "toolCallId": str(call_id), "content": content}:
                self._calls.add_file(self._calls.files_being_read.pop(call_id, None), content)
                if call := self._unanswered.pop(call_id, None):
                    self._read_result(call, "\n".join(text_blocks(content)), bool(message.get("isError")))

    def _read_block(self, block: Record, timestamp: str) -> None:
        match block:
            case {"type": "toolCall", "id": str(call_id), "name": "bash", "arguments": {"command": str(line)}}:
                call = ShellCall(call_id, line, self._session, timestamp, id_scope=timestamp)
                if self._calls.open(call):
                    self._unanswered[call_id] = call
            case {"type": "toolCall", "id": str(call_id), "name": "read", "arguments": {"path": str(path)}}:
                self._calls.files_being_read[call_id] = path

    def _read_result(self, call: ShellCall, text: str, is_error: bool) -> None:
        output, _, last_line = text.rstrip().rpartition("\n")
        if is_error and (code := _EXIT_CODE.fullmatch(last_line)):
            text, ending = output.rstrip("\n"), Ending.of(int(code[1]))
        else:  # an error without a code is a timeout, an abort or an extension's doing
            ending = Ending.NOT_LOGGED if is_error else Ending.ZERO
        call.output = "" if text == "(no output)" else text
        self._calls.close(call, ending)
