"""From a command line to a condition and an order, for a kind of any sort."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from lql.errors import Fault, LqlError
from lql.linear.matches import Matches
from lql.linear.names import leaving_the_choice
from lql.model import values
from lql.model.conditions import flags, two_way
from lql.model.conditions.tree import Condition, Operator, SortKey, Term, Written, conjuncts, leaves
from lql.model.kind import Kind
from lql.model.options import Option, Options, Role, switch
from lql.model.results import Row
from lql.runtime.session import Session

_EXPECT = "expect"
_FILTER_ADVICE = 'By state: lql list --state Todo. By text: lql search "text"'


def where_option(kind: Kind) -> Option[Written]:
    """--where. The parser is imported only when a line uses it."""

    def parse(text: str) -> Written:
        from lql.model.conditions.parser import parse_condition

        return parse_condition(kind, text)

    def fits(word: str) -> bool:
        if word.isalnum():
            return False
        from lql.model.conditions.qualifiers import is_condition_word

        return is_condition_word(kind, word)

    help = "a condition: FIELD = != < <= > >= ~ VALUE, in (A, B), is none; and, or, not"
    return Option("where", parse, "CONDITION", help, aliases="jql condition", shared={"q": fits}, fits=fits, many=True)


def expect_option(kind: Kind) -> Option[Written]:
    """--expect, whose values `Update` takes. It selects nothing."""

    def parse(text: str) -> Written:
        from lql.model.conditions.expecting import parse_expectation

        return parse_expectation(kind, text)

    def fails_now(session: Session, uuids: set[str]) -> set[str]:
        from lql.objects.plan.expected import lapsed

        return lapsed(session.linear, kind, session.options.all(option), uuids)

    help = "write only if this holds, such as state=Todo"
    option = Option(
        _EXPECT, parse, "CONDITION", help, aliases="if only-if", many=True, role=Role.SELECT, fails_now=fails_now
    )
    return option


def filter_option(where: Option[Written]) -> Option[Written]:
    """--filter is --where, except that a lone word is more likely a state or a search than a condition."""

    def parse(text: str) -> Written:
        if not re.search(r"(?i)[=<>~:]|\sis\s|\sin\s*\(", text):
            message = "--filter takes a condition, such as state=Todo."
            raise LqlError(Fault.UNKNOWN_FLAG, message, hint=_FILTER_ADVICE)
        return where.parse(text)

    return Option("filter", parse, where.metavar, aliases="field-selector selector", many=True)


def written_conditions(kind: Kind, options: Options) -> list[Written]:
    """The values of --where and of the derived flags."""
    others = {_EXPECT, *(option.name for option in kind.filters)}
    return [given.value for given in options if isinstance(given.value, Written) and given.option.name not in others]


def conditions_of(session: Session, kind: Kind, options: Options) -> list[Condition]:
    """All that the line's filters ask for. A retired team is refused wherever it is named."""
    written = [each.condition for each in written_conditions(kind, options)]
    conditions = [*flags.conditions_of_flags(kind, options), *written]
    notes = [note for each in written_conditions(kind, options) for note in two_way.notes(each)]
    notes += [leaf.note for each in conditions for leaf, _ in leaves(each) if isinstance(leaf, Term) and leaf.note]
    for note in notes:
        session.console.note(note)
    for leaf in (leaf for condition in written for leaf, negated in leaves(condition) if not negated):
        if isinstance(leaf, Term) and leaf.field.name == "team":
            for team in leaf.given:
                session.in_service(team)
    return conditions


@contextmanager
def names_blamed_on_conditions(options: Options, *, writes: bool) -> Iterator[None]:
    """Make the error for a name inside a written condition blame that flag, and offer the condition corrected."""
    try:
        yield
    except LqlError as error:
        for given in options:
            if isinstance(given.value, Written) and _names_in(given.value.condition, error):
                _blame(error, given.option, given.text)
                break
        if writes:
            leaving_the_choice(error)
        raise


def _names_in(condition: Condition, error: LqlError) -> bool:
    terms = (leaf for leaf, _ in leaves(condition) if isinstance(leaf, Term) and leaf.field.name == error.field)
    return any(error.given is None or error.given in str(value) for term in terms for value in term.given)


def _blame(error: LqlError, option: Option[Any], text: str) -> None:
    error.param, error.field = option.flag, None
    if error.given is None:  # the candidates are the owners of namesakes, which no value of this flag could name
        error.hint, error.candidates = f"Say whose is meant: {' or '.join(error.candidates)}.", []
    elif option.metavar == "CONDITION":
        from lql.model.conditions.parser import with_value_replaced

        error.candidates = [with_value_replaced(text, error.given, each) for each in error.candidates[:3]]
        error.given = text


def fixed_fields(condition: Condition, found: Matches) -> Row:
    """The fields that the condition leaves only one value for. A table states those once, above the rows."""
    fixed: Row = {}
    for term in conjuncts(condition):
        if not (isinstance(term, Term) and term.operator is Operator.EQUALS) or term.field.is_many:
            continue
        if term.field.names:
            named = (node for word in term.given for node in found.named[term.field, word])
            shown = {term.field.name_of(node) for node in named}
            shown |= {None} & set(term.values)
        else:
            shown = set(term.values) if term.field.is_number and term.field.filter_key else set()
        if len(shown) == 1:
            fixed[term.field.name] = shown.pop()
    return fixed


class SortKeys(tuple[SortKey, ...]):
    """The value of --sort."""

    def __str__(self) -> str:
        return ",".join(map(str, self))


def _sort_keys(kind: Kind, text: str) -> SortKeys:
    from lql.model.conditions.order import sort_keys

    return SortKeys(sort_keys(kind, text))


def sort_option(kind: Kind) -> Option[SortKeys]:
    parse = partial(_sort_keys, kind)
    by_date = {"recent": "updated", "newest": "created", "latest": "created", "oldest": "created:asc"}
    return Option(
        "sort",
        parse,
        "A,B",
        "the fields to sort by; add :asc or :desc",
        aliases="sort-by order-by",
        shared={"order": lambda text: values.accepts(parse)(text) and not values.accepts(DIRECTION.parse)(text)},
        implies={word: key for word, key in by_date.items() if key.partition(":")[0] in kind.fields},
        spell=str,
        many=True,
    )


DIRECTION = Option(
    "direction",
    values.choice({"asc": "ascending", "desc": "descending"}),
    "asc|desc",
    aliases="sort-order dir",
    shared={"order": None},
    implies={word: word for word in ("asc", "desc", "ascending", "descending")},
)
REVERSE = switch("reverse", "turn the order around")


def asked_order(kind: Kind, options: Options) -> list[SortKey]:
    """The keys of --sort, then those of any ORDER BY."""
    by_flag = [key for given in options if isinstance(given.value, SortKeys) for key in given.value]
    return [*by_flag, *(key for written in written_conditions(kind, options) for key in written.order)]


def is_order_asked(kind: Kind, options: Options) -> bool:
    return DIRECTION in options or REVERSE in options or bool(asked_order(kind, options))


def directed(session: Session, options: Options, keys: Iterable[SortKey]) -> Sequence[SortKey]:
    """The keys with their final directions, after --direction and --reverse."""
    result = []
    for field, descending in keys:
        if descending is None and DIRECTION in options:
            descending = options[DIRECTION] == "desc"
        if field.always_first and descending is not None:
            session.console.note(f"{field.name} sorts {field.always_first} first; {REVERSE.flag} turns it around")
            descending = True
        result.append(SortKey(field, SortKey(field, descending).is_descending != (REVERSE in options)))
    return result
