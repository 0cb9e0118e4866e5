"""Which lines of a Markdown file are a task's own. The Markdown library finds the lists, headings and code."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from textwrap import dedent
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.sheets import task_wording
from lql.sheets.task_markers import MARKER, Found

if TYPE_CHECKING:
    from markdown_it.token import Token

BOX = re.compile(r"\[(?P<tick>[ xX]|[^\w\s\[\]]\ufe0f?|)\](?![(:])\\?(?:\*(?=\s))?")
OPEN_COMMENT = re.compile(r"[ \t]?(?<!`)<!--(?:(?!-->|<!--).)*$")
_FOOTNOTE = re.compile(r"(?m)^ {0,3}(\[\^[^\s\]]+\]):.*(?:\n(?![-*+#]|\[\^|\d+[.)] ).*\S.*)*")
_CODE = r"(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:^[ \t]*(?P=fence)|\Z)|(?<!`)(?P<ticks>`+)[^`\n]+(?P=ticks))"
_COMMENT = re.compile(rf"(?ms){_CODE}|^[ \t]*<!--(?:(?!-->).)*-->[ \t]*(?:\n|\Z)|[ \t]?<!--.*?-->")
_ITEM = re.compile(r" *(?:[-*+]|\d+[.)]) +")
_INDENTED_BOX = re.compile(r"[ \t]+(?:[-*+]|1[.)]) +\[[ xX]\] ")
_QUOTE = re.compile(r" *> ?")
_FIELD = re.compile(
    r"(?i)[*_]*(?:[\w/ -]{1,24}[*_]*:(?:[\s*_]|$)|depends\s+on\b|blocked\s+(?:by|on)\b|blocks\b)|[-*+>|<]"
)
"""The start of a line that is a note of its own, such as `Owner: Bob`."""
_IN_MID_SENTENCE = re.compile(r"(?:[,&+]|\b(?:and|or|the|an?|of|to|for|with|from|by|in|on)|\([^)]*)$")
_SELDOM_LAST = re.compile(
    r" (?:but|without|into|onto|at|as|via|per|than|that|which|when|whether|if|so|until|unless|because|between|against"
    r"|across|using|including|is|are|its|their|our|each|every|e\.g\.|i\.e\.|vs\.)$"
)
_STEP = re.compile(r"(?i)\W*(?:step|task) ?\d")
_WRAPPED_AT = range(72, 121)
_NARROWEST = 40
_DEEPEST = 100
_MOST_READINGS = 8
_BY_LABEL = re.compile(rf"(?ms){_CODE}|(?<![\\\w])\[(?P<text>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\]|(?![(:]))")
"""Code, or a link whose address is elsewhere in the file."""


@dataclass(eq=False)
class Block:
    """A task's place in the file. `text` is what its lines from `start` to `body` say, and `end` is past its last."""

    start: int
    body: int
    end: int
    text: str
    tick: str | None
    headings: tuple[tuple[int, str], ...]
    parent: "Block | None"
    number: str = ""
    quotes: int = 0
    is_nested: bool = False
    markers: Sequence[Found] = ()
    children: list["Block"] = field(default_factory=list)


def tokens_of(lines: Sequence[str]) -> tuple[list["Token"], dict[str, str]]:
    """Return the tokens, and the address that the file defines for each label of a link.

    Markdown takes an item that is indented too far for more words of the one above, so it is first moved left.
    A checkbox that is indented too little for the number above it is moved right.
    """
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable("inline")
    lines = [*lines]
    for _ in range(_MOST_READINGS):
        defined: dict[str, dict[str, dict[str, str]]] = {"references": {}}
        tokens, is_settled = parser.parse("\n".join(lines), defined), True
        numbered = ""
        for above, token in pairwise(tokens):
            start, end = token.map or (0, 0)
            if above.type == "ordered_list_close" and token.tag == "ul" and _INDENTED_BOX.match(lines[start]):
                item = _ITEM.match(numbered)
                if item and not token.level and lines[start].startswith(" " * (_indent(numbered) + 2)):
                    inside = takewhile(lambda line: line[:2] in ("", "  "), lines[start:end])
                    moved = [" " * (item.end() - _indent(lines[start])) + line for line in inside]
                    lines[start : start + len(moved)], is_settled = moved, False
            numbered = lines[start] if token.type == "list_item_open" and token.level == 1 else numbered
            if token.type == "paragraph_open" and token.level and (item := _ITEM.match(lines[start].expandtabs(4))):
                boxes = (at for at in range(start + 1, end) if _INDENTED_BOX.match(lines[at]))
                if first := next(boxes, None):
                    moved = dedent("\n".join(lines[first:end]).expandtabs(4)).split("\n")
                    lines[first:end], is_settled = [" " * item.end() + line for line in moved], False
        if is_settled and all(token.level < _DEEPEST - 1 for token in tokens):
            return tokens, {label: link["href"] for label, link in defined["references"].items()}
    raise LqlError(Fault.INVALID_PLAN, "A list is nested or indented too deeply to be read.", param="FILE")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def lines_of(tokens: Sequence["Token"], *types: str) -> set[int]:
    return {at for token in tokens if token.type in types and token.map for at in range(*token.map)}


