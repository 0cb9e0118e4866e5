import json
import subprocess

import pytest

from tests.harness import tokens


def test_a_filtered_list_is_one_request_and_states_what_is_fixed(lql, server):
    document = lql("list --team PROD --state Todo --priority 1").toon
    assert (document["team"], document["state"], document["priority"]) == ("PROD", "Todo", 1)
    assert {row["id"] for row in document["issues"]} == {"PROD-7", "PROD-15", "PROD-23"}
    assert list(document["issues"][0]) == ["id", "title", "labels", "assignee"]
    assert server.stats["requests"] == 1


def test_json_keys_do_not_depend_on_hoisting(lql):
    (row, *_) = lql.json("list --team PROD --state Todo --priority 1").data
    assert list(row) == ["id", "state", "priority", "title", "labels", "assignee"]
    assert isinstance(row["labels"], list)


def test_with_adds_fields_in_every_shape(lql, server):
    (row,) = lql.json("list --limit 1 --with url,subIssues").data
    assert list(row) == ["id", "state", "priority", "title", "labels", "assignee", "url", "children"]
    branch = lql("view PROD-42 --jq .branch").out.strip()
    assert lql("view PROD-42 --with branch").toon["branch"] == branch
    assert json.loads(lql("view PROD-42 --with branch --json").out)["branch"] == branch
    (line,) = lql("list --state Done --limit 1 --with state,creator --json").lines
    assert (line["state"], line["creator"]) == ("completed", lql.json("view", line["id"]).data["creator"])


def test_a_bare_list_is_open_issues_most_urgent_first(lql):
    rows = lql.json("list --fields id,priority,state_type").data
    ranks = [row["priority"] or 5 for row in rows]
    assert ranks == sorted(ranks)
    assert {row["state_type"] for row in rows} == {"triage", "backlog", "unstarted", "started"}


def test_a_cut_list_says_so_in_every_format(lql):
    assert "--all" in lql("list --limit 2").toon["more"]
    assert json.loads(lql.json("list --limit 2").out)["meta"]["has_more"] is True
    assert json.loads(lql.json("list --all").out)["meta"]["has_more"] is False
    for form in ("--json", "--format csv", "--format table", "--jq length"):
        assert "more: " in lql(f"list --limit 2 {form}").err


def test_fifty_issues_cost_at_most_26_tokens_each(lql, server):
    server.reset(issues=200)
    run = lql("list --team PROD")
    assert len(run.toon["issues"]) == 50
    assert tokens(run.out + run.err) <= 26 * 50


def test_all_pages_to_the_end_without_repeats(lql, server):
    server.reset(issues=600)
    ids = lql.json("list --state all --all --fields id").ids
    assert len(ids) == len(set(ids)) == 653
    assert server.stats["requests"] == 3
    assert lql.json("list --state all --count").data == {"count": 653}


def everything(lql):
    fields = "id,team,state,state_type,priority,assignee,labels,project,milestone,cycle,parent,estimate,due,creator"
    return lql.json(f"list --state all --all --fields {fields},blocked_by").data


