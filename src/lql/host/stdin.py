"""Reading standard input, which an agent's shell often leaves open and idle."""

from typing import BinaryIO

from lql.host import files


def read(stream: BinaryIO | None) -> str:
    """Return all its text, waiting for as long as that takes."""
    return "" if stream is None else files.decode(files.read_limited(stream, "stdin", files.MAX_TEXT_BYTES), "stdin")


def read_if_offered(stream: BinaryIO | None, wait: float) -> str | None:
    """Return all of a file, or of a pipe whose first byte or end comes within `wait` seconds. None if it stays idle."""
    if stream is None or stream.isatty():
        return ""
    return read(stream) if stream.seekable() or _becomes_ready(stream, wait) else None


def _becomes_ready(pipe: BinaryIO, wait: float) -> bool:
    import select

    try:
        return bool(select.select([pipe], [], [], wait)[0])
    except OSError:  # Windows cannot wait on a pipe; there, only `-` reads one
        return False
