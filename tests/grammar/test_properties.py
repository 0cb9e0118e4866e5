from hypothesis import given, settings
from hypothesis import strategies as st

from lql.commands.catalog import CATALOG
from lql.errors import LqlError
from lql.grammar.correction import correct
from lql.grammar.flags import spellings
from lql.grammar.parser import interpret
from lql.grammar.routing import Routes
from lql.grammar.vocabulary import VERBS

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)

_COMMANDS = CATALOG.commands()
_FLAGS = sorted(
    {
        "-" * min(len(name), 2) + name
        for c in _COMMANDS
        for o in c.all_options
        for name in (*dict(spellings(o)), *o.shared)
    }
)
_VALUES = [
    "PROD-42",
    "eng-7",
    "42",
    "PROD",
    "Todo",
    "In Progress",
    "high",
    "me",
    "none",
    "-",
    "--",
    "a,b",
    "x=y",
    "7d",
    "",
    "to",
]
word = (
    st.sampled_from(sorted(Routes(CATALOG).words))
    | st.sampled_from(_FLAGS)
    | st.sampled_from(_VALUES)
    | st.text(max_size=8)
)
text = st.text(min_size=1, max_size=40).filter(str.strip)


@st.composite
def plausible_lines(draw):
    """A command's own flags under any spelling, so that most lines work."""
    command = draw(st.sampled_from(_COMMANDS))
    line = [
        *command.name.split(),
        *(draw(word if slot.fits is None else st.just("PROD-42")) for slot in command.positional),
    ]
    for option in draw(st.lists(st.sampled_from(command.all_options), max_size=3)):
        name, meaning = draw(st.sampled_from(list(spellings(option))))
        line += [f"--{name}", *[draw(word)] * meaning.takes_value]
    return line


lines = st.lists(word, max_size=6) | plausible_lines()


@seeded
@given(lines)
def test_any_line_gives_a_command_or_a_typed_error_with_a_hint(argv):
    invocation = interpret(argv, CATALOG)
    assert invocation.command.name in {command.name for command in _COMMANDS}
    if invocation.problem is not None:
        assert isinstance(invocation.problem, LqlError)
        correct(invocation.problem, invocation, list(invocation.options))
        assert invocation.problem.fields()["hint"]
        assert invocation.problem.exit_code == 2


@seeded
@given(lines)
def test_the_canonical_line_reads_back_as_itself(argv):
    first = interpret(argv, CATALOG)
    if first.problem is None and first.command.name != "help":
        second = interpret(first.words(), CATALOG)
        assert (second.problem, second.words(), second.guessed) == (None, first.words(), False)


@seeded
@given(text)
def test_free_text_comes_through_unchanged(body):
    lines = [
        ["comment", "PROD-1", "--", body],
        ["comment", "PROD-1", f"--body={body}"],
        ["create", "T", f"--description={body}"],
    ]
    if not body.startswith("-"):
        lines += [["issue", "comment", "PROD-1", body], ["edit", "PROD-1", "--body", body]]
    for argv in lines:
        assert [given.value for given in interpret(argv, CATALOG).options if given.option.prose] == [body]


_READ_VERBS = [verb for name in ("list", "view", "search") for verb in (name, *VERBS[name].split())]
_READS = [command.name.split() for command in _COMMANDS if not command.writes and command.kind]


@seeded
@given(st.sampled_from([[verb] for verb in _READ_VERBS] + _READS), st.lists(word, max_size=5))
def test_a_read_never_turns_into_a_write(start, rest):
    invocation = interpret([*start, *rest], CATALOG)
    named_a_write = start == ["labels"] and invocation.command.name.startswith("labels ")
    assert invocation.problem or not invocation.command.writes or named_a_write
