"""Importing again adds only what is missing."""

import json

import pytest

from tests.harness import Cli
from tests.imports.files import BEADS, EACH, JIRA, blocks, imported, run

JOBS = "id,title,depends on\n1,Sand,\n2,Prime,1\n3,Paint,2\n"


def ids(done):
    return {row["ref"]: row["id"] for row in done.data}


@pytest.fixture
def elsewhere(server, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return Cli(tmp_path / "elsewhere", server.url)


@pytest.mark.parametrize("name", EACH)
def test_another_machine_writes_nothing_whatever_was_edited_in_linear(lql, server, elsewhere, name):
    first = ids(run(lql, name))
    for identifier in first.values():
        server.set(identifier, title="Reworded", description="Rewritten")
    before = server.records()
    assert ids(run(elsewhere, f"copy of {name}", EACH[name])) == first
    assert server.records() == before


def test_it_works_after_each_undo(lql, server, elsewhere):
    seen = set()
    for _ in range(3):
        done = run(lql, "jira.csv")
        assert ids(run(elsewhere, "jira.csv")) == ids(done)
        seen |= set(ids(done).values())
        assert [len(server.titled("Oil the chain")), len(server.issue(ids(done)["PROD-42"])["bodies"])] == [1, 1]
        lql("undo", done.data[0]["op"]).ok()
    assert len(seen) == 9


def test_a_later_export_adds_its_new_rows_links_and_comments(lql, server, elsewhere):
    first = ids(run(lql, "beads.jsonl"))
    later = BEADS.replace('"Soon"}', '"Soon"}, {"text": "Now"}').replace("discovered-from", "blocks")
    made = imported(elsewhere, server, "beads.jsonl", later + BEADS.splitlines()[0].replace("x-1", "x-5"))
    assert {ref: made[ref]["identifier"] for ref in first} == first
    assert made["x-2"]["bodies"] == ["ann wrote:\n\nSoon", "Now"]
    assert blocks(made["x-3"]) == {made[ref]["identifier"] for ref in ("x-1", "x-2", "x-5")}
    assert made["x-5"]["parent"] == first["x-2"]


DESCRIBED = "id,title,notes\n1,Sand,By hand\n2,Prime,Two coats\n3,Paint,Blue\n"


@pytest.mark.parametrize(("name", "text", "old"), [("a.csv", DESCRIBED, "Prime"), ("jira.csv", JIRA, "Fit a bell")])
def test_a_row_that_was_retitled_in_the_file_is_known(lql, name, text, old):
    assert ids(run(lql, name, text)) == ids(run(lql, name, text.replace(old, "Something else")))


def test_a_renumbered_plan_is_known(lql):
    first = ids(run(lql, "a.csv", JOBS))
    second = ids(run(lql, "a.csv", "id,title\n1,Wash\n2,Sand\n3,Prime\n4,Paint\n"))
    assert [second[ref] for ref in "234"] == list(first.values())
    assert second["1"] not in first.values()


@pytest.mark.parametrize("other", ["1,Dig\n2,Sow\n3,Water\n", "1,Sand\n2,Sow\n3,Water\n"])
def test_another_file_with_the_same_ids_is_imported(lql, server, other):
    run(lql, "a.csv", JOBS).ok()
    made = imported(lql, server, "b.csv", f"id,title\n{other}")
    assert [f"{ref},{issue['title']}" for ref, issue in made.items()] == other.split()


@pytest.mark.parametrize("same_machine", [True, False])
def test_it_resumes_after_a_rate_limit(lql, server, elsewhere, same_machine):
    text = "id,title,parent,blocked by\n" + "".join(f"{n},Job {n},{n // 2 or ''},{n - 1 or ''}\n" for n in range(1, 41))
    server.fault("rate_limit", match="issueCreate", skip=1, seconds=3000)
    assert run(lql, "a.csv", text).code != 0
    assert (len(server.titled("Job 1")), len(server.titled("Job 40"))) == (1, 0)
    server.forget()
    made = list(imported(lql if same_machine else elsewhere, server, "a.csv", text).values())
    assert [len(server.titled(f"Job {n}")) for n in range(1, 41)] == [1] * 40
    assert [blocks(issue) for issue in made[:-1]] == [{issue["identifier"]} for issue in made[1:]]


def test_two_plans_that_begin_alike_stay_apart_and_an_edited_description_is_known(lql):
    plan = "id,title,description\n1,Set up,{}\n2,{},\n3,{},\n"
    shop = ids(run(lql, "a.csv", plan.format("A shop", "Cart", "Pay")))
    assert run(lql, "a.csv", plan.format("A blog", "Post", "Feed")).code == 6
    blog = ids(run(lql, "a.csv", plan.format("A blog", "Post", "Feed"), "--force"))
    assert not set(shop.values()) & set(blog.values())
    assert ids(run(lql, "a.csv", plan.format("A blog", "Post", "Feed").replace("Post,", "Post,Daily"))) == blog


def test_a_namesake_that_is_added_above_is_the_new_one(lql, server):
    head, auth = "Task,Parent,Notes\n", "Auth,,\nWrite tests,Auth,\n"
    run(lql, "a.csv", head + auth).ok()
    run(lql, "a.csv", f"{head}Billing,,\nWrite tests,Billing,\n{auth}").ok()
    parents = [server.issue(each["parent"])["title"] for each in server.titled("Write tests")]
    assert sorted(parents) == ["Auth", "Billing"]


def test_a_namesake_under_another_parent_is_made(lql, server):
    for page in ("Auth", "Search", "Auth"):
        run(lql, "a.md", f"- [ ] {page} page\n  - [ ] Add tests\n", "--force").ok()
    assert len(server.titled("Add tests")) == 2


def test_so_is_one_for_another_project(lql, server):
    tasks = '{"tasks": [{"id": 1, "title": "Setup", "subtasks": []}]}'
    for more in ((), ("--project", "Tokamak"), ("--project", "Tokamak")):
        run(lql, "tasks.json", tasks, *more).ok()
    assert len(server.titled("Setup")) == 2


@pytest.mark.parametrize("cells", ["2031-02-28,Rent,A", "2031-01-31,Gas,A", "2031-01-31,Rent,B"])
def test_a_namesake_that_says_something_else_is_refused_until_forced(lql, server, cells):
    head = "Task,Due,Notes,Client\nSend invoice,"
    run(lql, "a.csv", f"{head}2031-01-31,Rent,A\n").ok()
    assert run(lql, "b.csv", head + cells).code == 6
    run(lql, "b.csv", head + cells, "--force").ok()
    run(lql, "b.csv", head + cells).ok()
    assert len(server.titled("Send invoice")) == 2


def test_a_known_row_that_differs_is_named(lql):
    run(lql, "jira.csv").ok()
    rows = run(lql, "jira.csv", JIRA.replace("09/Mar/31", "10/Mar/31")).data
    assert {row["ref"]: row["differs"] for row in rows if "differs" in row} == {"PROD-42": ["due"]}


def test_a_deleted_issue_is_named_and_stays_deleted(lql, server, elsewhere):
    prime = ids(run(lql, "a.csv", JOBS))["2"]
    lql("delete", prime, "--yes").ok()
    before = server.records()
    for machine in (lql, elsewhere):
        assert [row["id"] for row in run(machine, "a.csv", JOBS).data if row.get("deleted_in_linear")] == [prime]
    assert server.records() == before
    assert ids(run(lql, "a.csv", JOBS, "--force"))["2"] != prime


@pytest.mark.parametrize(
    ("head", "cells", "state"),
    [
        ("Status,Status Category,Resolution", "Rejected,In Progress,", "In Progress"),
        ("Status,Status Category,Resolution", "Resolved,In Progress,", "In Progress"),
        ("Section/Column,Completed At", "Done,", "Done"),
        ("Section/Column,Completed At", "To do,2025-01-02", "Done"),
    ],
)
def test_the_sources_own_sign_of_closing_counts_first(lql, server, head, cells, state):
    assert imported(lql, server, "a.csv", f"Summary,{head}\nSand,{cells}\n")["Sand"]["state"] == state


@pytest.mark.parametrize(
    ("head", "cells"),
    [("Done", "Todo,TRUE"), ("Done", "Done,no"), ("Completed", "Todo,yes"), ("Resolution", "Todo,Done")],
)
def test_a_cell_that_the_status_overrules_is_kept(lql, server, head, cells):
    issue = imported(lql, server, "a.csv", f"Task,Status,{head}\nSand,{cells}\n")["Sand"]
    assert f"{head}: {cells.partition(',')[2]}" in issue["description"]


def test_an_open_issue_with_the_title_is_not_made_again_until_forced(lql, server):
    (lql.cwd / "q.md").write_text("- [ ] Sand\n")
    lql("apply q.md --team PROD --new-project W").ok()
    assert run(lql, "q.md", "- [ ] Sand\n", "--project", "W").code == 6
    run(lql, "q.md", "- [ ] Sand\n", "--project", "W", "--force").ok()
    assert len(server.titled("Sand")) == 2


@pytest.mark.parametrize(
    ("more", "is_hers"),
    [('"name": "Alice Jones"', False), ('"email": "alice@else.test"', False), ('"name": "Alice Moreau"', True)],
)
def test_a_login_with_anothers_name_is_not_assigned(lql, server, more, is_hers):
    text = f'[{{"number": 1, "title": "Sand", "state": "OPEN", "assignees": [{{"login": "alice", {more}}}]}}]'
    (issue,) = imported(lql, server, "a.json", text).values()
    assert (bool(issue["assignee"]), "alice (" in issue["description"]) == (is_hers, not is_hers)


def test_a_row_with_only_the_id_of_an_issue_is_refused_until_forced(lql, server):
    ship = ids(run(lql, "a.csv", f"{JOBS}4,Ship,\n"))["4"]
    before = server.records()
    assert run(lql, "a.csv", f"{JOBS}4,Audit,2\n").code == 6
    assert server.records() == before
    assert ids(run(lql, "a.csv", f"{JOBS}4,Audit,2\n", "--force"))["4"] != ship


@pytest.mark.parametrize(
    ("part", "old", "new"), [("assignee", "alice", "bob"), ("labels", "Bug", "Feature"), ("estimate", "3", "5")]
)
def test_a_row_that_differs_only_in_a_name_or_its_points_is_named(lql, part, old, new):
    rows = [run(lql, "a.csv", f"title,{part}\nSand,{cell}\n").data[0] for cell in (old, old, new)]
    assert [row.get("differs") for row in rows] == [None, None, [part]]


@pytest.mark.parametrize("same_machine", [True, False])
@pytest.mark.parametrize("above", ["alice,Todo", ",Todo", "bob,In Progress"])
def test_namesakes_are_told_apart_by_their_cells_in_any_order(lql, server, elsewhere, same_machine, above):
    head, old, new = "Task,Assignee,Status\n", "Onboard,bob,Todo\n", f"Onboard,{above}\n"
    first = ids(run(lql, "a.csv", head + old))["Onboard"]
    machine = lql if same_machine else elsewhere
    added, known = ids(run(machine, "a.csv", head + new + old)).values()
    assert (known, f"{server.issue(added)['assignee'] or ''},{server.issue(added)['state']}") == (first, above)
    assert [*ids(run(machine, "a.csv", head + old + new)).values()] == [first, added]
    assert len(server.titled("Onboard")) == 2


def test_namesakes_that_fit_an_issue_equally_are_refused(lql, server):
    run(lql, "a.csv", "Task,Assignee\nOnboard,alice\n").ok()
    assert run(lql, "a.csv", "Task,Assignee\nOnboard,carmen\nOnboard,bob\n").code == 6
    assert len(server.titled("Onboard")) == 1


def test_an_equal_row_that_is_added_is_made(lql, server):
    for count in (1, 2, 2):
        run(lql, "a.csv", "Task,Assignee\n" + "Onboard,bob\n" * count).ok()
        assert len(server.titled("Onboard")) == count


def of_github(repository, *, dated, day=1, titles=("Sand", "Prime")):
    rows = [{"number": number, "title": title, "state": "CLOSED"} for number, title in enumerate(titles, 1)]
    for row in rows:
        row |= {"url": f"https://github.com/{repository}/issues/{row['number']}"} if repository else {}
        row |= {"createdAt": f"2024-05-0{day}T07:08:0{row['number']}Z"} if dated else {}
    return json.dumps(rows)


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(("was", "now"), [("", "acme/shop"), ("acme/shop", ""), ("ann/shop", "acme/shop")])
def test_github_rows_are_known_whatever_their_repository_is_called(lql, server, was, now, dated):
    first = [*ids(run(lql, "a.json", of_github(was, dated=dated))).values()]
    server.set(first[1], title="Reworded")
    later = [*ids(run(lql, "a.json", of_github(now, dated=dated, titles=("Sand", "Prime", "Paint")))).values()]
    assert later[:2] == first
    assert later[2] not in first


def test_a_deleted_issue_stays_deleted_under_the_repositorys_new_name(lql, server):
    lql("delete", ids(run(lql, "a.json", of_github("", dated=True)))["#2"], "--yes").ok()
    assert run(lql, "a.json", of_github("acme/shop", dated=True)).data[1]["deleted_in_linear"]


def test_another_repository_is_imported_and_one_that_looks_the_same_is_refused(lql, server):
    run(lql, "a.json", of_github("acme/shop", dated=True)).ok()
    assert run(lql, "b.json", of_github("acme/blog", dated=False)).code == 6
    run(lql, "b.json", of_github("acme/blog", dated=True, day=2, titles=("Sand", "Post"))).ok()
    assert [len(server.titled(title)) for title in ("Sand", "Prime", "Post")] == [2, 1, 1]


def test_two_sheets_of_one_day_stay_apart(lql, server):
    for title in ("Sand", "Dig"):
        run(lql, "a.csv", f"id,title,created\n1,{title},2024-05-06\n").ok()
        assert len(server.titled(title)) == 1


def bodies(server, title):
    (issue,) = server.titled(title)
    return server.issue(issue["identifier"])["bodies"]


@pytest.mark.parametrize("agent", [{}, {"LQL_AGENT": "ant"}])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_name_that_another_row_reveals_changes_nothing(lql, server, order, agent):
    alone = (
        "Summary,Issue key,Issue id,Assignee,Assignee Id,Description,Comment,Comment\n"
        "Sand,J-1,1,,,Ask [~accountid:5b],04/Nov/24 10:00 AM;5b;Seen by [~accountid:5b],"
    )
    texts = [f"{alone}\n", f"{alone}\nPrime,J-2,2,Bob Okafor,5b,,,\n"]
    for text in (*(texts[at] for at in order), f"{alone}04/Nov/24 10:00 AM;5b;Twice\n".replace("10:00", "11:00")):
        (lql.cwd / "a.csv").write_text(text)
        assert "differs" not in lql.json("import a.csv --team PROD", env=agent).data[0]
    name = ["5b", "Bob Okafor"][order[0]]
    assert set(bodies(server, "Sand")) == {f"{name} wrote:\n\nSeen by `@{name}`", "5b wrote:\n\nTwice"}
    assert len(bodies(server, "Sand")) == 2


def test_a_comment_that_was_edited_at_the_source_is_named_and_not_posted(lql, server, elsewhere):
    def export(*texts):
        said = [{"id": f"C{n}", "author": {"login": "ann"}, "body": text} for n, text in enumerate(texts)]
        return json.dumps([{"number": 1, "title": "Sand", "state": "OPEN", "comments": said}])

    run(lql, "a.json", export("Not yet")).ok()
    for _ in range(2):
        assert run(elsewhere, "a.json", export("Soon", "Now")).data[0]["differs"] == ["comments"]
    assert sorted(bodies(server, "Sand")) == ["ann wrote:\n\nNot yet", "ann wrote:\n\nNow"]


def test_clickups_comments_are_posted_one_by_one(lql, server):
    said = [{"text": text, "by": "ann", "date": "11/24/2024, 9:00:00 AM"} for text in ("Soon", "Now")]
    for count in (1, 2):
        cell = json.dumps(said[:count]).replace('"', '""')
        run(lql, "a.csv", f'Task ID,Task Name,Comments\n8a,Sand,"{cell}"\n').ok()
    assert sorted(bodies(server, "Sand")) == ["ann wrote:\n\nNow", "ann wrote:\n\nSoon"]


FAMILIES = [
    ("Summary,Issue key,Issue id,Parent\n", "Epic,J-1,401,\n", "Story,J-2,402,401\nStep,J-3,403,402\n"),
    ("id,title,parent\n", "1,Epic,\n", "2,Story,1\n3,Step,2\n"),
    ("Task,Parent\n", "Epic,\n", "Story,Epic\nStep,Story\n"),
]


@pytest.mark.parametrize(("head", "epic", "below"), FAMILIES)
def test_a_parent_that_comes_later_is_given_and_can_be_undone(lql, server, head, epic, below):
    story, step = ids(run(lql, "a.csv", head + below)).values()
    done = run(lql, "a.csv", head + epic + below)
    parent, *known = ids(done).values()
    assert (known, server.issue(story)["parent"]) == ([story, step], parent)
    assert not any("differs" in row or row["changes"] for row in run(lql, "a.csv", head + epic + below).data)
    lql("undo", done.data[0]["op"]).ok()
    assert (server.titled("Epic"), [each["parent"] for each in server.titled("Story")]) == ([], [None])


@pytest.mark.parametrize(("head", "epic", "below"), FAMILIES)
def test_rows_are_known_without_their_parent_and_keep_the_one_that_linear_has(lql, server, head, epic, below):
    _, story, step = ids(run(lql, "a.csv", head + epic + below)).values()
    assert [*ids(run(lql, "a.csv", head + below)).values()] == [story, step]
    for parent in ("PROD-43", None):
        lql(f"update {story} --parent {parent or 'none'}").ok()
        assert run(lql, "a.csv", head + epic + below).data[1]["differs"] == ["parent"]
        assert server.issue(story)["parent"] == parent


@pytest.mark.parametrize(("head", "epic", "below"), FAMILIES)
def test_a_parent_that_came_later_and_was_removed_stays_away(lql, server, head, epic, below):
    story, _ = ids(run(lql, "a.csv", head + below)).values()
    run(lql, "a.csv", head + epic + below).ok()
    lql(f"update {story} --parent none").ok()
    assert run(lql, "a.csv", head + epic + below).data[1]["differs"] == ["parent"]
    assert server.issue(story)["parent"] is None


def test_a_sub_issue_has_only_the_project_that_its_row_names(lql, server):
    made = imported(lql, server, "a.csv", "Task,Parent,Project\nEpic,,Tokamak\nBare,Epic,\nOther,Epic,Nowhere\n")
    assert [issue["project"] for issue in made.values()] == ["Tokamak", None, None]


def test_following_a_hint_afterwards_makes_no_second_issue_and_says_what_it_left(lql, server):
    text = "Task,Project,Labels\nSand,Old,grit\n"
    first = ids(run(lql, "a.csv", text))
    done = run(lql, "a.csv", text, "--map", "Old=Tokamak", "--create-labels")
    assert (ids(done), done.data[0]["differs"]) == (first, ["labels", "project"])


def test_a_retitled_row_whose_time_is_read_in_another_zone_is_not_made_again(lql, server):
    head = "Summary,Issue key,Issue id,Created\n"
    run(lql, "a.csv", f"{head}Sand,J-1,1,03/Feb/25 1:05 PM\n").ok()
    assert run(lql, "a.csv", f"{head}Sand it,J-1,1,03/Feb/25 6:35 PM\n").code == 6


@pytest.mark.parametrize("card", ["5f1c2a9be4b0d13a7c000001", "86a3xk2mp", "1204500000000001"])
def test_a_card_is_known_whatever_its_other_cells_say(lql, card):
    text = f"Card ID,Card Name,Last Activity Date\n{card},Sand,"
    assert ids(run(lql, "a.csv", text + "2025-01-01")) == ids(run(lql, "a.csv", text + "2025-02-01"))


@pytest.mark.parametrize("row", ["Renew licence,Ends in May", "Renew licence,", "Pay the council,Ends in May"])
def test_a_corrected_title_is_refused(lql, row):
    head = "Task,Notes\nSand,\nPrime,\n"
    run(lql, "a.csv", f"{head}Renew lisence,Ends in May\n").ok()
    assert run(lql, "a.csv", f"{head}{row}\n").code == 6


def test_a_row_that_only_its_number_ties_is_refused(lql, server):
    run(lql, "a.json", of_github("", dated=False, titles=("Set up", "Add README"))).ok()
    other = of_github("", dated=False, titles=("Set up", "Dark mode"))
    assert run(lql, "b.json", other).code == 6
    run(lql, "b.json", other, "--force").ok()
    assert len(server.titled("Dark mode")) == 1


def test_a_run_counts_only_what_it_has_made(lql, server, elsewhere):
    text = "id,title\n" + "".join(f"{n},Job {n}\n" for n in range(1, 41))
    server.fault("rate_limit", match="issueCreate", skip=1, seconds=3000)
    assert run(lql, "a.csv", text).code != 0
    server.forget()
    run(elsewhere, "a.csv", text).ok()
    said = lql("import a.csv --team PROD").toon
    assert (said.get("created"), said["already_imported"]) == (None, 40)


LINKED = (
    "Summary,Issue key,Issue id,Status,Inward issue link (Blocks),Outward issue link (Blocks),"
    "Outward issue link (Relates),Outward issue link (Duplicate),Comment\nSand,J-1,1,To Do,,,,,\nPrime,J-2,2,"
)


def differing(done):
    return {row["ref"]: row["differs"] for row in done.data if "differs" in row}


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("To Do,,,,", "Duplicate,,,,J-1", ["state", "duplicate_of"]),
        ("To Do,J-1,,,", "To Do,,J-1,,", ["blocks"]),
        ("To Do,,,J-1,", "To Do,J-1,,,", ["blocked_by"]),
        ("To Do,,,,", "To Do,K-9,,,", ["blocked_by"]),
        ("To Do,,,,", "In Progress,,,,", ["state"]),
    ],
)
def test_a_link_or_status_that_would_change_what_is_there_is_only_named(lql, server, old, new, differs):
    run(lql, "a.csv", f"{LINKED}{old},\n").ok()
    before = server.records()
    assert differing(run(lql, "a.csv", f"{LINKED}{new},\n")) == {"J-2": differs}
    assert server.records() == before


