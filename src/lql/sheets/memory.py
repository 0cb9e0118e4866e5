"""What earlier runs of a plan file have done. The journal keeps it under the file's path.

An exported row is known by its checksum under any path. A pipe is no file: it repeats only as a command line does.
"""

import json
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import relation_steps
from lql.issues.checksum_moments import APPLIED
from lql.issues.checksums import COLUMNS, RELATION_COLUMNS, Checksum, sum_of
from lql.linear import reads
from lql.model import values
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.selections import Node, merged
from lql.runtime.session import Session
from lql.sheets.items import Item
from lql.sheets.keys import TEXT_EDITS
from lql.sheets.namesakes import corrections, is_renumbered
from lql.sheets.stamps import as_of_a_plan
from lql.writes import repeats, steps
from lql.writes.compare.fields import unmet
from lql.writes.history import RECENT_SECONDS, undo_in_force
from lql.writes.steps import Action, State, Step

_WRITABLE = [name for name, field in ISSUE.fields.items() if field.option and not field.feature]
_AGREED = "agreed "
_FROM_THE_LINE = ("project", "milestone")


class Agreed(NamedTuple):
    """What a Markdown item said when its issue last had the same. A first sync takes it for the item's marker.

    `parent` is a UUID and what the line called it. `team` is the key that the issue was made in.
    """

    title: str = ""
    description: str = ""
    parent: Sequence[str] = ()
    done: bool = False
    team: str = ""


