"""--format table, for people."""

from collections.abc import Iterator

from rich import box
from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lql.model.results import Json, Result, Row
from lql.output.console import harmless
from lql.output.layout import as_document, cell_text, column_names, fits_one_cell

_UNLIMITED_WIDTH = 10_000
_PROSE = ("description", "body")
_WRAPPING = (
    "title",
    "name",
    "body",
    "labels",
    "changes",
    "detail",
    "error",
    "command",
    "url",
    "quote",
    "summary",
    "diff",
)
_STYLES = {"id": "cyan", "labels": "magenta", "url": "blue", "error": "red", "created": "dim", "updated": "dim"}
_PRIORITIES = (("", ""), ("urgent", "bold red"), ("high", "yellow"), ("medium", ""), ("low", "dim"))


def render(result: Result, *, terminal: bool) -> str:
    """rich reads the terminal's width and NO_COLOR. Off a terminal there is no colour, and no line is folded."""
    screen = Console(force_terminal=terminal, width=None if terminal else _UNLIMITED_WIDTH, highlight=False)
    whole = {name: value for name, value in as_document(result).items() if name != "more"}
    many = isinstance(result.data, list)
    with screen.capture() as captured:
        # Several views are too deep for one table.
        for part in whole[result.name] if many and not _is_table(whole[result.name]) else [whole]:
            for block in _blocks(part, titled=not many or part is not whole, terminal=terminal):
                screen.print(block)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _is_table(rows: list[Row]) -> bool:
    return all(fits_one_cell(value) for row in rows for value in row.values()) and not any(
        "description" in row for row in rows
    )


def _blocks(record: Row, *, titled: bool, terminal: bool) -> list[RenderableType]:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim")
    facts.add_column(overflow="fold")
    sections: list[RenderableType] = []
    for name, value in record.items():
        heading = [Text(), Text(harmless(name), "bold")] if titled else []
        if name in _PROSE and isinstance(value, str):
            sections += [Text(), _prose(value, terminal=terminal)]
        elif isinstance(value, dict):
            sections += [*heading, *_blocks(value, titled=True, terminal=terminal)]
        elif name == "comments" and value:
            sections += [*heading, *_threads(value, terminal=terminal)]
        elif not fits_one_cell(value):
            sections += [*heading, _table(value)]
        else:
            facts.add_row(Text(harmless(name)), Text("none") if value == [] else _text(name, value))
    return [facts, *sections] if facts.row_count else sections


def _prose(text: str, *, terminal: bool) -> RenderableType:
    return Markdown(harmless(text), hyperlinks=False) if terminal else Text(harmless(text))


def _threads(comments: list[Row], *, terminal: bool) -> Iterator[RenderableType]:
    """Each comment under its author's name, and a reply indented under what it answers."""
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
            Group(byline, _prose(quoted + comment["body"], terminal=terminal)), (1, 0, 0, indent), expand=False
        )


def _table(rows: list[Row]) -> Table:
    names = column_names(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name in names:
        table.add_column(Text(harmless(name)), no_wrap=name not in (*_WRAPPING, "before", "after"), overflow="fold")
    for row in rows:
        table.add_row(*(_text(name, row.get(name)) for name in names))
    return table


def _text(name: str, value: Json) -> Text:
    if name == "priority" and value in range(len(_PRIORITIES)):
        return Text(*_PRIORITIES[value])
    words = ", ".join(map(cell_text, value)) if isinstance(value, list) and fits_one_cell(value) else cell_text(value)
    return Text(harmless(words), _STYLES.get(name, ""))
