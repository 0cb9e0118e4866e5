"""Twice is once, for anyone and at any time: no write gives an object a name that is taken, unless it is forced."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from lql.catalog import CATALOG
from tests.laws.cases import WRITES, example_of, snapshot

CREATES = [
    command
    for command in WRITES
    if command.name.endswith(" create") and command.positional[0].name in ("name", "title")
]
each_create = pytest.mark.parametrize("command", CREATES, ids=lambda command: command.name)
ANOTHER = {"LQL_AGENT": "another"}


def creating(command, name):
    words = example_of(command)
    words[len(command.name.split())] = name
    return words


def refused(lql, server, *words):
    before = snapshot(server)
    run = lql.json(*words, env=ANOTHER)
    assert (run.code, run.error["subtype"]) == (6, "duplicate")
    assert snapshot(server) == before
    return run.error


def forced(lql, server, command, words):
    if command.kind.unique.is_enforced:
        assert "--force" not in refused(lql, server, *words, "--force")["hint"]
    else:
        assert lql.json(*words, "--force", env=ANOTHER).data["changes"]


@each_create
def test_a_create_refuses_a_taken_name_and_shows_who_has_it(lql, server, command):
    first = lql.json(*creating(command, "Fresh")).data
    assert lql.json(*creating(command, "Fresh")).data["op"] == first["op"]
    server.forget()
    error = refused(lql, server, *creating(command, "fresh"))
    assert (len(error["existing"]), server.stats["requests"]) == (1, 1)
    assert "Fresh" in lql.follow(error["hint"]).ok().out
    refused(lql, server, *creating(command, "Fresh"), "--dry-run")
    forced(lql, server, command, creating(command, "Fresh"))


@each_create
def test_a_rename_refuses_a_taken_name_but_not_its_own(lql, server, command):
    update = command.name.replace("create", "update")
    assert any(each.name == update for each in CATALOG.commands())
    for name in ("Fresh", "Other"):
        lql(*creating(command, name)).ok()
    lql(f"{update} Other --name OTHER").ok()
    renaming = [*update.split(), "other", "--name", "Fresh"]
    refused(lql, server, *renaming)
    refused(lql, server, *renaming, "--again")
    forced(lql, server, command, renaming)


@each_create
def test_what_was_removed_takes_no_name(lql, command):
    lql("undo", lql.json(*creating(command, "Fresh")).data["op"]).ok()
    lql(*creating(command, "Fresh"), env=ANOTHER).ok()


@each_create
def test_of_agents_that_give_one_name_at_once_one_does(lql, command):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda agent: lql(*creating(command, "Fresh"), env={"LQL_AGENT": agent}), "abc")
    assert sorted(run.code for run in runs) == [0, 6, 6]


def test_a_name_is_free_in_another_project_until_it_is_moved(lql, server):
    for noun in ("document", "milestone"):
        for project in ("Tokamak", "Observability"):
            lql(f"{noun} create Fresh --project {project}").ok()
    (ref,) = lql.json("document list --project Tokamak --where 'title = Fresh'").ids
    refused(lql, server, f"document update {ref} --project Observability")


def test_an_epic_takes_the_name_of_no_project(lql, server):
    refused(lql, server, "epic create Observability --team PROD")
    lql("epic create Fresh --team PROD").ok()
    refused(lql, server, "epic update Fresh --title Observability")
    lql("initiative create Observability").ok()
    refused(lql, server, "epic add Observability PROD-43")
    lql("epic add Observability PROD-43 --force").ok()