def blocks_of(
    tokens: Sequence["Token"], lines: Sequence[str], level: int | None, markers: Mapping[int, Sequence[Found]]
) -> list[Block]:
    """A task has its list item and the code that directly follows. A step has all up to the next task or break."""
    blocks = [*_blocks(tokens, lines, level, markers)]
    starts = [*(block.start for block in blocks), len(lines)]
    outermost = (each for each in tokens if each.level == (each.tag == "li") and each.tag not in ("ul", "ol"))
    parts = {each.map[0]: (each.type, each.map[1]) for each in outermost if each.map}

    def extend(block: Block, *, only_code: bool) -> None:
        limit = starts[bisect_left(starts, block.end)]
        for at in (at for at in range(block.end, limit) if at >= block.end and lines[at].strip()):
            kind, end = parts.get(at, ("hr", at))
            if end > limit or kind in ("hr", "heading_open") or (only_code and kind != "fence"):
                return
            block.end = end

    on_top = [block for block in blocks if not block.is_nested]
    for block in on_top:
        extend(block, only_code=True)
    for block in _steps(on_top, lines):
        extend(block, only_code=False)
    return blocks


def _steps(blocks: Sequence[Block], lines: Sequence[str]) -> set[Block]:
    """The bold tasks that stand over their text as headings do: called "Step 2", or with text between them."""
    crowded = {below for above, below in pairwise(blocks) if above.end == below.start and lines[above.end - 1].strip()}
    bold = {block for block in blocks if task_wording.is_all_bold(MARKER.sub("", block.text))} - crowded
    steps = {block for block in bold if _STEP.match(block.text)}
    for above, below in pairwise(blocks):
        has_text = any(map(str.strip, lines[above.end : below.start]))
        if has_text and {above, below} <= bold and above.headings == below.headings:
            steps |= {above, below}
    return steps


def _blocks(
    tokens: Sequence["Token"], lines: Sequence[str], level: int | None, markers: Mapping[int, Sequence[Found]]
) -> Iterator[Block]:
    """An item's marker is the one in its first paragraph, or right after it."""
    path: tuple[tuple[int, str], ...] = ()
    section: Block | None = None
    items: list[Block | None] = []
    quotes, numbers = 0, _list_numbers(tokens)
    for at, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        block = None
        quotes += token.nesting * (token.tag == "blockquote")
        if token.type == "list_item_close":
            items.pop()
        elif token.type == "list_item_open":
            number = numbers.get(at, "")
            said = tokens[at + 2] if tokens[at + 1].type in ("paragraph_open", "heading_open") else None
            box = BOX.match(said.content) if said else None
            if said and said.map and box:
                first, marked = said.map[0], [line for line in range(*said.map) if line in markers]
                before_marker = marked[0] - first + 1 if marked else 0
                wrapped = _title_lines(said.content[box.end() :], lines[slice(*said.map)], before_marker)
                parent = next(filter(None, reversed(items)), section)
                title = " ".join(wrapped)
                block = Block(first, first + len(wrapped), end, title, box["tick"], path, parent, number, quotes)
                block.is_nested = any(items)
                block.markers = [marker for line in marked for marker in markers[line]]
                block = block if task_wording.has_title(MARKER.sub("", title)) else None
            items.append(block)
        elif token.type == "heading_open" and not token.level:
            depth, title = int(token.tag[1]), " ".join(tokens[at + 1].content.split())
            path = tuple(each for each in path if each[0] < depth)
            if section and level and depth <= level:
                section.end, section = start, None
            box = BOX.match(title, bullet.end() if (bullet := _ITEM.match(title)) else 0)
            if depth == level and task_wording.has_title(MARKER.sub("", said_ := title[box.end() if box else 0 :])):
                block = section = Block(start, end, len(lines), said_, box["tick"] if box else None, path, None)
                block.markers = markers.get(start, ())
            else:
                path += ((depth, task_wording.plain(title)),)
        if block:
            if block.parent:
                block.parent.children.append(block)
            yield block


