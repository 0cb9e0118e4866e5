"""The second pass: from a row of the phrase table and the scanned words to a reading, or to its problems."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lql.grammar import roles
from lql.grammar.form import Form
from lql.grammar.request import flag_words
from lql.grammar.scanning import Bare, Flag, Problem, Scan, Word
from lql.grammar.slots import Placer, Slot
from lql.grammar.spellings import Spelling, key_of, plain, spellings_of
from lql.grammar.word_types import TYPES
from lql.model.command import HELP, IN_TEAM, Aliases, Command
from lql.model.options import Given, Option, Role

_SLOT = r"(?:([a-z/]+):)?([\w-]+)(?:=([A-Z_]+))?(\??)"
_SHAPING = ("format", "json", "jq", "fields", "save", "count", "group-by", "sum")
_UNCLEAR = Spelling(says="After this verb it has other meanings too. Spell out the flag that is meant.")


class Reading(NamedTuple):
    """A command and its values. Each word of the line is in a value, in the phrase, or in a problem."""

    command: Command
    given: tuple[Given, ...]
    problems: tuple[Problem, ...]
    is_guess: bool

    @property
    def unplaced(self) -> list[int]:
        """The places of the words that were not understood."""
        return [problem.at for problem in self.problems if problem.at is not None]


class Line(NamedTuple):
    """What to bind: a command, the `slots` and `adds` of its row, and the words. The rest is as in `phrases.Route`.

    trusts_text  the texts come from a file or the journal, so none of them is a shell's accident.
    """

    command: Command
    arguments: Sequence[Word]
    slots: str = ""
    adds: str = ""
    subjects: Sequence[Word] = ()
    is_exact: bool = True
    trusts_text: bool = False


def bind(line: Line, aliases: Aliases) -> Reading | None:
    """Read the words as the row says. None if the row is not for this line, which lacks a flag that it asks for."""
    binder = _Binder(line, aliases)
    reading = binder.read()
    switch = line.command.with_switch
    if reading and switch and any(given.option is switch[0] for given in reading.given):
        return bind(line._replace(command=switch[1]), aliases)
    return reading


class _Binder:
    def __init__(self, line: Line, aliases: Aliases) -> None:
        self._line, self._command, self._spellings = line, line.command, spellings_of(line.command)
        self._form = Form(line.command, aliases, trusts_text=line.trusts_text)
        self._words = line.slots.split()
        self._form.is_guess = not line.is_exact

    def read(self) -> Reading | None:
        added, slots = self._spellings.given(self._line.adds), self._slots()
        if added is None or slots is None:
            return None
        # A phrase such as `assign` says what changes, so another flag on its line may as well say which issues.
        own = [*(option for option, _ in added[0]), *(slot.option for slot in slots if not slot.is_own)]
        has_own_change = bool(self._command.one_of) and any(self._is_change(option) for option in own if self._words)
        respelt, needed = self._respelt(slots)
        scan = Scan(self._spellings, self._line.arguments, respelt)
        if not all(any(self._is_spelt(flag, name) for flag in _with_pairs(scan)) for name in needed):
            return None

        self._form.problems += scan.problems
        flags, bare = self._pairs_taken(scan, slots)
        moved = self._moved_options(is_elsewhere=has_own_change and all(option.name != "team" for option in own))
        flags = [_moved(_for_slots(flag, slots), moved) for flag in flags]
        for flag in (flag for flag in flags if len(_likeliest(flag)) == 1):
            self._give(flag, _likeliest(flag))
        for option, text in (*added[0], *added[1]):
            self._form.give(option, text)
        Placer(self._form, slots, bare, is_exact=self._line.is_exact).place(self._line.subjects)
        for flag in (flag for flag in flags if len(_likeliest(flag)) > 1):
            self._give(flag, [each for each in _likeliest(flag) if self._form.is_open(each.option)] or flag.spellings)
        self._add_defaults(flags)
        if not self._form.has(HELP):
            self._refuse_two_roles(has_own_change=has_own_change)
            self._form.check([slot.option for slot in slots if slot.is_required])
        form = self._form
        return Reading(self._command, tuple(form.given), tuple(form.problems), form.is_guess)

    def _is_change(self, option: Option[Any]) -> bool:
        return self._command.role_of(option) is Role.CHANGE

    def _slots(self) -> list[Slot] | None:
        """None if the command lacks a flag that the row names."""
        command, named = self._command, [word for word in self._words if not word.startswith("-") or word == "-"]
        own = [Slot(plain(option), option in command.required, is_own=True) for option in command.positional]
        if not named:
            return [*own, *(Slot(plain(option), False) for option in command.spare)]
        slots = own if "@" in named else []
        for found in filter(None, (re.fullmatch(_SLOT, word) for word in named if word != "-")):
            after, name, type_name, is_optional = found.groups("")
            spelling = next((each for each in self._spellings.enumerated(name) if each.takes_value), None)
            if spelling is None:
                return None
            slots.append(Slot(spelling, not is_optional, False, TYPES.get(type_name), after.split("/")))
        return slots

    def _respelt(self, slots: Sequence[Slot]) -> tuple[dict[str, Sequence[Spelling]], list[str]]:
        """The flags that mean something else in this row, and those that it asks for."""
        respelt: dict[str, Sequence[Spelling]] = {}
        if slots[1:] and not slots[-1].is_own and slots[-1].is_required and self._command.one_of:
            respelt = dict.fromkeys(("to", "value"), (slots[-1].spelling._replace(says_verb=True),))
        flags = [word.lstrip("-").partition(">") for word in self._words if word.startswith("-") and word != "-"]
        needed = [name for name, is_respelt, _ in flags if not is_respelt]
        for name in (name for name in needed if not self._spellings.enumerated(name)):
            respelt |= dict.fromkeys(_tenses(name), (Spelling(),))
        meanings = {
            name: self._spellings.of(to) if to else [Spelling()] if name in needed else [_UNCLEAR]
            for name, mark, to in flags
            if mark
        }
        for option in (each for each in self._command.all_options if each.name in meanings and not each.is_switch):
            others = (*option.short, *option.shared, *option.aliases.split(), f"{option.name}s")
            respelt |= (
                dict.fromkeys(map(key_of, others), meanings[option.name])
                if meanings[option.name][:1] != [Spelling()]
                else {}
            )
        return respelt | {key_of(name): meant for name, meant in meanings.items()}, needed

    def _is_spelt(self, flag: Flag, name: str) -> bool:
        """Whether the flag is that one, or another name of the option that has that name."""
        typed = re.split("[=:]", flag.token.lstrip("-"))[0]
        own = [each.option.name for each in self._spellings.enumerated(typed) if each.gives]
        is_alias = name in own and not any(key_of(typed) == key_of(word[2:]) for word in self._words)
        return (
            key_of(typed) in _tenses(name) and bool(flag.spellings[0].gives or "false" not in flag.token)
        ) or is_alias

    def _moved_options(self, *, is_elsewhere: bool) -> dict[str, Option[Any]]:
        return {"team": IN_TEAM} if is_elsewhere and IN_TEAM in self._command.all_options else {}

    def _pairs_taken(self, scan: Scan, slots: Sequence[Slot]) -> tuple[list[Flag], list[Bare]]:
        """Take `key=value` for a flag, unless it is the only word left for a text: `comment PROD-42 state=Done`."""
        flagged = {(each.option.file_of or each.option).name for each in _meanings(scan.flags)}
        free = [slot for slot in slots if slot.option.name not in flagged and (slot.is_own or slot.is_required)]
        texts = {slot.option.name for slot in free if slot.option.fits is None}
        pairs, others = [each for each in scan.bare if each.pair], [each for each in scan.bare if not each.pair]
        if texts and len(pairs) == 1 and len(others) + len(self._line.subjects) < len(free):
            if not any(each.option.name in texts for each in _meanings(pairs[0].pair)) or "=" not in pairs[0].text:
                return scan.flags, scan.bare
            if self._command.writes:  # `create title=Fix` may be the title "title=Fix"
                option, both = pairs[0].pair[0].spellings[0].option, (pairs[0].pair[0].value, pairs[0].text)
                self._form.two_readings(pairs[0].text, [[option.flag, text] for text in both], [option])
                return scan.flags, others
        after = {each.at + 1: each.pair[-1] for each in pairs}
        for at, each in enumerate(others):
            if each.at in after:
                others[at] = each._replace(after=after[each.at])
                after[each.at + 1] = after[each.at]
        self._form.is_guess |= bool(pairs)
        return _with_pairs(scan), others

    def _give(self, flag: Flag, meanings: Sequence[Spelling]) -> None:
        first = meanings[0]
        if first.offer is not None or (meanings[1:] and self._command.writes):
            options = [[Given(o, None, v.replace("{}", flag.value)) for o, v in each.gives] for each in meanings]
            self._form.two_readings(flag.token, [flag_words(each) for each in options], [], first.offer)
            if first.offer:  # what is offered takes the place of what the line has for it
                self._form.drop(first.option)
            return
        self._form.give_spelt(flag.token, first, flag.value)
        option = first.gives[0][0] if len(first.gives) == 1 and first.gives[0][1] in ("", "{}") else None
        is_verb = option and roles.could_select(self._command, option) and first.says_verb
        names = (option.flag, f"-{option.short}", f"--{option.echo}") if option else ()
        is_canonical = flag.token in names or (option and is_verb and flag.token == roles.flag_that_changes(option, ""))
        self._form.is_guess |= not (is_canonical or flag.token == "--clear")

    def _add_defaults(self, flags: Sequence[Flag]) -> None:
        """gh's `--json id,title` is a bare array, and --quiet on a list is its identifiers alone."""
        for spelling in (flag.spellings[0] for flag in flags if flag.spellings[0].defaults):
            own = {option.name for option, _ in spelling.gives}
            if not any(each.option.name in _SHAPING and each.option.name not in own for each in self._form.given):
                for option, text in spelling.defaults:
                    self._form.give(option, text)

    def _refuse_two_roles(self, *, has_own_change: bool) -> None:
        """Beside a condition, `--mine` and `close --label Bug` could say which issues, or what to change in them."""
        command = self._command
        if not roles.has_condition(command, self._form.given):
            return
        is_only_change = bool(command.one_of) and not has_own_change and len(self._form.changes) == 1
        for typed, spelling in self._form.changes:
            option = spelling.option
            if spelling.says_verb or not roles.is_also_a_filter(command, option):
                continue
            is_clear = is_only_change or not (has_own_change or roles.could_select(command, option))
            if not (spelling.takes_value and is_clear):
                self._form.selects_or_changes(typed, option)
                return


