"""Whether a Markdown file is an earlier plan, and so which issues its unmarked items are. For apply, sync and import.

Tying     An item is an earlier issue only if the plan has its heading, preamble and repository as before, and has not
          lost an issue while it gains an item.
Creating  No issue is made while an open one of the file has no item: the new item may be its rewording.

Anything else is for the caller to say.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.issues.taken_titles import FORCE
from lql.linear import reads
from lql.linear.filters import all_clauses
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.selections import Node, Selection
from lql.model.uuids import derived_uuid
from lql.model.values import CLOSED_TYPES
from lql.model.words import some_of
from lql.runtime.session import Session
from lql.sheets.apply import NEW_PLAN, SAME_PLAN
from lql.sheets.faults import Faults
from lql.sheets.markdown_entries import UNIT
from lql.sheets.markdown_tasks import Task
from lql.sheets.namesakes import Namesake, bare, is_like, is_renumbered, tell_apart
from lql.sheets.stamps import IMPORTED, NO_HEAD, Stamp

_ISSUE = "stamp of "
_LEFT, _FORMER = "left", "former "
"""In place of a stamp: the caller has said that the issue's item is gone, or that its whole plan is.

`_FORMER` is followed by the heads of the plan that took its place, since another branch may still have the first.
"""
_BEGUN = "new plan"
_ONE_RUN = timedelta(hours=1)
"""The first issue that still has its item need not be the first that its run made."""
_MOST_NAMED = 30


class Lineage:
    """Call `settle`, then `refuse`, and `remember` once the write is planned. Items go by their refs.

    ties  the issue of each unmarked item that has one.
    left  the file's open issues that no item has, and `unknown` those of the plan that another clone may have added.
    seen  every earlier issue that was considered, so that a namesake is not taken for a repeated write.
    """

    def __init__(self, session: Session, path: Path, tasks: Sequence[Task], *, remembers: bool = True) -> None:
        self._session, self._path, self._tasks = session, path, {task.ref: task for task in tasks}
        self._known = session.writer.journal.plan_items(path) if remembers else {}
        self._had = {key.removeprefix(_ISSUE): said for key, said in self._known.items() if key.startswith(_ISSUE)}
        self._version = derived_uuid(repr([(task.head, task.place) for task in tasks]))
        self._records: dict[str, str] = {}
        self._refusal: LqlError | None = None
        self.ties: dict[str, Node] = {}
        self.left: list[Node] = []
        self.unknown: list[Node] = []
        self.seen: list[Node] = []

    @cached_property
    def stamps(self) -> dict[str, Stamp]:
        repository = self._first_commit()
        return {ref: Stamp.for_task(task, self._path.name, repository) for ref, task in self._tasks.items()}

    def _first_commit(self) -> str:
        """It names a repository in every clone but a shallow one."""
        if not any((folder / ".git").exists() for folder in self._path.parents):
            return ""
        git = self._session.host.programs.within(self._path.parent)
        if git.run(["git", "rev-parse", "--is-shallow-repository"]).out.strip() != "false":
            return ""
        return git.run(["git", "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"]).out.strip()

    def is_own(self, uuid: str) -> bool:
        """Whether the file has had the issue on this machine."""
        return uuid in self._had and not self.is_former(uuid)

    def has_had(self, uuid: str) -> bool:
        """As `is_own`, but an earlier plan in the file counts too."""
        return uuid in self._had

    def is_former(self, uuid: str) -> bool:
        said = self._had.get(uuid, "")
        return said.startswith(_FORMER) and not self._by_head.keys().isdisjoint(said.split())

    def _stamp_of(self, issue: Node) -> Stamp | None:
        said = self._had.get(issue["id"], _LEFT)
        return Stamp.of(issue) if said.startswith((_LEFT, _FORMER)) else Stamp.parsed(said)

    @cached_property
    def _by_head(self) -> dict[str, Stamp]:
        return {stamp.head: stamp for stamp in self.stamps.values()}

    def _other_origin(self, issue: Node) -> str:
        """What the issue's plan had that this one has not, in words."""
        if not (stamp := self._stamp_of(issue)):  # an import whose foot was deleted: its UUID has the headings
            return ""
        if stamp.head not in self._by_head:
            return "heading or preamble"
        return "repository" * stamp.is_of_another_repository(self._by_head[stamp.head])

    def _is_of_this_plan(self, issue: Node) -> bool:
        """By its stamp. A plan without heading or preamble has only its file's name to go by."""
        if not (stamp := self._stamp_of(issue)) or self._other_origin(issue) or self.is_former(issue["id"]):
            return False
        return stamp.file == self._by_head[stamp.head].file or stamp.head != NO_HEAD

    def settle(
        self,
        unmarked: Sequence[Task],
        likely: Mapping[str, Node],
        doubtful: Mapping[str, Node],
        selection: Selection,
        *,
        may_be: Callable[[Task, Node], bool],
        is_settled: Callable[[Node], bool] = lambda _: False,
        others: Iterable[Node] = (),
        namesakes: Iterable[Node] = (),
        marked: Collection[Node] = (),
    ) -> None:
        """`likely` and `doubtful` are the issues that the command has found for the items. It has read `others`.

        An issue is paired here only with an item that it `may_be`. One that `is_settled` needs no item.
        `namesakes` may have an item's title, and are anywhere that the line does not rule out.
        `marked` are the issues of the other items.
        """
        options, offered = self._session.options, [*doubtful.values(), *likely.values()]
        untied = [task.title for task in unmarked if task.ref not in likely]
        earlier = self._earlier([*likely.values(), *marked], offered, others, selection, may_create=bool(untied))
        titles = {*map(bare, untied)}
        strays = [each for each in namesakes if bare(each["title"]) in titles and self._is_of_this_plan(each)]
        self.seen = [*offered, *earlier, *strays]
        strays = [issue for issue in strays if not is_settled(issue)]
        earlier = [issue for issue in earlier if not is_settled(issue)]
        if marked or any(self.is_own(issue["id"]) for issue in likely.values()):  # then it is surely the same plan
            strangers = (each for each in earlier if each["id"] not in self._had and each not in offered)
            self.unknown = [each for each in strangers if _is_open(each) and not is_like(each["title"], untied)]
            earlier = [issue for issue in earlier if issue not in self.unknown]
        ties = {ref: issue for ref, issue in likely.items() if not self.is_former(issue["id"])}
        ties = self._by_place(
            unmarked, [each for each in earlier if not self._other_origin(each)] or earlier, ties, may_be
        )
        doubts, undecided = self._doubts(unmarked, {**doubtful, **likely}, earlier, ties, strays)
        origin = next(filter(None, map(self._other_origin, ties.values())), "")
        is_same, is_forced = SAME_PLAN in options, FORCE in options
        if (NEW_PLAN in options and self._known.get(_BEGUN) != self._version) or (origin and is_forced and not is_same):
            self._records = {
                _ISSUE + issue["id"]: _FORMER + " ".join(self._by_head) for issue in self.seen if not is_settled(issue)
            }
            self._records[_BEGUN] = self._version
            self.left = [issue for issue in earlier if _is_open(issue)]
            return
        if is_same and not is_forced:
            if undecided:
                self._refusal = self._indistinct(undecided)
            ties |= {ref: issue for ref, issue in doubts.items() if ref not in undecided}
        is_answered = is_same or is_forced or NEW_PLAN in options
        doubts = {} if is_answered else doubts
        taken = {issue["id"] for issue in (*ties.values(), *doubts.values())}
        gone = [issue for issue in earlier if issue["id"] not in taken and self._is_missed(issue)]
        self.ties, self.left = ties, [*filter(_is_open, gone)]
        new = [task for task in unmarked if task.ref not in ties and task.ref not in doubts]
        gone = [issue for issue in gone if new and self._had.get(issue["id"]) != _LEFT and (ties or _is_open(issue))]
        if is_answered:
            self._records = {_ISSUE + issue["id"]: _LEFT for issue in gone}
        elif gone or (origin and ties):
            self._refusal = self._in_doubt(ties | doubts, new, gone, origin)
        elif doubts:
            self._refusal = self._in_doubt(doubts, [], [], self._other_origin(next(iter(doubts.values()))))

    def _earlier(
        self,
        tied: Sequence[Node],
        offered: Sequence[Node],
        others: Iterable[Node],
        selection: Selection,
        *,
        may_create: bool,
    ) -> list[Node]:
        """The issues that came from this file: on this machine, or by their stamps. It may have had another name."""
        found = {issue["id"]: issue for issue in (*others, *offered, *tied)}
        files = {stamp.file for stamp in (*self._by_head.values(), *map(Stamp.of, tied)) if stamp}
        strangers = [issue for issue in offered if issue["id"] not in self._had and not self._other_origin(issue)]

        def came_from_file(issue: Node) -> bool:
            if issue["id"] in self._had:
                return self.is_own(issue["id"])
            return bool((stamp := Stamp.of(issue)) and stamp.file in files and not self._other_origin(issue))

        wanted = {*filter(self.is_own, self._had)}
        if known := [*strangers, *(tied if may_create else ())]:
            self._session.linear.read(*(lists := _made_since(known, came_from_file, closed_too=bool(strangers))))
            listed = (issue for read in lists for issue in read.nodes)
            wanted |= {issue["id"] for issue in listed if not is_in_another_project(issue, known)}
        if unread := sorted(wanted - found.keys()):
            self._session.linear.read(
                read := reads.listing(ISSUE, selection, {"id": {"in": unread}}, reads.ARCHIVED_TOO)
            )
            found |= {issue["id"]: issue for issue in read.nodes}
        return sorted((each for each in found.values() if came_from_file(each) and not each["trashed"]), key=number_of)

    def _is_missed(self, issue: Node) -> bool:
        """Another machine may have made the same plan in another place, whose issues have not left this one."""
        return self.is_own(issue["id"]) or self._place_of(issue) not in self._places

    def was_where(self, task: Task, issue: Node) -> bool:
        """Whether the issue's item had the headings and parents of that one, as far as a stamp tells."""
        return self._place_of(issue)[0] in ("", self.stamps[task.ref].above)

    def _place_of(self, issue: Node) -> tuple[str, str]:
        return (stamp.above if (stamp := self._stamp_of(issue)) else ""), bare(issue["title"])

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[Task]]:
        places: dict[tuple[str, str], list[Task]] = {}
        for ref, task in self._tasks.items():
            places.setdefault((self.stamps[ref].above, bare(task.title)), []).append(task)
        return places

    def _by_place(
        self,
        unmarked: Sequence[Task],
        earlier: Sequence[Node],
        ties: Mapping[str, Node],
        may_be: Callable[[Task, Node], bool],
    ) -> dict[str, Node]:
        """The same words under the same headings are the same item, however all of them are numbered."""
        refs, tied = {task.ref for task in unmarked}, {issue["id"] for issue in ties.values()}
        groups: dict[tuple[str, str], list[Node]] = {}
        for issue in earlier:
            groups.setdefault(self._place_of(issue), []).append(issue)
        found: dict[str, Node] = {}
        for place, issues in groups.items():
            tasks = [task for task in self._places.get(place, ()) if task.ref in refs]
            is_done = all(task.ref in ties for task in tasks) and tied.issuperset(issue["id"] for issue in issues)
            if len(tasks) == len(issues) and not (is_done and len(tasks) > 1):
                pairs = self._paired(tasks, issues).items()
                found |= {t.ref: each for t, each in pairs if is_renumbered(t.title, each["title"]) and may_be(t, each)}
        taken = {issue["id"] for issue in found.values()}
        return {ref: issue for ref, issue in ties.items() if issue["id"] not in taken} | found

    def _paired(self, tasks: Sequence[Task], issues: Iterable[Node]) -> dict[Task, Node]:
        by_uuid = {issue["id"]: issue for issue in sorted(issues, key=number_of)}
        pairs = tell_apart(
            {task.ref: Namesake(task.title, self.stamps[task.ref].above) for task in tasks},
            {uuid: Namesake(issue["title"], self._place_of(issue)[0]) for uuid, issue in by_uuid.items()},
        )
        return {self._tasks[ref]: by_uuid[uuid] for ref, uuid in pairs.items()}

    def _doubts(
        self,
        unmarked: Sequence[Task],
        offered: Mapping[str, Node],
        earlier: Sequence[Node],
        ties: Mapping[str, Node],
        strays: Sequence[Node],
    ) -> tuple[dict[str, Node], dict[str, list[Node]]]:
        """The issue that each item without a tie may be, and for one that may as well be any of several, those."""
        taken = {issue["id"] for issue in ties.values()}
        groups: dict[str, tuple[list[Task], dict[str, Node]]] = {}
        for task in (task for task in unmarked if task.ref not in ties):
            tasks, issues = groups.setdefault(bare(task.title), ([], {}))
            tasks.append(task)
            if (issue := offered.get(task.ref)) and issue["id"] not in taken:
                issues[issue["id"]] = issue
                taken.add(issue["id"])
        places = {self._place_of(issue) for issue in offered.values()}
        beside = {number_of(issue) + step for issue in offered.values() for step in (-1, 1)}
        for issue in (issue for issue in earlier if issue["id"] not in taken):
            issues = groups.get(bare(issue["title"]), ([], {}))[1]
            was_moved = not issues and number_of(issue) in beside  # made along with the others, and put elsewhere
            if self._is_missed(issue) or was_moved or (issues and self._place_of(issue) not in places):
                issues[issue["id"]] = issue
        short = {title: issues for title, (tasks, issues) in groups.items() if len(issues) < len(tasks)}
        for issue in (issue for issue in strays if issue["id"] not in taken):
            short.get(bare(issue["title"]), {})[issue["id"]] = issue
        doubts: dict[str, Node] = {}
        undecided: dict[str, list[Node]] = {}
        for tasks, issues in (group for group in groups.values() if group[1]):
            pairs = self._paired(tasks, issues.values())
            paired = {issue["id"] for issue in pairs.values()}
            rest = [issue for uuid, issue in issues.items() if uuid not in paired]
            undecided |= {task.ref: rest for task in tasks if rest and task not in pairs}
            doubts |= {task.ref: issue for task, issue in pairs.items()}
        return doubts | {ref: issues[0] for ref, issues in undecided.items()}, undecided

    def _indistinct(self, undecided: Mapping[str, Sequence[Node]]) -> LqlError:
        faults = Faults(UNIT)
        for ref, issues in undecided.items():
            faults.add(self._tasks[ref].line, self._tasks[ref].title, f"It or a namesake may be {_named(issues)}.")
        message = "No heading, number or order tells which namesake is which issue; nothing was written."
        hint = "Give each issue its item's title and number with lql update, or reword the items that are new."
        return LqlError(Fault.DUPLICATE, message, param="FILE", hint=hint, conflicts=faults.lines())

    def _in_doubt(self, pairs: Mapping[str, Node], new: Sequence[Task], gone: Sequence[Node], origin: str) -> LqlError:
        faults = Faults(UNIT)
        for task in new if gone else ():
            faults.add(task.line, task.title, f"It is new, or a rewording of {_named(gone[:3])}.")
        for ref, issue in pairs.items():
            faults.add(self._tasks[ref].line, self._tasks[ref].title, f"A plan has had {_named([issue])}.")
        message = "A new item may be in Linear already"
        force = f"For other issues, add {FORCE.flag}. " * (not any(map(self._is_of_this_plan, pairs.values())))
        hint = f"If each is the issue named, add {SAME_PLAN.flag}. {force}If this is another plan, add {NEW_PLAN.flag}."
        if origin:
            message = f"Items of {self._path.name} have the titles of a plan with another {origin}"
        if gone:
            message = f"{self._path.name} has new items, and no item for {_named(gone)}"
            hint = (
                f"If this is another plan, add {NEW_PLAN.flag}. "
                f"If an item was reworded, first give its issue the new title: lql update {gone[0]['identifier']} "
                f"--title TITLE. If the new items are new in the same plan, add {SAME_PLAN.flag}."
            )
        message += "; nothing was written."
        return LqlError(Fault.DUPLICATE, message, param="FILE", hint=hint, conflicts=faults.lines())

    def refuse(self) -> None:
        if self._refusal:
            raise self._refusal

    def name_what_left(self) -> None:
        if self.left:
            left = f"these left {self._path.name}, and may be live work of another branch or plan"
            self._session.console.warn(f"{left}: {_named(self.left)}")
        if self.unknown:
            self._session.console.warn(f"not in {self._path.name}, but of its plan: {_named(self.unknown)}")

    def remember(self, uuids: Mapping[str, str]) -> None:
        """`uuids` are those of the items' issues, made or about to be."""
        records = self._records | {_ISSUE + uuid: str(self.stamps[ref]) for ref, uuid in uuids.items()}
        if not (self._session.writer.dry_run or records.items() <= self._known.items()):
            self._session.writer.journal.remember_plan_items(self._path, records)