def _list_numbers(tokens: Sequence["Token"]) -> dict[int, str]:
    """The number of each item of an ordered list, by its token: as typed, or as it renders if all are typed alike."""
    numbers: dict[int, str] = {}
    lists: list[dict[int, int]] = []
    for at, token in enumerate(tokens):
        if token.type == "ordered_list_open":
            lists.append({})
        elif token.type == "list_item_open" and token.info:
            lists[-1][at] = int(token.info)
        elif token.type == "ordered_list_close":
            typed = lists.pop()
            step = len(set(typed.values())) == 1
            numbers |= {item: str(number + step * nth) for nth, (item, number) in enumerate(typed.items())}
    return numbers


def _title_lines(paragraph: str, lines: Sequence[str], before_marker: int) -> list[str]:
    """A title goes on until a line ends its sentence, or the next one starts something else.

    A marker is written on its first line, so the lines `before_marker` were wrapped from that one.
    """
    first, *others = paragraph.split("\n")
    title, bare = [first.strip()], [MARKER.sub("", line) for line in lines]
    width = max(_WRAPPED_AT.start, *(len(line) for line in bare))
    longest = max(map(len, bare))
    # Several lines that are each as full as can be were wrapped, at whatever width.
    fills = [len(above) + 1 + len(line.strip().split(" ")[0]) > longest for above, line in pairwise(bare)]
    is_wrapped = longest >= _NARROWEST and len(fills) > 1 and all(fills)
    for above, line in zip(bare, map(str.strip, others), strict=False):
        so_far = MARKER.sub("", " ".join(title)).strip()
        is_full = width in _WRAPPED_AT and len(above) + 1 + len(line.split(" ")[0]) > width
        is_open = _IN_MID_SENTENCE.search(so_far[-300:]) or so_far.count("`") % 2 or so_far.count("**") % 2
        is_heading = so_far.endswith(("*", ")", "]")) and task_wording.is_all_bold(so_far)
        has_ended = above.endswith((".", "!", "?", ":", "  ", "\\")) or is_heading
        has_ended = has_ended and not above.endswith((" e.g.", " i.e.", " vs."))
        goes_on = line[:1].islower() or line.startswith(("(", "\u2014", "\u2013")) or is_full or is_wrapped
        goes_on = goes_on or bool(_SELDOM_LAST.search(so_far[-20:]))
        is_open = is_open or (len(title) < before_marker and not _FIELD.match(line))
        is_open = is_open or bool(OPEN_COMMENT.search(so_far) and "-->" in paragraph)
        if so_far and not (is_open or (goes_on and not has_ended and not _FIELD.match(line))):
            break
        title.append(line)
    return title


def body_of(block: Block, lines: Sequence[str]) -> str:
    """What stands under the task, without the tasks among it."""
    starts = [block.body, *(child.end for child in block.children)]
    ends = [*(child.start for child in block.children), block.end]
    own = [line for start, end in zip(starts, ends, strict=True) for line in lines[start:end]]
    for _ in range(block.quotes):
        own = [line[quote.end() :] if (quote := _QUOTE.match(line)) else line for line in own]
    outside = next((at for at, line in enumerate(own) if line[:1].strip()), len(own))
    parts = (dedent(without_comments("\n".join(part))).strip("\n") for part in (own[:outside], own[outside:]))
    return re.sub(r"\n\n-{3,}$", "", "\n\n".join(filter(None, parts)).rstrip())


def footnotes_in(shown: Sequence[str]) -> dict[str, str]:
    """The text of each footnote, by its mark."""
    return {note[1]: note[0].strip() for note in _FOOTNOTE.finditer("\n".join(shown))}


def without_comments(text: str) -> str:
    """One that has lines to itself takes them along. In code it is text."""
    return _COMMENT.sub(lambda found: found["code"] or "", text)


def with_addresses(text: str, addresses: Mapping[str, str]) -> str:
    """Each `[text][label]` as `[text](address)`, since the issue will not have the rest of the file."""

    def inline(link: re.Match[str]) -> str:
        label = " ".join((link["label"] or link["text"] or "").split()).upper()
        return f"[{link['text']}]({addresses[label]})" if label in addresses and label[0] != "^" else link[0]

    return _BY_LABEL.sub(inline, text) if addresses else text
