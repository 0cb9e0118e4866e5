"""The second pass: from a route's scanned words to its readings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar import positionals
from lql.grammar.flags import Meaning, singles_out, spellings
from lql.grammar.form import Form, each_reading
from lql.grammar.reading import Reading
from lql.grammar.rules import Rule
from lql.grammar.scanning import Flag, Scan
from lql.model import dates, values
from lql.model.command import FIELDS, FORMAT, HELP, JQ, JSON, SAVE, Aliases, Command, Shortcut
from lql.model.options import Option, switch
from lql.model.results import RECEIPT_KEYS
from lql.model.words import resembling

_QUIET = ("--quiet", "-q")
_LONGEST_DATE = 30


def readings_of(shortcut: Shortcut, argv: Sequence[str], aliases: Aliases, *, is_exact: bool = True) -> list[Reading]:
    """Every reading of the arguments. `is_exact` says that the command was called by its own name."""
    command = shortcut.command
    scan = Scan(_as_called(shortcut), argv, aliases.flags)
    added = Scan(command, shortcut.adds.split(), {}).flags if shortcut.adds else []
    if command.with_switch and any(flag.meanings[0].option is command.with_switch[0] for flag in scan.flags):
        return readings_of(shortcut._replace(command=command.with_switch[1]), argv, aliases, is_exact=is_exact)

    def fill(form: Form, *, joins_names: bool = False) -> None:
        for problem in scan.problems:
            form.fail(*problem)
        for use in scan.uses:
            form.apply(*use)
        form.unplaced += scan.unplaced
        flags, bare = positionals.with_texts_joined(scan.flags, scan.bare, form, scan.known, shortcut.slots is None)
        if joins_names:
            flags, bare = positionals.with_names_joined(flags, bare, form)
        flags = [_for_slot(_or_date(flag, scan.command), shortcut.slots or ()) for flag in flags]
        for flag in (*flags, *added):
            if len(flag.meanings) == 1 and flag.meanings[0].option is not positionals.SWITCHED_OFF:
                form.give(flag.meanings[0].option, flag.value)
        if shortcut.slots is None:
            positionals.place(bare, flags, form, is_exact=is_exact)
        else:
            from lql.grammar import shortcut_slots

            shortcut_slots.fill([each for each in bare if not each.orphan], shortcut.slots, form)
            shortcut_slots.check_letters(flags, shortcut.slots, form)
        # Last, the flags whose meaning depends on what else was given; of those, the doubtful ones last.
        for flag in sorted(
            (flag for flag in flags if len(flag.meanings) > 1), key=lambda flag: len(_fitting(flag)) > 1
        ):
            _settle(flag, form)
        _imply_format(form, scan)
        if not form.has(HELP):
            _check_fields(form)
            _check_complete(form, scan.command)

    readings = list(each_reading(command, aliases, fill))
    if shortcut.slots is None and all(reading.unplaced > scan.unplaced for reading in readings):
        joined = each_reading(command, aliases, partial(fill, joins_names=True))
        readings += [reading for reading in joined if not reading.problems]
    return [_without_flag(reading, shortcut) for reading in readings]


def _as_called(shortcut: Shortcut) -> Command:
    """The command as the shortcut takes its arguments. A slot takes over every flag that it has as an alias."""
    command, slots = shortcut.command, shortcut.slots
    if own := next((option for option in command.own_options if option.name == shortcut.flag), None):
        command = command._replace(required=(*command.required, own))
    elif _adds_switch(shortcut):
        asked = switch(shortcut.flag, aliases=f"{shortcut.flag}d {shortcut.flag}ed")
        command = command._replace(options=(*command.options, asked), required=(*command.required, asked))
    if slots is None:
        return command
    taken = {name for slot in slots for name in (slot.name, *slot.aliases.split())}
    others = tuple(option for option in (*command.positional, *command.options) if option.name not in taken)
    return command._replace(positional=slots, required=(*slots, *command.required), options=others, spare=())


def _adds_switch(shortcut: Shortcut) -> bool:
    """Whether the shortcut's flag is one that its command does not know."""
    known = (*(option.name for option in shortcut.command.own_options), *shortcut.command.rewrites)
    return bool(shortcut.flag) and shortcut.flag not in known


def _without_flag(reading: Reading, shortcut: Shortcut) -> Reading:
    kept = tuple(given for given in reading.given if given.option.name != shortcut.flag)
    return reading._replace(given=kept) if _adds_switch(shortcut) else reading


def _for_slot(flag: Flag, slots: Sequence[Option[Any]]) -> Flag:
    """In `update-state -s Done`, the letter is the shortcut's own option."""
    own = [meaning for meaning in flag.meanings if meaning.option in slots]
    return flag._replace(meanings=own) if own else flag


