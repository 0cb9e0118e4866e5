def subscribers(lql):
    return lql.json("view PROD-43 --fields subscribers").data["subscribers"]


def test_subscribing_leaves_the_other_subscribers(lql):
    lql("subscribe PROD-43 --user alex.kim").ok()
    others = set(subscribers(lql)) - {"alice"}
    lql("subscribe PROD-43").ok()
    assert set(subscribers(lql)) == others | {"alice"} > {"alice"}
    assert "PROD-43" in lql.json("list --subscribed").ids
    op = lql.json("unsubscribe PROD-43").data["op"]
    assert set(subscribers(lql)) == others
    assert lql.json("unsubscribe PROD-43").data["changes"] == []
    lql("undo", op).ok()
    assert set(subscribers(lql)) == others | {"alice"}


def test_a_delegate_is_shown_and_selected(lql):
    lql("update PROD-43 --delegate scout").ok()
    assert lql("view PROD-43").toon["delegate"] == "scout"
    assert lql.json("list --delegate scout").ids == ["PROD-43"]
    assert "PROD-43" not in lql.json("list --all --delegate none").ids
    assert lql("update PROD-43 --delegate bob").code != 0


def test_someone_else_is_unsubscribed(lql):
    lql("subscribe PROD-43 --user alex.kim").ok()
    assert "alex.kim" in lql.json("view PROD-43 --fields subscribers").out
    lql("unsubscribe PROD-43 --user alex.kim").ok()
    assert "alex.kim" not in lql.json("view PROD-43 --fields subscribers").out
