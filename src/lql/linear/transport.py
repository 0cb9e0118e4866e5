"""HTTP over the host's connections, with gzip, a limit on size and one deadline for the whole exchange."""

import http.client
import io
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from lql.errors import Fault, LqlError
from lql.host.connections import CA_VARIABLES, Connections, Origin, UnusableProxyError
from lql.host.http import MAX_TRANSFER_BYTES, Response
from lql.settings.endpoint import origin_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_API_REPLY_BYTES = 64_000_000
"""Less than a file may have, because parsing JSON takes several times its size."""
_BYTES_PER_EXTRA_SECOND = 100_000
_CHUNK_BYTES = 1 << 16


class HttpTransport:
    """A `Transport` over sockets. It never follows a redirect: the caller decides whether the key may go there."""

    def __init__(self, connections: Connections, timeout: float, env: Mapping[str, str]) -> None:
        self._connections, self._timeout, self._env = connections, timeout, env

    def __call__(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        if not all(f"{name}{value}".isprintable() for name, value in headers.items()):  # an upload's are the server's
            raise LqlError(Fault.BAD_REPLY, "A header for the request holds a control character.")
        origin = origin_of(url)
        connection, is_reusable = self._connect(origin), False
        try:
            response, is_reusable = _exchange(_TimedSocket(connection, self._timeout), method, url, headers, body)
        except (OSError, ValueError, http.client.HTTPException, zlib.error) as error:
            reason = f"nothing in {self._timeout:g} s" if isinstance(error, TimeoutError) else "the connection broke"
            raise LqlError(Fault.NO_REPLY, f"No reply from {origin[1]}: {reason}.") from error
        finally:
            if is_reusable:
                self._connections.give_back(origin, connection)
            else:
                connection.close()
        return response

    def _connect(self, origin: Origin) -> socket.socket:
        host = origin[1]
        try:
            return self._connections.take(origin, self._timeout)
        except UnusableProxyError:
            raise LqlError(Fault.BAD_CONFIG, "The proxy in HTTPS_PROXY or ALL_PROXY must be an http:// URL.") from None
        except ssl.SSLCertVerificationError as error:
            reason = str(getattr(error, "verify_message", error)).rstrip(".")
            message = f"The certificate of {host} cannot be verified: {reason}."
            raise LqlError(Fault.BAD_CONFIG, message, hint=_certificate_hint(error, self._env)) from error
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            raise LqlError(Fault.UNREACHABLE, f"Cannot connect to {host}: {reason}.") from error


_OPENSSL_DATE_CODES = (9, 10)
_OPENSSL_WRONG_HOST_CODES = (62, 64)


def _certificate_hint(error: ssl.SSLCertVerificationError, env: Mapping[str, str]) -> str:
    """Say what would help. That is never to set a variable which is set already."""
    code = getattr(error, "verify_code", None)
    if code in _OPENSSL_DATE_CODES:
        return "Check this machine's date. If that is right, the server or a proxy needs a new certificate."
    if code in _OPENSSL_WRONG_HOST_CODES:
        return "Another host answered. Check the URL, the proxy, and whether this network wants a login first."
    if bundles := sorted({env[name] for name in CA_VARIABLES if env.get(name)}):
        return (
            f"Its CA is neither in the system's trust store nor in {' or '.join(bundles)}. "
            "Check that the bundle exists and is PEM, and add your network's CA to it."
        )
    return "Add your network's CA to the system's trust store, or set SSL_CERT_FILE to its bundle."


def _exchange(
    connection: "_TimedSocket", method: str, url: str, headers: Mapping[str, str], body: bytes
) -> tuple[Response, bool]:
    """Send one request. Return its reply, and whether the connection can be used again."""
    parts = urlsplit(url)
    client = http.client.HTTPConnection(parts.netloc)
    client.sock = connection
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    client.request(method, target, body or None, {"Host": parts.netloc, "Accept-Encoding": "gzip", **headers})
    with client.getresponse() as reply:
        if method == "GET":
            content = _read_body(reply, MAX_TRANSFER_BYTES, connection.allow_time_for)
        else:
            content = _read_body(reply, MAX_API_REPLY_BYTES, lambda _: None)
    answered = {name.lower(): value for name, value in reply.getheaders()}
    return Response(reply.status, answered, content), not reply.will_close


def _read_body(reply: http.client.HTTPResponse, limit: int, on_bytes: Callable[[int], None]) -> bytes:
    """Read the whole body. It is unzipped as it comes, so a small reply that unzips to gigabytes stops at the limit."""
    is_zipped = reply.getheader("Content-Encoding", "").lower() == "gzip"
    unzipper, content = zlib.decompressobj(zlib.MAX_WBITS | 16), io.BytesIO()
    while chunk := reply.read1(_CHUNK_BYTES):
        on_bytes(content.write(unzipper.decompress(chunk, limit + 1 - content.tell()) if is_zipped else chunk))
        if content.tell() > limit:
            message = f"The reply is over the limit of {limit // 1_000_000} MB."
            raise LqlError(Fault.BAD_REPLY, message, hint="Ask for less at once, or use the browser.")
    if reply.length or (is_zipped and not unzipper.eof):
        raise http.client.IncompleteRead(b"")
    return content.getvalue()


class _TimedSocket(io.RawIOBase):
    """A socket as http.client uses one, with a deadline for the whole exchange.

    A socket's own timeout starts again with each byte, so a server that drips its reply would never meet it.
    """

    def __init__(self, connection: socket.socket, timeout: float) -> None:
        self._connection, self._deadline = connection, time.monotonic() + timeout

    def allow_time_for(self, size: int) -> None:
        """Put the deadline back by a second for each 100 kB, so that files can travel."""
        self._deadline += size / _BYTES_PER_EXTRA_SECOND

    def sendall(self, data: bytes) -> None:
        self.allow_time_for(len(data))
        self._set_timeout()
        self._connection.sendall(data)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, _CHUNK_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        self._set_timeout()
        return self._connection.recv_into(buffer)

    def close(self) -> None:
        """Leave the socket open: http.client calls this before the last reply's body is read."""

    def _set_timeout(self) -> None:
        remaining = self._deadline - time.monotonic()
        if remaining <= 0:
            raise TimeoutError
        self._connection.settimeout(remaining)
