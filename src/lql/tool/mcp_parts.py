"""Long answers in parts. Agents refuse a result of over 25,000 tokens, and a write cannot be rerun for the rest."""

import re
import threading
from itertools import islice

from lql.errors import Fault, LqlError
from lql.model.uuids import new_uuid

MORE = "more"
_MOST_PIECES = 17_000
"""With notes and images, that stays under the limit."""
_PIECE = re.compile(rb"(?s) ?[a-z]{1,2}|.")
"""No less than about a token, whatever the text: hashes and emoji cost far more for their length than prose."""
_MOST_KEPT = 32


class Parts:
    """What is left of a server's latest long answers."""

    def __init__(self) -> None:
        self._rests: dict[str, memoryview] = {}
        self._lock = threading.Lock()

    def first(self, content: bytes | memoryview, *, share: float = 1) -> list[str]:
        """Return the text if it fits that share of an answer. Else return its start, and how to get the rest."""
        content = memoryview(content)
        beyond = next(islice(_PIECE.finditer(content), int(_MOST_PIECES * share), None), None)
        if beyond is None:
            return [str(content, "utf-8")] if content else []
        fitting = str(content[: beyond.start()], "utf-8", errors="ignore")
        line_end = fitting.rfind("\n", len(fitting) // 2) + 1
        start = fitting[:line_end] or fitting
        rest, handle = content[len(start.encode()) :], new_uuid()[:6]
        with self._lock:
            self._rests = dict([*self._rests.items(), (handle, rest)][-_MOST_KEPT:])
        advice = (
            f'cut: {len(rest):,} more bytes follow. For the next part, call lql_read with ["{MORE}","{handle}"]. '
            "A read can also ask for less, with --limit, --fields or --jq.\n"
        )
        return [start, advice]

    def next(self, handle: str) -> list[str]:
        if (rest := self._rests.get(handle)) is None:
            hint = "If it was a read, run it again. What a write did is in: lql log"
            raise LqlError(Fault.NO_SUCH_OBJECT, "This server does not hold that part of an answer.", hint=hint)
        return self.first(rest)
