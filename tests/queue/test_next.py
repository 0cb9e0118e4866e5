import pytest


@pytest.fixture
def add(lql):
    """Make an issue in a queue of its own, which is the label `infra` in ENG with the title Job."""

    def add(*flags):
        return lql.json("create", f"Job {len(made)}", "--team", "ENG", *flags).data["id"]

    made = []
    return lambda *flags: made.append(add(*flags)) or made[-1]


def test_the_order_is_urgency_then_todo_before_backlog_then_age(lql, add):
    no_priority = add("--state", "Todo")
    backlog = add("--state", "Backlog", "--priority", "high")
    older = add("--state", "Todo", "--priority", "high")
    newer = add("--state", "Todo", "--priority", "high", "--assignee", "me")
    urgent = add("--state", "Backlog", "--priority", "urgent", "-d", "What to do")
    assert lql.json("next --title Job --limit 9").ids == [urgent, older, newer, backlog, no_priority]
    first = lql.json("next --title Job").data
    assert (first["id"], first["description"]) == (urgent, "What to do")


def test_an_empty_queue_says_what_stands_in_the_way(lql, add):
    started = add("--state", "In Review")
    add("--state", "Triage")
    add("--state", "Todo", "--assignee", "bob")
    add("--state", "Todo", "--delegate", "scout")
    blocked = add("--state", "Todo", "--blocked-by", started)
    parent = add("--state", "Todo")
    lql("update", started, "--parent", parent).ok()
    assert lql.json("next --title Job").data == {
        "id": None,
        "empty": "of the 6 that match: 2 someone else's, 1 already started, 1 in triage, 1 blocked, "
        "1 with open sub-issues",
    }
    assert lql.json("next --title nothing").data["empty"] == "no open issue matches"
    lql("close", started).ok()
    assert lql.json("next --title Job --all").ids == [blocked, parent]


def test_the_order_holds_past_one_page(lql, server):
    server.reset(issues=900)
    rows = lql.json("list --state unstarted,backlog --all --fields id,priority,state_type,created_at").data
    rows.sort(key=lambda row: (row["priority"] or 5, row["state_type"] == "backlog", row["created_at"]))
    assert len(lql.json("list --state unstarted,backlog --assignee me,none --all").ids) > 250
    offered = lql.json("next --limit 20").ids
    free = set(lql.json("list --ready --assignee me,none --all --where 'children is none'").ids)
    assert offered == [row["id"] for row in rows if row["id"] in free][:20]


@pytest.mark.parametrize("flag", ["--label Large", "--project 'Billing Portal'", "--view 'Urgent bugs'"])
def test_a_filter_narrows_the_queue(lql, flag):
    ready, listed = (set(lql.json(f"{line} {flag}").ids) for line in ("next --limit 99", "list --all"))
    assert ready <= listed
    assert not set(lql.json("next --limit 99").ids) <= listed


def test_the_next_issue_may_come_with_its_comments(lql):
    lql("comment", lql.json("next --team ENG").data["id"], "Read this first").ok()
    assert "Read this first" in lql("next --team ENG --comments").ok().out


def test_a_lease_with_no_claim_is_offered_the_same_line_with_one(lql):
    assert {"--team", "ENG", "--lease", "5m", "--claim"} <= {*lql("next --team ENG --lease 5m").error["hint"].split()}
