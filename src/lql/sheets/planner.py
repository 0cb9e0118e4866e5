"""A file as one write: the requests of its items, planned as `create` and `update` would, with shared look-ups."""

from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from lql.errors import Fault, LqlError
from lql.issues import attachment_steps, issue_steps, relation_steps
from lql.issues.issue_steps import Draft, TeamFinder
from lql.issues.side_effects import SideEffects
from lql.issues.taken_titles import FORCE, TakenTitles
from lql.issues.update import IssueUpdate
from lql.linear import names, reads
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.name_rules import ISSUE_NAMES, Scope
from lql.model.results import Json, Row
from lql.model.selections import Node, merged
from lql.model.values import CLOSED_TYPES
from lql.model.words import comma_separated, counted
from lql.objects.plan.field_changes import FieldChange, Mode, Resolver
from lql.objects.plan.objects import link_steps
from lql.runtime.session import Session
from lql.sheets import conflicts, copies, displaced, keys, markdown_entries, placing, sending_order
from lql.sheets.apply import NEW_PLAN
from lql.sheets.contents import Contents, NewIssue, Request, refuse_too_many
from lql.sheets.edits import Edit, Edits
from lql.sheets.faults import Faults, is_of_the_plan
from lql.sheets.memory import MadeIssues
from lql.sheets.new_project import NewProject
from lql.sheets.refs import Refs
from lql.sheets.requests import request_of
from lql.writes import steps
from lql.writes.steps import Action, Plan, State, Step, also_changed
from lql.writes.writer import Outcome

_PARENT = ISSUE.fields["parent"]


