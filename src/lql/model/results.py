"""What a handler returns, before any format is chosen."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lql.errors import Fault, LqlError

Json = Any
Row = dict[str, Json]

RECEIPT_KEYS = ("id", "verified", "changes", "diff", "url", "op", "ref")


class Script(NamedTuple):
    """JSON documents, each on a line or, as Rust lql prints a single object, indented."""

    documents: Sequence[Json]
    indented: bool = False


class Result(NamedTuple):
    """Data, and how the formats should frame it.

    name     what a list holds; it heads the table.
    above    facts stated once over the table. Columns of the same name are left out of it.
    more     how to get the rest of a list that was cut.
    brief    a cheaper shape of `data` for TOON, tables and CSV.
    script   what --json prints, where Rust lql fixed another shape.
    text     plain text that replaces the default format: help, a manual, a description.
    failure  the command printed its outcomes and still failed.
    """

    data: Json
    name: str = "results"
    above: Mapping[str, Json] = {}
    more: str | None = None
    brief: Json = None
    script: Script | None = None
    text: str | None = None
    always_json: bool = False
    failure: LqlError | None = None

    @property
    def rows(self) -> list[Row]:
        return self.data if isinstance(self.data, list) else [self.data]

    def with_rows(self, rows: list[Row]) -> "Result":
        """Other rows in the same shape: a list, or the one object. The brief was of the old ones."""
        return self._replace(data=rows if isinstance(self.data, list) else rows[0], brief=None)


class Notice(NamedTuple):
    message: str
    command: str


def plain(text: str) -> Result:
    return Result({"text": text}, text=text)


def without_empty(row: Row) -> Row:
    return {name: value for name, value in row.items() if value not in (None, "", [], {}) and value is not False}


def batch_failure(errors: Sequence[LqlError], total: int) -> LqlError | None:
    """One error for a batch. If all items failed alike, it keeps their type."""
    if not errors:
        return None
    first = errors[0]
    alike = all(error.fault.type == first.fault.type for error in errors)
    return LqlError(
        first.fault if alike else Fault.PARTIAL_FAILURE,
        f"{len(errors)} of {total} failed. The first: {first.message}",
        hint="Each outcome is on stdout; correct the failed items and run those again.",
        field=first.field,
        given=first.given,
        retry_after=first.retry_after,
    )
