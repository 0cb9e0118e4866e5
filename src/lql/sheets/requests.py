"""From an item to its request: the options that `create` or `update` would get from the same flags."""

import re
from collections.abc import Iterator
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar import json_arguments, parser
from lql.grammar.spellings import Spellings
from lql.model import values
from lql.model.issue import ISSUE, TEAM
from lql.model.options import Option, Options
from lql.model.results import Json
from lql.model.spreadsheets import LIST_SEPARATOR
from lql.model.words import comma_separated
from lql.runtime.session import Session
from lql.sheets import keys
from lql.sheets.faults import Faults
from lql.sheets.items import Cell, Item

_SETS = keys.RELATIONS | {option.name for option in (*ISSUE.options, *ISSUE.set_options) if option.many}


def request_of(session: Session, item: Item, command: Spellings, faults: Faults) -> Options:
    """Return what was understood of the item. Each fault is noted."""
    flags: list[str] = []
    has_state = any(cell.key.name == "state" and not cell.is_empty for cell in item.cells)
    is_whole = True
    for cell in item.cells:
        if cell.key.gives and not (has_state and cell.key.name == "state_type"):  # there it only describes the state
            try:
                flags += _flags(cell, item, is_new=command is keys.CREATING)
            except LqlError as error:
                faults.add(item.number, item.name, f"{cell.key.text}: {error.message}")
                is_whole = False
    if not flags and command is keys.UPDATING:
        return Options()
    options, errors = parser.from_flags(command.command, flags, session.aliases)
    for each in (each for each in errors if is_whole or each.fault is not Fault.MISSING_ARGUMENT):
        key = next((c.key.text for c in item.cells if c.key.gives and c.key.option.flag == each.param), None)
        choices = f" Write {' or '.join(each.candidates[:3])}." if each.candidates else ""
        faults.add(item.number, item.name, f"{key}: " * bool(key and each.given) + each.message + choices)
    for given in (given for given in options if not given.option.is_text):
        session.check_urls_in(given.text)
    with faults.noting(item.number, item.name):
        for team in options.all(TEAM):
            session.in_service(team)
    return options


def _flags(cell: Cell, item: Item, *, is_new: bool) -> Iterator[str]:
    key, value = cell
    if cell.is_blank and (item.is_row or item.checksum or (is_new and key.option.prose)):
        return
    if value == [] and not key.option.many:
        raise LqlError(Fault.INVALID_VALUE, "It takes one value, not a list. To clear, write null.")
    if value in (None, []):
        yield from _clearing(cell, is_new=is_new)
        return
    members = [_text(member, cell) for member in (value if isinstance(value, list) else [value])]
    if key.option.name in _SETS and not isinstance(value, list):
        members = _members(key.option, members[0])
    yield from (f"{key.flag}={text}" for text in members)


def _clearing(cell: Cell, *, is_new: bool) -> Iterator[str]:
    """JSON's null empties a field. Under a key that adds or takes away, it is only no value, as is []."""
    key, option = cell.key, cell.key.option
    says_none = key.shows and (is_new or cell.value is None)
    adjusts = option.many and not (says_none or option.name.startswith("set-"))
    if key.gives[0][1] != "{}":
        yield from [f"{key.flag}=none"] * ("{}" in key.gives[0][1])
    elif option.clears and not adjusts:
        yield f"{option.flag}=none"
    elif f"clear-{option.name}" in option.implies:
        yield f"--clear-{option.name}"
    elif option in ISSUE.options and not (is_new or option.many):
        raise LqlError(Fault.INVALID_VALUE, f"The {option.name} cannot be emptied.")


def _text(member: Json, cell: Cell) -> str:
    option, member = cell.key.option, json_arguments.plain_value(member)
    if type(member) not in ((str, int, float) if "{}" in cell.key.gives[-1][1] else (str, int, bool)):
        raise LqlError(Fault.INVALID_VALUE, "It must be text, a number, or a list of those.")
    text = str(member)
    if not text.strip():
        raise LqlError(
            Fault.INVALID_VALUE, "It is empty, as a value that was not found would be. To clear, write null."
        )
    if option.metavar in ("N", "CYCLE") and re.fullmatch(r"(?i)\s*\d{1,3}([.,]\d+)?(e\+?0?\d)?\s*", text):
        number = float(text.replace(",", "."))  # a spreadsheet may save 3 as 3.0, 3,00 or 3.0E+00
        return str(int(number)) if number.is_integer() else text
    return text if option.prose else text.strip()


def _members(option: Option[Any], text: str) -> list[str]:
    """Split at `|`, and a list of issues at commas too. The title of another item may hold one."""
    pieces = [piece.strip() for piece in text.split(LIST_SEPARATOR) if piece.strip()] or [text]
    if option.name in keys.RELATIONS and all(values.is_issue(piece) and "-" in piece for piece in pieces):
        return [name for piece in pieces for name in comma_separated(piece)]
    return pieces
