"""What keeps an issue from being worked on or closed: its parent, its blockers and other agents."""

import json
import subprocess

import pytest

from lql import app
from tests.queue.test_claim import machine
from tests.writes.scenes import before_request


def planned(lql, *items):
    lql("labels create queue").ok()
    plan = [{"title": item["ref"], "state": "Todo", "labels": ["queue"]} | item for item in items]
    lql("apply - --team PROD", input=json.dumps(plan)).ok()
    return {row["title"]: row["id"] for row in lql.json("list --label queue").data}


def offered(lql):
    return {row["title"] for row in lql.json("next --label queue --all").data}


def test_all_that_is_below_a_blocked_or_canceled_parent_waits(lql):
    walls = {"ref": "Walls", "blocked_by": ["Floor"]}
    below = {"ref": "Row", "parent": "Walls"}, {"ref": "Brick", "parent": "Row"}
    ids = planned(lql, {"ref": "Floor"}, walls, *below)
    assert offered(lql) == {"Floor"}
    lql(f"close {ids['Floor']}").ok()
    assert offered(lql) == {"Brick"}
    lql(f"cancel {ids['Walls']}").ok()
    assert "canceled parent" in lql.json("next --label queue").data["empty"]


def test_a_parent_that_its_own_child_blocks_holds_nothing_back(lql):
    planned(lql, {"ref": "Walls"}, {"ref": "Brick", "parent": "Walls", "blocks": ["Walls"]})
    assert offered(lql) == {"Brick"}


def test_a_branch_that_another_worktree_has_is_passed_over(lql):
    ids = planned(lql, {"ref": "Gate", "priority": 1}, {"ref": "Hinge"})
    branch = lql.json(f"view {ids['Gate']} --fields branch").data["branch"]
    for words in ("init", "commit --allow-empty -m First", f"worktree add ../second -b {branch}"):
        git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words.split()]
        subprocess.run(git, cwd=lql.cwd, env=lql.env, check=True, capture_output=True)
    first, second = (lql.json("next --label queue --claim --branch --agent a").data for _ in range(2))
    assert (first["id"], "another worktree" in second["empty"]) == (ids["Hinge"], True)


@pytest.mark.parametrize(
    "line",
    [
        "relate {Rock} blocked-by {Scissors}",
        "update {Scissors} --blocks {Rock}",
        "create Lizard --team PROD --blocked-by {Scissors} --blocks {Rock}",
    ],
)
def test_a_ring_of_open_issues_is_refused(lql, server, line):
    chain = {"ref": "Paper", "blocked_by": ["Rock"]}, {"ref": "Scissors", "blocked_by": ["Paper"]}
    ids = planned(lql, {"ref": "Rock"}, *chain)
    server.forget()
    assert f"{ids['Rock']} blocks {ids['Paper']}" in lql(line.format(**ids)).error["message"]
    assert server.stats["mutations"] == 0
    lql(f"close {ids['Paper']}").ok()
    lql(line.format(**ids)).ok()


def test_a_ring_within_one_plan_is_refused(lql, server):
    plan = [{"ref": ref, "title": ref, "blocks": [other]} for ref, other in ("ab", "bc", "ca")]
    assert "ring" in lql("apply - --team PROD", input=json.dumps(plan)).error["message"]
    assert server.stats["mutations"] == 0


@pytest.mark.parametrize("line", ["close {}", "close {} --dry-run", "update {} --state Done"])
def test_closing_names_what_is_still_open(lql, line):
    tower = {"ref": "Tower", "blocked_by": ["Permit"], "description": "- [x] Dig\n- [ ] Paint"}
    ids = planned(lql, {"ref": "Permit"}, tower, {"ref": "Flag", "parent": "Tower"})
    said = lql(line.format(ids["Tower"])).ok().err
    assert [each in said for each in (ids["Permit"], ids["Flag"], "Paint", "Dig")] == [True, True, True, False]


def test_two_windows_with_one_name_are_two_agents(lql):
    def run(window, line):
        return app.main([*line.split(), "PROD-43", "--agent", "claude"], lql.host()._replace(window=window))

    lines = [
        ("one", "claim"),
        ("two", "claim"),
        ("two", "close"),
        ("two", "release"),
        ("one", "claim"),
        ("", "release"),
    ]
    assert [run(*each) for each in lines] == [0, 6, 6, 6, 0, 0]


def test_a_write_that_waited_does_not_disturb_a_claim_made_meanwhile(lql, server, tmp_path):
    def claim_and_fail_once():
        machine(server, tmp_path, "rival")("claim PROD-43 --agent quick").ok()
        server.fault("rate_limit", seconds=1, match="mutation")

    before_request(lql, server, 2, claim_and_fail_once)
    assert lql("archive PROD-43 --agent slow").error["subtype"] == "claimed"
    assert server.issue("PROD-43")["archivedAt"] is None


def test_the_queue_passes_over_teams_that_the_policy_keeps_agents_from(lql):
    assert lql.json("next --where 'team = PROD'").data["id"]
    lql.configure('[policy]\nteams = ["ENG"]')
    assert "in a team that the policy keeps agents from" in lql.json("next --where 'team = PROD' --claim").data["empty"]
    assert lql("next --team PROD --claim").code == 8
    assert lql.json("next --claim --agent a").data["id"].startswith("ENG-")
