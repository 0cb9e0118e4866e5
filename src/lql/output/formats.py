"""The one renderer: a result in each format."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.results import RECEIPT_KEYS, Json, Notice, Result, Row, Script
from lql.model.words import nearest
from lql.output.layout import as_document, cell_text, column_names, fits_one_cell, json_text

Jq = Callable[[Json], list[Json]]


class Rendered(NamedTuple):
    """`aside` is what the format had no room for; it goes to stderr as (prefix, line)."""

    text: str
    aside: Sequence[tuple[str, str]] = ()
    styled: bool = False


def render(result: Result, form: str, jq: Jq | None, notices: Mapping[str, Notice], *, terminal: bool) -> Rendered:
    pending = {"_notice": {name: notice._asdict() for name, notice in notices.items()}} if notices else {}
    cut = [("more", result.more)] if result.more else []
    aside = cut + [("notice", f"{notice.message} Run: {notice.command}") for notice in notices.values()]
    if jq:
        return Rendered(
            "".join((value if isinstance(value, str) else json_text(value)) + "\n" for value in jq(result.data)), aside
        )
    if form == "json":
        meta = {"has_more": result.more is not None} | {k: v for k, v in result.above.items() if k == "team"}
        return Rendered(json_text({"ok": result.failure is None, "data": result.data, "meta": meta} | pending) + "\n")
    if form == "jsonl" or result.always_json:
        script = result.script or Script(result.rows)
        documents = list(script.documents)
        if isinstance(result.data, dict) and isinstance(documents[0], dict) and not result.always_json:
            documents, aside = [documents[0] | pending], cut
        return Rendered("".join(json_text(document, indented=script.indented) + "\n" for document in documents), aside)
    if result.text is not None:
        return Rendered(result.text + "\n" * (result.text[-1:] not in ("", "\n")), aside)
    if form == "csv":
        return Rendered(_csv(result.rows), aside)
    if form == "table":
        from lql.output import table

        return Rendered(table.render(result, terminal=terminal), aside, styled=True)
    import toons

    return Rendered(toons.dumps(_tabular(as_document(result)) | pending) + "\n")


def narrowed(result: Result, names: Sequence[str]) -> Result:
    """--fields, for a result whose keys are known only once it is there."""
    rows = result.rows
    known = [name for row in rows for name in row]
    if unknown := [name for name in names if rows and name not in known and name not in RECEIPT_KEYS]:
        message, near = f"There is no field {unknown[0]!r}.", nearest(unknown[0], known, 3)
        raise LqlError(Fault.INVALID_VALUE, message, param="--fields", given=unknown[0], candidates=near)
    kept = [{name: row.get(name) for name in names} for row in rows]
    return result.with_rows(kept)._replace(script=None, text=None)


def _tabular(value: Json, *, in_row: bool = False) -> Json:
    """TOON makes a table only of flat rows, so a list of plain values inside a row becomes one cell."""
    if isinstance(value, dict):
        return {name: _tabular(inner, in_row=in_row) for name, inner in value.items()}
    if isinstance(value, list):
        return (
            cell_text(value) or None
            if in_row and fits_one_cell(value)
            else [_tabular(row, in_row=True) for row in value]
        )
    return value


def _csv(rows: Sequence[Row]) -> str:
    import csv
    import io

    from lql.output.console import harmless

    def inert(value: Json) -> str:
        """A spreadsheet runs a cell that starts like a formula."""
        text = harmless(cell_text(value))
        risky = not isinstance(value, int | float) and (
            text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] == "\t"
        )
        return f"'{text}" if risky else text

    names = column_names(rows)
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    if names:
        writer.writerows([map(inert, names), *([inert(row.get(name)) for name in names] for row in rows)])
    return sheet.getvalue()


def compile_jq(expression: str) -> Jq:
    import jq

    def wrong(error: ValueError) -> LqlError:
        reason = str(error).removeprefix("jq: error: ").splitlines()[0].rstrip(":")
        hint = "It runs over the data alone: --jq '.[].id' for a list, --jq .state for one thing."
        return LqlError(Fault.INVALID_QUERY, f"jq: {reason[:200]}", param="--jq", hint=hint)

    try:
        program = jq.compile(expression)
    except ValueError as error:
        raise wrong(error) from None

    def run(data: Json) -> list[Json]:
        try:
            return list(program.input_value(data).all())
        except ValueError as error:
            raise wrong(error) from None

    return run
