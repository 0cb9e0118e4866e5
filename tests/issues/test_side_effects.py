import json

import pytest


def changes(receipt):
    return {each["field"]: (each["before"], each["after"]) for each in receipt["changes"]}


def standing(server, identifier):
    issue = server.issue(identifier)
    return issue["state"], issue["relations"]


@pytest.mark.parametrize(
    "line",
    [
        "reopen {}",
        "start {}",
        "update {} --state Done",
        "update {} --state Todo --remove-duplicate-of PROD-41",
        "update --where 'id = {}' --include-closed --state Backlog",
        "apply plan.json",
    ],
)
@pytest.mark.parametrize("issue", ["PROD-43", "ENG-1"], ids=["duplicate type", "canceled type"])
def test_a_duplicate_that_is_taken_up_again_is_none_any_more(lql, server, line, issue):
    (lql.cwd / "plan.json").write_text(json.dumps([{"id": issue, "state": "Todo"}]))
    lql(f"close {issue} --duplicate-of PROD-41").ok()
    closed = standing(server, issue)
    assert f"{issue} duplicate-of PROD-41" in lql.json(f"{line.format(issue)} --dry-run").ok().out
    assert f"{issue} duplicate-of PROD-41" in lql.json(line.format(issue)).ok().out
    assert standing(server, issue)[1] == closed[1] - {("duplicate", "PROD-41")}
    lql("undo 2").ok()
    assert standing(server, issue) == closed


def test_the_duplicate_relation_is_found_among_many(lql, server):
    lql("close PROD-43 --duplicate-of PROD-41").ok()
    for number in range(1, 7):
        lql(f"relate PROD-43 related ENG-{number}").ok()
    lql("reopen PROD-43").ok()
    assert {kind for kind, _ in standing(server, "PROD-43")[1]} == {"related"}


@pytest.mark.parametrize(
    "line", ["cancel PROD-43", "update PROD-43 --state Done --duplicate-of PROD-41", "reopen PROD-41"]
)
def test_a_duplicate_stays_one_if_the_line_agrees(lql, server, line):
    lql("close PROD-43 --duplicate-of PROD-41").ok()
    lql("cancel PROD-41").ok()
    lql(line).ok()
    assert ("duplicate", "PROD-41") in standing(server, "PROD-43")[1]


@pytest.mark.parametrize(
    "change",
    [
        "--team ENG",
        "--team ENG --label Feature",
        "--team ENG --set-labels Feature",
        "--team ENG --cycle current",
        "--team ENG --project none",
        "--project Observability",
    ],
)
@pytest.mark.parametrize("teams", ["PROD", "PROD,ENG"])
def test_a_dry_run_shows_what_a_move_drops(lql, change, teams):
    lql(f"project create Fusion --team {teams}").ok()
    lql("project update Observability --set-teams PROD,ENG").ok()
    lql("milestone create First --project Fusion").ok()
    lql("labels create ours --team PROD").ok()
    lql("update PROD-42 --label ours --cycle current --project Fusion --milestone First").ok()
    foreseen = changes(lql.json(f"update PROD-42 {change} --dry-run").data)
    real = changes(lql.json(f"update PROD-42 {change}").data)
    assert foreseen == {name: values for name, values in real.items() if name != "id"}


@pytest.mark.parametrize("change", ["--assignee bob", "--delegate scout"])
def test_an_undo_names_the_subscription_that_it_leaves(lql, change):
    person = change.split()[1]
    lql(f"unsubscribe PROD-43 --user {person}").ok()
    op = lql.json(f"update PROD-43 {change}").data["op"]
    assert lql.json("undo", op).data["kept_subscribers"] == [person]


def test_an_undo_names_no_subscription_that_has_ended(lql):
    op = lql.json("update PROD-43 --assignee bob").data["op"]
    lql("unsubscribe PROD-43 --user bob").ok()
    assert "kept_subscribers" not in lql.json("undo", op).data
