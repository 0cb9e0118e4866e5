"""Projects, milestones, cycles, documents, labels and the directories, which share their machinery."""

import shlex

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.model.issue import ISSUE
from tests.laws.cases import COMMANDS, example_of, taking


@pytest.mark.parametrize(
    ("line", "column", "expected"),
    [
        ("teams", "key", ["ENG", "PROD"]),
        ("users --team ENG", "handle", ["alex.rivera", "alice", "bob"]),
        ("users --search alex", "handle", ["alex.kim", "alex.rivera"]),
        ("states --team PROD --limit 3", "name", ["Triage", "Backlog", "Todo"]),
        ("labels --team ENG", "name", ["Bug", "Feature", "Size", "Large", "Small", "backend", "infra"]),
        ("project list --team PROD", "name", ["Tokamak", "Billing Portal"]),
        ("project list --status planned", "name", ["Billing Portal"]),
        ("project list --lead me", "name", ["Tokamak"]),
        ("milestone list --project Tokamak", "name", ["Alpha", "Beta", "Launch"]),
        ("cycle list --team ENG", "number", [4, 3, 2, 1]),
        ("cycle list --team ENG --active", "number", [3]),
        ("document list --project Tokamak", "title", ["Session design"]),
        ("epic list --team ENG", "title", ["Enterprise readiness"]),
        ("history PROD-42", "after", ["created", "Todo", "alice"]),
    ],
)
def test_a_listing_is_one_request(lql, server, line, column, expected):
    assert [row[column] for row in lql.json(line).data] == expected
    assert server.stats["requests"] == 1


@pytest.mark.parametrize("line", ["users", "states", "labels", "project list", "cycle list", "epic list"])
def test_an_unknown_team_is_never_an_empty_list(lql, line):
    assert lql(f"{line} --team PRDO").error["subtype"] == "unknown_name"


def test_the_detected_team_narrows_states_and_cycles_and_is_shown(lql):
    (lql.cwd / ".lql.toml").write_text('team = "ENG"\n')
    assert lql("states").toon["team"] == lql("cycle list").toon["team"] == "ENG"
    assert {row["team"] for row in lql.json("states --all-teams").data} == {"ENG", "PROD"}


def test_a_cycle_shows_its_progress(lql):
    cycle = lql.json("cycle view --team PROD").data
    assert (cycle["number"], cycle["phase"], cycle["progress"][-1]) == (3, "current", "%")
    assert sum(cycle["issues"].values()) == lql.json("list --team PROD --cycle 3 --state all --count").data["count"]
    assert lql("cycle view 99").error["type"] == "not_found"


def test_a_project_counts_its_finished_work_after_linear_has_archived_it(lql):
    before = lql.json("project view Tokamak").data
    lql("archive", lql.json("list --project Tokamak --state Done").ids[0]).ok()
    after = lql.json("project view Tokamak").data
    assert (after["issues"], after["points"]) == (before["issues"], before["points"])


def test_a_section_of_a_text_that_is_not_shown_is_refused(lql):
    assert lql("project view Tokamak --section Goals --fields name").error["param"] == "--section"


def test_a_project_from_start_to_trash(lql):
    lql("project create Stellarator --team PROD --lead me --summary Short", input="Why. " * 80).ok()
    lql("project update stellarator --status started --lead bob --start-date 2031-01-01 --target 2031-03-31").ok()
    lql("project update Stellarator --append Because. --set-teams ENG,PROD").ok()
    lql("project comment Stellarator Kick-off").ok()
    lql("project post Stellarator Slipping --health atRisk").ok()
    view = lql.json("project view Stellarator --comments").data
    expected = {"status": "In Progress", "lead": "bob", "start": "2031-01-01", "target": "2031-03-31"}
    expected |= {"teams": ["ENG", "PROD"], "summary": "Short", "health": "atRisk"}
    assert {key: view[key] for key in expected} == expected
    assert (view["latest_update"]["body"], view["comments"][0]["body"]) == ("Slipping", "Kick-off")
    assert view["description"].endswith("Why.\n\nBecause.")
    for ref in (view["id"], view["url"], lql("project view Stellarator --jq .uuid").out.strip()):
        assert lql.json("project", "view", ref).data["name"] == "Stellarator"
    lql("project delete Stellarator").ok()
    assert "Stellarator" not in lql("project list").out


