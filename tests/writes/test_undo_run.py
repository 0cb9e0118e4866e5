"""One undo takes back an agent's run, and spares what others have changed since."""

import json

import pytest

from tests.writes.scenes import unheard, unsent, written

UNDO = "undo --agent rogue --since 12h"


def rogue(lql, *lines):
    return [written(lql, f"{line} --agent rogue") for line in lines]


def spared(run):
    assert run.code == 6, run.err
    return {row["id"]: row["spared"] for row in json.loads(run.out)["data"] if "spared" in row}


def states(lql):
    return [row["state"] for row in lql("log --agent rogue").toon["writes"]]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "update PROD-42 --priority 4",
            "update PROD-42 --priority 3 --add-label Large --append More",
            "cancel PROD-42",
        ],
        [
            "comment PROD-42 Noise",
            "comment edit PROD-42 mine Louder",
            "react PROD-42 eyes",
            "relate PROD-42 blocks PROD-43",
        ],
        ["comment PROD-43 Noise", "comment delete PROD-43 mine", "update PROD-43 --title Oops", "delete PROD-43"],
        ["update PROD-42 --title Oops", "archive PROD-42"],
        ["delete PROD-42", "restore PROD-42", "update PROD-42 --priority 4", "delete PROD-42"],
        ["update PROD-43 --duplicate-of PROD-42"],
        [
            "labels create junk",
            "update PROD-43 --label junk",
            "project create Junk --team PROD",
            "update PROD-43 --project Junk",
        ],
        ["update PROD-43 --priority 1", "undo 1", "update PROD-43 --estimate 5"],
    ],
    ids=lambda lines: lines[0],
)
def test_a_run_is_taken_back_as_one_write_and_only_once(lql, server, lines):
    before = [server.issue(each) for each in ("PROD-42", "PROD-43")]
    rogue(lql, *lines)
    server.forget()
    assert all(row["dry_run"] for row in lql.json(f"{UNDO} --dry-run").data)
    assert server.stats["mutations"] == 0
    assert len({row["op"] for row in lql.json(UNDO).data}) == 1
    assert [server.issue(each) for each in ("PROD-42", "PROD-43")] == before
    assert states(lql).count("undone") >= len(lines) - 1
    server.forget()
    assert (lql.json(UNDO).data, server.stats["mutations"]) == ([], 0)


def test_a_restore_is_reported_once_and_the_undo_can_be_undone(lql, server):
    rogue(lql, "update PROD-43 --title Oops", "delete PROD-43")
    (row,) = lql.json(UNDO).data
    assert [change["field"] for change in row["changes"]] == ["archived", "trashed", "title"]
    lql("undo", row["op"]).ok()
    assert [server.issue("PROD-43")[name] for name in ("title", "trashed")] == ["Oops", True]
    assert "undone" not in states(lql)[-2:]


def test_a_removed_relation_is_made_again(lql, server):
    lql("relate PROD-43 blocks PROD-41").ok()
    rogue(lql, "unlink PROD-43 PROD-41", "relate PROD-41 related PROD-43")
    lql(UNDO).ok()
    assert ("blocks", "PROD-41") in server.issue("PROD-43")["relations"]
    assert ("related", "PROD-43") not in server.issue("PROD-41")["relations"]


def test_a_move_to_another_team_goes_back_with_later_edits(lql, server):
    before = server.issue("PROD-43")
    rogue(lql, "update PROD-43 --team ENG", "close PROD-43")
    lql(UNDO).ok()
    assert [server.issue(before["id"])[name] for name in ("team", "state")] == [before["team"], before["state"]]


def test_what_was_made_and_then_edited_goes_to_the_trash_even_under_a_policy(lql, server):
    (lql.cwd / ".lql.toml").write_text('[policy]\ndeny = ["destructive"]\n')
    made = lql.json("create Junk --team PROD --agent rogue").data["id"]
    child = lql.json(f"create Part --parent {made} --agent rogue").data["id"]
    rogue(
        lql,
        f"update {made} --title Junkier -d Text",
        f"comment {made} Hi",
        f"claim {made}",
        f"update PROD-43 --parent {made}",
    )
    lql(UNDO).ok()
    assert [bool(server.issue(each)["trashed"]) for each in (made, child, "PROD-43")] == [True, True, False]


