"""Law 1: each word, key and piped byte changes the request, or the request is refused."""

import json
import random
import re

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.grammar.spellings import Spellings
from tests.laws.cases import COMMANDS, each_door, each_write, example_of, line_for, sample, snapshot
from tests.laws.flags import DECLARED, EXEMPT, each_flag, line_with, names_of, without_last

each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
STRAYS = ("zebra", "two zebras", "--zebra", "--zebra=1", "zebra=1", "77", "ENG-77", "+zebra", '{"zebra": 1}')


@each_command
def test_a_word_put_anywhere_is_in_the_request_or_refuses_it(command):
    line = example_of(command)
    for stray in STRAYS:
        for at in range(len(command.name.split()), len(line) + 1):
            if (line[at - 1], stray) == ("--comments", "77"):  # all of them are shown, which includes that many
                continue
            request = interpret([*line[:at], stray, *line[at:]], CATALOG)
            assert request.problem or any(stray.strip("+") in each.text for each in request.options), (stray, at)


@each_command
def test_an_unknown_key_of_an_object_refuses_it(command):
    known = next((o for o in command.options if sample(command, o) and o.flag not in example_of(command)), None)
    if known and not any(slot.prose for slot in command.positional):
        both = json.dumps({known.name: sample(command, known), "zebra": "x"})
        line = example_of(command)
        end = line.index("--") if "--" in line else len(line)  # what follows is another program's
        assert interpret([*line[:end], "--data", both, *line[end:]], CATALOG).problem


@each_command
def test_each_spelling_that_takes_a_value_keeps_it(command):
    spellings = [(name, each) for name, each in Spellings(command).every() if each.takes_value and each.gives]
    for name, spelling in random.Random(command.name).sample(spellings, min(len(spellings), 40)):
        if (value := sample(command, spelling.option)) and spelling.option.flag not in example_of(command):
            plain, longer = (interpret([*example_of(command), *more], CATALOG) for more in ([], [f"--{name}", value]))
            assert longer.problem or longer.words() != plain.words(), name


@each_flag
def test_each_flag_of_a_write_changes_what_it_would_store(lql, server, command, option):
    line = line_with(command, option, lql, server)
    runs = [lql(*words, "--dry-run", "--format", "json") for words in (line, without_last(option, line))]
    with_flag, without = (re.sub(r"[0-9a-f-]{36}", "", run.out) for run in runs)  # a new object's id is random
    runs[0].ok()
    assert with_flag != without


def test_only_declared_flags_are_exempt():
    assert {name for each in DECLARED for name in names_of(*each)} >= EXEMPT


@each_write
def test_piped_text_is_stored_or_refuses_the_write(lql, server, command):
    line = line_for(command, lql, server)
    before = snapshot(server)
    run = lql(*line, input="Piped in passing")
    assert snapshot(server) == before if run.code else "Piped in passing" in str(snapshot(server))


@each_door
def test_no_door_loses_its_stdin(lql, server, door):
    assert not door(lql, ["update", "PROD-43", "--priority", "1"], "Meant as a comment").is_ok
    assert not door(lql, ["comment", "PROD-43", "One text"], "Another text").is_ok
    assert server.stats["mutations"] == 0
