import pytest

from tests.writes.simulation import simulate


@pytest.mark.parametrize("seed", [1, 2])
def test_the_workspace_is_what_the_exit_codes_claimed(server, tmp_path, seed):
    violations, counts = simulate(server, tmp_path, seed, writes=40)
    assert violations == []
    assert min(counts["kills"], counts["repeats"], counts["again"]) > 0
    assert counts["succeeded"] > 35
