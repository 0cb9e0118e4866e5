"""The tasks of a Markdown file. `markdown_blocks` finds their lines, and `task_wording` reads their words."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import Fault, LqlError
from lql.sheets import markdown_unread, task_markers, task_order, task_wording
from lql.sheets.markdown_blocks import (
    Block,
    blocks_of,
    body_of,
    footnotes_in,
    lines_of,
    tokens_of,
    with_addresses,
    without_comments,
)
from lql.sheets.task_markers import MARKER, Found
from lql.sheets.task_names import Cited, Names, says_more
from lql.sheets.task_references import with_identifiers

if TYPE_CHECKING:
    from markdown_it.token import Token

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
"""A line with its end, as Markdown counts them."""
_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?:\s|$)")
_STRUCTURE = re.compile(r"\s*(?:#{1,6}\s|(?:[-*+]|\d+[.)])\s+\[.\])")
"""A heading or a checkbox, which Markdown would miss if it was pasted with no-break spaces."""
_TICKS = ("x", "X", "✓", "✔", "✅", "☑")
_MOST_NAMED = 100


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
    mentions    the tasks and issues that words about it name without making a relation. `sync` removes none to those.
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
    mentions: frozenset[str] = frozenset()


class _Unused(NamedTuple):
    """The lines that speak of order and made no blocker, have a box or a bullet and made no task, or start other text.

    `references` are the tasks and issues that the first of those name.
    """

    order: list[int]
    boxes: list[int]
    items: list[int]
    prose: list[int]
    references: list[str]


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
    code = lines_of(tokens_of(lines)[0], "fence") if "lql:" in text and re.search("```|~~~", text) else ()
    lines, numbers, markers = task_markers.take_out("\n".join(lines), code)
    tokens, addresses = tokens_of(lines)
    blocks = blocks_of(tokens, lines, headings, markers)
    texts = ((MARKER.sub("", block.text), body_of(block, lines)) for block in blocks)
    words = [task_wording.read(*(with_addresses(each, addresses) for each in said)) for said in texts]
    issues = {*issues, *(name for each in words for name in each.linked)}
    words = [each._replace(label=None) if each.label in issues else each for each in words]
    refs = _unique([each.label or each.title for each in words], [each.title for each in words], issues)
    homes = [(block.headings, block.parent) for block in blocks]
    names = Names(refs, words, [block.number for block in blocks], homes, no_issues, issues)
    prose = [*_prose(tokens, blocks)]
    order = task_order.read(prose, words, [block.start + 1 for block in blocks], names)
    shown = [with_addresses(line, addresses) for line in markdown_unread.shown_lines(tokens, lines)]
    staged, unread = _of_stages(tokens, shown, blocks, names)
    heads = _heads(tokens, lines, blocks, front[0] if front else "")
    footnotes, carried = footnotes_in(shown), set[str]()
    places: dict[str | None, tuple[str, ...]] = {}
    twins: Counter[tuple[str, ...]] = Counter()
    ref_of, tasks = dict(zip(blocks, refs, strict=True)), []
    for at, (block, said, stage) in enumerate(zip(blocks, words, _stages(blocks), strict=True)):
        cited, unmatched = names.blockers(at)
        if task_wording.is_held_up(block.text) and not (unmatched or any(each.names for each in cited)):
            unread.add(block.start + 1)
        remarks = [clause for clause in said.clauses if says_more(clause, cited)]
        cited += [*order.blockers.get(refs[at], ()), *staged.get(at, ())]
        blockers = tuple(dict.fromkeys(name for each in cited for name in each.names))
        blocked = order.issues_blocked.get(refs[at], [])
        unmatched += tuple(name for name in blocked if name in no_issues)
        nested = ref_of[block.parent] if block.parent else None
        parent = nested if block.parent and block.parent.tick is not None else names.numbered_above(at) or nested
        clauses = "\n\n".join(clause for clause in said.clauses if unmatched and clause not in remarks)
        own = f"{block.text}\n{said.description}"
        notes = [note for mark, note in footnotes.items() if mark in own and f"{mark}:" not in said.description]
        carried.update(notes)
        description = "\n\n".join(filter(None, [said.description, *remarks, *notes, clauses]))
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
    relations = [(task.ref, name) for task in tasks for name in (*task.blocked_by, *task.blocks)]
    for task in tasks:  # the command itself settles or refuses a number that fits several
        doubtful = (each.words for each in task.cited if each.is_ambiguous)
        relations += ((task.ref, refs[0]) for words in doubtful for refs in names.beside_order(f"after {words}"))
    passed = [*markdown_unread.passed_over(shown, blocks, relations, names)]
    unread |= {*order.unread, *(line for line, _ in passed)}
    unordered = markdown_unread.left_unordered(passed, blocks, refs)
    for at, task in enumerate(tasks):
        standing = task_wording.in_force(f"{task.title}\n{task.description}")
        named = names.mentioned(with_identifiers(standing), task.unmatched, at)
        excepted = (names.listed(each.words.partition(" except ")[2], at) for each in task.cited if each.names)
        named = named.union(unordered.get(task.ref, ())).difference([task.ref], *excepted)
        tasks[at] = task._replace(mentions=frozenset(named))
    boxes = markdown_unread.with_stray_boxes(shown, blocks)
    loose = {each.line for each in prose if each.text and footnotes.get(each.text.partition(":")[0]) not in carried}
    starts = sorted(loose.difference(order.unread, order.read))
    return tasks, _Unused(
        sorted({numbers[line - 1] for line in unread}),
        [numbers[at] for at in boxes],
        [numbers[at] for at in markdown_unread.stray_items(tokens, shown, blocks) if at not in boxes],
        [numbers[line - 1] for line in starts],
        [*dict.fromkeys(name for _, name in passed)],
    )


def _heads(tokens: Sequence["Token"], lines: Sequence[str], blocks: Sequence[Block], front: str) -> list[str]:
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
        heads[block.headings[:1]] = without_comments("\n".join([*opening, *lines[start:end]]))
    return [heads[block.headings[:1]] for block in blocks]


def _marker_of(block: Block, line: int) -> Found | None:
    ties = (Found(tie["issue"], None, line) for tie in MARKER.finditer(block.text) if tie["sums"] is None)
    if len(block.markers) > 1:
        issues = " and ".join(marker.issue for marker in block.markers[:2])
        message = f"The item of line {line} has two markers, {issues}. Nothing was written."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Delete the one that is not its own.")
    return next(iter(block.markers or ties), None)


def _of_stages(
    tokens: Sequence["Token"], shown: Sequence[str], blocks: Sequence[Block], names: Names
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
    of = " of " * bool(unused.references) + ", ".join(name[:40] for name in unused.references[:_MOST_NAMED])
    for numbers, tell, remark in (
        (unused.order, warn, f'speak of dependencies and make no blocker{of}, as "T1 blocks T2" would'),
        (unused.boxes, warn, 'have a checkbox that makes no issue, as "- [ ] Title" would'),
        (unused.items, warn, 'are list items that are in no issue, as "- [ ] Title" would be'),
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


def _prose(tokens: Sequence["Token"], blocks: Sequence[Block]) -> Iterator[task_order.Passage]:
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


def _stages(blocks: Sequence[Block]) -> list[str | None]:
    paths = [block.headings for block in blocks]
    shared = len([*takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))])
    if all(len(path) == shared for path in paths):
        return [next((title for depth, title in path if depth > 1), None) for path in paths]
    return [path[shared][1] if path[shared:] else None for path in paths]
