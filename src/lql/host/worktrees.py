"""The folders whose settings apply in a folder. A linked git worktree has those of its repository too."""

import os
from contextlib import suppress
from pathlib import Path


def folders_above(start: Path) -> list[Path]:
    """The folder and those above it, nearest first.

    In a linked worktree, each is followed by its twin in the main checkout. Then come the folders above that.
    """
    own = [start, *start.parents]
    for depth, top in enumerate(own):
        if main := _main_checkout(top):
            inside = [each for folder in own[: depth + 1] for each in (folder, main / folder.relative_to(top))]
            above_main = [folder for folder in main.parents if folder not in own]
            return list(dict.fromkeys([*inside, *above_main, *own[depth:]]))
    return own


def stray_worktree(start: Path) -> Path | None:
    """The linked worktree around a folder, if its repository has been moved or is not mounted."""
    for top in (start, *start.parents):
        with suppress(OSError, ValueError):
            git_folder = _git_folder(top)
            return top if git_folder.parent.name == "worktrees" and not git_folder.exists() else None
    return None


def _main_checkout(top: Path) -> Path | None:
    """Where the repository of a linked worktree is. git's own files are read, since starting git would be slow."""
    try:
        git_folder = _git_folder(top)
        common = (git_folder / _line_of(git_folder / "commondir")).resolve()
    except (OSError, ValueError):  # no checkout, a main one, or a submodule
        return None
    return common.parent if common.name == ".git" else common


def _git_folder(top: Path) -> Path:
    """Where the `.git` file of a worktree or submodule points."""
    return top / _line_of(top / ".git").removeprefix("gitdir: ")


def _line_of(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).strip()
