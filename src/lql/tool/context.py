"""`lql context`: the settings that were detected, and from where."""

from lql.model.command import AGENT, Command
from lql.model.options import Options
from lql.model.results import Result
from lql.runtime.session import Session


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


COMMANDS = (
    Command(
        "context",
        "Show what was detected, and from where. It needs no key.",
        _context,
        ("lql context",),
        (AGENT,),
        offline=True,
    ),
)
