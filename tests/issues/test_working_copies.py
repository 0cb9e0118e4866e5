"""scratch, pull and push."""

from pathlib import Path

import pytest

from tests.writes.scenes import named, pulled, state_folder, unheard, unplanned, unsent


def add(path, paragraph):
    path.write_text(f"{path.read_text()}\n{paragraph}\n")


def scratch(lql, agent):
    return Path(lql("scratch", env={"LQL_AGENT": agent, "LINEAR_API_KEY": None}).ok().out.strip())


def test_each_agent_has_one_folder_of_its_own(lql):
    agents = ["worker", "Worker", "a/b", "a_b", "../..", None, None]
    folders = [scratch(lql, agent) for agent in agents]
    assert len({folder.name.lower() for folder in folders}) == len(agents)
    assert {folder.parent for folder in folders} == {state_folder(lql) / "scratch"}
    assert scratch(lql, "worker") == folders[0]


def test_a_second_pull_never_touches_the_first_file(lql, server):
    first = pulled(lql, "PROD-42", env={"LQL_AGENT": "worker"})
    assert (first.parent, first.read_text()) == (scratch(lql, "worker"), server.issue("PROD-42")["description"] + "\n")
    first.write_text("Unpushed")
    assert pulled(lql, "PROD-42", env={"LQL_AGENT": "worker"}) != first
    assert first.read_text() == "Unpushed"


@pytest.mark.parametrize(
    ("source", "stored"),
    [
        (("PROD-42",), lambda server: server.issue("PROD-42")["description"]),
        (("--project", "Tokamak"), lambda server: named(server, "projects", "content", name="Tokamak")[0]["content"]),
        (
            ("--document", "Session design"),
            lambda server: named(server, "documents", "content", title="Session design")[0]["content"],
        ),
    ],
    ids=["issue", "project", "document"],
)
def test_a_copy_is_pushed_again_and_again_while_a_stale_one_is_refused(lql, server, source, stored):
    mine, stale = pulled(lql, *source), pulled(lql, *source)
    assert lql.json("push", mine).data["changes"] == []
    for item in ("one", "two"):
        add(mine, f"- {item}")
        assert f"+* {item}" in lql.json("push", mine).data["diff"]
    assert lql.json("push", mine).data["changes"] == []

    add(stale, "Late")
    edited, run = stale.read_text(), lql.json("push", stale)
    assert (run.code, run.error["draft"], stale.read_text()) == (6, str(stale), edited)
    assert "+* two" in run.error["diff"]
    assert stored(server).endswith("* one\n\n* two")
    assert Path(lql.follow(run.error["hint"]).toon["path"]).read_text() == stored(server) + "\n"


def test_a_push_follows_a_moved_issue_and_minds_only_its_text(lql, server):
    path = pulled(lql, "PROD-42")
    lql("update PROD-42 --team ENG --title Renamed").ok()
    add(path, "Mine")
    assert lql.json("push", path).data["id"] == "ENG-11"


def test_a_rehearsed_push_changes_nothing(lql, server):
    path = pulled(lql, "PROD-42")
    add(path, "Mine")
    assert "+Mine" in lql.json("push", path, "--dry-run").data["diff"]
    assert server.stats["mutations"] == 0
    assert "+Mine" in lql.json("push", path).data["diff"]


@pytest.mark.parametrize("stop", [unplanned, unsent, unheard])
@pytest.mark.parametrize("retried", [True, False])
def test_editing_goes_on_after_a_push_that_failed(lql, server, stop, retried):
    path = pulled(lql, "PROD-42")
    add(path, "- one")
    error = stop(lql, server, "push", path)
    if retried:
        lql.follow(error["hint"]).ok()
    add(path, "Two")
    lql("push", path).ok()
    assert server.issue("PROD-42")["description"].endswith("* one\n\nTwo")
    assert not {"unknown", "unsent"} & {op["state"] for op in lql.json("log").data}


def test_an_emptied_or_foreign_file_is_refused(lql, server):
    path = pulled(lql, "PROD-42")
    path.write_text("\n")
    (lql.cwd / "notes.md").write_text("Mine")
    runs = [lql("push", each) for each in (path, "notes.md", "missing.md")]
    assert ([run.code for run in runs], server.stats["mutations"]) == ([2, 2, 2], 0)
    lql.follow(runs[0].error["hint"]).ok()
    assert not server.issue("PROD-42")["description"]


@pytest.mark.parametrize(("line", "code"), [("pull", 2), ("pull PROD-42 --project Tokamak", 2), ("pull PROD-999", 1)])
def test_pull_needs_one_thing_that_exists(lql, line, code):
    assert lql(line).code == code


def test_the_flag_names_the_agent_as_the_variable_does(lql):
    assert pulled(lql, "PROD-42", "--agent", "worker").parent == scratch(lql, "worker")
    assert lql.json("context --agent worker").data["agent"] == "worker"


def test_repeating_an_unconfirmed_push_does_not_make_a_colleagues_addition_its_base(lql, server):
    path = pulled(lql, "PROD-43")
    path.write_text("Mine")
    unheard(lql, server, "push", str(path))
    lql("update PROD-43 --append Theirs", env={"LQL_STATE_DIR": str(lql.cwd / "elsewhere")}).ok()
    lql("push", str(path))
    path.write_text("Mine, again")
    assert lql("push", str(path)).code == 6
    assert "Theirs" in server.issue("PROD-43")["description"]


@pytest.mark.parametrize(
    ("source", "deleting"), [("PROD-43", "delete PROD-43"), ("--project=Tokamak", "project delete Tokamak")]
)
def test_nothing_is_pushed_into_the_trash(lql, source, deleting):
    path = pulled(lql, source)
    path.write_text("My spec")
    lql(deleting).ok()
    assert "is in the trash" in lql("push", str(path)).error["message"]
