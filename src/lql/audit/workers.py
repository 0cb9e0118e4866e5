"""Run a generator over many jobs on several cores, and give back what it yields in the jobs' order.

Not a process pool: that returns a job's results in one piece, and its workers outlive a parent that is killed.
"""

import gc
import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Queue
from threading import Thread
from typing import Generic, TypeVar

from lql.errors import Fault, LqlError

Job = TypeVar("Job")
Item = TypeVar("Item")

_MAX_WORKERS = 4
_ITEMS_AHEAD = 200  # a worker may run this far ahead while another's long job is being waited for
_GC_THRESHOLD = 100_000  # workers make many objects and no cycles
_END_OF_JOB = pickle.dumps(None)


def usable_workers() -> int:
    if "fork" not in multiprocessing.get_all_start_methods():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


class Workers(Generic[Job, Item]):
    """A context in which to iterate once. Enter it before any thread starts, such as a progress bar's: it forks."""

    def __init__(self, work: Callable[[Job], Iterator[Item]], jobs: Sequence[Job], count: int):
        self._work, self._jobs, self._count = work, jobs, count
        self._pipes: list[Connection] = []
        self._processes: list[BaseProcess] = []

    def __enter__(self) -> Iterator[Item]:
        if self._count == 1:
            return (item for job in self._jobs for item in self._work(job))
        # Workers inherit the mask and keep it, so that Ctrl-C is this process's alone to answer.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for number in range(self._count):
                self._start(number)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return self._receive()

    def __exit__(self, *_: object) -> None:
        for process, pipe in zip(self._processes, self._pipes, strict=True):
            process.kill()
            process.join()
            pipe.close()

    def _start(self, number: int) -> None:
        context = multiprocessing.get_context("fork")
        reader, writer = context.Pipe(duplex=False)
        self._pipes.append(reader)
        self._processes.append(context.Process(target=self._serve, args=(number, writer)))
        self._processes[-1].start()
        writer.close()

    def _receive(self) -> Iterator[Item]:
        for pipe, _ in zip(cycle(self._pipes), self._jobs):
            try:
                while (item := pipe.recv()) is not None:
                    if isinstance(item, RuntimeError):
                        raise LqlError(Fault.BUG, str(item))
                    yield item
            except (EOFError, OSError):
                raise LqlError(Fault.BUG, "A worker was killed, perhaps for lack of memory.") from None

    def _serve(self, number: int, pipe: Connection) -> None:
        Thread(target=_exit_with_parent, daemon=True).start()
        gc.set_threshold(_GC_THRESHOLD)
        ready: Queue[bytes] = Queue(_ITEMS_AHEAD)
        jobs = self._jobs[number :: self._count]
        Thread(target=self._produce, args=(jobs, ready), daemon=True).start()
        for message in iter(ready.get, b""):  # the worker holds both ends of its pipe, so this never finds it broken
            pipe.send_bytes(message)

    def _produce(self, jobs: Sequence[Job], ready: Queue[bytes]) -> None:
        try:
            for job in jobs:
                for item in self._work(job):
                    ready.put(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
                ready.put(_END_OF_JOB)
        except Exception as error:
            ready.put(pickle.dumps(RuntimeError(f"{type(error).__name__}: {str(error)[:200]}")))
        ready.put(b"")


def _exit_with_parent() -> None:
    """End this worker when its parent ends, however that happens and whatever the worker is waiting for."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
