"""Read Claude Code's session logs."""

import re

from lql.audit.logs.calls import Ending, OpenCalls, Record, ShellCall, objects_in, text_blocks
from lql.audit.logs.instructions import PROMPT, skill_source
from lql.audit.shell.programs import word_set

_BOOKKEEPING = word_set(
    "agent-name ai-title attachment custom-title file-history-snapshot last-prompt permission-mode pr-link progress "
    "queue-operation summary system"
)
_FIRST_VERSION_WITH_CODES = (2, 0, 64)

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_REFUSED = re.compile(r"(?:Error: )?(?:The user doesn't want to|Permission (?:to use|for this)|<tool_use_error>)")
_CUT_SHORT = re.compile(r"(?:Error: )?(?:\[Request interrupted by user|Command timed out after)")
_BACKGROUND = re.compile(r"Command [^\n]{0,120}background[^\n]{0,20}?ID: ([\w-]+)")
_SLASH_COMMAND = re.compile(r"<command-name>/?([^<\n]+)</command-name>")
_TASK_ID = re.compile(r"<task-id>([\w-]+)</task-id>")
_TASK_CODE = re.compile(r"(?:completed \(|failed with )exit code (-?\d{1,10})\)?\s*(?:</summary>|$)", re.MULTILINE)


class ClaudeReader:
    def __init__(self, calls: OpenCalls, session: str) -> None:
        self._calls = calls
        self._session = session
        self._background: dict[str, ShellCall] = {}
        self._invoked = PROMPT  # the skill or slash command whose text comes next

    def read(self, record: Record) -> bool:
        """Take in one record. Return false if it is not one of Claude Code's."""
        kind = record.get("type")
        if kind in ("assistant", "user"):
            return self._read_message(record, record)
        if kind == "progress":
            match record.get("data"):
                case {"type": "agent_progress", "message": dict(mirrored)}:
                    self._read_message(mirrored, record)
        elif kind == "queue-operation":
            self._read_notifications(record.get("content"))
        elif kind == "attachment":
            self._read_attachment(record.get("attachment"))
        return kind in _BOOKKEEPING

    def _read_message(self, message: Record, record: Record) -> bool:
        """`message` is the record itself, or the sub-agent's record that it mirrors."""
        body = message.get("message")
        if not isinstance(body, dict):
            return False
        content = body.get("content")
        if message.get("type") == "user":
            self._read_user_text(content, message)
        for block in objects_in(content):
            match block:
                case {"type": "tool_use", "name": "Bash", "id": str(call_id), "input": {"command": str(line)}}:
                    session = str(record.get("sessionId") or self._session)
                    timestamp = str(message.get("timestamp") or record.get("timestamp"))
                    thread = str(record.get("parentToolUseID") or record.get("agentId") or "")
                    self._calls.open(ShellCall(call_id, line, session, timestamp, thread))
                case {"type": "tool_result", "tool_use_id": str(call_id)} if call := self._calls.get(call_id):
                    self._read_result(call, block, str(record.get("version")))
                case {"type": "tool_result", "tool_use_id": str(call_id)}:
                    self._calls.add_file(self._calls.files_being_read.pop(call_id, None), block.get("content"))
                case {"name": "Read", "id": str(call_id), "input": {"file_path": str(path)}}:
                    self._calls.files_being_read[call_id] = path
                case {"name": "Skill", "input": {"skill": str(name)}}:
                    self._invoked = skill_source(name)
        return True

    def _read_user_text(self, content: object, message: Record) -> None:
        texts = text_blocks(content)
        if not texts or message.get("isCompactSummary"):  # a summary is the agent's own words
            return
        self._read_notifications(content)
        self._calls.add_message(content, self._invoked if message.get("isMeta") else PROMPT)
        command = _SLASH_COMMAND.search(texts[0])
        self._invoked = f"the command /{command[1]}" if command else PROMPT

    def _read_attachment(self, attachment: object) -> None:
        match attachment:
            case {"type": "nested_memory", "path": path, "content": {"content": text}}:
                self._calls.add_file(path, text)
            case {"type": "file", "filename": path, "content": {"file": {"content": text}}}:
                self._calls.add_file(path, text)
            case {"type": "invoked_skills", "skills": skills}:
                for skill in objects_in(skills):
                    self._calls.add_message(skill.get("content"), skill_source(str(skill.get("name"))))
            case {"type": "hook_additional_context", "content": list(texts), "hookName": str(name)}:
                self._calls.add_message("\n".join(map(str, texts)), f"the hook {name}")

    def _read_result(self, call: ShellCall, result: Record, version: str) -> None:
        call.output = text = "\n".join(text_blocks(result.get("content")))
        if task := _BACKGROUND.match(text):
            self._background[task[1]] = call
        elif _CUT_SHORT.match(text):
            self._calls.close(call, Ending.NOT_LOGGED)
        elif not result.get("is_error"):
            self._calls.close(call, Ending.ZERO)
        elif code := _EXIT_CODE.match(text):
            call.output = text[code.end() :]
            self._calls.close(call, Ending.of(int(code[1])))
        else:  # where a version logs exit codes, an error without one came from a hook or a rule
            logs_codes = tuple(map(int, re.findall(r"\d{1,6}", version))) >= _FIRST_VERSION_WITH_CODES
            self._calls.close(call, Ending.REFUSED if logs_codes or _REFUSED.match(text) else Ending.NONZERO)

    def _read_notifications(self, content: object) -> None:
        for notification in "\n".join(text_blocks(content)).split("<task-notification>")[1:]:
            task, code = _TASK_ID.search(notification), _TASK_CODE.search(notification)
            if task and code and (call := self._background.pop(task[1], None)):
                self._calls.close(call, Ending.of(int(code[1])))
