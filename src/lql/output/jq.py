"""--jq: running an expression over a result's data, and finding the fields that it names."""

import re
from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.model.kind import Kind
from lql.model.results import Jq, Json

_NAME = r"[A-Za-z]\w*"
_FIELD_NAME = "|".join(
    (
        rf'\.key\s*==\s*"({_NAME})"',  # to_entries | select(.key == "due")
        # A string that is compared with something, or searched for, is a value and no field.
        r'(?:[=!]=|\b(?:test|match|contains|startswith|endswith|index|join|split)\()\s*"[^"\\]*"|"\w*"\s*[=!]=',
        rf'"({_NAME})"',  # .["due"], ."due", has("due"), getpath(["due"]), {"due"}
        rf"\.\s*({_NAME})",
        rf"[{{,]\s*\$?({_NAME})\s*(?=[,}}]|:\s*[$\[{{])",  # {id, due}, and the patterns of `as {$due}`, `as {due: $d}`
    )
)
_KEY_TAKEN = "|".join(
    (
        r'"(?:[^"\\]|\\.)*"',
        rf"(?<![\w\])}}.?])(?P<each>\.\[\d*\])?\.(?P<taken>{_NAME})\b(?=(?P<guard>\s*(?:\?|//))?)",
        rf"(?:(?<=[{{,])|(?<=[{{,] ))(?P<listed>{_NAME})(?=\s*(?:,[^(){{\[\]]*)?}})",
    )
)
_LENGTH = 'def _own: length; def length: (objects | select(keys == ["nodes"]) | .nodes) // . | _own; '
"""Rust lql wraps a list as `{"nodes": [...]}`, whose own length is always 1."""
_JQS_OWN = ("key", "value", "string", "offset", "length", "captures")
_FOR_ENVELOPE = r"[\s(\[]*\.data\b"
_ON_ARRAYS = (
    "map|length|first|last|nth|add|any|all|reverse|sort|sort_by|group_by|unique|unique_by|min_by|max_by|flatten|INDEX"
)
_TAKES = "|".join(
    (
        r'"(?:[^"\\]|\\[^(])*"?',  # a string, up to any expression in it
        rf'(?P<rows>\.\s*\[(?!\s*")|(?<![$\w])(?:{_ON_ARRAYS})\b(?!\s*:))',
        rf'(?P<key>\.\s*[\["A-Za-z_]|\{{\s*{_NAME}\s*[,}}])',
    )
)


def inputs(expression: str, documents: Sequence[Json], *, is_list: bool) -> Sequence[Json] | None:
    """What to run the expression on, given the documents that --json prints. None if it is for --format json.

    It gets each by itself, as in a pipe. If it starts on an array, as `.[].id` and `length` do, it gets all in one.
    """
    if re.match(_FOR_ENVELOPE, expression):
        return None
    takes = next((found.lastgroup for found in re.finditer(_TAKES, expression) if found.lastgroup), None)
    are_lines = is_list and not any(isinstance(each, list) for each in documents)
    return [list(documents)] if takes == "rows" and are_lines else documents


def fields_named_in(expression: str) -> list[str]:
    """Return the words that may name a field, so that each is fetched and jq does not find it null."""
    return [name for groups in re.findall(_FIELD_NAME, expression) for name in groups if name]


def compile_jq(expression: str, prelude: str = "") -> Jq:
    """An expression that starts at `.data` was written for the envelope of --format json, and gets that."""
    import jq

    for_envelope = "{data: .} | " if re.match(_FOR_ENVELOPE, expression) else ""
    try:
        program = jq.compile(prelude + _LENGTH + for_envelope + expression)
    except ValueError as error:
        raise _jq_error(error) from None

    def run(data: Json) -> list[Json]:
        try:
            return list(program.input_value(data).all())
        except ValueError as error:
            raise _jq_error(error) from None

    return run


def unknown_key(expression: str, documents: Sequence[Json], prelude: str, kind: Kind | None) -> str | None:
    """A key that the expression takes from an object, and that the data has nowhere. jq would make it a bare null.

    Only running the expression shows what it takes a key from, so it is run with each such key made to raise.
    A key may be absent where `?` or `//` follows it, unless it is a field that was not read.
    """
    import json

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


def refuse_other_spelling(expression: str, printed: Sequence[Json], data: Sequence[Json]) -> None:
    """Under --json a key may hold another thing than in the data, as `state` does. Comparing it would never match."""
    for key, text in re.findall(rf'\.({_NAME})\s*[=!]=\s*"([^"\\]*)"', expression):
        held, meant = ([row[key] for row in rows if isinstance(row, dict) and key in row] for rows in (printed, data))
        if held and text in meant and text not in held:
            message = f"Beside --json, {key} is never {text!r}: it is like {str(held[0])[:40]}."
            raise LqlError(Fault.INVALID_QUERY, message, param="--jq", hint="Leave --json out.")


def _jq_error(error: ValueError) -> LqlError:
    reason = (str(error).removeprefix("jq: error: ").splitlines() or ["error"])[0].rstrip(":")
    hint = "It runs over the data alone: --jq '.[].id' for a list, --jq .state for one thing. To see that: --jq ."
    return LqlError(Fault.INVALID_QUERY, f"jq: {reason[:200]}", param="--jq", hint=hint)
