"""The issues that Markdown plans have made, on any machine, and which of them the new items of a plan are."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from lql.errors import LqlError
from lql.linear import names, reads
from lql.linear.filters import all_clauses, any_clause
from lql.model.issue import ISSUE
from lql.model.name_rules import PROJECT_NAMES
from lql.model.results import Row
from lql.model.selections import Node, Selection
from lql.model.uuids import new_uuid
from lql.model.values import is_uuid
from lql.runtime.session import Session
from lql.sheets import namesakes
from lql.sheets.contents import Request
from lql.sheets.lineage import Lineage, number_of
from lql.sheets.markdown_tasks import Task
from lql.sheets.memory import MadeIssues
from lql.sheets.namesakes import Paired, Titled
from lql.sheets.stamps import is_of_a_plan, without_foot

SELECTION = (
    "id identifier title description createdAt trashed state{name type} team{key} project{id name}"
    " projectMilestone{id name} parent{id identifier title parent{id identifier parent{id identifier}}}"
)
_TITLES_A_READ = 100
_WORDS_ASKED = 3


class PlanIssues:
    """Send `reads`, and then call `pair`. `new` are the tasks that have no issue so far."""

    def __init__(
        self, session: Session, request: Request, memory: MadeIssues, new: Sequence[Task], selection: Selection
    ) -> None:
        self._request, self._memory, self._new = request, memory, new
        self._team = request.team or (None if request.parent else session.detected_team())
        self._lists = with_titles((task.title for task in new), self._team, selection)
        self._projects = names.prepare(session.linear, PROJECT_NAMES, filter(None, [request.project]))
        self.reads = [*self._lists, *(self._projects.reads if request.project else ())]
        self.issues: dict[str, Node] = {}

    def pair(
        self,
        tasks: Sequence[Task],
        known: Mapping[str, Node],
        own: Mapping[str, Node],
        *,
        is_kin: Callable[[Node, Container[int]], bool] = lambda *_: False,
        is_alike: Callable[[Task, Node], bool] = lambda *_: True,
        is_over: Callable[[Node], bool] = lambda _: False,
    ) -> Paired[str]:
        """`known` are the other tasks' issues, by ref. `own` are those that this machine made of the file, by UUID.

        `is_kin` tells whether any other issue came from this file, given the numbers of those that are accounted for.
        An issue that `is_over` is no item's.
        """
        taken = {issue["id"]: issue for issue in known.values()}
        by_ref, titles = {task.ref: task for task in tasks}, {namesakes.bare(task.title) for task in self._new}
        teams = set() if self._team else {issue["team"]["key"] for issue in taken.values()}
        found = (issue for read in self._lists for issue in read.nodes if is_of_markdown(issue) and not is_over(issue))
        issues = [*(issue for issue in found if self._is_where_asked(issue, teams)), *own.values()]
        self.issues = {issue["id"]: issue for issue in sorted(issues, key=number_of) if not issue["trashed"]}
        # What the line names, and where the known items are, is one and the same place.
        request, on_top = self._request, [issue for ref, issue in known.items() if not by_ref[ref].parent]
        homes = {request.parent, *(issue["parent"]["identifier"] for issue in on_top if issue["parent"])}
        projects = {(issue["project"] or {}).get("id") for issue in taken.values()}
        is_named = request.parent or request.project or request.new_project

        def of_issue(issue: Node) -> Titled:
            parent, project = issue["parent"], (issue["project"] or {}).get("id")
            is_nested = parent and (parent["id"] in taken or homes.isdisjoint((parent["id"], parent["identifier"])))
            is_at_home = is_named or project in (projects or {None})
            place = "own" if issue["id"] in own else ""
            above = (parent["title"], parent["id"]) if is_nested else ("", "")
            title = issue["title"] if namesakes.bare(issue["title"]) in titles else self._memory.title_given(issue)
            return Titled(title, place, "" if is_at_home else project or "none", *above)

        def of_task(task: Task) -> Titled:
            parent = task.parent and (known.get(task.parent, {}).get("title") or by_ref[task.parent].title)
            return Titled(task.title, "own", "", parent or "")

        numbers: set[int] = set()

        def came_from_file(uuid: str, accounted: Collection[str]) -> bool:
            if not numbers:
                numbers.update(number_of(taken.get(each) or self.issues[each]) for each in accounted)
            return uuid in own or is_kin(self.issues[uuid], numbers)

        return namesakes.pair(
            {task.ref: of_task(task) for task in self._new},
            {uuid: of_issue(issue) for uuid, issue in self.issues.items() if uuid not in taken},
            set(taken),
            min(len(tasks), max(len(own.keys() | taken.keys()), 2)) if own else len(tasks),
            is_alike=lambda ref, uuid: is_alike(by_ref[ref], self.issues[uuid]),
            is_kin=came_from_file,
        )

    def _is_where_asked(self, issue: Node, teams: set[str]) -> bool:
        """A plan for another team, parent or project than the line names is another plan."""
        request, project = self._request, issue["project"] or {}
        if request.parent and request.parent not in _ancestors(issue):
            return False
        if request.new_project and request.new_project.casefold() != project.get("name", "").casefold():
            return False
        if request.project and project.get("id") not in self._named_projects():
            return False
        return not teams or issue["team"]["key"] in teams

    def _named_projects(self) -> list[str]:
        with suppress(LqlError):  # the planner reports it with the file's other faults
            return [project["id"] for project in self._projects.every(self._request.project or "")]
        return []


def with_titles(titles: Iterable[str], team: str | None, selection: Selection) -> list[reads.Many]:
    """The reads of the issues that may have one of these bare titles."""
    clauses = [*{namesakes.bare(title): _with_words_of(title) for title in titles}.values()]
    chunks = (any_clause(clauses[at : at + _TITLES_A_READ]) for at in range(0, len(clauses), _TITLES_A_READ))
    wheres = (all_clauses([*([_in_team(team)] if team else []), chunk]) for chunk in chunks)
    return [reads.listing(ISSUE, selection, where, reads.ARCHIVED_TOO, first_page=25) for where in wheres]


def is_of_markdown(issue: Node) -> bool:
    """Whether apply, sync or import made it of a Markdown plan."""
    description = issue["description"] or ""
    return is_of_a_plan(issue["id"]) or without_foot(description) != description


def applied_before(session: Session, request: Request, tasks: Sequence[Task]) -> tuple[Lineage, dict[str, str]]:
    """What `apply` takes the tasks for, and the UUID of each, made or not.

    Unasked it ties only the issues that it made, since in others it cannot tell an edit from a colleague's work.
    """
    memory = MadeIssues(session, request.path, request.destination, request.places)
    lineage = Lineage(session, request.path, tasks, remembers=not (memory.is_forgotten or request.as_new))
    placed = {uuid: task.ref for task in reversed(tasks) if (uuid := memory.uuid_by_place(task.ref))}
    uuids, made = memory.of_plan(), []
    if uuids:
        session.linear.read(read := reads.listing(ISSUE, (SELECTION,), {"id": {"in": uuids}}, reads.ARCHIVED_TOO))
        made = read.nodes
    own = {issue["id"]: issue for issue in made if not issue["trashed"] and not lineage.is_former(issue["id"])}
    likely, doubtful = {ref: own[uuid] for uuid, ref in placed.items() if uuid in own}, {}
    found: Iterable[Node] = ()
    if new := [task for task in tasks if task.ref not in likely]:
        earlier = PlanIssues(session, request, memory, new, (SELECTION,))
        session.linear.read(*earlier.reads)
        paired = earlier.pair(tasks, likely, own)
        likely |= {ref: earlier.issues[uuid] for ref, uuid in paired.same.items()}
        if not request.as_new:
            doubtful = {ref: earlier.issues[uuid] for ref, uuid in paired.doubtful.items()}
            found = earlier.issues.values()
    lineage.settle(
        tasks,
        likely,
        doubtful,
        (SELECTION,),
        may_be=lambda _, issue: issue["id"] in own,
        others=own.values(),
        namesakes=found,
    )
    lineage.refuse()
    # A stopped run may yet make the issue that it had a UUID for.
    standing = {issue["id"] for issue in made}
    unsent = {ref: uuid for uuid, ref in placed.items() if uuid not in standing}
    fresh = {ref: stamp.on(unsent.get(ref) or new_uuid()) for ref, stamp in lineage.stamps.items()}
    return lineage, fresh | {ref: issue["id"] for ref, issue in lineage.ties.items()}


def _ancestors(issue: Node) -> Iterator[str]:
    while issue := issue.get("parent") or {}:
        yield from (issue["id"], issue["identifier"])


def _in_team(team: str) -> Row:
    spellings = [{"id": {"eq": team}}] if is_uuid(team) else [{key: {"eqIgnoreCase": team}} for key in ("key", "name")]
    return {"team": any_clause(spellings)}


def _with_words_of(title: str) -> Row:
    longest = sorted(namesakes.words_of(title), key=len)[-_WORDS_ASKED:] or [title]
    return {"and": [{"title": {"containsIgnoreCase": word}} for word in longest]}
