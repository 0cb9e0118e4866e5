"""What a file says of its issues, in Linear's terms."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from lql.imports.records import whole_number
from lql.imports.sources import Source
from lql.sheets.markdown_tasks import Task


class Cell(NamedTuple):
    """`part` is the part of an issue that its column gives. Kept at the foot with one, it has not carried over."""

    heading: str
    text: str
    part: str = ""

    def as_remark(self) -> "Cell":
        """To be kept only since it says more than its field holds."""
        return self._replace(part="")


class Comment(NamedTuple):
    """`sums` are the start of its UUID."""

    body: str
    created: datetime | None
    sums: str


@dataclass(eq=False)
class Row:
    """An issue of the file.

    name        what the receipt calls it: its id, else its title, made unique.
    identities  what nobody can edit in its tracker, the surest first: a lasting id, and what makes that unique.
    headings    those above it in a Markdown plan and its ancestors' titles, or its project before any --map.
    particulars what its columns of no known meaning say.
    cells       what only the team or the other rows can settle, by part: names, and references to rows.
    references  each row that its cells name, with the cell. The planner keeps those that it does not make.
    state_type  None if the file does not say, or uses a word that lql does not know.
    people      for an assignee, the names and emails that the file gives beside it.
    kept        what has no place in the issue, for the foot of its description.
    as_written  the markup in it that Linear has no equal of.
    dropped     the headings of its bookkeeping.
    stamp       the sums by which any machine knows its Markdown plan.
    """

    number: int
    id: str
    title: str
    name: str = ""
    identities: Sequence[tuple[str, str]] = ()
    headings: Sequence[str] = ()
    particulars: Sequence[str] = ()
    description: str = ""
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    state_type: str | None = None
    priority: int | None = None
    due: str | None = None
    due_as_written: str = ""
    created: datetime | None = None
    comments: list[Comment] = field(default_factory=list)
    parent: "Row | None" = None
    links: "list[tuple[str, Row]]" = field(default_factory=list)
    references: "list[tuple[Cell, Row]]" = field(default_factory=list)
    people: dict[str, list[str]] = field(default_factory=dict)
    kept: list[Cell] = field(default_factory=list)
    as_written: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    stamp: str = ""

    @property
    def serial(self) -> str:
        """Jira's numeric id, which stays when an issue is moved and gets another key."""
        return next(filter(str.isdigit, (whole_number(cell.text) for cell in self.all("alias"))), "")

    @property
    def has_seconds(self) -> bool:
        """Whether `created` is to the second. A spreadsheet pads a minute with :00, but then it names no zone."""
        is_whole = re.search(r"(?<!\d)(?!00:00:00)\d\d:\d\d:\d\d[.\d ]*(Z|GMT|UTC|[+-]\d)", self.first("created"))
        return bool(self.created and (self.created.second or is_whole))

    def all(self, part: str) -> list[Cell]:
        return self.cells.get(part, [])

    def first(self, part: str) -> str:
        return next((cell.text for cell in self.all(part)), "")


class Backlog(NamedTuple):
    """A whole file. `parts` is the mapping of its columns, and `left_out` has the ids of what is no issue, by why.

    `dropped` are the keys around the list of issues, such as a page's cursor. `tasks` are a Markdown plan's.
    """

    source: Source
    rows: list[Row]
    parts: Mapping[str, str] = {}
    left_out: Mapping[str, list[str]] = {}
    priorities: Mapping[str, int] = {}
    dropped: Sequence[str] = ()
    tasks: Sequence[Task] = ()
