"""A JSON object as the arguments of a command, as a tool call or a GraphQL input would give them."""

import re
from collections.abc import Iterator

from lql.model.results import Json

_WRAPPERS = ("input", "data", "arguments", "args", "fields")


def as_flags(text: str) -> list[str]:
    """`{"state": "Done", "due": null}` as `--state=Done --due=none`. Anything but an object gives no flag."""
    if not text.lstrip().startswith("{"):
        return []
    import json

    try:
        return list(_flags(json.loads(text, object_pairs_hook=_Pairs)))
    except (ValueError, RecursionError):
        return []


class _Pairs(list[tuple[str, Json]]):
    """An object that keeps a key which is given twice, so that the line is refused for it."""


def _flags(pairs: _Pairs) -> Iterator[str]:
    for key, value in pairs:
        if isinstance(value, _Pairs) and key in _WRAPPERS:
            yield from _flags(value)
        elif value is None or value == []:
            yield f"--clear-{key}"
        else:
            members = value if type(value) is list else [value]
            yield from (f"--{key}={_text(member)}" for member in members)


def plain_value(value: Json) -> Json:
    """The name in an object such as `{"key": "ENG"}`. Any other value is returned as it is."""
    match list(value.items()) if isinstance(value, dict) else value:
        case [tuple(("id" | "key" | "name", str(name)))]:
            return name
    return value


def _text(value: Json) -> str:
    import json

    value = plain_value(value)
    return value if isinstance(value, str) else json.dumps(_plain(value))


def _plain(value: Json) -> Json:
    if isinstance(value, _Pairs):
        return {key: _plain(inner) for key, inner in value}
    return list(map(_plain, value)) if isinstance(value, list) else value


def first_key_of_broken(text: str) -> str | None:
    """For what looks like an object but is no JSON, such as `{title:Fix}` once a shell has eaten its quotes."""
    found = re.match(r"""\s*\{\s*\\?['"]?(\w+)\\?['"]?\s*:""", text)
    return found[1] if found and text.rstrip().endswith(("}", ",")) else None