def is_open(row):
    return row["state_type"] in ("triage", "backlog", "unstarted", "started")


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("--team eng", lambda row: row["team"] == "ENG"),
        ("--priority 1,2", lambda row: row["priority"] in (1, 2)),
        ("--priority none", lambda row: row["priority"] == 0),
        ("--assignee me", lambda row: row["assignee"] == "alice"),
        ("--assignee none", lambda row: row["assignee"] is None),
        ("--assignee bob,none", lambda row: row["assignee"] in ("bob", None)),
        ("--creator bob", lambda row: row["creator"] == "bob"),
        ("--label backend", lambda row: "backend" in row["labels"]),
        ("--label Bug --label infra", lambda row: {"Bug", "infra"} & set(row["labels"])),
        ("--label Bug,backend --all-labels", lambda row: {"Bug", "backend"} <= set(row["labels"])),
        ("--label none", lambda row: not row["labels"]),
        ("--project tokamak", lambda row: row["project"] == "Tokamak"),
        ("--project none", lambda row: row["project"] is None),
        ("--project Tokamak --milestone Beta", lambda row: (row["project"], row["milestone"]) == ("Tokamak", "Beta")),
        ("--cycle current", lambda row: row["cycle"] == 3),
        ("--cycle 4", lambda row: row["cycle"] == 4),
        ("--cycle none", lambda row: row["cycle"] is None),
        ("--parent prod-42", lambda row: row["parent"] == "PROD-42"),
        ("--parent none", lambda row: row["parent"] is None),
        ("--estimate 3", lambda row: row["estimate"] == 3),
        ("--estimate none", lambda row: row["estimate"] is None),
        ("--due none", lambda row: row["due"] is None),
        ("--not-label Bug", lambda row: "Bug" not in row["labels"]),
        ("--not-label none", lambda row: row["labels"]),
        ("--not-state Backlog,Todo", lambda row: row["state"] not in ("Backlog", "Todo")),
        ("--not-assignee alice", lambda row: row["assignee"] != "alice"),
        ("--not-assignee none", lambda row: row["assignee"] is not None),
        ("--not-project tokamak", lambda row: row["project"] != "Tokamak"),
        ("--not-state started", lambda row: row["state_type"] != "started"),
        ("--has due", lambda row: row["due"]),
        ("--has labels,assignee", lambda row: row["labels"] and row["assignee"]),
        ("--has estimate", lambda row: row["estimate"] is not None),
        ("--state Todo --include-done", lambda row: row["state"] == "Todo"),
        ("--blocked", lambda row: row["blocked_by"]),
        ("--ready", lambda row: not row["blocked_by"]),
    ],
)
def test_a_filter_selects_exactly_its_open_issues(lql, flags, wanted):
    rows = [row for row in everything(lql) if is_open(row)]
    expected = {row["id"] for row in rows if wanted(row)}
    assert 0 < len(expected) < len(rows)
    assert set(lql.json(f"list --all {flags}").ids) == expected


@pytest.mark.parametrize(
    ("word", "names"),
    [
        ("in_review", {"In Review"}),
        ("started", {"In Progress", "In Review"}),
        ("done", {"Done"}),
        ("cancelled", {"Canceled"}),
        ("backlog,todo", {"Backlog", "Todo"}),
    ],
)
def test_a_state_replaces_the_open_default(lql, word, names):
    assert {row["state"] for row in lql.json(f"list --all --state {word}").data} == names


def test_a_shortcut_that_includes_closed_issues_keeps_a_named_state(lql):
    assert lql.json("list --show-done --count").data == {"count": 53}
    assert {row["state"] for row in lql.json("search --title e --state Todo").data} == {"Todo"}


def test_a_completion_date_replaces_the_open_default_and_shows_its_column(lql):
    rows = lql.json("list --completed-after 2000-01-01").data
    assert {row["state"] for row in rows} == {"Done"}
    assert all(row["completed"] for row in rows)


def test_dates_bound_a_list(lql):
    lql("update PROD-43 --due 2020-03-10").ok()
    assert "PROD-43" in lql.json("list --overdue").ids
    assert lql.json("list --due 2020-03-10").ids == ["PROD-43"]
    assert lql.json("list --due-after 2020-03-10 --due-before 2020-03-11").ids == ["PROD-43"]
    assert lql.json("list --due-before 2020-03-10").ids == []
    assert lql.json("list --updated-after 5min").ids == ["PROD-43"]
    assert "PROD-43" not in lql.json("list --all --updated-before 5min").ids


def test_what_other_tools_read_otherwise_is_said(lql):
    assert "closed issues match too" in lql("list --team PROD --all").ok().err
    either = lql("list --label Bug --label backend")
    assert (either.toon["label_match"], either.err) == ("any", "")
    assert "label_match" not in lql("list --label Bug --label backend --all-labels").toon


