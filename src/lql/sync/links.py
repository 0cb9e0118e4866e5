"""Which issue each task of the file is, and which issues have left it. That is one request if every task is marked."""

from collections.abc import Container, Mapping, Sequence

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.filters import all_clauses, any_clause
from lql.model.issue import ISSUE
from lql.model.kinds.teams import USER
from lql.model.selections import Nested, Node
from lql.model.uuids import derived_uuid, new_uuid
from lql.model.values import CLOSED_TYPES
from lql.runtime.session import Session
from lql.sheets import plan_issues
from lql.sheets.contents import MOST_WRITES, Request
from lql.sheets.faults import Faults
from lql.sheets.lineage import Lineage, is_in_another_project, number_of
from lql.sheets.markdown_entries import UNIT
from lql.sheets.markdown_tasks import Task
from lql.sheets.memory import Agreed, MadeIssues
from lql.sheets.namesakes import bare, is_like
from lql.sheets.stamps import is_of_a_plan
from lql.sync.copies import Ownership
from lql.sync.markers import Marker, sum_of
from lql.sync.merge import Past, has_description, is_closed

_ISSUE = f"{plan_issues.SELECTION} updatedAt archivedAt"
_RELATIONS_A_REQUEST = 800
_MOST_ONE_BY_ONE = 100
_TAG_SIZE = 8
_OTHER_END = "{id identifier previousIdentifiers trashed}"