def number_of(issue: Node) -> int:
    return int(issue["identifier"].rpartition("-")[2])


def _is_open(issue: Node) -> bool:
    return issue["state"]["type"] not in CLOSED_TYPES


def _named(issues: Sequence[Node]) -> str:
    return some_of((f"{issue['identifier']} {issue['title'][:60]!r}" for issue in issues), _MOST_NAMED)


def is_in_another_project(issue: Node, plan: Iterable[Node]) -> bool:
    """Plans that a tool writes share their heading and file name, and so their stamp."""
    project = (issue.get("project") or {}).get("id")
    return bool(project) and all(project != (each.get("project") or {}).get("id") for each in plan)


def _made_since(known: Sequence[Node], keep: Callable[[Node], bool], *, closed_too: bool) -> list[reads.Many]:
    """The issues of a plan's teams since its first. Only an imported one has its stamp outside its UUID."""
    first = min(issue["createdAt"] for issue in [*filter(Stamp.of, known)] or known)
    since = datetime.fromisoformat(first.replace("Z", "+00:00")) - _ONE_RUN
    teams = sorted({issue["identifier"].rpartition("-")[0] for issue in known})
    where: list[Row] = [{"team": {"key": {"in": teams}}}, {"createdAt": {"gte": since.isoformat()}}]
    where += [] if closed_too else [{"state": {"type": {"nin": CLOSED_TYPES}}}]
    lists = {"id project{id}": where, "id project{id} description": [*where, {"description": {"contains": IMPORTED}}]}
    return [
        reads.listing(ISSUE, (fields,), all_clauses(each), reads.ARCHIVED_TOO, keep=keep)
        for fields, each in lists.items()
    ]
