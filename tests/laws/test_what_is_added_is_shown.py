"""Law 5: a default and a cut are printed with the result, by every command that lists, in every format.

Whether a command has a default is not declared but found out: it has one if lifting it changes the answer.
"""

import json
import logging
import random
import re
from functools import partial

import pytest

import lql as package
from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.model.command import FORMAT
from tests.laws.cases import WRITES, example_of

FORMATS = [
    *(["--format", name] for name in re.findall(r"\b(?!default|or)\w+", FORMAT.help)),
    *(["--json"], ["--jq", "."], ["--save", "saved.csv", "--overwrite"]),
]
READS = [command for command in CATALOG.commands() if command.is_harmless]
LIFTED_BY = {"all-teams": "team: +ENG", "include-closed": "state: +open"}
WORDS = {"search": ["e"], "document search": ["e"], "activity": ["--since", "60d"]}
"""For the commands whose example would find too little."""
FURTHER_ROWS = (
    *(f"{line} {text}" for text in ("One", "Two") for line in ("project post Tokamak", "initiative post I-1")),
    *("initiative create Second", "document create Second --project Tokamak -d Text", "comment PROD-42 Second"),
)


def flags_of(command):
    return {option.name for option in command.own_options}


def each_with(*flags, among=READS):
    commands = [command for command in among if flags_of(command) & set(flags)]
    return pytest.mark.parametrize("command", commands, ids=lambda command: command.name)


def bare_line(command):
    """The command with no more than it needs."""
    request = interpret(example_of(command), CATALOG)
    needed = request.words(request.options.only(*command.required).given)
    return [*command.name.split(), *WORDS[command.name]] if command.name in WORDS else needed


def said(lql, *words):
    """All that a run prints, with JSON's `"name":"value"` spelt as in the other formats."""
    run = lql(*words).ok()
    return re.sub(r"(?m)^(team|state)  ", r"\1: ", run.out).replace('":"', ": ") + run.err


def questions(command):
    """Lines of the command: the bare one, and a seeded choice of the other shapes of answer that it has."""
    shapes = [["--count"], ["--group-by", "priority"], ["--sum", "estimate"], ["--where", "created > -400d"]]
    possible = [shape for shape in shapes if command.kind is command.filters is CATALOG.named("list").kind]
    possible = [shape for shape in possible if shape[0][2:] in flags_of(command)]
    chosen = random.Random(command.name).sample(possible, min(len(possible), 3))
    return [[*bare_line(command), *shape] for shape in ([], *chosen)]


@pytest.fixture
def in_eng(lql):
    (lql.cwd / ".lql.toml").write_text('team = "ENG"\n')
    return lql


@each_with(*LIFTED_BY)
def test_a_default_that_changes_an_answer_is_shown_with_it(in_eng, command):
    for line in questions(command):
        usual = in_eng.json(*line)
        for flag in flags_of(command) & LIFTED_BY.keys():
            lifted = in_eng.json(*line, f"--{flag}")
            assert not re.search(
                LIFTED_BY[flag], json.dumps(json.loads(lifted.out)["meta"].get("defaults", {})).replace('"', "")
            )
            for form in FORMATS if lifted.data != usual.data else ():
                assert re.search(LIFTED_BY[flag], said(in_eng, *line, *form)), (line, form)


@each_with("include-closed", among=[command for command in WRITES if not command.filters and command.name != "reopen"])
def test_a_bulk_write_shows_the_defaults_that_chose_its_issues(in_eng, command):
    line = [command.name, "--where", "priority = low", "--dry-run", *["--estimate", "1"] * (command.name == "update")]
    for form in FORMATS:
        printed = said(in_eng, *line, *form)
        assert all(re.search(shown, printed) for shown in LIFTED_BY.values()), form


