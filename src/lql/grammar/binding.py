"""The second pass: every scanned word finds its option."""

from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.flags import Meaning, singles_out
from lql.grammar.invocation import Invocation
from lql.grammar.option_values import Form
from lql.grammar.positionals import place
from lql.grammar.scanning import Flag, Scan
from lql.model.command import FIELDS, HELP, JQ, Aliases, Command
from lql.model.options import Option
from lql.model.results import RECEIPT_KEYS
from lql.model.words import resembling


def bind(command: Command, argv: Sequence[str], aliases: Aliases, rest: Option[Any] | None = None) -> Invocation:
    """`rest` is the option that a shortcut gives its bare words to."""
    scan = Scan(_sending_to(rest, command), argv, aliases.flags)
    if rest and not command.writes:  # `project issues` alone must not list every issue
        command = command._replace(required=(*command.required, rest))
    form = Form(command, aliases)
    form.invocation.guessed = scan.guessed
    for error, mending in scan.problems:
        form.fail(error, *mending)
    for flag in scan.flags:
        if len(flag.meanings) == 1:
            form.give(flag.meanings[0].option, flag.value)
    place(scan.bare, form, scan.known, rest)
    # Last, the flags whose meaning depends on what else was given; of those, the doubtful ones last.
    for flag in sorted(scan.flags, key=lambda flag: len(_fitting(flag.meanings, flag.value)) > 1):
        if len(flag.meanings) > 1:
            _settle(flag, form)
    if scan.wants_bare_json and JQ not in form.options:
        form.give(JQ, ".")
    if HELP not in form.options:
        _check_fields(form)
        _check_complete(form)
    return form.invocation


def _sending_to(rest: Option[Any] | None, command: Command) -> Command:
    """In `assign PROD-42 --to alice`, --to is the shortcut's own option."""
    if rest is None or rest.name == "to":
        return command
    others = tuple(option for option in command.options if option.name != "to")
    return command._replace(options=others, rewrites={**command.rewrites, "to": rest.flag})


def _fitting(meanings: Sequence[Meaning], value: str) -> list[Meaning]:
    return [meaning for meaning in meanings if meaning.fits and meaning.fits(value)]


def _settle(flag: Flag, form: Form) -> None:
    """A short flag that other tools use differently: the command and the value decide."""
    meanings = [meaning for meaning in flag.meanings if form.is_open(meaning.option)] or flag.meanings
    # In `--format table -o json` the format is given twice; json is not a file to save to.
    taken = [meaning for meaning in flag.meanings if meaning.fits and singles_out(meaning.fits, flag.value)]
    unconditional = [meaning for meaning in meanings if not meaning.fits]
    chosen = _fitting(meanings, flag.value) or (taken or unconditional or meanings)[:1]
    if len(chosen) > 1 and form.command.writes:
        error = LqlError(Fault.AMBIGUOUS_FLAG, f"{flag.token} has two readings here.", param=flag.token)
        form.fail(error, [[meaning.option.flag, flag.value] for meaning in chosen])
    else:
        form.give(chosen[0].option, flag.value)


def _check_fields(form: Form) -> None:
    """Before anything is sent, so that a misspelt field cannot cost a receipt."""
    kind, writes = form.command.kind, form.command.writes
    if kind is None and not writes:
        return
    known = list(dict.fromkeys([*(RECEIPT_KEYS if writes else ()), *(kind.fields if kind else ())]))
    for name in filter(None, form.options.all(FIELDS)):
        if name not in known and not (kind and kind.find(name)):
            near = resembling(name, known, 3)
            hint = None if near else f"Some fields: {', '.join(known[:10])}. All: lql schema {form.command.name}"
            message = f"There is no field {name!r}."
            form.fail(LqlError(Fault.INVALID_VALUE, message, param=FIELDS.flag, given=name, candidates=near, hint=hint))


def _check_complete(form: Form) -> None:
    command = form.command
    if missing := [option for option in command.required if not form.options.supplies(option)]:
        first, hint = missing[0], None if form.options.given else command.advice.get("")
        param = first.metavar if first in command.positional else first.flag
        error = LqlError(Fault.MISSING_ARGUMENT, f"The {first.name} is missing.", param=param, hint=hint)
        form.fail(error, [[word for option in missing for word in (option.flag, option.metavar)]])
    elif command.one_of and not any(map(form.has, command.one_of)):
        error = LqlError(Fault.MISSING_ARGUMENT, "Nothing to change was given.", param=command.one_of[0].flag)
        form.fail(error, [[option.flag, option.metavar] for option in command.one_of[:2]])
