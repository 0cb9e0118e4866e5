"""The record that every reader produces, and the bookkeeping that pairs a call with its result."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from lql.audit.logs import instructions
from lql.audit.logs.instructions import Instruction

Record = Mapping[str, Any]

# A closed call can still be amended by an end event that the agent logged a little late.
_AMENDABLE_CALLS = 16
_MAX_INSTRUCTIONS = 400  # the latest of one log
_MAX_INSTRUCTION_CHARS = 100_000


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
    id_scope: str = ""  # tells calls apart where a model may reuse ids such as "call_0"; copies of a call share it
    is_script: bool = False  # Codex's code mode: the lines were found inside JavaScript
    folder: str = ""  # the working folder, as the log spells it
    output: str = ""
    ending: Ending = Ending.PENDING
    issued: int = 0  # its place among the file's calls
    answered: int = 0  # how many calls had been issued when its result came
    instructions: tuple[Instruction, ...] = ()  # what the agent had been given before it made the call

    @property
    def key(self) -> str:
        """The same for every copy of this call, in any file."""
        return self.id + self.id_scope


class OpenCalls:
    """The calls of one log, kept until nothing more can be learnt about them."""

    def __init__(self) -> None:
        self.folder = ""
        self.files_being_read: dict[str, str] = {}  # by the id of the call
        self._seen: set[str] = set()
        self._kept: dict[str, ShellCall] = {}
        self._closed: deque[str] = deque()
        self._instructions: tuple[Instruction, ...] = ()

    def __contains__(self, key: str) -> bool:
        return key in self._seen

    def open(self, call: ShellCall) -> bool:
        if is_new := call.key not in self._seen:
            self._seen.add(call.key)
            call.issued, call.instructions, call.folder = len(self._seen), self._instructions, self.folder
            self._kept[call.key] = call
        return is_new

    def get(self, key: str) -> ShellCall | None:
        return self._kept.get(key)

    def close(self, call: ShellCall, ending: Ending) -> None:
        call.ending = ending
        if not call.answered:
            call.answered = len(self._seen)
            self._closed.append(call.key)
            self.add_file(instructions.file_shown_by(call.line), call.output)

    def discard(self, call: ShellCall) -> None:
        self._kept.pop(call.key, None)

    def add_message(self, content: object, source: str = instructions.PROMPT) -> None:
        """Note text that the agent was given, for the calls that it makes from now on."""
        for text in text_blocks(content):
            for instruction in instructions.in_message(text[:_MAX_INSTRUCTION_CHARS], source):
                if instruction.text and instruction not in self._instructions:
                    self._instructions = (*self._instructions[1 - _MAX_INSTRUCTIONS :], instruction)

    def add_file(self, path: object, content: object) -> None:
        """Note a file that the agent read, if it is of a kind that holds instructions."""
        if isinstance(path, str) and instructions.is_instruction_file(path):
            self.add_message(content, instructions.file_source(path))

    def take_finished(self) -> Iterator[ShellCall]:
        """Release the calls that can no longer change, in the order of their results."""
        while len(self._closed) > _AMENDABLE_CALLS:
            if call := self._kept.pop(self._closed.popleft(), None):
                yield call

    def take_all(self) -> Iterator[ShellCall]:
        """Release every call, at the end of the log."""
        for call in list(self._kept.values()):
            self.close(call, call.ending)
        yield from (self._kept[key] for key in self._closed if key in self._kept)


def text_blocks(content: object) -> list[str]:
    """The texts of a message or result, which agents write as either a string or a list of blocks."""
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block, dict) and isinstance(block.get("text"), str)]
    return [content] if isinstance(content, str) else []


def objects_in(value: object) -> list[Record]:
    """The JSON objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
