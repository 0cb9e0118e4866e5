"""Run a generator over many jobs on several cores, and give back what it yields in the jobs' order.

Not a process pool: that returns a job's results in one piece, and its workers outlive a parent that is killed.
"""

import gc
import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, cycle
from multiprocessing.connection import Connection
from queue import Queue
from threading import Thread
from typing import Any, TypeVar

from lql.errors import Fault, LqlError

Job = TypeVar("Job")
Item = TypeVar("Item")

_MAX_WORKERS = 4
_ITEMS_AHEAD = 200  # a worker may run this far ahead while another's long job is being waited for
_GC_THRESHOLD = 100_000  # workers make many objects and no cycles


def usable_workers() -> int:
    if "fork" not in multiprocessing.get_all_start_methods():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


@contextmanager
def workers(work: Callable[[Job], Iterator[Item]], jobs: Sequence[Job], count: int) -> Iterator[Iterator[Item]]:
    """A context in which to iterate once. Enter it before any thread starts, such as a progress bar's: it forks."""
    if count == 1:
        yield (item for job in jobs for item in work(job))
        return
    context, pipes = multiprocessing.get_context("fork"), []
    with ExitStack() as stack:
        # Workers inherit the mask and keep it, so that Ctrl-C is this process's alone to answer.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for number in range(count):
                reader, writer = context.Pipe(duplex=False)
                pipes.append(stack.enter_context(reader))
                process = context.Process(target=_serve, args=(map(work, jobs[number::count]), writer))
                process.start()
                stack.callback(process.join)
                stack.callback(process.kill)
                writer.close()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield (item for pipe, _ in zip(cycle(pipes), jobs) for item in _receive_job(pipe))


def _receive_job(pipe: Connection) -> Iterator[Any]:
    try:
        while (item := pipe.recv()) is not None:
            if isinstance(item, RuntimeError):
                raise LqlError(Fault.BUG, str(item))
            yield item
    except (EOFError, OSError):
        raise LqlError(Fault.BUG, "A worker was killed, perhaps for lack of memory.") from None


def _serve(results: Iterator[Iterator[Item]], pipe: Connection) -> None:
    Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(_GC_THRESHOLD)
    ready: Queue[bytes] = Queue(_ITEMS_AHEAD)
    Thread(target=_produce, args=(results, ready), daemon=True).start()
    for message in iter(ready.get, b""):  # the worker holds both ends of its pipe, so this never finds it broken
        pipe.send_bytes(message)


def _produce(results: Iterator[Iterator[Item]], ready: Queue[bytes]) -> None:
    try:
        for item in (item for items in results for item in chain(items, [None])):  # None ends a job
            ready.put(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
    except Exception as error:
        ready.put(pickle.dumps(RuntimeError(f"{type(error).__name__}: {str(error)[:200]}")))
    ready.put(b"")


def _exit_with_parent() -> None:
    """End this worker when its parent ends, however that happens and whatever the worker is waiting for."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
