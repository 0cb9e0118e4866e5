"""--format markdown, to paste into an update or release notes."""

import re
from collections.abc import Iterator, Sequence

from lql.model.results import Json, Result, Row
from lql.model.spreadsheets import printable
from lql.output.layout import (
    MARKDOWN_FIELDS,
    PRIORITY_WORDS,
    cell_text,
    column_names,
    fits_one_cell,
    fits_one_table,
    total_row,
)

_MARKUP = r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
_STARTS_A_BLOCK = r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+#>=])"


def render(result: Result) -> str:
    """Rows are a table, or a list if they have one column. An object is a list of its fields, and then its texts."""
    data = result.data if result.brief is None else result.brief
    if isinstance(data, list) and fits_one_table(data):
        blocks = [_rows([*data, *total_row(result)])]
    else:
        blocks = [block for record in (data if isinstance(data, list) else [data]) for block in _record(record)]
    text = printable("\n\n".join(filter(None, blocks)))
    return text and text + "\n"


def _record(record: Row) -> Iterator[str]:
    texts = {name: value for name, value in record.items() if name in MARKDOWN_FIELDS and isinstance(value, str)}
    facts = {name: value for name, value in record.items() if name not in texts and fits_one_cell(value)}
    yield "\n".join(f"- **{_escaped(name)}:** {_cell(name, value)}".rstrip() for name, value in facts.items())
    yield from texts.values()
    for name, value in record.items():
        if name not in texts and name not in facts:
            yield f"### {_escaped(name)}"
            yield from _record(value) if isinstance(value, dict) else [_rows(value)]


def _rows(rows: Sequence[Row]) -> str:
    names = column_names(rows)
    cells = [[_cell(name, row.get(name)) for name in names] for row in rows]
    if len(names) < 2:
        return "\n".join("- " + re.sub(_STARTS_A_BLOCK, r"\1\\\2", cell) for row in cells for cell in row)
    return "\n".join(f"| {' | '.join(line)} |" for line in (map(_escaped, names), ["---"] * len(names), *cells))


def _cell(name: str, value: Json) -> str:
    if name == "priority" and value in range(len(PRIORITY_WORDS)):
        return PRIORITY_WORDS[int(value)]
    members = value if isinstance(value, list) and fits_one_cell(value) else [value]
    return _escaped(", ".join(map(cell_text, members)))


def _escaped(text: str) -> str:
    """The text on one line, with nothing in it that Markdown would act on."""
    return re.sub(_MARKUP, r"\\\g<0>", " ".join(text.split()))
