"""The command by which the installer that owns this copy replaces it."""

import shlex
import site
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from lql.errors import Fault, LqlError
from lql.tool.upgrade import DISTRIBUTION
from lql.tool.upgrade.source import RECORDS, SITE
from lql.tool.upgrade.tags import Release

MCP_REQUIREMENT = "mcp>=2.4,<3"


class Environment(NamedTuple):
    """Where a copy is installed. `installer` is the name that the installer left in its records."""

    prefix: Path
    python: str
    installer: str
    per_user: bool = False


class Installer(NamedTuple):
    name: str
    command: tuple[str, ...]


def running() -> Environment:
    record = RECORDS / "INSTALLER"
    installer = record.read_text(encoding="utf-8", errors="replace").strip() if record.exists() else "pip"
    per_user = bool(site.ENABLE_USER_SITE) and Path(site.getusersitepackages()) == SITE
    return Environment(Path(sys.prefix), sys.executable, installer.lower(), per_user)


def requirement(release: Release, subdirectory: str = "") -> str:
    """A URL alone, so that there is no name to look up in an index."""
    fragment = f"#subdirectory={quote(subdirectory)}" if subdirectory else ""
    return f"git+{release.repository}@{release.tag}{fragment}"


def owner(environment: Environment) -> Installer:
    """Its command lacks only the requirement."""
    prefix, python = environment.prefix, environment.python
    is_own_tool = prefix.name == DISTRIBUTION  # rather than an addition to another tool's environment
    if is_own_tool and (prefix / "pipx_metadata.json").exists():
        return Installer("pipx", ("pipx", "install", "--force"))
    if is_own_tool and (prefix / "uv-receipt.toml").exists():
        return Installer("uv", ("uv", "tool", "install"))
    if environment.installer == "uv" and prefix.parent.name.startswith("archive-v"):
        hint = "Give uvx the newer tag, or keep a copy with uv tool install."
        raise LqlError(Fault.CANNOT_UPGRADE, "This copy is a temporary one in uv's cache.", hint=hint)
    if environment.installer == "uv":
        return Installer("uv", ("uv", "pip", "install", "--python", python))
    if environment.installer == "pip":
        return Installer("pip", (python, "-P", "-m", "pip", "install", *["--user"] * environment.per_user))
    message = f"This copy belongs to {environment.installer[:40]}, not to uv, pipx or pip."
    raise LqlError(Fault.CANNOT_UPGRADE, message, hint="Upgrade it with that program.")


def mcp_command(environment: Environment) -> str:
    """Return the command that adds the `mcp` extra to this copy.

    It names the SDK, not `lql-py[mcp]`: lql is on no index, so a package of that name there is someone else's.
    """
    prefix, python = environment.prefix, environment.python
    if (prefix / "pipx_metadata.json").exists():
        return shlex.join(["pipx", "inject", prefix.name, MCP_REQUIREMENT])
    if environment.installer == "uv":
        return shlex.join(["uv", "pip", "install", "--python", python, MCP_REQUIREMENT])
    return shlex.join([python, "-m", "pip", "install", *["--user"] * environment.per_user, MCP_REQUIREMENT])
