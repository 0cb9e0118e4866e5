"""Parse the texts in which Codex wraps a command and its result."""

import json
import re
import shlex
from typing import NamedTuple

from lql.audit.logs.calls import Ending

_HEADER = re.compile(r"Command: |Chunk ID: |Exit code: |Wall time|Process (?:exited|running)|Script ")
_BODY = re.compile(r"^Output:\n?", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^(?:Process|Script) running with (session|cell) ID (\S+)", re.MULTILINE)
_REFUSED = re.compile(r"\w+ failed for|failed to parse function arguments|(?:exec )?command rejected")

_RUNS_COMMANDS = re.compile(r"\btools\.(?:exec_command|shell_command)\(")
_COMMAND_LITERAL = re.compile(r"""\b(?:cmd|command)["']?\s*[:=]\s*(["'`])((?:\\.|(?!\1)[^\\])*+)\1""", re.DOTALL)
POLLED_SESSION = re.compile(r"""\btools\.write_stdin\(\s*\{[^}]*?session_id["']?\s*:\s*(\d+)""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Result(NamedTuple):
    output: str
    ending: Ending
    handle: str | None = None  # what later polls will quote, while the command still runs


def parse_result(text: str) -> Result:
    if _HEADER.match(text):
        body = _BODY.search(text)
        header, output = (text[: body.start()], text[body.end() :]) if body else (text, "")
        if codes := _EXIT_CODE.findall(header):
            return Result(output, Ending.of(int(codes[-1])))
        if running := _RUNNING.search(header):
            return Result(output, Ending.PENDING, running[1] + running[2])
        return Result(output, Ending.NOT_LOGGED)
    return _json_result(text) or Result(text, Ending.REFUSED if _REFUSED.match(text) else Ending.NOT_LOGGED)


def parse_script_result(blocks: list[str], commands: int) -> Result:
    """Parse a script's output. It "completes" even if its commands fail, so only printed exit codes are known."""
    script = parse_result(blocks[0] if blocks else "")
    printed = [_json_result(text) or Result(text, Ending.NOT_LOGGED) for text in (script.output, *blocks[1:]) if text]
    output = "\n".join(result.output for result in printed)
    if running := next((result for result in (script, *printed) if result.handle), None):
        return Result(output, Ending.PENDING, running.handle)
    endings = [result.ending for result in printed if result.ending is not Ending.NOT_LOGGED]
    covers_all = len(endings) == commands and (commands == 1 or set(endings) == {Ending.ZERO})
    return Result(output, endings[0] if covers_all else Ending.NOT_LOGGED)


def _json_result(text: str) -> Result | None:
    if not (text.startswith("{") and '"output"' in text):
        return None
    match parse_json(text):
        case {"output": str(output), "metadata": {"exit_code": int(code)}}:
            return Result(output, Ending.of(code))
        case {"output": str(output), "exit_code": int(code)}:
            return Result(output, Ending.of(code))
        case {"output": str(output), "session_id": int(session)}:
            return Result(output, Ending.PENDING, f"session{session}")
    return None


def parse_json(text: str) -> object:
    """JSON that a model or a script wrote into a string; None if it is not JSON after all."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def shell_line(command: object) -> str:
    match command:
        case str(line) | [str(), "-c" | "-lc", str(line)]:
            return line
        case [*argv]:
            return shlex.join(map(str, argv))
    return ""


def script_lines(script: str) -> list[str] | None:
    """The command lines that a script spells out, or None if it runs no command."""
    if not _RUNS_COMMANDS.search(script):
        return None
    return [_ESCAPE.sub(_unescape, literal) for _, literal in _COMMAND_LITERAL.findall(script)]


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(body[1:], 16)) if len(body := escape[1]) > 1 else _ESCAPES.get(body, body)
