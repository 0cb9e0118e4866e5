"""Collecting all that is wrong with a plan, so that one error can name it."""

from collections.abc import Iterator
from contextlib import contextmanager

from lql.errors import Fault, LqlError
from lql.model.words import counted

_MOST_LINES = 50
_MOST_NUMBERS = 5


class Faults:
    """The faults of a plan. `unit` is what the file's entries are called: item, or row."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self._places: dict[str, dict[int, str | None]] = {}
        self.has_unknown_name = False
        self.hint: str | None = None

    def add(self, number: int, name: str | None, problem: str) -> None:
        self._places.setdefault(problem, {}).setdefault(number, name)

    def add_error(self, number: int, name: str | None, error: LqlError) -> None:
        near = f" Did you mean {' or '.join(error.candidates[:3])}?" if error.candidates and error.given else ""
        self.add(number, name, error.message + near)
        self.has_unknown_name |= error.fault is Fault.UNKNOWN_NAME or error.field == "estimate"

    @contextmanager
    def noting(self, number: int, name: str | None) -> Iterator[None]:
        """Note an error of the block that is the plan's own fault, and go on."""
        try:
            yield
        except LqlError as error:
            if not is_of_the_plan(error):
                raise
            self.add_error(number, name, error)

    def lines(self) -> str:
        """Return a line for each problem, in the file's order. One that many entries share is stated once."""
        problems = sorted(list(self._places)[:_MOST_LINES], key=lambda problem: min(self._places[problem]))
        lines = [f"{self._where(self._places[problem])}: {problem}" for problem in problems]
        left_out = len(self._places) - len(lines)
        return "\n".join([*lines, f"and {left_out} more"] if left_out else lines)

    def __len__(self) -> int:
        return sum(map(len, self._places.values()))

    def raise_any(self) -> None:
        if self._places:
            message = f"The plan has {counted(len(self), 'fault')}; nothing was written."
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=self.hint, faults=self.lines())

    def _where(self, names: dict[int, str | None]) -> str:
        first, *others = sorted(names)
        name = " ".join((names[first] or "").split())[:40]
        also = ", ".join(map(str, others[:_MOST_NUMBERS]))
        also += f" and {len(others) - _MOST_NUMBERS} more" if others[_MOST_NUMBERS:] else ""
        return f"{self.unit} {first}{name and f' ({name})'}{also and f', also {also}'}"


def is_of_the_plan(error: LqlError) -> bool:
    """Whether correcting the file could mend the error, unlike a failure of the network."""
    return error.fault.type in ("validation", "not_found")
