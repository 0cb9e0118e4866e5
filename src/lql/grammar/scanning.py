"""The first pass over a command's arguments: which words are flags, which are their values, and which stand bare."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.grammar import foreign_syntax
from lql.grammar.flags import Flags, Meaning
from lql.grammar.invocation import Mending
from lql.grammar.vocabulary import HARMLESS
from lql.model.command import FIELDS, JSON, Command
from lql.model.options import Option
from lql.model.words import kebab

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_JSON_FLAGS = ("--data", "--input", "--json", "--params")


class Flag(NamedTuple):
    """A flag as typed, what it may mean, and its value."""

    token: str
    meanings: Sequence[Meaning]
    value: str


class Bare(NamedTuple):
    """`literal` words came after `--`, and are never reinterpreted. An `orphan` followed an unknown flag."""

    word: str
    literal: bool = False
    orphan: bool = False
    follows: Option[Any] | None = None
    """The option whose value came just before, for `--label Bug backend`."""


def looks_like_flag(token: str) -> bool:
    """`- item`, `-7d` and `--force is broken` are text."""
    return token.startswith("-") and bool(re.fullmatch(r"--?[A-Za-z][\w-]*", token.partition("=")[0]))


class Scan:
    def __init__(self, command: Command, argv: Sequence[str], user_flags: Mapping[str, str]) -> None:
        self.command, self.known = command, Flags(command)
        self.flags: list[Flag] = []
        self.bare: list[Bare] = []
        self.guessed = self.wants_bare_json = False
        self.problems: list[tuple[LqlError, Mending]] = []
        self._user_flags = {kebab(name.lstrip("-")): meant for name, meant in user_flags.items()}
        self._queue = deque(argv)
        self._expanded = 0
        """How many words at the head of the queue came from an alias, and so may not be aliases themselves."""
        latest = None
        while self._queue:
            from_alias = self._expanded > 0
            token = self._next()
            if token == "--":
                self.bare += [Bare(word, literal=True) for word in self._queue]
                break
            if spelt_out := self._flags_in(token):
                self._queue.extendleft(reversed(spelt_out))
                self.guessed = True
            elif looks_like_flag(token):
                before = len(self.flags)
                self._flag(token, from_alias)
                latest = next((flag.meanings[0].option for flag in self.flags[before:]), None)
            else:
                self.bare.append(Bare(token, follows=latest))

    def _next(self) -> str:
        self._expanded = max(0, self._expanded - 1)
        return self._queue.popleft()

    def _flags_in(self, token: str) -> list[str]:
        """A JSON object whose keys are all fields of this write, bare or after a flag such as --data."""
        if not (self.command.writes and self.command.kind):
            return []
        head, equals, inline = token.partition("=")
        is_next = head in _JSON_FLAGS and not equals and bool(self._queue)
        flags = foreign_syntax.from_json(self._queue[0] if is_next else inline if head in _JSON_FLAGS else token)
        if not (flags and all(self.known.meanings(flag.partition("=")[0][2:]) for flag in flags)):
            return []
        if is_next:
            self._next()
        return flags

    def _flag(self, token: str, from_alias: bool) -> None:
        head, equals, inline_text = token.partition("=")
        inline, name = inline_text if equals else None, head.lstrip("-")
        word = name if len(name) == 1 else kebab(name)
        if word in self.command.valueless and not self._has_value(inline) and not from_alias:
            self.guessed = True
            return self._expand(head, self.command.valueless[word], None)
        if self.known.is_canonical(head):
            return self._read(head, self.known.declared(name), inline)
        was_guessed, self.guessed = self.guessed, True
        if not from_alias and word in self._user_flags:
            return self._expand(head, self._user_flags[word], inline)
        if word in self.command.rewrites:
            return self._expand(head, self.command.rewrites[word], inline)
        if word in self.command.advice:
            return self._fail(Fault.UNKNOWN_FLAG, f"{head} does not exist.", head, hint=self.command.advice[word])
        meanings = self.known.declared(word) if word in HARMLESS else self.known.meanings(name)
        if word in HARMLESS and not any(not m.takes_value or self._suits(m, inline) for m in meanings):
            return None
        if meanings:
            return self._read(head, meanings, inline)
        letter = self.known.declared(name[0]) if head[1] != "-" and not equals else []
        if any(meaning.takes_value for meaning in letter) and not self.known.misspelt(name):  # -p1, but not -tema
            return self._read(head[:2], letter, name[1:])
        if len(token.split()) > 1 and any(slot.fits is None for slot in self.command.positional):
            self.guessed = was_guessed
            return self.bare.append(Bare(token, literal=True))
        return self._unknown(head, name, inline)

    def _has_value(self, inline: str | None) -> bool:
        return inline is not None or (bool(self._queue) and not looks_like_flag(self._queue[0]))

    def _suits(self, meaning: Meaning, inline: str | None) -> bool:
        value = self._queue[0] if inline is None and self._queue else inline
        return value is not None and not looks_like_flag(value) and (meaning.fits is None or meaning.fits(value))

    def _expand(self, head: str, replacement: str, inline: str | None) -> None:
        from shlex import split

        words = split(replacement)
        if "{}" in replacement:
            value = self._value(head, inline)
            words = [word.replace("{}", value) for word in words] if value is not None else []
        elif inline is not None and words:
            words[-1] += f"={inline}"
        self._queue.extendleft(reversed(words))
        self._expanded += len(words)

    def _read(self, head: str, meanings: Sequence[Meaning], inline: str | None) -> None:
        first = meanings[0]
        if first.option is JSON and self._names_fields(inline):
            # gh's `--json id,title` is an array of just those keys.
            self.flags.append(Flag(head, [Meaning(FIELDS)], self._next() if inline is None else inline))
            self.guessed = self.wants_bare_json = True
        elif first.takes_value:
            if (value := self._value(head, inline, first)) is not None:
                self.flags.append(Flag(head, meanings, value))
        elif inline is not None and inline.lower() not in _BOOLEANS:
            self._fail(Fault.INVALID_VALUE, f"{head} takes no value.", head, [[head]])
        elif inline is None and self._is_stray_number():
            number = self._next()
            readings = [["--limit", number], [head]] if self.known.declared("limit") else [[head]]
            self._fail(Fault.INVALID_VALUE, f"{head} takes no value.", head, readings)
        else:
            if inline is None and self._queue and self._queue[0] in ("true", "false"):
                inline = self._next()
            self.guessed |= inline is not None
            if inline is None or _BOOLEANS[inline.lower()]:
                self.flags.append(Flag(head, [Meaning(first.option)], first.implied or ""))

    def _is_stray_number(self) -> bool:
        """In `view PROD-42 --comments 5`, the number names no second issue."""
        needs_no_word = any(not each.word.isdigit() for each in self.bare) or not self.command.positional
        return bool(self._queue) and self._queue[0].isdigit() and needs_no_word and len(self.command.positional) < 2

    def _names_fields(self, inline: str | None) -> bool:
        text, kind = self._queue[0] if inline is None and self._queue else inline, self.command.kind
        if text is None or kind is None or not re.fullmatch(r"[a-zA-Z_.]+(, ?[a-zA-Z_.]+)*", text):
            return False
        wants_text = any(slot.fits is None for slot in self.command.positional) and not self.bare
        if inline is None and wants_text and "," not in text and all(map(looks_like_flag, list(self._queue)[1:2])):
            return False  # search --json title
        return "," in text or kind.find(text) is not None

    def _value(self, head: str, inline: str | None, meaning: Meaning | None = None) -> str | None:
        """A value may start with a dash, but one of the command's own flags is never swallowed."""
        if inline is not None:
            return inline
        following = self._queue[0] if self._queue else None
        if following == "--" and len(self._queue) > 1:
            self._next()
            return self._next()
        if following is not None and not (looks_like_flag(following) and self._is_flag(following, meaning)):
            return self._next()
        ending = [meaning.option.flag, meaning.option.metavar] if meaning else [head, "VALUE"]
        note = (
            f" To give {following} as its text, join them with =."
            if following and meaning and meaning.option.prose
            else ""
        )
        self._fail(Fault.MISSING_ARGUMENT, f"{head} needs a value.{note}", head, [ending])
        return None

    def _is_flag(self, token: str, before: Meaning | None) -> bool:
        head = token.partition("=")[0]
        if before and before.option.prose:
            return self.known.is_canonical(head) and len(token.split()) == 1
        return bool(head.lstrip("-") in HARMLESS or self.known.meanings(head.lstrip("-"))) and (
            head[1] == "-" or len(head) == 2
        )

    def _unknown(self, head: str, name: str, inline: str | None) -> None:
        near, message = self.known.misspelt(name), f"{head} does not exist."
        if len(near) == 1:
            if not self.command.is_harmless:  # on a write, a correction is only offered
                self._fail(Fault.UNKNOWN_FLAG, message, head, [[]])
            return self._read(head, near, inline)
        if self._has_value(None) and inline is None:
            self.bare.append(Bare(self._next(), orphan=True))
        return self._fail(Fault.UNKNOWN_FLAG, message, head)

    def _fail(
        self, fault: Fault, message: str, param: str, endings: Sequence[list[str]] = (), hint: str | None = None
    ) -> None:
        self.problems.append((LqlError(fault, message, param=param, hint=hint), Mending(endings)))