@pytest.mark.parametrize("cells", ["Duplicate,,,,J-1,", "To Do,J-1,,,,", "To Do,,,J-1,,"])
def test_a_link_that_is_there_is_not_named_even_without_its_other_row(lql, cells):
    for text in (LINKED, LINKED, LINKED.replace("Sand,J-1,1,To Do,,,,,\n", "")):
        assert differing(run(lql, "a.csv", f"{text}{cells}\n")) == {}


@pytest.mark.parametrize("name", EACH)
def test_an_unchanged_file_differs_in_nothing(lql, name):
    run(lql, name).ok()
    assert differing(run(lql, name)) == {}


@pytest.mark.parametrize("cells", ["Globex,Globex", '"Globex\nLtd",Globex'])
def test_a_changed_cell_of_no_known_meaning_is_named(lql, cells):
    head = "Summary,Issue key,Issue id,Client,Payer\nSand,J-1,1,"
    run(lql, "a.csv", f"{head}Acme,Globex\n").ok()
    assert differing(run(lql, "a.csv", f"{head}{cells}\n")) == {"J-1": ["Client"]}


@pytest.mark.parametrize("came_later", [False, True])
def test_a_deleted_comment_or_blocker_is_named_and_stays_deleted(lql, server, came_later):
    if came_later:
        run(lql, "a.csv", f"{LINKED}To Do,,,,,\n").ok()
    text = f"{LINKED}To Do,J-1,,,,04/Nov/24 10:00 AM;5b;Seen\n"
    sand, prime = ids(run(lql, "a.csv", text)).values()
    lql("unlink", sand, prime).ok()
    lql("comment", "delete", lql.json("comments", prime).data[0]["id"], "--yes").ok()
    before = server.records()
    assert differing(run(lql, "a.csv", text)) == {"J-2": ["blocked_by", "comments"]}
    assert prime in lql("import a.csv --team PROD").toon["deleted_in_linear"]
    assert server.records() == before
    forced = run(lql, "a.csv", text, "--force")
    lql("undo", forced.data[1]["op"]).ok()
    run(lql, "a.csv", text).ok()
    assert (blocks(server.issue(sand)), len(bodies(server, "Prime"))) == ({prime}, 1)


