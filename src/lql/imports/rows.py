"""From records to rows. This needs no request."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from lql.imports import accounts, columns, comments, dates, jira_markup, maps, remarks, states, vocabulary
from lql.imports.backlog import Backlog, Cell, Row
from lql.imports.records import AS_WRITTEN, LEFT_OUT, Cells, Record, by_heading, map_key, plain, texts
from lql.imports.sources import Source
from lql.model.dates import local, now
from lql.sheets.faults import Faults

_LONGEST_TITLE = 255


def read(
    records: Sequence[Record], source: Source, faults: Faults, asked: Mapping[str, str], date_order: str | None
) -> Backlog:
    records = list(source.prepare(records))
    headings = dict.fromkeys(key for record in records for key, _ in record.cells if key not in (LEFT_OUT, AS_WRITTEN))
    parts, used, found = _by_column(records, headings, source, asked)
    of_headings = maps.of_headings(asked, headings, [row for _, row in found])
    of_values = {old: new for old, new in asked.items() if old not in of_headings}
    if {*map(map_key, of_values)} & {*map(map_key, headings)}:  # a value is spelt like a heading
        parts, used, found = _by_column(records, headings, source, of_headings)
    mapped = maps.rename([row for _, row in found], of_values, headings)
    due = (cell.text for _, row in found for cell in row.all("due"))
    past = (cell.text for _, row in found for part in ("created", "completed") for cell in row.all(part))
    order = date_order or dates.order_shown(due, past)
    ranks = {cell for _, row in found for cell in row.all("priority")}
    scales = {
        heading: remarks.priorities(heading, {c.text for c in ranks if c.heading == heading}, source.most_urgent)
        for heading in sorted({cell.heading for cell in ranks})
    }
    is_board = any(plain(heading) in vocabulary.BOARD_COLUMNS.split() for heading in parts)
    full = states.full_progress(row.first("progress") for _, row in found)
    has_targets = states.holds_targets(cell for _, row in found for cell in row.all("completed"))
    rows: list[Row] = []
    left_out: dict[str, list[str]] = {}
    for record, row in _each_once(found, faults):
        stated = None if (row, "state") in mapped else source.state_type(record)
        states.settle(row, is_board=is_board, has_targets=has_targets, full=full, stated=stated)
        if reason := record.get(LEFT_OUT) or states.why_left_out(row):
            left_out.setdefault(str(reason), []).append(row.id or f"{faults.unit} {row.number}")
            continue
        if not row.title:
            faults.add(row.number, row.id, "The title is missing.")
        row.description = source.markup(row.first("description"))
        if source.markup is jira_markup.as_markdown:
            said = "\n\n".join(text for _, value in record.cells for text in texts(value))
            row.as_written += jira_markup.unconverted(said)
            row.kept += [Cell(f"In {colour}", text) for colour, text in jira_markup.coloured(said)]
        row.priority = next((scales[cell.heading].get(cell.text) for cell in row.all("priority")), None)
        row.kept += [cell for cell in row.all("priority") if row.priority is None and not vocabulary.is_no(cell.text)]
        for value in (value for heading, value in record.cells if parts.get(heading) == "comments"):
            row.comments += comments.in_cell(value, source.markup, lambda date: _in_the_past(date, order))
        with faults.noting(row.number, row.id or row.title):
            _settle_dates(row, date_order, order)
        row.identities = [*_identities(record, row, date_order or order)] if source.keeps_ids and row.id else []
        rows.append(row)
    priorities = {word: level for scale in scales.values() for word, level in scale.items()}
    return Backlog(source, named(rows), used, left_out, priorities)


def _by_column(
    records: Sequence[Record], headings: Iterable[str], source: Source, asked: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str], list[tuple[Record, Row]]]:
    """Each heading's part, the same with the columns that stood in for others, and each record's row."""
    parts, rivals = columns.with_stand_ins(headings, source, by_heading(asked))
    found, used = [], dict(parts)
    for record in records:
        own = columns.of_record(record, parts, rivals)
        used |= {heading: part for heading, part in own.items() if part != parts[heading]}
        found.append((record, accounts.row_of(record, own, source)))
    return parts, used, found


def _identities(record: Record, row: Row, order: str | None) -> Iterator[tuple[str, str]]:
    """These are a stored format. Every repository has a #2 and every Jira a 10001, so a number needs its time.

    That is taken as written, since a time with no zone is another moment on another machine.
    """
    repository, _, number = row.id.rpartition("#")
    yield from ((text.lower(), "") for key, value in record.cells if plain(key) == "uuid" for text in texts(value))
    with suppress(dates.AmbiguousDate, OverflowError):
        if when := dates.moment(row.first("created"), order):
            when = when.astimezone(UTC) if when.tzinfo else when.replace(second=0)  # a spreadsheet drops those
            yield from ((name, when.isoformat()) for name in (row.serial, number) if name)
    if repository:
        yield number, repository.casefold()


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


def _each_once(found: Sequence[tuple[Record, Row]], faults: Faults) -> Iterator[tuple[Record, Row]]:
    """Pages of an export may overlap, so an issue may come twice. Two that differ and have one id are a fault."""
    by_id: dict[str, tuple[Record, Row]] = {}
    for record, row in found:
        first = by_id.setdefault(row.id, (record, row)) if row.id and not record.get(LEFT_OUT) else (record, row)
        if first[1] is row:
            yield record, row
        elif _said(*first) != _said(record, row):
            faults.add(row.number, row.id, f"{faults.unit.capitalize()} {first[1].number} has this id too.")


def _said(record: Record, row: Row) -> Cells:
    return [(key, value) for key, value in record.cells if key not in row.dropped and value not in (None, "")]


def _settle_dates(row: Row, asked: str | None, shown: str | None) -> None:
    """A date that cannot be read is kept as text. But a due date that could be either of two days is a fault."""

    def order(part: str) -> str | None:
        return asked or next((remarks.date_order(cell.heading) for cell in row.all(part)), None) or shown

    def with_zone(part: str) -> str:
        return next((dates.in_zone_of(cell.heading, cell.text) for cell in row.all(part)), "")

    row.created = _in_the_past(with_zone("created"), order("created"))
    row.kept += [] if row.created else row.all("created")
    start, end = dates.span(with_zone("due"), order("due"))
    row.due_as_written = str(end.date()) if end else ""
    if end and not dates.is_far_fetched(end, row.first("due")):
        row.due = str(dates.own_day(end))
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
