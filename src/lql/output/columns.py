"""Rows of cells as aligned columns that fit the terminal's width."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

Cell = tuple[str, str]
"""A cell's text and its style."""

_GAP = 2
_MAIN_COLUMNS = ("after", "title", "name", "changes", "body", "summary", "detail", "command")
"""What a reader scans for. The first that a table has gets the room that is left over."""
_READ_WHOLE = {"changes", "body", "summary", "detail", "command", "error", "diff", "hint", "line", "moved"}
"""A table with one of these is a report to read, and not a list to scan."""
_MAIN_WIDTH, _SIDE_WIDTH = 20, 11
_WRAPPED_MAIN_WIDTH, _WRAPPED_SIDE_WIDTH = 30, 16
_KEPT_WHOLE = ("id", "uuid", "url", "at", "claimed_at")
_SHORTEST_BAR, _LONGEST_BAR = 10, 40


class Columns:
    """A table for rich to print, at a small part of the cost of its own `Table`.

    In a list each row is one line: a long cell ends in `…`, and the columns that do not fit are named underneath.
    In a report long cells wrap, and such columns are printed under each row as `name: value`.

    bars  for each row, the share of the full length that its bar fills, and the share that its track does.
    """

    def __init__(
        self, names: Sequence[str], rows: Sequence[Sequence[Cell]], bars: Sequence[tuple[float, float]] = ()
    ) -> None:
        self._names, self._bars, self._wraps = names, bars, bool(_READ_WHOLE & set(names))
        self._rows = (
            rows if self._wraps else [[(text.replace("\n", " "), style) for text, style in row] for row in rows]
        )

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        available = options.max_width
        widths = self._widths(max(available - (_GAP + _SHORTEST_BAR) * bool(self._bars), 1))
        left_out = [index for index in range(len(self._names)) if index not in widths]
        bar_length = min(available - _total(widths) - _GAP, _LONGEST_BAR)
        yield from self._row(console, [(name, "bold") for name in self._names], widths)
        yield Segment("─" * _total(widths) + "\n")
        indent = " " * min(next(iter(widths.values())) + _GAP, available // 4)
        for row, shares in zip_longest(self._rows, self._bars):
            yield from self._row(console, row, widths, _bar(shares, bar_length) if shares else "")
            moved = [f"{self._names[index]}: {row[index][0]}" for index in left_out if row[index][0] and self._wraps]
            yield from _dimmed(indent + line for line in _packed(console, moved, available - len(indent)))
        if left_out and not self._wraps:
            names = ", ".join(self._names[index] for index in left_out)
            yield from _dimmed(_wrapped(console, f"no room for {names}; choose columns with --fields", available))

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
        widths = {
            index: min(width, self._least_width(index, main, width), available) for index, width in natural.items()
        }
        # The last columns of a list are those that its line asked about, so labels give way first.
        for index in sorted(natural, key=lambda index: (self._wraps or self._names[index] != "labels", -index)):
            if _total(widths) > available and index != main:
                del widths[index]
        for index in (main, *widths):
            widths[index] = min(natural[index], widths[index] + available - _total(widths))
        return widths

    def _least_width(self, index: int, main: int, natural: int) -> int:
        name = self._names[index]
        if name in _KEPT_WHOLE and not (self._wraps and name == "url"):
            return natural
        if self._wraps:
            return _WRAPPED_MAIN_WIDTH if index == main else _WRAPPED_SIDE_WIDTH
        return _MAIN_WIDTH if index == main else max(_SIDE_WIDTH, _width(name))

    def _row(self, console: Console, cells: Sequence[Cell], widths: dict[int, int], bar: str = "") -> Iterator[Segment]:
        lines = (
            _wrapped(console, cells[index][0], width) if self._wraps else [_shortened(cells[index][0], width)]
            for index, width in widths.items()
        )
        for pieces in zip_longest(*lines, fillvalue=""):
            padding = 0
            for piece, (index, width) in zip(pieces, widths.items(), strict=True):
                if piece:
                    style = cells[index][1]
                    yield Segment(" " * padding + piece, Style.parse(style) if style else None)
                    padding = 0
                padding += width + _GAP - cell_len(piece)
            if bar:
                yield Segment(" " * padding + bar, Style(color="cyan"))
            yield Segment.line()


def _bar(shares: tuple[float, float], length: int) -> str:
    """Anything above zero shows."""
    filled, track = shares
    blocks = max(round(filled * length), filled > 0)
    return ("█" * blocks).ljust(round(track * length), "░")


def _width(text: str) -> int:
    return max(map(cell_len, text.split("\n")))


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + _GAP * (len(widths) - 1)


def _shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def _wrapped(console: Console, text: str, width: int) -> list[str]:
    if "\n" not in text and cell_len(text) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(console, width, overflow="fold")]


def _dimmed(lines: Iterable[str]) -> Iterator[Segment]:
    for line in lines:
        yield Segment(line, Style(dim=True))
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