@pytest.mark.parametrize("later", ["Sand,WEB-7,7,{},", "Sand,WEB-7,7,{},With a machine", "Sand it,WEB-7,7,{},"])
def test_a_jira_issue_that_moved_to_another_project_is_known(lql, server, elsewhere, later):
    head, created = "Summary,Issue key,Issue id,Created,Description\n", "03/Mar/25 9:15 AM"
    (sand,) = ids(run(lql, "a.csv", f"{head}Sand,CART-2,7,{created},By hand\n")).values()
    assert ids(run(elsewhere, "a.csv", head + later.format(created))) == {"WEB-7": sand}
    assert run(elsewhere, "a.csv", head + later.format("03/Mar/25 2:45 PM")).code == 6
    assert ids(run(elsewhere, "a.csv", f"{head}Dig,YARD-1,7,09/Apr/25 9:00 AM,"))["YARD-1"] != sand


@pytest.mark.parametrize(
    ("name", "head", "form"), [("a.md", "", "- [ ] T00{} {}\n"), ("a.csv", "id,title\n", "{},{}\n")]
)
def test_a_row_that_was_retitled_in_linear_and_renumbered_in_the_file_is_known(
    lql, server, elsewhere, name, head, form
):
    def text(*titles):
        return head + "".join(form.format(*each) for each in enumerate(titles, 1))

    first = [*ids(run(lql, name, text("Sand", "Prime", "Paint"))).values()]
    server.set(first[2], title="Put the colour on")
    wash, *known = ids(run(elsewhere, name, text("Wash", "Sand", "Prime", "Paint"))).values()
    assert (known, wash in first) == (first, False)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_another_machine_leaves_a_deleted_comment_unless_it_may_never_have_been_sent(lql, server, elsewhere, order):
    rows = ["Sand,J-1,1,04/Nov/24 10:00 AM;5b;Seen,{}\n", "Prime,J-2,2,,\n"]
    text = "Summary,Issue key,Issue id,Comment,Comment\n" + "".join(rows[at] for at in order)
    sand = ids(run(lql, "a.csv", text.format("")))["J-1"]
    lql("comment", "delete", lql.json("comments", sand).data[0]["id"], "--yes").ok()
    done, is_last = run(elsewhere, "a.csv", text.format("05/Nov/24 10:00 AM;5b;New")), order[-1] == 0
    assert ("deleted in Linear" in done.err) is not is_last
    assert sorted(bodies(server, "Sand")) == ["5b wrote:\n\nNew", *["5b wrote:\n\nSeen"] * is_last]


