"""Law 4: a bulk write touches what `list` shows for the same selecting words, and no selecting word changes a field."""

import random
import shlex

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.grammar.spellings import Spellings, spellings_of
from lql.model.options import Role
from tests.laws.cases import WRITES, sample, snapshot

LIST = CATALOG.named("list")
BULK = [command for command in WRITES if not command.filters and any(o.name == "where" for o in command.options)]
each_bulk_write = pytest.mark.parametrize("command", BULK, ids=lambda command: command.name)
FILTERS = sorted(
    {
        (f"--{name}", *[sample(LIST, spelling.option)] * spelling.takes_value)
        for name, spelling in Spellings(LIST).every()
        if spelling.gives and LIST.role_of(spelling.option) is Role.SELECT and len(name) > 1
        if not name.startswith("clear-")  # it stands for JSON's null, and says its verb
        if not spelling.takes_value or sample(LIST, spelling.option)
    }
)
CONDITIONS = (
    *("team = ENG", "label = Bug", "priority >= high", "assignee = me", "assignee is none", "state = Done"),
    *("state != Todo", "updated < -20d", "blocked", "due is not none", "title ~ e", "project = Tokamak"),
)


def with_own_change(command, *words):
    return [command.name, *words, *["--set-estimate", "5"] * bool(command.one_of)]


@each_bulk_write
def test_a_filter_beside_a_condition_changes_no_field(command):
    """The exception is a field's own name on `update`, with a value: setting fields is all that it does."""
    own = {each.option.name for each in interpret(with_own_change(command, "--where", "id = A-1"), CATALOG).options}
    known = [flag for flag in FILTERS if spellings_of(command).of(flag[0][2:])]
    assert known or not command.one_of
    for flag in known:
        request = interpret(with_own_change(command, "--where", "team = ENG", *flag), CATALOG)
        changes = (each.option for each in request.options if command.role_of(each.option) is Role.CHANGE)
        for option in () if request.problem else (each for each in changes if each.name not in own):
            is_field = bool(command.one_of) and len(flag) == 2 and not option.many and option.name != "team"
            assert is_field or option.name in ("comment", "to", "description"), flag


@each_bulk_write
@pytest.mark.parametrize("seed", range(6))
def test_a_bulk_write_is_about_the_issues_that_a_list_shows(lql, server, command, seed):
    pick = random.Random(f"{command.name} {seed}")
    words = ["--where", pick.choice([" and ", " or "]).join(pick.sample(CONDITIONS, 2))]
    words += pick.choice([[], ["--all-teams"], ["--include-closed"], ["--where", pick.choice(CONDITIONS)]])
    words += ["--include-closed"] * (command.name == "reopen")  # which is refused for open issues alone
    (lql.cwd / ".lql.toml").write_text(pick.choice(["", 'team = "PROD"']))
    listed = lql.json("list", *words, "--all").ids
    assert sorted(lql.json(*with_own_change(command, *words, "--max", "200", "--dry-run")).ids) == sorted(listed)


@pytest.mark.parametrize(
    "flag", ["--mine", "--unassigned", "--label Bug", "--exclude-label Bug", "--urgent", "--overdue"]
)
def test_the_first_hint_selects_what_the_list_does(lql, server, flag):
    listed = lql.json(f"list --where 'team = PROD' {flag} --all").ids
    before, refused = snapshot(server), lql(f"cancel --where 'team = PROD' {flag}")
    assert snapshot(server) == before
    line = shlex.split(refused.error["hint"].split(" or lql ")[0], comments=True)[1:]
    assert sorted(lql.json(*line, "--dry-run").ids) == sorted(listed) != []


@each_bulk_write
def test_a_time_that_people_read_both_ways_is_refused(lql, server, command):
    assert lql(*with_own_change(command, "--where", "created < 1h")).code == 2
    assert server.stats["mutations"] == 0


@pytest.mark.parametrize("state", ["Todo", "Done", "started"])
def test_not_state_and_its_condition_are_one(lql, state):
    assert lql.json(f"list --all --not-state {state}").ids == lql.json(f"list --all --where 'state != {state}'").ids