class MadeIssues:
    """The UUID that each item and relation was given.

    Send `reads` before asking about an item. `destination` keeps the copies in one team apart from those in another.
    """

    def __init__(self, session: Session, path: Path, destination: str | None, places: Mapping[str, str] = {}) -> None:
        self._journal, self._path, self._places = session.writer.journal, path, places
        self._prefix = f"{destination.upper()}: " if destination else ""
        self._known = self._journal.plan_items(path)
        self.is_forgotten = _is_piped(session, path) and self._is_past_repeating(session)
        if self.is_forgotten:
            self._known = {}
        self._uuids: dict[str, str] = {}
        self._reads: list[reads.Many] = []
        self.differences: dict[str, list[str]] = {}
        """For each item that is made already, the fields in which its issue differs from it."""
        self.never_stored: dict[str, list[str]] = {}
        """Of those fields, the ones that no later change explains: they were edited, or Linear ignored them."""
        self.dropped: dict[str, dict[str, list[str]]] = {}
        """For each item, the issues to which it made a relation that it no longer has, by column."""
        self.now: dict[str, Row] = {}
        """For each item whose issue has been closed or the like since it was made, the present values."""
        self.renumbered: dict[str, str] = {}
        """For each item whose title has only another number or other marks than it was made with, its issue."""
        self._titles: Mapping[str, str] = {}
        self._found: dict[str, Step] = {}
        self._retitled: list[str] = []
        self._corrected: dict[str, str] = {}

    def _is_past_repeating(self, session: Session) -> bool:
        """Whether the plan was finished by another agent, or too long ago for this run to be a repeat."""
        uuid = next((uuid for key, uuid in self._known.items() if key.startswith(self._prefix + _title_key(""))), None)
        runs = [op for op in self._journal.find(about=uuid) if op.intent.argv[:1] == ["apply"]] if uuid else []
        if not (runs and runs[0].is_complete):
            return False
        age = session.linear.clock.time() - runs[0].at
        return runs[0].intent.agent != session.settings.agent or age > RECENT_SECONDS

    def reads(
        self,
        titles: Mapping[str, str],
        written: Iterable[str],
        uuids_given: Mapping[str, str] | None = None,
    ) -> list[reads.Many]:
        """Return the reads of the issues made for these items, which are given as their titles by their names.

        An item is also known by its title, so that it is not made again when it gains, loses or changes its ref.
        """
        self._titles, self._uuids = titles, dict(uuids_given or self._matched(titles))
        self._corrected = {} if uuids_given else self._with_earlier_spelling(titles, self._uuids)
        # A list may trail a write. Linear then refuses the same UUID, and the write path finds the issue.
        selection = merged([*ISSUE.write_selection([*_WRITABLE, *written]), *relation_steps.SELECTION])
        uuids = [*self._uuids.values(), *self._corrected.values()]
        self._reads = [reads.listing(ISSUE, selection, {"id": {"in": uuids}}, reads.ARCHIVED_TOO)] if uuids else []
        return self._reads

    def _matched(self, titles: Mapping[str, str]) -> dict[str, str]:
        """Each item's earlier UUID. Title counts first and ref last, since items get renumbered."""
        known = {
            key.removeprefix(self._prefix): uuid for key, uuid in self._known.items() if key.startswith(self._prefix)
        }
        titled = {uuid for key, uuid in known.items() if key.startswith(_title_key(""))}
        by_ref = [(name, known.get(name)) for name in titles]
        by_title = [(name, known.get(key)) for name, title in titles.items() for key in (title, _title_key(title))]
        agreed = [
            (name, uuid) for name, uuid in by_ref if uuid not in titled or uuid == known.get(_title_key(titles[name]))
        ]
        uuids: dict[str, str] = {}
        taken = set()
        for name, uuid in (*agreed, *by_title, *by_ref):
            if uuid and name not in uuids and uuid not in taken:
                uuids[name] = uuid
                taken.add(uuid)
        return uuids

    def of_plan(self) -> list[str]:
        """The UUIDs of the issues that the file has made as a Markdown plan."""
        start = self._prefix + _place_key("")
        return sorted({uuid for key, uuid in self._known.items() if key.startswith(start)})

    def title_given(self, issue: Node) -> str:
        """The title that its item had, though the issue may have another by now."""
        return self.agreed.get(issue["id"], Agreed()).title or str(issue["title"])

    def has_title(self, uuid: str, title: str) -> bool:
        """Whether that issue is the last that was made for an item with the title."""
        return self._known.get(self._prefix + _title_key(title)) == uuid

    def _with_earlier_spelling(self, titles: Mapping[str, str], matched: Mapping[str, str]) -> dict[str, str]:
        """For each new item, the UUID of an item that has left the file and had nearly its title."""
        start, kept = self._prefix + _title_key(""), set(matched.values())
        titled = ((key, uuid) for key, uuid in self._known.items() if key.startswith(start))
        left = {key.removeprefix(start): uuid for key, uuid in titled if uuid not in kept}
        return corrections({name: title for name, title in titles.items() if name not in matched}, left)

    def refuse_corrected_title(self, still_in_file: Container[str]) -> None:
        """An item with no ref is known only by its title, so a correction to that would file it a second time."""
        for name, uuid in self._corrected.items():
            issue = self.issues.get(uuid)
            is_open = issue and not issue["archivedAt"] and not _is_closed(issue)
            if issue and is_open and (made := issue["identifier"]) not in still_in_file:
                message = (
                    f"{name[:60]!r} looks like a correction of {made}, {issue['title'][:60]!r}, which "
                    f"{self._path.name} made and no longer has. Nothing was written."
                )
                hint = f"To retitle that issue, give the item the id {made}. To file another, add --force."
                raise LqlError(Fault.DUPLICATE, message, param="FILE", hint=hint, existing=made)

    def uuid_by_place(self, name: str) -> str | None:
        return self._known.get(self._prefix + _place_key(self._places[name])) if name in self._places else None

    @cached_property
    def issues(self) -> dict[str, Node]:
        """The issues of earlier runs, by UUID."""
        return {node["id"]: node for read in self._reads for node in read.nodes}

    @cached_property
    def agreed(self) -> dict[str, Agreed]:
        """For each issue that the file has made as a Markdown plan, by UUID."""
        records = ((key, text) for key, text in self._known.items() if key.startswith(_AGREED))
        return {key.removeprefix(_AGREED): Agreed(**json.loads(text)) for key, text in records}

    def blockers_given(self, issue: Node) -> dict[str, str]:
        """The identifiers of the blockers that the file has given the issue, by UUID. Some may be gone."""
        present = {each["id"]: each["issue"]["identifier"] for each in issue["inverseRelations"]["nodes"]}
        given = {}
        for blocker, relation in self._blocking.get(issue["id"], ()):
            if relation in present:
                given[blocker] = present[relation]
            elif sent := self._journal.writes_after(steps.creating(ISSUE, "", {}), relation):
                given[blocker] = sent[-1][1].want["from"].shown if "from" in sent[-1][1].want else blocker
        return given

    def relations_given(self) -> dict[tuple[str, str], str]:
        """The UUID of each blocking relation that the file has made, by those of the blocker and the blocked."""
        keys = ((key.split(), relation) for key, relation in self._known.items())
        return {(ends[1], ends[2]): relation for ends, relation in keys if len(ends) == 3 and ends[0] == "blocks"}

    @cached_property
    def _blocking(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for (blocker, blocked), relation in self.relations_given().items():
            found.setdefault(blocked, []).append((blocker, relation))
        return found

    def unless_made(self, create: Step) -> tuple[Step, Node | None]:
        """Return the step for an item, and its issue if an earlier run made it and it is not in the trash."""
        name, uuid = create.subject, self._uuids.get(create.subject)
        issue = self.issues.get(uuid or "")
        if issue is None or issue["trashed"]:
            fresh = as_of_a_plan(create.uuid) if self._places else create.uuid
            return create._replace(uuid=uuid if uuid and not issue else fresh), None
        self._found[name] = create
        differing = self.differences[name] = unmet(create, ISSUE.snapshot(issue, create.want))
        made = next((s for _, s in self._journal.writes_after(create, issue["id"]) if s.action is Action.CREATE), None)
        lacking = [field for field in differing if made and _was_made_without(create, made, [field])]
        if self._places:  # these came from the line, which `placing` judges
            differing[:] = [field for field in differing if field not in lacking or field not in _FROM_THE_LINE]
            lacking = [field for field in lacking if field in differing]
        if "title" in lacking and self._places and is_renumbered(create.label, self.title_given(issue)):
            self.renumbered[name] = issue["identifier"]
            lacking.remove("title")
        if lacking:
            self.never_stored[name] = lacking
        if withdrawn := self._withdrawn(create, issue):
            differing += withdrawn
            self.never_stored.setdefault(name, []).extend(withdrawn)
        if now := _changed_since(create, made, issue):
            self.now[name] = now
        if "title" in differing and name not in self.renumbered and not self.has_title(issue["id"], create.label):
            self._retitled += [name] * (name != create.label and not self._places)
        return steps.unchanged(ISSUE, issue, name), issue

    def of_items(self) -> dict[str, Node]:
        """The issue of each item that was found made, unless only its ref is that of the earlier item."""
        return {name: self.issues[self._uuids[name]] for name in self._found if name not in self._retitled}

    def _withdrawn(self, create: Step, issue: Node) -> list[str]:
        """What a Markdown item gave its issue and has no more. There an empty box says as much as a tick."""
        was, parent = self.agreed.get(issue["id"], Agreed()), (issue["parent"] or {}).get("id")
        held = {
            "state": was.done and _is_closed(issue),
            "description": was.description and issue["description"],
            "parent": parent in was.parent and parent in self.agreed,
        }
        return [name for name, is_held in held.items() if is_held and name not in create.want]

    def find_dropped_relations(self, stated: Container[frozenset[str]]) -> None:
        """A relation that an item made and no longer has is a difference, as such a label is.

        So is a blocker or a parent that only Linear has, among the issues of a Markdown plan.
        """
        remembered, in_plan = set(self._known.values()), set(self._uuids.values() if self._places else ())
        for name, create in self._found.items():
            issue = self.issues[self._uuids[name]]
            for column, other, relation in _relations_of(issue):
                if frozenset((issue["id"], other["id"])) in stated:
                    continue
                if relation in remembered and self._is_made_by(create, issue["id"], relation):
                    self.dropped.setdefault(name, {}).setdefault(column, []).append(other["identifier"])
                elif column == "blocked_by" and other["id"] in in_plan:
                    self.differences[name].append(column)
            if (issue["parent"] or {}).get("id") in in_plan and "parent" not in create.want:
                self.differences[name].append("parent")
            self.differences[name] = [*dict.fromkeys((*self.differences[name], *self.dropped.get(name, ())))]
            if name in self.dropped:
                self.never_stored.setdefault(name, []).extend(self.dropped[name])

    def _is_made_by(self, create: Step, issue: str, relation: str) -> bool:
        """Whether the item made the relation, and not the one at its other end."""
        makers = {step.subject for _, step in self._journal.writes_after(create, relation)}
        return not makers or any(self._known.get(self._prefix + maker) == issue for maker in makers)

    def with_known_uuid(self, key: str, relation: Step) -> Step:
        """Give a relation the UUID of an earlier attempt, unless that made it: a removed one's id stays taken."""
        is_of_an_item = relation.action is Action.CREATE and relation.subject in self._uuids
        earlier = self._known.get(key) if is_of_an_item else None
        return (
            relation
            if not earlier or self._journal.writes_after(relation, earlier)
            else relation._replace(uuid=earlier)
        )

    def was_removed(self, key: str, relation: Step) -> bool:
        """Whether an earlier run made the relation that is missing now, and no undo took that back."""
        earlier = self._known.get(key) if relation.action is Action.CREATE and relation.subject in self._found else None
        writes = self._journal.writes_after(relation, earlier) if earlier else []
        made = [self._journal.get(op) for op, step in writes if step.action is Action.CREATE]
        return any(not undo_in_force(self._journal, op) for op in made)

    def refuse_another_plan(self, planned: Sequence[Step]) -> None:
        """Refs such as 1 and `epic` recur, so a new plan in an old file would take the old one's issues for its own."""
        if self._places:  # for Markdown, `lineage` has settled that
            return
        known = self.differences
        used = {str(new.value) for step in planned for new in step.want.values()}
        moved = [name for name, fields in self.never_stored.items() if {"team", "parent", "project"} & {*fields}]
        retitled = self._retitled
        strangers = [name for name in retitled if "team" in known[name] or len(retitled) == len(known) > 1]
        strangers += [name for name in retitled if self._uuids[name] in used]
        strangers += [name for name in moved if planned or "team" in known[name]]
        if strangers:
            issue = self.issues[self._uuids[strangers[0]]]
            message = (
                f"{self._path.name} held another plan before: {strangers[0][:40]!r} is {issue['identifier']}, "
                f"{issue['title'][:60]!r}. Nothing was written."
            )
            hint = "Give a new plan a new file name. To retitle or move an issue, give its item the id."
            if "team" in known[strangers[0]]:
                team = self._found[strangers[0]].want["team"].shown
                hint = f"To make the plan in that team too, add --as-new --team {team}. {hint}"
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)

    def remember(self, created: Sequence[Step], related: Mapping[str, Step]) -> None:
        uuids = self._uuids | {step.subject: step.uuid for step in created}
        uuids |= {_place_key(place): uuids[name] for name, place in self._places.items() if name in uuids}
        same = (name for name, fields in self.differences.items() if "title" not in fields)
        uuids |= {_title_key(self._titles[name]): self._uuids[name] for name in same}
        uuids |= {_title_key(step.label): step.uuid for step in created}
        by_key = {self._prefix + name: uuid for name, uuid in uuids.items()}
        if self._places:
            by_key |= {_AGREED + uuid: json.dumps(said._asdict()) for uuid, said in self._now_agreed(created)}
        self._journal.remember_plan_items(self._path, by_key | {key: step.uuid for key, step in related.items()})

    def _now_agreed(self, created: Sequence[Step]) -> Iterator[tuple[str, Agreed]]:
        yield from ((step.uuid, _said_by(step)) for step in created)
        for name, create in self._found.items():
            uuid, said = self._uuids[name], _said_by(create)._asdict()
            same = [field for field in ("title", "description", "parent") if said[field]]
            same = [field for field in same if field not in self.differences[name]]
            same += ["done"] * (said["done"] == _is_closed(self.issues[uuid]))
            if uuid in self.agreed:
                yield uuid, self.agreed[uuid]._replace(**{field: said[field] for field in same})


