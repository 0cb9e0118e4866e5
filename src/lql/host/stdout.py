"""Writing to standard output and standard error."""

from typing import TextIO


def write_all(stream: TextIO, content: bytes) -> None:
    """Write every byte at once, or raise OSError.

    It goes past the stream's buffer. One write may take only a part, on a disk that is nearly full, or nothing, on a
    full pipe that the caller made non-blocking.
    """
    raw, rest = getattr(stream.buffer, "raw", stream.buffer), memoryview(content)
    while rest:
        written = raw.write(rest)
        if written is None:
            import select

            select.select([], [raw], [])
        rest = rest[written:]
