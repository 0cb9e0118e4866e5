"""What users of Rust lql 1.8 rely on: its --json keys, its tolerances, its ERR cases, and none of its defects."""

import json
import os
from datetime import date, timedelta

import jq
import pytest

from tests.harness import finish

CONFIG = """
unknown = "keys are ignored"
[defaults]
states = ["backlog", "unstarted", "started"]
limit = 50
[context-map]
"{folder}" = {{ team = "PROD", project = "Tokamak", label = "backend" }}
[state-aliases]
Todo = "unstarted"
"In Progress" = "started"
Shipped = "completed"
[priority-aliases]
blazing = 1
[retired-teams]
OLD = "Use PROD."
"""
LINE = ["id", "state", "labels", "title", "age_days", "priority", "project", "due", "overdue"]
ADDED = ["state_name", "assignee", "url"]
EPIC = ["id", "slugId", "name", "description", "content", "status", "targetDate", "createdAt", "url"]
PROJECT = ["id", "slugId", "name", "description", "content", "url", "targetDate", "teams"]
EXISTING_EPIC = "'Enterprise readiness'"


@pytest.fixture
def mapped(lql):
    lql.configure(CONFIG.format(folder=lql.cwd))
    return lql


def document(run):
    assert run.ok().out.startswith(("{\n", "[\n"))
    return json.loads(run.out)


def starts_with(shape, keys):
    return list(shape)[: len(keys)] == keys


def test_json_of_list_and_search(lql):
    for line in ("list", "search e --all"):
        rows = {row["id"]: row for row in lql(f"{line} --json").lines}
        assert [key for key in rows["PROD-42"] if key != "match"] == [*LINE, *ADDED, "identifier"]
        assert (rows["PROD-42"]["state"], rows["PROD-42"]["age_days"], rows["PROD-42"]["overdue"]) == (
            "unstarted",
            5,
            False,
        )
        assert not {"project", "due"} & rows["PROD-43"].keys()
    assert lql("search zzzimpossible --json").ok().out == ""


def test_json_of_view_and_comments(lql):
    view = document(lql("view PROD-42 --comments --json"))
    keys = "id identifier title priority description state labels project team createdAt startedAt completedAt"
    assert starts_with(
        view, [*keys.split(), "updatedAt", "dueDate", "url", "relations", "comments", *ADDED[:2], "parent"]
    )
    assert (len(view["id"]), view["state"], view["team"]) == (
        36,
        {"name": "Todo", "type": "unstarted"},
        {"key": "PROD"},
    )
    assert list(view["labels"]["nodes"][0]) == ["id", "name"]
    assert list(view["relations"]["nodes"][0]["relatedIssue"]) == ["identifier", "title"]
    comments = document(lql("comments PROD-42 --json"))
    assert list(comments[0])[:4] == list(view["comments"]["nodes"][0]) == ["id", "body", "createdAt", "user"]
    assert comments[0]["user"] == {"name": "Bob Okafor"}


def test_json_of_labels(lql):
    assert starts_with(lql("labels list --json").lines[0], ["name", "id"])
    (made,) = lql("labels create security --color '#eb5757' --json").lines
    assert ("security", made["id"]) in [(each["name"], each["id"]) for each in lql("labels --json").lines]


def test_json_of_epics(lql):
    made = document(lql("epic create Imports --team PROD,ENG -d Why --json"))
    assert starts_with(made, [*EPIC, "projects"])
    assert list(made["projects"]["nodes"][0]) == ["id", "name", "slugId", "url", "teams"]
    lql("epic", "add", made["url"], "PROD-43", "ENG-1").ok()
    assert lql("epic list --team ENG --limit 1 --json").lines == [
        {
            "id": made["slugId"],
            "status": "active",
            "title": "Imports",
            "teams": ["ENG", "PROD"],
            "projects": 1,
            "issues": 2,
        }
    ]
    (project,) = document(lql(f"epic view {made['id']} --json"))["projects"]["nodes"]
    assert list(project) == ["id", "name", "slugId", "url", "targetDate", "teams", "issues"]
    keys = "id identifier title priority state labels project team createdAt dueDate url"
    assert list(project["issues"]["nodes"][0]) == keys.split()
    updated = document(lql(f"epic update {made['slugId']} --summary Short --target-date 2031-01-01 --json"))
    assert (list(updated["initiative"]), list(updated["project"])) == (EPIC, PROJECT)
    assert updated["fields"] == ["summary", "targetDate"]


