"""A row is edited in its file after something has happened to its issue. Exit 0 never makes a second one."""

import json

import pytest

from tests.harness import Cli
from tests.imports.files import run
from tests.imports.test_accounts import as_csv

SOURCES = {
    "short ids": lambda n, title, notes, more: {"ID": n, "Task": title, "Notes": notes, "Last Modified": more},
    "long ids": lambda n, title, notes, more: {"Task ID": 10**15 + n, "Name": title, "Notes": notes, "Wing": more},
    "no ids": lambda _, title, notes, more: {"Task": title, "Notes": notes, "Wing": more},
    "task-master": lambda n, title, notes, more: {"id": n, "title": title, "description": notes, "details": more},
}
EDITS = {"notes": ("one region", "east"), "another cell": ("all regions", "west")}
EVENTS = ["deleted", "moved", "foot removed", "closed", "archived", "retitled", "foot removed, closed"]
EVENTS += ["moved, retitled", "deleted, retitled", "foot removed, moved, retitled", "foot removed, deleted"]


def send(machine, source, *second):
    rows = [SOURCES[source](1, "Launch page", "hero", "north"), SOURCES[source](2, "Rotate keys", *second)]
    if source == "task-master":
        return run(machine, "tasks.json", json.dumps({"master": {"tasks": rows}}))
    return run(machine, "a.csv", as_csv(rows))


def happen(server, uuid, event):
    teams = server.gql("{teams{nodes{id key states{nodes{id type}}}}}")["teams"]["nodes"]
    states = next(team["states"]["nodes"] for team in teams if team["key"] == "PROD")
    edits = {
        "foot removed": {"description": "Rewritten"},
        "closed": {"stateId": next(state["id"] for state in states if state["type"] == "completed")},
        "moved": {"teamId": next(team["id"] for team in teams if team["key"] != "PROD")},
        "retitled": {"title": "Change the locks"},
    }
    for fields in (fields for name, fields in edits.items() if name in event):
        server.set(uuid, **fields)
    for name, mutation in (("deleted", "issueDelete"), ("archived", "issueArchive")):
        if name in event:
            server.gql(f"mutation($id:String!){{{mutation}(id:$id){{success}}}}", id=uuid)


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize("source", SOURCES)
def test_an_edited_row_gets_no_second_issue(lql, server, tmp_path, source, event):
    (tmp_path / "elsewhere").mkdir()
    happen(server, server.issue(send(lql, source, "all regions", "east").ids[1])["id"], event)
    before, elsewhere = server.records(), Cli(tmp_path / "elsewhere", server.url)
    for machine in [lql] if "foot removed" in event else [lql, elsewhere]:
        for edit, cells in EDITS.items():
            assert send(machine, source, *cells).code in (0, 6)
            assert server.records() == before, (edit, machine is lql)


def test_an_edited_file_is_new_after_an_undo_and_in_another_team(lql, server):
    send(lql, "short ids", "all regions", "east")
    assert lql("import", "a.csv", "--team", "ENG").code == 0
    assert lql("undo", "1").code == 0
    done = send(lql, "short ids", "one region", "east")
    assert [(each[:4], bool(server.issue(each).get("trashed"))) for each in done.ids] == [("PROD", False)] * 2


@pytest.mark.parametrize("ids", [("ID,", "1,", "2,"), ("", "", "")])
def test_the_same_cells_under_other_titles_are_in_doubt(lql, server, ids):
    text = "{}Wish,Description\n{}PDF export,Let users print\n{}Dark mode,Follow the theme\n".format(*ids)
    assert run(lql, "a.csv", text).code == 0
    assert run(lql, "a.csv", text, "--map", "Wish=title").code == 6


def test_the_next_of_a_recurring_task_is_not_taken_for_an_earlier_one(lql, server):
    text = "Task,Due\nBook hall,\nPay rent,\nSend report,2031-01-{}\nSend report,2031-01-{}\n"
    assert run(lql, "a.csv", text.format(10, 17)).code == 0
    assert run(lql, "a.csv", text.format(17, 24)).code == 6


def test_a_doubt_says_what_differs(lql, server):
    run(lql, "a.csv", "ID,Task\n1,Book hall\n2,Pay rent\n")
    assert "but differs in its id." in str(run(lql, "a.csv", "ID,Task\n7,Book hall\n2,Pay rent\n").error)


@pytest.mark.parametrize("more", [{}, {"description": "First cut", "dueOn": "2031-01-05T00:00:00Z"}])
def test_a_milestone_that_is_not_matched_is_at_the_foot_once(lql, server, more):
    row = {"number": 1, "title": "Slow cart", "state": "OPEN", "milestone": {"number": 3, "title": "Zephyr"} | more}
    (made,) = run(lql, "a.json", json.dumps([row | {"url": "https://github.com/acme/shop/issues/1"}])).ids
    assert server.issue(made)["description"].count("Zephyr") == 1, server.issue(made)["description"]
