import json
import socket

import pytest

from tests.laws.cases import taking

TEXT = "Quotes \" and ' and `ticks`, $HOME, a \\ and ñ 日本 🚀"


def changes(receipt):
    return {change["field"]: (change["before"], change["after"]) for change in receipt["changes"]}


def test_create_sets_every_field_in_two_requests_on_one_connection(lql, server):
    flags = "--team eng --label backend,bug --project tokamak --milestone beta --priority high --assignee bob"
    flags += " --due 2031-01-22 --estimate 3 --cycle next --parent ENG-7 --state in-review -d Body"
    receipt = lql.json("create", TEXT, *flags.split()).data
    assert (server.stats["requests"], server.stats["connections"]) == (2, 1)
    (made,) = server.titled(TEXT)
    expected = {"team": "ENG", "labels": {"backend", "Bug"}, "project": "Tokamak", "projectMilestone": "Beta"}
    expected |= {"priority": 2, "assignee": "bob", "dueDate": "2031-01-22", "estimate": 3, "cycle": 4}
    expected |= {"parent": "ENG-7", "state": "In Review", "description": "Body", "identifier": receipt["id"]}
    assert {key: made[key] for key in expected} == expected
    assert receipt["verified"] is True
    assert receipt["id"] in receipt["url"]


@pytest.mark.parametrize(
    ("flags", "team"),
    [("--parent ENG-7", "ENG"), ("--project 'Billing Portal'", "PROD"), ("--team Engineering", "ENG")],
)
def test_a_new_issue_finds_its_team(lql, flags, team):
    assert lql.json(f"create Title {flags}").data["id"].startswith(team)


def test_with_several_possible_teams_they_are_listed(lql, server):
    error = lql("create Title --project Tokamak").error
    assert (error["param"], server.stats["mutations"]) == ("--team", 0)
    assert "ENG, PROD" in error["message"]


def test_the_folders_project_and_labels_apply_to_create_until_a_flag_says_otherwise(lql, server):
    (lql.cwd / ".lql.toml").write_text('team = "PROD"\nproject = "Tokamak"\nlabels = ["Bug"]\n')

    def made(flags):
        issue = server.issue(lql.json(f"create Title --force {flags}").data["id"])
        return issue["team"], issue["project"], issue["labels"]

    assert made("") == ("PROD", "Tokamak", {"Bug"})
    assert made("--label Feature --project none") == ("PROD", None, {"Feature"})
    assert made("--team PROD") == ("PROD", None, set())
    assert made("--parent ENG-7") == ("ENG", "Tokamak", set())  # The parent's, and not the folder's.
    assert made("--parent ENG-5") == ("ENG", None, set())


@pytest.mark.parametrize(
    "flags", ["--label nonesuch", "--label infra", "--label Size", "--label Small,Large", "--state started"]
)
def test_nothing_is_created_when_a_name_cannot_be_used(lql, server, flags):
    assert lql(f"create Title --team PROD {flags}").code == 2
    assert server.stats["mutations"] == 0


def test_create_reads_a_pipe_and_says_so(lql, server):
    run = lql("create Title --team PROD", input="From the pipe\n").ok()
    assert "pipe" in run.err
    assert server.titled("Title")[0]["description"] == "From the pipe"


def test_create_gives_up_on_an_idle_socket_and_says_so(lql, server):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        run = lql.process("create Title --team PROD", stdin=theirs.fileno()).ok()
    assert "idle" in run.err
    assert len(server.titled("Title")) == 1


def test_update_reports_side_effects_in_two_requests(lql, server):
    receipt = lql.json("update PROD-42 --state Backlog").data
    assert changes(receipt) == {"state": ("Todo", "Backlog"), "cycle": (3, None)}
    assert server.stats["requests"] == 2


def test_none_clears_each_field(lql, server):
    lql("update PROD-42 --parent PROD-40").ok()
    names = ("assignee", "label", "project", "milestone", "cycle", "parent", "estimate", "due", "priority")
    lql("update", "PROD-42", *(f"--{name}=none" for name in names), "--clear", "description").ok()
    issue = server.issue("PROD-42")
    keys = ("assignee", "labels", "project", "projectMilestone", "cycle", "parent", "estimate", "dueDate", "priority")
    assert [key for key in (*keys, "description") if issue[key]] == []


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("--label frontend", {"Bug", "backend", "frontend"}),
        ("--remove-label bug --label Feature", {"backend", "Feature"}),
        ("--remove-label frontend", {"Bug", "backend"}),
    ],
)
def test_adding_and_removing_labels_never_rewrites_the_set(lql, server, flags, labels):
    lql(f"update PROD-42 {flags}").ok()
    assert server.issue("PROD-42")["labels"] == labels
    assert '"labelIds"' not in json.dumps(server.stats["operations"])