def test_projects_of_one_name_are_told_apart_by_id(lql):
    lql("project create Tokamak --team PROD --force").ok()
    error = lql("project view Tokamak").error
    assert error["subtype"] == "ambiguous_name"
    assert lql.follow(error["hint"]).toon["name"] == "Tokamak"


def test_milestones_are_named_within_their_project(lql, server):
    assert "--project" in lql("milestone view Beta").error["hint"]
    lql("milestone create Gamma --project Tokamak --target-date 2031-01-01").ok()
    lql("milestone update Gamma --name Delta").ok()
    lql("update PROD-43 --milestone Delta").ok()
    assert (server.issue("PROD-43")["project"], server.issue("PROD-43")["projectMilestone"]) == ("Tokamak", "Delta")
    lql("milestone delete Beta --project 'Billing Portal'").ok()
    assert lql.json("milestone view Beta").data["project"] == "Tokamak"


def test_a_document(lql):
    assert lql("document create Runbook").error["param"] == "--project"
    lql("document create Runbook --issue PROD-42 -d '- [ ] Restart it'").ok()
    lql("document update Runbook --check restart --title Playbook").ok()
    assert lql("document view playbook --body").out == "- [X] Restart it\n"
    assert lql.json("document list --issue PROD-42").data[0]["title"] == "Playbook"


def test_labels_and_groups(lql, server):
    lql("labels create Risk --group").ok()
    for name in ("Low", "High"):
        lql(f"labels create {name} --group Risk --color eb5757").ok()
        lql(f"update PROD-43 --label {name}").ok()
    assert server.issue("PROD-43")["labels"] == {"Feature", "High"}
    assert lql("labels create high").error["subtype"] == "duplicate"


def test_a_team_does_not_delete_a_label_of_the_workspace(lql, server):
    assert lql("labels delete Bug --team PROD").code == 2
    assert server.stats["mutations"] == 0


def test_a_label_joins_its_groups_team_and_a_full_group_is_not_deleted(lql):
    lql("labels create Platform --group --team PROD").ok()
    lql("labels create Linux --parent Platform").ok()
    assert {"name": "Linux", "team": "PROD", "group": "Platform"} in lql.json("labels").data
    assert "Linux" in lql("labels delete Platform").error["message"]


def test_a_summary_can_be_cleared(lql):
    lql("project update Tokamak --summary none").ok()
    assert lql.json("project view Tokamak").data["summary"] is None


def subject_of(command):
    """The command's first example, without its changes, filters or text."""
    request = interpret(example_of(command), CATALOG)
    placing = [*command.required, *(each.option for each in command.kind.scope_fields if each.option)]
    return request.words(request.options.only(*placing).given)


def name_of(command):
    return command.name


MORE_ROWS = {
    "document list": ["document create Runbook --project Tokamak -d Steps"],
    "document search": ["document create Runbook --project Tokamak -d 'The refresh token'"],
    "epic list": ["epic create Second --team PROD"],
    "initiative list": ["initiative create Second --status Active"],
    "initiative updates": [
        f"initiative post 'Enterprise readiness' Fine --health {how}" for how in ("onTrack", "atRisk")
    ],
    "project updates": ["project post Tokamak Late --health offTrack"],
}
LISTINGS = [command for command in taking("--sum", COMMANDS) if command.kind is not ISSUE]
TEXT_UPDATES = [command for command in taking("--old") if command.kind and command.name.endswith(" update")]