class Applied(NamedTuple):
    """What a file has written to one issue: the sums of its `cells`, and of the values that they `left` in Linear.

    `displaced` has each field that changed only along with others, and the sums that their cells had before.
    `ops` has the write of each cell. Those `elsewhere` were last written from what may be another copy of the export.
    `undone` has the sum of each cell of an export whose write was taken back, and the op of that undo.
    `sent` has the issue's steps in each write that stands.
    """

    cells: Mapping[str, str] = {}
    left: Mapping[str, str] = {}
    displaced: Mapping[str, Mapping[str, str]] = {}
    ops: Mapping[str, int | None] = {}
    elsewhere: frozenset[str] = frozenset()
    undone: Mapping[str, tuple[str, int]] = {}
    sent: Sequence[Sequence[Step]] = ()

    def edited_by(self, run: Row) -> set[str]:
        return {name for name, sum in run["cells"].items() if self.cells.get(name) != sum}

    def after(self, run: Row, exported: Checksum | None, *, is_own: bool) -> "Applied":
        edited = self.edited_by(run)
        displaced = {
            name: causes
            for name, causes in self.displaced.items()
            if name not in edited and not causes.items() & run["cells"].items()
        }
        for name in run["left"].keys() - edited - self.displaced.keys():
            causes = [cause for cause in edited if cause in COLUMNS and _can_change(COLUMNS[cause], name)]
            if exported and causes:
                displaced[name] = {cause: self.cells.get(cause, exported.sum_of(cause)) for cause in causes}
        ops = {**self.ops, **dict.fromkeys(edited, run["op"])}
        elsewhere = self.elsewhere.difference(run["cells"]) if is_own else self.elsewhere | edited
        # A text edit that has left the file may have been reversed by this run, so it is no longer known to stand.
        kept = {name: sum for name, sum in self.cells.items() if name == "description" or name not in TEXT_EDITS}
        cells = kept if "description" in run["left"] else self.cells
        return Applied({**cells, **run["cells"]}, {**self.left, **run["left"]}, displaced, ops, elsewhere)


