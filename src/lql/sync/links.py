"""Which issue each task of the file is, and which issues have left it. That is one request if every task is marked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues.taken_titles import FORCE
from lql.linear import reads
from lql.linear.filters import all_clauses, any_clause
from lql.linear.query_builder import Argument
from lql.model.issue import ISSUE
from lql.model.kinds.teams import USER
from lql.model.selections import Nested, Node
from lql.model.uuids import derived_uuid, new_uuid
from lql.model.values import CLOSED_TYPES
from lql.runtime.session import Session
from lql.sheets.contents import MOST_WRITES, Request
from lql.sheets.faults import Faults
from lql.sheets.markdown_entries import UNIT
from lql.sheets.markdown_tasks import Task
from lql.sheets.memory import Agreed, MadeIssues
from lql.sync.markers import Marker, sum_of
from lql.sync.merge import Past, has_description

_ISSUE = (
    "id identifier title description trashed updatedAt state{name type} team{key} parent{id identifier}"
    " project{id name} projectMilestone{id}"
)
_RELATIONS_A_REQUEST = 800
_MOST_ONE_BY_ONE = 100
_TAG_SIZE = 8
_ARCHIVED_TOO = {"includeArchived": Argument("Boolean", True)}
SYNCED = "synced issues"
"""The journal's name for the identifiers that the file has had on this machine."""


class Home(NamedTuple):
    team: str
    project: str | None
    parent: str | None


def home_of(issue: Node) -> Home:
    return Home(issue["team"]["key"], (issue["project"] or {}).get("id"), (issue["parent"] or {}).get("identifier"))


