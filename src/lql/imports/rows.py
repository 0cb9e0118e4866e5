"""From records to rows: what the file says of each issue, in Linear's terms. This needs no request."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from lql.imports import columns, dates, vocabulary
from lql.imports.records import Record, plain, texts
from lql.imports.sources import LEFT_OUT, Source
from lql.model.dates import local, now
from lql.model.results import Json
from lql.model.values import CLOSED_TYPES
from lql.sheets.faults import Faults

_LONGEST_TITLE = 255
_NAMES = ("assignee", "labels", "project", "milestone", "estimate")
_OF_ASSIGNEE = "(assignee|assignedto|owner)(email|emailaddress|name|fullname)"
LINKS = {"blocked_by": "blocked-by", "blocks": "blocks", "duplicate_of": "duplicate-of", "related": "related"}
"""The columns that relate issues, with the word for each relation. Of two for one pair, the earlier here is made."""


class Cell(NamedTuple):
    heading: str
    text: str


class Comment(NamedTuple):
    body: str
    created: datetime | None


@dataclass(eq=False)
class Row:
    """An issue of the file.

    name        what the receipt calls it: its id, else its title, made unique.
    headings    those above it in a Markdown plan, and its ancestors' titles.
    particulars what its columns of no known meaning say.
    cells       what only the team or the other rows can settle, by part: names, and references to rows.
    state_type  None if the file does not say, or uses a word that lql does not know.
    people      for an assignee, the names and emails that the file gives beside it.
    kept        what has no place in the issue, for the foot of its description.
    """

    number: int
    id: str
    title: str
    name: str = ""
    headings: Sequence[str] = ()
    particulars: Sequence[str] = ()
    description: str = ""
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    state_type: str | None = None
    priority: int | None = None
    due: str | None = None
    created: datetime | None = None
    comments: list[Comment] = field(default_factory=list)
    parent: "Row | None" = None
    links: "list[tuple[str, Row]]" = field(default_factory=list)
    people: dict[str, list[str]] = field(default_factory=dict)
    kept: list[Cell] = field(default_factory=list)

    def all(self, part: str) -> list[Cell]:
        return self.cells.get(part, [])

    def first(self, part: str) -> str:
        return next((cell.text for cell in self.all(part)), "")


class Backlog(NamedTuple):
    """A whole file. `parts` is the mapping of its columns, and `left_out` has the ids of what is no issue, by why."""

    source: Source
    rows: list[Row]
    parts: Mapping[str, str] = {}
    left_out: Mapping[str, list[str]] = {}
    priorities: Mapping[str, int] = {}


def read(
    records: Sequence[Record], source: Source, faults: Faults, renamed: Mapping[str, str], date_order: str | None
) -> Backlog:
    records = list(source.prepare(records))
    headings = dict.fromkeys(key for record in records for key, _ in record.cells if key != LEFT_OUT)
    parts = columns.mapping(headings, source, renamed)
    found = [(record, _sorted_into_parts(record, parts, renamed)) for record in records]
    dated = (cell.text for _, row in found for part in ("due", "created", "completed") for cell in row.all(part))
    order = date_order or dates.order_shown(dated)
    priorities = vocabulary.priorities({row.first("priority") for _, row in found} - {""}, source.most_urgent)
    rows: list[Row] = []
    left_out: dict[str, list[str]] = {}
    for record, row in _each_once(found, faults):
        _settle_state(row)
        if reason := record.get(LEFT_OUT) or _why_left_out(row):
            left_out.setdefault(str(reason), []).append(row.id or f"{faults.unit} {row.number}")
            continue
        if not row.title:
            faults.add(row.number, row.id, "The title is missing.")
        row.description = source.markup(row.first("description"))
        row.priority = priorities.get(row.first("priority"))
        row.kept += row.all("priority") if row.priority is None else []
        row.comments = list(_comments(record, parts, source, order))
        with faults.noting(row.number, row.id or row.title):
            _settle_dates(row, order)
        rows.append(row)
    return Backlog(source, named(rows), parts, left_out, priorities)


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
        if part in (*_NAMES, "state", "priority"):
            said = [renamed.get(plain(text), text) for text in said]
        cells = [Cell(heading, text) for text in said]
        if part != columns.KEPT and part not in (*vocabulary.FROM_SEVERAL, "assignee"):
            room = 0 if row.all(part) else 1
            row.kept += cells[room:]
            cells = cells[:room]
        (row.kept if part == columns.KEPT else row.cells.setdefault(part, [])).extend(cells)
    row.id, row.title = row.first("id"), row.first("title")
    row.people = {text: said for text, said in _people(record, parts) if plain(text) not in renamed}
    row.particulars = sorted(cell.text for cell in row.kept if parts.get(cell.heading) == columns.KEPT)
    return row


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


def _settle_state(row: Row) -> None:
    """The source's own category says whether it is closed, and the status in which way. Else a tick or a date does."""
    status, resolution = row.first("state"), row.first("resolution")
    named, category = vocabulary.state_type(status), vocabulary.state_type(row.first("category"))
    if any(plain(cell.heading) == "sectioncolumn" for cell in row.all("state")) and _is_set(row, "completed"):
        category = "completed"  # Asana leaves a completed task in its section
    is_over = (*CLOSED_TYPES, "deleted")
    if (
        named in is_over
        and not category
        and plain(resolution) == "unresolved"
        and not vocabulary.is_usual_state(status)
    ):
        category = "started"
    row.state_type = category if category and (category in is_over) != (named in is_over) else named or category
    is_resolved = vocabulary.state_type_with_remark(resolution) in CLOSED_TYPES  # free text may say "not fixed yet"
    if row.state_type is None and _is_set(row, "canceled"):
        row.state_type = "canceled"
    elif row.state_type is None and (is_resolved or _is_set(row, "completed") or vocabulary.is_yes(row.first("done"))):
        row.state_type = "completed"
    if row.state_type == "completed" and vocabulary.state_type_with_remark(resolution) == "canceled":
        row.state_type = "canceled"
    row.kept += _overruled(row)


