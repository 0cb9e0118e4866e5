"""What a handler returns, before any format is chosen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from lql.errors import BlanketRefusal, Fault, LqlError

Json = Any
Row = dict[str, Json]
Jq = Callable[[Json], list[Json]]
"""A compiled --jq expression."""

RECEIPT_KEYS = (
    "id",
    "verified",
    "changes",
    "diff",
    "url",
    "op",
    "repeat",
    "ref",
    "sub_issues",
    "replies",
    "spared",
    "thread",
    "replaced",
    "unblocked",
)


class Default(NamedTuple):
    """A condition that lql added because the line was silent, such as `state: open`, and the flag that lifts it."""

    name: str
    value: str
    lifted_by: str


class Cut(NamedTuple):
    """What a list says when it has fewer rows than match.

    advice         how many there are and how to get the rest, for under the rows.
    warning        the same for stderr, with the whole line, since the rows may feed another program.
    was_asked_for  the limit is the caller's own, and not a usual one.
    """

    advice: str
    warning: str
    was_asked_for: bool


class Total(NamedTuple):
    """How many rows match: exactly `rows`, or else more than that."""

    rows: int
    exact: bool = True

    def exceeds(self, shown: int) -> bool:
        return not self.exact or self.rows > shown

    def __str__(self) -> str:
        return str(self.rows) if self.exact else f"over {self.rows}"


class Chart(NamedTuple):
    """Rows that a terminal draws with a bar for the column `measure`, as a part of the column `whole` if there is one.

    One with no `title` is of the result's own rows.
    """

    rows: Sequence[Row]
    measure: str
    whole: str = ""
    title: str = ""


class Result(NamedTuple):
    """Data, and how the formats should frame it.

    name         what a list holds, such as "issues". It heads the table.
    above        values that every row shares, printed once above the table in place of their columns.
    brief        a shorter form of `data` for TOON and tables.
    text         plain text that replaces the default format: help, a manual, a description.
    always_json  print `data` as one JSON document whatever the format, as `raw` does.
    failure      the error to exit with once the data is printed, as when part of a batch failed.
    total        how many rows match, shown or not.
    source       what the rows were made from: Linear's objects, or a write's outcome. It is never printed.
    defaults     those that the run applied. They are filled in after the handler, from the session.
    grand_total  for groups, their figures over all matches.
    charts       what a terminal draws of it.
    """

    data: Json
    name: str = "results"
    above: Mapping[str, Json] = {}
    cut: Cut | None = None
    brief: Json = None
    text: str | None = None
    always_json: bool = False
    failure: LqlError | None = None
    total: Total | None = None
    source: Any = None
    defaults: Sequence[Default] = ()
    grand_total: Row | None = None
    charts: Sequence[Chart] = ()

    @property
    def rows(self) -> list[Row]:
        return self.data if isinstance(self.data, list) else [self.data]

    def with_rows(self, rows: list[Row]) -> "Result":
        """Return the result with other rows, still as a list or as one object. `brief` is dropped."""
        return self._replace(data=rows if isinstance(self.data, list) else rows[0], brief=None)


class Notice(NamedTuple):
    message: str
    command: str


def plain(text: str) -> Result:
    return Result({"text": text}, text=text)


def without_empty(row: Row) -> Row:
    """Drop the keys whose value is null, false or empty. Zero stays."""
    return {name: value for name, value in row.items() if value not in (None, "", [], {}) and value is not False}


def batch_failure(errors: Sequence[LqlError], total: int) -> LqlError | None:
    """Return one error for a batch, or None if nothing failed. If all errors have one type, it is kept."""
    if not errors:
        return None
    blanket = next((error for error in errors if isinstance(error, BlanketRefusal)), None)
    if blanket:
        message = f"{len(errors)} of {total} failed or were not sent: {blanket.message}"
        return LqlError(blanket.fault, message, hint=blanket.hint)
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
