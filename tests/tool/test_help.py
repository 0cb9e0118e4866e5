"""`lql --help` is enough to start, and the other pages hide nothing that is needed."""

import re
import shlex

import pytest

from lql.catalog import CATALOG
from tests.harness import tokens


def test_the_front_page_is_small_and_each_of_its_lines_runs_as_written(lql):
    page = lql("--help").ok().out
    assert tokens(page) < 800
    assert lql("").out == page
    lines = re.findall(r"(?m)^(?:echo '(.*)' \| )?lql (?!COMMAND)((?:--save )?[a-z].*)$", page)
    assert len(lines) > 25
    for piped, line in lines:
        lql(*shlex.split(line, comments=True), input=piped).ok()


def test_help_all_names_every_command(lql):
    page = lql("help all").ok().out
    for command in CATALOG.commands():
        noun, _, verb = command.name.rpartition(" ")
        assert re.search(rf"(?m)^{noun}(?:.*[ |])?{verb}\b", page), command.name


def test_several_pages_come_at_once_and_explain_a_shared_flag_once(lql):
    names = ("create", "update", "list", "search", "project list")
    alone = [lql(f"help {name}").ok().out for name in names]
    together = lql("help", *names, "create").ok().out
    explained = re.findall(r"(?m)^  -.*", together)
    assert sorted(explained) == sorted(set(re.findall(r"(?m)^  -.*", "".join(alone))))
    for own, page in zip(alone, together.split("\n----\n"), strict=True):
        assert set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", own)) <= set(re.findall(r"--[\w-]+", page))


def test_a_guess_gets_the_page_of_its_command(lql):
    assert lql("issue edit PROD-42 -h").out == lql("help issue edit").out == lql("help update").out


def test_a_page_shows_what_people_need(lql):
    assert "--duplicate-of" in lql("close --help").out
    assert "--branch" in lql("start --help").out
    plan = re.search(r"(?s)\[\{.*\}\]", lql("apply --help").out)[0]
    assert len(lql.json("apply -", input=plan).data) == 3


@pytest.mark.parametrize("noun", ["auth", "sandbox", "skills", "project"])
def test_help_after_a_noun_shows_all_of_its_commands(lql, noun):
    page = lql(f"{noun} --help").ok().out
    assert page == lql(f"help {noun}").out
    assert page.count(f"lql {noun} ") > 1