class Links:
    """Reads the tasks' issues. All is by the tasks' refs.

    issues  also that of a task with no marker, where an earlier run made it and was stopped before it could write one.
    uuids   those for the issues that are still to be made.
    seen    the earlier issues that were read for those, so that a namesake is not taken for a repeated write.
    gone    the tasks whose issues are deleted.
    lost    the issues whose tasks are no longer in the file, and `left` those of them that are open.
    unknown the open issues of this plan that the file may never have had, since another clone made them.
    """

    def __init__(
        self,
        session: Session,
        request: Request,
        tasks: Sequence[Task],
        ownership: Ownership,
        just_made: Mapping[str, str],
    ) -> None:
        self._session, self._request, self._tasks = session, request, tasks
        self._tag = derived_uuid(request.path.name)[-_TAG_SIZE:]
        self.issues: dict[str, Node] = {}
        self.uuids: dict[str, str] = {}
        self.seen: list[Node] = []
        self.gone: dict[str, Task] = {}
        self._missed: set[str] = set()
        self._ownership, self.of_other_plans = ownership, list[Node]()
        self._synced, self._dropped = ownership.synced, ownership.dropped
        self._ever_marked = self._synced | self._dropped
        self._has_markers = any(task.sums for task in tasks)
        self._ticked = {bare(task.title) for task in tasks if task.done and not task.issue}
        self._memory = MadeIssues(session, request.path, None, request.places)
        self.lineage = Lineage(session, request.path, tasks)
        self._doubtful: dict[Task, Node] = {}
        viewer, strays = reads.viewer(USER, ("id organization{id}",)), self._strays()
        unmarked = [task for task in tasks if not task.issue]
        self._follow_markers(self._read_marked(*strays, *[viewer] * bool(unmarked)))
        self._marked = [*self.issues.values()]
        self._in_file = {issue["id"] for issue in self._marked}
        made = self._find_unmarked(unmarked, viewer.require()["organization"]["id"], just_made) if unmarked else {}
        known = {
            issue["id"]: issue for found in (*(read.nodes for read in strays), self.lineage.unknown) for issue in found
        } | made
        absent = [issue for uuid, issue in known.items() if uuid not in self._in_file]
        had = {
            *self._missed,
            *self._dropped,
            *(each["identifier"] for each in absent if each["id"] in made or self.lineage.is_own(each["id"])),
        }
        self.lost = [issue for issue in absent if issue["identifier"] in had]
        self.left = [issue for issue in self.lost if not is_closed(issue)]
        self.unknown = [issue for issue in absent if issue["identifier"] not in had]

    def given(self) -> set[str]:
        """The UUIDs of the relations that this machine has made for the file.

        Also reads what an issue blocks, if its item may have said that it blocks one outside the file.
        """
        made = self._memory.relations_given()
        outward = {ends: uuid for ends, uuid in made.items() if not self.lineage.has_had(ends[1])}
        outward = {ends: uuid for ends, uuid in outward.items() if ends[1] not in self._in_file}
        blocking, selection = {blocker for blocker, _ in outward}, (f"id type relatedIssue{_OTHER_END}",)
        found = {
            task.ref: reads.One(ISSUE, issue["id"], ("id", Nested("relations", selection, 20)))
            for task in self._tasks
            if (issue := self.issues.get(task.ref))
            and (task.blocks or issue["id"] in blocking or ((marker := Marker.of(task)) and marker.blocked))
        }
        self._session.linear.read(*found.values())
        self.issues |= {ref: self.issues[ref] | read.require() for ref, read in found.items()}
        inward = (uuid for (_, blocked), uuid in made.items() if blocked in self._in_file)
        return {*inward, *outward.values()}

    def _read_marked(self, *alongside: reads.Read) -> list[tuple[Task, Node | None]]:
        """A read by identifier follows a move and trails a write less, but one request holds only so many."""
        marked = [task for task in self._tasks if task.issue]
        # An issue with more relations than are asked for costs a request, and so does asking for too many.
        others = min(max(_RELATIONS_A_REQUEST // len(self._tasks), 3), 50)
        by_blockers: dict[int, list[str]] = {}
        for task in marked if len(marked) > _MOST_ONE_BY_ONE else ():
            by_blockers.setdefault(len(task.blocked_by), []).append(task.issue or "")
        lists = [
            _among(issues[at : at + reads.MAX_PAGE], blockers + others)
            for blockers, issues in by_blockers.items()
            for at in range(0, len(issues), reads.MAX_PAGE)
        ]
        self._session.linear.read(*lists, *alongside if lists else ())
        listed = {issue["identifier"]: issue for read in lists for issue in read.nodes}
        missing = (task for task in marked if task.issue not in listed)
        ones = {task.ref: reads.One(ISSUE, task.issue, _selection(len(task.blocked_by) + others)) for task in missing}
        self._session.linear.read(*ones.values(), *alongside)
        return [(task, ones[task.ref].node if task.ref in ones else listed[task.issue]) for task in marked]

    def _strays(self) -> list[reads.Many]:
        """An item that left was made along with one that stays, or is below one.

        That one may have come from another plan, so the issue must have this file's tag in its UUID, or most of those
        that were made along with it must be here.
        """
        own = [task.issue for task in self._tasks if task.issue]
        batches = {(each.issue.partition("-")[0], each.batch) for each in map(Marker.of, self._tasks) if each}
        named = [{f"{team}-{number}" for number in batch[:MOST_WRITES]} for team, batch in batches]
        self._missed = self._synced.union(*(each for each in named if 2 * len(each.intersection(own)) > len(each)))
        missed = self._synced.union(*named).difference(own)
        if not (own or missed):
            return []
        parents = [*own, *filter(None, [self._request.parent])]
        found = [{"parent": {"id": {"in": parents}}}] * bool(parents) + [{"id": {"in": sorted(missed)}}] * bool(missed)
        where = all_clauses([{"state": {"type": {"nin": CLOSED_TYPES}}}, {"id": {"nin": own}}, any_clause(found)])
        return [
            reads.listing(ISSUE, ("id identifier title state{type}",), where, keep=self._was_in_file, first_page=100)
        ]

    def _was_in_file(self, issue: Node) -> bool:
        return issue["identifier"] in self._missed or issue["id"].endswith(self._tag)

    def remember(self) -> None:
        self.lineage.remember(self.uuids | {ref: issue["id"] for ref, issue in self.issues.items()})

    def _follow_markers(self, marked: Sequence[tuple[Task, Node | None]]) -> None:
        faults, first_of = Faults(UNIT), dict[str, Task]()
        sums = ((Marker.of(task), issue) for task, issue in marked if issue)
        is_synced_here = any(marker and marker.uuid == sum_of(issue["id"]) for marker, issue in sums)
        for task, issue in marked:
            marker = Marker.of(task)
            if task.sums is not None and not marker:
                faults.add(task.line, task.title, f"Its marker is damaged. Leave just {task.issue} in the comment.")
            elif issue and marker and marker.uuid != sum_of(issue["id"]):
                if not is_synced_here:
                    raise _another_workspace(f"{task.issue} here is not the issue of line {task.line}")
                faults.add(task.line, task.title, f"No sync wrote this marker for {task.issue}. Correct or delete it.")
            elif not (issue or marker):
                faults.add(task.line, task.title, f"There is no {task.issue}. To make an issue, delete that comment.")
            elif (first := first_of.setdefault(issue["id"] if issue else str(task.issue), task)) is not task:
                faults.add(task.line, task.title, f"Line {first.line} is {task.issue} too. Delete the copy's marker.")
            elif not issue or issue["trashed"]:
                self.gone[task.ref] = task
            else:
                self.issues[task.ref] = issue
        faults.raise_any()
        if marked and not any(issue for _, issue in marked):
            raise _another_workspace("None of the file's issues is here")

    def _find_unmarked(self, tasks: Sequence[Task], workspace: str, just_made: Mapping[str, str]) -> dict[str, Node]:
        """A new issue's UUID follows from the file, so any clone finds it. If that was edited, its title does.

        Return the issues of the plan that may have lost their items unmarked, by UUID.
        """
        request = self._request
        team = request.team or (None if request.parent else self._session.detected_team())
        place = str([team, request.parent, request.project, request.new_project]).casefold()
        place += str(request.path) * request.again  # a copy may have all of the first plan's titles
        seed = derived_uuid(repr((workspace, place, [task.issue or task.title for task in self._tasks])))
        stamps = self.lineage.stamps
        derived = {task.ref: stamps[task.ref].on(derived_uuid(seed + request.places[task.ref])) for task in tasks}
        memory = self._memory
        read = _among(sorted({*derived.values(), *just_made.values(), *memory.agreed.keys() - self._in_file}), 10)
        self._session.linear.read(read)
        self.seen, taken = read.nodes, {issue["id"] for issue in read.nodes}
        found = {issue["id"]: issue for issue in read.nodes if not self._is_over(issue)}
        own = {uuid: issue for uuid, issue in found.items() if self._is_here(issue)}
        placed = {task.ref: own[uuid] for task in tasks if (uuid := memory.uuid_by_place(task.ref) or "") in own}
        is_mostly_known = 2 * (len(self.issues) + len(placed)) > len(self._tasks)
        for task in tasks:
            self._tie(task, found.get(just_made.get(task.ref, "")), is_certain=True)
        tasks, certain = [task for task in tasks if task.ref not in self.issues], dict(self.issues)
        for task in tasks:
            for issue in filter(None, (found.get(derived[task.ref]), placed.get(task.ref))):
                is_the_same = is_mostly_known and self._was_made_of(task, issue)
                may_recur = is_closed(issue) and not task.done and not is_the_same
                self._tie(task, issue, is_certain=self._is_as_before(task, issue) and not may_recur)
        namesakes = self._find_by_title([task for task in tasks if task.ref not in self.issues], own)
        self._settle(tasks, certain, namesakes)
        new = (task.ref for task in tasks if task.ref not in self.issues)
        self.uuids = {ref: stamps[ref].on(new_uuid()) if derived[ref] in taken else derived[ref] for ref in new}
        applied = (each for each in own.values() if each["identifier"] not in self._ever_marked)
        return {issue["id"]: issue for issue in (*applied, *self.lineage.left)}

    def _settle(self, tasks: Sequence[Task], certain: Mapping[str, Node], namesakes: Sequence[Node]) -> None:
        """Keep of the likely ties what the rules allow. Beside markers, an item left unless a new one is like it."""
        held = {issue["id"] for issue in certain.values()}
        likely = {ref: issue for ref, issue in self.issues.items() if ref not in certain}
        doubtful = {task.ref: issue for task, issue in self._doubtful.items()}

        untied = [task.title for task in tasks if task.ref not in self.issues]

        def is_settled(issue: Node) -> bool:
            name = issue["identifier"]
            if issue["id"] in held or self._request.again or self._is_no_items(issue):
                return True
            is_missing = self._has_markers and name in self._ever_marked | self._missed
            return is_missing and (name in self._dropped or is_closed(issue) or not is_like(issue["title"], untied))

        self.lineage.settle(
            tasks,
            likely,
            doubtful,
            _selection(10),
            may_be=self._may_be,
            is_settled=is_settled,
            others=self.seen,
            namesakes=namesakes,
            marked=self._marked,
        )
        self.seen = [*self.seen, *self.lineage.seen, *self.of_other_plans]
        self.issues = {**certain, **self.lineage.ties}
        self._in_file = {issue["id"] for issue in self.issues.values()}

    def _is_no_items(self, issue: Node) -> bool:
        """Whether it is over, or is another plan's by its project or by a marker in another file."""
        name = issue["identifier"]
        is_strange = self._has_markers and not (self.lineage.has_had(issue["id"]) or name in self._missed)
        if is_strange and (is_in_another_project(issue, self._marked) or name in self._ownership.marked_beside):
            self.of_other_plans.append(issue)
            return True
        return self._is_over(issue)

    def _is_over(self, issue: Node) -> bool:
        """Whether the file is done with an issue that it had, so that an item of that title is another task."""
        request, name = self._request, issue["identifier"]
        if name not in self._ever_marked:
            return False
        project = (issue["project"] or {}).get("name", "")
        has_moved_on = name in self._dropped or (request.new_project or project).casefold() != project.casefold()
        return request.again or (has_moved_on and is_closed(issue) and bare(issue["title"]) not in self._ticked)

    def _was_made_of(self, task: Task, issue: Node) -> bool:
        """Whether this machine made the issue of an item with a tick or that description, and never marked it."""
        was = None if issue["identifier"] in self._ever_marked else self._memory.agreed.get(issue["id"])
        return bool(was and (was.done or was.description.strip() == task.description.strip()))

    def _find_by_title(self, tasks: Sequence[Task], own: Mapping[str, Node]) -> list[Node]:
        """Return every issue that was considered."""
        if not tasks or self._request.again:
            return []
        earlier = plan_issues.PlanIssues(self._session, self._request, self._memory, tasks, _selection(10))
        self._session.linear.read(*earlier.reads)
        paired = earlier.pair(
            self._tasks, self.issues, own, is_kin=self._is_kin, is_alike=self._is_as_before, is_over=self._is_no_items
        )
        for task in tasks:
            if issue := earlier.issues.get(paired.same.get(task.ref) or paired.doubtful.get(task.ref, "")):
                is_sure = task.ref in paired.same and self._is_as_before(task, issue)
                # A tie that would close one side must be certain.
                self._tie(task, issue, is_certain=is_sure and is_closed(issue) == task.done)
        return [*earlier.issues.values()]

    def _tie(self, task: Task, issue: Node | None, *, is_certain: bool) -> None:
        if task.ref in self.issues or not issue or issue["trashed"] or issue["id"] in self._in_file:
            return
        if is_certain:
            self.issues[task.ref] = issue
            self._in_file.add(issue["id"])
            self._doubtful.pop(task, None)
        else:
            self._doubtful.setdefault(task, issue)

    def _is_kin(self, issue: Node, numbers: Container[int]) -> bool:
        """Many files are called tasks.md, so the issue must also be below one of this one's, or made along with one."""
        is_beside = any(number_of(issue) + step in numbers for step in (-1, 1))
        is_below = (issue["parent"] or {}).get("id") in self._in_file
        is_known = issue["identifier"] in self._missed or self.lineage.is_own(issue["id"])
        return is_known or ((is_beside or is_below) and issue["id"].endswith(self._tag))

    def _is_as_before(self, task: Task, issue: Node) -> bool:
        """Two clones may each add an item of one title in one place. Its text or its parent's tells them apart.

        An item may have moved to other headings or another parent only in this machine's file, written afresh.
        """
        may_have_moved = not self._has_markers and self.lineage.has_had(issue["id"])
        if not (may_have_moved or self.lineage.was_where(task, issue)):
            return False
        was = self._memory.agreed.get(issue["id"])
        if was and issue["identifier"] not in self._ever_marked:  # its record shows what has changed since
            return not self._request.parent or bool(task.parent or was.parent)
        doubted = (each for each in self._doubtful.items() if each[0].ref == task.parent)
        return has_description(issue, task.description) and all(self._may_be(*each) for each in doubted)

    def _may_be(self, task: Task, issue: Node) -> bool:
        """Whether the issue came from this file on this machine, and nothing speaks against the tie."""
        is_imported = self.lineage.is_own(issue["id"]) and not is_of_a_plan(issue["id"])
        is_here = is_imported or (self._is_here(issue) and not self._is_over(issue))
        return is_here and is_closed(issue) == task.done and self._is_as_before(task, issue)

    def _is_here(self, issue: Node | None) -> bool:
        """Whether the file made the issue, and not for another team or parent than the line now names."""
        agreed, request = self._memory.agreed, self._request
        if not issue or issue["trashed"] or issue["id"] not in agreed:
            return False
        ancestry = [issue["id"]]
        while (parent := self._nested_in(top := agreed[ancestry[-1]])) in agreed and parent not in ancestry:
            ancestry.append(parent)
        if parent or (request.parent and top.parent):
            return bool(parent) or request.parent in top.parent
        return not request.team or request.team.upper() == top.team

    def _nested_in(self, was: Agreed) -> str:
        """The UUID of the item's parent in the file, which is not the one that --parent gave it."""
        return next((uuid for uuid in was.parent[:1] if uuid in self._memory.agreed or uuid in self._in_file), "")

    def past_of(self, task: Task) -> Past | None:
        """What was applied, unless a sync has moved on from that."""
        issue, agreed = self.issues[task.ref], self._memory.agreed
        if task.sums or issue["identifier"] in self._ever_marked or not (was := agreed.get(issue["id"])):
            return None
        return Past(was, self._memory.blockers_given(issue), bool(self._nested_in(was)))


def _among(issues: Sequence[str], relations: int) -> reads.Many:
    page = min(len(issues), reads.MAX_PAGE)
    return reads.listing(ISSUE, _selection(relations), {"id": {"in": issues}}, reads.ARCHIVED_TOO, page=page)


def _selection(relations: int) -> tuple[str, Nested]:
    return _ISSUE, Nested("inverseRelations", (f"id type issue{_OTHER_END}",), relations)


def _another_workspace(sign: str) -> LqlError:
    message = f"{sign}, so the file was synced with another workspace. Nothing was written."
    hint = "Sync it there, with --workspace NAME. To make its issues here, delete the markers."
    return LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint)