@pytest.mark.parametrize("flags", ["--set-labels Feature"])
def test_replacing_the_labels(lql, server, flags):
    lql(f"update PROD-42 {flags}").ok()
    assert server.issue("PROD-42")["labels"] == {"Feature"}


def test_a_label_of_a_group_replaces_its_sibling(lql, server):
    lql("update PROD-43 --label Small").ok()
    lql("update PROD-43 --label Size/Large").ok()
    assert server.issue("PROD-43")["labels"] == {"Feature", "Large"}


@pytest.mark.parametrize(
    "line", ["update PROD-42 --state Todo --label Bug", "reopen PROD-42", "start ENG-7", "unarchive PROD-42"]
)
def test_asking_for_what_is_so_sends_no_mutation(lql, server, line):
    receipt = lql.json(line).data
    assert (receipt["verified"], receipt["changes"], server.stats["mutations"]) == (True, [], 0)


def test_a_dry_run_shows_the_plan_and_needs_no_state_folder(lql, server):
    assert changes(lql.json("update PROD-42 --state Done --dry-run").data) == {"state": ("Todo", "Done")}
    assert server.stats["mutations"] == 0
    assert not (lql.home / ".local").exists()


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("start PROD-43", "In Progress"),
        ("close ENG-7", "Done"),
        ("cancel ENG-7", "Canceled"),
        ("close ENG-7 --reason 'not planned'", "Canceled"),
        ("close ENG-7 --duplicate-of ENG-1", "Duplicate"),
        ("reopen ENG-1", "Todo"),
        ("start ENG-7 --state 'In Review'", "In Review"),
        ("move ENG-7 done", "Done"),
    ],
)
def test_changes_of_state(lql, server, line, state):
    lql(line).ok()
    assert server.issue(line.split()[1])["state"] == state


def test_a_type_with_several_states_is_refused_with_their_names(lql):
    message = lql("update PROD-42 --state started").error["message"]
    assert "In Progress" in message
    assert "In Review" in message


def test_a_move_gives_the_new_identifier_and_what_was_dropped(lql):
    receipt = lql.json("move PROD-42 ENG").data
    assert receipt["id"] == "ENG-11"
    assert changes(receipt)["id"] == ("PROD-42", "ENG-11")
    assert changes(receipt)["labels"] == (["backend", "Bug"], ["Bug"])
    assert changes(receipt)["cycle"] == (3, None)


def test_delete_is_the_trash_and_can_be_taken_back(lql, server):
    lql("delete PROD-43").ok()
    assert (server.issue("PROD-43")["trashed"], server.issue("PROD-43")["state"]) == (True, "Backlog")
    lql("restore PROD-43").ok()
    assert not server.issue("PROD-43")["archivedAt"]


def test_editing_an_archived_issue_points_to_unarchive(lql):
    assert lql("update PROD-3 --title New").error["hint"] == "lql unarchive PROD-3"


def test_a_batch_resolves_names_in_each_team_and_reports_each_outcome(lql, server):
    run = lql.json("update PROD-43 PROD-999 ENG-1 --label backend --state Todo")
    outcomes = json.loads(run.out)
    assert (run.code, outcomes["ok"], run.error["op"]) == (1, False, 1)
    assert [(row["id"], row["verified"]) for row in outcomes["data"]] == [
        ("PROD-43", True),
        ("PROD-999", False),
        ("ENG-1", True),
    ]
    assert all("backend" in server.issue(each)["labels"] for each in ("PROD-43", "ENG-1"))


def test_one_change_to_a_hundred_issues_takes_five_requests_at_most(lql, server):
    server.reset(issues=300)
    lql("update - --title Same", input="\n".join(f"PROD-{number}" for number in range(45, 145))).ok()
    assert server.stats["requests"] <= 5
    assert server.stats["mutations"] == 100


def test_update_can_also_comment_and_relate(lql, server):
    lql("update PROD-43 --priority 1 --comment Raised --blocks PROD-40 --blocked-by ENG-7").ok()
    issue = server.issue("PROD-43")
    assert (issue["priority"], issue["bodies"], issue["relations"]) == (1, ["Raised"], {("blocks", "PROD-40")})
    assert ("blocks", "PROD-43") in server.issue("ENG-7")["relations"]
    lql("update PROD-43 --remove-blocks PROD-40").ok()
    assert server.issue("PROD-43")["relations"] == set()


