"""The tasks of a Markdown file. The Markdown library finds the blocks, and `task_wording` reads their words."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile
from textwrap import dedent
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import Fault, LqlError
from lql.sheets import task_markers, task_order, task_wording
from lql.sheets.task_markers import MARKER, Found
from lql.sheets.task_wording import Cited, Names

if TYPE_CHECKING:
    from markdown_it.token import Token

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
"""A line with its end, as Markdown counts them."""
BOX = re.compile(r"\[(?P<tick>[ xX]|[^\w\s\[\]]\ufe0f?|)\](?![(:])\\?(?:\*(?=\s))?")
_LIKE_A_BOX = re.compile(
    rf"(?<![\w\]\\])\[(?:\s+|\s*[xX✓✔✅]\ufe0f?\s*)\](?![(:\[])|[☐☑☒]|^[\s>#*+\d.)-]*{BOX.pattern}|type=.?checkbox"
)
_UNSEEN = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<!--(?s:.*?)-->")
"""Code within a line, and comments."""
_COMMENT = re.compile(
    r"(?ms)(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,}).*?(?:^[ \t]*(?P=fence)|\Z)|(?<!`)(?P<ticks>`+)[^`\n]+(?P=ticks))"
    r"|^[ \t]*<!--(?:(?!-->).)*-->[ \t]*(?:\n|\Z)|[ \t]?<!--.*?-->"
)
_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_ITEM = re.compile(r" *(?:[-*+]|\d+[.)]) +")
_INDENTED_BOX = re.compile(r"[ \t]+(?:[-*+]|1[.)]) +\[[ xX]\] ")
_QUOTE = re.compile(r" *> ?")
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?:\s|$)")
_STRUCTURE = re.compile(r"\s*(?:#{1,6}\s|(?:[-*+]|\d+[.)])\s+\[.\])")
"""A heading or a checkbox, which Markdown would miss if it was pasted with no-break spaces."""
_TICKS = ("x", "X", "✓", "✔", "✅", "☑")
_FIELD = re.compile(
    r"(?i)[*_]*(?:[\w/ -]{1,24}[*_]*:(?:[\s*_]|$)|depends\s+on\b|blocked\s+(?:by|on)\b|blocks\b)|[-*+>|<]"
)
"""The start of a line that is a note of its own, such as `Owner: Bob`."""
_IN_MID_SENTENCE = re.compile(r"(?:[,&+]|\b(?:and|or|the|an?|of|to|for|with|from|by|in|on)|\([^)]*)$")
_SELDOM_LAST = re.compile(
    r" (?:but|without|into|onto|at|as|via|per|than|that|which|when|whether|if|so|until|unless|because|between|against"
    r"|across|using|including|is|are|its|their|our|each|every|e\.g\.|i\.e\.|vs\.)$"
)
_WRAPPED_AT = range(72, 121)
_NARROWEST = 40
_DEEPEST = 100
_MOST_NAMED = 100
_MOST_READINGS = 8


class Task(NamedTuple):
    """A checkbox, or a heading of the level that was asked for.

    ref         its own number, such as T001 or 2.1, or else its title. No two are the same.
    parent      the ref of another task. Parents come before their children.
    blocked_by  refs, and identifiers of existing issues.
    heading     the stage that it is in: its heading at the first level where the file's tasks part.
    place       its headings, its ancestors' titles and its own. No two are the same, and other tasks do not shift it.
    line        counted from 1.
    unmatched   what it is said to depend on that is no task and no issue. The description keeps those words.
    issue       the identifier in its marker, and `sums` the rest of that marker.
    marked_at   the line from which its marker is the next one.
    blocks      identifiers of the existing issues that it blocks.
    sign        what is in its box.
    cited       the words that `blocked_by` comes from. `unread` are the file's words on order that made no blocker.
    clauses     the end of its description, which is there only because something is `unmatched`.
    head        the heading and the preamble of its plan.
    """

    ref: str
    title: str
    description: str
    done: bool
    parent: str | None
    blocked_by: tuple[str, ...]
    heading: str | None
    line: int
    unmatched: tuple[str, ...] = ()
    issue: str | None = None
    sums: str | None = None
    has_box: bool = True
    place: tuple[str, ...] = ()
    marked_at: int | None = None
    blocks: tuple[str, ...] = ()
    sign: str = ""
    cited: tuple[Cited, ...] = ()
    unread: frozenset[str] = frozenset()
    clauses: str = ""
    head: str = ""


class _Unused(NamedTuple):
    """The lines that speak of order and made no blocker, have a box that made no task, or start other text."""

    order: list[int]
    boxes: list[int]
    prose: list[int]


@dataclass(eq=False)
class _Block:
    """A task's place in the file. `text` is what its lines from `start` to `body` say, and `end` is past its last."""

    start: int
    body: int
    end: int
    text: str
    tick: str | None
    headings: tuple[tuple[int, str], ...]
    parent: "_Block | None"
    number: str = ""
    quotes: int = 0
    markers: Sequence[Found] = ()
    children: list["_Block"] = field(default_factory=list)


