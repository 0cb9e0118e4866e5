"""Parents and relations. A reference means a row of the same file, and never an issue that Linear has."""

import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from lql.imports import vocabulary
from lql.imports.backlog import Cell, Row
from lql.imports.records import whole_number
from lql.imports.sheet_dialects import NOTION_LINK
from lql.sheets.faults import Faults

LINKS = {"blocked_by": "blocked-by", "blocks": "blocks", "duplicate_of": "duplicate-of", "related": "related"}
"""The columns that relate issues, with the word for each relation. Of two for one pair, the earlier here is made."""
_FINISH_TO_START = r"(?i)(\d[\d.]*)\s*FS\s*([+-].*)?"
"""A predecessor in MS Project or Smartsheet, with its lag. Their SS, FF and SF do not block."""


def _key(text: str) -> str:
    return whole_number(" ".join(text.casefold().split()).strip("#[]'\"`"))


class _Index:
    """The rows by their ids, else by another name such as Jira's numeric id, else by a title that only one has."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows: dict[str, Row | None] = {}
        for row in rows:
            self._rows[_key(row.title)] = None if _key(row.title) in self._rows else row
        self._rows |= {_key(cell.text): row for row in rows for cell in row.all("alias")}
        self._rows |= {_key(row.id): row for row in rows if row.id}

    def rows_in(self, cell: Cell) -> Iterator[Row | Cell]:
        """Each row that the cell names, and each piece of it that names none."""
        if self._rows.get(_key(cell.text)):
            pieces = [cell.text]
        else:
            pieces = re.split(NOTION_LINK if re.search(NOTION_LINK, cell.text) else r"[,;|\n]", cell.text)
        for piece in map(str.strip, pieces):
            if self._rows.get(_key(piece)):
                words = [piece]
            elif scheduled := re.fullmatch(_FINISH_TO_START, piece):
                words = [scheduled[1]]
                yield from [Cell(cell.heading, piece)] * bool(scheduled[2])
            else:
                words = re.split(r"\s+and\s+|[\s&+/]+", piece)
            found = [row for word in words if (row := self._rows.get(_key(word)))]
            if len(found) == len(words):
                yield from found
            elif not vocabulary.is_no(piece):
                yield cell._replace(text=piece)


def connect(rows: Sequence[Row], faults: Faults) -> list[Row]:
    """Give the rows their parents and links, and return them with each parent before its children."""
    index = _Index(rows)
    for row in rows:
        for cell, found in ((each, named) for each in row.all("parent") for named in index.rows_in(each)):
            if isinstance(found, Cell):
                row.kept.append(found)
            elif row.parent is None and found is not row:
                row.parent = found
            elif found not in (row, row.parent):
                row.kept.append(cell._replace(text=found.name))
    pairs: dict[frozenset[Row], tuple[str, Row | None]] = {}
    for part, word in LINKS.items():
        for row, cell in ((each, cell) for each in rows for cell in each.all(part)):
            for other in index.rows_in(cell):
                if isinstance(other, Cell):
                    row.kept.append(other)
                elif not _link(row, word, other, pairs):
                    row.kept.append(cell._replace(text=other.name))
    return _parents_first(rows, faults)


def _link(row: Row, word: str, other: Row, pairs: dict[frozenset[Row], tuple[str, Row | None]]) -> bool:
    """Link them, unless they are linked already. False if they cannot be: two issues have one relation at most."""
    if other is row or (word == "duplicate-of" and row.state_type != "canceled"):  # Linear would cancel it
        return False
    relation = {"blocked-by": ("blocks", other), "related": (word, None)}.get(word, (word, row))
    if (pair := frozenset((row, other))) not in pairs:
        pairs[pair] = relation
        row.links.append((word, other))
    return pairs[pair] == relation


def _parents_first(rows: Sequence[Row], faults: Faults) -> list[Row]:
    try:
        TopologicalSorter({row: [row.parent] for row in rows if row.parent}).prepare()
    except CycleError as cycle:
        loop = cycle.args[1]
        faults.add(loop[0].number, loop[0].name, f"Parents form a loop: {' > '.join(row.name for row in loop[:20])}.")
        return list(rows)
    ordered: dict[Row, None] = {}
    for row in rows:
        ancestry = [row]
        while (parent := ancestry[-1].parent) and parent not in ordered:
            ancestry.append(parent)
        ordered |= dict.fromkeys(reversed(ancestry))
    return list(ordered)
