"""What other tools put in a CSV, as the cells of an ordinary spreadsheet."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lql.errors import Fault, LqlError
from lql.imports import vocabulary
from lql.imports.records import Record, plain, whole_number
from lql.model.results import Json

_PLACE, _ABOVE = "place in the outline", "parent in the outline"
COLUMNS = {"alias": plain(_PLACE), "parent": plain(_ABOVE)}
_COLOUR = r" \((?:green|yellow|orange|red|purple|blue|sky|lime|pink|black)(?:_\w+)?\)"
_NESTED = ("subtasks", "children", "subissues", "subitems")
_PREDECESSOR = re.compile(r"(?i)(?:^|(?<=[,;]))\s*(\d[\d.]*)(?=\s*(?:$|[,;]|FS))")
_FLAGS = ("summary", "milestone")
"""In MS Project these columns say Yes or No, and hold no title and no name."""


def as_ordinary(records: Sequence[Record]) -> Iterator[Record]:
    said = {(key, plain(str(value))) for record in records for key, value in record.cells if plain(key) in _FLAGS}
    flags = {key for key, _ in said} - {key for key, word in said if word not in ("yes", "no", "")}
    for record in _outlined(_by_wbs([*unnested(records)])):
        cells = [(f"Is {key.lower()}" if key in flags else key, _unwrapped(key, value)) for key, value in record.cells]
        yield record._replace(cells=cells)


def unnested(records: Sequence[Record]) -> Iterator[Record]:
    """Each member of a list such as `subtasks` is a row under its holder, unless it only names another row."""
    named = {str(value) for record in records for key, value in record.cells if plain(key) in ("id", "title")}

    def is_item(member: Json) -> bool:
        return isinstance(member, dict) or (isinstance(member, str) and member not in named)

    def family(record: Record, place: str) -> Iterator[Record]:
        lists = {
            key: v for key, v in record.cells if plain(key) in _NESTED and type(v) is list and all(map(is_item, v))
        }
        yield record.replacing(*lists, **{_PLACE: place}) if lists else record
        titles = (key for key, _ in record.cells if plain(key) in vocabulary.COLUMNS["title"].split())
        title = next(titles, "title")
        for at, member in enumerate((member for members in lists.values() for member in members), 1):
            cells = member if isinstance(member, dict) else {title: member}
            yield from family(Record(record.number, [*cells.items(), (_ABOVE, place)]), f"{place}.{at}")

    for record in records:
        yield from family(record, f"item {record.number}")


def _by_wbs(records: list[Record]) -> list[Record]:
    """Where nothing else gives the parents, 1.1 is under 1."""
    keys = {plain(key): key for record in records for key, _ in record.cells}
    if "wbs" not in keys:
        return records
    codes = [str(record.get(keys["wbs"]) or "").strip() for record in records]
    if "predecessors" in keys and keys.keys() & {*vocabulary.COLUMNS["id"].split()} == {"wbs"}:
        records = _with_codes_for_rows(records, codes, keys["predecessors"], is_scheduler="taskname" in keys)
    if keys.keys() & {"outlinelevel", *COLUMNS.values(), *vocabulary.COLUMNS["parent"].split()}:
        return records
    places = [f"WBS {re.sub(r'([.]0?)+$', '', code)}" if code else "" for code in codes]
    present = set(filter(None, places))
    return [
        record.replacing(**{_PLACE: place, _ABOVE: [*present & {place.rpartition(".")[0]}]})
        for record, place in zip(records, places, strict=True)
    ]


def _with_codes_for_rows(records: list[Record], codes: list[str], key: str, *, is_scheduler: bool) -> list[Record]:
    """MS Project and Smartsheet give a predecessor as the number of its row. A sheet made by hand may give its WBS."""
    cells = [str(record.get(key) or "") for record in records]
    said = {number for cell in cells for number in _PREDECESSOR.findall(cell)}
    first = records[0].number - (codes[0] != "0")  # the project's own summary is row 0
    of_row = {str(record.number - first): code for record, code in zip(records, codes, strict=True) if code}
    if any("." in whole_number(number) for number in said) or all(of_row.get(each) == each for each in said):
        return records
    if said <= set(codes) and not is_scheduler:
        message = f"The numbers under {key} could be those of rows or of the WBS. Nothing was written."
        hint = f"If they are rows, add a column ID that numbers the rows. If not, rename {key} to Depends on."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)
    coded = (_PREDECESSOR.sub(lambda n: of_row.get(whole_number(n[1]), f"row {n[1]}"), cell) for cell in cells)
    return [record.replacing(**{key: cell}) for record, cell in zip(records, coded, strict=True)]


def _outlined(records: Sequence[Record]) -> Iterator[Record]:
    """A row is under the last one of a lesser level: its Outline Level, or in Azure DevOps the number of its Title."""
    ancestors: list[tuple[int, str]] = []
    for record in records:
        titles = sorted((int(plain(k)[-1]), k) for k, _ in record.cells if re.fullmatch(r"title[1-9]", plain(k)))
        said = next((str(value).strip() for key, value in record.cells if plain(key) == "outlinelevel"), "")
        level = int(whole_number(said)) if re.fullmatch(r"\d\d?", whole_number(said)) else None
        if titles and titles[0][0] == 1 and not any(plain(key) == "title" for key, _ in record.cells):
            filled = [(number, key) for number, key in titles if str(record.get(key) or "").strip()]
            level, own = (filled or titles)[0]
            dropped = [key for number, key in titles if key == own or (number, key) not in filled]
            record = record.replacing(*dropped, Title=record.get(own))
        if level is not None:
            ancestors = [*(each for each in ancestors if each[0] < level), (level, f"row {record.number}")]
            record = record.replacing(**{_PLACE: ancestors[-1][1], _ABOVE: [name for _, name in ancestors[-2:-1]]})
        elif said:  # it names no row, so it is reported as any such parent is
            record = record.replacing(**{_ABOVE: f"level {said}"})
        yield record


def _unwrapped(heading: str, value: Json) -> Json:
    """Without ClickUp's brackets around a list, or the colours of Trello's labels. `Name <address>` is a person."""
    if value == "null" and plain(heading) == "taskcontent":  # ClickUp's word for an empty one
        return ""
    if isinstance(value, str) and plain(heading) == "comments" and re.match(r'\[\s*\{\s*"', value):
        with suppress(ValueError, RecursionError):  # ClickUp has them as JSON
            return json.loads(value)
    if not isinstance(value, str) or plain(heading) not in ("labels", "tags", "assignees", "assignedto"):
        return value
    if plain(heading) in ("labels", "tags"):
        return re.sub(_COLOUR, "", re.sub(r"^\[([^\[\]]*)\]$", r"\1", value))
    if person := re.fullmatch(r"([^<>]+) <([^<>]+@[^<>]+)>", value):
        return {"name": person[1], "email": person[2]}
    return value[1:-1].split(",") if re.fullmatch(r"\[[^\[\]]*\]", value) else value