@pytest.mark.parametrize("same_machine", [True, False])
def test_an_interrupted_import_gets_its_comments_and_its_duplicate_link(lql, server, elsewhere, same_machine):
    said = [{"text": f"Remark {n}"} for n in range(60)]
    items = [{"title": "Copy", "status": "canceled", "duplicate of": "Sand", "comments": said}, {"title": "Sand"}]
    server.fault("rate_limit", match="commentCreate", skip=1, seconds=3000)
    assert run(lql, "a.json", json.dumps(items)).code != 0
    assert (server.titled("Sand"), 0 < len(bodies(server, "Copy")) < 60) == ([], True)
    server.forget()
    made = imported(lql if same_machine else elsewhere, server, "a.json", json.dumps(items))
    assert made["Copy"]["relations"] == {("duplicate", made["Sand"]["identifier"])}
    query = "query($id:String!){issue(id:$id){comments(first:200){nodes{id}}}}"
    assert len(server.gql(query, id=made["Copy"]["identifier"])["issue"]["comments"]["nodes"]) == 60


def test_a_size_does_not_differ_from_its_points(lql, server):
    assert imported(lql, server, "a.csv", "Task,Size\nSand,M\n")["Sand"]["estimate"] == 3
    done = run(lql, "a.csv", "Task,Size\nSand,M\n").ok()
    assert "differs" not in done.out + done.err


