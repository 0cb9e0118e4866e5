"""What each kind of file becomes."""

import json

import pytest

from lql import app
from lql.imports import jira_markup
from tests.imports.files import EACH, blocks, imported, run


def created_at(server, issue):
    query = "query($id:String!){issue(id:$id){createdAt comments{nodes{createdAt}}}}"
    found = server.gql(query, id=issue["id"])["issue"]
    return [each["createdAt"][:10] for each in (found, *found["comments"]["nodes"])]


def test_jira(lql, server):
    ours = server.issue("PROD-42")
    chain, bell, bike = map(imported(lql, server, "jira.csv").get, ("PROD-42", "PROD-43", "PROD-7"))
    assert server.issue("PROD-42") == ours
    assert [(i["state"], i["priority"]) for i in (chain, bell, bike)] == [
        ("In Progress", 4),
        ("Canceled", 1),
        ("Done", 2),
    ]
    assert (chain["parent"], chain["assignee"], chain["dueDate"]) == (bike["identifier"], "bob", "2031-03-09")
    assert (blocks(bell), blocks(chain), chain["labels"]) == ({chain["identifier"]}, set(), {"Bug"})
    assert chain["bodies"] == ["Bob Okafor wrote:\n\nOrdered; due Friday"]
    assert created_at(server, chain) == ["2025-02-03", "2025-02-04"]
    for part in ("## Steps", "1. lift the **back** wheel", "[the manual](", "Labels: workshop", "Waiting for parts"):
        assert part in chain["description"]
    assert "Nadia Gone" in bell["description"]
    assert "`OTHER-1`" in bike["description"]
    assert "0|a" not in chain["description"]


def test_linear(lql, server):
    made = imported(lql, server, "linear.csv")
    fence, paint = made.pop("ENG-7"), made.pop("ENG-8")
    assert made == {}
    assert (fence["state"], fence["priority"], fence["estimate"], fence["project"]) == ("In Review", 0, 3, "Tokamak")
    assert (fence["dueDate"], fence["parent"], fence["description"][:8]) == ("2031-06-27", None, "> quoted")
    assert (paint["state"], paint["project"], blocks(paint)) == ("Done", None, {fence["identifier"]})


def test_github(lql, server):
    made = {ref.removeprefix("acme/shop"): issue for ref, issue in imported(lql, server, "github.json").items()}
    assert {ref: issue["state"] for ref, issue in made.items()} == {"#3": "Todo", "#1": "Canceled", "#2": "Done"}
    assert (made["#3"]["assignee"], made["#3"]["labels"], made["#3"]["bodies"]) == ("bob", {"Bug"}, [])
    assert "ghost" in made["#3"]["description"]
    assert (made["#2"]["parent"], created_at(server, made["#1"])) == (made["#3"]["identifier"], ["2024-05-06"])


def test_beads(lql, server):
    made = imported(lql, server, "beads.jsonl")
    assert {ref: (i["state"], i["priority"]) for ref, i in made.items()} == {
        "x-1": ("Todo", 1),
        "x-2": ("Todo", 3),
        "x-3": ("Done", 4),
    }
    assert (made["x-1"]["parent"], made["x-1"]["assignee"]) == (made["x-2"]["identifier"], None)
    assert (blocks(made["x-3"]), made["x-2"]["bodies"]) == ({made["x-1"]["identifier"]}, ["ann wrote:\n\nSoon"])


def test_task_master(lql, server):
    made = imported(lql, server, "tasks.json")
    ref_of = {issue["identifier"]: ref for ref, issue in made.items()}
    links = {ref: [ref_of[other] for other in blocks(issue)] for ref, issue in made.items() if blocks(issue)}
    assert links == {"1": ["2"], "2.1": ["2.2"], "cakes:1": ["cakes:2"]}
    assert [made[ref]["state"] for ref in ("1", "2", "2.1")] == ["Canceled", "In Progress", "Done"]
    assert ref_of[made["2.2"]["parent"]] == "2"
    assert "White" in made["1"]["description"]


