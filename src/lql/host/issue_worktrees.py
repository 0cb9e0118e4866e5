"""A git worktree for each issue, in a folder beside the repository."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host.git import branch_for
from lql.host.programs import Finished, Programs


class IssueWorktrees:
    """New branches start from `base`, or else from what is checked out now.

    unsaved  the worktree of each issue whose last run left changes that are not committed, or no branch checked out.
    """

    def __init__(self, programs: Programs, base: str | None) -> None:
        self._programs = programs
        self.unsaved: dict[str, Path] = {}
        top = self._git("rev-parse", "--show-toplevel")
        if not top.ok:
            raise _cannot("this folder is not in a git repository", "Run it in the repository, or without --worktree.")
        self._root, self._subfolder = Path(f"{top.out}-worktrees"), self._git("rev-parse", "--show-prefix").out
        self._base = base or programs.git_branch() or self._git("rev-parse", "HEAD").out
        self._base_commit()

    def _git(self, *arguments: str) -> Finished:
        return self._programs.run(["git", *arguments], timeout=300)

    def _base_commit(self) -> str:
        found = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{self._base}^{{commit}}")
        if not found.ok:
            raise _cannot(f"git knows no commit {self._base[:60]!r}", "Give --base a branch, a tag or a commit.")
        return found.out

    def would_differ(self, word: str, branch: str | None = None) -> bool:
        """Whether the word is the relative path of a file here, which the branch or the base does not have as it is."""
        path = Path(self._programs.cwd or "", word)
        if Path(word).is_absolute() or not os.path.isfile(path):  # noqa: PTH113 (is_file can raise)
            return False
        committed = self._git("rev-parse", "--verify", "--quiet", f"{branch or self._base_commit()}:./{word}")
        return committed.out != self._git("hash-object", "--", word).out

    @contextmanager
    def of(self, identifier: str, branch: str) -> Iterator[Path]:
        """Yield the folder to work in. The worktree is removed afterwards, unless it holds what its branch does not."""
        folder = self._root / identifier
        self._add(folder, branch_for(self._programs, identifier, branch))
        try:
            yield folder / self._subfolder if (folder / self._subfolder).is_dir() else folder
        finally:
            status = self._git("-C", str(folder), "status", "--porcelain", "--ignored", "--untracked-files=normal")
            self.unsaved.pop(identifier, None)
            is_detached = status.ok and not self._programs.within(folder).git_branch()
            if is_detached or any(not line.startswith("!!") for line in status.out.splitlines()):
                self.unsaved[identifier] = folder
            elif status.ok and not status.out:
                self._git("worktree", "remove", str(folder))

    def _add(self, folder: Path, branch: str) -> None:
        """An earlier attempt's worktree or branch is taken up where it was left."""
        if (folder / ".git").is_file():
            return
        if branch.startswith("-"):
            raise _cannot(f"git does not take the branch name {branch!r}", "Run it without --worktree.")
        self._git("worktree", "remove", str(folder))  # git may still list one whose folder was deleted
        known = self._git("for-each-ref", "--format=%(refname)", f"refs/heads/{branch}", f"refs/remotes/*/{branch}").out
        refs = sorted(known.split(), key=lambda ref: not ref.startswith("refs/remotes/origin/"))
        if f"refs/heads/{branch}" in refs:
            added = self._git("worktree", "add", str(folder), branch)
        else:
            start = next((ref for ref in refs if ref.startswith("refs/remotes/")), None) or self._base_commit()
            added = self._git("worktree", "add", "-b", branch, str(folder), start)
        if not added.ok:
            raise _cannot(added.first_error, "Mend that, then run it again.")


def _cannot(reason: str, hint: str) -> LqlError:
    return LqlError(
        Fault.CANNOT_BRANCH, f"No worktree can be made: {reason.rstrip('.')}.", param="--worktree", hint=hint
    )
