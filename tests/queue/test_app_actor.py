"""An app cannot be an assignee, so its work is what is delegated to it."""

import pytest

APP = {"LINEAR_API_KEY": "lin_api_user_scout", "LQL_AGENT": "bot"}


def people(lql, issue="PROD-43"):
    return tuple(lql.json(f"view {issue} --fields assignee,delegate,claimed_by").data.values())[-3:]


def test_a_claim_makes_an_app_the_delegate_until_it_is_released(lql, server):
    server.set("PROD-43", assigneeId=None)
    lql("claim PROD-43", env=APP).ok()
    assert people(lql) == (None, "scout", "bot")
    assert [lql("claim PROD-43 --agent other", env=env).error["claimed_by"] for env in (APP, {})] == ["bot"] * 2
    assert [row["id"] for row in lql.json("brief", env=APP).data["under_way"]] == ["PROD-43"]
    lql("verify --agent bot", env=APP).ok()
    lql("release PROD-43", env=APP).ok()
    assert people(lql) == (None, None, None)


def test_an_app_takes_a_persons_issue_only_once_it_is_delegated(lql):
    lql("update PROD-43 --assignee bob --priority urgent --state Todo").ok()
    assert lql("claim PROD-43", env=APP).code == 6
    assert "PROD-43" not in lql("next --team PROD --limit 50", env=APP).ok().out
    lql("update PROD-43 --delegate scout").ok()
    assert "PROD-43" in lql("next --team PROD --delegate me --claim", env=APP).ok().out
    assert people(lql) == ("bob", "scout", "bot")
    lql("release PROD-43", env=APP).ok()
    assert people(lql) == ("bob", "scout", None)


@pytest.mark.parametrize("merged", [False, True])
def test_taking_the_delegate_off_ends_the_claim(lql, server, merged):
    server.set("PROD-43", assigneeId=None)
    if merged:
        server.fault("merge_history", times=-1)
    lql("claim PROD-43", env=APP).ok()
    assert "held by bot" in lql("update PROD-43 --delegate none").ok().err
    assert people(lql) == (None, None, None)


def test_a_take_over_between_a_person_and_an_app_leaves_one_owner(lql, server):
    server.set("PROD-43", assigneeId=None)
    lql("claim PROD-43 --agent mine").ok()
    lql("claim PROD-43 --take-over", env=APP).ok()
    assert people(lql) == (None, "scout", "bot")
    lql("claim PROD-43 --agent mine --take-over").ok()
    assert people(lql) == ("alice", None, "mine")


def test_me_is_the_delegate(lql):
    lql("update PROD-43 --assignee bob").ok()
    op = lql.json("update PROD-43 --assignee me", env=APP).data["op"]
    new = lql.json("create 'Made by an app' --team PROD --assignee me", env=APP).data["id"]
    assert (people(lql), people(lql, new)) == (("bob", "scout", None), (None, "scout", None))
    assert set(lql.json("list --assignee me", env=APP).ids) == {"PROD-43", new}
    assert lql.json("list --where 'assignee != me' --all", env=APP).ids.count("PROD-43") == 0
    assert lql("update PROD-42 --assignee me --delegate none", env=APP).code == 2
    lql(f"undo {op}", env=APP).ok()
    assert people(lql) == ("bob", None, None)


def test_an_app_that_cannot_be_a_delegate_is_stopped_before_it_writes(lql, server):
    error = lql.json("next --team PROD --claim", env=APP | {"LINEAR_API_KEY": "lin_api_user_deploybot"}).error
    assert ("cannot be a delegate" in str(error), server.stats["mutations"]) == (True, 0)


def test_an_app_that_would_let_go_takes_no_person_off(lql):
    lql("update PROD-43 --assignee bob --delegate scout").ok()
    lql.follow(lql("update PROD-43 --assignee none", env=APP).error["hint"].partition(". For")[0]).ok()
    assert people(lql) == ("bob", None, None)
