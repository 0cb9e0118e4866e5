"""A plan file as one write: the issues that it creates, those that it updates, and the relations between them.

The journal remembers the UUID of each new item, so that a second run makes only what is missing.
"""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import issue_steps, relation_steps
from lql.issues.issue_steps import Draft, TeamFinder
from lql.issues.relation_steps import Link
from lql.linear import names
from lql.linear.client import Linear
from lql.model import values
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.name_rules import ISSUE_NAMES, Scope
from lql.model.references import Reference
from lql.model.selections import Node
from lql.model.words import nearest
from lql.objects.plan.field_changes import FieldChange, Resolver
from lql.sheets import copies
from lql.sheets.copies import Original
from lql.sheets.faults import Faults, is_of_the_plan
from lql.sheets.memory import EarlierRuns
from lql.sheets.updates import RowUpdate, Updates
from lql.writes import steps
from lql.writes.journal import Journal
from lql.writes.steps import Action, Plan, Step

MOST_WRITES = 5_000
_MOST_SUGGESTIONS = 5
"""Finding the refs nearest to a wrong one reads them all, so only the first few faults get them."""
_PARENT = ISSUE.fields["parent"]


class Item(NamedTuple):
    """An issue to create. `name` is its ref, else its id under --as-new, else its title."""

    number: int
    name: str
    draft: Draft
    original: Original | None = None


class Contents(NamedTuple):
    """What a plan file asks for.

    issue_by_ref  the issue of each row that has both an id and a ref.
    destination   under --as-new, the team that the line gives. Copies in one team are not those in another.
    skip_missing  a name that the destination lacks is left out, and not refused.
    """

    path: Path
    items: Sequence[Item]
    updates: Sequence[RowUpdate]
    issue_by_ref: Mapping[str, str]
    destination: str | None = None
    skip_missing: bool = False


class _Entry(NamedTuple):
    """An item or a row, as far as it names other issues."""

    number: int
    name: str
    parent: str | None
    links: Sequence[Link]


