"""A backlog as one write, which holds only what Linear does not have yet."""

from collections.abc import Iterator
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.imports import comments, foot
from lql.imports.backlog import Backlog, Row
from lql.imports.drafts import Drafter
from lql.imports.earlier import Earlier
from lql.imports.markdown_plan import MarkdownPlan
from lql.imports.references import LINKS
from lql.imports.removed import RemovedWithComments
from lql.imports.search import differences
from lql.imports.vocabulary import COLUMNS
from lql.issues import comment_steps, issue_steps, relation_steps
from lql.issues.taken_titles import FORCE, TakenTitles
from lql.linear import reads
from lql.model.command import AGAIN
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE, PROJECT
from lql.model.selections import Nested, Node
from lql.model.uuids import derived_uuid, new_uuid
from lql.model.values import CLOSED_TYPES
from lql.objects.plan.field_changes import Resolver
from lql.objects.plan.taken_names import plain
from lql.runtime.session import Session
from lql.sheets import placing
from lql.sheets.apply import NEW_PLAN
from lql.sheets.faults import Faults
from lql.sheets.lineage import Lineage, number_of
from lql.sheets.planner import conditional
from lql.writes.steps import Action, Plan, Step, also_changed, changing

_ITS_OWN = ("id", Nested("relations", ("type relatedIssue{id}",), 10), Nested("comments", ("id body createdAt",), 10))
_INVERSE = {"blocks": "blocked-by", "blocked-by": "blocks", "duplicate-of": "duplicates"}


