"""The records of a file in CSV or JSON, before any key has a meaning."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from lql.model.results import Json
from lql.model.spreadsheets import unguarded
from lql.model.uuids import derived_uuid
from lql.sheets import csv_rows, entries
from lql.sheets.faults import Faults

Cells = list[tuple[str, Json]]
_WRAPPERS = ("issues", "tasks", "items", "data", "repository", "search", "nodes", "edges", "node")
_NOTHING = ("", "{}", "[]", "0001-01-01T00:00:00Z")  # the last is how gh has written that there is no date
_NAMING = ("login", "name", "title", "body", "text", "email")
SUM_SIZE = 8
TAG = "tagged list"
"""The key that a record gets for the named list that it is in, as in task-master's {"master": {"tasks": [...]}}."""
LEFT_OUT = "left_out_as"
"""The key of a record that is no issue. It says what the record is instead."""
AS_WRITTEN = "kept_as_written"
"""The key that a record gets for the markup that could not be converted."""


class Record(NamedTuple):
    """A row or an object. A key may repeat, as Jira's Labels does."""

    number: int
    cells: Cells

    def get(self, key: str) -> Json:
        return next((value for name, value in self.cells if name == key), None)

    def replacing(self, *dropped: str, **added: Json) -> "Record":
        kept = [(key, value) for key, value in self.cells if key not in dropped and key not in added]
        return self._replace(cells=[*kept, *added.items()])


def of_csv(
    text: str, name: str, header: csv_rows.Header, faults: Faults, note: Callable[[str], None]
) -> Iterator[Record]:
    """Monday puts a group's name above the header, and does so again for each group."""
    repeats: set[int] = set()
    group: Cells = []
    rows = chain(csv_rows.below(text, name, header, faults, note, repeats, keeps_indent=True), [(0, [])])
    for (number, cells), _ in pairwise(rows):  # reading one row ahead shows whether the header follows
        if header.number > 1 and number + 1 in repeats and header.cells[1:] and not any(map(str.strip, cells[1:])):
            group = [("Group", cells[0])] if cells else []
            yield Record(number, [(LEFT_OUT, "a group's name")])
        elif any(map(str.strip, cells[len(header.cells) :])):
            faults.add(number, None, csv_rows.too_many_cells(header))
        elif any(cell.strip().upper() not in ("", "FALSE") for cell in cells):  # an unused checkbox is saved as FALSE
            own = [(key, unguarded(cell)) for key, cell in zip(header.cells, cells, strict=False)]
            yield Record(number, [*own, *group] if own[0][1] else own)


def of_json(text: str, name: str, faults: Faults, around: Cells) -> Iterator[Record]:
    """`around` gets what the file has beside its lists of issues."""
    documents = [*entries.json_documents(text, name)]
    for number, item in enumerate(_items_in(documents[0] if len(documents) == 1 else documents, around), 1):
        if isinstance(item, dict):
            yield Record(number, list(item.items()))
        else:
            faults.add(number, None, "It is not an object, or it has a key twice.")


def _items_in(value: Json, around: Cells, tag: str = "", *, is_listed: bool = False) -> Iterator[Json]:
    """Unwrap pages, and what an API or a tool puts around its issues."""
    if type(value) is list:
        yield from (item for member in value for item in _items_in(member, around, tag, is_listed=True))
        return
    if not isinstance(value, dict):
        yield value
        return
    inner = {key: tag for key in _WRAPPERS if isinstance(value.get(key), (list, dict))}
    tags = {key: key for key, each in value.items() if isinstance(each, dict) and "tasks" in each}
    inner |= tags if tags.keys() - inner.keys() else {}
    is_titled = any(plain(key) in ("title", "name", "summary") for key in value)
    if not inner or "id" in value or "number" in value or (is_listed and is_titled):
        yield value | {TAG: tag} if tag else value
    else:
        around += [(key, each) for key, each in value.items() if key not in inner]
        yield from (item for key, its_tag in inner.items() for item in _items_in(value[key], around, its_tag))


def members(value: Json) -> list[Json]:
    """Those of a list or of GraphQL's `nodes`. Any other value is its own one member."""
    found = value.get("nodes", value) if isinstance(value, dict) else value
    return found if isinstance(found, list) else [found]


def _naming_key(value: dict[str, Json]) -> str | None:
    return "nodes" if "nodes" in value else next((key for key in _NAMING if value.get(key)), None)


def whole_texts(value: Json, details: str = "") -> list[str]:
    """As `texts`, with all that an object says beside its name, but for the keys that match `details`."""
    if isinstance(value, (list, tuple)):
        return [text for member in value for text in whole_texts(member, details)]
    if not isinstance(value, dict):
        return ["no"] if value is False else texts(value)
    naming = _naming_key(value)
    rest = (key for key in value if not (naming and (key == naming or re.fullmatch(details, plain(key) or key))))
    more = "; ".join(f"{key}: {', '.join(said)}" for key in rest if (said := whole_texts(value[key], details)))
    names = whole_texts(value[naming], details) if naming else []
    return [f"{', '.join(names)} ({more})"] if names and more else names or [more] * bool(more)


def texts(value: Json) -> list[str]:
    """What a cell says: one text, or one for each member of a list. An object is known by its name."""
    if isinstance(value, dict):
        if naming := _naming_key(value):
            return texts(value[naming])
        parts = [f"{key}: {', '.join(said)}" for key, each in value.items() if (said := texts(each))]
        return ["; ".join(parts)] if parts else []
    if isinstance(value, (list, tuple)):
        return [text for member in value for text in texts(member)]
    if value is None or value is False:
        return []
    text = "yes" if value is True else str(value).replace("\r\n", "\n").replace("\0", "").strip()
    return [text] if text not in _NOTHING else []


def whole_number(text: str) -> str:
    """A spreadsheet may save 3 as 3.0, 3,00 or 3.0E+00, and 10001 as 10,001 or 1.0001E+04. Other text stays."""
    digits = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"[1-9]\d{0,2}([,. ']\d{3})+", digits):
        return re.sub(r"\D", "", digits)
    if found := re.fullmatch(r"(?i)(\d+)(?:[.,]0+)?(?:e\+0+)?", digits):
        return found[1]
    if found := re.fullmatch(r"(?i)([1-9])(?:[.,](\d*?)0*)?e\+0?(\d)", digits):
        fraction, power = found[2] or "", int(found[3])
        return found[1] + fraction.ljust(power, "0") if len(fraction) <= power else text
    return text


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def sum_of_words(*said: str) -> str:
    """Saving a file another way may change its spaces and punctuation, and not its words."""
    return derived_uuid(repr([words(text) for text in said]))[:SUM_SIZE]


def map_key(text: str) -> str:
    """What --map knows a heading by. One that is only signs, such as an emoji, is itself."""
    return plain(text) or text


def by_heading(maps: Mapping[str, str]) -> dict[str, str]:
    return {map_key(old): new for old, new in maps.items()}


def exactly(name: str) -> str:
    """All that tells one name from another: not its case or its spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("\ufe0f", "").split())


def is_emoji(char: str) -> bool:
    return not char.isascii() and (unicodedata.category(char) in ("So", "Sk", "Cf", "Me") or char == "\ufe0f")


def without_emoji(name: str) -> str:
    return " ".join("".join(char for char in name if not is_emoji(char)).split())


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """A heading or a word with only its letters and digits, in lower case and without accents."""
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKD", heading).casefold())
