"""Which URLs the key may travel to. It is imported before the early connection, so it must stay light."""

import re

LINEAR_URL = "https://api.linear.app/graphql"
DEFAULT_TIMEOUT = 20
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
# Stricter than `urlsplit`, whose import would delay the connection by 5 ms: no login, no spaces, ASCII alone.
_URL = r"(https?)://(?:([\w.-]+)|\[([0-9a-f:.]+)\])(?::(\d{1,5}))?(?:[/?#][!-~]*)?"
_PORTS = range(1, 65536)


def is_safe_url(url: str) -> bool:
    """Whether traffic to `url` is encrypted or stays on this machine."""
    if not (url.isascii() and re.fullmatch(_URL, url.lower())):
        return False
    scheme, host, port = origin_of(url)
    return port in _PORTS and (scheme == "https" or host in _LOOPBACK_HOSTS)


def is_loopback(url: str) -> bool:
    return origin_of(url)[1] in _LOOPBACK_HOSTS


def origin_of(url: str) -> tuple[str, str, int]:
    """Return the scheme, host and port of a safe URL."""
    parts = re.fullmatch(_URL, url.lower())
    assert parts, "the URL has not been checked"
    scheme, name, address, port = parts.groups()
    return scheme, name or address, int(port or (443 if scheme == "https" else 80))
