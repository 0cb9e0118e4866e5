"""Which rows Linear has already, from an import on any machine.

An imported issue's UUID comes from its row, so no edit in Linear can hide it. A tracker's row is its id and title.
A plan's ids and titles recur, so there its place and its content count too. Their sums begin and end the UUID, which
shows later in which of the two a row has changed. Such a row is found by the foot of its issue's description.
"""

import re
from collections.abc import Callable, Hashable, Iterable
from itertools import count, islice
from unicodedata import normalize

from lql.imports import foot
from lql.imports.drafts import Drafter
from lql.imports.rows import Backlog, Row
from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.dates import local
from lql.model.issue import ISSUE
from lql.model.selections import Nested, Node
from lql.model.uuids import derived_uuid
from lql.model.values import CLOSED_TYPES
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action

_SELECTION = (
    "id identifier title description dueDate priority estimate labelIds state{type} assignee{id} project{id}"
    " parent{id} projectMilestone{id} createdAt archivedAt trashed",
)
_RELATED = ("id", Nested("relations", ("relatedIssue{id}",), 10), Nested("inverseRelations", ("issue{id}",), 10))
_SUM = 8
_FEW = 2
_ARCHIVED_TOO = {"includeArchived": Argument("Boolean", True)}
_TRIED_AT_ONCE = 2
"""An issue in the trash keeps its UUID, so after an undo its row takes the next. The trash is emptied in time."""


