"""Reading a secret from the user."""

from typing import BinaryIO

from lql.host import stdin

_WAIT = 60
"""Seconds for a piped secret to start: a password manager may first ask to be unlocked."""


def read(stream: BinaryIO | None, prompt: str) -> str:
    """Return what is piped in, or what is typed at a prompt that does not echo."""
    if stream is None or not stream.isatty():
        return stdin.read_if_offered(stream, _WAIT) or ""
    from getpass import getpass

    try:
        return getpass(prompt)
    except EOFError:
        return ""
