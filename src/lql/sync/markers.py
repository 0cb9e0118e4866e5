"""What stands beside a synced item: its identifier, and sums of what both sides held when they last agreed.

    <!-- PROD-51 lql:50-53.k3fa.o.7hq2.aaaa5tgb.x2mm.c4pzw3ed -->

The parts are the numbers made along with it, its UUID, its tick, its title, parent and description, and each blocker
with the words that named it. After `+` comes each other issue that it blocks, and after `=` its whole list of blockers.
After `@` is the time of the issue's last known change, which tells a new edit from one that was sent and taken back.
It is in the file so that each clone and each branch is judged against its own past.
"""

import re
from base64 import b32encode
from collections.abc import Iterable, Mapping
from hashlib import sha256
from itertools import accumulate
from typing import NamedTuple

from lql.sheets.markdown_blocks import BOX, OPEN_COMMENT
from lql.sheets.markdown_tasks import LINE, Task
from lql.sheets.task_markers import MARKER

FIELDS = ("title", "parent", "description")
_SIZE = 4
_SUM = "[a-z2-7]{4}"
_SUMS = f"(?:{_SUM}){{1,2}}"
_RELATIONS = rf"((?:\.{_SUMS})*)((?:\+{_SUM})*)(?:=({_SUM}))?(?:@([\da-f]{{1,12}}))?"
_FORM = re.compile(rf"(\d{{1,9}})-(\d{{1,9}})\.({_SUM})\.([ox])" + rf"\.({_SUMS})" * 3 + _RELATIONS)
_ENDING = re.compile(r"(?:\\|[ \t]*)[\r\n]*\Z")
_HEADING_ENDING = re.compile(r"(?:[ \t]+#+)?[ \t]*[\r\n]*\Z")


def sum_of(text: str | None) -> str:
    return b32encode(sha256((text or "").encode()).digest()).decode()[:_SIZE].lower()


class Pair(NamedTuple):
    """The sums of one field. They differ where Linear has reformatted a text, or the parent is outside the file."""

    in_file: str
    in_linear: str


class Blocker(NamedTuple):
    """The sums of a blocker's identifier, and of the words that named it, if those are known."""

    issue: str
    words: str = ""


class Marker(NamedTuple):
    """`batch` are the numbers of the issues made along with this one, by which an item is missed once it leaves.

    `listed` is the sum of the item's own list of blockers, if that has several members.
    """

    issue: str
    batch: range
    uuid: str
    done: bool
    fields: Mapping[str, Pair]
    blockers: frozenset[Blocker]
    blocked: frozenset[str] = frozenset()
    listed: str = ""
    since: int = 0

    @classmethod
    def of(cls, task: Task) -> "Marker | None":
        """None if the task has no sums, or they are damaged."""
        return cls.parsed(task.issue, task.sums)

    @classmethod
    def parsed(cls, issue: str | None, sums: str | None) -> "Marker | None":
        if not (issue and (found := _FORM.fullmatch(sums or ""))):
            return None
        first, last, uuid, tick, *pairs, blockers, blocked, listed, since = found.groups("")
        fields = {name: Pair(pair[:_SIZE], pair[-_SIZE:]) for name, pair in zip(FIELDS, pairs, strict=True)}
        batch = range(int(first), int(last) + 1)
        named = frozenset(Blocker(each[:_SIZE], each[_SIZE:]) for each in blockers.split(".")[1:])
        others = frozenset(blocked.split("+")[1:])
        return cls(issue, batch, uuid, tick == "x", fields, named, others, listed, int(since or "0", 16))

    @property
    def related(self) -> frozenset[str]:
        return self.blocked.union(each.issue for each in self.blockers)

    @property
    def sums(self) -> str:
        pairs = ("".join(dict.fromkeys(self.fields[name])) for name in FIELDS)
        batch, tick = f"{self.batch.start}-{self.batch.stop - 1}", "x" if self.done else "o"
        dotted = ".".join([batch, self.uuid, tick, *pairs, *sorted(map("".join, self.blockers))])
        ending = f"={self.listed}" * bool(self.listed) + f"@{self.since:x}" * bool(self.since)
        return "+".join([dotted, *sorted(self.blocked)]) + ending


def has_relation(task: Task, issue: str) -> bool:
    """Whether that issue blocked the task, or was blocked by it, at the last sync."""
    marker = Marker.of(task)
    return bool(marker and sum_of(issue) in marker.related)


def written_into(text: str, marked: Iterable[tuple[Task, Marker, bool]]) -> str:
    """Return the text with each task's marker, and with its box ticked or not as given. No other byte changes."""
    lines = LINE.findall(text)
    starts = [*accumulate(map(len, lines), initial=0)]
    changes: list[tuple[int, int, str]] = []
    for task, marker, done in marked:
        start, end = starts[task.line - 1 : task.line + 1]
        if done != task.done and (box := BOX.search(text, start, end)):
            changes.append((*box.span("tick"), "x" if done else " "))
        olds = MARKER.finditer(text, starts[task.marked_at - 1]) if task.marked_at else ()
        if old := next((each for each in olds if each["sums"] or not task.sums), None):
            # Part by part, so that it stays as an editor has wrapped it.
            changes.append((*old.span("issue"), marker.issue))
            after = (old.end("issue"), old.end("issue"), f" lql:{marker.sums}")
            changes.append(after if old["sums"] is None else (*old.span("sums"), marker.sums))
        else:
            is_heading = lines[task.line - 1].lstrip("\ufeff ").startswith("#")
            ending = (_HEADING_ENDING if is_heading else _ENDING).search(text, start, end)
            end = ending.start() if ending else end
            end = comment.start() if (comment := OPEN_COMMENT.search(text, start, end)) else end
            changes.append((end, end, f" <!-- {marker.issue} lql:{marker.sums} -->"))
    pieces, position = [], 0
    for start, end, new in sorted(changes):
        pieces += [text[position:start], new]
        position = end
    return "".join([*pieces, text[position:]])
