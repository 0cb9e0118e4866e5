"""Opening sockets and keeping them for the next request: TCP, a proxy's tunnel, and verified TLS.

A connection is opened on a thread, so that the rest of lql can be imported during the handshake. That gain is lost if
this module is slow to import itself, so it imports nothing of lql's and raises plain OSErrors.
"""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping

TYPE_CHECKING = False  # importing `typing` would delay the connection
if TYPE_CHECKING:
    import ssl

Origin = tuple[str, str, int]
"""Scheme, host and port."""

CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")
# A router may forget an idle connection without a word, and a request sent into that waits out its whole deadline.
_LONGEST_IDLE_SECONDS = 60


class UnusableProxyError(OSError):
    """The environment names a proxy of a kind that lql cannot use."""


class Connections:
    """The open connections of a run, or of a server's many runs. Threads may share it."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._lock = threading.Lock()
        self._opening: dict[Origin, _Opening] = {}
        self._idle: dict[Origin, list[tuple[socket.socket, float]]] = {}

    def open_early(self, origin: Origin, timeout: float) -> None:
        """Start connecting, and return at once. Any error is raised by the `take` that would have got it."""
        self._opening[origin] = self._open(origin, timeout)

    def take(self, origin: Origin, timeout: float) -> socket.socket:
        """Return a connection for the caller's sole use, to be closed or given back. Raises OSError or ValueError."""
        with self._lock:
            early = self._opening.pop(origin, None)
        # Twice the timeout lets a host's second address be tried when its first is silent.
        if early:
            self.give_back(origin, early.wait(2 * timeout), idle_since=early.started)
        return self._take_idle(origin) or self._open(origin, timeout).wait(2 * timeout)

    def give_back(self, origin: Origin, connection: socket.socket, idle_since: float | None = None) -> None:
        with self._lock:
            self._idle.setdefault(origin, []).append((connection, idle_since or time.monotonic()))

    def close(self) -> None:
        with self._lock:
            while self._opening:
                self._opening.popitem()[1].abandon()
            while self._idle:
                for connection, _ in self._idle.popitem()[1]:
                    connection.close()

    def _take_idle(self, origin: Origin) -> socket.socket | None:
        with self._lock:
            while self._idle.get(origin):
                connection, since = self._idle[origin].pop()
                if time.monotonic() - since < _LONGEST_IDLE_SECONDS and _is_still_open(connection):
                    return connection
                connection.close()
        return None

    def _open(self, origin: Origin, timeout: float) -> "_Opening":
        return _Opening(lambda: _connect(origin, timeout, self._env))


class _Opening(threading.Thread):
    """A connection being made on its own thread. That also puts a deadline on the DNS lookup, which takes none."""

    def __init__(self, connect: Callable[[], socket.socket]) -> None:
        super().__init__(daemon=True)
        self._connect = connect
        self._outcome: socket.socket | Exception = TimeoutError("timed out")
        self._is_abandoned = False
        self.started = time.monotonic()
        self.start()

    def run(self) -> None:
        try:
            self._outcome = self._connect()
        except Exception as error:
            self._outcome = error
        if self._is_abandoned:
            self.abandon()

    def wait(self, timeout: float) -> socket.socket:
        self.join(timeout)
        outcome = self._outcome
        if isinstance(outcome, Exception):
            self.abandon()
            raise outcome
        return outcome

    def abandon(self) -> None:
        """Close the connection, now or as soon as it is made."""
        self._is_abandoned = True
        if isinstance(self._outcome, socket.socket):
            self._outcome.close()


def _is_still_open(connection: socket.socket) -> bool:
    """Whether an idle connection has nothing to read. One that the server has closed reads as ended."""
    from ssl import SSLWantReadError

    connection.setblocking(False)
    try:
        connection.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError | SSLWantReadError)
    return False


def _connect(origin: Origin, timeout: float, env: Mapping[str, str]) -> socket.socket:
    scheme, host, port = origin
    if scheme == "http":  # loopback only, so never through a proxy
        return _dial(host, port, timeout)
    proxy = _proxy_for(host, env)
    dialling = _Opening(lambda: _tunnel(proxy, host, port, timeout) if proxy else _dial(host, port, timeout))
    context = _tls_context(env)
    with dialling.wait(2 * timeout) as plain:
        return context.wrap_socket(plain, server_hostname=host)


def _dial(host: str, port: int, timeout: float) -> socket.socket:
    # A safe URL is ASCII. Given as bytes, its host does not load the IDNA codec.
    connection = socket.create_connection((host.encode(), port), timeout)  # type: ignore[arg-type]
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return connection


def _tls_context(env: Mapping[str, str]) -> "ssl.SSLContext":
    """Return a context that trusts the system's store, and the bundles that the environment names."""
    import ssl
    from contextlib import suppress

    bundles = {os.path.realpath(env[name]) for name in CA_VARIABLES if env.get(name)}
    if sys.platform == "linux" and (usual_bundle := ssl.get_default_verify_paths().cafile):
        # truststore would load this same bundle, but only once TCP has connected, which delays the handshake by 30 ms.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()
        bundles.discard(os.path.realpath(usual_bundle))  # containers often name it in both variables
    else:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for path in bundles:
        # A stale variable must not stop what the system's store can verify. If that fails, the error names it.
        with suppress(OSError):
            context.load_verify_locations(**{"capath" if os.path.isdir(path) else "cafile": path})  # noqa: PTH112
    return context


def _proxy_for(host: str, env: Mapping[str, str]) -> str | None:
    """Return the proxy for https traffic to `host`. A lower-case variable wins over an upper-case one."""
    https, every, exempt = (env.get(name, env.get(name.upper())) for name in ("https_proxy", "all_proxy", "no_proxy"))
    if (https or every) and exempt:
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        if proxy_bypass_environment(host, {"no": exempt}):
            return None
    return https or every


def _tunnel(proxy_url: str, host: str, port: int, timeout: float) -> socket.socket:
    from urllib.parse import unquote, urlsplit

    proxy = urlsplit(proxy_url if "://" in proxy_url else f"http://{proxy_url}")
    if proxy.scheme != "http" or not proxy.hostname:
        raise UnusableProxyError
    import http.client
    from base64 import b64encode

    login = b64encode(f"{unquote(proxy.username or '')}:{unquote(proxy.password or '')}".encode()).decode()
    tunnel = http.client.HTTPConnection(proxy.hostname, proxy.port or 80, timeout=timeout)
    tunnel.set_tunnel(host, port, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
    try:
        tunnel.connect()
    except http.client.HTTPException as error:
        tunnel.close()
        raise ConnectionError("the proxy does not speak HTTP") from error
    assert isinstance(tunnel.sock, socket.socket)
    return tunnel.sock
