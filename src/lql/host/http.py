"""The shape of an HTTP exchange, whether it goes over a socket or stays in the process."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

MAX_TRANSFER_BYTES = 200_000_000
"""The largest file that lql uploads or downloads."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes


def date_of(response: Response) -> float | None:
    """When the server says that it answered, in seconds since the epoch."""
    if "date" not in response.headers:
        return None
    from email.utils import mktime_tz, parsedate_tz

    parts = parsedate_tz(response.headers["date"])
    return mktime_tz(parts) if parts else None


Transport = Callable[[str, str, Mapping[str, str], bytes], Response]
"""(method, url, headers, body). Raises UNREACHABLE if nothing was sent, and NO_REPLY if something may have been."""
