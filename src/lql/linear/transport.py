"""HTTP: one connection per host for the whole run, verified TLS, gzip, proxies and a deadline."""

import http.client
import ssl
import time
import zlib
from collections.abc import Mapping
from urllib.parse import SplitResult, unquote, urlsplit

from lql.errors import Fault, LqlError
from lql.host.files import MAX_TRANSFER_BYTES
from lql.linear.wire import Response
from lql.settings.environment import proxy_for

# A server may close an idle connection, and a request sent into that has an unknown outcome.
_IDLE_SECONDS = 4


class HttpTransport:
    """Never follows a redirect: the caller decides whether the key may go there."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._idle: dict[tuple[str, str], tuple[http.client.HTTPConnection, float]] = {}

    def __call__(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        parts = urlsplit(url)
        origin = parts.scheme, parts.netloc
        connection, since = self._idle.pop(origin, (None, 0))
        if connection is None or connection.sock is None or time.monotonic() - since > _IDLE_SECONDS:
            connection = self._connect(parts)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        try:
            response = self._exchange(connection, method, target, headers, body)
        except (OSError, http.client.HTTPException, zlib.error, UnicodeError) as error:
            connection.close()
            reason = f"nothing in {self._timeout:g} s" if isinstance(error, TimeoutError) else "the connection broke"
            raise LqlError(Fault.NO_REPLY, f"No reply from {parts.hostname}: {reason}.") from error
        self._idle[origin] = connection, time.monotonic()
        return response

    def _connect(self, parts: SplitResult) -> http.client.HTTPConnection:
        host = parts.hostname or ""
        try:
            if parts.scheme == "http":  # loopback only, so never through a proxy
                connection = http.client.HTTPConnection(host, parts.port, timeout=self._timeout)
            else:
                connection = self._secure(host, parts.port or 443)
            connection.connect()
        except ssl.SSLCertVerificationError as error:
            message = f"The certificate of {host} cannot be verified: {error.verify_message}."
            raise LqlError(Fault.BAD_CONFIG, message, hint="Set SSL_CERT_FILE to your network's CA bundle.") from error
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = getattr(error, "strerror", None) or error
            raise LqlError(Fault.UNREACHABLE, f"Cannot connect to {host}: {reason}.") from error
        return connection

    def _secure(self, host: str, port: int) -> http.client.HTTPSConnection:
        context, proxy_url = ssl.create_default_context(), proxy_for(host)
        if proxy_url is None:
            return http.client.HTTPSConnection(host, port, timeout=self._timeout, context=context)
        proxy = urlsplit(proxy_url if "://" in proxy_url else f"http://{proxy_url}")
        if proxy.scheme != "http" or not proxy.hostname:
            raise LqlError(Fault.BAD_CONFIG, "The proxy in HTTPS_PROXY or ALL_PROXY must be an http:// URL.")
        headers = {}
        if proxy.username:
            from base64 import b64encode

            login = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
            headers["Proxy-Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        connection = http.client.HTTPSConnection(
            proxy.hostname, proxy.port or 80, timeout=self._timeout, context=context
        )
        connection.set_tunnel(host, port, headers)
        return connection

    def _exchange(
        self, connection: http.client.HTTPConnection, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> Response:
        socket, started = connection.sock, time.monotonic()
        socket.settimeout(self._allowance(len(body)))
        connection.request(method, target, body or None, {"Accept-Encoding": "gzip", **headers})
        reply = connection.getresponse()
        content = bytearray()
        while chunk := reply.read1(1 << 16):
            content += chunk
            if len(content) > MAX_TRANSFER_BYTES:
                raise LqlError(Fault.BAD_REPLY, f"The reply is over the limit of {MAX_TRANSFER_BYTES // 1_000_000} MB.")
            if time.monotonic() - started > self._allowance(len(body) + len(content)):  # a drip defeats the socket's
                raise TimeoutError
        if reply.length:
            raise http.client.IncompleteRead(b"")
        reply.close()
        zipped = reply.getheader("Content-Encoding") == "gzip"
        plain = zlib.decompress(content, zlib.MAX_WBITS | 16) if zipped else bytes(content)
        return Response(reply.status, {name.lower(): value for name, value in reply.getheaders()}, plain)

    def _allowance(self, size: int) -> float:
        """The deadline grows by a second for each 100 kB, so that files can travel."""
        return self._timeout + size / 100_000
