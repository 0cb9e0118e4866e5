"""What the headings and the shape of a spreadsheet say."""

import json

import pytest

from tests.imports.files import blocks, imported, run


@pytest.mark.parametrize(
    ("remark", "mapping"),
    [
        (" (5=highest)", "1 -> low, 2 -> low, 3 -> medium"),
        (" (1 = low, 3 = high)", "1 -> low, 2 -> medium, 3 -> high"),
        (" [1-3, high=3]", "1 -> low, 2 -> medium, 3 -> high"),
        ("", "1 -> urgent, 2 -> high, 3 -> medium"),
    ],
)
def test_numbers_are_read_as_their_heading_says_and_shown(lql, remark, mapping):
    (lql.cwd / "a.csv").write_text(f'Task,"Priority{remark}"\nSand,1\nPrime,2\nPaint,3\n')
    assert lql("import a.csv --team PROD").ok().toon["priorities"].lower() == mapping


@pytest.mark.parametrize("heading", ["Priority (bigger wins)", "Estimate (hours)", "Size (MB)"])
def test_a_column_on_another_scale_stays_text(lql, heading):
    done = run(lql, "a.csv", f"Task,{heading}\nSand,2\n")
    assert (done.data[0]["not_carried_over"], heading in done.err) == ([f"{heading}: 2"], True)


@pytest.mark.parametrize(("form", "due"), [("DD/MM/YYYY", "2031-02-01"), ("m/d/y", "2031-01-02")])
def test_a_heading_gives_the_order_of_a_date(lql, server, form, due):
    assert (
        imported(lql, server, "a.csv", f"Task,Due ({form}),Done\nSand,01/02/2031,\n,,FALSE\n")["Sand"]["dueDate"] == due
    )


@pytest.mark.parametrize("key", ["subtasks", "children"])
def test_nested_json_needs_no_ids(lql, server, key):
    items = [{"title": "Wall", key: [{"title": "Sand", key: ["Dust"]}]}, {"title": "Door", key: [{"title": "Oil"}]}]
    made = imported(lql, server, "a.json", json.dumps(items))
    parents = [made[name]["parent"] for name in ("Sand", "Dust", "Oil")]
    assert parents == [made[name]["identifier"] for name in ("Wall", "Sand", "Door")]


def test_a_predecessor_beside_a_wbs_is_a_row(lql, server):
    rows = ",Predecessors\n1,Wall,\n1.1,Sand,\n1.2,Paint,2\n2,Door,\n"
    assert run(lql, "a.csv", f"WBS,Task{rows}").code == 2
    made = imported(lql, server, "a.csv", f"WBS,Task Name{rows}")
    assert (blocks(made["1.1"]), blocks(made["2"])) == ({made["1.2"]["identifier"]}, set())
    assert made["1.1"]["parent"] == made["1"]["identifier"]


def test_a_name_may_be_a_person(lql, server):
    assert [*imported(lql, server, "a.csv", "Name,Action item\nBob,Sand\n")] == ["Sand"]
    assert run(lql, "b.csv", "Name,Deliverable\nBob,Paint\n").code == 2
    assert [*imported(lql, server, "b.csv", "Name,Deliverable\nBob,Paint\n", "--map", "Deliverable=title")] == ["Paint"]


@pytest.mark.parametrize("again", ["Wall", ""])
def test_a_subtask_is_under_the_task_beside_it(lql, server, again):
    text = f"Task,Subtask,Status\nWall,Sand,Done\n{again},Paint,Todo\nDoor,,In Progress\nDoor,Sand,Todo\n"
    made = imported(lql, server, "a.csv", text).values()
    titles = {issue["identifier"]: issue["title"] for issue in made}
    assert [(titles.get(issue["parent"]), issue["title"], issue["state"]) for issue in made] == [
        (None, "Wall", "Backlog"),
        ("Wall", "Sand", "Done"),
        ("Wall", "Paint", "Todo"),
        (None, "Door", "In Progress"),
        ("Door", "Sand", "Todo"),
    ]
    assert all(row["already_imported"] for row in run(lql, "a.csv", text).data)


def test_a_task_and_its_subtask_each_get_their_own_columns(lql, server):
    text = "Task ID,Task,Task Owner,Subtask ID,Sub-task,Subtask Status\n1,Wall,bob,1a,Sand,Done\n1,Wall,bob,1b,Paint,\n"
    made = imported(lql, server, "a.csv", text)
    assert {ref: issue["state"] for ref, issue in made.items()} == {"1": "Backlog", "1a": "Done", "1b": "Backlog"}
    assert [issue["assignee"] for issue in made.values()] == ["bob", None, None]


def test_html_becomes_markdown_and_text_about_html_stays(lql, server):
    html = "<div>Use <b>fine</b> paper &amp; a_mask</div><ul><li><a href='https://a.test/'>Shop</a></li></ul>"
    made = imported(lql, server, "a.csv", f"ID,Work Item Type,Title,Description\n1,Bug,Sand,{html}\n")
    assert all(part in made["1"]["description"] for part in ("Use **fine** paper", " [Shop](", "https://a.test/"))
    made = imported(lql, server, "b.csv", "Task,Notes\nFix the page,Close each `<div>` with `</div>`\n")
    assert "`<div>` with `</div>`" in made["Fix the page"]["description"]


@pytest.mark.parametrize(("meaning", "state"), [("status", "Done"), ("text", "Backlog")])
def test_a_column_that_may_hold_statuses_is_refused_until_mapped(lql, server, meaning, state):
    text = "Task,Where at\nSand,done\nPaint,open\n"
    assert (run(lql, "a.csv", text).code, server.titled("Sand")) == (2, [])
    assert imported(lql, server, "a.csv", text, "--map", f"Where at={meaning}")["Sand"]["state"] == state


def test_one_id_with_two_statuses_is_a_fault(lql):
    assert run(lql, "a.csv", "id,title,status\n1,Sand,Todo\n1,Sand,Done\n").code == 2
    assert len(run(lql, "a.csv", "id,title,status\n1,Sand,Todo\n1,Sand,Todo\n").data) == 1


def test_a_sign_is_a_value_of_its_own(lql, server):
    made = imported(lql, server, "a.csv", "Task,Priority\nSand,🔴\nPaint,🟢\n", "--map", "🔴=urgent")
    assert (made["Sand"]["priority"], made["Paint"]["priority"], "🟢" in made["Paint"]["description"]) == (1, 0, True)


def test_a_listed_object_with_tasks_is_their_parent_and_another_list_is_named(lql, server):
    text = json.dumps({"items": [{"title": "Wall", "tasks": [{"title": "Sand"}]}], "bugs": [{"title": "Crack"}]})
    assert "bugs" in run(lql, "a.json", text).err
    assert server.titled("Sand")[0]["parent"] == server.titled("Wall")[0]["identifier"]


def test_numbers_with_an_exponent_and_wide_brackets(lql, server):
    made = imported(
        lql, server, "a.csv", "id,title,parent,Priority \uff08P0-P3\uff09\n501,Wall,,P1\n502,Sand,5.01E+02,\n"
    )
    assert (made["502"]["parent"], made["501"]["priority"]) == (made["501"]["identifier"], 2)


def test_a_tag_with_the_name_of_a_wrapper_hides_no_other(lql):
    tags = {tag: {"tasks": [{"id": 1, "title": f"Set up {tag}"}]} for tag in ("master", "search")}
    assert [row["ref"] for row in run(lql, "a.json", json.dumps(tags)).data] == ["search:1", "1"]
