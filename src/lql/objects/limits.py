"""How many rows a list shows, and how a list that was cut says so. Every command that lists anything ends here."""

from collections.abc import Mapping, Sequence

from lql.model.options import Option, Options
from lql.model.results import Cut, Json, Result, Row, Total
from lql.objects.options import ALL, LIMIT
from lql.runtime.session import Session


def row_limit(session: Session, options: Options, usual: int | None, by: Option[int] = LIMIT) -> int | None:
    """Return how many rows to show, or None for all of them."""
    if ALL not in options:
        return next(iter(options.all(by)), usual) or None
    if options.get(by):
        session.console.note(f"{ALL.flag} gives every row, so {by.flag} is ignored")
    return None


def total_of(found: Sequence[object], limit: int | None) -> Total:
    """The total of a list of which one row more than the limit was asked for."""
    return Total(limit, exact=False) if limit and len(found) > limit else Total(len(found))


def table(
    session: Session,
    name: str,
    rows: list[Row],
    total: Total,
    above: Mapping[str, Json] = {},
    *,
    by: Option[int] = LIMIT,
    every: str = ALL.flag,
) -> Result:
    """Return the rows as a list. If there are more, it says how many, and gives the line that shows them all.

    `by` is the flag that sets the limit, and `every` the words that lift it.
    """
    if not total.exceeds(len(rows)):
        return Result(rows, name, above, total=total)
    request, part = session.request, f"{len(rows)} of {total}"
    whole = request.line(request.options.without(by).given, every.split())
    advice = f"{part}; add {every} or {by.flag} N" if every == ALL.flag else f"{part}; add {every} for all"
    cut = Cut(advice, f"this result is partial, {part}. For all of it: {whole}", was_asked_for=by in request.options)
    return Result(rows, name, above, cut, total=total)
