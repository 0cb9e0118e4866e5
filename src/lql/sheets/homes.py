"""Where a new item goes if the line does not say: where most of the plan is, and in its heading's milestone. No I/O."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lql.model.results import Row
from lql.model.selections import Node
from lql.sheets.contents import Request
from lql.sheets.markdown_entries import milestone_of
from lql.sheets.markdown_tasks import Task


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
        self, request: Request, tasks: Sequence[Task], tied: Sequence[Tied], *, makes_milestones: bool
    ) -> None:
        self._request, self._tied, self._makes_milestones = request, tied, makes_milestones
        self._in_file = {each.issue["id"] for each in tied}
        self._tasks = {task.ref: task for task in tasks}
        self._issues = {each.task.ref: each.issue for each in tied}
        self.on_top = [each for each in tied if each.is_on_top]

    @cached_property
    def _at_home(self) -> list[Tied]:
        """The top items that have the commonest team, project and parent."""
        homes = Counter(_home_of(each.issue) for each in self.on_top)
        at_any_depth = Counter(_home_of(each.issue)[:2] for each in self._tied)
        usual = max(homes, key=lambda home: (at_any_depth[home[:2]], homes[home]), default=None)
        return [each for each in self.on_top if _home_of(each.issue) == usual]

    def usual(self) -> str | None:
        """Where most of the plan is, in words, if some of it is elsewhere."""
        if len(self._at_home) == len(self.on_top):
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
        issue = min(beside or self._at_home, key=lambda each: abs(each.task.line - task.line)).issue
        place: Row = {}
        if not (request.team or request.parent):
            place["team"] = issue["team"]["key"]
        if issue["parent"] and not (request.parent or issue["parent"]["id"] in self._in_file):
            place["parent"] = issue["parent"]["identifier"]
        if issue["project"] and self._may_follow(issue):
            if beside:
                place |= _project_of(issue)
            elif self._makes_milestones and self.staged_project and milestone_of(task):
                place |= {"project": self.staged_project, "milestone": milestone_of(task)}
            else:
                place["project"] = issue["project"]["id"]
        return place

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
