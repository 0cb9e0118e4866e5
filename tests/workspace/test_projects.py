import pytest


def names(run):
    return sorted(row["name"] for row in run.data)


def test_projects_out_of_use_are_listed_when_asked_for(lql):
    lql("project delete Observability").ok()
    assert names(lql.json("project list")) == ["Billing Portal", "Tokamak"]
    assert names(lql.json("project list --archived")) == ["Observability"]
    assert names(lql.json("project list --include-archived")) == ["Billing Portal", "Observability", "Tokamak"]
    assert lql("project view Observability").error["subtype"] == "unknown_name"


def test_the_updates_of_all_projects_are_selected_like_any_list(lql):
    lql("project post Observability Fine").ok()
    assert [row["project"] for row in lql.json("project updates").data] == ["Observability", "Tokamak"]
    assert [row["project"] for row in lql.json("project updates --health atRisk").data] == ["Tokamak"]
    assert [row["body"] for row in lql.json("project updates --created today").data] == ["Fine"]


@pytest.mark.parametrize(
    ("noun", "rest"),
    [
        ("project", "observability --team PROD"),
        ("initiative", "'Enterprise readiness' --project Observability"),
        ("document", "'Session design' --project Observability"),
    ],
)
def test_adding_what_exists_makes_no_second_one_unless_create_is_said(lql, server, noun, rest):
    run = lql(f"{noun} add {rest}")
    assert (run.code, server.stats["mutations"]) == (2, 0)
    assert f"lql {noun} update --help" in run.error["hint"]
    lql(f"{noun} create {rest} --force").ok()


@pytest.mark.parametrize("line", ["project add Observe --team PROD", "milestone add Beta --project Observability"])
def test_adding_a_new_name_creates_it(lql, server, line):
    lql(line).ok()
    assert server.stats["mutations"] == 1


def test_status_updates_are_searched_by_their_text(lql):
    lql("project post Tokamak 'Beta slips a week'").ok()
    assert [post["body"] for post in lql.json("project updates --search slips").data] == ["Beta slips a week"]


def test_undo_spares_a_project_that_another_has_put_in_an_initiative(lql):
    op = lql.json("project create Fresh --team PROD --agent a").data["op"]
    lql("initiative create Big --project Fresh --agent other").ok()
    assert lql(f"undo {op} --agent a").code == 6


def test_an_undo_that_cannot_empty_a_text_says_what_else_to_put_back(lql):
    lql("milestone create Gamma --project Tokamak --target-date 2031-01-01").ok()
    op = lql.json("milestone update Gamma -d First --target-date none").data["op"]
    assert "2031-01-01" in lql(f"undo {op}").error["hint"]
