"""The first pass over a command's arguments: which words are flags, which are their values, and which stand bare."""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.grammar.spellings import Spelling, Spellings, key_of
from lql.grammar.vocabulary import NEEDLESS_FLAGS, looks_like_flag, negated_by
from lql.model.command import HELP
from lql.model.words import comma_separated, kebab

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_CONSENTING = ("yes", "y", "confirm", "nodryrun")
_BEFORE_A_PAIR = ("field", "fields", "rawfield", "set", "f", "F")
_BEFORE_AN_OBJECT = r"json|input|data|arg(ument)?s|param(eter)?s|payload|patch|var(iable)?s|fields|set|values|request|."
_PAIR = r"(?s)([A-Za-z][\w.-]{1,40}?)(?:([-+]?=)|(:)(?!\s|//))(.*)"
_SAYS_MORE = r"""^["']|\s-?[\w.]+ ?[:=<>~]\S|\s(?i:and|or)\s+\w+ ?[:=<>~!]"""
_MOST_WORDS_OF_FLAGS = 40
_AFTER_A_LONG_DASH = r"(?s)[\u2013\u2014]-?(([a-z][\w-]+)(?:=.*)?)"
"""What an editor makes of a flag."""
_MARKED_LABEL = r"\+[A-Za-z][\w/-]*|-[A-Z][a-z]\w+"


class Word(NamedTuple):
    """A word, and its place in the line."""

    text: str
    at: int


class Flag(NamedTuple):
    """A flag as typed, what it may mean, and its value. `key` is its name alone, as the tables know it."""

    token: str
    spellings: Sequence[Spelling]
    value: str = ""
    key: str = ""

    def refusal(self, at: int | None = None) -> "Problem":
        token, hint = self.token[:60], self.spellings[0].says
        return Problem(LqlError(Fault.UNKNOWN_FLAG, f"{token} cannot work here.", param=token, hint=hint), at=at)


class Bare(NamedTuple):
    """A word that is no flag's value.

    after       the flag whose value it may continue, with only other bare words between them.
    is_literal  it came after `--`.
    is_orphan   it followed an unknown flag.
    pair        the flag that it is if it is no text: `state=Done`.
    """

    text: str
    at: int
    after: Flag | None = None
    is_literal: bool = False
    is_orphan: bool = False
    pair: Sequence[Flag] = ()


class Problem(NamedTuple):
    """Why a line cannot run. Each of `endings`, added to what was understood, would make it work.

    at  the place of a word that was not understood, and so is missing from any line that is made from the rest.
    """

    error: LqlError
    endings: Sequence[list[str]] = ()
    remark: str = ""
    at: int | None = None


