"""The sandbox over HTTP, on loopback only."""

import re
import threading
import time
from contextlib import suppress
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from lql.sandbox import clock, refusals
from lql.sandbox.errors import SandboxError
from lql.sandbox.oauth import OAUTH_ROUTE
from lql.sandbox.responses import Response, refusal_response, text_response
from lql.sandbox.service import Request, Service
from lql.sandbox.workspace import GRAPHQL_ROUTE

_LOOPBACK = "127.0.0.1"
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_MAX_BODY_BYTES = 256 * 1024 * 1024


class Server:
    """Listens from construction on. Port 0 takes a free one; `url` is the GraphQL endpoint.

    With no folder, the workspace is kept in memory. `service` answers the same requests without a socket.
    """

    def __init__(self, folder: Path | None, port: int = 0, latency_ms: int = 0) -> None:
        try:
            self._listener = _Listener((_LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise SandboxError(f"Cannot listen on {_LOOPBACK}:{port}: {error}") from error
        origin = f"http://{_LOOPBACK}:{self._listener.server_address[1]}"
        self.url = origin + GRAPHQL_ROUTE
        self._serving = threading.RLock()
        self._listener.stopping = threading.Event()
        self.service = self._listener.service = Service(folder, origin, latency_ms, self._listener.stopping.wait)

    def serve_forever(self) -> None:
        # Unlike socketserver's own loop, this one can be shut down before it has started.
        with self._serving:
            while not self._listener.stopping.is_set():
                self._listener.handle_request()

    def shutdown(self) -> None:
        """Stop serving, release hanging requests and free the port."""
        self._listener.stopping.set()
        with self._serving:
            self._listener.server_close()


class _Listener(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128
    timeout = 0.02  # How soon the serving loop notices a shutdown.
    service: Service
    stopping: threading.Event


class _Handler(BaseHTTPRequestHandler):
    """Serves one connection."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener
    _accepted_at: float | None = None
    """When the connection was accepted; None once it has served a request."""

    def handle(self) -> None:
        self._accepted_at = time.monotonic()
        with suppress(ConnectionError):  # Clients that time out or are killed are part of the job.
            super().handle()

    def date_time_string(self, timestamp: float | None = None) -> str:
        """A reply is dated by the clock that dates the workspace's objects."""
        return super().date_time_string(datetime.fromisoformat(clock.now()).timestamp())

    def log_message(self, format: str, *args: object) -> None:
        """The sandbox never prints."""

    def _serve(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal() or int(length) > _MAX_BODY_BYTES:
            self.send_error(400, f"Send a Content-Length of at most {_MAX_BODY_BYTES}")
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        (route, _, query), body = self.path.partition("?"), self.rfile.read(int(length))
        request = Request(self.command, route, headers, query.encode() if self.command == "GET" else body)
        arrived_whole = len(body) == int(length)
        try:
            response = self._response(request) if arrived_whole and not self.server.stopping.is_set() else None
        except SandboxError as error:
            response = refusal_response(refusals.internal(str(error)))
        if response:
            self._send(response)
        else:
            self.close_connection = True

    do_GET = do_POST = do_PUT = _serve

    def _response(self, request: Request) -> Response | None:
        service = self.server.service
        if refusal := _browser_refusal(request):
            return refusal
        if request.is_control:
            return service.control(request)
        connection_age = None if self._accepted_at is None else time.monotonic() - self._accepted_at
        self._accepted_at = None
        return service.answer(request, connection_age)

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)


def _browser_refusal(request: Request) -> Response | None:
    """Refuse web pages. One can reach loopback through its own host name, or with a form, which cannot send JSON."""
    if not _LOOPBACK_HOST.fullmatch(request.headers.get("host", "")):
        return text_response(403, "The sandbox answers only to 127.0.0.1 and localhost.")
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and media_type != "application/json" and not request.route.startswith(OAUTH_ROUTE):
        return text_response(415, "Send Content-Type: application/json.")
    return None
