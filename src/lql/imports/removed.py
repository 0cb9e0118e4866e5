"""The relations and comments that an import made and Linear no longer has. The journal tells, or the issue's foot."""

from collections.abc import Sequence
from functools import cached_property

from lql.imports import comments
from lql.imports.backlog import Comment
from lql.imports.foot import COMMENT_MARK
from lql.issues.relation_steps import pair_of
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.kinds.links import RELATION
from lql.model.selections import Node
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action, Step


class Removed:
    """Ask only about what is missing: the first question reads the journal. What was undone does not count."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def has_relation(self, planned: Step) -> bool:
        return any(self._made.get(_ends(planned), {}).values())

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
        """For a relation's ends or a comment's issue, the latest step that made each, or None if that was undone.

        An issue that was imported from here has the key "" too.
        """
        made: dict[object, dict[str, Step | None]] = {}
        for op in (op for op in self._journal.one_by_one(None, None, None, -1) if "import" in op.intent.argv):
            stands = not undo_in_force(self._journal, op)
            for step in (step for step in op.steps if step.action is Action.CREATE and step.wrote):
                if step.kind is RELATION:
                    made.setdefault(_ends(step), {}).setdefault("", step if stands else None)
                elif step.kind is ISSUE:
                    made.setdefault(step.uuid, {})[""] = None
                elif step.kind is COMMENT and "issue" in step.want:
                    own = made.setdefault(step.want["issue"].value, {})
                    own.setdefault(step.uuid[: comments.SUMS_SIZE], step if stands else None)
        return made


def _ends(step: Step) -> object:
    kind = step.want["type"].value
    return pair_of(step) if kind == "related" else (step.want["from"].value, kind, step.want["to"].value)
