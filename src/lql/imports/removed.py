"""The comments that an import gave and that someone has deleted since. The journal tells, or else the issue's foot."""

from collections.abc import Sequence
from functools import cached_property

from lql.imports import comments
from lql.imports.backlog import Comment
from lql.imports.foot import COMMENT_MARK
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.selections import Node
from lql.sheets.removed import Removed
from lql.writes.steps import Action, Step


class RemovedWithComments(Removed):
    def among(self, missing: list[Comment], issue: Node, listed: Sequence[str], *, is_last: bool) -> list[Comment]:
        """Where the journal lacks the issue's import, the comments that are `listed` in its foot count as posted.

        They are sent in order, so those after the last that the import's last issue has may never have been sent.
        """
        present = {node["id"] for node in issue["comments"]["nodes"]}
        made = self._posted.get(issue["id"], {}) if missing else {}
        gone = [step for step in made.values() if step and step.uuid not in present]
        by_journal = comments.with_uuids(missing, [step.uuid for step in gone])
        # Comments of one minute share a mark, so each place in the list whose comment is gone stands for just one.
        ends, by_foot = {uuid[comments.SUMS_SIZE :] for uuid in present}, list[Comment]()
        unknown = [each for each in missing if not {"", each.sums} & {*made}]
        is_there = [comments.first_uuid(issue["id"], at)[comments.SUMS_SIZE :] in ends for at in range(len(listed))]
        for at, mark in enumerate(listed):
            if not is_there[at] and (not is_last or any(is_there[at:])):
                by_foot += [each for each in unknown if each.sums[:COMMENT_MARK] == mark and each not in by_foot][:1]
        return [each for each in missing if each in by_journal or each in by_foot]

    @cached_property
    def _posted(self) -> dict[str, dict[str, Step | None]]:
        """For each issue, the latest step that made each comment, or None if that was undone.

        An issue that was imported from here has the key "" too.
        """
        made: dict[str, dict[str, Step | None]] = {}
        for step, stands in self.written():
            if step.kind is ISSUE and step.action is Action.CREATE:
                made.setdefault(step.uuid, {})[""] = None
            elif step.kind is COMMENT and "issue" in step.want:
                own = made.setdefault(step.want["issue"].value, {})
                own.setdefault(step.uuid[: comments.SUMS_SIZE], step if stands else None)
        return made
