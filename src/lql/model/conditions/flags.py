"""Flags as spellings of conditions: those that a field declares, and those that follow from its type.

Every field has --not-X and --has-X, and an ordered one --min-X, --X-lt, --X-before and the like.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from lql.errors import Fault, LqlError
from lql.model import dates, values
from lql.model.conditions import operators
from lql.model.conditions.tree import (
    ORDERINGS,
    Condition,
    Operator,
    Term,
    Written,
    all_of,
    any_of,
    during,
    equals,
    negation,
)
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.options import Given, Option, Options
from lql.model.results import Json
from lql.model.words import comma_separated, resembling

_COMPARISONS = {
    **dict.fromkeys(("{}-not-in", "{}-nin", "{}-ne", "{}-neq", "{}-not"), "!="),
    **dict.fromkeys(("{}-lt", "{}-before", "{}-below", "{}-under", "{}-less-than"), "<"),
    **dict.fromkeys(("{}-gt", "{}-after", "{}-above", "{}-over", "{}-greater-than", "{}-more-than"), ">"),
    **dict.fromkeys(
        ("max-{}", "maximum-{}", "{}-lte", "{}-le", "{}-max", "{}-at-most", "{}-on-or-before", "{}-by"), "<="
    ),
    **dict.fromkeys(("min-{}", "minimum-{}", "{}-gte", "{}-ge", "{}-min", "{}-at-least", "{}-on-or-after"), ">="),
    **dict.fromkeys(("{}-since", "{}-from"), ">="),
    **dict.fromkeys(("{}-until", "{}-to"), "<="),
    **dict.fromkeys(("{}-contains", "{}-like", "{}-matches"), "~"),
    **dict.fromkeys(("{}-eq", "{}-equals", "{}-is", "{}-in", "{}-on", "{}-within", "{}-between"), "="),
}
_NO_FIELDS: tuple[str, ...] = ("has", "since", "until", "before", "search", "sort", "limit", "with", "view")
_NO_FIELDS += ("group-by", "sum", "avg", "median")
_CANONICAL = {">=": "min-{}", "<=": "max-{}", "<": "{}-lt", ">": "{}-gt", "~": "{}-contains", "=": "{}-eq"}
_CANONICAL_FOR_DATES = _CANONICAL | {">=": "{}-after", "<": "{}-before", "<=": "{}-lte", "=": "{}-on"}


def declared_filters(kind: Kind) -> tuple[Option[Any], ...]:
    """The kind's own filter flags. Those of a number also take a comparison or a range as their value."""
    return tuple(
        option.but(parse=partial(_number_or_comparison, field, option)) if field.is_number else option
        for field in kind.fields.values()
        for option in field.filters
    )


def _number_or_comparison(field: Field, option: Option[Any], text: str) -> Json:
    if operators.has_operator(field, text):
        return Written(text, operators.from_value(field, text))
    return option.parse(text)


def conditions_of_flags(kind: Kind, options: Options) -> list[Condition]:
    """One condition for each declared filter flag on the line."""
    return [
        condition_of_values(field, option, options.all(option))
        for field in kind.fields.values()
        for option in field.filters
        if option in options
    ]


def condition_of_values(field: Field, option: Option[Any], given: Sequence[Json]) -> Condition:
    """Values are alternatives, and comparisons must all hold: `--estimate none,'>2','<8'` is none, or 3 to 7."""
    plain: list[Condition] = []
    compared: dict[str, Condition] = {}
    for value in given:
        if isinstance(value, Written):
            compared[value.text] = value.condition
        elif isinstance(value, dates.Period):
            plain.append(during(field, value))
        elif isinstance(value, str) and operators.has_operator(field, value):
            compared[value] = operators.from_value(field, value)
        elif field.is_text and value is not None:
            operators.refuse_pattern(field, value)
            plain.append(Term(field, Operator.CONTAINS, (value,)))
        else:
            plain.append(equals(field, value))
    if plain and any(text.startswith("!") for text in compared):
        message = f"{option.flag} both takes and leaves out values; list those to leave out in --not-{option.name}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=option.flag)
    return any_of([*plain, all_of(compared.values())] if compared else plain)


Forms = Iterator[tuple[str, Option[Written]]]
"""Flags, each with {} for a name of its field."""


def of_kind(kind: Kind) -> Iterator[tuple[list[str], Callable[[], Forms]]]:
    """The names of each field and named condition, with its flags. They are hundreds, so they are made on request."""
    for name, condition in kind.conditions.items():
        yield [name], partial(_forms_of_value, condition_switch(name, condition))
    for field in kind.fields.values():
        if operators.field_named(kind, field.name) is field:
            yield names_of(field), partial(_forms, field)


