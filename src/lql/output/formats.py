"""The one renderer: a result in each format."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import toons

from lql.errors import Fault, LqlError
from lql.model.hidden_text import characters_marked, json_escaped, marked
from lql.model.results import RECEIPT_KEYS, Default, Jq, Json, Notice, Result, Row
from lql.model.spreadsheets import SHEET_FORMATS, guarded, printable
from lql.model.words import nearest
from lql.output.layout import as_document, cell_text, column_names, fits_one_cell, json_text, with_each_text


class Rendered(NamedTuple):
    """Text for stdout. `aside` is what the format has no place for: lines for stderr, each with its prefix.

    So is a `drawing`, which leaves stdout one TOON document on a terminal too.
    """

    text: str
    aside: Sequence[tuple[str, str]] = ()
    styled: bool = False
    drawing: str = ""


class Script(NamedTuple):
    """What --json prints: JSON documents, each on one line, or indented."""

    documents: Sequence[Json]
    indented: bool = False

    @property
    def rows(self) -> list[Json]:
        return [row for each in self.documents for row in (each if isinstance(each, list) else [each])]


def render(
    result: Result,
    form: str,
    jq: Jq | None,
    notices: Mapping[str, Notice],
    *,
    terminal: bool,
    script: Script | None = None,
) -> Rendered:
    """`script` is what --json prints in place of the rows, or what jq is given.

    Every format shows the result's defaults and its cut.
    """
    pending = {"_notice": {name: notice._asdict() for name, notice in notices.items()}} if notices else {}
    cut = [("more", result.cut.warning)] if result.cut else []
    news = [("notice", f"{notice.message} Run: {notice.command}") for notice in notices.values()]
    added = default_notes(result.defaults) + cut
    aside = added + news
    if jq:
        outputs = (each for document in (script.documents if script else [result.data]) for each in jq(document))
        return Rendered(
            _lines([characters_marked(each) if isinstance(each, str) else _json(each) for each in outputs]), aside
        )
    if form == "json":
        envelope = {"ok": result.failure is None, "data": result.data, "meta": _meta(result)}
        # The next program in a pipe may read `data` alone.
        return Rendered(_json(envelope | pending) + "\n", () if terminal else cut)
    if result.always_json:
        return Rendered(_json(result.data, indented=True) + "\n", aside)
    if form == "jsonl":
        documents, indented = script or Script(result.rows)
        if isinstance(result.data, dict) and isinstance(documents[0], dict):
            documents, aside = [documents[0] | pending], added
        return Rendered(_lines([_json(document, indented=indented) for document in documents]), aside)
    if result.text is not None:
        return Rendered(marked(result.text) + "\n" * (result.text[-1:] not in ("", "\n")), aside)
    if form == "ids":
        return Rendered(characters_marked(_identifiers(result.rows)), aside)
    if form in SHEET_FORMATS:
        return Rendered(_spreadsheet(result.rows, SHEET_FORMATS[form]), aside)
    shown = with_each_text((result.data if result.brief is None else result.brief, dict(result.above)), marked)
    result = result._replace(brief=shown[0], above=shown[1])
    if form == "markdown":
        from lql.output import markdown

        return Rendered(markdown.render(result), aside)
    document = as_document(result)
    # A view may have a field of its own under a default's name.
    covered = default_notes(
        [each for each in result.defaults if str(document[each.name]).lower() != each.value.lower()]
    )
    if form == "table":
        from lql.output import table

        return Rendered(table.render(result, terminal=terminal), covered + cut + news, styled=True)
    text = toons.dumps(_with_flat_rows(document) | pending) + "\n"
    if terminal and result.charts:
        from lql.output import table

        return Rendered(text, covered, drawing=table.render_charts(result))
    return Rendered(text, covered)


def default_notes(defaults: Sequence[Default]) -> list[tuple[str, str]]:
    return [("default", f"{name}: {value}; {lifted_by} lifts it") for name, value, lifted_by in defaults]


def _meta(result: Result) -> Row:
    meta: Row = {"has_more": result.cut is not None}
    if result.total:
        meta["total"] = result.total.rows if result.total.exact else str(result.total)
    if result.grand_total:
        meta["grand_total"] = result.grand_total
    if "team" in result.above:
        meta["team"] = result.above["team"]
    return meta | ({"defaults": {each.name: each.value for each in result.defaults}} if result.defaults else {})


def narrowed(result: Result, names: Sequence[str]) -> Result:
    """Apply --fields to a result that is of no declared kind, so that its keys are known only from its rows."""
    rows = result.rows
    known = column_names(rows)
    if unknown := [name for name in names if rows and name not in known and name not in RECEIPT_KEYS]:
        message, near = f"There is no field {unknown[0]!r}.", nearest(unknown[0], known, 3)
        raise LqlError(Fault.INVALID_VALUE, message, param="--fields", given=unknown[0], candidates=near)
    kept = [{name: row.get(name) for name in names} for row in rows]
    return result.with_rows(kept)._replace(text=None)


def _json(value: Json, *, indented: bool = False) -> str:
    return json_escaped(json_text(value, indented=indented))


def _lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _identifiers(rows: Sequence[Row]) -> str:
    """Return each row's `id`, or else its first value, on a line. A row that failed is left out."""
    names = (row.get("id", next(iter(row.values()), None)) for row in rows if not row.get("error"))
    return _lines([" ".join(cell_text(name).splitlines()) for name in names if name is not None])


def _with_flat_rows(value: Json, *, in_row: bool = False) -> Json:
    """Join each list of plain values inside a row into one cell, since TOON makes a table only of flat rows."""
    if isinstance(value, dict):
        return {name: _with_flat_rows(inner, in_row=in_row) for name, inner in value.items()}
    if isinstance(value, list) and in_row and fits_one_cell(value):
        return cell_text(value) or None
    if isinstance(value, list):
        return [_with_flat_rows(row, in_row=True) for row in value]
    return value


def _spreadsheet(rows: Sequence[Row], separator: str) -> str:
    import csv
    import io

    def cell(value: Json) -> str:
        text = characters_marked(printable(cell_text(value)))
        return text if isinstance(value, int | float) else guarded(text)

    sheet = io.StringIO()
    if names := column_names(rows):
        writer = csv.writer(sheet, delimiter=separator, lineterminator="\n")
        writer.writerow(map(cell, names))
        writer.writerows([cell(row.get(name)) for name in names] for row in rows)
    return sheet.getvalue()
