"""The rows of a plan in CSV, as people and their spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lql.errors import Fault, LqlError
from lql.model.spreadsheets import unguarded
from lql.sheets import columns, linear_export
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults

_SEPARATORS = ",;\t|"
_MOST_ROWS_ABOVE_HEADER = 50
_LINE = re.compile(r".*\n|.+")
csv.field_size_limit(2**31 - 1)  # a description may be far longer than the default of 131,072 characters


def read(text: str, name: str, faults: Faults) -> Iterator[Entry]:
    """Yield each row below the header, numbered as a spreadsheet shows it. Empty rows are skipped."""
    separator, header_number, header = _find_header(text, name)
    _refuse_repeated_columns(header, name)
    from_linear = linear_export.has_header(header)
    last_needed = max((at for at, key in enumerate(header) if columns.is_checksum(key)), default=0)
    for number, cells in _rows_below(text, name, separator, header_number):
        if not any(map(str.strip, cells)) or [cell.strip() for cell in cells] == header:
            continue
        pairs = [(key, unguarded(cell)) for key, cell in zip(header, cells, strict=False)]
        if any(map(str.strip, cells[len(header) :])):
            faults.add(
                number, None, f"It has more cells than the header. Put a text that holds {separator!r} in quotes."
            )
        elif len(cells) <= last_needed and any(columns.is_id(key) and cell.strip() for key, cell in pairs):
            faults.add(number, None, "It ends before its checksum, so the file may have been cut short.")
        else:
            yield Entry(number, linear_export.translated(pairs) if from_linear else list(pairs))


def _reader(text: str, separator: str, *, strict: bool) -> "Iterator[list[str]]":
    lines = (line[0] for line in _LINE.finditer(text))  # StringIO would copy the whole text, at four bytes a character
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows_below(text: str, name: str, separator: str, header_number: int) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), 1):
            if number > header_number:
                yield number, cells
    except csv.Error as error:
        message = f"Row {number + 1} of {name} has a quote that is not closed where its cell ends: {error}."
        hint = 'Put the whole cell in quotes, and double each quote inside it: "a ""b"" c"'
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint) from None


def _find_header(text: str, name: str) -> tuple[str, int, list[str]]:
    """Return the separator, and the number and cells of the header: the first row that names the most columns."""
    found = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = islice(_reader(text, separator, strict=False), _MOST_ROWS_ABOVE_HEADER)
            for number, cells in enumerate(rows, 1):
                header = [cell.strip() for cell in cells]
                if any(map(columns.identifies_row, header)):
                    found.append((sum(map(columns.is_known, set(header))), separator, number, header))
    if not found:
        message = f"{name} is no plan: it is not JSON, and none of its first rows has a column `title` or `id`."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="To see a plan: lql apply --help")
    return max(found, key=lambda candidate: candidate[0])[1:]


def _refuse_repeated_columns(header: list[str], name: str) -> None:
    keys = linear_export.writable_keys(header) if linear_export.has_header(header) else header
    if problems := columns.repeats(keys):
        raise LqlError(Fault.INVALID_PLAN, f"In the header of {name}: {problems[0]}", param="FILE")
