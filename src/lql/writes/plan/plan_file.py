"""A plan file as one write. The journal remembers each item's UUID, so a second run makes only what is missing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.fields import Node, merged
from lql.model.issue import ISSUE
from lql.model.name_rules import (
    ISSUE_NAMES,
    Scope,
)
from lql.model.words import counted, nearest
from lql.writes import steps
from lql.writes.compare.fields import unmet
from lql.writes.journal import Journal
from lql.writes.plan import issues, relations
from lql.writes.plan.field_changes import Resolver
from lql.writes.plan.issues import Draft, TeamFinder
from lql.writes.steps import Action, Plan, Step


class Item(NamedTuple):
    """`name` is its ref, else its title."""

    number: int
    name: str
    draft: Draft

    @property
    def parent(self) -> str | None:
        return next((change.values[0] for change in self.draft.changes if change.field.name == "parent"), None)

    @property
    def own(self) -> Draft:
        """The draft without its parent, which may be another item."""
        return self.draft._replace(changes=[change for change in self.draft.changes if change.field.name != "parent"])


class Faults:
    """Everything that is wrong with a plan, by item."""

    def __init__(self) -> None:
        self._lines: dict[tuple[int, str], None] = {}

    def add(self, number: int, name: str | None, problem: str) -> None:
        self._lines[number, f"item {number}{f' ({name[:40]})' if name else ''}: {problem}"] = None

    @contextmanager
    def noting(self, item: Item) -> Iterator[None]:
        try:
            yield
        except LqlError as error:
            if error.fault.type not in ("validation", "not_found"):
                raise
            near = f" Did you mean {' or '.join(error.candidates[:3])}?" if error.candidates and error.given else ""
            self.add(item.number, item.name, error.message + near)

    def raise_any(self) -> None:
        if lines := [line for _, line in sorted(self._lines, key=lambda fault: fault[0])]:
            message = f"The plan has {counted(len(lines), 'fault')}; nothing was written."
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", faults="\n".join(lines))


class Planner:
    def __init__(self, linear: Linear, journal: Journal, path: Path, items: Sequence[Item], faults: Faults) -> None:
        self._linear, self._journal, self._path, self._faults = linear, journal, path, faults
        self._items: dict[str, Item] = {}
        self._nodes: dict[str, Node] = {}
        """Each item's issue, made or to be made. One with faults has only what its children are checked against."""
        self.differences: dict[str, list[str]] = {}
        """The fields in which the issue of an earlier run differs from its item."""
        self.never_stored: list[str] = []
        """The items that differ by no later change in Linear: they were edited, or Linear ignored part of them."""
        for item in items:
            if self._items.setdefault(item.name, item) is not item:
                faults.add(item.number, item.name, "Another item has this ref or title; give each a ref of its own.")

    def make(self, *, remember: bool) -> Plan:
        items = self._items.values()
        uuids = self._journal.plan_items(self._path)
        self._resolver = Resolver(self._linear, ISSUE, [change for item in items for change in item.own.changes])
        self._teams = TeamFinder(
            any(item.parent is None and not issues.names_team(item.draft.changes) for item in items)
        )
        self._outside = names.prepare(self._linear, ISSUE_NAMES, self._outside_issues())
        earlier = self._earlier([uuids[name] for name in self._items if name in uuids])
        self._linear.read(*self._resolver.reads, *self._teams.reads, *self._outside.reads, *earlier)
        existing = {node["id"]: node for read in earlier for node in read.nodes}

        planned = []
        for item in self._parents_first():
            if step := self._creating(item):
                planned.append(self._unless_made(item, step, uuids.get(item.name), existing))
        links = {key: step._replace(uuid=uuids.get(key, step.uuid)) for key, step in self._relating().items()}
        self._faults.raise_any()
        self._refuse_another_plan()
        created = [step for step in planned if step.action is Action.CREATE]
        if remember:
            made = {step.subject: step.uuid for step in created} | {key: step.uuid for key, step in links.items()}
            self._journal.remember_plan_items(self._path, made)
        related = list(links.values())
        return Plan([*planned, *related, *issues.rereads(created, related)], list(existing.values()))

    def _issue_named(self, ref: str | None) -> Node | None:
        """None also for a ref whose own fault has been noted."""
        if ref is None or ref in self._items or not _is_issue(ref):
            return self._nodes.get(ref or "")
        return self._outside.one(values.issue(ref))

    def _creating(self, item: Item) -> Step | None:
        """The step that would create the item; None once its faults are noted."""
        draft, parent, team, step = item.own, None, None, None
        with self._faults.noting(item):
            parent = self._issue_named(item.parent)
            if parent or item.parent is None or issues.names_team(draft.changes):
                team = issues.team_of(draft, self._resolver, self._teams, parent)
        self._check_names(item, team)
        if team:
            self._nodes[item.name] = {"team": team} | relations.new_issue(steps.creating(ISSUE, item.name, {}))
            with self._faults.noting(item):
                step = issues.creating(item.name, draft, self._resolver, team, parent)
        return step

    def _check_names(self, item: Item, team: Node | None) -> None:
        """Each by itself, so that one misspelling does not hide the next. With no team, any team's name will do."""
        for change in item.own.changes:
            if change.field.name not in ("team", "milestone"):
                for word in change.values:
                    with self._faults.noting(item):
                        self._resolver.objects(
                            change._replace(values=[word]), Scope([team] if team else []), every=not team
                        )

    def _unless_made(self, item: Item, step: Step, uuid: str | None, existing: dict[str, Node]) -> Step:
        """An item keeps the UUID of its first run, unless that issue is in the trash."""
        node = existing.get(uuid or "")
        if node and not node["trashed"]:
            self._nodes[item.name] = node
            differing = self.differences[item.name] = unmet(step, ISSUE.snapshot(node, step.want))
            if differing and self._was_made_without(step, node["id"], differing):
                self.never_stored.append(item.name)
            return steps.unchanged(ISSUE, node, item.name)
        step = step._replace(uuid=uuid) if uuid and not node else step
        self._nodes[item.name] |= relations.new_issue(step)
        return step

    def _was_made_without(self, step: Step, uuid: str, fields: Sequence[str]) -> bool:
        """Whether Linear's answer to the issue's create already lacked what `step` wants in one of those fields."""
        made = next((s for _, s in self._journal.writes_after(step, uuid) if s.action is Action.CREATE), None)
        if made is None:  # pruned from the journal
            return False
        answer, wanted = made.after or {}, step._replace(want={name: step.want[name] for name in fields})
        return not answer.keys() >= set(fields) or bool(unmet(wanted, answer))

    def _refuse_another_plan(self) -> None:
        """Refs such as 1 and 2 recur, so a new plan in an old file would take the old one's issues for its own."""
        known = self.differences
        retitled = [name for name in self.never_stored if "title" in known[name]]
        if len(retitled) == len(known) > 1 or any("team" in known[name] for name in retitled):
            issue = self._nodes[retitled[0]]
            message = (
                f"{self._path.name} held another plan before: {retitled[0][:40]!r} is {issue['identifier']}, "
                f"{issue['title'][:60]!r}. Nothing was written."
            )
            hint = "Give a new plan a new file name. To retitle an issue: lql update ID --title TEXT"
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)

    def _relating(self) -> dict[str, Step]:
        links: dict[str, Step] = {}
        for item in self._items.values():
            for link in item.draft.links:
                with self._faults.noting(item):
                    if (other := self._issue_named(link.other)) and item.name in self._nodes:
                        for step in relations.link_steps(item.name, self._nodes[item.name], [(link, other)]):
                            links.setdefault(_relation_key(step), step)
        return links

    def _outside_issues(self) -> list[str]:
        found = []
        for item in self._items.values():
            for ref in filter(None, (item.parent, *(link.other for link in item.draft.links))):
                if ref in self._items:
                    continue
                if _is_issue(ref):
                    found.append(values.issue(ref))
                else:
                    near = ", ".join(nearest(ref, self._items, 3))
                    self._faults.add(
                        item.number, item.name, f"{ref!r} is neither a ref nor an issue. Nearest refs: {near}."
                    )
        return found

    def _earlier(self, uuids: list[str]) -> list[reads.Many]:
        """A list may trail a write, but then Linear refuses the same UUID, and the write path finds the issue."""
        selection = merged([*ISSUE.write_selection(["description"]), *relations.SELECTION])
        archived_too = {"includeArchived": Argument("Boolean", True)}
        return [reads.listing(ISSUE, selection, {"id": {"in": uuids}}, archived_too)] if uuids else []

    def _parents_first(self) -> list[Item]:
        parents = {name: [item.parent] if item.parent in self._items else [] for name, item in self._items.items()}
        try:
            TopologicalSorter(parents).prepare()
        except CycleError as cycle:
            item = self._items[cycle.args[1][0]]
            self._faults.add(item.number, item.name, f"Parents form a loop: {' > '.join(cycle.args[1])}.")
            return list(self._items.values())
        ordered: dict[str, Item] = {}
        for name in self._items:  # otherwise in the file's order, so that identifiers follow it
            line = [name]
            while parents[line[-1]] and line[-1] not in ordered:
                line += parents[line[-1]]
            ordered |= {each: self._items[each] for each in reversed(line)}
        return list(ordered.values())


def _is_issue(ref: str) -> bool:
    return not ref.isdigit() and values.accepts(values.issue)(ref)


def _relation_key(step: Step) -> str:
    """Two items may state one relation, each from its own end."""
    kind, ends = step.want["type"].value, [step.want[end].value for end in ("from", "to")]
    return " ".join([kind, *(sorted(ends) if kind == "related" else ends)])
