"""Where each cell of a record goes. There are three places, and nothing else may pass over a cell.

It goes to a part of the row, whose reader keeps what it cannot use; or to the foot of the description; or it is
bookkeeping that its source declares, which the receipt names.
"""

import re
from collections.abc import Iterator, Mapping

from lql.imports import columns, comments, remarks, sheet_dialects, vocabulary
from lql.imports.backlog import Cell, Row
from lql.imports.records import AS_WRITTEN, LEFT_OUT, Record, members, plain, texts, whole_texts
from lql.imports.sources import Source
from lql.model.results import Json

IN_ANOTHER_UNIT = "estimate in another unit"
_OF_ASSIGNEE = "(assignee|assignedto|owner)(email|emailaddress|name|fullname)"


def row_of(record: Record, parts: Mapping[str, str], source: Source) -> Row:
    row = Row(record.number, "", "", as_written=texts(record.get(AS_WRITTEN)))
    for heading, value in (cell for cell in record.cells if cell[0] not in (LEFT_OUT, AS_WRITTEN) and cell[1] != ""):
        if (part := parts[heading]) == columns.NOT_KEPT:
            row.dropped += [heading] * bool(whole_texts(value))
            continue
        if part not in (columns.KEPT, "comments"):
            _give(row, part, heading, value)
        row.kept += (rest := _rest(part, heading, value, source.details_of(heading)))
        row.dropped += [f"details of {heading}"] * bool(source.details and rest != _rest(part, heading, value, ""))
    row.id, row.title = row.first("id"), row.first("title")
    row.people = dict(_people(record, parts))
    row.particulars = sorted(cell.text for cell in row.kept if not cell.part)
    row.kept = [c._replace(part=IN_ANOTHER_UNIT) if not c.part and _is_estimate(c.heading) else c for c in row.kept]
    return row


def _rest(part: str, heading: str, value: Json, details: str) -> list[Cell]:
    """What the cell says beyond what its part takes. An issue has no field for another name of its row."""
    if part == "comments":
        return [*comments.unread(heading, value, details)]
    is_taken = part != columns.KEPT and (part != "alias" or heading == sheet_dialects.PLACE)
    taken = ["no", *texts(value)] if is_taken else []
    return [Cell(heading, text) for text in whole_texts(value, details) if text not in taken]


def _give(row: Row, part: str, heading: str, value: Json) -> None:
    """A part that holds one value takes the first, and the others are kept."""
    said = texts(re.split(r"[,;|\n]", value) if part == "labels" and isinstance(value, str) else value)
    if part == "project":
        row.headings = [*row.headings, *said]
    cells = [Cell(heading, text, part) for text in said]
    room = len(cells) if part in (*vocabulary.FROM_SEVERAL, "assignee") else 0 if row.all(part) else 1
    row.cells.setdefault(part, []).extend(cells[:room])
    row.kept += cells[room:]


def _is_estimate(heading: str) -> bool:
    name, remark = remarks.split(heading)
    return bool(remark) and plain(name) in vocabulary.COLUMNS["estimate"].split()


def _people(record: Record, parts: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Each assignee with its name and email, from its own object or from a column such as Assignee email."""
    beside = [text for key, value in record.cells if re.fullmatch(_OF_ASSIGNEE, plain(key)) for text in texts(value)]
    for value in (value for heading, value in record.cells if parts.get(heading) == "assignee"):
        for member in members(value):
            said = texts([member.get("name"), member.get("email")]) if isinstance(member, dict) else beside
            yield from ((text, [each for each in said if each != text]) for text in texts(member))
