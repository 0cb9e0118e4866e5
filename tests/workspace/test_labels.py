import pytest


def colors(lql):
    return {row["name"]: row["color"] for row in lql.json("labels --fields name,color").data}


def test_a_renamed_label_stays_on_its_issues(lql):
    before = lql.json("list --label Bug").ids
    lql("labels update Bug --name Defect").ok()
    assert lql.json("list --label Defect").ids == before != []


@pytest.mark.parametrize(
    ("line", "subtype"),
    [
        ("Bug --name feature", "duplicate"),
        ("backend --name api", "ambiguous_name"),
        ("Bug --team PROD --name Defect", "conflicting_arguments"),
    ],
)
def test_a_doubtful_update_writes_nothing(lql, server, line, subtype):
    assert lql(f"labels update {line}").error["subtype"] == subtype
    assert server.stats["mutations"] == 0


def test_a_groups_new_colour_names_the_members_that_follow_it(lql):
    lql("labels create Huge --group Size").ok()
    before = colors(lql)
    receipts = lql.json("labels update Size --color '#112233'").data
    assert [each["id"] for each in receipts] == ["Size", "Huge"]
    assert colors(lql) == before | {"Size": "#112233", "Huge": "#112233"}
    lql("undo", receipts[0]["op"]).ok()
    assert colors(lql) == before


def test_a_name_that_starts_with_a_group_is_put_in_that_group(lql):
    for line in ("create size/XL", "create CI/CD", "create Size/M --group none", "update Feature --name Size/XS"):
        lql(f"labels {line}").ok()
    groups = {label["name"]: label["group"] for label in lql.json("labels").data}
    assert [groups[name] for name in ("XL", "CI/CD", "Size/M", "XS")] == ["Size", None, None, "Size"]


def test_project_labels_are_their_own_set(lql):
    lql("project labels create Risky").ok()
    assert "Risky" not in colors(lql)
    lql("project update Tokamak --label Risky --label Internal").ok()
    lql("project update Tokamak --remove-label Internal").ok()
    assert lql.json("project view Tokamak").data["labels"] == ["Risky"]
    assert [row["name"] for row in lql.json("project list --label risky").data] == ["Tokamak"]
    assert len(lql.json("project list --not-label Risky").data) == 2
    assert "lql project labels" in lql("project update Tokamak --label Bug").error["hint"]
    assert lql("undo 1").error["subtype"] == "changed_since"


def test_a_delete_names_the_issues_that_lose_the_label(lql):
    having = set(lql.json("list --label frontend --state all --include-archived").ids)
    assert set(lql.json("labels delete frontend --dry-run").data["removed_from"]) == having


def test_remove_does_not_delete_a_label_that_is_in_use(lql, server):
    assert (lql("label remove Bug").code, server.stats["mutations"]) == (2, 0)
    assert "lql" not in lql("label delete Bug --team ENG").error["hint"]
    lql("labels create Unused").ok()
    lql("label remove Unused").ok()


@pytest.mark.parametrize("words", ["Regression '#ff0000'", "PROD Regression"])
def test_a_colour_or_a_team_is_not_offered_as_part_of_a_name(lql, words):
    assert not lql(f"label create {words}").error["hint"].startswith("lql")


def test_a_label_is_in_use_if_a_sub_teams_copy_is(lql, server):
    parent = lql.json("teams --where 'key = PROD' --fields uuid").data[0]["uuid"]
    server.gql(
        "mutation($i:TeamCreateInput!){teamCreate(input:$i){success}}",
        i={"name": "Sub", "key": "SUB", "parentId": parent},
    )
    op = lql.json("labels create new --team PROD").data["op"]
    lql("labels create new --team ENG").ok()
    lql("update ENG-7 --label new").ok()
    lql("create App --team SUB --label new").ok()
    assert lql.json("labels delete new --team PROD --dry-run").data["removed_from"] == ["SUB-1"]
    assert lql("undo", op).code == 6


def test_a_colour_may_be_named_and_an_unknown_one_is_offered_no_other(lql):
    assert {"field": "color", "before": None, "after": "#f2994a"} in lql.json("labels create Hot --color orange").data[
        "changes"
    ]
    assert "#" not in lql("labels create Cold --color mauve").error["hint"].partition("  # ")[0]
