"""Ctrl-C for a run that must tidy up after it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupts:
    """While it is entered, a request to end the process raises KeyboardInterrupt, as Ctrl-C does."""

    def __init__(self) -> None:
        self._is_put_off = self._has_come = False

    def __enter__(self) -> "Interrupts":
        gets_signals = threading.current_thread() is threading.main_thread()
        heeded = [each for each in _SIGNALS if gets_signals and signal.getsignal(each) != signal.SIG_IGN]  # by nohup
        self._handlers = {each: signal.signal(each, self._interrupt) for each in heeded}
        return self

    def __exit__(self, *_: object) -> None:
        for each, handler in self._handlers.items():
            signal.signal(each, handler)

    def _interrupt(self, *_: object) -> None:
        is_first, self._has_come = not self._has_come, True
        if not (self._is_put_off and is_first):
            raise KeyboardInterrupt

    @contextmanager
    def put_off(self) -> Iterator[None]:
        """Let the block finish before the first interrupt is raised. A second one does not wait."""
        self._is_put_off = True
        try:
            yield
        finally:
            self._is_put_off = False
            if self._has_come:
                raise KeyboardInterrupt