def test_json_of_projects(lql):
    assert starts_with(document(lql("project get tokamak --json")), [*PROJECT, "initiatives"])
    assert starts_with(
        document(lql("project create Fresh --team PROD --json")), ["id", "name", "slugId", "url", "teams"]
    )
    updated = document(lql("project update fresh --title Newer -d Why --json"))
    assert (list(updated["project"]), updated["fields"]) == (PROJECT, ["title", "content"])


@pytest.mark.parametrize(
    "line",
    [
        "list --state backlog,started --status unstarted --label Bug --label Feature --priority blazing",
        "list --no-label --all-teams --overdue --limit 0 --no-pager --no-interactive",
        "list --project tokamak --team prod --sort UPDATED --limit 1 --all",
        "list --sort createdAt",
        "create --title T --description D --team PROD --project Tokamak --label Bug --priority 2",
        "create T --due +2w --state Todo --force",
        "update prod-42 --status Shipped --priority 0 --project 'billing portal' --label Feature --title T --due MON",
        "show PROD-42",
        "get PROD-42 --comments",
        "search token --team PROD --state started,completed --limit 5",
        "comment PROD-42 --body Text",
        "relate PROD-42 RELATES-TO PROD-43",
        "relate PROD-42 PROD-43 blockedby",
        "relate PROD-42 unlink ENG-7",
        "labels delete frontend",
        f"epic comment {EXISTING_EPIC} --body Text",
        "epic list --all",
        "project comment Tokamak Text",
        "help create",
        "-V",
    ],
)
def test_its_command_lines_work(mapped, line):
    assert mapped(line).ok().out or "--overdue" in line


def test_a_filter_takes_the_users_alias_first_and_a_write_the_name(mapped, server):
    assert {row["state"] for row in mapped.json("list --state 'In Progress'").data} == {"In Progress", "In Review"}
    mapped("update PROD-43 --state 'in progress'").ok()
    assert server.issue("PROD-43")["state"] == "In Progress"


def test_several_labels_mean_any_and_the_result_says_so(lql):
    assert lql("list --label Bug --label Feature").toon["label_match"] == "any"
    assert "--all-labels" in lql("list --label Bug --label Feature --json").ok().err


def test_err_1_13_the_order(lql):
    assert lql.json("list").data[0]["priority"] == 1
    lql("update PROD-43 --title Touched").ok()
    assert lql.json("list --sort updated").ids[0] == lql.json("list --sort updatedAt").ids[0] == "PROD-43"


@pytest.mark.parametrize(
    ("word", "state"), [("Todo", "Todo"), ("In Progress", "In Progress"), ("Done", "Done"), ("cancelled", "Canceled")]
)
def test_err_2_to_6_states(lql, word, state):
    run = lql("list", "--status", word)
    assert run.toon["state"] == state
    assert "--state" in run.err


@pytest.mark.parametrize(("word", "number"), [("urgent", 1), ("high", 2), ("medium", 3), ("low", 4)])
def test_err_7_to_12_priorities_and_needless_flags(lql, word, number):
    run = lql(f"list --priority {word} --no-pager --no-interactive")
    assert (run.toon["priority"], run.err) == (number, f"assumed: lql list --priority {number}\n")


def test_err_14_to_18_the_wrong_flags_teach_or_now_work(lql, server):
    assert "--state" in lql("list --filter backlog").error["hint"]
    assert "PROD-42" in lql.json("list --query token").ids
    assert "more" not in lql("list --state all --no-limit").toon
    lql("update PROD-43 --relates-to PROD-40 --comment Text").ok()
    assert (server.issue("PROD-43")["relations"], server.issue("PROD-43")["bodies"]) == (
        {("related", "PROD-40")},
        ["Text"],
    )