def test_milestones_of_one_name_are_not_added_up(lql):
    for identifier, project in (("PROD-43", "Billing Portal"), ("PROD-42", "Tokamak")):
        lql("update", identifier, "--project", project, "--milestone", "Beta").ok()
    groups = lql.json("list --group-by milestone").data
    assert {group["project"] for group in groups if group["milestone"] == "Beta"} == {"Billing Portal", "Tokamak"}
    assert [group["project"] for group in groups if group["milestone"] is None] == [None]
    assert "2 milestones are called Beta" in lql("list --milestone Beta").ok().err
    assert "are called" not in lql("list --milestone Beta --project Tokamak").ok().err


def test_until_takes_in_its_day_and_before_does_not(lql):
    lql("update PROD-43 --title Touched").ok()
    run = lql.json("list --all --until today")
    assert "PROD-43" in run.ids
    assert "--updated-before '<=today'" in run.err
    assert "PROD-43" not in lql.json("list --all --before today").ids


def test_finished_work_is_in_no_total_of_what_is_overdue(lql):
    lql("update PROD-43 --due 2020-03-10 --state Done").ok()
    groups = lql.json("list --overdue --group-by state").data
    assert sum(group["count"] for group in groups) == lql.json("list --overdue --count").data["count"]


@pytest.mark.parametrize("flags", ["--min-priority 3", "--priority '>2'", "--where 'priority >= 3 or priority = 1'"])
def test_a_comparison_of_priority_numbers_says_what_it_took(lql, flags):
    assert "so it is medium, low" in lql(f"list {flags}").ok().err
    assert "compares" not in lql("list --min-priority high").ok().err


def test_jq_takes_a_path_through_the_envelope_and_names_a_key_that_is_not_there(lql):
    assert (
        lql("view PROD-43 --jq .data.id").ok().out == lql("list --where id=PROD-43 --jq .data[].id").out == "PROD-43\n"
    )
    assert "no key titel" in lql("view PROD-43 --jq .titel").ok().err
    assert "no key" not in lql("list --jq .[].due").ok().err


@pytest.mark.parametrize(
    "words",
    [
        ["--jq", ".[].titel"],
        ["--jq", "[.[] | select(.asignee == null)] | length"],
        ["--jq", "map({id, overdue})"],
        ["--json", "--jq", 'select(.stat == "x") | .id'],
        ["--fields", "id,title", "--jq", "map(select(.assignee == null))"],
        ["--fields", "id", "--jq", '.[] | .due // "none"'],
    ],
)
def test_jq_does_not_take_a_key_that_no_row_has_for_null(lql, words):
    assert "no key" in lql("list", *words).error["message"]


@pytest.mark.parametrize(
    "expression",
    [
        ".[] | .titel // .title",
        ".[] | .titel?",
        "map({n: .id}) | .[].n",
        ".[0] | to_entries | map(.key)",
        "map(.seen = true | .seen)",
        'map(select(.title | test("a.txt")))',
        'map(.id | capture("(?<team>[A-Z]+)") | .team)',
        "map(select(false) | .titel)",
        ".[] | .children[] | .anything",
    ],
)
def test_jq_may_name_keys_of_its_own(lql, expression):
    assert "no key" not in lql("list", "--where", "id = PROD-43", "--jq", expression).ok().err


def test_the_label_of_a_priority_is_its_word(lql):
    urgent = lql("list", "--jq", '.[] | select(.priorityLabel == "Urgent") | .id').ok().out.split()
    assert urgent == lql.json("list --priority 1").ids != []


def test_since_means_completed_when_only_finished_states_are_listed(lql):
    old = lql.json("list --state Done --limit 1").ids[0]
    lql(f"update {old} --title Touched").ok()
    lql("close PROD-43").ok()
    lql("cancel PROD-44").ok()
    run = lql.json("list --state Done --since 5min")
    assert run.ids == ["PROD-43"]
    assert "--completed-after 5min" in run.err
    assert set(lql.json("list --state closed --since 5min").ids) == {"PROD-43", "PROD-44"}
    assert set(lql.json("list --state all --since 5min").ids) == {old, "PROD-43", "PROD-44"}


def test_archived_issues_are_listed_only_on_request(lql):
    assert lql.json("list --archived").ids == ["PROD-3"]
    assert "PROD-3" not in lql.json("list --state all --all").ids
    assert {"PROD-3", "PROD-42"} <= set(lql.json("list --state all --all --include-archived").ids)


