"""The second pass: from a row of the phrase table and the scanned words to a reading, or to its problems."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lql.grammar import roles
from lql.grammar.form import Form
from lql.grammar.request import flag_words
from lql.grammar.scanning import Bare, Flag, Problem, Scan, Word
from lql.grammar.shapes import Shape, shape_of
from lql.grammar.slots import Placer, Slot
from lql.grammar.spellings import Spelling, spellings_of
from lql.model.command import CLEAR, HELP, Aliases, Command
from lql.model.options import Given

_SHAPING = ("format", "json", "jq", "fields", "save", "count", "group-by", "sum")
_NOT_IN_NUMBER = r"(?<!\d),|,(?!\d{3}\b)"
"""Any comma but one like that of `1,000 users`."""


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
    spellings = spellings_of(line.command)
    if (shape := shape_of(spellings, line.slots, line.adds)) is None:
        return None
    scan = Scan(spellings, line.arguments, shape.respelt)
    if not shape.is_for(_with_pairs(scan)):
        return None
    reading = _Binder(line, shape, aliases).read(scan)
    switch = line.command.with_switch
    if switch and any(given.option is switch[0] for given in reading.given):
        return bind(line._replace(command=switch[1]), aliases)
    return reading


class _Binder:
    """Fills a form from the scanned words."""

    def __init__(self, line: Line, shape: Shape, aliases: Aliases) -> None:
        self._line, self._command, self._shape = line, line.command, shape
        self._form = Form(line.command, aliases, trusts_text=line.trusts_text)
        self._form.is_guess = not line.is_exact

    def read(self, scan: Scan) -> Reading:
        """A flag with several meanings comes last, since what the other words have filled may settle it."""
        form, slots = self._form, self._shape.slots
        form.problems += scan.problems
        typed, bare = self._pairs_taken(scan, slots)
        flags = sorted(map(self._shape.meant_by, typed), key=lambda flag: flag.spellings[0].offer is not None)
        for flag in (flag for flag in flags if not flag.spellings[1:]):  # an offer is last: it replaces the line's own
            self._give(flag, flag.spellings)
        for option, text in self._shape.adds:
            if not any((each.option, each.text) == (option, text) for each in form.given):
                form.give(option, text)
        Placer(form, slots, bare, is_exact=self._line.is_exact).place(self._line.subjects)
        for flag in (flag for flag in flags if flag.spellings[1:]):
            self._give(flag, [each for each in flag.spellings if form.is_open(each.option)] or flag.spellings)
        self._read_beside_the_others(flags)
        self._add_defaults(typed)

        if not form.has(HELP):
            terms = {word.text for word in scan.bare if word.pair and "+=" not in word.text}
            changes = form.changes if roles.has_condition(self._command, form.given) else []
            if both := roles.with_two(self._command, changes, terms, has_own_change=self._shape.has_own_change):
                form.selects_or_changes(*both)
            form.check([slot.option for slot in slots if slot.is_required])
        return Reading(self._command, tuple(form.given), tuple(form.problems), form.is_guess)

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
        if first.says:
            self._form.problems.append(flag._replace(spellings=meanings).refusal(-1))
            return
        if first.offer is not None or (meanings[1:] and self._command.writes):
            options = [[Given(o, None, v.replace("{}", flag.value)) for o, v in each.gives] for each in meanings]
            self._form.two_readings(flag.token, [flag_words(each) for each in options], [], first.offer)
            if first.offer:  # what is offered takes the place of what the line has for it
                self._form.drop(first.option)
            return
        for value in self._values_of(flag, first):
            self._form.give_spelt(flag.token, first, value)
        self._form.is_guess |= not self._is_canonical(flag.token, first)

    def _values_of(self, flag: Flag, spelling: Spelling) -> list[str]:
        is_plural = spelling.gives and spelling.option.plural_splits and flag.key.endswith("s")
        if not is_plural or flag.value.startswith('["'):
            return [flag.value]
        ways = [[each.strip() for each in re.split(comma, flag.value)] for comma in (_NOT_IN_NUMBER, ",")]
        if ways[0] != ways[1]:
            endings = [[word for each in way for word in (spelling.option.flag, each)] for way in ways]
            self._form.two_readings(flag.token, endings, [])
            return []
        return ways[0]

    def _is_canonical(self, token: str, spelling: Spelling) -> bool:
        if len(spelling.gives) != 1 or spelling.gives[0][1] not in ("", "{}") or token == CLEAR.flag:
            return token == CLEAR.flag
        option = spelling.option
        with_verb = roles.could_select(self._command, option) and roles.flag_that_changes(option, "")
        return token in (option.flag, f"-{option.short}", f"--{option.echo}", with_verb)

    def _add_defaults(self, flags: Sequence[Flag]) -> None:
        """gh's `--json id,title` is a bare array, and --quiet on a list is its identifiers alone."""
        for spelling in (flag.spellings[0] for flag in flags if flag.spellings[0].defaults):
            own = {option.name for option, _ in spelling.gives}
            if not any(each.option.name in _SHAPING and each.option.name not in own for each in self._form.given):
                for option, text in spelling.defaults:
                    self._form.give(option, text)

    def _read_beside_the_others(self, flags: Sequence[Flag]) -> None:
        """Apply the `beside` rows of `flags.txt`, now that it is known what else the line gives."""
        spellings, others = spellings_of(self._command), {each.option.name for each in self._form.given}
        for flag in (flag for flag in flags if flag.spellings[0].gives and flag.key not in self._shape.respelt):
            if meanings := spellings.beside(flag.key, others):
                self._form.drop(flag.spellings[0].option)
                self._give(flag, meanings)


def _with_pairs(scan: Scan) -> list[Flag]:
    return [*scan.flags, *(flag for word in scan.bare for flag in word.pair)]


def _meanings(flags: Sequence[Flag]) -> Iterator[Spelling]:
    return (each for flag in flags for each in flag.spellings if each.gives)
