"""What lql has to say unasked."""

from contextlib import suppress

from lql import __version__
from lql.errors import LqlError
from lql.model.command import Command
from lql.model.results import Notice
from lql.settings.environment import Settings
from lql.tool.skills import places
from lql.tool.upgrade import source


def pending(settings: Settings, command: Command) -> dict[str, Notice]:
    if settings.host.is_on("CI") or settings.host.is_on("LQL_NO_NOTICES"):
        return {}
    notices = {}
    for name, look in [("skills", _drifted_skill), *[("update", _newer_release)] * command.uses_network]:
        with suppress(OSError, ValueError, LqlError):  # the command has done its work, and must not fail over this
            if notice := look(settings):
                notices[name] = notice
    return notices


def _drifted_skill(settings: Settings) -> Notice | None:
    for project in (False, True):
        for folder, version in places.installed(settings, project=project):
            if version != __version__ and not source.was_replaced():
                message = f"The installed skill {folder.name} is for lql {version}; this is {__version__}."
                return Notice(message, "lql skills install --refresh")
    return None


def _newer_release(settings: Settings) -> Notice | None:
    if origin := source.recorded():
        from lql.tool.upgrade import news

        if version := news.newer_version(origin, settings.state_path, settings.host):
            return Notice(f"lql {version} is out; this is {__version__}.", "lql upgrade")
    return None
