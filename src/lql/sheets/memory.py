"""What earlier runs of a plan file have done. The journal keeps it under the file's path."""

import json
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import relation_steps
from lql.issues.checksums import COLUMNS, Checksum, sum_of
from lql.linear import reads
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.selections import Node, merged
from lql.sheets.items import Item
from lql.writes import steps
from lql.writes.compare.fields import unmet
from lql.writes.journal import Journal
from lql.writes.steps import Action, State, Step

_WRITABLE = [name for name, field in ISSUE.fields.items() if field.option]
_ALIKE = 0.8
_MOST_COMPARISONS = 50_000


class MadeIssues:
    """The UUID that each item and relation was given.

    Send `reads` before asking about an item. `destination` keeps the copies in one team apart from those in another.
    """

    def __init__(self, journal: Journal, path: Path, destination: str | None) -> None:
        self._journal, self._path, self._prefix = journal, path, f"{destination.upper()}: " if destination else ""
        self._known = journal.plan_items(path)
        self._uuids: dict[str, str] = {}
        self._reads: list[reads.Many] = []
        self.differences: dict[str, list[str]] = {}
        """For each item that is made already, the fields in which its issue differs from it."""
        self.never_stored: list[str] = []
        """The items that differ by no later change in Linear: they were edited, or Linear ignored part of them."""
        self._retitled: list[str] = []
        self._corrected: dict[str, str] = {}

    def reads(self, titles: Mapping[str, str]) -> list[reads.Many]:
        """Return the reads of the issues made for these items, which are given as their titles by their names.

        An item is also known by its title, so that it is not made again when it gains, loses or changes its ref.
        """
        by_name = {name: self._known.get(self._prefix + name) for name in titles}
        taken = set(by_name.values())
        for name, title in titles.items():
            by_title = (self._known.get(self._prefix + key) for key in (title, _title_key(title)))
            if uuid := by_name[name] or next((each for each in by_title if each and each not in taken), None):
                self._uuids[name] = uuid
                taken.add(uuid)
        self._corrected = self._with_earlier_spelling(titles)
        # A list may trail a write. Linear then refuses the same UUID, and the write path finds the issue.
        selection = merged([*ISSUE.write_selection(_WRITABLE), *relation_steps.SELECTION])
        uuids = [*self._uuids.values(), *self._corrected.values()]
        archived_too = {"includeArchived": Argument("Boolean", True)}
        self._reads = [reads.listing(ISSUE, selection, {"id": {"in": uuids}}, archived_too)] if uuids else []
        return self._reads

    def _with_earlier_spelling(self, titles: Mapping[str, str]) -> dict[str, str]:
        """For each new item, the UUID of an item that has left the file and had nearly its title."""
        from difflib import get_close_matches

        start, kept = self._prefix + _title_key(""), set(self._uuids.values())
        left = {
            key.removeprefix(start).casefold(): uuid
            for key, uuid in self._known.items()
            if key.startswith(start) and uuid not in kept
        }
        new = [name for name in titles if name not in self._uuids][: _MOST_COMPARISONS // len(left)] if left else []
        return {name: left[old] for name in new for old in get_close_matches(titles[name].casefold(), left, 1, _ALIKE)}

    def refuse_corrected_title(self, still_in_file: Container[str]) -> None:
        """An item with no ref is known only by its title, so a correction to that would file it a second time."""
        for name, uuid in self._corrected.items():
            issue = self.issues.get(uuid)
            is_open = issue and not issue["archivedAt"] and issue["state"]["type"] not in values.CLOSED_TYPES
            if issue and is_open and (made := issue["identifier"]) not in still_in_file:
                message = (
                    f"{name[:60]!r} looks like a correction of {made}, {issue['title'][:60]!r}, which "
                    f"{self._path.name} made and no longer has. Nothing was written."
                )
                hint = f"To retitle that issue, give the item the id {made}. To file another, add --force."
                raise LqlError(Fault.DUPLICATE, message, param="FILE", hint=hint, existing=made)

    @cached_property
    def issues(self) -> dict[str, Node]:
        """The issues of earlier runs, by UUID."""
        return {node["id"]: node for read in self._reads for node in read.nodes}

    def unless_made(self, create: Step) -> tuple[Step, Node | None]:
        """Return the step for an item, and its issue if an earlier run made it and it is not in the trash."""
        name, uuid = create.subject, self._uuids.get(create.subject)
        issue = self.issues.get(uuid or "")
        if issue is None or issue["trashed"]:
            return (create._replace(uuid=uuid) if uuid and not issue else create), None
        differing = self.differences[name] = unmet(create, ISSUE.snapshot(issue, create.want))
        if differing and self._was_made_without(create, issue["id"], differing):
            self.never_stored.append(name)
        if "title" in differing and self._known.get(self._prefix + _title_key(create.label)) != uuid:
            self._retitled += [name] * (name != create.label)
        return steps.unchanged(ISSUE, issue, name), issue

    def _was_made_without(self, step: Step, uuid: str, fields: Sequence[str]) -> bool:
        """Whether Linear's answer to the issue's create already lacked what `step` wants in one of those fields."""
        made = next((s for _, s in self._journal.writes_after(step, uuid) if s.action is Action.CREATE), None)
        if made is None:  # pruned from the journal
            return False
        answer, wanted = made.after or {}, step._replace(want={name: step.want[name] for name in fields})
        return not answer.keys() >= set(fields) or bool(unmet(wanted, answer))

    def with_known_uuid(self, key: str, relation: Step) -> Step:
        """Give a relation the UUID of an earlier attempt, unless that made it: a removed one's id stays taken."""
        is_of_an_item = relation.action is Action.CREATE and relation.subject in self._uuids
        earlier = self._known.get(key) if is_of_an_item else None
        return (
            relation
            if not earlier or self._journal.writes_after(relation, earlier)
            else relation._replace(uuid=earlier)
        )

    def refuse_another_plan(self, planned: Sequence[Step]) -> None:
        """Refs such as 1 and `epic` recur, so a new plan in an old file would take the old one's issues for its own."""
        known = self.differences
        used = {str(new.value) for step in planned for new in step.want.values()}
        moved = [name for name in self.never_stored if {"team", "parent"} & {*known[name]}]
        retitled = self._retitled
        strangers = [name for name in retitled if "team" in known[name] or len(retitled) == len(known) > 1]
        strangers += [name for name in (*retitled, *moved) if self._uuids[name] in used]
        if strangers:
            issue = self.issues[self._uuids[strangers[0]]]
            message = (
                f"{self._path.name} held another plan before: {strangers[0][:40]!r} is {issue['identifier']}, "
                f"{issue['title'][:60]!r}. Nothing was written."
            )
            hint = "Give a new plan a new file name. To retitle an issue: lql update ID --title TEXT"
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)

    def remember(self, created: Sequence[Step], related: Mapping[str, Step]) -> None:
        uuids = self._uuids | {step.subject: step.uuid for step in created}
        uuids |= {_title_key(step.label): step.uuid for step in created}
        by_key = {self._prefix + name: uuid for name, uuid in uuids.items()}
        self._journal.remember_plan_items(self._path, by_key | {key: step.uuid for key, step in related.items()})


