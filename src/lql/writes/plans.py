"""A plan file as one write. The journal remembers each item's UUID, so a second run makes only what is missing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.linear.documents import Argument
from lql.model import values
from lql.model.fields import Node, merged
from lql.model.issue import ISSUE
from lql.model.words import counted, nearest
from lql.writes import compare, issues, relations, steps
from lql.writes.issues import Draft, TeamFinder
from lql.writes.journal import Journal
from lql.writes.steps import Action, Plan, Step
from lql.writes.wishes import Resolver


class Item(NamedTuple):
    """`name` is its ref, else its title."""

    number: int
    name: str
    draft: Draft

    @property
    def parent(self) -> str | None:
        return next((wish.values[0] for wish in self.draft.wishes if wish.field.name == "parent"), None)

    @property
    def own(self) -> Draft:
        """The draft without its parent, which may be another item."""
        return self.draft._replace(wishes=[wish for wish in self.draft.wishes if wish.field.name != "parent"])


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
            near = f" Did you mean {' or '.join(error.candidates[:3])}?" * bool(error.candidates and error.given)
            self.add(item.number, item.name, error.message + near)

    def raise_any(self) -> None:
        if lines := [line for _, line in sorted(self._lines, key=lambda fault: fault[0])]:
            message = f"The plan has {counted(len(lines), 'fault')}; nothing was written."
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", faults="\n".join(lines))


class Planner:
    def __init__(self, linear: Linear, journal: Journal, path: Path, items: Sequence[Item], faults: Faults) -> None:
        self._linear, self._journal, self._path, self._faults = linear, journal, path, faults
        self._items: dict[str, Item] = {}
        self.differences: list[str] = []
        """How the issues of an earlier run differ from the file."""
        for item in items:
            if self._items.setdefault(item.name, item) is not item:
                faults.add(item.number, item.name, "Another item has this ref or title; give each a ref of its own.")

    def make(self, *, remember: bool) -> Plan:
        items, self.differences = self._items.values(), []
        uuids = self._journal.plan_items(self._path)
        resolver = Resolver(self._linear, [wish for item in items for wish in item.own.wishes])
        teams = TeamFinder(any(item.parent is None and not issues.names_team(item.draft.wishes) for item in items))
        outside = names.lookup(self._linear, "issue", self._outside_issues())
        earlier = self._earlier([uuids[name] for name in self._items if name in uuids])
        self._linear.read(*resolver.reads, *teams.reads, *outside.reads, *earlier)
        existing = {node["id"]: node for read in earlier for node in read.nodes}
        trashed = {uuid for uuid, node in existing.items() if node["trashed"]}

        nodes: dict[str, Node] = {}
        planned: list[Step] = []

        def issue_named(ref: str) -> Node | None:
            """None stands for something whose own fault has been noted."""
            return nodes.get(ref) if ref in self._items or not _is_issue(ref) else outside.one(values.issue(ref))

        for item in self._parents_first():
            with self._faults.noting(item):
                parent = issue_named(item.parent) if item.parent else None
                step = self._creating(item, resolver, teams, parent)
                if step is None:
                    continue
                uuid = uuids.get(item.name)
                step = step._replace(uuid=uuid) if uuid and uuid not in trashed else step
                node = existing.get(step.uuid)
                if node:
                    self._compare(step, node)
                team = resolver.first(item.own.wishes, "team") or (parent and parent["team"])
                nodes[item.name] = node or relations.new_issue(step) | {"team": team or _team_of(step)}
                planned.append(steps.unchanged(ISSUE, node, item.name) if node else step)
        links: dict[str, Step] = {}
        for item in items:
            for link in item.draft.links:
                with self._faults.noting(item):
                    if (other := issue_named(link.other)) and item.name in nodes:
                        for step in relations.link_steps(item.name, nodes[item.name], [(link, other)]):
                            key = _relation_key(step)
                            links.setdefault(key, step._replace(uuid=uuids.get(key, step.uuid)))
        self._faults.raise_any()
        if remember:
            made = {step.subject: step.uuid for step in planned if step.action is Action.CREATE}
            self._journal.remember_plan_items(self._path, made | {key: step.uuid for key, step in links.items()})
        return Plan([*planned, *links.values()], list(existing.values()))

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

    def _creating(self, item: Item, resolver: Resolver, teams: TeamFinder, parent: Node | None) -> Step | None:
        """Each name is tried by itself first, so that one misspelling does not hide the next."""
        draft = item.own
        team = resolver.first(draft.wishes, "team") or (parent and parent["team"])
        if team is None and item.parent:
            return None
        project = [wish for wish in draft.wishes if wish.field.name == "project"]
        for wish in draft.wishes if team else ():
            for word in wish.values:
                with self._faults.noting(item):
                    resolver.wanted(
                        [*project * (wish.field.name == "milestone"), wish._replace(values=[word])], {}, team
                    )
        with self._faults.noting(item):
            return issues.creating(item.name, draft, resolver, teams, parent)
        # Its children can still be checked against its team.
        return (
            issues.creating(item.name, Draft(draft.title, []), resolver, teams, {**_UNKNOWN, "team": team})
            if team
            else None
        )

    def _compare(self, step: Step, node: Node) -> None:
        if fields := compare.unmet(step, ISSUE.snapshot(node, step.want)):
            self.differences.append(f"{node['identifier']} differs from item {step.subject!r} in {', '.join(fields)}")


_UNKNOWN = {"id": "", "identifier": ""}


def _is_issue(ref: str) -> bool:
    return not ref.isdigit() and values.accepts(values.issue)(ref)


def _team_of(step: Step) -> Node:
    return {"id": step.want["team"].value, "key": step.want["team"].shown}


def _relation_key(step: Step) -> str:
    """Two items may state one relation, each from its own end."""
    kind, ends = step.want["type"].value, [step.want[end].value for end in ("from", "to")]
    return " ".join([kind, *(sorted(ends) if kind == "related" else ends)])
