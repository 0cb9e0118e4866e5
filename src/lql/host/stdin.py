"""Standard input, which an agent's shell often leaves open and idle."""

import sys

from lql.host import files


def is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read() -> str:
    if sys.stdin is None:
        return ""
    return files.decode(files.read_limited(sys.stdin.buffer, "stdin", files.MAX_TEXT_BYTES), "stdin")


def read_if_offered(wait: float) -> str | None:
    """All of a pipe or file whose first byte, or end, comes within `wait` seconds. None if it stays idle."""
    if sys.stdin is None or is_terminal():
        return ""
    import select

    try:
        ready, _, _ = select.select([sys.stdin], [], [], wait)
    except OSError:  # Windows cannot wait on a pipe; there, only `-` reads one
        return None
    return read() if ready else None
