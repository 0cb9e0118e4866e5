"""What other tools put in a CSV, as the cells of an ordinary spreadsheet."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lql.imports.records import Record, plain, whole_number
from lql.model.results import Json

_PLACE, _ABOVE = "place in the outline", "parent in the outline"
COLUMNS = {"alias": plain(_PLACE), "parent": plain(_ABOVE)}
_COLOUR = r" \((?:green|yellow|orange|red|purple|blue|sky|lime|pink|black)(?:_\w+)?\)"
_FLAGS = ("summary", "milestone")
"""In MS Project these columns say Yes or No, and hold no title and no name."""


def as_ordinary(records: Sequence[Record]) -> Iterator[Record]:
    said = {(key, plain(str(value))) for record in records for key, value in record.cells if plain(key) in _FLAGS}
    flags = {key for key, _ in said} - {key for key, word in said if word not in ("yes", "no", "")}
    for record in _outlined(records):
        cells = [(f"Is {key.lower()}" if key in flags else key, _unwrapped(key, value)) for key, value in record.cells]
        yield record._replace(cells=cells)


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
