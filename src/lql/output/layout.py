"""How a result is laid out for reading, whichever of TOON, CSV or a table then prints it."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lql.model.results import Json, Result, Row
from lql.model.spreadsheets import LIST_SEPARATOR

T = TypeVar("T")
MARKDOWN_FIELDS = ("description", "body")
PRIORITY_WORDS = ("", "urgent", "high", "medium", "low")


def as_document(result: Result) -> Row:
    """Return the result as one object: its defaults, what all rows share, the rows without that, and any cut."""
    data = result.data if result.brief is None else result.brief
    heading = {**{default.name: default.value for default in result.defaults}, **result.above}
    if not isinstance(data, list):
        return {**heading, **data}
    rows = [{name: value for name, value in row.items() if name not in result.above} or row for row in data]
    total = {"total": result.grand_total} if result.grand_total else {}
    return {**heading, result.name: rows} | total | ({"more": result.cut.advice} if result.cut else {})


def total_row(result: Result) -> list[Row]:
    """The grand total as a last row, for formats that people read."""
    if not (result.grand_total and result.rows):
        return []
    return [{next(iter(result.rows[0])): "total", **result.grand_total}]


def with_each_text(value: T, change: Callable[[str], str]) -> T:
    """Return a copy of a result or other nested value, with every text in it changed."""

    def copy(part: Any) -> Any:
        match part:
            case str():
                return change(part)
            case dict():
                return {name: copy(inner) for name, inner in part.items()}
            case tuple() if hasattr(part, "_fields"):  # a named tuple
                return type(part)(*map(copy, part))
            case list() | tuple():
                return type(part)(map(copy, part))
        return part

    changed: T = copy(value)
    return changed


def column_names(rows: Iterable[Row]) -> list[str]:
    """Return every key of any row, in order of first appearance."""
    return list(dict.fromkeys(name for row in rows for name in row))


def fits_one_cell(value: Json) -> bool:
    """Whether the value is a plain one, or a list of plain ones."""
    members = value if isinstance(value, list) else [value]
    return not any(isinstance(member, dict | list) for member in members)


def fits_one_table(rows: list[Row]) -> bool:
    """Several views are too deep for one."""
    return all(fits_one_cell(value) and name != "description" for row in rows for name, value in row.items())


def cell_text(value: Json) -> str:
    """Return a value as the text of one cell. A list of plain values is joined with `|`; anything deeper is JSON."""
    if isinstance(value, list) and fits_one_cell(value):
        return LIST_SEPARATOR.join(map(cell_text, value))
    return "" if value is None else value if isinstance(value, str) else json_text(value)


def json_text(value: Json, *, indented: bool = False) -> str:
    if indented:
        return json.dumps(value, ensure_ascii=False, indent=2)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