def test_a_relation_that_another_machine_has_made_meanwhile_is_no_conflict(lql, server, elsewhere):
    sand, prime, _ = ids(run(lql, "a.csv", JOBS.replace(",1\n", ",\n"))).values()
    server.fault("rate_limit", match="issueRelationCreate", seconds=3000)
    assert run(lql, "a.csv", JOBS).code != 0
    server.forget()
    run(elsewhere, "a.csv", JOBS).ok()
    lql("retry", lql.json("log").data[0]["op"]).ok()
    assert [*server.issue(sand)["relations"]] == [("blocks", prime)]


def test_two_machines_at_once_make_the_very_same_objects(lql, server, elsewhere):
    server.fault("rate_limit", match="issueCreate", seconds=3000)
    assert run(lql, "a.csv", JOBS).code != 0
    server.forget()
    run(elsewhere, "a.csv", JOBS).ok()
    before = server.records()
    server.forget()
    lql("retry", lql.json("log").data[0]["op"]).ok()
    sent = json.dumps([each["variables"] for each in server.stats["operations"]])
    relations = [uuid for uuid, (kind, _) in before.items() if kind == "IssueRelation" and uuid in sent]
    assert (server.records(), len(relations)) == (before, 2)


def test_two_machines_at_once_make_the_same_labels(lql, server, elsewhere):
    line = ("a.csv", "Task,Labels\nSand,dusty\n", "--create-labels")
    server.fault("rate_limit", match="issueCreate", seconds=3000)
    assert run(lql, *line).code != 0
    server.forget()
    run(elsewhere, *line).ok()
    before = server.records()
    lql("retry", lql.json("log").data[0]["op"]).ok()
    assert server.records() == before


