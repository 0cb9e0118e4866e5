"""What the columns of a row of `phrases.txt` mean for its command: slots to fill, flags to add, and flags respelt."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lql.grammar.scanning import Flag
from lql.grammar.slots import Slot
from lql.grammar.spellings import Gives, Spelling, Spellings, key_of, plain
from lql.grammar.word_types import TYPES
from lql.model.command import IN_TEAM
from lql.model.options import Role

_SLOT = r"(?:([a-z/]+):)?([\w-]+)(?:=([A-Z_]+))?(\??)"
_SWITCH = Spelling()
"""A flag that only says which row is meant, as in `update PROD-42 --archive`."""
_CLEARED = r"(?<=--clear-)[\w-]+|(?<=--)[\w-]+(?= none)"
_COMMENT_OR_DESCRIPTION = ("b", "body", "content", "details")
_UNCLEAR = Spelling(says="After this verb it has other meanings too. Spell out the flag that is meant.")
_SETS_WHAT_GOES = Spelling(says="The verb removes what it would set. To remove only that value: --expect FIELD=VALUE")


class Shape(NamedTuple):
    """A row, with its names looked up.

    respelt         what flags mean in this row, by their keys.
    needed          for each flag that the line must have, the keys that it may be typed as.
    has_own_change  the phrase says what `update` is to change, as `assign` does, so other flags may select.
    removes         the fields that the phrase takes away, which no flag may set: `unassign PROD-42 --me`.
    """

    slots: Sequence[Slot]
    adds: Gives = ()
    respelt: Mapping[str, Sequence[Spelling]] = {}
    needed: Sequence[set[str]] = ()
    has_own_change: bool = False
    removes: Sequence[str] = ()

    def is_for(self, flags: Sequence[Flag]) -> bool:
        """Whether a line with these flags has each that the row asks for."""
        typed = {flag.key for flag in flags if flag.spellings[0].gives or flag.spellings[0] is _SWITCH}
        return all(keys & typed for keys in self.needed)

    def meant_by(self, flag: Flag) -> Flag:
        """The flag as this row takes it. In `set-state -s Done` the letter is the row's own slot, and in
        `assign PROD-42 bob --team PROD` the team is where the issue is."""
        own = [slot.option for slot in self.slots if slot.is_required and not slot.is_own]
        meanings = [each for each in flag.spellings if each.gives and each.option in own] or flag.spellings
        if self.has_own_change and all(option.name != "team" for option in own):
            meanings = [plain(IN_TEAM) if _is_plain_team(each) else each for each in meanings]
        meanings = _likeliest(meanings)
        gives = [(option, text.replace("{}", flag.value)) for each in meanings for option, text in each.gives]
        sets_what_goes = any(option.name in self.removes and text not in ("none", "") for option, text in gives)
        return flag._replace(spellings=[_SETS_WHAT_GOES] if sets_what_goes else meanings)


def _likeliest(meanings: Sequence[Spelling]) -> Sequence[Spelling]:
    """Of a shared flag's meanings, those whose test the value passed; else the one that takes any value."""
    offers = [each for each in meanings if each.offer is not None]
    return offers or [each for each in meanings if each.fits] or meanings[:1]


def _is_plain_team(spelling: Spelling) -> bool:
    return bool(spelling.gives) and spelling.option.name == "team" and not spelling.says_verb


def shape_of(spellings: Spellings, slots_column: str, adds_column: str) -> Shape | None:
    """None if the command lacks a flag that the row names."""
    command, words = spellings.command, slots_column.split()
    flags = [word for word in words if word.startswith("-") and word != "-"]
    slots, added = _slots(spellings, [word for word in words if word not in flags]), spellings.given(adds_column)
    if slots is None or added is None:
        return None

    own = [*(option for option, _ in added[0]), *(s.option for s in slots if s.is_required and not s.is_own)]
    has_own_change = (
        IN_TEAM in command.all_options and bool(command.one_of) and Role.CHANGE in map(command.role_of, own)
    )
    respelt: dict[str, Sequence[Spelling]] = {}
    if has_own_change and slots[1:]:
        respelt = dict.fromkeys(("to", "value"), (slots[-1].spelling._replace(says_verb=True),))
    if has_own_change and not any(
        option.prose for option in own
    ):  # `assign PROD-42 bob --body Yours` is no description
        unclear = (f"{name}{ending}" for name in _COMMENT_OR_DESCRIPTION for ending in ("", "file", "stdin"))
        respelt |= dict.fromkeys(unclear, (_UNCLEAR,))
    for slot in (slot for slot in slots if slot.removes):  # `unassign PROD-42 --assignee bob` says whom to take off
        respelt |= dict.fromkeys(_keys(spellings, slot.removes), (slot.spelling,))
    needed = [flag.lstrip("-") for flag in flags if ">" not in flag]
    renamed = dict(flag.lstrip("-").split(">") for flag in flags if ">" in flag)
    for name in (name for name in needed if not spellings.enumerated(name)):
        respelt |= dict.fromkeys(_keys(spellings, name), (_SWITCH,))
    for name, meant in renamed.items():
        meanings = spellings.of(meant) if meant else [_SWITCH if name in needed else _UNCLEAR]
        others = _keys(spellings, name) - set(map(key_of, renamed)) if meant else ()
        respelt |= dict.fromkeys((key_of(name), *others), meanings)
    keys = [_keys(spellings, name) - {key_of(other) for other in needed if other != name} for name in needed]
    removes = [*(slot.removes for slot in slots), *re.findall(_CLEARED, adds_column)]
    return Shape(slots, (*added[0], *added[1]), respelt, keys, has_own_change, removes)


def _slots(spellings: Spellings, words: Sequence[str]) -> list[Slot] | None:
    command = spellings.command
    own = [Slot(plain(option), option in command.required, is_own=True) for option in command.positional]
    if not words:
        return [*own, *(Slot(plain(option), is_required=False) for option in command.spare)]
    slots = own if "@" in words else []
    for found in filter(None, (re.fullmatch(_SLOT, word) for word in words if word != "-")):
        after, name, type_name, is_optional = found.groups("")
        spelling = next((each for each in spellings.enumerated(name) if each.takes_value), None)
        if spelling is None:
            return None
        removes = name.removeprefix("remove-") if name.startswith("remove-") else ""
        word_type = TYPES.get(type_name)
        slots.append(Slot(spelling, not is_optional, word_type=word_type, after=after.split("/"), removes=removes))
    return slots


def _keys(spellings: Spellings, name: str) -> set[str]:
    """The ways to type a flag: --archive or --archived; and an option's own name, or any of its others."""
    options = [option for option in spellings.command.all_options if option.name == name]
    others = (each for option in options for each in (*option.short, *option.shared, *option.aliases.split()))
    return set(map(key_of, (*others, *(name + ending for ending in ("", "s", "d", "ed") if len(name) > 1), name)))