def _overruled(row: Row) -> Iterator[Cell]:
    """The cells about its state that say something else than the state which it gets. Dates are kept anyway."""
    is_closed = row.state_type in CLOSED_TYPES
    for cell in row.all("resolution"):
        is_open = plain(cell.text) in ("", "unresolved", "reopened")
        is_told = vocabulary.is_usual_state(cell.text) and vocabulary.state_type(cell.text) == row.state_type
        if is_closed if is_open else not is_told:
            yield cell
    yield from (cell for cell in row.all("category") if not vocabulary.state_type(cell.text))
    for part, state_type in (("done", "completed"), ("completed", "completed"), ("canceled", "canceled")):
        agrees = vocabulary.is_yes if row.state_type == state_type else vocabulary.is_no
        is_dated = part != "done" and re.search(r"\d\d", row.first(part))
        yield from (cell for cell in row.all(part) if not (agrees(cell.text) or is_dated))
    for part in ("archived", "deleted"):
        yield from (cell for cell in row.all(part) if not (_is_set(row, part) or vocabulary.is_no(cell.text)))


def _is_set(row: Row, part: str) -> bool:
    """Whether the column has a yes or a date."""
    return vocabulary.is_yes(text := row.first(part)) or len(re.findall(r"\d+", text)) > 1


def _why_left_out(row: Row) -> str | None:
    if plain(row.id + row.title) in ("total", "totals", "grandtotal", "subtotal", "sum") and not row.first("state"):
        return "total"
    if row.state_type == "deleted" or _is_set(row, "deleted"):
        return "deleted"
    return "archived while open" if _is_set(row, "archived") and row.state_type not in CLOSED_TYPES else None


def _settle_dates(row: Row, order: str | None) -> None:
    """A date that cannot be read is kept as text. But a due date that could be either of two days is a fault."""
    row.created = _in_the_past(row.first("created"), order)
    row.kept += [] if row.created else row.all("created")
    row.kept += [cell for part in ("completed", "canceled") for cell in row.all(part) if re.search(r"\d\d", cell.text)]
    due = dates.moment(row.first("due"), order)
    row.due = str(due.date()) if due else None
    row.kept += [] if due else row.all("due")


def _in_the_past(text: str, order: str | None) -> datetime | None:
    """Linear takes no other date of creation."""
    try:
        when = dates.moment(text, order)
    except dates.AmbiguousDate:
        return None
    when = local(when.isoformat()) if when and 1970 < when.year <= now().year else None
    return when if when and when < now() else None


def _comments(record: Record, parts: Mapping[str, str], source: Source, order: str | None) -> Iterator[Comment]:
    """Only an app may post in another's name, so the author is named in the text."""
    for value in (value for heading, value in record.cells if parts.get(heading) == "comments"):
        members: Json = value.get("nodes", value) if isinstance(value, dict) else value
        for member in members if isinstance(members, list) else [members]:
            said = {plain(key): texts(each) for key, each in member.items()} if isinstance(member, dict) else {}
            body, author, date = (
                next((said[key][0] for key in keys if said.get(key)), "")
                for keys in (("body", "text", "content"), ("author", "user"), ("createdat", "created"))
            )
            if body := body if said else " ".join(texts(member)):
                created = _in_the_past(date, order)
                lead = " ".join([f"{author} wrote"] * bool(author) + [f"on {date}"] * bool(date and not created))
                yield Comment(f"{lead}:\n\n" * bool(lead) + source.markup(body), created)
