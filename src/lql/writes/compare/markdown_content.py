"""What a Markdown text holds, in forms that do not depend on how it is spelt."""

import re
from functools import lru_cache
from hashlib import blake2b
from io import StringIO
from typing import NamedTuple

from markdown_it.token import Token

from lql.writes.compare import link_targets, markdown_parser

# Control characters stand for what is not a word but must survive.
CODE_SPACE, CODE_TAB, CODE_LINE, CELL, ROW, EMPTY_ITEM, RULE, IMAGE = map(chr, range(1, 9))

_CODE_WHITESPACE = str.maketrans({" ": CODE_SPACE, "\t": CODE_TAB})
_STYLES = ("strong", "em", "s")
_EMPTY_NUMBERED_ITEM = re.compile(r"^([ \t]+)(\d+)\. +$", re.MULTILINE)
"""How Linear writes a numbered item with no text. It escapes a number that is text: `404\\.`"""
_MARKER_AS_TEXT = re.compile(r"^[ \t]*(?:\d{1,2}\\?[.)] +(?=\S)|\\?\+\+\+(?: +|$))", re.MULTILINE)
"""Parsers disagree on when `3. ` opens an item, and `+++` folds a section, so neither counts as a word."""
_TICKED_BOXES = ("[X]", "\\[X\\]")
_HTML_BREAK = re.compile(r"\\?<br ?/?\\?>", re.IGNORECASE)
_HIGHEST_ITEM_NUMBER = 99
"""A list that starts higher is a sentence that starts with a number, such as a year."""


class Link(NamedTuple):
    """A link whose text is `Content.words[start:end]`."""

    start: int
    end: int
    target: str


class Content(NamedTuple):
    """A text as it reads.

    words       the words with one space between them, exact code, and a mark at each table cell.
    images      the address of each image.
    defined     the target of each link definition, whether or not it is used.
    formatting  a digest of the formatting that Linear is known to keep: headings, lists, emphasised words.
    rendering   a digest of everything that shows. A link that Linear would make by itself is left out.
    """

    words: str
    links: list[Link]
    images: list[str]
    defined: list[str]
    formatting: bytes
    rendering: bytes


@lru_cache(maxsize=4)  # one write compares the same two or three texts several times
def content_of(markdown: str) -> Content:
    text = _EMPTY_NUMBERED_ITEM.sub(rf"\1{EMPTY_ITEM}\2", markdown_parser.with_unix_newlines(markdown))
    reader = _Reader(text)
    markdown_parser.visit_blocks(text, reader.read_block)
    return reader.finish()


class _Digest:
    def __init__(self) -> None:
        self._hash = blake2b()

    def add(self, text: str) -> None:
        self._hash.update(text.encode(errors="surrogatepass"))

    def mark(self, *facts: object) -> None:
        self.add(f"\0{facts}\0")

    def value(self) -> bytes:
        return self._hash.digest()


class _Words:
    """Text in which every run of whitespace is one space, and the links within it."""

    def __init__(self) -> None:
        self.text = StringIO()
        self.links: list[Link] = []
        self._space_is_due = False
        self._link_may_continue = False

    def add(self, text: str, target: str | None = None) -> None:
        self._space_is_due |= text[:1].isspace()
        if not (words := " ".join(text.split())):
            return
        if self._space_is_due and self.text.tell():
            self.text.write(" ")
        start = self.text.tell()
        self.text.write(words)
        if target is not None:
            if self._link_may_continue and self.links[-1].target == target:  # Linear splits a link at a line break
                start = self.links.pop().start
            self.links.append(Link(start, self.text.tell(), target))
        self._space_is_due, self._link_may_continue = text[-1].isspace(), target is not None

    def end_block(self) -> None:
        self._space_is_due, self._link_may_continue = True, False