@pytest.mark.parametrize("command", ["list --all", "search e --all"])
@pytest.mark.parametrize(
    ("sort", "key", "descending"),
    [
        ("updated", "updated_at", True),
        ("created:asc", "created_at", False),
        ("due", "due", False),
        ("due --reverse", "due", True),
    ],
)
def test_sorting(lql, command, sort, key, descending):
    values = [row[key] for row in lql.json(f"{command} --fields {key} --sort {sort}").data]
    present = [value for value in values if value]
    assert len(set(present)) > 2
    assert values == sorted(present, reverse=descending) + [None] * (len(values) - len(present))


def test_a_sorted_search_is_cut_after_sorting(lql):
    assert lql.json("search e --sort created --limit 3").ids == lql.json("search e --sort created --all").ids[:3]


@pytest.mark.parametrize(
    ("flag", "value", "near"),
    [
        ("--label", "bakend", "backend"),
        ("--not-label", "bakend", "backend"),
        ("--team", "PRDO", "PROD"),
        ("--state", "In Reviw", "In Review"),
        ("--project", "Tokamac", "Tokamak"),
        ("--assignee", "alicee", "alice"),
        ("--milestone", "Betta", "Beta"),
    ],
)
def test_a_misspelt_name_is_an_error_whose_hint_works(lql, flag, value, near):
    run = lql("list", flag, value)
    assert (run.code, run.out, run.error["param"], run.error["subtype"]) == (2, "", flag, "unknown_name")
    assert near in run.error["hint"]
    lql.follow(run.error["hint"]).ok()


def test_a_name_of_another_team_is_unknown_in_this_one(lql):
    assert "in PROD" in lql("list --team PROD --label infra").error["message"]


def test_an_ambiguous_person_lists_the_candidates(lql):
    error = lql("list --assignee alex").error
    assert error["subtype"] == "ambiguous_name"
    assert "alex.kim" in error["hint"]
    assert "alex.rivera" in error["hint"]


def test_names_are_found_in_a_workspace_larger_than_a_page(lql, server):
    server.reset(teams=70, labels=300, projects=70)
    labels, teams, projects = (lql.json(line).data for line in ("labels", "teams", "project list --all"))
    assert (len(labels), len(teams), len(projects)) == (309, 72, 73)
    for label in (labels[20], labels[-1]):
        assert lql.json("list", "--label", label["name"]).code == 0
        assert label["name"] in lql("list", "--label", label["name"] + "x").error["hint"]
    assert lql("list", "--team", teams[-1]["key"].lower(), "--state", "Todo").toon["team"] == teams[-1]["key"]
    assert lql("list", "--project", projects[-1]["name"].upper()).toon["project"] == projects[-1]["name"]
    assert len(lql.json("states").data) > 250


@pytest.mark.parametrize("flags", ["--team PROD --all-teams", "--label Bug --no-label", "--ready --blocked"])
def test_filters_that_exclude_each_other_are_refused(lql, flags):
    assert lql(f"list {flags}").error["subtype"] == "conflicting_arguments"


def test_a_detected_team_narrows_a_list_but_not_what_crosses_teams(lql):
    (lql.cwd / ".lql.toml").write_text('team = "ENG"\n')
    assert lql("list").toon["team"] == "ENG"
    for line in ("list --all-teams", "list --mine", "list --project Tokamak", "list --parent PROD-42", "search token"):
        assert any(identifier.startswith("PROD") for identifier in lql.json(line).ids), line


def test_only_what_is_shown_is_fetched(lql, server):
    assert list(lql.json("list --fields identifier,status").data[0]) == ["identifier", "status"]
    assert "title" not in server.stats["operations"][0]["query"]


def test_a_field_that_jq_reads_is_fetched(lql):
    assert lql("list --parent PROD-42 --jq '.[].url'").out.startswith("https://linear.app/")


