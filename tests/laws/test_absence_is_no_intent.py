"""Law 2: what a shell or a failed look-up leaves behind never clears, replaces, selects or is stored."""

import json

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.grammar.spellings import Spellings
from lql.model.issue import ISSUE
from tests.laws.cases import COMMANDS, each_door, example_of

OWN_ERROR = "error: PROD-9 not found.\ntype: not_found\nsubtype: no_such_object\nhint: lql search"
ABSENT = (
    *("", "  ", "null", "undefined", "None", "[object Object]", "$BODY", "${BODY}", "$(cat notes)", "%BODY%"),
    *("<title>", "<issue id>", "{{title}}", "{title}", OWN_ERROR, " ".join(OWN_ERROR.split())),
    '{"ok":false,"error":{"message":"PROD-9 not found.","type":"not_found","subtype":"no_such_object"}}',
)
each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)


def is_refused_for(request, value):
    return request.problem is not None and not any(each.value == value for each in request.options)


@each_command
def test_no_flag_takes_an_absent_value(command):
    for option in (each for each in command.all_options if not (each.is_switch or each.is_code)):
        for value in ABSENT if option in command.own_options else ABSENT[:1]:
            request = interpret([*command.name.split(), f"{option.flag}={value}"], CATALOG)
            faults = [each for each in request.options if each.option.name == option.name and each.value is not None]
            assert (request.problem is not None, faults) == (True, []), (option.flag, value)


def test_the_placeholder_of_a_usage_line_is_not_stored():
    assert is_refused_for(interpret(["comment", "PROD-1", "TEXT"], CATALOG), "TEXT")


@each_command
def test_no_other_spelling_takes_one(command):
    for name, spelling in Spellings(command).every():
        if spelling.takes_value and spelling.gives and not spelling.option.is_code and not command.filters:
            assert interpret([*example_of(command), f"--{name}", ""], CATALOG).problem, name


@each_command
def test_no_slot_takes_one(command):
    line, start = example_of(command), len(command.name.split())
    for at in range(start, next((at for at, word in enumerate(line) if word.startswith("-")), len(line))):
        for value in () if command.name == "raw" else ABSENT:
            assert is_refused_for(interpret([*line[:at], value, *line[at + 1 :]], CATALOG), value), (at, value)


@pytest.mark.parametrize("field", [f for f in ISSUE.fields.values() if f.filter_key], ids=lambda field: field.name)
def test_no_condition_selects_by_one(field):
    for value in ("''", "null", "undefined", "None", "$WHO", *["'${WHO}'", "'<name>'"] * (not field.is_text)):
        for condition in (f"{field.name} = {value}", f"{field.name} != {value}", f"{field.name}:{value}"):
            assert interpret(["close", "--where", condition], CATALOG).problem, condition
        expecting = ["update", "PROD-1", "-p", "1", "--expect", f"{field.name}={value.strip(chr(39))}"]
        assert interpret(expecting, CATALOG).problem, value


@each_door
@pytest.mark.parametrize("value", ["", "None", "$BODY"])
def test_no_door_takes_one(lql, server, door, value):
    assert not door(lql, ["update", "PROD-42", "--description", value]).is_ok
    assert not door(lql, ["update", json.dumps({"id": "PROD-42", "assignee": value})]).is_ok
    assert server.stats["mutations"] == 0


@pytest.mark.parametrize("value", ABSENT[2:])
def test_a_text_may_mention_one_and_stdin_may_be_one(lql, server, value):
    lql("comment", "PROD-43", f"It printed {value} twice").ok()
    lql("comment PROD-43 -", input=value).ok()
    assert len(server.issue("PROD-43")["bodies"]) == 2


def test_a_text_from_stdin_survives_a_retry(lql, server):
    server.fault("rate_limit", seconds=900, times=-1)
    op = lql.json("update PROD-43 -d -", input="none").error["op"]
    server.forget()
    lql("retry", op).ok()
    assert server.issue("PROD-43")["description"] == "none"


@pytest.mark.parametrize("option", [each for each in ISSUE.options if each.clears or each.prose], ids=str)
def test_clearing_is_said_in_any_of_three_ways(option):
    ways = ([option.flag, "none"], ["--clear", option.name], [json.dumps({option.name: None})])
    lines = {tuple(interpret(["update", "PROD-1", *way], CATALOG).words()) for way in ways}
    assert lines <= {("update", "PROD-1", *words) for words in ([option.flag, "none"], ["--clear", option.name])}
    assert len(lines) == 1
