"""Read many logs at once, and yield each shell call once however many files hold it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice

from lql.audit.followups import Sequels
from lql.audit.invocations import Invocation, find_invocations
from lql.audit.logs import WHERE_LOGS_ARE, Log, Reading, read_calls
from lql.audit.readers.ledger import Ending, ShellCall
from lql.audit.redact import redact
from lql.audit.workers import Workers, usable_workers
from lql.errors import Fault, LqlError
from lql.model.words import counted, nearest

Progress = Callable[[int, int], None]  # bytes done, bytes in all

_PARALLEL_BYTES = 4 << 20  # below this, starting workers takes longer than they save
_PIECE_CALLS = 128
_NAME_SAMPLE_BYTES = 30 << 20


@dataclass
class Call:
    """A shell call after analysis, without its bulky output."""

    id: str
    session: str
    time: datetime | None
    ending: Ending
    is_script: bool
    invocations: list[Invocation]


@dataclass
class _Piece:
    """A stretch of one log. The last has the log's `reading`."""

    calls: list[Call]
    size: int
    reading: Reading | None = None


class Scan:
    """One pass over some logs. `reading` and `duplicates` are complete once it has been iterated."""

    def __init__(self, logs: Sequence[Log], tool: str | None, since: datetime | None, progress: Progress) -> None:
        self.logs = logs
        self.tool = tool
        self.since = since
        self.reading = Reading()
        self.duplicates = 0
        self._progress = progress
        self._is_empty = True
        self._earlier: datetime | None = None  # the latest use before the period

    def __iter__(self) -> Iterator[Call]:
        # Dates are compared last, because a fork replays old calls under new ones.
        for call in self._distinct(self._calls()):
            if self.since is None or (call.time is not None and call.time >= self.since):
                self._is_empty &= not call.invocations
                yield call
            elif call.time and call.invocations:
                self._earlier = max(call.time, self._earlier or call.time)
        if self.reading.records == 0:
            raise LqlError(Fault.UNREADABLE_FILE, self._why_unread(), hint=WHERE_LOGS_ARE, field="path")

    def warnings(self) -> Iterator[str]:
        """After the pass: why it found nothing, and what it had to skip."""
        if self._is_empty:
            yield self._why_empty()
        if unreadable := self.reading.unreadable:
            yield f"could not read all of {counted(len(unreadable), 'file')}, such as {unreadable[0]}"
        if self.reading.torn_lines:
            yield f"skipped {counted(self.reading.torn_lines, 'line')} of broken JSON"

    def _why_empty(self) -> str:
        subject = f"call of {self.tool}" if self.tool else "shell call"
        if self.since and self._earlier:
            return f"no {subject} since {self.since.date()}; the latest was on {self._earlier.date()}"
        near = nearest(self.tool, self._programs(), 3) if self.tool else []
        return f"no {subject} in {counted(len(self.logs), 'log')}" + (f"; nearest: {', '.join(near)}" if near else "")

    def _programs(self) -> list[str]:
        """From the latest logs alone: a scan for one tool parses only the lines that name it."""
        latest, size = [], 0
        for log in sorted(self.logs, key=lambda log: -log.modified):
            if log.size and size < _NAME_SAMPLE_BYTES:  # a pipe has no size, and cannot be read again
                latest.append(log)
                size += log.size
        pieces = (piece for log in latest for piece in _analyse(None, log))
        return sorted(map(redact, {one.program for piece in pieces for c in piece.calls for one in c.invocations}))

    def _why_unread(self) -> str:
        if self.reading.unreadable:
            return f"Cannot read {self.reading.unreadable[0]}."
        where = self.logs[0].path if len(self.logs) == 1 else f"the {len(self.logs)} files"
        return f"No line of {where} is a record of Claude Code or Codex, which write a JSON object a line, in UTF-8."

    def _distinct(self, calls: Iterable[Call]) -> Iterator[Call]:
        """The first copy counts, unless it lacks a result that a later copy has."""
        seen: set[int] = set()  # hashes take a third of the memory of ids
        pending: dict[str, Call] = {}
        for call in calls:
            is_copy = hash(call.id) in seen
            seen.add(hash(call.id))
            self.duplicates += is_copy
            if call.ending is Ending.PENDING:
                if not is_copy:
                    pending[call.id] = call
            elif pending.pop(call.id, None) is not None or not is_copy:
                yield call
        yield from pending.values()

    def _calls(self) -> Iterator[Call]:
        sizes = [log.size for log in self.logs]
        total, done = sum(sizes), 0
        count = min(usable_workers(), len(sizes)) if total >= _PARALLEL_BYTES else 1
        with Workers(partial(_analyse, self.tool), self.logs, sizes, count) as pieces:
            for piece in pieces:
                yield from piece.calls
                if piece.reading:
                    self.reading.add(piece.reading)
                done += piece.size
                self._progress(done, total)


def _analyse(tool: str | None, log: Log) -> Iterator[_Piece]:
    sequels, reading, reported = Sequels(), Reading(), 0
    unread = read_calls(log.path, reading)
    # Reading a stretch and then analysing it is quicker than changing between the two for every call.
    while stretch := list(islice(unread, _PIECE_CALLS)):
        yield _Piece([_analysed(call, tool, sequels) for call in stretch], reading.position - reported)
        reported = reading.position
    yield _Piece([], log.size - reported, reading)


def _analysed(call: ShellCall, tool: str | None, sequels: Sequels) -> Call:
    invocations = []
    # A tool that only the output names may have been run by a hook.
    if tool is None or tool in call.line or tool in call.output:
        invocations = [one for one in find_invocations(call) if tool in (None, one.program)]
        sequels.link(call, invocations)
    return Call(call.id, call.session, _time(call.timestamp), call.ending, call.is_script, invocations)


def _time(timestamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(timestamp).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
