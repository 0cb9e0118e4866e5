"""A program that runs beside lql, and can be stopped along with all that it has started."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host.programs import Programs

_SECONDS_TO_TIDY_UP = 5
_LONGEST_LINE = 1 << 20


def located(programs: Programs, name: str) -> str:
    """Return the program's full path, which names it from any folder."""
    folder = programs.cwd or Path()
    found = shutil.which(folder / name if Path(name).name != name else name, path=programs.env.get("PATH"))
    if found is None:
        hint = "Give a program and then each argument as a word of its own. For a shell's syntax: -- sh -c 'LINE'"
        raise LqlError(Fault.INVALID_VALUE, f"{name[:60]!r} is no program that can be run.", param="COMMAND", hint=hint)
    return str(folder / found)


class Child:
    """Starts the program, with no shell and no stdin. Each line of its stdout and stderr goes to `show`."""

    def __init__(self, programs: Programs, argv: Sequence[str], show: Callable[[str], None]) -> None:
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=programs.env,
                cwd=programs.cwd,
                errors="replace",
                encoding="utf-8",
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            message = f"{argv[0]} cannot be started: {getattr(error, 'strerror', error)}."
            raise LqlError(Fault.INVALID_VALUE, message, param="COMMAND", hint="Try it by hand.") from None
        self._reader = threading.Thread(target=self._pass_on, args=[show], daemon=True)
        self._reader.start()

    def _pass_on(self, show: Callable[[str], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            while line := output.readline(_LONGEST_LINE):
                show(line)

    def wait(self, seconds: float) -> int | None:
        """Return its exit code, or None if it still runs after so long."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self) -> None:
        """Ask it to end, and then make it. What it has left running ends too."""
        try:
            self._signal(by_force=False)
            self.wait(_SECONDS_TO_TIDY_UP)
        finally:
            self._signal(by_force=True)
        self._process.wait()
        self._reader.join(1)  # a program that has left the group may keep the pipe open

    def _signal(self, *, by_force: bool) -> None:
        with suppress(OSError):  # all have ended
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
