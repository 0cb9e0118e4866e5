"""Each key and cell of a file changes the request, or the file is refused. No absent value clears anything."""

import json

import pytest


def item(**keys):
    return json.dumps({"id": "PROD-42"} | keys)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (item(priority=1, colour="red"), "colour"),
        (item(dry_run=True, priority=1), "dry_run"),
        (item(description_file="notes.md"), "description_file"),
        (item(archived=True), "cannot be written"),
        (item(expect="state = Todo"), "Nothing to change"),
        (item(state=None), "cannot be emptied"),
        (item(title={"a": 1}), "must be text"),
        *((item(**{key: []}), "one value") for key in ("description", "assignee", "due")),
        ('{"title": "A", "comment": "Hello"}', "with an id"),
        ('{"title": "A", "children": [{"title": "B"}]}', "children"),
        ('{"id": "", "title": "A"}', "id is empty"),
        ("title,Notes\nA,Important\n", "--ignore"),
        ("id,Notes\nPROD-42,Private\n", "--ignore"),
        ("title,\nA,Stray\n", "no heading"),
        ("title\nA,Surplus\n", "more cells"),
        ("title\nA\n\ntitle,priority\nB,1\n", "another table"),
        ("title,priority\nA,1\nsummary,estimate\nB,2\n", "another table"),
        ("A,1\ntitle,priority\nB,2\n", "above the header"),
        *((item(**{key: ""}), "is empty") for key in ("assignee", "description", "labels", "parent", "due")),
        *((item(assignee=word), word) for word in ("null", "None", "undefined", "$USER", "<name>")),
        (item(set_labels=["Bug", None]), "must be text"),
        ("id,project\nPROD-42,null\n", "null"),
    ],
)
def test_a_file_that_would_lose_something_is_refused(lql, server, content, cause):
    run = lql("apply - --team PROD", input=content)
    assert (run.code, cause in run.error["faults"], server.stats["mutations"]) == (2, True, 0)


def test_a_text_may_be_anything(lql, server):
    lql("apply -", input=item(title="<title>", description="null", comment="$BODY")).ok()
    issue = server.issue("PROD-42")
    assert (issue["title"], issue["description"], issue["bodies"][-1]) == ("<title>", "null", "$BODY")


def test_an_ignored_column_a_title_and_a_rule_are_no_items(lql):
    run = lql.json("apply - --team PROD --ignore notes", input="Backlog\ntitle,Notes\n---,---\nA,x\nTITLE,NOTES\nB,y\n")
    assert ([row["ref"] for row in run.data], "Backlog" in run.err) == (["A", "B"], True)


def test_an_expectation_that_fails_stops_the_whole_file(lql, server):
    run = lql("apply - --team PROD", input=f'{{"title": "New"}}\n{item(priority=4, expect="state = Done")}')
    assert (run.code, "does not hold" in run.error["conflicts"], server.stats["mutations"]) == (6, True, 0)


def test_additions_are_made_once_however_often_the_file_is_applied(lql, server):
    keys = {"state": "Done", "expect": "state != Done", "comment": "Shipped", "append": "The end"}
    for more in ({}, {}, {"priority": 4, "expect": "state = Done"}):
        (lql.cwd / "plan.json").write_text(item(**keys | more))
        lql("apply plan.json").ok()
        lql.clock.sleep(7200)
    issue = server.issue("PROD-42")
    assert (issue["bodies"].count("Shipped"), issue["description"].count("The end"), issue["priority"]) == (1, 1, 4)


@pytest.mark.parametrize("finish", ["apply plan.json", "retry 1"])
def test_an_interrupted_comment_is_posted_once(lql, server, finish):
    (lql.cwd / "plan.json").write_text(item(comment="Shipped", append="The end"))
    server.fault("rate_limit", match="mutation", seconds=900)
    assert lql("apply plan.json").code == 4
    server.forget()
    lql(finish).ok()
    lql("apply plan.json").ok()
    issue = server.issue("PROD-42")
    assert (issue["bodies"].count("Shipped"), issue["description"].count("The end")) == (1, 1)


def test_an_undone_item_can_be_applied_afresh(lql, server):
    lql("undo", lql.json("apply -", input=item(priority=4, comment="Low")).data[0]["op"]).ok()
    lql("apply -", input=item(priority=4, comment="Low")).ok()
    assert (server.issue("PROD-42")["priority"], server.issue("PROD-42")["bodies"].count("Low")) == (4, 1)


def test_an_update_may_name_a_new_item(lql, server):
    plan = [
        {"id": "PROD-43", "parent": "top", "blocked_by": "top"},
        {"ref": "top", "title": "Top", "blocks": "PROD-43"},
    ]
    lql("apply - --team PROD", input=json.dumps(plan)).ok()
    (top,) = server.titled("Top")
    assert (server.issue("PROD-43")["parent"], top["relations"]) == (top["identifier"], {("blocks", "PROD-43")})


