"""Read Codex's rollout logs."""

from collections import deque
from pathlib import PurePosixPath

from lql.audit.logs import codex_results as results
from lql.audit.logs.calls import Ending, OpenCalls, Record, ShellCall, text_blocks
from lql.audit.logs.instructions import PROMPT, SYSTEM_PROMPT
from lql.audit.shell.programs import word_set

_BOOKKEEPING = frozenset({"compacted", "turn_context", "world_state"})
_BARE_PAYLOADS = word_set(
    "custom_tool_call custom_tool_call_output function_call function_call_output local_shell_call message reasoning "
    "web_search_call"
)
_SHELL_TOOLS = frozenset({"container.exec", "exec_command", "shell", "shell_command"})
_POLL_TOOLS = {"write_stdin": "session", "wait": "cell"}
_RECENT_SCRIPTS = 16


class CodexReader:
    def __init__(self, calls: OpenCalls, session: str) -> None:
        self._calls = calls
        self._session = session
        self._has_header = False
        self._timestamp = ""
        self._running: dict[str, ShellCall] = {}
        self._polls: dict[str, ShellCall] = {}
        self._script_sizes: dict[str, int] = {}
        self._scripts: deque[ShellCall] = deque(maxlen=_RECENT_SCRIPTS)

    def read(self, record: Record) -> bool:
        """Take in one record. Return false if it is not one of Codex's."""
        self._timestamp = record.get("timestamp") or self._timestamp
        kind, payload = record.get("type"), record.get("payload")
        if kind == "response_item" and isinstance(payload, dict):
            self._read_item(payload)
        elif kind == "event_msg" and isinstance(payload, dict):
            self._read_event(payload)
        elif kind == "session_meta" and isinstance(payload, dict):
            self._read_header(payload)
        elif kind in _BARE_PAYLOADS:
            self._read_item(record)
        elif kind is None and "instructions" in record:
            self._read_header(record)
        else:
            return kind in _BOOKKEEPING or "record_type" in record
        return True

    def _read_header(self, header: Record) -> None:
        if not self._has_header:  # a fork goes on to replay its parent's header
            self._session, self._has_header = str(header.get("id") or self._session), True
            self._calls.add_message(header.get("instructions"), "AGENTS.md")

    def _read_item(self, item: Record) -> None:
        call_id, name = item.get("call_id"), item.get("name")
        if not isinstance(call_id, str):
            if (role := item.get("role")) in ("user", "developer"):
                self._calls.add_message(item.get("content"), PROMPT if role == "user" else SYSTEM_PROMPT)
            return
        if "output" in item:
            self._read_output(call_id, text_blocks(item["output"]))
        elif isinstance(name, str) and isinstance(arguments := item.get("arguments"), str):
            self._read_function_call(call_id, name, arguments)
        elif name == "exec" and isinstance(script := item.get("input"), str):
            self._read_script(call_id, script)
        elif isinstance(action := item.get("action"), dict) and "command" in action:
            self._open(call_id, results.shell_line(action["command"]))

    def _read_function_call(self, call_id: str, name: str, arguments: str) -> None:
        if name not in _SHELL_TOOLS and name not in _POLL_TOOLS:
            return
        parsed = results.parse_json(arguments)
        fields = parsed if isinstance(parsed, dict) else {}
        if kind := _POLL_TOOLS.get(name):
            self._poll(call_id, kind + str(fields.get(f"{kind}_id")))
        else:
            call = self._open(call_id, results.shell_line(fields.get("cmd") or fields.get("command")))
            call.folder = str(PurePosixPath(call.folder, str(fields.get("workdir") or "")))

    def _read_script(self, call_id: str, script: str) -> None:
        if (lines := results.script_lines(script)) is not None:
            self._scripts.append(self._open(call_id, "\n".join(lines), is_script=True))
            self._script_sizes[call_id] = max(len(lines), 1)
        elif polled := results.POLLED_SESSION.search(script):
            self._poll(call_id, f"session{polled[1]}")

    def _read_output(self, call_id: str, blocks: list[str]) -> None:
        polled = self._polls.pop(call_id, None)
        call = polled or self._calls.get(call_id)
        if call is None or call.answered:
            return
        text = "\n".join(blocks)
        if call.is_script or text.startswith("Script "):
            result = results.parse_script_result(blocks, self._script_sizes.get(call.id, 1))
        else:
            result = results.parse_result(text)
        call.output += result.output
        if result.handle:
            self._running[result.handle] = call
        elif call.ending is not Ending.PENDING:  # an end event has already given the code
            self._close(call, call.ending)
        elif not (polled and text.startswith(("write_stdin failed", "aborted by user"))):  # that ends only the poll
            self._close(call, result.ending)

    def _read_event(self, event: Record) -> None:
        match event:
            case {"type": "exec_command_end", "call_id": str(call_id), "exit_code": int(code)}:
                if call := self._calls.get(call_id):
                    call.ending = Ending.of(code)
            case {"type": "item_completed", "item": {"type": "CommandExecution", "id": str(call_id)} as item}:
                self._read_execution(call_id, item)

    def _read_execution(self, call_id: str, item: Record) -> None:
        code = item.get("exit_code")
        without_code = Ending.REFUSED if item.get("status") == "declined" else Ending.NOT_LOGGED
        ending = Ending.of(code) if isinstance(code, int) else without_code
        if call_id in self._calls:
            if known := self._calls.get(call_id):
                known.ending = ending
            return
        call = self._open(call_id, results.shell_line(item.get("command")))
        call.output = "".join(text_blocks(item.get("aggregated_output")))
        self._close(call, ending)
        # The item says more than the script that ran it, and replaces it.
        spelt_out = [script for script in self._scripts if call.line in script.line]
        for script in (spelt_out or [script for script in self._scripts if not script.answered])[-1:]:
            self._calls.discard(script)

    def _open(self, call_id: str, line: str, *, is_script: bool = False) -> ShellCall:
        call = ShellCall(call_id, line, self._session, str(self._timestamp), is_script=is_script)
        self._calls.open(call)
        return call

    def _poll(self, call_id: str, handle: str) -> None:
        if call := self._running.get(handle):
            self._polls[call_id] = call

    def _close(self, call: ShellCall, ending: Ending) -> None:
        self._calls.close(call, ending)
        self._script_sizes.pop(call.id, None)
        self._running = {handle: other for handle, other in self._running.items() if other is not call}
