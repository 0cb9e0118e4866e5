"""How many rows a list shows, and how a list that was cut says so."""

from collections.abc import Mapping

from lql.model.options import Options
from lql.model.results import Json, Result, Row, Total
from lql.objects.options import ALL, LIMIT
from lql.runtime.session import Session


def row_limit(session: Session, options: Options, usual: int | None) -> int | None:
    """Return how many rows to show, or None for all of them."""
    if ALL not in options:
        return next(iter(options.all(LIMIT)), usual) or None
    if options.get(LIMIT):
        session.console.note(f"{ALL.flag} gives every row, so {LIMIT.flag} is ignored")
    return None


def table(session: Session, name: str, rows: list[Row], total: Total, above: Mapping[str, Json] = {}) -> Result:
    """Return the rows as a list. If there are more, it says how many, and gives the line that shows them all."""
    if not total.exceeds(len(rows)):
        return Result(rows, name, above, total=total)
    request = session.request
    whole = request.line(request.options.without(LIMIT).given, [ALL.flag])
    part = f"{len(rows)} of {total}"
    partial = f"this result is partial, {part}. For all of it: {whole}"
    return Result(rows, name, above, f"{part}; add {ALL.flag} or {LIMIT.flag} N", total=total, partial=partial)