def test_a_spreadsheet(lql, server):
    hall, invitations, cake = imported(lql, server, "sheet.csv").values()
    assert [(i["priority"], i["dueDate"]) for i in (hall, invitations, cake)] == [
        (1, "2031-03-25"),
        (2, "2031-04-01"),
        (3, None),
    ]
    assert (hall["state"], hall["assignee"]) == ("Done", "bob")
    assert (blocks(hall), blocks(invitations)) == (
        {invitations["identifier"], cake["identifier"]},
        {cake["identifier"]},
    )
    assert all(word in cake["description"] for word in ("Mulling", "the baker", "TBD"))
    assert "Posted" in invitations["description"]


def test_markdown(lql, server):
    pack, boxes, drive = imported(lql, server, "plan.md").values()
    assert (boxes["parent"], boxes["state"], blocks(pack)) == (pack["identifier"], "Done", {drive["identifier"]})
    prose = "## Sweep\n\nThe hall.\n\n## Mop\n"
    assert "--headings" in run(lql, "notes.md", prose).error["hint"]
    assert list(imported(lql, server, "notes.md", prose, "--headings", "2")) == ["Sweep", "Mop"]


@pytest.mark.parametrize(
    ("words", "levels"),
    [
        ("P0,P1,P4", [1, 2, 4]),
        ("P1,P2,P3", [2, 3, 4]),
        ("P1,P2,P4", [1, 2, 4]),
        ("1,2,5", [1, 2, 4]),
        ("1,2,30", [0, 0, 0]),
        ("Must have,🔴 Critical,P2 - Low", [2, 1, 4]),
    ],
)
def test_the_scale_of_priorities(lql, server, words, levels):
    text = "title,priority\n" + "".join(f"Job {at},{word}\n" for at, word in enumerate(words.split(",")))
    assert [issue["priority"] for issue in imported(lql, server, "a.csv", text).values()] == levels


def test_map_names_a_heading_a_status_and_a_person(lql, server):
    text = "Problem;Lage;Wer\nLeck;Abgehakt;Robert\n"
    assert "--map" in run(lql, "a.csv", text).error["hint"]
    pairs = ("Problem=title", "Lage=status", "Wer=assignee", "Abgehakt=Done", "Robert=bob")
    (leak,) = imported(lql, server, "a.csv", text, *(f"--map={pair}" for pair in pairs)).values()
    assert (leak["title"], leak["state"], leak["assignee"]) == ("Leck", "Done", "bob")


def test_all_faults_come_together_before_any_write(lql, server):
    text = "id,title,parent,due\n1,,,\n2,Two,3,\n3,Three,2,\n3,Other,,\n4,Four,,01/02/2031\n5,a,b,c,d\n"
    faults = run(lql, "a.csv", text).error["faults"]
    assert all(part in faults for part in ("title is missing", "loop", "this id too", "--date-order", "more cells"))
    assert server.stats["mutations"] == 0


def test_date_order_settles_a_date(lql, server):
    (job,) = imported(lql, server, "a.csv", "title,due\nJob,01/02/2031\n", "--date-order", "dmy").values()
    assert job["dueDate"] == "2031-02-01"


def test_a_dry_run_shows_the_mapping_and_the_receipt_what_was_kept(lql, server):
    (lql.cwd / "jira.csv").write_text(EACH["jira.csv"])
    shown = lql("import jira.csv --team PROD --dry-run").toon
    assert server.stats["mutations"] == 0
    assert "Issue key -> id" in shown["columns"]
    assert "Handed over -> Done" in shown["states"]
    assert "Major -> high" in shown["priorities"]
    done = lql("import jira.csv --team PROD")
    assert done.toon["created"] == "3 issues, 1 comment, 1 relation"
    assert "Labels (1)" in done.toon["kept_in_description"]
    assert "workshop" in done.err