class Planner:
    """Plans a file once. Call `make`, and then read `earlier`, `updates` and `left_out` for the receipt."""

    def __init__(self, linear: Linear, journal: Journal, contents: Contents, faults: Faults) -> None:
        self._linear, self._contents, self._faults = linear, contents, faults
        self.earlier = EarlierRuns(journal, contents.path, contents.destination)
        self.updates = Updates(contents.updates, faults)
        self.left_out: dict[str, None] = {}
        """What the copies lack, because it means nothing where they are made."""
        self._items: dict[str, Item] = {}
        self._nodes: dict[str, Node] = {}
        """Each item's issue, made or to be made. One with faults has only what its children are checked against."""
        self._bad_names: dict[tuple[str, str, str | None], LqlError | None] = {}
        for item in contents.items:
            if self._items.setdefault(item.name, item) is not item:
                faults.add(item.number, item.name, "Another item has this ref or title; give each a ref of its own.")

    def make(self, *, remember: bool) -> Plan:
        """Check the whole file, and return its steps. With `remember`, a later run will know the new issues."""
        self._adapt_copies()
        self.updates.compare(self._linear)
        refuse_too_many(len(self._items) + len(self.updates.differences), self._contents.path.name)
        entries = self._entries()
        self._look_up_names(entries)

        planned = [step for item in self._parents_first(entries) if (step := self._creating(item))]
        created = [step for step in planned if step.action is Action.CREATE]
        links = self._relating(entries)
        updated = self._updating(entries, list(links.values()))
        self._faults.raise_any()
        self.updates.refuse_conflicts(updated, list(links.values()), self.earlier)
        self.earlier.refuse_another_plan()
        if remember:
            new_links = {key: step for key, step in links.items() if step.action is Action.CREATE}
            self.earlier.remember(created, new_links)
        # Updates go last: a parent must exist first, and a Duplicate state is refused without its relation.
        related = sorted(links.values(), key=lambda step: step.action is Action.CREATE)
        nodes = [*self.earlier.issues.values(), *(self.updates.issues[step.subject] for step in updated)]
        return Plan([*planned, *related, *updated, *issue_steps.rereads(created, related)], nodes)

    def _adapt_copies(self) -> None:
        originals = [item.original for item in self._items.values() if item.original]
        self._copies_stay_here = copies.are_of_this_workspace(self._linear, originals)
        for item in (item for item in self._items.values() if item.original):
            draft = item.draft
            if not self._copies_stay_here:
                draft, dropped = copies.without_links_outside(draft, self._items)
                self.left_out |= dict.fromkeys(dropped)
            self._items[item.name] = item._replace(draft=copies.with_possible_state(draft))

    def _entries(self) -> dict[str, _Entry]:
        asked = [(item.number, name, item.draft.changes, item.draft.links) for name, item in self._items.items()]
        asked += [(row.number, row.issue, found.changes, found.links) for row, found in self.updates.differing()]
        return {name: _Entry(number, name, _parent_in(changes), links) for number, name, changes, links in asked}

    def _look_up_names(self, entries: Mapping[str, _Entry]) -> None:
        """Read everything that the plan names, in one request if it fits."""
        asked = [item.draft.changes for item in self._items.values()]
        asked += [found.changes for _, found in self.updates.differing()]
        self._resolver = Resolver(self._linear, ISSUE, [c for changes in asked for c in _without_parent(changes)])
        self._teams = TeamFinder(
            any(
                not (entries[name].parent or issue_steps.names_team(i.draft.changes)) for name, i in self._items.items()
            )
        )
        self._outside = names.prepare(self._linear, ISSUE_NAMES, self._outside_issues(entries.values()))
        titles = {name: item.draft.title for name, item in self._items.items()}
        self._linear.read(*self._resolver.reads, *self._teams.reads, *self._outside.reads, *self.earlier.reads(titles))

    def _outside_issues(self, entries: Iterable[_Entry]) -> list[str]:
        """Return the existing issues that the entries name, and note each name that is neither an item nor an issue."""
        found, suggestions = [], _MOST_SUGGESTIONS
        for entry in entries:
            for ref in filter(None, (entry.parent, *(link.other for link in entry.links))):
                if issue := self._existing_issue(ref):
                    found.append(issue)
                elif ref not in self._items:
                    near = nearest(ref, self._items, 3) if (suggestions := suggestions - 1) >= 0 else []
                    advice = f" Nearest refs: {', '.join(near)}." if near else ""
                    self._faults.add(entry.number, entry.name, f"{ref[:60]!r} is neither a ref nor an issue.{advice}")
        return found

    def _existing_issue(self, ref: str) -> str | None:
        if ref in self._items:
            return None
        is_issue = not ref.isdigit() and values.accepts(values.issue)(ref)
        return self._contents.issue_by_ref.get(ref) or (values.issue(ref) if is_issue else None)

    def _issue_named(self, ref: str | None) -> Node | None:
        """Return the issue of an item or an identifier. None also for a ref whose own fault has been noted."""
        issue = ref and self._existing_issue(ref)
        return self._outside.one(issue) if issue else self._nodes.get(ref or "")

    def _parents_first(self, entries: Mapping[str, _Entry]) -> list[Item]:
        """Return the items with each parent before its children, and otherwise in the file's order."""
        parent_of = {
            name: self._existing_issue(entry.parent) or entry.parent for name, entry in entries.items() if entry.parent
        }
        try:
            TopologicalSorter({name: [parent] for name, parent in parent_of.items()}).prepare()
        except CycleError as cycle:
            entry = entries[cycle.args[1][0]]
            self._faults.add(entry.number, entry.name, f"Parents form a loop: {' > '.join(cycle.args[1][:20])}.")
            return list(self._items.values())
        ordered: dict[str, Item] = {}
        for name in self._items:
            ancestry = [name]
            while parent_of.get(ancestry[-1]) in self._items and ancestry[-1] not in ordered:
                ancestry.append(parent_of[ancestry[-1]])
            ordered |= {each: self._items[each] for each in reversed(ancestry)}
        return list(ordered.values())

    def _creating(self, item: Item) -> Step | None:
        """Return the step that creates the item, or finds it made. None once its faults are noted."""
        named_parent, draft = _parent_in(item.draft.changes), item.draft
        draft, parent, team, step = draft._replace(changes=_without_parent(draft.changes)), None, None, None
        with self._faults.noting(item.number, item.name):
            parent = self._issue_named(named_parent)
            if parent or named_parent is None or issue_steps.names_team(draft.changes):
                team = issue_steps.team_of(draft, self._resolver, self._teams, parent)
        if team and item.original and not (self._copies_stay_here and item.original.was_in(team)):
            draft = self._without_cycle(draft)
        changes = self._usable(item.number, item.name, draft.changes, team, may_skip=self._contents.skip_missing)
        if team is None:
            return None
        self._nodes[item.name] = {"team": team} | relation_steps.new_issue(steps.creating(ISSUE, item.name, {}))
        with self._faults.noting(item.number, item.name):
            step = issue_steps.creating(item.name, draft._replace(changes=changes), self._resolver, team, parent)
            step, made = self.earlier.unless_made(step)
            self._nodes[item.name] = made or self._nodes[item.name] | relation_steps.new_issue(step)
        return step

    def _without_cycle(self, draft: Draft) -> Draft:
        """Each team numbers its own cycles, so cycle 12 of another team is other weeks."""
        kept = [change for change in draft.changes if change.field.name != "cycle"]
        self.left_out |= dict.fromkeys(["cycles"] * (len(kept) < len(draft.changes)))
        return draft._replace(changes=kept)

    def _usable(
        self, number: int, name: str, changes: Sequence[FieldChange], team: Node | None, *, may_skip: bool = False
    ) -> list[FieldChange]:
        """Return the changes without the names that mean nothing in the team, each of which is noted.

        Each name is tried by itself, so that one misspelling does not hide the next.
        """
        usable: list[FieldChange] = []
        missing: set[str] = set()
        for change in changes:
            if isinstance(change.field, Reference) and change.field.within in missing:
                continue  # a milestone goes with its project
            good = []
            for word in change.values:
                error = self._error_of(change._replace(values=[word]), team)
                if error is None:
                    good.append(word)
                elif may_skip:
                    self.left_out[f"{change.field.name} {word}"] = None
                else:
                    self._faults.add_error(number, name, error)
            if good:
                usable.append(change._replace(values=good))
            else:
                missing.add(change.field.name)
        return usable

    def _error_of(self, change: FieldChange, team: Node | None) -> LqlError | None:
        """Try one value. With no team, any team's name will do. A milestone is tried later, with its project."""
        field, word = change.field, change.values[0]
        if word is None or field.name in ("team", "milestone") or (change.rule is None and not team):
            return None
        key = (field.name, word, team["id"] if team else None)
        if key not in self._bad_names:
            scope, self._bad_names[key] = Scope([team] if team else []), None
            try:
                self._resolver.objects(change, scope, every=not team)
                field.check(word, scope)
            except LqlError as error:
                if not is_of_the_plan(error):
                    raise
                self._bad_names[key] = error
        return self._bad_names[key]

    def _relating(self, entries: Mapping[str, _Entry]) -> dict[str, Step]:
        """Return each relation to make or remove once, though two entries may state it, each from its own end."""
        links: dict[str, Step] = {}
        key_of_pair: dict[frozenset[str], str] = {}
        for entry in entries.values():
            issue = self._nodes.get(entry.name) or self.updates.issues.get(entry.name)
            for link in entry.links:
                with self._faults.noting(entry.number, entry.name):
                    if (other := self._issue_named(link.other)) and issue:
                        for step in relation_steps.link_steps(entry.name, issue, [(link, other)]):
                            key, pair = _relation_key(step), frozenset((issue["id"], other["id"]))
                            if step.action is Action.CREATE and key_of_pair.setdefault(pair, key) != key:
                                raise relation_steps.two_for_one_pair(entry.name, link.other)
                            if key not in links or links[key].is_cascade:
                                links[key] = self.earlier.with_known_uuid(key, step)
        return links

    def _updating(self, entries: Mapping[str, _Entry], related: Sequence[Step]) -> list[Step]:
        """Return a step for each row that changes its issue or that issue's relations."""
        planned, relating, closed = [], {step.subject for step in related}, steps.also_changed(related)
        for row, found in self.updates.differing():
            issue = self.updates.issues[row.issue]
            with self._faults.noting(row.number, row.issue):
                team = self._resolver.object_for(found.changes, "team") or issue["team"]
                changes = self._usable(row.number, row.issue, _without_parent(found.changes), team)
                want = self._resolver.wanted(changes, issue)
                if any(change.field is _PARENT for change in found.changes):
                    parent = self._issue_named(entries[row.issue].parent) or {}
                    want[_PARENT.name] = FieldValue(parent.get("id"), parent.get("identifier"))
                step = self.updates.step(row, want, rereads=issue["id"] in closed)
                planned += [step] if step.want or row.issue in relating else []
        return _in_order_of_ancestry(planned)


