"""Where agents look for skills, and which of ours are there. Every command asks, so this must stay cheap."""

import os
from collections.abc import Iterator
from pathlib import Path

from lql.settings.environment import Settings
from lql.tool.skills import FILE_NAME, NAMES, VERSION_KEY

AGENTS = {"claude": ".claude", "codex": ".agents"}
"""Each agent, and the folder that holds its `skills`, in a home or a project."""
_FRONT_MATTER_BYTES = 4096


def folder_of(agent: str, settings: Settings, *, project: bool) -> Path:
    if project:
        return _project_root(settings.cwd) / AGENTS[agent] / "skills"
    moved = settings.host.variable("CLAUDE_CONFIG_DIR") if agent == "claude" else None
    return (settings.absolute(moved) if moved else settings.home / AGENTS[agent]) / "skills"


def settings_folder(agent: str, settings: Settings, *, project: bool) -> Path:
    """Claude Code keeps its settings beside its skills, and Codex in a folder of their own."""
    if agent == "claude":
        return folder_of(agent, settings, project=project).parent
    if project:
        return _project_root(settings.cwd) / ".codex"
    return settings.absolute(settings.host.variable("CODEX_HOME") or "~/.codex")


def is_present(agent: str, settings: Settings, *, project: bool) -> bool:
    """An agent that has run here has left a folder of its own."""
    signs = [folder_of(agent, settings, project=scope).parent for scope in {False, project}]
    return any(map(os.path.isdir, [*signs, settings_folder(agent, settings, project=False)]))


def installed(settings: Settings, *, project: bool) -> Iterator[tuple[Path, str]]:
    """The folder and version of each skill that some lql has installed."""
    for agent in AGENTS:
        folder = folder_of(agent, settings, project=project)
        for name in NAMES if os.access(folder, os.X_OK) else ():
            if version := _version_in(f"{folder}/{name}/{FILE_NAME}"):
                yield folder / name, version


def _project_root(cwd: Path) -> Path:
    return next((folder for folder in (cwd, *cwd.parents) if os.access(f"{folder}/.git", os.F_OK)), cwd)


def _version_in(path: str) -> str | None:
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs more than the read)
            head = stream.read(_FRONT_MATTER_BYTES).decode(errors="replace")
    except OSError:
        return None
    value = head.partition("\n---")[0].partition(f" {VERSION_KEY}:")[2].partition("\n")[0]
    return value.strip("\"' \r")[:40] or None
