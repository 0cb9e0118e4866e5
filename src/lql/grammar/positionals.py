"""Finding an option for each word that follows no flag."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.flags import Flags
from lql.grammar.invocation import Mending
from lql.grammar.option_values import Form
from lql.grammar.routing import names_issue
from lql.grammar.scanning import Bare
from lql.grammar.vocabulary import PREPOSITIONS, READ_VERBS
from lql.model import values
from lql.model.options import Given, Option


def place(bare: list[Bare], form: Form, flags: Flags, rest: Option[Any] | None) -> None:
    bare = _without_orphans(bare, form)
    bare = _without_pairs(bare, form, flags, spaced=rest is None)
    _fill_slots(_without_rest(bare, form, rest) if rest else bare, form)


def _without_orphans(bare: list[Bare], form: Form) -> list[Bare]:
    """The word after an unknown flag was probably its value, unless the command cannot do without it."""
    needed = [slot for slot in form.command.positional if slot in form.command.required and not form.has(slot)]
    others = [each for each in bare if not each.orphan]
    return others if len(others) >= len(needed) else bare


def _without_pairs(bare: list[Bare], form: Form, flags: Flags, *, spaced: bool) -> list[Bare]:
    """Take `key=value` as a flag; where no text is wanted, also `key:value` and, if `spaced`, `key value`."""
    slots = [slot for slot in form.command.positional if form.is_open(slot)]
    wants_text = any(slot.fits is None for slot in slots)
    pairs: list[tuple[Option[Any], str]] = []
    others, words = [], iter(bare)
    for each in words:
        found = None if each.literal else re.fullmatch(r"([A-Za-z][\w-]+)(?:([=:])(.*))?", each.word, re.DOTALL)
        key, joint, value = found.groups() if found else ("", None, "")
        is_pair = joint == "=" or (not wants_text and (joint or (spaced and key.isalpha() and each is not bare[-1])))
        meaning = next(iter(flags.meanings(key)), None) if is_pair else None
        if meaning and (meaning.takes_value or value == "true"):
            pairs.append((meaning.option, meaning.implied or (value if joint else next(words).word)))
        else:
            others.append(each)
    if wants_text and len(pairs) == 1 and len(others) < len(slots):
        return bare  # a lone pair is the text: comment PROD-42 state=Done
    for option, text in pairs:
        form.give(option, text)
        form.invocation.guessed = True
    return others


def _without_rest(bare: list[Bare], form: Form, rest: Option[Any]) -> list[Bare]:
    """Give a shortcut's option all but the issues. A bare number is one only if it leads and there is no other."""
    issues = []
    if any(slot.fits is values.is_issue for slot in form.command.positional):
        issues = [each for each in bare if names_issue(each.word)] or [e for e in bare[:1] if values.is_issue(e.word)]
    if len(issues) == len(bare) > 1 and rest.parse is values.issue:
        issues.pop()
    words = [each.word for each in bare if each not in issues]
    if words[1:] and words[0] in PREPOSITIONS and words[0] != "in":  # "in review" is a state
        del words[0]
    for text in words if rest.many or not words else [" ".join(words)]:
        form.give(rest, text)
    return issues


def _fill_slots(bare: list[Bare], form: Form) -> None:
    positional, last_filled = form.command.positional, 0
    for index, each in enumerate(bare):
        later = [other.word for other in bare[index + 1 :]]
        if _only_introduces(each, later, form) and not _may_end_text(each, form):
            form.invocation.guessed = True
            continue
        option = next(_takers(each, later, form), None)
        option = option or (each.follows if _may_end_text(each, form) else None)
        if option is None:
            _refuse([each.word, *later], form)
            return
        if doubt := _doubt(each, later, option, form):
            error = LqlError(
                Fault.UNEXPECTED_ARGUMENT, f"{each.word[:60]!r} has two readings here.", param=each.word[:60]
            )
            form.fail(error, *doubt)
            return
        form.give(option, each.word)
        position = positional.index(option) if option in positional else -1
        form.invocation.guessed |= position < last_filled
        last_filled = max(last_filled, position)


