"""The bare words after a shortcut's phrase: `assign PROD-1 PROD-2 to alice`, `label add Bug to PROD-1`.

They are values and nothing else, so a text such as "Details: seen again" is never taken for a field.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.form import Form
from lql.grammar.rules import Rule
from lql.grammar.scanning import Bare, Flag
from lql.grammar.vocabulary import READ_VERBS
from lql.model import values
from lql.model.options import Option

_BEFORE_VALUE = ("to", "as")
_BEFORE_ISSUE = ("to", "on", "for", "of", "from")
_LINKING = ("from", "by", "with", "for", "of", "on")
"""Unquoted in front of a value, each of these changes what it means: `assign PROD-1 from bob`."""
_LEADING_COMMAND_WORDS = ("append", "prepend", "reply", "mine", "last")
_CLEARING_VERBS = ("clear", "unset", "delete", "remove")
_VERB_LETTERS = ("-a", "-d")


def fill(bare: Sequence[Bare], slots: Sequence[Option[Any]], form: Form) -> None:
    words, to_fill = [each.word for each in bare], [slot for slot in slots if not form.has(slot)]
    if to_fill and _takes_issues(to_fill[0]):
        slot = to_fill.pop(0)
        words = _without_issues(words, slot, form, keeps_one=any(map(_may_be_issue, to_fill)))
    elif slots and slots[0].many and _takes_issues(slots[0]) and not to_fill:  # --ids PROD-1 PROD-2
        words = _without_issues(words, slots[0], form, keeps_one=False)
    for slot in to_fill[:-1]:
        if words:
            form.give(slot, words.pop(0))
    if words and to_fill:
        _give_rest(words, to_fill[-1], form)
    elif words:
        _refuse(words, form)


def check_letters(flags: Sequence[Flag], slots: Sequence[Option[Any]], form: Form) -> None:
    """In `tag PROD-1 -d Bug`, -d is likelier "delete" than update's --description, and -a may be "add"."""
    if form.command.is_harmless or any(slot.prose or slot.name in ("title", "name") for slot in slots):
        return
    lacks_value = not all(map(form.supplies, slots))
    for flag in flags:
        option = flag.meanings[0].option
        may_be_verb = flag.token in _VERB_LETTERS and option not in slots and len(flag.value.split()) == 1
        if may_be_verb and (option.prose or lacks_value):
            advice = f"If it is the {option.name}, write {option.flag}. All flags: lql {form.command.name} --help"
            form.apply(Rule.LETTER_AS_VERB, flag.token, advice)


def _takes_issues(slot: Option[Any]) -> bool:
    return slot.fits is not None and slot.parse in (values.issue, values.issue_or_stdin)


def _may_be_issue(slot: Option[Any]) -> bool:
    return slot.prose or slot.parse in (values.issue, values.issue_or_stdin)


def _without_issues(words: list[str], slot: Option[Any], form: Form, *, keeps_one: bool) -> list[str]:
    """Give the slot the issues that lead the words, or else those that end them. Only a first word may be a number."""
    fits = slot.fits or bool
    if words[1:] and words[0] in _BEFORE_ISSUE and fits(words[1]):
        form.apply(Rule.JOINING_WORD, words.pop(0))
    most = max(len(words) - keeps_one, 1) if slot.many else 1

    def run(candidates: Sequence[str]) -> list[str]:
        return list(takewhile(lambda word: fits(word) and not word.isdigit(), candidates[:most]))

    issues, rest = (leading := run(words)), words[len(leading) :]
    if not issues and (issues := run(words[::-1])[::-1]):
        rest = words[: -len(issues)]
        if rest[1:] and rest[-1] in _BEFORE_ISSUE:
            form.apply(Rule.JOINING_WORD, rest.pop())
    elif not issues and words and words[0].isdigit() and fits(words[0]):
        issues, rest = words[:1], words[1:]
    for issue in issues:
        form.give(slot, issue)
    return rest


def _give_rest(words: list[str], slot: Option[Any], form: Form) -> None:
    is_text = slot.prose or slot.name == "title"
    if not "".join(words).strip():  # an empty variable must not clear the field
        return _refuse(words, form)
    if words[1:] and words[0] in _BEFORE_VALUE and (not is_text or len(words) == 2):
        form.apply(Rule.JOINING_WORD, words.pop(0))
    elif words[1:] and words[0] in (*_BEFORE_VALUE, *_LINKING):
        return _refuse(words, form)
    if is_text and words[1:] and (values.names_issue(words[0]) or any(" " in word for word in words)):
        return _refuse(words[1:], form)  # several arguments, as in `rename PROD-1 "Old name" "New name"`
    if slot.name == "name" and words[1:] and form.command.writes:  # a new name is not looked up, so nothing checks it
        return _refuse(words[1:], form)
    if is_text and words[0] in (_LEADING_COMMAND_WORDS if words[1:] else (*READ_VERBS, *_CLEARING_VERBS)):
        advice = f"To store those words, put {slot.flag} before them. All flags: lql {form.command.name} --help"
        form.apply(Rule.VERB_AS_TEXT, words[0], advice)
    if slot.many and not slot.prose and (slot.name.endswith(("label", "labels")) or _takes_issues(slot)):
        for word in words:
            form.give(slot, word)
        return None
    if words[1:]:
        form.apply(Rule.JOINED_NAME, words[1])
    return form.give(slot, " ".join(words))


def _refuse(words: Sequence[str], form: Form) -> None:
    form.unplaced += len(words)
    form.fail(LqlError(Fault.UNEXPECTED_ARGUMENT, f"{words[0][:60]!r} has no place here.", param=words[0][:60]))
