"""`lql init`: writing a repository's own settings."""

import json

from lql.errors import Fault, LqlError
from lql.host import files
from lql.linear import names, reads
from lql.model.command import OVERWRITE, WORKSPACE, Command, Risk
from lql.model.issue import LABEL, PROJECT, TEAM
from lql.model.kinds.teams import USER
from lql.model.name_rules import (
    LABEL_NAMES,
    PROJECT_NAMES,
    TEAM_NAMES,
)
from lql.model.options import Options
from lql.model.results import Result, without_empty
from lql.runtime.session import Session
from lql.settings.config import PROJECT_FILE

_TEAM = TEAM.but(help="the team of this folder")
_PROJECT = PROJECT.but(help="the project of new issues", clears=False)
_LABELS = LABEL.but(help="a label for new issues", split=True)


def _workspace_of_key(session: Session) -> str:
    viewer = reads.viewer(USER, ("id organization{urlKey}",))
    session.linear.read(viewer)
    return str(viewer.require()["organization"]["urlKey"])


def _init(session: Session, options: Options) -> Result:
    settings, path = session.settings, session.settings.cwd / PROJECT_FILE
    files.check_writable(path, overwrite=OVERWRITE in options)
    if any(file.path == path and file.policy.forbids_anything for file in settings.project_files):
        raise LqlError(Fault.DENIED, f"{path} holds a policy, which replacing it would lift.")
    workspace = options.get(WORKSPACE)
    if settings.sandbox or settings.key_source:
        rules = {_TEAM: TEAM_NAMES, _PROJECT: PROJECT_NAMES, _LABELS: LABEL_NAMES}
        names.require(session.linear, {rule: options.all(option) for option, rule in rules.items()})
        workspace = workspace if settings.sandbox else _workspace_of_key(session)
    else:
        session.console.note("there is no key, so the names were not checked")
    named = {"team": options.get(_TEAM), "project": options.get(_PROJECT), "labels": options.all(_LABELS)}
    chosen = without_empty({"workspace": workspace} | named)
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in chosen.items()]
    files.write_atomically(path, "".join(lines).encode())
    return Result({"path": str(path)} | chosen)


COMMANDS = (
    Command(
        "init",
        f"Write {PROJECT_FILE}, which pins the workspace and sets the team for this folder and those below it.",
        _init,
        ("lql init --team PROD",),
        (_TEAM, _PROJECT, _LABELS, OVERWRITE.but(help="replace an existing file", aliases="force")),
        one_of=(_TEAM, WORKSPACE),
        spare=(_TEAM,),
        risk=Risk.WRITE,
        local=True,
    ),
)