class AppliedCells:
    """What has been written for each item with an `id`. `version` is a digest of the file as it is now."""

    def __init__(self, session: Session, path: Path, version: str) -> None:
        self._session, self._journal, self._path, self._version = session, session.writer.journal, path, version
        self._uri, self._is_piped = path.as_uri(), _is_piped(session, path)
        self._known = self._journal.plan_items(path)
        self._steps: dict[int, dict[str, list[Step]]] = {}
        self._undoes: dict[int, int | None] = {}

    def of(self, item: Item) -> Applied:
        """A write counts once it has landed, and until it is undone.

        An export that has been edited since may or may not be meant to make it again, so its undone cells are kept.
        """
        earlier, issue = dict(self._by_release_0_2(item)), values.named_issue(item.id)
        applied = Applied(earlier, earlier)
        undone: dict[str, tuple[str, int, str]] = {}
        standing = []
        for uri, run in self._runs(item):
            sent = self._steps_of(run["op"]).get(issue, [])
            if not all(step.state is State.DONE for step in sent):
                continue
            # A run before the undo found those cells written, and left them out.
            skipped = {(name, sum) for name, (sum, undo, _) in undone.items() if (run["op"] or 0) < undo}
            cells = {name: sum for name, sum in run["cells"].items() if (name, sum) not in skipped}
            if undo := self._undo_of(run["op"], issue):
                undone |= {name: (cells[name], undo, run["version"]) for name in applied.edited_by({"cells": cells})}
                applied = applied._replace(left={**applied.left, **self._renamed_by(undo, issue)})
            else:
                undone = {name: each for name, each in undone.items() if name not in cells}
                applied = applied.after(run | {"cells": cells}, item.checksum, is_own=uri == self._uri)
                standing.append(sent)
        in_doubt = {name: (sum, undo) for name, (sum, undo, version) in undone.items() if version != self._version}
        return applied._replace(undone=in_doubt, sent=standing) if item.checksum else applied

    def remember(self, items: Iterable[Item], op: int | None, sent: Sequence[Step]) -> None:
        by_issue, records = steps.by_subject(step for step in sent if step.kind is ISSUE), {}
        for item in (item for item in items if item.checksum or not self._is_piped):
            left = {
                name: sum_of(name, new.shown)
                for step in by_issue.get(values.named_issue(item.id), ())
                for name, new in (step.after or step.want).items()
                if name in COLUMNS and new != step.before.get(name)
            }
            cells = {cell.key.name: sum_of(cell.key.name, cell.value) for cell in item.cells}
            if left or not cells.items() <= self.of(item).cells.items():
                run = {"op": op, "version": self._version, "cells": cells, "left": left}
                runs = self._runs(item)
                own = [each for uri, each in runs if uri == self._uri]
                records[_key_of(item)] = json.dumps([*own, run | {"turn": len(runs)}])
        if records:
            self._journal.remember_plan_items(self._path, records)

    def _runs(self, item: Item) -> list[tuple[str, Row]]:
        """The item's earlier runs in their order, each with the URI of its file."""
        if item.checksum:
            records = self._of_every_file.get(_key_of(item), {})
        else:
            records = {} if self._is_piped else {self._uri: self._known.get(_key_of(item), "[]")}
        runs = [(uri, run) for uri, record in records.items() for run in json.loads(record)]
        return sorted(runs, key=lambda pair: pair[1].get("turn", -1))

    @cached_property
    def _of_every_file(self) -> dict[str, dict[str, str]]:
        records: dict[str, dict[str, str]] = {}
        for uri, key, record in self._journal.plan_items_anywhere(APPLIED):
            records.setdefault(key, {})[uri] = record
        return records

    def _by_release_0_2(self, item: Item) -> Iterable[tuple[str, str]]:
        """That kept a row's checksum after the write, under the one that it was exported with."""
        exported, after = item.checksum, Checksum.parse(self._known.get(str(item.checksum), ""))
        if not (exported and after):
            return []
        return [(name, after.sum_of(name)) for name in COLUMNS if after.sum_of(name) != exported.sum_of(name)]

    def _steps_of(self, op: int | None) -> dict[str, list[Step]]:
        if op and op not in self._steps:
            self._steps[op] = {}
            with suppress(LqlError):  # pruned from the journal
                self._steps[op] = steps.by_subject(self._journal.get(op).steps)
        return self._steps.get(op or 0, {})

    def _renamed_by(self, undo: int, issue: str) -> dict[str, str]:
        """An issue that is moved back gets a third identifier, which is the file's own doing too."""
        moves = [step for step in self._steps_of(undo)[issue] if step.kind is ISSUE and "team" in step.want]
        return {"id": sum_of("id", moves[-1].label)} if moves else {}

    def _undo_of(self, op: int | None, issue: str) -> int | None:
        """The op that has taken back what `op` wrote to the issue."""
        if not (op and issue in self._steps_of(op)):
            return None
        if op not in self._undoes:
            found = undo_in_force(self._journal, self._journal.get(op))
            self._undoes[op] = found.id if found else None
        inverse = self._steps_of(self._undoes[op]).get(issue, [])
        return self._undoes[op] if inverse and all(step.state is State.DONE for step in inverse) else None


