"""Which API key a run uses, and which workspace that key must belong to."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import Fault, LqlError
from lql.host.machine import Host
from lql.model import absence
from lql.settings.config import Config

if TYPE_CHECKING:
    from lql.settings.logins import Login, Logins

KEY_VARIABLE = "LINEAR_API_KEY"
SECRET_VARIABLE = "LINEAR_CLIENT_SECRET"


class WorkspacePin(NamedTuple):
    """The URL key of the workspace that a run is meant for, and the setting that says so."""

    workspace: str
    source: str
    on_command_line: bool = False


class KeySource(NamedTuple):
    """Where a key comes from: it is either at hand, or printed by a command.

    login       the stored login that has it, whose workspace was checked when it was stored.
    meant_for   the workspace that the config gives this command for, which is still to be checked.
    is_token    it is known to be an OAuth token, whatever its shape.
    """

    name: str
    key: str = ""
    command: Sequence[str] = ()
    login: "Login | None" = None
    meant_for: str | None = None
    is_token: bool = False

    def read(self, host: Host) -> str:
        key = self.key or _run_key_command(self.command, host)
        if not (key.isascii() and key.isprintable()):
            raise LqlError(Fault.BAD_KEY, f"The key from {self.name} is not one line of plain characters.")
        if cause := absence.cause(key):
            # The redaction of the key would hide its name.
            what = re.sub(r"^is .+, (?=a variable|a placeholder)", "is ", cause)
            raise LqlError(Fault.BAD_KEY, f"The key from {self.name} {what}.", hint="Give it the key itself.")
        return key.removeprefix("Bearer ").strip()


def stored_source(pin: WorkspacePin | None, config: Config, logins: "Logins") -> KeySource | None:
    """Return the first of: the pinned or default workspace's key, [auth], and the only workspace's."""
    workspace = pin.workspace if pin else logins.default
    if workspace and (source := source_for(workspace, config, logins)):
        return source
    if config.key_command:
        return KeySource("[auth]", command=config.key_command)
    known = workspaces_with_a_key(config, logins)
    return source_for(known[0], config, logins) if len(known) == 1 and not pin else None


def source_for(workspace: str, config: Config, logins: "Logins") -> KeySource | None:
    if login := logins.named(workspace):
        return KeySource(f"the login to {workspace}", login.key, login=login)
    if command := config.workspace_key_commands.get(workspace):
        return KeySource(f"[auth.workspaces.{workspace}]", command=command, meant_for=workspace)
    return None


def workspaces_with_a_key(config: Config, logins: "Logins") -> list[str]:
    return sorted({*(login.workspace for login in logins.usable()), *config.workspace_key_commands})


def missing_key(pin: WorkspacePin | None, config: Config, logins: "Logins") -> LqlError:
    """Return the error for a run that has no key to use."""
    known = workspaces_with_a_key(config, logins)
    if pin:
        others = f" There are keys for {', '.join(known)}." if known else ""
        message = f"No key for the workspace {pin.workspace}, which {pin.source} names.{others}"
        return LqlError(Fault.MISSING_KEY, message, hint="Ask the user to give its key to: lql auth login")
    if known:
        message = f"There are keys for {', '.join(known)}, and none is the default."
        return LqlError(Fault.MISSING_KEY, message, field="workspace", candidates=known)
    if logins.of_every_endpoint():
        return LqlError(Fault.MISSING_KEY, "The stored keys were given for another endpoint, and are sent to no other.")
    return LqlError(
        Fault.MISSING_KEY, f"No Linear API key: there is no login, no {KEY_VARIABLE} and no [auth] command."
    )


def _run_key_command(command: Sequence[str], host: Host) -> str:
    from lql.host.programs import Programs

    # Not `host.programs`, which refuses a confined caller: this command is the user's own.
    finished = Programs(host.env, host.cwd).run(command, timeout=60)
    if not (finished.ok and finished.out):
        # Its arguments are not shown: `echo KEY` is a command too.
        named = " ".join(command[:2] if command[0] == "op" else command[:1])
        reason = "it printed nothing" if finished.ok else finished.problem
        raise LqlError(Fault.KEY_COMMAND_FAILED, f"The [auth] command `{named}` gave no key: {reason}")
    return finished.out
