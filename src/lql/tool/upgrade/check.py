"""The update check, which runs as a detached process: `python -m lql.tool.upgrade.check STATE_FOLDER`."""

import sys
from contextlib import suppress
from pathlib import Path

from lql.errors import LqlError
from lql.host.process import this_process
from lql.host.programs import Programs
from lql.tool.upgrade import source, tags
from lql.tool.upgrade.memory import Memory


def ask(origin: source.Source, state: Path, programs: Programs) -> tags.Release | None:
    """The newest release, which is also kept for the notice."""
    release = tags.newest(origin, programs)
    with suppress(OSError, LqlError):
        Memory(state, origin).remember(release.version if release else None)
    return release


if __name__ == "__main__" and (_recorded := source.recorded()):
    ask(_recorded, Path(sys.argv[1]), this_process().programs)