def test_create_labels_makes_each_once_and_undo_takes_them_back(lql, server):
    text = "title,labels\nOne,Attic\nTwo,attic; 🐛 bug; 🔥\n"
    first = run(lql, "a.csv", text, "--create-labels").data
    assert [server.issue(row["id"])["labels"] for row in first[:2]] == [{"Attic"}, {"Attic", "Bug"}]
    lql("undo", first[0]["op"]).ok()
    assert "Attic" not in lql("labels --team PROD").ok().out


@pytest.mark.parametrize("name", ["jira.csv", "github.json", "beads.jsonl", "tasks.json", "sheet.csv"])
def test_apply_points_to_import(lql, server, name):
    (lql.cwd / name).write_text(EACH[name], encoding="utf-8")
    assert "lql import" in lql("apply", name, "--team", "PROD").error["hint"]
    assert server.stats["mutations"] == 0


def test_apply_knows_another_workspace_in_an_export_without_uuids(lql, server):
    header = "ID,Team,Title,Status,Cycle Number,Cycle Name,Created"
    (lql.cwd / "a.csv").write_text(f"{header}\nPROD-42,PROD,Theirs,Done,,,Tue Mar 03 2020 09:15:00 GMT+0000 (GMT)\n")
    assert "lql import" in lql("apply a.csv").error["hint"]
    assert server.stats["mutations"] == 0


def test_a_surname_or_an_app_is_not_made_the_assignee(lql, server):
    made = imported(lql, server, "a.csv", "title,assignee\nOne,okafor\nTwo,scout\nThree,@Bob\n")
    assert [issue["assignee"] for issue in made.values()] == [None, None, "bob"]


def test_a_sheet_with_githubs_headings_keeps_its_parents(lql, server):
    whole, part = imported(lql, server, "a.csv", "Number,Title,State,Parent\n1,Whole,open,\n2,Part,closed,1\n").values()
    assert (part["parent"], part["state"]) == (whole["identifier"], "Done")


def test_a_sheet_as_a_spreadsheet_saves_it_and_from_a_pipe(lql, server):
    text = "\ufeffQ3 plan;;;\r\nID;TITLE;PARENT;POINTS\r\n10001;Whole;;3,0E+00\r\n"
    text += ";;;\r\n10002;Part;10.001;2,00\r\n;Total;;5\r\n"
    whole, part = map(server.issue, lql.json("import - --team PROD", input=text).ids)
    assert (whole["estimate"], part["estimate"], part["parent"]) == (3, 2, whole["identifier"])


def test_a_terminal_is_shown_the_progress(lql):
    (lql.cwd / "a.csv").write_text("title\n" + "".join(f"Job {n}\n" for n in range(40)))
    host = lql.host(env={"TERM": "xterm"})
    host.stderr.isatty = lambda: True
    assert app.main(["import", "a.csv", "--team", "PROD"], host) == 0
    host.stderr.flush()
    assert b"Writing" in host.stderr.buffer.getvalue()


@pytest.mark.parametrize(
    "line", ["import a.csv --source jira --team PROD", "import a.csv PROD", "import a.csv --into PROD"]
)
def test_a_first_guess(lql, line):
    (lql.cwd / "a.csv").write_text(EACH["jira.csv"])
    assert lql(f"{line} --dry-run").toon["from"] == "jira"


@pytest.mark.parametrize("status", ["Done?", "done (?)", "Complete - pending review", "✅?", "Canceled?", "~Done"])
def test_only_a_plain_closing_word_closes(lql, server, status):
    done = run(lql, "a.csv", f"Task,Status\nSand,{status}\nPrime,✅ Done\n")
    sand, prime = (server.issue(row["id"]) for row in done.data)
    assert (sand["state"] in ("Backlog", "Todo"), prime["state"]) == (True, "Done")
    assert f"Status: {status}" in sand["description"].replace("\\", "")


