import json
import subprocess

import pytest

PLAN = [
    {"ref": "root", "title": "Plan root", "team": "ENG", "labels": ["infra"], "priority": "high"},
    *(
        {"ref": f"s{n}", "title": f"Step {n}", "parent": "root", "blockedBy": [f"s{n - 1}"] * (n > 1)}
        for n in range(1, 6)
    ),
]


def write(lql, plan):
    (lql.cwd / "plan.json").write_text(plan if isinstance(plan, str) else json.dumps(plan))


def test_a_parent_five_children_and_four_blockers_take_two_requests(lql, server):
    write(lql, PLAN)
    made = {row["ref"]: row["id"] for row in lql.json("apply plan.json").data}
    assert server.stats["requests"] == 2
    assert list(made.values()) == [f"ENG-{number}" for number in range(11, 17)]
    assert (server.issue("ENG-11")["labels"], server.issue("ENG-11")["priority"]) == ({"infra"}, 2)
    assert (server.issue(made["s2"])["parent"], server.issue(made["s2"])["relations"]) == (
        "ENG-11",
        {("blocks", made["s3"])},
    )


def test_applying_again_makes_only_what_is_missing(lql, server):
    write(lql, PLAN[:3])
    lql("apply plan.json").ok()
    write(lql, [PLAN[0], PLAN[1] | {"title": "Renamed"}, *PLAN[2:]])
    run = lql.json("apply plan.json")
    rows = json.loads(run.out)["data"]
    assert [bool(row["changes"]) for row in rows] == [False] * 3 + [True] * 3
    assert [(row["verified"], row.get("differs")) for row in rows[:2]] == [(True, None), (False, ["title"])]
    assert (run.code, run.error["op"]) == (7, 2)
    run = lql("apply plan.json")
    assert "exists, with another title" in run.out
    lql.follow(run.error["hint"].replace("TEXT", "Renamed")).ok()
    lql("apply ./plan.json").ok()
    assert server.stats["mutations"] == 11


def test_a_teammates_later_change_does_not_fail_the_plan(lql, server):
    write(lql, PLAN[:3])
    lql("apply plan.json").ok()
    server.set("ENG-11", title="Theirs")
    assert lql.json("apply plan.json").data[0]["differs"] == ["title"]


def test_a_text_that_was_never_stored_fails_the_plan_each_time(lql, server):
    write(lql, [{"title": "One", "team": "PROD", "description": "Why"}])
    server.fault("ignore_field", field="description")
    assert [lql("apply plan.json").code for _ in range(2)] == [7, 7]


@pytest.mark.parametrize(
    "second",
    [
        [{"ref": "1", "title": "Billing", "team": "PROD"}, {"ref": "2", "title": "Billing tests", "parent": "1"}],
        [{"ref": "1", "title": "Billing", "team": "ENG"}],
        [{"ref": "1", "title": "Billing", "team": "PROD"}],
        [{"ref": "1", "title": "Billing", "team": "PROD"}, {"ref": "2", "title": "Login tests", "parent": "1"}],
        [{"ref": "0", "title": "Billing", "team": "PROD"}, {"ref": "1", "title": "Login", "parent": "0"}],
    ],
)
def test_another_plan_in_the_same_file_is_refused(lql, server, second):
    write(lql, [{"ref": "1", "title": "Login", "team": "PROD"}, {"ref": "2", "title": "Login tests", "parent": "1"}])
    lql("apply plan.json").ok()
    write(lql, [*second, {"ref": "3", "title": "Billing docs", "parent": "1"}])
    run = lql("apply plan.json")
    assert (run.code, server.titled("Billing docs")) == (2, [])
    assert "held another plan" in run.error["message"]


def test_a_plan_is_read_from_a_pipe_by_its_path(lql, server):
    for _ in range(2):
        process = lql.start("apply /dev/stdin --team PROD", stdin=subprocess.PIPE)
        process.communicate(b'{"title": "Piped"}', timeout=60)
        assert (process.returncode, len(server.titled("Piped"))) == (0, 1)


