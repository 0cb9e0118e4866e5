"""The record that every reader produces, and the bookkeeping that pairs a call with its result."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

# A closed call can still be amended by an end event that the agent logged a little late.
_AMENDABLE_CALLS = 16


class Ending(Enum):
    """How a whole command line ended."""

    ZERO = auto()
    NONZERO = auto()
    KILLED = auto()  # a non-zero code that came from a timeout or an interrupt, not from the program
    NOT_LOGGED = auto()  # it ran, and the log has no code
    REFUSED = auto()  # denied, cancelled or blocked before it started
    PENDING = auto()  # unanswered or still running where this file stops

    @classmethod
    def of(cls, code: int) -> "Ending":
        if code == 0:
            return cls.ZERO
        return cls.KILLED if code in (-1, 124, 130, 137, 143) else cls.NONZERO


@dataclass(slots=True)
class ShellCall:
    """One command line that an agent handed to a shell, and what the agent saw of it."""

    id: str
    line: str
    session: str
    timestamp: str
    thread: str = ""  # the sub-agent, where one file holds several
    is_script: bool = False  # Codex's code mode: the lines were found inside JavaScript
    output: str = ""
    ending: Ending = Ending.PENDING
    issued: int = 0  # its place among the file's calls
    answered: int = 0  # how many calls had been issued when its result came


class Ledger:
    """The calls of one file, held only until nothing more can be learnt about them."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._held: dict[str, ShellCall] = {}
        self._closed: deque[str] = deque()

    def __contains__(self, call_id: str) -> bool:
        return call_id in self._seen

    def open(self, call: ShellCall) -> None:
        if call.id not in self._seen:
            self._seen.add(call.id)
            call.issued = len(self._seen)
            self._held[call.id] = call

    def get(self, call_id: str) -> ShellCall | None:
        return self._held.get(call_id)

    def close(self, call: ShellCall, ending: Ending) -> None:
        call.ending = ending
        if not call.answered:
            call.answered = len(self._seen)
            self._closed.append(call.id)

    def discard(self, call: ShellCall) -> None:
        self._held.pop(call.id, None)

    @property
    def has_settled(self) -> bool:
        return len(self._closed) > _AMENDABLE_CALLS

    def settled(self) -> Iterator[ShellCall]:
        """Release the calls that are final, in the order of their results."""
        while self.has_settled:
            if call := self._held.pop(self._closed.popleft(), None):
                yield call

    def remaining(self) -> Iterator[ShellCall]:
        """Release everything, at the end of the file."""
        for call in list(self._held.values()):
            self.close(call, call.ending)
        yield from (self._held[call_id] for call_id in self._closed if call_id in self._held)


def text_blocks(content: object) -> list[str]:
    """Both agents write a result as either a string or a list of typed blocks."""
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block, dict) and isinstance(block.get("text"), str)]
    return [content] if isinstance(content, str) else []
