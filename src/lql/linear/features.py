"""Telling a workspace that lacks a feature from one that has nothing in it, which may both answer with empty lists."""

import re
from collections.abc import Iterable, Iterator

from lql.errors import BlanketRefusal, Fault
from lql.linear.query_builder import Document
from lql.model.features import FEATURES, Feature
from lql.model.results import Json, Row


def used_by(document: Document) -> set[Feature]:
    """The features that the document selects, filters or sorts by. Callers' texts are values, so they never count."""
    words = {*re.findall(r"\w+", document.text), *_keys(document.variables)}
    return {feature for feature in FEATURES if not words.isdisjoint(feature.keys.split())}


def _keys(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys(inner)


def switches(features: Iterable[Feature]) -> str:
    """The root field whose answer `require` takes."""
    return f"organization{{{' '.join(sorted(feature.switch for feature in features))}}}"


def require(features: Iterable[Feature], organization: Row) -> None:
    if lacking := " or ".join(sorted(feature.name for feature in features if not organization[feature.switch])):
        hint = "Leave them out, or ask the user to turn them on in Linear, which may need another subscription."
        raise BlanketRefusal(Fault.FORBIDDEN, f"This workspace does not use {lacking}.", hint=hint)
