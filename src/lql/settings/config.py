"""What the user's config file and a repository's .lql.toml can say. `config_files` reads them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lql.model.command import Aliases
from lql.model.policy import Policy

PROJECT_FILE = ".lql.toml"


class Context(NamedTuple):
    """What a folder implies, and which setting said so."""

    team: str | None = None
    project: str | None = None
    labels: tuple[str, ...] = ()
    source: str | None = None


class ProjectFile(NamedTuple):
    """A repository's .lql.toml. An empty [policy] forbids nothing, but counts for `has_policy`."""

    path: Path
    context: Context
    workspace: str | None
    policy: Policy
    has_policy: bool
    dismissed_findings: tuple[str, ...] = ()


class Config(NamedTuple):
    key_command: tuple[str, ...] = ()
    workspace_key_commands: Mapping[str, tuple[str, ...]] = {}
    policy: Policy = Policy("")
    team: str | None = None
    states: tuple[str, ...] | None = None
    limit: int = 50
    sort: str | None = None
    fields: tuple[str, ...] = ()
    format: str | None = None
    contexts: Mapping[str, Context] = {}
    state_aliases: Mapping[str, str] = {}
    retired_teams: Mapping[str, str] = {}
    aliases: Aliases = Aliases()