def _can_change(column: Field, other: str) -> bool:
    """A milestone brings the project that it is within."""
    return other in column.affects or other == column.within


def _was_made_without(step: Step, made: Step, fields: Sequence[str]) -> bool:
    """Whether Linear's answer to the issue's create already lacked what `step` wants in one of those fields."""
    answer, wanted = made.after or {}, step._replace(want={name: step.want[name] for name in fields})
    return not answer.keys() >= set(fields) or bool(unmet(wanted, answer))


def _said_by(create: Step) -> Agreed:
    want = create.want
    title, description = (want[name].value if name in want else "" for name in ("title", "description"))
    parent = (want["parent"].value, want["parent"].shown) if "parent" in want else ()
    return Agreed(title, description, parent, "state" in want, want["team"].shown)


def _is_closed(issue: Node) -> bool:
    return issue["state"]["type"] in values.CLOSED_TYPES


def _changed_since(create: Step, made: Step | None, issue: Node) -> Row:
    """`made` may be pruned from the journal, or never answered. An item that names no state means an open issue."""
    changed = repeats.changed_since([made], {issue["id"]: issue}).get(made.label, {}) if made else {}
    is_unsaid = _is_closed(issue) and not (made and "state" in create.want)
    return {**changed, **({"state": issue["state"]["name"]} if is_unsaid else {})}


def _relations_of(issue: Node) -> Iterator[tuple[str, Node, str]]:
    """Each relation's column, the issue at its other end, and its UUID."""
    ends = [each["relatedIssue"] for each in issue["relations"]["nodes"]]
    ends += [each["issue"] for each in issue["inverseRelations"]["nodes"]]
    for other, column in product(ends, RELATION_COLUMNS):
        yield from (
            (column.name, other, each["id"]) for each in relation_steps.between(issue, other["id"], column.word)
        )


def _is_piped(session: Session, path: Path) -> bool:
    """A pipe's text is kept as a draft, which is also what its retry names."""
    return path.parent == session.state.drafts.resolve()


def _key_of(item: Item) -> str:
    return f"{APPLIED}{item.checksum or values.named_issue(item.id)}"


def _place_key(place: str) -> str:
    return f"placed {place}"


def _title_key(title: str) -> str:
    return f"titled {title}"
