"""Read Gemini CLI's chats, which are one JSON document or, in later versions, a message a line."""

import re

from lql.audit.logs.calls import Ending, OpenCalls, Record, ShellCall, objects_in
from lql.audit.logs.instructions import skill_source

_MESSAGE_TYPES = frozenset({"user", "gemini", "info", "error", "warning"})
# The fields after the output, last first. The output itself may have lines that look the same.
_CLOSING_FIELDS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code", "Error")
_OUTPUT_LABEL = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
_WRAPPER = re.compile(r"\A<untrusted_context>\s*|\n?</untrusted_context>\s*\Z")
_SHORTENED = ("Output too large", "<tool_output_masked>")
_NUMBER = re.compile(r"-?\d{1,10}")


class GeminiReader:
    def __init__(self, calls: OpenCalls, session: str) -> None:
        self._calls = calls
        self._session = session

    def read(self, record: Record) -> bool:
        """Take in one record. Return false if it is not one of Gemini CLI's."""
        if "sessionId" in record and "projectHash" in record:
            self._session, messages = str(record["sessionId"]), objects_in(record.get("messages"))
        elif isinstance(update := record.get("$set"), dict):
            messages = objects_in(update.get("messages"))
        elif record.get("type") in _MESSAGE_TYPES and "id" in record:
            messages = [record]
        else:
            return "$rewindTo" in record  # the calls that a rewind drops did run
        for message in messages:
            if message.get("type") == "user":
                self._calls.add_message(message.get("content"))
            for tool_call in objects_in(message.get("toolCalls")):
                self._read_tool_call(tool_call, message)
        return True

    def _read_tool_call(self, tool_call: Record, message: Record) -> None:
        response = _response(tool_call)
        match tool_call:
            case {"name": "run_shell_command", "id": str(call_id), "args": {"command": str(line)}}:
                timestamp = str(tool_call.get("timestamp") or message.get("timestamp"))
                call = ShellCall(call_id, line, self._session, timestamp, id_scope=str(message.get("id")))
                self._calls.open(call)
                # A message is logged again on each change, so this may be a later copy of an open call.
                if (known := self._calls.get(call.key)) and (response or tool_call.get("status") == "cancelled"):
                    self._read_result(known, response)
            case {"name": "read_file", "args": dict(args)}:
                self._calls.add_file(args.get("file_path") or args.get("absolute_path"), response.get("output"))
            case {"name": "activate_skill", "args": {"name": str(name)}}:
                self._calls.add_message(response.get("output"), skill_source(name))

    def _read_result(self, call: ShellCall, response: Record) -> None:
        text = response.get("output")
        if not isinstance(text, str):
            self._calls.close(call, Ending.REFUSED)
        elif not (call.answered and "<tool_output_masked>" in text):  # masked later: the agent saw the first copy
            call.output, ending = _parse_output(text)
            self._calls.close(call, ending)


def _response(tool_call: Record) -> Record:
    match tool_call.get("result"):
        case [{"functionResponse": {"response": dict(response)}}, *_]:
            return response
    return {}


def _parse_output(text: str) -> tuple[str, Ending]:
    """Split `Output: …`, `Exit Code: 2` and the other fields into what the command printed and how it ended."""
    text = _WRAPPER.sub("", text) if text.startswith("<untrusted") else text
    label = _OUTPUT_LABEL.match(text)
    if not (label or text.startswith(_SHORTENED)):
        return text, Ending.NOT_LOGGED  # cancelled, timed out or moved to the background
    output, fields = text[label.end() if label else 0 :].rstrip("\n"), {}
    for name in _CLOSING_FIELDS:
        rest, newline, last_line = output.rpartition("\n")
        # Later versions leave out an empty Error field, so such a line is more likely the command's own.
        is_field = name != "Error" or text.startswith("Command: ")
        if newline and is_field and last_line.startswith(f"{name}: "):
            output, fields[name] = rest, last_line.removeprefix(f"{name}: ")
    output = "" if output == "(empty)" else output
    if _NUMBER.fullmatch(code := fields.get("Exit Code", "")):
        return output, Ending.of(int(code))
    is_complete = bool(label or fields) and not code and "Signal" not in fields
    return output, Ending.ZERO if is_complete else Ending.NOT_LOGGED
