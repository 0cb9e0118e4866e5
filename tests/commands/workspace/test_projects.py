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