def test_err_19_to_22_the_folders_context(mapped, server):
    assert mapped("list").toon["team"] == "PROD"
    assert "label" not in server.stats["operations"][0]["variables"].values()
    assert "PROD-43" in mapped.json("list").ids
    assert mapped("list --team ENG").toon["team"] == "ENG"
    made = server.issue(mapped.json("create Title").data["id"])
    assert (made["team"], made["project"], made["labels"]) == ("PROD", "Tokamak", {"backend"})
    mapped.cwd = mapped.home
    assert {identifier.split("-")[0] for identifier in mapped.json("list").ids} == {"PROD", "ENG"}


def test_err_23_to_28_labels(mapped, server):
    assert "--label frontend" in mapped("create Title --label frontent").error["hint"]
    assert mapped("create Title --label new --create-label").error["subtype"] == "unknown_flag"
    assert server.stats["mutations"] == 0
    assert server.issue(mapped.json("create Title --label FRONTEND").data["id"])["labels"] == {"frontend"}


def test_err_29_to_33_projects(lql):
    assert lql("list --project 'BILLING portal'").toon["project"] == "Billing Portal"
    for unknown in ("Nonesuch", "12345"):
        assert "Tokamak" in lql(f"create Title --team PROD --project {unknown}").error["hint"]


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "search e",
        "create T",
        "update PROD-42",
        "labels",
        "labels create x",
        "epic list",
        "epic create T",
        "project create T",
    ],
)
def test_err_34_to_38_and_defect_11_retired_and_unknown_teams(mapped, line):
    assert mapped(f"{line} --team old").error["message"] == "Team OLD is retired. Use PROD."
    assert "PROD" in mapped(f"{line} --team PRD").error["hint"]


@pytest.mark.parametrize("text", ["\"a\" 'b'", "`c`", "one\n\ntwo", "$HOME $(id)", "a\\b", "ñ 日本 🚀"])
def test_err_39_to_45_text_is_stored_unchanged(lql, server, text):
    lql("comment", "PROD-43", text).ok()
    lql("comment PROD-43 --again", input=text + "\n").ok()
    assert server.issue("PROD-43")["bodies"] == [text, text]


def test_err_46_47_a_failing_op_is_named(lql):
    lql.configure('[auth]\napi_key_ref = "op://vault/linear/key"')
    assert "`op read`" in lql("list", env={"LINEAR_API_KEY": None, "PATH": str(lql.cwd)}).error["message"]


def test_err_48_to_52_failures_of_the_api(lql, server):
    assert "nope" in lql("raw {nope}").error["message"]
    for status in (429, 500):
        server.fault("http_before", status=status)
    assert lql("list").error["type"] == "rate_limit"
    lql("list").ok()
    assert "lql doctor" in lql("list", env={"LINEAR_API_KEY": "wrong"}).error["hint"]


def test_err_53_54_a_missing_issue(lql):
    for line in ("view PROD-999", "update PROD-999 --title T"):
        run = lql(line)
        assert (run.code, run.error["message"]) == (1, "PROD-999 not found.")
        assert "lql search" in run.error["hint"]


def test_err_55_to_60_the_output(lql):
    out = lql("list --limit 3").out
    assert out.startswith("state: open\nissues[3]")
    assert [line.startswith("  ") for line in out.splitlines()] == [False, False, True, True, True, False]
    assert "\x1b" not in out
    assert "PROD-45" in lql("create Title --team PROD").toon["url"]
    assert "state,Backlog,Done" in lql("update PROD-45 --state Done").out


def test_err_61_to_64_and_defect_2_search(lql):
    assert lql.json("search lock --team eng --state started,completed").ids == ["ENG-7"]
    assert lql("search zzzimpossible").toon == {"issues": []}


def test_err_65_to_67_comments(lql, server):
    (lql.cwd / "note.md").write_text("two")
    for run in (
        lql("comment PROD-43 one"),
        lql("comment PROD-43 --file note.md"),
        lql("comment PROD-43", input="three"),
    ):
        run.ok()
    assert server.issue("PROD-43")["bodies"] == ["one", "two", "three"]


def test_err_68_to_71_relations(lql, server):
    for line in ("PROD-43 blocks PROD-1", "PROD-2 blocked-by PROD-43", "PROD-43 related PROD-4"):
        lql(f"relate {line}").ok()
    assert server.issue("PROD-43")["relations"] == {("blocks", "PROD-1"), ("blocks", "PROD-2"), ("related", "PROD-4")}
    assert "blocked-by" in lql("relate PROD-43 depends-on PROD-1").error["message"]


