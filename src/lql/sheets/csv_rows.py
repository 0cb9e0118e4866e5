"""The rows of a plan in CSV, as people and their spreadsheets save it."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues.checksums import CHECKSUM
from lql.model import values
from lql.model.hidden_text import unmarked
from lql.model.spreadsheets import unguarded
from lql.model.words import excerpt
from lql.sheets import keys, linear_export
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults
from lql.sheets.trackers import TO_IMPORT

_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 50
_MOST_TITLE_ROWS = 4
_LONGEST_HEADING = 30
_SECOND_TABLE = "It is the header of another table. Give the file one header, or each table a file."
_EMPTY_OR_RULE = r"\s*(:?-{3,}:?\s*)?"
_LINE = re.compile(r".*\n|.+")
csv.field_size_limit(2**31 - 1)  # a description may be far longer than the default of 131,072 characters


class Header(NamedTuple):
    separator: str
    number: int
    cells: list[str]


def below(
    text: str,
    name: str,
    header: Header,
    faults: Faults,
    note: Callable[[str], None],
    repeats: set[int] | None = None,
    *,
    keeps_indent: bool = False,
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row below the header, numbered as a spreadsheet shows it.

    Empty rows are skipped, and so are repeats of the header, whose numbers go to `repeats`.
    """
    _check_rows_above(islice(_reader(text, header.separator, strict=False), header.number - 1), faults, note)
    headings = _headings(header.cells)
    for number, cells in _rows_below(text, name, header, keeps_indent=keeps_indent):
        if _headings(cells) == headings:
            if repeats is not None:
                repeats.add(number)
        elif not all(re.fullmatch(_EMPTY_OR_RULE, cell) for cell in cells):
            yield number, cells


def too_many_cells(header: Header) -> str:
    return f"It has more cells than the header. Put a text that holds {header.separator!r} in quotes."


def read(text: str, name: str, faults: Faults, note: Callable[[str], None]) -> Iterator[Entry]:
    if not (found := find_header(text, _columns_of_a_plan)):
        message = f"{name} is no plan: it is not JSON, and none of its first rows has a column `title` or `id`."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=f"{TO_IMPORT}. To see a plan: lql apply --help")
    separator, _, header = found
    from_linear = linear_export.has_header(header)
    last_needed = max((at for at, key in enumerate(header) if keys.about_the_item(key) == CHECKSUM), default=0)
    for number, cells in below(text, name, found, faults, note):
        if _is_header(cells, at_least=2):
            faults.add(number, None, _SECOND_TABLE)
        pairs = [(key, unmarked(unguarded(cell))) for key, cell in zip(header, cells, strict=False)]
        if any(map(str.strip, cells[len(header) :])):
            faults.add(number, None, too_many_cells(found))
        elif cells[0].startswith("#") and len(cells) < max(len(header), 2):
            advice = f"Delete it or, if it is an issue, end each of its cells with {separator!r}, empty ones too."
            faults.add(number, None, f"It looks like a comment. {advice}")
        elif len(cells) <= last_needed and any(
            keys.about_the_item(key) == keys.ID and cell.strip() for key, cell in pairs
        ):
            faults.add(number, None, "It ends before its checksum, so the file may have been cut short.")
        else:
            yield Entry(number, linear_export.translated(pairs) if from_linear else list(pairs), from_linear)


def _filled(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _headings(cells: Iterable[str]) -> list[str]:
    return _filled(cell[:_LONGEST_HEADING].lower() for cell in cells)


def _is_header(cells: list[str], *, at_least: int) -> bool:
    filled = _filled(cells)
    is_short = len(filled) >= at_least and all(len(cell) < _LONGEST_HEADING for cell in filled)
    return is_short and all(map(keys.is_known, filled)) and any(map(keys.identifies_row, filled))


def _check_rows_above(rows: Iterable[list[str]], faults: Faults, note: Callable[[str], None]) -> None:
    """A title may stand above the header. Issues may not, as after a sort that took the header along."""
    above = [(number, filled) for number, cells in enumerate(rows, 1) if (filled := _filled(cells))]
    for number, filled in above:
        is_title = len(filled) == 1 or (len(filled) == 2 and filled[0].endswith(":"))  # Exported on:,Monday
        if _is_header(filled, at_least=1):
            faults.add(number, None, _SECOND_TABLE)
        elif not is_title or len(above) > _MOST_TITLE_ROWS or values.names_issue(filled[0]):
            faults.add(number, None, "It stands above the header. Move it below, or delete it.")
    if above:
        note(f"taken for a title above the header: {excerpt(' / '.join(filled[0] for _, filled in above), 120)}")


def _reader(text: str, separator: str, *, strict: bool, skips_spaces: bool = True) -> "Iterator[list[str]]":
    lines = (line[0] for line in _LINE.finditer(text))  # StringIO would copy the whole text, at four bytes a character
    return csv.reader(lines, delimiter=separator, skipinitialspace=skips_spaces, strict=strict)


def _rows_below(text: str, name: str, header: Header, *, keeps_indent: bool) -> Iterator[tuple[int, list[str]]]:
    """An indent is two spaces or more. Where a quote follows a space, the spaces must go for it to open a cell."""
    number, skips_spaces = 0, not keeps_indent or bool(re.search(rf'(?m)(?:^|{re.escape(header.separator)}) +"', text))
    try:
        for number, cells in enumerate(_reader(text, header.separator, strict=True, skips_spaces=skips_spaces), 1):
            if number > header.number:
                yield number, cells if skips_spaces else [re.sub(r"^(?: +$| (?! ))", "", cell) for cell in cells]
    except csv.Error as error:
        message = f"Row {number + 1} of {name} has a quote that is not closed where its cell ends: {error}."
        hint = 'Put the whole cell in quotes, and double each quote inside it: "a ""b"" c"'
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint) from None


def _columns_of_a_plan(cells: list[str]) -> int:
    return sum(map(keys.is_known, set(cells))) if any(map(keys.identifies_row, cells)) else 0


def find_header(text: str, known_columns: Callable[[list[str]], int]) -> Header | None:
    """Return the first row that names the most columns, under any separator."""
    found = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = islice(_reader(text, separator, strict=False), _MOST_ROWS_ABOVE_HEADER)
            for number, cells in enumerate(rows, 1):
                header = Header(separator, number, [cell.strip() for cell in cells])
                if count := known_columns(header.cells):
                    found.append((count, header))
    return max(found, key=lambda candidate: candidate[0])[1] if found else None
