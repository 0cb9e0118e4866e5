"""From records to rows. This needs no request."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from lql.imports import columns, comments, dates, remarks, states, vocabulary
from lql.imports.backlog import Backlog, Cell, Row
from lql.imports.records import Record, plain, texts
from lql.imports.sources import LEFT_OUT, Source
from lql.model.dates import local, now
from lql.model.results import Json
from lql.sheets.faults import Faults

IN_ANOTHER_UNIT = "estimate in another unit"
_LONGEST_TITLE = 255
_NAMES = ("assignee", "labels", "project", "milestone", "estimate")
_OF_ASSIGNEE = "(assignee|assignedto|owner)(email|emailaddress|name|fullname)"


def read(
    records: Sequence[Record], source: Source, faults: Faults, renamed: Mapping[str, str], date_order: str | None
) -> Backlog:
    records = list(source.prepare(records))
    headings = dict.fromkeys(key for record in records for key, _ in record.cells if key != LEFT_OUT)
    parts, rivals = columns.with_stand_ins(headings, source, renamed)
    found, used = [], dict(parts)
    for record in records:
        own = columns.of_record(record, parts, rivals)
        used |= {heading: part for heading, part in own.items() if part != parts[heading]}
        found.append((record, _sorted_into_parts(record, own, renamed)))
    dated = (cell.text for _, row in found for part in ("due", "created", "completed") for cell in row.all(part))
    order = date_order or dates.order_shown(dated)
    ranks = {cell for _, row in found for cell in row.all("priority")}
    scales = {
        heading: remarks.priorities(heading, {c.text for c in ranks if c.heading == heading}, source.most_urgent)
        for heading in sorted({cell.heading for cell in ranks})
    }
    is_board = any(plain(heading) in vocabulary.BOARD_COLUMNS.split() for heading in parts)
    full = states.full_progress(row.first("progress") for _, row in found)
    rows: list[Row] = []
    left_out: dict[str, list[str]] = {}
    for record, row in _each_once(found, faults):
        is_mapped = any(plain(str(v)) in renamed for heading, v in record.cells if parts.get(heading) == "state")
        states.settle(row, is_board=is_board, full=full, stated=None if is_mapped else source.state_type(record))
        if reason := record.get(LEFT_OUT) or states.why_left_out(row):
            left_out.setdefault(str(reason), []).append(row.id or f"{faults.unit} {row.number}")
            continue
        if not row.title:
            faults.add(row.number, row.id, "The title is missing.")
        row.description = source.markup(row.first("description"))
        row.priority = next((scales[cell.heading].get(cell.text) for cell in row.all("priority")), None)
        row.kept += [cell for cell in row.all("priority") if row.priority is None and not vocabulary.is_no(cell.text)]
        for value in (value for heading, value in record.cells if parts.get(heading) == "comments"):
            row.comments += comments.in_cell(value, source.markup, lambda date: _in_the_past(date, order))
        with faults.noting(row.number, row.id or row.title):
            _settle_dates(row, date_order, order)
        rows.append(row)
    priorities = {word: level for scale in scales.values() for word, level in scale.items()}
    filled = {heading for record in records for heading, value in record.cells if value not in (None, "")}
    used = {heading: part for heading, part in used.items() if part != columns.NOT_KEPT or heading in filled}
    return Backlog(source, named(rows), used, left_out, priorities)


def named(rows: list[Row]) -> list[Row]:
    """Give each row a name of its own, and a title that Linear takes."""
    seen: Counter[str] = Counter()
    for row in rows:
        whole, row.title = row.title, " ".join(row.title.split())
        if len(row.title) > _LONGEST_TITLE:
            row.title = row.title[: _LONGEST_TITLE // 2].rstrip() + "…"
            row.description = f"{whole}\n\n{row.description}".strip()
        name = row.id or row.title
        seen[name.casefold()] += 1
        row.name = name if seen[name.casefold()] == 1 else f"{name} ({seen[name.casefold()]})"
    return rows


def _sorted_into_parts(record: Record, parts: Mapping[str, str], renamed: Mapping[str, str]) -> Row:
    row = Row(record.number, "", "")
    for heading, value in record.cells:
        part = parts.get(heading, columns.NOT_KEPT)
        said = texts(value) if part not in (columns.NOT_KEPT, "comments") else []
        if part == "labels" and isinstance(value, str):
            said = texts(re.split(r"[,;|\n]", value))
        if part == "project":
            row.headings = [*row.headings, *said]
        if part in (*_NAMES, "state", "priority"):
            said = [renamed.get(plain(text), text) for text in said]
        cells = [Cell(heading, text, part * (part != columns.KEPT)) for text in said]
        if part != columns.KEPT and part not in (*vocabulary.FROM_SEVERAL, "assignee"):
            room = 0 if row.all(part) else 1
            row.kept += cells[room:]
            cells = cells[:room]
        (row.kept if part == columns.KEPT else row.cells.setdefault(part, [])).extend(cells)
    row.id, row.title = row.first("id"), row.first("title")
    row.people = {text: said for text, said in _people(record, parts) if plain(text) not in renamed}
    row.particulars = sorted(cell.text for cell in row.kept if not cell.part)
    row.kept = [c._replace(part=IN_ANOTHER_UNIT) if not c.part and _is_estimate(c.heading) else c for c in row.kept]
    return row


def _is_estimate(heading: str) -> bool:
    name, remark = remarks.split(heading)
    return bool(remark) and plain(name) in vocabulary.COLUMNS["estimate"].split()


def _people(record: Record, parts: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Each assignee with its name and email, from its own object or from a column such as Assignee email."""
    beside = [text for key, value in record.cells if re.fullmatch(_OF_ASSIGNEE, plain(key)) for text in texts(value)]
    for value in (value for heading, value in record.cells if parts.get(heading) == "assignee"):
        members: Json = value.get("nodes", value) if isinstance(value, dict) else value
        for member in members if isinstance(members, list) else [members]:
            said = texts([member.get("name"), member.get("email")]) if isinstance(member, dict) else beside
            yield from ((text, [each for each in said if each != text]) for text in texts(member))


