"""The order of a list: reading sort keys, and sorting here where Linear cannot."""

import re
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from lql.model import values
from lql.model.conditions.operators import field_named
from lql.model.conditions.tree import SortKey
from lql.model.kind import Kind
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.words import comma_separated, fold, resembling

_SYNONYMS = {"recent": "updated", "workflowstate": "state", "oldest": "created:asc"}
_SYNONYMS |= dict.fromkeys(("newest", "latest", "date"), "created")
_DESCENDS = {"-": True, "~": True, "+": False, ".": False}
_DIRECTION = r"(asc|desc)(?:ending)?"


def sort_keys(kind: Kind, text: str) -> tuple[SortKey, ...]:
    """The keys in `priority,due:asc`, `-updated` or `due DESC, title`."""
    joined = re.sub(rf"(?i), ?(?={_DIRECTION}\b)", ":", text)  # "updated,desc" is one key
    return tuple(_sort_key(kind, piece) for piece in comma_separated(joined) or [text])


def _sort_key(kind: Kind, text: str) -> SortKey:
    """Other tools mark the direction: `~updated` and `due-` descend, `due+` and kubectl's `.created` ascend."""
    found = re.fullmatch(rf"(?is)([-~+.]?)(.*?)(?:[-:_ ]{_DIRECTION}|([-+]))?", _SYNONYMS.get(text.lower(), text))
    assert found
    prefix, name, direction, suffix = found.groups()
    name = _SYNONYMS.get(fold(name), name).partition(":")[0]
    # Identifiers are given out in order of creation, which Linear can sort by.
    field = kind.fields.get("created") if name.lower() == "id" else None
    if not (field := field or field_named(kind, name) or field_named(kind, name.lower().removesuffix("at"))):
        raise values.invalid(name, "is not a field to sort by.", *resembling(name, kind.fields, 3))
    return SortKey(field, direction.lower() == "desc" if direction else _DESCENDS.get(prefix or suffix))


def in_order(nodes: Sequence[Node], keys: Sequence[SortKey]) -> list[Node]:
    """The objects sorted by each key in turn. Those whose field is empty go last in either direction."""
    result = list(nodes)
    for key in reversed(keys):  # each pass is stable, so the first key decides
        result = _sorted([(key.field.rank(node), node) for node in result], key)
    return result


def by_column(rows: Sequence[Row], column: str, key: SortKey) -> list[Row]:
    """Rows of output, sorted by the column that shows the key's field."""
    return _sorted([(key.field.rank_of(row[column]), row) for row in rows], key)


def _sorted(ranked: list[tuple[Any, Row]], key: SortKey) -> list[Row]:
    present = sorted((pair for pair in ranked if pair[0] is not None), key=itemgetter(0), reverse=key.is_descending)
    return [row for _, row in present] + [row for rank, row in ranked if rank is None]
