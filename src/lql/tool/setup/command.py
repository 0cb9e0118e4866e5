"""The command. It works out every change before it makes the first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.model.command import DRY_RUN, Command, Risk
from lql.model.options import Options, switch
from lql.model.results import Result, Row
from lql.runtime.session import Session
from lql.tool.skills import EVERYDAY, NAMES, places
from lql.tool.skills.commands import FOR_AGENT, IN_HOME, IN_PROJECT, is_for_project, reported

if TYPE_CHECKING:
    from lql.tool.setup.edits import Edit

_AGENT = FOR_AGENT.but(help="claude or codex")
_AUDIT = switch("audit", "also install the lql-audit skill")
_REMOVE = switch("remove", "take out what this command adds", aliases="uninstall undo delete")
_DRY_RUN = DRY_RUN.but(help="show the changes and make none")


def _setup(session: Session, options: Options) -> Result:
    agents, is_real = list(dict.fromkeys(options.all(_AGENT))), _DRY_RUN not in options
    if not agents:
        hint = " or ".join(session.request.line(list(options.adding(_AGENT, agent))) for agent in places.AGENTS)
        raise LqlError(Fault.MISSING_ARGUMENT, "Which agent is to be set up?", param=_AGENT.metavar, hint=hint)
    edits = [edit for agent in agents for edit in _edits(session, options, agent)]
    rows = [row for agent in agents for row in _skills(session, options, agent)]
    for edit in edits:
        if edit.entries and is_real:
            edit.apply()
        change = "removed" if _REMOVE in options else "added"
        rows += [{"path": str(edit.path), "change": change, "what": entry} for entry in edit.entries]
        rows += [{"path": str(edit.path), "change": "kept", "what": own.entry} for own in edit.kept]
        if not (edit.entries or edit.kept):
            rows.append({"path": str(edit.path), "change": "unchanged", "what": "settings"})
        for warning in filter(None, (own.warning for own in edit.kept)):
            session.console.warn(f"in {edit.path}, {warning}")
    if not is_real:
        session.console.note("nothing was changed", "dry run")
    elif "codex" in agents and _REMOVE not in options:
        session.console.note("Codex runs the hook once you have trusted it, and allowed reads outside its sandbox")
    return Result(rows, "changes")


def _edits(session: Session, options: Options, agent: str) -> Iterator["Edit"]:
    from lql.tool.setup import codex_config, edits, reads

    folder = places.settings_folder(agent, session.settings, project=is_for_project(options))
    remove = _REMOVE in options
    if agent == "claude":
        yield edits.of_settings(folder / "settings.json", reads.claude_allows(session.catalog), remove=remove)
    else:
        yield edits.of_settings(folder / "hooks.json", (), remove=remove)
        variable = codex_config.of_config(folder / "config.toml", remove=remove)
        allowed = [] if variable.kept else reads.codex_rules(session.catalog)
        rules = edits.of_rules(folder / "rules/lql.rules", allowed, remove=remove)
        yield from (rules, variable) if remove else (variable, rules)  # so that the rules never stand without it


def _skills(session: Session, options: Options, agent: str) -> Iterator[Row]:
    from lql.tool.skills.installing import Change, Outcome, install, needed_change, uninstall

    project, remove = IN_PROJECT in options, _REMOVE in options
    present = {folder for folder, _ in places.installed(session.settings, project=project)}
    wanted = () if remove else NAMES if _AUDIT in options else EVERYDAY
    for folder in (places.folder_of(agent, session.settings, project=project) / name for name in NAMES):
        if folder in present or folder.name in wanted:
            if _DRY_RUN in options:
                outcome = Outcome(folder, Change.REMOVED if remove else needed_change(folder))
            else:
                outcome = uninstall(folder) if remove else install(folder)
            row = reported(session, outcome)
            yield {"path": row["path"], "change": row["change"], "what": "skill"}


COMMANDS = (
    Command(
        "setup",
        "Set up Claude Code or Codex: the skills, the brief as a session starts, and reads without asking.",
        _setup,
        ("lql setup claude", "lql setup codex --project --dry-run", "lql setup claude --remove"),
        (IN_PROJECT, _AUDIT, _REMOVE, _DRY_RUN, IN_HOME),
        positional=(_AGENT,),
        risk=Risk.WRITE,
        local=True,
    ),
)
