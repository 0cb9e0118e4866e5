"""Projects, milestones, cycles, documents, labels and the directories, which share their machinery."""

import pytest


@pytest.mark.parametrize(
    ("line", "column", "expected"),
    [
        ("teams", "key", ["ENG", "PROD"]),
        ("users --team ENG", "handle", ["alex.rivera", "alice", "bob"]),
        ("users --search alex", "handle", ["alex.kim", "alex.rivera"]),
        ("states --team PROD --limit 3", "name", ["Triage", "Backlog", "Todo"]),
        ("labels --team ENG", "name", ["Bug", "Feature", "Size", "Large", "Small", "backend", "infra"]),
        ("project list --team PROD", "name", ["Tokamak", "Billing Portal"]),
        ("project list --status planned", "name", ["Billing Portal"]),
        ("project list --lead me", "name", ["Tokamak"]),
        ("milestone list --project Tokamak", "name", ["Alpha", "Beta", "Launch"]),
        ("cycle list --team ENG", "number", [4, 3, 2, 1]),
        ("cycle list --team ENG --active", "number", [3]),
        ("document list --project Tokamak", "title", ["Session design"]),
        ("epic list --team ENG", "title", ["Enterprise readiness"]),
        ("history PROD-42", "after", ["created", "Todo", "alice"]),
    ],
)
def test_a_listing_is_one_request(lql, server, line, column, expected):
    assert [row[column] for row in lql.json(line).data] == expected
    assert server.stats["requests"] == 1


@pytest.mark.parametrize("line", ["users", "states", "labels", "project list", "cycle list", "epic list"])
def test_an_unknown_team_is_never_an_empty_list(lql, line):
    assert lql(f"{line} --team PRDO").error["subtype"] == "unknown_name"


def test_the_detected_team_narrows_states_and_cycles_and_is_shown(lql):
    (lql.cwd / ".lql.toml").write_text('team = "ENG"\n')
    assert lql("states").toon["team"] == lql("cycle list").toon["team"] == "ENG"
    assert {row["team"] for row in lql.json("states --all-teams").data} == {"ENG", "PROD"}


def test_a_cycle_shows_its_progress(lql):
    cycle = lql.json("cycle view --team PROD").data
    assert (cycle["number"], cycle["phase"], cycle["progress"][-1]) == (3, "current", "%")
    assert sum(cycle["issues"].values()) == lql.json("list --team PROD --cycle 3 --state all --count").data["count"]
    assert lql("cycle view 99").error["type"] == "not_found"


def test_a_project_counts_its_finished_work_after_linear_has_archived_it(lql):
    before = lql.json("project view Tokamak").data
    lql("archive", lql.json("list --project Tokamak --state Done").ids[0]).ok()
    after = lql.json("project view Tokamak").data
    assert (after["issues"], after["points"]) == (before["issues"], before["points"])


def test_a_section_of_a_text_that_is_not_shown_is_refused(lql):
    assert lql("project view Tokamak --section Goals --fields name").error["param"] == "--section"


def test_a_project_from_start_to_trash(lql):
    lql("project create Stellarator --team PROD --lead me --summary Short", input="Why. " * 80).ok()
    lql("project update stellarator --status started --lead bob --start-date 2031-01-01 --target 2031-03-31").ok()
    lql("project update Stellarator --append Because. --set-teams ENG,PROD").ok()
    lql("project comment Stellarator Kick-off").ok()
    lql("project post Stellarator Slipping --health atRisk").ok()
    view = lql.json("project view Stellarator --comments").data
    expected = {"status": "In Progress", "lead": "bob", "start": "2031-01-01", "target": "2031-03-31"}
    expected |= {"teams": ["ENG", "PROD"], "summary": "Short", "health": "atRisk"}
    assert {key: view[key] for key in expected} == expected
    assert (view["latest_update"]["body"], view["comments"][0]["body"]) == ("Slipping", "Kick-off")
    assert view["description"].endswith("Why.\n\nBecause.")
    for ref in (view["id"], view["url"], lql("project view Stellarator --jq .uuid").out.strip()):
        assert lql.json("project", "view", ref).data["name"] == "Stellarator"
    lql("project delete Stellarator").ok()
    assert "Stellarator" not in lql("project list").out


def test_projects_of_one_name_are_told_apart_by_id(lql):
    lql("project create Tokamak --team PROD").ok()
    error = lql("project view Tokamak").error
    assert error["subtype"] == "ambiguous_name"
    assert lql.follow(error["hint"]).toon["name"] == "Tokamak"


def test_milestones_are_named_within_their_project(lql, server):
    assert "--project" in lql("milestone view Beta").error["hint"]
    lql("milestone create Gamma --project Tokamak --target-date 2031-01-01").ok()
    lql("milestone update Gamma --name Delta").ok()
    lql("update PROD-43 --milestone Delta").ok()
    assert (server.issue("PROD-43")["project"], server.issue("PROD-43")["projectMilestone"]) == ("Tokamak", "Delta")
    lql("milestone delete Beta --project 'Billing Portal'").ok()
    assert lql.json("milestone view Beta").data["project"] == "Tokamak"


def test_a_document(lql):
    assert lql("document create Runbook").error["param"] == "--project"
    lql("document create Runbook --issue PROD-42 -d '- [ ] Restart it'").ok()
    lql("document update Runbook --check restart --title Playbook").ok()
    assert lql("document view playbook --body").out == "- [X] Restart it\n"
    assert lql.json("document list --issue PROD-42").data[0]["title"] == "Playbook"


def test_labels_and_groups(lql, server):
    lql("labels create Risk --group").ok()
    for name in ("Low", "High"):
        lql(f"labels create {name} --group Risk --color eb5757").ok()
        lql(f"update PROD-43 --label {name}").ok()
    assert server.issue("PROD-43")["labels"] == {"Feature", "High"}
    assert lql("labels create high").error["subtype"] == "already_exists"


def test_a_team_does_not_delete_a_label_of_the_workspace(lql, server):
    assert lql("labels delete Bug --team PROD").code == 2
    assert server.stats["mutations"] == 0


def test_a_label_joins_its_groups_team_and_a_full_group_is_not_deleted(lql):
    lql("labels create Platform --group --team PROD").ok()
    lql("labels create Linux --parent Platform").ok()
    assert {"name": "Linux", "team": "PROD", "group": "Platform"} in lql.json("labels").data
    assert "Linux" in lql("labels delete Platform").error["message"]


def test_a_summary_can_be_cleared(lql):
    lql("project update Tokamak --summary none").ok()
    assert lql.json("project view Tokamak").data["summary"] is None
