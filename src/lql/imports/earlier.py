"""Which rows Linear has already, from an import on any machine. docs/import.md has the rules as a table.

An import leaves two traces in an issue, and nothing else is stored: its UUID, which is computed from the row, and the
foot of its description. Every row starts as *free*. Each way of finding one looks only at the free rows and at the
*spare* issues, which no row has yet. It *takes* a pair that is sure, and notes one that is only likely as *doubtful*.

    by_uuid    the row is as it was, or its tracker says which it is. One read settles most files.
    by_marks   the row has changed, but its id, URL or time of creation is in a foot. `marks` is the table for that.
    by_title   the marks say nothing, so the title, place and content must do.

`candidates` reads the issues for the last two, `search.Search` holds what they share,
and `_find_changed` is their order.
"""

from lql.imports import by_marks, by_title, by_uuid, candidates
from lql.imports.backlog import Backlog, Row
from lql.imports.drafts import Drafter
from lql.imports.marks import Verdict
from lql.imports.search import SELECTION, Search, titled
from lql.imports.sources import MARKDOWN
from lql.linear.client import Linear
from lql.model.selections import Node
from lql.model.uuids import new_uuid
from lql.sheets.lineage import Lineage, number_of
from lql.sheets.markdown_tasks import Task
from lql.sheets.removed import Removed
from lql.sheets.stamps import is_of_a_plan
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action

_MARKS = {"id": "id", "serial": "numeric id", "url": "URL", "created": "time of creation"}
_SUMS = {"place": "project, headings or parent", "content": "description, due date or columns of no known meaning"}


class Earlier:
    """What each row is in Linear. With `force`, a row that is deleted or in doubt is new.

    issues    the issue of each row that was imported before.
    deleted   of those, the ones that someone has deleted.
    doubtful  the rows that may be an earlier one changed, or its namesake, with that issue.
    imported  the issues, outside the trash, from any file of this kind. They are read only if some row is new.
    free      a UUID for each row that has no issue.
    """

    def __init__(self, linear: Linear, journal: Journal, backlog: Backlog, drafter: Drafter, *, force: bool) -> None:
        self._search = search = Search(linear, backlog, drafter)
        by_uuid.find(search)
        if search.free:
            _find_changed(search, Removed(linear, journal))
        may_be_applied = search.free and backlog.source is MARKDOWN and not force
        self._namesakes = by_title.doubt_applied(search) if may_be_applied else []
        self.issues, self.imported = search.issues, [node for node in search.imported if not node["trashed"]]
        self.deleted = {} if force else self._not_undone(journal, search.trashed)
        in_trash = {row: issue for row, issue in search.doubtful.items() if issue["trashed"]}
        undone = in_trash.keys() - self._not_undone(journal, in_trash).keys()
        search.take(self.deleted)
        self.free = search.free
        doubted = set() if force else self.free.keys() - undone
        self.doubtful = {row: issue for row, issue in search.doubtful.items() if row in doubted}

    def unlike(self, row: Row, issue: Node) -> list[str]:
        """The marks in which a row differs from the issue that it may be."""
        own = self._search.marks_of(row)
        old = self._search.marks.get(issue["id"], own)
        names = _MARKS if self._search.keeps_ids or not old.place else _MARKS | _SUMS
        return [said for name, said in names.items() if getattr(own, name) != getattr(old, name)]

    def settle(self, lineage: Lineage) -> None:
        """Leave the last word on a Markdown plan's rows to the rules that `apply` and `sync` have too."""
        tasks = {task.line: task for task in self._search.backlog.tasks}
        rows = {tasks[row.number].ref: row for row in self._search.backlog.rows if row not in self.deleted}
        marked, project = {task.issue for task in tasks.values()}, self._search.drafter.project

        def may_be(_: Task, issue: Node) -> bool:
            return not is_of_a_plan(issue["id"]) and (not project or titled(issue).project == project["id"])

        def is_settled(issue: Node) -> bool:
            return issue["identifier"] in marked or issue["identifier"].rpartition("-")[0] != self._search.team["key"]

        likely, doubtful = (
            {ref: of[row] for ref, row in rows.items() if row in of} for of in (self.issues, self.doubtful)
        )
        unmarked = [tasks[row.number] for row in rows.values()]
        lineage.settle(
            unmarked,
            likely,
            doubtful,
            SELECTION,
            may_be=may_be,
            is_settled=is_settled,
            others=self.imported,
            namesakes=self._namesakes,
        )
        self.issues, self.doubtful = self.deleted | {rows[ref]: issue for ref, issue in lineage.ties.items()}, {}
        self.free = {
            row: self.free.get(row) or by_uuid.with_place_and_content(self._search, row, new_uuid())
            for row in rows.values()
            if row not in self.issues
        }
        for ref, row in rows.items():
            row.stamp = str(lineage.stamps[ref])

    def _not_undone(self, journal: Journal, trashed: dict[Row, Node]) -> dict[Row, Node]:
        """Only the machine that imported knows of an undo. Elsewhere the sign of one is that no row is left.

        Or the file has been begun anew since: its issues are all later, and one has been in the trash as often.
        Their numbers tell which is later, since `createdAt` may be the file's.
        """
        losses = self._search.losses
        first = min(map(number_of, self.issues.values()), default=0)
        most = max((losses[row] for row in self.issues), default=0)

        def seems_undone(row: Row, issue: Node) -> bool:
            return not self.issues or (number_of(issue) < first and 0 < losses[row] <= most)

        trashed = {row: issue for row, issue in trashed.items() if row in self._search.free}
        undone: dict[str, bool] = {}
        for uuid in (issue["id"] for issue in trashed.values()):
            for op in () if uuid in undone else journal.find(about=uuid):
                made = (step.uuid for step in op.steps if step.action is Action.CREATE and step.wrote)
                undone |= dict.fromkeys(made, bool(undo_in_force(journal, op)))
        return {row: issue for row, issue in trashed.items() if not undone.get(issue["id"], seems_undone(row, issue))}


def _find_changed(search: Search, removed: Removed) -> None:
    """The surest way comes first. A tracker's ids last, whereas a sheet or a plan may be renumbered."""
    of_the_same_time = by_marks.of_the_same_time(search)
    marked = candidates.read(search, removed, of_the_same_time)
    by_uuid.restore_titles(search)
    by_marks.find(search, marked)
    if search.keeps_ids:
        by_title.find(search)
        by_marks.find_by_what_lasts(search, of_the_same_time)
        by_marks.find_by_id_alone(search)
    else:
        by_title.find_in_list(search)
        by_marks.doubt(search, marked, Verdict.LIKELY)
        by_title.doubt_read_otherwise(search)
    for row in [row for row, issue in search.issues.items() if issue["trashed"]]:
        search.trashed[row], search.free[row] = search.issues.pop(row), search.unused[row]
