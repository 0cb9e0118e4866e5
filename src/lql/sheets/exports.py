"""The columns of `lql export`, and the checksum that tells `lql apply` which cells of a row were edited."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from lql.model.fields import Field, Markdown, Text
from lql.model.issue import ISSUE
from lql.model.results import Json
from lql.model.selections import Nested, Node
from lql.model.spreadsheets import LIST_SEPARATOR, printable

CHECKSUM = "checksum"
_ENDS = {"relations": "relatedIssue", "inverseRelations": "issue"}


class RelationColumn(Field):
    """The issues at the other end of one type of relation, closed ones included.

    `word` is the relation as `lql relate` takes it, and `sides` are the issue's connections that hold it.
    """

    is_many = True

    def __init__(self, name: str, word: str, stored_type: str, *sides: str) -> None:
        select = [Nested(side, (f"id type {_ENDS[side]}{{id identifier trashed}}",), 6) for side in sides]
        super().__init__(name, select=select, tracked=False)
        self.word, self._stored_type, self._sides = word, stored_type, sides

    def others(self, issue: Node) -> list[Node]:
        relations = ((side, relation) for side in self._sides for relation in issue[side]["nodes"])
        ends = (relation[_ENDS[side]] for side, relation in relations if relation["type"] == self._stored_type)
        return [other for other in ends if not other["trashed"]]

    def shown(self, node: Node) -> Json:
        return sorted(other["identifier"] for other in self.others(node))


RELATION_COLUMNS = (
    RelationColumn("blocks", "blocks", "blocks", "relations"),
    RelationColumn("blocked_by", "blocked-by", "blocks", "inverseRelations"),
    RelationColumn("related_to", "related", "related", "relations", "inverseRelations"),
    RelationColumn("duplicate_of", "duplicate-of", "duplicate", "relations"),
)
_WRITABLE = [field for field in ISSUE.fields.values() if field.option in ISSUE.options]
COLUMNS: dict[str, Field] = {
    field.name: field
    for field in (
        ISSUE.label,
        *(field for field in _WRITABLE if not isinstance(field, Markdown)),
        *RELATION_COLUMNS,
        *(field for field in _WRITABLE if isinstance(field, Markdown)),
    )
}
"""The identifier and all that an update can write, with the long text last."""
UUID = ISSUE.fields["uuid"]
_SUMMED = {**COLUMNS, UUID.name: UUID}
"""The UUID is in no column, but its sum tells the issue from its namesake in another workspace."""

_PREFIX, _KEY_LENGTH, _SUM_LENGTH = "v1", 3, 6
_NOT_EXPORTED = "0" * _SUM_LENGTH
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_PART = re.compile(f"([a-z]{{{_KEY_LENGTH}}})([a-z0]{{{_SUM_LENGTH}}})")


def normal_text(field: Field, value: Json) -> str:
    """Return a cell's value as text that is the same in every format, and after a spreadsheet has saved it."""
    if field.is_many:
        joined = LIST_SEPARATOR.join(map(str, value)) if isinstance(value, list) else str(value or "")
        return ",".join(sorted(filter(None, map(str.strip, re.split("[|,]", printable(joined).casefold())))))
    text = "" if value is None else printable(str(value)).strip()
    return text if isinstance(field, Text | Markdown) else text.casefold()


class Checksum(NamedTuple):
    """A short sum of each cell of a row, as it was exported. So columns may be moved or deleted afterwards.

    As text it is `v1`, then for each cell that is not empty three letters for its column and six for its value.
    """

    sums: Mapping[str, str]

    @classmethod
    def of(cls, cells: Mapping[str, Json]) -> "Checksum":
        sums = {name: _sum(name, cells[name]) if name in cells else _NOT_EXPORTED for name in _SUMMED}
        return cls({_key(name): value for name, value in sums.items() if value})

    @classmethod
    def parse(cls, text: str) -> "Checksum | None":
        """Return None unless the text is a whole checksum."""
        text = text.strip().lower()
        checksum = cls(dict(_PART.findall(text.removeprefix(_PREFIX))))
        return checksum if str(checksum) == text and _key(UUID.name) in checksum.sums else None

    def __str__(self) -> str:
        return _PREFIX + "".join(key + value for key, value in self.sums.items())

    def covers(self, name: str) -> bool:
        """Whether the column was part of the export."""
        return self.sums.get(_key(name)) != _NOT_EXPORTED

    def matches(self, name: str, value: Json) -> bool:
        return self.sums.get(_key(name), "") == _sum(name, value)

    def updated(self, cells: Mapping[str, Json]) -> "Checksum":
        """Return the checksum with new values in some of its columns."""
        sums = {**self.sums, **{_key(name): _sum(name, value) for name, value in cells.items() if name in _SUMMED}}
        return Checksum({key: value for key, value in sums.items() if value})


def cells_of(issue: Node, fields: Iterable[Field]) -> dict[str, Json]:
    return {field.name: field.shown(issue) for field in fields}


def _sum(name: str, value: Json) -> str:
    text = normal_text(_SUMMED[name], value)
    return text and _letters(text, _SUM_LENGTH)


@cache
def _key(name: str) -> str:
    return _letters(name, _KEY_LENGTH)


def _letters(text: str, count: int) -> str:
    """Hash to letters alone, which no spreadsheet takes for a number or a date."""
    from hashlib import sha256

    digest = sha256(text.encode(errors="surrogatepass")).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:count])