def test_fields_and_jq_reach_the_written_issue(lql):
    assert lql.json("create Title --team PROD --fields id,state,branch").data == {
        "id": "PROD-45",
        "state": "Backlog",
        "branch": "alice/prod-45-title",
    }
    assert lql("update PROD-45 --state Done --jq .state").out == "Done\n"


def test_update_alone_points_to_both_meanings(lql):
    hint = lql("update").error["hint"]
    assert "lql upgrade" in hint
    assert "lql update ID" in hint


def test_a_new_duplicate_reports_the_state_that_the_relation_gave_it(lql, server):
    receipt = lql.json("create Again --team PROD --duplicate-of PROD-42").data
    assert changes(receipt)["state"] == (None, "Duplicate") == (None, server.issue("PROD-45")["state"])
    lql(f"verify {receipt['op']}").ok()
    lql(f"undo {receipt['op']}").ok()


@pytest.mark.parametrize(
    "line",
    [
        "close PROD-43 --reason canceled --state Done",
        "update PROD-43 --blocks ENG-9 --remove-blocks ENG-9",
        "update PROD-42 --label Feature --label none",
        "update PROD-42 --project none --milestone Alpha",
        "update PROD-42 --parent PROD-42",
        "create Again --team PROD --duplicate-of PROD-42 --state Duplicate",
        "start PROD-42 -b feature/branch",
        "close PROD-42 -d Remark",
    ],
)
def test_what_cannot_be_meant_is_refused_by_a_dry_run_too(lql, line):
    assert lql(f"{line} --dry-run").code == 2


def test_a_closing_remark_is_a_comment_and_never_the_description(lql, server):
    before = server.issue("PROD-43")["description"]
    lql("close PROD-43 --body Shipped").ok()
    assert (server.issue("PROD-43")["description"], server.issue("PROD-43")["bodies"]) == (before, ["Shipped"])


def test_move_also_takes_a_project(lql, server):
    lql("move PROD-43 'Billing Portal'").ok()
    assert server.issue("PROD-43")["project"] == "Billing Portal"


def test_a_milestones_name_is_settled_by_the_teams_projects(lql, server):
    lql("update ENG-10 --project none").ok()
    lql("update ENG-10 --milestone Beta").ok()
    assert server.issue("ENG-10")["project"] == "Tokamak"
    project = lql("update PROD-43 --milestone Beta").error["hint"].split(": ")[1].split(" or ")[0]
    lql("update", "PROD-43", "--milestone", "Beta", "--project", project).ok()


def test_a_move_can_remove_a_label_of_the_team_that_is_left(lql, server):
    lql("update PROD-43 --set-labels backend,Bug,Feature").ok()
    moved = lql.json("update PROD-43 --team ENG --remove-label backend --remove-label Bug").data["id"]
    assert server.issue(moved)["labels"] == {"Feature"}


def test_a_long_diff_is_cut_and_says_where_the_rest_is(lql):
    text = "\n\n".join(f"Paragraph {number}" for number in range(2000))
    diff = lql("update", "PROD-43", "-d", text).toon["diff"]
    assert len(diff) < 8100
    assert lql.follow(diff.rstrip("]")).toon["diff"].endswith("+Paragraph 1999")


def test_a_receipt_shows_what_was_asked_for_and_already_so(lql):
    receipt = lql.json("update PROD-43 --state Backlog --priority 1").data
    assert (changes(receipt), receipt["already"]) == ({"priority": (3, 1)}, {"state": "Backlog"})
    assert lql("start ENG-7").toon["already"] == {"state": "In Progress"}
    assert "already" not in lql.json("update PROD-43 --priority 2").data


@pytest.mark.parametrize(
    "line", ["close PROD-43", "assign PROD-43 bob", "label add PROD-43 Bug", "cycle add next PROD-43"]
)
def test_a_team_after_another_changes_verb_does_not_move_the_issue(lql, server, line):
    refused = lql(f"{line} --team ENG")
    assert (refused.code, server.stats["mutations"]) == (2, 0)
    assert lql.json(f"{line} --team Product").data["id"] == "PROD-43"


def test_a_closed_issue_can_still_be_moved_in_one_line(lql):
    run = lql.json("close PROD-43 --to ENG")
    assert run.data["id"][:4] == "ENG-"
    assert "--set-team ENG" in run.err


def test_a_sub_issue_can_be_made_without_its_parents_project(lql, server):
    lql("create Apart --parent PROD-42 --project none").ok()
    lql("apply - --again", input='[{"title": "Apart", "parent": "PROD-42", "project": null}]').ok()
    assert [each["project"] for each in server.titled("Apart")] == [None, None]


