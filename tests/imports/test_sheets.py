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
