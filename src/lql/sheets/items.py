"""From the entries of a file to items, in which each key has a meaning or is a fault."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues.checksums import CHECKSUM, Checksum
from lql.model import values
from lql.model.results import Json
from lql.model.words import fold
from lql.sheets import damage, keys
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults
from lql.sheets.keys import ID, REF, Key
from lql.sheets.trackers import TO_IMPORT, tracker_of

MOST_ROWS = 50_000
_CORRECT_OR_IMPORT = f"Correct the file and apply it again. {TO_IMPORT}"


class Cell(NamedTuple):
    key: Key
    value: Json

    @property
    def is_blank(self) -> bool:
        return isinstance(self.value, str) and not self.value.strip()

    @property
    def is_empty(self) -> bool:
        return self.is_blank or self.value in (None, [])


class Item(NamedTuple):
    """An object of a JSON file, or a row of a sheet.

    id         the issue to update or, under --as-new, the one that is copied.
    is_row     it is from a sheet, where an empty cell is no value.
    is_listed  a program has printed it, as its further columns show.
    """

    number: int
    id: str
    ref: str
    cells: Sequence[Cell]
    checksum: Checksum | None = None
    is_row: bool = False
    is_listed: bool = False

    def text(self, name: str) -> str:
        return next((str(cell.value or "").strip() for cell in self.cells if cell.key.name == name), "")

    @property
    def name(self) -> str:
        return self.ref or self.id or self.text("title")

    @property
    def has_exported_line_end(self) -> bool:
        texts = (cell for cell in self.cells if isinstance(cell.value, str) and "\n" in cell.value.strip())
        return any(self.checksum and self.checksum.matches(cell.key.name, cell.value) for cell in texts)

    def was_exported(self, cell: Cell) -> bool:
        return bool(self.checksum and cell.key.shows and self.checksum.covers(cell.key.name))


class ItemReader:
    """With `as_new`, an entry with an `id` is created too. The keys that are `ignored` are left out."""

    def __init__(self, faults: Faults, *, as_new: bool, ignored: Collection[str]) -> None:
        self._faults, self._as_new, self._ignored = faults, as_new, set(map(fold, ignored))
        self._is_sheet = faults.unit == "row"
        self.read_only: dict[str, None] = {}
        """The keys that hold a value which nothing can write."""

    def read(self, entries: Iterable[Entry], name: str) -> Iterator[Item]:
        count = 0
        for count, entry in enumerate(entries, 1):
            if count > MOST_ROWS:
                message = f"{name} has over {MOST_ROWS:,} {self._faults.unit}s, which is the most for one plan."
                raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Split it into several files.")
            if entry.cells is None:
                self._faults.add(entry.number, None, "It is not an object.")
            elif count == 1 and not self._as_new and (tracker := tracker_of(key for key, _ in entry.cells)):
                message = f"{name} is an export of {tracker}, whose ids are not those of Linear. Nothing was written."
                raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=TO_IMPORT)
            elif item := self._item(entry, entry.cells):
                yield item
        if not count:
            self._faults.raise_any()
            raise LqlError(Fault.INVALID_PLAN, f"{name} has 0 items, so there is nothing to apply.", param="FILE")

    def _item(self, entry: Entry, pairs: Sequence[tuple[str, Json]]) -> Item | None:
        pairs = [pair for pair in pairs if fold(pair[0]) not in self._ignored] if self._ignored else pairs
        own = {(name, _text(value)) for key, value in pairs if (name := keys.about_the_item(key))}
        about = dict(sorted(own))
        flags = keys.UPDATING if about.get(ID) and not self._as_new else keys.CREATING
        checksum = Checksum.parse(about.get(CHECKSUM, ""))
        cells = [
            Cell(keys.meaning(key, flags, is_yes_or_no=type(value) is bool), value)
            for key, value in pairs
            if not keys.about_the_item(key)
        ]
        known = [cell for cell in cells if cell.key.name]
        item = Item(
            entry.number, about.get(ID, ""), about.get(REF, ""), known, checksum, self._is_sheet, entry.is_listed
        )

        names = Counter([*(name for name, _ in own), *(cell.key.name for cell in known if cell.key.gives)])
        problems = [f"The {name.removeprefix('--')} is given twice." for name, count in names.items() if count > 1]
        unwritten = [cell.key for cell in cells if not (cell.key.gives or cell.is_empty)]
        for key in unwritten:
            if not (key.shows or entry.is_listed):
                problems.append(keys.why_unknown(key.text, flags))
                self._faults.hint = _CORRECT_OR_IMPORT
            elif key.shows and key.shows.is_table and not item.id:
                problems.append(f"{key.text}: A new issue cannot be given those. Make each by itself afterwards.")
            else:
                self.read_only[key.text] = None
        if not (self._is_sheet or CHECKSUM in about) and any(
            v == "" and keys.about_the_item(k) == ID for k, v in pairs
        ):
            problems.append("The id is empty. To create an issue, leave that key out.")
        if self._is_sheet and CHECKSUM in about:
            problems += _damage_in_new_text(item, is_new=flags is keys.CREATING)
        for problem in problems:
            self._faults.add(item.number, item.name, problem)
        return self._with_issue(item, about.get(CHECKSUM)) if flags is keys.UPDATING else item

    def _with_issue(self, item: Item, checksum_text: str | None) -> Item | None:
        if not values.accepts(values.named_issue)(item.id) or values.named_issue(item.id).isdigit():
            advice = "To create the row, empty its id, call that column ref, or add --as-new."
            self._faults.add(item.number, None, f"The id {item.id[:40]!r} names no issue. {advice}")
            self._faults.hint = _CORRECT_OR_IMPORT
        elif checksum_text and not (item.checksum and item.checksum.matches("id", values.named_issue(item.id))):
            advice = "Export the issue again, or empty the checksum to write the row as it is."
            self._faults.add(item.number, item.name, f"The checksum is damaged, or is another row's. {advice}")
        else:
            return item
        return None


def _text(value: Json) -> str:
    return "" if value is None else str(value).strip()


def _damage_in_new_text(item: Item, *, is_new: bool) -> Iterator[str]:
    """What was typed into an export has no value in Linear to be compared with, and neither has a copy."""
    for cell in (cell for cell in item.cells if cell.key.gives and (is_new or not cell.key.shows)):
        is_intact = item.checksum and item.checksum.matches(cell.key.name, cell.value)
        if not is_intact and (found := damage.found_in(cell.value)):
            yield damage.fault(cell.key.text, found)
