"""What a batch does, and costs, when Linear refuses some or all of it."""

import json

import pytest

ROWS = 80
PLAN = json.dumps([{"title": f"Item {n}"} for n in range(ROWS)])
BATCHES = {
    "apply": (["apply", "-", "--team", "PROD"], PLAN),
    "update": (["update", "-", "--append", "Seen"], None),
    "comment": (["update", "-", "--comment", "Seen"], None),
    "delete": (["archive", "-"], None),
}


def run(lql, server, batch, *fault, **options):
    server.reset(issues=ROWS)
    words, text = BATCHES[batch]
    server.fault(*fault, match="mutation", times=-1, **options)
    return lql.json(*words, input=text or "\n".join(f"PROD-{45 + n}" for n in range(ROWS // 2)))


@pytest.mark.parametrize("batch", BATCHES)
def test_a_read_only_key_stops_a_batch_at_once(lql, server, batch):
    error = run(lql, server, batch, "read_only").error
    assert (error["subtype"], "with that scope" in error["hint"]) == ("forbidden", True)
    assert server.stats["requests"] <= 4


@pytest.mark.parametrize("stale_reads", [0, 2])
def test_a_plan_that_fills_up_keeps_what_was_made_and_the_line_finishes_later(lql, server, stale_reads):
    (lql.cwd / "plan.json").write_text(PLAN)
    server.fault("usage_limit", match="mutation", times=-1, after=40)
    server.fault("stale_read", match="issue", times=stale_reads)
    error = lql.json("apply plan.json --team PROD").error
    assert (error["subtype"], len(error["id"]), "upgrade" in error["hint"]) == ("usage_limit", 40, True)
    assert server.stats["requests"] <= 8 + stale_reads
    server.forget()
    assert len(lql.json("apply plan.json --team PROD").data) == ROWS
    assert server.stats["mutations"] == ROWS - 40


@pytest.mark.parametrize("batch", BATCHES)
def test_refusals_of_single_items_cost_a_few_requests_each(lql, server, batch):
    assert run(lql, server, batch, "refuse").error["subtype"] == "refused"
    assert server.stats["requests"] <= (2 * ROWS if batch == "apply" else ROWS) + 10
