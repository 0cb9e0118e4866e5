"""Find log files, and stream the shell calls out of one."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import zstandard

from lql.audit.readers.claude import ClaudeReader
from lql.audit.readers.codex import CodexReader
from lql.audit.readers.ledger import Ledger, ShellCall
from lql.errors import Fault, LqlError

WHERE_LOGS_ARE = "Name .jsonl or .jsonl.zst session logs, or a folder of them: lql audit ~/.claude/projects"

_SUFFIXES = (".jsonl", ".jsonl.zst")
_BUFFER_BYTES = 1 << 18


@dataclass(slots=True)
class Reading:
    """What was read, and what had to be skipped."""

    records: int = 0
    torn_lines: int = 0
    unknown_records: int = 0
    unreadable_files: int = 0

    def add(self, other: "Reading") -> None:
        self.records += other.records
        self.torn_lines += other.torn_lines
        self.unknown_records += other.unknown_records
        self.unreadable_files += other.unreadable_files


def usual_logs(home: Path, claude_config_dir: str | None, codex_home: str | None) -> list[Path]:
    """The logs in the agents' own folders, given the values of the variables that move those."""
    claude = [Path(claude_config_dir)] if claude_config_dir else [home / ".claude", home / ".config" / "claude"]
    codex = Path(codex_home) if codex_home else home / ".codex"
    return _logs_in([*(folder / "projects" for folder in claude), codex / "sessions", codex / "archived_sessions"])


def named_logs(places: Sequence[Path]) -> list[Path]:
    for place in places:
        if not place.exists():
            raise LqlError(Fault.UNREADABLE_FILE, f"{place} does not exist.", hint=WHERE_LOGS_ARE, field="path")
    return _logs_in(places)


def _logs_in(places: Sequence[Path]) -> list[Path]:
    """Each file once, by name: Codex names a log by its start, so a parent comes before its forks."""
    found: set[Path] = set()
    for place in places:
        candidates = (path for path in place.rglob("*") if path.name.endswith(_SUFFIXES)) if place.is_dir() else [place]
        found.update(path.resolve() for path in candidates if path.is_file())
    if not found:
        message = f"No session logs in {', '.join(map(str, places))}."
        raise LqlError(Fault.UNREADABLE_FILE, message, hint=WHERE_LOGS_ARE, field="path")
    return sorted(found, key=lambda path: (path.name, path))


def read_calls(path: Path, reading: Reading, on_position: Callable[[int], None] | None = None) -> Iterator[ShellCall]:
    """Yield a file's calls as they settle, adding to `reading` and reporting the bytes passed."""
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
                    yield from ledger.settled()
                    if on_position:
                        on_position(file.tell())
    except (OSError, zstandard.ZstdError):
        reading.unreadable_files += 1
    yield from ledger.remaining()


def _lines(compressed: BinaryIO) -> Iterable[bytes]:
    stream = zstandard.ZstdDecompressor().stream_reader(compressed, read_across_frames=True)
    return io.BufferedReader(stream, _BUFFER_BYTES)


def _records(lines: Iterable[bytes], reading: Reading) -> Iterator[dict[str, object]]:
    for line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            reading.torn_lines += not line.isspace()
            continue
        if isinstance(record, dict) and isinstance(record.get("type", ""), str):
            yield record
        else:
            reading.unknown_records += 1
