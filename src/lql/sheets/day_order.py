"""Dates that a spreadsheet has saved as 9/2/2027: whether its day or its month comes first."""

import re
from collections.abc import Iterable, Iterator

from lql.sheets import damage
from lql.sheets.faults import Faults
from lql.sheets.items import Cell, Item


class DayOrder:
    """Learns the order from the dates that the checksums know and that no edit can explain, such as 25/3/2027."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._shown: set[bool] = set()
        self._suggested: set[bool] = set()
        """Whether the day is first, if no date such as 9/2/2027 was edited."""
        self.unsure: dict[str, None] = {}
        """The cells that are taken to be as exported, though they would be edits in the other order."""

    def settle(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items with such dates as 2027-02-09. From the first with two readings, they wait for the rest."""
        waiting: list[Item] = []
        for item in items:
            dates = list(filter(_days, item.cells))
            for cell in dates:
                self._learn(item, cell)
            if waiting or any(len(_days(cell)) > 1 for cell in dates):
                waiting.append(item)
            else:
                yield self._settled(item) if dates else item
        yield from map(self._settled, waiting)

    def _learn(self, item: Item, cell: Cell) -> None:
        if (day := _exported_day(item, cell)) and (order := _has_day_first(cell, day)) is not None:
            is_certain = len(_days(cell)) == 1 or cell.key.is_read_only
            (self._shown if is_certain else self._suggested).add(order)

    def _settled(self, item: Item) -> Item:
        return item._replace(cells=[cell._replace(value=self._day(item, cell) or cell.value) for cell in item.cells])

    def _day(self, item: Item, cell: Cell) -> str | None:
        days, exported = _days(cell), _exported_day(item, cell)
        if len(days) < 2 or cell.key.is_read_only:
            return exported
        if len(self._shown) == 1:
            return next((day for day in days if _has_day_first(cell, day) in self._shown), exported)
        if exported and len(self._shown | self._suggested) > 1:
            problem = f"{cell.key.text}: The file has dates with the day first and with the month first."
            self._faults.add(item.number, item.name, f"{problem} Write {' or '.join(days)}.")
        elif exported:
            self.unsure[f"{item.name} {cell.key.name} {exported}"] = None
        return exported


def _days(cell: Cell) -> list[str]:
    is_date = cell.key.shows and cell.key.shows.is_date and cell.value
    return damage.days_meant(str(cell.value)) if is_date else []


def _exported_day(item: Item, cell: Cell) -> str | None:
    return next((day for day in _days(cell) if item.checksum and item.checksum.matches(cell.key.name, day)), None)


def _has_day_first(cell: Cell, day: str) -> bool | None:
    """None if the cell does not say, as 2/2/2027 and 9-Feb-27 do not."""
    start = re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d", str(cell.value))
    month, number = map(int, day.split("-")[1:])
    orders = {(number, month): True, (month, number): False}
    return orders.get((int(start[1]), int(start[2]))) if start and month != number else None