def names_of(field: Field) -> list[str]:
    """Its name and aliases, and those of its filter. A date's are the stems of its --X-after."""
    filters = [name for option in field.filters for name in (option.name, *option.aliases.split())]
    if field.is_date:
        filters = [name.removesuffix("-after") for name in filters if name.endswith("-after")]
    names = [field.name.replace("_", "-"), *field.aliases, *filters]
    dated = [f"{name}-{ending}" for name in names for ending in ("at", "date") if field.is_date]
    return list(dict.fromkeys([*names, *dated]))


def _forms(field: Field) -> Forms:
    has = condition_switch(f"has-{_stem(field)}", field.is_set)
    empty = condition_switch(f"no-{_stem(field)}", field.is_empty)
    yield from (("has-{}", has), ("not-has-{}", negated(has)))
    if _selects_by_name(field):
        yield from _forms_of_value(value_option(field))
        yield from (("no-{}", empty), ("without-{}", empty))
    for form, operator in _COMPARISONS.items():
        if option := _comparing(field, operator, form):
            yield form, option


def _forms_of_value(option: Option[Written]) -> Forms:
    yield "{}", option
    yield from ((f"{prefix}-{{}}", negated(option)) for prefix in ("not", "exclude", "without", "hide"))


def as_condition(given: Sequence[Given]) -> str:
    """The text of a condition that says what the values of one filter flag do, or "" if there is no plain one."""
    from lql.model.conditions.parser import quote

    option, texts = given[0].option, [piece for each in given for piece in comma_separated(each.text)]
    if option.is_switch:
        for prefix, form in (("has-", "{} is not none"), ("no-", "{} is none"), ("not-", "not {}"), ("", "{}")):
            if option.name.startswith(prefix):
                return form.format(option.name.removeprefix(prefix)) if isinstance(given[0].value, Written) else ""
    canonical = {"!=": "not-{}", **_CANONICAL, ">=": "min-{}", "after": "{}-after", "before": "{}-before", "": "{}"}
    for operator, form in canonical.items():
        if found := re.fullmatch(form.format("(.+)"), option.name):
            name, symbol = found[1], {"after": ">=", "before": "<", "": "="}.get(operator, operator)
            if option.metavar in ("DATE", "WHEN"):  # in a condition, a bare 7d does not say which way it points
                texts = [re.sub(r"^(?=\d+[a-z]$)", "+" if name == "due" else "-", text) for text in texts]
            if texts[1:] and symbol in ("=", "!="):
                return f"{name} {'not ' * (symbol == '!=')}in ({', '.join(map(quote, texts))})"
            return f"{name} {symbol} {quote(texts[0])}" if len(texts) == 1 and name not in _NO_FIELDS else ""
    return ""


def negated(option: Option[Written]) -> Option[Written]:
    """--not-X for the derived option --X."""

    def parse(text: str) -> Written:
        return Written(text, negation(option.parse(text).condition))

    name = f"not-{option.name}"
    return Option(name, parse, option.metavar, many=not option.is_switch)


def condition_switch(
    name: str, condition: Callable[[], Condition], help: str = "", aliases: str = ""
) -> Option[Written]:
    return Option(name, lambda _: Written(name, condition()), "", help, aliases=aliases)


def value_option(field: Field) -> Option[Written]:
    """--X, whose value is one value, a list, a range or a comparison."""
    if field.is_yes_or_no:
        return condition_switch(_stem(field), field.is_set)
    return Option(_stem(field), lambda text: Written(text, operators.from_value(field, text)), _metavar(field))


def _comparing(field: Field, operator: str, form: str) -> Option[Written] | None:
    is_date = field.is_date
    if operator == "!=":
        return negated(value_option(field))
    if operator in ORDERINGS and not field.is_ordered:
        return None
    if form == "{}-to" and not is_date:
        return None
    if form == "{}-by" and not (is_date and field.key.endswith("Date")):  # --due-by friday, but not --completed-by bob
        return None
    if is_date and form == "{}-after":
        operator = ">="  # as --created-after has it

    def parse(text: str) -> Written:
        return Written(text, operators.compare(field, operator, text))

    name = (_CANONICAL_FOR_DATES if is_date else _CANONICAL)[operator].format(_stem(field))
    return Option(name, parse, "DATE" if is_date else _metavar(field))


def _selects_by_name(field: Field) -> bool:
    """Whether a flag of the field's name selects by it. `--url` and `--comments` ask to see one instead."""
    return not field.is_table and field.name not in ("id", "uuid", "url")


def _stem(field: Field) -> str:
    return field.filters[0].name if field.filters else field.name.replace("_", "-")


def _metavar(field: Field) -> str:
    return field.filters[0].metavar if field.filters else field.metavar


def has_option(kind: Kind) -> Option[Written]:
    """--has FIELD."""

    def parse(text: str) -> Written:
        if (field := operators.field_named(kind, text)) is None:
            raise values.invalid(text, f"is not a field of the {kind.name}.", *resembling(text, kind.fields, 3))
        return Written(field.name, field.is_set())

    return Option("has", parse, "FIELD", "this field is set, such as due or assignee", spell=str, split=True)