class Earlier:
    """What each row is in Linear. With `force`, a row that is deleted or in doubt is new.

    issues    the issue of each row that was imported before.
    deleted   of those, the ones that someone has deleted.
    doubtful  the rows that may be an earlier one changed, or its namesake, with that issue.
    imported  the team's issues from any file of this kind. They are read only if some row is new.
    free      a UUID for each row that has no issue.
    """

    def __init__(self, linear: Linear, journal: Journal, backlog: Backlog, drafter: Drafter, *, force: bool) -> None:
        self._linear, self._backlog, self._team, self._drafter = linear, backlog, drafter.team, drafter
        project = drafter.project
        self.issues: dict[Row, Node] = {}
        self.free: dict[Row, str] = {}
        self.doubtful: dict[Row, Node] = {}
        self.imported: list[Node] = []
        self._trashed: dict[Row, Node] = {}
        self._places: dict[Row, str] = {}
        self._keys: dict[Row, str] = {}
        twins: dict[str, list[Row]] = {}
        for row in backlog.rows:  # parents come first
            said = [cell.text for part in ("project", *["parent"] * (not row.parent)) for cell in row.all(part)]
            above = [self._places.get(row.parent, ""), row.parent.title] if row.parent else []
            self._places[row] = _sum(project["id"] if project else "", *row.headings, *above, *said)
            is_own = backlog.source.keeps_ids and row.id
            key = _sum(row.id, row.title) if is_own else _sum(row.id, row.title, self._places[row], _content(row))
            twins.setdefault(key, []).append(row)
            self._keys[row] = f"{row.id}\n{row.title}\n{key}\n{len(twins[key])}"
        self._find_by_uuid()
        for rows in (rows for rows in twins.values() if len(rows) > 1):
            self._tell_apart(rows)
        if self.free:
            self._find_by_foot()
        self.deleted = {} if force else self._not_undone(journal)
        self._take(self.deleted)
        self.doubtful = {row: issue for row, issue in self.doubtful.items() if row in self.free and not force}

    def _uuid(self, row: Row, attempt: int) -> str:
        """This is a stored format: change it, and every file is imported a second time."""
        uuid = derived_uuid(normalize("NFC", "\n".join(("import", self._team["id"], self._keys[row], str(attempt)))))
        is_own = self._backlog.source.keeps_ids and row.id
        return uuid if is_own else self._places[row] + uuid[_SUM:-_SUM] + _content(row)

    def _find_by_uuid(self) -> None:
        unsettled = self._backlog.rows
        for first in count(0, _TRIED_AT_ONCE):
            uuids = {row: [self._uuid(row, first + n) for n in range(_TRIED_AT_ONCE)] for row in unsettled}
            found = self._read(uuid for each in uuids.values() for uuid in each)
            unsettled = []
            for row, own in uuids.items():
                if tried := [found[uuid] for uuid in own if uuid in found]:
                    self._trashed[row] = tried[-1]  # unless the row turns out to have an issue
                if alive := [found[uuid] for uuid in own if uuid in found and not found[uuid]["trashed"]]:
                    self.issues[row] = alive[0]
                elif own[-1] in found:
                    unsettled.append(row)
                else:
                    self.free[row] = next(uuid for uuid in own if uuid not in found)
            if not unsettled:
                return

    def _tell_apart(self, twins: list[Row]) -> None:
        """Twins share a series of UUIDs. Each issue in it goes to the row most like it, wherever that stands."""
        held = {row: issue for row in twins if (issue := self.issues.get(row) or self._trashed.get(row))}
        rest, heirs = list(twins), {}
        for holder, issue in held.items():
            if same := next((row for row in rest if not self._distance(row, issue)), None):
                heirs[holder] = same
                rest.remove(same)
        unlike = [(holder, row) for holder in held if holder not in heirs for row in rest]
        distances = {(holder, row): self._distance(row, held[holder]) for holder, row in unlike}
        for holder, row in sorted(unlike, key=lambda pair: (distances[pair], pair[0] is not pair[1])):
            if holder not in heirs and row in rest:
                heirs[holder] = row
                rest.remove(row)
        for holder, row in unlike:
            heir = heirs[holder]
            is_rival = row in rest and holder in self.issues and distances[holder, row] == distances[holder, heir]
            if is_rival and row.cells != heir.cells:
                self.doubtful[row] = held[holder]
        heirs |= zip((row for row in twins if row not in held), rest, strict=True)
        for table in (self.issues, self._trashed):
            table.update({heirs[row]: table.pop(row) for row in twins if row in table})
        self.free.update({heirs[row]: self.free.pop(row) for row in twins if row in self.free})

    def _distance(self, row: Row, issue: Node) -> int:
        """In how many parts the two differ, counting what only the issue has. Its state changes most readily."""
        others = (
            bool(issue["assignee"]) and not row.all("assignee"),
            len(issue["labelIds"]) > len(row.all("labels")),
            bool(issue["priority"]) and not row.priority,
            bool(issue["estimate"]) and not row.all("estimate"),
            row.parent is not None and self.issues.get(row.parent, {}).get("id") != (issue["parent"] or {}).get("id"),
        )
        parts = {*differences(row, issue), *self._drafter.lacked_by(row, issue)} - {"state"}
        return 2 * (len(parts) + sum(others)) + (row.state_type not in (None, issue["state"]["type"]))

    def _not_undone(self, journal: Journal) -> dict[Row, Node]:
        """Only the machine that imported knows of an undo. Elsewhere the sign of one is that no row is left."""
        trashed = {row: issue for row, issue in self._trashed.items() if row in self.free}
        undone: dict[str, bool] = {}
        for uuid in (issue["id"] for issue in trashed.values()):
            for op in () if uuid in undone else journal.find(about=uuid):
                made = (step.uuid for step in op.steps if step.action is Action.CREATE)
                undone |= dict.fromkeys(made, bool(undo_in_force(journal, op)))
        return {row: issue for row, issue in trashed.items() if not undone.get(issue["id"], not self.issues)}

    def _read(self, uuids: Iterable[str]) -> dict[str, Node]:
        rest = iter(uuids)
        pages = iter(lambda: list(islice(rest, reads.MAX_PAGE)), [])
        lists = [
            reads.listing(ISSUE, _SELECTION, {"id": {"in": page}}, _ARCHIVED_TOO, page=len(page)) for page in pages
        ]
        self._linear.read(*lists)
        return {node["id"]: node for each in lists for node in each.nodes}

    def _find_by_foot(self) -> None:
        """Another file may have the same ids or some of the same titles, so each alone counts only among many."""
        source, rows = self._backlog.source, self._backlog.rows
        where = {"team": {"id": {"eq": self._team["id"]}}, "description": {"contains": foot.mark(source)}}
        self._linear.read(read := reads.listing(ISSUE, _SELECTION, where, _ARCHIVED_TOO))
        imported = [node | {"was": foot.id_in(node["description"] or "", source)} for node in read.nodes]
        self.imported = [node for node in imported if node["was"] is not None and not node["trashed"]]

        dated = self._pairs(
            lambda row: row.id and (row.id, row.created), lambda node: (node["was"], local(node["createdAt"]))
        )
        self._take(dated)
        if source.keeps_ids:
            titled = self._pairs(lambda row: (row.id, row.title), lambda node: (node["was"], node["title"]))
            self._take(titled if self._is_most(len(self.issues) + len(titled)) else {})
        else:
            self._find_renumbered()
        unchanged = len(self.issues)
        # Where another file has used this one's ids in the team, an id alone says nothing.
        known, taken = {row.id for row in self.issues}, {node["id"] for node in self.issues.values()}
        is_shared = any(node["was"] in known and node["id"] not in taken for node in self.imported)
        numbered = self._pairs(lambda row: row.id or None, lambda node: node["was"])
        if source.keeps_ids:
            self._take(numbered if len(numbered) <= unchanged and not is_shared else {})
            return
        edited = self._pairs(
            lambda row: (self._places[row], row.title), lambda node: (node["id"][:_SUM], node["title"])
        )
        if self._is_most(unchanged + len(edited)):
            self.doubtful |= edited
            if 2 * unchanged > len(rows):
                self._take({row: node for row, node in edited.items() if row.id and row.id == node["was"]})
        numbered = self._pairs(lambda row: row.id or None, lambda node: node["was"])
        if len(numbered) <= unchanged and not is_shared:
            alike = {row: node for row, node in numbered.items() if node["id"].endswith(_content(row))}
            self._take(self._unless_replaced(alike) if len(numbered) < unchanged else {})
            self.doubtful = numbered | self.doubtful
        moved = self._pairs(lambda row: (row.title, _content(row)), lambda node: (node["title"], node["id"][-_SUM:]))
        if 2 * unchanged >= len(rows) or (len(moved) > _FEW and self._is_most(unchanged + len(moved))):
            self.doubtful = moved | self.doubtful

    def _unless_replaced(self, pairs: dict[Row, Node]) -> dict[Row, Node]:
        """A row with a new title that also has a new relation, sub-issue or comment may be another task."""
        known = self.issues | pairs
        retitled = {
            row: reads.One(ISSUE, node["id"], _RELATED) for row, node in pairs.items() if row.title != node["title"]
        }
        self._linear.read(*retitled.values())
        related = {
            row: {each["relatedIssue"]["id"] for each in read.require()["relations"]["nodes"]}
            | {each["issue"]["id"] for each in read.require()["inverseRelations"]["nodes"]}
            for row, read in retitled.items()
        }
        replaced = {row for row in retitled if row.comments}
        for row in self._backlog.rows:
            if row.parent in retitled and row not in known:
                replaced.add(row.parent)
            for one, other in (ends for _, linked in row.links for ends in ((row, linked), (linked, row))):
                if one in retitled and known.get(other, {}).get("id") not in related[one]:
                    replaced.add(one)
        return {row: node for row, node in pairs.items() if row not in replaced}

    def _find_renumbered(self) -> None:
        same = self._pairs(
            lambda row: (self._places[row], row.title, _content(row)),
            lambda node: (node["id"][:_SUM], node["title"], node["id"][-_SUM:]),
        )
        self._take(same if self._is_most(len(self.issues) + len(same)) else {})

    def _is_most(self, known: int) -> bool:
        return 2 * known > min(len(self._backlog.rows), max(len(self.imported), 2))

    def _pairs(self, of_row: Callable[[Row], Hashable], of_issue: Callable[[Node], Hashable]) -> dict[Row, Node]:
        """Pair each row that is still new with an imported issue that no row has, and that has the same key."""
        taken = {node["id"] for node in self.issues.values()}
        spare: dict[Hashable, list[Node]] = {}
        for node in (node for node in self.imported if node["id"] not in taken):
            spare.setdefault(of_issue(node), []).append(node)
        return {row: spare[of_row(row)].pop() for row in self.free if spare.get(of_row(row))}

    def _take(self, pairs: dict[Row, Node]) -> None:
        self.issues |= pairs
        self.free = {row: uuid for row, uuid in self.free.items() if row not in pairs}


def differences(row: Row, issue: Node) -> list[str]:
    """What the row says and its issue does not. Linear reformats a description, so only its words count."""
    stored = set(_words(issue["description"] or ""))
    same = {
        "title": row.title == issue["title"],
        "description": stored.issuperset(_words(row.description)),
        "due": row.due in (None, issue["dueDate"]),
        "priority": row.priority in (None, issue["priority"]),
        "state": not row.state_type or (row.state_type in CLOSED_TYPES) == (issue["state"]["type"] in CLOSED_TYPES),
    }
    return [name for name, is_same in same.items() if not is_same]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize("NFKC", text).casefold())


def _content(row: Row) -> str:
    return _sum(row.description, row.due or "", *row.particulars)


def _sum(*texts: str) -> str:
    """Saving a file another way may change its spaces and punctuation, and not its words."""
    return derived_uuid(repr([_words(text) for text in texts]))[:_SUM]
