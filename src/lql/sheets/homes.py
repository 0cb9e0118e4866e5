"""Where a new item goes if the line does not say: where most of the plan is, and in its heading's milestone."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lql.linear import reads
from lql.linear.client import Linear
from lql.model.kinds.projects import PROJECT_KIND
from lql.model.results import Row
from lql.model.selections import Nested, Node
from lql.objects.plan.taken_names import plain
from lql.sheets.contents import Request
from lql.sheets.markdown_entries import milestone_of
from lql.sheets.markdown_tasks import Task
from lql.sheets.stamps import Stamp

_MILESTONES = Nested("projectMilestones", ("id name",), 25)


class Tied(NamedTuple):
    """An item and its issue. One that `is_on_top` has no parent in the file, and had none."""

    task: Task
    issue: Node
    is_on_top: bool


class _Home(NamedTuple):
    team: str
    project: str | None
    parent: str | None


def _home_of(issue: Node) -> _Home:
    return _Home(issue["team"]["key"], (issue["project"] or {}).get("id"), (issue["parent"] or {}).get("identifier"))


class Homes:
    """`makes_milestones` is whether the caller makes the one that a new heading names."""

    def __init__(
        self, linear: Linear, request: Request, tasks: Sequence[Task], tied: Sequence[Tied], *, makes_milestones: bool
    ) -> None:
        self._request, self._tied, self._makes_milestones = request, tied, makes_milestones
        self._linear, self._milestones = linear, dict[str, list[Node]]()
        self._in_file = {each.issue["id"] for each in tied}
        self._tasks = {task.ref: task for task in tasks}
        self._issues = {each.task.ref: each.issue for each in tied}
        self.on_top = [each for each in tied if each.is_on_top]

    @cached_property
    def _of_the_plan(self) -> list[Tied]:
        """The top items whose issues this plan made. Those from elsewhere count only if the plan is mostly them."""
        own = [it for it in self.on_top if (made := Stamp.of(it.issue)) and made.head == Stamp.head_of(it.task)]
        is_most = 2 * len(self.on_top) > sum(not task.parent for task in self._tasks.values())
        return own or (self.on_top if is_most else [])

    @cached_property
    def _at_home(self) -> list[Tied]:
        """Those of them that have the commonest team, project and parent."""
        homes = Counter(_home_of(each.issue) for each in self._of_the_plan)
        at_any_depth = Counter(_home_of(each.issue)[:2] for each in self._tied)
        usual = max(homes, key=lambda home: (at_any_depth[home[:2]], homes[home]), default=None)
        return [each for each in self.on_top if _home_of(each.issue) == usual]

    def usual(self) -> str | None:
        """Where most of the plan is, in words, if some of it is elsewhere."""
        if len(self._at_home) in (0, len(self.on_top)):
            return None
        issue = self._at_home[0].issue
        where = [issue["team"]["key"], (issue["project"] or {}).get("name"), _home_of(issue).parent]
        return ", ".join(filter(None, where))

    @cached_property
    def staged_project(self) -> str | None:
        """The name of the plan's project, if its milestones are the headings. A new heading is then a new milestone."""
        for each in self._at_home:
            milestone = each.issue["projectMilestone"]
            if milestone and milestone["name"] == milestone_of(each.task) and self._may_follow(each.issue):
                return str(each.issue["project"]["name"])
        return None

    def place_of(self, task: Task) -> Row:
        if task.parent:
            return self._project_under(self._tasks[task.parent])
        if not self.on_top:
            return {}
        request, beside = self._request, [each for each in self._at_home if each.task.heading == task.heading]
        issue = min(beside or self._at_home or self.on_top, key=lambda each: abs(each.task.line - task.line)).issue
        place: Row = {} if request.parent else {"team": request.team or issue["team"]["key"]}
        if not self._at_home:
            return place
        if issue["parent"] and not (request.parent or issue["parent"]["id"] in self._in_file):
            place["parent"] = issue["parent"]["identifier"]
        if issue["project"] and self._may_follow(issue):
            place |= self._stage_of(task, issue["project"]["id"], beside)
        return place

    def _stage_of(self, task: Task, project: str, beside: Sequence[Tied]) -> Row:
        """The milestone of the heading's name, else one that its items are in and no other heading stands for."""
        name, nearest = milestone_of(task), sorted(beside, key=lambda each: abs(each.task.line - task.line))
        held = [each.issue["projectMilestone"] for each in nearest]

        def named(milestones: Sequence[Node | None]) -> list[Node | None]:
            return [each for each in milestones if each and plain(each["name"]) == plain(name)]

        fitting = named(held) or (named(self.milestones_of(project)) if name else [])
        fitting = fitting or [each for each in held if not each or self._headings.get(each["id"], name) == name]
        if fitting:
            return {"project": project, **({"milestone": fitting[0]["id"]} if fitting[0] else {})}
        if self._makes_milestones and self.staged_project and name:
            return {"project": self.staged_project, "milestone": name}
        return {"project": project}

    @cached_property
    def _headings(self) -> dict[str, str]:
        """The heading of each milestone: its namesake, or in a staged plan the one with most of its items."""
        held = ((each.issue["projectMilestone"], each.task) for each in self._at_home)
        staged = [(milestone, task) for milestone, task in held if milestone]
        counts = Counter((milestone["id"], milestone_of(task)) for milestone, task in staged if self.staged_project)
        names = {plain(name): name for name in map(milestone_of, self._tasks.values())}
        named = {each["id"]: names[plain(each["name"])] for each, _ in staged if plain(each["name"]) in names}
        return dict(pair for pair, _ in reversed(counts.most_common())) | named

    def milestones_of(self, project: str) -> list[Node]:
        if project not in self._milestones:
            self._linear.read(read := reads.One(PROJECT_KIND, project, ("id", _MILESTONES)))
            self._milestones[project] = read.require()[_MILESTONES.key]["nodes"]
        return self._milestones[project]

    def _project_under(self, parent: Task) -> Row:
        if issue := self._issues.get(parent.ref):
            return _project_of(issue) if self._may_follow(issue) else {}
        return {key: value for key, value in self.place_of(parent).items() if key in ("project", "milestone")}

    def _may_follow(self, issue: Node) -> bool:
        """Whether the line names no other team or project than the issue's."""
        request, project = self._request, [name.casefold() for name in (issue["project"] or {}).values()]
        is_same_team = (request.team or "").upper() in ("", issue["team"]["key"])
        return is_same_team and (request.project or request.new_project or "").casefold() in ("", *project)


def _project_of(issue: Node) -> Row:
    milestone = {"milestone": issue["projectMilestone"]["id"]} if issue["projectMilestone"] else {}
    return {"project": (issue["project"] or {}).get("id"), **milestone}
