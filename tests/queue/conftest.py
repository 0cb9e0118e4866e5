import time
from datetime import UTC, datetime

import pytest

from lql.sandbox import clock as linears_clock
from tests.queue.test_attempts import made
from tests.queue.test_claim import machine


@pytest.fixture
def wait(monkeypatch):
    """Lets minutes pass on Linear's clock, and on no machine's."""
    passed = [0]

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(time.time() + passed[0], UTC)

    monkeypatch.setattr(linears_clock, "datetime", Later)
    return lambda minutes: passed.__setitem__(0, passed[0] + minutes * 60)


@pytest.fixture
def other(server, tmp_path):
    return machine(server, tmp_path, "other")


@pytest.fixture
def gate(lql):
    lql("labels create queue").ok()
    return made(lql, "Gate", "--priority urgent")
