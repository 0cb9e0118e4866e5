"""Read opencode's sessions: from its SQLite database, an export, or the folders of JSON files that it once kept."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lql.audit.logs.calls import Ending, OpenCalls, Record, ShellCall, objects_in, text_blocks
from lql.audit.logs.instructions import skill_source

SQLITE_HEADER = b"SQLite format 3\0"

_LAST_MILLISECOND = 253_402_300_799_000  # of the year 9999


class StoredPart(NamedTuple):
    """One part of a message, not yet parsed."""

    session: str
    is_from_user: bool
    data: bytes


class OpencodeReader:
    def __init__(self, calls: OpenCalls) -> None:
        self._calls = calls

    def read(self, record: Record) -> bool:
        """Take in an exported session. Return false if the record is anything else."""
        match record:
            case {"info": {"id": str(session)} as info, "messages": list(messages)}:
                for message in objects_in(messages):
                    is_from_user = isinstance(about := message.get("info"), dict) and about.get("role") == "user"
                    for part in objects_in(message.get("parts")):
                        self.read_part(part, str(info.get("parentID") or session), is_from_user)
                return True
        return False

    def read_part(self, part: Record, session: str, is_from_user: bool) -> None:
        match part:
            case {"tool": "bash", "callID": str(call_id), "state": dict(state)}:
                self._read_call(call_id, state, session)
            case {"tool": "read", "state": {"input": {"filePath": path}, "output": output}}:
                self._calls.add_file(path, output)
            case {"tool": "skill", "state": {"input": {"name": str(name)}, "output": output}}:
                self._calls.add_message(output, skill_source(name))
            case {"type": "text", "text": text} if is_from_user:
                self._calls.add_message(text)

    def _read_call(self, call_id: str, state: Record, session: str) -> None:
        given, timestamp = state.get("input"), _start_time(state)
        line = "".join(text_blocks(given.get("command"))) if isinstance(given, dict) else ""
        call = ShellCall(call_id, line, session, timestamp, id_scope=timestamp or session)
        if not self._calls.open(call):
            return
        call.output = "".join(text_blocks(state.get("output")))
        match state:
            case {"status": "completed", "metadata": {"exit": int(code)}}:
                self._calls.close(call, Ending.of(code))
            case {"status": "completed"}:  # the tool completed, but the command timed out
                self._calls.close(call, Ending.NOT_LOGGED)
            case {"status": "error"}:
                self._calls.close(call, Ending.REFUSED)


def _start_time(state: Record) -> str:
    match state:
        case {"time": {"start": int(milliseconds)}} if 0 <= milliseconds <= _LAST_MILLISECOND:
            return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    return ""


def sessions_in_database(path: Path) -> Iterator[Iterator[StoredPart]]:
    """The parts of each session, oldest first. A sub-agent's are credited to the session that started it."""
    with closing(_open_read_only(path)) as database:
        parents = dict(database.execute("SELECT id, parent_id FROM session"))
        # The text of the parts is fetched afterwards: sorting with it would copy gigabytes.
        index = database.execute("SELECT session_id, rowid FROM part ORDER BY session_id, time_created, id")
        for session, rows in groupby(index, key=lambda row: row[0]):
            yield (_fetch_part(database, rowid, str(parents.get(session) or session)) for _, rowid in rows)


def _open_read_only(path: Path) -> sqlite3.Connection:
    # Even a read-only connection creates the -wal and -shm files. Without them nobody has the database open, and
    # `immutable` leaves its folder untouched. With them, the latest sessions are in the -wal, and must be read.
    path = path.resolve()
    is_in_use = path.with_name(f"{path.name}-wal").exists()
    return sqlite3.connect(f"{path.as_uri()}?mode=ro{'' if is_in_use else '&immutable=1'}", uri=True)


def _fetch_part(database: sqlite3.Connection, rowid: int, session: str) -> StoredPart:
    data, is_from_user = database.execute(
        """SELECT CAST(part.data AS BLOB),
                  CASE WHEN part.data LIKE '%"text"%' AND json_valid(message.data)
                       THEN json_extract(message.data, '$.role') = 'user' END
           FROM part LEFT JOIN message ON message.id = part.message_id WHERE part.rowid = ?""",
        (rowid,),
    ).fetchone()
    return StoredPart(session, bool(is_from_user), data or b"")


def is_stored_session(path: Path) -> bool:
    """Whether this is `storage/session/PROJECT/SESSION.json`, whose messages are in files of their own."""
    return path.suffix == ".json" and path.parts[-4:-2] == ("storage", "session")


def parts_in_storage(session_file: Path) -> Iterator[StoredPart]:
    storage, session = session_file.parents[2], session_file.stem
    for message in sorted((storage / "message" / session).glob("*.json")):
        is_from_user = b'"role":"user"' in message.read_bytes().replace(b" ", b"")
        for part in sorted((storage / "part" / message.stem).glob("*.json")):
            yield StoredPart(session, is_from_user, part.read_bytes())