def _tenses(name: str) -> list[str]:
    """--archive, and --archived."""
    return [key_of(name + ending) for ending in ("", "d", "ed")]


def _with_pairs(scan: Scan) -> list[Flag]:
    return [*scan.flags, *(flag for word in scan.bare for flag in word.pair)]


def _meanings(flags: Sequence[Flag]) -> Iterator[Spelling]:
    return (each for flag in flags for each in flag.spellings if each.gives)


def _likeliest(flag: Flag) -> Sequence[Spelling]:
    """Of a shared flag's meanings, those whose test the value passed; else the one that takes any value."""
    tested = [each for each in flag.spellings if each.fits]
    offers = [each for each in flag.spellings if each.offer is not None]
    return offers or tested or flag.spellings[:1]


def _for_slots(flag: Flag, slots: Sequence[Slot]) -> Flag:
    """In `update-state -s Done`, a letter that is shared means the phrase's own slot."""
    options = [slot.option for slot in slots if slot.is_required and not slot.is_own]
    own = [each for each in flag.spellings if each.gives and each.option in options]
    return flag._replace(spellings=own) if own and flag.spellings[1:] else flag


def _moved(flag: Flag, options: dict[str, Option[Any]]) -> Flag:
    """The flag with other options in place of some. One that says its verb keeps its meaning."""
    spellings = [
        plain(options[each.option.name]) if each.gives and each.option.name in options and not each.says_verb else each
        for each in flag.spellings
    ]
    return flag._replace(spellings=spellings)
