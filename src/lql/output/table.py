"""--format table, for people."""

from collections.abc import Iterator, Sequence

from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lql.model.hidden_text import COMMENT_MARK
from lql.model.results import Chart, Json, Result, Row
from lql.output.columns import Cell, Columns
from lql.output.console import harmless
from lql.output.layout import (
    MARKDOWN_FIELDS,
    PRIORITY_WORDS,
    as_document,
    cell_text,
    column_names,
    fits_one_cell,
    fits_one_table,
    total_row,
)

_UNLIMITED_WIDTH = 10_000
_STYLES = {"id": "cyan", "labels": "magenta", "url": "blue", "error": "red", "created": "dim", "updated": "dim"}
_PRIORITIES = tuple(zip(PRIORITY_WORDS, ("", "bold red", "yellow", "", "dim"), strict=True))


def render(result: Result, *, terminal: bool) -> str:
    """Return the result laid out for people.

    rich reads the terminal's width and NO_COLOR. Off a terminal there is no colour, and no line is wrapped.
    """
    whole = {name: value for name, value in as_document(result).items() if name != "more"}
    charts = list(_charts(result)) if terminal else []
    if result.grand_total:
        del whole["total"]
        whole[result.name] += total_row(result)
    many = isinstance(result.data, list)
    parts = [whole]
    if many and not fits_one_table(whole[result.name]):
        parts = [{name: value for name, value in whole.items() if name != result.name}, *whole[result.name]]
    if charts and not result.charts[0].title:  # it is the rows, with bars
        del whole[result.name]
    blocks = (
        block for part in parts for block in _renderables(part, titled=not many or part is not whole, terminal=terminal)
    )
    return _printed([*blocks, *charts], terminal=terminal)


def render_charts(result: Result) -> str:
    return _printed(list(_charts(result)), terminal=True)


def _printed(blocks: Sequence[RenderableType], *, terminal: bool) -> str:
    screen = Console(force_terminal=terminal, width=None if terminal else _UNLIMITED_WIDTH, highlight=False)
    with screen.capture() as captured:
        for block in blocks:
            screen.print(block, crop=False)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _charts(result: Result) -> Iterator[RenderableType]:
    for chart in result.charts:
        yield Text()
        if chart.title:
            yield Text(harmless(chart.title), "bold")
        yield _table([*chart.rows, *total_row(result)], _shares(chart))


def _shares(chart: Chart) -> list[tuple[float, float]]:
    """How much of the longest bar each row fills, and how far its track goes."""
    pairs = [[max(row[name] or 0, 0) for name in (chart.measure, chart.whole or chart.measure)] for row in chart.rows]
    most = max(map(max, pairs)) or 1
    return [(part / most, whole / most) for part, whole in pairs]


def _renderables(record: Row, *, titled: bool, terminal: bool) -> list[RenderableType]:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim")
    facts.add_column(overflow="fold")
    sections: list[RenderableType] = []
    for name, value in record.items():
        heading = [Text(), Text(harmless(name), "bold")] if titled else []
        if name in MARKDOWN_FIELDS and isinstance(value, str):
            sections += [Text(), _markdown(value, terminal=terminal)]
        elif isinstance(value, dict):
            sections += [*heading, *_renderables(value, titled=True, terminal=terminal)]
        elif name == "comments" and value:
            sections += [*heading, *_comment_threads(value, terminal=terminal)]
        elif not fits_one_cell(value):
            sections += [*heading, _table(value)]
        else:
            facts.add_row(Text(harmless(name)), Text("none") if value == [] else Text(*_cell(name, value)))
    return [facts, *sections] if facts.row_count else sections


def _markdown(text: str, *, terminal: bool) -> RenderableType:
    as_text = text.replace(f"{COMMENT_MARK}<", f"{COMMENT_MARK}\\<")  # or the comment would not be drawn
    return Markdown(harmless(as_text), hyperlinks=False) if terminal else Text(harmless(text))


def _comment_threads(comments: list[Row], *, terminal: bool) -> Iterator[RenderableType]:
    """Yield each comment under its author's name, and a reply indented under what it answers."""
    thread = None
    for comment in comments:
        indent = 4 if thread is not None and comment.get("thread") == thread else 0
        thread = comment.get("thread")
        remarks = [comment["created"], *["resolved"] * bool(comment.get("resolved")), comment["id"]]
        remarks += [f"answers {harmless(comment['answers'])}"] if comment.get("answers") else []
        byline = Text.assemble(
            (harmless(comment.get("author") or "someone"), "cyan"), ("  " + "  ".join(remarks), "dim")
        )
        quoted = f"> {comment['quote']}\n\n" if comment.get("quote") else ""
        yield Padding(
            Group(byline, _markdown(quoted + comment["body"], terminal=terminal)), (1, 0, 0, indent), expand=False
        )


def _table(rows: list[Row], bars: Sequence[tuple[float, float]] = ()) -> Columns:
    names = column_names(rows)
    return Columns(list(map(harmless, names)), [[_cell(name, row.get(name)) for name in names] for row in rows], bars)


def _cell(name: str, value: Json) -> Cell:
    if name == "priority" and value in range(len(_PRIORITIES)):
        return _PRIORITIES[int(value)]
    words = ", ".join(map(cell_text, value)) if isinstance(value, list) and fits_one_cell(value) else cell_text(value)
    return harmless(words).expandtabs(4), _STYLES.get(name, "")