class Planner:
    """Call `make`, and then read `drafter` and `earlier` for the receipt. With --again, every row is new."""

    def __init__(self, session: Session, path: Path, backlog: Backlog, drafter: Drafter, faults: Faults) -> None:
        self._session, self._linear, self._rows, self._faults = session, session.linear, backlog.rows, faults
        self.drafter, self._source, self._again = drafter, backlog.source, AGAIN in session.options
        self._differing: dict[Row, list[str]] = {}
        earlier, journal, force = None, session.writer.journal, FORCE in session.options
        if not self._again:
            earlier = Earlier(self._linear, journal, backlog, drafter, force=force)
        self._lineage = Lineage(session, path, backlog.tasks) if backlog.tasks and earlier else None
        self._refs = {task.line: task.ref for task in backlog.tasks}
        if earlier and self._lineage:
            earlier.settle(self._lineage)
        self.deleted = earlier.deleted if earlier else {}
        self._removed = None if force else RemovedWithComments(self._linear, journal)
        self.deleted_parts: list[str] = []
        """The parents, relations and comments that someone has deleted, in words."""
        self._doubtful = earlier.doubtful if earlier else {}
        self._unlike = {row: earlier.unlike(row, issue) for row, issue in self._doubtful.items()} if earlier else {}
        self.earlier = earlier.issues if earlier else {}
        self._plan = MarkdownPlan(session, path, backlog.tasks, self.earlier) if self._lineage else None
        self._imported = [*(earlier.imported if earlier else ()), *(self._lineage.seen if self._lineage else ())]
        self._uuids = earlier.free if earlier else {row: new_uuid() for row in backlog.rows}
        self._issues = {row: self._issue_of(row) for row in backlog.rows}
        self._last = max(self.earlier, key=lambda row: number_of(self.earlier[row]), default=None)
        """Rows are sent in order, so an interrupted import can have left only this one without its comments."""
        self.subjects: set[str] | None = None
        """Once there is a plan, the rows and labels that it has steps for."""
        self.namesakes = self._open_namesakes() if earlier and not (force or NEW_PLAN in session.options) else {}
        # Those from a file of this kind were told apart from the rows by more than their titles.
        judged = {issue["id"] for issue in (*self._imported, *self.earlier.values())}
        self._taken = {row: issue for row, issue in self.namesakes.items() if issue["id"] not in judged}

    def _open_namesakes(self) -> dict[Row, Node]:
        """For each open row that is new, an open issue with its title, team and parent, as `lql create` looks for."""
        new = [row for row in self._rows if row not in self.earlier and row.state_type not in CLOSED_TYPES]
        new = [row for row in new if row.parent is None or row.parent in self.earlier]
        taken = TakenTitles(row.title for row in new)
        self._linear.read(*taken.reads)
        found = (node for read in taken.reads for node in read.nodes if node["team"]["id"] == self.drafter.team["id"])
        own = set(self._uuids.values())  # another machine may be making them just now
        placed = {(plain(n["title"]), (n["parent"] or {}).get("id")): n for n in found if n["id"] not in own}
        places = {row: (plain(row.title), row.parent and self.earlier[row.parent]["id"]) for row in new}
        return {row: placed[place] for row, place in places.items() if place in placed}

    def differences(self, row: Row, issue: Node) -> list[str]:
        found = (*differences(row, issue), *self.drafter.lacked_by(row, issue), *self._differing.get(row, ()))
        return [*dict.fromkeys((*found, *(self._plan.only_in_linear(row) if self._plan else ())))]

    def _issue_of(self, row: Row) -> Node:
        new = {"id": self._uuids.get(row), "identifier": row.name, "archivedAt": None}
        return self.earlier.get(row, new) | {"relations": {"nodes": []}, "inverseRelations": {"nodes": []}}

    def make(self) -> Plan:
        """Each relation follows the later of its two issues, so that one request makes both and nothing is read."""
        links = [(row, word, other) for row in self._rows for word, other in row.links]
        links = [link for link in links if link[0] not in self.deleted and link[2] not in self.deleted]
        stored = self._stored(
            {end for row, _, other in links if row in self.earlier and other in self.earlier for end in (row, other)}
        )
        related = self._relating(links, stored)
        relations = [step for each in related.values() for step in each]
        created = self._creating(relations)
        if self._plan and not self.drafter.project:
            created = {row: self._plan.at_home(row, step) for row, step in created.items()}
        self._faults.raise_any()
        if self._lineage:
            self._lineage.refuse()
        self._check_project(has_new=bool(created))
        self._refuse_doubtful()
        self._compare_kept()
        planned = list(self.drafter.labels.values())
        for row in self._rows:
            planned += [
                *([created[row]] if row in created else ()),
                *related.get(row, ()),
                *self._commenting(row, stored),
            ]
        planned += self._updating(also_changed(relations))
        rereads = issue_steps.rereads([*created.values()], relations)
        self.subjects = {step.subject for step in planned}
        titles = {row.title for row in created}  # a new row that equals an earlier one is no repeat of it
        seen = [issue for row, issue in self.earlier.items() if row.title in titles]
        seen += [issue for issue in self._imported if issue["title"] in titles]
        if self._lineage and self._plan:
            self._plan.remember(relations)
            self._lineage.name_what_left()
            self._lineage.remember({self._refs[row.number]: issue["id"] for row, issue in self._issues.items()})
        return Plan([*planned, *rereads], seen, remembers=not self._again)

    def _relating(self, links: list[tuple[Row, str, Row]], stored: dict[str, Node]) -> dict[Row, list[Step]]:
        """A link is only named where it would replace the pair's relation, or close an earlier issue as a duplicate."""
        place = {row: (row not in self.earlier, at) for at, row in enumerate(self._rows)}
        held = {
            (uuid, r["relatedIssue"]["id"]): r["type"] for uuid in stored for r in stored[uuid]["relations"]["nodes"]
        }
        related: dict[Row, list[Step]] = {}
        missing: list[tuple[Row, str, Row, Step]] = []
        for row, word, other in links:
            own, theirs = self._issues[row], self._issues[other]
            later, link = max(row, other, key=place.__getitem__), relation_steps.Link(word, other.name)
            (step,) = relation_steps.link_steps(later.name, own, [(link, theirs)])
            kind, start, end = (step.want[name].value for name in ("type", "from", "to"))
            if held.get((start, end)) == kind or held.get((end, start)) == kind == "related":
                continue
            is_taken = (start, end) in held or (end, start) in held
            closes = kind == "duplicate" and row in self.earlier and own["state"]["type"] != "canceled"
            if is_taken or closes or own["archivedAt"] or theirs["archivedAt"]:
                self._differs(row if row in self.earlier else other, word, from_other_end=row not in self.earlier)
            elif later in self.earlier:  # one that was deleted may still hold the UUID that would be derived
                missing.append((row, word, other, step))
            else:  # a machine that imports at the same time makes the very same
                uuid = derived_uuid(f"import\n{start}\n{kind}\n{end}")
                related.setdefault(later, []).append(step._replace(uuid=uuid))
        removed = self._removed_among([step for *_, step in missing])
        for row, word, other, step in missing:
            if step.uuid in removed:
                self._leave_removed(row, word, other)
            else:
                related.setdefault(max(row, other, key=place.__getitem__), []).append(step)
        return related

    def _removed_among(self, links: list[Step]) -> set[str]:
        return {step.uuid for step in self._removed.given_before(links)} if self._removed else set()

    def _leave_removed(self, row: Row, word: str, other: Row) -> None:
        self._differs(row, word)
        self.deleted_parts.append(f"{self._issues[row]['identifier']} {word} {self._issues[other]['identifier']}")

    def _differs(self, row: Row, word: str, *, from_other_end: bool = False) -> None:
        word = _INVERSE.get(word, word) if from_other_end else word
        self._differing.setdefault(row, []).append(word.replace("-", "_"))

    def _compare_kept(self) -> None:
        """Name the cells that belong at a foot and are not there.

        One that names a row which this file lacks may have become a parent or a relation when another file had it.
        """
        lacked = {
            row: foot.lacked(issue["description"] or "", row.kept, self._source) for row, issue in self.earlier.items()
        }
        linking = [row for row in lacked if row not in self.deleted and any(cell.part in LINKS for cell in lacked[row])]
        found = {row: reads.One(ISSUE, self.earlier[row]["id"], ("id", *relation_steps.SELECTION)) for row in linking}
        self._linear.read(*found.values())
        in_file = {issue["id"] for issue in self.earlier.values()}

        def may_have(row: Row, part: str) -> bool:
            if part == "parent":
                return bool((parent := self.earlier[row]["parent"]) and parent["id"] not in in_file)
            if part not in LINKS or row not in found:
                return False
            issue = found[row].require()
            others = {r["relatedIssue"]["id"] for r in issue["relations"]["nodes"]}
            others |= {r["issue"]["id"] for r in issue["inverseRelations"]["nodes"]}
            return any(relation_steps.between(issue, other, LINKS[part]) for other in others - in_file)

        for row, cells in lacked.items():
            names = (c.part if c.part in COLUMNS else c.heading for c in cells if not may_have(row, c.part))
            self._differing.setdefault(row, []).extend(names)

    def _check_project(self, *, has_new: bool) -> None:
        """--team needs no check: only the issues that were imported into that team are known."""
        known = [placing.Known(issue, ("project",)) for row, issue in self.earlier.items() if row not in self.deleted]
        flags = {"--project": self._session.options.get(PROJECT)}
        placing.check(self._session, flags, known, has_new=has_new, to_copy="add --again")

    def _refuse_doubtful(self) -> None:
        doubts = Faults(self._faults.unit)
        for row, issue in self._doubtful.items():
            other = " and ".join(self.differences(row, issue) or self._unlike[row])
            like = f"It is like {issue['identifier']}" + " in the trash" * bool(issue["trashed"])
            doubts.add(row.number, row.name, like + (f", but differs in its {other}." if other else "."))
        for row, issue in self._taken.items():
            doubts.add(row.number, row.name, f"{issue['identifier']} is open, and has its title, team and parent.")
        if doubts:
            message = f"{len(doubts)} of the file's issues may be in Linear already; nothing was written."
            hint = "If they are new, add --force. If not, take them out of the file, and change them with lql update."
            raise LqlError(Fault.DUPLICATE, message, param="FILE", hint=hint, conflicts=doubts.lines())

    def _creating(self, relations: list[Step]) -> dict[Row, Step]:
        """A reference that no step makes, for whatever reason, goes to the foot."""
        drafter, created = self.drafter, {}
        linked = {frozenset((step.want["from"].value, step.want["to"].value)) for step in relations}
        if self.earlier and len(self.earlier) < len(self._rows):
            drafter.read_labels_again()
        for row in (row for row in self._rows if row not in self.earlier):
            parent = self._issues[row.parent] if row.parent and row.parent not in self.deleted else None
            unmade = [
                cell
                for cell, other in row.references
                if not (parent if cell.part == "parent" else {self._uuids[row], self._issues[other]["id"]} in linked)
            ]
            with self._faults.noting(row.number, row.name):
                changes = drafter.changes(row, self._uuids[row], parent, unmade)
                chosen = {change.rule: drafter.chosen for change in changes if change.rule}
                resolver = Resolver(self._linear, ISSUE, changes, chosen)
                step = issue_steps.creating(row.name, issue_steps.Draft(row.name, changes), resolver, drafter.team)
                created[row] = step._replace(uuid=self._uuids[row])
        return created

    def _stored(self, linked: set[Row]) -> dict[str, Node]:
        """The relations and comments of the earlier issues that may lack some."""
        wanted = [
            issue["id"]
            for row, issue in self.earlier.items()
            if (row in linked or row.comments) and row not in self.deleted
        ]
        found = [reads.One(ISSUE, uuid, _ITS_OWN) for uuid in wanted]
        self._linear.read(*found)
        return {read.require()["id"]: read.require() for read in found}

    def _commenting(self, row: Row, stored: dict[str, Node]) -> Iterator[Step]:
        issue = self._issues[row]
        if row in self.deleted:
            return
        found = comments.find(row.comments, stored[issue["id"]]["comments"]["nodes"] if issue["id"] in stored else [])
        if issue["archivedAt"]:  # it takes no comment
            self._differing.setdefault(row, []).extend(["comments"] * bool(found.edited or found.missing))
            return
        gone = []
        if self._removed and issue["id"] in stored:
            listed = foot.comments_in(issue["description"] or "", self._source)
            gone = self._removed.among(found.missing, stored[issue["id"]], listed, is_last=row is self._last)
        self.deleted_parts += [f"{len(gone)} of the comments on {issue['identifier']}"] * bool(gone)
        self._differing.setdefault(row, []).extend(["comments"] * bool(found.edited or gone))
        for at, (body, created, sums) in enumerate(each for each in found.missing if each not in gone):
            step = comment_steps.commenting(row.name, body, issue=issue["id"])
            # A comment that was deleted from an earlier issue may still hold the UUID that would be derived.
            uuid = step.uuid if row in self.earlier else comments.first_uuid(issue["id"], at)
            dated = {"created": FieldValue(created.isoformat(), str(created.date()))} if created else {}
            yield step._replace(uuid=sums + uuid[len(sums) :], want=step.want | dated)

    def _updating(self, duplicates: set[str]) -> list[Step]:
        """The steps on earlier issues. One that gets no parent only looks at the state that Linear gives a duplicate.

        They go last, when the parents and relations are there.
        """
        parents = self._missing_parents()
        rows = [row for row, issue in self.earlier.items() if row in parents or issue["id"] in duplicates]
        found = {row: reads.One(ISSUE, self.earlier[row]["id"], ISSUE.write_selection(["parent"])) for row in rows}
        self._linear.read(*found.values())

        def step(row: Row, parent: Node | None) -> Step:
            want = {"parent": FieldValue(parent["id"], parent["identifier"])} if parent else {}
            return conditional(changing(ISSUE, found[row].require(), Action.UPDATE, want, row.name))

        removed = self._removed_among([step(row, parents[row]) for row in parents if row.parent in self.earlier])
        for row in rows:
            if row.parent and self.earlier[row]["id"] in removed:
                self._leave_removed(row, "parent", row.parent)
                del parents[row]
        return [step(row, parents.get(row)) for row in rows if row in parents or self.earlier[row]["id"] in duplicates]

    def _missing_parents(self) -> dict[Row, Node]:
        """The parent of each issue that has none, and whose foot shows that its first import lacked that row."""
        above = {uuid: row.parent and self._issues[row.parent]["id"] for row, uuid in self._uuids.items()}
        above |= {issue["id"]: (issue["parent"] or {}).get("id") for issue in self.earlier.values()}
        missing = {}
        for row, issue in self.earlier.items():
            if not row.parent or row in self.deleted or row.parent in self.deleted:
                continue
            parent = self._issues[row.parent]
            is_free = not (issue["parent"] or issue["archivedAt"] or parent["archivedAt"])
            if is_free and foot.names_parent(issue["description"] or "", row, row.parent, self._source):
                line = [parent["id"]]
                while (next_up := above.get(line[-1])) and next_up not in line:
                    line.append(next_up)
                if issue["id"] not in line:  # Linear would refuse the loop
                    above[issue["id"]], missing[row] = parent["id"], parent
            if above[issue["id"]] != parent["id"]:
                self._differs(row, "parent")
        return missing
