"""Settings: what was detected, whether it works, who the key belongs to, and a repository's own file."""

import json
from collections.abc import Callable

from lql.errors import Fault, LqlError
from lql.grammar.aliases import check_aliases
from lql.handlers import display
from lql.host import files
from lql.linear import names, reads
from lql.model.command import OVERWRITE, WORKSPACE, Command, Risk
from lql.model.issue import LABEL, PROJECT, TEAM
from lql.model.kinds.teams import USER
from lql.model.name_rules import (
    LABEL_NAMES,
    PROJECT_NAMES,
    TEAM_NAMES,
    NameRule,
)
from lql.model.options import Options
from lql.model.results import Result, Row, without_empty
from lql.runtime.session import Session
from lql.settings.config import PROJECT_FILE

_ABOUT_ME = (*USER.detail, "workspace")
_TEAM = TEAM.but(help="the team of this folder")
_PROJECT = PROJECT.but(help="the project of new issues", clears=False)
_LABELS = LABEL.but(help="a label for new issues", split=True)


def _context(session: Session, options: Options) -> Result:
    settings, context = session.settings, session.settings.context
    data = {
        "folder": str(settings.cwd),
        "team": context.team,
        "project": context.project,
        "labels": list(context.labels),
        "from": context.source,
        "config": str(settings.config_path) if settings.has_config else None,
        "workspace": settings.pin and settings.pin.workspace,
        "policy": [policy.source for policy in settings.policies],
        "key_from": settings.key_source,
        "endpoint": "sandbox" if settings.sandbox else settings.url,
        "state": str(settings.state_path),
        "agent": settings.agent,
    }
    return Result(data, brief={name: value for name, value in data.items() if value or name in ("team", "key_from")})


def _me(session: Session, options: Options) -> Row:
    shown = display.columns(USER, options, _ABOUT_ME)
    viewer = reads.viewer(USER, USER.selection(shown.values()))
    session.linear.read(viewer)
    return display.row(viewer.require(), shown)


def _whoami(session: Session, options: Options) -> Result:
    me = _me(session, options)
    return Result(me, brief=without_empty({name: value for name, value in me.items() if name != "active"} or me))


def _doctor(session: Session, options: Options) -> Result:
    settings = session.settings

    def config() -> str:
        check_aliases(session.settings.config.aliases, session.catalog)
        return str(settings.config_path) if settings.has_config else "none, which is fine"

    def key() -> str:
        return "not needed" if settings.sandbox else settings.key and f"from {settings.key_source}"

    def api() -> str:
        me = _me(session, Options())
        return f"{me['handle']} in {me['workspace']}"

    def context() -> str:
        found = settings.context
        wanted = {TEAM_NAMES: (session.detected_team(),), PROJECT_NAMES: (found.project,), LABEL_NAMES: found.labels}
        _check_names(session, {rule: list(filter(None, words)) for rule, words in wanted.items()})
        return f"from {found.source}" if found.source else "no team detected, so reads cover all teams"

    def state() -> str:
        return str(session.writer.journal.path)

    checks: dict[str, Callable[[], str]] = {
        "config": config,
        "key": key,
        "api": api,
        "context": context,
        "journal": state,
    }
    rows: list[Row] = []
    for name, check in checks.items():  # each needs those before it
        try:
            rows.append({"check": name, "ok": True, "detail": check()})
        except LqlError as error:
            rows.append({"check": name, "ok": False, "detail": error.message})
            hint = (error.hint or error.fault.hint).replace("lql doctor", "lql context")
            return Result(
                rows,
                "checks",
                failure=LqlError(Fault.CHECK_FAILED, f"The {name} check failed: {error.message}", hint=hint),
            )
    return Result(rows, "checks")


def _check_names(session: Session, wanted: dict[NameRule, list[str]]) -> None:
    for rule, found in names.resolve(session.linear, wanted).items():
        for word in wanted[rule]:
            found.every(word)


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
        _check_names(session, {rule: options.all(option) for option, rule in rules.items()})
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
        "whoami",
        "Show whose key this is.",
        _whoami,
        ("lql whoami",),
        kind=USER,
        also=(
            "auth status",
            "auth whoami",
            "me",
            "viewer",
            "user me",
            "user current",
            "user whoami",
            "profile",
            "auth",
        ),
    ),
    Command(
        "context",
        "Show what was detected, and from where. It needs no key.",
        _context,
        ("lql context",),
        also=("config", "config view", "config list"),
    ),
    Command(
        "doctor",
        "Check the config, the key, the API and the journal. Exit 3 if a check fails.",
        _doctor,
        ("lql doctor",),
    ),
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
