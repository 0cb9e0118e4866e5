"""Whether a row is open, finished, canceled or no issue at all. Several of its cells may have a say."""

import re
from collections.abc import Iterable, Iterator

from lql.imports import dates, vocabulary
from lql.imports.backlog import Cell, Row
from lql.imports.records import plain
from lql.model.values import CLOSED_TYPES

_OVER = (*CLOSED_TYPES, "deleted")
_PROGRESS = r"(\d{1,3}(?:[.,]\d+)?)\s*(%?)"
_MAY_BE_A_TARGET = r"(?i)(?!.*actual).*(?:completion|finish\b)"
_NO_DATE = r"(?<!\d)(?:0001|1601|1753|1899|190[04]|1969|1970)(?!\d)|^(?:0+[/.-]|\d\d?[/.-]0+[/.-])"
"""What spreadsheets and databases make of an empty date."""
_MARKS = {"canceled": "canceled", "completed": "completed", "done": "completed"}
"""The columns that hold a tick or a date, with the type of state that it stands for."""


def full_progress(cells: Iterable[str]) -> int:
    """The bare number that means finished: a spreadsheet may save 100% as 1."""
    numbers = (found for cell in cells if (found := re.fullmatch(_PROGRESS, cell)))
    return 100 if any(found[2] or float(found[1].replace(",", ".")) > 1 for found in numbers) else 1


def holds_targets(closing_dates: Iterable[Cell]) -> bool:
    """A plan's `Completion date` may be when a row is to be done. One that is yet to come shows it."""
    return any(dates.is_to_come(cell.text) and re.match(_MAY_BE_A_TARGET, cell.heading) for cell in closing_dates)


def settle(row: Row, *, is_board: bool, has_targets: bool, full: int, stated: str | None) -> None:
    """The source's own category says whether it is closed, and the status in which way. Else the other cells do.

    A type that the source has `stated` outranks them all.
    """
    status = row.first("state")
    named, category = vocabulary.state_type(status), vocabulary.state_type(row.first("category"))
    resolved, progress = vocabulary.resolved_as(row.first("resolution")), _progress(row.first("progress"), full)
    says_open = progress in ("started", "unstarted") or any(vocabulary.is_no(cell.text) for cell in row.all("done"))
    overruled = ["completed"] * (has_targets or (says_open and not is_board))
    marked = next((kind for part, kind in _MARKS.items() if part not in overruled and _is_set(row, part)), None)
    if is_board and marked:  # a finished card stays in its column
        category = marked
    elif not category and named in _OVER and _is_unresolved(row) and not vocabulary.is_usual_state(status):
        category = "started"
    row.state_type = category if category and (category in _OVER) != (named in _OVER) else named or category
    row.state_type = stated or row.state_type or marked or resolved or progress
    if row.state_type == "completed" and "canceled" in (resolved, not named and vocabulary.resolved_as(status)):
        row.state_type = "canceled"
    row.kept += _untold(row, resolved, progress, is_board=is_board)


def why_left_out(row: Row) -> str | None:
    if plain(row.id + row.title) in ("total", "totals", "grandtotal", "subtotal", "sum") and not row.first("state"):
        return "total"
    if row.state_type == "deleted" or _is_set(row, "deleted"):
        return "deleted"
    return "archived while open" if _is_set(row, "archived") and row.state_type not in CLOSED_TYPES else None


def _progress(text: str, full: int) -> str | None:
    if not (found := re.fullmatch(_PROGRESS, text)):
        return vocabulary.state_type(text)
    share = float(found[1].replace(",", "."))
    return "completed" if share == full else "started" if 0 < share < full else None if share else "unstarted"


def _untold(row: Row, resolved: str | None, progress: str | None, *, is_board: bool) -> Iterator[Cell]:
    """The cells that the state does not tell: those that it overrules, and as remarks those that say more."""
    is_closed = row.state_type in CLOSED_TYPES
    for cell in row.all("resolution"):
        tells_how = plain(cell.heading) == "closereason" and len(cell.text.split()) > 2
        if _is_unresolved(row):
            yield from [cell] * is_closed
        elif not (is_closed and (resolved or tells_how)):
            yield cell
        elif not (vocabulary.is_usual_state(cell.text) and resolved == row.state_type):
            yield cell.as_remark()
    for cell in row.all("progress"):
        if not progress or (progress == "completed") != (row.state_type == "completed"):
            yield cell
        elif progress == "started":
            yield cell.as_remark()
    yield from (cell for cell in row.all("category") if not vocabulary.state_type(cell.text))
    for part, kind in _MARKS.items():
        for cell in row.all(part):
            if _is_date(cell.text):
                yield cell.as_remark() if is_closed else cell
            elif vocabulary.is_no(cell.text):
                yield from [cell] * (row.state_type == kind and not is_board)
            elif not (vocabulary.is_yes(cell.text) and row.state_type == kind):
                yield cell
    for part in ("archived", "deleted"):
        said = (cell for cell in row.all(part) if not vocabulary.is_no(cell.text))
        yield from (cell.as_remark() if _is_set(row, part) else cell for cell in said)


def _is_unresolved(row: Row) -> bool:
    return plain(row.first("resolution")) in ("unresolved", "reopened")


def _is_set(row: Row, part: str) -> bool:
    return has_happened(row.first(part))


def has_happened(text: str) -> bool:
    """A tick, or a date. One that is yet to come is only a target."""
    return vocabulary.is_yes(text) or (_is_date(text) and not (dates.is_to_come(text) or re.search(_NO_DATE, text)))


def _is_date(text: str) -> bool:
    """Which day it is does not matter here. A count such as 3/5 is none."""
    return bool(re.search(r"\d{4}|\d+\D+\d+\D+\d|\d\W*[^\W\d]{3,}\W*\d\d", text))