class Planner:
    """Plans a file once. Call `make`, and then read `made`, `edits` and `left_out` for the receipt."""

    def __init__(self, session: Session, request: Request, contents: Contents, faults: Faults) -> None:
        self._session, self._linear, self._request, self._contents = session, session.linear, request, contents
        self._faults, self._conflicts, self._undone = faults, Faults(faults.unit), Faults(faults.unit)
        self.made = MadeIssues(session, request.path, request.destination, request.places)
        self.edits = Edits(faults, contents.line_ends, again=request.again)
        self.project = NewProject(session, request) if request.new_project else None
        self.left_out: dict[str, None] = {}
        """What the copies lack, because it means nothing where they are made."""
        self._effects = SideEffects(session, changes_state=True, disturbs=True)
        self._makes_second = request.again and not contents.rows
        """In a file that also updates, --again is about those rows, and must not double the new ones."""
        self._may_recur = (
            self._makes_second or request.as_new or FORCE in session.options or NEW_PLAN in session.options
        )
        self._new: dict[str, NewIssue] = {}
        self._links: dict[str, list[Step]] = {}
        self._issues: dict[str, Node] = {}
        """The issue of each row that has steps."""
        self._new_teams: dict[str, Node] = {}
        """Where the file moves existing issues to, by their UUIDs."""
        self._closed: set[str] = set()
        """The UUIDs of the file's issues that will be closed once it is written."""
        self._standing: list[tuple[str, int]] = []
        """The UUID of each relation that needs no step, since Linear has it, with the item that asks for it."""
        self._misfits, self._kind_of_misfit = Faults(faults.unit), Fault.TEXT_MISMATCH
        """The items whose text edit or expectation does not fit their issue, however new the file is."""
        self._bad_names: dict[tuple[str, str, str | None], LqlError | None] = {}
        for new in contents.new:
            if self._new.setdefault(new.name, new) is not new:
                faults.add(new.number, new.name, "Another item has this ref or title; give each a ref of its own.")
        self._numbers = {name: new.number for name, new in self._new.items()}
        self._numbers |= {row.issue: row.item.number for row in contents.rows}

    def make(self) -> Plan:
        """Check the whole file, and return its steps. A later run will know the new issues."""
        self._adapt_copies()
        found = self.edits.find(self._linear, self._contents.rows)
        refuse_too_many(len(self._new) + len(found), self._request.path.name)
        updates = [(edit, update) for edit in found if (update := self._update_of(edit))]
        self._prepare(updates)
        changes = [update.change(self._resolver) for _, update in updates]
        issues = [self._read_of(edit, change) for (edit, _), change in zip(updates, changes, strict=True)]
        self._linear.read(*self._reads, *issues, *(read for change in changes for read in change.update.reads))

        self._note_moves(updates)
        planned = [step for new in self._parents_first(updates) if (step := self._creating(new))]
        later = [step for new in self._new.values() for step in self._relating(new)]
        later += [step for links in self._links.values() for step in links]
        for (edit, update), change, issue in zip(updates, changes, issues, strict=True):
            later += self._updating(edit, update, change, issue.require())
        later += displaced.relations_due_back(self._contents.rows, self._issues, later)
        created, links = [step for step in planned if step.action is Action.CREATE], self._each_relation_once(later)
        self._keep_standing_relations(later)
        self._faults.raise_any()
        self._refuse_conflicts(is_idle=not (created or later))
        self._check_places(has_new=bool(created))
        self.made.refuse_another_plan([*created, *later])
        self.made.find_dropped_relations(self._related_pairs(updates))
        if not self._may_recur:
            self.made.refuse_corrected_title(self._contents.ids)
        if not (self._session.writer.dry_run or self._makes_second):
            self.made.remember(created, {key: step for key, step in links.items() if step.action is Action.CREATE})

        homes = self.project.steps(created) if self.project else []
        related = sorted(links.values(), key=lambda step: step.action is Action.CREATE)
        updated = [step for step in later if step.kind is ISSUE]
        comments = [step for step in later if step.kind not in (ISSUE, RELATION)]
        in_order = [
            *homes,
            *sending_order.in_order(planned, related, updated),
            *comments,
            *issue_steps.rereads(created, related),
        ]
        remembers = not (self._makes_second or any(row.adds for row in self._contents.rows))
        nodes = [*self.made.issues.values(), *self._issues.values()]
        taken = None if self._may_recur else self._taken(created, related, updated)
        return self._effects.inspect(Plan(in_order, nodes, taken=taken, remembers=remembers))

    def unblocked(self, outcome: Outcome) -> dict[str, Row]:
        updates = [step for step in outcome.steps if step.before and step.want]
        return self._effects.unblocked(outcome._replace(steps=updates))

    def _check_places(self, *, has_new: bool) -> None:
        known = [placing.Known(issue, self._new[name].unsaid) for name, issue in self.made.of_items().items()]
        team = self._request.team
        to_copy = "add --again" + f", or for one in another team --as-new --team {team}" * bool(team)
        placing.check(self._session, self._request.placing_flags, known, has_new=has_new, to_copy=to_copy)

    def _taken(self, created: Sequence[Step], related: Sequence[Step], updated: Sequence[Step]) -> LqlError | None:
        # Two checkboxes are two tasks, and each stage of a plan may end with "Run the tests".
        recurring = {step.uuid for step in created if self._faults.unit == markdown_entries.UNIT}
        own = [steps.unchanged(ISSUE, issue, "") for issue in self.made.issues.values() if recurring]
        return self._titles.error(
            created, [*updated, *own], self._closed | also_changed(related) | recurring | {step.uuid for step in own}
        )

    def _adapt_copies(self) -> None:
        originals = [new.original for new in self._new.values() if new.original]
        self._copies_stay_here = copies.are_of_this_workspace(self._linear, originals)
        for new in (new for new in self._new.values() if new.original):
            draft = new.draft
            if not self._copies_stay_here:
                draft, dropped = copies.without_links_outside(draft, self._new)
                self.left_out |= dict.fromkeys(dropped)
            self._new[new.name] = new._replace(draft=copies.with_possible_state(draft))

    def _update_of(self, edit: Edit) -> IssueUpdate | None:
        with self._faults.noting(edit.item.number, edit.item.name):
            options = request_of(self._session, edit.item, keys.UPDATING, self._faults)
            return IssueUpdate(self._session, options) if options.given else None
        return None

    def _prepare(self, updates: Sequence[tuple[Edit, IssueUpdate]]) -> None:
        """Gather everything that the file names, to be read in one request if it fits."""
        drafts = [new.draft for new in self._new.values()]
        requests: list[Draft | IssueUpdate] = [*drafts, *(update for _, update in updates)]
        changes = [change for request in requests for change in request.changes]
        named = [word for change in changes if change.rule is ISSUE_NAMES for word in change.words]
        named += [link.other for request in requests for link in request.links]
        self._refs = Refs(self._linear, self._new, self._contents.issue_by_ref, named)
        self._resolver = Resolver(self._linear, ISSUE, changes, {ISSUE_NAMES: self._refs})
        self._teams = TeamFinder(any(not (_parent_in(d.changes) or issue_steps.names_team(d.changes)) for d in drafts))
        titles = {} if self._makes_second else {name: new.draft.title for name, new in self._new.items()}
        written = {change.field.name for draft in drafts for change in draft.changes}
        made = self.made.reads(titles, written, self._request.uuids)
        self._titles = TakenTitles(() if self._may_recur else (draft.title for draft in drafts))
        self._reads = [*dict.fromkeys((*self._resolver.reads, *self._refs.reads)), *self._teams.reads, *made]
        self._reads += [*self._titles.reads, *(self.project.reads if self.project else ())]

    def _read_of(self, edit: Edit, change: issue_steps.Change) -> reads.One:
        return reads.One(
            ISSUE, edit.issue["id"], merged([*change.selection, *[conflicts.HISTORY] * edit.needs_history])
        )

    def _note_moves(self, updates: Sequence[tuple[Edit, IssueUpdate]]) -> None:
        for edit, update in updates:
            with self._faults.noting(edit.item.number, edit.row.issue):
                if team := self._resolver.object_for(update.changes, "team"):
                    self._new_teams[edit.issue["id"]] = team

    def _note_if_closed(self, uuid: str, state: Node | None) -> None:
        if state and state["type"] in CLOSED_TYPES:
            self._closed.add(uuid)

    def _parents_first(self, updates: Sequence[tuple[Edit, IssueUpdate]]) -> list[NewIssue]:
        """Return the new issues with each parent before its children, and otherwise in the file's order."""
        asked = {name: (new.number, new.draft.changes) for name, new in self._new.items()}
        asked |= {edit.row.issue: (edit.item.number, update.changes) for edit, update in updates}
        parent_of = {
            name: self._refs.existing(parent) or parent
            for name, (_, changes) in asked.items()
            if (parent := _parent_in(changes))
        }
        try:
            TopologicalSorter({name: [parent] for name, parent in parent_of.items()}).prepare()
        except CycleError as cycle:
            loop = cycle.args[1]
            self._faults.add(asked[loop[0]][0], loop[0], f"Parents form a loop: {' > '.join(loop[:20])}.")
            return list(self._new.values())
        ordered: dict[str, NewIssue] = {}
        for name in self._new:
            ancestry = [name]
            while parent_of.get(ancestry[-1]) in self._new and ancestry[-1] not in ordered:
                ancestry.append(parent_of[ancestry[-1]])
            ordered |= {each: self._new[each] for each in reversed(ancestry)}
        return list(ordered.values())

    def _creating(self, new: NewIssue) -> Step | None:
        """Return the step that creates the issue, or finds it made. None once its faults are noted."""
        draft, parent, team, step = new.draft, None, None, None
        with self._faults.noting(new.number, new.name):
            parent = self._resolver.object_for(draft.changes, _PARENT.name)
        if parent and parent["id"] in self._new_teams:
            parent = parent | {"team": self._new_teams[parent["id"]]}
        with self._faults.noting(new.number, new.name):
            if (parent and parent["team"]) or not _parent_in(draft.changes) or issue_steps.names_team(draft.changes):
                team = issue_steps.team_of(draft, self._resolver, self._teams, parent)
        if team and new.original and not (self._copies_stay_here and new.original.was_in(team)):
            draft = self._without_cycle(draft)
        changes = self._usable(new.number, new.name, draft.changes, team, may_skip=self._request.skip_missing)
        if team is None:
            return None
        self._refs.new[new.name]["team"] = team
        with self._faults.noting(new.number, new.name):
            step = issue_steps.creating(new.name, draft._replace(changes=changes), self._resolver, team)
            if self.project and new.in_new_project:
                step = self.project.holding(step, new.milestone)
            step, made = self.made.unless_made(step)
            self._links[new.name] = [*self._missing_links(step, changes, made), *self._attaching(step, draft, made)]
            self._note_if_closed(step.uuid, self._resolver.object_for(changes, "state", Scope([team])))
            self._refs.new[new.name] = made or {"team": team} | relation_steps.new_issue(step)
        return step

    def _missing_links(self, step: Step, changes: Sequence[FieldChange], made: Node | None) -> list[Step]:
        """The links of a new issue, such as customers' requests. One that was made before only gains those it lacks."""
        links = link_steps(self._linear, self._resolver, changes, step, made or {})
        return [link for link in links if link.action is Action.CREATE]

    def _attaching(self, step: Step, draft: Draft, made: Node | None) -> list[Step]:
        issue = relation_steps.new_issue(step)
        if made and draft.urls:
            issue = names.fetch(self._linear, ISSUE, made["id"], ("id identifier url", *attachment_steps.SELECTION))
        planned = attachment_steps.attaching(step.subject, issue, draft.urls)
        return [each for each in planned if each.action is Action.CREATE]

    def _without_cycle(self, draft: Draft) -> Draft:
        """Each team numbers its own cycles, so cycle 12 of another team is other weeks."""
        kept = [change for change in draft.changes if change.field.name != "cycle" or not change.words]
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
            if change.field.within in missing:
                continue  # a milestone goes with its project
            good = []
            for word in self._each_name(change, team):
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

    def _each_name(self, change: FieldChange, team: Node | None) -> Iterator[Json]:
        """A comma is part of a member's name, unless nothing is called so."""
        for word in change.values:
            is_list = change.field.is_many and word and self._error_of(change._replace(values=[word]), team)
            yield from (comma_separated(word) if is_list else None) or [word]

    def _error_of(self, change: FieldChange, team: Node | None) -> LqlError | None:
        """Try one value. With no team, any team's name will do. A milestone is tried later, with its project."""
        field, word = change.field, change.values[0]
        if word is None or field.name in ("team", "milestone", _PARENT.name) or (change.rule is None and not team):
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

    def _relating(self, new: NewIssue) -> list[Step]:
        linked = []
        for link in new.draft.links:
            with self._faults.noting(new.number, new.name):
                linked.append((link, self._refs.one(link.other)))
        with self._faults.noting(new.number, new.name):
            self._note_standing(new.number, self._refs.one(new.name), linked)
            return relation_steps.link_steps(new.name, self._refs.one(new.name), linked)
        return []

    def _note_standing(self, number: int, issue: Node, linked: Iterable[tuple[relation_steps.Link, Node]]) -> None:
        found = (relation_steps.between(issue, other["id"], link.type) for link, other in linked if not link.remove)
        self._standing += [(relation["id"], number) for relations in found for relation in relations]

    def _keep_standing_relations(self, planned: Iterable[Step]) -> None:
        """Each item is planned by itself, so one might remove or replace what another has found to be so already."""
        askers: dict[str, set[int]] = {}
        for uuid, number in (*self._standing, *self.edits.standing):
            askers.setdefault(uuid, set()).add(number)
        for step in (step for step in planned if step.uuid in askers):
            number = self._numbers[step.subject]
            if others := askers[step.uuid] - {number}:
                problem = f"It takes away {step.label}, which {self._faults.unit} {min(others)} asks for."
                self._faults.add(number, step.subject, f"{problem} Give that relation in both, or in neither.")

    def _updating(self, edit: Edit, update: IssueUpdate, change: issue_steps.Change, issue: Node) -> list[Step]:
        """Return the steps of a row, or none if its issue is as it says."""
        item, name, planned = edit.row.item, edit.row.issue, []
        with self._faults.noting(item.number, name):
            team = self._resolver.object_for(update.changes, "team") or issue["team"]
            self._usable(item.number, name, [each for each in update.changes if each.mode is not Mode.REMOVE], team)
            self._note_standing(item.number, issue, [(link, self._refs.one(link.other)) for link in update.links])
            try:
                planned = [step._replace(subject=name) for step in change.steps(issue, self._refs)]
                self._note_if_closed(issue["id"], change.update.named(issue, "state") or issue["state"])
            except LqlError as error:
                if error.fault.type != "conflict":
                    raise
                self._misfits.add_error(item.number, name, error)
                self._kind_of_misfit = error.fault
        if all(step.state is State.DONE for step in planned):
            return []
        conflicts.refuse_namesake(item, issue)
        applied, again = edit.row.applied, self._request.again
        if reason := conflicts.undone_work(item, applied, issue | edit.issue, planned, again=again):
            self._conflicts.add(item.number, name, reason)
        for reason in () if again else conflicts.redone_after_undo(item, applied, issue | edit.issue, planned):
            self._undone.add(item.number, name, reason)
        self._issues[name] = edit.issue | issue
        return [conditional(step) if edit.is_listed and step.kind is ISSUE else step for step in planned]

    def _related_pairs(self, updates: Sequence[tuple[Edit, IssueUpdate]]) -> set[frozenset[str]]:
        """The UUIDs of each two issues whose relation the file gives or takes away, from either end."""
        ends = [(self._refs.one(name), new.draft.links) for name, new in self._new.items()]
        ends += [(edit.issue, update.links) for edit, update in updates]
        return {frozenset((end["id"], self._refs.one(link.other)["id"])) for end, links in ends for link in links}

    def _each_relation_once(self, planned: Iterable[Step]) -> dict[str, Step]:
        """Two items may state one relation, each from its own end."""
        links: dict[str, Step] = {}
        key_of_pair: dict[frozenset[str], str] = {}
        for step in (step for step in planned if step.kind is RELATION):
            key, ends = relation_key(step), [step.want[end] for end in ("from", "to") if end in step.want]
            if ends and key_of_pair.setdefault(frozenset(end.value for end in ends), key) != key:
                error = relation_steps.two_for_one_pair(*(end.shown for end in ends))
                self._faults.add_error(self._numbers[step.subject], step.subject, error)
            elif key not in links or links[key].is_cascade:
                links[key] = self.made.with_known_uuid(key, step)
                if not self._request.again and self.made.was_removed(key, step):
                    problem = f"This file has made {step.label} before, and it was removed since."
                    self._conflicts.add(self._numbers[step.subject], step.subject, problem)
        return links

    def _refuse_conflicts(self, *, is_idle: bool) -> None:
        if self._conflicts:
            message = (
                f"{counted(len(self._conflicts), self._faults.unit)} met a later change in Linear; nothing was written."
            )
            hint = (
                "Take those values out of the file, or export their issues again and redo the edits. "
                "To overwrite the later change, use lql update."
            )
            raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint, conflicts=self._conflicts.lines())
        if self._undone:
            message = (
                f"The file still has {counted(len(self._undone), 'edit')} that lql undo took back; nothing was written."
            )
            hint = "To write those again with the rest, add --again. To leave them undone, put those cells back."
            raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint, conflicts=self._undone.lines())
        if self._misfits:
            unit = self._faults.unit
            message = f"{counted(len(self._misfits), unit)} did not fit what Linear holds; nothing was written."
            hint = f"Read each of those issues with lql view, and correct its {unit}."
            raise LqlError(self._kind_of_misfit, message, param="FILE", hint=hint, conflicts=self._misfits.lines())
        if is_idle and self.edits.taken_back:
            cell = next(iter(self.edits.taken_back))
            message = f"The file's edits were written before, and {cell} was changed since. Nothing was written."
            raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint="To write them over that, add --again.")


def conditional(step: Step) -> Step:
    """So that a write which has to wait overwrites nothing either."""
    return step._replace(provided={name: step.before[name] for name in step.want} | step.provided)


def _parent_in(changes: Sequence[FieldChange]) -> str | None:
    return next((change.values[0] for change in changes if change.field is _PARENT), None)


def relation_key(step: Step) -> str:
    if step.action is not Action.CREATE:
        return f"without {step.uuid}"
    kind, ends = step.want["type"].value, [step.want[end].value for end in ("from", "to")]
    return " ".join([kind, *(sorted(ends) if kind == "related" else ends)])
