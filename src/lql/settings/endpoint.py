"""Which URLs the key may travel to. It is imported before the early connection, so it must stay light."""

from urllib.parse import urlsplit

LINEAR_URL = "https://api.linear.app/graphql"
DEFAULT_TIMEOUT = 20
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def is_safe_url(url: str) -> bool:
    """Whether traffic to `url` is encrypted or stays on this machine."""
    try:
        parts = urlsplit(url)
        well_formed = url.isascii() and url.isprintable() and " " not in url and parts.port != 0
    except ValueError:
        return False
    private = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK_HOSTS)
    return well_formed and private and bool(parts.hostname) and "@" not in parts.netloc


def origin_of(url: str) -> tuple[str, str, int]:
    """Return the scheme, host and port of a safe URL."""
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
