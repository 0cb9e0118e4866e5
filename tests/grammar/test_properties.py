"""What must hold of any line, for every declared command."""

import shlex

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lql.catalog import CATALOG
from lql.grammar.correction import correct
from lql.grammar.flags import spellings
from lql.grammar.parser import interpret
from lql.grammar.routing import Routes
from lql.grammar.vocabulary import HARMLESS, VERBS
from lql.model.command import Risk

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)

COMMANDS = CATALOG.commands()
WRITES = [command for command in COMMANDS if command.writes]
FLAGS = sorted(
    {
        "-" * min(len(name), 2) + name
        for command in COMMANDS
        for option in command.all_options
        for name in (*spellings(option), *option.shared)
    }
)
VALUES = shlex.split("PROD-42 eng-7 42 PROD Todo 'In Progress' high me none - -- a,b x=y 7d '' to from +Bug state:Done")
word = st.sampled_from(sorted(Routes(CATALOG).words)) | st.sampled_from(FLAGS) | st.sampled_from(VALUES)
word |= st.text(max_size=8)
text = st.text(min_size=1, max_size=40).filter(str.strip)


def example_of(command):
    return shlex.split(command.examples[0])[1:]


def meaning(invocation):
    return invocation.command.name, sorted((each.option.name, each.text) for each in invocation.options)


@st.composite
def plausible_lines(draw):
    """A command's own flags under any spelling, so that most lines work."""
    command = draw(st.sampled_from(COMMANDS))
    line = [*command.name.split(), *(draw(st.just("PROD-42") if slot.fits else word) for slot in command.positional)]
    for option in draw(st.lists(st.sampled_from(command.all_options), max_size=3)):
        name, spelt = draw(st.sampled_from(list(spellings(option).items())))
        line += [f"--{name}", *[draw(word)] * spelt.takes_value]
    return line


lines = st.lists(word, max_size=6) | plausible_lines()


@seeded
@given(lines)
def test_any_line_gives_a_command_or_a_typed_error_that_says_more_than_the_default(argv):
    invocation = interpret(argv, CATALOG)
    assert invocation.command.name in {command.name for command in COMMANDS}
    if problem := invocation.problem:
        correct(problem, invocation, list(invocation.options))
        assert (problem.exit_code, bool(problem.hint)) == (2, True)


@seeded
@given(lines)
def test_the_canonical_line_reads_back_as_itself(argv):
    first = interpret(argv, CATALOG)
    if first.problem is None and first.command.name != "help":
        second = interpret(first.words(), CATALOG)
        assert (second.problem, second.words(), second.guessed) == (None, first.words(), False)


@seeded
@given(st.sampled_from(WRITES), st.sampled_from(["zebra", "two zebras", "--zebra", "zebra=1", "77"]), st.data())
def test_no_word_of_a_write_is_dropped(command, stray, data):
    line = example_of(command)
    line.insert(data.draw(st.integers(len(command.name.split()), len(line))), stray)
    invocation = interpret(line, CATALOG)
    assert invocation.problem or any(stray in each.text for each in invocation.options)


@seeded
@given(lines)
def test_a_hint_never_leads_to_a_more_destructive_command(argv):
    invocation = interpret(argv, CATALOG)
    if invocation.problem and invocation.lead:
        assert invocation.command.risk is not Risk.DESTRUCTIVE


@seeded
@given(st.sampled_from(["", "Details: ", "title=", "state:Done ", "to ", "PROD-2 ", "+Bug ", "{a: ", "list "]), text)
def test_quoted_text_reaches_its_field_whatever_it_looks_like(start, rest):
    body = f"{start}{rest} end"
    by_flag = [["comment", "PROD-1", "--", body], ["create", "T", f"--description={body}"]]
    by_flag += [["edit", "PROD-1", "--body", body]] * (not body.startswith("-"))
    bare = [["issue", "comment", "PROD-1", body], ["append", "PROD-1", body]] * (not body.startswith("-"))
    for argv in by_flag + bare:
        invocation = interpret(argv, CATALOG)
        assume(not invocation.problem or "UTF-8" not in invocation.problem.message)
        assert [each.value for each in invocation.options if each.option.name not in ("id", "title")] == [body], argv


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_a_switch_given_false_is_never_on(command):
    line = example_of(command)
    names = [
        name for option in command.all_options for name, spelt in spellings(option).items() if not spelt.takes_value
    ]
    for name in [*names, *command.valueless]:
        on, off = (interpret([*line, f"--{name}{value}"], CATALOG) for value in ("", "=false"))
        changes_something = not on.problem and meaning(on) != meaning(interpret(line, CATALOG))
        assert not changes_something or off.problem or meaning(off) != meaning(on), name


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command.name)
def test_a_flag_is_no_value_unless_it_follows_an_equals_sign(command):
    for option in (each for each in command.own_options if not (each.is_switch or each.name in command.valueless)):
        for flag in ("--dry-run", "--preview", "--nonesuch", f"--{min(HARMLESS)}", "-y"):
            invocation = interpret([*example_of(command), option.flag, flag], CATALOG)
            assert invocation.problem, (option.flag, flag)


_READ_VERBS = [verb for name in ("list", "view", "search") for verb in (name, *VERBS[name].split())]
_READS = [command.name.split() for command in COMMANDS if not command.writes and command.kind]


@seeded
@given(st.sampled_from([[verb] for verb in _READ_VERBS] + _READS), st.lists(word, max_size=5))
def test_a_read_never_turns_into_a_write(start, rest):
    invocation = interpret([*start, *rest], CATALOG)
    named_a_write = start[-1] in ("labels", "inbox", "states", "teams", "users", "next", "templates") or "read" in start
    assert invocation.problem or not invocation.command.writes or named_a_write


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command.name)
def test_a_write_never_runs_on_a_mended_typo(command):
    invocation = interpret([*example_of(command), "--dry-rnu"], CATALOG)
    assert invocation.problem.fault.subtype == "unknown_flag"