def test_a_new_issue_that_someone_has_used_stays_and_so_does_its_parent(lql, server):
    made = lql.json("create Junk --team PROD --agent rogue").data["id"]
    child = lql.json(f"create Part --parent {made} --agent rogue").data["id"]
    server.set(child, title="Worth doing")
    rogue(lql, f"update {child} --priority 1")
    assert spared(lql.json(UNDO)).keys() == {made, child}
    assert [(server.issue(each)["trashed"] or False, server.issue(each)["priority"]) for each in (made, child)] == [
        (False, 0)
    ] * 2


def test_only_the_field_that_a_person_changed_is_spared(lql, server):
    before = server.issue("PROD-43")
    rogue(lql, "update PROD-43 --title Oops --priority 1 --add-label Large")
    server.set("PROD-43", title="Theirs")
    lql("update PROD-43 --add-label backend").ok()
    for _ in range(2):
        assert "title is now" in spared(lql.json(UNDO))["PROD-43"]
        assert server.issue("PROD-43") == before | {"title": "Theirs", "labels": before["labels"] | {"backend"}}


def test_a_value_set_between_two_writes_of_the_run_is_the_one_put_back(lql, server):
    rogue(lql, "update PROD-43 --title One")
    server.set("PROD-43", title="Theirs")
    rogue(lql, "update PROD-43 --title Two")
    assert (list(spared(lql.json(UNDO))), server.issue("PROD-43")["title"]) == (["PROD-43"], "Theirs")


def test_a_write_with_no_inverse_is_named_and_stops_nothing(lql, server):
    lql("comment PROD-43 Precious").ok()
    rogue(lql, f"comment delete PROD-43 {server.issue('PROD-43')['comments'][0]['id']}", "update PROD-42 --title Oops")
    lql("""raw 'mutation{issueUpdate(id:"PROD-43",input:{priority:1}){success}}' --agent rogue""").ok()
    reasons = " ".join(spared(lql.json(UNDO)).values())
    assert "deleted for good" in reasons
    assert "raw mutation" in reasons
    assert server.issue("PROD-42")["title"] != "Oops"


@pytest.mark.parametrize("then", [[], ["close PROD-43"], ["release PROD-43"], ["release PROD-43", "claim PROD-43"]])
def test_a_claim_is_given_back(lql, server, then):
    before = server.issue("PROD-43")
    rogue(lql, "claim PROD-43", *then)
    lql(UNDO).ok()
    after = server.issue("PROD-43")
    assert (after["state"], after["assignee"]) == (before["state"], before["assignee"])
    assert "Released" in after["bodies"][-1]
    lql("claim PROD-43 --agent other").ok()


@pytest.mark.parametrize(
    "lines",
    [
        ["claim {} --lease 45m", "comment {} Working"],
        ["claim {}", "release {} --failed Broken"] * 3,
        ["claim {}", "release {} --state 'In Review'"],
    ],
    ids=["leased", "failed", "handed on"],
)
def test_the_queue_offers_again_what_the_run_took_from_it(lql, lines):
    first = lql.json("next --team PROD").data["id"]
    rogue(lql, *(line.format(first) for line in lines))
    assert lql.json("next --team PROD").data["id"] != first
    lql(UNDO).ok()
    assert (lql.json("next --team PROD").data["id"], lql.json(UNDO).data) == (first, [])


def test_an_issue_that_another_agent_took_over_stays_theirs(lql, server):
    rogue(lql, "claim PROD-43", "update PROD-43 --title Oops")
    lql("claim PROD-43 --agent other --take-over").ok()
    assert "held by other" in spared(lql.json(UNDO))["PROD-43"]
    now = lql.json("view PROD-43").data
    assert (now["claimed_by"], now["title"] == "Oops") == ("other", False)


def test_unfinished_writes_are_withdrawn_and_what_landed_is_taken_back(lql, server):
    before = server.issue("PROD-43")
    waiting = unsent(lql, server, "comment PROD-43 Later --agent rogue")["op"]
    unheard(lql, server, "update PROD-43 --title Oops --agent rogue")
    lql(UNDO).ok()
    assert (lql(f"retry {waiting}").code, server.issue("PROD-43")) == (6, before)


@pytest.mark.parametrize("go_on", ["retry {op}", UNDO])
def test_an_interrupted_undo_is_finished_and_still_names_what_it_spares(lql, server, go_on):
    rogue(lql, "update PROD-43 --title Oops", "update PROD-42 --title Oops")
    server.set("PROD-42", title="Theirs")
    op = unsent(lql, server, UNDO)["op"]
    assert list(spared(lql.json(go_on.format(op=op)))) == ["PROD-42"]
    assert server.issue("PROD-43")["title"] != "Oops"


