"""Flags as spellings of conditions: those that a field declares, and those that follow from its type.

Every field has --not-X and --has-X, and an ordered one --min-X, --X-lt, --X-before and the like. They would be
hundreds, so each is made only when a line uses it.
"""

from collections.abc import Callable, Sequence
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
from lql.model.options import Option, Options
from lql.model.results import Json
from lql.model.words import resembling

_PREFIXES = {"min-": ">=", "minimum-": ">=", "at-least-": ">=", "max-": "<=", "maximum-": "<=", "at-most-": "<="}
_SUFFIXES = {
    **dict.fromkeys(("-not-in", "-nin", "-ne", "-neq", "-not"), "!="),
    **dict.fromkeys(("-lt", "-before", "-below", "-under", "-less-than"), "<"),
    **dict.fromkeys(("-gt", "-after", "-above", "-over", "-greater-than", "-more-than"), ">"),
    **dict.fromkeys(("-lte", "-le", "-max", "-at-most", "-on-or-before", "-by"), "<="),
    **dict.fromkeys(("-gte", "-ge", "-min", "-at-least", "-on-or-after", "-since", "-from"), ">="),
    **dict.fromkeys(("-contains", "-like", "-matches"), "~"),
    **dict.fromkeys(("-eq", "-equals", "-is", "-in", "-on", "-within", "-between"), "="),
    "-until": "<",
}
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
            plain.append(Term(field, Operator.CONTAINS, (value,)))
        else:
            plain.append(equals(field, value))
    if plain and any(text.startswith("!") for text in compared):
        message = f"{option.flag} both takes and leaves out values; list those to leave out in --not-{option.name}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=option.flag)
    return any_of([*plain, all_of(compared.values())] if compared else plain)


def derive(kind: Kind, name: str) -> Option[Written] | None:
    """The option for a flag that follows from a field's type, such as `min-priority` or `not-creator`."""
    for prefix in ("not-", "exclude-"):
        if name.startswith(prefix):
            positive = _positive(kind, name.removeprefix(prefix))
            return positive and negated(positive)
    if name.startswith("no-") and (field := _field(kind, name.removeprefix("no-"))) and not field.filters:
        return condition_switch(f"no-{_stem(field)}", field.is_empty)
    # A declared flag has spellings of its own, such as its plural, and the grammar finds those.
    is_declared = (field := _field(kind, name)) and field.filters
    return None if is_declared else _positive(kind, name)


def negated(option: Option[Written], help: str = "", aliases: str = "") -> Option[Written]:
    """--not-X for the derived option --X."""

    def parse(text: str) -> Written:
        return Written(text, negation(option.parse(text).condition), keeps_defaults=True)

    name = f"not-{option.name}"
    return Option(name, parse, option.metavar, help, aliases=aliases, many=not option.is_switch)


def condition_switch(
    name: str, condition: Callable[[], Condition], help: str = "", aliases: str = ""
) -> Option[Written]:
    return Option(name, lambda _: Written(name, condition()), "", help, aliases=aliases)


def value_option(field: Field) -> Option[Written]:
    """--X, whose value is one value, a list, a range or a comparison."""
    if field.is_yes_or_no:
        return condition_switch(_stem(field), field.is_set)
    return Option(_stem(field), lambda text: Written(text, operators.from_value(field, text)), _metavar(field))


def _positive(kind: Kind, name: str) -> Option[Written] | None:
    if name in kind.conditions:
        return condition_switch(name, kind.conditions[name])
    if field := _field(kind, name):
        return value_option(field)
    if name.startswith("has-") and (owned := operators.field_named(kind, name.removeprefix("has-"))):
        return condition_switch(f"has-{_stem(owned)}", owned.is_set)
    ends = [(name.removeprefix(p), "", op) for p, op in _PREFIXES.items() if name.startswith(p)]
    ends += [(name.removesuffix(s), s, op) for s, op in _SUFFIXES.items() if name.endswith(s)]
    for stem, suffix, operator in ends:
        if (field := operators.field_named(kind, stem)) and (option := _comparing(field, operator, suffix)):
            return option
    return None


def _comparing(field: Field, operator: str, suffix: str) -> Option[Written] | None:
    is_date = field.is_date
    if operator == "!=":
        return negated(value_option(field))
    if operator in ORDERINGS and not field.is_ordered:
        return None
    if suffix == "-by" and not (is_date and field.key.endswith("Date")):  # --due-by friday, but not --completed-by bob
        return None
    if is_date and suffix == "-after":
        operator = ">="  # as --created-after has it

    def parse(text: str) -> Written:
        return Written(text, operators.compare(field, operator, text))

    name = (_CANONICAL_FOR_DATES if is_date else _CANONICAL)[operator].format(_stem(field))
    return Option(name, parse, "DATE" if is_date else _metavar(field))


def _field(kind: Kind, name: str) -> Field | None:
    """The field that a flag of this name selects by. `--url` and `--comments` ask to see one, and `--id` for a view."""
    if name.endswith("-on") or (field := operators.field_named(kind, name)) is None:
        return None
    return None if field.is_table or field.name in ("id", "uuid", "url") else field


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
