"""Which rows Linear has already, from an import on any machine. docs/import.md has the rules as a table.

An imported issue's UUID comes from its row, so no edit in Linear can hide it. A tracker's row is its identity, which
nobody can edit there either; lacking one, it is its id and title. In a sheet or a plan those recur, so there its place
and its content count too. Their sums begin and end the UUID, which shows later in which of the two a row has changed.
Such a row is found by the foot of its issue's description, and last by `namesakes`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple
from unicodedata import normalize

from lql.imports import dates, foot
from lql.imports.backlog import Backlog, Row
from lql.imports.drafts import Drafter
from lql.imports.records import SUM_SIZE, sum_of_words, words
from lql.imports.sources import MARKDOWN
from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.dates import local
from lql.model.issue import ISSUE
from lql.model.results import Json
from lql.model.selections import Node, Selection
from lql.model.uuids import derived_uuid, new_uuid
from lql.model.values import CLOSED_TYPES
from lql.sheets import namesakes, plan_issues
from lql.sheets.lineage import Lineage
from lql.sheets.markdown_tasks import Task
from lql.sheets.namesakes import Titled
from lql.sheets.stamps import is_of_a_plan
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action

_SELECTION = (
    "id identifier title description dueDate priority estimate labelIds state{type} assignee{id} project{id}"
    " parent{id title} projectMilestone{id} createdAt archivedAt trashed",
)
_MADE_UP = re.compile(r"\d{12,}|(?=.*\d[a-z]+\d)[\da-z]{7,}")
"""An id as Asana, Trello or ClickUp makes one, which no other file has by chance."""
_ARCHIVED_TOO = {"includeArchived": Argument("Boolean", True)}
_MOST_GUESSES = 100_000
_OF_KEY = slice(SUM_SIZE, -SUM_SIZE)
_TRIED_AT_ONCE = 2
"""An issue in the trash keeps its UUID, so after an undo its row takes the next. The trash is emptied in time."""


class _Marks(NamedTuple):
    """What a row and an imported issue are compared by. One that is empty equals nothing."""

    id: str
    number: str
    title: str
    created: datetime | None
    place: str
    content: str
    serial: str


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
        self.issues: dict[Row, Node] = {}
        self.free: dict[Row, str] = {}
        self.doubtful: dict[Row, Node] = {}
        self.imported: list[Node] = []
        self._trashed: dict[Row, Node] = {}
        self._places: dict[Row, str] = {}
        self._keys: dict[Row, str] = {}
        self._marks: dict[str, _Marks] = {}
        holders = Counter(each for row in backlog.rows for each in row.identities)
        self._identities = {row: [each for each in row.identities if holders[each] == 1] for row in backlog.rows}
        twins: dict[str, list[Row]] = {}
        for row in backlog.rows:  # parents come first
            self._places[row] = self._place(
                row, (self._places.get(row.parent, ""), row.parent.title) if row.parent else None
            )
            is_own = backlog.source.keeps_ids and row.id
            key = (
                sum_of_words(row.id, row.title)
                if is_own
                else sum_of_words(row.id, row.title, self._places[row], _content(row))
            )
            twins.setdefault(key, []).append(row)
            self._keys[row] = _key(row.id, row.title, key, len(twins[key]))
        self._find_by_uuid()
        for rows in (rows for rows in twins.values() if len(rows) > 1):
            self._tell_apart(rows)
        self._find_by_lesser_uuid()
        if self.free:
            self._find_by_foot()
        if self.free and backlog.source is MARKDOWN and not force:
            self._doubt_applied()
        self.deleted = {} if force else self._not_undone(journal)
        self._take(self.deleted)
        self.doubtful = {row: issue for row, issue in self.doubtful.items() if row in self.free and not force}

    def settle(self, lineage: Lineage) -> None:
        """Leave the last word on a Markdown plan's rows to the rules that `apply` and `sync` have too."""
        tasks = {task.line: task for task in self._backlog.tasks}
        rows = {tasks[row.number].ref: row for row in self._backlog.rows if row not in self.deleted}
        marked, project = {task.issue for task in tasks.values()}, self._drafter.project

        def may_be(_: Task, issue: Node) -> bool:
            return not is_of_a_plan(issue["id"]) and (not project or _titled(issue).project == project["id"])

        def is_settled(issue: Node) -> bool:
            return issue["identifier"] in marked or issue["identifier"].rpartition("-")[0] != self._team["key"]

        likely, doubtful = (
            {ref: of[row] for ref, row in rows.items() if row in of} for of in (self.issues, self.doubtful)
        )
        unmarked = [tasks[row.number] for row in rows.values()]
        lineage.settle(
            unmarked, likely, doubtful, _SELECTION, may_be=may_be, is_settled=is_settled, others=self.imported
        )
        self.issues, self.doubtful = self.deleted | {rows[ref]: issue for ref, issue in lineage.ties.items()}, {}
        self.free = {
            row: self.free.get(row) or self._places[row] + new_uuid()[_OF_KEY] + _content(row)
            for row in rows.values()
            if row not in self.issues
        }
        for ref, row in rows.items():
            row.stamp = str(lineage.stamps[ref])

    def _place(self, row: Row, parent: tuple[str, str] | None) -> str:
        """`parent` is the place and title of that row. Where the file lacks it, what the row calls it must do."""
        project = self._drafter.project
        above = parent or [cell.text for cell in row.all("parent")]
        return sum_of_words(project["id"] if project else "", *row.headings, *above)

    def _derived(self, key: str, attempt: int) -> str:
        """This and its keys are a stored format: change one, and every file is imported a second time."""
        return derived_uuid(normalize("NFC", "\n".join(("import", self._team["id"], key, str(attempt)))))

    def _uuids(self, row: Row, attempt: int) -> list[str]:
        """The UUID that the row gets, and then those that an export with fewer columns would have given it."""
        source, uuid = self._backlog.source, self._derived(self._keys[row], attempt)
        if not (source.keeps_ids and row.id):
            return [self._places[row] + uuid[SUM_SIZE:-SUM_SIZE] + _content(row)]
        lasting = (
            sum_of_words(source.name, name) + self._derived(f"{source.name}\n{name}\n{rest}", attempt)[SUM_SIZE:]
            for name, rest in self._identities[row]
        )
        return [*lasting, uuid]

    def _find_by_uuid(self) -> None:
        unsettled = self._backlog.rows
        for first in count(0, _TRIED_AT_ONCE):
            uuids = {row: [self._uuids(row, first + n)[0] for n in range(_TRIED_AT_ONCE)] for row in unsettled}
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

    def _find_by_lesser_uuid(self) -> None:
        """There is seldom one, so only ids are asked for at first, which all fit in one request."""
        rows = {uuid: row for row in self.free for n in range(_TRIED_AT_ONCE) for uuid in self._uuids(row, n)[1:]}
        found = self._read(self._read(rows, ("id",)).keys() - {node["id"] for node in self.issues.values()})
        self._trashed = {rows[uuid]: node for uuid, node in found.items() if node["trashed"]} | self._trashed
        self._take({rows[uuid]: node for uuid, node in found.items() if not node["trashed"]})

    def _tell_apart(self, twins: list[Row]) -> None:
        """Twins share a series of UUIDs. Each issue in it goes to the row that equals it, wherever that stands."""
        held = {row: issue for row in twins if (issue := self.issues.get(row) or self._trashed.get(row))}
        rest, heirs = list(twins), {}
        for holder, issue in held.items():
            if same := next((row for row in rest if self._equals(row, issue)), None):
                heirs[holder] = same
                rest.remove(same)
        unlike = [issue for holder, issue in held.items() if holder not in heirs and holder in self.issues]
        if unlike and any(row.cells != rest[0].cells for row in rest):
            self.doubtful |= dict.fromkeys(rest, unlike[0])
        heirs |= zip((row for row in twins if row not in heirs), rest, strict=True)
        for table in (self.issues, self._trashed):
            table.update({heirs[row]: table.pop(row) for row in twins if row in table})
        self.free.update({heirs[row]: self.free.pop(row) for row in twins if row in self.free})

    def _equals(self, row: Row, issue: Node) -> bool:
        only_the_issue_has = (
            issue["assignee"] and not row.all("assignee"),
            len(issue["labelIds"]) > len(row.all("labels")),
            issue["priority"] and not row.priority,
            issue["estimate"] and not row.all("estimate"),
            row.parent and self.issues.get(row.parent, {}).get("id") != (issue["parent"] or {}).get("id"),
        )
        differs = any(only_the_issue_has) or differences(row, issue) or self._drafter.lacked_by(row, issue)
        return not differs and row.state_type in (None, issue["state"]["type"])

    def _not_undone(self, journal: Journal) -> dict[Row, Node]:
        """Only the machine that imported knows of an undo. Elsewhere the sign of one is that no row is left."""
        trashed = {row: issue for row, issue in self._trashed.items() if row in self.free}
        undone: dict[str, bool] = {}
        for uuid in (issue["id"] for issue in trashed.values()):
            for op in () if uuid in undone else journal.find(about=uuid):
                made = (step.uuid for step in op.steps if step.action is Action.CREATE)
                undone |= dict.fromkeys(made, bool(undo_in_force(journal, op)))
        return {row: issue for row, issue in trashed.items() if not undone.get(issue["id"], not self.issues)}

    def _read(self, uuids: Iterable[str], selection: Selection = _SELECTION) -> dict[str, Node]:
        rest = iter(uuids)
        pages = iter(lambda: list(islice(rest, reads.MAX_PAGE)), [])
        lists = [reads.listing(ISSUE, selection, {"id": {"in": page}}, _ARCHIVED_TOO, page=len(page)) for page in pages]
        self._linear.read(*lists)
        return {node["id"]: node for each in lists for node in each.nodes}

    def _find_by_foot(self) -> None:
        """Another file may have the same ids or some of the same titles, so each alone counts only among many."""
        source = self._backlog.source
        where = {"team": {"id": {"eq": self._team["id"]}}, "description": {"contains": foot.mark(source)}}
        read, of_then = reads.listing(ISSUE, _SELECTION, where, _ARCHIVED_TOO), self._of_the_same_time()
        self._linear.read(read, *of_then)
        found = sorted(read.nodes, key=lambda node: (len(node["identifier"]), node["identifier"]))
        for node in found:
            if (name := foot.id_in(node["description"] or "", source)) is not None:
                serial = foot.serial_in(node["description"], source) if source.keeps_ids else ""
                said = (node["title"], local(node["createdAt"]), node["id"][:SUM_SIZE], node["id"][-SUM_SIZE:])
                self._marks[node["id"]] = _Marks(name, name.rpartition("#")[2], *said, serial)
        self.imported = [node for node in found if node["id"] in self._marks and not node["trashed"]]
        trash = [node for node in found if node["id"] in self._marks and node["trashed"]]
        self._restore_titles()
        if source.keeps_ids:
            self._find_in_tracker(trash)
            self._find_by_title()
            self._find_by_what_lasts([node for each in of_then for node in each.nodes if not node["trashed"]])
        else:
            self._find_in_list()

    def _of_the_same_time(self) -> list[reads.Many]:
        """The team's issues that a tracker's rows could be, with or without a foot."""
        times = [row.created for row in self.free if row.id and self._backlog.source.keeps_ids]
        where: dict[str, Json] = {"team": {"id": {"eq": self._team["id"]}}}
        if times and len(known := [*filter(None, times)]) == len(times):
            first, last = min(known) - dates.BETWEEN_ZONES, max(known) + dates.BETWEEN_ZONES
            where["createdAt"] = {"gte": first.isoformat(), "lte": last.isoformat()}
        return [reads.listing(ISSUE, ("id createdAt trashed",), where, _ARCHIVED_TOO)] if times else []

    def _find_by_what_lasts(self, nodes: list[Node]) -> None:
        """An export may give a row another identity: in another zone, with fewer columns, or after a transfer.

        Its issue's UUID still begins with the sum of its number, and Linear still has its second of creation.
        """
        taken = {node["id"] for node in self.issues.values()}
        spare: dict[object, list[Node]] = {}
        for node in (node for node in nodes if node["id"] not in taken):
            for mark in (node["id"][:SUM_SIZE], local(node["createdAt"])):
                spare.setdefault(mark, []).append(node)
        made_then, likely = Counter(row.created for row in self._backlog.rows), {}
        for row in (row for row in self.free if row.id):
            for node in (node for start in self._starts(row) for node in spare.get(start, ())):
                is_then = not row.created or dates.may_be_one(row.created, local(node["createdAt"]))
                if is_then and self._has_home_of(row, node) is not False:
                    likely[row] = node["id"]
            same = spare.get(row.created, []) if made_then[row.created] == 1 else []
            if len(same) == 1 and self._time_tells(row, same[0]):
                likely.setdefault(row, same[0]["id"])
        found = self._read(set(likely.values()))
        for row, issue in ((row, found[uuid]) for row, uuid in likely.items() if uuid in found):
            is_same = row.created == local(issue["createdAt"]) or (row.title == issue["title"] and "#" not in row.id)
            if is_same and issue["id"].startswith(self._starts(row)):
                self._take({row: issue})
            else:
                self.doubtful.setdefault(row, issue)

    def _time_tells(self, row: Row, issue: Node) -> bool:
        """Jira gives only the minute, which must do where the row has lost its numeric id and the issue its foot."""
        is_all_there_is = "alias" in self._backlog.source.columns and not row.serial and issue["id"] not in self._marks
        return is_all_there_is or (row.has_seconds and not self._has_home_of(row, issue))

    def _starts(self, row: Row) -> tuple[str, ...]:
        names = (row.serial, row.id.rpartition("#")[2])
        return tuple(sum_of_words(self._backlog.source.name, name) for name in names if name)

    def _has_home_of(self, row: Row, issue: Node) -> bool | None:
        """Whether the two are of one repository or project, whoever owns it. None if either does not say."""
        names = (row.id, self._marks[issue["id"]].id if issue["id"] in self._marks else "")
        now, was = (re.sub(r"^.*/|[#-][^#-]*$", "", name) for name in names)
        return now == was if now and was else None

    def _restore_titles(self) -> None:
        """An issue that was retitled in Linear is compared by the title that it was made with, if a row still has it.

        Its UUID or foot proves a guess. The row may have another id by now, and in Markdown that is part of the title.
        """
        taken = {node["id"] for node in self.issues.values()}
        spare = [uuid for uuid, old in self._marks.items() if uuid not in taken and not self._was_made_as(uuid, old)]
        rows: dict[str, list[Row]] = {}
        for row in self.free:
            rows.setdefault(self._kept_mark(self._marks_of(row)), []).append(row)
        guesses = ((uuid, row) for uuid in spare for row in rows.get(self._kept_mark(self._marks[uuid]), ()))
        source, described = self._backlog.source, {node["id"]: node["description"] for node in self.imported}
        for uuid, row in islice(guesses, _MOST_GUESSES):
            old = self._marks[uuid]
            is_numbered = source is MARKDOWN and row.id
            title = row.title.replace(row.id, old.id, 1).lstrip(" .:") if is_numbered else row.title
            is_told = source.keeps_ids and foot.had_title(described.get(uuid, ""), title, source)
            if is_told or self._was_made_as(uuid, old._replace(title=title)):
                self._marks[uuid] = old._replace(title=title)

    def _kept_mark(self, marks: _Marks) -> str:
        return marks.number if self._backlog.source.keeps_ids and marks.id else marks.content

    def _was_made_as(self, uuid: str, old: _Marks) -> bool:
        more = () if self._backlog.source.keeps_ids and old.id else (old.place, old.content)
        key = _key(old.id, old.title, sum_of_words(old.id, old.title, *more), 1)
        return any(self._derived(key, n)[_OF_KEY] == uuid[_OF_KEY] for n in range(_TRIED_AT_ONCE))

    def _find_in_tracker(self, trash: list[Node]) -> None:
        self._follow_repositories()
        for same in ("id created", "id title", "serial created"):
            self._take(self._pairs(same))
            self._trashed |= self._pairs(same, among=trash)
        for row, issue in self._by_id_alone().items():
            is_numbered = any(re.fullmatch(r"#?\d+", name) for name in (row.id, self._marks[issue["id"]].id))
            if is_numbered and (not row.description or "description" in differences(row, issue)):
                self.doubtful[row] = issue  # every repository has a #2
            else:
                self._take({row: issue})
        self.doubtful |= self._pairs("serial title")
        # Jira's times have no zone, so each machine reads them in its own.
        for row, issue in (self._pairs("serial") | self._pairs("id")).items():
            if dates.may_be_one(row.created, self._marks[issue["id"]].created):
                self.doubtful[row] = issue
        renamed = self._pairs("number title")
        is_most = self._is_most(len(self.issues) + len(renamed))
        for row, issue in renamed.items():
            if is_most or "#" in (row.id[0], self._marks[issue["id"]].id[0]):  # one of them names no repository
                self.doubtful[row] = issue
        # A move changes the id. Jira gives minutes, in which many a "Write tests" is made, so the text counts too.
        for row, issue in self._pairs("title created").items():
            has_its_text = row.description and "description" not in differences(row, issue)
            if has_its_text or row.has_seconds:
                self.doubtful[row] = issue

    def _follow_repositories(self) -> None:
        """A GitHub id names its repository only if the file has URLs, and the repository may have a new owner.

        So the earlier issues get this file's name for it, where most that share a number with a row are that row.
        """
        numbered: dict[str, list[Row]] = {}
        for row in (row for row in self._backlog.rows if "#" in row.id):
            numbered.setdefault(row.id.rpartition("#")[2], []).append(row)
        agreed: dict[tuple[str, str], dict[str, bool]] = {}
        for old in self._marks.values():
            for row in numbered.get(old.number, ()):
                was, now = old.id.rpartition("#")[0], row.id.rpartition("#")[0]
                may_be_same = not (was and now) or (not row.created and was.split("/")[-1] == now.split("/")[-1])
                is_same = row.created == old.created or (may_be_same and row.title == old.title)
                votes = agreed.setdefault((was, now), {})
                votes[old.number] = votes.get(old.number) or is_same
        names = {was: now for (was, now), votes in agreed.items() if 2 * sum(votes.values()) > len(votes)}
        for uuid, old in self._marks.items():
            if (was := old.id.rpartition("#")[0]) in names:
                self._marks[uuid] = old._replace(id=f"{names[was]}#{old.number}")

    def _find_in_list(self) -> None:
        self._take(self._pairs("id title created"))
        self._take({row: issue for row, issue in self._pairs("id title").items() if _MADE_UP.fullmatch(row.id)})
        self._find_with_or_without_parents()
        self._find_by_title()
        if self._backlog.source is MARKDOWN:  # `settle` knows a reworded item by its issue's absence
            return
        numbered = self._by_id_alone()
        self.doubtful = numbered | self.doubtful
        if len(numbered) < len(self.issues):
            retitled = self._pairs("id place content")  # with no description to go by, it may be another task
            self._take({row: issue for row, issue in retitled.items() if row.description and row in numbered})

    def _find_by_title(self) -> None:
        """Two rows that each have an id of their own are two issues, whatever they are called."""

        def is_own(name: str) -> bool:
            return bool(name and (self._backlog.source.keeps_ids or _MADE_UP.fullmatch(name)))

        rows = [row for row in self._backlog.rows if row in self.free]
        unnamed, known = [row for row in rows if not is_own(row.id)], {node["id"] for node in self.issues.values()}
        spare = {node["id"]: node for node in self.imported if node["id"] not in known}
        spare = {uuid: node for uuid, node in spare.items() if unnamed or not is_own(self._marks[uuid].id)}
        new = {row: self._titled(row) for row in unnamed or rows} if spare else {}
        paired = namesakes.pair(
            new,
            {uuid: _titled(node)._replace(title=self._marks[uuid].title) for uuid, node in spare.items()},
            known,
            min(len(self._backlog.rows), max(len(self.imported), 2)),
            is_alike=lambda row, uuid: _content(row) == self._marks[uuid].content,
            is_kin=self._is_kin,
        )
        # A checklist that is used again under another heading has all the same titles too.
        is_edited = (
            known
            or self._backlog.source is MARKDOWN
            or any(
                self._places[row] == self._marks[uuid].place
                or (row.state_type in CLOSED_TYPES and spare[uuid]["state"]["type"] not in CLOSED_TYPES)
                for row, uuid in paired.same.items()
            )
        )
        self.doubtful |= {row: spare.pop(uuid) for row, uuid in paired.same.items()}
        self._take({row: self.doubtful.pop(row) for row in paired.same if is_edited})
        self.doubtful |= {row: spare[uuid] for row, uuid in paired.doubtful.items()}
        if self._backlog.source is not MARKDOWN:
            self._doubt_corrected([row for row in new if row in self.free and row not in self.doubtful], spare)

    def _doubt_applied(self) -> None:
        """A row may be an item that apply or sync has made."""
        new, project = {row: self._titled(row) for row in self.free}, self._drafter.project
        lists = plan_issues.with_titles((row.title for row in new), self._team["id"], _SELECTION)
        self._linear.read(*lists)
        found = (node for read in lists for node in read.nodes if is_of_a_plan(node["id"]) and not node["trashed"])
        spare = {node["id"]: node for node in found if not project or _titled(node).project == project["id"]}
        paired = namesakes.pair(
            new,
            {uuid: _titled(node) for uuid, node in spare.items()},
            set(),
            len(self._backlog.rows),
            is_alike=lambda *_: False,
            is_kin=lambda *_: True,
        )
        self.doubtful = {row: spare[uuid] for row, uuid in paired.doubtful.items()} | self.doubtful

    def _doubt_corrected(self, rows: list[Row], spare: dict[str, Node]) -> None:
        """A row may be one that has left the file, if it has nearly that one's title, or has its description."""
        known = {node["id"] for node in self.issues.values()}
        left = {uuid: node for uuid, node in spare.items() if known and self._is_kin(uuid, known)}
        still_open = {n["title"]: uuid for uuid, n in left.items() if n["state"]["type"] not in CLOSED_TYPES}
        near = namesakes.corrections({row: row.title for row in rows}, still_open)
        described = {(self._marks[uuid].place, self._marks[uuid].content): uuid for uuid in left}
        for row in rows if left else ():
            if uuid := near.get(row) or (row.description and described.get((self._places[row], _content(row)))):
                self.doubtful[row] = left[uuid]

    def _titled(self, row: Row) -> Titled:
        parent = self.issues.get(row.parent, {}).get("title", row.parent.title) if row.parent else ""
        return Titled(row.title, self._places[row], self._drafter.project_of(row), parent)

    def _is_kin(self, uuid: str, accounted: Collection[str]) -> bool:
        """One file's issues have consecutive numbers, so an issue is another file's if those beside it are."""
        team, _, number = self._identifiers[uuid].rpartition("-")
        beside = [each for step in (-1, 1) if (each := self._by_identifier.get(f"{team}-{int(number) + step}"))]
        beside = [each for each in beside if each[:SUM_SIZE] == uuid[:SUM_SIZE]] or beside
        return not beside or any(each in accounted for each in beside)

    @cached_property
    def _identifiers(self) -> dict[str, str]:
        return {node["id"]: node["identifier"] for node in self.imported}

    @cached_property
    def _by_identifier(self) -> dict[str, str]:
        return {node["identifier"]: node["id"] for node in self.imported}

    def _find_with_or_without_parents(self) -> None:
        """A row's place must not depend on whether the file had its parent too, then or now."""
        taken = {node["id"] for node in self.issues.values()}
        spare = {self._marks[n["id"]]._replace(created=None): n for n in self.imported if n["id"] not in taken}
        called: dict[str, list[Node]] = {}
        for node in self.imported:
            for name in filter(None, (self._marks[node["id"]].id, node["title"])):
                called.setdefault(name, []).append(node)
        for row in [row for row in self._backlog.rows if row in self.free and row.all("parent")]:
            if row.parent is None:
                parents = [(node["id"][:SUM_SIZE], node["title"]) for node in called.get(row.first("parent"), ())]
            else:
                parents = [(own["id"][:SUM_SIZE], row.parent.title)] if (own := self.issues.get(row.parent)) else []
            marks = (self._marks_of(row)._replace(created=None, place=self._place(row, p)) for p in (*parents, None))
            if earlier := next((each for each in marks if each in spare), None):
                self.issues[row] = spare.pop(earlier)
                del self.free[row]

    def _by_id_alone(self) -> dict[Row, Node]:
        """An id says nothing where another file has used this one's ids in the team, or few rows are known."""
        known, taken = {row.id for row in self.issues}, {node["id"] for node in self.issues.values()}
        is_shared = any(self._marks[node["id"]].id in known for node in self.imported if node["id"] not in taken)
        pairs = self._pairs("id")
        return {} if is_shared or len(pairs) > len(self.issues) else pairs

    def _is_most(self, known: int) -> bool:
        return 2 * known > min(len(self._backlog.rows), max(len(self.imported), 2))

    def _pairs(self, same: str, among: list[Node] | None = None) -> dict[Row, Node]:
        """Pair each row that is still new with an imported issue that no row has, and that has the `same` marks."""

        def key(marks: _Marks) -> tuple[object, ...]:
            return tuple(getattr(marks, name) for name in same.split())

        taken = {node["id"] for node in self.issues.values()}
        spare: dict[tuple[object, ...], list[Node]] = {}
        for node in self.imported if among is None else among:
            if node["id"] not in taken and all(marks := key(self._marks[node["id"]])):
                spare.setdefault(marks, []).append(node)
        wanted = {row: key(self._marks_of(row)) for row in self.free} if spare else {}
        return {row: spare[marks].pop() for row, marks in wanted.items() if spare.get(marks)}

    def _marks_of(self, row: Row) -> _Marks:
        serial = row.serial if self._backlog.source.keeps_ids else ""
        said = (row.title, row.created, self._places[row], _content(row), serial)
        return _Marks(row.id, row.id.rpartition("#")[2], *said)

    def _take(self, pairs: dict[Row, Node]) -> None:
        self.issues |= pairs
        self.free = {row: uuid for row, uuid in self.free.items() if row not in pairs}


def differences(row: Row, issue: Node) -> list[str]:
    """What the row says and its issue does not. Linear reformats a description, so only its words count."""
    stored = set(words(issue["description"] or ""))
    same = {
        "title": row.title == issue["title"],
        "description": stored.issuperset(foot.words_stored(row.description)),
        "due": row.due in (None, issue["dueDate"]),
        "priority": row.priority in (None, issue["priority"]),
        "state": not row.state_type or (row.state_type in CLOSED_TYPES) == (issue["state"]["type"] in CLOSED_TYPES),
    }
    return [name for name, is_same in same.items() if not is_same]


def _titled(issue: Node) -> Titled:
    parent, project = issue["parent"] or {}, (issue["project"] or {}).get("id", "")
    return Titled(issue["title"], issue["id"][:SUM_SIZE], project, parent.get("title", ""), parent.get("id", ""))


def _key(name: str, title: str, summed: str, twin: int) -> str:
    return f"{name}\n{title}\n{summed}\n{twin}"


def _content(row: Row) -> str:
    is_zoned = re.fullmatch(dates.UNIX_TIME, row.first("due"))  # its day depends on the machine
    return sum_of_words(row.description, row.first("due") if is_zoned else row.due_as_written, *row.particulars)