class Scan:
    """The arguments, sorted into `flags` and `bare`, and the `problems` that they have.

    `respelt` are the meanings that a phrase gives to flags of its own; an empty list takes a meaning away.
    """

    def __init__(
        self, spellings: Spellings, words: Iterable[Word], respelt: Mapping[str, Sequence[Spelling]] = {}
    ) -> None:
        self._spellings, self._respelt, self._command = spellings, respelt, spellings.command
        self.flags: list[Flag] = []
        self.bare: list[Bare] = []
        self.problems: list[Problem] = []
        self._queue = deque(words)
        self._last: Flag | None = None
        while self._queue:
            word = self._queue.popleft()
            if word.text == "--" and (rest := self._command.after_dashes):
                self.flags += [Flag(rest.flag, [Spelling(((rest, "{}"),))], each.text) for each in self._queue]
                break
            if word.text == "--":
                self.bare += [Bare(*each, is_literal=True) for each in self._queue]
                break
            self._scan(word)

    def _meanings(self, name: str) -> Sequence[Spelling]:
        key = key_of(name)
        return self._respelt[key] if key in self._respelt else self._spellings.of(name)

    @property
    def _following(self) -> str | None:
        """The next word, if it may be a value. A flag is one only after `=` or `--`; a word such as -7d is one."""
        text = self._queue[0].text if self._queue else "--"
        head = text.partition("=")[0]
        is_known = looks_like_flag(text) and len(head) > 2 and f"-{head}" in (o.flag for o in self._command.all_options)
        is_flag = looks_like_flag(text) and (head[1] == "-" or len(head) == 2 or (is_known and self._command.writes))
        return None if text == "--" or (is_flag and (" " not in text or self._meanings(head.lstrip("-")))) else text

    def _add(self, *flags: Flag) -> None:
        self.flags += flags
        self._last = flags[-1] if flags and flags[-1].spellings[0].gives else None

    @property
    def _after(self) -> Flag | None:
        """The flag before the next word, if that gave a value."""
        return self._last if self._last and any(text for _, text in self._last.spellings[0].gives) else None

    def _fail(self, fault: Fault, message: str, param: str, hint: str | None = None, at: int | None = None) -> None:
        self.problems.append(Problem(LqlError(fault, message, param=param[:60], hint=hint), at=at))

    def _scan(self, word: Word) -> None:
        if (dashed := re.fullmatch(_AFTER_A_LONG_DASH, word.text)) and self._meanings(dashed[2]):
            word = word._replace(text=f"--{dashed[1]}")
        head, equals, inline = word.text.partition("=")
        if self._object(word) or self._flags_in_one_word(word):
            return
        if not looks_like_flag(word.text) or (self._marked_label(word.text) and not self._takes_value(head[1:])):
            if not (not looks_like_flag(word.text) and self._attached_value(word)):
                is_negated = self._command.filters and self._last and negated_by(self._last.token)
                after = self._after or (self._last if word.text.isdigit() or is_negated else None)
                self.bare.append(Bare(*word, after=after, pair=self._pair(word.text)))
        elif not self._flag(word, head, inline if equals else None) and not self._attached_value(word):
            self._unknown(word, head, has_value=bool(equals))

    def _flags_in_one_word(self, word: Word) -> bool:
        """Refuse "--label Bug", as a quoted variable leaves it. "--force is ignored" has other words, so is a text."""
        parts = word.text.split(maxsplit=_MOST_WORDS_OF_FLAGS)
        if not (parts[1:] and parts[-1].split()[1:] == [] and parts[0].startswith("--") and "=" not in parts[0]):
            return False
        scan = Scan(self._spellings, [Word(part, word.at) for part in parts], self._respelt)
        if scan.bare or scan.problems:
            return False
        message = f"{word.text[:60]!r} is flags and their values, quoted as one word."
        hint = "Give each as a word of its own. If it is a text, put -- before it."
        self._fail(Fault.UNEXPECTED_ARGUMENT, message, word.text, hint, word.at)
        return True

    def _takes_value(self, name: str) -> bool:
        return any(each.takes_value for each in self._meanings(name))

    def _unknown(self, word: Word, head: str, *, has_value: bool) -> None:
        if " " in word.text and any(slot.metavar == "TEXT" for slot in self._command.positional):  # "--x=1 is ignored"
            self.bare.append(Bare(*word, is_literal=True))
            return
        if not has_value and self._following is not None:
            self.bare.append(Bare(*self._queue.popleft(), is_orphan=True))
        self._fail(Fault.UNKNOWN_FLAG, f"{head[:60]} does not exist.", head, at=word.at)

    def _flag(self, word: Word, head: str, inline: str | None) -> bool:
        """Read a flag, with its value. False if the command has no such flag."""
        name, value = head.lstrip("-"), self._following if inline is None else inline
        if value is not None and self._command.writes and (flags := self._flags_in_value(key_of(name), value)):
            self._take(inline)
            self._add(*(flag._replace(token=head) for flag in flags))
            return True
        meanings = self._meanings(name)
        if not meanings:
            return False
        valued = [each for each in meanings if each.takes_value]
        bare = next((each for each in meanings if not each.takes_value), None)
        fitting = [each for each in valued if value is not None and (not each.fits or each.fits(value))]
        is_switched = (value or "").lower() in ("true", "false")
        if bare and (not fitting or is_switched or (fitting[0].fits and self._is_wanted_elsewhere(inline))):
            self._switch(word, head, bare, inline)
        elif (value := self._take(inline)) is not None:
            meant = fitting or [each for each in valued if each.gives][:1] or valued
            self._add_or_refuse(word, Flag(head, meant, value, key_of(name)))
        else:
            ending = [valued[0].option.flag, valued[0].option.metavar] if valued[0].gives else [head, "VALUE"]
            note = f" To give {self._queue[0].text[:60]} as its text, join them with =." if self._queue else ""
            is_text = bool(valued[0].gives) and valued[0].option.prose
            error = LqlError(Fault.MISSING_ARGUMENT, f"{head} needs a value.{note * is_text}", param=head)
            self.problems.append(Problem(error, [ending]))
        return True

    def _is_wanted_elsewhere(self, inline: str | None) -> bool:
        """In `search --json title`, the last word is what to look for."""
        is_last = len(self._queue) == 1 or (len(self._queue) > 1 and looks_like_flag(self._queue[1].text))
        wants_text = any(slot.fits is None and slot in self._command.required for slot in self._command.positional)
        has_text = self.bare or any(each.option in self._command.positional for each in self._all_meanings())
        return inline is None and is_last and wants_text and not has_text and "," not in self._queue[0].text

    def _all_meanings(self) -> Iterable[Spelling]:
        return (each for flag in self.flags for each in flag.spellings if each.gives)

    def _take(self, inline: str | None) -> str | None:
        if inline is not None:
            return inline
        if len(self._queue) > 1 and self._queue[0].text == "--":
            self._queue.popleft()
        elif self._following is None:
            return None
        return self._queue.popleft().text

    def _add_or_refuse(self, word: Word, flag: Flag) -> None:
        if flag.spellings[0].says:
            self.problems.append(flag.refusal(word.at))
        else:
            self._add(flag)

    def _switch(self, word: Word, head: str, meaning: Spelling, inline: str | None) -> None:
        """`--x`, `--x=no`, `--x false`. A filter that is given false selects the others; a plain switch is absent."""
        name, following = head.lstrip("-"), (self._following or "").lower()
        if inline is None and following in ("true", "false"):
            inline = self._take(None)
        if meaning.says:
            self._take(inline)
            return self._add_or_refuse(word, Flag(head, [meaning]))
        if head == "-h" and following and self._command.name != "help":
            hint = f"Spell out the flag that is meant. For help: lql {self._command.name} {HELP.flag}"
            return self._fail(Fault.UNKNOWN_FLAG, "-h takes no value.", head, hint, word.at)
        if inline is not None and inline.lower() not in _BOOLEANS:
            hint = f"Give {head} alone, or leave it out."
            return self._fail(Fault.INVALID_VALUE, f"{head} takes no value.", head, hint, word.at)
        token = head if inline is None else f"{head}={inline}"
        if inline is None or _BOOLEANS[inline.lower()]:
            return self._add(Flag(token, [meaning], key=key_of(name)))
        negations = self._meanings(f"not-{name}") if self._command.filters else ()
        if negated := next((each for each in negations if not each.takes_value), None):
            return self._add(Flag(token, [negated]))
        is_plain = len(meaning.gives) == 1 and meaning.option.is_switch
        if is_plain or (kebab(name) in NEEDLESS_FLAGS and key_of(name) not in _CONSENTING):
            return self._add(Flag(token, [Spelling()]))
        hint = f"Leave it out, or give the value that is meant. All flags: lql {self._command.name} --help"
        return self._fail(Fault.INVALID_VALUE, f"{head}=false does not say what to do instead.", head, hint, word.at)

    def _flags_in_value(self, key: str, value: str) -> list[Flag]:
        """`--set state=Done` and `--clear due,estimate`."""
        if key in _BEFORE_A_PAIR and "=" in value and (self._command.kind or self._command.stdin):
            return [
                flag._replace(spellings=[each._replace(says_verb=True) for each in flag.spellings])
                for flag in self._pair(value)
            ]
        if key in ("clear", "unset"):
            found = [self._meanings(f"clear-{name}") for name in comma_separated(value)]
            return [Flag(key, each) for each in found] if all(found) else []
        return []

    def _attached_value(self, word: Word) -> bool:
        """Read `-p1`, `-lBug` and `-s"In Progress"`. `-dryrn` must not become a description, nor `-force` a file."""
        token = word.text
        if not re.match(r"-[A-Za-z][^\s=]", token) or any(o.fits and o.fits(token) for o in self._command.spare):
            return False
        value = token[2:]
        meanings = [each for each in self._meanings(token[1]) if each.takes_value and each.gives]
        meanings = [each for each in meanings if not each.fits or each.fits(value)] or meanings[:1]
        is_stored = any(each.option.is_text or each.option.file_of for each in meanings)
        could_be_text = " " in token and any(slot.fits is None for slot in self._command.positional)
        if not meanings or (value[0].islower() and (could_be_text or (is_stored and value.isalpha()))):
            return False
        self._add(Flag(token, meanings, value, token[1]))
        return True

    def _marked_label(self, text: str) -> list[Flag]:
        """`+Bug` and `-Bug`. On a list each must hold, unlike several of --label."""
        if not (re.fullmatch(_MARKED_LABEL, text) and self._spellings.enumerated("label")):
            return []
        if text.isupper() and (switches := self._meanings(text[1:])) and not switches[0].takes_value:  # +OVERDUE
            return [Flag(text, switches[:1])]
        if self._command.filters:
            return [Flag(text, self._meanings("where"), f"{text[0].strip('+')}label:{text[1:]}")]
        meanings = self._meanings("add-label" if text[0] == "+" else "remove-label")
        return [Flag(text, meanings, text[1:])] if meanings else []

    def _pair(self, text: str) -> list[Flag]:
        """The flag that a bare `state=Done`, `state:Done`, `labels+=Bug` or `+Bug` would be."""
        if not (found := re.fullmatch(_PAIR, text)):
            return self._marked_label(text)
        key, value = found[1].replace(".", "-"), found[4]
        if self._command.filters and re.search(_SAYS_MORE, value):  # "team:ENG is:blocked" is a whole condition
            return []
        key = {"+=": f"add-{key}", "-=": f"remove-{key}"}.get(found[2], key)
        if key.endswith("-none") and not value:  # assignee.none:
            key, value = key.removesuffix("-none"), "none"
        flags = self.flags_of(key, value, token=text)
        is_text = found[3] and " " in value and any(each.option.is_text for f in flags for each in f.spellings)
        return [] if is_text or not flags or (not flags[0].spellings[0].gives and value not in _BOOLEANS) else flags

    def flags_of(self, key: str, value: str, *, token: str) -> list[Flag]:
        """What `--key=value` gives, if it is a flag that has no fault."""
        scan = Scan(self._spellings, [], self._respelt)
        scan._flag(Word(token, -1), f"--{key}", value)
        return [] if scan.problems else [flag._replace(token=token) for flag in scan.flags]

    def _object(self, word: Word) -> bool:
        """Read a JSON object as flags. It may stand bare, or follow a flag that has no other use for it."""
        head, equals, inline = word.text.partition("=") if looks_like_flag(word.text) else ("", "=", word.text)
        text, name = inline if equals else self._following or "", head.lstrip("-")
        if not re.match(r"\s*(\[\s*)?\{", text) or (
            head and not any(re.fullmatch(_BEFORE_AN_OBJECT, part) for part in kebab(name).split("-"))
        ):
            return False
        valued = [each for each in self._meanings(name) if each.takes_value and each.gives] if head else []
        if any(each.option.prose or (len(name) > 1 and not each.fits) for each in valued):
            return False

        from lql.grammar import json_arguments

        members = json_arguments.members(text)
        flags = list(json_arguments.as_flags(members, self._meanings, self._command))
        known = [key for key, _ in members if key == "id" or self._meanings(key)]
        if self._could_be_text(head) and not (self._names_the_text(known) or 0 < len(known) == len(members)):
            return False
        if error := json_arguments.fault(text, members, self._meanings, self._command):
            self.problems.append(Problem(error, at=word.at))
            flags = []
        elif not (known or any(self._meanings(flag.partition("=")[0][2:]) for flag in flags)):
            return False
        self._take(inline if equals else None)
        self._add(Flag(head, [Spelling()]))
        self._queue.extendleft(Word(flag, word.at) for flag in reversed(flags))
        return True

    def _could_be_text(self, head: str) -> bool:
        """Whether a bare object stands where the command wants its text: `comment PROD-42 '{"status": 500}'`."""
        slots = self._command.positional
        has_target = bool(self.bare) or any(each.option in slots for each in self._all_meanings())
        return not head and any(slot.prose for slot in slots) and (has_target or len(slots) == 1)

    def _names_the_text(self, keys: Sequence[str]) -> bool:
        return any(slot.prose and slot.name in keys for slot in self._command.positional)