def test_an_ignored_description_is_hinted_as_the_update_that_mends_it(lql, server):
    server.fault("ignore_field", field="description", match="mutation")
    lql.follow(lql("create Bare --team PROD -d 'Two words'").error["hint"]).ok()
    assert [each["description"] for each in server.titled("Bare")] == ["Two words"]


def test_a_hint_does_not_drop_one_of_two_people(lql):
    assert not lql("assign PROD-42 PROD-43 alex.kim bob").error["hint"].startswith("lql")


@pytest.mark.parametrize("line", ["close PROD-42 --state Backlog", "cancel PROD-42 'In Review'", "start PROD-42 Done"])
def test_a_transition_does_not_end_in_a_state_of_the_other_sort(lql, server, line):
    assert (lql(line).code, server.stats["mutations"]) == (2, 0)


def test_move_takes_a_cycle(lql, server):
    lql("move ENG-7 to next cycle").ok()
    assert server.issue("ENG-7")["cycle"] == 4


def test_a_bulk_dry_run_says_which_matches_are_already_so(lql):
    (row,) = lql("update --where 'id = PROD-43' --priority 3 --dry-run").toon["results"]
    assert row["changes"] == "already so"


def test_a_bulk_write_stops_at_fifty_issues_unless_max_allows_more(lql, server):
    server.reset(issues=100)
    ids = lql.json("list --limit 51").ids
    fifty, one_more = (["update", "--where", f"id in ({', '.join(ids[:n])})", "--estimate", "5"] for n in (50, 51))
    assert "--max" not in lql(*fifty, "--dry-run").ok().err
    assert "needs --max 51" in lql(*one_more, "--dry-run").ok().err
    refused = lql(*one_more).error
    assert (refused["subtype"], server.stats["mutations"]) == ("too_many_matches", 0)
    lql.follow(refused["hint"]).ok()
    assert server.issue(ids[-1])["estimate"] == 5


@pytest.mark.parametrize("command", taking("--max"), ids=lambda command: command.name)
def test_max_may_lower_the_limit_of_every_bulk_write(lql, server, command):
    line = [command.name, "--where", "team = ENG", "--max", "2", "--include-closed"]
    line += ["--estimate", "5"] * bool(command.one_of)
    assert (lql(*line).error["subtype"], server.stats["mutations"]) == ("too_many_matches", 0)


@pytest.mark.parametrize("flags", ["--max 5", "--include-closed", "--where 'team = ENG'"])
def test_a_named_issue_is_not_also_selected(lql, server, flags):
    assert (lql(f"close PROD-43 {flags}").error["subtype"], server.stats["mutations"]) == ("conflicting_arguments", 0)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("update PROD-43 --parent PROD-43", "its own parent"),
        ("update PROD-43 --blocks ENG-7 --remove-blocks ENG-7", "--remove-blocks"),
        ("update PROD-43 --to Done --state Todo", "--to"),
        ("update PROD-43 --label Bug --remove-label bug", "both added and removed"),
        ("update PROD-43 --label Bug --label none", "both none and something"),
        ("update PROD-43 --milestone Beta --project none", "needs its project"),
        ("update PROD-43 --label Small --label Large", "in one group"),
        ("update PROD-43 --label Bug --label-mode overwrite", "always adds"),
        ("update PROD-43 --estimate 77", "not an estimate"),
        ("update PROD-43 --old a", "needs a --new"),
        ("update PROD-43 --old '' --new Text", "use --append"),
        ("update PROD-43 --add-label none", "nothing to add"),
        ("update PROD-43 --priority '>=high'", "is not a priority"),
        ("create title=Fix --team PROD", "two readings"),
        ("create '{title:Fix,priority:1}' --team PROD", "quotes a shell has removed"),
        ("react PROD-43 'two words'", "not an emoji"),
        ("labels update Feature --color 12345g", "not a hex colour"),
        ("update PROD-43 -d Whole --append Part", "replaces the whole text"),
        ("comment PROD-43 See --attach https://example.com/a.png", "is a link"),
        ("update --where 'team = ENG' --title Same", "the same title"),
        ("close PROD-43 --reason canceled --state Done", "--reason"),
        ("close PROD-43 --state Todo", "an open state"),
        ("reopen PROD-43 --state Done", "a closed state"),
        ("create Twin --team PROD --duplicate-of PROD-42 --state Todo", "takes no state"),
    ],
)
def test_a_write_at_odds_with_itself_is_refused(lql, server, line, said):
    assert said in lql(line).error["message"]
    assert server.stats["mutations"] == 0