@pytest.mark.parametrize(
    ("jira", "markdown"),
    [
        ("__init__.py, 2*3*4, a_b, _so_ {{x*y}}", r"\_\_init\_\_.py, 2\*3\*4, a_b, _so_ `x*y`"),
        ("bq. said\nthen\n* a\n* b\nthen", "> said\n\nthen\n- a\n- b\n\nthen"),
        ("||a||\n|1|\nthen", "|a|\n|---|\n|1|\n\nthen"),
    ],
)
def test_plain_jira_text_stays_plain(jira, markdown):
    assert jira_markup.as_markdown(jira) == markdown


@pytest.mark.parametrize(("name", "assignee"), [("Bob Okafor", "bob"), ("Bob", None), ("Nadia Gone", None)])
def test_an_unknown_login_is_known_by_its_full_name_or_kept_with_it(lql, server, name, assignee):
    text = f'[{{"number": 1, "title": "Sand", "state": "OPEN", "assignees": [{{"login": "zq", "name": "{name}"}}]}}]'
    (issue,) = imported(lql, server, "a.json", text).values()
    assert (issue["assignee"], f"zq ({name})" in issue["description"]) == (assignee, not assignee)


def test_only_a_closing_resolution_closes_and_a_task_comes_before_a_name(lql, server):
    sheet = "Name,Task,Status,Resolution\nBob,Patch,Escalated,Not fixed yet\nBob,Ship,Escalated,Fixed\n"
    lql("import - --team PROD", input=sheet).ok()
    assert [server.titled(title)[0]["state"] == "Done" for title in ("Patch", "Ship")] == [False, True]


@pytest.mark.parametrize(
    ("cell", "due"),
    [
        ("March 1, 2031 → March 5, 2031", "2031-03-05"),
        ("March 7, 2031 3:00 PM (GMT+1) → 4:00 PM", "2031-03-07"),
        ("47920", "2031-03-13"),
        ("1930046400000", "2031-02-28"),
        ("Fri 3/14/31", "2031-03-14"),
        ("Thu Jun 26 2031 23:00:00 GMT+0000 (GMT)", "2031-06-26"),
        ("02/août/31 12:00 AM", "2031-08-02"),
        ("Mar 10-15", None),
        ("next week", None),
    ],
)
def test_a_due_date_is_read_or_named(lql, server, cell, due):
    (row,) = run(lql, "a.csv", f'Task,Due\nSand,"{cell}"\n').data
    assert (server.issue(row["id"])["dueDate"], row.get("not_carried_over")) == (due, None if due else [f"Due: {cell}"])


@pytest.mark.parametrize(
    ("cell", "blockers", "missed"),
    [
        ("1FS+1 day, 2FS", ["1", "2"], None),
        ("1SS,2", ["2"], ["Predecessors: 1SS"]),
        ("Wash, then dry (https://www.notion.so/Wash-1a?pvs=21), Sand (Jobs%20a/Sand%202b.md)", ["1", "2"], None),
    ],
)
def test_a_scheduled_or_linked_blocker(lql, server, cell, blockers, missed):
    *others, paint = run(lql, "a.csv", f'ID,Task,Predecessors\n1,"Wash, then dry",\n2,Sand,\n3,Paint,"{cell}"\n').data
    assert [row["ref"] for row in others if blocks(server.issue(row["id"])) == {paint["id"]}] == blockers
    assert paint.get("not_carried_over") == missed


@pytest.mark.parametrize(
    "heading",
    [
        "Status",
        "Priority",
        "Owner",
        "Tags",
        "Points",
        "Due",
        "Created",
        "Project",
        "Parent",
        "Blocked by",
        "% Complete",
    ],
)
def test_a_cell_that_does_not_carry_over_is_in_the_receipt_and_on_stderr(lql, heading):
    done = lql("import - --team PROD", input=f"Task,{heading},Colour\nSand,zork,blue\n").ok()
    assert done.toon["not_carried_over"] == f"{heading}: zork"
    assert (f"from {heading}" in done.err, "zork" in done.err, "blue" in done.err) == (True, True, False)