def test_err_72_to_75_duplicates(lql, server):
    assert 'PROD-43 "Export reports as PDF"' in lql("create 'Export reports' --team PROD").ok().err
    assert lql("create 'Export reports as' --team PROD --force").ok().err == ""
    running = [lql.start("create Same --team PROD --force") for _ in range(3)]
    assert [finish(each).code for each in running] == [0] * 3
    assert len(server.titled("Same")) == 1  # Rust lql makes three


def test_defect_1_names_and_priorities_need_no_config_and_are_validated(lql):
    assert lql("list --state 'In Review' --priority high,medium").toon["issues"]
    assert lql("list --state nonesuch").code == 2


def test_defect_3_paging_and_sorting_before_the_cut(lql, server):
    server.reset(issues=300)
    assert len(lql("list --state all --limit 0 --json").lines) == 353
    run = lql("list --limit 10 --json")
    assert ({row["priority"] for row in run.lines}, run.err.splitlines()[-1][:5]) == ({1}, "more:")


def test_defect_4_a_mutation_is_not_resent_blindly(lql, server):
    server.fault("http_after", match="mutation")
    lql("create Once --team PROD").ok()
    assert len(server.titled("Once")) == 1


def test_defect_5_stdin_neither_hangs_nor_overwrites(lql):
    reader, writer = os.pipe()
    assert "--no-input" in lql.process("project create Idle --team PROD", stdin=reader).error["hint"]
    os.close(writer)
    os.close(reader)
    for noun, name in (("project", "Tokamak"), ("epic", EXISTING_EPIC)):
        assert "stray" not in lql(f"{noun} update {name} --summary New --json --no-input", input="stray").ok().out


def test_defect_6_a_folder_is_matched_by_its_parts(lql):
    lql.configure(CONFIG.format(folder=str(lql.cwd)[:-1]))
    assert lql.json("context").data["team"] is None


def test_defect_7_a_writes_json_has_the_real_values(lql):
    yesterday = str(date.today() - timedelta(1))
    (made,) = lql(f"create T --team PROD --priority 2 --project Tokamak --due {yesterday} --json").lines
    assert starts_with(made, LINE + ADDED)
    assert (made["priority"], made["project"], made["due"], made["overdue"]) == (2, "Tokamak", yesterday, True)
    assert lql("update PROD-42 --title T --json").lines[0]["age_days"] == 5


def test_defect_8_update_shows_what_changed_and_resolves_names_in_the_new_team(lql, server):
    assert [change["field"] for change in lql.json("update PROD-42 --title T").data["changes"]] == ["title"]
    moved = server.issue(lql.json("update PROD-43 --team ENG --label infra --project Observability").data["id"])
    assert (moved["labels"], moved["project"]) == ({"Feature", "infra"}, "Observability")


def test_defect_9_doctor_fails(lql):
    assert lql("doctor", env={"LINEAR_API_KEY": None}).code == 3


def test_defect_10_nothing_is_ignored_in_silence(lql):
    (lql.cwd / "note.md").write_text("two")
    for line in (
        "list --sort nonesuch",
        "list --all-teams --team PROD",
        "create One --title Two",
        "comment PROD-42 one --file note.md",
    ):
        assert lql(line).code == 2, line
    assert "infra" not in lql("labels --team PROD").out
    assert lql("list --all-teams --project Tokamak").toon["project"] == "Tokamak"
    lql.configure('[defaults]\nsort = "title"')
    titles = [row["title"].casefold() for row in lql.json("list").data]
    assert titles == sorted(titles)


def test_defect_12_namesakes(lql):
    team = lql("labels delete backend").error["hint"].split(": ")[1].split(" or ")[0]
    lql(f"labels delete backend --team {team}").ok()
    lql("labels create infra --team PROD").ok()


def test_defect_13_a_view_is_whole(lql):
    assert lql("view PROD-44").toon["parent"] == "PROD-42"
    view = lql("view PROD-42").toon
    assert (view["assignee"], "blocked-by" in {relation["type"] for relation in view["relations"]}) == ("alice", True)


