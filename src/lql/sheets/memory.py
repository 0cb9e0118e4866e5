"""What earlier runs of a plan file have done. The journal keeps it under the file's path."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.issues import relation_steps
from lql.linear import reads
from lql.linear.query_builder import Argument
from lql.model.issue import ISSUE
from lql.model.selections import Node, merged
from lql.sheets.exports import Checksum
from lql.writes import steps
from lql.writes.compare.fields import unmet
from lql.writes.journal import Journal
from lql.writes.steps import Action, Step

_WRITABLE = [name for name, field in ISSUE.fields.items() if field.option]


class EarlierRuns:
    """The UUID that each item and relation was given, and what has been written to each exported row.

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
        # A list may trail a write. Linear then refuses the same UUID, and the write path finds the issue.
        selection = merged([*ISSUE.write_selection(_WRITABLE), *relation_steps.SELECTION])
        uuids, archived_too = list(self._uuids.values()), {"includeArchived": Argument("Boolean", True)}
        self._reads = [reads.listing(ISSUE, selection, {"id": {"in": uuids}}, archived_too)] if uuids else []
        return self._reads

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

    def refuse_another_plan(self) -> None:
        """Refs such as 1 and 2 recur, so a new plan in an old file would take the old one's issues for its own."""
        known = self.differences
        retitled = [name for name in self.never_stored if "title" in known[name]]
        if len(retitled) == len(known) > 1 or any("team" in known[name] for name in retitled):
            issue = self.issues[self._uuids[retitled[0]]]
            message = (
                f"{self._path.name} held another plan before: {retitled[0][:40]!r} is {issue['identifier']}, "
                f"{issue['title'][:60]!r}. Nothing was written."
            )
            hint = "Give a new plan a new file name. To retitle an issue: lql update ID --title TEXT"
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)

    def remember(self, created: Sequence[Step], related: Mapping[str, Step]) -> None:
        uuids = self._uuids | {step.subject: step.uuid for step in created}
        uuids |= {_title_key(step.label): step.uuid for step in created}
        by_key = {self._prefix + name: uuid for name, uuid in uuids.items()}
        self._journal.remember_plan_items(self._path, by_key | {key: step.uuid for key, step in related.items()})

    def last_applied(self, exported: Checksum) -> Checksum | None:
        """Return the checksum of an exported row with the cells that this file has written since."""
        return Checksum.parse(self._known.get(str(exported), ""))

    def remember_applied(self, applied: Mapping[str, Checksum]) -> None:
        """Keep each row's checksum after the write, under the one that it was exported with."""
        self._journal.remember_plan_items(self._path, {old: str(new) for old, new in applied.items()})


def _title_key(title: str) -> str:
    return f"titled {title}"