class _Reader:
    """Builds a `Content` from the parser's tokens."""

    def __init__(self, markdown: str) -> None:
        self._definitions = markdown_parser.link_definitions(markdown)
        self._lines = markdown.split("\n") if "|" in markdown else []
        self._words, self._images = _Words(), list[str]()
        self._formatting, self._rendering = _Digest(), _Digest()
        self._list_starts: list[int | None] = []
        self._row_line = 0
        self._column: int | None = None
        self._row_is_empty = True

    def finish(self) -> Content:
        defined = [definition["href"] for definition in self._definitions.values()]
        words, digests = self._words, (self._formatting.value(), self._rendering.value())
        return Content(words.text.getvalue(), words.links, self._images, defined, *digests)

    def read_block(self, token: Token) -> None:
        if token.type == "inline":
            self._read_inline(token.content)
            return
        self._words.end_block()
        language = token.info.strip() if token.type == "fence" else ""
        if token.tag != "ul":  # to the parser, another bullet character starts another list; to Linear it does not
            self._rendering.add(f"\0{token.nesting}{token.tag}{token.attrs or ''}{language}\0")
        match token.type:
            case "fence" | "code_block":
                self._read_code(token.content, language)
            case "hr":
                self._words.add(RULE)
            case "heading_open":
                self._formatting.mark(token.tag)
            case "bullet_list_open" | "ordered_list_open":
                self._open_list(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            case "bullet_list_close" | "ordered_list_close":
                self._list_starts.pop()
            case "list_item_open" if self._list_starts[-1] in (None, 1):
                self._formatting.mark(self._list_starts)
            case "tr_open" if token.map:
                self._row_line, self._column, self._row_is_empty = token.map[0], 0, True
            case "tr_close":
                self._read_cells_past_last_column()

    def _open_list(self, start: int | None) -> None:
        self._list_starts.append(start)
        if start is not None and start > _HIGHEST_ITEM_NUMBER:
            self._words.add(f"{start}.")

    def _read_code(self, code: str, language: str) -> None:
        self._rendering.mark(code.removesuffix("\n"))
        self._formatting.mark("code", language)
        for line in filter(None, map(str.rstrip, code.split("\n"))):
            self._words.add(CODE_LINE + line.translate(_CODE_WHITESPACE))

    def _read_cells_past_last_column(self) -> None:
        for cell in markdown_parser.row_cells(self._lines[self._row_line])[self._column :]:
            self._read_inline(cell)
        self._column = None

    def _read_inline(self, content: str) -> None:
        if self._column is not None:
            self._column += 1
            if content:
                self._words.add(f" {ROW * self._row_is_empty}{CELL}{self._column}{CELL} ")
                self._row_is_empty = False
        if _MARKER_AS_TEXT.search(content):
            self._rendering.mark(_MARKER_AS_TEXT.findall(content.replace("\\", "")))
            content = _MARKER_AS_TEXT.sub("", content)
        if content.startswith(_TICKED_BOXES):
            content = content.replace("X", "x", 1)
        spans = _Spans(self._words, self._formatting, self._rendering, self._images)
        for token in markdown_parser.inline_tokens(content, self._definitions):
            spans.read(token)
        spans.end_text()


class _Spans:
    """Reads the inline tokens of one paragraph, heading or cell."""

    def __init__(self, words: _Words, formatting: _Digest, rendering: _Digest, images: list[str]) -> None:
        self._words, self._formatting, self._rendering, self._images = words, formatting, rendering, images
        self._styles: list[str] = []
        self._link: Token | None = None
        self._link_start = 0
        self._text: list[str] = []
        self._rendered_styles: list[str] = []

    def read(self, token: Token) -> None:
        if token.type in ("text", "text_special"):
            self._text.append(token.content)
            return
        self.end_text()
        if token.tag in _STYLES:
            self._styles = [*self._styles, token.tag] if token.nesting > 0 else self._styles[:-1]
        elif token.type == "link_open":
            self._link, self._link_start = token, self._words.text.tell()
        elif token.type == "link_close":
            self._close_link()
        elif token.type == "code_inline":
            self._add(token.content)
            self._rendering.mark("code", token.content, self._styles)
        elif token.type == "image":
            self._images.append(str(token.attrs["src"]))
            self._add(f" {IMAGE}{''.join(child.content for child in token.children or ())} ")
            self._rendering.mark("image", token.attrs, token.content)
        else:
            self._words.add(" ")
            self._rendering.mark("line break")

    def end_text(self) -> None:
        text, styles = "".join(self._text), sorted(self._styles)
        self._text = []
        if not text:
            return
        self._add(_HTML_BREAK.sub(" ", text))
        if styles != self._rendered_styles:
            self._rendered_styles = styles
            self._rendering.mark(styles)
        self._rendering.add(text)
        if styles:  # Linear takes emphasis off an identifier when it links it
            for word in re.findall(r"\w+", re.sub(r"[A-Z]\w*-\d+|#\d+|\S+://\S+", "", text)):
                self._formatting.mark(styles, word)

    def _add(self, text: str) -> None:
        self._words.add(text, str(self._link.attrs["href"]) if self._link else None)

    def _close_link(self) -> None:
        self._words.text.seek(self._link_start)
        label = self._words.text.read().strip()
        link = self._link.attrs if self._link else {}
        if "title" in link or not link_targets.is_own_address(label, str(link.get("href"))):
            self._rendering.mark("link", label, link)
        self._link = None