class Applied(NamedTuple):
    """What a file has written to one issue: the sums of its `cells`, and of the values that they `left` in Linear."""

    cells: Mapping[str, str] = {}
    left: Mapping[str, str] = {}


class AppliedCells:
    """What has been written for each item with an `id`. `version` is a digest of the file as it is now."""

    def __init__(self, journal: Journal, path: Path, version: str) -> None:
        self._journal, self._path, self._version = journal, path, version
        self._known = journal.plan_items(path)
        self._steps: dict[int, dict[str, list[Step]]] = {}
        self._undoes: dict[int, bool] = {}

    def of(self, item: Item) -> Applied:
        """A write counts once it has landed. An undo frees it, unless it is an export's that has been edited since."""
        cells, left = (dict(self._by_release_0_2(item)) for _ in range(2))
        for run in self._runs(item):
            own = self._steps_of(run["op"]).get(values.named_issue(item.id), [])
            may_be_freed = not item.checksum or run["version"] == self._version
            if all(step.state is State.DONE for step in own) and not (may_be_freed and any(map(self._is_undone, own))):
                cells, left = cells | run["cells"], left | run["left"]
        return Applied(cells, left)

    def remember(self, items: Iterable[Item], op: int | None, sent: Sequence[Step]) -> None:
        by_issue, records = steps.by_subject(step for step in sent if step.kind is ISSUE), {}
        for item in items:
            left = {
                name: sum_of(name, new.shown)
                for step in by_issue.get(values.named_issue(item.id), ())
                for name, new in (step.after or step.want).items()
                if name in COLUMNS and new != step.before.get(name)
            }
            cells = {cell.key.name: sum_of(cell.key.name, cell.value) for cell in item.cells}
            if left or not cells.items() <= self.of(item).cells.items():
                run = {"op": op, "version": self._version, "cells": cells, "left": left}
                records[_key_of(item)] = json.dumps([*self._runs(item), run])
        if records:
            self._journal.remember_plan_items(self._path, records)

    def _runs(self, item: Item) -> list[Row]:
        return list(json.loads(self._known.get(_key_of(item), "[]")))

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

    def _is_undone(self, step: Step) -> bool:
        later = self._journal.writes_after(step) if step.wrote else []
        if later and later[-1][0] not in self._undoes:
            self._undoes[later[-1][0]] = self._journal.get(later[-1][0]).intent.argv[:1] == ["undo"]
        return bool(later) and self._undoes[later[-1][0]]


def _key_of(item: Item) -> str:
    return f"applied {item.checksum or values.named_issue(item.id)}"


def _title_key(title: str) -> str:
    return f"titled {title}"
