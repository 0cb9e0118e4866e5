"""The first pass over a command's arguments: which words are flags, which are their values, and which stand bare."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.grammar.flags import Flags, Meaning, singles_out
from lql.grammar.reading import Problem
from lql.grammar.rules import Rule, Use
from lql.grammar.vocabulary import CONSENTING, HARMLESS, SHOWING_PREFIXES, looks_like_flag
from lql.model.command import FIELDS, HELP, JSON, Command
from lql.model.values import accepts
from lql.model.words import kebab

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PAIR_FLAGS = ("field", "fields", "raw-field", "set", "f", "F")
"""On a write, each of these may come before `name=value`."""
_CARRYING = "json input data args arguments params parameters payload patch variables vars fields set values request"
_CARRYING_WORDS = frozenset(_CARRYING.split())
"""A flag with one of these words in its name may come before the arguments as a JSON object."""


class Flag(NamedTuple):
    """A flag as typed, what it may mean, and its value. It `is_implied` by a flag such as --no-label."""

    token: str
    meanings: Sequence[Meaning]
    value: str
    is_implied: bool = False


class Bare(NamedTuple):
    """A word that is no flag's value.

    literal  it came after `--`, and is never reinterpreted.
    orphan   it followed an unknown flag.
    after    the place in `Scan.flags` of the flag before it, or -1.
    """

    word: str
    literal: bool = False
    orphan: bool = False
    after: int = -1


class Scan:
    """The arguments, sorted into `flags` and `bare`, with the rules that this took and the problems that it met."""

    def __init__(self, command: Command, argv: Sequence[str], user_flags: Mapping[str, str]) -> None:
        self.command, self.known = command, Flags(command)
        self.flags: list[Flag] = []
        self.bare: list[Bare] = []
        self.uses: list[Use] = []
        self.problems: list[Problem] = []
        self.unplaced = 0
        self.wants_bare_json = False
        self._user_flags = {kebab(name.lstrip("-")): meant for name, meant in user_flags.items()}
        self._queue = deque(argv)
        self._expanded = 0
        """How many words at the head of the queue came from an alias, and so may not be aliases themselves."""
        while self._queue:
            from_alias, token = self._expanded > 0, self._next()
            if token == "--":
                self.bare += [Bare(word, literal=True) for word in self._queue]
                break
            if self._spell_out_json(token):
                continue
            if self._is_label_to_leave_out(token):
                self.bare.append(Bare(token, after=len(self.flags) - 1))
            elif looks_like_flag(token):
                self._flag(token, from_alias)
            elif not self._attached_value(token):
                self.bare.append(Bare(token, after=len(self.flags) - 1))

    def _next(self) -> str:
        self._expanded = max(0, self._expanded - 1)
        return self._queue.popleft()

    @property
    def _following(self) -> str | None:
        return self._queue[0] if self._queue else None

    def _is_label_to_leave_out(self, token: str) -> bool:
        """`-Bug` and `-Feature`, but not `-Team`, which is a flag as PowerShell spells it."""
        if not (token[1:2].isupper() and re.fullmatch(r"-[A-Z][a-z]\w+", token)):
            return False
        is_flag = any(meaning.implied is None for meaning in self.known.declared(kebab(token[1:])))
        return not is_flag and bool(self.known.declared("not-label") or self.known.declared("remove-label"))

    def _spell_out_json(self, token: str) -> bool:
        """Replace a JSON object with its flags. It may stand bare, or follow a flag that has no other use for it."""
        head, equals, inline = token.partition("=") if looks_like_flag(token) else ("", "", token)
        text = inline if equals or not head else self._following or ""
        # Under any other name the object is one thing, such as a link, and its keys are not the command's.
        may_carry_arguments = len(head) <= 2 or not _CARRYING_WORDS.isdisjoint(kebab(head[2:60]).split("-"))
        if not (text.lstrip().startswith("{") and may_carry_arguments):
            return False
        if any(meaning.takes_value for meaning in self.known.meanings(head.lstrip("-"))) and len(head) > 2:
            return False
        if head and any(meaning.option.prose for meaning in self.known.declared(head.lstrip("-"))):
            return False
        from lql.grammar import json_arguments

        flags = json_arguments.as_flags(text)
        if not flags and not head:
            self._refuse_broken_json(token)
        keys = [flag.partition("=")[0][2:] for flag in flags]
        if not any(key == "id" or self.known.meanings(key) for key in keys) or (not head and self._is_text()):
            return False
        if head and not equals:
            self._next()
        self._queue.extendleft(reversed(flags))
        self.uses.append(Use(Rule.JSON_OBJECT, text))
        return True

    def _is_text(self) -> bool:
        """Whether a bare object is the text that the command wants, as in `comment PROD-42 '{"body": 1}'`."""
        slots = self.command.positional
        has_target = bool(self.bare) or any(flag.meanings[0].option in slots for flag in self.flags)
        return any(slot.prose for slot in slots) and (has_target or len(slots) == 1)

    def _refuse_broken_json(self, token: str) -> None:
        from lql.grammar import json_arguments

        key = json_arguments.first_key_of_broken(token)
        if key and self.known.meanings(key) and not self._is_text() and self.command.writes:
            message = f"{token[:40]!r} looks like a JSON object whose quotes a shell has removed."
            hint = f"Give each field as a flag, which needs no inner quotes. All flags: lql {self.command.name} --help"
            self._fail(Fault.INVALID_VALUE, message, token[:40], hint=hint)

    def _flag(self, token: str, from_alias: bool) -> None:
        head, equals, inline_text = token.partition("=")
        inline, name = inline_text if equals else None, head.lstrip("-")
        word = name if len(name) == 1 else kebab(name[:60])
        if head == "-h" and self._has_value(inline) and self.command.name != "help":
            return self._not_help(inline)
        if (replacement := self._replacement(head, word, inline, from_alias)) is not None:
            self.uses.append(Use(Rule.OTHER_NAME, head))
            return self._expand(head, replacement, inline)
        if self.known.is_canonical(head):
            return self._read(head, self.known.declared(name), inline)
        if word in self.command.advice:
            return self._unknown(head, inline, self.command.advice[word])
        meanings = self.known.declared(word) if word in HARMLESS else self.known.meanings(name)
        if word in HARMLESS and not any(not m.takes_value or self._suits(m, inline) for m in meanings):
            return self._ignore(head, word, inline)
        if meanings:
            self.uses.append(Use(meanings[0].rule, head, self._advice_for(meanings[0])))
            return self._read(head, meanings, inline)
        near = self.known.misspelt(name)
        if not near and self._attached_value(token):
            return None
        if len(token.split()) > 1 and any(slot.fits is None for slot in self.command.positional):
            return self.bare.append(Bare(token, literal=True))
        if len(near) == 1:
            self.uses.append(Use(Rule.MENDED_FLAG, head))
            return self._read(head, near, inline)
        return self._unknown(head, inline)

    def _replacement(self, head: str, word: str, inline: str | None, from_alias: bool) -> str | None:
        """The words that the command, the user's config or a general form put in the flag's place."""
        command, value = self.command, self._following if inline is None else inline
        has_value = self._has_value(inline) and (value or "").lower() not in ("true", "false")
        if command.writes and (command.kind or command.stdin) and word in _PAIR_FLAGS and value and not from_alias:
            key, equals, _ = value.partition("=")
            if equals and key and self.known.meanings(key):
                return "--{}"
        if not (has_value or from_alias):
            if word in command.valueless:
                return command.valueless[word]
            shown = next((word.removeprefix(each) for each in SHOWING_PREFIXES if word.startswith(each)), "")
            is_free = shown and not self.known.declared(word) and word not in command.rewrites
            if is_free and command.kind and command.kind.find(shown) and self.known.declared("with"):
                switch = next((each for each in self.known.declared(shown) if each.option.name == "comments"), None)
                return switch.option.flag if switch else f"--with {shown}"
        if self.known.is_canonical(head):
            return None if from_alias else command.rewrites.get(word)
        return self._user_flags[word] if word in self._user_flags and not from_alias else command.rewrites.get(word)

    def _advice_for(self, meaning: Meaning) -> str:
        """For a write whose flag has a prefix that may mean something else than to set the field."""
        option = meaning.option
        if option.prose:
            return f"To add to the text: --append TEXT. To replace it: {option.flag} TEXT"
        selecting = (
            f" To write only if it has a value: --expect {option.name}=VALUE" if self.known.declared("expect") else ""
        )
        return f"To set it: {option.flag} {option.metavar}.{selecting}"

    def _attached_value(self, token: str) -> bool:
        """Read `-p1`, `-lBug` and `-s"In Progress"`. A word that the command takes as it stands is left alone."""
        if not re.match(r"-[A-Za-z][^\s=]", token) or any(o.fits and o.fits(token) for o in self.command.spare):
            return False
        meanings = [meaning for meaning in self.known.declared(token[1]) if meaning.takes_value]
        could_be_text = " " in token and token[2].islower() and any(not slot.fits for slot in self.command.positional)
        if not meanings or could_be_text:
            return False
        is_doubtful = (
            token[2:].islower() and token[2:].isalpha() and not any(self._is_its_value(m, token[2:]) for m in meanings)
        )
        self.uses.append(Use(Rule.DROPPED_WORD if is_doubtful else Rule.ATTACHED_VALUE, token))
        self.flags.append(Flag(token[:2], meanings, token[2:]))
        return True

    @staticmethod
    def _is_its_value(meaning: Meaning, value: str) -> bool:
        """`-dryrn` must not become a description, nor `-force` a file. A name is safe, since it is looked up."""
        return not (meaning.option.prose or meaning.option.file_of) and meaning.option.name not in ("title", "name")

    def _has_value(self, inline: str | None) -> bool:
        return inline is not None or (self._following is not None and not looks_like_flag(self._following))

    def _suits(self, meaning: Meaning, inline: str | None) -> bool:
        value = self._following if inline is None else inline
        return value is not None and not looks_like_flag(value) and (meaning.fits is None or meaning.fits(value))

    def _truth(self, head: str, inline: str | None) -> bool | None:
        """Whether a switch is on: `--x`, `--x=no`, `--x false`. None, with a problem noted, for any other value."""
        if inline is None and (self._following or "").lower() in ("true", "false"):
            inline = self._next()
        if inline is None:
            return True
        if inline.lower() not in _BOOLEANS:
            self._refuse_value(head)
            return None
        self.uses.append(Use(Rule.SWITCH_VALUE, f"{head}={inline}"))
        return _BOOLEANS[inline.lower()]

    def _ignore(self, head: str, word: str, inline: str | None) -> None:
        if self._truth(head, inline) is False and word in (*CONSENTING, "no-dry-run"):
            self.uses.append(
                Use(Rule.DROPPED_VALUE, f"{head}=false", "There is never a prompt. Leave it out, or add --dry-run.")
            )
        else:
            self.uses.append(Use(Rule.NO_EFFECT, head))

    def _not_help(self, inline: str | None) -> None:
        meanings = [meaning for meaning in self.known.declared("health") if self._suits(meaning, inline)]
        if meanings:
            return self._read("-h", meanings, inline)
        hint = f"Spell out the flag that is meant. For help: lql {self.command.name} {HELP.flag}"
        return self._unknown("-h", inline, hint, "-h takes no value.")

    def _expand(self, head: str, replacement: str, inline: str | None) -> None:
        from shlex import split

        words = split(replacement)
        last = next(iter(self.known.declared(words[-1][2:])), None) if words and words[-1][:2] == "--" else None
        if "{}" in replacement:
            value = self._value(head, inline)
            words = [word.replace("{}", value) for word in words] if value is not None else []
        elif last and last.takes_value:
            words[-1] += "" if inline is None else f"={inline}"
        elif not (truth := self._truth(head, inline)):
            return None if truth is None else self._switch_off(head, self._as_one_switch(words))
        self._queue.extendleft(reversed(words))
        self._expanded += len(words)
        return None

    def _as_one_switch(self, words: Sequence[str]) -> Meaning | None:
        """The meaning of a replacement that is one flag, with or without a value."""
        found = self.known.declared(words[0][2:]) if 0 < len(words) <= 2 else []
        return found[0]._replace(implied=words[1] if words[1:] else None) if found else None

    def _read(self, head: str, meanings: Sequence[Meaning], inline: str | None) -> None:
        first = meanings[0]
        if first.option is JSON and self._names_fields(inline):
            # gh's `--json id,title` is an array of just those keys.
            self.flags.append(Flag(head, [Meaning(FIELDS)], self._next() if inline is None else inline))
            self.wants_bare_json = True
        elif first.takes_value:
            if (value := self._value(head, inline, first)) is not None:
                self.flags.append(Flag(head, meanings, self._with_second_word(value, first)))
        elif inline is None and self._is_stray_number():
            self._stray_number(head, first, self._next())
        elif truth := self._truth(head, inline):
            self.flags.append(Flag(head, [Meaning(first.option)], first.implied or "", is_implied=True))
        elif truth is False:
            self._switch_off(head, first)

    def _switch_off(self, head: str, meaning: Meaning | None) -> None:
        """A filter that is given false selects the others. A plain switch is then absent."""
        if meaning and (negated := self.known.negation(meaning)):
            self.flags.append(Flag(head, [Meaning(negated.option)], negated.implied or "", is_implied=True))
        elif meaning is None or meaning.implied is not None:
            hint = f"Leave it out, or give the value that is meant. All flags: lql {self.command.name} --help"
            self._fail(Fault.INVALID_VALUE, f"{head}=false does not say what to do instead.", head, hint=hint)

    def _with_second_word(self, value: str, meaning: Meaning) -> str:
        """Join `--due next monday` and `--state In Progress`, where only the two words together are a value."""
        if self._following is None or looks_like_flag(self._following) or meaning.option.prose:
            return value
        fits, joined = meaning.option.fits or accepts(meaning.option.parse), f"{value} {self._following}"
        if len(joined) > 40 or fits(value) or not singles_out(fits, joined):
            return value
        self.uses.append(Use(Rule.JOINED_NAME, joined))
        self._next()
        return joined

    def _is_stray_number(self) -> bool:
        """In `view PROD-42 --comments 5`, the number names no second issue."""
        needs_no_word = not self.command.positional or (bool(self.bare) and not self.bare[0].word.isdigit())
        return (self._following or "").isdigit() and needs_no_word and len(self.command.positional) < 2

    def _stray_number(self, head: str, switch: Meaning, number: str) -> None:
        if switch.option.name == "comments":  # they are all shown, which includes that many
            self.uses.append(Use(Rule.DROPPED_WORD, number))
            self.flags.append(Flag(head, [switch], ""))
        elif self.known.declared("limit"):
            self._fail(Fault.INVALID_VALUE, f"{head} takes no value.", head, [["--limit", number], [head]])
        else:
            self._refuse_value(head)

    def _refuse_value(self, head: str) -> None:
        self._fail(Fault.INVALID_VALUE, f"{head} takes no value.", head, hint=f"Give {head} alone, or leave it out.")

    def _names_fields(self, inline: str | None) -> bool:
        text, kind = self._following if inline is None else inline, self.command.kind
        if text is None or kind is None or not re.fullmatch(r"[a-zA-Z_.]+(, ?[a-zA-Z_.]+)*", text):
            return False
        wants_text = any(slot.fits is None for slot in self.command.positional) and not self.bare
        is_last_bare = len(self._queue) < 2 or looks_like_flag(self._queue[1])
        if inline is None and wants_text and "," not in text and is_last_bare:
            return False  # search --json title
        return "," in text or kind.find(text) is not None

    def _value(self, head: str, inline: str | None, meaning: Meaning | None = None) -> str | None:
        """A flag is a value only after `=` or `--`. Another word that starts with a dash, such as -7d, may be one."""
        if inline is not None:
            return inline
        following = self._following
        if following == "--" and len(self._queue) > 1:
            self._next()
            return self._next()
        if following is not None and not self._is_flag(following):
            return self._next()
        ending = [meaning.option.flag, meaning.option.metavar] if meaning else [head, "VALUE"]
        is_text = following and meaning and meaning.option.prose
        note = f" To give {following} as its text, join them with =." if is_text else ""
        self._fail(Fault.MISSING_ARGUMENT, f"{head} needs a value.{note}", head, [ending])
        return None

    def _is_flag(self, token: str) -> bool:
        head = token.partition("=")[0]
        if not looks_like_flag(token):
            return False
        if len(token.split()) > 1:
            return self.known.is_canonical(head)
        return (
            head[1] == "-" or len(head) == 2 or (self.known.is_canonical(f"-{head}") and not self.command.is_harmless)
        )

    def _unknown(self, head: str, inline: str | None, hint: str | None = None, message: str = "") -> None:
        if inline is None and self._has_value(None):
            self.bare.append(Bare(self._next(), orphan=True))
        self.unplaced += 1
        self._fail(Fault.UNKNOWN_FLAG, message or f"{head[:60]} does not exist.", head[:60], hint=hint)

    def _fail(
        self, fault: Fault, message: str, param: str, endings: Sequence[list[str]] = (), hint: str | None = None
    ) -> None:
        self.problems.append(Problem(LqlError(fault, message, param=param, hint=hint), endings))
