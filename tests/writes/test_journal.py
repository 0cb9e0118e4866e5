"""A journal that another process keeps locked."""

import sqlite3
from contextlib import closing

import pytest

from tests.writes.scenes import before_request, journal_file

IMPATIENT = {"LQL_TIMEOUT": "0.05"}


@pytest.fixture
def lock(lql, server):
    lql.transport = server.transport(lql.clock)  # so that the short timeout is the journal's alone
    lql("log").ok()
    with closing(sqlite3.connect(journal_file(lql), isolation_level=None)) as other:
        yield lambda: other.execute("BEGIN EXCLUSIVE")


def test_a_locked_journal_stops_a_write_as_a_conflict_and_not_as_damage(lql, server, lock):
    lock()
    assert (lql("comment PROD-43 Hi", env=IMPATIENT).error["subtype"], server.stats["mutations"]) == ("locked", 0)


def test_a_write_that_has_landed_has_its_receipt_though_the_journal_is_locked_by_then(lql, server, lock):
    before_request(lql, server, 1, lock)
    run = lql.json("comment PROD-43 Hi", env=IMPATIENT)
    assert (run.data["verified"], "locked" in run.err) == (True, True)
