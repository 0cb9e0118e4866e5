"""Asking Linear again and again, within a small share of the key's hourly quota."""

from collections.abc import Callable
from typing import TypeVar

from lql.errors import LqlError
from lql.linear.client import Linear

T = TypeVar("T")
_HOUR = 3600
_FIRST_PAUSE, _GROWTH, _LONGEST_PAUSE = 1.5, 1.5, 90
_SHARE = 1 / 55
"""What one waiting agent may use of the quota in an hour, so that ten leave more than three quarters of it."""
_AT_ONCE = 1 / 3
"""The part of that share which may go on the first, quick polls. The rest is spread over the hour."""
_NEARLY_USED_UP = 0.1


class Polls:
    """The polls of one wait, which ends after `seconds`. Pauses grow, and are longer the more that a poll costs."""

    def __init__(self, linear: Linear, seconds: float) -> None:
        self._quota, self._clock = linear.quota, linear.clock
        self._started, self._used_before = self._clock.monotonic(), self._quota.used
        self._end, self._usual_pause = self._started + seconds, _FIRST_PAUSE

    @property
    def seconds_left(self) -> float:
        return max(0, self._end - self._clock.monotonic())

    def next_pause(self, limited_for: float | None = None) -> float:
        """Return the seconds to let pass before the next poll. `limited_for` is how long Linear has said to wait."""
        usual, self._usual_pause = self._usual_pause, min(self._usual_pause * _GROWTH, _LONGEST_PAUSE)
        if limited_for is not None:
            usual = max(usual, limited_for)
        elif self._quota.left < _NEARLY_USED_UP:
            usual = _LONGEST_PAUSE * 2
        shares_used = (self._quota.used - self._used_before) / _SHARE
        affordable_at = self._started + _HOUR * (shares_used - _AT_ONCE) / (1 - _AT_ONCE)
        return min(max(usual, affordable_at - self._clock.monotonic()), self.seconds_left)

    def until(self, look: Callable[[], T]) -> T | None:
        """Pause and look, until that finds something or the time is up. A passing fault fails only the last look."""
        limited_for: float | None = None
        while self.seconds_left:
            self._clock.sleep(self.next_pause(limited_for))
            try:
                if found := look():
                    return found
                limited_for = None
            except LqlError as error:
                if not (error.retryable and self.seconds_left):
                    raise
                limited_for = error.retry_after
        return None
