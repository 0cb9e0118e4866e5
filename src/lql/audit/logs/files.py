"""Stream the shell calls out of one log file, whichever agent wrote it."""

import errno
import io
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import zstandard

from lql.audit.logs import opencode
from lql.audit.logs.calls import OpenCalls, Record, ShellCall
from lql.audit.logs.claude import ClaudeReader
from lql.audit.logs.codex import CodexReader
from lql.audit.logs.copilot import CopilotReader
from lql.audit.logs.gemini import GeminiReader
from lql.audit.logs.pi import PiReader
from lql.audit.redact import redact_path

_BUFFER_BYTES = 1 << 18
_MAX_DOCUMENT_MEGABYTES = 50  # a log that is one JSON document has to be held in memory whole
_WORKING_FOLDER = re.compile(rb'"(?:cwd|directory)": ?"([^"]*)')


@dataclass(slots=True)
class ReadStats:
    """What was read, and what had to be skipped."""

    records: int = 0
    torn_lines: int = 0
    unknown_records: int = 0
    unreadable: list[str] = field(default_factory=list)  # each file, with the reason

    def add(self, other: "ReadStats") -> None:
        self.records += other.records
        self.torn_lines += other.torn_lines
        self.unknown_records += other.unknown_records
        self.unreadable += other.unreadable


def read_calls(path: Path, stats: ReadStats) -> Iterator[ShellCall]:
    """Yield a file's calls in the order of their results, and count in `stats` what was read and skipped."""
    calls = OpenCalls()
    try:
        with path.open("rb", buffering=_BUFFER_BYTES) as file:
            assert isinstance(file, io.BufferedReader)
            if opencode.is_stored_session(path):
                yield from _read_parts(opencode.parts_in_storage(path), stats)
            elif file.peek().startswith(opencode.SQLITE_HEADER):
                for parts in opencode.sessions_in_database(path):
                    yield from _read_parts(parts, stats)
            else:
                yield from _read_records(file, path, calls, stats)
    except OSError as error:
        stats.unreadable.append(f"{path} ({error.strerror})")
    except zstandard.ZstdError:
        stats.unreadable.append(f"{path} (not valid zstd)")
    except sqlite3.Error as error:
        stats.unreadable.append(f"{path} (as opencode's database: {error})")
    yield from calls.take_all()


def _read_records(file: io.BufferedReader, path: Path, calls: OpenCalls, stats: ReadStats) -> Iterator[ShellCall]:
    readers: list[Callable[[Record], bool]] = [
        PiReader(calls).read,  # before Codex, whose oldest logs also have records of the type "message"
        ClaudeReader(calls, path.stem).read,
        CodexReader(calls, path.stem).read,
        CopilotReader(calls, redact_path(str(path))).read,
        GeminiReader(calls, path.stem).read,
        opencode.OpencodeReader(calls).read,
    ]
    if path.suffix == ".zst":
        file = io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
    for text in _json_texts(file):
        if (record := _parse(text, stats)) is None:
            continue
        if not calls.folder and (folder := _WORKING_FOLDER.search(text)):
            calls.folder = folder[1].decode(errors="replace")
        if reader := next((reader for reader in readers if reader(record)), None):
            stats.records += 1
            readers.remove(reader)
            readers.insert(0, reader)  # a file is one agent's: ask that one first from now on
        else:
            stats.unknown_records += 1
        yield from calls.take_finished()


def _read_parts(parts: Iterable[opencode.StoredPart], stats: ReadStats) -> Iterator[ShellCall]:
    calls = OpenCalls()
    reader = opencode.OpencodeReader(calls)
    for part in parts:
        if (record := _parse(part.data, stats)) is not None:
            stats.records += 1
            reader.read_part(record, part.session, part.is_from_user)
            yield from calls.take_finished()
    yield from calls.take_all()


def _json_texts(file: io.BufferedReader) -> Iterable[bytes]:
    """Each line of the file, or all of it if it is one indented document."""
    first = next((line for line in file if not line.isspace()), b"")
    if first.decode("utf-8-sig", "replace").strip() != "{":
        return chain([first], file)
    limit = _MAX_DOCUMENT_MEGABYTES * 10**6
    if len(document := first + file.read(limit)) > limit:
        raise OSError(errno.EFBIG, f"one JSON document of over {_MAX_DOCUMENT_MEGABYTES} MB")
    return [document]


def _parse(text: bytes, stats: ReadStats) -> Record | None:
    try:
        record = json.loads(text.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        stats.torn_lines += bool(text.strip())
        return None
    if isinstance(record, dict) and isinstance(record.get("type", ""), str):
        return record
    stats.unknown_records += 1
    return None
