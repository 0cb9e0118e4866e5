"""The parents, relations and comments that an import gave and that someone has taken away since.

This machine's journal knows best, since it alone can tell an undo. Else the issue's history tells, or its foot.
"""

from collections.abc import Sequence
from functools import cached_property

from lql.imports import comments
from lql.imports.backlog import Comment
from lql.imports.foot import COMMENT_MARK
from lql.issues.relation_steps import pair_of
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.kinds.links import RELATION
from lql.model.selections import Nested, Node
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action, Step

_HISTORY = Nested("history", ("fromParent{id} relationChanges{identifier type}",), 10)
_CODE_OF_REMOVAL = {"blocks": "rx", "related": "rr", "duplicate": "rd"}


class Removed:
    """Ask only about what is missing: the first question reads the journal. What was undone does not count."""

    def __init__(self, linear: Linear, journal: Journal) -> None:
        self._linear, self._journal = linear, journal

    def links_among(self, planned: Sequence[Step]) -> set[str]:
        """The UUIDs of the steps that would give two issues a relation or a parent that they have had."""
        unknown = {_holder(step) for step in planned if _link(step) not in self._made}
        found = {uuid: reads.One(ISSUE, uuid, ("id", _HISTORY)) for uuid in unknown}
        self._linear.read(*found.values())

        def was_removed(step: Step) -> bool:
            if _link(step) in self._made:
                return any(self._made[_link(step)].values())
            entries = found[_holder(step)].require()[_HISTORY.key]["nodes"]
            if step.kind is ISSUE:
                return any(entry["fromParent"] for entry in entries)
            removal = {"identifier": step.want["to"].shown, "type": _CODE_OF_REMOVAL[step.want["type"].value]}
            return any(removal in (entry["relationChanges"] or ()) for entry in entries)

        return {step.uuid for step in planned if was_removed(step)}

    def among(self, missing: list[Comment], issue: Node, listed: Sequence[str]) -> list[Comment]:
        """Where the journal lacks the issue's import, the comments that are `listed` in its foot count as posted."""
        present = {node["id"] for node in issue["comments"]["nodes"]}
        made = self._made.get(issue["id"], {}) if missing else {}
        gone = [step for step in made.values() if step and step.uuid not in present]
        by_journal = comments.with_uuids(missing, [step.uuid for step in gone])
        # Comments of one minute share a mark, so each place in the list whose comment is gone stands for just one.
        ends, by_foot = {uuid[comments.SUMS_SIZE :] for uuid in present}, list[Comment]()
        unknown = [each for each in missing if not {"", each.sums} & {*made}]
        for at, mark in enumerate(listed):
            if comments.first_uuid(issue["id"], at)[comments.SUMS_SIZE :] not in ends:
                by_foot += [each for each in unknown if each.sums[:COMMENT_MARK] == mark and each not in by_foot][:1]
        return [each for each in missing if each in by_journal or each in by_foot]

    @cached_property
    def _made(self) -> dict[object, dict[str, Step | None]]:
        """For a link or a comment's issue, the latest step that made each, or None if that was undone.

        An issue that was imported from here has the key "" too.
        """
        made: dict[object, dict[str, Step | None]] = {}
        for op in (op for op in self._journal.one_by_one(None, None, None, -1) if "import" in op.intent.argv):
            stands = not undo_in_force(self._journal, op)
            for step in (step for step in op.steps if step.wrote):
                if step.kind is RELATION or (step.kind is ISSUE and "parent" in step.want):
                    made.setdefault(_link(step), {}).setdefault("", step if stands else None)
                if step.kind is ISSUE and step.action is Action.CREATE:
                    made.setdefault(step.uuid, {})[""] = None
                elif step.kind is COMMENT and "issue" in step.want:
                    own = made.setdefault(step.want["issue"].value, {})
                    own.setdefault(step.uuid[: comments.SUMS_SIZE], step if stands else None)
        return made


def _holder(step: Step) -> str:
    """The issue whose history would show the link's removal."""
    return str(step.want["from"].value if step.kind is RELATION else step.uuid)


def _link(step: Step) -> object:
    if step.kind is ISSUE:
        return step.uuid, "parent", step.want["parent"].value
    kind = step.want["type"].value
    return pair_of(step) if kind == "related" else (step.want["from"].value, kind, step.want["to"].value)
