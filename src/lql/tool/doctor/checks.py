"""The checks, and their report."""

import platform
from collections.abc import Callable
from functools import partial

from lql import __version__
from lql.errors import Fault, LqlError
from lql.grammar.aliases import check_aliases
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.model import values
from lql.model.command import DRY_RUN, Command, Risk
from lql.model.kinds.teams import USER
from lql.model.name_rules import LABEL_NAMES, PROJECT_NAMES, TEAM_NAMES
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.runtime.session import Session
from lql.tool.doctor import server
from lql.tool.doctor.server import Finding

_WRITE = switch("write", "try what the guarantees assume, on a scratch issue in --team KEY", aliases="live")
_TEAM = Option("team", values.name, "KEY", "the team to check")
_OF_THE_SERVER = {"schema": server.schema, "subscription": server.subscription, "quota": server.quota}


def _report(findings: dict[str, Finding]) -> Result:
    rows = [{"check": name, "ok": found.ok, "detail": found.detail} for name, found in findings.items()]
    for name, found in findings.items():
        if found.ok is False:
            failure = LqlError(Fault.CHECK_FAILED, f"The {name} check failed: {found.detail}", hint=found.hint)
            return Result(rows, "checks", failure=failure)
    return Result(rows, "checks")


def _actor(session: Session) -> tuple[str, str]:
    """Who is acting: by name, and by kind alone."""
    viewer = reads.viewer(USER, ("id displayName app organization{urlKey}",))
    session.linear.read(viewer)
    me, settings = viewer.require(), session.settings
    is_token = session.linear.credential.authorization().startswith("Bearer ")
    means = "the sandbox" if settings.sandbox else "OAuth" if is_token else "a personal key"
    kind = f"{'an app' if me.get('app') else 'a person'}, through {means}"
    return f"{me['displayName']} in {me['organization']['urlKey']}", kind


def _doctor(session: Session, options: Options) -> Result:
    settings = session.settings

    def config() -> str:
        check_aliases(session.settings.config.aliases, session.catalog)
        return str(settings.config_path) if settings.has_config else "none, which is fine"

    def key() -> str:
        return "not needed" if settings.sandbox else settings.key and f"from {settings.key_source}"

    def context() -> str:
        found = settings.context
        wanted = {
            TEAM_NAMES: (options.get(_TEAM) or session.detected_team(),),
            PROJECT_NAMES: (found.project,),
            LABEL_NAMES: found.labels,
        }
        names.require(session.linear, {rule: list(filter(None, words)) for rule, words in wanted.items()})
        if _TEAM in options:
            return f"from {_TEAM.flag}"
        return f"from {found.source}" if found.source else "no team detected, so reads cover all teams"

    def state() -> str:
        return str(session.writer.journal.path)

    def passes(check: Callable[[], str]) -> Finding:
        return Finding(True, check())

    def of_server(check: Callable[[Linear], Finding]) -> Finding:
        return check(session.linear)

    own = {
        "config": config,
        "key": key,
        "api": lambda: ": ".join(_actor(session)),
        "context": context,
        "journal": state,
    }
    checks: dict[str, Callable[[], Finding]] = {name: partial(passes, check) for name, check in own.items()}
    checks |= {name: partial(of_server, check) for name, check in _OF_THE_SERVER.items()}
    findings = {}
    for name, check in checks.items():
        try:
            findings[name] = check()
        except LqlError as error:
            hint = (error.hint or error.fault.hint).replace("lql doctor", "lql context")
            findings[name] = Finding(False, error.message, hint)
            break  # each needs those before it
    else:
        session.console.note(f"write access is untested; to try it: lql doctor {_WRITE.flag} {_TEAM.flag} KEY")
    return _report(findings)


def _try_writes(session: Session, options: Options) -> Result:
    from lql.tool.doctor.experiment import TITLE, Experiment, tried

    linear, (_, actor) = session.linear, _actor(session)
    key = session.in_service(options[_TEAM])
    team = names.resolve(linear, {TEAM_NAMES: [key]})[TEAM_NAMES].one(key)
    findings = {
        "versions": Finding(True, f"lql {__version__}, Python {platform.python_version()}, {platform.system()}"),
        "actor": Finding(True, actor),
    }
    with session.writer.experiment() as mutate:
        if DRY_RUN in options:
            return Result({"dry_run": True, "team": team["key"], "would_create_and_trash": TITLE})
        experiment = Experiment(linear, mutate, team)
        try:
            findings |= experiment.findings()
        finally:
            for issue in experiment.left_behind.values():
                session.console.warn(f"a scratch issue may be left; to trash it: lql delete {issue}")
    findings |= {name: tried(partial(check, linear)) for name, check in _OF_THE_SERVER.items()}
    hint = "The report on stdout holds no data of the workspace: paste it into a bug report."
    return _report({name: found._replace(hint=found.hint or hint) for name, found in findings.items()})


_DOCTOR = Command(
    "doctor",
    "Check the config, key, journal and server's schema, and show the subscription and quota. Exit 3 on a failure.",
    _doctor,
    ("lql doctor", "lql doctor --write --team ENG"),
    (_WRITE, _TEAM),
    offline=True,
)
_WRITING = _DOCTOR._replace(
    run=_try_writes,
    examples=_DOCTOR.examples[1:],
    required=(_TEAM,),
    risk=Risk.WRITE,
    can_retry=False,
)
COMMANDS = (_DOCTOR._replace(with_switch=(_WRITE, _WRITING)),)
