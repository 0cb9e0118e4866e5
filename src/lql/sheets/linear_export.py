"""What is particular to the CSV that Linear's own app exports."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from lql.model.results import Json
from lql.model.words import fold

_SECOND_COLUMNS = {"projectid": "project", "projectmilestoneid": "projectmilestone", "cyclename": "cyclenumber"}
"""Columns that repeat another. The one that people read and edit is used."""
_GUARDED_BY_LINEAR = re.compile("^'(?=[<>])")
_LATEST_MIDNIGHT = timedelta(hours=13)


def has_header(header: list[str]) -> bool:
    names = set(map(fold, header))
    return "id" in names and any({second, first} <= names for second, first in _SECOND_COLUMNS.items())


def translated(pairs: list[tuple[str, str]]) -> list[tuple[str, Json]]:
    """Return a row with its dates and guarded texts as lql spells them."""
    return [(_key(key), _value(fold(key), cell)) for key, cell in pairs]


def _key(key: str) -> str:
    return f"{key} (a repeat)" if fold(key) in _SECOND_COLUMNS else key


def _value(name: str, cell: str) -> str:
    if name not in ("duedate", "created", "updated") or (moment := _moment(cell)) is None:
        return _GUARDED_BY_LINEAR.sub("", cell)
    # A due date is midnight in the exporter's zone, shown in UTC: 23:00 on the 25th is the 26th in London's summer.
    return str((moment + _LATEST_MIDNIGHT).date()) if name == "duedate" else moment.isoformat()


def _moment(cell: str) -> datetime | None:
    """Read `2026-06-25T23:00:00Z`, or JavaScript's `Thu Jun 25 2026 23:00:00 GMT+0000 (GMT)`."""
    with suppress(ValueError):
        return datetime.strptime(cell.partition(" (")[0], "%a %b %d %Y %H:%M:%S GMT%z")
    with suppress(ValueError):
        return moment if (moment := datetime.fromisoformat(cell)).tzinfo else None
    return None
