"""Markers that an edit has left on another line than their item's, as when a line is inserted before one. No I/O."""

from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.sheets.faults import Faults
from lql.sheets.markdown_entries import UNIT
from lql.sheets.markdown_tasks import Task
from lql.sheets.namesakes import bare
from lql.sheets.task_markers import MARKER
from lql.sync.markers import Marker, sum_of
from lql.sync.merge import Merge

_MOSTLY = 0.5


def refuse_loose(text: str, tasks: Sequence[Task]) -> None:
    """Refuse a marker that is beside no item, if an unmarked item has the title that it recorded."""
    unmarked, held = {sum_of(task.title): task for task in tasks if not task.issue}, {task.issue for task in tasks}
    faults = Faults(UNIT)
    for found in (each for each in MARKER.finditer(text) if each["issue"] not in held):
        marker = Marker.parsed(found["issue"], found["sums"])
        if marker and (task := unmarked.get(marker.fields["title"].in_file)):
            faults.add(task.line, task.title, f"The marker of {marker.issue} has this title, and is beside no item.")
    _raise_any(faults, "Move the marker to the end of that line. For a new issue, delete it.")


def refuse_retitling(tasks: Sequence[Task], merges: Sequence[Merge]) -> None:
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
    _raise_any(faults, "If the issue is to have the new title, give it that with lql update --title, and sync again.")


def _raise_any(faults: Faults, hint: str) -> None:
    if faults:
        message = "A marker seems to be on another line than its item's; nothing was written."
        raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint, conflicts=faults.lines())


def _words(title: str) -> set[str]:
    return set(bare(title).split())
