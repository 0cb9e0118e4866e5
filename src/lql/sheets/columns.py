"""What a key or a column of a plan means, and the typed values in its cells."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.spellings import Spelling, Spellings
from lql.issues.issue_options import CREATE_OPTIONS
from lql.model import values
from lql.model.command import Aliases, Command, Risk
from lql.model.fields import Field
from lql.model.issue import ISSUE, PRIORITY
from lql.model.options import Given, Option
from lql.model.results import Json, Result
from lql.model.spreadsheets import LIST_SEPARATOR
from lql.model.words import comma_separated, fold, kebab, nearest, typos
from lql.sheets.exports import CHECKSUM, COLUMNS, RelationColumn

REF = Option("ref", values.name, "REF")
ID = Option("id", values.name, "ID", aliases="identifier issue-id issue-key")
SUM = Option(CHECKSUM, values.name, "SUM")
_LONGEST_KEY = 40


def _as_column(option: Option[Any]) -> Option[Any]:
    """Where create takes an issue, a plan may name another item, whose title may hold a comma."""
    return option.but(parse=values.name, split=False) if option.parse is values.issue else option


_OPTIONS = (REF, ID, SUM, *map(_as_column, CREATE_OPTIONS))
_FLAGS = Spellings(Command("item create", "", lambda *_: Result(None), (), _OPTIONS, risk=Risk.WRITE))
_NAMES = [option.name for option in _OPTIONS]


@lru_cache(maxsize=1000)
def option_for(key: str) -> Option[Any] | None:
    """Return the option that a key stands for, in any spelling of its flag: `dueDate`, `due_date`, `DUE DATE`."""
    if not 1 < len(key) <= _LONGEST_KEY:
        return None
    spellings = ("-".join(spelling.split()) for spelling in (key, key.lower()))
    meanings: list[Spelling] = next(filter(None, map(_FLAGS.enumerated, spellings)), [])
    usable = meanings and meanings[0].takes_value and meanings[0].option in _OPTIONS
    return meanings[0].option if usable else None


@lru_cache(maxsize=1000)
def read_only_field(key: str) -> Field | None:
    """Return the field of an issue that a key names, if it is one that no plan can write, such as `url`."""
    return None if option_for(key) or len(key) > _LONGEST_KEY else ISSUE.find("-".join(key.lower().split()))


@cache
def exported_column(option: Option[Any]) -> Field | None:
    """Return the column of an export that the option writes. An update can write no other."""
    for field in COLUMNS.values():
        if option.name == (
            kebab(field.name) if isinstance(field, RelationColumn) else field.option and field.option.name
        ):
            return field
    return None


def is_id(key: str) -> bool:
    return option_for(key) is ID


def is_checksum(key: str) -> bool:
    return option_for(key) is SUM


def identifies_row(key: str) -> bool:
    option = option_for(key)
    return option is not None and option.name in (ID.name, "title", "template")


def is_known(key: str) -> bool:
    return bool(option_for(key) or read_only_field(key))


@lru_cache(maxsize=1000)
def looks_misspelt(key: str) -> bool:
    return bool(typos("-".join(kebab(key[:_LONGEST_KEY]).split()), [*_NAMES, *map(kebab, COLUMNS)]))


@lru_cache(maxsize=1000)
def no_such_field(key: str) -> str:
    near = nearest(key, (name.replace("-", "_") for name in _NAMES), 3)
    return f"{key[:_LONGEST_KEY]}: There is no such field. Nearest: {', '.join(near)}."


def only_informative(keys: Iterable[str]) -> set[str]:
    """Alone, `state_type` sets the state. Beside the state's name, as in lql's own output, it only describes that."""
    about_state = {key for key in keys if (option := option_for(key)) and option.name == "state"}
    return about_state & {"state_type"} if len(about_state) > 1 else set()


def repeats(keys: Iterable[str]) -> list[str]:
    """Return a sentence for each field that two of the keys give, in one spelling or in two."""
    first_keys: dict[Option[Any], str] = {}
    problems, keys = [], list(keys)
    beside = only_informative(keys)
    for key in (key for key in keys if key not in beside):
        if (option := option_for(key)) in first_keys and option:
            first = first_keys[option]
            problems.append(f"The {option.name} is given twice{'' if first == key else f', as {first} and as {key}'}.")
        elif option:
            first_keys[option] = key
    return problems


def is_blank(value: Json) -> bool:
    return isinstance(value, str) and not value.strip()


def parse(option: Option[Any], value: Json, aliases: Aliases) -> list[Given]:
    """Return the values in a cell, as the option's flag would read each. An empty cell has none."""
    members = [member for member in (value if isinstance(value, list) else [value]) if member is not None]
    if not all(type(member) in (str, int, float) for member in members):
        raise LqlError(Fault.INVALID_PLAN, "It must be text, a number, or a list of those.")
    texts = [str(int(member) if isinstance(member, float) and member.is_integer() else member) for member in members]
    if option.many and not isinstance(value, list):
        texts = [piece for text in texts for piece in _members(option, text)]
    given = [_parse_one(option, text, aliases) for text in dict.fromkeys(texts) if text.strip()]
    if len(given) > 1 and not option.many:
        raise LqlError(Fault.INVALID_PLAN, f"It takes one value, not {len(given)}.")
    return given


def _members(option: Option[Any], text: str) -> list[str]:
    """Split at `|`, and at commas unless a name may hold one: a label's, or the title of another item."""
    pieces = text.split(LIST_SEPARATOR)
    if option.split or all(values.is_issue(piece) and "-" in piece for piece in pieces):
        return [name for piece in pieces for name in comma_separated(piece)]
    return pieces


def _parse_one(option: Option[Any], text: str, aliases: Aliases) -> Given:
    if not text.isascii() and any("\ud800" <= char <= "\udfff" for char in text):
        raise values.invalid(text.encode(errors="replace").decode(), "holds half of a character.")
    text = text if option.prose else text.strip()
    word = text.lower() if option.clears else None
    if word in values.NONE_WORDS or (word and option.implies.get(word) == "none"):
        return Given(option, None, "none")
    if option.metavar in ("N", "CYCLE") and re.fullmatch(r"(?i)\d{1,3}([.,]\d+)?(e\+?0?\d)?", text):
        number = float(text.replace(",", "."))  # a spreadsheet may save 3 as 3.0, 3,00 or 3.0E+00
        text = str(int(number)) if number.is_integer() else text
    if option.name == PRIORITY.name:
        text = str(aliases.priorities.get(fold(text), text))
    return Given(option, option.parse(text), text)
