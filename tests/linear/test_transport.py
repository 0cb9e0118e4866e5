"""TLS and proxies, against servers on loopback that the tests start."""

import gzip
import select
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from http.client import parse_headers
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
import trustme

from lql.host.connections import Connections
from lql.linear.transport import MAX_API_REPLY_BYTES, HttpTransport


def relay(client, port):
    with socket.create_connection(("127.0.0.1", port)) as upstream, suppress(OSError):
        while True:
            for source in select.select([client, upstream], [], [])[0]:
                if not (chunk := source.recv(1 << 16)):
                    return
                (upstream if source is client else client).sendall(chunk)


@pytest.fixture
def listen():
    servers = []

    def start(handle):
        handler = type("Handler", (BaseRequestHandler,), {"handle": lambda self: handle(self.request)})
        servers.append(ThreadingTCPServer(("127.0.0.1", 0), handler))
        servers[-1].daemon_threads = True
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1].server_address[1]

    yield start
    for each in servers:
        each.shutdown()
        each.server_close()


@pytest.fixture
def secure(listen, server, tmp_path):
    """The sandbox behind TLS, as the environment that reaches and trusts it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def handle(client):
        with suppress(OSError), context.wrap_socket(client, server_side=True) as wrapped:
            relay(wrapped, urlsplit(server.url).port)

    return {"LINEAR_API_URL": f"https://localhost:{listen(handle)}/graphql", "SSL_CERT_FILE": str(tmp_path / "ca.pem")}


def test_tls_is_verified(lql, server, secure):
    assert lql.json("whoami", env=secure).data["handle"] == "alice"
    wrong_name = secure["LINEAR_API_URL"].replace("localhost", "127.0.0.1")
    for change in ({"SSL_CERT_FILE": None}, {"LINEAR_API_URL": wrong_name}):
        assert "cannot be verified" in lql("whoami", env=secure | change).error["message"]
    assert server.stats["requests"] == 1


def test_the_bundle_of_requests_is_trusted_too(lql, secure):
    lql("whoami", env=secure | {"SSL_CERT_FILE": "/no/such.pem", "REQUESTS_CA_BUNDLE": secure["SSL_CERT_FILE"]}).ok()


def test_a_certificate_hint_names_no_variable_that_is_set(lql, secure, tmp_path):
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    unset = secure | {"SSL_CERT_FILE": None}
    assert "set SSL_CERT_FILE" in lql("whoami", env=unset).error["hint"]
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        hint = lql("whoami", env=unset | {name: str(other)}).error["hint"]
        assert str(other) in hint
        assert name not in hint


def test_an_early_connection_is_the_one_that_is_used(lql, server, secure):
    lql.process("update PROD-42 --priority 1", env=secure).ok()
    assert (server.stats["requests"], server.stats["connections"]) == (2, 1)


def test_a_proxy_from_the_environment_sees_only_a_tunnel(lql, listen, secure):
    heard = []

    def handle(client):
        with client.makefile("rb", buffering=0) as lines:
            heard.append(b"".join(iter(lines.readline, b"\r\n")).decode())
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        relay(client, urlsplit(secure["LINEAR_API_URL"]).port)

    env = secure | {"HTTPS_PROXY": f"http://ann:p%40ss@127.0.0.1:{listen(handle)}"}
    lql("whoami", env=env).ok()
    lql("whoami", env=env | {"NO_PROXY": "localhost"}).ok()
    (request,) = heard
    assert request.startswith("CONNECT localhost:")
    assert "Basic YW5uOnBAc3M=" in request
    assert "lin_api" not in request


def test_a_closed_port_is_a_network_error(lql):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        run = lql("list", env={"LINEAR_API_URL": f"http://127.0.0.1:{unused.getsockname()[1]}", "LQL_TIMEOUT": "0.1"})
    assert (run.code, run.error["subtype"], run.error["retryable"]) == (4, "unreachable", "true")


def test_replies_are_compressed(lql, server):
    run = lql.json("list --fields url").ok()
    assert server.stats["bytes_out"] < len(run.out)


def test_a_redirect_of_the_api_is_not_followed(lql, server):
    server.fault("redirect", location=server.url)
    assert (lql("list").error["subtype"], server.stats["requests"]) == ("bad_reply", 1)


def answering(listen, *replies):
    """An endpoint that gives these raw replies, one to each connection."""
    waiting = list(replies)

    def handle(client):
        with client.makefile("rb") as request:
            request.readline()
            request.read(int(parse_headers(request)["Content-Length"]))
        client.sendall(waiting.pop(0))

    return {"LINEAR_API_URL": f"http://127.0.0.1:{listen(handle)}/graphql"}


DATA = b'{"data":{"a":1}}'
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n10\r\n" + DATA + b"\r\n0\r\n\r\n"


@pytest.mark.parametrize(
    "broken",
    [
        b"not http\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" + DATA,
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 16\r\n\r\n" + DATA,
        b"HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
    ],
)
def test_a_broken_reply_is_asked_for_again_on_a_new_connection(lql, listen, broken):
    assert lql("raw {a} --jq .a", env=answering(listen, broken, CHUNKED)).ok().out == "1\n"


def test_a_connection_that_the_server_has_closed_is_not_used_again(lql, listen):
    closed = threading.Event()

    def handle(client):
        client.recv(1 << 16)
        client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        client.shutdown(socket.SHUT_WR)
        closed.set()

    url = f"http://127.0.0.1:{listen(handle)}/"
    with closing(Connections({})) as connections:
        transport = HttpTransport(connections, 5, {})
        assert transport("GET", url, {}, b"").body == b"ok"
        assert closed.wait(5)
        assert transport("GET", url, {}, b"").body == b"ok"


def test_dripping_headers_meet_the_deadline(lql, listen):
    def handle(client):
        with suppress(OSError):
            client.sendall(b"HTTP/1.1 200 OK\r\nX-Padding: ")
            for _ in range(500):
                client.sendall(b"a")
                time.sleep(0.01)

    run = lql("whoami", env={"LINEAR_API_URL": f"http://127.0.0.1:{listen(handle)}", "LQL_TIMEOUT": "0.1"})
    assert "nothing in 0.1 s" in run.error["message"]


def test_a_reply_that_is_huge_once_unzipped_is_refused(lql, listen):
    zipped = gzip.compress(bytes(MAX_API_REPLY_BYTES + 1), compresslevel=1)
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(zipped)
    error = lql("whoami", env=answering(listen, head + zipped)).error
    assert (error["subtype"], error["message"]) == ("bad_reply", "The reply is over the limit of 64 MB.")
