"""An issue belongs to one file. This tells a copy of a plan from the plan itself, moved or in another clone."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from lql.errors import Fault, LqlError
from lql.host import files
from lql.issues.taken_titles import FORCE
from lql.model.selections import Node
from lql.model.words import counted
from lql.runtime.session import Session
from lql.sheets import namesakes
from lql.sheets.markdown_tasks import Task
from lql.sheets.stamps import is_of_a_plan
from lql.sheets.task_markers import MARKER
from lql.sync.merge import Merge, is_closed

_SYNCED = "synced issues"
_DROPPED = "dropped issues"
_HEADING = re.compile(r"(?m)^#+ [^\r\n<]*")
_FEWEST_RETITLED = 3
_AGAIN = "If this file is a copy, add --again: it gets issues of its own, placed by --team, --parent or --project."


class _Holder(NamedTuple):
    """Another file that has some of these `issues`. One that `is_beside` this file cannot be a clone's."""

    path: Path
    issues: set[str]
    is_beside: bool


class Ownership:
    """`synced` are the identifiers that the file has had on this machine. Those are its own, whoever copies them.

    `dropped` are those that a sync has seen it without, since. Once closed, they are no longer among the `synced`.
    """

    def __init__(self, session: Session, path: Path, text: str) -> None:
        self._session, self._path, self._text = session, path, text
        self._journal = session.writer.journal
        known = self._journal.plan_items(path)
        self.synced, self.dropped = (set(known.get(key, "").split()) for key in (_SYNCED, _DROPPED))

    def remember(self, in_file: set[str], left: Sequence[Node]) -> None:
        synced = in_file | {issue["identifier"] for issue in left if not is_closed(issue)}
        dropped = {*self.dropped, *self.synced, *(issue["identifier"] for issue in left)} - in_file
        if (synced, dropped) != (self.synced, self.dropped):
            lists = {_SYNCED: " ".join(sorted(synced)), _DROPPED: " ".join(sorted(dropped))}
            self._journal.remember_plan_items(self._path, lists)

    def without_copied(self, tasks: Sequence[Task]) -> list[Task]:
        """For --again. A plan that is known here keeps the markers that it has from another clone."""
        marked = {task.issue for task in tasks if task.issue and task.sums is not None}
        copied = marked - self.synced
        if copied != marked:
            copied = (
                {issue for holder in self._holders(copied.__contains__) for issue in holder.issues}
                if copied
                else copied
            )
        return [task._replace(issue=None, sums=None) if task.issue in copied else task for task in tasks]

    def refuse_a_copy(self, merges: Sequence[Merge]) -> None:
        """An issue that was tied by hand may be in any number of plans."""
        is_forced = FORCE in self._session.options
        made = (each for each in merges if is_of_a_plan(each.issue["id"]) and (each.task.sums or not each.task.issue))
        unsynced = {merge.identifier for merge in made} - self.synced
        for holder in self._holders(unsynced.__contains__) if unsynced else ():
            if holder.is_beside or not is_forced:
                held = f"{counted(len(holder.issues), 'issue')} of this file, such as {min(holder.issues)}"
                way_out = "delete their markers in the other file" if holder.is_beside else "add --force"
                raise _copied(f"{holder.path} has {held}", way_out)
        retitled = sum(map(_is_reworded, merges))
        if not is_forced and retitled >= _FEWEST_RETITLED and 2 * retitled > len(merges):
            raise _copied(f"This would reword {retitled} of the file's {len(merges)} issues", "add --force")

    @cached_property
    def marked_beside(self) -> set[str]:
        """The identifiers whose markers stand in other files of this checkout."""
        return {issue for holder in self._holders(lambda _: True) if holder.is_beside for issue in holder.issues}

    def _holders(self, is_sought: Callable[[str], bool]) -> Iterator[_Holder]:
        """A file in another checkout, or in none, is taken for a clone's if it has this one's first heading."""
        checkout, cwd = _checkout(self._path), self._session.path(".").resolve()
        for path in sorted(self._other_files(checkout, is_sought)):
            text = ""
            with suppress(LqlError, OSError):
                if path.is_file() and not path.samefile(self._path):
                    text = files.read_text(path)
            if not (
                held := {
                    found["issue"] for found in MARKER.finditer(text) if found["sums"] and is_sought(found["issue"])
                }
            ):
                continue
            is_near = checkout or path.parent == self._path.parent or all(cwd in p.parents for p in (path, self._path))
            is_beside = bool(is_near) and _checkout(path) == checkout
            if is_beside or _first_heading(text) != _first_heading(self._text):
                yield _Holder(path, held, is_beside)

    def _other_files(self, checkout: Path | None, is_sought: Callable[[str], bool]) -> set[Path]:
        """Those that this machine has synced with one of the issues, and the Markdown of the folder and checkout."""
        from urllib.request import url2pathname

        known = self._journal.plan_items_anywhere(_SYNCED)
        paths = {Path(url2pathname(urlsplit(uri).path)) for uri, _, had in known if any(map(is_sought, had.split()))}
        paths.update(self._path.parent.glob("*.md"))
        if checkout:
            argv = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"]
            listed = self._session.host.programs.within(checkout).run(argv).out
            paths.update(checkout / name for name in listed.split("\0") if name)
        return paths


def _checkout(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / ".git").exists()), None)


def _first_heading(text: str) -> list[str]:
    return found[0].split() if (found := _HEADING.search(text)) else []


def _is_reworded(merge: Merge) -> bool:
    """A new number, or a word that is added, leaves it the same item."""
    was, now = (set(namesakes.words_of(title)) for title in (merge.issue["title"], merge.task.title))
    return "title" in merge.edits and not was <= now


def _copied(sign: str, way_out: str) -> LqlError:
    message = f"{sign}, so this may be a copy that would edit another plan's issues. Nothing was written."
    return LqlError(Fault.DUPLICATE, message, param="FILE", hint=f"{_AGAIN} If they are this file's, {way_out}.")
