"""What the server has seen, for tests to count."""

import threading
from collections import Counter

from lql.sandbox.graph import Fields
from lql.sandbox.operations import Operation

_COUNTERS = (
    "requests",
    "connections",
    "mutations",
    "uploads",
    "downloads",
    "hanging",
    "bytes_in",
    "bytes_out",
    "token_requests",
)


class Stats:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts = Counter(dict.fromkeys(_COUNTERS, 0))
        self._operations: list[Fields] = []

    def count(self, **amounts: int) -> None:
        with self._lock:
            self._counts.update(amounts)

    @property
    def requests(self) -> int:
        return self._counts["requests"]

    def record(self, operation: Operation) -> None:
        entry = {"query": operation.query, "variables": operation.variables, "fields": operation.root_fields}
        with self._lock:
            self._operations.append(entry)

    def as_json(self) -> Fields:
        with self._lock:
            return {**self._counts, "operations": list(self._operations)}
