"""`Host`: everything that a run knows of the world outside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TextIO

from lql.host.http import Transport
from lql.host.programs import Programs
from lql.model.clock import Clock

if TYPE_CHECKING:
    from lql.host.connections import Connections


class Host(NamedTuple):
    """What a run is given in place of the process's globals. `process.this_process` makes the real one.

    cwd, home    None if there is none: the folder was deleted, or the user has no home.
    stdin        None reads as empty. What is printed to a stream that is None is dropped.
    connections  sockets that outlive the run. With None, the run opens its own and closes them.
    transport    takes the place of HTTP altogether.
    """

    env: Mapping[str, str]
    cwd: Path | None
    home: Path | None
    stdin: BinaryIO | None = None
    stdout: TextIO | None = None
    stderr: TextIO | None = None
    clock: Clock = Clock()
    connections: "Connections | None" = None
    transport: Transport | None = None

    def variable(self, name: str) -> str | None:
        """Return an environment variable, or None if it is unset or blank."""
        return self.env.get(name, "").strip() or None

    def is_on(self, name: str) -> bool:
        """Whether an environment variable is set to anything but 0, false, no or off."""
        return (self.variable(name) or "0").lower() not in ("0", "false", "no", "off")

    @property
    def programs(self) -> Programs:
        return Programs(self.env, self.cwd)
