"""A row's id, URL and time of creation say whether it is an earlier issue."""

import json

import pytest

from tests.imports.files import run
from tests.imports.test_again import bodies, ids

AZURE = "ID,Work Item Type,Title,Created Date\n", "410{n},Task,{title},2025-03-0{n} 10:22 AM\n"
GITLAB = "Issue ID,Title,URL\n", "{n},{title},https://gitlab.com/acme/shop/-/issues/{n}\n"
ASANA = "Task ID,Name,Created At\n", "120450000000000{n},{title},2025-03-0{n}\n"
BUGS = "ID,Title\n", "BUG-{n},{title}\n"
KEYS = "Issue key,Summary\n", "J-{n},{title}\n"


def send(lql, form, titles, *more):
    return run(lql, "a.csv", form[0] + "".join(form[1].format(n=n, title=titles[n]) for n in titles), *more)


@pytest.mark.parametrize(("form", "code"), [(AZURE, 0), (GITLAB, 0), (ASANA, 0), (BUGS, 6), (KEYS, 6)])
def test_a_namesake_of_a_row_that_left_is_new_or_in_doubt(lql, server, form, code):
    send(lql, form, {1: "Update", 2: "Sand", 3: "Prime"}).ok()
    later = {2: "Sand", 3: "Prime", 4: "Update"}
    assert (send(lql, form, later).code, len(server.titled("Update"))) == (code, 1 if code else 2)
    assert ids(send(lql, form, later, "--force")) == ids(send(lql, form, later))
    assert len(server.titled("Update")) == 2


@pytest.mark.parametrize("form", [AZURE, GITLAB, ASANA])
def test_a_retitled_row_is_known_among_new_ones(lql, form):
    first = send(lql, form, {1: "Sand", 2: "Prime"}).ids
    known, *new = send(lql, form, {2: "Undercoat", 3: "Paint", 4: "Dry"}).ids
    assert (known, set(new) & set(first)) == (first[1], set())


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_url_is_known_from_another_kind_of_file(lql, order):
    issue = {"number": 3, "title": "Sand", "url": "https://github.com/acme/shop/issues/3"}
    item = {"id": "PVTI_a", "title": "Sand", "content": issue | {"type": "Issue"}}
    files = [[issue | {"state": "CLOSED"}], {"items": [item | {"status": "Done"}]}]
    first, second = (run(lql, "a.json", json.dumps(files[at])).ids for at in order)
    assert first == second


def test_the_url_of_a_page_is_no_mark(lql, server):
    for title in ("Fix the header", "Add a footer"):
        run(lql, "a.csv", f"Title,URL\n{title},https://example.com/pricing\n").ok()
        assert len(server.titled(title)) == 1


@pytest.mark.parametrize("step", [1, -1])
def test_one_row_of_another_repository_puts_the_others_in_doubt(lql, server, step):
    def repository(title, *more):
        rows = [{"number": n, "title": each, "state": "OPEN"} for n, each in enumerate(("Set up", title), 1)]
        return run(lql, "a.json", json.dumps(rows[::step]), *more)

    made = {"Cart": repository("Cart").ids}
    for title in ("Feed", "Maps"):
        assert repository(title).code == 6
        made[title] = repository(title, "--force").ids
    assert {title: repository(title).ids for title in made} == made
    assert len(server.titled("Set up")) == 3


def test_another_url_and_time_make_a_namesake_new(lql, server):
    for day, home in enumerate(("shop", "blog"), 1):
        own = {"url": f"https://github.com/acme/{home}/issues/1", "createdAt": f"2024-05-0{day}T07:08:09Z"}
        run(lql, "a.json", json.dumps([{"number": 1, "title": "Dashboard", "state": "OPEN"} | own])).ok()
    assert len(server.titled("Dashboard")) == 2


def test_a_comment_is_known_however_its_author_is_spelt(lql, server):
    head = "Summary,Issue key,Issue id,Comment,Comment\nSand,J-1,1,"
    for said in ("{0}ann;Agreed,", "{0}5b:1f;Agreed,", "{0}bob;Agreed,{0}ann;Agreed"):
        run(lql, "a.csv", head + said.format("04/Nov/24 10:00 AM;")).ok()
        assert len(bodies(server, "Sand")) == said.count("Agreed")


def test_not_a_problem_is_canceled(lql, server):
    (made,) = run(lql, "a.csv", "Summary,Issue key,Status,Resolution\nSand,J-1,Closed,Not A Problem\n").ids
    assert server.issue(made)["state"] == "Canceled"


@pytest.mark.parametrize("heading", ["Person", "Owned By"])
def test_other_words_for_the_assignee(lql, server, heading):
    (made,) = run(lql, "a.csv", f"Task,{heading}\nSand,bob\n").ids
    assert server.issue(made)["assignee"] == "bob"


def test_a_warning_keeps_a_url_whole(lql):
    url = "https://github.com/acme/shop/issues/1#issuecomment-1234567890"
    said = [{"author": {"login": "ann"}, "body": "Buy", "isMinimized": True, "url": url}]
    assert (
        url in run(lql, "a.json", json.dumps([{"number": 1, "title": "Sand", "state": "OPEN", "comments": said}])).err
    )


def test_an_unknown_resolution_is_a_warning(lql):
    done = run(lql, "a.csv", "Summary,Issue key,Status,Resolution\nSand,J-1,Closed,Sent to the vendor\n")
    assert "not carried over from Resolution" in done.err


def test_a_status_that_gives_up_is_canceled_and_an_unknown_one_is_a_warning(lql, server):
    given_up = ("Withdrawn", "Not Doing", "Void", "No Longer Required", "Closed - Duplicate", "Closed (Won't Fix)")
    statuses = (*given_up, "Rejected - by legal", "Done - Archived", "Handed over")
    rows = "".join(f"Job {n},J-{n},{status},Done,Done\n" for n, status in enumerate(statuses))
    done = run(lql, "a.csv", "Summary,Issue key,Status,Status Category,Resolution\n" + rows)
    assert [server.issue(each)["state"] for each in done.ids] == ["Canceled"] * 7 + ["Done"] * 2
    assert any("Handed over" in line and "unknown status" in line for line in done.err.splitlines())


def test_an_entity_is_no_difference(lql, server):
    text = "Summary,Issue key,Description\nSand,J-1,a &amp; b\n"
    server.set(run(lql, "a.csv", text).ids[0], description="a & b")  # as Linear stores it
    assert "differs" not in run(lql, "a.csv", text).data[0]
