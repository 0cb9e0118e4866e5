"""Receiving a browser's redirect on loopback."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from urllib.parse import parse_qs

from lql.errors import Fault, LqlError


class Listener(TCPServer):
    """Listens from construction on. Port 0 takes a free one."""

    allow_reuse_address = True
    timeout = 0.1
    state: str
    received: str | None = None

    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            hint = "Free that port, or register another with the app and give it as --port."
            raise LqlError(Fault.BAD_CONFIG, f"Cannot listen on port {port}: {error.strerror}.", hint=hint) from None
        self.url = f"http://localhost:{self.server_address[1]}/callback"

    def poll(self, state: str) -> str | None:
        """Wait a moment, and return the address that a browser asked for if it carries `state`."""
        self.state = state
        self.handle_request()
        return self.received


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    timeout = 1  # browsers open spare connections, and leave them idle

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        if parse_qs(self.path.partition("?")[2]).get("state") != [self.server.state]:
            self.send_error(400, "This is not the login that lql is waiting for")
            return
        self.server.received = self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"lql has Linear's answer. Close this page, and see the terminal.\n")

    def log_message(self, format: str, *args: object) -> None:
        """The address holds the code."""
