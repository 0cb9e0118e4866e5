def reactions(server):
    return [each["emoji"] for each in server.gql('{issue(id:"PROD-42"){reactions{emoji}}}')["issue"]["reactions"]]


def test_a_reaction_is_made_once_however_it_is_spelt(lql, server):
    op = lql.json("react PROD-42 👍").data["op"]
    assert lql.json("react PROD-42 :thumbsup:").data["changes"] == []
    assert lql.json("view PROD-42 --fields reactions").data["reactions"] == [{"emoji": "+1", "user": "alice"}]
    lql("verify", op).ok()
    lql("undo", op).ok()
    assert reactions(server) == []


def test_a_reaction_is_taken_back_and_restored(lql, server):
    lql("react PROD-42 eyes").ok()
    assert "eyes" in lql("unreact PROD-42 tada").error["hint"]
    op = lql.json("unreact PROD-42 eyes").data["op"]
    assert reactions(server) == []
    lql("undo", op).ok()
    assert reactions(server) == ["eyes"]


def test_a_lost_reply_is_settled_by_reading_the_comment(lql, server):
    comment = lql.json("comments PROD-42").data[0]["id"]
    server.fault("drop_after", match="reactionCreate")
    assert lql.json(f"react {comment} rocket").data["verified"] is True
    held = server.gql("query($id:String){comment(id:$id){reactions{emoji}}}", id=comment)["comment"]["reactions"]
    assert (held, reactions(server), server.stats["mutations"]) == ([{"emoji": "rocket"}], [], 1)


def test_a_comment_is_named_by_its_url(lql, server):
    url = lql.json("comment PROD-42 Shipped").data["url"]
    lql("react", url, "tada").ok()
    comments = server.gql('{issue(id:"PROD-42"){comments{nodes{url reactions{emoji}}}}}')["issue"]["comments"]["nodes"]
    assert [each["url"] for each in comments if each["reactions"]] == [url]
    assert reactions(server) == []
