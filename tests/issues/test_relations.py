import pytest


@pytest.mark.parametrize(
    ("word", "stored"),
    [
        ("blocks", "PROD-43 blocks PROD-40"),
        ("blocked-by", "PROD-40 blocks PROD-43"),
        ("related", "PROD-43 related PROD-40"),
        ("duplicate-of", "PROD-43 duplicate-of PROD-40"),
    ],
)
def test_the_receipt_states_the_stored_direction_and_a_repeat_is_no_change(lql, server, word, stored):
    assert lql.json(f"relate PROD-43 {word} PROD-40").data["changes"][0]["after"] == stored
    source, kind, target = stored.split()
    assert (kind.removesuffix("-of"), target) in server.issue(source)["relations"]
    assert lql.json(f"relate PROD-43 {word} PROD-40").data["changes"] == []
    assert lql.json("unlink PROD-40 PROD-43").data["changes"][0]["before"] == stored


def test_history_tells_which_relation_was_added_resolved_or_removed(lql):
    for line in ("relate PROD-43 blocked-by PROD-40", "close PROD-40", "unlink PROD-43 PROD-40"):
        lql(line).ok()
    assert [(row["before"], row["after"]) for row in lql.json("history PROD-43").data[1:]] == [
        (None, "blocked-by PROD-40"),
        ("blocked-by PROD-40 (blocking)", "blocked-by PROD-40 (resolved)"),
        ("blocked-by PROD-40", None),
    ]


def test_an_issue_is_not_related_to_itself(lql):
    assert lql("relate PROD-43 prod-43").code == 2


def test_an_issue_is_ready_once_its_blocker_is_closed(lql):
    assert "PROD-42" in set(lql.json("list --blocked").ids) - set(lql.json("list --ready --all").ids)
    lql("close ENG-7").ok()
    assert "PROD-42" in set(lql.json("list --ready --all").ids) - set(lql.json("list --blocked").ids)


@pytest.mark.parametrize("phrase", ["unblock", "remove blocker", "dependency remove"])
@pytest.mark.parametrize("word", ["blocks", "blocked-by"])
def test_unblocking_removes_a_block_in_either_direction(lql, phrase, word):
    stored = lql.json(f"relate PROD-43 {word} PROD-40").data["changes"][0]["after"]
    run = lql.json(f"{phrase} PROD-43 PROD-40")
    assert [change["before"] for change in run.data["changes"]] == [stored]
    assert "stays" not in run.err


@pytest.mark.parametrize(
    ("stored", "line"),
    [
        ("PROD-43 related PROD-40", "unblock PROD-43 PROD-40"),
        ("PROD-43 duplicate-of PROD-40", "remove blocker PROD-43 PROD-40"),
        ("PROD-43 blocks PROD-40", "remove related PROD-43 PROD-40"),
        ("PROD-43 blocks PROD-40", "unblock PROD-43 blocked-by PROD-40"),
        ("PROD-43 blocks PROD-40", "unlink PROD-40 blocks PROD-43"),
        ("PROD-43 blocks PROD-40", "update PROD-40 --remove-blocks PROD-43"),
    ],
)
def test_a_relation_other_than_the_one_named_stays_and_the_caller_is_told(lql, server, stored, line):
    lql(f"relate {stored}").ok()
    before = server.issue("PROD-43")["relations"]
    run = lql(line).ok()
    assert server.issue("PROD-43")["relations"] == before
    assert run.err.count(f"lql unlink {stored}") == 1
    assert lql.json(f"unlink {stored}").data["changes"][0]["before"] == stored


@pytest.mark.parametrize("line", ["unlink PROD-43 PROD-41", "unlink PROD-41 PROD-43"])
def test_unlinking_a_sub_issue_points_to_its_parent_field(lql, line):
    lql("update PROD-43 --parent PROD-41").ok()
    assert lql(line).error["hint"] == "lql update PROD-43 --parent none"


@pytest.mark.parametrize("pair", ["PROD-43 PROD-40", "PROD-40 PROD-43"])
def test_unlinking_a_duplicate_says_that_it_stays_closed(lql, pair):
    lql("relate PROD-43 duplicate-of PROD-40").ok()
    assert "lql reopen PROD-43" in lql(f"unlink {pair}").ok().err
