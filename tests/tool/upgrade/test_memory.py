import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lql.tool.upgrade.memory import Memory
from lql.tool.upgrade.source import Source

SOURCE = Source("file:///source")


def turns_won(state):
    with ThreadPoolExecutor(8) as rivals:
        return sum(rivals.map(lambda _: Memory(state, SOURCE).take_turn(time.time()), range(16)))


@pytest.mark.parametrize(("hours_ago", "turns"), [(23, 0), (25, 1), (-1000, 1)])
def test_one_rival_a_day_gets_the_turn(tmp_path, hours_ago, turns):
    assert turns_won(tmp_path) == 1
    (stamp,) = tmp_path.glob("releases/*/*")
    os.utime(stamp, (0, time.time() - hours_ago * 3600))
    assert turns_won(tmp_path) == turns
    assert len(list(stamp.parent.iterdir())) == 1


def test_each_source_has_its_own_memory_in_a_private_folder(tmp_path):
    state = tmp_path / "state"
    Memory(state, SOURCE).remember("2.0.0")
    assert Memory(state, SOURCE).newest() == "2.0.0"
    assert Memory(state, Source("file:///fork")).newest() is None
    assert state.stat().st_mode & 0o77 == 0
