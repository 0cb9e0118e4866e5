"""What each type of field can be compared with: from a field, an operator and a text to a condition."""

import operator as python_operator
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from lql.errors import Fault, LqlError
from lql.model import dates, values
from lql.model.conditions.tree import Condition, Operator, Term, all_of, any_of, equals, negation
from lql.model.fields import Day, Field, Flag, Markdown, Moment, Number, Priority, Text
from lql.model.kind import Kind
from lql.model.references import Reference
from lql.model.related_fields import Relation
from lql.model.results import Json
from lql.model.words import comma_separated, kebab

ORDERINGS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": python_operator.lt,
    "<=": python_operator.le,
    ">": python_operator.gt,
    ">=": python_operator.ge,
}
_RANKED_PRIORITIES = (1, 2, 3, 4)
_EMPTY_WORDS = ("none", "null", "empty")
_NAME_ENDINGS = ("", "-id", "-ids", "-key", "-email", "-number", "-identifier", "-display-name", "-at", "-date", "-on")


def field_named(kind: Kind, spelling: str) -> Field | None:
    """The field that a condition means by a name: `status`, `dueDate`, `team.key`, `resolved`."""
    word = kebab(spelling).replace(".", "-")
    for stem in dict.fromkeys(word.removesuffix(ending) for ending in _NAME_ENDINGS):
        if field := kind.find(stem) or _fields_by_flag(kind).get(stem):
            # created_at only shows `created` in another way, so a condition on it is one on the date.
            return next((f for f in kind.fields.values() if isinstance(f, Day) and f.key == field.key), field)
    return None


@cache
def _fields_by_flag(kind: Kind) -> dict[str, Field]:
    """Each field under the names of its filter flags. A date is also under the stem of its --X-after."""
    return {
        stem: field
        for field in reversed(kind.fields.values())
        for option in field.filters
        for name in (option.name, *option.aliases.split())
        for stem in (name, name.removesuffix("-after"))
    }


def is_text(field: Field) -> bool:
    return isinstance(field, Text | Markdown)


def is_yes_or_no(field: Field) -> bool:
    """Whether its name alone is a condition: `archived`, `not blocked`."""
    return isinstance(field, Flag) or (field.option is not None and field.option.is_switch)


def is_ordered(field: Field) -> bool:
    """Whether `<` and `A..B` mean something for it. A cycle is ordered by its number."""
    return isinstance(field, Number | Day) or (isinstance(field, Reference) and field.label == "number")


def compare(field: Field, operator: str, text: str, *, quoted: bool = False) -> Condition:
    """The condition `field operator text`. A `quoted` text is never a list, a range or a word for none."""
    if operator in ("!=", "!~"):
        return negation(compare(field, operator.replace("!=", "=").replace("!~", "~"), text, quoted=quoted))
    if not text.strip():
        raise LqlError(Fault.INVALID_VALUE, f"The value for {field.name} is empty.", given=text)
    if operator == "~":
        return _containing(field, text)
    if operator in ORDERINGS:
        return _ordered(field, operator, text)
    if is_text(field):
        return equals(field, None if not quoted and text.lower() in _EMPTY_WORDS else text)
    pieces = [text] if quoted or not _splits(field) else comma_separated(text) or [text]
    return any_of(_equal(field, piece) for piece in pieces)


def from_value(field: Field, text: str, *, quoted: bool = False) -> Condition:
    """The condition for a value that may carry its own operator, as in `--estimate '>3'` and `title:cache`."""
    found = None if quoted and not is_ordered(field) else re.match(r"(<=|>=|!=|[<>=~!])=? ?", text)
    if found and not is_text(field):
        return compare(field, "!=" if found[1] == "!" else found[1], text[found.end() :])
    if isinstance(field, Number) and text.endswith("+"):
        return compare(field, ">=", text[:-1])
    is_empty_word = not quoted and text.lower() in _EMPTY_WORDS
    return compare(field, "~" if is_text(field) and not is_empty_word else "=", text, quoted=quoted)


def has_operator(field: Field, text: str) -> bool:
    """Whether the value of a flag is a comparison or a range, rather than one value."""
    if is_ordered(field):
        return text.startswith(tuple("<>=!")) or text.endswith("+") or ".." in text
    return isinstance(field, Reference) and text.startswith("!=")


def is_set(field: Field) -> Condition:
    """The field has a value; a flag is on."""
    return equals(field, True) if isinstance(field, Flag) else negation(is_empty(field))


def is_empty(field: Field) -> Condition:
    return equals(field, 0 if isinstance(field, Priority) else False if isinstance(field, Flag) else None)


