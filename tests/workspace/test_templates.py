import json

import pytest


def add_template(server, name, data, **fields):
    made = {"name": name, "type": "issue", "templateData": data, **fields}
    server.gql("mutation($i:TemplateCreateInput!){templateCreate(input:$i){success}}", i=made)


def after(receipt):
    return {change["field"]: change["after"] for change in receipt["changes"]}


def test_a_team_lists_its_own_templates_and_the_workspaces(lql, server):
    add_template(server, "Chore", {"title": "Chore"})
    assert [row["name"] for row in lql.json("templates --team PROD").data] == ["Chore", "Bug report"]
    assert [row["name"] for row in lql.json("templates --team ENG").data] == ["Chore"]
    assert lql.json("templates --type project").data == []


def test_a_view_names_what_the_template_fills_in(lql):
    view = lql.json("template view 'bug report'").data
    assert view["fills"] == {"title": "New bug", "priority": 2, "labels": ["Bug"]}
    assert view["description"].startswith("## Steps")


def test_the_lines_flags_win_and_the_receipt_shows_the_rest(lql, server):
    receipt = lql.json("create Crash --template 'bug report' --priority 1 --label Small").data
    filled = after(receipt)
    assert (filled["team"], filled["priority"], filled["labels"]) == ("PROD", 1, ["Bug", "Small"])
    assert filled["description"].endswith("characters")
    assert lql.json("list --template 'Bug report'").ids == [receipt["id"]]
    lql("undo", receipt["op"]).ok()
    assert server.issue(receipt["id"])["trashed"]


def test_the_template_may_give_the_title(lql, server):
    lql("create --template 'Bug report'").ok()
    assert len(server.titled("New bug")) == 1


def test_none_overrides_a_template(lql, server):
    bob = server.gql('{users(filter:{displayName:{eq:"bob"}}){nodes{id}}}')["users"]["nodes"][0]["id"]
    add_template(server, "For Bob", {"assigneeId": bob, "priority": 1, "description": "Text"})
    lql("create Mine --team ENG --template 'For Bob' --assignee none --priority 0 --description none").ok()
    (issue,) = server.titled("Mine")
    assert (issue["assignee"], issue["priority"], issue["description"] or None) == (None, 0, None)


@pytest.mark.parametrize(
    "line",
    [
        "create X --team ENG --template 'Bug report'",
        "create X --team PROD --template 'Bug report' --label none",
        "update PROD-43 --template 'Bug report'",
    ],
)
def test_a_template_that_cannot_apply_writes_nothing(lql, server, line):
    assert lql(line).code in (2, 4)
    assert server.stats["mutations"] == 0


def test_a_plan_takes_templates_and_is_met_by_them(lql, server):
    (lql.cwd / "plan.json").write_text(
        json.dumps([{"title": "Planned", "template": "Bug report", "labels": ["Small"]}])
    )
    for _ in range(2):
        assert lql.json("apply plan.json").data[0]["verified"] is True
    assert [issue["labels"] for issue in server.titled("Planned")] == [{"Bug", "Small"}]


def test_a_file_given_as_the_template_is_still_the_description(lql, server):
    (lql.cwd / "bug.md").write_text("From a file\n")
    lql("create Filed --team PROD --template bug.md").ok()
    assert server.titled("Filed")[0]["description"] == "From a file"


def test_a_file_alone_does_not_replace_the_templates_text(lql, server):
    (lql.cwd / "shot.png").write_bytes(b"picture")
    assert lql("create Crash --template 'Bug report' --attach shot.png").code == 2
    assert server.stats["mutations"] == 0


def test_an_archived_template_is_listed_only_when_asked_for(lql, server):
    with server._service._sandbox._store.graph(write=True) as graph:
        graph.change(graph.all("Template")[0], {"archivedAt": graph.now})
    assert [len(lql.json(line).data) for line in ("templates", "templates --where archived")] == [0, 1]


def set_default(server, lql, key, template, whose):
    team = lql.json(f"team view {key} --fields uuid").data["uuid"]
    given = {f"defaultTemplateFor{whose}Id": lql.json("template", "view", template).data["id"]}
    server.gql("mutation($t:String!,$i:TeamUpdateInput!){teamUpdate(id:$t,input:$i){success}}", t=team, i=given)


@pytest.mark.parametrize("flag", ["--default-template", "--template default"])
def test_the_default_template_is_that_for_members_or_for_others(lql, server, flag):
    assert "no default template" in lql.json(f"create Early --team PROD {flag}").error["message"]
    add_template(server, "Request", {"priority": 4})
    set_default(server, lql, "PROD", "Bug report", "Members")
    set_default(server, lql, "PROD", "Request", "NonMembers")
    assert after(lql.json(f"create Inside --parent PROD-42 {flag}").data)["template"] == "Bug report"
    assert "template" not in after(lql.json("create Plain --team PROD").data)
    lql("team update PROD --remove-member me").ok()
    assert after(lql.json(f"create Outside --team PROD {flag}").data)["priority"] == 4


def test_only_json_has_a_uuid_where_the_name_serves(lql):
    line = "template view 'Bug report'"
    assert ("id" in lql(line).toon, "id" in lql.json(line).data) == (False, True)