def read(text: str, headings: int | None = None) -> list[Task]:
    """Return the tasks in the file's order. With `headings`, each heading of that level is one too."""
    return _read(text, headings, (), ())[0]


def _read(
    text: str, headings: int | None, no_issues: Container[str], issues: Iterable[str]
) -> tuple[list[Task], _Unused]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = [line.replace("\xa0", " ") if _STRUCTURE.match(line) else line for line in text.split("\n")]
    code = _lines_of(_tokens(lines), "fence") if "lql:" in text and re.search("```|~~~", text) else ()
    lines, numbers, markers = task_markers.take_out("\n".join(lines), code)
    tokens = _tokens(lines)
    blocks = [*_blocks(tokens, lines, headings, markers)]
    words = [task_wording.read(MARKER.sub("", block.text), _body(block, lines)) for block in blocks]
    issues = {*issues, *(name for each in words for name in each.linked)}
    words = [each._replace(label=None) if each.label in issues else each for each in words]
    refs = _unique([each.label or each.title for each in words], [each.title for each in words], issues)
    homes = [(block.headings, block.parent) for block in blocks]
    names = Names(refs, words, [block.number for block in blocks], homes, no_issues, issues)
    prose = [*_prose(tokens, blocks)]
    order = task_order.read(prose, words, [block.start + 1 for block in blocks], names)
    shown = _shown(tokens, lines)
    staged, unread = _of_stages(tokens, shown, blocks, names)
    heads = _heads(tokens, lines, blocks, front[0] if front else "")
    places: dict[str | None, tuple[str, ...]] = {}
    twins: Counter[tuple[str, ...]] = Counter()
    ref_of, tasks = dict(zip(blocks, refs, strict=True)), []
    for at, (block, said, stage) in enumerate(zip(blocks, words, _stages(blocks), strict=True)):
        cited, unmatched = names.blockers(at)
        if task_wording.is_held_up(block.text) and not (unmatched or any(each.names for each in cited)):
            unread.add(block.start + 1)
        cited += [*order.blockers.get(refs[at], ()), *staged.get(at, ())]
        blockers = tuple(dict.fromkeys(name for each in cited for name in each.names))
        blocked = order.issues_blocked.get(refs[at], [])
        unmatched += tuple(name for name in blocked if name in no_issues)
        nested = ref_of[block.parent] if block.parent else None
        parent = nested if block.parent and block.parent.tick is not None else names.numbered_above(at) or nested
        clauses = "\n\n".join(said.clauses if unmatched else ())
        description = "\n\n".join(filter(None, [said.description, clauses]))
        done = (block.tick or "")[:1] in _TICKS or (block.tick is None and "✅" in block.text)
        task = Task(refs[at], said.title, description, done, parent, blockers, stage, numbers[block.start], unmatched)
        task = task._replace(cited=tuple(cited), unread=order.unread_words, clauses=clauses, head=heads[at])
        if marker := _marker_of(block, task.line):
            task = task._replace(issue=marker.issue, sums=marker.sums, marked_at=marker.line)
        place = (*places.get(parent, [title for _, title in block.headings]), said.title)
        twins[place] += 1
        place = places[task.ref] = (*place[:-1], f"{said.title}\n{twins[place]}") if twins[place] > 1 else place
        task = task._replace(blocks=tuple(name for name in blocked if name not in no_issues))
        tasks.append(task._replace(has_box=block.tick is not None, place=place, sign=(block.tick or "").strip()))
    unread |= {*order.unread, *_passed_over(shown, blocks, tasks, names)}
    starts = sorted({each.line for each in prose if each.text}.difference(order.unread, order.read))
    return tasks, _Unused(
        sorted({numbers[line - 1] for line in unread}),
        [numbers[at] for at in _with_stray_boxes(shown, blocks)],
        [numbers[line - 1] for line in starts],
    )


