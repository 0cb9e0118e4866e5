"""Which rows Linear has already, from an import on any machine.

An imported issue's UUID is computed from its team and its row's id and title, so no edit in Linear can hide it. Two
plans may both begin with "1. Set up the project", so for those the start of the description counts too. A row that has
changed in the file since is known by the foot of its issue's description instead.
"""

from collections.abc import Callable, Hashable, Iterable
from itertools import count, islice
from unicodedata import normalize

from lql.imports import foot
from lql.imports.rows import Backlog, Row
from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.dates import local
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.model.uuids import derived_uuid

_SELECTION = ("id identifier title createdAt archivedAt trashed",)
_ARCHIVED_TOO = {"includeArchived": Argument("Boolean", True)}
_TRIED_AT_ONCE = 2
"""An issue in the trash keeps its UUID, so after an undo its row takes the next. The trash is emptied in time."""


class Earlier:
    """`issues` has the issue of each row that was imported before, and `free` a UUID for each of the others."""

    def __init__(self, linear: Linear, backlog: Backlog, team: Node) -> None:
        self._linear, self._backlog, self._team = linear, backlog, team
        self.issues: dict[Row, Node] = {}
        self.free: dict[Row, str] = {}
        self._imported: list[Node] = []
        self._find_by_uuid()
        if self.free:
            self._find_by_foot()

    def _uuid(self, row: Row, attempt: int) -> str:
        """This is a stored format: change it, and every file is imported a second time."""
        text = "" if self._backlog.source.keeps_ids else " ".join(row.description[:1000].split())[:200]
        parts = ("import", self._team["id"], row.scope, row.name, row.title, text, str(attempt))
        return derived_uuid(normalize("NFC", "\n".join(parts)))

    def _find_by_uuid(self) -> None:
        unsettled = self._backlog.rows
        for first in count(0, _TRIED_AT_ONCE):
            uuids = {row: [self._uuid(row, first + n) for n in range(_TRIED_AT_ONCE)] for row in unsettled}
            found = self._read(uuid for each in uuids.values() for uuid in each)
            unsettled = []
            for row, own in uuids.items():
                if alive := [found[uuid] for uuid in own if uuid in found and not found[uuid]["trashed"]]:
                    self.issues[row] = alive[0]
                elif own[-1] in found:
                    unsettled.append(row)
                else:
                    self.free[row] = next(uuid for uuid in own if uuid not in found)
            if not unsettled:
                return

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
        self._linear.read(read := reads.listing(ISSUE, (*_SELECTION, "description"), where, _ARCHIVED_TOO))
        imported = [node | {"was": foot.id_in(node["description"] or "", source)} for node in read.nodes]
        self._imported = [node for node in imported if node["was"] is not None and not node["trashed"]]

        dated = self._pairs(
            lambda row: row.id and (row.id, row.created), lambda node: (node["was"], local(node["createdAt"]))
        )
        self._take(dated)
        titled = self._pairs(
            lambda row: (row.id * source.keeps_ids, row.title),
            lambda node: (node["was"] * source.keeps_ids, node["title"]),
        )
        if 2 * (len(self.issues) + len(titled)) > min(len(rows), max(len(self._imported), 2)):
            self._take(titled)
        # Where another file has used this one's ids in the team, an id alone says nothing.
        known, taken = {row.id for row in self.issues}, {node["id"] for node in self.issues.values()}
        is_shared = any(node["was"] in known and node["id"] not in taken for node in self._imported)
        numbered = self._pairs(lambda row: row.id or None, lambda node: node["was"])
        if len(numbered) <= len(self.issues) and not is_shared:
            self._take(numbered)

    def _pairs(self, of_row: Callable[[Row], Hashable], of_issue: Callable[[Node], Hashable]) -> dict[Row, Node]:
        """Pair each row that is still new with an imported issue that no row has, and that has the same key."""
        taken = {node["id"] for node in self.issues.values()}
        spare: dict[Hashable, list[Node]] = {}
        for node in (node for node in self._imported if node["id"] not in taken):
            spare.setdefault(of_issue(node), []).append(node)
        return {row: spare[of_row(row)].pop() for row in self.free if spare.get(of_row(row))}

    def _take(self, pairs: dict[Row, Node]) -> None:
        self.issues |= pairs
        self.free = {row: uuid for row, uuid in self.free.items() if row not in pairs}
