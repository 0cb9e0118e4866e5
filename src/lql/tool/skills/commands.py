"""The manuals for agents: listing, reading and installing them."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.command import Command, Risk
from lql.model.options import Option, Options, switch
from lql.model.results import Result, Row, plain, without_empty
from lql.runtime.session import Session
from lql.tool.skills import EVERYDAY, NAMES, places

if TYPE_CHECKING:
    from lql.tool.skills.installing import Outcome

NAME = Option("name", values.choice({name: name.removeprefix("lql-") for name in NAMES}), "NAME", ", ".join(NAMES))
CHOSEN = NAME.but(split=True)
FOR_AGENT = Option(
    "agent",
    values.choice({agent: f"{agent}code" for agent in places.AGENTS}),
    "NAME",
    f"{' or '.join(places.AGENTS)}; by default, those found on this machine",
    aliases="for target",
    implies={agent: agent for agent in places.AGENTS},
    split=True,
)
IN_PROJECT = switch("project", "into this repository rather than your home folder", aliases="local repo")
IN_HOME = switch("global", aliases="user home", short="g")
REFRESH = switch("refresh", "only those installed already, at home and in this repository")


def _list(session: Session, options: Options) -> Result:
    from lql.tool.skills import shipped

    return Result([{"name": name, "description": shipped.description(name)} for name in NAMES], "skills")


def _read(session: Session, options: Options) -> Result:
    from lql.tool.skills import shipped

    return plain(shipped.text(options.get(NAME) or NAMES[0]))


def _install(session: Session, options: Options) -> Result:
    from lql.tool.skills.installing import install

    return _each(session, install, _installed(session, options) if REFRESH in options else _wanted(session, options))


def _uninstall(session: Session, options: Options) -> Result:
    from lql.tool.skills.installing import uninstall

    # A repository's copies may be a team's, so they go only when named.
    scoped = options if IN_PROJECT in options else options.adding(IN_HOME, True)
    return _each(session, uninstall, _installed(session, scoped))


def is_for_project(options: Options) -> bool:
    if IN_PROJECT in options and IN_HOME in options:
        message = "--project and --global name different places."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=IN_HOME.flag)
    return IN_PROJECT in options


def reported(session: Session, outcome: "Outcome") -> Row:
    folder, change, backup = outcome
    if backup:
        session.console.warn(f"{folder.name} had edits, which are kept in {backup}")
    return {"path": str(folder), "change": change.value, "backup": backup and str(backup)}


def _each(session: Session, act: Callable[[Path], "Outcome"], folders: list[Path]) -> Result:
    rows = [reported(session, act(folder)) for folder in dict.fromkeys(folders)]
    return Result(rows, "skills", brief=None if any(row["backup"] for row in rows) else list(map(without_empty, rows)))


def _wanted(session: Session, options: Options) -> list[Path]:
    settings, project = session.settings, is_for_project(options)
    agents = options.all(FOR_AGENT) or [a for a in places.AGENTS if places.is_present(a, settings, project=project)]
    if not agents:
        hint = " or ".join(session.request.line(ending=[FOR_AGENT.flag, agent]) for agent in places.AGENTS)
        message = "Neither Claude Code nor Codex was found on this machine."
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=FOR_AGENT.flag, hint=hint)
    present = {folder for folder, _ in places.installed(settings, project=project)}
    folders = [places.folder_of(agent, settings, project=project) / name for agent in agents for name in NAMES]
    if CHOSEN in options:
        return [folder for folder in folders if folder.name in options.all(CHOSEN)]
    return [folder for folder in folders if folder.name in EVERYDAY or folder in present]


def _installed(session: Session, options: Options) -> list[Path]:
    """Those that lql put there, narrowed by the arguments."""
    settings, names = session.settings, options.all(CHOSEN) or NAMES
    scopes = [True] if is_for_project(options) else [False] if IN_HOME in options else [False, True]
    agents = options.all(FOR_AGENT) or places.AGENTS
    allowed = {places.folder_of(agent, settings, project=scope) for agent in agents for scope in scopes}
    found = [folder for scope in scopes for folder, _ in places.installed(settings, project=scope)]
    return [folder for folder in found if folder.name in names and folder.parent in allowed]


INSTALL = Command(
    "skills install",
    "Install the manuals for Claude Code and Codex; lql-audit only if named. A copy is kept of any that you edited.",
    _install,
    ("lql skills install", "lql skills install lql --project --agent claude"),
    (IN_PROJECT, FOR_AGENT, REFRESH, IN_HOME),
    positional=(CHOSEN,),
    risk=Risk.WRITE,
    local=True,
)
COMMANDS = (
    Command(
        "skills list",
        "List the manuals for agents that ship with this version.",
        _list,
        ("lql skills list",),
        offline=True,
    ),
    Command(
        "skills read",
        "Print a manual; by default the main one.",
        _read,
        ("lql skills read lql-planning",),
        positional=(NAME,),
        offline=True,
    ),
    INSTALL,
    Command(
        "skills uninstall",
        "Remove the manuals that lql installed. A copy is kept of any that you edited.",
        _uninstall,
        ("lql skills uninstall lql-audit",),
        (IN_PROJECT.but(help="from this repository rather than your home folder"), FOR_AGENT, IN_HOME),
        positional=(CHOSEN,),
        risk=Risk.DESTRUCTIVE,
        local=True,
    ),
)
