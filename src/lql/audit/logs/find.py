"""Find the log files: in the places that the user named, or where each agent keeps them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISFIFO, S_ISREG
from typing import NamedTuple

from lql.audit.logs.opencode import is_stored_session
from lql.errors import Fault, LqlError

AGENTS = "Claude Code, Codex, opencode, Copilot CLI, pi or Gemini CLI"
WHERE_LOGS_ARE = "Name an agent's session logs, or a folder of them: lql audit ~/.claude/projects"

_LOG_NAME = re.compile(r".*\.jsonl(?:\.zst)?|opencode[\w.-]*\.db|(?:session-|ses_).*\.json")
_SESSION_DOCUMENT = re.compile(rb'"projectHash"\s*:|"info"\s*:\s*\{\s*"id"\s*:\s*"ses')
_OPENING_BYTES = 256
_PROGRAM_NAME = re.compile(r"\w[\w-]*")


class Log(NamedTuple):
    path: Path
    size: int
    modified: float


def usual_logs(home: Path, variable: Callable[[str], str | None]) -> list[Log]:
    """The logs in the agents' own folders. `variable` reads the environment, which can move those."""

    def folder(name: str, default: Path) -> Path:
        return Path(variable(name) or default)

    claude = dict.fromkeys(folder("CLAUDE_CONFIG_DIR", home / name) for name in (".claude", ".config/claude"))
    codex = folder("CODEX_HOME", home / ".codex")
    opencode = folder("XDG_DATA_HOME", home / ".local/share") / "opencode"
    database = variable("OPENCODE_DB")  # a bare name is relative to opencode's folder
    gemini = folder("GEMINI_CLI_HOME", home) / ".gemini/tmp"
    return _logs_in(
        [
            *(config / "projects" for config in claude),
            codex / "sessions",
            codex / "archived_sessions",
            *([opencode / database] if database else sorted(opencode.glob("opencode*.db"))),
            opencode / "storage/session",
            folder("COPILOT_HOME", home / ".copilot") / "session-state",
            folder("PI_CODING_AGENT_DIR", home / ".pi/agent") / "sessions",
            *(sorted(gemini.glob("*/chats")) or [gemini]),
        ]
    )


def named_logs(places: Sequence[Path]) -> list[Log]:
    for place in places:
        if not os.path.exists(place):  # noqa: PTH110 (Path.exists can raise)
            is_name = _PROGRAM_NAME.fullmatch(place.name)
            hint = f"If that is a program: lql audit --tool {place.name}" if is_name else WHERE_LOGS_ARE
            raise LqlError(Fault.UNREADABLE_FILE, f"{place} does not exist.", hint=hint, field="path")
    return _logs_in(places)


def _logs_in(places: Sequence[Path]) -> list[Log]:
    """Each file once, by name: Codex names a log by its start, so a parent comes before its forks."""
    found: dict[Path, Log] = {}
    for place in places:
        for path in (place, *_logs_under(place)):  # a file or pipe that is named may have any name
            with suppress(OSError):  # agents delete old logs at any time
                status = path.stat()
                if S_ISREG(status.st_mode) or (path is place and S_ISFIFO(status.st_mode)):
                    found[path.resolve()] = Log(path, status.st_size, status.st_mtime)
    if not found:
        message = f"No session logs in {', '.join(map(str, places))}."
        raise LqlError(Fault.UNREADABLE_FILE, message, hint=WHERE_LOGS_ARE, field="path")
    return sorted(found.values(), key=lambda log: (log.path.name, log.path))


def _logs_under(place: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(place):
        if Path(folder).name == "storage" and {"session", "message"} <= set(subfolders):
            subfolders[:] = ["session"]  # opencode's other folders are read along with each session
        for name in names:
            path = Path(folder, name)
            if _LOG_NAME.fullmatch(name) or (name.endswith(".json") and _is_session_document(path)):
                yield path


def _is_session_document(path: Path) -> bool:
    """Most .json files are not logs, so one under an unusual name has to open like one."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return is_stored_session(path) or bool(_SESSION_DOCUMENT.search(file.read(_OPENING_BYTES)))
    return False
