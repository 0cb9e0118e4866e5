"""HTTP: one connection per host for the whole run, verified TLS, gzip, proxies and a deadline.

Importing http.client takes a fifth of a run's CPU, and only the reply needs it. So the request is written to the socket
first, and the import happens while Linear works.
"""

import socket
import time
import zlib
from collections.abc import Mapping
from urllib.parse import SplitResult, unquote, urlsplit

from lql.errors import Fault, LqlError
from lql.host.files import MAX_TRANSFER_BYTES
from lql.host.http import Response

# A server may close an idle connection, and a request sent into that has an unknown outcome.
_IDLE_SECONDS = 4


class HttpTransport:
    """Never follows a redirect: the caller decides whether the key may go there."""

    def __init__(self, timeout: float, env: Mapping[str, str]) -> None:
        self._timeout, self._env = timeout, env
        self._idle: dict[tuple[str, str], tuple[socket.socket, float]] = {}

    def __call__(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        parts = urlsplit(url)
        origin, request = (parts.scheme, parts.netloc), _head(method, parts, headers, len(body)) + body
        connection, since = self._idle.pop(origin, (None, 0))
        if connection and time.monotonic() - since > _IDLE_SECONDS:
            connection.close()
            connection = None
        connection = connection or self._connect(parts)
        stays_open = False
        try:
            connection.settimeout(self._allowance(len(body)))
            connection.sendall(request)
            response, stays_open = self._receive(connection, len(body))
        except OSError as error:
            reason = f"nothing in {self._timeout:g} s" if isinstance(error, TimeoutError) else "the connection broke"
            raise LqlError(Fault.NO_REPLY, f"No reply from {parts.hostname}: {reason}.") from error
        finally:
            if stays_open:
                self._idle[origin] = connection, time.monotonic()
            else:
                connection.close()
        return response

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1][0].close()

    def _connect(self, parts: SplitResult) -> socket.socket:
        host = parts.hostname or ""
        try:
            if parts.scheme == "http":  # loopback only, so never through a proxy
                return self._dial(host, parts.port or 80)
            return self._secure(host, parts.port or 443)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise LqlError(Fault.UNREACHABLE, f"Cannot connect to {host}: {reason}.") from error

    def _dial(self, host: str, port: int) -> socket.socket:
        connection = socket.create_connection((host, port), self._timeout)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return connection

    def _secure(self, host: str, port: int) -> socket.socket:
        import ssl

        proxy = _proxy_for(host, self._env)
        plain = self._tunnel(proxy, host, port) if proxy else self._dial(host, port)
        try:
            return ssl.create_default_context(cafile=self._env.get("SSL_CERT_FILE")).wrap_socket(
                plain, server_hostname=host
            )
        except ssl.SSLCertVerificationError as error:
            message = f"The certificate of {host} cannot be verified: {error.verify_message}."
            raise LqlError(Fault.BAD_CONFIG, message, hint="Set SSL_CERT_FILE to your network's CA bundle.") from error

    def _tunnel(self, proxy_url: str, host: str, port: int) -> socket.socket:
        import http.client
        from base64 import b64encode

        proxy = urlsplit(proxy_url if "://" in proxy_url else f"http://{proxy_url}")
        if proxy.scheme != "http" or not proxy.hostname:
            raise LqlError(Fault.BAD_CONFIG, "The proxy in HTTPS_PROXY or ALL_PROXY must be an http:// URL.")
        login = b64encode(f"{unquote(proxy.username or '')}:{unquote(proxy.password or '')}".encode()).decode()
        tunnel = http.client.HTTPConnection(proxy.hostname, proxy.port or 80, timeout=self._timeout)
        tunnel.set_tunnel(host, port, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
        try:
            tunnel.connect()
        except http.client.HTTPException as error:
            raise ConnectionError("the proxy does not speak HTTP") from error
        assert isinstance(tunnel.sock, socket.socket)
        return tunnel.sock

    def _receive(self, connection: socket.socket, sent: int) -> tuple[Response, bool]:
        """The reply, and whether the connection can be used again."""
        import http.client

        started, content = time.monotonic(), bytearray()
        try:
            with http.client.HTTPResponse(connection) as reply:
                reply.begin()
                while chunk := reply.read1(1 << 16):
                    content += chunk
                    if len(content) > MAX_TRANSFER_BYTES:
                        raise LqlError(
                            Fault.BAD_REPLY, f"The reply is over the limit of {MAX_TRANSFER_BYTES // 10**6} MB."
                        )
                    if time.monotonic() - started > self._allowance(sent + len(content)):  # a drip defeats the socket's
                        raise TimeoutError
                if reply.length:
                    raise http.client.IncompleteRead(b"")
            zipped = reply.getheader("Content-Encoding") == "gzip"
            plain = zlib.decompress(content, zlib.MAX_WBITS | 16) if zipped else bytes(content)
        except (http.client.HTTPException, zlib.error) as error:
            raise ConnectionError from error
        headers = {name.lower(): value for name, value in reply.getheaders()}
        return Response(reply.status, headers, plain), not reply.will_close

    def _allowance(self, size: int) -> float:
        """The deadline grows by a second for each 100 kB, so that files can travel."""
        return self._timeout + size / 100_000


def _proxy_for(host: str, env: Mapping[str, str]) -> str | None:
    """Return the proxy for https traffic to `host`. A lower-case variable wins over an upper-case one."""
    https, every, no = (env.get(name, env.get(name.upper())) for name in ("https_proxy", "all_proxy", "no_proxy"))
    if not (https or every):
        return None
    from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

    return None if no and proxy_bypass_environment(host, {"no": no}) else https or every


def _head(method: str, parts: SplitResult, headers: Mapping[str, str], length: int) -> bytes:
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    fields = {"Host": parts.netloc, "Accept-Encoding": "gzip", "Content-Length": str(length), **headers}
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items())]
    if not all(line.isprintable() for line in lines):  # an upload's headers are the server's words
        raise LqlError(Fault.BAD_REPLY, "A header for the request holds a control character.")
    return "\r\n".join([*lines, "", ""]).encode()
