"""What must hold of every declaration, so that a new spelling cannot break an old one."""

import shlex
from collections import defaultdict

import pytest

from lql.catalog import CATALOG
from lql.grammar.flags import Flags, spellings
from lql.grammar.parser import interpret
from lql.grammar.routing import Routes, key_of
from lql.grammar.vocabulary import NOUNS, VERBS

each_command = pytest.mark.parametrize("command", CATALOG.commands(), ids=lambda command: command.name)


@each_command
def test_no_two_options_share_a_spelling(command):
    claims = defaultdict(set)
    for option in command.all_options:
        for name in spellings(option):
            claims[name].add(option.name)
    assert {name: owners for name, owners in claims.items() if len(owners) > 1} == {}
    shared = {name for option in command.all_options for name in option.shared}
    assert (shared | command.advice.keys()).isdisjoint(claims)


@each_command
def test_a_negated_flag_never_means_the_flag(command):
    flags = Flags(command)
    for option in command.all_options:
        for name, meaning in spellings(option).items():
            for negated in (f"un{name}", f"not-{name}", f"exclude-{name.removeprefix('include-')}"):
                read_as = flags.meanings(negated) or flags.misspelt(negated)
                assert meaning not in read_as or negated in spellings(option), negated


def test_no_word_has_two_meanings():
    words = [word for table in (VERBS, NOUNS) for name, others in table.items() for word in (name, *others.split())]
    assert len(words) == len(set(words))


def test_no_phrase_names_two_commands_with_nothing_to_tell_them_apart():
    # Two commands' own names may be synonyms, as `epic add` and `epic create` are: the exact name settles it.
    collisions = {}
    for key, shortcuts in Routes(CATALOG).table.items():
        plain = {s.command.name for s in shortcuts if not (s.slots or s.flag or s.is_offer)}
        if len(plain) > 1 and any(sorted(key_of(name.split())) != sorted(key) for name in plain):
            collisions[key] = plain
    assert collisions == {}


@each_command
def test_each_example_is_a_line_of_its_command(command):
    for example in command.examples:
        invocation = interpret(shlex.split(example)[1:], CATALOG)
        assert (invocation.command.name, invocation.problem) == (command.name, None)


@each_command
def test_help_opens_with_an_example_and_shows_no_synonym(lql, command):
    page = lql("help", "--", *command.name.split()).ok().out
    assert page.splitlines()[2] == command.examples[0]
    assert "--status " not in page or "status" in {option.name for option in command.options}