def test_defect_14_an_epic_write_is_not_half_applied_in_silence(lql, server):
    assert lql.json(f"epic add {EXISTING_EPIC} PROD-42").data[0]["changes"] == []
    server.fault("success_false", match="projectUpdate", times=-1)
    assert lql.json(f"epic update {EXISTING_EPIC} --summary New").error["changes"][0]["field"] == "summary"
    server.reset(data=False)
    assert lql.json(f"epic update {EXISTING_EPIC} --summary New").data["changes"][-1]["field"] == "project.summary"


def test_defect_15_flags_inside_text_are_text(lql, server):
    for line in ("comment PROD-43 -- --filter", "comment PROD-43 --body=--query", "comment PROD-43 '- an item'"):
        lql(line).ok()
    assert server.issue("PROD-43")["bodies"] == ["--filter", "--query", "- an item"]
    assert "--state" in lql("list --filter=x").error["hint"]


def test_defect_16_a_duplicate_is_not_open(lql):
    lql("relate PROD-43 duplicate-of PROD-40").ok()
    assert "PROD-43" not in lql("create 'Export reports as PDF' --team PROD").ok().err


def test_defect_17_what_was_fixed_stays_fixed(lql, server):
    assert lql("update PROD-42 --state nonesuch").code == 2
    assert lql.json("update ENG-7 --state cancelled").data["changes"][0]["after"] == "Canceled"
    assert lql("list --status Todo --json").err.startswith("assumed")
    server.fault("null_node", times=-1)
    assert lql("create Ghost --team PROD").code != 0


@pytest.mark.parametrize(
    "line", ["create Kettle --team ENG", "close PROD-43", "comment PROD-43 Hi", "next --claim", "activity --since 60d"]
)
def test_an_issues_object_has_its_identifier(lql, line):
    rows = lql(f"{line} --json").lines
    assert [row["identifier"] for row in rows] == [row["id"] for row in rows] != []


def test_only_an_issue_has_an_identifier_and_its_line_can_be_applied(lql, server):
    assert "identifier" not in lql("initiative create AB-12 --json").out
    lql("list --team ENG --json --save lines.jsonl").ok()
    saved = lql.cwd / "lines.jsonl"
    assert '"age_days"' in saved.read_text()
    saved.write_text(saved.read_text().replace("Provide a shared", "Offer a shared"))
    lql("apply lines.jsonl").ok()
    assert server.issue("ENG-7")["title"].startswith("Offer")


@pytest.mark.parametrize("flag", ["--json", "--format jsonl"])
@pytest.mark.parametrize(
    "line", ["list --team ENG", "view PROD-42", "view PROD-42 PROD-43", "comments PROD-42", "labels", "project list"]
)
def test_jq_is_given_what_the_line_prints_without_it(lql, line, flag):
    printed = jq.compile(".").input_text(lql(f"{line} {flag}").ok().out).all()
    assert list(map(json.loads, lql(f"{line} {flag} --jq .").ok().out.splitlines())) == printed


@pytest.mark.parametrize(
    ("of_each", "of_all"),
    [
        (".state_name", ".[].state_name"),
        ('select(.state == "started") | .id', 'map(select(.state == "started"))[].id'),
        ('"length \\(.age_days)"', '.[] | "length \\(.age_days)"'),
        ("{first: .id}", ".[] | {first: .id}"),
        ('.["labels"] | length', "[.[].labels | length][]"),
        ("{id} | length", "(.[] | 1)"),
    ],
)
def test_jq_beside_json_takes_each_line_or_all_of_them(lql, of_each, of_all):
    each, every = (lql("list", "--json", "--jq", expression).ok() for expression in (of_each, of_all))
    assert each.out == every.out != ""
    assert "null" not in each.out + each.err


def test_jq_beside_json_counts_rows_and_knows_the_envelope(lql):
    for line in ("list --team ENG", "comments PROD-42"):
        assert lql(f"{line} --json --jq length").ok().out == f"{len(lql.json(line).data)}\n"
    assert lql("view PROD-42 --json --jq .data.state").out == lql("view PROD-42 --json --jq .state.name").ok().out
    assert lql("update PROD-43 --state Done --json --jq .state").ok().out == "completed\n"