def _heads(tokens: Sequence["Token"], lines: Sequence[str], blocks: Sequence[_Block], front: str) -> list[str]:
    """For each task, what opens the file and what opens its topmost section. Added tasks and stages change neither."""
    titles = {
        token.map[0]: (int(token.tag[1]), task_wording.plain(words.content))
        for token, words in pairwise(tokens)
        if token.type == "heading_open" and not token.level and token.map
    }
    heads: dict[tuple[tuple[int, str], ...], str] = {}
    opening = None
    for block in (block for block in blocks if block.headings[:1] not in heads):
        above = [start for start in titles if start < block.start]
        own = [max(start for start in above if titles[start] == heading) for heading in block.headings[:2]]
        start, end = [*own, block.start, block.start][:2]
        opening = [front, *lines[:start]] if opening is None else opening
        heads[block.headings[:1]] = _without_comments("\n".join([*opening, *lines[start:end]]))
    return [heads[block.headings[:1]] for block in blocks]


def _without_comments(text: str) -> str:
    """One that has lines to itself takes them along. In code it is text."""
    return _COMMENT.sub(lambda found: found["code"] or "", text)


def _marker_of(block: _Block, line: int) -> Found | None:
    ties = (Found(tie["issue"], None, line) for tie in MARKER.finditer(block.text) if tie["sums"] is None)
    if len(block.markers) > 1:
        issues = " and ".join(marker.issue for marker in block.markers[:2])
        message = f"The item of line {line} has two markers, {issues}. Nothing was written."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Delete the one that is not its own.")
    return next(iter(block.markers or ties), None)


def _lines_of(tokens: Sequence["Token"], *types: str) -> set[int]:
    return {at for token in tokens if token.type in types and token.map for at in range(*token.map)}


def _shown(tokens: Sequence["Token"], lines: Sequence[str]) -> list[str]:
    """The lines without blocks of code and comments."""
    code = _lines_of(tokens, "fence", "code_block")
    text = "\n".join("" if at in code else line for at, line in enumerate(lines))
    return _UNSEEN.sub(lambda found: found[0] if found[1] else "\n" * found[0].count("\n"), text).split("\n")


def _of_stages(
    tokens: Sequence["Token"], shown: Sequence[str], blocks: Sequence[_Block], names: Names
) -> tuple[dict[int, list[Cited]], set[int]]:
    """The blockers that each task has from a heading above it or its opening lines, and the lines that gave none."""
    headings = [(t.map[0], int(t.tag[1])) for t in tokens if t.type == "heading_open" and not t.level and t.map]
    starts, blockers, unread = [block.start for block in blocks], dict[int, list[Cited]](), set[int]()
    for nth, (start, depth) in enumerate(headings):
        end = next((line for line, level in islice(headings, nth + 1, None) if level <= depth), len(shown))
        within = range(bisect_left(starts, start), bisect_left(starts, end))
        if not within:
            continue
        own = {names.refs[at] for at in within}
        for line in range(start, min(starts[within[0]], *(line for line, _ in headings[nth + 1 : nth + 2]), end)):
            needs = task_wording.needs_of_stage(shown[line].lstrip("# "), is_heading=line == start)
            for cited in (each for need in needs for each in names.of_stage(need, within[0])):
                is_usable = cited.names and own.isdisjoint(cited.names)
                for at in within if is_usable else ():
                    blockers.setdefault(at, []).append(cited)
                if not is_usable and depth > 1:  # under the title it is a library or a document
                    unread.add(line + 1)
    return blockers, unread


