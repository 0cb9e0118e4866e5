"""--jq: running an expression over a result's data, and finding the fields that it names."""

import re
from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.model.results import Jq, Json, Result, Row

NAME = r"[A-Za-z]\w*"
_FIELD_NAME = "|".join(
    (
        rf'\.key\s*==\s*"({NAME})"',  # to_entries | select(.key == "due")
        # A string that is compared with something, or searched for, is a value and no field.
        r'(?:[=!]=|\b(?:test|match|contains|startswith|endswith|index|join|split)\()\s*"[^"\\]*"|"\w*"\s*[=!]=',
        rf'"({NAME})"',  # .["due"], ."due", has("due"), getpath(["due"]), {"due"}
        rf"\.\s*({NAME})",
        rf"[{{,]\s*\$?({NAME})\s*(?=[,}}]|:\s*[$\[{{])",  # {id, due}, and the patterns of `as {$due}`, `as {due: $d}`
    )
)
_FOR_ENVELOPE = r"[\s(\[]*\.data\b"
_ON_ARRAYS = (
    "map|length|first|last|nth|add|any|all|reverse|sort|sort_by|group_by|unique|unique_by|min_by|max_by|flatten|INDEX"
)
_TAKES = "|".join(
    (
        r'"(?:[^"\\]|\\[^(])*"?',  # a string, up to any expression in it
        rf'(?P<rows>\.\s*\[(?!\s*")|(?<![$\w])(?:{_ON_ARRAYS})\b(?!\s*:))',
        rf'(?P<key>\.\s*[\["A-Za-z_]|\{{\s*{NAME}\s*[,}}])',
    )
)


def inputs(expression: str, documents: Sequence[Json], result: Result) -> Sequence[Json] | None:
    """What to run the expression on, given the documents that --json prints. None if it is for --format json.

    It gets each by itself, as in a pipe. If it starts on an array, as `.[].id` and `length` do, it gets all in one.
    """
    if re.match(_FOR_ENVELOPE, expression):
        return None
    if "nodes" not in expression and len(documents) == len(result.rows):
        named = fields_named_in(expression)
        documents = [_unwrapped(each, row, named) for each, row in zip(documents, result.rows, strict=True)]
    takes = next((found.lastgroup for found in re.finditer(_TAKES, expression) if found.lastgroup), None)
    are_lines = isinstance(result.data, list) and not any(isinstance(each, list) for each in documents)
    return [list(documents)] if takes == "rows" and are_lines else documents


def _unwrapped(document: Json, row: Row, keys: Sequence[str]) -> Json:
    """Rust lql wraps a list as `{"nodes": [...]}`. An expression that does not know that gets the row's list."""
    wrapped = (key for key in keys if isinstance(document, dict) and isinstance(document.get(key), dict))
    lists = {key: row.get(key, document[key]["nodes"]) for key in wrapped if "nodes" in document[key]}
    return document | lists if lists else document


def fields_named_in(expression: str) -> list[str]:
    """Return the words that may name a field, so that each is fetched and jq does not find it null."""
    return [name for groups in re.findall(_FIELD_NAME, expression) for name in groups if name]


def compile_jq(expression: str, prelude: str = "") -> Jq:
    """An expression that starts at `.data` was written for the envelope of --format json, and gets that."""
    import jq

    for_envelope = "{data: .} | " if re.match(_FOR_ENVELOPE, expression) else ""
    try:
        program = jq.compile(prelude + for_envelope + expression)
    except ValueError as error:
        raise _jq_error(error) from None

    def run(data: Json) -> list[Json]:
        try:
            return list(program.input_value(data).all())
        except ValueError as error:
            raise _jq_error(error) from None

    return run


def _jq_error(error: ValueError) -> LqlError:
    reason = (str(error).removeprefix("jq: error: ").splitlines() or ["error"])[0].rstrip(":")
    hint = "It runs over the data alone: --jq '.[].id' for a list, --jq .state for one thing. To see that: --jq ."
    return LqlError(Fault.INVALID_QUERY, f"jq: {reason[:200]}", param="--jq", hint=hint)