def test_other_agents_and_earlier_writes_stay(lql, server):
    rogue(lql, "update PROD-43 --title Earlier")
    lql.clock.skipped += 13 * 3600
    lql("update PROD-43 --priority 1 --agent other").ok()
    rogue(lql, "update PROD-43 --title Later")
    lql(UNDO).ok()
    assert [server.issue("PROD-43")[name] for name in ("title", "priority")] == ["Earlier", 1]


@pytest.mark.parametrize(
    ("line", "code"), [(UNDO, 1), ("undo --since 1h", 2), ("undo --agent rogue", 2), ("undo 1 --since 1h", 2)]
)
def test_a_run_needs_an_agent_that_wrote_and_a_time(lql, line, code):
    lql("update PROD-43 --priority 1").ok()
    assert lql(line).code == code


@pytest.mark.parametrize("verbs", [["read"], ["read", "archive"], ["archive"]])
def test_notifications_come_back_as_they_were(lql, verbs):
    before = lql.json("inbox").data
    for verb in verbs:
        lql("inbox", verb, before[0]["issue"], "--agent", "a").ok()
    lql("undo --agent a --since 1h").ok()
    assert lql.json("inbox").data == before


def test_a_relation_goes_back_under_its_issues_identifier(lql):
    rogue(lql, "create Junk --team PROD --blocks PROD-43", "relate PROD-42 blocks PROD-43")
    assert all(row["id"].startswith("PROD-") for row in lql.json(UNDO).data)


@pytest.mark.parametrize("undoing", [UNDO, "undo 1"])
@pytest.mark.parametrize(("removal", "code"), [("archive", 6), ("delete", 0)])
@pytest.mark.parametrize(
    ("making", "using"),
    [("project create Junk --team PROD", "--project Junk"), ("create Junk --team PROD", "--parent PROD-45")],
)
def test_an_archived_issue_keeps_what_it_is_in(lql, making, using, removal, code, undoing):
    rogue(lql, making)
    for line in (f"update PROD-43 {using}", f"{removal} PROD-43"):
        lql(line).ok()
    assert lql(undoing).code == code


@pytest.mark.parametrize(
    "night",
    [
        [
            "claim {} a",
            "comment {} Ready a",
            "release {} --state 'In Review' a",
            "claim {} b",
            "release {} --state Backlog b",
        ],
        ["close {} --comment Fixed a", "update {} --state Backlog b"],
        ["update {} --add-label Bug --priority 1 a", "update {} --remove-label Bug b"],
        ["claim {} a", "close {} --comment Fixed a", "update {} --state Backlog b"],
        ["update {} --priority 1 --append One a", "update {} --priority 3 b"] * 2,
    ],
    ids=lambda night: night[-1],
)
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_undo_of_one_run_does_not_bring_back_another_that_was_undone(lql, server, night, order):
    def stored():
        return {name: server.issue("PROD-43")[name] for name in ("state", "priority", "labels", "assignee")}

    before = stored()
    for line in night:
        words, _, agent = line.format("PROD-43").rpartition(" ")
        lql(f"{words} --agent {agent}").ok()
    codes = [lql(f"undo --agent {agent} --since 1h").code for agent in order]
    if any(codes):
        lql(f"undo --agent {order[0]} --since 1h").ok()
    assert stored() == before


def test_a_value_that_a_person_set_after_an_undo_is_theirs(lql, server):
    rogue(lql, "update PROD-43 --priority 1")
    for line in (
        UNDO,
        "update PROD-43 --priority 1",
        "update PROD-43 --priority 4 --agent b",
        "undo --agent b --since 1h",
    ):
        lql(line).ok()
    assert server.issue("PROD-43")["priority"] == 1


def test_running_it_again_does_not_bring_back_a_value_from_the_middle_of_the_run(lql, server):
    was = server.issue("PROD-42")["priority"]
    for line in ("--priority 4", "--priority 1 --title Theirs", "--estimate 8"):
        lql(f"update PROD-42 {line} --agent a").ok()
    lql(f"update PROD-42 --priority {was} --title Ours --agent a").ok()
    server.set("PROD-42", title="Mine")
    for _ in range(2):
        assert lql("undo --agent a --since 1h").code == 6
        assert server.issue("PROD-42")["priority"] == was
