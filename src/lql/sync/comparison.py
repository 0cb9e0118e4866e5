"""The whole file against Linear, and the plan that sends what the file changed."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import compress

from lql.errors import Fault, LqlError
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.results import Result
from lql.model.selections import Node
from lql.model.words import counted
from lql.runtime.session import Session
from lql.sheets import contents, markdown_entries, placing
from lql.sheets.contents import Request
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults
from lql.sheets.homes import Homes, Tied
from lql.sheets.markdown_entries import UNIT
from lql.sheets.markdown_tasks import Task
from lql.sheets.memory import AppliedCells
from lql.sheets.planner import Planner, conditional
from lql.sheets.removed import Removed
from lql.sheets.stamps import is_of_a_plan
from lql.sheets.task_names import Cited
from lql.sync import misplaced
from lql.sync.copies import Ownership
from lql.sync.links import Links
from lql.sync.markers import Marker
from lql.sync.merge import Identifiers, Merge, conflicts_of
from lql.writes.steps import Action, Plan, State, Step, creating


class Comparison:
    """Making one reads Linear. `sent` are the steps that this run has sent already, as `earlier` planned them."""

    def __init__(
        self,
        session: Session,
        request: Request,
        tasks: Sequence[Task],
        ownership: Ownership,
        sent: Sequence[Step] = (),
        earlier: "Comparison | None" = None,
    ) -> None:
        self._session, self._request, self._ownership, self._tasks = session, request, ownership, tasks
        sent = earlier.meant(sent) if earlier else sent
        self._removed = Removed(session.linear, session.writer.journal)
        landed = [step for step in sent if step.kind is ISSUE and step.wrote]
        made = self._made = {step.subject: step.uuid for step in landed if step.action is Action.CREATE}
        written = {step.uuid: _stored(step) for step in landed if step.want}
        self.links = Links(session, request, tasks, ownership, made)
        self._unknown: list[Node] = earlier._unknown if earlier else self.links.unknown  # sought only before creating
        issues = self.links.issues
        tasks = _with_blockers_by_identifier(tasks, issues)
        self._names, given = Identifiers(tasks, issues), self.links.given()
        self._by_name = {self._names.of_task(ref): issue for ref, issue in issues.items()}
        self._new = [task for task in tasks if task.ref in self.links.uuids]

        def merged(task: Task, taken: Sequence[tuple[str, str]] = ()) -> Merge:
            issue, past = issues[task.ref], self.links.past_of(task)
            return Merge(task, issue, self._names, past, given, written.get(issue["id"], ()), taken)

        merges = {task: merged(task) for task in tasks if task.ref in issues}
        self.taken: dict[str, list[tuple[str, str]]] = earlier.taken if earlier else self._taken_away(merges.values())
        self.merges = [
            merged(task, self.taken[task.ref]) if task.ref in self.taken else each for task, each in merges.items()
        ]
        tied = [Tied(each.task, each.issue, not (each.task.parent or "parent" in each.edits)) for each in self.merges]
        self._homes = Homes(session.linear, request, tasks, tied, makes_milestones=True)

    def _taken_away(self, merges: Iterable[Merge]) -> dict[str, list[tuple[str, str]]]:
        """The edits that would undo a colleague's. An issue that equals its marker may have changed back."""
        asked = [(step, merge, edit) for merge in merges for step, edit in self._steps_of(merge)]
        had = self._removed.had([(step, merge.since) for step, merge, _ in asked])
        taken: dict[str, list[tuple[str, str]]] = {}
        for _, merge, edit in compress(asked, had):
            taken.setdefault(merge.task.ref, []).append(edit)
        return taken

    def _steps_of(self, merge: Merge) -> Iterator[tuple[Step, tuple[str, str]]]:
        """Each edit as a step, but for a link to an item that has no issue yet."""

        def value(name: str) -> FieldValue:
            issue = self._by_name.get(name) or merge.related.get(name)
            return FieldValue(issue["id"], issue["identifier"]) if issue else FieldValue(name, name)

        own = value(merge.identifier)
        for key, edit in merge.edits.items():
            for new in edit if isinstance(edit, list) else [edit or ""]:
                if key in ("title", "description", "state") or (key == "parent" and new not in self.links.uuids):
                    said = new == "completed" if key == "state" else new or None
                    want = {key: value(new) if key == "parent" and new else FieldValue(said, said)}
                    yield creating(ISSUE, "", want)._replace(uuid=own.value), (key, new)
                elif new not in self.links.uuids:
                    ends = (own, value(new)) if key.endswith("blocks") else (value(new), own)
                    step = creating(RELATION, "", {"from": ends[0], "to": ends[1], "type": FieldValue("blocks", "")})
                    yield step._replace(action=Action.DELETE) if key.startswith("remove") else step, (key, new)

    def markers(self, batches: Mapping[str, range]) -> dict[Merge, Marker]:
        """One that says anything new or was stale is dated. Any other stays as it is, and costs no request."""
        markers = {each: each.marker(batches.get(each.issue["identifier"], range(1, 1))) for each in self.merges}
        older = (each for each in markers if each.task.ref not in self._made)
        changed = [each for each in older if markers[each].sums != each.task.sums or each.task.ref in self.taken]
        for merge, time in zip(changed, self._removed.latest([each.issue["id"] for each in changed]), strict=True):
            markers[merge] = markers[merge]._replace(since=max(time, merge.since or 0))
        return markers

    def plan(self) -> Plan:
        self._ownership.refuse_a_copy(self.merges)
        misplaced.refuse_retitling(self._tasks, self.merges)
        self.links.lineage.refuse()
        markdown_entries.refuse_ambiguous([*self._new, *(merge.task for merge in self.merges)])
        self._check_places()
        self._refuse_conflicts()
        session, edited = self._session, [merge for merge in self.merges if merge.edits]
        markdown_entries.warn_of_unmatched([*self._new, *(merge.task for merge in edited)], session.console.warn)
        if not (self._new or edited):
            return Plan([], remembers=True)
        request, faults = self._request._replace(uuids=self.links.uuids, again=False), Faults(UNIT)
        if project := self._homes.staged_project:
            request = request._replace(project=None, new_project=project)
        request = request._replace(stages=[*dict.fromkeys(map(markdown_entries.milestone_of, self._tasks))])
        found = contents.read(session, request, self._entries(edited), faults, AppliedCells(session, request.path, ""))
        planner = Planner(session, request, found, faults)
        if planner.project:
            planner.project.holds = {merge.issue["project"]["id"] for merge in self.merges if merge.issue["project"]}
        plan = planner.make()
        titles = {task.title.casefold() for task in self._new}
        namesakes = [merge.issue for merge in self.merges if merge.issue["title"].casefold() in titles]
        return plan._replace(
            steps=[conditional(step) if step.kind is ISSUE and step.before else step for step in plan.steps],
            nodes=[*self.links.seen, *namesakes, *plan.nodes],
            taken=self._unless_own(plan.taken) if plan.taken and not self._request.again else None,
        )

    def meant(self, sent: Sequence[Step]) -> list[Step]:
        """A stopped run's write is confirmed too, and the file may no longer say what that one sent."""
        edits = {merge.issue["id"]: merge.edits for merge in self.merges}
        return [
            step._replace(want={name: new for name, new in step.want.items() if name in edits[step.uuid]})
            if step.action is Action.UPDATE and step.uuid in edits
            else step
            for step in sent
        ]

    def unsent(self) -> LqlError | None:
        """What a write has left to do: it may have been an earlier run's, or a colleague's may have followed it."""
        unsent = (merge.task for merge in self.merges if merge.edits or merge.conflicts)
        if lines := [task.line for task in (*self._new, *unsent)]:
            message = f"Linear still differs from the file in {counted(len(lines), 'item')}, as on line {min(lines)}."
            return LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint="Run the same line again.")
        return None

    def _refuse_conflicts(self) -> None:
        conflicts = Faults(UNIT)
        for merge, conflict in conflicts_of(self.merges):
            conflicts.add(merge.task.line, merge.issue["identifier"], conflict)
        if conflicts:
            message = f"The file and Linear disagree in {counted(len(conflicts), 'place')}; nothing was written."
            hint = "Make the two say the same, in the file or with lql update, and sync again."
            raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint, conflicts=conflicts.lines())

    def _unless_own(self, taken: LqlError) -> LqlError | None:
        """A title may recur within the file, and in another plan."""
        allowed = (*(merge.issue for merge in self.merges), *self.links.of_other_plans)
        others = set(taken.details.get("existing", ())) - {issue["identifier"] for issue in allowed}
        issue = min(others, default="its id")
        taken.hint = f"If an item is that issue, end its line with an HTML comment of just {issue}. {taken.hint}"
        return taken if others else None

    def _check_places(self) -> None:
        on_top = {merge.task.ref for merge in self._homes.on_top}
        known = [
            placing.Known(
                merge.issue,
                ("team", "parent", "project") if merge.task.ref in on_top else ("project",),
                is_tied=not is_of_a_plan(merge.issue["id"]),
            )
            for merge in self.merges
        ]
        to_copy = "copy the file, and sync that with --again"
        placing.check(self._session, self._request.placing_flags, known, has_new=bool(self._new), to_copy=to_copy)

    def _entries(self, edited: Sequence[Merge]) -> Iterator[Entry]:
        name = self._names.of_task
        for task in self._new:
            linked = task._replace(parent=task.parent and name(task.parent), blocked_by=(*map(name, task.blocked_by),))
            item = markdown_entries.to_create(linked, self._request) | self._homes.place_of(task)
            yield Entry(task.line, [*item.items()])
        for merge in edited:
            item = {"id": merge.issue["identifier"], **merge.edits}
            if "parent" in item and not item["parent"]:
                item["parent"] = self._request.parent or self._homes.place_of(merge.task).get("parent")
            yield Entry(merge.task.line, [*item.items()])

    def reported(self, result: Result, sent: Sequence[Step]) -> Result:
        """Add a row for each thing that was found and not sent. Its `sync` says which."""
        found = []
        for merge in self.merges:
            task, issue = merge.task, merge.issue["identifier"]
            if not (task.issue or task.ref in self._made):
                found.append((task.ref, issue, "tied", "the item had no marker, and is this earlier issue"))
            if merge.done != task.done:
                found.append((task.ref, issue, "ticked" if merge.done else "unticked", "in the file"))
            if merge.kept:
                found.append((task.ref, issue, "changed_in_linear", "; ".join(merge.kept)))
        absent = "open, and not in this copy; it may be live work of another branch or plan"
        found += [(each["title"], each["identifier"], "left_the_file", absent) for each in self.links.left]
        left = {each["id"] for each in self.links.left}
        unknown = (each for each in self._unknown if each["id"] not in left)
        unsure = "another clone has added it, or it left"
        found += [(each["title"], each["identifier"], "not_in_the_file", unsure) for each in unknown]
        advice = "delete its marker to make it anew"
        found += [(task.ref, task.issue, "deleted_in_linear", advice) for task in self.links.gone.values()]
        rows = [{"ref": ref, "id": issue, "sync": what, "detail": detail} for ref, issue, what, detail in found]
        columns = dict.fromkeys(result.brief[0] if result.brief else ())
        brief = [
            columns | {"ref": ref, "id": issue, "changes": f"{what}: {detail}"} for ref, issue, what, detail in found
        ]
        touched = {step.uuid for step in sent} | {step.want["to"].value for step in sent if "to" in step.want}
        touched |= {merge.issue["id"] for merge in self.merges if merge.kept or merge.done != merge.task.done}
        unchanged = sum(merge.issue["id"] not in touched and not merge.edits for merge in self.merges)
        if not (result.data or rows):  # some formats print only rows
            self._session.console.note(f"the file and Linear agree on {counted(unchanged, 'item')}")
        above = {**result.above, **({"unchanged": unchanged} if unchanged else {})}
        if any(step.action is Action.CREATE for step in sent) and (usual := self._homes.usual()):
            above["most_of_the_plan_is_in"] = usual
        return result._replace(data=[*result.data, *rows], brief=[*(result.brief or ()), *brief], above=above)


def _stored(step: Step) -> Container[str]:
    """The fields that Linear took. A description that it rewrote is among them, since it would do so again."""
    if step.state is State.DONE:
        return step.want
    was, now = (getattr(side.get("description"), "value", "") for side in (step.before, step.after or {}))
    return step.want.keys() & ["description"] * bool(now and now != was)


def _with_blockers_by_identifier(tasks: Sequence[Task], issues: Mapping[str, Node]) -> list[Task]:
    """An item that "blocks" the issue of another is among that one's blockers, so that one item decides."""
    refs = {issue["identifier"]: ref for ref, issue in issues.items()}
    refs |= {task.issue: task.ref for task in tasks if task.issue}
    cited = {task.ref: task.cited for task in tasks}
    for task in tasks:
        for name in (name for name in task.blocks if refs.get(name, task.ref) != task.ref):
            cited[refs[name]] += (Cited(f"{task.title} blocks {name}", (task.ref,), is_own=False),)
    return [
        task._replace(cited=cited[task.ref], blocks=tuple(name for name in task.blocks if name not in refs))
        for task in tasks
    ]
