"""--format table, for people."""

from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lql.model.results import Json, Result, Row
from lql.output.columns import Cell, Columns
from lql.output.console import harmless
from lql.output.layout import as_document, cell_text, column_names, fits_one_cell

_UNLIMITED_WIDTH = 10_000
_MARKDOWN_FIELDS = ("description", "body")
_STYLES = {"id": "cyan", "labels": "magenta", "url": "blue", "error": "red", "created": "dim", "updated": "dim"}
_PRIORITIES = (("", ""), ("urgent", "bold red"), ("high", "yellow"), ("medium", ""), ("low", "dim"))


def render(result: Result, *, terminal: bool) -> str:
    """Return the result laid out for people.

    rich reads the terminal's width and NO_COLOR. Off a terminal there is no colour, and no line is wrapped.
    """
    screen = Console(force_terminal=terminal, width=None if terminal else _UNLIMITED_WIDTH, highlight=False)
    whole = {name: value for name, value in as_document(result).items() if name != "more"}
    many = isinstance(result.data, list)
    parts = [whole]
    if many and not _fits_one_table(whole[result.name]):  # several views are too deep for one table
        parts = [{name: value for name, value in whole.items() if name != result.name}, *whole[result.name]]
    with screen.capture() as captured:
        for part in parts:
            for block in _renderables(part, titled=not many or part is not whole, terminal=terminal):
                screen.print(block, crop=False)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _fits_one_table(rows: list[Row]) -> bool:
    return all(fits_one_cell(value) for row in rows for value in row.values()) and not any(
        "description" in row for row in rows
    )


def _renderables(record: Row, *, titled: bool, terminal: bool) -> list[RenderableType]:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim")
    facts.add_column(overflow="fold")
    sections: list[RenderableType] = []
    for name, value in record.items():
        heading = [Text(), Text(harmless(name), "bold")] if titled else []
        if name in _MARKDOWN_FIELDS and isinstance(value, str):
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
    return Markdown(harmless(text), hyperlinks=False) if terminal else Text(harmless(text))


def _comment_threads(comments: list[Row], *, terminal: bool) -> Iterator[RenderableType]:
    """Yield each comment under its author's name, and a reply indented under what it answers."""
    thread = None
    for comment in comments:
        indent = 4 if thread is not None and comment.get("thread") == thread else 0
        thread = comment.get("thread")
        remarks = [comment["created"], *["resolved"] * bool(comment.get("resolved")), comment["id"]]
        byline = Text.assemble(
            (harmless(comment.get("author") or "someone"), "cyan"), ("  " + "  ".join(remarks), "dim")
        )
        quoted = f"> {comment['quote']}\n\n" if comment.get("quote") else ""
        yield Padding(
            Group(byline, _markdown(quoted + comment["body"], terminal=terminal)), (1, 0, 0, indent), expand=False
        )


def _table(rows: list[Row]) -> Columns:
    names = column_names(rows)
    return Columns(list(map(harmless, names)), [[_cell(name, row.get(name)) for name in names] for row in rows])


def _cell(name: str, value: Json) -> Cell:
    if name == "priority" and value in range(len(_PRIORITIES)):
        return _PRIORITIES[int(value)]
    words = ", ".join(map(cell_text, value)) if isinstance(value, list) and fits_one_cell(value) else cell_text(value)
    return harmless(words).expandtabs(4), _STYLES.get(name, "")