class Links:
    """Reads the tasks' issues. All is by the tasks' refs.

    issues  also that of a task with no marker, where an earlier run made it and was stopped before it could write one.
    uuids   those for the issues that are still to be made.
    gone    the tasks whose issues are deleted.
    left    the open issues whose tasks are no longer in the file.
    """

    def __init__(self, session: Session, request: Request, tasks: Sequence[Task], just_made: Mapping[str, str]) -> None:
        self._session, self._request, self._tasks = session, request, tasks
        self._tag = derived_uuid(request.path.name)[-_TAG_SIZE:]
        self.issues: dict[str, Node] = {}
        self.uuids: dict[str, str] = {}
        self.gone: dict[str, Task] = {}
        self._missed: set[str] = set()
        self._synced = set(session.writer.journal.plan_items(request.path).get(SYNCED, "").split())
        self._memory = MadeIssues(session, request.path, None, request.places)
        self._doubtful: dict[Task, Node] = {}
        viewer, strays = reads.viewer(USER, ("id organization{id}",)), self._strays()
        unmarked = [task for task in tasks if not task.issue]
        self._follow_markers(self._read_marked(*strays, *[viewer] * bool(unmarked)))
        self._in_file = {issue["id"] for issue in self.issues.values()}
        self._is_same_plan = bool(self.issues)
        known = [issue for read in strays for issue in read.nodes]
        if unmarked:
            known += self._find_unmarked(unmarked, viewer.require()["organization"]["id"], just_made)
        own = {issue["id"] for issue in self.issues.values()}
        self.left = [*{issue["id"]: issue for issue in known if issue["id"] not in own}.values()]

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
        return [reads.listing(ISSUE, ("id identifier title",), where, keep=self._was_in_file, first_page=100)]

    def _was_in_file(self, issue: Node) -> bool:
        return issue["identifier"] in self._missed or issue["id"].endswith(self._tag)

    def refuse_namesakes(self) -> None:
        """A new item may be one that another clone has added, or that has lost its marker, and be closed by now."""
        if FORCE in self._session.options:
            return
        faults = Faults(UNIT)
        for task, issue in (self._doubtful | dict(self._namesakes())).items():
            advice = f"If it is that issue, end its line with an HTML comment of just {issue['identifier']}."
            faults.add(
                task.line, task.title, f"The plan has had {issue['identifier']}, {issue['title'][:60]!r}. {advice}"
            )
        if faults:
            message, hint = (
                "A new item may be in Linear already; nothing was written.",
                "For another issue, add --force.",
            )
            raise LqlError(Fault.DUPLICATE, message, param="FILE", hint=hint, conflicts=faults.lines())

    def _namesakes(self) -> Iterator[tuple[Task, Node]]:
        new = [task for task in self._tasks if task.ref in self.uuids]
        if not (new and self.issues):
            return
        where = {"title": {"in": sorted({task.title for task in new})}}
        self._session.linear.read(read := reads.listing(ISSUE, (_ISSUE,), where, _ARCHIVED_TOO, first_page=25))
        own = {issue["id"] for issue in self.issues.values()}
        homes = {home_of(self.issues[task.ref]) for task in self._tasks if task.ref in self.issues and not task.parent}
        others = [issue for issue in read.nodes if issue["id"] not in own and not issue["trashed"]]
        for task, issue in ((task, issue) for issue in others for task in new if task.title == issue["title"]):
            home = home_of(issue)
            if task.parent:
                is_there = task.parent in self.issues and home.parent == self.issues[task.parent]["identifier"]
            else:
                is_there = home in homes and bool(home.parent or home.project or self._was_in_file(issue))
            if is_there:
                yield task, issue

    def _follow_markers(self, marked: Sequence[tuple[Task, Node | None]]) -> None:
        faults, first_of = Faults(UNIT), dict[str, Task]()
        for task, issue in marked:
            marker = Marker.of(task)
            if task.sums is not None and not marker:
                faults.add(task.line, task.title, f"Its marker is damaged. Leave just {task.issue} in the comment.")
            elif issue and marker and marker.uuid != sum_of(issue["id"]):
                raise _another_workspace(f"{task.issue} here is not the issue of line {task.line}")
            elif not (issue or marker):
                faults.add(task.line, task.title, f"There is no {task.issue}. To make an issue, delete that comment.")
            elif not issue or issue["trashed"]:
                self.gone[task.ref] = task
            elif (first := first_of.setdefault(issue["id"], task)) is not task:
                faults.add(task.line, task.title, f"Line {first.line} is {task.issue} too. Delete the copy's marker.")
            else:
                self.issues[task.ref] = issue
        faults.raise_any()
        if marked and not any(issue for _, issue in marked):
            raise _another_workspace("None of the file's issues is here")

    def _find_unmarked(self, tasks: Sequence[Task], workspace: str, just_made: Mapping[str, str]) -> list[Node]:
        """A new issue's UUID follows from the file, so any clone finds it. If that was edited, the journal does.

        Return the open issues that the plan was applied as.
        """
        request = self._request
        team = request.team or (None if request.parent else self._session.detected_team())
        place = str([team, request.parent, request.project, request.new_project]).casefold()
        seed = derived_uuid(repr((workspace, place, [task.issue or task.title for task in self._tasks])))
        derived = {task.ref: derived_uuid(seed + request.places[task.ref])[:-_TAG_SIZE] + self._tag for task in tasks}
        memory, titles = self._memory, {task.ref: task.title for task in tasks}
        recorded = memory.matched(titles)
        recorded = memory.with_earlier_spelling(titles, recorded) | recorded
        taken = set(self._in_file)
        found = self._existing(
            {*derived.values(), *recorded.values(), *just_made.values(), *memory.agreed.keys() - taken}
        )
        earlier = {
            ref: found[uuid] for ref, uuid in recorded.items() if uuid not in taken and self._is_here(found.get(uuid))
        }
        in_place = {ref for ref, issue in earlier.items() if memory.uuid_by_place(ref) == issue["id"]}
        self._in_file |= {issue["id"] for issue in earlier.values()}
        self._is_same_plan |= bool(in_place)
        for task in tasks:
            choices = [
                found.get(just_made.get(task.ref, "")),
                self._unless_namesake(task, found.get(derived[task.ref])),
                self._if_certain(task, earlier[task.ref], task.ref in in_place) if task.ref in earlier else None,
            ]
            if issue := next(
                (each for each in choices if each and not each["trashed"] and each["id"] not in taken), None
            ):
                self.issues[task.ref] = issue
                taken.add(issue["id"])
                self._doubtful.pop(task, None)
            else:
                is_free = derived[task.ref] not in found
                self.uuids[task.ref] = derived[task.ref] if is_free else new_uuid()[:-_TAG_SIZE] + self._tag
        applied = (
            issue for issue in found.values() if self._is_here(issue) and issue["identifier"] not in self._synced
        )
        return [issue for issue in applied if in_place and issue["state"]["type"] not in CLOSED_TYPES]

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

    def _if_certain(self, task: Task, issue: Node, is_in_place: bool) -> Node | None:
        """The issue that an item like this one made. But a new plan in an old file may have a "Write tests" too."""
        was, is_closed = self._memory.agreed[issue["id"]], issue["state"]["type"] in CLOSED_TYPES
        if not (is_in_place or task.title in (was.title, issue["title"])):  # only its number or spelling is alike
            if self._is_same_plan and not is_closed and issue["identifier"] not in self._synced:
                self._doubtful[task] = issue
            return None
        parent = self._nested_in(was)
        is_unmoved = parent == (self.issues.get(task.parent, {}).get("id") if task.parent else "")
        is_followed = is_unmoved or (parent in self._in_file if parent else self._is_same_plan)
        is_redirected = self._request.parent and not (task.parent or was.parent)
        # Its heading may have been renamed. But a tie that would close one side must be certain.
        if is_redirected or not (is_in_place or (is_followed and is_closed == task.done)):
            self._doubtful[task] = issue
            return None
        # If it has had a marker, no run was stopped: another branch made it.
        return self._unless_namesake(task, issue) if issue["identifier"] in self._synced else issue

    def past_of(self, task: Task) -> Past | None:
        """What was applied, unless a sync has moved on from that."""
        issue, agreed = self.issues[task.ref], self._memory.agreed
        if task.sums or issue["identifier"] in self._synced or not (was := agreed.get(issue["id"])):
            return None
        return Past(was, self._memory.blockers_given(issue), bool(self._nested_in(was)))

    def _unless_namesake(self, task: Task, issue: Node | None) -> Node | None:
        """Two clones may each add an item of one title in one place. Its text or its parent's tells them apart."""
        if not issue or issue["trashed"]:
            return issue
        if has_description(issue, task.description) and all(each.ref != task.parent for each in self._doubtful):
            return issue
        self._doubtful[task] = issue
        return None

    def _existing(self, uuids: set[str]) -> dict[str, Node]:
        self._session.linear.read(read := _among(sorted(uuids), 10))
        return {issue["id"]: issue for issue in read.nodes}


def _among(issues: Sequence[str], relations: int) -> reads.Many:
    page = min(len(issues), reads.MAX_PAGE)
    return reads.listing(ISSUE, _selection(relations), {"id": {"in": issues}}, _ARCHIVED_TOO, page=page)


def _selection(relations: int) -> tuple[str, Nested]:
    return _ISSUE, Nested("inverseRelations", ("id type issue{id identifier}",), relations)


def _another_workspace(sign: str) -> LqlError:
    message = f"{sign}, so the file was synced with another workspace. Nothing was written."
    hint = "Sync it there, with --workspace NAME. To make its issues here, delete the markers."
    return LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint)
