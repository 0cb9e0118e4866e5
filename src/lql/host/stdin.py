"""Reading standard input, which an agent's shell often leaves open and idle."""

import os
import stat
from typing import BinaryIO

from lql.errors import Fault, LqlError
from lql.host import files

_PIPE_BYTES = 65_536


def read(stream: BinaryIO | None, limit: int = files.MAX_TEXT_BYTES) -> str:
    """Return all its text, waiting for as long as that takes."""
    if stream is None:
        return ""
    content = bytearray()
    try:
        while (chunk := stream.read(limit + 1 - len(content))) != b"":
            if chunk is None:  # a pipe that the caller made non-blocking
                _becomes_ready(stream, None)
            content += chunk or b""
            if stream.isatty():  # a terminal's end of input does not last
                break
    except OSError as error:
        raise LqlError(Fault.UNREADABLE_FILE, f"Cannot read stdin: {error.strerror}.") from None
    return files.decode(files.within_limit(bytes(content), "stdin", limit), "stdin")


def read_if_offered(stream: BinaryIO | None, wait: float) -> str | None:
    """Return all of a file, or of a pipe whose first byte or end comes within `wait` seconds. None if it stays idle."""
    if stream is None or stream.isatty():
        return ""
    return read(stream) if stream.seekable() or _becomes_ready(stream, wait) else None


def line_if_ready(stream: BinaryIO | None) -> str:
    """Take a line that has been typed or piped in, without waiting for one to start."""
    if stream is None or not ((stream.seekable() and not stream.isatty()) or _becomes_ready(stream, 0)):
        return ""
    return stream.readline(_PIPE_BYTES).decode(errors="replace").strip()


def is_pipe(stream: BinaryIO | None) -> bool:
    """Whether it is a shell's pipe. Programs that start lql often leave a socket there, which they never write to."""
    return stream is not None and not stream.seekable() and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)


def waiting_text(stream: BinaryIO | None) -> bytes:
    """Take the start of what is there to read now, without waiting for more."""
    if stream is None or stream.isatty() or is_partly_read(stream):
        return b""
    if stream.seekable():
        return stream.read(files.MAX_TEXT_BYTES)
    return os.read(stream.fileno(), _PIPE_BYTES) if _becomes_ready(stream, 0) else b""


def stays_silent(stream: BinaryIO | None, wait: float) -> bool:
    """Whether a pipe neither sends nor ends within `wait` seconds."""
    return stream is not None and is_pipe(stream) and not _becomes_ready(stream, wait)


def has_bytes(stream: BinaryIO | None) -> bool:
    """Whether a pipe has something to read, without taking it."""
    import fcntl
    import termios

    return stream is not None and is_pipe(stream) and any(fcntl.ioctl(stream, termios.FIONREAD, bytes(4)))


def is_partly_read(stream: BinaryIO | None) -> bool:
    """Whether it is a file that another program has begun, as a shell's `while read` loop does."""
    return stream is not None and stream.seekable() and not stream.isatty() and stream.tell() > 0


def _becomes_ready(pipe: BinaryIO, wait: float | None) -> bool:
    import select

    try:
        return bool(select.select([pipe], [], [], wait)[0])
    except OSError:  # Windows cannot wait on a pipe; there, only `-` reads one
        return False
