from tests.laws.cases import each_door, each_write, line_for, snapshot


@each_write
def test_each_write_has_a_line_that_changes_the_workspace(lql, server, command):
    line = line_for(command, lql, server)
    before = snapshot(server)
    lql(*line, "--format", "json").ok()
    assert snapshot(server) != before


@each_door
def test_each_door_runs_a_line_and_reports_a_refusal(lql, server, door):
    assert door(lql, ["comment", "PROD-43", "-"], "Through a door").is_ok
    assert server.issue("PROD-43")["bodies"] == ["Through a door"]
    assert not door(lql, ["comment", "PROD-999", "Nowhere"]).is_ok
