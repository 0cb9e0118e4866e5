"""What a plan seems to say and no task took up: a checkbox that made no issue, or an order that made no relation."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import TYPE_CHECKING

from lql.sheets.markdown_blocks import BOX, Block, lines_of
from lql.sheets.task_names import Names
from lql.sheets.task_references import with_identifiers
from lql.sheets.task_wording import BULLET, OF_ORDER, in_force

if TYPE_CHECKING:
    from markdown_it.token import Token

_LIKE_A_BOX = re.compile(
    rf"(?<![\w\]\\])\[(?:\s+|\s*[xX✓✔✅]\ufe0f?\s*)\](?![(:\[])|[☐☑☒]|^[\s>#*+\d.)-]*{BOX.pattern}|type=.?checkbox"
)
_WORD_IN_A_BOX = re.compile(r"[\s>*+\d.)-]+\[[\w -]{1,12}\](?![(:\[])")
_UNSEEN = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<!--(?s:.*?)-->")
"""Code within a line, and comments."""
_LONGEST_LABEL = 3


def shown_lines(tokens: Sequence["Token"], lines: Sequence[str]) -> list[str]:
    """The lines without blocks of code and comments."""
    code = lines_of(tokens, "fence", "code_block")
    text = "\n".join("" if at in code else line for at, line in enumerate(lines))
    return _UNSEEN.sub(lambda found: found[0] if found[1] else "\n" * found[0].count("\n"), text).split("\n")


def with_stray_boxes(lines: Sequence[str], blocks: Sequence[Block]) -> list[int]:
    shown = [_UNSEEN.sub("c", line) for line in lines]
    for block in (block for block in blocks if block.tick is not None):
        shown[block.start] = BOX.sub("c", shown[block.start], count=1)
    return [at for at, line in enumerate(shown) if _LIKE_A_BOX.search(line)]


def stray_items(tokens: Sequence["Token"], lines: Sequence[str], blocks: Sequence[Block]) -> list[int]:
    """The list items that no task has: in a list of tasks, between two of a section, or with a word for a box."""
    owned = {at for block in blocks for at in range(block.start, block.end)}
    lists = (range(*each.map) for each in tokens if each.tag in ("ul", "ol") and each.map and not each.level)
    starts = {block.start for block in blocks}
    among = {at for span in lists if not starts.isdisjoint(span) for at in span}
    among.update(*(range(one.end, other.start) for one, other in pairwise(blocks) if one.headings == other.headings))
    items = (range(*each.map) for each in tokens if each.type == "list_item_open" and each.map)
    loose = (span[0] for span in items if span and span[0] not in owned and any(map(str.isalpha, lines[span[0]])))
    return sorted({at for at in loose if at in among or _WORD_IN_A_BOX.match(lines[at])})


def left_unordered(
    passed: Iterable[tuple[int, str]], blocks: Sequence[Block], refs: Sequence[str]
) -> dict[str, set[str]]:
    """For each task, those that a `passed` line may have meant to order it with."""
    owners = {at + 1: ref for block, ref in zip(blocks, refs, strict=True) for at in range(block.start, block.end)}
    found: dict[str, set[str]] = {}
    for line, group in groupby(passed, lambda each: each[0]):
        named = {name for _, name in group}
        below = [] if line in owners else [each for each in zip(blocks, refs, strict=True) if each[0].start >= line]
        staged = (ref for block, ref in below if block.headings == below[0][0].headings)
        for one, other in product([owners[line]] if line in owners else [*named, *staged], named):
            found.setdefault(one, set()).add(other)
            found.setdefault(other, set()).add(one)
    return found


def passed_over(
    shown: Sequence[str], blocks: Sequence[Block], relations: Iterable[tuple[str, str]], names: Names
) -> Iterator[tuple[int, str]]:
    """Each line with each task or issue that it names beside a word of order, and did not put in one."""
    owners = {at: ref for block, ref in zip(blocks, names.refs, strict=True) for at in range(block.start, block.end)}
    related: dict[str, set[str]] = {}
    for one, other in relations:
        related.setdefault(one, set()).add(other)
        related.setdefault(other, set()).add(one)
    starts = [block.start for block in blocks]
    for at, passage in _passages(shown, blocks):
        named = names.beside_order(with_identifiers(in_force(passage)))
        owner, below = owners.get(at), bisect_left(starts, at)
        ends = {owner} if owner else {*(ref for refs in named for ref in refs), *names.refs[below : below + 1]}
        for refs in named:
            if owner not in refs and all(ends.isdisjoint(related.get(ref, ())) for ref in refs):
                yield at + 1, refs[0]


def _passages(shown: Sequence[str], blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """The lines, with a task's wrapped sentence on one, and with a label such as "Wait for:" before each bullet."""
    owners = {at: block for block in blocks for at in range(block.start, block.end)}
    passages: dict[int, list[str]] = {}
    label, depth, start = "", 0, 0
    for at, line in ((at, line) for at, line in enumerate(shown) if line.strip()):
        is_same, bullet = at in owners and owners[at] is owners.get(start), BULLET.match(line)
        indent = len(line) - len(line.lstrip())
        if is_same and not bullet and shown[at - 1].rstrip()[-1:] not in ".!?|":
            passages[start].append(line)
        else:
            label = label if is_same and bullet and indent >= depth else ""
            start, passages[at] = at, [label, line[bullet.end() if bullet and label else 0 :]]
        is_label = line.rstrip(" *_").endswith(":") or not (bullet or line.split()[_LONGEST_LABEL:])
        if is_label and (word := OF_ORDER.search(line[-40:])):
            label, depth = word[0], indent + bool(bullet)
    return ((at, " ".join(parts)) for at, parts in passages.items())
