import shlex
import socket
import subprocess
import sys

import pytest

from lql.runtime import early_connection
from tests.harness import finish


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(10)
        yield listener


def environment(listener, **changes):
    return {"LINEAR_API_URL": f"http://127.0.0.1:{listener.getsockname()[1]}", "LINEAR_API_KEY": "lin_api_x"} | changes


@pytest.mark.parametrize("line", ["view PROD-1", "issue list", "--format json --json update PROD-1 --priority 1"])
def test_a_line_for_linear_connects_at_once_and_sends_nothing(listener, line):
    connections = early_connection.start(shlex.split(line), environment(listener))
    with listener.accept()[0] as accepted:
        connections.close()
        assert accepted.recv(1) == b""


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        *((line, {}) for line in ("", "--version", "list --help", "help list", "issue help", "schema list", "log")),
        *((line, {}) for line in ("context", "skills list", "--agent list audit", "list --sandbox", "frobnicate")),
        ("list", {"LQL_SANDBOX": "1"}),
        ("list", {"LINEAR_API_KEY": "", "HOME": "/no/such/home"}),
        ("list", {"LINEAR_API_URL": "ftp://127.0.0.1"}),
    ],
)
def test_any_other_line_does_not_connect(listener, line, changes):
    assert early_connection.start(shlex.split(line), environment(listener, **changes)) is None


def test_a_refused_line_has_sent_nothing(lql, listener):
    running = lql.start("update PROD-42 --priority loud", env=environment(listener))
    with listener.accept()[0] as accepted:
        assert (accepted.recv(1), finish(running).code) == (b"", 2)


def test_little_is_imported_before_connecting():
    code = "import lql.__main__, lql.host.connections, lql.settings.endpoint, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"typing", "pathlib", "json", "ssl", "http.client", "lql.errors"} & set(loaded)
