"""The files that make this repository a plugin catalogue for Claude Code and Codex. `make docs` writes them."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lql import __version__
from lql.tool.setup.edits import HOOK_GROUP
from lql.tool.skills import EVERYDAY, FILE_NAME, shipped

FOLDER = Path("plugins/lql")
_SOURCE = f"./{FOLDER.as_posix()}"
_DESCRIPTION = "Linear for coding agents: skills for the lql command line, and a brief as each session starts."
_OWNER = {"name": "lql"}
_MANIFEST = {"name": "lql", "version": __version__, "description": _DESCRIPTION, "author": _OWNER, "license": "MIT"}
_DOCUMENTS = {
    Path(".claude-plugin/marketplace.json"): {
        "name": "lql",
        "description": _DESCRIPTION,
        "owner": _OWNER,
        "plugins": [{"name": "lql", "source": _SOURCE, "description": _DESCRIPTION}],
    },
    Path(".agents/plugins/marketplace.json"): {
        "name": "lql",
        "plugins": [
            {
                "name": "lql",
                "source": {"source": "local", "path": _SOURCE},
                "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
                "category": "Productivity",
            }
        ],
    },
    FOLDER / ".claude-plugin/plugin.json": _MANIFEST,
    FOLDER / ".codex-plugin/plugin.json": {**_MANIFEST, "skills": "./skills/"},
    FOLDER / "hooks/hooks.json": {"hooks": {"SessionStart": [HOOK_GROUP]}},
}


def _document(path: Path) -> list[str]:
    return [json.dumps(_DOCUMENTS[path], indent=2)]


def _skill(name: str) -> list[str]:
    return [shipped.text(name).removesuffix("\n")]


PAGES: dict[Path, Callable[[], list[str]]] = {
    **{path: partial(_document, path) for path in _DOCUMENTS},
    **{FOLDER / "skills" / name / FILE_NAME: partial(_skill, name) for name in EVERYDAY},
}
