"""Each fault on each kind of write: no duplicate, no lost text, no false success."""

import json
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.harness import Cli, commands_in, problem_of
from tests.writes.matrix import TROUBLES, WRITES
from tests.writes.scenes import REPORT, wait_until

WAYS_ON = ("retry", "same line")


class Clean(NamedTuple):
    """What a write does when nothing goes wrong."""

    held: list
    requests: list[str]
    """`query`, or the first root field of a mutation."""
    mutations: int


@pytest.fixture(scope="module", params=WRITES, ids=lambda write: write.name)
def write(request):
    return request.param


@pytest.fixture(scope="module")
def clean(write, served, tmp_path_factory):
    served.reset(latency_ms=0)
    lql, before = Cli(tmp_path_factory.mktemp("clean"), served.url), write.held(served)
    line = write.line(lql)
    served.forget()
    lql(*line).ok()
    stats, held = served.stats, write.held(served)
    assert held != before
    assert not write.has_text or REPORT in repr(held)
    kinds = [each["fields"][0] if each["query"].startswith("mutation") else "query" for each in stats["operations"]]
    return Clean(held, kinds, stats["mutations"])


def _cases():
    for write in WRITES:
        for trouble in TROUBLES:
            for way in WAYS_ON[: 2 if trouble.exit else 1] if trouble.can_hit(write) else ():
                yield pytest.param(write, trouble, way, id=f"{write.name}-{trouble.name}-{way}")


def _order(server, trouble, write, clean):
    ignored = {"field": write.ignorable} if trouble.kind == "ignore_field" else {}
    server.fault(trouble.kind, match=write.root, **trouble.options, **ignored)
    if trouble.blinds:
        reads = next(index for index, kind in enumerate(clean.requests) if kind != "query")
        server.fault("rate_limit", match="query", seconds=900, skip=reads)


def _calm(server):
    """Clear the faults, and return how many mutations were stored under them."""
    stored = server.stats["mutations"]
    server.check_documents()
    server.forget()
    return stored


@pytest.mark.parametrize(("write", "trouble", "way"), list(_cases()), indirect=["write"], scope="module")
def test_a_fault(clean, lql, server, write, trouble, way):
    line, lql.transport = write.line(lql), server.transport(lql.clock)
    server.forget()
    _order(server, trouble, write, clean)
    first = lql.json(*line)
    assert server.stats["pending_faults"] == (trouble.options.get("times") == -1)
    assert first.code == trouble.exit, first.err
    stored = _calm(server)

    if trouble.exit:
        taken_back = (write.name, trouble.kind) == ("epic create", "success_false")
        _check_error(first.error, trouble, write, taken_back)
        assert not taken_back or write.held(server) == []
        second = lql("retry", first.error["op"]) if way == "retry" and not taken_back else lql(*line)
        if not trouble.can_be_mended(write):
            assert len(write.held(server)) == len(clean.held)
            assert server.stats["mutations"] == 0
            assert second.code == 7
            assert lql("verify", first.error["op"]).code == 7
            return
        second.ok()
    assert write.held(server) == clean.held
    if trouble.kind.startswith(("drop", "http")):  # the workspace would not show a second relating or archiving
        assert stored + server.stats["mutations"] == clean.mutations
    _check_journal_is_settled(lql, server)


def _check_error(error, trouble, write, taken_back):
    assert all(problem_of(command) is None for command in commands_in(error["hint"]))
    if write.has_text and write.name != "apply":  # whose text stays in its plan
        assert REPORT in Path(error["draft"]).read_text()
    if trouble.mangles:
        assert {"id", "op", "changes"} <= error.keys()
        assert "again" not in error["hint"] or "lql retry" in error["hint"]
    else:
        assert error["hint"] == ("Run it again." if taken_back else f"lql retry {error['op']}")


def _check_journal_is_settled(lql, server):
    """Nothing is left unfinished, and retrying what is done sends nothing."""
    server.check_documents()
    server.forget()
    ops = lql.json("log").data
    assert not [op for op in ops if op["state"] in ("unknown", "unsent")]
    lql("retry", ops[0]["op"]).ok()
    lql("verify", ops[0]["op"]).ok()
    assert server.stats["mutations"] == 0


@pytest.mark.parametrize("way", WAYS_ON)
@pytest.mark.slow
def test_kill_9_at_each_request(clean, server, forks, tmp_path_factory, write, way):
    moments = [
        (index, hang)
        for index, kind in enumerate(clean.requests)
        for hang in (["hang_before"] if kind == "query" else ["hang_before", "hang_after"])
    ]
    for index, hang in moments:
        recorded = set(clean.requests[: index + 1]) != {"query"}
        if way == "retry" and not recorded:
            continue  # there is no op yet
        server.reset()
        lql = Cli(tmp_path_factory.mktemp("killed"), server.url)
        line = write.line(lql)
        server.fault(hang, skip=index)
        forks.start(lql, *line)
        try:
            wait_until(lambda: server.stats["hanging"])
        finally:
            assert forks.kill() == -signal.SIGKILL
        _calm(server)

        ops = lql.json("log").data
        assert bool(ops) == recorded
        if ops:
            assert lql("verify", ops[0]["op"]).code == 7
            if write.has_text and write.name != "apply":
                assert REPORT in json.dumps(lql.json("log", ops[0]["op"]).data)
        (lql("retry", ops[0]["op"]) if way == "retry" else lql(*line)).ok()
        assert write.held(server) == clean.held, (index, hang)
        _check_journal_is_settled(lql, server)
