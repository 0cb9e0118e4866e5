"""Keeping a run in the workspace that it is meant for."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lql.errors import Fault, LqlError
from lql.model.command import AGENT, SANDBOX, WORKSPACE
from lql.model.options import Option
from lql.settings import keys

if TYPE_CHECKING:
    from lql.runtime.session import Session

# A quoted word is matched too, so that a command inside someone's text is passed over.
_COMMAND_IN_HINT = r"(?<=\s)'[^']*'|(?P<command>(?:^|(?<=: )|(?<= or ))lql (?!auth ))"


class WorkspaceCheck:
    """Compares the key's workspace with the pinned one, and with that of each URL on the command line.

    The question rides in the run's first request. Its answer is remembered for the key, so that a write with
    nothing to read first, such as a comment, needs no request for it next time.
    """

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._urls: dict[str, str] = {}
        self._pins: list[keys.WorkspacePin] = []
        self._confirmed: str | None = None

    def require(self, workspace: str, source: str) -> None:
        """Add a pin to the one that the settings have."""
        self._pins.append(keys.WorkspacePin(workspace, source))

    def _every_pin(self) -> list[keys.WorkspacePin]:
        return [*filter(None, [self._session.settings.required_workspace]), *self._pins]

    def require_for_url(self, workspace: str, url: str) -> None:
        self._urls.setdefault(workspace.lower(), url)

    def is_open(self) -> bool:
        """Whether Linear must still be asked. A remembered name only confirms, since a workspace can be renamed."""
        wanted = {*self._urls, *(pin.workspace for pin in self._every_pin())}
        return bool(wanted) and wanted != {self._confirmed or self._remembered()}

    def compare(self, actual: str) -> None:
        """Raise unless the key's workspace, `actual`, is the one that is meant."""
        settings = self._session.settings
        if not settings.sandbox:
            with suppress(LqlError):  # it only saves a request
                self._session.state.remember_workspace(settings.url, settings.key, actual)
        if pin := next((pin for pin in self._every_pin() if pin.workspace != actual), None):
            message = f"The key from {settings.key_source} is for {actual}, but {pin.source} names {pin.workspace}."
            hint = None if pin.on_command_line else self._line_for(pin.workspace)
            raise LqlError(Fault.WRONG_WORKSPACE, message, hint=hint)
        for workspace, url in self._urls.items():
            if workspace != actual:
                message = f"That URL is of the workspace {workspace}, and this is {actual}."
                raise LqlError(Fault.OTHER_WORKSPACE, message, hint=self._line_for(workspace), given=url)
        self._confirmed = actual

    def _remembered(self) -> str | None:
        settings = self._session.settings
        if settings.sandbox:
            return None
        if settings.key_origin and settings.key_origin.login:
            return settings.key_origin.login.workspace
        with suppress(LqlError):
            return self._session.state.remembered_workspace(settings.url, settings.key)
        return None

    def _line_for(self, workspace: str) -> str | None:
        """Return the caller's line for that workspace, if there is a key for it and the line names no other."""
        settings, request = self._session.settings, self._session.request
        if settings.sandbox or WORKSPACE.name in settings.host.fixed or self._urls.keys() - {workspace}:
            return None
        if not keys.source_for(workspace, settings.config, settings.logins):
            return None
        kept = [given for given in request.options if given.option.name != WORKSPACE.name]
        return request.line(kept, [WORKSPACE.flag, workspace])


def refuse_override(session: "Session") -> None:
    """Refuse a call that sets aside what `lql mcp` was started with. On a read, --agent only selects."""
    fixed, options = session.host.fixed, session.options
    held: list[Option[Any]] = [SANDBOX, WORKSPACE] if fixed.keys() & {SANDBOX.name, WORKSPACE.name} else []
    if AGENT.name in fixed and session.command.writes:
        held.append(AGENT)
    for option in held:
        if option in options and options[option] != fixed.get(option.name):
            flags = " ".join(f"--{name}" if value is True else f"--{name} {value}" for name, value in fixed.items())
            message = f"This server was started with {flags}, which holds for every call."
            hint = f"Leave out {option.flag}, or ask the user to start the server differently."
            raise LqlError(Fault.NOT_AVAILABLE, message, param=option.flag, hint=hint)


def keep_workspace_in_hint(error: LqlError, session: "Session") -> None:
    """Repeat the line's --workspace or --sandbox in the hint. Without it, `lql retry 3` means another write."""
    options = session.request.options
    if SANDBOX in options:
        flag, words = SANDBOX.flag, SANDBOX.flag
    elif WORKSPACE in options:
        flag, words = WORKSPACE.flag, f"{WORKSPACE.flag} {options[WORKSPACE]}"
    else:
        return
    hint = error.hint or error.fault.hint
    if flag not in hint and "--help" not in hint:
        error.hint = re.sub(_COMMAND_IN_HINT, lambda found: f"lql {words} " if found["command"] else found[0], hint)
