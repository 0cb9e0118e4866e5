"""Mistakes in a --jq expression that jq itself would answer with null, false or nothing."""

import json
import re
from collections.abc import Iterator, Sequence

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.kind import Kind
from lql.model.name_rules import USER_NAMES
from lql.model.results import Json
from lql.output.jq import NAME, compile_jq

_KEY_TAKEN = "|".join(
    (
        r'"(?:[^"\\]|\\.)*"',
        rf"(?<![\w\])}}.?])(?P<each>\.\[\d*\])?\.(?P<taken>{NAME})\b(?=(?P<guard>\s*(?:\?|//))?)",
        rf"(?:(?<=[{{,])|(?<=[{{,] ))(?P<listed>{NAME})(?=\s*(?:,[^(){{\[\]]*)?}})",
    )
)
_JQS_OWN = ("key", "value", "string", "offset", "length", "captures")
_SOUGHT = (
    rf"\.({NAME})\s*(?:[=!]=|\|\s*(?:(?:any|all)\(\s*\.\s*[=!]=|(IN|index|contains|test|startswith)\(\[?))"
    r'\s*((?:"[^"\\]*"\s*,?\s*)+)(?![\s"]*;)'
)
"""A key, perhaps a function, and the texts that are looked for in it."""


def unknown_key(expression: str, documents: Sequence[Json], prelude: str, kind: Kind | None) -> str | None:
    """A key that the expression takes from an object, and that the data has nowhere. jq would make it a bare null.

    Only running the expression shows what it takes a key from, so it is run with each such key made to raise.
    A key may be absent where `?` or `//` follows it, unless it is a field that was not read.
    """
    text = json.dumps(documents)

    def probing(found: re.Match[str]) -> str:
        name = found["taken"] or found["listed"]
        is_own = name and re.search(rf'\b{name}\s*(?::|\|?=(?!=))|["<]{name}[">]', expression)
        may_lack = found["guard"] and not (kind and kind.find(name))
        if not name or is_own or may_lack or name in _JQS_OWN or f'"{name}":' in text:
            return found[0]
        probe = f'_absent("{name}")'
        return f"{name}: {probe}" if found["listed"] else f"({found['each'] or '.'} | {probe})"

    if (probed := re.sub(_KEY_TAKEN, probing, re.sub(r"^([\s(\[]*)\.data\b\.?", r"\1.", expression))) == expression:
        return None
    raising = 'def _absent($key): if type == "object" then error("absent \\($key)") else .[$key] end; '
    try:
        run = compile_jq(probed, prelude + raising)
        for document in documents:
            run(document)
    except LqlError as error:
        return error.message.partition("jq: absent ")[2] or None
    return None


def refuse_other_spelling(expression: str, seen: Sequence[Json], data: Sequence[Json], kind: Kind | None) -> None:
    """Raise if it looks for a value that the rows have in another spelling, as a priority's word or a state's type.

    `seen` are the rows that jq gets, and `data` those of --format json.
    """
    for key, function, texts in re.findall(_SOUGHT, expression):
        field, held = kind and kind.find(key), list(_values(seen, key))
        if not (field and held) or field.is_text:
            continue
        in_words = field.as_column(key).in_words
        spellings = {str(word).casefold() for each in _values(data, key) for word in (each, in_words(each))}
        own = {each for each in held if isinstance(each, str)}
        if field.name in ("state", "status") and not own <= {*values.STATE_TYPES}:
            spellings |= {"unstarted", "started", "completed"}
        is_in = str.__contains__ if function in ("contains", "test", "startswith") else str.__eq__
        for text in re.findall(r'"([^"]+)"', texts):
            is_known = any(is_in(each, text.casefold()) for each in spellings)
            is_no_handle = field.names is USER_NAMES and not function and re.search(r"^me$|[ @]", text)
            if (is_known or is_no_handle) and not any(is_in(each, text) for each in own):
                message = f"jq would not find {text!r}: here {key} is like {json.dumps(held[0])[:60]}."
                hint = "Use that spelling, or select with --where, which takes any."
                raise LqlError(Fault.INVALID_QUERY, message, param="--jq", hint=hint)


def _values(rows: Sequence[Json], key: str) -> Iterator[Json]:
    for value in (row.get(key) for row in rows if isinstance(row, dict)):
        yield from value if isinstance(value, list) else [value] * (value is not None)
