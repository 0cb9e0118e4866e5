"""A heading is known by its words, and a column that is only text is named if it may say more."""

import pytest

from tests.imports.files import imported, run

CLOSING = "Date closed,Date completed,Actual completion,Date done,Resolved date,Closed on,Finished on,Actual finish"
LINK = " (https://www.notion.so/Page-1a2b3c4d5e6f47889900aabbccddeeff?pvs=21)"


@pytest.mark.parametrize("heading", [*CLOSING.split(","), "dateOfClosure", "Resolution date (UTC)", "Actual End Date"])
def test_a_date_of_closing_closes_unless_it_is_yet_to_come(lql, server, heading):
    made = imported(lql, server, "a.csv", f"Task,{heading}\nSand,2025-01-02\nPrime,\nPaint,01/02/2099\nOil,01/02/2025")
    assert [issue["state"] for issue in made.values()] == ["Done", "Backlog", "Backlog", "Done"]


@pytest.mark.parametrize(
    ("heading", "part"),
    [
        ("Date due", "due"),
        ("Expected completion date", "due"),
        ("Date of creation", "created"),
        ("Task owner", "assignee"),
        ("Status of the task", "state"),
        ("Issue No.", "id"),
        ("Task parent", "parent"),
        ("Dependent on", "blocked_by"),
        ("Predecessor", "blocked_by"),
        ("Date cancelled", "canceled"),
        *((each, None) for each in ("Status date", "Date assigned", "Closed by", "Key task", "Blocking issue")),
        *((each, None) for each in ("Tasks completed", "Parent project", "Start date", "Summary task")),
        *((each, None) for each in ("Parent of", "Is milestone")),
    ],
)
def test_order_endings_and_filler_do_not_count(lql, heading, part):
    (lql.cwd / "a.csv").write_text(f"Title,{heading}\nSand,\n")
    expected = "Title -> title" + f", {heading} -> {part}" * bool(part)
    assert lql("import a.csv --team PROD --dry-run").toon["columns"] == expected


@pytest.mark.parametrize(
    ("heading", "cell", "is_named"),
    [
        ("Signed off", "2025-01-02", True),
        ("QA outcome", "Done", True),
        ("Part of", "Sand", True),
        ("Waiting for", "the paint shop", True),
        ("Signed off", "no", False),
        ("Client", "Acme", False),
        ("Items completed", "1", False),
    ],
)
def test_text_that_may_say_done_parent_or_blocker_is_named(lql, heading, cell, is_named):
    text = f"Task,Status,{heading}\nSand,Todo,\nPrime,,{cell}\n"
    assert "not carried over" not in run(lql, "a.csv", text, "--dry-run", "--map", f"{heading}=text").ok().err
    assert (f"not carried over from {heading}" in run(lql, "a.csv", text).ok().err) == is_named


def test_notions_list_of_subtasks_makes_no_issue(lql, server):
    text = f'Task name,Status,Parent task,Sub-task\nWall,Doing,,"Sand{LINK}, Paint{LINK}"\n'
    done = run(lql, "a.csv", f"{text}Sand,Done,Wall{LINK},\nPaint,,Wall{LINK},\n")
    wall, *below = (server.issue(row["id"]) for row in done.data)
    assert (wall["state"], [issue["parent"] for issue in below]) == ("In Progress", [wall["identifier"]] * 2)
    assert "not carried over" not in done.err


@pytest.mark.parametrize("cell", ["3", "Door", '"Sand, paint"', f"Sand{LINK}"])
def test_a_row_is_not_split_without_a_sign_that_it_is_a_subtasks(lql, cell):
    done = run(lql, "a.csv", f"Task,Subtask\nWall,{cell}\nDoor,\n")
    assert ([row["ref"] for row in done.data], "from Subtask" in done.err) == (["Wall", "Door"], True)


def test_mondays_summary_of_a_group_is_left_out(lql):
    head = "Name,Person,Status,Date,Numbers\n"
    text = f"Now,,\n{head}Wall,,Done,2031-01-02,2\n,,,2031-01-02 to 2031-01-02,2\n\nLater,,\n{head}Door,,,,3\n,,,,3\n"
    assert [row["ref"] for row in run(lql, "a.csv", text).ok().data] == ["Wall", "Door"]
    assert run(lql, "b.csv", f"{head}Roof,,,,3\n,bob,Done,,3\n").code != 0


def test_clickups_line_breaks(lql, server):
    (issue,) = imported(lql, server, "a.csv", "Task ID,Task Name,Task Content\n8a,Sand,One\\nC:\\new \\n\n").values()
    assert issue["description"].replace("\\", "").split()[:3] == ["One", "C:new", "---"]


def test_todoists_deadline_comes_before_its_date(lql, server):
    text = "TYPE,CONTENT,DATE,DEADLINE\ntask,Wall,2031-01-10,2031-02-01\ntask,Door,2031-01-11,\n"
    wall, door = imported(lql, server, "a.csv", text).values()
    assert (wall["dueDate"], door["dueDate"], "2031-01-10" in wall["description"]) == ("2031-02-01", "2031-01-11", True)
