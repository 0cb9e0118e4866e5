"""Word of a newer release, which never waits for the source."""

import sys
from pathlib import Path

from lql import __version__
from lql.host.machine import Host
from lql.tool.upgrade import versions
from lql.tool.upgrade.memory import Memory
from lql.tool.upgrade.source import SITE, Source


def newer_version(source: Source, state: Path, host: Host) -> str | None:
    """What the last check found. If that was over a day ago, another starts, for a later command to report."""
    memory = Memory(state, source)
    if memory.take_turn(host.clock.time()):
        check = [sys.executable, "-P", "-m", "lql.tool.upgrade.check", str(state)]
        host.programs.within(Path(SITE.anchor)).start_detached(check)
    newest = memory.newest()
    return newest if newest and versions.is_newer(newest, __version__) else None
