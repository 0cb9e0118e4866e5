"""--jq: running an expression over a result's data, and finding the fields that it names."""

import re
from collections.abc import Sequence

from lql.errors import Fault, LqlError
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


def fields_named_in(expression: str) -> list[str]:
    """Return the words that may name a field, so that each is fetched and jq does not find it null."""
    return [name for groups in re.findall(_FIELD_NAME, expression) for name in groups if name]


def compile_jq(expression: str, prelude: str = "") -> Jq:
    """An expression that starts at `.data` was written for the envelope of --format json, and gets that."""
    import jq

    for_envelope = "{data: .} | " if re.match(r"[\s(\[]*\.data\b", expression) else ""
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


def unknown_key(expression: str, rows: Sequence[Json]) -> str | None:
    """A note if the expression starts by taking a key that no row has, which jq would answer with a bare null."""
    first = re.match(rf"\s*(?:\.data\b)?(?:\.?\[\d*\]\s*\|?\s*|map\()?\.({_NAME})(?!\w|\s*(?:\?|//))", expression)
    keys = dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row)
    if first and keys and first[1] not in (*keys, "data"):
        return f"the result has no key {first[1]}, so jq finds it null; it has {', '.join(keys)}"
    return None


def _jq_error(error: ValueError) -> LqlError:
    reason = (str(error).removeprefix("jq: error: ").splitlines() or ["error"])[0].rstrip(":")
    hint = "It runs over the data alone: --jq '.[].id' for a list, --jq .state for one thing."
    return LqlError(Fault.INVALID_QUERY, f"jq: {reason[:200]}", param="--jq", hint=hint)
