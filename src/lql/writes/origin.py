"""The settings files of the folder where a write was made, so that removing the folder lifts none of its bounds."""

import os
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host.worktrees import folders_above
from lql.model.results import Row
from lql.settings.config import PROJECT_FILE


def facts_of(cwd: Path) -> Row:
    """The files that apply there, and the places in a linked worktree's repository where one may yet be put."""
    own, places = {cwd, *cwd.parents}, _places(cwd)
    return {
        "settings_files": [str(path) for path in places if os.path.isfile(path)],  # noqa: PTH113 (is_file can raise)
        "repository_files": [str(path) for path in places if path.parent not in own],
    }


def refuse_lost_settings(op: int, facts: Row, made_in: Path, here: Path) -> None:
    """Raise if a file that bounded the write went with its folder, or can no longer be found from there."""
    found = {*_places(made_in), *_places(here)}
    removed = (path for path in map(Path, facts.get("settings_files", ())) if not os.path.isdir(path.parent))  # noqa: PTH112
    cut_off = (path for path in map(Path, facts.get("repository_files", ())) if path not in found)
    if lost := next(removed, None) or next(filter(os.path.isfile, cut_off), None):
        message = f"Op {op} was made in {made_in}, which is gone, so it cannot be held to {lost}. Nothing was sent."
        hint = f"Run its command again in the repository that it is for; to see it: lql log {op}"
        raise LqlError(Fault.DENIED, message, hint=hint)


def _places(cwd: Path) -> list[Path]:
    return [folder / PROJECT_FILE for folder in folders_above(cwd)]
