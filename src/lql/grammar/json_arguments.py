"""A JSON object as the arguments of a command, as a tool call or a GraphQL input would give them."""

import re
from collections.abc import Callable, Iterator, Sequence

from lql.errors import Fault, LqlError
from lql.grammar.spellings import Spelling
from lql.model.command import Command
from lql.model.results import Json

_WRAPPERS = ("input", "data", "arguments", "args", "fields")
Member = tuple[str, Json]
Meanings = Callable[[str], Sequence[Spelling]]


class _Pairs(list[Member]):
    """An object that keeps a key which is given twice, so that the line is refused for it."""


class _Item(str):
    """A text in a list. It is one value, whatever commas it holds."""

    __slots__ = ()


def members(text: str) -> list[Member]:
    """The keys and values of an object, or of each in an array. A value that is a list gives one for each item."""
    import json

    try:
        parsed = json.loads(text, object_pairs_hook=_Pairs)
    except (ValueError, RecursionError):
        return []
    objects = [parsed] if isinstance(parsed, _Pairs) else [each for each in parsed if isinstance(each, _Pairs)]
    return [member for each in objects for member in _members(each)]


def _members(pairs: _Pairs) -> Iterator[Member]:
    for key, value in pairs:
        if isinstance(value, _Pairs) and key in _WRAPPERS:
            yield from _members(value)
        elif type(value) is list and value:
            yield from ((key, _Item(each) if isinstance(each, str) else each) for each in value)
        else:
            yield key, value


def as_flags(found: Sequence[Member], meanings: Meanings, command: Command) -> Iterator[str]:
    """null clears. An empty list clears what it replaces, and a new object's set; else it adds nothing."""
    for key, value in found:
        if value is None:
            yield f"--clear-{key}"
        elif isinstance(value, _Item) and (own := [e for e in meanings(key) if e.gives and e.option.plural_splits]):
            yield f"{own[0].option.flag}={value}"
        elif type(value) is not list or value or not meanings(key):
            yield f"--{key}={_text(value)}"
        elif any(each.gives and each.option.name.startswith("set-") for each in meanings(key)):
            yield f"--{key}=none"
        elif command.name.endswith("create") and meanings(f"clear-{key}"):
            yield f"--clear-{key}"


def fault(text: str, found: Sequence[Member], meanings: Meanings, command: Command) -> LqlError | None:
    """Why what is plainly meant as the command's arguments cannot be read as its flags."""

    def refusal(message: str, hint: str, param: str = text[:40]) -> LqlError:
        return LqlError(Fault.INVALID_VALUE, message, param=param, hint=hint)

    all_flags = f"All flags: lql {command.name} --help"
    if not found and command.writes and meanings(_first_key_of_broken(text)):
        hint = f"Give each field as a flag, which needs no inner quotes. {all_flags}"
        return refusal(f"{text[:40]!r} looks like a JSON object whose quotes a shell has removed.", hint)
    for key, value in ((key, value) for key, value in found if meanings(key)):
        if text.lstrip().startswith("["):
            return refusal("A line takes one object, not a list.", "For several issues, save the list: lql apply FILE")
        if value is None and not meanings(f"clear-{key}"):
            return refusal(f"{key[:60]} is null, but cannot be cleared here.", f"Leave the key out. {all_flags}", key)
        is_text = all(each.option.is_text for each in meanings(key) if each.gives) and meanings(key)[0].gives
        if is_text and command.writes and isinstance(value, bool | list):
            return refusal(f"{key[:60]} is no text.", "Give it as a JSON string. A long text is Markdown.", key)
    return None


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


def _first_key_of_broken(text: str) -> str:
    """For what looks like an object but is no JSON, such as `{title:Fix}` once a shell has eaten its quotes."""
    found = re.match(r"""\s*\{\s*\\?['"]?(\w+)\\?['"]?\s*:""", text)
    return found[1] if found and text.rstrip().endswith(("}", ",")) else ""
