"""`lql doctor`: whether the settings work."""

from collections.abc import Callable

from lql.errors import Fault, LqlError
from lql.grammar.aliases import check_aliases
from lql.linear import names
from lql.model.command import Command
from lql.model.name_rules import (
    LABEL_NAMES,
    PROJECT_NAMES,
    TEAM_NAMES,
)
from lql.model.options import Options
from lql.model.results import Result, Row
from lql.runtime.session import Session
from lql.tool.whoami import describe_user


def _doctor(session: Session, options: Options) -> Result:
    settings = session.settings

    def config() -> str:
        check_aliases(session.settings.config.aliases, session.catalog)
        return str(settings.config_path) if settings.has_config else "none, which is fine"

    def key() -> str:
        return "not needed" if settings.sandbox else settings.key and f"from {settings.key_source}"

    def api() -> str:
        me = describe_user(session, Options())
        return f"{me['handle']} in {me['workspace']}"

    def context() -> str:
        found = settings.context
        wanted = {TEAM_NAMES: (session.detected_team(),), PROJECT_NAMES: (found.project,), LABEL_NAMES: found.labels}
        names.require(session.linear, {rule: list(filter(None, words)) for rule, words in wanted.items()})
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


COMMANDS = (
    Command(
        "doctor",
        "Check the config, the key, the API and the journal. Exit 3 if a check fails.",
        _doctor,
        ("lql doctor",),
        offline=True,
    ),
)