@pytest.mark.parametrize("command", LISTINGS, ids=name_of)
def test_every_listing_counts_groups_sorts_and_narrows(lql, command):
    line = example_of(command)
    if command.name == "views":
        line = ["views"]
    for more in MORE_ROWS.get(command.name, ()):
        lql(more).ok()
    rows = lql.json(*line, "--all").data
    plain = [name for name, value in rows[0].items() if isinstance(value, str | int)]
    column = max(plain, key=lambda name: len({row[name] for row in rows}))
    assert lql.json(*line, "--count").data == {"count": len(rows)}
    assert sum(group["count"] for group in lql.json(*line, "--group-by", column).data) == len(rows)
    assert lql.json(*line, "--all", "--limit", "1").data == rows
    assert "is ignored" in lql(*line, "--all", "--limit", "1").err
    assert lql(*line, "--sum", "nonesuch").code == 2
    up, down = (lql.json(*line, "--all", "--sort", f"{column}:{way}").data for way in ("asc", "desc"))
    assert [row[column] for row in up] == [row[column] for row in reversed(down)]
    if command in taking("--search", LISTINGS) and command.name != "document search":
        assert lql.json(*line, "--search", "nonesuch").data == []


@pytest.mark.parametrize("command", TEXT_UPDATES, ids=name_of)
def test_every_text_is_edited_in_part_and_read_in_part(lql, command):
    update = subject_of(command)
    view = [word.replace("update", "view") for word in update]
    (lql.cwd / "text.md").write_text("## A\n\none one junk\n\n- [ ] open\n- [x] shut\n\n## B\n\nlast")
    for edit in (
        "--description-file text.md",
        "--old one --new two --replace-all",
        "--cut ' junk' --check open --uncheck shut --prepend Top",
        "--section A --append More",
    ):
        lql(*update, *shlex.split(edit)).ok()
    text = lql(*view, "--body").ok().out.lower()
    assert text.split() == shlex.split("top ## a two two - [x] open - [ ] shut more ## b last")
    assert "two" not in lql(*view, "--body", "--section", "B").ok().out
    assert lql(*update, "--append", "Never", "--expect", "name=Other").error["type"] == "conflict"


@pytest.mark.parametrize(
    "command",
    [command for command in taking("--file") if command.name.endswith((" comment", " post", " reply"))],
    ids=name_of,
)
def test_every_comment_and_post_may_come_from_a_file(lql, server, command):
    (lql.cwd / "text.md").write_text("Kept in a file")
    lql(*example_of(command)[: 4 if command.name == "comment reply" else 3], "--file", "text.md").ok()
    assert "Kept in a file" in str(server.records())


@pytest.mark.parametrize("noun", ["document", "epic", "initiative", "project", "milestone"])
def test_every_new_text_may_come_from_a_file(lql, server, noun):
    (lql.cwd / "text.md").write_text("Kept in a file")
    place = {"document": "--project Tokamak", "milestone": "--project Tokamak", "initiative": ""}.get(
        noun, "--team PROD"
    )
    lql(f"{noun} create New {place} --description-file text.md").ok()
    assert "Kept in a file" in str(server.records())


@pytest.mark.parametrize(
    "line",
    [
        *("initiative list", "views", "project view Tokamak", "project delete Tokamak", "template view 'Bug report'"),
        *("project update Tokamak --name New", "project labels update Internal --name New"),
        *("project labels", "project labels delete Internal"),
    ],
)
def test_an_unknown_team_is_never_passed_over(lql, line):
    assert lql(f"{line} --team PRDO").error["subtype"] == "unknown_name"


@pytest.mark.parametrize(
    "line",
    [
        "epic list",
        "labels",
        "project labels",
        "milestone list --project Tokamak",
        "users",
        "states",
        "views",
        "templates",
    ],
)
def test_every_listing_takes_a_condition(lql, line):
    assert lql.json(f"{line} --where 'name = Nonesuch'").data == []


@pytest.mark.parametrize("line", ["labels update Feature", "project labels update Internal"])
def test_a_label_is_changed_only_as_expected(lql, server, line):
    assert lql(f"{line} --name New --expect name=Other").error["type"] == "conflict"
    assert server.stats["mutations"] == 0


