"""Parents and relations. A reference means a row of the same file, and never an issue that Linear has."""

import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from lql.imports import vocabulary
from lql.imports.backlog import Backlog, Cell, Row
from lql.imports.records import map_key, plain, whole_number
from lql.imports.sheet_dialects import NOTION_LINK
from lql.sheets.faults import Faults

LINKS = {"blocked_by": "blocked-by", "blocks": "blocks", "duplicate_of": "duplicate-of", "related": "related"}
"""The columns that relate issues, with the word for each relation. Of two for one pair, the earlier here is made."""
_FINISH_TO_START = r"(?i)(\d[\d.]*)\s*FS\s*([+-].*)?"
"""A predecessor in MS Project or Smartsheet, with its lag. Their SS, FF and SF do not block."""
UNCERTAIN = "uncertain parent"
"""The part of a cell that fits a row of the file, and may mean something else."""
_EPICS = ("epic", "epicid", "epickey")
_MOST_COMMAS_IN_A_TITLE = 8


def _key(text: str) -> str:
    return whole_number(" ".join(text.casefold().split()).strip("#[]'\"`"))


class Index:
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
            pieces = (
                re.split(NOTION_LINK, cell.text) if re.search(NOTION_LINK, cell.text) else [*self._listed(cell.text)]
            )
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

    def _listed(self, text: str) -> Iterator[str]:
        """The members of a list. A title may have commas of its own, so the longest run that names a row is one."""
        parts, at = re.split(r"([,;|\n])", text), 0
        while at < len(parts):
            ends = range(min(len(parts), at + 1 + 2 * _MOST_COMMAS_IN_A_TITLE), at + 1, -2)
            runs = ((end, "".join(parts[at:end])) for end in ends)
            end, run = next((each for each in runs if self._rows.get(_key(each[1]))), (at + 1, parts[at]))
            yield run
            at = end + 1


def _is_certain(row: Row, cell: Cell, parent: Row, index: Index) -> bool:
    """Epics are often numbered apart from the rows. A column such as Epic Title says which one is meant."""
    sister = re.sub(r"(id|key)$", "", plain(cell.heading)) + "(title|name|summary|subject)?"
    others = (each for each in (*row.kept, *row.all("parent")) if each.heading != cell.heading)
    agree = [
        _key(each.text) == _key(parent.title) or parent in index.rows_in(each)
        for each in others
        if re.fullmatch(sister, plain(each.heading)) and not vocabulary.is_no(each.text)
    ]
    if agree or plain(cell.heading) not in _EPICS:
        return all(agree)
    types = [each.text for each in parent.kept if re.fullmatch(r".*type|kind|level|tracker", plain(each.heading))]
    return any(re.match(r"(?i)\W*epic(?![a-z])", text) for text in types or (parent.id, parent.title))


def connect(backlog: Backlog, faults: Faults, renamed: Mapping[str, str]) -> Backlog:
    """Give the rows their parents and links, and put each parent before its children."""
    rows, index = backlog.rows, Index(backlog.rows)
    named = [(row, cell, found) for row in rows for cell in row.all("parent") for found in index.rows_in(cell)]
    uncertain = {
        cell.heading
        for row, cell, found in named
        if isinstance(found, Row) and map_key(cell.heading) not in renamed and not _is_certain(row, cell, found, index)
    }
    for row, cell, found in named:
        if cell.heading in uncertain:
            row.kept.append(cell._replace(part=UNCERTAIN))
        elif isinstance(found, Cell):
            row.kept.append(found)
        elif found is row:
            row.kept.append(cell.as_remark())
        elif row.parent in (None, found):
            row.parent = found
            row.references.append((cell._replace(text=found.name), found))
        else:
            row.kept.append(cell._replace(text=found.name))
    pairs: dict[frozenset[Row], tuple[str, Row | None]] = {}
    for part, word in LINKS.items():
        cells = [(row, cell) for row in rows for cell in row.all(part)]
        is_yes_or_no = {cell.text for _, cell in cells if "block" in cell.heading.lower()} == {"0", "1"}
        for row, cell in cells:
            for other in [cell] if is_yes_or_no else index.rows_in(cell):
                if isinstance(other, Cell):
                    row.kept.append(other)
                elif _link(row, word, other, pairs):
                    row.references.append((cell._replace(text=other.name), other))
                else:
                    row.kept.append(cell._replace(text=other.name))
    parts = {heading: part for heading, part in backlog.parts.items() if heading not in uncertain}
    return backlog._replace(rows=_parents_first(rows, faults), parts=parts)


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