def _passed_over(shown: Sequence[str], blocks: Sequence[_Block], tasks: Sequence[Task], names: Names) -> Iterator[int]:
    """The lines that name a task beside a word of order, and did not put it in one."""
    owners = {at: task for block, task in zip(blocks, tasks, strict=True) for at in range(block.start, block.end)}
    related: dict[str, set[str]] = {}
    for blocked, blocker in ((task.ref, name) for task in tasks for name in task.blocked_by):
        related.setdefault(blocked, set()).add(blocker)
        related.setdefault(blocker, set()).add(blocked)
    starts = [block.start for block in blocks]
    for at, line in enumerate(shown):
        if named := names.beside_order(task_wording.in_force(line)):
            owner, below = owners.get(at), tasks[bisect_left(starts, at) :][:1]
            ends = {owner.ref} if owner else {*(ref for refs in named for ref in refs), *(task.ref for task in below)}
            others = (refs for refs in named if not (owner and owner.ref in refs))
            if any(all(ends.isdisjoint(related.get(ref, ())) for ref in refs) for refs in others):
                yield at + 1


def _with_stray_boxes(lines: Sequence[str], blocks: Sequence[_Block]) -> list[int]:
    shown = [_UNSEEN.sub("c", line) for line in lines]
    for block in (block for block in blocks if block.tick is not None):
        shown[block.start] = BOX.sub("c", shown[block.start], count=1)
    return [at for at, line in enumerate(shown) if _LIKE_A_BOX.search(line)]


def require(
    text: str,
    name: str,
    headings: int | None,
    warn: Callable[[str], None],
    note: Callable[[str], None] | None = None,
    *,
    no_issues: Container[str] = (),
    issues: Iterable[str] = (),
) -> list[Task]:
    """As `read`, but a file without tasks is an error, and so is one in the middle of a merge.

    `note` is told of the paragraphs that belong to no task. `no_issues` are the words that only look like identifiers,
    such as SHA-256. The `issues` are identifiers, even where a title starts with one.
    """
    for number, line in enumerate(LINE.findall(text.removeprefix("\ufeff")), 1):
        if _CONFLICT.match(line):
            message = f"Line {number} of {name} is a git conflict marker. Nothing was written."
            hint = "Resolve the merge first. If the line is meant as text, indent it."
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)
    tasks, unused = _read(text, headings, no_issues, issues)
    for numbers, tell, remark in (
        (unused.order, warn, 'speak of dependencies and make no blocker, as "T1 blocks T2" would'),
        (unused.boxes, warn, 'have a checkbox that makes no issue, as "- [ ] Title" would'),
        (unused.prose if tasks else [], note, "start text that belongs to no task, and is in no issue"),
    ):
        if numbers and tell:
            listed = ", ".join(map(str, numbers[:_MOST_NAMED])) + " and more" * (len(numbers) > _MOST_NAMED)
            tell(f"these lines of {name} {remark}: {listed}")
    if tasks:
        return tasks
    lacking = f"no heading of level {headings} and " if headings else ""
    hint = "Write each task as `- [ ] Title`. Or add --headings LEVEL, such as 2, to make an issue of each ## heading."
    message = f"{name} has {lacking}no checkbox with a title, so there is no issue in it."
    raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)


