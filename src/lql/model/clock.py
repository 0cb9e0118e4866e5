"""The time, the time zone and sleeping, as one value that a run is given."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, tzinfo


class Clock:
    """The system's clock. A test subclasses it to fix the time or to skip waits. No `zone` means the system's."""

    _behind_linear = 0.0

    def __init__(self, zone: tzinfo | None = None) -> None:
        self.zone = zone

    def time(self) -> float:
        """Return the seconds since the epoch."""
        return time.time()

    def linear_time(self) -> float:
        """Return the time by Linear's clock, as far as its replies have shown that this one differs."""
        return self.time() + self._behind_linear

    def compare_with_linear(self, date: float, seconds_taken: float) -> None:
        """Note the date of a reply. It is cut to the second, so only a clock outside that second is known to differ."""
        now = self.time()
        self._behind_linear = 0 if date <= now <= date + 1 + seconds_taken else date - now

    def monotonic(self) -> float:
        """Return seconds that never go backwards, for measuring a wait."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def now(self) -> datetime:
        return self.at(self.time())

    def at(self, timestamp: float) -> datetime:
        """Return the local time of so many seconds since the epoch."""
        return self.localize(datetime.fromtimestamp(timestamp, self.zone))

    def localize(self, moment: datetime) -> datetime:
        """Return the moment in the user's zone. One without a zone is taken to be in it already."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(self.zone)


_of_this_run: ContextVar[Clock] = ContextVar("clock")


@contextmanager
def using(clock: Clock) -> Iterator[None]:
    """Make `current` return this clock, on this thread alone."""
    token = _of_this_run.set(clock)
    try:
        yield
    finally:
        _of_this_run.reset(token)


def current() -> Clock:
    """Return the running command's clock.

    It is for `model.dates`: declarations parse and show dates with functions that take only the text.
    """
    return _of_this_run.get(None) or Clock()