def test_search_covers_all_states_and_comments_in_one_request(lql, server):
    assert lql.json("search 'three customers'").ids == ["PROD-42"]
    assert server.stats["requests"] == 1
    lql("close PROD-42").ok()
    assert "PROD-42" in lql.json("search token refresh").ids
    assert "PROD-42" not in lql.json("search 'token refresh' --state open").ids
    assert lql.json("search e --count").data == {"count": len(lql.json("search e --all").ids)}
    assert lql("search zzzimpossible").toon["issues"] == []


def test_a_view_has_both_directions_of_relations_and_no_empty_fields(lql, server):
    view = lql("view prod-42").toon
    assert {
        "type": "blocked-by",
        "id": "ENG-7",
        "state": "In Progress",
        "title": "Provide a shared lock service",
    } in view["relations"]
    assert (view["children"][0]["id"], view["comment_count"], len(view["links"])) == ("PROD-44", 3, 1)
    assert not {"parent", "comments", "archived"} & view.keys()
    assert server.stats["requests"] == 1


def test_an_issue_is_found_by_uuid_url_number_and_old_identifier(lql):
    view = lql.json("view PROD-43 --fields uuid,url").data
    for ref in (view["uuid"], view["url"], "43 --team PROD"):
        assert lql.json(f"view {ref}").data["id"] == "PROD-43"
    moved = lql.json("update PROD-43 --team ENG").data["id"]
    run = lql.json("view PROD-43")
    assert run.data["id"] == moved == "ENG-11"
    assert "PROD-43 is now ENG-11" in run.err


def test_a_bare_number_needs_a_known_team(lql):
    assert lql("view 42").error["subtype"] == "invalid_value"
    (lql.cwd / ".lql.toml").write_text('team = "PROD"\n')
    run = lql.json("view 42")
    assert run.data["id"] == "PROD-42"
    assert "assumed: lql view PROD-42" in run.err
    assert "PROD-7" in lql("update 7 --team ENG").error["hint"]


def test_several_views_give_each_outcome(lql):
    run = lql.json("view PROD-42 PROD-999 ENG-7")
    assert (run.code, run.error["type"]) == (1, "not_found")
    assert [(row["id"], "error" in row) for row in json.loads(run.out)["data"]] == [
        ("PROD-42", False),
        ("PROD-999", True),
        ("ENG-7", False),
    ]
    assert lql.json("view -", input="PROD-42\n").ids == ["PROD-42"]


def test_body_is_the_description_unescaped(lql, server):
    assert lql("view PROD-42 --body").out == server.issue("PROD-42")["description"] + "\n"


def test_more_comments_than_a_page_are_all_read(lql, server):
    for start in range(0, 120, 40):
        calls = (
            f'c{n}:commentCreate(input:{{issueId:"PROD-43",body:"n{n}"}}){{success}}' for n in range(start, start + 40)
        )
        server.gql(f"mutation{{{' '.join(calls)}}}")
    assert lql.json("view PROD-43").data["comment_count"] == 120
    assert len(lql.json("comments PROD-43").data) == 120


def test_with_no_identifier_the_git_branch_names_the_issue(lql):
    assert lql("view").error["subtype"] == "missing_argument"
    subprocess.run(["git", "init", "-q", "-b", lql("view PROD-42 --jq .branch").out.strip()], cwd=lql.cwd, check=True)
    assert lql.json("view").data["id"] == "PROD-42"


def test_a_projects_name_does_not_select_its_trashed_namesake(lql):
    issues = lql.json("list --project Observability").ids
    lql("project delete Observability").ok()
    assert lql.json("list --project Observability").ids == issues != []
    lql("project create Observability --team ENG").ok()
    assert lql.json("list --project Observability").ids == []


def test_a_blocker_in_the_trash_no_longer_blocks(lql):
    lql("delete ENG-7").ok()
    assert "PROD-42" in lql.json("list --ready --all").ids
    assert "blocked-by,ENG-7,(trashed)" in lql("view PROD-42").out


def test_title_filters_on_the_title_alone(lql):
    titles = [row["title"].lower() for row in lql.json("list --title SESSION").data]
    assert titles
    assert all("session" in title for title in titles)