def _or_date(flag: Flag, command: Command) -> Flag:
    """In `update PROD-1 -d friday`, the letter may be the due date's as well as the description's."""
    if flag.token != "-d" or command.is_harmless or len(flag.value) > _LONGEST_DATE:
        return flag
    dated = [option for option in command.own_options if option.parse is dates.day and "due" in spellings(option)]
    if not (dated and (flag.value.lower() == "none" or values.accepts(dates.day)(flag.value))):
        return flag
    options = (flag.meanings[0].option, dated[0])
    return flag._replace(meanings=[Meaning(option, fits=bool) for option in options])


def _fitting(flag: Flag) -> list[Meaning]:
    return [meaning for meaning in flag.meanings if meaning.fits and meaning.fits(flag.value)]


def _settle(flag: Flag, form: Form) -> None:
    """A short flag that other tools use differently: the command and the value decide, or else each is a reading."""
    meanings = [meaning for meaning in flag.meanings if form.is_open(meaning.option)] or flag.meanings
    # In `--format table -o json` the format is given twice; json is not a file to save to.
    taken = [meaning for meaning in flag.meanings if meaning.fits and singles_out(meaning.fits, flag.value)]
    unconditional = [meaning for meaning in (*meanings, *flag.meanings) if not meaning.fits]
    chosen = _fitting(flag._replace(meanings=meanings)) or (taken or unconditional or meanings)[:1]
    if chosen[1:]:
        form.apply(Rule.SHARED_FLAG, flag.token)
    form.give(form.either(chosen).option, flag.value)


def _imply_format(form: Form, scan: Scan) -> None:
    """gh's `--json id,title` is a bare array, and --quiet on a list is its identifiers alone."""
    command = form.command
    if scan.wants_bare_json and not form.has(JQ):
        form.give(JQ, ".")
    is_quiet = any(use.rule is Rule.NO_EFFECT and use.typed in _QUIET for use in scan.uses)
    if is_quiet and command.is_harmless and command.kind and command.name.split()[-1] in ("list", "search"):
        shaping: tuple[Option[Any], ...] = (
            FORMAT,
            JSON,
            JQ,
            FIELDS,
            SAVE,
            *(o for o in command.options if o.name in ("count", "group-by", "sum")),
        )
        if not any(map(form.has, shaping)):
            form.give(FORMAT, "ids")


def _check_fields(form: Form) -> None:
    """Before anything is sent, so that a misspelt field cannot cost a receipt."""
    kind, writes = form.command.kind, form.command.writes
    if (kind is None and not writes) or not form.has(FIELDS):
        return
    known = list(dict.fromkeys([*(RECEIPT_KEYS if writes else ()), *(kind.fields if kind else ())]))
    for name in filter(None, form.values_of(FIELDS)):
        if name not in known and not (kind and kind.find(name)):
            near = resembling(name, known, 3)
            hint = None if near else f"Some fields: {', '.join(known[:10])}. All: lql schema {form.command.name}"
            message = f"There is no field {name[:60]!r}."
            form.fail(LqlError(Fault.INVALID_VALUE, message, param=FIELDS.flag, given=name, candidates=near, hint=hint))
            return


def _check_complete(form: Form, called: Command) -> None:
    missing = list({option.name: option for option in called.required if not form.supplies(option)}.values())
    if missing:
        first, hint = missing[0], called.advice.get("") if form.is_empty else None
        param = first.metavar if first in called.positional else first.flag
        ending = [word for option in missing for word in (option.flag, option.metavar)]
        error = LqlError(Fault.MISSING_ARGUMENT, f"The {first.name} is missing.", param=param, hint=hint)
        form.fail(error, [ending], _dot_advice(first, called))
        form.unplaced += sum(option.is_switch for option in missing)
    elif called.one_of and not any(map(form.has, called.one_of)):
        error = LqlError(Fault.MISSING_ARGUMENT, "Nothing to change was given.", param=called.one_of[0].flag)
        form.fail(error, [f"{option.flag} {option.metavar}".split() for option in called.one_of[:2]])


def _dot_advice(missing: Option[Any], command: Command) -> str:
    """A write with no issue is usually an empty variable, so the branch's issue is only ever offered."""
    is_issue = missing.parse in (values.issue, values.issue_or_stdin) and command.positional[:1] == (missing,)
    selecting = next((option for option in command.options if option.name == "where"), None)
    in_bulk = f"; to choose issues by a condition, {selecting.flag}" if selecting else ""
    return f"or {values.BRANCH_ISSUE} for the issue of this git branch{in_bulk}" if is_issue else ""