def test_so_is_a_blocker_in_markdown(lql):
    assert run(lql, "a.md", "- [ ] Sand (depends on the weather)\n").data[0]["not_carried_over"]


@pytest.mark.parametrize(
    ("head", "rows", "states"),
    [
        ("List Name,Due Complete", ["Done 🎉,false", "Doing,false", "Doing,true"], ["Done", "In Progress", "Done"]),
        ("Section/Column,Status,Completed At", ["Ideas,In progress,2025-01-02"], ["Done"]),
        ("% Complete", ["100%", "1%", "0%"], ["Done", "In Progress", "Todo"]),
        ("% Complete", ["100", "1"], ["Done", "In Progress"]),
        ("Percent complete", ["1", "0.5"], ["Done", "In Progress"]),
    ],
)
def test_a_boards_column_or_a_percentage_gives_the_state(lql, server, head, rows, states):
    text = f"Name,{head}\n" + "".join(f"Job {at},{cells}\n" for at, cells in enumerate(rows))
    assert [issue["state"] for issue in imported(lql, server, "a.csv", text).values()] == states


def test_the_reason_for_closing_a_bead_may_cancel_it(lql, server):
    canceling = ["wontfix", "Won't fix - too dear", "Duplicate of x-1", "Closed as duplicate", "Superseded by x-2"]
    reasons = [*canceling, "Closed", "Duplicate rows are gone", "Removed: the old API"]
    fixed = {"status": "closed", "issue_type": "task"}
    beads = [fixed | {"id": f"x-{at}", "title": f"Job {at}", "close_reason": each} for at, each in enumerate(reasons)]
    made = imported(lql, server, "a.jsonl", "\n".join(map(json.dumps, beads)))
    assert [issue["state"] for issue in made.values()] == ["Canceled"] * 5 + ["Done"] * 3


@pytest.mark.parametrize(
    "text",
    [
        "ID,Title 1,Title 2,Title 3\n7,House,,\n,,Hall,\n9,,,Door\n10,,Roof,\n",
        "Title 3,Title 2,Title 1\n,,House\n,Hall,\nDoor,,\n,Roof,\n",
        "Name,Outline Level,Summary\nHouse,1,Yes\nHall,2,Yes\nDoor,3,No\nRoof,2,No\n",
    ],
)
def test_an_outline_gives_the_parents(lql, server, text):
    made = imported(lql, server, "a.csv", text).values()
    parents = {issue["title"]: issue["parent"] and server.issue(issue["parent"])["title"] for issue in made}
    assert parents == {"House": None, "Hall": "House", "Door": "Hall", "Roof": "House"}


def test_jira_in_french(lql, server):
    text = "Résumé,Clé de ticket,État,Personne assignée,Date d'échéance,Description,Lien du ticket entrant (Blocks)\n"
    text += "Tondre,JA-2,À faire,Bob Okafor,02/févr./31 12:00 AM,h2. Où,JA-1\nSemer,JA-1,Terminé(e),,,,\n"
    mow, sow = imported(lql, server, "a.csv", text).values()
    assert (mow["assignee"], mow["dueDate"], mow["description"][:5]) == ("bob", "2031-02-02", "## Où")
    assert (sow["state"], blocks(sow)) == ("Done", {mow["identifier"]})


def test_relations_fill_a_request_beyond_its_issues(lql, server):
    rows = (f"{n},Job {n},{n - 1 or ''};{max(n - 2, 0) or ''}\n" for n in range(1, 33))
    run(lql, "a.csv", "id,title,blocked by\n" + "".join(rows)).ok()
    assert sum("issueCreate" in str(operation) for operation in server.stats["operations"]) == 2


