"""A column, a date or a row is read one way only if that is certain, and what is not read is said."""

import json

import pytest

from tests.imports.files import blocks, imported, run


@pytest.mark.parametrize(
    ("text", "is_parent"),
    [
        ("Title,Issue ID,Epic ID,Epic Title\nPay,1,2,Checkout\nTypo,2,,\n", False),
        ("Epic ID,Epic,Story ID,Story\n2,Checkout,1,Pay\n1,Search,2,Typo\n", False),
        ("id,name,type,epic_id\n1,Pay,feature,2\n2,Typo,bug,\n", False),
        ("ID,Title,Type,Epic ID,Epic Title\n1,Pay,Story,2,Checkout\n2,Search,Epic,,\n", False),
        ("ID,Title,Parent ID,Parent name\n1,Pay,2,Checkout\n2,Typo,,\n", False),
        ("ID,Title,Parent ID,Parent name\n1,Pay,2,Checkout\n2,Checkout,,\n", True),
        ("ID,Title,Type,Epic ID\n1,Pay,Story,2\n2,Checkout,Epic,\n", True),
        ("ID,Title,Epic ID,Epic Title\n1,Pay,2,Checkout\n2,Checkout,,\n", True),
    ],
)
def test_a_column_gives_parents_only_if_that_is_certain(lql, server, text, is_parent):
    pay, other = sorted(run(lql, "a.csv", text).data, key=lambda row: row["ref"])
    assert server.issue(pay["id"])["parent"] == (other["id"] if is_parent else None)
    assert ("not_carried_over" in pay) != is_parent


def test_map_makes_it_certain(lql, server):
    made = imported(lql, server, "a.csv", "ID,Title,Epic\n1,Pay,2\n2,Checkout,\n", "--map", "Epic=parent")
    assert made["1"]["parent"] == made["2"]["identifier"]


def test_a_features_id_and_name_are_not_its_storys(lql, server):
    made = imported(lql, server, "a.csv", "Feature ID,Story,Depends on\n2,Pay,\n1,Find,2\n")
    assert {ref: blocks(issue) for ref, issue in made.items()} == {"Pay": set(), "Find": set()}
    assert "Story=title" in run(lql, "b.csv", "Feature name,Story\nCart,Add\nCart,Remove\n").error["hint"]


def test_the_receipt_shows_how_a_sheets_columns_were_read(lql):
    (lql.cwd / "a.csv").write_text("Task,Owner,Epic ID,ID\nSand,bob,2,1\nPaint,,,2\n")
    assert lql("import a.csv --team PROD").ok().toon["columns"] == "Task -> title, Owner -> assignee, ID -> id"


@pytest.mark.parametrize(
    ("other", "more", "due"),
    [
        ("", ["--date-order", "ymd"], "2031-03-29"),
        ("25/03/2031", [], "2029-03-31"),
        ("32/01/15", [], "2031-03-29"),
        ("27/02/05", [], None),
    ],
)
def test_a_year_that_could_be_first_or_last_must_be_settled(lql, server, other, more, due):
    text = f"Task,Due\nSand,31/03/29\nPaint,{other}\n"
    if due:
        assert imported(lql, server, "a.csv", text, *more)["Sand"]["dueDate"] == due
    else:
        assert "--date-order ymd" in run(lql, "a.csv", text).error["faults"]


@pytest.mark.parametrize("cell", ["12/31/99", "30000", "69999", "1899-12-30", "9999-12-31", "Mar 10, 75"])
def test_a_due_date_that_lands_far_away_stays_text(lql, cell):
    assert run(lql, "a.csv", f'Task,Due\nSand,"{cell}"\n').data[0]["not_carried_over"] == [f"Due: {cell}"]


def test_a_title_with_a_comma_in_a_list_of_titles(lql, server):
    *others, launch = run(lql, "a.csv", 'Name,Blocked By\n"Design, build",\nQA,\nLaunch,"Design, build,QA"\n').data
    assert [blocks(server.issue(row["id"])) for row in others] == [{launch["id"]}] * 2
    assert "not_carried_over" not in launch


def test_a_comment_that_github_hid_is_named_and_not_posted(lql, server):
    said = [
        {"author": {"login": "zq"}, "body": "Pills", "isMinimized": True, "minimizedReason": "SPAM"},
        {"body": "Ok"},
    ]
    (row,) = run(lql, "a.json", json.dumps([{"number": 1, "title": "Sand", "state": "OPEN", "comments": said}])).data
    issue = server.issue(row["id"])
    assert (issue["bodies"], "Pills" in issue["description"]) == (["Ok"], False)
    assert row["not_carried_over"] == ["comments: hidden on GitHub, zq, SPAM"]


def test_the_items_of_a_github_project_and_a_list_that_is_cut_short(lql, server):
    items = [
        {"id": kind, "title": kind, "content": {"type": kind, "title": kind, "body": "Gently"}}
        for kind in ("Issue", "PullRequest", "DraftIssue")
    ]
    done = run(lql, "a.json", json.dumps({"items": items, "totalCount": 85}))
    assert [row["ref"] for row in done.data] == ["Issue", "DraftIssue"]
    assert server.titled("Issue")[0]["description"].startswith("Gently\n")
    assert "cut short: it has 3 of 85" in done.err


def test_todoist(lql, server):
    text = "TYPE,CONTENT,DESCRIPTION,INDENT\nsection,Hall,,\ntask,Wall,North side,1\nnote,Damp,,\ntask,Sand,,2\n"
    wall, sand = imported(lql, server, "a.csv", text).values()
    assert (wall["title"], wall["bodies"], sand["parent"]) == ("Wall", ["Damp"], wall["identifier"])
    assert (wall["description"].startswith("North side"), "Hall" in sand["description"]) == (True, True)


def test_mondays_groups_and_subitems(lql, server):
    head = "Name,Person,Status,Date\n"
    text = f"Now,,\n{head}Wall,,Todo\nSubitems,Name,Owner,Status\n,Sand,,Done\nLater,,\n{head}Door,,Todo\n"
    made = imported(lql, server, "a.csv", text)
    assert [*made] == ["Wall", "Sand", "Door"]
    assert (made["Sand"]["parent"], made["Sand"]["state"]) == (made["Wall"]["identifier"], "Done")


def test_an_archived_story_of_shortcut_is_left_out(lql, server):
    assert [*imported(lql, server, "a.csv", "id,name,is_archived\n1,Sand,true\n2,Paint,false\n")] == ["2"]


def test_youtracks_markdown_is_not_jiras_markup(lql, server):
    made = imported(lql, server, "a.csv", "Issue Id,Summary,Description\nWEB-1,Sand,# Steps\n")
    assert made["WEB-1"]["description"].startswith("# Steps")


def test_a_trello_board_in_json_is_not_one_issue(lql):
    board = {"id": "64c", "name": "Home", "lists": [], "cards": [{"id": "64a", "name": "Sand"}]}
    assert "Trello" in run(lql, "a.json", json.dumps(board)).error["message"]


def test_the_state_of_a_story_is_not_that_of_its_checklist(lql, server):
    text = "Title,Current State,Accepted at,Task Status\nSand,started,,completed\nOil,accepted,2025-01-05,\n"
    assert [each["state"] for each in imported(lql, server, "a.csv", text).values()] == ["In Progress", "Done"]


@pytest.mark.parametrize("state", ["finished", "delivered", "rejected"])
def test_a_story_of_pivotal_is_open_until_it_is_accepted(lql, server, state):
    made = imported(lql, server, "a.csv", f"Title,Current State,Accepted at\nSand,{state},\n")
    assert made["Sand"]["state"] == "In Progress"
