"""Comparing Markdown by content, since Linear stores a re-serialisation of what it is sent."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ISSUE_URL = r"https://linear\.app/[^/\s]+/issue/(\w+-\d+)(?:/[\w%-]*)?"
_PROFILE_URL = r"https://linear\.app/[^/\s]+/profiles/([\w.%-]*\w)"
_LINK = r"\[([^\[\]\n]+)\]\(<?([^\s()<>]+)>?\)"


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
    return len(ours) == len(theirs) and all(
        a.char == b.char and a.link in (None, b.link) for a, b in zip(ours, theirs, strict=True)
    )


def same_rendering(sent: str, stored: str) -> bool:
    """Sending `sent` would change nothing, formatting included."""
    if sent.strip() == stored.strip():
        return True
    # A word that the stored text lacks settles it, and spares loading the parser.
    if not all(word in stored.lower() for word in set(re.findall(r"[^\W\d_]{4,}", sent.lower())[-50:])):
        return False
    return _content(sent, spaced=True) == _content(stored, spaced=True)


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
                runs.append(_Run(char if not dress else " ", (), None))
    return runs


def _pieces(markdown: str) -> Iterator[tuple[str, tuple[str, ...], str | None]]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    dress: list[str] = []
    link: str | None = None
    for block in parser.parse(_without_automatic_links(markdown)):
        for token in block.children or [block]:
            if token.type == "link_open":
                link = str(token.attrs["href"]).rstrip("/")
            elif token.type == "link_close":
                link = None
            elif token.nesting > 0:
                dress.append(token.tag)
            elif token.nesting < 0:
                dress.pop()
            elif token.type == "image":  # Linear may copy an image to its own host, so the address is only dress
                yield f"\N{OBJECT REPLACEMENT CHARACTER}{token.content}", (*dress, str(token.attrs["src"])), link
            elif token.type == "hr":
                yield "\N{HORIZONTAL BAR}", ("hr",), None
            else:
                code = ("code", token.info) if token.tag == "code" else ()
                yield token.content or " " * token.type.endswith("break"), (*dress, *code), link
        if block.type == "inline":
            yield "\n", (), None


def _without_automatic_links(markdown: str) -> str:
    """Linear links what looks like an address, even in code. Such a link says no more than its text."""

    def unwrap(link: re.Match[str]) -> str:
        text, address = link[1].replace("\\", ""), link[2]
        bare = re.sub(r"^(https?://|mailto:)", "", address)
        return link[1] if _settled(text) in (_settled(address), bare) else link[0]

    return re.sub(r"<(https?://[^\s<>]+)>(?!\))", r"\1", re.sub(_LINK, unwrap, markdown))


def _settled(text: str) -> str:
    return re.sub(_PROFILE_URL, r"@\1", re.sub(_ISSUE_URL, r"\1", text)).replace("[X]", "[x]")


def diff(before: str, after: str) -> str:
    """The changed lines alone, as the hunks of a unified diff."""
    from difflib import unified_diff

    return "\n".join(list(unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:])
