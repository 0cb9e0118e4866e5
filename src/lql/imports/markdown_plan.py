"""What only a Markdown plan has: it says all of an item's tick, parent and blockers, and has a home."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lql.imports.backlog import Row
from lql.linear import reads
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.selections import Nested, Node
from lql.model.values import CLOSED_TYPES
from lql.runtime.session import Session
from lql.sheets import plan_issues
from lql.sheets.contents import Request
from lql.sheets.homes import Homes, Tied
from lql.sheets.markdown_tasks import Task
from lql.sheets.planner import relation_key
from lql.writes.steps import Step

_SELECTION = (plan_issues.SELECTION, Nested("inverseRelations", ("type issue{id}",), 5))


class MarkdownPlan:
    """Making one reads the `earlier` issues again, as `apply` and `sync` do."""

    def __init__(self, session: Session, path: Path, tasks: Sequence[Task], earlier: Mapping[Row, Node]) -> None:
        self._session, self._path, self._tasks = session, path, {task.line: task for task in tasks}
        tied = {issue["id"]: self._tasks[row.number] for row, issue in earlier.items() if not issue["trashed"]}
        read = reads.listing(ISSUE, _SELECTION, {"id": {"in": sorted(tied)}}, reads.ARCHIVED_TOO)
        session.linear.read(*[read] * bool(tied))
        self._issues = {tied[issue["id"]].ref: issue for issue in (read.nodes if tied else ())}
        self._refs = {issue["id"]: ref for ref, issue in self._issues.items()}
        known = [Tied(task, self._issues[task.ref], not task.parent) for task in tasks if task.ref in self._issues]
        self._homes = Homes(session.linear, Request(path, None), tasks, known, makes_milestones=False)
        homes = (issue[key] for issue in self._issues.values() for key in ("project", "projectMilestone"))
        self._home_names = {each["id"]: each["name"] for each in homes if each}

    def only_in_linear(self, row: Row) -> list[str]:
        """The fields in which the row's issue has more than its item, among the plan's own issues."""
        task = self._tasks[row.number]
        if not (issue := self._issues.get(task.ref)):
            return []
        blockers = (each["issue"]["id"] for each in issue["inverseRelations"]["nodes"] if each["type"] == "blocks")
        found = {
            "state": task.has_box and not task.done and issue["state"]["type"] in CLOSED_TYPES,
            "parent": not task.parent and (issue["parent"] or {}).get("id") in self._refs,
            "blocked_by": any(self._refs[uuid] not in task.blocked_by for uuid in blockers if uuid in self._refs),
        }
        return [name for name, differs in found.items() if differs]

    def at_home(self, row: Row, create: Step) -> Step:
        """The step with the project and milestone of the items beside it."""
        place = self._homes.place_of(self._tasks[row.number])
        uuids = {name: place[name] for name in ("project", "milestone") if place.get(name)}
        if not self._home_names.keys() >= {*uuids.values()}:
            self._home_names |= {each["id"]: each["name"] for each in self._homes.milestones_of(uuids["project"])}
        home = {name: FieldValue(uuid, self._home_names[uuid]) for name, uuid in uuids.items()}
        return create._replace(want=create.want | home)

    def remember(self, relations: Iterable[Step]) -> None:
        """So that `sync` can remove one that leaves the file."""
        if (made := {relation_key(step): step.uuid for step in relations}) and not self._session.writer.dry_run:
            self._session.writer.journal.remember_plan_items(self._path, made)
