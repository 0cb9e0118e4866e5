"""From a field, an operator and a text to a condition. What each comparison means is up to the field's type."""

import re
from functools import cache

from lql.errors import Fault, LqlError
from lql.model import absence, values
from lql.model.conditions.tree import ORDERINGS, Condition, any_of, equals, negation
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.words import comma_separated, kebab

_EMPTY_WORDS = ("none", "empty")
_PATTERN = r"^\^|\.[*+]|\w\|\w|^/.+/i$|\w\$$|\w\*|^\*\w|^%.*%$|^\\?\"[^\"]*\"$|^[A-Za-z][\w-]*(?:,[A-Za-z][\w-]*)+$"
_NAME_ENDINGS = ("", "-id", "-ids", "-key", "-email", "-number", "-identifier", "-display-name", "-at", "-date", "-on")


def field_named(kind: Kind, spelling: str) -> Field | None:
    """The field that a condition means by a name: `status`, `dueDate`, `team.key`, `resolved`."""
    word = kebab(spelling).replace(".", "-")
    for stem in dict.fromkeys(word.removesuffix(ending) for ending in _NAME_ENDINGS):
        if field := kind.find(stem) or _fields_by_flag(kind).get(stem):
            # created_at only shows `created` in another way, so a condition on it is one on the date.
            return next((f for f in kind.fields.values() if f.is_date and f.key == field.key), field)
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


def compare(field: Field, operator: str, text: str, *, quoted: bool = False) -> Condition:
    """The condition `field operator text`. A `quoted` text is never a list, and for a text never a word for none."""
    if operator in ("!=", "!~"):
        return negation(compare(field, operator.replace("!=", "=").replace("!~", "~"), text, quoted=quoted))
    refuse_absent(field, text, quoted=quoted)
    if operator == "~":
        return field.containing(text)
    if operator in ORDERINGS:
        return field.ordered(operator, text)
    if field.is_text:
        return equals(field, None if not quoted and text.lower() in _EMPTY_WORDS else text)
    pieces = [text] if quoted or not _splits(field) else comma_separated(text) or [text]
    return any_of(_equal(field, piece, quoted=quoted) for piece in pieces)


def refuse_absent(field: Field, text: str, *, quoted: bool = False) -> None:
    """What a shell or a failed look-up left behind selects nothing. In quotes, a text to look for may be anything."""
    pieces = [text] if quoted or field.is_text else [text, *text.split(",")]
    if (cause := next(filter(None, map(absence.cause, pieces)), None)) and not (
        quoted and field.is_text and text.strip()
    ):
        hint = f"Give the value that is meant. For those that have none: {field.name} is none"
        raise LqlError(Fault.INVALID_VALUE, f"The value for {field.name} {cause}.", given=text, hint=hint)


def refuse_pattern(field: Field, text: str) -> None:
    """A pattern that is looked for as plain text finds nothing, and under `not` spares nothing."""
    if re.search(_PATTERN, text):
        plain = [text.strip("*")] if re.fullmatch(r"\*?[\w ]+\*?", text) else []
        ways = f"Join several with `or`. The condition `{field.name} contains TEXT` takes any text as it is."
        message = f"{text[:60]!r} looks like a pattern or a list, but plain text is looked for, anywhere. {ways}"
        raise LqlError(Fault.INVALID_VALUE, message, given=text, candidates=plain)


def from_value(field: Field, text: str, *, quoted: bool = False) -> Condition:
    """The condition for a value that may carry its own operator, as in `--estimate '>3'` and `title:cache`."""
    found = None if quoted and not field.is_ordered else re.match(r"(<=|>=|!=|[<>=~!])=? ?", text)
    if found and field.is_past and found[1] in ORDERINGS:
        return field.equal_to(text)  # which refuses `<1h`, as people read that in two ways
    if found and not field.is_text:
        return compare(field, "!=" if found[1] == "!" else found[1], text[found.end() :])
    if field.is_number and text.endswith("+"):
        return compare(field, ">=", text[:-1])
    is_empty_word = not quoted and text.lower() in _EMPTY_WORDS
    if field.is_text and not is_empty_word:
        refuse_pattern(field, text)
        return compare(field, "~", text, quoted=quoted)
    return compare(field, "=", text, quoted=quoted)


def has_operator(field: Field, text: str) -> bool:
    """Whether the value of a flag is a comparison or a range, rather than one value."""
    if field.is_ordered:
        return text.startswith(tuple("<>=!")) or text.endswith("+") or ".." in text
    return bool(field.names) and text.startswith("!=")


def _splits(field: Field) -> bool:
    """Whether commas separate values. A label's or project's name may hold one, so its look-up decides."""
    return not field.is_date and not any(option.many and not option.split for option in field.filters)


def _equal(field: Field, text: str, *, quoted: bool) -> Condition:
    implied = next((option.implies[text.lower()] for option in field.filters if text.lower() in option.implies), "")
    if text.lower() in _EMPTY_WORDS or implied == "none":
        return field.is_empty()
    if text.lower() in ("me", "@me") and not (quoted or field.names):
        raise values.invalid(text, f"names no user here, since {field.name} holds none. Give the value itself.")
    if field.is_ordered and not field.is_date and (ends := re.fullmatch(r"([^/]*?)\.\.([^/]*)", text)):
        return _range(field, text, ends[1].strip(" *"), ends[2].strip(" *"))
    return field.equal_to(text)


def _range(field: Field, text: str, first: str, last: str) -> Condition:
    """`3..` and `3..*` have no upper end."""
    if not (first or last):
        raise values.invalid(text, "is a range with no ends.")
    if first and last:
        return field.between(first, last)
    return field.ordered(">=", first) if first else field.ordered("<=", last)
