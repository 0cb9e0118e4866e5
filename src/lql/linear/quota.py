"""How much of the key's hourly quota a run has used, and how much is left, from the headers of Linear's replies."""

from collections.abc import Mapping

USUAL_LIMITS = {"requests": 2500, "complexity": 2_000_000}


def numbers_in(headers: Mapping[str, str]) -> dict[str, int]:
    return {name: int(text) for name, text in headers.items() if text.isdecimal() and len(text) < 20}


class Quota:
    """Linear limits requests and points of complexity. `used` and `left` are fractions, of whichever is the scarcer."""

    def __init__(self) -> None:
        self._used = dict.fromkeys(USUAL_LIMITS, 0.0)
        self.left = 1.0

    @property
    def used(self) -> float:
        return max(self._used.values())

    def count(self, headers: Mapping[str, str]) -> None:
        numbers = numbers_in(headers)
        prices, left = {"requests": 1, "complexity": numbers.get("x-complexity", 0)}, []
        for name, usual in USUAL_LIMITS.items():
            limit = numbers.get(f"x-ratelimit-{name}-limit") or usual
            self._used[name] += prices[name] / limit
            left.append(numbers.get(f"x-ratelimit-{name}-remaining", limit) / limit)
        self.left = min(left)
