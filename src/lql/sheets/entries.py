"""The entries of a plan in JSON, JSON Lines or TOON, and the choice between those and a spreadsheet."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from lql.compat import rust_json
from lql.errors import Fault, LqlError
from lql.model.results import Json

_SHEET_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[\[\]{\"\d])")
_TOON_START = re.compile(r"\s*(?:\w+: .*\n)*issues(?:\[\d+\]|: \[\])")
_OPENING_FENCE = re.compile(r"\s*(`{3,}|~{3,})[ \w]*(?=\r?\n)")
_SPACE = re.compile(r"\s*")
_ABOUT_THE_OUTPUT = ("more", "_notice")


class Entry(NamedTuple):
    """One item or row as the file has it. `cells` are its keys and values, or None if it is no object.

    is_listed  it has the shape in which a known program prints an issue, so a key that is no field is only a fact.
    """

    number: int
    cells: list[tuple[str, Json]] | None
    is_listed: bool = False


class _RepeatedKeys(list[tuple[str, Json]]):
    """An object that has a key twice, where a dict would lose one value without a word."""


def unfenced(text: str) -> str:
    """Take off a Markdown code fence around the whole text. Its lines keep their numbers."""
    if opening := _OPENING_FENCE.match(text):
        inside, _, last_line = text[opening.end() :].rstrip().rpartition("\n")
        if last_line.strip() == opening[1]:
            return "\n" * opening[0].count("\n") + inside + "\n"
    return text


def is_sheet(text: str, path: Path) -> bool:
    """The text decides, since a pipe has no name, unless the name says JSON or CSV."""
    suffix = path.suffix.lower()
    if suffix in _SHEET_SUFFIXES:
        return not re.match(r'\s*\[?\s*\{\s*"', text)
    return not (suffix in _JSON_SUFFIXES or _JSON_START.match(text) or _TOON_START.match(text))


def read(text: str, name: str) -> Iterator[Entry]:
    documents = _toon(text, name) if _TOON_START.match(text) else json_documents(text, name)
    items = (item for document in documents for item in _items_in(document, name))
    for number, item in enumerate(items, 1):
        pairs = list(item.items()) if isinstance(item, dict) else item if isinstance(item, _RepeatedKeys) else None
        as_fields = pairs and rust_json.issue_line_as_fields(pairs)
        yield Entry(number, as_fields, is_listed=as_fields != pairs)


def _items_in(document: Json, name: str) -> list[Json]:
    """Unwrap the envelope of `--format json`, and `{"issues": [...]}`, whose other keys hold for every item."""
    if isinstance(document, _RepeatedKeys):
        if any(key in ("issues", "data") for key, _ in document):
            raise LqlError(Fault.INVALID_PLAN, f"The outer object of {name} has a key twice.", param="FILE")
        return [document]
    if isinstance(document, dict) and document.keys() >= {"ok", "data"}:
        return _items_in(document["data"], name)
    if isinstance(document, dict) and "issues" in document:
        shared = {key: value for key, value in document.items() if key not in ("issues", *_ABOUT_THE_OUTPUT)}
        return [shared | item if isinstance(item, dict) else item for item in _items_in(document["issues"], name)]
    return document if isinstance(document, list) else [document]


def _object(pairs: list[tuple[str, Json]]) -> Json:
    unique = dict(pairs)
    return unique if len(unique) == len(pairs) else _RepeatedKeys(pairs)


def _refuse_constant(word: str) -> NoReturn:
    hint = "Leave its key out, or to clear the field, write null."
    raise LqlError(Fault.INVALID_PLAN, f"The plan has {word} where a value is missing.", param="FILE", hint=hint)


def json_documents(text: str, name: str) -> Iterator[Json]:
    # A fraction stays as it is written, so that the title 1.10 does not become 1.1.
    decoder, at = json.JSONDecoder(object_pairs_hook=_object, parse_float=str, parse_constant=_refuse_constant), 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        try:
            document, at = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            message = f"{name} is neither JSON nor JSON Lines: {error}."
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE") from None
        yield document


def _toon(text: str, name: str) -> Iterator[Json]:
    import toons

    try:
        document = toons.loads(text)
    except ValueError as error:
        raise LqlError(Fault.INVALID_PLAN, f"{name} is not valid TOON: {error}", param="FILE") from None
    yield document