@each_with("limit", among=[each for each in READS if each.uses_network])  # audit's own tests give it logs
def test_a_cut_is_shown(lql, server, command):
    for line in FURTHER_ROWS:
        lql(line).ok()
    for name in ("One", "Two"):
        server.gql(f'mutation{{customViewCreate(input:{{name:"{name}",filterData:{{}}}}){{success}}}}')
        server.gql(f'mutation{{templateCreate(input:{{name:"{name}",type:"issue",templateData:"{{}}"}}){{success}}}}')
        server.gql(f'mutation{{releasePipelineCreate(input:{{name:"{name}"}}){{success}}}}')
    lql("release create Summer --pipeline Web").ok()
    line = bare_line(command)
    whole = lql.json(*line, "--limit", "0")
    assert not json.loads(whole.out)["meta"]["has_more"]
    limit = random.Random(command.name).randrange(1, len(whole.data))
    for form in FORMATS:
        assert re.search(rf"\b{limit} of (over )?\d", said(lql, *line, "--limit", limit, *form)), form


@pytest.mark.parametrize("command", [each for each in READS if not each.local], ids=lambda command: command.name)
def test_a_read_does_not_pass_agent_off_as_a_filter(lql, server, command):
    run = lql(*bare_line(command), "--agent", "api")
    if command.name in ("activity", "history"):
        assert (run.error["param"], server.stats["requests"]) == ("--agent", 0)
    elif command.filters and "agent" not in flags_of(command):
        assert "filters nothing" in run.ok().err
    else:
        assert run.code == 0 or run.error.get("param") != "--agent"


@each_with("where")
def test_a_read_says_which_instant_it_took(lql, command):
    for field in [field for field in command.filters.fields.values() if field.is_past][:1]:
        run = lql(*bare_line(command), "--where", f"{field.name} < 1h").ok()
        assert re.search(rf"{field.name} before \d{{4}}-\d\d-\d\d \d\d:\d\d", run.err)


def test_a_default_of_one_branch_is_not_claimed_for_all(in_eng):
    shown = in_eng("list --where 'assignee = me or state = Done'").toon
    assert (shown["team"], shown["state"]) == tuple(
        f"{each} unless the condition says otherwise" for each in ("ENG", "open")
    )
    assert "default: team: ENG unless" in in_eng("next --where 'assignee = me or priority = 4' --fields id,team").err


@pytest.mark.parametrize("field", ["state", "status", "state_type", "team,state", "completed"])
def test_totals_by_state_cover_every_state(lql, field):
    by_state = lql(f"list --group-by {field}").toon
    assert sum(row["count"] for row in by_state["groups"]) == lql("list --state all --count").toon["count"]
    assert "state" not in by_state


def test_the_inbox_activity_and_a_cycle_show_their_own_defaults(lql):
    assert lql("cycle view --team ENG --fields number").toon == {"cycle": "current", "number": 3}
    assert "default: status: unread" in lql("inbox --format ids").err
    assert "default: since: " in lql("activity --json").err
    assert lql("activity --team eng").toon["team"] == "ENG"


@pytest.mark.filterwarnings("error::lql.LqlWarning")
def test_python_is_told_of_a_cut_a_warning_and_a_default(lql, caplog):
    run = partial(package.run, cwd=lql.cwd, env=lql.env)
    lql.configure("[defaults]\nlimit = 3\n")
    caplog.set_level(logging.INFO, "lql")
    with pytest.warns(package.LqlWarning, match="partial, 3 of") as warned:
        assert len(run(["list"])) == 3
    assert warned[0].filename == __file__
    assert "default: state: open" in caplog.text
    assert len(run(["list", "--limit", "2"])) == 2  # the caller's own limit is only logged
    assert "partial, 2 of" in caplog.text
    with pytest.warns(package.LqlWarning, match="needs --max"):
        run(["close", "--where", "team = ENG", "--max", "1", "--dry-run"])


def test_a_receipt_gives_a_priority_in_words_and_a_new_issues_state(lql):
    made = {each["field"]: each["after"] for each in lql("create Kettle --team ENG --priority 1").toon["changes"]}
    assert (made["priority"], made["state"]) == ("urgent", "Triage")
    assert lql("update PROD-43 --priority 0").toon["changes"] == [
        {"field": "priority", "before": "medium", "after": "none"}
    ]
    assert lql("update PROD-43 --priority 0").toon["already"] == {"priority": "none"}
    assert lql("update PROD-43 PROD-42 --priority 4").toon["results"][0]["changes"] == "priority none -> low"
    assert lql("update --where 'id = PROD-43' --priority 2").toon["results"][0]["changes"] == "priority high"
    assert lql.json("update PROD-43 --priority 1").data["changes"] == [{"field": "priority", "before": 2, "after": 1}]