def test_an_undone_plan_can_be_applied_afresh(lql, server):
    write(lql, PLAN[:3])
    lql(f"undo {lql.json('apply plan.json').data[0]['op']}").ok()
    assert lql.json("apply plan.json").ids == ["ENG-14", "ENG-15", "ENG-16"]
    assert server.issue("ENG-15")["relations"] == {("blocks", "ENG-16")}


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, PLAN[1::-1])),
        "\ufeff" + json.dumps(PLAN[1::-1], indent=2).replace("\n", "\r\n"),
        json.dumps({"issues": PLAN[1::-1]}),
    ],
)
def test_json_lines_and_a_child_before_its_parent(lql, server, text):
    lql("apply -", input=text).ok()
    lql("apply -", input=text).ok()
    assert [issue["parent"] for issue in server.titled("Step 1")] == ["ENG-11"]


def test_items_may_name_existing_issues(lql, server):
    write(lql, [{"title": "Child", "parent": "prod-42", "blocks": "ENG-1"}, {"title": "Loose", "blocked_by": "Child"}])
    assert lql.json("apply plan.json --team ENG").ids == ["PROD-45", "ENG-11"]
    assert server.issue("PROD-45")["relations"] == {("blocks", "ENG-1"), ("blocks", "ENG-11")}


def test_every_fault_is_reported_by_item_before_any_write(lql, server):
    plan = [
        {"ref": "a", "title": "Root", "team": "ENG", "state": "Nonesuch"},
        {"title": "Child", "parent": "a", "labels": ["Bugg", "frontend"], "priority": "hgh", "colour": 1},
        {"title": "Third", "team": "ENG", "blocked_by": ["nothing", "ENG-999"], "estimate": {"points": 1}},
        {"title": "Third", "team": "ENG"},
        {"ref": "x", "team": "ENG"},
        7,
    ]
    write(lql, plan)
    error = lql.json("apply plan.json").error
    assert (error["subtype"], server.stats["mutations"]) == ("invalid_plan", 0)
    found = [(1, "Nonesuch"), (2, "colour"), (2, "hgh"), (2, "Bugg"), (2, "frontend"), (3, "estimate"), (3, "nothing")]
    found += [(3, "ENG-999"), (4, "ref of its own"), (5, "title is missing"), (6, "not an object")]
    lines = error["faults"].splitlines()
    assert len(lines) == len(found)
    assert all(
        line.startswith(f"item {number}") and word in line for line, (number, word) in zip(lines, found, strict=True)
    )


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ('[{"title": "A"},\n{title}]', "line 2"),
        ("[]", "0 items"),
        ([{"title": "A", "parent": "B"}, {"title": "B", "parent": "A"}], "loop"),
        ([{"title": "A", "team": "ENG", "blocks": "A"}], "itself"),
    ],
)
def test_a_plan_that_cannot_be(lql, plan, cause):
    write(lql, plan)
    run = lql("apply plan.json")
    assert run.code == 2
    assert cause in run.err


def test_a_dry_run_leaves_no_trace(lql, server):
    write(lql, PLAN)
    assert len(lql.json("apply plan.json --dry-run").data) == 6
    assert (server.stats["mutations"], lql.json("log").data) == (0, [])


def test_faults_are_all_found_when_the_team_is_implied_or_unknown(lql):
    write(
        lql,
        [
            {"title": "A", "project": "Billing Portal", "labels": ["no", "nope"]},
            {"title": "B", "team": "X", "assignee": "y"},
        ],
    )
    assert len(lql.json("apply plan.json").error["faults"].splitlines()) == 4


def test_a_title_with_a_comma_can_be_named(lql, server):
    write(lql, [{"title": "Fix a, then b", "priority": 2.0}, {"title": "Next", "duplicate_of": ["Fix a, then b"]}])
    first, second = lql.json("apply plan.json --team ENG").data
    assert server.issue(second["id"])["relations"] == {("duplicate", first["id"])}
    assert {"field": "state", "before": None, "after": "Duplicate"} in second["changes"]


