from tests.harness import tokens


def ids(rows):
    return [row["id"] for row in rows]


def test_the_brief_is_one_request_and_agrees_with_the_other_commands(lql, server):
    brief = lql.json("brief --agent api").data
    assert server.stats["requests"] == 1
    assert (brief["user"], brief["agent"], brief["workspace"]) == ("alice", "api", "lql-sandbox")
    assert ids(brief["under_way"]) == lql.json("list --assignee me --state started").ids != []
    assert ids(brief["next"]) == lql.json("next --limit 3").ids
    assert set(ids(brief["overdue"])) == set(lql.json("list --overdue --assignee me,none").ids) != set()
    assert brief["unread"] == 2
    assert brief["cycles"] == lql.json("cycle view --fields team,number,ends,progress").data


def test_a_team_narrows_what_is_next_and_a_misspelt_one_is_refused(lql):
    assert ids(lql.json("brief --team eng").data["next"]) == lql.json("next --team ENG --limit 3").ids
    assert lql("brief --team EGN").error["subtype"] == "unknown_name"


def test_it_stays_small_whatever_the_workspace_holds(lql, server):
    mine = lql.json("list --state all --all").ids
    lql("update", *mine, "--assignee", "me", "--due", "2020-01-01", "--title", "数据库连接池耗尽 🐛🔥 " * 15).ok()
    for turn in range(4):
        server.fault("drop_before", times=-1)
        assert lql("comment", "PROD-42", f"Lost {turn} " * 50).code != 0
        server.forget()
    shown = lql("brief")
    assert server.stats["requests"] == 1
    assert tokens(shown.out) <= 600
    assert shown.toon["under_way_total"] > len(shown.toon["under_way"])


def test_it_names_this_agents_unfinished_writes(lql, server):
    server.fault("drop_after", match="mutation")
    server.fault("drop_before", match="query", times=-1)
    assert lql("comment PROD-42 Hello --agent api").code == 7
    server.forget()
    assert lql.json("brief --agent web").data["unfinished"] == []
    lql.follow(lql.json("brief --agent api").data["unfinished"][0]["finish"]).ok()
    assert lql.json("brief --agent api").data["unfinished"] == []


def test_it_says_how_many_more_could_be_next(lql):
    brief, free = lql.json("brief --team PROD").data, lql.json("next --team PROD --count").data["count"]
    assert len(brief["next"]) < int(brief["next_total"].removesuffix(" or more")) <= free
    assert lql.json("brief --team ENG").data["next_total"] is None
