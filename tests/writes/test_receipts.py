"""What a receipt shows, and what the error that takes its place advises."""


def test_a_partly_refused_write_says_that_its_line_does_the_rest(lql, server):
    line = "create Fresh --team ENG --comment Hello"
    server.fault("refuse", match="commentCreate")
    assert "the same line does only the rest" in lql(line).error["hint"]
    made = lql.json(line).data["id"]
    assert (len(server.titled("Fresh")), [each["body"] for each in lql.json("comments", made).data]) == (1, ["Hello"])


def test_a_batch_of_which_linear_ignored_a_part_offers_to_send_that_again(lql, server):
    server.fault("ignore_field", match="issueUpdate", field="priority")
    assert lql("update PROD-43 ENG-7 --priority 4").error["hint"].endswith("lql retry 1")
    lql("retry 1").ok()
    assert [each["priority"] for each in lql.json("view PROD-43 ENG-7").data] == [4, 4]


def test_a_new_object_shows_a_zero_that_was_asked_for(lql):
    changes = lql.json("state create Testing --team ENG --type started --position 0").data["changes"]
    assert {"field": "position", "before": None, "after": 0} in changes