def _may_end_text(each: Bare, form: Form) -> Given | None:
    """On a write, the one-word text just before this word, which may be the start of a text without its quotes."""
    option = each.follows
    if not (form.command.writes and option and (option.prose or option.name == "title")):
        return None
    return next((given for given in form.options.only(option).given[-1:] if len(given.text.split()) == 1), None)


def _doubt(each: Bare, later: list[str], option: Option[Any], form: Form) -> Mending | None:
    """Why a write should not take the word for that option unasked, as the lines to choose between."""
    if option.prose and each.word in READ_VERBS and form.command.writes and not each.literal:
        return Mending([[option.flag, each.word]], f"posts that word; to read, see lql {form.command.name} --help")
    link = each.follows
    if link and link.many and link.parse is values.issue and option.parse is values.issue_or_stdin and form.has(option):
        issues = ",".join([each.word, *filter(names_issue, later)])  # update A --blocks B C
        return Mending([[taker.flag, issues, *filterfalse(names_issue, later)] for taker in (link, option)])
    if (text := _may_end_text(each, form)) and (form.has(option) or option not in form.command.positional):
        form.options.given.remove(text)
        whole = [text.option.flag, " ".join([text.text, each.word, *later])]
        return Mending(
            [whole]
            if later or option is text.option
            else [whole, [text.option.flag, text.text, option.flag, each.word]]
        )
    return None


def _takers(each: Bare, later: list[str], form: Form) -> Iterator[Option[Any]]:
    """The options that could take the word, likeliest first."""
    word, command = each.word, form.command
    slots = [slot for slot in command.positional if form.is_open(slot)]
    unfilled = [slot for slot in slots if slot not in form.options]
    surplus = len(later) >= len(unfilled) and not each.literal
    spare = [option for option in command.spare if surplus and form.is_open(option)]
    yield from (slot for slot in unfilled + slots if slot.fits and (slot.fits(word) or (word == "-" and slot.many)))
    yield from (option for option in spare if option.fits and option.fits(word))
    for slot in unfilled[:1]:  # a malformed identifier is better refused as one than taken for text
        if slot.fits and slot in command.required and not surplus and not any(map(slot.fits, later)):
            yield slot
    yield from (option for option in (*slots, *spare) if not option.fits)
    yield from unfilled
    if each.follows and each.follows.many and (each.follows.name.endswith(("label", "labels")) or names_issue(word)):
        yield each.follows


def _only_introduces(each: Bare, later: list[str], form: Form) -> bool:
    """Whether it is a preposition, as in `list in PROD`, that can be nobody's text and leads to a word with a place."""
    if each.word not in PREPOSITIONS or each.literal or not later:
        return False
    slots = [slot for slot in form.command.positional if form.is_open(slot)]
    return all(slot.fits for slot in slots) and any(o.fits and o.fits(later[0]) for o in (*slots, *form.command.spare))


def _refuse(words: list[str], form: Form) -> None:
    command, word = form.command, words[0][:60]
    error = LqlError(Fault.UNEXPECTED_ARGUMENT, f"{word!r} has no place here.", param=word)
    slot = next((slot for slot in command.positional if slot.fits is None), None)
    if slot and (filled := next(iter(form.options.only(slot)), None)):  # most likely, quotes are missing
        form.options.given.remove(filled)
        readings = [[slot.flag, " ".join([filled.text, *words])]]
        if command.stdin and command.stdin.option is not slot and len(words) == 1:
            readings.insert(0, [slot.flag, filled.text, command.stdin.option.flag, words[0]])
        form.fail(error, readings)
    elif command.is_harmless:
        form.fail(error, [[]], f"without {word!r}; all flags: lql {command.name} --help")
    else:
        error.hint = f"Values follow a flag. All flags: lql {command.name} --help"
        form.fail(error)