def test_all_lifts_a_filter(lql):
    (lql.cwd / ".lql.toml").write_text('team = "ENG"\n')
    assert lql.json("list --team all --state all,Todo --cycle all --count").data == {"count": 53}


def test_an_empty_list_says_that_closed_issues_were_left_out(lql):
    assert "--state all" in lql("list --cycle previous").ok().err
    assert lql("list --state Done --title zzz").ok().err == ""


def test_a_search_that_linear_may_have_capped_says_so(lql, server):
    assert lql("search token --count").err == ""
    server.reset(issues=600)
    assert "more may match" in lql("search e --count").ok().err


def test_several_bodies_are_told_apart(lql):
    assert lql("view PROD-42 ENG-7 --body").out.count("\n==> ENG-7 <==\n") == 1
    assert lql("view PROD-42 --body --comments").error["subtype"] == "conflicting_arguments"


def test_a_label_beside_none_blames_a_flag_that_exists(lql):
    assert lql("list --label Bug --label none").error["param"] == "--label"


def test_a_blocker_is_read_with_its_state_and_parsed_without(lql):
    assert "ENG-7 (In Progress)" in lql("list --blocked").out
    assert lql.json("view PROD-42 --fields blocked_by").data["blocked_by"] == ["ENG-7"]


def test_a_search_for_alternatives_looks_in_comments_too(lql, server):
    assert lql.json("search 'three customers OR walrus'").ids == ["PROD-42"]
    assert server.stats["requests"] == 1


def test_an_empty_search_says_that_it_covered_closed_issues(lql):
    assert "closed" in lql("search nonesuch").ok().err
    assert "closed" not in lql("search nonesuch --state Todo").ok().err


@pytest.mark.parametrize(
    ("jql", "flags"),
    [
        ("project = ENG AND resolution = Unresolved", "--team ENG"),
        ("project in (ENG, PROD) AND resolution is not EMPTY", "--state closed"),
        ('resolution = "Won\'t Do"', "--state canceled"),
    ],
)
def test_jqls_project_and_resolution_are_the_team_and_the_state(lql, jql, flags):
    assert lql.json("list", "--jql", jql).ids == lql.json(f"list {flags}").ids != []


@pytest.mark.parametrize(
    "line",
    [
        "list --where 'title like \"Export%\"'",
        "states --where 'type = strated'",
        "cycle list --where 'phase = curent'",
    ],
)
def test_a_condition_that_would_select_something_else_is_refused(lql, line):
    assert lql(line).code == 2


def test_or_in_a_search_is_either_word(lql):
    assert set(lql.json("search 'SAML OR PDF'").ids) == {"PROD-20", "PROD-43"}


@pytest.mark.parametrize("text", ["export -CSV", "export NOT CSV", "export -drops"])
def test_a_search_leaves_out_a_word_after_not_or_a_dash(lql, text):
    assert set(lql.json("search", text).ids) == set(lql.json("search export").ids) - {"PROD-23"}


@pytest.mark.parametrize("text", ["violates NOT NULL", "never rm -rf", 'run "make -Bfast" first'])
def test_a_search_keeps_what_is_plainly_text(lql, server, text):
    server.set("PROD-43", title=text)
    assert lql.json("search", text).ids == ["PROD-43"]


@pytest.mark.parametrize(
    ("guess", "meant"),
    [
        ("list --last 4", "list --sort created:desc --limit 4"),
        ("list --last 4 --sort title", "list --sort title --limit 4"),
        ("list --sort due- --has due", "list --sort due:desc --has due"),
        ("list --sort created+", "list --sort created:asc"),
        ("list --sort-by=~title", "list --sort title:desc"),
        ("list --sort-by=.updatedAt", "list --sort updated:asc"),
        ("list -Feature", "list --not-label Feature"),
        ("+OVERDUE list", "list --overdue"),
        ("search session --match title", "list --title session --state all"),
        ("list --search lock --in title,description", "search lock"),
    ],
)
def test_other_tools_spellings_give_the_same_rows(lql, guess, meant):
    assert lql.json(guess).ids == lql.json(meant).ids != []


