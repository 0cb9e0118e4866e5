from lql.model.name_rules import STATE_NAMES


def state(team, name, type_, position=0):
    return {"id": f"{team}/{name}", "name": name, "type": type_, "position": position, "team": {"id": team}}


def test_a_state_is_found_team_by_team():
    rows = [state("A", "Done", "completed"), state("A", "Released", "completed", 1), state("B", "Shipped", "completed")]
    states = STATE_NAMES.configured({}, filtering=True)
    assert [row["id"] for row in states.match("done", rows)] == ["A/Done", "B/Shipped"]
    assert all(any(test.passes(row) for test in states.fallbacks("done")) for row in rows)