def during(field: Field, period: dates.Period) -> Condition:
    bounds = {Operator.AT_LEAST: period.start, Operator.LESS: period.end}
    return all_of(Term(field, operator, (moment,)) for operator, moment in bounds.items() if moment)


def _splits(field: Field) -> bool:
    """Whether commas separate values. A label's or project's name may hold one, so its look-up decides."""
    return not isinstance(field, Day) and not any(option.many and not option.split for option in field.filters)


def _equal(field: Field, text: str) -> Condition:
    implied = next((option.implies[text.lower()] for option in field.filters if text.lower() in option.implies), "")
    if text.lower() in _EMPTY_WORDS or implied == "none":
        return is_empty(field)
    if isinstance(field, Day):
        return during(field, dates.within(text, ahead=_looks_ahead(field)))
    if is_ordered(field) and ".." in text:
        return _between(field, text)
    return equals(field, _typed(field, text))


def _between(field: Field, text: str) -> Condition:
    """Both ends are included, and may come in either order. `3..` and `3..*` have no upper end."""
    first, _, last = (part.strip(" *") for part in text.partition(".."))
    if not (first or last):
        raise values.invalid(text, "is a range with no ends.")
    if not (first and last):
        return _ordered(field, ">=", first) if first else _ordered(field, "<=", last)
    if isinstance(field, Priority):
        highest, lowest = sorted(map(values.priority, (first, last)))
        return equals(field, *(number for number in _RANKED_PRIORITIES if highest <= number <= lowest))
    low, high = sorted(_number(field, end) for end in (first, last))
    return all_of([Term(field, Operator.AT_LEAST, (low,)), Term(field, Operator.AT_MOST, (high,))])


def _ordered(field: Field, operator: str, text: str) -> Condition:
    if isinstance(field, Priority):
        return equals(field, *_priorities(operator, text))
    if isinstance(field, Day):
        return during(field, dates.compared(operator, text, ahead=_looks_ahead(field)))
    if is_ordered(field) or (type(field) is Field and not field.parse):
        return Term(field, Operator(operator), (_number(field, text),))
    raise _no_such_operator(field, operator)


def _priorities(operator: str, text: str) -> list[int]:
    """Words compare by urgency and numbers as numbers: `>= high` and `<= 2` are both urgent and high."""
    bound, holds = values.priority(text), ORDERINGS[operator]
    if text[-1].isdigit():
        return [number for number in _RANKED_PRIORITIES if holds(number, bound)]
    return [number for number in _RANKED_PRIORITIES if holds(-number, -(bound or 5))]


def _containing(field: Field, text: str) -> Condition:
    names_an_issue = isinstance(field, Relation) or (isinstance(field, Reference) and field.names.found_by_id)
    if is_ordered(field) or isinstance(field, Flag) or names_an_issue or field.parse:
        raise _no_such_operator(field, "~")
    return Term(field, Operator.CONTAINS, (text,))


def _typed(field: Field, text: str) -> Json:
    if isinstance(field, Flag):
        return _truth(text) == "true"
    if isinstance(field, Number) and not isinstance(field, Priority):
        return _number(field, text)
    value = _parser(field)(text)
    if takes_issues(field) and value.isdigit():
        raise values.invalid(text, "lacks its team: give the whole identifier, such as PROD-42.")
    return value


def takes_issues(field: Field) -> bool:
    """Whether the field is compared with references to issues, as `parent` is."""
    return _parser(field) is values.issue


def _number(field: Field, text: str) -> float:
    if re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]{1,9})?%?", text):
        number = float(text.removesuffix("%"))
        return int(number) if number.is_integer() else number
    is_size = isinstance(field, Number) and values.accepts(_parser(field))(text)  # such as XL, or 3pts
    if is_size and isinstance(size := _parser(field)(text), int):
        return size
    raise values.invalid(text, "is not a number.")


def _parser(field: Field) -> Callable[[str], Json]:
    """How the field's values are read: as its declaration says, else as its flags do."""
    option = field.filters[0] if field.filters else field.option
    if field.parse or (option and not option.is_switch):
        return field.parse or option.parse  # type: ignore[union-attr]
    if isinstance(field, Reference):
        return values.issue if field.label == "identifier" else values.person if field.names.root == "user" else str
    return values.name


def _looks_ahead(field: Field) -> bool:
    """`friday` and `7d` are in the future for a due date, and in the past for a timestamp."""
    return not isinstance(field, Moment)


def _no_such_operator(field: Field, operator: str) -> LqlError:
    return LqlError(Fault.INVALID_VALUE, f"{field.name} cannot be compared with {operator}; use =, != or in (A, B).")


_truth = values.choice({"true": "yes 1", "false": "no 0"})
