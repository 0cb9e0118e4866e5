"""The cells of a sheet that only go to the foot, though they may say that a row is done, or what it is linked to."""

from collections.abc import Mapping

from lql.imports import headings, states, vocabulary
from lql.imports.backlog import Backlog, Cell, Row
from lql.imports.columns import KEPT
from lql.imports.records import map_key
from lql.imports.references import Index
from lql.model.values import CLOSED_TYPES

MAY_CLOSE, MAY_LINK = "may close", "may link"
"""The parts that such cells get, so that the receipt names them as not carried over."""
_OF_CLOSING = "closed completed done resolved finished canceled fixed shipped delivered released signed accepted ended"
_OF_OPEN = "open active outstanding pending ongoing"
_OF_LINKS = (
    "parent parents child children sub subtask subtasks subitem subitems subissues block blocks blocked blocking "
    "blockers depends dependent dependents dependency dependencies predecessors prerequisites successor successors "
    "waiting waits"
)


def mark(backlog: Backlog, renamed: Mapping[str, str]) -> None:
    """A cell is let be if its row is closed or so linked anyway, or if --map has said what its column is."""
    unknown = (each for each, part in backlog.parts.items() if part == KEPT and map_key(each) not in renamed)
    said, index = {heading: {*headings.stems(heading)} for heading in unknown}, Index(backlog.rows)
    linked = {frozenset((row, other)) for row in backlog.rows for _, other in row.references}

    def part_of(row: Row, cell: Cell) -> str:
        if cell.part or cell.heading not in said:
            return cell.part
        if vocabulary.is_no(cell.text):
            return MAY_CLOSE if said[cell.heading] & {*_OF_OPEN.split()} and row.state_type not in CLOSED_TYPES else ""
        is_of_links, is_number = said[cell.heading] & {*_OF_LINKS.split()}, not any(map(str.isalpha, cell.text))
        named = [*index.rows_in(cell)] if is_of_links or not (is_number or len(cell.text) > 500) else []
        if named and all(isinstance(each, Row) for each in named):
            return "" if all(each is row or {row, each} in linked for each in named) else MAY_LINK
        if is_of_links:
            return MAY_LINK
        is_of_closing = said[cell.heading] & {*_OF_CLOSING.split()} and not cell.text.isdigit()
        closes = states.has_happened(cell.text) if is_of_closing else False
        closes = closes or vocabulary.state_type(cell.text[:100]) in CLOSED_TYPES
        return MAY_CLOSE if closes and row.state_type not in CLOSED_TYPES else ""

    for row in backlog.rows:
        row.kept = [cell._replace(part=part_of(row, cell)) for cell in row.kept]
