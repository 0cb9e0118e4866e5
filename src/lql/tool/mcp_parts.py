"""Long answers in parts. Agents refuse a result of over 25,000 tokens, and a write cannot be rerun for the rest."""

import re
import threading
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.uuids import new_uuid

MORE = "more"
_MOST_PIECES = 17_000
"""With notes and images, that stays under the limit."""
_PIECE = re.compile(rb"(?s) ?[a-z]{1,2}|.")
"""No less than about a token, whatever the text: hashes and emoji cost far more for their length than prose."""
_MOST_KEPT = 32
_AROUND_A_CUT = 200
_SHORTEST_PART = 10_000
"""In characters. A shorter text that ends at a cut is a quotation."""


class _Cut(NamedTuple):
    """The words on each side of a cut, and all that follows it."""

    before: str
    after: str
    rest: memoryview


class Parts:
    """What is left of a server's latest long answers."""

    def __init__(self) -> None:
        self._cuts: dict[str, _Cut] = {}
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
        cut = _Cut(_words(start[-_AROUND_A_CUT:]), _words(str(rest[:_AROUND_A_CUT], "utf-8", errors="ignore")), rest)
        with self._lock:
            self._cuts = dict([*self._cuts.items(), (handle, cut)][-_MOST_KEPT:])
        advice = (
            f'cut: {len(rest):,} more bytes follow. For the next part, call lql_read with ["{MORE}","{handle}"]. '
            "A read can also ask for less, with --limit, --fields or --jq.\n"
        )
        return [start, advice]

    def next(self, handle: str) -> list[str]:
        if (cut := self._cuts.get(handle)) is None:
            hint = "If it was a read, run it again. What a write did is in: lql log"
            raise LqlError(Fault.NO_SUCH_OBJECT, "This server does not hold that part of an answer.", hint=hint)
        return self.first(cut.rest)

    def refuse_if_cut(self, texts: Iterable[str]) -> None:
        """Written back, the first part of a description would take the place of the whole."""
        for text in (_words(text) for text in texts if len(text) > _SHORTEST_PART):
            for handle, cut in self._cuts.items():
                if cut.before in text and cut.after not in text:
                    hint = f'Edit with --append, or --old and --new. For the rest: lql_read ["{MORE}","{handle}"]'
                    raise LqlError(Fault.INVALID_VALUE, "The text is only part of an answer that was cut.", hint=hint)


def _words(text: str) -> str:
    return " ".join(text.split())
