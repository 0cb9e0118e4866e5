"""Reading what a caller expects of one object: a condition, or `FIELD=VALUE` with the value as it is."""

import re

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.conditions import operators
from lql.model.conditions.parser import parse_condition
from lql.model.conditions.tree import Condition, Term, Written, all_of, leaves
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.words import comma_separated

_SAYS_MORE = r"(?i)[=<>~\"]|\s(is|and|or)\s"


def parse_expectation(kind: Kind, text: str) -> Written:
    """The condition in the text. One that the object alone cannot settle is refused."""
    pair = re.fullmatch(r"(?s)([\w.-]+)=(?![=<>~\"'(\[])(.*\S.*)", text)
    field = operators.field_named(kind, pair[1]) if pair else None
    if pair and field and (condition := _pair(field, pair[2].strip())):
        return Written(text, condition)
    try:
        written = parse_condition(kind, text)
    except LqlError:
        if not (pair and field and field.names) or re.search(r"[=<>~]", pair[2]):
            raise
        return Written(text, field.equal_to(pair[2].strip()))  # such as project=Search and rescue
    found = [leaf for leaf, _ in leaves(written.condition)]
    if written.order or not found or not all(isinstance(leaf, Term) for leaf in found):
        message = f"That cannot be judged on one {kind.name}. Compare its fields, as in: {kind.label.name} != VALUE."
        raise LqlError(Fault.INVALID_VALUE, message, given=text)
    return written


def _pair(field: Field, value: str) -> Condition | None:
    """`FIELD=VALUE` as a write would read the value, where a condition would read it otherwise."""
    operators.refuse_absent(field, value)
    if value.lower() == "none":
        return field.is_empty()
    if field.is_text or field.name in ("name", "title", "description"):
        return field.equal_to(value)
    if field.is_many and "," in value and not re.search(_SAYS_MORE, value):
        return all_of(operators.compare(field, "=", member) for member in comma_separated(value))
    if field.is_date and field.option and values.accepts(field.option.parse)(value):  # +3d is that one day
        return field.equal_to(field.option.parse(value))
    return None
