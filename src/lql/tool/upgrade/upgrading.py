"""Replacing this copy with a release, and proving that it was replaced."""

import json
import shlex
import sys
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host.programs import Programs
from lql.model.results import Row
from lql.tool.upgrade import installers, source, versions
from lql.tool.upgrade.tags import Release, without_login

_INSTALL_SECONDS = 600
_LQL = (sys.executable, "-P", "-m", "lql")
"""Whichever version is installed by the time it runs."""


def require_source() -> source.Source:
    if found := source.recorded():
        return found
    checkout = source.SITE.parent
    if not source.RECORDS.exists() and (checkout / ".git").exists():
        hint = shlex.join(["git", "-C", str(checkout), "pull"])
        raise LqlError(Fault.CANNOT_UPGRADE, f"This copy runs from the checkout {checkout}.", hint=hint)
    raise LqlError(Fault.CANNOT_UPGRADE, "This copy was not installed from git, so it has no source to ask.")


def install(release: Release, origin: source.Source, programs: Programs) -> str:
    """Returns the name of the installer that did it."""
    installer = installers.owner(installers.running())
    command = [*installer.command, installers.requirement(release, origin.subdirectory)]
    hint = f"To see all that it says: {without_login(shlex.join(command))}"
    # Not in the caller's folder, where a project's settings could choose the index for our dependencies.
    finished = programs.within(Path(source.SITE.anchor)).run(command, timeout=_INSTALL_SECONDS)
    if not finished.ok:
        message = without_login(f"{installer.name} failed: {finished.first_error}")
        raise LqlError(Fault.CANNOT_UPGRADE, message, hint=hint)
    answer = programs.run([*_LQL, "--version"])
    now = answer.out.rpartition(" ")[2]
    if versions.numbers(now) != versions.numbers(release.version):
        state = f"is version {now}" if answer.ok else f"does not start: {answer.problem}"
        message = f"{installer.name} installed {release.tag}, but this copy {state}."
        raise LqlError(Fault.CANNOT_UPGRADE, message, hint=hint)
    return installer.name


def refresh_skills(programs: Programs) -> list[Row]:
    """The new version does it: this process still runs the old one."""
    finished = programs.run([*_LQL, "skills", "install", "--refresh", "--format", "json"])
    if finished.ok:
        return list(json.loads(finished.out)["data"])
    message = "lql was upgraded, but its installed skills could not be refreshed."
    raise LqlError(Fault.UNWRITABLE_FILE, message, hint="lql skills install --refresh")