@pytest.mark.parametrize(
    ("jira", "markdown"),
    [
        ("{color:red}-gone-{color} and -not *so*-.", "~~gone~~ and ~~not **so**~~."),
        ("!my shot.png|width=200! [^log.txt] [~accountid:5b:1]", "`my shot.png` `log.txt` `@5b:1`"),
        ('!a.png|width=9,alt="The hall, north"! !b.png|alt="b.png"!', "`a.png` (The hall, north) `b.png`"),
        ("!https://example.com/a.png|alt=A [red] door!", "![A \\[red\\] door](https://example.com/a.png)"),
        ("!https://example.com/a.png!", "![](https://example.com/a.png)"),
        *((text, text) for text in ("Run --dry-run -v - ok", "ls -l pre- and post-war", "Yes! Use it! -5 - 3")),
    ],
)
def test_jiras_colours_attachments_and_mentions(jira, markdown):
    assert jira_markup.as_markdown(jira) == markdown


def test_only_a_label_that_could_be_made_gets_the_hint_to_make_it(lql):
    lql("label create Load --is-group").ok()
    for name in ("Heavy", "Light"):
        lql(f"label create {name} --group Load").ok()
    done = run(lql, "a.csv", 'Task,Labels\nSand,"Heavy,Light,Load"\n').ok()
    assert ("Light" in done.err, "Load" in done.err, "--create-labels" in done.err) == (True, True, False)


def test_of_two_columns_with_one_meaning_each_row_uses_the_first_that_is_filled(lql, server):
    head = "Task,Owner,Assignee,Deadline,Due Date,Points,Story Points\n"
    made = imported(
        lql, server, "a.csv", f"{head}Sand,bob,,2031-01-02,,3,\nPrime,bob,alice,2031-01-02,2031-03-04,3,5\n"
    )
    found = [(each["assignee"], each["dueDate"], each["estimate"]) for each in made.values()]
    assert found == [("bob", "2031-01-02", 3), ("alice", "2031-03-04", 5)]
    assert ["Owner: bob" in each["description"] for each in made.values()] == [False, True]


@pytest.mark.parametrize(
    ("cells", "state"),
    [
        ("Closed,,,2025-01-02", "Canceled"),
        ("Merged,2025-01-02,,", "In Progress"),
        ("Rejected,2025-01-01,2025-01-02,", "Done"),
        ("Done,,,", "Done"),
    ],
)
def test_linears_dates_outrank_the_word_of_its_status(lql, server, cells, state):
    text = f"ID,Team,Title,Creator,Status,Started,Completed,Canceled\nA-1,Old,Sand,,{cells}\n"
    assert imported(lql, server, "a.csv", text)["A-1"]["state"] == state


def test_notions_assign_and_clickups_null(lql, server):
    (issue,) = imported(lql, server, "a.csv", "Task Name,Task Content,Assign\nSand,null,bob\n").values()
    assert (issue["assignee"], "null" in issue["description"]) == ("bob", False)


@pytest.mark.parametrize(
    ("jira", "markdown"),
    [
        ("{{{}getUser(){}}}, {*}Note{*}: {_}really{_}.", "`getUser()`, **Note**: *really*."),
        (r"{{/users/\{id\}/x}} {{C:\dir}} {{{color:#172b4d}code{color}}}", r"`/users/{id}/x` `C:\dir` `code`"),
    ],
)
def test_jira_clouds_braces(jira, markdown):
    assert jira_markup.as_markdown(jira) == markdown


def test_a_due_time_is_on_the_users_day(lql, server):
    made = imported(lql, server, "a.csv", "Task,Due\nSand,2031-02-01T00:10:00+14:00\nPrime,2031-02-01T00:00:00+14:00\n")
    query = "query($id:String!){issue(id:$id){dueDate}}"
    days = [server.gql(query, id=made[title]["id"])["issue"]["dueDate"] for title in ("Sand", "Prime")]
    assert days == ["2031-01-31", "2031-02-01"]
