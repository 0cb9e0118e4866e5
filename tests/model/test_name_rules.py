from lql.model.name_rules import STATE_NAMES


def state(team, name, type_, position=0):
    return {"id": f"{team}/{name}", "name": name, "type": type_, "position": position, "team": {"id": team}}


def test_a_state_is_found_team_by_team():
    rows = [state("A", "Done", "completed"), state("A", "Released", "completed", 1), state("B", "Shipped", "completed")]
    states = STATE_NAMES.configured({}, filtering=True)
    assert [row["id"] for row in states.match("done", rows)] == ["A/Done", "B/Shipped"]
    assert all(any(test.passes(row) for test in states.fallbacks("done")) for row in rows)


def test_a_cycles_name_comes_before_a_number_in_it(lql, server):
    lql("update PROD-43 --cycle 'Sprint 3'").ok()
    assert (server.issue("PROD-43")["cycle"], "PROD-43" in lql.json("list --cycle 'Sprint 3'").ids) == (3, True)
    lql("cycle update next --team PROD --name 'Sprint 3'").ok()
    lql("update PROD-43 --cycle 'Sprint 3'").ok()
    assert lql.json("list --team PROD --cycle 'Sprint 3'").ids == lql.json("list --team PROD --cycle next").ids
    assert server.issue("PROD-43")["cycle"] == 4
