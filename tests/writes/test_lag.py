"""A read that trails one of this machine's writes is not planned on."""

import pytest

from tests.harness import Cli

DOCUMENT = "document update 'Session design'"


def _text(lql):
    return lql("document view 'Session design' --body").out


def _reactions(lql):
    return lql.json("view PROD-43 --fields reactions").data["reactions"]


def _relations(lql):
    return lql.json("view PROD-43 --fields related_to").data["related_to"]


CASES = {
    "append": (
        ["update PROD-43 --append One", "update PROD-43 --append Two"],
        lambda lql, server: server.issue("PROD-43")["description"].endswith("One\n\nTwo"),
    ),
    "set back": (
        ["update PROD-43 --priority 2", "update PROD-43 --priority 4", "update PROD-43 --priority 2"],
        lambda lql, server: server.issue("PROD-43")["priority"] == 2,
    ),
    "document": ([f"{DOCUMENT} --append One", f"{DOCUMENT} --append Two"], lambda lql, _: "One\n\nTwo" in _text(lql)),
    "restore": (["delete PROD-43", "restore PROD-43"], lambda lql, server: not server.issue("PROD-43")["trashed"]),
    "unlink": (["relate PROD-43 related ENG-1", "unlink PROD-43 ENG-1"], lambda lql, _: _relations(lql) == []),
    "relate again": (
        ["relate PROD-43 related ENG-1", "unlink PROD-43 ENG-1", "relate PROD-43 related ENG-1"],
        lambda lql, _: _relations(lql) == ["ENG-1"],
    ),
    "reaction": (["react PROD-43 eyes", "unreact PROD-43 eyes"], lambda lql, _: _reactions(lql) == []),
    "repeat": (
        ["comment PROD-43 Hi", "comment PROD-43 Hi"],
        lambda _, server: server.issue("PROD-43")["bodies"] == ["Hi"],
    ),
    "last": (
        ["comment PROD-43 One", "comment PROD-43 Tow", "comment edit PROD-43 last Two"],
        lambda _, server: server.issue("PROD-43")["bodies"] == ["One", "Two"],
    ),
    "new issue": (
        ["create New --team PROD", "update PROD-45 --priority 1"],
        lambda _, server: server.issue("PROD-45")["priority"] == 1,
    ),
    "undo": (["update PROD-43 --title New", "undo 1"], lambda _, server: server.issue("PROD-43")["title"] != "New"),
    "verify": (["update PROD-43 --title New", "verify 1"], lambda *_: True),
}


@pytest.mark.parametrize("moves_timestamp", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_a_write_waits_for_the_one_before(lql, server, case, moves_timestamp):
    (*earlier, last), holds = CASES[case]
    if not moves_timestamp:
        server.fault("same_timestamp", match="mutation", times=-1)
    for line in earlier:
        lql(line).ok()
    server.fault("stale_read", times=3)
    lql(last).ok()
    server.forget()
    assert holds(lql, server)


def test_it_waits_for_a_write_under_another_key(lql, server):
    lql("update PROD-43 --append One", env={"LINEAR_API_KEY": "lin_api_user_bob"}).ok()
    server.fault("stale_read")
    lql("update PROD-43 --append Two").ok()
    assert server.issue("PROD-43")["description"].endswith("One\n\nTwo")


def test_a_later_change_by_someone_else_costs_no_wait(lql, server):
    lql("update PROD-43 --priority 2").ok()
    lql("update PROD-43 --priority 4").ok()
    server.set("PROD-43", priority=2)
    server.forget()
    assert lql.json("update PROD-43 --priority 2").data["already"] == {"priority": 2}
    assert server.stats["requests"] == 1


def test_a_read_that_stays_behind_stops_the_write(server, tmp_path):
    lql = Cli(tmp_path, "https://sandbox.invalid/graphql")
    lql.transport = server.transport(lql.clock)
    lql("update PROD-43 --append One").ok()
    server.fault("stale_read", times=-1)
    errors = [lql.json(f"update PROD-43 {flags}").error for flags in ("--append Two", "--priority 1")]
    assert ([error["subtype"] for error in errors], server.stats["mutations"]) == (["stale_read"] * 2, 1)
    server.forget()
    lql.follow(errors[0]["hint"]).ok()
    assert server.issue("PROD-43")["description"].endswith("One\n\nTwo")


@pytest.mark.parametrize(("line", "second"), [("update PROD-43 --append One", 4), ("create New --team PROD", 0)])
def test_a_local_workspace_that_was_reset_is_waited_for_once(lql, server, line, second):
    codes = []
    for _ in range(4):
        server.reset()
        codes.append(lql(line).code)
    assert (codes, lql.clock.skipped < 8) == ([0, second, 0, 0], True)


def test_a_new_object_whose_reply_was_lost_is_not_given_up_for_reads_that_trail(lql, server):
    server.fault("drop_after", match="issueCreate")
    server.fault("stale_read", match="issue", times=3)
    lql("create New --team PROD").ok()
    assert len(server.titled("New")) == 1


def _keeps_the_reply(lql, server, stale, key=None):
    lql("comment ENG-5 root --agent a").ok()
    lql("comment ENG-5 answer --reply-to last --agent b", env=key).ok()
    stale()
    assert lql("undo 1 --agent a").code == 6
    assert server.issue("ENG-5")["bodies"][-2:] == ["root", "answer"]


def _keeps_the_reply_of_another_key(lql, server, stale):
    _keeps_the_reply(lql, server, stale, {"LINEAR_API_KEY": "lin_api_user_bob"})


def _names_the_new_sub_issue(lql, server, stale):
    kid = lql.json("create Kid --parent ENG-4").data["id"]
    stale()
    run = lql("delete ENG-4")
    assert kid in run.out + run.err


def _refuses_a_second(line):
    def case(lql, server, stale):
        lql(f"{line} --agent a").ok()
        stale()
        assert lql.json(f"{line} --agent b").code != 0

    return case


def _passes_over_the_blocked(lql, server, stale):
    first = lql.json("next --team PROD").data["id"]
    lql(f"relate {first} blocked-by PROD-15").ok()
    stale()
    assert lql.json("next --team PROD --claim --agent a").ok().data["id"] != first


def _finds_the_new_label(lql, server, stale):
    lql("label create newl").ok()
    stale()
    lql("update ENG-6 --label newl").ok()


LISTS = {
    "reply": _keeps_the_reply,
    "reply under another key": _keeps_the_reply_of_another_key,
    "sub-issue": _names_the_new_sub_issue,
    "same title": _refuses_a_second("create Dup --team ENG"),
    "same project": _refuses_a_second("project create Dup --team ENG"),
    "blocked": _passes_over_the_blocked,
    "label": _finds_the_new_label,
}


@pytest.mark.parametrize("times", [1, 2, 3])
@pytest.mark.parametrize("case", LISTS)
def test_no_list_that_lacks_the_last_write_is_believed(lql, server, case, times):
    LISTS[case](lql, server, lambda: server.fault("stale_read", times=times))


def test_a_reset_that_takes_away_an_unrelated_comment_is_waited_for_once(lql, server):
    for number in range(4):
        server.reset()
        lql(f"comment ENG-{number + 1} Hi").ok()
    assert lql.clock.skipped < 8