@pytest.mark.parametrize("heading", ["parent", "blocks", "blocked by", "related", "duplicate of"])
def test_a_reference_to_a_deleted_issue_goes_to_the_foot(lql, server, heading):
    text = f"id,title,status,{heading}\n1,Sand,Todo,\n2,Prime,Todo,\n"
    lql("delete", ids(run(lql, "a.csv", text))["1"], "--yes").ok()
    done = run(lql, "a.csv", text + "3,Paint,Canceled,1\n")
    assert (done.data[2]["not_carried_over"], f"from {heading}" in done.err) == ([f"{heading}: 1"], True)
    assert f"{heading}: 1" in server.issue(done.data[2]["id"])["description"]


def test_second_zero_is_a_second_like_any_other(lql):
    bead = '{"id":"x-1","title":"Sand","status":"closed","issue_type":"task","created_at":"2025-01-02T10:23:00-08:00"}'
    run(lql, "a.jsonl", bead).ok()
    assert run(lql, "a.jsonl", bead.replace("x-1", "web-1")).code == 6


def test_one_more_comment_in_the_same_minute_is_new(lql, server, elsewhere):
    def export(*texts):
        cells = ",".join(f"04/Feb/25 9:00 AM;ann;{text}" for text in texts)
        return f"Summary,Issue key,Issue id,Comment,Comment,Comment\nSand,J-1,1,{cells}\n"

    (sand,) = ids(run(lql, "a.csv", export("One", "Two"))).values()
    assert "deleted" not in run(elsewhere, "a.csv", export("One", "Two", "Three")).err
    assert len(server.issue(sand)["bodies"]) == 3


