"""Find log files, and stream the shell calls out of one."""

import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISFIFO, S_ISREG
from typing import BinaryIO, NamedTuple

import zstandard

from lql.audit.readers.claude import ClaudeReader
from lql.audit.readers.codex import CodexReader
from lql.audit.readers.ledger import Ledger, ShellCall
from lql.errors import Fault, LqlError

WHERE_LOGS_ARE = "Name .jsonl or .jsonl.zst session logs, or a folder of them: lql audit ~/.claude/projects"

_SUFFIXES = (".jsonl", ".jsonl.zst")
_NAME = re.compile(r"\w[\w-]*")
_BUFFER_BYTES = 1 << 18


class Log(NamedTuple):
    path: Path
    size: int
    modified: float


@dataclass(slots=True)
class Reading:
    """What was read, and what had to be skipped."""

    records: int = 0
    torn_lines: int = 0
    unknown_records: int = 0
    unreadable: list[str] = field(default_factory=list)  # each file, with the reason
    position: int = 0  # bytes passed in the file being read

    def add(self, other: "Reading") -> None:
        self.records += other.records
        self.torn_lines += other.torn_lines
        self.unknown_records += other.unknown_records
        self.unreadable += other.unreadable


def usual_logs(home: Path, claude_config_dir: str | None, codex_home: str | None) -> list[Log]:
    """The logs in the agents' own folders, given the values of the variables that move those."""
    claude = [Path(claude_config_dir)] if claude_config_dir else [home / ".claude", home / ".config" / "claude"]
    codex = Path(codex_home) if codex_home else home / ".codex"
    return _logs_in([*(folder / "projects" for folder in claude), codex / "sessions", codex / "archived_sessions"])


def named_logs(places: Sequence[Path]) -> list[Log]:
    for place in places:
        if not os.path.exists(place):  # noqa: PTH110 (Path.exists can raise)
            hint = f"If that is a program: lql audit --tool {place.name}" if _NAME.fullmatch(place.name) else None
            raise LqlError(Fault.UNREADABLE_FILE, f"{place} does not exist.", hint=hint or WHERE_LOGS_ARE, field="path")
    return _logs_in(places)


def _logs_in(places: Sequence[Path]) -> list[Log]:
    """Each file once, by name: Codex names a log by its start, so a parent comes before its forks."""
    found: dict[Path, Log] = {}
    for place in places:
        for path in _candidates(place):
            with suppress(OSError):  # agents delete old logs at any time
                status = path.stat()
                if S_ISREG(status.st_mode) or (path is place and S_ISFIFO(status.st_mode)):
                    found[path.resolve()] = Log(path, status.st_size, status.st_mtime)
    if not found:
        message = f"No session logs in {', '.join(map(str, places))}."
        raise LqlError(Fault.UNREADABLE_FILE, message, hint=WHERE_LOGS_ARE, field="path")
    return sorted(found.values(), key=lambda log: (log.path.name, log.path))


def _candidates(place: Path) -> list[Path]:
    """The place itself, for a file or pipe of any name, and the logs under it."""
    under = (Path(folder, name) for folder, _, names in os.walk(place) for name in names if name.endswith(_SUFFIXES))
    return [place, *under]


def read_calls(path: Path, reading: Reading) -> Iterator[ShellCall]:
    """Yield a file's calls as they settle, adding to `reading`."""
    ledger = Ledger()
    readers = [ClaudeReader(ledger, path.stem).read, CodexReader(ledger, path.stem).read]
    try:
        with path.open("rb", buffering=_BUFFER_BYTES) as file:
            for record in _records(_lines(file) if path.suffix == ".zst" else file, reading):
                if readers[0](record):
                    reading.records += 1
                elif readers[1](record):
                    reading.records += 1
                    readers.reverse()  # a file is one agent's: ask that one first from now on
                else:
                    reading.unknown_records += 1
                if ledger.has_settled:
                    reading.position = file.tell() if file.seekable() else 0
                    yield from ledger.settled()
    except (OSError, zstandard.ZstdError) as error:
        reading.unreadable.append(f"{path} ({getattr(error, 'strerror', None) or 'not valid zstd'})")
    yield from ledger.remaining()


def _lines(compressed: BinaryIO) -> Iterable[bytes]:
    stream = zstandard.ZstdDecompressor().stream_reader(compressed, read_across_frames=True)
    return io.BufferedReader(stream, _BUFFER_BYTES)


def _records(lines: Iterable[bytes], reading: Reading) -> Iterator[dict[str, object]]:
    parse = json.JSONDecoder().raw_decode  # json.loads spends as long again on guessing each line's encoding
    for line in lines:
        text = line.decode(errors="replace").strip("\ufeff \t\r\n")
        try:
            record, end = parse(text)
        except (ValueError, RecursionError):
            record, end = None, 0
        if not end or end < len(text):
            reading.torn_lines += bool(text)
        elif isinstance(record, dict) and isinstance(record.get("type", ""), str):
            yield record
        else:
            reading.unknown_records += 1