def test_words_that_describe_issues_are_not_offered_as_a_search(lql):
    assert "search" not in lql("list --team ENG not assigned to bob").error["hint"]


def test_an_identifier_from_before_a_move_still_names_its_issue(lql):
    moved = lql.json("update PROD-43 --team ENG").data["id"]
    assert lql.json("list --where 'id = PROD-43'").ids == [moved]
    assert moved not in lql.json("list --where 'id != PROD-43'").ids
    assert lql("list --where 'id != PROD-999'").code == 1


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("list --last 2 --limit 3", "--last"),
        ("list --in title", "where to search"),
        ("list --updated-after 7d --since 3d", "--since"),
        ("list --group-by colour", "no field 'colour'"),
        ("list --sum title", "cannot be added up"),
        ("list --group-by comments", "is a table"),
        ("list --group-by state --fields id", "columns of their own"),
        ("list --group-by state --sort title", "not one of their columns"),
        ("list --estimate ..", "no ends"),
        ("list --with brnch", "not a field of the issue"),
        ("list --created ..", "no ends"),
        ("list --where 'estimate between 1 3'", "between A and B"),
        ("list --where 'estimate 3'", "expected an operator"),
        ("list --where '(team = ENG) (' ", "expected"),
        ("list --where 'parent ~ PROD'", "~"),
        ("list --workspace 'a b'", "URL key"),
        ("list --jq ' '", "blank"),
        ("list --filter '{\"title\":{}}'", "no comparison"),
        ("list --filter '{\"title\":[[1]]}'", "a text or a number"),
        ("list --estimate 3 --estimate '!=5'", "both takes and leaves out"),
        ("list --where 'title between a and b'", "between"),
        ("project list --where 'progress > 0.5'", "share or a percentage"),
    ],
)
def test_a_list_that_cannot_be_meant_is_refused(lql, line, said):
    assert said in lql(line).error["message"]


def test_a_saved_view_selects_for_a_list_a_search_and_a_write(lql):
    meant = sorted(lql.json("list --priority 1 --label Bug --state all").ids)
    for line in ("list", "update --estimate 5 --dry-run"):
        assert sorted(lql.json(f"{line} --view 'Urgent bugs'").ids) == meant != []
    assert set() < set(lql.json("search e --view 'Urgent bugs'").ids) <= set(meant)


def test_a_list_selects_by_relation_and_by_commenter(lql, teammate):
    assert lql.json("list --blocks PROD-42").ids == ["ENG-7"]
    assert "PROD-42" in lql.json("list --blocked-by ENG-7").ids
    assert "PROD-43" not in lql.json("list --all --blocked-by ENG-7").ids + lql.json("list --all --commenter bob").ids
    teammate("comment PROD-43 Seen").ok()
    assert "PROD-43" in lql.json("list --all --commenter bob").ids


def test_a_direction_that_a_field_does_not_take_is_noted(lql):
    assert "turns it around" in lql("list --sort priority:desc --limit 1").ok().err


@pytest.mark.parametrize(
    "line",
    [
        "view PROD-42",
        "project view Tokamak",
        "document view 'Session design'",
        "epic view 'Enterprise readiness'",
        "initiative view 'Enterprise readiness'",
    ],
)
def test_the_sandbox_says_that_it_opens_no_browser(lql, line):
    assert "no browser was opened" in lql(f"--sandbox {line} --web").ok().err


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("search 'token state:Todo'", "searching for 'token' where"),
        ("list --where 'project = ENG'", "ENG is taken for a team"),
        ("list --created 3650d", "closed issues match too"),
    ],
)
def test_a_list_says_how_it_was_read(lql, line, said):
    assert said in lql(line).ok().err


def test_a_sum_adds_up_every_match(lql):
    estimates = [row["estimate"] or 0 for row in lql.json("list --all --fields estimate").data]
    assert lql.json("list --sum estimate").data["estimate"] == sum(estimates) > 0


def test_a_list_selects_by_subscriber(lql):
    for verb in ("subscribe", "unsubscribe"):
        lql(f"{verb} PROD-43 --user bob").ok()
        assert ("PROD-43" in lql.json("list --all --subscriber bob").ids) == (verb == "subscribe")


