"""What must hold of every declaration, so that a new spelling cannot break an old one."""

import shlex
from collections import defaultdict

import pytest

from lql.catalog import CATALOG
from lql.grammar.binding import Line, bind
from lql.grammar.parser import interpret
from lql.grammar.phrases import phrases_of
from lql.grammar.scanning import Word
from lql.grammar.spellings import Spellings
from lql.grammar.vocabulary import NOUNS, VERBS
from lql.grammar.word_types import rows_of
from lql.model.command import IN_TEAM, Aliases

each_command = pytest.mark.parametrize("command", CATALOG.commands(), ids=lambda command: command.name)


@each_command
def test_no_two_options_share_a_spelling(command):
    claims = defaultdict(set)
    for option in (each for each in command.all_options if each is not IN_TEAM):
        for name in (option.name, *option.aliases.split(), *option.short, *option.implies):
            claims[name].add(option.name)
    assert {name: owners for name, owners in claims.items() if len(owners) > 1} == {}


@each_command
def test_a_negated_flag_never_means_the_flag(command):
    spellings = Spellings(command)
    for name in spellings.names():
        meaning = spellings.enumerated(name)[0]
        for negated in {f"un{name}", f"not-{name}", f"exclude-{name.removeprefix('include-')}"} - {*spellings.names()}:
            assert meaning.gives not in [each.gives for each in spellings.of(negated)], negated


def test_each_row_of_the_flag_table_is_a_flag_of_each_command_that_it_names():
    rows = rows_of("flags.txt")
    groups = dict(row.split(" = ") for row in rows if "|" not in row)
    for names, flags, _ in (map(str.strip, row.split("|", 2)) for row in rows if "|" in row and row[0] != "*"):
        for name in groups.get(names, names).split(", "):
            listed = Spellings(CATALOG.named(name))._listed
            beside = {other for other in flags.partition(" beside ")[2].split() if other[0] != "!"}
            assert beside <= {each.name for each in CATALOG.named(name).options}
            assert list(listed(flags.split()[0].replace("-", ""), beside)), (name, flags)


def test_each_row_of_the_phrase_table_names_a_command_and_flags_that_it_has():
    for row in {row for rows in phrases_of(CATALOG).listed.values() for row in rows if not row.says}:
        needed = [Word(f"{word}=true", 0) for word in row.slots.split() if word[:2] == "--" and ">" not in word]
        assert bind(Line(CATALOG.named(row.command), needed, row.slots, row.adds), Aliases()), row


def test_no_word_has_two_meanings():
    words = [word for table in (VERBS, NOUNS) for name, others in table.items() for word in (name, *others.split())]
    assert len(words) == len(set(words))


@each_command
def test_each_example_is_a_line_of_its_command(command):
    for example in command.examples:
        request = interpret(shlex.split(example)[1:], CATALOG)
        assert (request.command.name, request.problem) == (command.name, None)


@each_command
def test_help_opens_with_an_example_and_shows_no_synonym(lql, command):
    page = lql("help", "--", *command.name.split()).ok().out
    assert page.splitlines()[2] == command.examples[0]
    assert "--status " not in page or "status" in {option.name for option in command.options}
