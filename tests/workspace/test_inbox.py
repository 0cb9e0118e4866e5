import pytest

BOB = {"LINEAR_API_KEY": "lin_api_user_bob"}


def issues(run):
    return [row["issue"] for row in run.data]


def test_the_inbox_says_who_did_what_on_which_issue(lql, server):
    lql("comment", "PROD-42", "First line\n\n" + "long " * 100, env=BOB).ok()
    server.forget()
    newest = lql.json("inbox").data[0]
    assert (newest["by"], newest["what"], newest["issue"]) == ("bob", "new comment", "PROD-42")
    assert newest["text"].startswith("First line long")
    assert len(newest["text"]) < 170
    assert (server.stats["requests"], server.stats["mutations"]) == (1, 0)


def test_only_all_lists_the_read_ones(lql):
    assert issues(lql.json("inbox")) == ["ENG-7", "PROD-42"]
    assert [(row["issue"], row["read"]) for row in lql.json("inbox --all").data][-1] == ("ENG-8", True)


@pytest.mark.parametrize(("verb", "listed"), [("read", 3), ("archive", 2)])
def test_a_notification_is_dealt_with_by_its_issue_and_undo_brings_it_back(lql, server, verb, listed):
    before = server.issue("ENG-7")
    op = lql(f"inbox {verb} ENG-7").toon["op"]
    assert issues(lql.json("inbox")) == ["PROD-42"]
    assert len(lql.json("inbox --all").data) == listed
    assert server.issue("ENG-7") == before
    lql(f"undo {op}").ok()
    assert issues(lql.json("inbox")) == ["ENG-7", "PROD-42"]


def test_all_of_them_must_be_asked_for(lql):
    assert lql("inbox read").code == 2
    assert lql("inbox read PROD-43").error["subtype"] == "no_such_object"
    assert len(lql.json("inbox").data) == 2
    lql("inbox read --all").ok()
    assert lql.json("inbox").data == []


def test_one_notification_and_all_of_them_exclude_each_other(lql, server):
    assert (lql("inbox read ENG-7 --all").error["subtype"], server.stats["mutations"]) == ("conflicting_arguments", 0)
