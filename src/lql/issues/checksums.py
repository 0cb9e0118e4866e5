"""The columns of an export, and the checksum that tells `lql apply` which cells of a saved row were edited."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from lql.model.fields import Field, Markdown, Text
from lql.model.issue import ISSUE
from lql.model.results import Json, Row
from lql.model.selections import Nested, Node
from lql.model.spreadsheets import printable
from lql.output.layout import cell_text

CHECKSUM = "checksum"
_ENDS = {"relations": "relatedIssue", "inverseRelations": "issue"}


class RelationColumn(Field):
    """The issues at the other end of one type of relation, closed ones included.

    `word` is the relation as `lql relate` takes it, and `sides` are the issue's connections that hold it.
    """

    is_many = True

    def __init__(self, name: str, word: str, stored_type: str, *sides: str, affects: str = "") -> None:
        select = [Nested(side, (f"id type {_ENDS[side]}{{id identifier trashed}}",), 6) for side in sides]
        super().__init__(name, select=select, tracked=False, affects=affects)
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
    RelationColumn("duplicate_of", "duplicate-of", "duplicate", "relations", affects="state"),
)
_WRITABLE = [field for field in ISSUE.fields.values() if field.option in ISSUE.options and not field.feature]
COLUMNS: dict[str, Field] = {
    field.name: field
    for field in (
        ISSUE.label,
        *(field for field in _WRITABLE if not isinstance(field, Markdown)),
        *RELATION_COLUMNS,
        *(field for field in _WRITABLE if isinstance(field, Markdown)),
    )
}
"""The identifier and all that an update can write in every workspace, with the long text last."""
UUID = ISSUE.fields["uuid"]
_SUMMED = {**COLUMNS, UUID.name: UUID}
"""The UUID is in no column, but its sum tells the issue from its namesake in another workspace."""

_PREFIX, _KEY_LENGTH, _SUM_LENGTH = "v1", 3, 6
_NOT_EXPORTED = "0" * _SUM_LENGTH
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_PART = re.compile(f"([a-z]{{{_KEY_LENGTH}}})([a-z0]{{{_SUM_LENGTH}}})")


def normal_text(field: Field, value: Json) -> str:
    """Return a cell's value as text that is the same in every format, and after a spreadsheet has saved it."""
    if not (text := printable(cell_text(value)).strip()):
        return text
    if field.is_many:
        return ",".join(sorted(filter(None, map(str.strip, re.split("[|,]", text.casefold())))))
    return text if isinstance(field, Text | Markdown) else text.casefold()


class Checksum(NamedTuple):
    """A short sum of each cell of a row, as it was exported. So columns may be moved or deleted afterwards.

    As text it is `v1`, then for each cell that is not empty three letters for its column and six for its value.
    A read-only column has its part even if it is empty.
    """

    sums: Mapping[str, str]

    @classmethod
    def of(cls, cells: Mapping[str, Json]) -> "Checksum":
        sums = dict.fromkeys(_SUMMED, _NOT_EXPORTED)
        sums |= {name: sum_of(name, value) for name, value in cells.items() if name in _SUMMED or name in ISSUE.fields}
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
        return self.sum_of(name) != _NOT_EXPORTED and (name in _SUMMED or _key(name) in self.sums)

    def sum_of(self, name: str) -> str:
        return self.sums.get(_key(name), "")

    def matches(self, name: str, value: Json) -> bool:
        return self.sum_of(name) == sum_of(name, value)


def with_checksum(row: Row, issue: Node) -> Row:
    """`row` must be what the file will hold. Else a text that quotes the API key would come back as edited."""
    return row | {CHECKSUM: str(Checksum.of(row | {UUID.name: issue["id"]}))}


def sum_of(name: str, value: Json) -> str:
    """The sum of a cell. One that is no field's, such as a comment, is taken as a text."""
    text = normal_text(_SUMMED.get(name) or ISSUE.fields.get(name) or _SUMMED["title"], value)
    return _letters(text, _SUM_LENGTH) if text or name not in _SUMMED else ""


@cache
def _key(name: str) -> str:
    return _letters(name, _KEY_LENGTH)


@lru_cache(maxsize=256)  # rows share their states, teams and people
def _letters(text: str, count: int) -> str:
    """Hash to letters alone, which no spreadsheet takes for a number or a date."""
    from hashlib import sha256

    digest = sha256(text.encode(errors="surrogatepass")).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:count])
