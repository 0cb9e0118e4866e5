"""How long to wait after a rate limit, from the reply's headers."""

import math
from collections.abc import Mapping

from lql.linear.query_builder import COMPLEXITY_CAP
from lql.linear.quota import USUAL_LIMITS, numbers_in

_HOUR = 3600
_CLOCK_SKEW = 180
"""Seconds by which this machine's clock may differ from Linear's, and a reset still count as an hour away."""
_WAIT_WITHOUT_HEADERS = 60


def seconds_to_wait(headers: Mapping[str, str], now: float) -> int:
    """Return the seconds until the request can work: Retry-After, or else what the quotas that are used up say."""
    numbers = numbers_in(headers)
    if "retry-after" in numbers:
        return numbers["retry-after"]
    quotas = [name.removesuffix("reset") for name in numbers if name.endswith("-reset")]
    waits = {quota: _wait_for(quota, numbers, now) for quota in quotas}
    used_up = [waits[quota] for quota in quotas if f"{quota}remaining" in numbers and _shortfall(quota, numbers) > 0]
    return max(1, math.ceil(max(used_up) if used_up else min(waits.values(), default=_WAIT_WITHOUT_HEADERS)))


def _wait_for(quota: str, numbers: Mapping[str, int], now: float) -> float:
    """Return the seconds until one quota has room.

    A quota that refills steadily always gives its reset as a whole hour away. At 2,500 requests an hour, the wait for
    one request is then 1.44 s.
    """
    until_reset = numbers[f"{quota}reset"] / 1000 - now
    if abs(until_reset - _HOUR) > _CLOCK_SKEW:
        return until_reset
    limit = numbers.get(f"{quota}limit") or USUAL_LIMITS["complexity" if "complexity" in quota else "requests"]
    return _HOUR / limit * max(1, _shortfall(quota, numbers))


def _shortfall(quota: str, numbers: Mapping[str, int]) -> int:
    """Return how much more of the quota the request needs than is left."""
    needed = numbers.get("x-complexity", COMPLEXITY_CAP) if "complexity" in quota else 1
    return needed - numbers.get(f"{quota}remaining", 0)