def _each_once(found: Sequence[tuple[Record, Row]], faults: Faults) -> Iterator[tuple[Record, Row]]:
    """Pages of an export may overlap, so an issue may come twice. Two issues with one id are a fault."""
    by_id: dict[str, Row] = {}
    for record, row in found:
        first = by_id.setdefault(row.id, row) if row.id else row
        if first is row:
            yield record, row
        elif any(first.first(part) != row.first(part) for part in ("title", "description")):
            faults.add(row.number, row.id, f"{faults.unit.capitalize()} {first.number} has this id too.")


def _settle_dates(row: Row, asked: str | None, shown: str | None) -> None:
    """A date that cannot be read is kept as text. But a due date that could be either of two days is a fault."""

    def order(part: str) -> str | None:
        return asked or next((remarks.date_order(cell.heading) for cell in row.all(part)), None) or shown

    row.created = _in_the_past(row.first("created"), order("created"))
    row.kept += [] if row.created else row.all("created")
    start, end = dates.span(row.first("due"), order("due"))
    row.due, row.due_as_written = (str(dates.own_day(end)), str(end.date())) if end else (None, "")
    if end:
        row.kept += [cell.as_remark() for cell in row.all("due") if start]
    else:
        row.kept += [cell for cell in row.all("due") if not vocabulary.is_no(cell.text)]


def _in_the_past(text: str, order: str | None) -> datetime | None:
    """Linear takes no other date of creation."""
    try:
        when = dates.moment(text, order)
    except dates.AmbiguousDate:
        return None
    when = local(when.isoformat()) if when and 1970 < when.year <= now().year else None
    return when if when and when < now() else None