def test_closing_says_what_it_unblocks(lql):
    lql("relate PROD-42 blocks PROD-43").ok()
    assert "PROD-43" in lql.json("apply -", input=item(state="Done")).data[0]["unblocked"]


def test_an_empty_list_adds_nothing_and_replaces_only_when_told_to(lql, server):
    lql("update PROD-42 --subscriber dana --related-to ENG-1").ok()
    view = "export --where 'id = PROD-42' --fields labels,subscribers,related_to"
    before = lql.json(view).data[0] | {"checksum": ""}
    lql("apply -", input=item(priority=1, labels=[], subscribers=[], related_to=[])).ok()
    assert (lql.json(view).data[0] | {"checksum": ""}, server.issue("PROD-42")["priority"]) == (before, 1)
    lql("apply -", input=item(set_labels=[])).ok()
    assert server.issue("PROD-42")["labels"] == set()


@pytest.mark.parametrize("nothing", [None, "none"])
@pytest.mark.parametrize("key", ["blocked_by", "blocks", "related_to", "duplicate_of", "subscribers", "labels"])
def test_null_and_none_clear_every_set(lql, key, nothing):
    lql("apply -", input=item(**{key: {"subscribers": "dana", "labels": "Bug"}.get(key, "ENG-1")})).ok()
    assert lql("apply -", input=item(**{key: ""})).code == 2
    for _ in range(2):
        lql("apply -", input=item(**{key: nothing}, state="In Progress")).ok()
        assert lql.json("export --where 'id = PROD-42'").data[0][key] == []


@pytest.mark.parametrize(
    ("made", "first", "second"),
    [
        ("blocks", {"blocks": None}, {"blocked_by": "PROD-42"}),
        ("blocks", {"remove_blocks": "PROD-43"}, {"blocked_by": ["PROD-42", "ENG-1"]}),
        ("blocks", {"blocks": None, "ref": "a"}, {"blocked_by": "a"}),
        ("blocks", {"related_to": "PROD-43"}, {"blocked_by": "PROD-42"}),
        ("related", {"related_to": None}, {"related_to": "PROD-42"}),
    ],
)
def test_no_item_takes_away_a_relation_that_another_asks_for(lql, server, made, first, second):
    lql(f"relate PROD-42 {made} PROD-43").ok()
    server.forget()
    run = lql("apply -", input=item(**first) + item(id="PROD-43", **second))
    assert (run.code, server.stats["mutations"]) == (2, 0)
    assert "item 2 asks for" in run.error["faults"]


def test_no_item_takes_away_the_relation_of_an_issue_that_the_file_made(lql, server):
    plan, new = lql.cwd / "plan.json", json.dumps({"title": "Top", "team": "PROD", "blocks": "PROD-42"})
    plan.write_text(new)
    lql("apply plan.json").ok()
    plan.write_text(new + item(blocked_by=None))
    assert (lql("apply plan.json").code, server.titled("Top")[0]["relations"]) == (2, {("blocks", "PROD-42")})


@pytest.mark.parametrize(
    "text", ["```csv\ntitle,team\nZu,PROD\n```\n", "\n~~~\r\ntitle\r\nZu\r\n~~~", '```json\n[{"title": "Zu"}]\n```\n']
)
def test_a_fence_around_the_file_is_no_part_of_it(lql, text):
    (lql.cwd / "plan.csv").write_bytes(text.encode())
    assert [row["ref"] for row in lql.json("apply plan.csv --team PROD").data] == ["Zu"]


@pytest.mark.parametrize("header", ["title", "title,team"])
@pytest.mark.parametrize("line", ["# comment", "...", "```"])
def test_a_line_that_is_no_issue_is_a_fault(lql, server, header, line):
    run = lql("apply - --team PROD", input=f"{header}\nA\n{line}\nB\n")
    assert (run.code, server.stats["mutations"]) == (2, 0)
    assert run.error["faults"].startswith("row 3")


def test_a_title_in_a_whole_row_may_start_with_a_hash(lql):
    assert lql.json("apply - --team PROD", input="title,team\n# of users,\n").data[0]["ref"] == "# of users"


@pytest.mark.parametrize(
    "keys", [{"old": "a", "new": "b"}, {"check": "Nothing"}, {"expect": "state = Done", "due": None}]
)
def test_an_item_that_does_not_fit_its_issue_is_not_blamed_on_an_export(lql, server, keys):
    server.set("PROD-42", description="a a\n\n- [ ] Test")
    run = lql("apply -", input=item(**keys))
    assert (run.code, server.stats["mutations"]) == (6, 0)
    assert not any(word in str(run.error).lower() for word in ("export", "checksum", "later change"))


def test_a_number_is_a_text_as_it_is_written_and_nan_is_none(lql, server):
    assert "NaN" in lql("apply -", input=item(description=float("nan"))).error["message"]
    lql("apply -", input='{"id": "PROD-42", "title": 1.10, "estimate": 5.0}').ok()
    assert [server.issue("PROD-42")[name] for name in ("title", "estimate")] == ["1.10", 5]