def _tokens(lines: Sequence[str]) -> list["Token"]:
    """Markdown takes an item that is indented too far for more words of the one above, so it is first moved left."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable("inline")
    lines = [*lines]
    for _ in range(_MOST_READINGS):
        tokens, is_settled = parser.parse("\n".join(lines)), True
        for token in tokens:
            start, end = token.map or (0, 0)
            if token.type == "paragraph_open" and token.level and (item := _ITEM.match(lines[start].expandtabs(4))):
                boxes = (at for at in range(start + 1, end) if _INDENTED_BOX.match(lines[at]))
                if first := next(boxes, None):
                    moved = dedent("\n".join(lines[first:end]).expandtabs(4)).split("\n")
                    lines[first:end], is_settled = [" " * item.end() + line for line in moved], False
        if is_settled and all(token.level < _DEEPEST - 1 for token in tokens):
            return tokens
    raise LqlError(Fault.INVALID_PLAN, "A list is nested or indented too deeply to be read.", param="FILE")


def _prose(tokens: Sequence["Token"], blocks: Sequence[_Block]) -> Iterator[task_order.Passage]:
    """The paragraphs, cells and code that belong to no task."""
    owned = {at for block in blocks for at in range(block.start, block.end)}
    above_tasks = {title for block in blocks for _, title in block.headings}
    path: dict[int, str] = {}
    for above, token in pairwise(tokens):
        if above.type == "heading_open":
            depth = int(above.tag[1])
            path = {level: title for level, title in path.items() if level < depth}
            path[depth] = task_wording.plain(token.content)
        elif token.type in ("inline", "fence") and token.map and token.map[0] not in owned:
            text = token.content if above.type == "paragraph_open" else ""
            yield task_order.Passage(token.map[0] + 1, text, set(path.values()) - above_tasks)


def _blocks(
    tokens: Sequence["Token"], lines: Sequence[str], level: int | None, markers: Mapping[int, Sequence[Found]]
) -> Iterator[_Block]:
    """An item's marker is the one in its first paragraph, or right after it."""
    path: tuple[tuple[int, str], ...] = ()
    section: _Block | None = None
    items: list[_Block | None] = []
    last: _Block | None = None  # the task that unindented code may still belong to
    quotes, takes_prose = 0, False
    numbers = _list_numbers(tokens)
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
                block = _Block(first, first + len(wrapped), end, title, box["tick"], path, parent, number, quotes)
                block.markers = [marker for line in marked for marker in markers[line]]
                block = block if task_wording.has_title(MARKER.sub("", title)) else None
            if block and not items:
                last, takes_prose = block, task_wording.is_all_bold(MARKER.sub("", block.text))
            elif block and last and last.end <= start:
                last = None
            items.append(block)
        elif token.type == "heading_open" and not token.level:
            depth, title, last = int(token.tag[1]), " ".join(tokens[at + 1].content.split()), None
            path = tuple(each for each in path if each[0] < depth)
            if section and level and depth <= level:
                section.end, section = start, None
            box = BOX.match(title, bullet.end() if (bullet := _ITEM.match(title)) else 0)
            if depth == level and task_wording.has_title(MARKER.sub("", said_ := title[box.end() if box else 0 :])):
                block = section = _Block(start, end, len(lines), said_, box["tick"] if box else None, path, None)
                block.markers = markers.get(start, ())
            else:
                path += ((depth, task_wording.plain(title)),)
        elif token.type == "hr":
            last = None
        elif last and not token.level and token.map and start >= last.end:
            # Plans often leave a step's code unindented, and all of its text if its title is bold like a heading.
            takes_prose = takes_prose or token.type == "fence"
            if takes_prose and token.type in ("fence", "paragraph_open"):
                last.end = end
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
        if so_far and not (is_open or (goes_on and not has_ended and not _FIELD.match(line))):
            break
        title.append(line)
    return title


def _body(block: _Block, lines: Sequence[str]) -> str:
    """What stands under the task, without the tasks among it."""
    starts = [block.body, *(child.end for child in block.children)]
    ends = [*(child.start for child in block.children), block.end]
    own = [line for start, end in zip(starts, ends, strict=True) for line in lines[start:end]]
    for _ in range(block.quotes):
        own = [line[quote.end() :] if (quote := _QUOTE.match(line)) else line for line in own]
    outside = next((at for at, line in enumerate(own) if line[:1].strip()), len(own))
    parts = (dedent(_without_comments("\n".join(part))).strip("\n") for part in (own[:outside], own[outside:]))
    return re.sub(r"\n\n-{3,}$", "", "\n\n".join(filter(None, parts)).rstrip())


def _unique(wanted: Sequence[str], titles: Sequence[str], taken: Container[str]) -> list[str]:
    counts, refs = Counter(wanted), {"none": None, "null": None}  # as a parent, those words would mean none
    seen: Counter[str] = Counter()
    for name, title in zip(wanted, titles, strict=True):
        ref = name = name if counts[name] == 1 else title
        while ref in refs or ref in taken or ref.lower() in ("none", "null"):
            seen[name] += 1
            ref = f"{name} ({seen[name] + 1})"
        refs[ref] = None
    return [*refs][2:]


def _stages(blocks: Sequence[_Block]) -> list[str | None]:
    paths = [block.headings for block in blocks]
    shared = len([*takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))])
    if all(len(path) == shared for path in paths):
        return [next((title for depth, title in path if depth > 1), None) for path in paths]
    return [path[shared][1] if path[shared:] else None for path in paths]
