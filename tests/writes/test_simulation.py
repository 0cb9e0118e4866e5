from contextlib import suppress

import pytest

from tests.writes.simulation import Killed, simulate


@pytest.mark.parametrize("seed", [1, 2])
def test_the_workspace_is_what_the_exit_codes_claimed(server, tmp_path, seed):
    violations, counts = simulate(server, tmp_path, seed, writes=40)
    assert violations == []
    assert min(counts["kills"], counts["repeats"], counts["again"]) > 0
    assert counts["succeeded"] > 35


def test_a_write_that_is_confirmed_late_is_not_taken_to_reverse_the_next(lql, server):
    def killed_once_sent(*request):
        response = send(*request)
        if b'"query":"mutation' in request[-1]:
            raise Killed
        return response

    send = server.transport(lql.clock)
    for turn in ("a killed", "b killed", "a", "c killed", "d", "b", "c"):
        lql.transport = killed_once_sent if turn.endswith("killed") else send
        with suppress(Killed):
            lql(f"update PROD-43 --append 'From {turn[0]}.' --agent {turn[0]}").ok()
    assert [server.issue("PROD-43")["description"].count(f"From {agent}.") for agent in "abcd"] == [1, 1, 1, 1]
