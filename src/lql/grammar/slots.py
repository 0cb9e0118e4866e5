"""Placing the words that follow no flag: each goes to the first open slot whose type it has."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.grammar.form import Form
from lql.grammar.scanning import Bare, Problem, Word
from lql.grammar.spellings import Spelling, spellings_of
from lql.grammar.vocabulary import KNOWN_WORDS, NEVER_A_TEXT, VERBS, negated_by
from lql.grammar.word_types import WordType, are_identifiers, identifier_in, is_identifier, is_sentence
from lql.model import dates, values
from lql.model.options import Option


class Slot(NamedTuple):
    """A place for bare words. One of `after` may come before them. It `is_own` if it is in the command's usage line."""

    spelling: Spelling
    is_required: bool
    is_own: bool = False
    word_type: WordType | None = None
    after: Sequence[str] = ()
    removes: str = ""
    """The field that its value is taken out of."""

    @property
    def option(self) -> Option[Any]:
        return self.spelling.option

    @property
    def fits(self) -> Callable[[str], object] | None:
        return self.word_type.fits if self.word_type else self.option.fits

    @property
    def takes_many(self) -> bool:
        return self.option.many and not self.option.prose and not (self.word_type and self.word_type.is_single)


class Placer:
    """Fills the slots of a form. `is_exact` says that the command was called by its own name."""

    def __init__(self, form: Form, slots: Sequence[Slot], bare: Sequence[Bare], *, is_exact: bool) -> None:
        self._form, self._slots, self._is_exact, self._writes = form, slots, is_exact, form.command.writes
        self._last: tuple[Slot, Bare] | None = None
        self._has_subjects = False
        self._has_identifier = any(is_identifier(each.text) for each in bare)
        others = [each for each in bare if not each.is_orphan]  # the word after an unknown flag was probably its value
        self._words = others if len(others) >= len(self._needed()) else [each for each in bare if self._is_wanted(each)]

    def place(self, subjects: Sequence[Word]) -> None:
        """Place the `subjects` in the first slot, and then the other words."""
        for at, subject in enumerate(Bare(*each) for each in subjects):
            first = self._slots[0] if self._slots else None
            if not (first and (not at or first.takes_many) and self._accepts(first, subject)):
                return self._refuse([subject, *self._words])
            self._give(first, subject)
        self._last, self._has_subjects = None, bool(subjects)
        while self._words:
            word = self._words.pop(0)
            if slot := next(self._introduced_by(word), None):
                word, self._form.is_guess = self._words.pop(0), True
            if (slot := slot or next(self._takers(word), None)) is None:
                return self._refuse([word, *self._words])
            self._give(slot, word)
        return None

    def _is_wanted(self, word: Bare) -> bool:
        return not word.is_orphan or any(self._accepts(slot, word) for slot in self._needed())

    def _empty(self) -> list[Slot]:
        return [slot for slot in self._slots if not self._form.has(slot.option)]

    def _needed(self) -> list[Slot]:
        return [slot for slot in self._empty() if slot.is_required and not self._form.supplies(slot.option)]

    def _introduced_by(self, word: Bare) -> Iterator[Slot]:
        """The slots that a word such as `to` leads to."""
        slots = [slot for slot in self._empty() if word.text in slot.after and self._words and not word.is_literal]
        yield from (slot for slot in slots if slot.fits and self._accepts(slot, self._words[0]))
        if slots and not values.names_issue(self._words[0].text):
            yield from (slot for slot in slots if not (_takes_issues(slot.option) or slot.word_type))

    def _takers(self, word: Bare) -> Iterator[Slot]:
        """The slots that could take the word, likeliest first."""
        empty, needed = self._empty(), self._needed()
        before = word.after.spellings[0].option if word.after else None
        is_listed = (
            before and before.many and _takes_issues(before) and all(s.option is not before for s in self._slots)
        )
        if is_listed and self._words and values.names_issue(self._words[0].text):  # `update --blocks A B C`
            return
        # After a flag's value, a word may be the rest of that value, so a slot that is only a guess does not take it.
        is_doubtful = word.is_literal or (before is not None and (self._writes or word.text.isdigit()))
        spare = [slot for slot in empty if slot.is_own or not is_doubtful]
        spare += [slot for slot in self._slots if slot not in empty and self._goes_on(slot, word)]
        if word.after and negated_by(word.after.token) and before:  # `list --no-state Done`
            spare = [slot for slot in spare if slot.option.name != before.name.removeprefix("no-")]
        left = [each for each in self._words if not (self._writes and _may_end_a_name(each))]
        slots = needed if len(left) < len(needed) else [s for s in self._slots if s in needed or s in spare]
        slots = [slot for slot in slots if not self._was_passed_over(slot)]
        needed = [slot for slot in needed if not self._was_passed_over(slot)]
        slots = sorted(slots, key=lambda slot: slot not in empty)
        if before and before.is_text and self._writes:  # `update PROD-42 --title Mark done`
            needed = [slot for slot in needed if slot.is_own or _takes_issues(slot.option)]
            slots = [slot for slot in slots if slot.is_own or _takes_issues(slot.option)]

        if needed[1:] and needed[0].is_own and self._words and all(is_identifier(each.text) for each in self._words):
            yield from (slot for slot in needed[:1] if self._accepts(slot, word))  # `epic add Q1-2027 PROD-42`
        yield from (slot for slot in slots if slot.fits and self._accepts(slot, word))
        for slot in needed:  # a malformed identifier is better refused as one than taken for a text
            is_other = " " in word.text and bool(empty[1:]) if _takes_issues(slot.option) else is_identifier(word.text)
            if slot.fits and not (slot.word_type or is_other or any(self._accepts(slot, each) for each in self._words)):
                yield slot
        yield from (slot for slot in slots if not slot.fits and self._accepts(slot, word))

    def _was_passed_over(self, slot: Slot) -> bool:
        """In `relate $UNSET blocks A B`, A is not the first issue."""
        at = self._slots.index(self._last[0]) if self._last and self._writes else 0
        has_later = any(_takes_issues(each.option) for each in self._slots[at:])
        return has_later and slot in self._slots[:at] and _takes_issues(slot.option)

    def _goes_on(self, slot: Slot, word: Bare) -> bool:
        """Whether a slot that has a value takes this word too. On a write it must come straight after the others."""
        follows_flag = word.after is not None and word.after.spellings[0].option.name == slot.option.name
        follows_word = self._last is not None and self._last[0] is slot and self._last[1].after is word.after
        return slot.takes_many and (follows_flag or follows_word or not (self._writes or self._has_subjects))

    def _accepts(self, slot: Slot, word: Bare) -> bool:
        text, option = word.text, slot.option
        if text.isdigit() and _takes_issues(option) and self._has_identifier and self._writes:
            return False  # in `estimate 3 PROD-42`, 3 is no issue
        if slot.fits and not (slot.fits(text) or (text == "-" and option.many and slot.is_own)):
            return False
        if word.is_literal or _takes_issues(option) or (option.metavar == "TEXT" and not self._writes):
            return True
        if option.is_text:
            is_other = any(each.fits and each.fits(text) for each in self._form.command.spare if each is not option)
            return not (text in NEVER_A_TEXT or (is_other and option.prose)) and (
                "://" in text or not are_identifiers(text)
            )
        # After a command's own name, anything may be a name: `project view Q1-2027`.
        is_command_word = text in (KNOWN_WORDS if slot.is_own else VERBS)
        return bool(slot.fits) or (slot.is_own and self._is_exact) or not (is_identifier(text) or is_command_word)

    def _give(self, slot: Slot, word: Bare) -> None:
        text = slot.word_type.value(word.text) if slot.word_type else word.text
        if slot.option.prose and slot.option in self._form.command.spare and not is_sentence(text):
            self._ask_for_a_flag(slot.option, text)
            return
        self._form.give_spelt(word.text, slot.spelling._replace(says_verb=slot.is_required), text)
        is_in_order = self._last is None or self._slots.index(self._last[0]) <= self._slots.index(slot)
        self._form.is_guess |= not (slot.is_own and is_in_order)
        self._last = slot, word

    def _ask_for_a_flag(self, prose: Option[Any], text: str) -> None:
        """In `start PROD-42 "Alice Smith"` the text may be a field's value, and as a comment nothing would tell."""
        form, likely = self._form, _could_be(text)
        meant = (each.option for name in likely for each in spellings_of(form.command).enumerated(name))
        fields = [[option.flag, likely[option.name]] for option in meant if form.is_open(option)]
        is_name = text.istitle() or "duplicate-of" in likely or "due" in likely
        endings = [*fields, [prose.flag, text]] if is_name else [[prose.flag, text], *fields]
        error = LqlError(Fault.UNEXPECTED_ARGUMENT, f"Say what {text[:60]!r} is, with a flag.", param=text[:60])
        form.problems.append(Problem(error, endings))

    def _refuse(self, words: Sequence[Bare]) -> None:
        first, hint = words[0].text[:60], None
        texts = [slot for slot in self._empty() if slot.option.is_text and first in NEVER_A_TEXT]
        names = [slot for slot in self._needed() if slot.is_own and not slot.fits and first in KNOWN_WORDS]
        for slot in (*texts, *names)[:1]:
            noun = self._form.command.name.split()[0]
            name, flag = slot.option.name, slot.option.flag
            hint = f"If that word is the {name}, put {flag} before it. For the commands: lql help {noun}"
        for slot in (slot for slot in self._slots if slot.is_own and slot.option.prose and not hint):
            if not is_identifier(first) and any(each.option.file_of is slot.option for each in self._form.given):
                hint = f"The {slot.option.name} is in the file, so put all of it there. Quote a name that has spaces."
        for word in words:
            error = LqlError(Fault.UNEXPECTED_ARGUMENT, f"{first!r} has no place here.", param=first, hint=hint)
            self._form.problems.append(Problem(error, at=word.at))


def _could_be(text: str) -> dict[str, str]:
    """The fields that a short text may be the value of, each with that value."""
    if other := identifier_in(text):
        return {"duplicate-of": other} if re.search(r"(?i)\bdup", text) else {}
    if dates.is_day(text):
        return {"due": text}
    names = ("assignee", "project") if text.istitle() else ("label",) * text.islower()
    return dict.fromkeys((*names, *["state"] * text[0].isupper()), text)


def _may_end_a_name(word: Bare) -> bool:
    """`create API --project Mobile App`."""
    option = word.after.spellings[0].option if word.after else None
    is_alike = word.after and word.text.isalpha() and word.text.istitle() == word.after.value.istitle()
    return bool(option and is_alike and option.parse in (values.slug, values.person))


def _takes_issues(option: Option[Any]) -> bool:
    return option.parse in (values.issue, values.issue_or_stdin)
