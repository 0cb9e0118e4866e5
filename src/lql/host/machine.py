"""`Host`: everything that a run knows of the world outside it."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TextIO

from lql.errors import Fault, LqlError
from lql.host.http import Transport
from lql.model.clock import Clock

if TYPE_CHECKING:
    from lql.host.connections import Connections
    from lql.host.programs import Programs


class StdinSource(Enum):
    """Whom what comes on stdin is meant for."""

    OWN = auto()
    """This run was given it."""
    PIPELINE = auto()
    """A pipe that the parent shell has no end of, so a command before lql writes to it."""
    SHELL = auto()
    """The parent shell has the same stdin, so it may be the rest of a script or loop around lql."""
    PARENT = auto()
    """Another kind of parent has the same, or nothing tells."""

    @property
    def is_shared(self) -> bool:
        return self in (StdinSource.SHELL, StdinSource.PARENT)


class Image(NamedTuple):
    media_type: str
    content: bytes


class Host(NamedTuple):
    """What a run is given in place of the process's globals. `process.this_process` makes the real one.

    cwd, home        None if there is none: the folder was deleted, or the user has no home.
    stdin            None reads as empty. What is printed to a stream that is None is dropped.
    stdin_source     finds out whose stdin is. That takes system calls, which only a write needs.
    connections      sockets that outlive the run. With None, the run opens its own and closes them.
    transport        takes the place of HTTP altogether.
    keys_by_command  what each [auth] command printed, for runs that share one unlocking of a keyring.
    confined         the caller may use Linear, but not this machine's files, programs or installation.
    reads_only       the caller may run only commands marked as reads.
    fixed            the global flags that the caller may not change, by name.
    window           tells this MCP server from others that were given the same agent's name.
    images           where a run adds the pictures that go with its output. None if the caller cannot see any.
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
    keys_by_command: dict[tuple[str, ...], str] | None = None
    confined: bool = False
    reads_only: bool = False
    window: str = ""
    stdin_source: Callable[[], StdinSource] = lambda: StdinSource.OWN
    fixed: Mapping[str, object] = {}
    images: list[Image] | None = None

    def variable(self, name: str) -> str | None:
        """Return an environment variable, or None if it is unset or blank."""
        return self.env.get(name, "").strip() or None

    def is_on(self, name: str) -> bool:
        """Whether an environment variable is set to anything but 0, false, no or off."""
        return (self.variable(name) or "0").lower() not in ("0", "false", "no", "off")

    @property
    def programs(self) -> "Programs":
        from lql.host.programs import Programs

        self.require_machine("Other programs, such as git or a browser, are", "Name the issue, or ask for its url.")
        return Programs(self.env, self.cwd)

    def git_branch(self) -> str | None:
        """A confined caller may know this too: it gives git no word, and changes nothing."""
        return self._replace(confined=False).programs.git_branch()

    def require_machine(self, what: str, hint: str | None = None, given: str | None = None) -> None:
        """Refuse a confined caller. `what` starts the sentence: "Files are"."""
        if self.confined:
            raise LqlError(Fault.NOT_AVAILABLE, f"{what} not available through lql mcp.", hint=hint, given=given)