def test_a_title_that_is_too_long_or_not_utf8_is_refused(lql):
    assert "Linear takes" in lql("update", "PROD-43", "--title", "word " * 200).error["message"]
    assert "not UTF-8" in lql("update", "PROD-43", "--title", "caf\udce9").error["message"]


def test_a_task_to_tick_must_be_one_task(lql, server):
    server.set("PROD-43", description="- [ ] Ship docs\n- [ ] Ship code")
    assert "2 tasks match" in lql("update PROD-43 --check Ship").error["message"]
    assert lql("update PROD-43 --check Test").error["subtype"] == "text_mismatch"


@pytest.mark.parametrize(
    ("verb", "state"), [("start", "In Review"), ("close", "Canceled"), ("cancel", "Canceled"), ("reopen", "Backlog")]
)
def test_a_verb_takes_a_state_an_assignee_a_comment_and_an_expectation(lql, server, verb, state):
    if verb == "reopen":
        lql("close PROD-43").ok()
    line = [verb, "PROD-43", "--state", state, "--assignee", "alex.kim", "--comment", "Why"]
    assert lql(*line, "--expect", "title=Another").code
    lql(*line).ok()
    issue = server.issue("PROD-43")
    assert (issue["state"], issue["assignee"], issue["bodies"]) == (state, "alex.kim", ["Why"])


def test_the_reason_chooses_the_closed_state(lql, server):
    lql("close PROD-43 --reason canceled").ok()
    assert server.issue("PROD-43")["state"] == "Canceled"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("start PROD-42", "is blocked by ENG-7"),
        ("close --where 'title = Nonesuch'", "no open issue matches, so nothing was changed"),
    ],
)
def test_a_write_says_what_the_caller_may_not_expect(lql, line, said):
    assert said in lql(line).ok().err


def test_a_closed_duplicate_names_its_original(lql, server):
    lql("close PROD-43 --duplicate-of PROD-42").ok()
    assert ("duplicate", "PROD-42") in server.issue("PROD-43")["relations"]


def test_clear_empties_a_field(lql, server):
    lql("update PROD-42 --clear assignee").ok()
    assert server.issue("PROD-42")["assignee"] is None


def test_a_destination_with_two_meanings_is_refused(lql):
    lql("project create ENG --team PROD").ok()
    assert "is both a" in lql("update PROD-43 --to ENG").error["message"]


def test_a_fault_that_every_issue_has_is_the_error_of_the_batch(lql):
    assert lql("update PROD-42 PROD-43 --label Small --label Large").error["subtype"] == "conflicting_arguments"


@pytest.mark.parametrize("line", ["create New --parent", "update PROD-42 --parent", "document create Notes --issue"])
def test_nothing_is_put_under_an_issue_in_the_trash(lql, line):
    lql("delete PROD-43").ok()
    assert "in the trash" in lql(f"{line} PROD-43").error["message"]


def test_a_duplicate_that_is_unmarked_is_said_to_stay_closed(lql):
    lql("close PROD-43 --duplicate-of PROD-42").ok()
    assert "warning: PROD-43" in lql("update PROD-43 --remove-duplicate-of PROD-42").ok().err


@pytest.mark.parametrize("line", ["update PROD-42", "close PROD-42", "project update Tokamak"])
@pytest.mark.parametrize("names", ["blocked_by", "asignee", "description,estimat"])
def test_a_name_that_cannot_be_cleared_is_not_dropped(lql, server, line, names):
    assert (lql(f"{line} --clear {names} --priority 1").code, server.stats["mutations"]) == (2, 0)


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--remove-subscriber me --comment Bye", 2),
        ("--subscriber none --comment Bye", 2),
        ("--remove-subscriber bob --assignee bob", 2),
        ("--remove-subscriber me --assignee bob", 0),
        ("--remove-subscriber bob --comment Bye", 0),
    ],
)
def test_nobody_is_unsubscribed_whom_the_same_write_subscribes(lql, flags, code):
    assert lql(f"update PROD-42 {flags}").code == code


def test_a_create_names_as_similar_only_issues_whose_titles_are(lql, server):
    lql("create 'Walrus exports time out' --team PROD").ok()
    server.fault("loose_search", times=-1)
    assert "similar" not in lql("create 'Paint the zeppelin' --team PROD").ok().err
    assert 'check): PROD-45 "Walrus exports time out"\n' in lql("create 'Slow walrus export' --team PROD").ok().err


def test_a_dry_run_with_chosen_fields_shows_what_they_would_be(lql):
    assert lql.json("close PROD-43 --dry-run --fields id,state").data == {
        "id": "PROD-43",
        "state": "Done",
        "dry_run": True,
    }