@pytest.mark.parametrize("clause", [{"some": {"name": {"neq": "Bug"}}}, {"every": {"name": {"eq": "Bug"}}}])
def test_a_filter_that_no_condition_can_say_selects_what_linear_does(lql, server, clause):
    query = "query($f:IssueFilter){issues(first:250,filter:$f){nodes{identifier}}}"
    meant = [node["identifier"] for node in server.gql(query, f={"labels": clause})["issues"]["nodes"]]
    listed = lql.json("list", "--state", "all", "--all", "--filter", json.dumps({"labels": clause}))
    assert sorted(listed.ids) == sorted(meant)


def test_states_are_sorted_in_the_order_of_an_issues_life(lql):
    for key, first in (("state", "triage"), ("state:desc", "started")):
        assert lql.json(f"list --sort {key} --limit 1 --fields state_type").data == [{"state_type": first}]


def test_started_with_a_period_is_a_date(lql):
    lql("start PROD-43").ok()
    assert lql.json("list --started today").ids == lql.json("list --where 'started = today'").ids != []


@pytest.mark.parametrize("name", ["started", "closed", "canceled"])
def test_a_switch_that_is_named_like_a_date_takes_a_time(lql, name):
    assert lql.json(f"list --{name} 30d").ids == lql.json(f"list --{name}-on 30d").ids != []
    assert lql.json(f"list --{name} ENG").ids == lql.json(f"list --state {name} --team ENG").ids


@pytest.mark.parametrize(
    "expression", ["[.comments, .labels | length]", "[.comments[].body]", "[.relations[].id]", ".labels"]
)
def test_jq_goes_through_a_list_in_either_shape(lql, expression):
    lql("relate PROD-43 blocks PROD-42").ok()
    view = ["view", "PROD-42", "--jq", expression]
    assert sorted(json.loads(lql(*view, "--json").ok().out)) == sorted(json.loads(lql(*view).out))
    assert lql("view PROD-42 --json --jq '.labels.nodes | length'").ok().out == "2\n"


@pytest.mark.parametrize(
    ("line", "expression"),
    [
        ("list --json", 'select(.state == "Todo")'),
        ("list --json", 'select(.state == "todo")'),
        ("list --json", 'select(.state | IN("In Progress", "Todo"))'),
        ("list --json", 'select(.state | test("Progress"))'),
        ("view PROD-42 --json", '.state != "Todo"'),
        ("project list", 'map(select(.status == "started"))'),
        ("list", 'map(select(.assignee == "Alice Nguyen"))'),
        ("list", 'map(select(.assignee == "me"))'),
        ("list", 'map(select(.state == "started"))'),
        ("list", 'map(select(.priority == "urgent"))'),
        ("list", 'map(select(.assignee == "Bob"))'),
        ("list", 'map(select(.labels | index("bug")))'),
    ],
)
def test_jq_does_not_look_for_a_value_that_the_data_spells_otherwise(lql, line, expression):
    assert "is like" in lql(*line.split(), "--jq", expression).error["message"]


@pytest.mark.parametrize(
    ("line", "expression"),
    [
        ("list --json", 'select(.state == "unstarted")'),
        ("list --json", 'select(.state == "canceled")'),
        ("list", 'map(select(.state == "Done" or .assignee == "nobody"))'),
        ("list", 'map(select(.state | test("todo"; "i")))'),
        ("list", 'map(select(.title | test("password")))'),
        ("list", 'map(.labels | join(","))'),
        ("view PROD-42 --json", '.labels.nodes | any(.name == "Bug")'),
    ],
)
def test_jq_may_look_for_a_value_that_no_row_has(lql, line, expression):
    lql(*line.split(), "--jq", expression).ok()


def test_a_view_under_json_has_the_relations_that_rust_lql_leaves_out(lql):
    lql("relate PROD-43 blocks PROD-7").ok()
    incoming = json.loads(lql("view PROD-7 --json").ok().out)["incoming_relations"]
    assert ("blocked-by", "PROD-43") in [(each["type"], each["id"]) for each in incoming]
