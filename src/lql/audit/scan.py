"""Read many logs at once, and yield each shell call once however many files hold it."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lql.audit.invocations import Invocation, find_invocations
from lql.audit.logs import WHERE_LOGS_ARE, Reading, read_calls
from lql.audit.readers.ledger import Ending
from lql.audit.sequels import Sequels
from lql.errors import Fault, LqlError

Progress = Callable[[int, int], None]  # bytes done, bytes in all

_MAX_WORKERS = 4
_WORKER_GC_THRESHOLD = 100_000  # workers make many objects and no cycles
_BATCH_BYTES = 8 << 20
# Below this, starting workers takes longer than they save.
_PARALLEL_BYTES = 24 << 20
# A worker sends a batch's calls in one piece, so a file larger than this is streamed here instead.
_STREAMED_BYTES = 128 << 20


@dataclass
class Call:
    """A shell call after analysis, without its bulky output."""

    id: str
    session: str
    time: datetime | None
    ending: Ending
    is_script: bool
    invocations: list[Invocation]


@dataclass(slots=True)
class _Batch:
    paths: list[Path]
    size: int


class Scan:
    """One pass over some log files. `reading` and `duplicates` are complete once it has been iterated."""

    def __init__(self, paths: Sequence[Path], tool: str | None, since: datetime | None, progress: Progress) -> None:
        self.paths = paths
        self.tool = tool
        self.since = since
        self.reading = Reading()
        self.duplicates = 0
        self._progress = progress

    def __iter__(self) -> Iterator[Call]:
        # Dates are compared last, because a fork replays old calls under new ones.
        for call in self._distinct(self._calls()):
            if self.since is None or (call.time is not None and call.time >= self.since):
                yield call
        if self.reading.records == 0:
            message = f"None of the {len(self.paths)} file(s) holds a record of Claude Code or Codex."
            raise LqlError(Fault.UNREADABLE_FILE, message, hint=WHERE_LOGS_ARE)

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
        batches = _batches(self.paths)
        total, done = sum(batch.size for batch in batches), 0
        workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(batches)) if total >= _PARALLEL_BYTES else 1
        for batch, analysed in _in_workers(batches, self.tool, workers):
            if analysed:
                yield from analysed[0]
                self.reading.add(analysed[1])
                done += batch.size
            else:
                for path in batch.paths:
                    yield from _analyse(path, self.tool, self.reading, self._report_from(done, total))
                    done += path.stat().st_size
            self._progress(done, total)

    def _report_from(self, done: int, total: int) -> Callable[[int], None]:
        return lambda position: self._progress(done + position, total)


_Analysed = tuple[list[Call], Reading]


def _batches(paths: Sequence[Path]) -> list[_Batch]:
    batches: list[_Batch] = []
    for path in paths:
        size = path.stat().st_size
        if not batches or batches[-1].size + size > _BATCH_BYTES:
            batches.append(_Batch([], 0))
        batches[-1].paths.append(path)
        batches[-1].size += size
    return batches


def _in_workers(batches: Sequence[_Batch], tool: str | None, workers: int) -> Iterator[tuple[_Batch, _Analysed | None]]:
    """Each batch in order with its calls, or with None where the caller is to read it. Only a few run ahead."""
    if workers == 1:
        yield from ((batch, None) for batch in batches)
        return
    ahead: deque[tuple[_Batch, Future[_Analysed] | None]] = deque()
    waiting = deque(batches)
    # Not forked: a progress bar has a thread running.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker) as pool:
        while waiting or ahead:
            while waiting and len(ahead) < 3 * workers:
                batch = waiting.popleft()
                is_small = batch.size <= _STREAMED_BYTES
                ahead.append((batch, pool.submit(_analyse_batch, batch.paths, tool) if is_small else None))
            batch, future = ahead.popleft()
            yield batch, future.result() if future else None


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers an interrupt for all of them
    gc.set_threshold(_WORKER_GC_THRESHOLD)


def _analyse_batch(paths: Sequence[Path], tool: str | None) -> _Analysed:
    reading = Reading()
    return [call for path in paths for call in _analyse(path, tool, reading)], reading


def _analyse(
    path: Path, tool: str | None, reading: Reading, on_position: Callable[[int], None] | None = None
) -> Iterator[Call]:
    sequels = Sequels()
    for call in read_calls(path, reading, on_position):
        invocations = []
        # A tool that only the output names may have been run by a hook.
        if tool is None or tool in call.line or tool in call.output:
            invocations = [one for one in find_invocations(call) if tool in (None, one.program)]
            sequels.link(call, invocations)
        yield Call(call.id, call.session, _time(call.timestamp), call.ending, call.is_script, invocations)


def _time(timestamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(timestamp).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
