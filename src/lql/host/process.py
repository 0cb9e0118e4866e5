"""The one place that reads the process's globals."""

import os
import sys
from pathlib import Path

from lql.host.machine import Host, StdinSource


def this_process() -> Host:
    """Return the host that this process is at this moment. Later changes to its environment do not reach it."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user without one)
    return Host(
        env=dict(os.environ),
        cwd=_working_folder(),
        home=home if home.is_absolute() else None,
        stdin=getattr(sys.stdin, "buffer", None),
        stdout=sys.stdout,
        stderr=sys.stderr,
        stdin_source=_stdin_source,
    )


def _stdin_source() -> StdinSource:
    if _shares_stdin():
        return StdinSource.SHELL if _parent_is_a_shell() else StdinSource.PARENT
    return StdinSource.PIPELINE if _parent_is_a_shell() and _is_others_pipe() else StdinSource.OWN


def _shares_stdin() -> bool:
    """Only Linux can tell. Elsewhere, a pipe is taken to be shared."""
    try:
        return os.path.samestat(os.fstat(0), Path(f"/proc/{os.getppid()}/fd/0").stat())
    except OSError:
        return True


def _parent_is_a_shell() -> bool:
    try:
        return Path(f"/proc/{os.getppid()}/exe").readlink().name in ("sh", "bash", "dash", "zsh", "ksh", "busybox")
    except OSError:
        return False


def _is_others_pipe() -> bool:
    try:
        pipe = Path("/proc/self/fd/0").readlink()
        return pipe.name.startswith("pipe:") and pipe not in map(
            Path.readlink, Path(f"/proc/{os.getppid()}/fd").iterdir()
        )
    except OSError:
        return False


def _working_folder() -> Path | None:
    try:
        return Path.cwd()
    except OSError:
        return None
