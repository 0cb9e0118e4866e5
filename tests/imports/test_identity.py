"""A tracker's row stays its issue, whatever is edited on either side."""

import json
from itertools import product

import pytest

from tests.harness import Cli
from tests.imports.files import run
from tests.imports.test_accounts import as_csv


def jira(n, home, title, text):
    own = {"Issue key": f"{home.upper()}-{n}", "Issue id": 100 + n, "Created": f"03/Feb/25 1:{n:02} PM"}
    return {"Summary": title, "Description": text, "Status": "Done"} | own


def github(n, home, title, text):
    own = {"number": n, "url": f"https://github.com/acme/{home}/issues/{n}", "createdAt": f"2025-02-03T13:{n:02}:07Z"}
    return {"title": title, "body": text, "state": "CLOSED"} | own


def undated_github(n, _, title, text):
    return github(n, "web", title, text) | {"createdAt": None}


def linear(n, home, title, text):
    own = {"ID": f"{home.upper()}-{n}", "UUID": f"{n:08}-0000-4000-8000-000000000000", "Team": home, "Creator": ""}
    return {"Title": title, "Description": text, "Status": "Done"} | own


def linear_without_uuids(n, _, title, text):
    return linear(n, "web", title, text) | {"UUID": "", "Created": f"2025-02-03T13:{n:02}:07Z"}


def beads(n, _, title, text):
    own = {"id": f"x-{n}", "created_at": f"2025-02-03T13:{n:02}:07.123456-05:00", "issue_type": "task"}
    return {"title": title, "description": text, "status": "closed"} | own


def send(machine, rows):
    is_csv = "title" not in rows[0]
    return run(machine, "a.csv" if is_csv else "a.json", as_csv(rows) if is_csv else json.dumps(rows))


@pytest.mark.parametrize("row", [jira, github, undated_github, linear, linear_without_uuids, beads])
def test_no_edits_on_either_side_give_a_second_issue(lql, server, tmp_path, row):
    (tmp_path / "elsewhere").mkdir()
    teams = server.gql("{teams{nodes{id key}}}")["teams"]["nodes"]
    other_team = next(team["id"] for team in teams if team["key"] != "PROD")
    in_linear = [*product((False, True), repeat=4)]
    first = send(lql, [row(n, "web", f"Job {n}", "As it was") for n in range(1, len(in_linear) + 1)]).ids
    uuids = [server.issue(identifier)["id"] for identifier in first]
    for uuid, (retitled, rewritten, moved, archived) in zip(uuids, in_linear, strict=True):
        edits = [("title", "Reworded")] * retitled + [("description", "Rewritten")] * rewritten
        server.set(uuid, priority=2, **dict(edits + [("teamId", other_team)] * moved))
        if archived:
            server.gql("mutation($id:String!){issueArchive(id:$id){success}}", id=uuid)
    now, before = [server.issue(uuid)["identifier"] for uuid in uuids], server.records()
    machines = (lql, Cli(tmp_path / "elsewhere", server.url))
    for machine, home, title, text in product(machines, ("web", "app"), ("Job", "Chore"), ("As it was", "New")):
        assert send(machine, [row(n, home, f"{title} {n}", text) for n in range(1, len(now) + 1)]).ids == now
    assert server.records() == before


@pytest.mark.parametrize("has_foot", [True, False])
@pytest.mark.parametrize(
    ("row", "was", "now"),
    [
        (jira, {}, {"Created": "03/Feb/25 6:31 PM"}),
        (jira, {}, {"Created": ""}),
        (jira, {}, {"Issue id": ""}),
        (jira, {"Issue id": ""}, {}),
        (github, {}, {"createdAt": None}),
        (github, {"createdAt": None}, {}),
        (github, {}, {"url": None, "createdAt": None}),
        (github, {}, {"number": 9, "url": "https://github.com/acme/app/issues/9"}),
        (linear_without_uuids, {"UUID": "7a000000-0000-4000-8000-000000000000"}, {}),
    ],
)
def test_nor_does_an_export_that_gives_the_identity_otherwise(lql, server, row, was, now, has_foot):
    (first,) = send(lql, [row(1, "web", "Sand", "By hand") | was]).ids
    server.set(first, title="Reworded", **{} if has_foot else {"description": "Rewritten"})
    before = server.records()
    assert send(lql, [row(1, "web", "Sand it", "With a machine") | now]).code in (0, 6)
    assert server.records() == before


def test_a_row_that_had_no_identity_is_known_once_it_has_one(lql, server):
    (first,) = send(lql, [jira(1, "web", "Sand", "") | {"Created": ""}]).ids
    server.set(first, title="Reworded", description="Rewritten")
    assert send(lql, [jira(1, "web", "Sand", "")]).ids == [first]


def test_two_repositories_in_one_file_stay_apart_though_made_in_one_second(lql, server):
    rows = [github(1, home, f"Start {home}", "") for home in ("web", "app")]
    first = send(lql, rows).ids
    assert ([server.issue(each)["title"] for each in first], send(lql, rows[::-1]).ids) == (
        ["Start web", "Start app"],
        first[::-1],
    )
