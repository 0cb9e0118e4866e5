"""Markers that an edit has left on another item's line, as when a line is inserted before one. No I/O."""

from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.sheets.faults import Faults
from lql.sheets.markdown_entries import UNIT
from lql.sheets.markdown_tasks import Task
from lql.sheets.namesakes import bare
from lql.sync.merge import Merge

_MOSTLY = 0.5


def refuse(tasks: Sequence[Task], merges: Sequence[Merge]) -> None:
    """Refuse to retitle an issue whose title another line has kept better, or to reopen one as another task."""
    retitled = [merge for merge in merges if merge.task.issue and "title" in merge.edits]
    retitled = [merge for merge in retitled if bare(merge.task.title) != bare(merge.issue["title"])]
    rivals = [*(task for task in tasks if not task.issue), *(merge.task for merge in retitled)] if retitled else []
    words = {task.line: _words(task.title) for task in rivals}
    faults = Faults(UNIT)
    for merge in retitled:
        task, was = merge.task, _words(merge.issue["title"])
        likeness = {line: len(was & now) / len(was | now) for line, now in words.items()}
        best = max(likeness, key=likeness.__getitem__)
        said = f"Its marker is that of {merge.issue['identifier']}, {merge.issue['title'][:60]!r}."
        if likeness[best] > max(likeness[task.line], _MOSTLY):
            faults.add(task.line, task.title, f"{said} Move it to line {best}.")
        elif not likeness[task.line] and merge.edits.get("state") == "unstarted":
            faults.add(task.line, task.title, f"{said} That is closed: for a new issue, delete the marker.")
    if faults:
        message = "A marker seems to be on another item's line; nothing was written."
        hint = "If the issue is to have the new title, give it that with lql update --title, and sync again."
        raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint, conflicts=faults.lines())


def _words(title: str) -> set[str]:
    return set(bare(title).split())