@pytest.mark.parametrize(
    ("first", "second", "flags", "lacked"),
    [
        ("Owner\nFix,alice-n", "Owner\nFix,alice-n", ["--map", "alice-n=alice"], ["assignee"]),
        ("Labels\nFix,type: bug", "Labels\nFix,type: bug", ["--map", "type: bug=Bug"], ["labels"]),
        ("Reporter,Assignee\nFix,Gone,Left", "Reporter,Assignee\nFix,Gone,Gone", [], ["assignee"]),
        ("Milestone\nFix,1.10", "Milestone\nFix,1.1", [], ["milestone"]),
        ("Owner,Labels\nFix,alice-n,defect", "Owner,Labels\nFix,alice-n,defect", [], None),
    ],
)
def test_a_value_is_not_taken_for_imported_because_the_foot_has_its_letters(lql, first, second, flags, lacked):
    run(lql, "jobs.csv", f"Task,{first}\n").ok()
    assert run(lql, "jobs.csv", f"Task,{second}\n", *flags).data[0].get("differs") == lacked


def test_a_label_that_the_team_has_gained_since_is_named_as_lacking(lql):
    run(lql, "jobs.csv", text := "Task,Labels\nFix,defect\n").ok()
    lql("labels create defect").ok()
    assert run(lql, "jobs.csv", text).data[0]["differs"] == ["labels"]
