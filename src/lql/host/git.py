"""Moving to a git branch, without ever discarding a change."""

from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.host.programs import Finished, Programs

_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
"""What git keeps in its folder while an operation is unfinished."""


class BranchInUse(LqlError):
    """Another worktree has the branch."""


class Switch(NamedTuple):
    """A move to a branch that has been checked. `arguments` are those of `git switch`: none if it is current."""

    branch: str
    arguments: tuple[str, ...]
    description: str


class Repository:
    """The git repository of the working folder."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        found = self._git("rev-parse", "--show-toplevel", "--absolute-git-dir")
        if not found.ok:
            raise _cannot("this folder is not in a git repository", "Run it in the repository, or without --branch.")
        self._top, self._git_folder = Path(found.out.splitlines()[0]), Path(found.out.splitlines()[-1])

    def _git(self, *arguments: str) -> Finished:
        return self._programs.run(["git", *arguments], timeout=300)  # a checkout of a large tree takes minutes

    def plan_switch(self, identifier: str, branch: str) -> Switch:
        """Check that git could move to the issue's branch now, and return how. Nothing is changed."""
        branch, current = branch_for(self._programs, identifier, branch), self._programs.git_branch()
        if branch == current:
            return Switch(branch, (), "already on it")
        if branch.startswith("-") or not self._git("check-ref-format", f"refs/heads/{branch}").ok:
            raise _cannot(f"git does not take Linear's name for it, {branch!r}", "Run it without --branch.")
        if operation := next((name for mark, name in _UNDER_WAY.items() if (self._git_folder / mark).exists()), None):
            raise _cannot(f"a {operation} is under way", f"Finish or abort the {operation}, then run it again.")

        listed = self._git("for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads", "refs/remotes").out
        checked_out_in = {ref: folder for ref, _, folder in (line.partition(" ") for line in listed.splitlines())}
        local = f"refs/heads/{branch}"
        if checked_out_in.get(local):
            reason = f"{branch} is checked out in {checked_out_in[local]}"
            raise _cannot(reason, "Work there, without --branch.", BranchInUse)
        if local in checked_out_in:
            self._refuse_if_changes_would_be_lost(local)
            return Switch(branch, ("--no-guess", branch), "switched to it")
        if clash := next((ref for ref in checked_out_in if _is_prefix(ref, local) or _is_prefix(local, ref)), None):
            reason = f"git cannot have both {branch} and {clash.removeprefix('refs/heads/')}"
            raise _cannot(reason, "Rename that branch, or run it without --branch.")
        remotes = [ref for ref in checked_out_in if ref.startswith("refs/remotes/") and ref.split("/", 3)[-1] == branch]
        if remotes:
            start = min(remotes, key=lambda ref: not ref.startswith("refs/remotes/origin/"))
            self._refuse_if_changes_would_be_lost(start)
            return Switch(branch, ("--create", branch, "--track", start), f"created from {start.split('/', 2)[2]}")
        return Switch(branch, ("--create", branch), f"created from {current or 'HEAD'}")

    def _refuse_if_changes_would_be_lost(self, ref: str) -> None:
        self._git("update-index", "-q", "--refresh")  # or a file that was only touched would count as changed
        trial = self._git("read-tree", "--dry-run", "-m", "-u", "HEAD", ref)
        if not trial.ok:
            reason = f"it would overwrite local changes ({trial.first_error})"
            raise _cannot(reason, "Commit or stash them, then run it again.")
        # That trial would overwrite an ignored file without a word.
        added = self._git("diff", "--name-only", "--no-renames", "--no-relative", "--diff-filter=A", "-z", "HEAD", ref)
        ignored = self._git("-C", str(self._top), "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        if in_the_way := sorted(set(added.out.split("\0")) & set(ignored.out.split("\0")) - {""}):
            raise _cannot(f"it would overwrite the ignored file {in_the_way[0]}", "Move that away, then run it again.")

    def switch(self, planned: Switch) -> None:
        if not planned.arguments:
            return
        done = self._git("switch", "--quiet", "--no-overwrite-ignore", *planned.arguments)
        if not done.ok and self._programs.git_branch() != planned.branch:  # a hook may fail after the move
            raise _cannot(done.first_error, "Mend that, then run it again.")


def branch_for(programs: Programs, identifier: str, branch: str) -> str:
    """Linear's name for a branch changes with the issue's title, so the newest under an earlier title is used."""
    start, found, _ = branch.partition(f"{identifier.lower()}-")
    listing = ["git", "for-each-ref", "--sort=-committerdate", "--format=%(refname)", "refs/heads", "refs/remotes"]
    refs = programs.run(listing, timeout=300).out.split()
    names = [ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1] for ref in refs]
    earlier = (name for name in names if found and name.startswith(start + found))
    return branch if branch in names else next(earlier, branch)


def _is_prefix(folder: str, ref: str) -> bool:
    return ref.startswith(f"{folder}/")


def _cannot(reason: str, hint: str, error: type[LqlError] = LqlError) -> LqlError:
    message = f"The issue's git branch cannot be used: {reason.rstrip('.')}."
    return error(Fault.CANNOT_BRANCH, message, param="--branch", hint=hint)
