"""The state of the search for a file's rows in Linear, which each way of finding one adds to."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from lql.imports import dates, foot
from lql.imports.backlog import Backlog, Row
from lql.imports.drafts import Drafter
from lql.imports.marks import Marks, Verdict, url_among, verdict
from lql.imports.records import SUM_SIZE, sum_of_words, words
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.issue import ISSUE
from lql.model.selections import Node, Selection
from lql.model.values import CLOSED_TYPES
from lql.sheets.namesakes import Titled

SELECTION = (
    "id identifier title description dueDate priority estimate labelIds state{type} assignee{id} project{id}"
    " parent{id title} projectMilestone{id} createdAt archivedAt trashed",
)


class Search:
    """What has been found so far.

    issues    the issue of each row that is known.
    free      each other row, with the UUID that it would get.
    doubtful  an issue that the row may be. It counts only if the row stays free.
    trashed   an issue in the trash that the row was. It counts only if the row stays free.
    losses    for every row, how many of its UUIDs are in the trash.
    imported  the issues that a file of this kind made in the team, also those that were moved or deleted.
    texts     by UUID, the description that has the foot of each.
    marks     by UUID, what each issue with a foot is compared by.
    places    for every row, the sum of its project, headings and ancestors.
    unused    for every row, its first UUID that no issue has, in case it becomes free again.
    rivals    for a row that several files had, the issue of each.
    """

    def __init__(self, linear: Linear, backlog: Backlog, drafter: Drafter) -> None:
        self.linear, self.backlog, self.team, self.drafter = linear, backlog, drafter.team, drafter
        self.source, self.keeps_ids = backlog.source, backlog.source.keeps_ids
        self.issues: dict[Row, Node] = {}
        self.free: dict[Row, str] = {}
        self.unused: dict[Row, str] = {}
        self.rivals: dict[Row, list[Node]] = {}
        self.doubtful: dict[Row, Node] = {}
        self.imported: list[Node] = []
        self.texts: dict[str, str] = {}
        self.trashed: dict[Row, Node] = {}
        self.losses: Counter[Row] = Counter()
        self.places: dict[Row, str] = {}
        self.keys: dict[Row, str] = {}
        self.marks: dict[str, Marks] = {}
        holders = Counter(each for row in backlog.rows for each in row.identities)
        self.identities = {row: [each for each in row.identities if holders[each] == 1] for row in backlog.rows}
        for row in backlog.rows:  # parents come first
            parent = (self.places.get(row.parent, ""), row.parent.title) if row.parent else None
            self.places[row] = self.place(row, parent)

    @cached_property
    def _row_marks(self) -> dict[Row, Marks]:
        urls = {row: url_among((cell.heading, cell.text) for cell in row.kept) for row in self.backlog.rows}
        holders = Counter([*urls.values(), *(row.created for row in urls)])
        return {
            row: Marks(
                row.id,
                row.title,
                row.created,
                place=self.places[row],
                content=content(row),
                serial=row.serial if self.keeps_ids else "",
                url=url if holders[url] == 1 else "",
                keeps_ids=self.keeps_ids,
                is_lone=holders[row.created] == 1,
                has_seconds=row.has_seconds,
            )
            for row, url in urls.items()
        }

    def marks_of(self, row: Row) -> Marks:
        return self._row_marks[row]

    def rules_out(self, row: Row, uuid: str) -> bool:
        return uuid in self.marks and verdict(self.marks_of(row), self.marks[uuid]) is Verdict.NEW

    def is_crossed(self, row: Row, uuid: str) -> bool:
        """Whether the row has another issue's title, or the issue another row's, so that a weak mark may mislead."""
        (of_rows, of_issues), old = self._titles, self.marks[uuid].title
        return row.title != old and (row.title in of_issues or old in of_rows)

    @cached_property
    def _titles(self) -> tuple[set[str], set[str]]:
        return {row.title for row in self.backlog.rows}, {self.marks[node["id"]].title for node in self.imported}

    @cached_property
    def identifiers(self) -> dict[str, str]:
        return {node["id"]: node["identifier"] for node in self.imported}

    @cached_property
    def by_identifier(self) -> dict[str, str]:
        return {node["identifier"]: node["id"] for node in self.imported}

    def place(self, row: Row, parent: tuple[str, str] | None) -> str:
        """`parent` is the place and title of that row. Where the file lacks it, what the row calls it must do."""
        project = self.drafter.project
        above = parent or [cell.text for cell in row.all("parent")]
        return sum_of_words(project["id"] if project else "", *row.headings, *above)

    def read(self, uuids: Iterable[str], selection: Selection = SELECTION) -> dict[str, Node]:
        rest = iter(uuids)
        pages = iter(lambda: list(islice(rest, reads.MAX_PAGE)), [])
        lists = [
            reads.listing(ISSUE, selection, {"id": {"in": page}}, reads.ARCHIVED_TOO, page=len(page)) for page in pages
        ]
        self.linear.read(*lists)
        return {node["id"]: node for each in lists for node in each.nodes}

    def taken(self) -> set[str]:
        """The UUIDs of the issues that a row has."""
        return {node["id"] for node in self.issues.values()}

    def spare(self, nodes: Iterable[Node]) -> list[Node]:
        """Those that no row has."""
        taken = self.taken()
        return [node for node in nodes if node["id"] not in taken]

    def take(self, pairs: dict[Row, Node]) -> None:
        self.issues |= pairs
        self.free = {row: uuid for row, uuid in self.free.items() if row not in pairs}

    def titled(self, row: Row) -> Titled:
        parent = self.issues.get(row.parent, {}).get("title", row.parent.title) if row.parent else ""
        return Titled(row.title, self.places[row], self.drafter.project_of(row), parent)

    def pairs(self, *same: str) -> dict[Row, Node]:
        """Pair each free row with a spare issue that has the `same` marks."""

        def key(marks: Marks) -> tuple[object, ...]:
            return tuple(getattr(marks, name) for name in same)

        spare: dict[tuple[object, ...], list[Node]] = {}
        for node in self.spare(self.imported):
            if all(marks := key(self.marks[node["id"]])):
                spare.setdefault(marks, []).append(node)
        wanted = {row: key(self.marks_of(row)) for row in self.free} if spare else {}
        found = {row: spare[marks].pop() for row, marks in wanted.items() if spare.get(marks)}
        return {row: issue for row, issue in found.items() if not self.rules_out(row, issue["id"])}

    def by_id_alone(self) -> dict[Row, Node]:
        """An id says nothing where another file has used this one's ids in the team, or few rows are known."""
        pairs = self.pairs("number")
        return {} if self.shares_ids() or len(pairs) > len(self.issues) else pairs

    def shares_ids(self) -> bool:
        """Whether a spare issue has the id of a known row, which shows that another file has used the same ids."""
        known = {row.id for row in self.issues}
        return any(self.marks[node["id"]].id in known for node in self.spare(self.imported))


def differences(row: Row, issue: Node) -> list[str]:
    """What the row says and its issue does not. Linear reformats a description, so only its words count."""
    stored = {word for read in (words, foot.words_stored) for word in read(issue["description"] or "")}
    same = {
        "title": row.title == issue["title"],
        "description": stored.issuperset(foot.words_stored(row.description)),
        "due": row.due in (None, issue["dueDate"]),
        "priority": row.priority in (None, issue["priority"]),
        "state": not row.state_type or (row.state_type in CLOSED_TYPES) == (issue["state"]["type"] in CLOSED_TYPES),
    }
    return [name for name, is_same in same.items() if not is_same]


def titled(issue: Node) -> Titled:
    parent, project = issue["parent"] or {}, (issue["project"] or {}).get("id", "")
    return Titled(issue["title"], issue["id"][:SUM_SIZE], project, parent.get("title", ""), parent.get("id", ""))


def content(row: Row) -> str:
    """The sum of the description, the due date and the columns of no known meaning."""
    is_zoned = re.fullmatch(dates.UNIX_TIME, row.first("due"))  # its day depends on the machine
    return sum_of_words(row.description, row.first("due") if is_zoned else row.due_as_written, *row.particulars)
