"""Rows of cells as aligned columns that fit the terminal's width."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

Cell = tuple[str, str]
"""A cell's text and its style."""

_GAP = 2
_MAIN_COLUMNS = ("title", "name", "changes", "body", "summary", "detail", "command")
"""What a reader scans for. The first that a table has gets the room that is left over."""
_READABLE_WIDTH = 30
_SIDE_COLUMN_WIDTH = 16
_NEVER_WRAPPED = ("id", "uuid")


class Columns:
    """A table for rich to print, at a small part of the cost of its own `Table`.

    The main column never shrinks below a readable width. Other long columns wrap, and those that still do not fit, from
    the right, are printed on a line of their own under each row as `name: value`.
    """

    def __init__(self, names: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        self._names, self._rows = names, rows

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        widths = self._widths(options.max_width)
        yield from _row(console, [(name, "bold") for name in self._names], widths)
        yield Segment("─" * _total(widths) + "\n")
        indent = " " * min(next(iter(widths.values())) + _GAP, options.max_width // 4)
        for row in self._rows:
            yield from _row(console, row, widths)
            moved = (f"{self._names[i]}: {text}" for i, (text, _) in enumerate(row) if text and i not in widths)
            for line in _packed(console, list(moved), options.max_width - len(indent)):
                yield Segment(f"{indent}{line}", Style(dim=True))
                yield Segment.line()

    def _widths(self, available: int) -> dict[int, int]:
        """Return the width of each column that fits, by its position."""
        natural = {
            index: max(_width(name), *(_width(row[index][0]) for row in self._rows), 1)
            for index, name in enumerate(self._names)
        }
        if _total(natural) <= available:
            return natural
        named = (self._names.index(name) for name in _MAIN_COLUMNS if name in self._names)
        main = next(named, max(natural, key=lambda index: natural[index]))
        widths = {index: min(width, self._least_width(index, main), available) for index, width in natural.items()}
        for index in reversed(natural):
            if _total(widths) > available and index != main:
                del widths[index]
        for index in (main, *widths):
            widths[index] = min(natural[index], widths[index] + available - _total(widths))
        return widths

    def _least_width(self, index: int, main: int) -> int:
        if self._names[index] in _NEVER_WRAPPED:
            return len("00000000-0000-0000-0000-000000000000")
        return _READABLE_WIDTH if index == main else _SIDE_COLUMN_WIDTH


def _width(text: str) -> int:
    return max(map(cell_len, text.split("\n")))


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + _GAP * (len(widths) - 1)


def _wrapped(console: Console, text: str, width: int) -> list[str]:
    if "\n" not in text and cell_len(text) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]


def _row(console: Console, cells: Sequence[Cell], widths: dict[int, int]) -> Iterator[Segment]:
    wrapped = (_wrapped(console, cells[index][0], width) for index, width in widths.items())
    for pieces in zip_longest(*wrapped, fillvalue=""):
        padding = 0
        for piece, (index, width) in zip(pieces, widths.items(), strict=True):
            if piece:
                style = cells[index][1]
                yield Segment(" " * padding + piece, Style.parse(style) if style else None)
                padding = 0
            padding += width + _GAP - cell_len(piece)
        yield Segment.line()


def _packed(console: Console, facts: Sequence[str], width: int) -> list[str]:
    """Put the facts on as few lines as fit. One is broken only if it is longer than a line."""
    lines: list[str] = []
    for fact in facts:
        if lines and "\n" not in fact and cell_len(lines[-1]) + _GAP + cell_len(fact) <= width:
            lines[-1] += " " * _GAP + fact
        else:
            lines += _wrapped(console, fact, width)
    return lines
