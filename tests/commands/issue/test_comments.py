import pytest


def comment_id(receipt):
    return receipt["changes"][0]["after"]


def test_a_comment_is_one_request(lql, server):
    receipt = lql.json("comment prod-43 Deployed").data
    assert (receipt["id"], receipt["verified"], server.stats["requests"]) == ("PROD-43", True, 1)
    assert server.issue("PROD-43")["comments"][0]["id"] == comment_id(receipt)


def test_a_blank_comment_is_refused(lql):
    for run in (lql("comment PROD-43"), lql("comment PROD-43 ' '"), lql("comment PROD-43", input="\n")):
        assert run.code == 2


def test_a_dry_run_finds_a_missing_issue_too(lql):
    for flags in ("", "--dry-run"):
        assert lql(f"comment PROD-999 Text {flags}").error["message"] == "PROD-999 not found."


def test_threads_are_shown_oldest_first_with_bots_as_authors(lql):
    first = lql.json("comments PROD-42").data[0]["id"]
    reply = comment_id(lql.json(f"comment reply {first} Later").data)
    lql(f"comment PROD-42 Latest --reply-to {reply}").ok()
    rows = lql("comments PROD-42").toon["comments"]
    assert [(row["thread"], row["author"]) for row in rows] == [(1, "bob"), *[(1, "alice")] * 3, (2, "Sentry (bot)")]
    assert [row["body"] for row in rows[2:4]] == ["Later", "Latest"]


def test_a_reply_must_be_on_the_issue_that_is_named(lql):
    first = lql.json("comments PROD-42").data[0]["id"]
    assert lql(f"comment PROD-43 Text --reply-to {first}").error["param"] == "--reply-to"


def test_limit_keeps_the_latest(lql):
    run = lql("comments PROD-42 --limit 1")
    assert [row["author"] for row in run.toon["comments"]] == ["Sentry (bot)"]
    assert "more" in run.toon


def test_edit_resolve_and_delete(lql, server):
    root = comment_id(lql.json("comment PROD-43 First").data)
    reply = comment_id(lql.json(f"reply {root} Second").data)
    assert lql.json(f"comment edit {reply} Changed").data["diff"].endswith("-Second\n+Changed")
    lql(f"comment resolve {reply}").ok()
    assert lql.json("comments PROD-43").data[0]["resolved"] is True
    lql(f"comment unresolve {root}").ok()
    assert lql.json("comments PROD-43").data[0]["resolved"] is False
    lql(f"comment delete {reply}").ok()
    assert server.issue("PROD-43")["bodies"] == ["First"]
    assert lql(f"comment delete {reply}").error["type"] == "not_found"


def test_an_unambiguous_name_becomes_a_mention_and_that_is_said(lql, server):
    run = lql("comment PROD-43 'Thanks, @bob.'").ok()
    assert server.issue("PROD-43")["bodies"] == ["Thanks, https://linear.app/lql-sandbox/profiles/bob."]
    assert "@bob now mentions" in run.err
    assert server.stats["requests"] == 2


@pytest.mark.parametrize(
    "body", ["@alex or @nobody or @dana", "`@bob`", "```\n@bob\n```", "me@bob.com", "npm i @bob/tool"]
)
def test_other_at_signs_stay_text(lql, server, body):
    lql("comment", "PROD-43", body).ok()
    assert server.issue("PROD-43")["bodies"] == [body]


def test_a_mention_does_not_run_into_what_follows(lql, server):
    lql("comment", "PROD-43", "@bob's patch").ok()
    assert server.issue("PROD-43")["bodies"] == ["https://linear.app/lql-sandbox/profiles/bob 's patch"]


def test_deleting_a_comment_with_replies_warns_of_them(lql):
    assert "replies" in lql(f"comment delete {lql.json('comments PROD-42').data[0]['id']} --dry-run").ok().err
