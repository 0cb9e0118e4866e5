import pytest

TITLE = "Rework " + "very " * 20 + "old imports"


def everything(server):
    data = server.gql("{initiatives{nodes{name}} projects{nodes{name}}}")
    return {kind: {node["name"] for node in data[kind]["nodes"]} for kind in data}


def test_an_epic_is_an_initiative_and_a_project_with_a_shorter_name(lql, server):
    slug = lql.json("epic", "create", TITLE, "--team", "PROD", "-d", "Long body. " * 60).data["id"]
    view = lql.json("epic", "view", slug).data
    assert (view["title"], view["projects"], view["teams"]) == (TITLE, [TITLE[:79] + "…"], ["PROD"])
    assert len(view["description"]) > 600


@pytest.mark.parametrize("failing", ["projectCreate", "initiativeToProjectCreate"])
def test_a_failure_half_way_leaves_no_orphan(lql, server, failing):
    before = everything(server)
    server.fault("success_false", match=failing, times=-1)
    assert lql("epic create Broken --team PROD").code == 1
    assert everything(server) == before


def test_add_moves_issues_of_any_team_once(lql):
    lql("epic create Imports --team PROD").ok()
    lql("epic add Imports PROD-43 ENG-1").ok()
    assert {row["id"] for row in lql.json("epic view Imports").data["issues"]} == {"PROD-43", "ENG-1"}
    assert [row["changes"] for row in lql.json("epic add Imports PROD-43").data] == [[]]


def test_add_moves_nothing_if_one_issue_is_missing(lql, server):
    assert lql("epic add 'Enterprise readiness' PROD-43 PROD-999").code == 1
    assert server.stats["mutations"] == 0


def test_add_makes_the_project_of_an_epic_without_one(lql, server):
    server.gql('mutation{initiativeCreate(input:{name:"Bare"}){success}}')
    lql("epic add Bare PROD-43").ok()
    assert (server.issue("PROD-43")["project"], lql.json("epic view Bare").data["projects"]) == ("Bare", ["Bare"])


def test_update_and_comment_reach_the_project_too(lql):
    lql("epic create Imports --team PROD -d Why").ok()
    lql("epic update Imports --title Exports --append More --target-date 2031-01-01").ok()
    lql("epic comment Exports Soon").ok()
    project = lql.json("project view Exports --comments").data
    assert (project["description"], project["target"], project["comments"][0]["body"]) == (
        "Why\n\nMore",
        "2031-01-01",
        "Soon",
    )


def test_an_edit_to_the_epic_spares_a_project_with_a_text_of_its_own(lql):
    before = lql("project view Tokamak --body").out
    assert "a description of its own" in lql("epic update 'Enterprise readiness' --append More").ok().err
    assert lql("project view Tokamak --body").out == before


def test_an_epic_with_two_projects_is_read_whole_but_not_written(lql, server):
    ends = {
        name: lql(f"{line} --jq .uuid").out.strip()
        for name, line in (("i", "epic view 'Enterprise readiness'"), ("p", "project view Observability"))
    }
    server.gql(
        "mutation($i:String!,$p:String!){initiativeToProjectCreate(input:{initiativeId:$i,projectId:$p}){success}}",
        **ends,
    )
    assert {"PROD-42", "ENG-1"} <= {row["id"] for row in lql.json("epic view 'Enterprise readiness'").data["issues"]}
    for rest in ("add {} PROD-43", "update {} --title New", "comment {} Text"):
        assert "2 projects" in lql("epic " + rest.format("'Enterprise readiness'")).error["message"]
    assert server.stats["mutations"] == 0


def test_a_project_keeps_a_description_of_its_own(lql):
    lql("epic create Imports --team PROD -d Why").ok()
    lql("project update Imports -d Own --summary Own").ok()
    assert "of its own" in lql("epic update Imports -d New --summary New").ok().err
    project = lql.json("project view Imports").data
    assert (project["description"], project["summary"]) == ("Own", "New")


def test_a_project_that_add_makes_starts_in_step(lql):
    lql("initiative create Bare -d Why --summary Short").ok()
    lql("epic add Bare PROD-43").ok()
    lql("epic update Bare -d Because").ok()
    project = lql.json("project view Bare").data
    assert (project["summary"], project["description"]) == ("Short", "Because")


@pytest.mark.parametrize("failing", ["projectUpdate", "initiativeUpdate"])
def test_an_update_that_failed_half_way_is_finished_by_the_same_line(lql, server, failing):
    lql("epic create Imports --team PROD -d Why").ok()
    server.fault("success_false", match=failing)
    assert lql("epic update Imports -d Because").code
    lql("epic update Imports -d Because").ok()
    assert [lql.json(f"{noun} view Imports").data["description"] for noun in ("epic", "project")] == ["Because"] * 2
