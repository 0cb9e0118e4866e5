"""The line that the gate let through or refused, and its canonical spelling."""

from collections.abc import Iterator, Sequence
from typing import Any

from lql.errors import LqlError
from lql.grammar.reading import Problem, Reading
from lql.grammar.vocabulary import KNOWN_WORDS, PREPOSITIONS, READ_VERBS, is_command_word, looks_like_flag
from lql.model.command import Command
from lql.model.options import Given, Option, Options
from lql.model.words import comma_separated, kebab


class Invocation:
    """A command and its options. A line that cannot run has a `problem`, and still holds all that was understood.

    typed    the words as they came.
    endings  for the hint: alternative words that, added to the options, would make the line work.
    lead     what the hint says before that line; `remark`, after it.
    """

    def __init__(self, command: Command, options: Options) -> None:
        self.command, self.options = command, options
        self.typed: Sequence[str] = ()
        self.problem: LqlError | None = None
        self.endings: Sequence[list[str]] = ()
        self.lead = self.remark = ""

    @classmethod
    def of(cls, reading: Reading, problem: Problem | None = None, lead: str = "") -> "Invocation":
        invocation = cls(reading.command, Options(reading.given))
        if problem:
            invocation.problem, invocation.endings, invocation.remark = problem
            invocation.lead = lead
        return invocation

    def assume(self, option: Option[Any], text: str, instead_of: str | None = None) -> None:
        """Show in the canonical line what a handler found a value, or a missing one, to mean."""
        given = self.options.given
        if instead_of is None:
            given.append(Given(option, text, text))
        for index, old in enumerate(given):
            if old.option.name == option.name and old.text == instead_of:
                given[index] = old._replace(text=text)

    def reread(self, option: Option[Any], meant: Option[Any]) -> None:
        """Show in the canonical line which flag a handler found a loose one to stand for."""
        self.options.given[:] = [old._replace(option=meant) if old.option is option else old for old in self.options]

    @property
    def guessed(self) -> bool:
        """Whether the typed line differs from the canonical one by more than order, `=`, commas and short flags."""
        name, slots = self.command.name.split(), self.command.positional
        expected, free = list(name), {"--"}
        for option, _, text in self.options:
            expected += [] if option.is_switch else _pieces(text, option)
            free |= {option.flag, f"-{option.short}", f"--{option.echo}"}
        typed = list(self._typed_pieces(free))
        if sorted(piece for piece in typed if piece not in free) != sorted(
            each for each in expected if each not in free
        ):
            return True
        named = set(typed)
        if any(named.isdisjoint((o.flag, f"-{o.short}", f"--{o.echo}")) and o not in slots for o, _, _ in self.options):
            return True
        in_slots = [text for slot in slots if slot.flag not in named for text in _texts(self.options.only(slot))]
        return not _in_order([*name, *in_slots], typed)

    def _typed_pieces(self, flags: set[str]) -> Iterator[str]:
        whole = {text for option, _, text in self.options if not option.split}
        spelt = {word: text for option, _, text in self.options for word, own in option.words.items() if own == text}
        for word in self.typed:
            head, equals, value = word.partition("=")
            if equals and head in flags and word not in whole:
                yield head
                word = value
            pieces = [word] if word in whole or "://" in word else comma_separated(word) or [word]
            yield from (piece if piece in whole else spelt.get(piece, piece) for piece in pieces)

    def words(self, given: Sequence[Given] | None = None) -> list[str]:
        """The canonical argv. Interpreting it again gives the same options and no guess."""
        pending = list(self.options if given is None else given)
        words = self.command.name.split()
        for slot in self.command.positional:
            own = [each for each in pending if each.option.name == slot.name]
            if not own and slot.fits and slot not in self.command.required:
                continue
            if not own or not all(_can_stand_bare(each.text, slot, self.command) for each in own):
                break
            words += [each.text for each in own]
            pending = [each for each in pending if each.option.name != slot.name]
        return words + flag_words(pending, self.typed)

    def line(self, given: Sequence[Given] | None = None, ending: Sequence[str] = ()) -> str:
        from shlex import join

        return join(["lql", *self.words(given), *ending])

    def brief_line(self) -> str:
        """The canonical line with long text cut short, to be read rather than run."""
        return self.line([given._replace(text=_start_of(given.text)) for given in self.options])


def flag_words(given: Sequence[Given], typed: Sequence[str] = ()) -> list[str]:
    """The values, each after its flag. Of a flag's two canonical names, the one that was typed is kept."""
    values: dict[object, tuple[Option[Any], list[str]]] = {}
    for place, (option, _, text) in enumerate(given):
        values.setdefault(option.name if option.split else place, (option, []))[1].append(text)
    words, typed_flags = [], {word.partition("=")[0] for word in typed}
    for option, texts in values.values():
        flag = (
            f"--{option.echo}" if option.echo and option.flag not in typed_flags and texts != ["none"] else option.flag
        )
        text = ",".join(texts)
        words += [flag] if option.is_switch else [f"{flag}={text}"] if text[:1] == "-" != text else [flag, text]
    return words


def is_long(text: str) -> bool:
    return len(text) > 60 or "\n" in text


def _start_of(text: str) -> str:
    """It is cut between words, so that no part of a key is left where the whole would have been hidden."""
    return text[:24].split("\n")[0].rpartition(" ")[0] + "..." if is_long(text) else text


def _pieces(text: str, option: Option[Any]) -> list[str]:
    return comma_separated(text) or [text] if option.split and "://" not in text else [text]


def _texts(options: Options) -> list[str]:
    return [piece for option, _, text in options for piece in _pieces(text, option)]


def _in_order(wanted: Sequence[str], words: Sequence[str]) -> bool:
    remaining = iter(words)
    return all(word in remaining for word in wanted)


def _can_stand_bare(text: str, slot: Option[Any], command: Command) -> bool:
    """Whether the text would be read back into the same slot, and not as a flag or as part of the command's name."""
    if slot.fits:
        return (slot.fits(text) and not looks_like_flag(text)) or text == "-"
    if is_command_word(text) and slot is command.positional[0]:
        return not command.writes and KNOWN_WORDS.isdisjoint(kebab(text).split("-"))
    could_be_pair = "=" in text or (":" in text and " " not in text and "://" not in text)
    is_syntax = text.lstrip().startswith(("-", "+", "{")) or could_be_pair or text in (*PREPOSITIONS, *READ_VERBS)
    return text == "-" or not is_syntax
