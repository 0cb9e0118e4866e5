"""Linear's file storage. The key goes only to the API's host and the upload host, and never across a redirect."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from lql.errors import Fault, LqlError
from lql.host.http import Response
from lql.linear.client import Linear
from lql.settings.endpoint import is_safe_url

_UPLOAD_ORIGIN = "https://uploads.linear.app"
_MOST_REDIRECTS = 4


class Upload(NamedTuple):
    url: str
    name: str


def is_stored(linear: Linear, url: str) -> bool:
    """A stand-in for Linear serves files from the API's own origin."""
    api = urlsplit(linear.url)
    return url.startswith((f"{_UPLOAD_ORIGIN}/", f"{api.scheme}://{api.netloc}/"))


def uploads_in(linear: Linear, markdown: str) -> list[Upload]:
    """The stored files that a text links or embeds, named by their link text where they have one."""
    found = re.findall(r"(?:\[([^\[\]\n]{0,200})\]\(<?)?(https?://[^\s<>()\[\]\"']+)", markdown)
    return [
        Upload(url.rstrip(".,;:"), text or unquote(urlsplit(url).path.rpartition("/")[2]))
        for text, url in found
        if is_stored(linear, url)
    ]


def download(linear: Linear, url: str) -> Response:
    credential = linear.credential
    headers = {"Authorization": credential.authorization()} if is_stored(linear, url) else {}
    for _ in range(_MOST_REDIRECTS):
        response = _transfer(linear, "GET", url, headers, b"")
        if response.status == 401 and headers and credential.renew():
            response = _transfer(linear, "GET", url, {"Authorization": credential.authorization()}, b"")
        if response.status not in (301, 302, 303, 307, 308):
            return _checked(response, "download")
        url, headers = urljoin(url, response.headers.get("location", "")), {}
    raise LqlError(Fault.BAD_REPLY, "The download redirects without end.")


def put(linear: Linear, url: str, headers: Mapping[str, str], content: bytes) -> None:
    """The URL is signed in advance, so it gets no key."""
    _checked(_transfer(linear, "PUT", url, headers, content), "upload")


def _transfer(linear: Linear, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
    if not is_safe_url(url):
        raise LqlError(Fault.BAD_REPLY, "The file's address is neither https nor on loopback.")
    return linear.transport(method, url, headers, body)


def _checked(response: Response, action: str) -> Response:
    if response.status not in range(200, 300):
        fault = Fault.SERVER_ERROR if response.status >= 500 else Fault.REFUSED
        raise LqlError(
            fault, f"The {action} failed with HTTP {response.status}.", hint="Run it again, or use the browser."
        )
    return response
