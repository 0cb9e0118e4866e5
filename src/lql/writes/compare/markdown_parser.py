"""markdown-it, set up as Linear reads Markdown, and run so that a long text costs little memory."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

Definitions = dict[str, dict[str, Any]]
"""Link definitions such as `[1]: https://a.b`, by label. Each has its `href`, its `title` and its lines in `map`."""

_INLINE_MARKUP = re.compile(r"[\\`*_~\[<&\n]")
_MARKS_INSIDE_URL = re.compile(r"[*_~]+(?=[^\W_]|/)")
_LONGEST_PIECE = 20_000
_CUTS_TO_TRY = 200


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Accept a link of any scheme, since nothing is rendered."""
        return True


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("strikethrough", "marks_inside_url", _marks_inside_url)
    parser.parse("Compiles the rules *now*, before threads share the parser.")
    return parser


def _marks_inside_url(state: StateInline, silent: bool) -> bool:
    """Read the underscores of `https://a.b/_x_/y` as part of the address, as Linear does, and not as emphasis."""
    marks = _MARKS_INSIDE_URL.match(state.src, state.pos, state.posMax)
    if silent or not marks or "://" not in state.pending.rpartition(" ")[2]:
        return False
    state.pending += marks[0]
    state.pos = marks.end()
    return True


class _TokenStream(list[Token]):
    """Stands in for the parser's list of tokens, and keeps none: a token takes hundreds of bytes.

    The parser fills a token in after appending it, so each is handed on when the next arrives.
    """

    def __init__(self, visit: Callable[[Token], None]) -> None:
        self._visit = visit
        self._unfinished: Token | None = None

    def append(self, token: Token) -> None:
        self.flush()
        self._unfinished = token

    def flush(self) -> None:
        if self._unfinished:
            self._visit(self._unfinished)


def with_unix_newlines(markdown: str) -> str:
    return markdown.replace("\r\n", "\n").replace("\r", "\n")


def visit_blocks(markdown: str, visit: Callable[[Token], None]) -> Definitions:
    """Call `visit` with each block token in turn, and return the link definitions. Lines must end in `\\n`."""
    parser, stream = _parser(), _TokenStream(visit)
    environment: dict[str, Definitions] = {}
    parser.block.parse(markdown, parser, environment, stream)
    stream.flush()
    return environment.get("references", {})


def link_definitions(markdown: str) -> Definitions:
    return visit_blocks(markdown, lambda _: None) if "]:" in markdown else {}


def inline_tokens(content: str, definitions: Definitions) -> Iterator[Token]:
    """Yield the text, code spans, emphasis, links and images of one paragraph, heading or table cell."""
    if not _INLINE_MARKUP.search(content):
        yield Token("text", "", 0, content=content)
        return
    parser = _parser()
    for piece in _pieces(content):
        yield from parser.inline.parse(piece, parser, {"references": definitions}, [])


def _pieces(content: str) -> Iterator[str]:
    """Cut a huge paragraph up, since the parser's cost grows faster than a paragraph's length."""
    start = 0
    while len(content) - start > 2 * _LONGEST_PIECE:
        window = content[start : start + 2 * _LONGEST_PIECE]
        length = _place_to_cut(window)
        yield window[:length]
        start += length
    yield content[start:]


def _place_to_cut(window: str) -> int:
    """Return a place in the window's second half: between words and outside all markup, if there is one."""
    places: list[int] = []
    for gap in (r"\n", r" ", r"(?<=[^\W_])(?=[^\W_])"):
        places += [found.start() for found in re.compile(gap).finditer(window, _LONGEST_PIECE)][:_CUTS_TO_TRY]
        if places:
            break
    return next((place for place in places if _is_balanced(window[:place])), places[0] if places else len(window))


def _is_balanced(text: str) -> bool:
    pairs_close = text.count("[") == text.count("]") and text.count("(") == text.count(")")
    marks = (text.count(mark) - text.count(f"\\{mark}") for mark in ("`", "*", "**", "~~"))
    return pairs_close and all(count % 2 == 0 for count in marks)


def row_cells(line: str) -> list[str]:
    """Return every cell of a table's row, also those past the last column, which the parser drops."""
    cells = escapedSplit(re.sub(r"^(?:[\s>]|(?:[-*+]|\d+[.)]) +(?=\|))*", "", line).rstrip())
    return [cell.strip() for cell in cells[not cells[0] : len(cells) - (not cells[-1])]]
