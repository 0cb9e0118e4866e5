BOB = {"LINEAR_API_KEY": "lin_api_user_bob"}


def news(lql, agent="api", since="last"):
    return {row["id"]: row["changes"] for row in lql.json(f"brief --since {since} --agent {agent}").data}


def test_each_agent_is_told_once_what_others_changed_in_its_users_issues(lql):
    news(lql)
    lql("update PROD-42 --priority low --comment Look", env=BOB).ok()
    lql("update PROD-42 --estimate 8").ok()
    lql("comment ENG-7 'Not hers'", env=BOB).ok()
    told = news(lql)
    assert list(told) == ["PROD-42"]
    assert told["PROD-42"].endswith("-> low; comment: Look")
    assert "estimate" not in told["PROD-42"]
    assert news(lql) == {}
    assert news(lql, "web") == news(lql, since="1h") == told


def test_an_issue_that_was_taken_away_is_news(lql):
    lql("subscribe PROD-42").ok()
    lql("update PROD-42 --assignee bob", env=BOB).ok()
    assert news(lql) == {"PROD-42": "assignee alice -> bob"}


def test_a_short_period_skips_nothing_that_is_still_untold(lql):
    news(lql)
    lql("comment PROD-42 Look", env=BOB).ok()
    lql.clock.sleep(7200)
    assert news(lql, since="1h") == {}
    assert news(lql) == {"PROD-42": "comment: Look"}


def test_whoever_shares_the_key_is_another(lql, server):
    news(lql)
    for line in (
        "claim PROD-43",
        "update PROD-43 --priority 1 --due friday --label Bug -d Text --comment '**Mine**  alone' --blocks PROD-42",
        "release PROD-43",
        "close PROD-42",
        "create 'Made here' --team PROD --assignee me",
    ):
        lql(f"{line} --agent api").ok()
    assert news(lql) == {}
    lql("comment PROD-42 Theirs --agent web").ok()
    server.set("PROD-42", estimate=8)
    assert news(lql)["PROD-42"].startswith("comment: Theirs; estimate ")