def test_a_text_that_linear_cannot_empty_is_not_emptied(lql):
    assert "cannot empty" in lql("project update Tokamak --description none").error["message"]


@pytest.mark.parametrize(
    "line",
    [
        "document list --project 'Billing Portal'",
        "document list --issue PROD-43",
        "document search token --issue PROD-43",
        "initiative list --status Completed",
        "initiative updates 'Enterprise readiness' --created 2001-01-01",
    ],
)
def test_a_filter_that_nothing_meets_gives_no_rows(lql, line):
    lql("initiative post 'Enterprise readiness' Fine").ok()
    assert lql.json(line.rpartition(" --")[0]).data
    assert lql.json(line).data == []


def test_a_template_shows_its_text_alone_or_in_part(lql):
    assert lql("template view 'Bug report' --body").ok().out.startswith("## Steps")
    assert "Steps" not in lql("template view 'Bug report' --body --section Expected").ok().out


def test_a_projects_labels_are_replaced(lql):
    lql("project update Tokamak --label Customer-facing").ok()
    lql("project update Tokamak --set-labels Internal").ok()
    assert lql.json("project view Tokamak --fields labels").data["labels"] == ["Internal"]


@pytest.mark.parametrize(
    "command", [*TEXT_UPDATES, *map(CATALOG.named, ["labels update", "project labels update"])], ids=name_of
)
def test_every_update_clears_what_it_is_told_to(lql, command):
    update = subject_of(command)
    lql(*update, "--description", "Text").ok()
    run = lql.json(*update, "--clear", "description")
    assert "cannot empty" in run.error["message"] if run.code else run.data["changes"]


@pytest.mark.parametrize(
    "line",
    [
        "project update Tokamak --priority 1",
        "project delete Tokamak",
        "project comment Tokamak Hello",
        "milestone delete Beta",
        "labels update backend --name api",
        "update PROD-43 --assignee alex",
        "update --where 'assignee = alex' --priority 1",
    ],
)
def test_the_hint_of_a_write_picks_no_namesake(lql, line):
    lql("project create Tokamak --team ENG --force").ok()
    error = lql(line).error
    assert error["subtype"] == "ambiguous_name"
    assert "lql " not in error["hint"]
    assert " or " in error["hint"]


@pytest.mark.parametrize(
    ("noun", "made", "use"),
    [
        ("project", "--team PROD", "update PROD-43 --project Fresh"),
        ("project", "--team PROD", "milestone create One --project Fresh"),
        ("project", "--team PROD", "document create One --project Fresh"),
        ("project", "--team PROD", "initiative create One --project Fresh"),
        ("initiative", "", "initiative update Fresh --project Observability"),
        ("initiative", "", "initiative post Fresh Fine"),
        ("document", "--project Tokamak -d Text", "document comment Fresh Why?"),
        ("milestone", "--project Tokamak", "update PROD-42 --milestone Fresh"),
        ("labels", "", "update PROD-43 --label Fresh"),
        ("project labels", "", "project update Tokamak --label Fresh"),
    ],
)
def test_remove_deletes_only_what_is_unused(lql, server, noun, made, use):
    lql(f"{noun} create Spare {made}").ok()
    lql(f"{noun} remove Spare").ok()
    lql(f"{noun} create Fresh {made}").ok()
    lql(use).ok()
    before = server.stats["mutations"]
    assert "is in use" in lql(f"{noun} remove Fresh").error["message"]
    assert server.stats["mutations"] == before
    lql(f"{noun} delete Fresh").ok()


@pytest.mark.parametrize("line", ["project create X --team PROD", "document create X --project Tokamak"])
def test_only_a_new_issue_takes_a_template(lql, line):
    assert "takes no template" in lql(f"{line} --template 'Bug report'").error["message"]
    assert "Cannot read" in lql(f"{line} --description-file missing.md").error["message"]
    (lql.cwd / "text.md").write_text("From a file")
    lql(f"{line} --template text.md").ok()