def test_the_receipt_of_a_small_plan_shows_each_field_that_was_stored(lql):
    (row,) = lql("apply - --team ENG", input='[{"title": "New", "estimate": 2, "assignee": "bob"}]').toon["results"]
    assert row["changes"] == "created; assignee bob; estimate 2"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("plan.csv", "colour,size\nred,3\n", "is no plan"),
        ("plan.csv", 'title,team\nOne,PROD\n"Two,PROD\n', "quote that is not closed"),
        ("plan.json", '{"issues": [{"title": "A"}], "issues": [{"title": "B"}]}', "a key twice"),
        ("plan.toon", "issues[2]{title}:\n  One\n", "not valid TOON"),
    ],
)
def test_a_file_that_is_not_whole_is_refused(lql, server, name, text, said):
    (lql.cwd / name).write_text(text)
    assert said in lql("apply", name, "--team", "PROD").error["message"]
    assert server.stats["mutations"] == 0


@pytest.mark.parametrize("limit", ["items.MOST_ROWS", "contents.MOST_WRITES"])
def test_a_plan_past_a_limit_is_refused(lql, server, monkeypatch, limit):
    monkeypatch.setattr(f"lql.sheets.{limit}", 1)
    assert "the most for one plan" in lql("apply - --team PROD", input="title\nOne\nTwo\n").error["message"]
    assert server.stats["mutations"] == 0


def test_only_a_copy_may_skip_what_is_missing(lql):
    assert lql("apply - --team PROD --skip-missing", input="title\nOne\n").error["param"] == "--as-new"


def test_a_plan_run_again_warns_of_what_has_changed_since(lql, server):
    (lql.cwd / "plan.csv").write_text("title,priority\nPlanned,1\n")
    (made,) = lql.json("apply plan.csv --team PROD").ids
    server.set(made, priority=4)
    assert "have changed in Linear since" in lql("apply plan.csv --team PROD").ok().err


@pytest.mark.parametrize("key", ["blocked_by", "blocks", "related_to"])
def test_a_relation_that_an_item_no_longer_has_is_a_difference(lql, key):
    write(lql, [{"title": "Fix login", "team": "PROD", key: ["PROD-42"]}])
    (made,) = lql.json("apply plan.json").ids
    lql("relate", made, "blocks", "ENG-1").ok()
    lql("apply plan.json").ok()
    write(lql, [{"title": "Fix login", "team": "PROD", key: ["PROD-43"]}])
    run = lql.json("apply plan.json")
    assert (run.code, json.loads(run.out)["data"][0].get("differs")) == (7, [key])
    assert f"still has {key} PROD-42" in run.error["message"]
    lql.follow(lql("apply plan.json").error["hint"]).ok()
    lql("apply plan.json").ok()


def test_a_relation_may_move_to_its_other_end_or_leave_with_its_item(lql):
    first, second = {"title": "First"}, {"title": "Second"}
    for plan in ([first | {"blocks": "Second"}, second], [first, second | {"blocked_by": "First"}], [second]):
        write(lql, plan)
        lql("apply plan.json --team PROD").ok()


def test_renumbered_items_keep_their_issues(lql, server):
    made = {}
    for titles in (["Fix login"], ["Add billing", "Fix login"], ["Fix login", "Add billing"], ["Add billing"]):
        write(lql, [{"ref": str(number), "title": title} for number, title in enumerate(titles, 1)])
        for title, identifier in zip(titles, lql.json("apply plan.json --team PROD").ids, strict=True):
            assert (made.setdefault(title, identifier), server.issue(identifier)["title"]) == (identifier, title)


def test_a_ref_that_is_an_identifier_of_the_team_is_not_filed_as_new(lql, server):
    run = lql("apply - --team PROD", input='[{"ref": "PROD-4", "title": "Renamed"}]')
    assert ("give it as id" in run.err, server.stats["mutations"]) == (True, 0)
    lql("apply - --team PROD", input='[{"ref": "T-4", "title": "Renamed"}]').ok()
