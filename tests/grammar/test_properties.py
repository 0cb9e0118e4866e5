"""What must hold of any line, for every declared command."""

import shlex

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lql.catalog import CATALOG
from lql.grammar.correction import correct
from lql.grammar.parser import interpret
from lql.grammar.phrases import phrases_of
from lql.grammar.spellings import Spellings
from lql.grammar.vocabulary import NEEDLESS_FLAGS, VERBS
from lql.model.command import Risk

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)

COMMANDS = CATALOG.commands()
WRITES = [command for command in COMMANDS if command.writes]
FLAGS = sorted(
    {
        "-" * min(len(name), 2) + name
        for command in COMMANDS
        for option in command.all_options
        for name in (option.name, *option.aliases.split(), *option.implies, *option.shared)
    }
)
VALUES = shlex.split("PROD-42 eng-7 42 PROD Todo 'In Progress' high me none - -- a,b x=y 7d '' to from +Bug state:Done")
word = st.sampled_from(sorted(phrases_of(CATALOG).words)) | st.sampled_from(FLAGS) | st.sampled_from(VALUES)
word |= st.text(max_size=8)
text = st.text(min_size=1, max_size=40).filter(str.strip)


def example_of(command):
    return shlex.split(command.examples[0])[1:]


def meaning(request):
    return request.command.name, sorted((each.option.name, each.text) for each in request.options)


@st.composite
def plausible_lines(draw):
    """A command's own flags under any spelling, so that most lines work."""
    command = draw(st.sampled_from(COMMANDS))
    line = [*command.name.split(), *(draw(st.just("PROD-42") if slot.fits else word) for slot in command.positional)]
    for option in draw(st.lists(st.sampled_from(command.all_options), max_size=3)):
        name = draw(st.sampled_from([option.name, *option.aliases.split(), *option.implies]))
        line += [f"--{name}", *[draw(word)] * (not option.is_switch and name not in option.implies)]
    return line


lines = st.lists(word, max_size=6) | plausible_lines()


@seeded
@given(lines)
def test_any_line_gives_a_command_or_a_typed_error_that_says_more_than_the_default(argv):
    request = interpret(argv, CATALOG)
    assert request.command.name in {command.name for command in COMMANDS}
    if problem := request.problem:
        correct(problem, request, list(request.options), {})
        assert (problem.exit_code, bool(problem.hint)) == (2, True)


@seeded
@given(lines)
def test_the_canonical_line_reads_back_as_itself(argv):
    first = interpret(argv, CATALOG)
    if first.problem is None and first.command.name != "help":
        second = interpret(first.words(), CATALOG)
        assert (second.problem, second.words(), second.is_guess) == (None, first.words(), False)


@seeded
@given(st.sampled_from(WRITES), st.sampled_from(["zebra", "two zebras", "--zebra", "zebra=1", "77"]), st.data())
def test_no_word_of_a_write_is_dropped(command, stray, data):
    line = example_of(command)
    line.insert(data.draw(st.integers(len(command.name.split()), len(line))), stray)
    request = interpret(line, CATALOG)
    assert request.problem or any(stray in each.text for each in request.options)


@seeded
@given(lines)
def test_a_hint_never_leads_to_a_more_destructive_command(argv):
    request = interpret(argv, CATALOG)
    if request.problem and request.refusal.lead:
        assert request.command.risk is not Risk.DESTRUCTIVE


@seeded
@given(st.sampled_from(["", "Details: ", "title=", "state:Done ", "to ", "PROD-2 ", "+Bug ", "{a: ", "list "]), text)
def test_quoted_text_reaches_its_field_whatever_it_looks_like(start, rest):
    body = f"{start}{rest} end"
    by_flag = [["comment", "PROD-1", "--", body], ["create", "T", f"--description={body}"]]
    by_flag += [["edit", "PROD-1", "--body", body]] * (not body.startswith("-"))
    bare = [["issue", "comment", "PROD-1", body], ["append", "PROD-1", body]] * (not body.startswith("-"))
    for argv in by_flag + bare:
        request = interpret(argv, CATALOG)
        assume(not request.problem or "UTF-8" not in request.problem.message)
        assert [each.value for each in request.options if each.option.name not in ("id", "title")] == [body], argv


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_a_switch_given_false_is_never_on(command):
    line = example_of(command)
    names = [name for name in Spellings(command).names() if not Spellings(command).enumerated(name)[0].takes_value]
    for name in names:
        on, off = (interpret([*line, f"--{name}{value}"], CATALOG) for value in ("", "=false"))
        changes_something = not on.problem and meaning(on) != meaning(interpret(line, CATALOG))
        assert not changes_something or off.problem or meaning(off) != meaning(on), name


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command.name)
def test_a_flag_is_no_value_unless_it_follows_an_equals_sign(command):
    for option in (
        each for each in command.own_options if all(spelt.takes_value for spelt in Spellings(command).of(each.name))
    ):
        for flag in ("--dry-run", "--preview", "--nonesuch", f"--{min(NEEDLESS_FLAGS)}", "-y"):
            request = interpret([*example_of(command), option.flag, flag], CATALOG)
            assert request.problem, (option.flag, flag)


_READ_VERBS = [verb for name in ("list", "view", "search") for verb in (name, *VERBS[name].split())]
_READS = [command.name.split() for command in COMMANDS if not command.writes and command.kind]


@seeded
@given(st.sampled_from([[verb] for verb in _READ_VERBS] + _READS), st.lists(word, max_size=5))
def test_a_read_never_turns_into_a_write(start, rest):
    request = interpret([*start, *rest], CATALOG)
    named_a_write = start[-1] in ("labels", "inbox", "states", "teams", "users", "next", "templates") or "read" in start
    assert request.problem or not request.command.writes or named_a_write


@pytest.mark.parametrize("command", WRITES, ids=lambda command: command.name)
def test_a_write_never_runs_on_a_mended_typo(command):
    request = interpret([*example_of(command), "--dry-rnu"], CATALOG)
    assert request.problem.fault.subtype == "unknown_flag"
