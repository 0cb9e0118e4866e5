"""Comparing Markdown by content, since Linear stores a re-serialisation of what it is sent."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_ISSUE_URL = r"https://linear\.app/[^/\s]+/issue/(\w+-\d+)(?:/[\w%-]*)?"
_PROFILE_URL = r"https://linear\.app/[^/\s]+/profiles/([\w.%-]*\w)"
_LINK = r"\[([^\[\]\n]+)\]\(<?([^\s()<>]+)>?\)"
_LINE_BREAK, _BLOCK_END = "\v", "\f"
_NUMBERED = ("list_item_open", "td_open", "th_open")
"""To tell two items from one of two paragraphs, and a cell from its empty neighbour."""


class _Run(NamedTuple):
    """A character, with the blocks and styles around it and the link that it is in."""

    char: str
    dress: tuple[str, ...]
    link: str | None


def same_words(sent: str, stored: str) -> bool:
    """Nothing that a reader sees or follows is lost or added. Formatting may differ: no list of rewrites is whole."""
    if sent.strip() == stored.strip():
        return True
    ours, theirs = _content(sent), _content(stored)
    return (
        len(ours) == len(theirs)
        and all(a.char == b.char and a.link in (None, b.link) for a, b in zip(ours, theirs, strict=True))
        and _keeps_unrendered(sent, stored)
    )


def same_rendering(sent: str, stored: str) -> bool:
    """Sending `sent` would change nothing, formatting included."""
    if sent.strip() == stored.strip():
        return True
    # A word that the stored text lacks settles it, and spares loading the parser.
    if not all(word in stored.lower() for word in set(re.findall(r"[^\W\d_]{4,}", sent.lower())[-50:])):
        return False
    alike = _content(sent, spaced=True) == _content(stored, spaced=True) and _rows(sent) == _rows(stored)
    # An issue's address reads as its identifier, which does not say whose workspace it is in.
    alike = alike and all(found[0][: found.end(1) - found.start()] in stored for found in re.finditer(_ISSUE_URL, sent))
    return alike and _keeps_unrendered(sent, stored) and _keeps_unrendered(stored, sent)


def contains(stored: str, passage: str) -> bool:
    """As written, or as a reader would see it: Linear may have escaped or re-marked the passage."""
    if passage in stored:
        return True
    whole, part = ("".join(run.char for run in _content(text, spaced=True)).split() for text in (stored, passage))
    return bool(part) and " ".join(part) in " ".join(whole)


def _content(markdown: str, *, spaced: bool = False) -> list[_Run]:
    """With `spaced`, the gaps between words and between blocks count too, and all whitespace in code."""
    runs: list[_Run] = []
    for text, dress, link in _pieces(markdown):
        for char in _settled(text):
            if not char.isspace() or (spaced and "code" in dress):
                runs.append(_Run(char, dress, link))
            elif spaced and runs and not runs[-1].char.isspace():
                runs.append(_Run(char if char in (_LINE_BREAK, _BLOCK_END) else " ", (), None))
    return runs


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            """Nothing is rendered here, so a link of any scheme is a link."""
            return True

    return Parser("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])


def _pieces(markdown: str) -> Iterator[tuple[str, tuple[str, ...], str | None]]:
    dress: list[str] = []
    link: str | None = None
    counts: Counter[str] = Counter()
    for block in _parser().parse(_without_automatic_links(markdown)):
        for token in block.children or [block]:
            if token.type == "link_open":
                link = str(token.attrs["href"]).rstrip("/")
                dress.append(str(token.attrs.get("title", "")))
            elif token.type == "link_close":
                link = None
                dress.pop()
            elif token.type in _NUMBERED:
                counts[token.tag] += 1
                dress.append(f"{token.tag} {counts[token.tag]} {token.attrs}")
            elif token.nesting > 0:  # the attributes are a list's first number and a column's alignment
                dress.append(f"{token.tag} {token.attrs}")
            elif token.nesting < 0:
                dress.pop()
            elif token.type == "image":  # Linear may copy an image to its own host, so the address is only dress
                yield f"\N{OBJECT REPLACEMENT CHARACTER}{token.content}", (*dress, str(token.attrs["src"])), link
            elif token.type == "hr":
                yield "\N{HORIZONTAL BAR}", ("hr",), None
            elif token.type.endswith("break"):
                yield _LINE_BREAK, (), None
            else:
                code = ("code", token.info) if token.tag == "code" else ()
                yield token.content if code else re.sub(r"^\[X\]", "[x]", token.content), (*dress, *code), link
        if block.type == "inline":
            yield _BLOCK_END, (), None


def _rows(markdown: str) -> int:
    """An empty row has no content to differ in."""
    return sum(block.type == "tr_open" for block in _parser().parse(markdown)) if "|" in markdown else 0


def _keeps_unrendered(sent: str, stored: str) -> bool:
    """A parser drops the cells beyond a table's last column, and a line that reads as a link's definition."""
    if "|" not in sent and "]:" not in sent:
        return True
    found: dict[str, dict[str, dict[str, list[int]]]] = {}
    blocks, lines = _parser().parse(sent, found), re.split(r"\r\n?|\n", sent)
    rows = [lines[block.map[0]] for block in blocks if block.type == "tr_open" and block.map]
    # A definition's label goes when Linear inlines the link; its target must stay.
    targets = [lines[each["map"][0]].partition("]:")[2] for each in found.get("references", {}).values()]
    texts = [_settled(row) for row in (*rows, *(target.strip().partition(" ")[0] for target in targets))]
    words = set(re.findall(r"[^\W_]+", re.sub(r"&#?\w+;|\]\([^)]*\)", " ", " ".join(texts))))
    whole = _settled(stored)
    return all(word in whole for word in words)


def _without_automatic_links(markdown: str) -> str:
    """Linear links what looks like an address, even in code. Such a link says no more than its text."""

    def unwrap(link: re.Match[str]) -> str:
        text, address = link[1].replace("\\", ""), link[2]
        bare = re.sub(r"^(http://|mailto:)", "", address)
        return link[1] if _settled(text) in (_settled(address), bare) else link[0]

    return re.sub(r"<(https?://[^\s<>]+)>(?!\))", r"\1", re.sub(_LINK, unwrap, markdown))


def _settled(text: str) -> str:
    return re.sub(_PROFILE_URL, r"@\1", re.sub(_ISSUE_URL, r"\1", text))


def diff(before: str, after: str) -> str:
    """The changed lines alone, as the hunks of a unified diff."""
    from difflib import unified_diff

    return "\n".join(list(unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:])
