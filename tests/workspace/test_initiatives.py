import pytest

ENTERPRISE = "'Enterprise readiness'"


def projects_of(server, name):
    query = "query($n:String!){initiatives(filter:{name:{eq:$n}}){nodes{projects{nodes{name}}}}}"
    found = server.gql(query, n=name)["initiatives"]["nodes"]
    return [sorted(project["name"] for project in each["projects"]["nodes"]) for each in found]


def names(run):
    return sorted(row["name"] for row in run.data)


def put_under_enterprise(server, name):
    ids = {each["name"]: each["id"] for each in server.gql("{initiatives{nodes{id name}}}")["initiatives"]["nodes"]}
    link = {"initiativeId": ids["Enterprise readiness"], "relatedInitiativeId": ids[name]}
    server.gql("mutation($i:InitiativeRelationCreateInput!){initiativeRelationCreate(input:$i){success}}", i=link)


def test_an_initiative_makes_no_project(lql):
    before = names(lql.json("project list"))
    lql("initiative create 'Go global' --owner bob").ok()
    assert names(lql.json("project list")) == before
    assert names(lql.json("initiative list --owner bob")) == ["Go global"]


def test_projects_are_added_removed_and_put_back_by_undo(lql, server):
    lql("initiative create 'Go global' --project Tokamak --project Observability").ok()
    change = "initiative update 'Go global' --remove-project Tokamak --project 'Billing Portal'"
    assert len(lql.json(f"{change} --dry-run").data["changes"]) == 2
    assert projects_of(server, "Go global") == [["Observability", "Tokamak"]]
    op = lql.json(change).data["op"]
    assert projects_of(server, "Go global") == [["Billing Portal", "Observability"]]
    assert projects_of(server, "Enterprise readiness") == [["Tokamak"]]
    assert lql.json(change).data["changes"] == []
    lql("undo", op).ok()
    assert projects_of(server, "Go global") == [["Observability", "Tokamak"]]
    lql("initiative update 'Go global' --project none").ok()
    assert projects_of(server, "Go global") == [[]]


def test_a_project_joins_and_leaves_an_initiative(lql, server):
    lql(f"project update Observability --initiative {ENTERPRISE}").ok()
    lql("project update Tokamak --remove-initiative I-1").ok()
    assert projects_of(server, "Enterprise readiness") == [["Observability"]]


def test_a_refused_link_leaves_no_initiative(lql, server):
    server.fault("success_false", match="initiativeToProjectCreate", times=-1)
    assert lql("initiative create 'Go global' --project Tokamak").code != 0
    assert projects_of(server, "Go global") == []


def test_an_initiative_selects_projects_and_their_issues(lql):
    assert names(lql.json(f"project list --initiative {ENTERPRISE}")) == ["Tokamak"]
    assert names(lql.json("project list --initiative none")) == ["Billing Portal", "Observability"]
    inside, everything = (set(lql.json(f"list --all {flag}").ids) for flag in ("--project Tokamak", ""))
    assert set(lql.json(f"list --all --initiative {ENTERPRISE}").ids) == inside != set()
    assert set(lql.json("list --all --where 'initiative != I-1'").ids) == everything - inside
    assert lql("list --initiative Enterprize").error["subtype"] == "unknown_name"


def test_a_sub_initiatives_projects_are_its_own(lql, server):
    lql("initiative create Below --project Observability").ok()
    put_under_enterprise(server, "Below")
    assert lql.json(f"initiative view {ENTERPRISE}").data["projects"] == ["Tokamak"]
    assert lql.json("initiative view Below").data["parent"] == "Enterprise readiness"
    assert names(lql.json("initiative list --project Observability")) == ["Below"]


def test_a_comment_and_the_trash(lql):
    lql(f"initiative comment {ENTERPRISE} Agreed").ok()
    assert [each["body"] for each in lql.json("initiative view I-1 --comments").data["comments"]] == ["Agreed"]
    op = lql.json(f"initiative delete {ENTERPRISE}").data["op"]
    assert names(lql.json("initiative list")) == []
    assert "Tokamak" in names(lql.json("project list"))
    lql("undo", op).ok()
    assert names(lql.json("initiative list")) == ["Enterprise readiness"]


@pytest.mark.parametrize(("noun", "name"), [("initiative", ENTERPRISE), ("project", "Observability")])
def test_updates_are_listed_newest_first_and_keep_the_health(lql, noun, name):
    lql(f"{noun} post {name} First --health offTrack").ok()
    op = lql.json(f"{noun} post {name} Second").data["op"]
    rows = lql.json(f"{noun} updates {name}").data
    assert [(row["body"], row["health"]) for row in rows] == [("Second", "offTrack"), ("First", "offTrack")]
    assert len(lql.json(f"{noun} list --health red").data) == 1
    lql("undo", op).ok()
    assert lql.json(f"{noun} view {name}").data["latest_update"]["body"] == "First"


def test_undo_spares_an_initiative_to_which_another_has_added_a_project(lql):
    ops = [lql.json(f"initiative create {name} --project Observability --agent a").data["op"] for name in ("I", "II")]
    lql("initiative update I --project Tokamak --agent a").ok()
    lql("initiative update II --project Tokamak --agent other").ok()
    assert [lql(f"undo {op} --agent a").code for op in ops] == [0, 6]