def _in_order_of_ancestry(updates: Sequence[Step]) -> list[Step]:
    """Put each issue after the one that becomes its parent. That may still be its child, until its own step."""
    by_uuid = {step.uuid: step for step in updates}
    ordered: dict[str, Step] = {}
    for step in updates:
        ancestry: dict[str, Step] = {}
        above: Step | None = step
        while above and above.uuid not in ordered and above.uuid not in ancestry:
            ancestry[above.uuid] = above
            above = by_uuid.get(above.want[_PARENT.name].value) if _PARENT.name in above.want else None
        ordered |= reversed(ancestry.items())
    return list(ordered.values())


def refuse_too_many(writes: int, name: str) -> None:
    if writes > MOST_WRITES:
        message = f"{name} would create or change over {MOST_WRITES:,} issues, which is the most for one plan."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Split it into several files.")


def _parent_in(changes: Sequence[FieldChange]) -> str | None:
    return next((change.values[0] for change in changes if change.field is _PARENT), None)


def _without_parent(changes: Sequence[FieldChange]) -> list[FieldChange]:
    """A parent is looked up apart, since it may be another item."""
    return [change for change in changes if change.field is not _PARENT]


def _relation_key(step: Step) -> str:
    if step.action is not Action.CREATE:
        return f"without {step.uuid}"
    kind, ends = step.want["type"].value, [step.want[end].value for end in ("from", "to")]
    return " ".join([kind, *(sorted(ends) if kind == "related" else ends)])
