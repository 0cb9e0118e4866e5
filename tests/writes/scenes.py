"""Situations that several tests of the write path start from."""

import time
from pathlib import Path

import pytest

from lql.writes.journal_format import FILE_NAME
from tests.harness import QuickClock
from tests.writes.simulation import Killed

REPORT = "The cache keeps stale tokens after a rename. Clearing it on every rename cures the sign-outs."


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def written(lql, *args, **options):
    """The op of a write that succeeds."""
    data = lql.json(*args, **options).data
    return (data[0] if isinstance(data, list) else data)["op"]


def failing(lql, server, *args, **options):
    """The error of a write that meets the faults just ordered, which are then cleared."""
    error = lql.json(*args, **options).error
    server.check_documents()
    server.forget()
    return error


def unplanned(lql, server, *args, **options):
    """The error of a write whose first request is rate limited."""
    server.fault("rate_limit", seconds=900, times=-1)
    return failing(lql, server, *args, **options)


def unsent(lql, server, *args, **options):
    """The error of a write that was planned, and whose mutation never ran."""
    server.fault("rate_limit", match="mutation", seconds=900)
    return failing(lql, server, *args, **options)


def unheard(lql, server, *args, reads=1, **options):
    """The error of a write that landed without its knowing. It makes `reads` requests before its mutation."""
    server.fault("drop_after", match="mutation")
    server.fault("rate_limit", match="query", seconds=900, skip=reads)
    error = failing(lql, server, *args, **options)
    assert error["subtype"] == "outcome_unknown"
    return error


def state_folder(lql):
    return lql.home / ".local/state/lql"


def journal_file(lql):
    (path,) = state_folder(lql).rglob(FILE_NAME)
    return path


def pulled(lql, *args, **options):
    return Path(lql.json("pull", *args, **options).data["path"])


def named(server, root, selection, **equal):
    """The objects of a root connection, trashed ones aside, in which one field has a value."""
    ((key, value),) = equal.items()
    nodes = server.gql(f"{{{root}(first:50){{nodes{{{key} {selection}}}}}}}")[root]["nodes"]
    return [node for node in nodes if node[key] == value]


class BusyClock(QuickClock):
    """While lql waits for the first time, something happens elsewhere."""

    def __init__(self, meanwhile):
        super().__init__()
        self._pending = [meanwhile]

    def sleep(self, seconds):
        while self._pending:
            self._pending.pop()()
        super().sleep(seconds)


def kill_at_mutation(lql, server, line, **options):
    """Run a line that dies with its mutation on the way. Returns what makes that request land."""
    send, on_the_way = server.transport(lql.clock), []

    def transport(*request):
        if b"mutation" not in request[3]:
            return send(*request)
        on_the_way.append(request)
        raise Killed

    lql.transport = transport
    with pytest.raises(Killed):
        lql(line, **options)
    lql.transport = None
    return lambda: send(*on_the_way[0])


def before_request(lql, server, number, action, *, after=False):
    """Do something just before lql's request of that number is answered, or just after."""
    send, sent = server.transport(lql.clock), []

    def transport(*request):
        sent.append(request)
        if len(sent) == number and not after:
            action()
        response = send(*request)
        if len(sent) == number and after:
            action()
        return response

    lql.transport = transport
